import { showLink } from "./address.js";
import { filterWords } from "./commands.js";
import { colorOfClass, notesOf, rowsOf } from "./data.js";
import { addTooltip, byId, element, noteLine } from "./dom.js";
import { formatDuration, formatShare, formatTask, printable } from "./format.js";

function nameOf(holder) {
  if (holder.class === "task") {
    return formatTask(holder.name, holder.tid);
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

/** The reports count a wait from its wakeup, so one that counts from a timer gives that figure too. */
function timerRemark({ latency_ns, since_wakeup_ns }) {
  const text = `from its timer; ${formatDuration(since_wakeup_ns)} from the wakeup`;
  return since_wakeup_ns < latency_ns ? element("span", { class: "quiet remark" }, text) : "";
}

function waitLink({ class: kind, name, tid, cpu, start_ns, end_ns }) {
  const place =
    kind === "task" ? { tid, subject: { kind: "wait" } } : { subject: { kind: "delay", class: kind, name } };
  return showLink([start_ns, end_ns], { cpu, ...place });
}

function waitItem(wait, causes, story, worstNs) {
  const [main] = causes;
  const summary = element(
    "summary",
    {},
    element("b", {}, formatDuration(wait.latency_ns)),
    element("span", {}, nameOf(wait), timerRemark(wait)),
    causeBar(wait, causes, worstNs),
    element("span", {}, main ? `${formatShare(main.ns / wait.latency_ns)} ${nameOf(main)}` : ""),
  );
  const text = story.map(({ line }) => printable(line ?? "")).join("\n");
  return element("li", {}, element("details", {}, summary, element("pre", {}, text.trimEnd())), waitLink(wait));
}

export function showWaits() {
  const [waits, causes, story] = ["waits", "causes", "story"].map(rowsOf);
  const worstNs = Math.max(1, ...waits.map((wait) => wait.latency_ns));
  for (const wait of waits) {
    const isOwn = (row) => row.rank === wait.rank;
    byId("wait-list").append(waitItem(wait, causes.filter(isOwn), story.filter(isOwn), worstNs));
  }
  byId("wait-list").querySelector("details")?.toggleAttribute("open");
  byId("waits-title").append(filterWords() && ` of ${printable(filterWords())}`);
  byId("waits").append(...notesOf("explain").map(noteLine));
}
