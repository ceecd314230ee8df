// Undo and redo of the design, as buttons and as keys.
import { iconButton } from "./buttons.js";
import { h } from "./dom.js";
import { design } from "./state.js";

/** Returns the two buttons, to lie on a stage. The keys work while they are on show, outside text fields and dialogs. */
export function historyButtons() {
  const undo = iconButton("Undo", "M5.5 3 2.5 6l3 3M2.5 6H10a3.5 3.5 0 0 1 0 7H7", () => design.undo());
  const redo = iconButton("Redo", "M10.5 3l3 3-3 3M13.5 6H6a3.5 3.5 0 0 0 0 7h3", () => design.redo());
  const update = () => ([undo.disabled, redo.disabled] = [!design.canUndo, !design.canRedo]);
  design.watch(update);
  update();
  addEventListener("keydown", (event) => {
    const key = (event.ctrlKey || event.metaKey) && event.key.toLowerCase();
    if (!["z", "y"].includes(key) || !undo.offsetParent || event.target.closest("[type=text], dialog")) return;
    event.preventDefault();
    (key === "y" || event.shiftKey ? redo : undo).click();
  });
  return h("div.steps", undo, redo);
}
