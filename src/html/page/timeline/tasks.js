// The tasks that can be followed. A task's lane has the shape of a CPU's, and its stretches are its states.
import { rowsOf } from "../data.js";
import { formatTask, printable } from "../format.js";
import { view } from "../view.js";

/** Each is also a colour. */
export const STATES = ["running", "interrupted", "runnable", "sleeping", "blocked", "stopped", "unknown"];
export const tasks = rowsOf("tasks");

const stateWords = rowsOf("state_words");
let lastLane = null;

function decodePieces(text) {
  const numbers = JSON.parse(`[${text ?? ""}]`);
  const stretches = [];
  for (let i = 0, start = 0; i < numbers.length; i++) {
    const end = start + Math.abs(numbers[i]);
    if (numbers[i] > 0) {
      stretches.push({ start, end, ...stateWords[numbers[++i]] });
    }
    start = end;
  }
  return stretches;
}

/** A slice is one stay on a CPU, with the interruptions in it. */
function joinSlices(stretches) {
  const slices = [];
  for (const { start, end, cpu, state } of stretches) {
    if (state !== "running" && state !== "interrupted") {
      continue;
    }
    if (slices.at(-1)?.end === start && slices.at(-1).cpu === cpu) {
      slices.at(-1).end = end;
    } else {
      slices.push({ start, end, cpu });
    }
  }
  return slices;
}

/** Tasks that had one tid in turn share a lane. */
function decodeTaskLane(tid) {
  const own = tasks.filter((task) => task.tid === tid);
  const stretches = own.flatMap((task) => decodePieces(task.pieces)).sort((a, b) => a.start - b.start);
  return {
    tid,
    name: own.length ? formatTask([...new Set(own.map((task) => task.comm ?? "?"))].join(", "), tid) : `tid ${tid}`,
    isWhole: own.length > 0 && own.every((task) => task.is_whole),
    stretches,
    slices: { stretches: joinSlices(stretches) },
  };
}

/** Null if no task is followed. */
export function followedLane() {
  if (view.tid !== null && lastLane?.tid !== view.tid) {
    lastLane = decodeTaskLane(view.tid);
  }
  return view.tid === null ? null : lastLane;
}

function describeCause({ cause_class, cause, cause_tid }) {
  if (cause_class === "task") {
    return formatTask(cause, cause_tid);
  }
  return cause === null ? cause_class : `${cause_class} ${printable(cause)}`;
}

/** Says what a task did in one of its stretches, and what was behind that. */
export function describeState(stretch) {
  const { state, cause_class, cause, cpu, syscall, site } = stretch;
  const where = `${syscall ? ` in ${printable(syscall)}` : ""}${site ? ` at ${printable(site)}` : ""}`;
  if (state === "running") {
    return `running on CPU ${cpu}`;
  }
  if (state === "interrupted") {
    return `interrupted by ${describeCause(stretch)}`;
  }
  if (state === "runnable") {
    return cause_class
      ? `throttled (${printable(cause)})`
      : `runnable${cpu === null ? "" : `, waiting for CPU ${cpu}`}`;
  }
  if (cause_class === "unknown") {
    return `${state}${where}${cause ? ` (${printable(cause)})` : ""}`;
  }
  return `${state}${where}, woken by ${describeCause(stretch)}`;
}
