// Files that the server holds for the page, and the option values that stand for them.
import { Refusal, ask, catalog, fileNames } from "./api.js";
import { keepFile } from "./shelf.js";

/** Resolves to {key, name}. A refusal is laid at `option`. With `isKept`, the browser keeps a copy. */
export async function upload(kind, file, option, isKept = false) {
  if (file.size > catalog.largest_upload) {
    throw new Refusal(`${file.name} is over the studio's limit of ${catalog.largest_upload / 1e6} MB`, option);
  }
  const held = await ask(`uploads/${kind}?name=${encodeURIComponent(file.name)}`, file).catch((error) => {
    throw new Refusal(error.message, option);
  });
  fileNames[held.key] = held.name;
  if (isKept) await keepFile(held.key, kind, file);
  return held;
}

/** Keep the saved puzzle of an answer in the browser, with the titles of its artwork. */
export async function keepCut({ cut, titles }) {
  for (const [use, title] of Object.entries(titles)) fileNames[use] = title;
  await keepFile(cut.key, "file", new File([cut.saved], "cut.json"));
}

/** Return the option value that stands for an upload. */
export const uploadValue = ({ key }) => `upload:${key}`;

/** Return the key of the upload that an option value stands for, or else undefined. */
export const keyOf = (value) => value?.match(/^upload:(\w+)/)?.[1];

/** Return the name of the upload or the artwork that a value of this option stands for, or else undefined. */
export const fileNameOf = (value, option) => fileNames[keyOf(value)] ?? fileNames[`${option} ${value}`];
