// The critical paths of the worst cases: each one's story, and a chart with a row for each task on it.
import { placeLink, showLink } from "./address.js";
import { notesOf, rowsOf } from "./data.js";
import { addTooltip, byId, element, legendItem, noteLine } from "./dom.js";
import { formatDuration, formatTask, printable } from "./format.js";
import { STATES } from "./timeline/tasks.js";

const MOST_CHART_ROWS = 10;
const REASONS = { finding: "finding", marker: "marker", blocked: "blocked", wait: "wait for a CPU" };

function stepBox(path, step) {
  const percent = (ns) => `${(100 * ns) / (path.end_ns - path.start_ns)}%`;
  const length = step.end_ns - step.start_ns;
  const text = `${formatTask(step.comm, step.tid)} ${printable(step.did)}, ${formatDuration(length)}`;
  const box = placeLink("", [step.start_ns, step.end_ns], { tid: step.tid, subject: { kind: "task" } });
  box.style = `left: ${percent(step.start_ns - path.start_ns)}; width: ${percent(length)}`;
  box.style.background = `var(--${step.state})`;
  box.ariaLabel = text;
  box.tabIndex = -1;
  addTooltip(box, () => text);
  return box;
}

/** The tasks with the most time get the rows, in the order in which the path comes to them. */
function pathChart(path, steps) {
  const byTask = [...new Set(steps.map(({ tid }) => tid))].map((tid) => steps.filter((step) => step.tid === tid));
  const timeOf = (own) => own.reduce((sum, step) => sum + step.end_ns - step.start_ns, 0);
  const largest = byTask.toSorted((a, b) => timeOf(b) - timeOf(a)).slice(0, MOST_CHART_ROWS);
  const cells = byTask
    .filter((own) => largest.includes(own))
    .flatMap((own) => [
      element("span", {}, formatTask(own[0].comm, own[0].tid)),
      element("div", {}, ...own.map((step) => stepBox(path, step))),
    ]);
  return element("div", { class: "chart" }, ...cells);
}

function pathItem(path, lines, steps) {
  const [sentence, ...rest] = lines.map(({ line }) => printable(line ?? ""));
  const summary = element(
    "summary",
    {},
    element("b", {}, formatDuration(path.end_ns - path.start_ns)),
    element("span", { class: "quiet" }, REASONS[path.reason], path.marker === null ? "" : ` ${printable(path.marker)}`),
    element("span", {}, sentence?.replace(/^#\d+ +/, "") ?? formatTask(path.comm, path.tid)),
  );
  const details = element("details", {}, summary, pathChart(path, steps), element("pre", {}, rest.join("\n")));
  const link = showLink([path.start_ns, path.end_ns], { tid: path.tid, subject: { kind: "path" } });
  return element("li", {}, details, link);
}

export function showPaths() {
  const [paths, story, steps] = ["paths", "path_story", "path_steps"].map(rowsOf);
  for (const path of paths) {
    const isOwn = (row) => row.rank === path.rank;
    byId("path-list").append(pathItem(path, story.filter(isOwn), steps.filter(isOwn)));
  }
  byId("path-list").querySelector("details")?.toggleAttribute("open");
  byId("path-legend").append(...STATES.map((state) => legendItem(state)));
  byId("paths").append(...notesOf("html/paths").map(noteLine));
  byId("paths").hidden = !paths.length;
}
