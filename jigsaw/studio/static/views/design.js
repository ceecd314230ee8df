// Design: the options, a preview that follows them, and the verdict.
import { Latest, ask, catalog, oneAtATime, upload } from "../parts/api.js";
import { button, capitalized, count, fileButton, fill, h, newId, number, onFileDropped } from "../parts/dom.js";
import { Form, fold, row, section, withLabels } from "../parts/form.js";
import { Stage } from "../parts/stage.js";
import { SAMPLE, design, newSeed } from "../parts/state.js";
import { TAB_SLIDERS, styleTiles } from "../parts/styles.js";
import { verdictFacts } from "../parts/verdict.js";
import { downloadDialog } from "./design-download.js";
import { Preview } from "./design-preview.js";
import { Figures } from "./design-whimsies.js";

const COUNTS = [
  4, 6, 9, 12, 16, 20, 24, 35, 48, 60, 80, 96, 120, 150, 200, 250, 300, 400, 500, 750, 1000, 1500, 2000, 3000, 5000,
];
const PRESETS = { laser: "Laser cutting", print3d: "3D printing", game: "A game", kids: "Children" };
const SETTLE_MS = 220;
const READING_MS = 6000;

export function create() {
  const preview = new Preview();
  const notes = h("details.remarked", { hidden: true });
  const stage = new Stage(preview.nodes, notes);
  const form = new Form(design, stage.problem);
  const figures = new Figures(form, preview);
  const dialog = downloadDialog();
  const proofs = new Latest();
  // Each change is a new version. A draft is shown only if it is newer than what is there, and a proof only if current.
  let [version, shown, question] = [0, 0, null];
  let drafting = null;
  let takenBack = null; // why the last move of a figure was undone

  const draft = oneAtATime(async () => {
    const [asked, picture] = [version, design.pictureAddress];
    if (asked <= shown) return;
    drafting = new AbortController();
    const answer = await ask("draft", design.order(), drafting.signal).catch(() => null);
    if (!answer || asked <= shown) return;
    shown = asked;
    preview.show(answer, picture);
    stage.mark("draft", "Draft · proving…");
  });

  function settle() {
    shown = version;
    drafting?.abort();
  }

  function proven(answer) {
    const { report } = answer;
    settle();
    preview.show(answer, design.pictureAddress);
    dialog.setInnerLines(answer.engraving.length > 0);
    figures.place(report, answer);
    const doubt = report.notes.find((note) => note.includes("Did you mean"));
    const sized = design.options.size ? "size" : "cell";
    form.blame(takenBack ?? (doubt ? { option: sized, message: doubt } : null));
    if (takenBack) setTimeout(() => node.dataset.state === "ready" && form.blame(null), READING_MS);
    takenBack = null;
    const size = report.size_mm.map((side) => +side.toFixed(1)).join(" x ");
    form.imply({
      size,
      pieces: report.pieces,
      grid: report.grid?.join(" x "),
      min_wall: number(report.min_wall_mm, 2),
    });
    fill(stage.facts, verdictFacts(report));
    fill(
      notes,
      h("summary", count(report.notes.length, "note")),
      h(
        "ul",
        report.notes.map((note) => h("li", capitalized(withLabels(note)))),
      ),
    );
    notes.hidden = !report.notes.length;
    stage.mark("ready", "Proven sound");
  }

  function refused(error) {
    settle();
    takenBack = figures.springBack(error) ? error : null;
    if (takenBack) return;
    if (/ at [\d.]+,[\d.]+ /.test(error.message)) error.message += ". Or press “Place automatically”";
    form.blame(error);
    stage.mark("refused", "Not possible as set");
  }

  function update() {
    const order = design.order();
    if (node.hidden || question === JSON.stringify(order)) return;
    question = JSON.stringify(order);
    stage.problem(null);
    version += 1;
    if (node.dataset.state !== "draft") stage.mark("working", "Proving…");
    draft();
    proofs.ask((signal) => ask("proof", order, signal), proven, refused, SETTLE_MS);
  }

  const pictures = new Latest();
  function takePicture(file) {
    const then = (act) => (outcome) => {
      node.classList.remove("reading");
      act(outcome);
    };
    node.classList.add("reading");
    pictures.ask(
      () => upload("picture", file, "picture"),
      then((picture) => design.setPicture(picture)),
      then((error) => form.blame(error)),
    );
  }

  const actions = h("div.actions", button("Download…", dialog.open, "primary"));
  const node = stage.view(
    "Design",
    "What you see is proven, and is what you get.",
    controls(form, figures, takePicture),
    actions,
  );
  node.append(dialog.node);
  onFileDropped(node, takePicture);
  design.watch(update);
  return { node, enter: update, leave: () => dialog.node.close() };
}

function controls(form, figures, takePicture) {
  const tabSliders = Object.entries(TAB_SLIDERS).map(([name, limits]) => form.slider(name, limits));
  const reseed = button("Re-randomize", () => design.set({ seed: newSeed() }));
  const presets = Object.keys(catalog.presets).map((name) => [name, PRESETS[name] ?? name]);
  const inGroup = (group) => form.remaining((spec) => spec.cuts && spec.group === group);
  return [
    section(null, pictureField(form, takePicture)),
    section(
      null,
      form.slider("pieces", { stops: COUNTS, clears: "grid" }),
      form.text("size", { label: ["Size", h("span.unit", " mm, cm or in")] }),
      form.choice(
        "cut",
        catalog.options.cut.choices.map((name) => [name, capitalized(name)]),
      ),
      form.slider("jiggle", { max: 0.3, usual: 0.07 }),
      form.text("seed", { placeholder: "", beside: reseed }),
    ),
    section(null, form.choice("style", styleTiles(), { kind: "tiles", usual: "classic" })),
    fold("Whimsies and outline", figures.controls()),
    fold("Tabs", form.slider("variation", { max: 1, step: 0.05 }), tabSliders, moreStyles(form), inGroup("connectors")),
    fold("Layout", form.text("grid", { clears: "pieces", hint: catalog.options.grid.help }), inGroup("layout")),
    fold(
      "Guarantees",
      form.select("preset", [["", "No preset"], ...presets], { label: "Made for" }),
      inGroup("guarantees"),
    ),
    fold(
      "Color lines and tricks",
      form.toggle("color_line", { hint: catalog.options.color_line.help, impliedBy: "color_strength" }),
      form.remaining((spec) => spec.cuts),
    ),
    section(
      null,
      button("Reset options", () => design.reset(), "quiet"),
    ),
  ];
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

function pictureField(form, takePicture) {
  const [thumbnail, name] = [h("div.thumbnail"), h("span.file-name")];
  const other = button("", () => design.setPicture(design.picture ? null : SAMPLE), "quiet");
  const choose = fileButton("Choose a picture…", "image/*", takePicture);
  const show = () => {
    const address = design.pictureAddress;
    if (thumbnail.firstChild?.getAttribute("src") !== address)
      fill(thumbnail, address && h("img", { src: address, alt: "" }));
    name.textContent = design.picture?.name ?? "No picture";
    other.textContent = design.picture ? "Remove" : "Use sample";
  };
  return form.custom(
    "picture",
    h("div.picture", thumbnail, h("div", h("div.spread", name, other), row(choose))),
    show,
    "Or drop one anywhere. It stays on this computer.",
  );
}
