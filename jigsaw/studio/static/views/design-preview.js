// The board as it will look: the picture, cropped to the outline, under the cuts.
import { toggle } from "../parts/buttons.js";
import { fill, h, newId, s, setAttributes } from "../parts/dom.js";
import { Viewport, batched } from "../parts/viewport.js";

export class Preview {
  viewport = new Viewport("Preview of the puzzle");
  handles = s("g.handles");
  selection = s("g.selection");
  cell = 1;
  #clip = s("path");
  #image = s("image", { preserveAspectRatio: "xMidYMid slice" });
  #under = s("g");
  #over = s("g");

  constructor() {
    const id = newId();
    const { world } = this.viewport;
    this.#image.setAttribute("clip-path", `url(#${id})`);
    world.classList.add("board");
    world.append(s("clipPath", { id }, this.#clip), this.#under, this.#image, this.#over, this.selection, this.handles);
    const legend = h(
      "span.legend",
      { hidden: true },
      ["corner", "edge", "interior"].map((kind) => h(`span.key.${kind}`, kind)),
    );
    const byClass = toggle("Color by class", (isOn) => (legend.hidden = !world.classList.toggle("by-class", isOn)));
    this.nodes = [this.viewport.nodes, h("div.overlay", byClass, legend)];
  }

  show(board) {
    const { size, picture, outline: d } = board;
    this.cell = board.cell;
    const joints = s("g", { id: newId() }, batched(board.joints));
    this.viewport.frame([0, 0, ...size]);
    this.viewport.world.style.setProperty("--cell", `${board.cell}px`);
    this.viewport.world.classList.toggle("fine", board.joints.length > 700);
    this.#clip.setAttribute("d", d);
    setAttributes(this.#image, { width: size[0], height: size[1] });
    if (!picture) this.#image.removeAttribute("href");
    else if (picture !== this.#image.getAttribute("href")) this.#image.setAttribute("href", picture);
    fill(this.handles);
    fill(this.#under, s("path.shadow", { d }), s("path.side", { d }), s("path.blank", { d }));
    fill(
      this.#over,
      s("g.classes", s("path.interior", { d }), s("g.edge", batched(board.edge)), s("g.corner", batched(board.corner))),
      s("use.glint", { href: `#${joints.id}` }),
      s("g.cuts", joints, s("path", { d })),
      s("g.engraving", batched(board.engraving)),
    );
  }
}
