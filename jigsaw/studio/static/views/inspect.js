// Inspect: anyone's cut file, with its faults marked.
import { Latest, ask, request, upload } from "../parts/api.js";
import { button, capitalized, fact, fileButton, fill, h, number, onFileDropped, s, save } from "../parts/dom.js";
import { Form, row, section } from "../parts/form.js";
import { Stage } from "../parts/stage.js";
import { Values, design } from "../parts/state.js";
import { verdictFacts } from "../parts/verdict.js";
import { Viewport } from "../parts/viewport.js";

const KINDS = ".svg,.svgz,.dxf,.json,.stl,.glb,.obj,.3mf";
// Each finding: its name, whether it makes a puzzle unsound, and what it means.
const FINDINGS = {
  crossings: ["Crossings", true, "Cuts that meet away from a junction."],
  weak_pieces: ["Weak pieces", true, "Thinner somewhere than the least wall."],
  unheld_pieces: ["Unheld pieces", true, "No joint locks them in."],
  loose_joints: ["Loose joints", false, "They slide apart once the kerf is gone."],
  false_fits: ["False fits", false, "Pairs of joints that pass for each other."],
  double_cut_mm: ["Cut twice, mm", false, "Lines that a laser would follow again."],
};
const MOST_FAULTS_LISTED = 20;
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
      report.notes.map((note) => h("li", capitalized(note))),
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

  function check(file, delay) {
    stage.mark("working", "Checking…");
    const question = async (signal) => {
      if (file) {
        const uploaded = await upload("file", await file(), "file");
        if (signal.aborted) return null;
        name.textContent = (held = uploaded).name;
      }
      return ask("inspect", { file: held.key, ...limits.options }, signal);
    };
    questions.ask(
      question,
      show,
      (error) => {
        if (!form.has(error.option)) error.option = "file";
        if (error.option === "file") clear();
        form.blame(error);
        stage.mark("refused");
      },
      delay,
    );
  }

  function take(file) {
    [held, name.textContent] = [null, ""];
    viewport.reset();
    check(async () => file);
  }

  // The saved puzzle, which brings the wall and kerf that it was made for.
  const ownDesign = async () =>
    new File([await (await request("download", { ...design.order(), format: "json" })).blob()], "puzzle.json");
  const choose = row(
    fileButton("Choose a file…", KINDS, take, "primary"),
    button("Use my design", () => check(ownDesign)),
  );
  const node = stage.view("Inspect", "Find a cut file's faults before the laser does.", [
    section(null, form.custom("file", [choose, name])),
    results,
    section(
      "Held to",
      row(form.text("min_wall", { label: "Wall" }), form.text("kerf"), form.text("fit_tolerance", { label: "Fit" })),
      row(keep),
    ),
  ]);
  clear();
  onFileDropped(node, take);
  limits.watch(() => held && check(null, TYPING_MS));
  return { node };
}

const finding = (title, amount, text, tone) =>
  h("li", { "data-tone": tone }, h("div.spread", h("strong", title), h("b", amount)), h("p.hint", text));

const cutFindings = (report) =>
  Object.entries(FINDINGS).map(([key, [title, fails, text]]) => {
    const amount = report[key] ?? null;
    return amount === null
      ? finding(title, "not measured", text)
      : finding(title, number(amount), text, amount ? (fails ? "bad" : "warn") : "good");
  });

function meshFindings({ faults }) {
  const listed = Object.entries(faults)
    .slice(0, MOST_FAULTS_LISTED)
    .map(([piece, fault]) => finding(piece, "", capitalized(fault), "bad"));
  return [
    finding(
      "Faulty solids",
      number(Object.keys(faults).length),
      "Open, or inside out. A mesh has no cut lines to mark.",
      listed.length ? "bad" : "good",
    ),
    listed,
  ];
}

const meshFacts = (report) => [
  fact("Proper solids", `${number(report.solids)} of ${number(report.pieces)}`),
  fact("Triangles", number(report.triangles)),
  fact("Size", `${[...report.size_mm, report.thickness_mm].map((side) => number(side, 1)).join(" × ")} mm`),
];
