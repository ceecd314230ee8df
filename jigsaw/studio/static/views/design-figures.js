// The whimsies and voids that a design has: which one is chosen, and what a change to it does to the design.
import { button, capitalized, count, fill, s } from "../parts/dom.js";
import { isSeveral, readFigure, typedFigure, wordsOf } from "../parts/figure.js";
import { design, fileNameOf } from "../parts/state.js";
import { ARROWS, TAP_PIXELS } from "../parts/viewport.js";
import { reasonOf } from "../parts/words.js";
import { FigureList } from "./design-figure-list.js";

const OPTIONS = ["whimsy", "void"];
const UNPLACED = { x: undefined, y: undefined, size: undefined, angle: undefined };
const KEY_PAUSE_MS = 400;
const KEY_STEP_CELLS = 0.25;

const listed = (option) => design.options[option] ?? [];

/** Whether whimsies on the board are changed by edits, because they are not simply the values of their option. */
const needsEdits = () =>
  design.stands ||
  Number(design.options.whimsies) > 0 ||
  listed("whimsy").some((text) => isSeveral(readFigure(text).name));

/** Return what the page calls a figure or an outline. */
export function titleOf(name, option) {
  const words = wordsOf(name);
  return fileNameOf(name, option) ?? (words ? `“${words}”` : name.includes(".") ? name : capitalized(name));
}

export class Figures {
  #form;
  #preview;
  #attempt;
  #list;
  /** The figures of the last proof, with the changes that are being proven. */
  #placed = { whimsy: [], void: [] };
  #chosen = { option: "whimsy", index: 0 };
  /** Whether the next proof's last whimsy is to be chosen. That is where an edit puts the one that it changes. */
  #followsEdit = false;
  #isMovedByKeys = false;

