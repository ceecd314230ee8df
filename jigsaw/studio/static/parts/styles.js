// The connector styles as tiles, each drawn by the library.
import { catalog } from "./api.js";
import { capitalized, s } from "./dom.js";

export const styleTiles = () =>
  Object.entries(catalog.styles).map(([name, { path, about }]) => [
    name,
    [
      s("svg", { viewBox: "0 -7 20 12", "aria-hidden": "true" }, s("title", about), s("path", { d: path })),
      capitalized(name),
    ],
  ]);

export const TAB_SLIDERS = {
  neck: { min: 0.04, max: 0.45 },
  head: { min: 0.08, max: 0.6 },
  tab_size: { min: 0.08, max: 0.4 },
  concavity: { max: 0.14 },
};
