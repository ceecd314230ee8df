// Download the design for its purpose, or take the command that writes the same bytes.
import { ask, catalog, fetchFile } from "../parts/api.js";
import { button, copyButton, downloadButton } from "../parts/buttons.js";
import { fill, h, newId } from "../parts/dom.js";
import { save } from "../parts/files.js";
import { Form, fold } from "../parts/form.js";
import { withLabels } from "../parts/messages.js";
import { Latest } from "../parts/questions.js";
import { keptFile } from "../parts/shelf.js";
import { design } from "../parts/state.js";
import { SAMPLE } from "../parts/step.js";
import { capitalized, count, number } from "../parts/text.js";
import { Values } from "../parts/values.js";
import { purposeField } from "./design-controls.js";

/** Each format: its name, what it is, and the purpose that it serves, unless it serves all. A purpose's first is the usual. */
const FORMATS = {
  svg: ["SVG", "For most lasers", "laser"],
  dxf: ["DXF", "CAD and CNC", "laser"],
  pdf: ["PDF", "Cut lines, true size", "laser"],
  "3mf": ["3MF", "Parts and colors", "printer"],
  stl: ["STL", "One file", "printer"],
  stl_pieces: ["STL pieces", "A file a piece", "printer"],
  paper: ["Pages", "To print and cut", "paper"],
  glb: ["GLB", "Textured, in 3D", "game"],
  obj: ["OBJ", "Textured meshes", "game"],
  sprites: ["Sprites", "A PNG a piece", "game"],
  atlas: ["Atlas", "Phaser and PixiJS", "game"],
  html: ["HTML", "To play in a browser", "page"],
  json: ["Saved puzzle", "To open here again"],
  card: ["Card", "A page for the box"],
  png: ["PNG", "Preview picture"],
  jpg: ["JPEG", "Smaller preview"],
};
const TITLED = ["html", "card"];
const ENGRAVED = ["svg", "dxf", "pdf", "stl", "3mf", "stl_pieces"];
const LINES_LEFT_OUT = "The figures have inner lines that this file will leave out: --engrave adds them.";
const GROUPS = { output: "Arrangement", solids: "Solids", laser: "Laser", paper: "Paper", game: "Games" };

