// Inscriptions: adding them, and changing their words, their place and their size.
import { button, fill, h } from "../parts/dom.js";
import { row } from "../parts/form.js";
import { design } from "../parts/state.js";
import { reasonOf } from "../parts/words.js";
import { GROWTH, placeInput, placeText, toolButton } from "./design-rows.js";

const HINT = "Words to engrave. They stay whole, however the pieces under them change. \\n starts a new line.";

const listed = () => design.options.inscribe ?? [];
const typed = ({ text, x, y, size }) => `${text}@${[x, y, size].map((each) => +each.toFixed(2))}`;

export class Words {
  #form;
  #attempt;
  #list = h("ul.figures.words");
  #placed = []; // where the last proof put them

  /** `attempt` is the function of that name in design.js. */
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

  /** Make the edit `name` on a cut that stands. For any other cut, set the option to `inscribe`. */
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
    inscriptions.forEach((inscription, index) => {
      const [words, place] = this.#list.children[index].querySelectorAll("input");
      [words.value, place.value] = [inscription.text, placeText(inscription)];
    });
  }

  #item(index) {
    const title = `inscription ${index + 1}`;
    const remove = () => this.#change(["erase", `${index + 1}`], listed().toSpliced(index, 1));
    const adjust = (changes) => {
      const words = { ...this.#placed[index], ...changes };
      const value = words.size ? typed(words) : words.text;
      this.#change(["reword", `${index + 1}=${value}`], listed().toSpliced(index, 1, value));
    };
    const reword = ({ target }) => (target.value.trim() ? adjust({ text: target.value.trim() }) : remove());
    const scale = (factor) => () => adjust({ size: this.#placed[index].size * factor });
    return h(
      "li",
      h("input.wording", { type: "text", "aria-label": `Words of ${title}`, onchange: reword }),
      placeInput(title, adjust, (message) => this.#form.blame({ option: "inscribe", message })),
      toolButton("−", "Smaller", title, scale(1 / GROWTH)),
      toolButton("+", "Larger", title, scale(GROWTH)),
      toolButton("×", "Remove", title, remove),
    );
  }
}
