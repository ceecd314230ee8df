// The library's messages in the page's own words, and the changes that they advise.
import { catalog, fileNames } from "./api.js";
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

const SETTINGS = /(?<=\b(?:use|try|or|is|mean|give) )(?:--[a-z-]+ \S+?(?=[,.:;?)]*(?: |$)) ?)+/g;
const OF_ONE_KIND = { pieces: "grid", grid: "pieces" };

function isValue(name, text) {
  const { choices, repeatable } = catalog.options[name] ?? {};
  return (
    name in catalog.options && (choices?.includes(text) || /^[\d.]/.test(text) || (repeatable && /@\d/.test(text)))
  );
}

/** A file that the library names, as the option value that stands for its upload. */
function withUploads(text) {
  const [key, name] = Object.entries(fileNames).findLast(([, each]) => text.startsWith(`${each}@`)) ?? [];
  return key ? `upload:${key}${text.slice(name.length)}` : text;
}

/** Each set of values that a message advises, as {label, changes}. */
export function adviceIn(message) {
  return (message.match(SETTINGS) ?? []).flatMap((settings) => {
    const pairs = [...settings.matchAll(/--(\S+) (\S+)/g)].map(([, word, text]) => [nameOf(word), text]);
    if (!pairs.every((pair) => isValue(...pair))) return [];
    const changes = {};
    for (const [name, text] of pairs) {
      if (name in OF_ONE_KIND) changes[OF_ONE_KIND[name]] = null;
      changes[name] = catalog.options[name].repeatable ? [...(changes[name] ?? []), withUploads(text)] : text;
    }
    const isOfFigures = pairs.some(([name]) => ["whimsy", "void"].includes(name));
    const said = pairs.map(([name, text]) => `${labelOf(name)} to ${text}`).join(" and ");
    return [{ label: isOfFigures ? "Resize the figures" : `Set ${said}`, changes }];
  });
}
