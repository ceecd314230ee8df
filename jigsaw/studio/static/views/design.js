// Design: the options, a preview that follows them, and the verdict.
import { ask } from "../parts/api.js";
import { button } from "../parts/buttons.js";
import { fill, h } from "../parts/dom.js";
import { onFileDropped } from "../parts/files.js";
import { Form } from "../parts/form.js";
import { historyButtons } from "../parts/history.js";
import { notDone } from "../parts/messages.js";
import { Latest, TYPING_MS, oneAtATime } from "../parts/questions.js";
import { Stage } from "../parts/stage.js";
import { design } from "../parts/state.js";
import { count, number } from "../parts/text.js";
import { verdictFacts } from "../parts/verdict.js";
import { controls } from "./design-controls.js";
import { downloadDialog } from "./design-download.js";
import { Edits } from "./design-edits.js";
import { Figures } from "./design-figures.js";
import { readFile, readMap, readModel } from "./design-files.js";
import { FramingDialog } from "./design-framing.js";
import { Inscriptions } from "./design-inscriptions.js";
import { Preview } from "./design-preview.js";

/** The reason why a change was taken back is on show for this long. */
const READING_MS = 6000;

export function create() {
  const preview = new Preview();
  const notes = h("details.design-notes", { hidden: true });
  const edits = new Edits(preview, attempt, () => figures.revealTools());
  const stage = new Stage(preview.nodes, notes, historyButtons(), edits.node);
  const form = new Form(design, stage.problem);
  const figures = new Figures(form, preview, attempt);
  const inscriptions = new Inscriptions(form, attempt);
  const framing = new FramingDialog();
  const dialog = downloadDialog();
  const proofs = new Latest();
  // Each change is a new version. A draft is shown only if it is newer than what is there, and a proof only if current.
  let [version, shown] = [0, 0];
  let question = null; // the id of the design that is proven, or being proven
  let drafting = null;
  let attempted = null; // {id, restate, takeBack}, while a change that may be taken back is being proven
  let takenBack = null; // the problem to show for the change that was just taken back

  /**
   * Make a change that is taken back if it is refused, and return whether it changed the design.
   * `restate` turns the refusal into the problem that the user is to read.
   */
  function attempt(change, restate = notDone) {
    const before = design.id;
    // Changes that follow each other too quickly to be proven one by one are taken back together.
    const takeBack = attempted?.id === before ? attempted.takeBack : design.checkpoint();
    change();
    if (design.id === before) return false;
    attempted = { id: design.id, restate, takeBack };
    return true;
  }

  const draft = oneAtATime(async () => {
    const asked = version;
    if (asked <= shown || design.cut || design.stands) return;
    drafting = new AbortController();
    const answer = await ask("draft", design.order(), drafting.signal).catch(() => null);
    if (!answer || asked <= shown) return;
    shown = asked;
    preview.show(answer);
    stage.mark("draft", "Draft · proving…");
  });

  /** Let no draft replace what is shown for this version. */
  function settle() {
    shown = version;
    drafting?.abort();
  }

  function proven(answer) {
    const { report } = answer;
    settle();
    attempted = null;
    preview.show(answer);
    edits.follow(answer);
    framing.follow(answer);
    dialog.setInnerLines(answer.engraving.length > 0);
    figures.place(answer);
    inscriptions.place(answer.inscriptions);
    form.blame(takenBack ?? answer.doubt);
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
    fill(notes, h("summary", count(report.notes.length, "note")), h("ul", form.notes(report.notes)));
    notes.hidden = !report.notes.length;
    stage.mark("ready", report.sound ? "Proven sound" : "Not sound");
  }

  function refused(error) {
    settle();
    const failed = attempted?.id === design.id ? attempted : null;
    [attempted, question, takenBack] = [null, null, failed?.restate(error)];
    if (failed) return failed.takeBack();
    figures.unplace();
    framing.follow(null, error);
    form.blame(error);
    stage.mark("refused", "Not possible as set");
  }

  function update() {
    if (node.hidden || question === design.id) return;
    if (!design.stands) edits.close();
    question = design.id;
    stage.problem(null);
    version += 1;
    if (node.dataset.state !== "draft") stage.mark("working", "Proving…");
    draft();
    proofs.ask((signal) => design.prove(signal), proven, refused, design.cut || design.stands ? 0 : TYPING_MS);
  }

  const files = new Latest();
  function take(read, file) {
    const then = (act) => (outcome) => {
      node.classList.remove("reading");
      act(outcome);
    };
    node.classList.add("reading");
    files.ask(
      () => read(file),
      then((apply) => apply()),
      then((error) => form.blame(error)),
    );
  }

  const actions = h("div.actions", button("Download…", dialog.open, "primary"));
  const node = stage.view(
    "Design",
    "What you see is proven, and is what you get. Click a joint or a piece to change it.",
    controls(form, figures, inscriptions, {
      takeFile: (file) => take(readFile, file),
      takeMap: (file) => take(readMap, file),
      takeModel: (file) => take(readModel, file),
      frame: () => framing.open().catch((error) => form.blame(error)),
    }),
    actions,
  );
  node.append(dialog.node, framing.node);
  onFileDropped(node, (file) => take(readFile, file));
  design.watch(update);
  return { node, enter: update, leave: () => [dialog, framing].forEach((each) => each.node.close()) };
}
