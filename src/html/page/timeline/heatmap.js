// The whole trace at a glance. It also shows, and moves, the timeline's range.
import { IRQ, SOFTIRQ, shown, TASK, UNKNOWN, WORK } from "../data.js";
import { addTooltip, byId, element } from "../dom.js";
import { formatMoment, formatShare } from "../format.js";
import { onViewChange, panBy, redraw, selectRange, showRange, view } from "../view.js";
import { lanes, sharesIn } from "./lanes.js";
import { describeShares, GUTTER, Plot } from "./plot.js";
import { fitRows } from "./rows.js";

const CELL_WIDTH = 5;
const HEAT_CHOICES = [
  ["all kernel work", [IRQ, SOFTIRQ, WORK]],
  ["hard irqs", [IRQ]],
  ["softirqs", [SOFTIRQ]],
  ["work items", [WORK]],
  ["tasks", [TASK]],
];

let heatCells = [];

function measureCells(columns) {
  const ns = shown.span_ns / columns;
  return lanes.map((lane) => Array.from({ length: columns }, (_, i) => sharesIn(lane, i * ns, (i + 1) * ns).shares));
}

function drawHeatmap(plot) {
  const context = plot.begin();
  const columns = Math.ceil(plot.width / CELL_WIDTH);
  if (heatCells[0]?.length !== columns) {
    heatCells = measureCells(columns);
  }
  const [, kinds] = HEAT_CHOICES[byId("heat-kinds").selectedIndex];
  const heat = (shares) => kinds.reduce((sum, kind) => sum + shares[kind], 0);
  const hottest = Math.max(1e-4, ...heatCells.map((cells) => Math.max(...cells.map(heat))));
  const edge = (column) => GUTTER + Math.round((column * plot.width) / columns);
  heatCells.forEach((cells, row) => {
    const fill = (color, opacity, first, last) => {
      context.globalAlpha = opacity;
      context.fillStyle = plot.color(color);
      context.fillRect(edge(first), plot.rows[row].top, edge(last) - edge(first), plot.rows[row].fill);
    };
    fill("lane", 1, 0, columns);
    cells.forEach((shares, column) => {
      fill("unknown", 0.5 * shares[UNKNOWN], column, column + 1);
      fill("heat", heat(shares) / hottest, column, column + 1);
    });
  });
  context.globalAlpha = 1;
  if (view.to - view.from < shown.span_ns) {
    plot.outline(context, [view.from, view.to]);
  }
  byId("heat-scale").replaceChildren("0%", element("span", { class: "ramp" }), formatShare(hottest));
}

export function showHeatmap() {
  const plot = new Plot(
    byId("heatmap"),
    () => [0, shown.span_ns],
    () => fitRows(lanes, 14, 200),
  );
  byId("heat-kinds").append(...HEAT_CHOICES.map(([title]) => element("option", {}, title)));
  byId("heat-kinds").addEventListener("change", redraw);
  onViewChange(() => drawHeatmap(plot));
  plot.onDrag(
    (start, now) => {
      selectRange([start.time, now.time]);
      showRange(...view.selection);
    },
    (_start, now, moved) => moved || panBy(now.time - (view.from + view.to) / 2),
  );
  addTooltip(plot.canvas, (event) => {
    const { lane, time } = plot.locate(event);
    const cells = heatCells[lanes.indexOf(lane)];
    const shares = cells?.[Math.floor((time / shown.span_ns) * cells.length)];
    return shares && [`CPU ${lane.cpu} at ${formatMoment(time, 6)}`, ...describeShares(shares)].join("\n");
  });
}
