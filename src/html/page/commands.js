// Command lines on this page's trace. Every word that comes from the trace or the address is quoted for the shell.
import { input, options, shown } from "./data.js";
import { formatMoment } from "./format.js";

const INPUT_OPTIONS = ["kallsyms", "vmlinux", "symfs", "formats_from"];

export function shellWord(text) {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${String(text).replaceAll("'", "'\\''")}'`;
}

/** The options that narrowed the page's worst cases, or "". */
export function filterWords() {
  const listOf = (json) => JSON.parse(json ?? "[]");
  const lists = { "-k": listOf(options.kwork), "-p": listOf(options.pid), "-t": listOf(options.tid) };
  const words = Object.entries(lists).flatMap(([flag, list]) => (list.length ? [flag, list.join(",")] : []));
  return [...words, ...listOf(options.names).flatMap((name) => ["-n", name])].map(shellWord).join(" ");
}

/** The end of every command: what the trace was read with, and the trace. */
export function inputWords() {
  const given = INPUT_OPTIONS.filter((name) => options[name] !== null);
  const path = input.name.startsWith("-") ? `./${input.name}` : input.name;
  const words = given.flatMap((name) => [`--${name.replace("_", "-")}`, options[name]]);
  return [...words, input.is_piped ? "-" : path].map(shellWord).join(" ");
}

/** Without `range` or `cpus` it selects what the page does, and with null it selects all. */
export function commandFor(words, range = shown.is_cut ? [0, shown.span_ns] : null, cpus = shown.chosen_cpus) {
  const time = range ? ` --time ${formatMoment(range[0])},${formatMoment(range[1])}` : "";
  return `kwork-analyze ${words}${time}${cpus === null ? "" : ` -C ${cpus}`} ${inputWords()}`;
}
