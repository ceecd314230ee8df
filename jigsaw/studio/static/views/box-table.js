// What lies on the Box view's stage: a photo with its shapes marked, or the puzzle put together.
import { button } from "../parts/buttons.js";
import { fill, h, s } from "../parts/dom.js";
import { capitalized } from "../parts/text.js";
import { Viewport } from "../parts/viewport.js";
import { box } from "./box-state.js";

const WORDS = {
  piece: "A piece",
  two: "Two pieces",
  corner: "Corner",
  edge: "Edge",
  interior: "Interior",
  none: "No piece",
};

const imageOf = (href, [width, height]) => s("image", { href, width, height, preserveAspectRatio: "none" });

/** [x, y, width, height] around an SVG polygon's points. */
function boundsOf(points) {
  const numbers = points.split(" ").map(Number);
  const [xs, ys] = [0, 1].map((axis) => numbers.filter((_, index) => index % 2 === axis));
  const [x, y] = [Math.min(...xs), Math.min(...ys)];
  return [x, y, Math.max(...xs) - x, Math.max(...ys) - y];
}

/** A square of the photo around a shape. */
export function closeUp(picture, { points, kind }) {
  const [x, y, width, height] = boundsOf(points);
  const side = 1.25 * Math.max(width, height);
  const viewBox = [x + (width - side) / 2, y + (height - side) / 2, side, side].join(" ");
  const outline = s(`polygon.shape.${kind}`, { points });
  return s("svg.close-up", { viewBox, "aria-hidden": "true" }, imageOf(picture.address, picture.size), outline);
}

/** Buttons that say what a shape is. `words` are keys of WORDS. */
export function settling(shape, words, then = () => {}) {
  const say = (word) => () => {
    box.settle(shape.id, word);
    then();
  };
  if (shape.id in box.said) return [button("Take back", say(null))];
  return words.filter((word) => word !== "two" || shape.most > 1).map((word) => button(WORDS[word], say(word)));
}

export const saidOf = (shape) => WORDS[box.said[shape.id]];

export class Table {
  #viewport = new Viewport("The photo, or the puzzle put together");
  #bar = h("div.edit-bar", { role: "group", "aria-label": "Shape", hidden: true });
  #inset = h("button.inset", { type: "button", hidden: true }, "Show the photo");
  #marks = s("g");
  #targets = new Map(); // for each polygon, what a click on it does
  #address = null;
  #actions;
  #isPinned = false; // whether a click chose the piece in the inset, so that pointing leaves it there
  nodes = [this.#viewport.nodes, this.#inset, this.#bar];

  /** `actions` has showPhoto(picture, shape) and chooseHole(label). */
  constructor(actions) {
    this.#actions = actions;
    this.#viewport.world.classList.add("scanned");
    this.#viewport.onTap(([x, y]) => {
      const hit = [...this.#targets].find(([polygon]) => polygon.isPointInFill(new DOMPoint(x, y)));
      this.#bar.hidden = true;
      if (hit) hit[1]();
      else this.#choose(null);
    });
  }

  clear() {
    this.#lay(null, [1, 1]);
  }

  /** `chosen` is a shape to pick out. */
  showPhoto(picture, chosen) {
    this.#lay(picture.address, picture.size);
    for (const shape of picture.shapes) {
      const polygon = s(`polygon.shape.${shape.kind}`, { points: shape.points });
      const size = Math.min(...boundsOf(shape.points).slice(2)) / 4;
      const [x, y] = shape.center;
      this.#marks.append(polygon, s("text", { x, y, "font-size": size }, `${shape.number}${shape.doubt ? "?" : ""}`));
      this.#targets.set(polygon, () => this.#offer(shape, polygon));
      if (shape.id === chosen?.id) this.#choose(polygon);
    }
  }

  /** Pointing at a piece shows where it lies in its photo. */
  showMap({ map, size, pieces, holes }, pictures) {
    this.#lay(map, size);
    for (const picture of pictures) {
      for (const shape of picture.shapes.filter(({ number }) => number in pieces)) {
        const point = () => this.#point(picture, shape, polygon);
        const polygon = s("polygon.place", { points: pieces[shape.number], "data-number": shape.number });
        polygon.addEventListener("pointerenter", (event) => this.#isPinned || event.buttons || point());
        this.#marks.append(polygon);
        this.#targets.set(polygon, () => {
          point();
          this.#isPinned = true;
        });
      }
    }
    for (const { label, points } of holes) {
      const polygon = s("polygon.place", { points, "data-hole": label });
      this.#marks.append(polygon);
      this.#targets.set(polygon, () => {
        this.#choose(polygon);
        this.#actions.chooseHole(label);
      });
    }
  }

  #lay(address, size) {
    const { world } = this.#viewport;
    if (address !== this.#address) {
      fill(world, address && imageOf(address, size), this.#marks);
      this.#viewport.frame([0, 0, ...size]);
      this.#viewport.reset();
    }
    this.#viewport.setShown(Boolean(address));
    [this.#address, this.#bar.hidden] = [address, true];
    this.#targets.clear();
    fill(this.#marks);
    this.#choose(null);
  }

  #choose(polygon) {
    this.#marks.querySelector(".chosen")?.classList.remove("chosen");
    polygon?.classList.add("chosen");
    [this.#inset.hidden, this.#isPinned] = [true, false];
  }

  #offer(shape, polygon) {
    const close = () => (this.#bar.hidden = true);
    const title = `${shape.number}: ${saidOf(shape) ?? capitalized(shape.kind)}`;
    const words = ["corner", "edge", "interior", "two", "none"].filter((word) => word !== shape.kind);
    this.#choose(polygon);
    fill(this.#bar, h("strong", title), settling(shape, words, close)).hidden = false;
  }

  #point(picture, shape, polygon) {
    const [[width, height], [cx, cy]] = [picture.size, shape.center];
    const ring = s("circle", { cx, cy, r: 0.75 * Math.max(...boundsOf(shape.points).slice(2)) });
    const photo = s("svg", { viewBox: `0 0 ${width} ${height}` }, imageOf(picture.address, picture.size), ring);
    this.#choose(polygon);
    fill(this.#inset, photo, h("span.file-name", `Piece ${shape.number}, in ${picture.name}`)).hidden = false;
    this.#inset.onclick = () => this.#actions.showPhoto(picture, shape);
    // It keeps to the side that is away from the piece.
    const [piece, stage] = [polygon, this.#viewport.svg].map((node) => node.getBoundingClientRect());
    this.#inset.classList.toggle("left", piece.x + piece.width / 2 > stage.x + stage.width / 2);
  }
}
