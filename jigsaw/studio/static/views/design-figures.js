// The whimsies and voids that a design has: which one is chosen, and what a change to it does to the design.
import { button } from "../parts/buttons.js";
import { fill } from "../parts/dom.js";
import { isSeveral, readFigure, titleOf, typedFigure } from "../parts/figure.js";
import { reasonOf } from "../parts/messages.js";
import { design } from "../parts/state.js";
import { count, number } from "../parts/text.js";
import { FigureList } from "./design-figure-list.js";
import { figureHandle } from "./design-handle.js";

const OPTIONS = ["whimsy", "void"];
const UNPLACED = { x: undefined, y: undefined, size: undefined, angle: undefined };

const listed = (option) => design.listed(option);

/** Whether whimsies on the board are changed by edits, because they are not simply the values of their option. */
const needsEdits = () =>
  design.stands ||
  Number(design.options.whimsies) > 0 ||
  listed("whimsy").some((text) => isSeveral(readFigure(text).name));

/** Return what these changes ask of a figure, to follow "cannot". */
function wishOf({ x, size, pieces, mirrored }) {
  if (pieces) return `have ${count(pieces, "piece")}`;
  if (size) return `be ${number(size)} mm long there`;
  if (x !== undefined) return "go there";
  return mirrored === undefined ? "turn there" : "be mirrored there";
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
      const figures = OPTIONS.flatMap(listed).map(readFigure);
      release.hidden = design.stands || !figures.some(({ x, size }) => x !== undefined || size);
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
      return { option, message: `${title} cannot ${wishOf(changes)}: ${reasonOf(refusal)}` };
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

  #handle({ key, title, option, index }, d, cell) {
    const node = figureHandle(title, d, this.#preview.viewport, cell, {
      press: () => this.#choose({ option, index }),
      move: (dx, dy, isByKeys) => {
        const figure = this.#withKey(key);
        this.#isMovedByKeys = isByKeys;
        return figure && this.#adjust(figure, { x: Math.max(figure.x + dx, 0), y: Math.max(figure.y + dy, 0) });
      },
    });
    node.dataset.key = key;
    return node;
  }
}
