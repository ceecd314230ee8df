// Inscriptions: adding them, and changing their words, their place and their size.
import { button, fill, h } from "../parts/dom.js";
import { row } from "../parts/form.js";
import { design } from "../parts/state.js";
import { reasonOf } from "../parts/words.js";

const GROWTH = 1.15;
const HINT = "Words to engrave. They stay whole, however the pieces under them change. \\n starts a new line.";

const listed = () => design.options.inscribe ?? [];
const typed = ({ text, x, y, size }) => `${text}@${[x, y, size].map((each) => +each.toFixed(2))}`;

export class Words {
  #form;
  #attempt;
  #list = h("ul.figures.words");
  #placed = []; // where the last proof put them

  /** `attempt` is as for `Figures`. */
  constructor(form, attempt) {
    [this.#form, this.#attempt] = [form, attempt];
  }

  controls() {
    const input = h("input", { type: "text", "aria-label": "Inscription", placeholder: "For Anna" });
    const add = () => {
      const text = input.value.trim();
      if (text) this.#change(["inscribe", text], [...listed(), text], () => (input.value ||= text));
      input.value = "";
    };
    input.addEventListener("keydown", (event) => event.key === "Enter" && add());
    const content = [row(input, button("Inscribe", add)), this.#list];
    // With no proof, as when an inscription no longer fits, the options are all that there is to show.
    const show = () => design.cut || design.stands || this.#fill(listed().map((text) => ({ text })));
    return [
      this.#form.custom("inscribe", content, show, HINT),
      this.#form.remaining((_, name) => ["face", "strokes", "font"].includes(name)),
    ];
  }

  /** Show the inscriptions of a proven board. */
  place(inscriptions) {
    this.#fill(inscriptions);
  }

  /** A cut that stands gets the edit, and any other the options. */
  #change([name, value], inscribe, onRefusal = () => {}) {
    const isByEdit = design.stands || (listed().length !== this.#placed.length && design.cut);
    this.#attempt(
      () => (isByEdit ? design.edit(name, value) : design.set({ inscribe })),
      (refusal) => {
        onRefusal();
        return { option: "inscribe", message: `Not done: ${reasonOf(refusal)}` };
      },
    );
  }

  /** Rows are left alone while their count stays, so that a button keeps the focus. */
  #fill(inscriptions) {
    this.#placed = inscriptions;
    if (this.#list.childElementCount !== inscriptions.length) {
      fill(
        this.#list,
        inscriptions.map((_, index) => this.#item(index)),
      );
    }
    inscriptions.forEach(({ text, x, y }, index) => {
      const [words, place] = this.#list.children[index].querySelectorAll("input");
      [words.value, place.value] = [text, x === undefined ? "" : [x, y].map(Math.round).join(", ")];
    });
  }

  #item(index) {
    const title = `inscription ${index + 1}`;
    const remove = () => this.#change(["erase", `${index + 1}`], listed().toSpliced(index, 1));
    const adjust = (change) => {
      const words = { ...this.#placed[index], ...change(this.#placed[index]) };
      const value = words.size ? typed(words) : words.text;
      this.#change(["reword", `${index + 1}=${value}`], listed().toSpliced(index, 1, value));
    };
    const reword = ({ target }) => (target.value.trim() ? adjust(() => ({ text: target.value.trim() })) : remove());
    const move = ({ target }) => {
      const [, x, y] = target.value.match(/^\s*(\d+\.?\d*)\s*[,; ]\s*(\d+\.?\d*)\s*$/) ?? [];
      if (x) adjust(() => ({ x: +x, y: +y }));
      else this.#form.blame({ option: "inscribe", message: "type a place like 80, 60: mm from the left and the top" });
    };
    const tool = (symbol, label, onclick) =>
      h("button.quiet", { type: "button", title: label, "aria-label": `${label}: ${title}`, onclick }, symbol);
    return h(
      "li",
      h("input.wording", { type: "text", "aria-label": `Words of ${title}`, onchange: reword }),
      h("input", {
        type: "text",
        placeholder: "x, y",
        "aria-label": `Place of ${title}, x and y in mm`,
        onchange: move,
      }),
      tool("−", "Smaller", () => adjust(({ size }) => ({ size: size / GROWTH }))),
      tool("+", "Larger", () => adjust(({ size }) => ({ size: size * GROWTH }))),
      tool("×", "Remove", remove),
    );
  }
}
