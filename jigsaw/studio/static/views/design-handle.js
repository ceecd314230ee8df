// A figure's outline on the board, which can be dragged or moved with the arrow keys.
import { s } from "../parts/dom.js";
import { plus, times } from "/play/shapes.js";
import { ARROWS, TAP_PIXELS } from "/play/strides.js";

/** Presses of the arrow keys count as one move, until they pause for this long. */
const KEY_PAUSE_MS = 400;
const KEY_STEP_CELLS = 0.25;

/**
 * Return the path `d` as a handle. `actions` has press(), and move(dx, dy, isByKeys), which takes mm and returns
 * whether the design took the move. If it did not, the handle springs back.
 */
export function figureHandle(title, d, viewport, cell, actions) {
  const node = s("path.handle", { d, role: "button", "aria-label": `${title}. Arrow keys move it.` });
  let taken = [0, 0]; // how far the design has the figure from `d`, until the next proof
  let shift = [0, 0]; // how much farther it is being moved
  let timer;
  const show = (...step) => {
    shift = step;
    node.setAttribute("transform", `translate(${plus(taken, shift)})`);
  };
  const drop = (isByKeys) => {
    const isMoved = Math.hypot(...shift) * viewport.scale > (isByKeys ? 0 : TAP_PIXELS);
    if (isMoved && actions.move(...shift, isByKeys)) taken = plus(taken, shift);
    show(0, 0);
  };
  node.addEventListener("pointerdown", (press) => {
    actions.press();
    viewport.drag(press, show, () => drop(false));
  });
  node.addEventListener("keydown", (event) => {
    if (!ARROWS[event.key]) return;
    event.preventDefault();
    show(...plus(shift, times(ARROWS[event.key], KEY_STEP_CELLS * cell)));
    clearTimeout(timer);
    timer = setTimeout(() => drop(true), KEY_PAUSE_MS);
  });
  return node;
}
