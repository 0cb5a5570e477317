// Keeps the view in the address, so that a link, a reload and Back give the same view.
//
// A link to a place has no `view`, and zooms to its `time`.
import { byId, element } from "./dom.js";
import { formatMoment, parseMoment } from "./format.js";
import { FIRST_VIEW, selectRange, showRange, view, zoomToSelection } from "./view.js";

const WHEEL_REST_MS = 300;

function hashOf({ from, to, selection, cpu, subject, tid, pickedCpus, isTall }) {
  const moments = (range) => range?.map((ns) => formatMoment(ns)).join(",");
  const parts = {
    view: from === undefined ? null : moments([from, to]),
    time: moments(selection),
    cpu,
    tid,
    what: subject?.kind,
    class: subject?.class,
    name: subject?.name,
    cpus: pickedCpus || null,
    tall: isTall ? 1 : null,
  };
  const given = Object.entries(parts).filter(([, value]) => value !== null && value !== undefined);
  return `#${new URLSearchParams(given).toString().replaceAll("%2C", ",")}`;
}

/** `place` has some of the view's cpu, tid and subject. Without a timeline the text links nowhere. */
export function placeLink(text, selection, place) {
  return byId("cpus").hidden
    ? element("span", {}, text)
    : element("a", { href: hashOf({ selection, ...place }) }, text);
}

/** Gives a link that says where it leads, or "" if there is no timeline. */
export function showLink(selection, place) {
  const text = Number.isInteger(place.cpu) ? `Show on CPU ${place.cpu}` : "Show on timeline";
  return byId("cpus").hidden ? "" : placeLink(text, selection, place);
}

function parseRange(text) {
  const range = (text ?? "").split(",").map(parseMoment);
  return range.length === 2 && !range.some(Number.isNaN) ? range : null;
}

function parseId(text) {
  return /^\d{1,10}$/.test(text) ? Number(text) : null;
}

/** Gives whether the address is a link to a place. */
function readAddress() {
  const parts = new URLSearchParams(location.hash.slice(1));
  const [range, selection] = [parseRange(parts.get("view")), parseRange(parts.get("time"))];
  const isLink = Boolean(selection && !range);
  const subject = parts.has("what")
    ? { kind: parts.get("what"), class: parts.get("class"), name: parts.get("name") }
    : null;
  view.tid = parseId(parts.get("tid"));
  if (!isLink) {
    view.pickedCpus = parts.get("cpus") ?? "";
    view.isTall = parts.has("tall");
  }
  selectRange(selection, parseId(parts.get("cpu")), selection && subject);
  if (isLink) {
    zoomToSelection();
    history.replaceState(null, "", hashOf(view));
  } else {
    showRange(...(range ?? [FIRST_VIEW.from, FIRST_VIEW.to]));
  }
  return isLink;
}

function goToTimeline() {
  byId("cpus").scrollIntoView();
  byId("timeline").focus({ preventScroll: true });
}

export function listenToAddress() {
  let written;
  let wheelTimer;
  const read = () => {
    const isLink = readAddress();
    written = hashOf(view);
    return isLink;
  };
  const write = () => {
    if (hashOf(view) !== written) {
      written = hashOf(view);
      history.pushState(null, "", written);
    }
  };
  // Only the end of a gesture is written, so that Back undoes all of it.
  for (const type of ["click", "pointerup", "change"]) {
    addEventListener(type, write);
  }
  addEventListener("keyup", (event) => event.target.tagName === "INPUT" || write());
  addEventListener("wheel", () => {
    clearTimeout(wheelTimer);
    wheelTimer = setTimeout(write, WHEEL_REST_MS);
  });
  addEventListener("popstate", () => read() && goToTimeline());
  read();
  if (written !== hashOf(FIRST_VIEW)) {
    goToTimeline();
  }
}
