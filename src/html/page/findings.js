// What diagnose found, each finding with a link to its worst instance.
import { showLink } from "./address.js";
import { filterWords } from "./commands.js";
import { notesOf, rowsOf } from "./data.js";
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
    start_ns === null || end_ns === null ? "" : showLink([start_ns, end_ns], place),
  );
}

function wordsRow(...texts) {
  return element("tr", {}, ...texts.map((text) => element("td", { class: "words" }, printable(text))));
}

function showChecks(figures, unchecked) {
  byId("figures").append(
    ...figures.map(({ kind, subject, figure }) => wordsRow(kind, subject, figure)),
    ...unchecked.map(({ kinds, reason }) => wordsRow(kinds, reason, "not checked, or only in part")),
  );
  for (const { record_command } of unchecked.slice(0, 1)) {
    byId("checks-title").append(`, and what could not be. To check all, record with: ${record_command}`);
  }
}

export function showFindings() {
  const [findings, figures, unchecked] = ["findings", "figures", "unchecked"].map(rowsOf);
  const filters = filterWords({ withClasses: false });
  byId("findings-title").append(filters && ` of ${printable(filters)}`);
  byId("finding-list").append(...findings.map(findingItem));
  if (!findings.length) {
    const limit = unchecked.length ? " in what could be checked" : "";
    byId("no-findings").append(figures.length ? `Nothing stands out${limit}.` : "Nothing could be checked.");
  }
  showChecks(figures, unchecked);
  byId("findings").append(...notesOf("html/findings").map(noteLine));
}
