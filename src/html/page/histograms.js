import { colorOfClass, rowsOf } from "./data.js";
import { addTooltip, byId, element } from "./dom.js";
import { formatCount, formatDuration, formatRoughly, printable } from "./format.js";

function histogramsByClass(data, measure) {
  const classes = [...new Set(rowsOf(`${data}_series`).map((series) => series.class))].sort();
  return classes.map((name) => ({ title: `${measure} of ${name}`, data, class: name, color: colorOfClass(name) }));
}

function bucketStart(bucket) {
  return bucket ? 2 ** (bucket - 1) : 0;
}

function countsOf(rows, series) {
  const keys = new Set(series.map(({ key }) => key));
  const counts = new Map();
  for (const { bucket, count } of rows.filter(({ key }) => keys.has(key))) {
    counts.set(bucket, (counts.get(bucket) ?? 0) + count);
  }
  return counts;
}

/** Bucket 0, durations of no length, stands next to the first bucket in use. */
function axisOf(counts) {
  const used = [...counts.keys()].filter(Boolean);
  const first = Math.min(...used);
  const axis = used.length ? Array.from({ length: Math.max(...used) - first + 1 }, (_, i) => first + i) : [];
  return counts.has(0) ? [0, ...axis] : axis;
}

function drawBars(counts, axis, color) {
  const tallest = Math.log(2 * Math.max(...counts.values()));
  const labelStep = Math.ceil(axis.length / 5);
  const texts = [];
  const bars = axis.map((bucket, i) => {
    const count = counts.get(bucket) ?? 0;
    const height = count ? (100 * Math.log(2 * count)) / tallest : 0;
    const range = bucket ? `${formatRoughly(bucketStart(bucket))} to ${formatRoughly(2 ** bucket)}` : "0 ns";
    const fill = element("div", { class: "fill", style: `height: ${height}%; background: var(--${color})` });
    const label = i % labelStep ? "" : element("span", { class: "quiet" }, formatRoughly(bucketStart(bucket)));
    const bar = element("div", {}, fill, label);
    texts.push(`${range}: ${formatCount(count)}`);
    addTooltip(bar, () => texts[i]);
    return bar;
  });
  return element("div", { class: "bars", role: "img", "aria-label": texts.join("; ") }, ...bars);
}

function histogramFigure({ title, color }, rows, series) {
  const options = series.map(({ label }) => element("option", {}, printable(label)));
  const choice = element("select", { "aria-label": `${title}: whose` }, element("option", {}, "all"), ...options);
  const axis = axisOf(countsOf(rows, series));
  const body = element("div", {});
  const draw = () => {
    const chosen = choice.selectedIndex ? [series[choice.selectedIndex - 1]] : series;
    const counts = countsOf(rows, chosen);
    const total = [...counts.values()].reduce((sum, count) => sum + count, 0);
    const facts = `${formatCount(total)} in all, the longest ${formatDuration(chosen[0].max_ns)}`;
    body.replaceChildren(drawBars(counts, axis, color), element("p", { class: "quiet" }, facts));
  };
  choice.addEventListener("change", draw);
  draw();
  return element("figure", {}, element("figcaption", {}, title, choice), body);
}

export function showHistograms() {
  const histograms = [
    { title: "Tasks' waits once runnable", data: "wait", color: "task" },
    ...histogramsByClass("delay", "Delay"),
    ...histogramsByClass("run", "Runtime"),
    { title: "Hypervisor calls", data: "hcall", color: "work" },
  ];
  for (const histogram of histograms) {
    const series = rowsOf(`${histogram.data}_series`).filter((each) => each.class === histogram.class);
    if (series.length) {
      byId("histogram-list").append(histogramFigure(histogram, rowsOf(`${histogram.data}_histograms`), series));
    }
  }
  byId("histograms").hidden = !byId("histogram-list").children.length;
}
