// What the timeline shows and what is selected, and links to such places.
import { shown } from "./data.js";
import { element } from "./dom.js";
import { formatMoment, parseMoment } from "./format.js";

const NARROWEST_NS = 50;
const listeners = [];

export const view = { from: 0, to: shown.span_ns, selection: null, cpu: null };

export function onViewChange(listener) {
  listeners.push(listener);
}

export function redraw() {
  for (const listener of listeners) {
    listener();
  }
}

export function showRange(from, to) {
  const width = Math.min(Math.max(Math.round(to - from), NARROWEST_NS), shown.span_ns);
  view.from = Math.round(Math.max(0, Math.min((from + to - width) / 2, shown.span_ns - width)));
  view.to = view.from + width;
  redraw();
}

/** The moment `fixed` stays where it is. */
export function zoomBy(factor, fixed = (view.from + view.to) / 2) {
  const bounded = Math.max(factor, NARROWEST_NS / (view.to - view.from));
  showRange(fixed - (fixed - view.from) * bounded, fixed + (view.to - fixed) * bounded);
}

export function panBy(ns) {
  showRange(view.from + ns, view.to + ns);
}

export function selectRange(range, cpu = null) {
  const inside = (ns) => Math.round(Math.max(0, Math.min(ns, shown.span_ns)));
  view.selection = range && [inside(Math.min(...range)), inside(Math.max(...range))];
  view.cpu = cpu;
  redraw();
}

export function zoomToSelection() {
  if (view.selection) {
    const [from, to] = view.selection;
    showRange(from - (to - from) / 4, to + (to - from) / 4);
  }
}

export function placeLink(text, from, to, cpu) {
  const place = `#time=${formatMoment(from)},${formatMoment(to)}`;
  return element("a", { href: Number.isInteger(cpu) ? `${place}&cpu=${cpu}` : place }, text);
}

/** False if the address names no place. */
export function goToPlace(hash) {
  const parts = new URLSearchParams(hash.slice(1));
  const range = (parts.get("time") ?? "").split(",").map(parseMoment);
  if (range.length !== 2 || range.some(Number.isNaN)) {
    return false;
  }
  selectRange(range, parts.has("cpu") ? Number(parts.get("cpu")) : null);
  zoomToSelection();
  return true;
}
