// Draws the followed task: its states in its own row, and its slices on the CPUs' rows.

import { stretchesInView } from "./lanes.js";
import { GUTTER, LOWEST_NAMED_FILL, NARROWEST_BOX } from "./plot.js";
import { describeState, STATES } from "./tasks.js";

const BAND_HEIGHT = 4;

/** Each pixel's column stacks the states by their shares of it. */
function drawStateColumns(plot, context, row, stretches) {
  const columns = Array.from({ length: Math.ceil(plot.width) + 1 }, () => new Map());
  for (const { start, end, state } of stretches) {
    const [left, right] = [plot.x(start) - GUTTER, plot.x(end) - GUTTER];
    for (let x = Math.floor(left); x < right; x++) {
      columns[x].set(state, (columns[x].get(state) ?? 0) + Math.min(right, x + 1) - Math.max(left, x));
    }
  }
  columns.forEach((shares, x) => {
    let bottom = row.top + row.fill;
    for (const state of STATES.filter((each) => shares.has(each))) {
      bottom -= shares.get(state) * row.fill;
      context.fillStyle = plot.color(state);
      context.fillRect(GUTTER + x, bottom, 1, shares.get(state) * row.fill);
    }
  });
}

/** Gives whether the page lacks some of the task's states in the range. */
export function drawTaskRow(plot, context, row) {
  const stretches = stretchesInView(row.lane);
  let width = 0;
  drawStateColumns(plot, context, row, stretches);
  for (const stretch of stretches) {
    width += plot.widthOf(stretch);
    if (plot.widthOf(stretch) >= NARROWEST_BOX) {
      plot.drawBox(context, row, stretch, stretch.state);
      plot.drawLabel(context, row, stretch, describeState(stretch));
    }
  }
  return !row.lane.isWhole && width < plot.width - 1;
}

/** A band under each slice shows where the task ran, however short the slice is. */
export function drawSliceBands(plot, context, lane) {
  const rowByCpu = new Map(plot.rows.map((row) => [row.lane.cpu, row]));
  context.fillStyle = plot.color("band");
  for (const { start, end, cpu } of stretchesInView(lane.slices)) {
    const row = rowByCpu.get(cpu);
    if (row) {
      const height = row.fill < LOWEST_NAMED_FILL ? row.fill : BAND_HEIGHT;
      context.fillRect(plot.x(start), row.top + row.fill - height, Math.max(plot.x(end) - plot.x(start), 1.5), height);
    }
  }
}
