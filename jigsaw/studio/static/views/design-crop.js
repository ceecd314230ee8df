// The frame around the part of the picture that goes on the puzzle. A box is [x, y, width, height], in shares of the picture.
import { s, setAttributes } from "../parts/dom.js";
import { design } from "../parts/state.js";
import { clamp, times } from "/play/shapes.js";
import { ARROWS } from "/play/strides.js";

const WHOLE = [0, 0, 1, 1];
const SMALLEST_SHARE = 0.05;
const KEY_SHARE = 0.02;

const moved = ([x, y, width, height], [dx, dy]) => [
  clamp(x + dx, 0, 1 - width),
  clamp(y + dy, 0, 1 - height),
  width,
  height,
];

/** Where the board has its own proportions, the frame keeps them. */
function resized([x, y, width, height], [dx, dy]) {
  const sides = [clamp(width + dx, SMALLEST_SHARE, 1 - x), clamp(height + dy, SMALLEST_SHARE, 1 - y)];
  if (!(design.options.size || design.options.outline)) return [x, y, ...sides];
  const scale = Math.min(sides[0] / width, sides[1] / height);
  return [x, y, width * scale, height * scale];
}

export class Crop {
  #shade = s("path.shade");
  #frame = s("rect.frame", { tabindex: 0, role: "button", "aria-label": "Crop. Arrow keys move it." });
  #corner = s("circle.corner");
  #viewport;
  #size = [1, 1]; // of the picture in the viewport
  #box = WHOLE;
  #isDragged = false;
  nodes = [this.#shade, this.#frame, this.#corner];

  constructor(viewport) {
    this.#viewport = viewport;
    this.#frame.addEventListener("pointerdown", (press) => this.#drag(press, moved));
    this.#corner.addEventListener("pointerdown", (press) => this.#drag(press, resized));
    this.#frame.addEventListener("keydown", (event) => {
      if (!ARROWS[event.key]) return;
      event.preventDefault();
      this.#draw(moved(this.#box, times(ARROWS[event.key], KEY_SHARE)));
      this.#apply();
    });
  }

  open(size) {
    this.#size = size;
    this.#draw(this.#box);
  }

  /** Show this box, or else the whole picture, unless the user is dragging the frame. */
  show(box) {
    if (!this.#isDragged) this.#draw(box ?? WHOLE);
  }

  clear() {
    design.set({ crop: null, focus: null });
  }

  #draw(box) {
    const [x, y, width, height] = (this.#box = box).map((share, index) => share * this.#size[index % 2]);
    setAttributes(this.#frame, { x, y, width, height });
    this.#corner.setAttribute("transform", `translate(${x + width} ${y + height})`);
    this.#shade.setAttribute("d", `M0 0H${this.#size[0]}V${this.#size[1]}H0ZM${x} ${y}h${width}v${height}H${x}Z`);
  }

  #drag(press, changed) {
    const before = this.#box;
    this.#isDragged = true;
    const move = (dx, dy) => this.#draw(changed(before, [dx / this.#size[0], dy / this.#size[1]]));
    this.#viewport.drag(press, move, () => {
      this.#isDragged = false;
      if (this.#box !== before) this.#apply();
    });
  }

  #apply() {
    design.set({ crop: this.#box.map((share) => +share.toFixed(3)).join(), focus: null });
  }
}
