// The fold of whimsies and the outline: the figures to choose from, and the options for those that the seed picks.
import { askPatiently, catalog } from "../parts/api.js";
import { toggle } from "../parts/buttons.js";
import { fill, h, newId, s } from "../parts/dom.js";
import { titleOf } from "../parts/figure.js";
import { row } from "../parts/form.js";
import { design } from "../parts/state.js";
import { capitalized } from "../parts/text.js";
import { wordsInput } from "./design-rows.js";

const SILHOUETTES = ".svg,.dxf,image/*";

export function whimsyControls(form, figures) {
  const [asVoid, apart] = [toggle("Add as an empty space"), toggle("A piece for each letter")];
  const add = (name) => figures.add(asVoid.control.checked ? "void" : "whimsy", name);
  const addWords = (words) => add(`${apart.control.checked ? "letters" : "text"}:${words}`);
  return [
    h("p.hint", "Add a figure, then drag it on the board, or focus it there and use the arrow keys."),
    gallery(form, add),
    row(wordsInput("Lettering", "A name", "Add", addWords), form.fileButton("whimsy", "File…", SILHOUETTES, add)),
    apart,
    asVoid,
    figures.controls(),
    outlineField(form),
    form.remaining((_, name) => ["whimsies", "theme", "whimsy_size", "letter_holes"].includes(name)),
  ];
}

function gallery(form, add) {
  const node = h("div.gallery", { role: "group", "aria-label": "Add a whimsy" });
  const icon = ([name, d]) =>
    h(
      "button",
      { type: "button", title: capitalized(name), "aria-label": `Add ${name}`, onclick: () => add(name) },
      s("svg", { viewBox: "-11 -11 22 22", "aria-hidden": "true" }, s("path", { d })),
    );
  askPatiently("figures").then(
    (icons) => fill(node, Object.entries(icons).map(icon)),
    (error) => form.blame(error),
  );
  return node;
}

function outlineField(form) {
  const input = h("select", { id: newId(), onchange: () => design.set({ outline: input.value }) });
  const show = (value) => {
    const names = new Set([...catalog.outlines, "picture", ...(value ? [value] : [])]);
    const choice = (name) =>
      h("option", { value: name }, name === "picture" ? "The picture's opaque part" : titleOf(name, "outline"));
    fill(input, h("option", { value: "" }, "Rectangle"), [...names].map(choice));
    input.value = value ?? "";
  };
  const file = form.fileButton("outline", "File…", SILHOUETTES, (outline) => design.set({ outline }));
  return form.custom("outline", [h("label", { for: input.id }, "Outline"), row(input, file)], show);
}
