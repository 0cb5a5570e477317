import { filterWords } from "./commands.js";
import { input, KINDS, notesOf, options, rowsOf, shown, WORK } from "./data.js";
import { byId, element, noteLine, swatch } from "./dom.js";
import { formatCount, formatDuration, formatMoment, formatShare, printable } from "./format.js";
import { lanes } from "./timeline/lanes.js";

const IS_PART = shown.is_cut || shown.chosen_cpus !== null;

function addTile(title, value, key) {
  const name = element("dt", { class: "quiet" }, key ? swatch(key) : "", title);
  byId("tiles").append(element("div", { class: "tile" }, name, element("dd", {}, value)));
}

function addWarning(title, text) {
  byId("warnings").append(element("p", {}, element("b", {}, `${title}: `), printable(text)));
}

function showWarnings(cpus) {
  const coverage = cpus
    .filter((cpu) => cpu.gaps)
    .map(({ cpu, lost_ns }) => `CPU ${cpu} ${formatShare(1 - lost_ns / shown.span_ns)}`);
  for (const { text } of rowsOf("losses")) {
    addWarning("Warning", text);
  }
  if (coverage.length) {
    addWarning("Time covered on the CPUs that have gaps", coverage.join(", "));
  }
  for (const text of notesOf("html/summary")) {
    addWarning(IS_PART ? "In the whole file" : "Warning", text);
  }
}

function showLimits() {
  const isPiped = options.input_words.split(" ").at(-1) === "-";
  const notes = [
    filterWords() &&
      `this page was made with ${filterWords()}, so its worst cases are not those of the whole trace. ` +
        "The timeline, the histograms and the reports show everything",
    isPiped && "the trace came through a pipe. Pipe it into this page's commands too, or put its name for the -",
    !lanes.length && "the trace does not show who held the CPUs, so there is no timeline",
  ];
  byId("limits").append(...notes.filter(Boolean).map(noteLine));
}

export function showSummary() {
  const facts = Object.fromEntries(rowsOf("info").map(({ key, value }) => [key, value]));
  const cpus = rowsOf("cpus");
  const wholeNs = shown.span_ns * cpus.length;
  const coveredNs = wholeNs - cpus.reduce((sum, cpu) => sum + cpu.lost_ns, 0);
  const name = printable(input.name.replace(/\/+$/, "").split("/").pop());
  const about = [facts.hostname, facts.kernel && `Linux ${facts.kernel}`, facts.arch, facts.format];
  about.push(`${formatMoment(0, 6)} to ${formatMoment(shown.span_ns, 6)} s`);
  document.title = `${name} · kwork`;
  byId("title").textContent = name;
  byId("machine").textContent = about.filter(Boolean).map(printable).join(" · ");
  byId("footer").textContent = `Made by kwork-analyze ${input.version}.`;

  addTile("Time span", formatDuration(shown.span_ns));
  addTile("CPUs", formatCount(cpus.length || facts.cpus));
  addTile(IS_PART ? "Events in the file" : "Events", formatCount(facts.events));
  if (cpus.length) {
    const covered = coveredNs / wholeNs;
    // Rounding must not hide a loss.
    addTile("Covered", cpus.some((cpu) => cpu.gaps) ? formatShare(Math.min(covered, 0.999)) : "100%");
  }
  const shares = new Map(rowsOf("shares").map(({ kind, ns }) => [kind, ns / coveredNs]));
  for (const { key, title } of KINDS.slice(WORK, WORK + 3).reverse()) {
    if (shares.has(key)) {
      addTile(`In ${title}s`, formatShare(shares.get(key)), key);
    }
  }
  for (const wait of rowsOf("waits").slice(0, 1)) {
    addTile(
      filterWords() ? `Worst wait of ${printable(filterWords())}` : "Worst wait",
      formatDuration(wait.latency_ns),
    );
  }
  showWarnings(cpus);
  showLimits();
}
