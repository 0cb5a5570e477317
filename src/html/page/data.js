// The datasets that kwork-analyze put in the page. Moments are nanoseconds from `origin`.

const datasets = JSON.parse(document.getElementById("data").textContent);

/** A dataset's rows as objects; none if the trace could not answer it. */
export function rowsOf(name) {
  const { columns = [], rows = [] } = datasets[name] ?? {};
  return rows.map((row) => Object.fromEntries(columns.map((column, i) => [column, row[i]])));
}

/** Whether the trace could answer it, even if with no rows. */
export function hasDataset(name) {
  return Object.hasOwn(datasets, name);
}

export function notesOf(part) {
  return rowsOf("notes")
    .filter((note) => note.part === part)
    .map((note) => note.text);
}

export const [input] = rowsOf("input");
export const [options] = rowsOf("options");
export const [shown] = rowsOf("window");
export const traceOrigin = BigInt(shown.origin);

/** What can hold a CPU, in the order of the numbers in `bins` and `holders`. Each key is a colour. */
export const KINDS = [
  { key: "task", title: "task" },
  { key: "work", title: "work item" },
  { key: "softirq", title: "softirq" },
  { key: "irq", title: "hard irq" },
  { key: "idle", title: "idle" },
  { key: "unknown", title: "unknown" },
];
export const [TASK, WORK, SOFTIRQ, IRQ, IDLE, UNKNOWN] = KINDS.keys();

const classKinds = new Map(rowsOf("class_kinds").map((row) => [row.class, row.kind]));

/** Gives the colour that a class is drawn in. */
export function colorOfClass(name) {
  return classKinds.get(name) ?? { unknown: "unknown", throttled: "runnable" }[name] ?? "work";
}
