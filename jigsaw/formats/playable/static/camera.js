// Which part of the table is in view. Screen points are CSS pixels from the top left of the table's element.
import { clamp, minus, plus, times } from "./shapes.js";

const MARGIN = 10; // pixels around what is fitted
const LEAST_ZOOM = 0.6;

export class Camera {
  /** Width and height of the view, in pixels. */
  size = [1, 1];
  /** 1 when `box` just fits. */
  zoom = 1;
  #box = [0, 0, 1, 1];
  #center = [0, 0];
  #cell = 1;

  /** Show all of this box. The view's middle then stays inside it, and zooms until one `cell` fills the view. */
  fit(box, cell) {
    this.#box = box;
    this.#cell = cell;
    this.#center = times(plus(box.slice(0, 2), box.slice(2)), 0.5);
    this.zoom = 1;
  }

  /** Pixels to the millimeter. */
  get scale() {
    const sides = minus(this.#box.slice(2), this.#box.slice(0, 2));
    return this.zoom * Math.min(...sides.map((side, axis) => Math.max(this.size[axis] - 2 * MARGIN, 1) / side));
  }

  toScreen(point) {
    return plus(times(minus(point, this.#center), this.scale), times(this.size, 0.5));
  }

  toTable(point) {
    return plus(times(minus(point, times(this.size, 0.5)), 1 / this.scale), this.#center);
  }

  /** Slide the table by this many pixels. */
  pan(step) {
    const center = minus(this.#center, times(step, 1 / this.scale));
    this.#center = center.map((value, axis) => clamp(value, this.#box[axis], this.#box[axis + 2]));
  }

  /** Zoom by a factor, keeping what lies under a screen point there. */
  zoomAt(factor, point = times(this.size, 0.5)) {
    const anchor = this.toTable(point);
    const closest = (this.zoom * Math.min(...this.size)) / (this.#cell * this.scale);
    this.zoom = clamp(this.zoom * factor, LEAST_ZOOM, Math.max(closest, 2));
    this.pan(minus(point, this.toScreen(anchor)));
  }

  /** Bring a point of the table to the middle if it is out of view or nearly so. Returns whether the view moved. */
  reveal(point) {
    const onScreen = this.toScreen(point);
    if (onScreen.every((value, axis) => value >= MARGIN && value <= this.size[axis] - MARGIN)) return false;
    this.pan(minus(times(this.size, 0.5), onScreen));
    return true;
  }
}
