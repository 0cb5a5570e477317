// What the heat map and the timeline share: a canvas with rows of lanes and an axis of time.
import { KINDS, traceOrigin } from "../data.js";
import { formatMoment, formatShare } from "../format.js";

export const GUTTER = 68;
export const NARROWEST_BOX = 3;
export const NARROWEST_LABEL = 30;
export const LOWEST_NAMED_FILL = 11;
const AXIS_HEIGHT = 18;
const TICK_SPACING = 130;
const LABEL_HEIGHT = 12;

function shortenToFit(context, text, width) {
  const characters = [...text];
  if (context.measureText(text).width <= width) {
    return text;
  }
  while (characters.length && context.measureText(`${characters.join("")}…`).width > width) {
    characters.pop();
  }
  return `${characters.join("")}…`;
}

export class Plot {
  /** `range()` gives the times at the two edges, and `makeRows()` each row's lane, label and height. */
  constructor(canvas, range, makeRows) {
    this.canvas = canvas;
    this.range = range;
    this.makeRows = makeRows;
  }

  /** Gives each row its `top`, and the height of its `fill`, which leaves a space below. */
  layOut() {
    this.height = AXIS_HEIGHT;
    this.rows = this.makeRows().map((row) => {
      this.height += row.height;
      const space = row.height >= 20 ? 3 : Number(row.height > 1);
      return { ...row, top: this.height - row.height, fill: row.height - space };
    });
    this.canvas.style.height = `${this.height}px`;
  }

  /** Clears the canvas, draws the axes, and gives the context. */
  begin() {
    this.layOut();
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
    this.drawRowLabels(context);
    return context;
  }

  /** A tall row always has its label. Others have one where there is room. */
  drawRowLabels(context) {
    let last = -LABEL_HEIGHT;
    for (const { label, top, height } of this.rows) {
      if (top + height / 2 - last >= LABEL_HEIGHT || height >= LABEL_HEIGHT) {
        last = top + height / 2;
        context.fillText(label, 0, last);
      }
    }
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
    const y = event.clientY - box.top;
    const lane = this.rows.find(({ top, height }) => y >= top && y < top + height)?.lane;
    return { x, time: this.timeAt(x), lane: x < GUTTER || x >= GUTTER + this.width ? undefined : lane };
  }

  /** Outlines a range, on one row or on all. */
  outline(context, [from, to], row) {
    const [left, right] = [this.x(from), this.x(to)];
    const { top, fill } = row ?? { top: AXIS_HEIGHT, fill: this.height - AXIS_HEIGHT - 1 };
    context.strokeStyle = this.color("text");
    context.lineWidth = 2;
    context.strokeRect(left, top, Math.max(right - left - 1, 1), fill);
  }

  widthOf({ start, end }) {
    return this.x(end) - this.x(start);
  }

  drawBox(context, { top, fill }, stretch, color) {
    context.fillStyle = this.color(color);
    context.fillRect(this.x(stretch.start), top, this.widthOf(stretch), fill);
    context.fillStyle = this.color("card");
    context.fillRect(this.x(stretch.start), top, 0.6, fill);
  }

  /** Writes as much of `label` as fits over a stretch. */
  drawLabel(context, { top, fill }, stretch, label) {
    const width = this.widthOf(stretch);
    if (width >= NARROWEST_LABEL && fill >= LOWEST_NAMED_FILL) {
      context.fillStyle = this.color("on-color");
      context.fillText(shortenToFit(context, label, width - 6), this.x(stretch.start) + 3, top + fill / 2);
    }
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
