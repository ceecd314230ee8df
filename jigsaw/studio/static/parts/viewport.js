// An SVG in millimeters that pans and zooms.
import { s } from "./dom.js";
import { gestures, steering } from "./steering.js";
import { clamp } from "/play/shapes.js";
import { TAP_PIXELS } from "/play/strides.js";

export class Viewport {
  world = s("g.world");
  #box = [0, 0, 1, 1];
  #center = [0.5, 0.5]; // as shares of the box, so that a board of another size stays in view
  #zoom = 1;

  constructor(label) {
    const description = `${label}. Arrow keys move it; plus and minus zoom.`;
    this.svg = s("svg.viewport", { tabindex: 0, role: "group", "aria-label": description }, this.world);
    const move = (dx, dy) => this.#move(dx, dy);
    const zoom = (factor, x, y) => this.#zoomAt(factor, x, y);
    gestures(this.svg, move, zoom);
    this.nodes = [this.svg, steering(this.svg, move, zoom, () => this.reset())];
    new ResizeObserver(() => this.#apply()).observe(this.svg);
  }

  /** Pixels to the millimeter. */
  get scale() {
    const { clientWidth: width, clientHeight: height } = this.svg;
    const margin = clamp(0.12 * Math.min(width, height) - 20, 10, 54);
    const fitting = Math.min((width - 2 * margin) / this.#box[2], (height - 2 * margin) / this.#box[3]);
    return this.#zoom * Math.max(fitting, 1e-6);
  }

  /** [x, y, width, height] of what is to be seen. */
  frame(box) {
    this.#box = box;
    this.#apply();
  }

  reset() {
    [this.#center, this.#zoom] = [[0.5, 0.5], 1];
    this.#apply();
  }

  /** Show or hide the drawing with its buttons. */
  setShown(isShown) {
    for (const node of this.nodes) node.toggleAttribute("hidden", !isShown);
  }

  /** Move, if need be, so that this point is well in view. */
  reveal(x, y) {
    const [left, top] = this.#origin();
    const shares = [(left + x * this.scale) / this.svg.clientWidth, (top + y * this.scale) / this.svg.clientHeight];
    if (this.#zoom <= 1 || shares.every((share) => Math.abs(share - 0.5) < 0.4)) return;
    this.#center = [(x - this.#box[0]) / this.#box[2], (y - this.#box[1]) / this.#box[3]];
    this.#apply();
  }

  /** Where a pointer event is, in mm. */
  placeOf({ clientX: x, clientY: y }) {
    const point = new DOMPoint(x, y).matrixTransform(this.world.getScreenCTM().inverse());
    return [point.x, point.y];
  }

  /** Call `tap` with the place of each press that goes nowhere, and with the middle of the view on Enter. */
  onTap(tap) {
    let press = null;
    this.svg.addEventListener("pointerdown", (event) => (press = event.isPrimary ? event : null), true);
    this.svg.addEventListener("pointerup", (event) => {
      const isStill = press && Math.hypot(event.clientX - press.clientX, event.clientY - press.clientY) < TAP_PIXELS;
      if (isStill) tap(this.placeOf(event));
    });
    this.svg.addEventListener("keydown", (event) => {
      const { x, y, width, height } = this.svg.getBoundingClientRect();
      if (event.key === "Enter") tap(this.placeOf({ clientX: x + width / 2, clientY: y + height / 2 }));
    });
  }

  /** Follow the pointer of this press: move(dx, dy) in mm from where it began, then drop(). */
  drag(press, move, drop) {
    press.stopPropagation();
    this.svg.setPointerCapture(press.pointerId);
    const ended = new AbortController();
    const on = (type, act) =>
      this.svg.addEventListener(type, (event) => event.pointerId === press.pointerId && act(event), {
        signal: ended.signal,
      });
    on("pointermove", (event) =>
      move((event.clientX - press.clientX) / this.scale, (event.clientY - press.clientY) / this.scale),
    );
    for (const type of ["pointerup", "pointercancel"])
      on(type, () => {
        ended.abort();
        drop();
      });
  }

  #move(dx, dy) {
    this.#center = [dx, dy].map((step, axis) =>
      clamp(this.#center[axis] - step / this.scale / this.#box[2 + axis], 0, 1),
    );
    this.#apply();
  }

  #zoomAt(factor, x, y) {
    const bounds = this.svg.getBoundingClientRect();
    const [dx, dy] =
      x === undefined ? [0, 0] : [x - bounds.left - bounds.width / 2, y - bounds.top - bounds.height / 2];
    const before = this.#zoom;
    this.#zoom = clamp(before * factor, 0.5, 200);
    this.#move(dx * (1 - this.#zoom / before), dy * (1 - this.#zoom / before));
  }

  #origin() {
    const sides = [this.svg.clientWidth, this.svg.clientHeight];
    return sides.map(
      (side, axis) => side / 2 - (this.#box[axis] + this.#center[axis] * this.#box[2 + axis]) * this.scale,
    );
  }

  #apply() {
    if (!this.svg.clientWidth) return;
    this.world.setAttribute("transform", `translate(${this.#origin()}) scale(${this.scale})`);
    this.world.style.setProperty("--px", `${1 / this.scale}px`);
    this.world.style.setProperty("--unit", 1 / this.scale);
  }
}

/** Many small paths as a few elements: one for each is slow to build, and one for all is slow to draw. */
export function batched(paths, size = 60) {
  const batch = (_, index) => s("path", { d: paths.slice(index * size, (index + 1) * size).join("") });
  return Array.from({ length: Math.ceil(paths.length / size) }, batch);
}
