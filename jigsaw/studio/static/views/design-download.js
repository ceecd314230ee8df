// Download the design in any format, or take the command that writes the same bytes.
import { Latest, ask, catalog, request } from "../parts/api.js";
import { button, capitalized, copyButton, count, fill, h, newId, number, save, sentence } from "../parts/dom.js";
import { Form, fold, withLabels } from "../parts/form.js";
import { SAMPLE, Values, design } from "../parts/state.js";

const FORMATS = {
  svg: ["SVG", "Laser cut lines"],
  dxf: ["DXF", "CAD and CNC"],
  pdf: ["PDF", "Cut lines, true size"],
  png: ["PNG", "Preview picture"],
  stl: ["STL", "3D printing"],
  "3mf": ["3MF", "3D printing"],
  glb: ["GLB", "Textured, for games"],
  obj: ["OBJ", "Textured meshes"],
  html: ["Page", "To play in a browser"],
  json: ["JSON", "The saved puzzle"],
  sprites: ["Sprites", "A PNG a piece"],
  atlas: ["Atlas", "Phaser and PixiJS"],
  print: ["Print", "Picture to glue on"],
  paper: ["Paper", "For scissors"],
  stl_pieces: ["STL pieces", "A file a piece"],
};
const ENGRAVED = ["svg", "dxf", "pdf", "stl", "3mf", "stl_pieces"];
const LINES_LEFT_OUT = "The preview shows inner lines of figures that this file will leave out: --engrave adds them.";
const GROUPS = { output: "Arrangement", solids: "Solids", laser: "Laser", paper: "Paper", game: "Games" };

export function downloadDialog() {
  const problem = h("p.error", { role: "alert" });
  const form = new Form(design, (error) => fill(problem, error && sentence(withLabels(error.message))));
  const format = new Values({ format: "svg" });
  const [command, needs, remarks] = [
    h("code.command", { tabindex: 0 }),
    h("p.hint"),
    h("ul.notes", { "aria-live": "polite" }),
  ];
  const leftOut = h("p.hint", { hidden: true }, withLabels(LINES_LEFT_OUT));
  let hasInnerLines = false;
  const [commands, downloads] = [new Latest(), new Latest()];
  const body = () => ({ ...design.order(design.options), ...format.options });
  const copy = copyButton("Copy command", () => command.textContent);

  function showCommand({ command: text, files }) {
    const sample =
      design.picture?.key === SAMPLE.key &&
      h("a", { href: design.pictureAddress, download: SAMPLE.name }, "Save the sample");
    command.textContent = text;
    copy.disabled = false;
    fill(needs, files.length > 0 && `Run it in a folder that holds ${files.join(", ")}. `, sample);
    form.blame(null);
  }

  function warnOfLines() {
    const { engrave, inscribe } = design.options;
    leftOut.hidden = !hasInnerLines || Boolean(engrave || inscribe) || !ENGRAVED.includes(format.options.format);
  }

  function update() {
    warnOfLines();
    if (!node.open) return;
    copy.disabled = true;
    fill(remarks);
    fill(command);
    commands.ask(
      (signal) => ask("command", body(), signal),
      showCommand,
      (error) => form.blame(error),
    );
  }

  function working(busy) {
    start.textContent = busy ? "Writing…" : "Download";
    start.ariaBusy = String(busy);
  }

  async function fetchFile(signal) {
    const response = await request("download", body(), signal);
    const [, name] = response.headers.get("Content-Disposition").match(/filename="?([^";]+)/);
    return { name, blob: await response.blob(), ...JSON.parse(response.headers.get("X-Remarks")) };
  }

  function deliver({ name, blob, notes, sheets, cut_time_s: seconds }) {
    const kind = format.options.format;
    const packed = sheets ? `, on ${count(sheets, ["stl", "3mf"].includes(kind) ? "plate" : "sheet")}` : "";
    const time = seconds && ["svg", "dxf", "pdf"].includes(kind) ? ` Cutting takes about ${number(seconds / 60, 1)} minutes.` : "";
    working(false);
    leftOut.hidden = true; // the notes say it now
    save(blob, name);
    fill(
      remarks,
      [`Wrote ${name}${packed}.${time}`, ...notes].map((note) => h("li", capitalized(withLabels(note)))),
    );
  }

  const start = button(
    "Download",
    () => {
      working(true);
      form.blame(null);
      downloads.ask(fetchFile, deliver, (error) => {
        working(false);
        form.blame(error);
      });
    },
    "primary",
  );

  const kinds = [...new Set([...Object.keys(FORMATS), ...catalog.formats])].filter((kind) =>
    catalog.formats.includes(kind),
  );
  const tiles = kinds.map((kind) => [
    kind,
    [h("strong", FORMATS[kind]?.[0] ?? kind), " ", h("small", FORMATS[kind]?.[1])],
  ]);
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
    h("div.scroll", new Form(format, () => {}).choice("format", tiles, { kind: "formats" }), folds),
    h(
      "footer",
      h("p.label", "The same file from the command line"),
      command,
      needs,
      leftOut,
      remarks,
      problem,
      h("div.actions", copy, start),
    ),
  );
  node.addEventListener("close", () => {
    downloads.cancel();
    working(false);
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
