// Each CPU's timeline: sums for every bin, and single stretches where the page kept them.
import { KINDS, rowsOf, shown, UNKNOWN } from "../data.js";
import { printable } from "../format.js";
import { view } from "../view.js";

export const [grid] = rowsOf("grid");
const holders = rowsOf("holders").map(({ kind, name, tid }) => ({ kind, tid, name: printable(name) }));

function decodeStretches(runs) {
  const stretches = [];
  for (const { start_ns, durations_and_holders: numbers } of runs) {
    for (let i = 0, start = start_ns; i < numbers.length; start += numbers[i], i += 2) {
      stretches.push({ start, end: start + numbers[i], holder: holders[numbers[i + 1]] });
    }
  }
  return stretches;
}

function decodeLanes() {
  const detail = rowsOf("detail");
  return rowsOf("bins").map(({ cpu, shares }) => {
    return { cpu, shares, stretches: decodeStretches(detail.filter((run) => run.cpu === cpu)) };
  });
}

export const lanes = decodeLanes();

/** The index of the first stretch that ends after `time`. */
export function indexAt({ stretches }, time) {
  let [low, high] = [0, stretches.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    [low, high] = stretches[middle].end > time ? [low, middle] : [middle + 1, high];
  }
  return low;
}

/** Undefined if the page did not keep one there. */
export function stretchAt(lane, time) {
  const stretch = lane?.stretches[indexAt(lane, time)];
  return stretch?.start <= time ? stretch : undefined;
}

export function stretchesInView(lane) {
  return lane.stretches
    .slice(indexAt(lane, view.from), indexAt(lane, view.to) + 1)
    .filter((each) => each.start < view.to);
}

export function laneOf(cpu) {
  return lanes.find((lane) => lane.cpu === cpu);
}

function addBins(lane, from, to, totals) {
  for (let bin = Math.floor(from / grid.bin_ns); bin * grid.bin_ns < to && bin < grid.bins; bin++) {
    const ns = Math.min(to, (bin + 1) * grid.bin_ns) - Math.max(from, bin * grid.bin_ns);
    let rest = grid.whole_share;
    for (let kind = 0; kind < UNKNOWN; kind++) {
      const share = lane.shares[bin * UNKNOWN + kind];
      totals[kind] += (ns * share) / grid.whole_share;
      rest -= share;
    }
    totals[UNKNOWN] += (ns * rest) / grid.whole_share;
  }
}

/** Each kind's share of a range, and how much of the range is known only from the sums. */
export function sharesIn(lane, from, end) {
  const to = Math.min(end, shown.span_ns);
  const totals = KINDS.map(() => 0);
  let [done, summed] = [from, 0];
  for (let i = indexAt(lane, from); done < to; i++) {
    const stretch = lane.stretches[i];
    const start = Math.min(stretch?.start ?? to, to);
    if (start > done) {
      addBins(lane, done, start, totals);
      summed += start - done;
      done = start;
    }
    if (done < to) {
      totals[stretch.holder.kind] += Math.min(stretch.end, to) - done;
      done = stretch.end;
    }
  }
  return { shares: totals.map((ns) => ns / (to - from)), summed: summed / (to - from) };
}
