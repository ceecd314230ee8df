// Outlines, whimsies and voids: choosing them, and dragging them into place.
import { askPatiently, catalog } from "../parts/api.js";
import { button, capitalized, fill, h, newId, s } from "../parts/dom.js";
import { row } from "../parts/form.js";
import { design, fileNameOf } from "../parts/state.js";
import { ARROWS } from "../parts/viewport.js";
import { reasonOf } from "../parts/words.js";

const SILHOUETTES = ".svg,.dxf,image/*";
const LISTS = { whimsy: "whimsies", void: "voids" };
const GROWTH = 1.15;
const TURN_DEGREES = 15;
const KEY_PAUSE_MS = 400;

const unplaced = (value) => value.replace(/@[-\d.,%]+$/, "");
const placeOf = (figure) => [figure.x, figure.y, figure.size, figure.angle].map((each) => +each.toFixed(2)).join();
const listed = (option) => design.options[option] ?? [];

function titleOf(value, option) {
  const words = value.match(/^(?:text|letters):(.*)/is);
  return fileNameOf(value, option) ?? (words ? `“${words[1]}”` : value.includes(".") ? value : capitalized(value));
}

/** Whether each whimsy of the puzzle is one value of its option. If not, whimsies are changed by edits. */
const followsOptions = () =>
  !design.stands &&
  !Number(design.options.whimsies) &&
  !listed("whimsy").some((value) => /^letters:|:all$/i.test(value));

export class Figures {
  #form;
  #preview;
  #attempt;
  #placed = { whimsy: [], void: [] }; // where the last proof put them
  #lists = { whimsy: h("ul.figures"), void: h("ul.figures") };
  #focused = null;

