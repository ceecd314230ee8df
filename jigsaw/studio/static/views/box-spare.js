// The piece for a hole, as jigsaw replace writes it.
import { fetchFile } from "../parts/api.js";
import { downloadButton } from "../parts/buttons.js";
import { fill, h, newId } from "../parts/dom.js";
import { save } from "../parts/files.js";
import { row, section } from "../parts/form.js";
import { Latest } from "../parts/questions.js";
import { fileNameOf, keyOf } from "../parts/uploads.js";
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

  function download() {
    const { picture, kerf, thickness, ...options } = box.options;
    // There is no default, since a wrong one would give the mirror image of the piece.
    if (!options.shown) return form.blame({ option: "shown", message: "say which side the photos show" });
    const suited = Object.entries({ picture: keyOf(picture), kerf, thickness }).filter(([name]) => suits(name));
    const body = { ...options, ...Object.fromEntries(suited), ...box.order(), hole: hole.value, format: format() };
    const show = (messages) => {
      start.setBusy(false);
      fill(notes, form.notes(messages));
    };
    const deliver = ({ name, blob, notes: messages }) => {
      save(blob, name);
      show([`Wrote ${name}, picture side up.`, ...messages]);
    };
    const refused = (error) => {
      show([]);
      form.blame({ ...error, message: error.message, option: form.has(error.option) ? error.option : "spare" });
    };
    start.setBusy(true);
    form.blame(null);
    return downloads.ask((signal) => fetchFile("spare", body, signal), deliver, refused);
  }

  const start = downloadButton("Download the piece", download);
  const node = section(
    "A new piece",
    h("p.hint", LEAD),
    holeField,
    form.choice("shown", Object.entries(SIDES), { label: "The photos show" }),
    row(form.text("size", { label: "Puzzle size", placeholder: "50x35cm" }), form.text("dpi", { label: "Or dpi" })),
    h("p.hint", SCALE),
    row(form.select("format", Object.entries(FORMATS), { usual: "svg" }), fields.kerf, fields.thickness),
    fields.picture,
    form.custom("spare", row(start.node)),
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
      start.node.focus();
    },
  };
}
