// Outlines, whimsies and voids: choosing them, and dragging them into place.
import { ask, catalog } from "../parts/api.js";
import { button, capitalized, fill, h, newId, s } from "../parts/dom.js";
import { row } from "../parts/form.js";
import { design } from "../parts/state.js";
import { ARROWS } from "../parts/viewport.js";

const SILHOUETTES = ".svg,.dxf,image/*";
const LISTS = { whimsy: "whimsies", void: "voids" };

const unplaced = (value) => value.replace(/@[-\d.,%]+$/, "");
const titleOf = (value) =>
  design.fileNames[value] ?? (value.toLowerCase().startsWith("text:") ? `“${value.slice(5)}”` : capitalized(value));
const listed = (option) => design.options[option] ?? [];

export class Figures {
  #form;
  #preview;
  #placed = { whimsy: [], void: [] }; // where the last proof put them
  #focused = null;
  #undo = null; // the options from before a move that is not yet proven

  constructor(form, preview) {
    this.#form = form;
    this.#preview = preview;
  }

  controls() {
    const form = this.#form;
    const asVoid = h("input", { type: "checkbox", role: "switch" });
    const add = (value) => {
      const option = asVoid.checked ? "void" : "whimsy";
      this.#undo = null;
      design.set({ [option]: [...listed(option), value] });
    };
    const gallery = h("div.gallery", { role: "group", "aria-label": "Add a whimsy" });
    const icon = ([name, d]) =>
      h(
        "button",
        { type: "button", title: capitalized(name), "aria-label": `Add ${name}`, onclick: () => add(name) },
        s("svg", { viewBox: "-11 -11 22 22", "aria-hidden": "true" }, s("path", { d })),
      );
    ask("figures").then(
      (icons) => fill(gallery, Object.entries(icons).map(icon)),
      (error) => form.blame(error),
    );
    const words = h("input", { type: "text", "aria-label": "Lettering", placeholder: "A name" });
    const addWords = () => {
      if (words.value.trim()) add(`text:${words.value.trim()}`);
      words.value = "";
    };
    words.addEventListener("keydown", (event) => event.key === "Enter" && addWords());
    return [
      h("p.hint", "Add a figure, then drag it on the board, or focus it there and use the arrow keys."),
      gallery,
      row(words, button("Add", addWords), form.fileButton("whimsy", "File…", SILHOUETTES, add)),
      h("label.toggle", asVoid, "Add as an empty space"),
      Object.keys(LISTS).map((option) => this.#list(option)),
      this.#outline(),
      form.remaining((_, name) => ["whimsy_size", "font"].includes(name)),
    ];
  }

  /** Put a handle on each figure of a proven board. */
  place(report, board) {
    const handles = Object.entries(LISTS).flatMap(([option, key]) => {
      this.#placed[option] = report[key] ?? [];
      return this.#placed[option].map((figure, index) =>
        this.#handle(option, index, board.figures[option][index], board.cell),
      );
    });
    fill(this.#preview.handles, handles);
    if (document.activeElement === document.body)
      handles.find((each) => each.dataset.figure === this.#focused)?.focus();
    this.#focused = this.#undo = null;
  }

  /** If the last move is what was refused, take it back. Returns whether it was. */
  springBack(refusal) {
    const undo = this.#undo;
    this.#undo = null;
    if (undo && refusal.option in LISTS) design.set(undo);
    return Boolean(undo) && refusal.option in LISTS;
  }

  /** Change one figure, and pin the others where they are so that they do not make way for it. */
  #adjust(option, index, change) {
    if (!this.#placed[option][index]) return;
    this.#undo ??= { whimsy: listed("whimsy"), void: listed("void") };
    Object.assign(this.#placed[option][index], change(this.#placed[option][index]));
    const pinned = (name) => (value, at) => {
      const figure = this.#placed[name][at];
      const place = figure && [figure.x, figure.y, figure.size, figure.angle].map((each) => +each.toFixed(2));
      return place ? `${unplaced(value)}@${place}` : value;
    };
    design.set(Object.fromEntries(Object.keys(LISTS).map((name) => [name, listed(name).map(pinned(name))])));
  }

  #handle(option, index, d, cell) {
    const { viewport } = this.#preview;
    const label = `${titleOf(unplaced(listed(option)[index] ?? option))}. Arrow keys move it.`;
    const node = s("path.handle", {
      d,
      tabindex: 0,
      role: "button",
      "aria-label": label,
      "data-figure": `${option} ${index}`,
    });
    let shift = [0, 0];
    let timer;
    const move = (dx, dy) => node.setAttribute("transform", `translate(${(shift = [dx, dy])})`);
    const drop = () => {
      const [dx, dy] = shift;
      shift = [0, 0];
      if (dx || dy) this.#adjust(option, index, ({ x, y }) => ({ x: Math.max(x + dx, 0), y: Math.max(y + dy, 0) }));
    };
    node.addEventListener("pointerdown", (press) => viewport.drag(press, move, drop));
    node.addEventListener("keydown", (event) => {
      if (!ARROWS[event.key]) return;
      event.preventDefault();
      move(...ARROWS[event.key].map((step, axis) => shift[axis] + (step * cell) / 4));
      this.#focused = node.dataset.figure;
      clearTimeout(timer);
      timer = setTimeout(drop, 400);
    });
    return node;
  }

  #list(option) {
    const list = h("ul.figures");
    let names = "";
    const item = (value, index) => {
      const title = titleOf(value) + (option === "void" ? " (empty)" : "");
      const tool = (symbol, label, onclick) =>
        h("button.quiet", { type: "button", title: label, "aria-label": `${label}: ${title}`, onclick }, symbol);
      const adjust = (change) => () => this.#adjust(option, index, change);
      const remove = () => {
        this.#undo = null;
        this.#placed[option].splice(index, 1);
        design.set({ [option]: listed(option).toSpliced(index, 1) });
      };
      return h(
        "li",
        h("span.file-name", title),
        tool(
          "−",
          "Smaller",
          adjust(({ size }) => ({ size: size / 1.15 })),
        ),
        tool(
          "+",
          "Larger",
          adjust(({ size }) => ({ size: size * 1.15 })),
        ),
        tool(
          "↻",
          "Turn",
          adjust(({ angle }) => ({ angle: (angle + 15) % 360 })),
        ),
        tool("×", "Remove", remove),
      );
    };
    const release = button(
      "Place automatically",
      () => design.set({ [option]: listed(option).map(unplaced) }),
      "quiet",
    );
    const show = (values = []) => {
      release.hidden = values.every((value) => value === unplaced(value));
      // Left alone while only places change, so that a button keeps the focus.
      if (names === JSON.stringify(values.map(unplaced))) return;
      names = JSON.stringify(values.map(unplaced));
      fill(list, values.map(unplaced).map(item));
    };
    return this.#form.custom(option, [list, release], show);
  }

  #outline() {
    const input = h("select", { id: newId(), onchange: () => design.set({ outline: input.value }) });
    const show = (value) => {
      const names = new Set([...catalog.outlines, ...(value ? [value] : [])]);
      fill(
        input,
        h("option", { value: "" }, "Rectangle"),
        [...names].map((name) => h("option", { value: name }, titleOf(name))),
      );
      input.value = value ?? "";
    };
    const file = this.#form.fileButton("outline", "File…", SILHOUETTES, (outline) => design.set({ outline }));
    return this.#form.custom("outline", [h("label", { for: input.id }, "Outline"), row(input, file)], show);
  }
}
