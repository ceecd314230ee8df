// Play: put the puzzle together. With identical joints, sort out a board on which everything fits.
import { Latest, ask } from "../parts/api.js";
import { fact, fill, h, number } from "../parts/dom.js";
import { Form, section } from "../parts/form.js";
import { Stage } from "../parts/stage.js";
import { Values, design } from "../parts/state.js";
import { recall, remember } from "../parts/storage.js";
import { Swapping } from "./play-swapping.js";
import { Player } from "/play/player.js";

// What still makes sense at another count, and what identical joints allow of that.
const IDENTICAL_KEEPS = ["seed", "style", "tab_size", "neck", "head", "concavity", "crop", "focus"];
const RESIZED_KEEPS = [...IDENTICAL_KEEPS, "cut", "growth", "jiggle", "variation", "outline", "color_line"];
const SHAPING = {
  cut: "the cut",
  outline: "the outline",
  whimsy: "whimsies",
  void: "voids",
  color_line: "color lines",
  assemblies: "twins",
  decoys: "decoys",
};
const COUNTS = ["6", "12", "24", "48", "96", "200"];

function rulesOf({ identical, pieces }) {
  if (!identical) return "Drag a piece next to its neighbor and they snap together. Joined pieces move as one.";
  return pieces.some((piece, index) => piece.shape !== index)
    ? "Shuffle swaps pieces that truly fit, so only the picture can tell. Drag a piece onto one that lights up to swap them."
    : "No two of so few pieces have the same shape, so none can swap. Choose more pieces.";
}

function optionsFor({ count, identical }) {
  if (count === "design" && !identical) return design.cutOptions;
  const amount = count === "design" ? ["pieces", "grid", "size"] : [];
  const kept = [...amount, ...(identical ? IDENTICAL_KEEPS : RESIZED_KEEPS)].map((name) => [
    name,
    design.options[name],
  ]);
  return {
    ...Object.fromEntries(kept),
    ...(count !== "design" && { pieces: count }),
    ...(identical && { fits: "identical" }),
  };
}

export function create() {
  const player = new Player(showScore);
  const stage = new Stage(player.node);
  const values = new Values({ count: "design", ...recall("localStorage", "play") });
  const form = new Form(values, stage.problem);
  const questions = new Latest();
  const [rules, leftOut] = [h("p.hint"), h("p.hint")];
  let question = null;

  function showScore({ term, done, total, moves, solved }) {
    fill(
      stage.facts,
      fact(term, `${number(done)} of ${number(total)}`, null, solved ? "good" : null),
      fact("Moves", number(moves)),
    );
  }

  async function lay(order, signal) {
    const board = await ask("pieces", order, signal);
    await player.open(board, board.picture, board.identical ? Swapping : undefined);
    return board;
  }

  function describe(board) {
    rules.textContent = rulesOf(board);
    const kept = optionsFor(values.options);
    const lost = Object.keys(SHAPING).filter(
      (name) => ![undefined, "ribbon"].includes(design.options[name]) && !kept[name],
    );
    const why = values.options.identical ? "with identical joints" : "unless Pieces is “As designed”";
    leftOut.textContent = lost.length ? `Left out ${why}: ${lost.map((name) => SHAPING[name]).join(", ")}.` : "";
    form.blame(null);
    stage.mark("ready");
  }

  function update() {
    remember("localStorage", "play", values.options);
    player.setBlank(Boolean(values.options.hide));
    const isAsDesigned = values.options.count === "design" && !values.options.identical;
    const order = isAsDesigned ? design.order() : { picture: design.picture?.key, options: optionsFor(values.options) };
    if (question === JSON.stringify(order)) return;
    question = JSON.stringify(order);
    stage.mark("working", "Cutting…");
    questions.ask(
      (signal) => lay(order, signal),
      describe,
      (error) => {
        question = null;
        form.blame(error);
        stage.mark("refused");
      },
    );
  }

  const counts = [["design", "As designed"], ...COUNTS.map((count) => [count, `About ${count}`])];
  const node = stage.view(
    "Play",
    "Your puzzle on the table. Each cut keeps its own game, so you can come back to it.",
    [
      section(
        null,
        form.select("count", counts, { label: "Pieces" }),
        form.toggle("hide", { label: "Hide the picture" }),
        form.toggle("identical", { label: "Identical joints" }),
        rules,
        leftOut,
      ),
      section(
        "By keyboard",
        h(
          "ul.parts",
          h("li", "Tab to the table. ", h("kbd", "N"), " and ", h("kbd", "P"), " pick the next or previous piece."),
          h("li", "Arrow keys move it, and with ", h("kbd", "Shift"), " farther."),
          h("li", h("kbd", "R"), " turns it, if pieces turn."),
          h("li", h("kbd", "Enter"), " sets it down, and ", h("kbd", "Esc"), " puts it back."),
        ),
      ),
    ],
  );
  values.watch(update);
  design.watch(() => node.hidden || update());
  return { node, enter: update };
}