  /** `attempt` is the function of that name in design.js. */
  constructor(form, preview, attempt) {
    [this.#form, this.#preview, this.#attempt] = [form, preview, attempt];
    this.#list = new FigureList({
      choose: (key) => {
        const figure = this.#withKey(key);
        this.#choose(figure);
        if (figure.x !== undefined) preview.viewport.reveal(figure.x, figure.y);
      },
      adjust: (figure, changes) => this.#adjust(figure, changes),
      remove: (figure) => this.#remove(figure),
      complain: (message) => form.blame({ option: "whimsy", message }),
    });
  }

  controls() {
    const freed = (option) => listed(option).map((text) => typedFigure({ ...readFigure(text), ...UNPLACED }));
    const free = () => design.set({ whimsy: freed("whimsy"), void: freed("void") });
    const release = button("Place automatically", free, "quiet");
    const show = () => {
      release.hidden = design.stands || !OPTIONS.flatMap(listed).some((text) => readFigure(text).size || readFigure(text).x);
      this.#show();
    };
    return [this.#form.custom("whimsy", [this.#list.node, release], show), this.#form.custom("void", null)];
  }

  /** Add a figure by its name, and choose it. */
  add(option, name) {
    if (design.stands && option === "whimsy") {
      this.#followsEdit = this.#attempt(() => design.edit("whimsy", name));
    } else {
      this.#chosen = { option, index: listed(option).length };
      design.set({ [option]: [...listed(option), name] });
    }
  }

  /** Take the places of a proven board, and put a handle on each of its figures. */
  place({ report, figures: outlines, cell }) {
    const counted = (figures) => (figures ?? []).map((each) => ({ ...each, pieces: each.pieces.length || 1 }));
    this.#placed = { whimsy: counted(report.whimsies), void: counted(report.voids) };
    if (this.#followsEdit) this.#chosen = { option: "whimsy", index: this.#placed.whimsy.length - 1 };
    const handles = this.#all().map((figure) => this.#handle(figure, outlines[figure.option][figure.index], cell));
    fill(this.#preview.handles, handles);
    this.#show();
    if (this.#isMovedByKeys && document.activeElement === document.body) {
      this.#preview.handles.querySelector(".chosen")?.focus();
    }
    this.#followsEdit = this.#isMovedByKeys = false;
  }

  /** After a refusal, list the figures as the options give them, so that the one at fault can be changed. */
  unplace() {
    if (design.stands) return;
    this.#placed = { whimsy: [], void: [] };
    fill(this.#preview.handles);
    this.#show();
  }

  /** Open the fold of the list, and scroll to the chosen figure's tools. */
  revealTools() {
    this.#list.node.closest("details").open = true;
    this.#list.node.scrollIntoView({ block: "nearest" });
  }

  #isByEdit(option) {
    return option === "whimsy" && needsEdits() && (design.stands || this.#placed.whimsy.length > 0);
  }

  /** Return the figures as `FigureList` takes them. Those of an option keep the name that they have there. */
  #all() {
    return OPTIONS.flatMap((option) => {
      const placed = this.#placed[option];
      const asked = (figure, index) => ({ ...figure, ...placed[index], name: figure.name });
      const figures = this.#isByEdit(option) ? placed : listed(option).map(readFigure).map(asked);
      return figures.map((figure, index) => {
        const title = titleOf(figure.name, option) + (option === "void" ? " (empty)" : "");
        return { ...figure, option, index, title, key: `${option} ${index}` };
      });
    });
  }

  #withKey(key) {
    return this.#all().find((each) => each.key === key);
  }

  #show() {
    const figures = this.#all();
    const { option, index } = this.#chosen;
    const chosen = figures.findLast((each) => each.option === option && each.index <= index) ?? figures[0];
    this.#list.show(figures, chosen);
    for (const handle of this.#preview.handles.children) {
      const isChosen = handle.classList.toggle("chosen", handle.dataset.key === chosen?.key);
      handle.tabIndex = isChosen ? 0 : -1; // a hundred figures would be a hundred presses of Tab
    }
  }

  #choose(figure) {
    [this.#chosen, this.#followsEdit] = [figure, false];
    this.#show();
  }

  /** Change one figure, and return whether the design took the change. It is taken back if the proof fails. */
  #adjust(figure, changes) {
    const { option, index, title } = figure;
    const placed = this.#placed[option][index];
    if (!placed) {
      design.set(this.#retyped(figure, changes));
      return true;
    }
    const isByEdit = this.#isByEdit(option);
    const change = () =>
      isByEdit
        ? design.editWhimsy(figure.piece, "adjust", typedFigure({ ...figure, ...changes, name: figure.piece }))
        : design.set(this.#optionsFor(figure, changes));
    const restate = (refusal) => {
      this.#followsEdit = false;
      const failure = changes.pieces ? `cannot have ${count(changes.pieces, "piece")}` : "cannot go there";
      return { option, message: `${title} ${failure}: ${reasonOf(refusal)}` };
    };
    const isTaken = this.#attempt(change, restate);
    if (isTaken) Object.assign(placed, changes); // so that a second click adds to the first
    this.#followsEdit = isTaken && isByEdit;
    this.#show();
    return isTaken;
  }

  /** Return the option in which only this figure's text is changed. */
  #retyped({ option, index }, changes) {
    const typed = typedFigure({ ...readFigure(listed(option)[index]), ...changes });
    return { [option]: listed(option).with(index, typed) };
  }

  /** Return the options that change this figure, and pin the others so that they do not make way for it. */
  #optionsFor(figure, changes) {
    // A figure that has no size of its own is left free, so that the library enlarges it to suit its pieces.
    const isFree = readFigure(listed(figure.option)[figure.index]).size === undefined;
    if (isFree && "pieces" in changes) return this.#retyped(figure, changes);
    const figures = this.#all().map((each) => (each.key === figure.key ? { ...each, ...changes } : each));
    const pinned = (option) => [option, figures.filter((each) => each.option === option).map(typedFigure)];
    return Object.fromEntries(OPTIONS.filter((option) => !this.#isByEdit(option)).map(pinned));
  }

  #remove({ option, index, piece }) {
    const before = design.id;
    if (this.#isByEdit(option)) this.#attempt(() => design.editWhimsy(piece, "remove", `${piece}`));
    else design.set({ [option]: listed(option).toSpliced(index, 1) });
    if (design.id === before) return; // the user is being asked first
    this.#placed[option].splice(index, 1);
    fill(this.#preview.handles); // they are numbered as before
    this.#show();
  }

  /** Return the outline `d` of a figure, which can be dragged or moved with the arrow keys. */
  #handle({ key, title, option, index }, d, cell) {
    const { viewport } = this.#preview;
    const label = `${title}. Arrow keys move it.`;
    const node = s("path.handle", { d, role: "button", "aria-label": label, "data-key": key });
    let taken = [0, 0]; // how far the design has the figure from `d`, until the next proof
    let shift = [0, 0]; // how much farther it is being moved
    let timer;
    const move = (dx, dy) => {
      shift = [dx, dy];
      node.setAttribute("transform", `translate(${taken[0] + dx} ${taken[1] + dy})`);
    };
    const drop = (leastPixels) => {
      const [dx, dy] = shift;
      const figure = this.#withKey(key);
      const isMoved = figure && Math.hypot(dx, dy) * viewport.scale > leastPixels;
      if (isMoved && this.#adjust(figure, { x: Math.max(figure.x + dx, 0), y: Math.max(figure.y + dy, 0) })) {
        taken = [taken[0] + dx, taken[1] + dy];
      }
      move(0, 0);
    };
    node.addEventListener("pointerdown", (press) => {
      this.#choose({ option, index });
      viewport.drag(press, move, () => drop(TAP_PIXELS));
    });
    node.addEventListener("keydown", (event) => {
      if (!ARROWS[event.key]) return;
      event.preventDefault();
      move(...ARROWS[event.key].map((step, axis) => shift[axis] + step * KEY_STEP_CELLS * cell));
      this.#isMovedByKeys = true;
      clearTimeout(timer);
      timer = setTimeout(drop, KEY_PAUSE_MS, 0);
    });
    return node;
  }
}
