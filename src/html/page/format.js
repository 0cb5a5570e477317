import { traceOrigin } from "./data.js";

const UNITS = [
  [1e9, "s"],
  [1e6, "ms"],
  [1e3, "µs"],
];

export function formatDuration(ns) {
  const [size, unit] = UNITS.find(([least]) => ns >= least) ?? [1, "ns"];
  return `${(ns / size).toFixed(size > 1 ? 3 : 0)} ${unit}`;
}

/** To three significant digits, for axes. */
export function formatRoughly(ns) {
  const [size, unit] = UNITS.find(([least]) => ns >= least) ?? [1, "ns"];
  return `${Number((ns / size).toPrecision(3))} ${unit}`;
}

/** In the trace's seconds, as the reports and --time have them. */
export function formatMoment(ns, decimals = 9) {
  const digits = (traceOrigin + BigInt(Math.round(ns))).toString().padStart(10, "0");
  return digits.slice(0, -9) + (decimals ? `.${digits.slice(-9).slice(0, decimals)}` : "");
}

/** NaN if it is not such a time. */
export function parseMoment(text) {
  const match = /^(\d+)(?:\.(\d{0,9}))?$/.exec(text);
  return match ? Number(BigInt(match[1] + (match[2] ?? "").padEnd(9, "0")) - traceOrigin) : Number.NaN;
}

export function formatCount(count) {
  return count.toLocaleString("en-US");
}

export function formatShare(share) {
  return `${(100 * share).toFixed(share < 0.1 ? 2 : 1)}%`;
}

/** Names come from the trace, and may hold characters that would hide or reorder others. */
export function printable(name) {
  return String(name ?? "?").replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, (character) => {
    return `\\x${character.codePointAt(0).toString(16).padStart(2, "0")}`;
  });
}

export function formatTask(comm, tid) {
  return `${printable(comm)} (tid ${tid})`;
}