export function downloadDialog() {
  const problem = h("p.error", { role: "alert" });
  const form = new Form(design, (explanation) => fill(problem, explanation));
  const format = new Values({ with_print: "true" });
  const [command, needs, notes] = [
    h("code.command", { tabindex: 0 }),
    h("p.hint"),
    h("ul.notes", { "aria-live": "polite" }),
  ];
  const leftOut = h("p.hint", { hidden: true }, withLabels(LINES_LEFT_OUT));
  let hasInnerLines = false;
  const [commands, downloads] = [new Latest(), new Latest()];
  const canPrint = () => FORMATS[format.options.format]?.[2] === "laser" && Boolean(design.picture);
  const kinds = () => format.options.format + (canPrint() && format.options.with_print ? "+print" : "");
  const body = async (signal, asked = kinds()) => ({
    ...(await design.keptOrder(signal, true)),
    format: asked,
  });
  const copy = copyButton("Copy command", () => command.textContent);

  /** The sample, a painted zone and the saved puzzle of an edited cut are not yet on the user's disk. */
  function fileLink(name, key) {
    const saveDesign = async () => save((await written(null, "json")).blob, name);
    if (!key) return button(name, () => saveDesign().catch((error) => form.blame(error)), "quiet");
    if (key === SAMPLE.key) return h("a", { href: `/pictures/${key}`, download: name }, name);
    return button(name, () => keptFile(key).then((kept) => kept && save(kept.file, kept.name)), "quiet");
  }

  function showCommand({ command: text, files, keys }) {
    const links = files.map((name, index) => [" ", fileLink(name, keys[index])]);
    command.textContent = text;
    copy.disabled = false;
    fill(needs, files.length > 0 && ["Run it in a folder that holds:", links]);
    form.blame(null);
  }

  function warnOfLines() {
    const { engrave, inscribe } = design.options;
    leftOut.hidden = !hasInnerLines || Boolean(engrave || inscribe) || !ENGRAVED.includes(format.options.format);
  }

  function update() {
    followPurpose();
    warnOfLines();
    titleField.hidden = !TITLED.includes(format.options.format);
    form.imply({ title: format.options.format === "html" ? design.picture?.name.replace(/\.[^.]*$/, "") : "" });
    withPrint.hidden = !canPrint();
    if (!node.open) return;
    copy.disabled = true;
    fill(notes);
    fill(command);
    commands.ask(
      async (signal) => ask("command", await body(signal), signal),
      showCommand,
      (error) => form.blame(error),
    );
  }

  const written = async (signal, asked) => fetchFile("download", await body(signal, asked), signal);

  function deliver({ name, blob, notes: messages, sheets, cut_time_s: seconds }) {
    const kind = format.options.format;
    const packed = sheets ? `, on ${count(sheets, ["stl", "3mf"].includes(kind) ? "plate" : "sheet")}` : "";
    const time =
      seconds && ["svg", "dxf", "pdf"].includes(kind) ? ` Cutting takes about ${number(seconds / 60, 1)} minutes.` : "";
    start.setBusy(false);
    leftOut.hidden = true; // the notes say it now
    save(blob, name);
    fill(notes, form.notes([`Wrote ${name}${packed}.${time}`, ...messages]));
  }

  const start = downloadButton("Download", () => {
    start.setBusy(true);
    form.blame(null);
    downloads.ask(written, deliver, (error) => {
      start.setBusy(false);
      form.blame(error);
    });
  });

  const tiles = Object.entries(FORMATS).map(([kind, [name, about]]) => [
    kind,
    [h("strong", name), " ", h("small", about)],
  ]);
  const choices = new Form(format);
  const formats = choices.choice("format", tiles, { kind: "formats" });
  const titleField = form.text("title", { placeholder: "" });
  const withPrint = choices.toggle("with_print", {
    label: "With the picture to glue on",
    hint: "A PDF that matches the cut file, with the same marks and sheets. The two come as one zip.",
  });

  /** Offer the formats that suit the design's purpose, and choose the usual one if the purpose is new. */
  function followPurpose() {
    const suits = (kind) => !design.purpose || [undefined, design.purpose].includes(FORMATS[kind][2]);
    for (const input of formats.querySelectorAll("input")) input.parentNode.hidden = !suits(input.value);
    if (format.options.format && format.options.purpose === design.purpose) return;
    format.set({ purpose: design.purpose, format: Object.keys(FORMATS).find(suits) });
  }

  const groups = new Set(
    Object.values(catalog.options)
      .filter((spec) => !spec.cuts)
      .map((spec) => spec.group),
  );
  const folds = [...groups].map((group) =>
    fold(
      GROUPS[group] ?? capitalized(group),
      form.remaining((spec) => !spec.cuts && spec.group === group),
    ),
  );
  const title = h("h2", { id: newId() }, "Download");
  const node = h(
    "dialog",
    { "aria-labelledby": title.id },
    h(
      "header.spread",
      title,
      button("Close", () => node.close(), "quiet"),
    ),
    h(
      "div.scroll",
      h("section.choices", purposeField(form), formats, withPrint, titleField),
      folds,
      fold("The same from the command line", h("div", command, needs)),
    ),
    h("footer", leftOut, notes, problem, h("div.actions", copy, start.node)),
  );
  node.addEventListener("close", () => {
    downloads.cancel();
    start.setBusy(false);
  });
  design.watch(update);
  format.watch(update);
  return {
    node,
    setInnerLines(areShown) {
      hasInnerLines = areShown;
      warnOfLines();
    },
    open() {
      node.showModal();
      update();
    },
  };
}
