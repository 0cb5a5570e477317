// Draws who held each CPU. A stretch that is wide enough is a box; the rest are stacked by share.
import { IDLE, IRQ, KINDS, SOFTIRQ, TASK, UNKNOWN, WORK } from "./data.js";
import { formatDuration, formatMoment } from "./format.js";
import { indexAt, lanes, sharesIn } from "./lanes.js";
import { GUTTER } from "./plot.js";
import { view } from "./view.js";

const STACKING = [IRQ, SOFTIRQ, WORK, TASK, UNKNOWN];
const NARROWEST_BOX = 3;
const NARROWEST_LABEL = 24;

/** Gives how many columns are known only from the sums. */
function drawColumns(plot, context, lane, top, height, isCloserThanBins) {
  const step = Math.min(Math.ceil(lanes.length / 20), 6);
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

function drawLabel(plot, context, text, left, middle, width) {
  let characters = [...text];
  while (characters.length && context.measureText(characters.join("")).width > width - 12) {
    characters = characters.slice(0, -1);
  }
  const fits = context.measureText(text).width <= width - 6;
  context.fillStyle = plot.color("on-color");
  context.fillText(fits ? text : `${characters.join("")}…`, left + 3, middle);
}

function drawBoxes(plot, context, lane, top, height) {
  for (let i = indexAt(lane, view.from); lane.stretches[i]?.start < view.to; i++) {
    const { start, end, holder } = lane.stretches[i];
    const [left, width] = [plot.x(start), plot.x(end) - plot.x(start)];
    if (width < NARROWEST_BOX || holder.kind === IDLE) {
      continue;
    }
    context.fillStyle = plot.color(holder.kind === TASK && holder.tid % 2 ? "task-other" : KINDS[holder.kind].key);
    context.fillRect(left, top, width, height);
    context.fillStyle = plot.color("card");
    context.fillRect(left, top, 0.6, height);
    if (width >= NARROWEST_LABEL && height >= 11 && holder.kind !== UNKNOWN) {
      drawLabel(plot, context, holder.name, left, top + height / 2, width);
    }
  }
}

/** Gives whether some of the range is drawn from sums that are coarser than it. */
export function drawTimeline(plot, binNs) {
  const context = plot.begin();
  const isCloserThanBins = (view.to - view.from) / plot.width < binNs / 4;
  const height = plot.rowHeight - plot.spacing;
  let summedColumns = 0;
  lanes.forEach((lane, row) => {
    context.fillStyle = plot.color("lane");
    context.fillRect(GUTTER, plot.top(row), plot.width, height);
    summedColumns += drawColumns(plot, context, lane, plot.top(row), height, isCloserThanBins);
    drawBoxes(plot, context, lane, plot.top(row), height);
  });
  if (view.selection && view.selection[1] >= view.from && view.selection[0] <= view.to) {
    const row = lanes.findIndex((lane) => lane.cpu === view.cpu);
    plot.outline(context, view.selection, row);
  }
  return isCloserThanBins && summedColumns > 0;
}

export function describeStretch(lane, { start, end, holder }) {
  const who = holder.kind >= IDLE ? "" : ` ${holder.name}${holder.tid ? ` (tid ${holder.tid})` : ""}`;
  return [
    `${KINDS[holder.kind].title}${who}`,
    `${formatDuration(end - start)} on CPU ${lane.cpu} from ${formatMoment(start)}`,
  ];
}
