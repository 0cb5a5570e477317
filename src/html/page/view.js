// What the timeline shows, and what is selected.
import { shown } from "./data.js";

const NARROWEST_NS = 50;
const listeners = [];

export const FIRST_VIEW = {
  from: 0,
  to: shown.span_ns,
  selection: null,
  cpu: null, // The selection lies on this CPU.
  subject: null, // It says what the selection is: { kind, class, name }. See SUBJECTS in selection.js.
  tid: null, // This task is followed.
  pickedCpus: "",
  isTall: false,
};
export const view = { ...FIRST_VIEW };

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

export function selectRange(range, cpu = null, subject = null) {
  const inside = (ns) => Math.round(Math.max(0, Math.min(ns, shown.span_ns)));
  view.selection = range && [inside(Math.min(...range)), inside(Math.max(...range))];
  view.cpu = cpu;
  view.subject = subject;
  redraw();
}

export function zoomToSelection() {
  if (view.selection) {
    const [from, to] = view.selection;
    showRange(from - (to - from) / 4, to + (to - from) / 4);
  }
}

/** Selects a stretch or a slice, and pans to it if it is out of sight. */
export function selectPiece({ start, end }, cpu, subject) {
  selectRange([start, end], cpu, subject);
  if (end <= view.from || start >= view.to) {
    panBy((start + end - view.from - view.to) / 2);
  }
}

/** With null, no task is followed. What was selected of the last task is dropped. */
export function followTask(tid) {
  view.tid = tid;
  selectRange(view.subject ? null : view.selection, view.subject ? null : view.cpu);
}
