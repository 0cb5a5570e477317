// Draws who held each CPU. A stretch that is wide enough is a box; the rest are stacked by share.
import { IDLE, IRQ, KINDS, SOFTIRQ, TASK, UNKNOWN, WORK } from "../data.js";
import { view } from "../view.js";
import { grid, sharesIn, stretchesInView } from "./lanes.js";
import { GUTTER, NARROWEST_BOX, NARROWEST_LABEL } from "./plot.js";
import { selectedSubject } from "./selection.js";
import { drawSliceBands, drawTaskRow } from "./task_lane.js";
import { followedLane } from "./tasks.js";

const STACKING = [IRQ, SOFTIRQ, WORK, TASK, UNKNOWN];

/** Gives how many columns are known only from the sums. */
function drawColumns(plot, context, { lane, top, fill: height }, isCloserThanBins) {
  const step = Math.min(Math.ceil(plot.rows.length / 20), 6);
  let summedColumns = 0;
  for (let x = GUTTER; x < GUTTER + plot.width; x += step) {
    const { shares, summed } = sharesIn(lane, plot.timeAt(x), plot.timeAt(x + step));
    let bottom = top + height;
    summedColumns += summed > 0.5;
    context.globalAlpha = summed > 0.5 && isCloserThanBins ? 0.4 : 1;
    for (const kind of STACKING.filter((each) => shares[each] > 0)) {
      bottom -= shares[kind] * height;
      context.fillStyle = plot.color(KINDS[kind].key);
      context.fillRect(x, bottom, step, shares[kind] * height);
    }
  }
  context.globalAlpha = 1;
  return summedColumns;
}

function colorOfHolder({ kind, tid }) {
  if (kind !== TASK) {
    return KINDS[kind].key;
  }
  if (view.tid !== null) {
    return tid === view.tid ? "running" : "task-other";
  }
  return tid % 2 ? "task-other" : "task";
}

/** Joins the stretches of a holder that only narrow interruptions part, so that ticks do not hide a task's name. */
function joinAcrossInterruptions(plot, stretches) {
  const joined = [];
  let reached;
  for (const stretch of stretches) {
    const { start, end, holder } = stretch;
    const last = start === reached ? joined.at(-1) : undefined;
    const interrupts = holder.kind > last?.holder.kind && holder.kind < IDLE;
    if (holder === last?.holder) {
      last.end = end;
    } else if (!interrupts || plot.widthOf({ start: last.end, end }) >= NARROWEST_LABEL) {
      joined.push({ ...stretch });
    }
    reached = end;
  }
  return joined;
}

function drawBoxes(plot, context, row) {
  const stretches = stretchesInView(row.lane);
  for (const stretch of stretches) {
    if (plot.widthOf(stretch) >= NARROWEST_BOX && stretch.holder.kind !== IDLE) {
      plot.drawBox(context, row, stretch, colorOfHolder(stretch.holder));
    }
  }
  for (const stay of joinAcrossInterruptions(plot, stretches).filter(({ holder }) => holder.kind < IDLE)) {
    plot.drawLabel(context, row, stay, stay.holder.name);
  }
}

function outlineSelection(plot, context) {
  const isSelected = ({ lane }) => (lane === followedLane() ? selectedSubject()?.isOfTask : lane.cpu === view.cpu);
  const rows = plot.rows.filter(isSelected);
  for (const row of rows.length ? rows : [undefined]) {
    plot.outline(context, view.selection, row);
  }
}

/** Tells whether some of the range is drawn from sums that are coarser than it, and whether it lacks states. */
export function drawTimeline(plot) {
  const context = plot.begin();
  const isCloserThanBins = (view.to - view.from) / plot.width < grid.bin_ns / 4;
  let [summedColumns, lacksStates] = [0, false];
  for (const row of plot.rows) {
    context.fillStyle = plot.color("lane");
    context.fillRect(GUTTER, row.top, plot.width, row.fill);
    if (row.lane === followedLane()) {
      lacksStates = drawTaskRow(plot, context, row);
    } else {
      summedColumns += drawColumns(plot, context, row, isCloserThanBins);
      drawBoxes(plot, context, row);
    }
  }
  if (followedLane()) {
    drawSliceBands(plot, context, followedLane());
  }
  if (view.selection && view.selection[1] >= view.from && view.selection[0] <= view.to) {
    outlineSelection(plot, context);
  }
  return { isFaded: isCloserThanBins && summedColumns > 0, lacksStates };
}
