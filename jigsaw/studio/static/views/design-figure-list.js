// The list of a design's figures, and the tools for the one that is chosen. It shows and reports, and decides nothing.
import { toolButton } from "../parts/buttons.js";
import { fill, h } from "../parts/dom.js";
import { isSeveral } from "../parts/figure.js";
import { count } from "../parts/text.js";
import { GROWTH, placeInput, placeText } from "./design-rows.js";

const TURN_DEGREES = 15;
const MOST_PIECES = 50; // the library's limit
const MOST_ROWS = 7; // a longer list scrolls

function described(figure) {
  const { title, pieces, mirrored } = figure;
  return [title, pieces > 1 && count(pieces, "piece"), mirrored && "mirrored", placeText(figure)]
    .filter(Boolean)
    .join(" · ");
}

export class FigureList {
  #list = h("select", { "aria-label": "Figures on the board" });
  #tools = h("div.figure-tools");
  #actions;
  #chosen;
  #showChosen;

  /** `actions` has choose(key), adjust(figure, changes), remove(figure) and complain(message). */
  constructor(actions) {
    this.#actions = actions;
    this.#list.addEventListener("change", () => actions.choose(this.#list.value));
    this.node = h("div.figure-list", this.#list, this.#tools);
  }

  /** Each figure has a `key`, a `title`, its `option` and the fields of `readFigure`. */
  show(figures, chosen) {
    this.node.hidden = !chosen;
    if (!chosen) return;
    const byTitle = figures.toSorted((one, other) => one.title.localeCompare(other.title));
    // Rows and tools are reused, so that the list stays scrolled and a button keeps the focus.
    this.#list.length = byTitle.length;
    byTitle.forEach((each, row) => Object.assign(this.#list[row], { value: each.key, text: described(each) }));
    this.#list.size = Math.min(figures.length, MOST_ROWS);
    this.#list.value = chosen.key;
    if (chosen.title !== this.#chosen?.title) this.#showChosen = this.#makeTools(chosen.title);
    this.#chosen = chosen;
    this.#showChosen(chosen);
  }

  /** Return a function that makes the new tools show a figure. */
  #makeTools(title) {
    const adjust = (changes) => this.#actions.adjust(this.#chosen, changes);
    const tool = (symbol, action, changesFor) =>
      toolButton(symbol, action, title, () => adjust(changesFor(this.#chosen)));
    const place = placeInput(title, adjust, this.#actions.complain);
    const smaller = tool("−", "Smaller", ({ size }) => ({ size: size / GROWTH }));
    const larger = tool("+", "Larger", ({ size }) => ({ size: size * GROWTH }));
    const turn = tool("↻", "Turn", ({ angle = 0 }) => ({ angle: (angle + TURN_DEGREES) % 360 }));
    // The library mirrors before it turns, so the opposite angle gives the mirror image of what is on the board.
    const mirror = tool("Mirror", "Mirror", ({ mirrored, angle }) => ({ mirrored: !mirrored, angle: angle && -angle }));
    const remove = toolButton("×", "Remove", title, () => this.#actions.remove(this.#chosen));
    const counts = Array.from({ length: MOST_PIECES }, (_, index) => new Option(count(index + 1, "piece"), index + 1));
    const onchange = () => adjust({ pieces: Number(pieces.value) });
    const pieces = h("select", { "aria-label": `Pieces of ${title}`, onchange }, counts);
    mirror.className = "plain";
    fill(this.#tools, h("div", place, smaller, larger, turn, remove), h("div", pieces, mirror));
    return (figure) => {
      place.value = placeText(figure);
      pieces.value = figure.pieces;
      mirror.ariaPressed = String(figure.mirrored);
      smaller.disabled = larger.disabled = figure.size === undefined;
      mirror.hidden = isSeveral(figure.name);
      pieces.hidden = isSeveral(figure.name) || figure.option === "void";
    };
  }
}