  /** `attempt` is given a change that is to be taken back if it is refused, and what makes the refusal a message. */
  constructor(form, preview, attempt) {
    [this.#form, this.#preview, this.#attempt] = [form, preview, attempt];
  }

  controls() {
    const form = this.#form;
    const asVoid = h("input", { type: "checkbox", role: "switch" });
    const add = (value) => {
      const option = asVoid.checked ? "void" : "whimsy";
      if (design.stands && option === "whimsy") this.#attempt(() => design.edit("whimsy", value));
      else design.set({ [option]: [...listed(option), value] });
    };
    const gallery = h("div.gallery", { role: "group", "aria-label": "Add a whimsy" });
    const icon = ([name, d]) =>
      h(
        "button",
        { type: "button", title: capitalized(name), "aria-label": `Add ${name}`, onclick: () => add(name) },
        s("svg", { viewBox: "-11 -11 22 22", "aria-hidden": "true" }, s("path", { d })),
      );
    askPatiently("figures").then(
      (icons) => fill(gallery, Object.entries(icons).map(icon)),
      (error) => form.blame(error),
    );
    const words = h("input", { type: "text", "aria-label": "Lettering", placeholder: "A name" });
    const apart = h("input", { type: "checkbox", role: "switch" });
    const addWords = () => {
      if (words.value.trim()) add(`${apart.checked ? "letters" : "text"}:${words.value.trim()}`);
      words.value = "";
    };
    words.addEventListener("keydown", (event) => event.key === "Enter" && addWords());
    return [
      h("p.hint", "Add a figure, then drag it on the board, or focus it there and use the arrow keys."),
      gallery,
      row(words, button("Add", addWords), form.fileButton("whimsy", "File…", SILHOUETTES, add)),
      h("label.toggle", apart, "A piece for each letter"),
      h("label.toggle", asVoid, "Add as an empty space"),
      Object.keys(LISTS).map((option) => this.#list(option)),
      this.#outline(),
      form.remaining((_, name) => ["whimsies", "theme", "whimsy_size", "letter_holes"].includes(name)),
    ];
  }

  /** Put a handle on each figure of a proven board. */
  place(report, board) {
    const handles = Object.entries(LISTS).flatMap(([option, key]) => {
      this.#placed[option] = report[key] ?? [];
      this.#fillList(option);
      return this.#placed[option].map((_, index) =>
        this.#handle(option, index, board.figures[option][index], board.cell),
      );
    });
    fill(this.#preview.handles, handles);
    if (document.activeElement === document.body)
      handles.find((each) => each.dataset.figure === this.#focused)?.focus();
    this.#focused = null;
  }

  #title(option, index) {
    const asListed = option === "void" || followsOptions() ? listed(option)[index] : null;
    return titleOf(unplaced(asListed ?? this.#placed[option][index]?.name ?? option), option);
  }

  /** Change one figure. Where that cuts the puzzle anew, the others are pinned so that they do not make way for it. */
  #adjust(option, index, change) {
    const figure = this.#placed[option][index];
    if (!figure) return;
    Object.assign(figure, change(figure));
    const pinned = (name) => (value, at) =>
      this.#placed[name][at] ? `${unplaced(value)}@${placeOf(this.#placed[name][at])}` : value;
    const names = followsOptions() ? Object.keys(LISTS) : ["void"];
    const apply = () =>
      option === "whimsy" && !followsOptions()
        ? design.edit("move", `${figure.piece}@${placeOf(figure)}`)
        : design.set(Object.fromEntries(names.map((name) => [name, listed(name).map(pinned(name))])));
    const title = this.#title(option, index);
    this.#attempt(apply, (refusal) => ({ option, message: `${title} cannot go there: ${reasonOf(refusal)}` }));
  }

  #remove(option, index) {
    const [figure] = this.#placed[option].splice(index, 1);
    if (option === "whimsy" && !followsOptions() && figure)
      this.#attempt(() => design.edit("remove", `${figure.piece}`));
    else design.set({ [option]: listed(option).toSpliced(index, 1) });
  }

  #handle(option, index, d, cell) {
    const { viewport } = this.#preview;
    const label = `${this.#title(option, index)}. Arrow keys move it.`;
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
      timer = setTimeout(drop, KEY_PAUSE_MS);
    });
    return node;
  }

  #list(option) {
    const release = button(
      "Place automatically",
      () => design.set({ [option]: listed(option).map(unplaced) }),
      "quiet",
    );
    const show = (values = []) => {
      release.hidden = design.stands || values.every((value) => value === unplaced(value));
      this.#fillList(option);
    };
    return this.#form.custom(option, [this.#lists[option], release], show);
  }

  /** Rows are left alone while only places change, so that a button keeps the focus. */
  #fillList(option) {
    const [list, placed] = [this.#lists[option], this.#placed[option]];
    const isListed = option === "void" || followsOptions() || (!design.stands && !placed.length);
    const names = isListed ? listed(option).map(unplaced) : placed.map(({ name }) => name);
    const titles = names.map((name) => titleOf(name, option));
    if (list.dataset.titles !== JSON.stringify(titles))
      fill(
        list,
        titles.map((title, index) => this.#item(option, index, title)),
      );
    list.dataset.titles = JSON.stringify(titles);
    list.querySelectorAll("input").forEach((input, index) => {
      input.value = placed[index] ? [placed[index].x, placed[index].y].map(Math.round).join(", ") : "";
    });
  }

  #item(option, index, name) {
    const title = name + (option === "void" ? " (empty)" : "");
    const tool = (symbol, label, onclick) =>
      h("button.quiet", { type: "button", title: label, "aria-label": `${label}: ${title}`, onclick }, symbol);
    const adjust = (change) => () => this.#adjust(option, index, change);
    const onchange = ({ target }) => {
      const [, x, y] = target.value.match(/^\s*(\d+\.?\d*)\s*[,; ]\s*(\d+\.?\d*)\s*$/) ?? [];
      if (!x) return this.#form.blame({ option, message: "type a place like 80, 60: mm from the left and the top" });
      if (this.#placed[option][index]) return this.#adjust(option, index, () => ({ x: +x, y: +y }));
      return design.set({ [option]: listed(option).with(index, `${unplaced(listed(option)[index])}@${x},${y}`) });
    };
    return h(
      "li",
      h("span.file-name", title),
      h("input", { type: "text", placeholder: "x, y", "aria-label": `Place of ${title}, x and y in mm`, onchange }),
      tool(
        "−",
        "Smaller",
        adjust(({ size }) => ({ size: size / GROWTH })),
      ),
      tool(
        "+",
        "Larger",
        adjust(({ size }) => ({ size: size * GROWTH })),
      ),
      tool(
        "↻",
        "Turn",
        adjust(({ angle }) => ({ angle: (angle + TURN_DEGREES) % 360 })),
      ),
      tool("×", "Remove", () => this.#remove(option, index)),
    );
  }

  #outline() {
    const input = h("select", { id: newId(), onchange: () => design.set({ outline: input.value }) });
    const show = (value) => {
      const names = new Set([...catalog.outlines, "picture", ...(value ? [value] : [])]);
      const choice = (name) =>
        h("option", { value: name }, name === "picture" ? "The picture's opaque part" : titleOf(name, "outline"));
      fill(input, h("option", { value: "" }, "Rectangle"), [...names].map(choice));
      input.value = value ?? "";
    };
    const file = this.#form.fileButton("outline", "File…", SILHOUETTES, (outline) => design.set({ outline }));
    return this.#form.custom("outline", [h("label", { for: input.id }, "Outline"), row(input, file)], show);
  }
}
