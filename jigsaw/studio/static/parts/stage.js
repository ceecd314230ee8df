// The frame that the views share: controls on one side, the work on the other, and its facts underneath.
import { fill, h } from "./dom.js";

/** Return one term of a `dl.facts`. `tone` is "good", "warn" or "bad". */
export const fact = (term, value, detail, tone) =>
  h("div", { "data-tone": tone }, h("dt", term), h("dd", value), detail && h("dd.detail", detail));

/** Return the side of a view that holds its title and its controls. */
export const panel = (title, lead, ...controls) =>
  h("aside.panel", { "aria-label": `${title} controls` }, h("header", h("h2", title), h("p", lead)), controls);

export class Stage {
  #status = h("p.status", { role: "status" });
  #problem = h("p.problem", { role: "alert" });
  facts = h("dl.facts");

  constructor(...content) {
    this.node = h("div.stage", content, this.#status, this.#problem);
  }

  /** `state` is "working", "draft", "ready" or "refused". */
  mark(state, text = "") {
    this.node.closest(".view").dataset.state = state;
    this.#status.textContent = text;
  }

  problem = (explanation) => fill(this.#problem, explanation);

  /** The whole view. */
  view(title, lead, controls, actions = null) {
    return h(
      "section.view",
      { "aria-label": title },
      panel(title, lead, controls),
      h("div.work", this.node, h("div.verdict", this.facts, actions)),
    );
  }
}
