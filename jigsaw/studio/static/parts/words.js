// The library's messages in the page's own words, and the changes that they advise.
import { catalog } from "./api.js";
import { capitalized, sentence } from "./dom.js";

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

const OF_ONE_KIND = { pieces: "grid", grid: "pieces" };
const FIGURES = ["whimsy", "void"];

/** For the server's advice and the present options: a button's `label`, and the `changes` to set. */
export function followed({ changes: advised }, options) {
  const changes = {};
  for (const [name, value] of Object.entries(advised)) {
    if (name in OF_ONE_KIND && value) changes[OF_ONE_KIND[name]] = null;
    const isOneOfSeveral = value?.constructor === Object;
    if (!isOneOfSeveral) changes[name] = value;
    else changes[name] = (options[name] ?? []).toSpliced(value.replaces, 1, value.with);
  }
  const [name, value] = Object.entries(advised)[0];
  if (FIGURES.includes(name) || name === "inscribe") {
    const label = Array.isArray(value) ? "Resize the figures" : `Move it to ${value.with.split("@").at(-1)}`;
    return { label, changes };
  }
  const said = Object.keys(advised).filter((each) => changes[each]);
  return { label: `Set ${said.map((each) => `${labelOf(each)} to ${changes[each]}`).join(" and ")}`, changes };
}
