// What a chosen or dropped file does to the design: a picture, a saved puzzle, a map or a 3D model.
import { ask, upload } from "../parts/api.js";
import { design, keepCut, valueOf } from "../parts/state.js";
import { merged } from "../parts/values.js";
import { labelOf, withLabels } from "../parts/words.js";

const REDRAWN =
  "The earlier release did not keep this design's cut, so it was drawn anew, with your options and edits. " +
  "From now on it stays as it is.";

/** Resolves to a function that makes the change, so that a file which a later one overtook changes nothing. */
export async function readFile(file) {
  if (/\.json(\.bak)?$/i.test(file.name)) return (await isMap(file)) ? readMap(file) : readSaved(file);
  if (/\.(svgz?|dxf|geojson|topojson)$/i.test(file.name)) return readMap(file);
  if (/\.(stl|3mf|obj|glb)$/i.test(file.name)) return readModel(file);
  const picture = await upload("picture", file, "picture", true);
  return () => design.setPicture(picture);
}

/** GeoJSON and TopoJSON often end in .json too. */
async function isMap(file) {
  try {
    return "type" in JSON.parse(await file.text());
  } catch {
    return false;
  }
}

export async function readMap(file) {
  const map = await upload("file", file, "cut", true);
  return () => design.set({ cut: valueOf(map), pieces: null, grid: null });
}

/** A model brings its own outline and size, shows no picture, and is for a printer. */
export async function readModel(file) {
  const model = await upload("file", file, "model", true);
  const { seed, style } = design.options;
  const options = { model: valueOf(model), pieces: "12", preset: ["print3d"], seed, style };
  return () => design.replace({ picture: null, options: merged(options, {}) });
}

async function readSaved(file) {
  const held = await upload("file", file, "picture");
  const answer = await ask("saved", { file: held.key }).catch((error) => {
    throw Object.assign(error, { option: "picture" });
  });
  await keepCut(answer);
  const { options, missing } = answer;
  let picture = null;
  for (const [use, name, base64] of answer.files) {
    const within = new File([Uint8Array.from(atob(base64), (character) => character.charCodeAt(0))], name);
    if (use === "picture") picture = await upload("picture", within, "picture", true);
    else options[use].push(valueOf(await upload("file", within, "picture", true)));
  }
  const { key, picture_bytes } = answer.cut;
  const cut = { key, kept: null, picture_bytes, origin: "file", name: held.name, missing };
  return () => design.replace({ options: merged(options, {}), picture, cut });
}

/** What the user should know about where the cut comes from. */
export function provenance() {
  const carriedOver = [...(design.wasRedrawn ? [REDRAWN] : []), ...design.leftOut.map(withLabels)];
  if (carriedOver.length) return carriedOver.join(" ");
  if (!design.isKept) return "This browser keeps nothing, so download the saved puzzle before you close the tab.";
  if (design.cut?.origin !== "file") return "";
  const { name, missing = [] } = design.cut;
  const without = missing.length ? `, without its ${missing.map((each) => `“${labelOf(each)}”`).join(" and ")}` : "";
  return `This is the cut of ${name}. Changing an option cuts the puzzle anew${without}.`;
}
