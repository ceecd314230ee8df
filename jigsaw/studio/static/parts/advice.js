// The server's advice as buttons: what each says, and what it changes.
import { readFigure } from "./figure.js";
import { labelOf } from "./messages.js";
import { count } from "./text.js";

/** Each of these options unsets the other. */
const RIVALS = { pieces: "grid", grid: "pieces" };

/** For the server's advice and the present options: a button's `label`, and the `changes` to set. */
export function followed({ changes: advised }, options) {
  const changes = {};
  for (const [name, value] of Object.entries(advised)) {
    if (name in RIVALS && value) changes[RIVALS[name]] = null;
    changes[name] = value?.replaces >= 0 ? options[name].with(value.replaces, value.with) : value;
  }
  return { label: adviceLabel(advised, options), changes };
}

function adviceLabel(advised, options) {
  const [name, value] = Object.entries(advised)[0];
  if (name === "keep") return `Keep ${value.length > 1 ? count(value.length, "smaller disk") : "a smaller disk"} uncut`;
  if (name === "inscribe") return `Move it to ${value.with.split("@").at(-1)}`;
  if (name === "whimsy" || name === "void") {
    return Array.isArray(value) ? "Resize the figures" : figureLabel(options[name][value.replaces], value.with);
  }
  const settings = Object.entries(advised).filter(([, text]) => text);
  if (!settings.length) return `Leave out ${labelOf(name)}`;
  return `Set ${settings.map(([each, text]) => `${labelOf(each)} to ${text}`).join(" and ")}`;
}

function figureLabel(...texts) {
  const [old, { x, y, size, pieces }] = texts.map(readFigure);
  if (pieces !== old.pieces) return `Make it ${count(pieces, "piece")}`;
  return x === old.x && y === old.y ? `Make it ${size} mm long` : `Move it to ${x}, ${y}`;
}
