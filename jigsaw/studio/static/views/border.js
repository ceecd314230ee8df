// Border check: sorted border piles against what their grids should hold.
import { Latest, ask } from "../parts/api.js";
import { button, copyButton, count, fact, fill, h, newId, number, save } from "../parts/dom.js";
import { Form, row, section } from "../parts/form.js";
import { Values } from "../parts/state.js";
import { recall, remember } from "../parts/storage.js";

const SAMPLE = { rows: "Harbor puzzle | 30 | 20 | 92\nOrchard puzzle | 12 | 8 | 36", mark: null };
const MOST_SUMMARIES = 5;
const TYPING_MS = 250;

export function create() {
  const draft = recall("localStorage", "border-draft");
  const values = new Values({});
  values.set(draft ? { rows: String(draft.rows ?? ""), mark: String(draft.mark ?? "") } : SAMPLE);
  const problem = h("p.error", { role: "alert" });
  const form = new Form(values, (error) => fill(problem, error?.message));
  const [facts, stubs, remarks, kept] = [
    h("dl.facts", { "aria-live": "polite" }),
    h("div"),
    h("div.remarks"),
    h("p.hint"),
  ];
  const history = historyList();
  const questions = new Latest();
  let reading = null;

  const outputs = [
    button("Save summary", () => history.add(`${reading.names}. ${reading.summary}`)),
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
    questions.ask((signal) => ask("border", values.options, signal), show, refused, delay);
  }

  let replaced = null; // the user's own rows, while the sample or a link stands in their place
  const undo = button("Bring back my rows", () => {
    values.set({ mark: null, ...replaced });
    undo.hidden = true;
    rows.focus();
  });
  undo.hidden = true;

  function replace(options) {
    if (values.options.rows && ![SAMPLE.rows, options.rows].includes(values.options.rows)) {
      [replaced, undo.hidden] = [values.options, false];
    }
    values.set(options);
  }

  function reset() {
    replace(SAMPLE);
    remember("localStorage", "border-draft", null);
  }

  const rows = h("textarea", {
    id: newId(),
    rows: 8,
    wrap: "off",
    spellcheck: "false",
    oninput: () => values.set({ rows: rows.value }),
  });
  const showRows = (value = "") => rows.value !== value && (rows.value = value);
  const link = () => `${location.origin}/#border?${new URLSearchParams({ rows: "", ...values.options })}`;
  const panel = h(
    "aside.panel",
    { "aria-label": "Border check controls" },
    h(
      "header",
      h("h2", "Border check"),
      h("p", "Before you search the floor, see whether the sorted border pile matches the grid."),
    ),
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
    ),
    section(
      "Share",
      row(copyButton("Copy link", link)),
      h(
        "p.hint",
        "The link holds your rows and your mark, so anyone who has it can read them. It opens wherever the studio runs on this port.",
      ),
    ),
    history.node,
  );
  const sheet = h(
    "div.sheet",
    h("h2.printed", "Border check"),
    h("div.verdict", facts, h("div.actions", outputs)),
    stubs,
    remarks,
  );
  const node = h("section.view.paper", { "aria-label": "Border check" }, panel, sheet);

  let restoring = false;
  values.watch(() => {
    // Opening a link does not overwrite the draft; the first edit does.
    if (!restoring) {
      const saved = remember("localStorage", "border-draft", values.options);
      kept.textContent = saved
        ? "Your draft is kept in this browser."
        : "This browser does not allow a draft to be kept.";
      if (location.hash.includes("?")) window.history.replaceState(null, "", "#border");
    }
    update(TYPING_MS);
  });

  function enter(query) {
    restoring = true;
    if (query.has("rows")) {
      replace({ rows: query.get("rows"), mark: query.get("mark") });
      kept.textContent = "These rows are from a link. Editing them replaces your draft.";
    }
    restoring = false;
    update(0);
  }
  return { node, enter };
}

function historyList() {
  const list = h("ol.history", { tabindex: -1 });
  const read = () =>
    [recall("localStorage", "border-history")]
      .flat()
      .filter((entry) => entry?.summary)
      .slice(0, MOST_SUMMARIES);
  const write = (entries) => show(remember("localStorage", "border-history", entries.slice(0, MOST_SUMMARIES)));
  const keepOnly = (wanted) => {
    write(read().filter(wanted));
    list.focus();
  };
  const clear = button("Delete all", () => keepOnly(() => false), "quiet");

  function show(allowed = true) {
    const entries = read();
    const item = ({ time, summary }) => {
      const when = new Date(time).toLocaleString("en-US", { dateStyle: "medium", timeStyle: "short" });
      const remove = button("Delete", () => keepOnly((entry) => entry.time !== time), "quiet");
      remove.ariaLabel = `Delete the summary of ${when}`;
      return h("li", h("div.spread", h("time", when), remove), h("p", String(summary)));
    };
    const nothing = allowed
      ? "The last five that you save are kept in this browser."
      : "This browser does not allow summaries to be kept.";
    fill(list, entries.length ? entries.map(item) : h("li.hint", nothing));
    clear.hidden = !entries.length;
  }

  show();
  const add = (summary) => write([{ time: Date.now(), summary }, ...read()]);
  return { node: section("Summaries", list, clear), add };
}
