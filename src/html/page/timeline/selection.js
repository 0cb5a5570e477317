// Says what is selected on the timeline, in words and as a command that shows it.
import { commandFor, shellWord } from "../commands.js";
import { hasDataset, IDLE, KINDS, rowsOf, TASK, WORK } from "../data.js";
import { formatDuration, formatMoment, printable } from "../format.js";
import { view } from "../view.js";
import { indexAt, laneOf, sharesIn, stretchAt } from "./lanes.js";
import { describeShares } from "./plot.js";
import { describeState, followedLane } from "./tasks.js";

const explainAt = (words) => commandFor(`explain ${words} --at ${formatMoment(view.selection[0])}`, null, null);
const pathCommand = () => commandFor(`critical-path -t ${view.tid}`, view.selection, null);
const statesCommand = () => commandFor(`states -t ${view.tid}`, view.selection ?? [view.from, view.to], null);
const workName = () => printable([view.subject.class, view.subject.name].filter(Boolean).join(" "));

/** What a selection may be, by the `kind` of the view's subject. One that `isOfTask` is about the followed task. */
const SUBJECTS = {
  wait: {
    isOfTask: true,
    title: () => `the wait of ${followedLane().name}`,
    command: () => explainAt(`-t ${view.tid}`),
  },
  path: { isOfTask: true, title: () => followedLane().name, command: pathCommand },
  task: { isOfTask: true, title: describeTaskPart, command: () => (selectedWaker() ? pathCommand() : statesCommand()) },
  delay: {
    title: () => `the delay of ${workName()}`,
    command: () => explainAt(`-k ${shellWord(view.subject.class)}${view.cpu === null ? "" : ` -C ${view.cpu}`}`),
  },
  run: { title: workName, command: () => commandOnCpu("report -k all", view.selection) },
  hcall: { title: workName, command: () => commandOnCpu("hcall -L", view.selection) },
};
const hasWork = rowsOf("report").length > 0;

export function selectedSubject() {
  const subject = Object.hasOwn(SUBJECTS, view.subject?.kind) ? SUBJECTS[view.subject.kind] : undefined;
  return subject?.isOfTask && view.tid === null ? undefined : subject;
}

/** The lane's stretch that is exactly the selection, if there is one. */
export function selectedStretch(lane) {
  const stretch = view.selection && stretchAt(lane, view.selection[0]);
  return stretch && stretch.start === view.selection[0] && stretch.end === view.selection[1] ? stretch : undefined;
}

/** The tid of the task that ended the selected sleep, if one did. */
export function selectedWaker() {
  return (view.subject?.kind === "task" && selectedStretch(followedLane())?.cause_tid) || undefined;
}

function describeTaskPart() {
  const lane = followedLane();
  if (view.cpu !== null && selectedStretch(lane.slices)) {
    return `a slice of ${lane.name}`;
  }
  return selectedStretch(lane) ? `${lane.name} ${describeState(selectedStretch(lane))}` : lane.name;
}

export function describeStretch(lane, { start, end, holder }) {
  const who = holder.kind >= IDLE ? "" : ` ${holder.name}${holder.tid ? ` (tid ${holder.tid})` : ""}`;
  return [
    `${KINDS[holder.kind].title}${who}`,
    `${formatDuration(end - start)} on CPU ${lane.cpu} from ${formatMoment(start)}`,
  ];
}

export function describeSelection() {
  const [from, to] = view.selection ?? [view.from, view.to];
  const [lane, subject] = [laneOf(view.cpu), selectedSubject()];
  if (!subject && selectedStretch(lane)) {
    return `Selected: ${describeStretch(lane, selectedStretch(lane)).join(", ")}.`;
  }
  const inside = lane && to > from ? sharesIn(lane, from, to) : null;
  const held = inside?.summed === 0 ? `: ${describeShares(inside.shares).join(", ")}` : "";
  const opening = subject ? `Selected: ${subject.title()},` : view.selection ? "Selected" : "Showing";
  // The task of a path need not have been on that CPU at all.
  const place = lane ? `${subject === SUBJECTS.path ? ". Look at" : " on"} CPU ${lane.cpu}` : "";
  return `${opening} ${formatDuration(to - from)}${place}${held}.`;
}

function commandOnCpu(words, range) {
  return commandFor(words, range, view.cpu ?? undefined);
}

/** Reports leave out a run that crosses an edge of --time. This range holds all of the run that a stretch is part of. */
function rangeOfRun(lane, stretch) {
  const { kind, tid } = stretch.holder;
  const mayBeInRun = ({ holder }) =>
    kind === WORK ? holder.kind !== TASK || holder.tid !== tid : holder.kind >= kind && holder.kind < IDLE;
  const list = lane.stretches;
  let first = indexAt(lane, stretch.start);
  let last = first;
  while (list[first - 1]?.end === list[first].start && mayBeInRun(list[first - 1])) {
    first--;
  }
  while (list[last + 1]?.start === list[last].end && mayBeInRun(list[last + 1])) {
    last++;
  }
  const own = list.slice(first, last + 1).filter(({ holder }) => holder === stretch.holder);
  return [own[0].start, own.at(-1).end];
}

export function selectionCommand() {
  const [lane, subject] = [laneOf(view.cpu), selectedSubject()];
  const range = view.selection ?? [view.from, view.to];
  const stretch = selectedStretch(lane);
  if (subject) {
    return subject.command();
  }
  if (!view.selection && view.tid !== null) {
    return statesCommand();
  }
  if (stretch && stretch.holder.kind > TASK && stretch.holder.kind < IDLE) {
    return commandOnCpu("report -k all", rangeOfRun(lane, stretch));
  }
  if (hasDataset("top") && (stretch || !hasWork)) {
    return commandOnCpu(stretch?.holder.kind >= IDLE ? "top --per-cpu" : "top", range);
  }
  return commandOnCpu(hasWork && !stretch ? "report -k all" : "script", range);
}
