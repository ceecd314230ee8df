// Inspect: anyone's cut file, with its faults marked.
import { Latest, ask, request, upload } from "../parts/api.js";
import { button, fact, fileButton, fill, h, onFileDropped, s, save } from "../parts/dom.js";
import { Form, row, section } from "../parts/form.js";
import { Stage } from "../parts/stage.js";
import { design } from "../parts/state.js";
import { Values } from "../parts/values.js";
import { verdictFacts } from "../parts/verdict.js";
import { Viewport } from "../parts/viewport.js";
import { cutFindings, meshFacts, meshFindings } from "./inspect-findings.js";

const KINDS = ".svg,.svgz,.dxf,.json,.stl,.glb,.obj,.3mf";
const OF_THE_FILE = ["size", "cut_color", "cut_layer"];
const TYPING_MS = 300;

export function create() {
  const viewport = new Viewport("The file, with its faults marked");
  const empty = h(
    "div.empty",
    h("h2", "Drop a cut file here"),
    h("p", "An SVG or DXF from any program, a saved puzzle, or a mesh."),
  );
  const stage = new Stage(viewport.nodes, empty);
  const limits = new Values({});
  const form = new Form(limits, stage.problem);
  const [name, findings, notes] = [h("span.file-name"), h("ul.findings"), h("ul.notes")];
  const results = section("Findings", findings, notes);
  const questions = new Latest();
  const keep = button("Download marked SVG", () => save(drawing, "marked.svg"));
  let [held, drawing, address] = [null, null, null];

  function draw(text) {
    URL.revokeObjectURL(address);
    drawing = text && new Blob([text], { type: "image/svg+xml" });
    for (const part of [...viewport.nodes, keep]) part.toggleAttribute("hidden", !text);
    empty.hidden = Boolean(text);
    if (!text) return;
    // As an image, in which a browser runs no script and fetches nothing.
    const [width, height] = text
      .match(/viewBox="([^"]+)"/)[1]
      .split(" ")
      .slice(2)
      .map(Number);
    fill(viewport.world, s("image", { href: (address = URL.createObjectURL(drawing)), width, height }));
    viewport.frame([0, 0, width, height]);
  }

  function show({ report, drawing: text }) {
    draw(text);
    results.hidden = false;
    fill(findings, "faults" in report ? meshFindings(report) : cutFindings(report));
    fill(
      notes,
      report.notes.map((message) => h("li", form.explanation({ message }))),
    );
    fill(
      stage.facts,
      fact("Verdict", report.sound ? "Sound" : "Not sound", null, report.sound ? "good" : "bad"),
      "faults" in report ? meshFacts(report) : verdictFacts(report),
    );
    form.imply({ min_wall: report.min_wall_mm, kerf: report.kerf_mm, fit_tolerance: report.fit_tolerance_mm });
    form.blame(null);
    stage.mark("ready");
  }

  function clear() {
    draw(null);
    fill(stage.facts);
    results.hidden = true;
  }

  /** Nothing of an earlier verdict stays on show, since it may be of another file or other limits. */
  function check(delay) {
    clear();
    empty.hidden = true;
    stage.mark("working", "Checking…");
    const question = async (signal) => ask("inspect", { file: (await held).key, ...limits.options }, signal);
    const refused = (error) => {
      empty.hidden = false;
      form.blame(Object.assign(error, { option: form.has(error.option) ? error.option : "file" }));
      stage.mark("refused");
    };
    questions.ask(question, show, refused, delay);
  }

  /** `file` is a File, or a promise of one. Its upload goes on even if the limits change meanwhile. */
  function take(file) {
    held = Promise.resolve(file).then((ready) => upload("file", ready, "file"));
    name.textContent = file.name ?? "Your design";
    viewport.reset();
    // The size, colors and layers of one file say nothing of the next.
    limits.set(Object.fromEntries(OF_THE_FILE.map((option) => [option, null])));
    check();
  }

  // The saved puzzle, which brings the wall and kerf that it was made for.
  const ownDesign = async () =>
    new File([await (await request("download", { ...(await design.keptOrder()), format: "json" })).blob()], "puzzle.json");
  const choose = row(
    fileButton("Choose a file…", KINDS, take, "primary"),
    button("Use my design", () => take(ownDesign())),
  );
  const node = stage.view("Inspect", "Find a cut file's faults before the laser does.", [
    section(null, form.custom("file", [choose, name])),
    results,
    section("Held to", row(form.text("min_wall"), form.text("kerf"), form.text("fit_tolerance")), row(keep)),
    section(
      "Reading an SVG or DXF",
      form.text("size", { hint: "The true size of the puzzle, if the file gives a wrong one or none." }),
      row(form.text("cut_color", { placeholder: "all" }), form.text("cut_layer", { placeholder: "all" })),
      h("p.hint", "Only lines of these colors, or on these layers, are cuts. Part several with commas."),
    ),
  ]);
  clear();
  onFileDropped(node, ([file]) => take(file));
  limits.watch(() => held && check(TYPING_MS));
  return { node };
}
