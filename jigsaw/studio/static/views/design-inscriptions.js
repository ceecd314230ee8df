// Inscriptions: adding them, and changing their words, their place and their size.
import { toolButton } from "../parts/buttons.js";
import { fill, h } from "../parts/dom.js";
import { row } from "../parts/form.js";
import { notDone } from "../parts/messages.js";
import { design } from "../parts/state.js";
import { GROWTH, placeInput, placeText, wordsInput } from "./design-rows.js";

const HINT = "Words to engrave. They stay whole, however the pieces under them change. \\n starts a new line.";

const listed = () => design.listed("inscribe");
const typed = ({ text, x, y, size }) => `${text}@${[x, y, size].map((each) => +each.toFixed(2))}`;

export class Inscriptions {
  #form;
  #attempt;
  #list = h("ul.rows.inscriptions");
  #placed = []; // where the last proof put them

  /** `attempt` is the function of that name in design.js. */
  constructor(form, attempt) {
    [this.#form, this.#attempt] = [form, attempt];
  }

  controls() {
    const add = (text, retype) => this.#change(["inscribe", text], [...listed(), text], retype);
    const content = [row(wordsInput("Inscription", "For Anna", "Inscribe", add)), this.#list];
    // With no proof, as when an inscription no longer fits, the options are all that there is to show.
    const show = () => design.cut || design.stands || this.place(listed().map((text) => ({ text })));
    return [
      this.#form.custom("inscribe", content, show, HINT),
      this.#form.remaining((_, name) => ["face", "strokes", "font"].includes(name)),
    ];
  }

  /** Make the edit on a cut that stands. For any other cut, give the option the values `inscribe`. */
  #change([name, value], inscribe, onRefusal = () => {}) {
    const isByEdit = design.stands || (listed().length !== this.#placed.length && design.cut);
    this.#attempt(
      () => (isByEdit ? design.edit(name, value) : design.set({ inscribe })),
      (refusal) => {
        onRefusal();
        return { ...notDone(refusal), option: "inscribe" };
      },
    );
  }

  /** Show these inscriptions. Rows are left alone while their count stays, so that a button keeps the focus. */
  place(inscriptions) {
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
