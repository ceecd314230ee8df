// The question that comes before a change would drop an edited cut.
import { button } from "./buttons.js";
import { h, newId } from "./dom.js";
import { design } from "./state.js";

const LOSSES = {
  edits: "The joints and pieces that you edited would be lost.",
  release: "An earlier release drew this cut, and these options now give another.",
};

const [title, loss] = [h("h2", { id: newId() }, "Cut the puzzle anew?"), h("p")];
const answers = [
  button("Keep this cut", () => design.consent(false)),
  button("Cut anew", () => design.consent(true), "primary"),
];
const node = h(
  "dialog.question",
  { role: "alertdialog", "aria-labelledby": title.id, oncancel: () => design.consent(false) },
  h("header", title),
  h("div.scroll", loss, h("p.hint", "Undo brings this cut back.")),
  h("footer", h("div.actions", answers)),
);
document.body.append(node);

design.watch(() => {
  if (!design.awaitingConsent) return node.close();
  loss.textContent = LOSSES[design.cut?.origin] ?? LOSSES.edits;
  return node.open || node.showModal();
});
