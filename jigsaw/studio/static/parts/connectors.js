// What Design and Tab both offer for a connector: its style, as tiles that the library draws, and its sizes.
import { catalog } from "./api.js";
import { s } from "./dom.js";
import { capitalized } from "./text.js";

const tile = ([name, { path, about }]) => [
  name,
  [
    s("svg", { viewBox: "0 -7 20 12", "aria-hidden": "true" }, s("title", about), s("path", { d: path })),
    capitalized(name),
  ],
];

export const styleField = (form) =>
  form.choice("style", Object.entries(catalog.styles).map(tile), { kind: "tiles", usual: "classic" });

export const TAB_SLIDERS = {
  neck: { min: 0.04, max: 0.45 },
  head: { min: 0.08, max: 0.6 },
  tab_size: { min: 0.08, max: 0.4 },
  concavity: { max: 0.14 },
};

export const tabSliders = (form) => Object.entries(TAB_SLIDERS).map(([name, limits]) => form.slider(name, limits));
