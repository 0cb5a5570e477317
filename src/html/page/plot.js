// What the heat map and the timeline share: a canvas with a row for each CPU and an axis of time.
import { KINDS, traceOrigin } from "./data.js";
import { formatMoment, formatShare } from "./format.js";
import { lanes } from "./lanes.js";

export const GUTTER = 58;
const AXIS_HEIGHT = 18;
const TICK_SPACING = 130;
const LABEL_HEIGHT = 12;

export class Plot {
  /** `range()` gives the times at the two edges. Rows shrink from `tallest` to fit `room`. */
  constructor(canvas, range, tallest, room) {
    this.canvas = canvas;
    this.range = range;
    this.rowHeight = Math.max(lanes.length > 2000 ? 1 : 3, Math.min(tallest, Math.floor(room / lanes.length)));
    this.spacing = this.rowHeight >= 20 ? 3 : 1;
    this.height = AXIS_HEIGHT + this.rowHeight * lanes.length;
    canvas.style.height = `${this.height}px`;
  }

  /** Clears the canvas, draws the axes, and gives the context. */
  begin() {
    const scale = this.height > 4000 ? 1 : devicePixelRatio;
    const style = getComputedStyle(this.canvas);
    const colors = new Map();
    this.color = (key) => colors.get(key) ?? colors.set(key, style.getPropertyValue(`--${key}`)).get(key);
    this.width = Math.max(1, this.canvas.clientWidth - GUTTER);
    this.canvas.width = Math.round((this.width + GUTTER) * scale);
    this.canvas.height = Math.round(this.height * scale);
    const context = this.canvas.getContext("2d");
    context.scale(scale, scale);
    context.font = `11px ${style.fontFamily}`;
    context.textBaseline = "middle";
    context.fillStyle = this.color("quiet");
    this.drawTicks(context);
    for (let row = 0; row < lanes.length; row += Math.ceil(LABEL_HEIGHT / this.rowHeight)) {
      context.fillText(`CPU ${lanes[row].cpu}`, 0, this.top(row) + this.rowHeight / 2);
    }
    return context;
  }

  drawTicks(context) {
    const [from, to] = this.range();
    const least = Math.max(1, ((to - from) * TICK_SPACING) / this.width);
    const power = Math.floor(Math.log10(least));
    const step = [1, 2, 5, 10].map((factor) => factor * 10 ** power).find((size) => size >= least);
    const decimals = Math.max(0, 9 - Math.floor(Math.log10(step)));
    const past = Number((traceOrigin + BigInt(from)) % BigInt(step));
    for (let time = from + ((step - past) % step); time < to; time += step) {
      const [x, label] = [Math.round(this.x(time)), formatMoment(time, decimals)];
      context.fillRect(x, 3, 1, AXIS_HEIGHT - 4);
      if (x + 4 + context.measureText(label).width < GUTTER + this.width) {
        context.fillText(label, x + 4, 8);
      }
    }
  }

  top(row) {
    return AXIS_HEIGHT + row * this.rowHeight;
  }

  x(time) {
    const [from, to] = this.range();
    return GUTTER + Math.max(0, Math.min(1, (time - from) / (to - from))) * this.width;
  }

  timeAt(x) {
    const [from, to] = this.range();
    return from + ((x - GUTTER) / this.width) * (to - from);
  }

  /** Where a pointer is. `lane` is undefined outside the rows. */
  locate(event) {
    const box = this.canvas.getBoundingClientRect();
    const x = event.clientX - box.left;
    const lane = lanes[Math.floor((event.clientY - box.top - AXIS_HEIGHT) / this.rowHeight)];
    return { x, time: this.timeAt(x), lane: x < GUTTER || x >= GUTTER + this.width ? undefined : lane };
  }

  /** Outlines a range, on one row or on all. */
  outline(context, [from, to], row = -1) {
    const [left, right] = [this.x(from), this.x(to)];
    const height = row < 0 ? this.rowHeight * lanes.length : this.rowHeight;
    context.strokeStyle = this.color("text");
    context.lineWidth = 2;
    context.strokeRect(left, this.top(Math.max(row, 0)), Math.max(right - left - 1, 1), height - this.spacing);
  }

  /** Calls `move(start, now)` while a drag lasts, and `end(start, now, moved)` after it. */
  onDrag(move, end) {
    let start = null;
    let moved = false;
    this.canvas.addEventListener("pointerdown", (event) => {
      if (event.button === 0) {
        [start, moved] = [{ ...this.locate(event), shift: event.shiftKey }, false];
        this.canvas.setPointerCapture(event.pointerId);
      }
    });
    this.canvas.addEventListener("pointermove", (event) => {
      moved ||= start !== null && Math.abs(this.locate(event).x - start.x) > 3;
      if (start && moved) {
        move(start, this.locate(event));
      }
    });
    this.canvas.addEventListener("pointerup", (event) => {
      if (start) {
        end(start, this.locate(event), moved);
      }
    });
    this.canvas.addEventListener("lostpointercapture", () => {
      start = null;
    });
  }
}

export function describeShares(shares) {
  return KINDS.flatMap(({ title }, kind) => (shares[kind] >= 5e-5 ? `${title} ${formatShare(shares[kind])}` : []));
}
