// Click a joint or a piece of the preview, and change just that.
import { ask } from "../parts/api.js";
import { button } from "../parts/buttons.js";
import { fill, h, s } from "../parts/dom.js";
import { Latest } from "../parts/questions.js";
import { design } from "../parts/state.js";
import { capitalized } from "../parts/text.js";

/** For each kind of thing: the edits that it takes, and their buttons. */
const EDITS = {
  joint: { redraw: "Redraw", flip: "Flip", merge: "Dissolve" },
  piece: { split: "Split" },
  whimsy: { remove: "Remove" },
};
const REACH_PIXELS = 7;
const REACH_CELLS = 0.18; // at most, so that the middle of a small piece still picks the piece

export class Edits {
  node = h("div.edit-bar", { role: "group", "aria-label": "Edit", hidden: true });
  #preview;
  #questions = new Latest();
  #attempt;
  #adjustWhimsy;
  #chosen = null; // {kind, ids}

  /** `attempt` is the function of that name in design.js. `adjustWhimsy` shows the tools for a clicked whimsy. */
  constructor(preview, attempt, adjustWhimsy) {
    [this.#preview, this.#attempt, this.#adjustWhimsy] = [preview, attempt, adjustWhimsy];
    preview.viewport.onTap((place) => this.#pick(place));
    preview.viewport.svg.addEventListener("keydown", (event) => event.key === "Escape" && this.close());
  }

  close() {
    this.#questions.cancel();
    this.#chosen = null;
    this.node.hidden = true;
    fill(this.#preview.selection);
  }

  #pick(place) {
    if (!this.node.closest("[data-state=ready]")) return;
    const { viewport, cell } = this.#preview;
    const reach = Math.min(REACH_PIXELS / viewport.scale, REACH_CELLS * cell);
    const question = { ...design.order(), place: place.map((each) => each.toFixed(2)).join(), reach: reach.toFixed(3) };
    this.#questions.ask(
      (signal) => ask("pick", question, signal),
      (found) => (found ? this.#offer(found) : this.close()),
      () => this.close(),
    );
  }

  #offer({ kind, ids, path }) {
    const choose = (name) => () => {
      if (!this.node.closest("[data-state=ready]")) return;
      this.#attempt(() => design.edit(name, ids.join(":")));
      // A joint is often redrawn several times, so it stays chosen.
      if (!["redraw", "flip"].includes(name)) this.close();
    };
    const title = `${capitalized(kind)} ${ids.join(":")}`;
    const buttons = Object.entries(EDITS[kind]).map(([name, label]) => button(label, choose(name)));
    if (kind === "whimsy") buttons.unshift(button("Adjust…", this.#adjustWhimsy));
    this.#chosen = { kind, ids };
    fill(this.#preview.selection, s(`path.${kind}`, { d: path }));
    fill(
      this.node,
      h("strong", title),
      buttons,
      button("Done", () => this.close()),
    );
    this.node.hidden = false;
  }

  /** After a proof, mark the chosen joint in its new shape. */
  follow({ joints, sides }) {
    if (this.#chosen?.kind !== "joint") return this.close();
    const isChosen = (_, index) => this.#chosen.ids.every((id) => sides[index].includes(id));
    fill(this.#preview.selection, s("path.joint", { d: joints.filter(isChosen).join("") }));
  }
}
