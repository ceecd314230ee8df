// Play: put the puzzle together. With identical joints, sort out a board on which everything fits.
import { Latest, ask } from "../parts/api.js";
import { button, fact, fill, h, number } from "../parts/dom.js";
import { Form, row, section } from "../parts/form.js";
import { Stage } from "../parts/stage.js";
import { Values, design } from "../parts/state.js";
import { Assembling, Swapping } from "./play-rules.js";
import { Table } from "./play-table.js";

// What still makes sense at another count, and what identical joints allow of that.
const IDENTICAL_KEEPS = ["seed", "style", "tab_size", "neck", "head", "concavity"];
const RESIZED_KEEPS = [...IDENTICAL_KEEPS, "cut", "jiggle", "variation", "outline", "color_line"];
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
  const table = new Table();
  const banner = h("p.banner", { role: "status" });
  const stage = new Stage(table.nodes, banner);
  const values = new Values({ count: "24" });
  const form = new Form(values, stage.problem);
  const questions = new Latest();
  const [rules, leftOut] = [h("p.hint"), h("p.hint")];
  let [game, question] = [null, null];

  function score() {
    const { term, done, total, moves, solved, helped } = game.score();
    fill(
      stage.facts,
      fact(term, `${number(done)} of ${number(total)}`, null, solved ? "good" : null),
      fact("Moves", number(moves)),
    );
    banner.textContent =
      solved && moves && !helped ? `Solved in ${number(moves)} ${moves === 1 ? "move" : "moves"}` : "";
    node.toggleAttribute("data-solved", solved);
  }

  function start(board) {
    table.lay(board, design.pictureAddress);
    game = table.game = new (board.identical ? Swapping : Assembling)(table, score);
    rules.textContent = game.rules;
    const kept = optionsFor(values.options);
    const lost = Object.keys(SHAPING).filter((name) => ![undefined, "ribbon"].includes(design.options[name]) && !kept[name]);
    const why = values.options.identical ? "with identical joints" : "unless Pieces is “As designed”";
    leftOut.textContent = lost.length ? `Left out ${why}: ${lost.map((name) => SHAPING[name]).join(", ")}.` : "";
    game.shuffle();
    form.blame(null);
    stage.mark("ready");
  }

  function update() {
    table.hidePicture(Boolean(values.options.hide));
    const order = design.order(optionsFor(values.options));
    if (question === JSON.stringify(order)) return;
    question = JSON.stringify(order);
    stage.mark("working", "Cutting…");
    questions.ask(
      (signal) => ask("pieces", order, signal),
      start,
      (error) => {
        question = null;
        form.blame(error);
        stage.mark("refused");
      },
    );
  }

  const counts = [...COUNTS.map((count) => [count, `About ${count}`]), ["design", "As designed"]];
  const node = stage.view(
    "Play",
    "Your picture and your style of cut, on the table.",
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
          h("li", h("kbd", "Enter"), " sets it down."),
        ),
      ),
    ],
    h(
      "div.actions",
      row(
        button("Solve", () => game?.solve()),
        button("Shuffle", () => game?.shuffle(), "primary"),
      ),
    ),
  );
  values.watch(update);
  return { node, enter: update };
}
