// The zones on the picture: for each of the two options, a mask that the user paints, and any disks.
import { fill, h, s, setAttributes } from "../parts/dom.js";
import { keptFile } from "../parts/shelf.js";
import { design } from "../parts/state.js";
import { keyOf, upload, uploadValue } from "../parts/uploads.js";
import { plus } from "/play/shapes.js";

const PAINTS = { keep: "#00ff7f", avoid: "#00d9ff" };
const OPTIONS = Object.keys(PAINTS);
const BRUSH_PIXELS = 70;

export class Zones {
  /** For each option, its mask as a `canvas` and as a `node` on show, and the `key` of the upload that they hold. */
  #masks = Object.fromEntries(OPTIONS.map((name) => [name, { canvas: h("canvas"), node: s("image.mask") }]));
  #disks = s("g");
  #stroke = s("polyline.stroke", { "stroke-width": BRUSH_PIXELS });
  #viewport;
  #complain;
  #size = [1, 1]; // of the picture in the viewport
  #proof = null;
  nodes = [...OPTIONS.map((name) => this.#masks[name].node), this.#disks, this.#stroke];

  /** `complain` is given the refusal of a painted mask. */
  constructor(viewport, complain) {
    [this.#viewport, this.#complain] = [viewport, complain];
  }

  async open(size) {
    this.#size = size;
    this.showDisks();
    await Promise.all(OPTIONS.map((name) => this.#load(name)));
  }

  /** Show the design's masks, where they are not those on show. */
  showMasks() {
    for (const name of OPTIONS) if (this.#masks[name].key !== this.#keyOfMask(name)) this.#load(name);
  }

  /** Disks are given in mm on the board, so they are placed by this proof, or else by the last. */
  showDisks(proof) {
    this.#proof = proof ?? this.#proof;
    if (!this.#proof) return;
    const { kept, size } = this.#proof;
    const scale = (kept[2] * this.#size[0]) / size[0];
    const disk = (name, [x, y, diameter]) => {
      const [cx, cy] = [x, y].map((mm, axis) => kept[axis] * this.#size[axis] + mm * scale);
      return diameter && s("circle.disk", { cx, cy, r: (diameter * scale) / 2, fill: PAINTS[name] });
    };
    const disksOf = (name) => design.listed(name).map((zone) => disk(name, zone.split(",")));
    fill(this.#disks, OPTIONS.map(disksOf));
  }

  /** Add the stroke that begins with this press to the mask of the option `name`. */
  paint(name, press) {
    const start = this.#viewport.placeOf(press);
    const points = [start];
    const move = (...step) => {
      points.push(plus(start, step));
      this.#stroke.setAttribute("points", points.join(" "));
    };
    this.#stroke.setAttribute("stroke", PAINTS[name]);
    move(0.01, 0); // so that a click leaves a dot
    this.#viewport.drag(press, move, () => this.#addStroke(name, points).catch(this.#complain));
  }

  clear(name) {
    design.set({ [name]: design.listed(name).filter((zone) => zone === "faces") });
  }

  async #addStroke(name, points) {
    const mask = this.#masks[name];
    const pen = mask.canvas.getContext("2d");
    Object.assign(pen, { lineWidth: BRUSH_PIXELS, lineCap: "round", lineJoin: "round", strokeStyle: PAINTS[name] });
    pen.stroke(new Path2D(`M${points.join(" ")}`));
    mask.node.setAttribute("href", mask.canvas.toDataURL());
    this.#stroke.removeAttribute("points");
    const file = new File([await new Promise((resolve) => mask.canvas.toBlob(resolve))], `${name}.png`);
    const held = await upload("file", file, name, true);
    mask.key = held.key;
    design.set({ [name]: [...design.listed(name).filter((zone) => !keyOf(zone)), uploadValue(held)] });
  }

  #keyOfMask(name) {
    return design.listed(name).map(keyOf).find(Boolean);
  }

  async #load(name) {
    const [mask, [width, height]] = [this.#masks[name], this.#size];
    mask.key = this.#keyOfMask(name);
    const kept = mask.key && (await keptFile(mask.key));
    const painted = kept && (await createImageBitmap(kept.file));
    Object.assign(mask.canvas, { width, height }); // which clears it
    if (painted) mask.canvas.getContext("2d").drawImage(painted, 0, 0, width, height);
    setAttributes(mask.node, { width, height, href: mask.canvas.toDataURL() });
  }
}
