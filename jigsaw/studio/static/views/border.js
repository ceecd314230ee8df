// Border check: sorted border piles against what their grids should hold.
import { ask, fileNames } from "../parts/api.js";
import { button, copyButton, isSingle } from "../parts/buttons.js";
import { fill, h, newId } from "../parts/dom.js";
import { fileButton, onFileDropped, save } from "../parts/files.js";
import { Form, row, section } from "../parts/form.js";
import { Latest, TYPING_MS } from "../parts/questions.js";
import { fact, panel } from "../parts/stage.js";
import { count, number } from "../parts/text.js";
import { upload } from "../parts/uploads.js";
import { Values } from "../parts/values.js";
import { Draft } from "./border-draft.js";
import { gridsSection } from "./border-grids.js";
import { summariesSection } from "./border-summaries.js";
import { box, isPhoto } from "./box-state.js";

const SAMPLE = { rows: "Harbor puzzle | 30 | 20 | 92\nOrchard puzzle | 12 | 8 | 36", mark: null };

export function create() {
  const draft = new Draft();
  const values = new Values({});
  values.set(draft.own ?? SAMPLE);
  const problem = h("p.error", { role: "alert" });
  const form = new Form(values, (explanation) => fill(problem, explanation));
  const [facts, stubs, remarks, kept] = [
    h("dl.facts", { "aria-live": "polite" }),
    h("div"),
    h("div.remarks"),
    h("p.hint"),
  ];
  const summaries = summariesSection();
  const questions = new Latest();
  const saved = h("p.hint.saved", { role: "status" });
  let reading = null;
  let [isTyping, isFromLink] = [true, false]; // where the change of values that is under way comes from

  const outputs = [
    button("Save summary", () => fill(saved, summaries.add(`${reading.names}. ${reading.summary}`, reading.csv))),
    button("Download CSV", () => save(new Blob([reading.csv], { type: "text/csv" }), "border-check.csv")),
    button("Print stubs", () => print(), "primary"),
  ];

  function mark(state) {
    node.dataset.state = state;
    for (const output of outputs) output.disabled = state !== "ready";
  }

  function show(answer) {
    reading = answer;
    fill(
      facts,
      fact("Sum of absolute gaps", count(reading.total_discrepancy, "piece"), "an excess never cancels a shortage"),
      fact(
        "To review",
        `${number(reading.review)} of ${number(reading.puzzles)}`,
        `gap above ${number(reading.mark)}`,
        reading.review ? "warn" : "good",
      ),
    );
    // The one piece of markup that the page takes in. edgecheck writes it, and escapes every label.
    fill(stubs, new DOMParser().parseFromString(reading.stubs, "text/html").querySelector(".stubs"));
    fill(
      remarks,
      [...reading.notes, reading.limits].map((text) => h("p.hint", text)),
    );
    form.imply({ mark: reading.mark });
    form.blame(null);
    mark("ready");
  }

  function refused(error) {
    for (const part of [facts, remarks]) fill(part);
    fill(stubs, h("p.empty", "The stubs appear once the rows can be read."));
    form.blame(error);
    mark("refused");
  }

  function update(delay) {
    mark("working");
    fill(saved);
    undo.hidden = !draft.setAside.length;
    questions.ask((signal) => ask("border", values.options, signal), show, refused, delay);
  }

  const undo = button("Bring back my rows", (click) => {
    if (!isSingle(click)) return;
    showOther(draft.bringBack(), "");
    rows.focus();
  });

  /** Show rows that were not just typed. */
  function showOther(options, remark) {
    isTyping = false;
    values.set({ mark: null, file: null, ...options });
    isTyping = true;
    kept.textContent = remark;
  }

  function reset(click) {
    if (!isSingle(click)) return;
    draft.replaced(true);
    showOther(SAMPLE, "");
  }

  /** Photos go to the Box view. A table is checked in place of the rows, which stay as they are. */
  function takeFiles(...files) {
    if (files.every(isPhoto)) {
      location.hash = "box";
      return box.add(...files);
    }
    if (files.length > 1) return form.blame({ option: "file", message: "give photos, or else one table" });
    return upload("file", files[0], "file").then(
      ({ key }) => showOther({ ...values.options, file: key }, ""),
      (error) => form.blame(error),
    );
  }

  const chooser = fileButton("Photos or a table…", "image/*,.heic,.csv,.tsv,.txt,.xlsx,.json", takeFiles, {
    multiple: true,
  });
  const [source, back] = [
    h("span.file-name"),
    button("Back to the rows", () => showOther({ ...values.options, file: null }, ""), "quiet"),
  ];
  const showSource = (key) => {
    source.textContent = key ? `Showing ${fileNames[key]}` : "";
    back.hidden = !key;
  };

  const rows = h("textarea", {
    id: newId(),
    rows: 8,
    wrap: "off",
    spellcheck: "false",
    oninput: () => values.set({ rows: rows.value, file: null }),
  });
  const showRows = (value = "") => rows.value !== value && (rows.value = value);
  const link = async () => {
    const { file, ...typed } = values.options;
    const table = file && { rows: (await ask("border", values.options)).csv };
    return `${location.origin}/#border?${new URLSearchParams({ rows: "", ...typed, ...table })}`;
  };
  const controls = panel(
    "Border check",
    "Before you search the floor, see whether the sorted border pile matches the grid.",
    section(
      null,
      form.custom(
        "rows",
        [h("label", { for: rows.id }, "Rows"), rows],
        showRows,
        "One puzzle a line: name | columns | rows | border pieces counted, corners included. A table pasted from a spreadsheet works too.",
      ),
      form.text("mark", {
        label: "Review mark",
        placeholder: "0",
        hint: "A gap larger than this is marked for review.",
      }),
      row(button("Reset to sample", reset), undo),
      problem,
      kept,
      form.custom(
        "file",
        [row(chooser), h("div.spread", source, back)],
        showSource,
        "Or drop a CSV file or workbook here. Photos of pieces are counted in Box.",
      ),
    ),
    gridsSection(),
    section(
      "Share",
      row(copyButton("Copy link", link)),
      h(
        "p.hint",
        "The link holds the rows on show and your mark, so anyone who has it can read them. It opens wherever the studio runs on this port.",
      ),
    ),
    summaries.node,
  );
  const sheet = h(
    "div.sheet",
    h("h2.printed", "Border check"),
    h("div.verdict", facts, h("div.actions", outputs), saved),
    stubs,
    remarks,
  );
  const node = h("section.view.paper", { "aria-label": "Border check" }, controls, sheet);

  onFileDropped(node, takeFiles);

  values.watch(() => {
    if (isTyping && !values.options.file) {
      const isKept = draft.typed({ rows: values.options.rows, mark: values.options.mark });
      kept.textContent = isKept
        ? "Your draft is kept in this browser."
        : "This browser does not allow a draft to be kept.";
    }
    if (!isFromLink && location.hash.includes("?")) history.replaceState(null, "", "#border");
    update(TYPING_MS);
  });

  function enter(query) {
    if (query.has("rows")) {
      draft.replaced(false);
      isFromLink = true;
      showOther({ rows: query.get("rows"), mark: query.get("mark") }, "These rows are from a link.");
      isFromLink = false;
    }
    update(0);
  }
  return { node, enter };
}
