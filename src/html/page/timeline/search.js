// Finds a task to follow, and steps through what it did.
import { notesOf } from "../data.js";
import { byId, element, legendItem } from "../dom.js";
import { formatCount, formatDuration, formatTask } from "../format.js";
import { followTask, onViewChange, panBy, selectPiece, view } from "../view.js";
import { indexAt, laneOf, stretchAt } from "./lanes.js";
import { selectedStretch, selectedWaker } from "./selection.js";
import { followedLane, STATES, tasks } from "./tasks.js";

const MOST_MATCHES = 8;
const NO_MATCH = ["No task in this page has that name or id.", ...notesOf("html/task-lanes")].join(" ");
export const OF_FOLLOWED = { kind: "task" };

/** A tid or a whole name comes before a part of a name or a process id. */
function findTasks(text) {
  const sought = text.trim().toLowerCase();
  const isExact = ({ tid, comm }) => String(tid) === sought || comm?.toLowerCase() === sought;
  const isNear = ({ tid, pid, comm }) => String(pid) === sought || formatTask(comm, tid).toLowerCase().includes(sought);
  return sought ? [...tasks.filter(isExact), ...tasks.filter((task) => !isExact(task) && isNear(task))] : [];
}

/** A task that did not exist in the range in view would have an empty row. */
function panToFollowed() {
  const { isWhole, stretches } = followedLane();
  if (isWhole && stretches.length && !stretches.some(({ start, end }) => end > view.from && start < view.to)) {
    panBy(stretches[0].start - view.from);
  }
}

function chooseTask(tid) {
  byId("search").value = "";
  byId("matches").replaceChildren();
  followTask(tid);
  panToFollowed();
  byId("timeline").focus({ preventScroll: true });
}

function matchButton({ comm, tid, cpu_ns }) {
  const time = element("span", { class: "quiet" }, ` ran ${formatDuration(cpu_ns)}`);
  const button = element("button", { type: "button" }, formatTask(comm, tid), time);
  button.addEventListener("click", () => chooseTask(tid));
  return button;
}

function showMatches() {
  const text = byId("search").value;
  const found = findTasks(text);
  const more = found.length > MOST_MATCHES ? `and ${formatCount(found.length - MOST_MATCHES)} more` : "";
  const remark = text.trim() && !found.length ? NO_MATCH : more;
  byId("matches").replaceChildren(...found.slice(0, MOST_MATCHES).map(matchButton), ...(remark ? [remark] : []));
}

/** Gives the stretch after or before the selection, or else the first or the last one in view. */
export function neighbourIn(lane, direction) {
  if (!view.selection) {
    const index = indexAt(lane, direction > 0 ? view.from : view.to - 1);
    return lane.stretches[direction > 0 || lane.stretches[index]?.start < view.to ? index : index - 1];
  }
  const index = indexAt(lane, view.selection[0]);
  return lane.stretches[direction < 0 || selectedStretch(lane) ? index + direction : index];
}

export function stepSlice(direction) {
  const slice = followedLane() && neighbourIn(followedLane().slices, direction);
  if (slice) {
    selectPiece(slice, slice.cpu, OF_FOLLOWED);
  }
}

/** Goes to the task that ended the selected sleep, and to the slice in which it did so. */
export function followWaker() {
  const [tid, wakeup] = [selectedWaker(), view.selection?.[1]];
  if (tid) {
    followTask(tid);
    const slice = stretchAt(followedLane().slices, wakeup - 1);
    selectPiece(slice ?? { start: wakeup - 1, end: wakeup }, slice?.cpu, OF_FOLLOWED);
  }
}

function selectedHolder() {
  const tid = view.subject ? undefined : selectedStretch(laneOf(view.cpu))?.holder.tid;
  return tid && tid !== view.tid && tasks.length ? tid : undefined;
}

export function followHolder() {
  if (selectedHolder()) {
    followTask(selectedHolder());
  }
}

function refreshFollowing() {
  byId("following").hidden = !followedLane();
  byId("followed").textContent = followedLane()?.name ?? "";
  byId("follow-waker").hidden = !selectedWaker();
  byId("follow-holder").hidden = !selectedHolder();
}

export function showSearch() {
  byId("finder").hidden = !tasks.length;
  byId("state-legend").append(...STATES.map((state) => legendItem(state)));
  byId("search").addEventListener("input", showMatches);
  byId("search").addEventListener("keydown", (event) => {
    if (event.key === "Enter") {
      event.preventDefault();
      byId("matches").querySelector("button")?.click();
    }
  });
  addEventListener("keydown", (event) => {
    if (event.key === "/" && event.target.tagName !== "INPUT") {
      event.preventDefault();
      byId("search").focus();
    }
  });
  byId("previous-slice").addEventListener("click", () => stepSlice(-1));
  byId("next-slice").addEventListener("click", () => stepSlice(1));
  byId("follow-waker").addEventListener("click", followWaker);
  byId("follow-holder").addEventListener("click", followHolder);
  byId("unfollow").addEventListener("click", () => followTask(null));
  onViewChange(refreshFollowing);
}
