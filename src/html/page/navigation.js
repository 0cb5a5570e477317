// The timeline's pointer, keys, buttons and links, and the command for what is selected.
import { KINDS, shown } from "./data.js";
import { addTooltip, byId, element, swatch } from "./dom.js";
import { commandFor, formatDuration, formatRoughly } from "./format.js";
import { grid, indexAt, lanes, sharesIn } from "./lanes.js";
import { describeShares, Plot } from "./plot.js";
import { describeStretch, drawTimeline } from "./timeline.js";
import { goToPlace, onViewChange, panBy, selectRange, showRange, view, zoomBy, zoomToSelection } from "./view.js";

function currentLane() {
  return lanes.find((lane) => lane.cpu === view.cpu);
}

function stretchAt(lane, time) {
  const stretch = lane?.stretches[indexAt(lane, time)];
  return stretch?.start <= time ? stretch : undefined;
}

function describeSelection() {
  const [from, to] = view.selection ?? [view.from, view.to];
  const lane = currentLane();
  const stretch = stretchAt(lane, from);
  if (view.selection && stretch?.start === from && stretch.end === to) {
    return `Selected: ${describeStretch(lane, stretch).join(", ")}.`;
  }
  const inside = lane && to > from ? sharesIn(lane, from, to) : null;
  const where = inside ? ` on CPU ${lane.cpu}` : "";
  const held = inside?.summed === 0 ? `: ${describeShares(inside.shares).join(", ")}` : "";
  return `${view.selection ? "Selected" : "Showing"} ${formatDuration(to - from)}${where}${held}.`;
}

function refreshTimeline(plot) {
  const range = view.selection ?? [view.from, view.to];
  const hint = drawTimeline(plot, grid.bin_ns)
    ? ` Faded parts are sums over ${formatRoughly(grid.bin_ns)}; html with the --time below draws them in full.`
    : "";
  byId("reading").textContent = describeSelection() + hint;
  byId("command").textContent = commandFor("report", range);
  byId("zoom-selection").disabled = !view.selection;
  byId("copy").textContent = "Copy";
}

function selectStretch(lane, stretch) {
  if (stretch) {
    selectRange([stretch.start, stretch.end], lane.cpu);
  }
  if (stretch && (stretch.end <= view.from || stretch.start >= view.to)) {
    panBy((stretch.start + stretch.end - view.from - view.to) / 2);
  }
}

function stepStretch(direction) {
  const lane = currentLane() ?? lanes[0];
  const time = view.selection ? view.selection[0] : (view.from + view.to) / 2;
  const index = indexAt(lane, time);
  const isCurrent = view.selection && lane.stretches[index]?.end === view.selection[1];
  selectStretch(lane, lane.stretches[direction < 0 || isCurrent ? index + direction : index]);
}

function stepLane(direction) {
  const row = Math.max(0, Math.min(lanes.indexOf(currentLane()) + direction, lanes.length - 1));
  selectRange(view.selection ?? [view.from, view.to], lanes[row].cpu);
}

function zoomAtSelection(factor) {
  const middle = view.selection && (view.selection[0] + view.selection[1]) / 2;
  zoomBy(factor, middle > view.from && middle < view.to ? middle : undefined);
}

function showEverything() {
  selectRange(null);
  showRange(0, shown.span_ns);
}

const KEY_ACTIONS = {
  "+": () => zoomAtSelection(0.5),
  "=": () => zoomAtSelection(0.5),
  "-": () => zoomAtSelection(2),
  0: showEverything,
  ArrowLeft: () => panBy((view.from - view.to) / 5),
  ArrowRight: () => panBy((view.to - view.from) / 5),
  ArrowUp: () => stepLane(-1),
  ArrowDown: () => stepLane(1),
  ",": () => stepStretch(-1),
  ".": () => stepStretch(1),
  Enter: zoomToSelection,
  Escape: () => selectRange(null),
};

function listenToPointer(plot) {
  plot.onDrag(
    (start, now) => (start.shift ? panBy(start.time - now.time) : selectRange([start.time, now.time])),
    (_start, { lane, time }, moved) => {
      if (!moved) {
        selectRange(null);
        selectStretch(lane, stretchAt(lane, time));
      }
    },
  );
  const onWheel = (event) => {
    if (event.ctrlKey || event.metaKey) {
      event.preventDefault();
      zoomBy(2 ** Math.max(-1, Math.min(event.deltaY / 120, 1)), plot.locate(event).time);
    }
  };
  plot.canvas.addEventListener("wheel", onWheel, { passive: false });
  addTooltip(plot.canvas, (event) => {
    const { lane, time, x } = plot.locate(event);
    const stretch = stretchAt(lane, time);
    if (stretch && plot.x(stretch.end) - plot.x(stretch.start) >= 1) {
      return describeStretch(lane, stretch).join("\n");
    }
    return lane && [`CPU ${lane.cpu}`, ...describeShares(sharesIn(lane, time, plot.timeAt(x + 1)).shares)].join("\n");
  });
}

function listenToControls(plot) {
  plot.canvas.addEventListener("keydown", (event) => {
    if (Object.hasOwn(KEY_ACTIONS, event.key) && !event.ctrlKey && !event.metaKey && !event.altKey) {
      event.preventDefault();
      KEY_ACTIONS[event.key]();
    }
  });
  byId("zoom-in").addEventListener("click", KEY_ACTIONS["+"]);
  byId("zoom-out").addEventListener("click", KEY_ACTIONS["-"]);
  byId("zoom-all").addEventListener("click", showEverything);
  byId("zoom-selection").addEventListener("click", zoomToSelection);
  byId("copy").addEventListener("click", async () => {
    getSelection().selectAllChildren(byId("command"));
    try {
      await navigator.clipboard.writeText(byId("command").textContent);
      byId("copy").textContent = "Copied";
    } catch {
      byId("copy").textContent = "Press Ctrl+C";
    }
  });
}

function listenToLinks(plot) {
  const follow = () => {
    if (goToPlace(location.hash)) {
      byId("cpus").scrollIntoView();
      plot.canvas.focus({ preventScroll: true });
    }
  };
  addEventListener("hashchange", follow);
  // A link to the place that the address already names changes no hash.
  addEventListener("click", (event) => event.target.hash === location.hash && follow());
  follow();
}

export function showTimeline() {
  const plot = new Plot(byId("timeline"), () => [view.from, view.to], 40, 520);
  const kinds = KINDS.filter(({ key }) => key !== "idle");
  byId("legend").append(...kinds.map(({ key, title }) => element("li", {}, swatch(key), title)));
  onViewChange(() => refreshTimeline(plot));
  listenToPointer(plot);
  listenToControls(plot);
  listenToLinks(plot);
}
