// The library's messages in the page's own words, and the changes that they advise.
import { catalog } from "./api.js";
import { capitalized, count, sentence } from "./dom.js";
import { readFigure } from "./figure.js";

/** The labels that are not just the option's name. Fields and messages both take theirs from here. */
const LABELS = {
  tab_size: "Height",
  preset: "Made for",
  points: "Points a side",
  stl_pieces: "STL pieces",
  whimsies: "Surprise whimsies",
  min_wall: "Wall",
  fit_tolerance: "Fit",
  keep: "Keep uncut",
  avoid: "Keep figures off",
  dpi: "dpi",
  face_down: "Backs",
  cut_color: "Cut colors",
  cut_layer: "Cut layers",
};

export const labelOf = (name) => LABELS[name] ?? capitalized(name.replaceAll("_", " "));

const FLAG = /--([a-z]+(?:-[a-z]+)*)/g;
const nameOf = (word) => word.replaceAll("-", "_");
const isOnThePage = (name) => name in catalog.options || name in LABELS || catalog.formats.includes(name);

/** With each flag as the label of its control. A figure is called by its own name. */
export const withLabels = (text) =>
  text
    .replace(/--(?:whimsy|void) (?:(?:text|letters):)?/gi, "")
    .replace(FLAG, (flag, word) => (isOnThePage(nameOf(word)) ? `“${labelOf(nameOf(word))}”` : flag));

/** A problem as a sentence. The gap shapes the cut, though its field is far from the others that do. */
export const explained = ({ message }) =>
  sentence(withLabels(message)) + (message.includes("--gap") ? " “Gap” is in Design, under Download and Solids." : "");

/** Why a change was refused, without the change itself as the command line would type it. */
export const reasonOf = ({ message, advice }) => (advice?.[0]?.reason ?? message).replace(/^--\w+( \S+)?: /, "");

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
  return `Set ${settings.map(([each, text]) => `${labelOf(each)} to ${text}`).join(" and ")}`;
}

function figureLabel(...texts) {
  const [old, { x, y, size, pieces }] = texts.map(readFigure);
  if (pieces !== old.pieces) return `Make it ${count(pieces, "piece")}`;
  return x === old.x && y === old.y ? `Make it ${size} mm long` : `Move it to ${x}, ${y}`;
}
