// The small controls that figures and inscriptions have in common.
import { button } from "../parts/buttons.js";
import { h } from "../parts/dom.js";

/** What a press of Larger multiplies a size by. */
export const GROWTH = 1.15;

const PLACE = /^\s*(\d+\.?\d*)\s*[,; ]\s*(\d+\.?\d*)\s*$/;
const HOW_TO_PLACE = "type a place like 80, 60: mm from the left and the top";

/** Return a box for words and a button. Enter or the button empties it, and calls add(words, putThemBack). */
export function wordsInput(label, placeholder, action, add) {
  const submit = () => {
    const words = input.value.trim();
    input.value = "";
    if (words) add(words, () => (input.value ||= words));
  };
  const onkeydown = (event) => event.key === "Enter" && submit();
  const input = h("input", { type: "text", "aria-label": label, placeholder, onkeydown });
  return [input, button(action, submit)];
}

/** Return a box that calls `move` with {x, y}, or else `complain` with a message. */
export function placeInput(title, move, complain) {
  const onchange = ({ target }) => {
    const [, x, y] = target.value.match(PLACE) ?? [];
    if (x) move({ x: +x, y: +y });
    else complain(HOW_TO_PLACE);
  };
  return h("input", { type: "text", placeholder: "x, y", "aria-label": `Place of ${title}, x and y in mm`, onchange });
}

/** Return a place in whole mm, or nothing if there is none yet. */
export const placeText = ({ x, y }) => (x === undefined ? "" : [x, y].map(Math.round).join(", "));
