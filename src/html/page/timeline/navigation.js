// The timeline's pointer, keys and buttons, and the lines below it.
import { commandFor, filterWords } from "../commands.js";
import { KINDS, shown } from "../data.js";
import { addTooltip, byId, copyButton, legendItem } from "../dom.js";
import { formatDuration, formatMoment, formatRoughly } from "../format.js";
import {
  followTask,
  onViewChange,
  panBy,
  redraw,
  selectPiece,
  selectRange,
  showRange,
  view,
  zoomBy,
  zoomToSelection,
} from "../view.js";
import { grid, laneOf, lanes, sharesIn, stretchAt } from "./lanes.js";
import { describeShares, Plot } from "./plot.js";
import { lanesNamedBy, timelineRows } from "./rows.js";
import { followHolder, followWaker, neighbourIn, OF_FOLLOWED, stepSlice } from "./search.js";
import { describeSelection, describeStretch, selectedSubject, selectionCommand } from "./selection.js";
import { describeState, followedLane } from "./tasks.js";
import { drawTimeline } from "./timeline.js";

/** Where the page lacks detail, this gives the command for a page of the range in view. */
function showHint({ isFaded, lacksStates }) {
  const words = ["html", lacksStates ? `-t ${view.tid}` : filterWords(), `-o range-${formatMoment(view.from, 6)}.html`];
  const faded = isFaded ? `Faded parts are sums over ${formatRoughly(grid.bin_ns)}. ` : "";
  const blank = lacksStates ? "This page has only some of the task's states. " : "";
  byId("hint").hidden = !isFaded && !lacksStates;
  byId("hint-text").textContent = `${faded}${blank}For the range in view in full:`;
  byId("hint-command").textContent = commandFor(words.filter(Boolean).join(" "), [view.from, view.to]);
}

function refreshTimeline(plot) {
  showHint(drawTimeline(plot));
  byId("reading").textContent = describeSelection();
  byId("command").textContent = selectionCommand();
  byId("zoom-selection").disabled = !view.selection;
  byId("tall").checked = view.isTall;
  byId("picked-cpus").value = view.pickedCpus;
  byId("picked-cpus").ariaInvalid = Boolean(view.pickedCpus.trim()) && !lanesNamedBy(view.pickedCpus);
}

/** The lane that the keys act on. */
function currentLane() {
  const isOnTask = view.cpu === null || selectedSubject()?.isOfTask;
  return (isOnTask && followedLane()) || laneOf(view.cpu);
}

function selectStretch(lane, stretch) {
  if (stretch) {
    selectPiece(stretch, lane.cpu, lane === followedLane() ? OF_FOLLOWED : null);
  }
}

function stepStretch(direction) {
  const lane = currentLane() ?? timelineRows()[0].lane;
  selectStretch(lane, neighbourIn(lane, direction));
}

function stepLane(direction) {
  const shownLanes = timelineRows().map((row) => row.lane);
  const row = Math.max(0, Math.min(shownLanes.indexOf(currentLane()) + direction, shownLanes.length - 1));
  const [start, end] = view.selection ?? [view.from, view.to];
  selectStretch(shownLanes[row], { start, end });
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
  n: () => stepSlice(1),
  p: () => stepSlice(-1),
  f: followHolder,
  w: followWaker,
  Enter: zoomToSelection,
  Escape: () => (view.selection ? selectRange(null) : followTask(null)),
};

function describePoint(plot, { lane, time, x }) {
  const stretch = stretchAt(lane, time);
  if (lane && lane === followedLane()) {
    const span = stretch && `${formatDuration(stretch.end - stretch.start)} from ${formatMoment(stretch.start)}`;
    return stretch && [lane.name, describeState(stretch), span];
  }
  if (stretch && plot.widthOf(stretch) >= 1) {
    return describeStretch(lane, stretch);
  }
  return lane && [`CPU ${lane.cpu}`, ...describeShares(sharesIn(lane, time, plot.timeAt(x + 1)).shares)];
}

function dragOnTimeline(start, now) {
  if (start.shift) {
    panBy(start.time - now.time);
  } else {
    selectRange([start.time, now.time], null, start.lane && start.lane === followedLane() ? OF_FOLLOWED : null);
  }
}

function listenToPointer(plot) {
  plot.onDrag(dragOnTimeline, (_start, { lane, time }, moved) => {
    if (!moved) {
      selectRange(null);
      selectStretch(lane, stretchAt(lane, time));
    }
  });
  const onWheel = (event) => {
    if (event.ctrlKey || event.metaKey) {
      event.preventDefault();
      zoomBy(2 ** Math.max(-1, Math.min(event.deltaY / 120, 1)), plot.locate(event).time);
    }
  };
  plot.canvas.addEventListener("wheel", onWheel, { passive: false });
  addTooltip(plot.canvas, (event) => describePoint(plot, plot.locate(event))?.join("\n"));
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
  byId("tall").addEventListener("click", (event) => {
    view.isTall = event.target.checked;
    redraw();
  });
  byId("picked-cpus").addEventListener("input", (event) => {
    view.pickedCpus = event.target.value;
    redraw();
  });
  for (const code of [byId("command"), byId("hint-command")]) {
    code.after(copyButton(code));
  }
}

export function showTimeline() {
  const plot = new Plot(byId("timeline"), () => [view.from, view.to], timelineRows);
  const kinds = KINDS.filter(({ key }) => key !== "idle");
  byId("legend").append(...kinds.map(({ key, title }) => legendItem(key, title)));
  onViewChange(() => refreshTimeline(plot));
  listenToPointer(plot);
  listenToControls(plot);
  byId("row-choices").hidden = lanes.length < 2;
}
