// What a chosen or dropped file does to the design: a picture, a saved puzzle, or a map whose regions become pieces.
import { ask, upload } from "../parts/api.js";
import { PURPOSES, design, valueOf } from "../parts/state.js";

/** Resolves to a function that makes the change, so that a file which a later one overtook changes nothing. */
export async function readFile(file) {
  if (/\.json$/i.test(file.name)) return readSaved(file);
  if (/\.(svgz?|dxf)$/i.test(file.name)) return readMap(file);
  const picture = await upload("picture", file, "picture", true);
  return () => design.setPicture(picture);
}

export async function readMap(file) {
  const map = await upload("file", file, "cut", true);
  return () => design.set({ cut: valueOf(map), pieces: null, grid: null });
}

async function readSaved(file) {
  const saved = await upload("file", file, "picture", true);
  const {
    options,
    picture: within,
    missing,
  } = await ask("saved", { file: saved.key }).catch((error) => {
    throw Object.assign(error, { option: "picture" });
  });
  const bytes = within && Uint8Array.from(atob(within.base64), (character) => character.charCodeAt(0));
  const picture = within && (await upload("picture", new File([bytes], within.name), "picture", true));
  const purpose = options.kerf ? "laser" : options.gap > 0 ? "printer" : design.purpose;
  return () => design.change({ options, picture, purpose, saved: { ...saved, missing }, edits: [] });
}

/** What the user should know about where the cut comes from. */
export function provenance() {
  if (design.leftEditsBehind) return "The puzzle was cut anew, without its edits. Undo brings the edited one back.";
  if (!design.isKept) return "This browser keeps nothing, so download the saved puzzle before you close the tab.";
  const { saved, purpose } = design;
  if (saved) {
    const without = saved.missing.length ? `, without ${saved.missing.join(", ")}` : "";
    return `This is the cut of ${saved.name}. Changing an option cuts the puzzle anew${without}.`;
  }
  const { preset } = PURPOSES[purpose];
  return design.isEdited && preset && !design.presets.includes(preset)
    ? "The edited cut keeps the walls and gaps that it was made with."
    : "";
}
