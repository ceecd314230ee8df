// The panel of Design. What most people need is in sight, and the rest is folded.
import { askPatiently, catalog } from "../parts/api.js";
import { button, toggle } from "../parts/buttons.js";
import { styleField, tabSliders } from "../parts/connectors.js";
import { fill, h, newId, s } from "../parts/dom.js";
import { fileButton } from "../parts/files.js";
import { fold, row, section } from "../parts/form.js";
import { design } from "../parts/state.js";
import { PURPOSES, fresh, newSeed } from "../parts/step.js";
import { capitalized } from "../parts/text.js";
import { fileNameOf } from "../parts/uploads.js";
import { facesField, pictureField } from "./design-picture.js";
import { whimsyControls } from "./design-whimsies.js";

const COUNTS = [
  4, 6, 9, 12, 16, 20, 24, 35, 48, 60, 80, 96, 120, 150, 200, 250, 300, 400, 500, 750, 1000, 1500, 2000, 3000, 5000,
];
const FORGET = "Forget this design, its history and the files that you gave it? That cannot be undone.";

/** `actions` has takeFile, takeMap, takeModel and frame. */
export function controls(form, figures, inscriptions, actions) {
  const reseed = button("Re-randomize", () => design.set({ seed: newSeed() }));
  const inGroup = (group) => form.remaining((spec) => spec.cuts && spec.group === group);
  const growth = form.slider("growth", { max: 1, step: 0.05 });
  const styles = section(null, styleField(form));
  const showSuitable = () => (growth.hidden = !(styles.hidden = design.options.cut === "grown"));
  design.watch(showSuitable);
  showSuitable();
  return [
    section(null, pictureField(form, actions), purposeField(form)),
    section(
      null,
      form.slider("pieces", { stops: COUNTS, clears: "grid" }),
      form.text("size", { label: ["Size", h("span.unit", " mm, cm or in")] }),
      cutField(form, actions.takeMap),
      modelField(form, actions.takeModel),
      growth,
      form.slider("jiggle", { max: 0.3, usual: 0.07 }),
      form.text("seed", { placeholder: "", beside: reseed }),
    ),
    styles,
    fold("Whimsies and outline", whimsyControls(form, figures)),
    fold("Inscriptions", inscriptions.controls()),
    fold(
      "Tabs",
      form.slider("variation", { max: 1, step: 0.05 }),
      tabSliders(form),
      moreStyles(form),
      inGroup("connectors"),
    ),
    fold("Layout", form.text("grid", { clears: "pieces", hint: catalog.options.grid.help }), inGroup("layout")),
    fold("Picture", facesField(form, "avoid"), inGroup("picture")),
    fold("Guarantees", childrenField(form), inGroup("guarantees")),
    fold(
      "Color lines and tricks",
      form.toggle("color_line", { hint: catalog.options.color_line.help, impliedBy: "color_strength" }),
      form.remaining((spec) => spec.cuts),
    ),
    section(
      null,
      button("Reset options", () => design.reset(), "quiet"),
      button("Forget design and files", () => confirm(FORGET) && design.forget(), "quiet"),
    ),
  ];
}

export const purposeField = (form) =>
  form.choice(
    "preset",
    Object.entries(PURPOSES).map(([name, { title }]) => [name, title]),
    { read: () => design.purpose, write: (purpose) => design.setPurpose(purpose) },
  );

function childrenField(form) {
  const others = () => design.listed("preset").filter((name) => name !== "kids");
  const set = (isOn) => design.set({ preset: [...others(), ...(isOn ? ["kids"] : [])] });
  const node = toggle("Large pieces for children", set);
  return form.custom("children", node, () => (node.control.checked = design.isForChildren));
}

function cutField(form, takeMap) {
  const paths = Object.fromEntries(catalog.options.cut.choices.map((name) => [name, s("path")]));
  const draw = ([name, { path, about }]) => {
    paths[name].setAttribute("d", path);
    paths[name].closest("label").title = capitalized(about);
  };
  askPatiently("tilings").then(
    (icons) => Object.entries(icons).forEach(draw),
    (error) => form.blame(error),
  );
  const tiles = Object.entries(paths).map(([name, path]) => [
    name,
    [s("svg.tiling", { viewBox: "-2 -2 64 64", "aria-hidden": "true" }, path), capitalized(name)],
  ]);
  // A map brings its own count of pieces, and a tiling needs one.
  const write = (cut) =>
    design.set({ cut, ...(!design.options.pieces && !design.options.grid && { pieces: fresh().options.pieces }) });
  const name = h("span.file-name");
  const show = () => fill(name, fileNameOf(design.options.cut, "cut"));
  const map = form.custom(
    "map",
    h(
      "div.spread",
      fileButton("Regions of a map…", ".svg,.dxf,.geojson,.topojson,.json", takeMap, { kind: "quiet" }),
      name,
    ),
    show,
  );
  const names = form.toggle("engrave_names", { label: "Engrave the regions' names" });
  const showNames = () => (names.hidden = !fileNameOf(design.options.cut, "cut") && !design.options.engrave_names);
  design.watch(showNames);
  showNames();
  return [form.choice("cut", tiles, { kind: "tiles", write }), map, names];
}

function modelField(form, takeModel) {
  const name = h("span.file-name");
  // A saved puzzle has its model's footprint and size as options of their own.
  const remove = button("Remove", () => design.set({ model: null, outline: null, size: null }), "quiet");
  const show = (value) => {
    fill(name, fileNameOf(value, "model"));
    remove.hidden = !value;
  };
  const choose = fileButton("A 3D model…", ".stl,.3mf,.obj,.glb", takeModel, { kind: "quiet" });
  return form.custom("model", h("div.spread", choose, name, remove), show);
}

/** The tiles choose the first style. This adds a second, or replaces it with a drawing. */
function moreStyles(form) {
  const styles = () => [design.options.style ?? "classic"].flat();
  const mix = () => design.set({ style: [styles()[0], second.value].filter(Boolean) });
  const names = Object.keys(catalog.styles).map((name) => h("option", { value: name }, capitalized(name)));
  const second = h("select", { id: newId(), onchange: mix }, h("option", { value: "" }, "No second style"), names);
  const own = form.fileButton("style", "Your own…", ".svg", (style) => design.set({ style }));
  return form.custom(
    "second_style",
    [h("label", { for: second.id }, "Mix with"), row(second, own)],
    () => (second.value = styles()[1] ?? ""),
    "Your own connector is an SVG with one open path, from corner to corner.",
  );
}
