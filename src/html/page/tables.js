import { placeLink } from "./address.js";
import { commandFor } from "./commands.js";
import { notesOf, rowsOf } from "./data.js";
import { byId, element, noteLine } from "./dom.js";
import { formatCount, formatDuration, formatMoment, printable } from "./format.js";

const FIRST_ROWS = 12;

const wordsColumn = (key, title) => ({ key, title, isWords: true, show: printable });
const numberColumn = (key, title) => ({ key, title, show: String });
const countColumn = (key, title) => ({ key, title, show: formatCount });
const timeColumn = (key, title) => ({ key, title, show: formatDuration });
const percentColumn = (key, title) => ({ key, title, show: (value) => `${value.toFixed(2)}%` });

/** `kind` says what the link selects: see SUBJECTS in selection.js. */
const longestColumns = (kind) => [
  timeColumn("max_ns", "Longest"),
  {
    key: "max_start_ns",
    title: "Longest at",
    show: (ns, { max_end_ns, cpu, tid, name, class: kindOfWork }) =>
      placeLink(formatMoment(ns, 6), [ns, max_end_ns], { cpu, tid, subject: { kind, class: kindOfWork, name } }),
  },
];
const OF_SOURCE = [
  wordsColumn("class", "Class"),
  wordsColumn("name", "Name"),
  numberColumn("num", "Number"),
  numberColumn("cpu", "CPU"),
  countColumn("count", "Count"),
];
const OF_TASK = [wordsColumn("comm", "Task"), numberColumn("tid", "Tid"), numberColumn("pid", "Pid")];
const TOTAL = timeColumn("total_ns", "Total");
const AVERAGE = timeColumn("avg_ns", "Average");

// `order` is the column that the report itself sorts by.
const REPORTS = [
  {
    name: "report",
    words: "report -k all",
    title: "Runtime of kernel work",
    order: "total_ns",
    columns: [...OF_SOURCE, TOTAL, timeColumn("self_ns", "Self"), ...longestColumns("run")],
  },
  {
    name: "latency",
    words: "latency -k all",
    title: "Delay of kernel work",
    order: "avg_ns",
    columns: [...OF_SOURCE, TOTAL, AVERAGE, ...longestColumns("delay")],
  },
  {
    name: "sched-latency",
    words: "sched-latency --pids",
    title: "Tasks' waits for a CPU",
    order: "avg_ns",
    columns: [
      ...OF_TASK,
      countColumn("count", "Waits"),
      TOTAL,
      AVERAGE,
      ...longestColumns("wait"),
      numberColumn("cpu", "On CPU"),
    ],
    remark:
      "these waits count from the wakeup or the preemption. " +
      "Under Worst waits, one that a timer began counts from when the timer was due, and so is longer",
  },
  {
    name: "top",
    title: "CPU time of tasks",
    order: "runtime_ns",
    columns: [...OF_TASK, timeColumn("runtime_ns", "Runtime"), percentColumn("cpu_percent", "Of one CPU")],
  },
  {
    name: "hcall",
    words: "hcall -L",
    title: "Hypervisor calls",
    order: "count",
    columns: [
      wordsColumn("name", "Name"),
      countColumn("count", "Count"),
      TOTAL,
      timeColumn("min_ns", "Shortest"),
      AVERAGE,
      ...longestColumns("hcall"),
    ],
  },
  {
    name: "counters",
    title: "Counters",
    columns: [
      wordsColumn("event", "Event"),
      countColumn("total", "Total"),
      countColumn("readings", "Readings"),
      percentColumn("running_percent", "Running"),
    ],
  },
];

/** Unknown values go last in either direction. A cut table has the rows that come first in this very order. */
function sortRows(rows, { key, isWords }, sign) {
  const sortKey = (value) => (isWords ? String(value).toLowerCase() : value);
  return rows.toSorted(({ [key]: a }, { [key]: b }) => {
    if (a === null || b === null) {
      return (a === null) - (b === null);
    }
    return sign * ((sortKey(a) > sortKey(b)) - (sortKey(a) < sortKey(b)));
  });
}

function tableRow(row, columns) {
  const cells = columns.map(({ key, isWords, show }) => {
    return element("td", isWords ? { class: "words" } : {}, row[key] === null ? "" : show(row[key], row));
  });
  return element("tr", {}, ...cells);
}

function sortableTable({ columns, order }, rows) {
  const body = element("tbody", {});
  const more = element("button", { type: "button" });
  let [sorted, limit] = [rows, FIRST_ROWS];
  const fill = () => {
    body.replaceChildren(...sorted.slice(0, limit).map((row) => tableRow(row, columns)));
    more.textContent = limit < rows.length ? `Show all ${formatCount(rows.length)} rows` : "Show fewer";
  };
  const heads = columns.map((column) => {
    const button = element("button", { type: "button", class: "sorter" }, column.title);
    const head = element("th", { scope: "col", class: column.isWords ? "words" : "" }, button);
    head.ariaSort = column.key === order ? "descending" : null;
    button.addEventListener("click", () => {
      const ascends = head.ariaSort ? head.ariaSort === "descending" : column.isWords;
      for (const other of heads) {
        other.ariaSort = null;
      }
      head.ariaSort = ascends ? "ascending" : "descending";
      sorted = sortRows(rows, column, ascends ? 1 : -1);
      fill();
    });
    return head;
  });
  more.hidden = rows.length <= FIRST_ROWS;
  more.addEventListener("click", () => {
    limit = limit < rows.length ? rows.length : FIRST_ROWS;
    fill();
  });
  fill();
  const table = element("table", {}, element("thead", {}, element("tr", {}, ...heads)), body);
  return [element("div", { class: "scroll" }, table), more];
}

export function showTables() {
  for (const report of REPORTS) {
    const { name, words = name, title, remark = [] } = report;
    const rows = rowsOf(name);
    if (rows.length) {
      const command = element("code", { class: "quiet" }, commandFor(words));
      const bar = element("div", { class: "bar" }, element("h2", {}, title), command);
      const section = element("section", { id: `table-${name}`, class: "card" }, bar);
      section.append(...sortableTable(report, rows), ...notesOf(name).concat(remark).map(noteLine));
      byId("tables").append(section);
    }
  }
}
