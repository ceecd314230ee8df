// The library's messages in the page's own words.
import { catalog } from "./api.js";
import { capitalized } from "./text.js";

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

/** A message from the library as the page shows it. A leading flag becomes words; a file name keeps its case. */
const sentence = (text) =>
  /^\S+\.\w+ /.test(text) ? text : capitalized(text.replace(/^--[\w-]+/, (flag) => flag.slice(2).replaceAll("-", " ")));

/** A problem as a sentence. The gap shapes the cut, though its field is far from the others that do. */
export const explained = ({ message }) =>
  sentence(withLabels(message)) + (message.includes("--gap") ? " “Gap” is in Design, under Download and Solids." : "");

/** Why a change was refused, without the change itself as the command line would type it. */
export const reasonOf = ({ message, advice }) => (advice?.[0]?.reason ?? message).replace(/^--\w+( \S+)?: /, "");

/** Return the problem to show for a change that was refused and taken back. */
export const notDone = (refusal) => ({ message: `Not done: ${reasonOf(refusal)}` });
