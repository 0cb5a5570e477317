// Command lines on this page's trace. Every word that comes from the trace or the address is quoted for the shell.
import { options, shown } from "./data.js";
import { formatMoment } from "./format.js";

export function shellWord(text) {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${String(text).replaceAll("'", "'\\''")}'`;
}

/** The options that narrowed the page's worst cases, or "". */
export function filterWords({ withClasses = true } = {}) {
  const listOf = (json) => JSON.parse(json ?? "[]");
  const lists = {
    "-k": withClasses ? listOf(options.kwork) : [],
    "-p": listOf(options.pid),
    "-t": listOf(options.tid),
  };
  const words = Object.entries(lists).flatMap(([flag, list]) => (list.length ? [flag, list.join(",")] : []));
  return [...words, ...listOf(options.names).flatMap((name) => ["-n", name])].map(shellWord).join(" ");
}

/** Without `range` or `cpus` it selects what the page does, and with null it selects all. */
export function commandFor(words, range = shown.is_cut ? [0, shown.span_ns] : null, cpus = shown.chosen_cpus) {
  const time = range ? ` --time ${formatMoment(range[0])},${formatMoment(range[1])}` : "";
  return `kwork-analyze ${words}${time}${cpus === null ? "" : ` -C ${cpus}`} ${options.input_words}`;
}
