// The piece for a hole, as jigsaw replace writes it.
import { Latest, fetchFile } from "../parts/api.js";
import { button, fill, h, newId, save } from "../parts/dom.js";
import { row, section } from "../parts/form.js";
import { fileNameOf } from "../parts/state.js";
import { box } from "./box-state.js";

const FORMATS = { svg: "SVG", dxf: "DXF", pdf: "PDF", stl: "STL", "3mf": "3MF", print: "Picture to glue on" };
const SIDES = { backs: "Backs", fronts: "Picture sides" };
const SOLID = ["stl", "3mf"];
const LEAD = "From photos of all the loose pieces, or from one of the hole in the finished puzzle with paper under it.";
const SCALE = "For the true size, give one of these, or lay a bank card in a photo. A scan states its own.";

/** Returns {node, offer, choose}: the section, a function that takes the holes, and one that picks a hole by its label. */
export function spareSection(form) {
  const [notes, lid, downloads] = [h("ul.notes", { "aria-live": "polite" }), h("span.file-name"), new Latest()];
  const hole = h("select", { id: newId() });
  const holeField = form.custom("hole", [h("label", { for: hole.id }, "Hole"), hole]);
  const chooseLid = form.fileButton("picture", "The box's picture…", "image/*", (picture) => box.set({ picture }));
  const fields = {
    kerf: form.text("kerf", { placeholder: "0" }),
    thickness: form.text("thickness"),
    picture: form.custom("picture", row(chooseLid, lid), (value) => fill(lid, fileNameOf(value))),
  };
  const format = () => box.options.format ?? "svg";
  const suits = (name) => name === (format() === "print" ? "picture" : SOLID.includes(format()) ? "thickness" : "kerf");

  function working(isBusy) {
    start.textContent = isBusy ? "Writing…" : "Download the piece";
    start.ariaBusy = String(isBusy);
  }

  function download() {
    const { picture, kerf, thickness, ...options } = box.options;
    // There is no default, since a wrong one would give the mirror image of the piece.
    if (!options.shown) return form.blame({ option: "shown", message: "say which side the photos show" });
    const suited = Object.entries({ picture: picture?.split(":")[1], kerf, thickness }).filter(([name]) => suits(name));
    const body = { ...options, ...Object.fromEntries(suited), ...box.order(), hole: hole.value, format: format() };
    const show = (messages) => {
      working(false);
      fill(
        notes,
        messages.map((message) => h("li", form.explanation({ message }))),
      );
    };
    const deliver = ({ name, blob, notes: remarks }) => {
      save(blob, name);
      show([`Wrote ${name}, picture side up.`, ...remarks]);
    };
    const refused = (error) => {
      show([]);
      form.blame({ ...error, message: error.message, option: form.has(error.option) ? error.option : "spare" });
    };
    working(true);
    form.blame(null);
    return downloads.ask((signal) => fetchFile("spare", body, signal), deliver, refused);
  }

  const start = button("Download the piece", download, "primary");
  const node = section(
    "A new piece",
    h("p.hint", LEAD),
    holeField,
    form.choice("shown", Object.entries(SIDES), { label: "The photos show" }),
    row(form.text("size", { label: "Puzzle size", placeholder: "50x35cm" }), form.text("dpi", { label: "Or dpi" })),
    h("p.hint", SCALE),
    row(form.select("format", Object.entries(FORMATS), { usual: "svg" }), fields.kerf, fields.thickness),
    fields.picture,
    form.custom("spare", row(start)),
    notes,
  );
  const follow = () => {
    for (const [name, field] of Object.entries(fields)) field.hidden = !suits(name);
    node.hidden = !box.photos.length;
    if (node.hidden) fill(notes);
  };
  box.watch(follow);
  follow();
  return {
    node,
    offer(holes) {
      const choice = ({ label, description }) => h("option", { value: label }, `${label}: ${description}`);
      fill(hole, h("option", { value: "" }, "Every hole"), holes.map(choice));
      holeField.hidden = holes.length < 2;
    },
    choose(label) {
      hole.value = label;
      start.focus();
    },
  };
}
