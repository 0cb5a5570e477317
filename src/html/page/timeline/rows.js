// Which lanes the timeline shows, and how tall each is.

import { view } from "../view.js";
import { lanes } from "./lanes.js";
import { followedLane } from "./tasks.js";

const TIMELINE_ROOM = 520;
const TALLEST_ROW = 40;
const NAMED_ROW = 22;
const TASK_ROW = 30;
/** Browsers draw nothing on a canvas that is much taller. */
const TALLEST_CANVAS = 16000;

/** Gives a row to each lane. Rows shrink from `tallest` to fit `room`. */
export function fitRows(chosen, tallest, room) {
  const height = Math.max(chosen.length > 2000 ? 1 : 3, Math.min(tallest, Math.floor(room / chosen.length)));
  return chosen.map((lane) => ({ lane, label: `CPU ${lane.cpu}`, height }));
}

/** Gives the lanes that a list such as 0,2-5 names, or null if it is no such list or names none. */
export function lanesNamedBy(list) {
  const parts = list
    .replaceAll(/\s*-\s*/g, "-")
    .split(/[\s,]+/)
    .filter(Boolean);
  const ranges = parts.map((part) => /^(\d+)(?:-(\d+))?$/.exec(part));
  const isNamed = ({ cpu }) => ranges.some(([, first, last = first]) => cpu >= first && cpu <= last);
  const named = ranges.every(Boolean) ? lanes.filter(isNamed) : [];
  return named.length ? named : null;
}

/** The selection's CPU is always there, and tall enough for names. The followed task comes first. */
export function timelineRows() {
  const picked = new Set(lanesNamedBy(view.pickedCpus) ?? lanes);
  const chosen = lanes.filter((lane) => picked.has(lane) || lane.cpu === view.cpu);
  const room = view.isTall ? Math.min(NAMED_ROW * chosen.length, TALLEST_CANVAS) : 0;
  const rows = fitRows(chosen, TALLEST_ROW, Math.max(room, TIMELINE_ROOM));
  for (const row of rows.filter(({ lane }) => lane.cpu === view.cpu)) {
    row.height = Math.max(row.height, NAMED_ROW);
  }
  const lane = followedLane();
  return lane ? [{ lane, label: `tid ${lane.tid}`, height: TASK_ROW }, ...rows] : rows;
}
