import { colorOfClass, notesOf, rowsOf } from "./data.js";
import { addTooltip, byId, element } from "./dom.js";
import { formatDuration, formatShare, printable } from "./format.js";
import { lanes } from "./lanes.js";
import { placeLink } from "./view.js";

function nameOf(holder) {
  if (holder.class === "task") {
    return `${printable(holder.name)} (tid ${holder.tid})`;
  }
  return holder.name === null ? holder.class : `${holder.class} ${printable(holder.name)}`;
}

function causeBar(wait, causes, worstNs) {
  const bar = element("span", { class: "causes" });
  for (const cause of causes) {
    const color = colorOfClass(cause.class);
    const part = element("span", { style: `width: ${(100 * cause.ns) / worstNs}%; background: var(--${color})` });
    addTooltip(part, () => `${nameOf(cause)}\n${formatDuration(cause.ns)}, ${formatShare(cause.ns / wait.latency_ns)}`);
    bar.append(part);
  }
  return bar;
}

function waitItem(wait, causes, story, worstNs) {
  const [main] = causes;
  const summary = element(
    "summary",
    {},
    element("b", {}, formatDuration(wait.latency_ns)),
    element("span", {}, nameOf(wait)),
    causeBar(wait, causes, worstNs),
    element("span", {}, main ? `${formatShare(main.ns / wait.latency_ns)} ${nameOf(main)}` : ""),
  );
  const text = story.map(({ line }) => printable(line ?? "")).join("\n");
  const link = lanes.length ? placeLink("Show on timeline", wait.start_ns, wait.end_ns, wait.cpu) : "";
  return element("li", {}, element("details", {}, summary, element("pre", {}, text.trimEnd())), link);
}

export function showWaits() {
  const [waits, causes, story] = ["waits", "causes", "story"].map(rowsOf);
  const worstNs = Math.max(1, ...waits.map((wait) => wait.latency_ns));
  for (const wait of waits) {
    const isOwn = (row) => row.rank === wait.rank;
    byId("wait-list").append(waitItem(wait, causes.filter(isOwn), story.filter(isOwn), worstNs));
  }
  byId("wait-list").querySelector("details")?.toggleAttribute("open");
  const notes = notesOf("html/waits");
  for (const note of waits.length || notes.length ? notes : ["no whole wait matches"]) {
    byId("waits").append(element("p", { class: "quiet" }, `Note: ${printable(note)}`));
  }
}
