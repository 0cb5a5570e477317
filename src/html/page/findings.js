// What diagnose found, each finding with a link to its worst instance.
import { showLink } from "./address.js";
import { hasDataset, notesOf, rowsOf } from "./data.js";
import { byId, copyButton, element, noteLine } from "./dom.js";
import { formatDuration, printable } from "./format.js";

function findingItem({ kind, tid, cpu, cost_ns, start_ns, end_ns, summary, next_command }) {
  const place = { cpu, tid: tid || null, subject: tid ? { kind: "path" } : null };
  const code = element("code", {}, next_command);
  const command = element("div", { class: "command" }, code, copyButton(code));
  return element(
    "li",
    { class: "finding" },
    element("span", { class: "kind" }, printable(kind)),
    element("b", {}, cost_ns === null ? "" : formatDuration(cost_ns)),
    element("div", {}, element("p", {}, printable(summary)), next_command ? command : ""),
    start_ns === null ? "" : showLink([start_ns, end_ns], place),
  );
}

export function showFindings() {
  const findings = rowsOf("diagnose");
  byId("findings").hidden = !hasDataset("diagnose");
  byId("finding-list").append(...findings.map(findingItem));
  byId("no-findings").hidden = findings.length > 0;
  byId("findings").append(...notesOf("diagnose").map(noteLine));
}
