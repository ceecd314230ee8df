// What a chosen or dropped file does to the design: a picture, a saved puzzle, a map or a 3D model.
import { ask } from "../parts/api.js";
import { design } from "../parts/state.js";
import { keepCut, upload, uploadValue } from "../parts/uploads.js";
import { merged } from "../parts/values.js";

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
  return () => design.set({ cut: uploadValue(map), pieces: null, grid: null });
}

/** A model brings its own outline and size, shows no picture, and is for a printer. */
export async function readModel(file) {
  const model = await upload("file", file, "model", true);
  const { seed, style } = design.options;
  const options = { model: uploadValue(model), pieces: "12", preset: ["print3d"], seed, style };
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
    else options[use].push(uploadValue(await upload("file", within, "picture", true)));
  }
  const { key, picture_bytes } = answer.cut;
  const cut = { key, kept: null, picture_bytes, origin: "file", name: held.name, missing };
  return () => design.replace({ options: merged(options, {}), picture, cut });
}
