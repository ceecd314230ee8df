// Inspect: anyone's cut file, with its faults marked.
import { ask, fetchFile } from "../parts/api.js";
import { button } from "../parts/buttons.js";
import { fill, h, s } from "../parts/dom.js";
import { fileButton, onFileDropped, save } from "../parts/files.js";
import { Form, row, section } from "../parts/form.js";
import { Latest, TYPING_MS } from "../parts/questions.js";
import { Stage, fact } from "../parts/stage.js";
import { design } from "../parts/state.js";
import { upload } from "../parts/uploads.js";
import { Values } from "../parts/values.js";
import { verdictFacts } from "../parts/verdict.js";
import { Viewport } from "../parts/viewport.js";
import { cutFindings, meshFacts, meshFindings } from "./inspect-findings.js";

const KINDS = ".svg,.svgz,.dxf,.json,.stl,.glb,.obj,.3mf";
const OF_THE_FILE = ["size", "cut_color", "cut_layer"];
const MOST_FILES = 20;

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
  const [list, findings, notes] = [h("div.inspected"), h("ul.findings"), h("ul.notes")];
  const [questions, others] = [new Latest(), new Latest()];
  const keep = button("Download marked SVG", () => save(drawing, "marked.svg"));
  const results = section("Findings", findings, notes, row(keep));
  let [drawing, address] = [null, null];
  let [files, chosen] = [[], null]; // each {held, reading, node}: a promise of its upload, and how it is read

  function draw(text) {
    URL.revokeObjectURL(address);
    drawing = text && new Blob([text], { type: "image/svg+xml" });
    viewport.setShown(Boolean(text));
    [keep.hidden, empty.hidden] = [!text, Boolean(text)];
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
    for (const part of [results, stage.facts]) part.style.minHeight = "";
    results.hidden = false;
    fill(findings, "faults" in report ? meshFindings(report) : cutFindings(report));
    fill(notes, form.notes(report.notes));
    fill(
      stage.facts,
      fact("Verdict", report.sound ? "Sound" : "Not sound", null, report.sound ? "good" : "bad"),
      "faults" in report ? meshFacts(report) : verdictFacts(report),
    );
    form.imply({ min_wall: report.min_wall_mm, kerf: report.kerf_mm, fit_tolerance: report.fit_tolerance_mm });
    form.blame(null);
    stage.mark("ready");
  }

  /** The room of what is cleared is kept, so that no field moves while it is typed in. */
  function clear() {
    draw(null);
    for (const part of [results, stage.facts]) part.style.minHeight = `${part.getBoundingClientRect().height}px`;
    for (const part of [stage.facts, findings, notes]) fill(part);
  }

  function markFile(file, text, tone) {
    fill(file.node.lastChild, files.length > 1 && text).dataset.tone = tone;
  }

  /** The size, colors and layers that are typed are those of the file on show. */
  async function verdictOf(file, signal) {
    const options = { ...limits.options, ...(file !== chosen && file.reading) };
    markFile(file, "Checking…");
    try {
      const answer = await ask("inspect", { file: (await file.held).key, ...options }, signal);
      markFile(file, ...(answer.report.sound ? ["Sound", "good"] : ["Not sound", "bad"]));
      return answer;
    } catch (error) {
      if (!signal.aborted) markFile(file, "Not read", "bad");
      throw error;
    }
  }

  async function checkOthers(signal) {
    for (const file of files) if (file !== chosen && !signal.aborted) await verdictOf(file, signal).catch(() => {});
  }

  /** Nothing of an earlier verdict stays on show, since it may be of another file or other limits. */
  function check(delay) {
    clear();
    others.cancel();
    empty.hidden = true;
    for (const file of files) markFile(file, "");
    stage.mark("working", "Checking…");
    const refused = (error) => {
      empty.hidden = false;
      form.blame(Object.assign(error, { option: form.has(error.option) ? error.option : "file" }));
      stage.mark("refused");
    };
    const then = (act) => (outcome) => {
      act(outcome);
      others.ask(checkOthers, () => {});
    };
    questions.ask((signal) => verdictOf(chosen, signal), then(show), then(refused), delay);
  }

  function choose(file) {
    if (chosen) chosen.reading = Object.fromEntries(OF_THE_FILE.map((name) => [name, limits.options[name] ?? ""]));
    chosen = file;
    for (const each of files) each.node.ariaPressed = String(each === file);
    viewport.reset();
    limits.set(file.reading);
    check();
  }

  /** Each is a File, or a promise of one. They are sent in turn, even if the limits change meanwhile. */
  function take(...given) {
    if (given.length > MOST_FILES) return form.blame({ option: "file", message: `give up to ${MOST_FILES} files` });
    let turn = Promise.resolve();
    files = given.map((source) => {
      const held = turn.then(async () => upload("file", await source, "file"));
      turn = held.catch(() => {});
      const file = { held, reading: Object.fromEntries(OF_THE_FILE.map((name) => [name, ""])) };
      file.node = button([h("span.file-name", source.name ?? "Your design"), h("b")], () => choose(file));
      return file;
    });
    fill(
      list,
      files.map((file) => file.node),
    );
    return choose(files[0]);
  }

  // The saved puzzle, which brings the wall and kerf that it was made for.
  async function ownDesign() {
    const { name, blob } = await fetchFile("download", { ...(await design.keptOrder()), format: "json" });
    return new File([blob], name);
  }

  const chooser = fileButton("Choose a file…", KINDS, take, { kind: "primary", multiple: true });
  const sources = row(
    chooser,
    button("Use my design", () => take(ownDesign())),
  );
  const node = stage.view("Inspect", "Find a cut file's faults before the laser does.", [
    section(null, form.custom("file", [sources, list])),
    section("Held to", row(form.text("min_wall"), form.text("kerf"), form.text("fit_tolerance"))),
    results,
    section(
      "Reading an SVG or DXF",
      form.text("size", { hint: "The true size of the puzzle, if the file gives a wrong one or none." }),
      row(form.text("cut_color", { placeholder: "all" }), form.text("cut_layer", { placeholder: "all" })),
      h("p.hint", "Only lines of these colors, or on these layers, are cuts. Part several with commas."),
    ),
  ]);
  draw(null);
  results.hidden = true;
  onFileDropped(node, take);
  limits.watch(() => chosen && check(TYPING_MS));
  return { node, enter: () => node.dataset.state === "refused" && check() };
}
