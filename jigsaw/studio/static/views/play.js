// Play: put the puzzle together. With identical joints, sort out a board on which everything fits.
import { ask } from "../parts/api.js";
import { button } from "../parts/buttons.js";
import { fill, h } from "../parts/dom.js";
import { Form, section } from "../parts/form.js";
import { provenance } from "../parts/provenance.js";
import { Latest } from "../parts/questions.js";
import { Stage, fact } from "../parts/stage.js";
import { design } from "../parts/state.js";
import { recall, remember } from "../parts/storage.js";
import { number } from "../parts/text.js";
import { Values } from "../parts/values.js";
import { adoptGame, noteProgress, unfinishedGame, withKeptCut } from "./play-games.js";
import { Swapping } from "./play-swapping.js";
import { Player } from "/play/player.js";

// What still makes sense at another count, and what identical joints allow of that.
const IDENTICAL_KEEPS = ["seed", "style", "tab_size", "neck", "head", "concavity", "crop", "focus"];
const RESIZED_KEEPS = [...IDENTICAL_KEEPS, "cut", "growth", "jiggle", "variation", "outline", "color_line"];
const SHAPING = {
  cut: "the cut",
  outline: "the outline",
  whimsy: "whimsies",
  whimsies: "surprise whimsies",
  void: "voids",
  inscribe: "inscriptions",
  color_line: "color lines",
  assemblies: "twins",
  decoys: "decoys",
};
const CARRIED_OVER = "The earlier release did not keep this cut, so it was drawn anew. Your game goes on with it.";
const IN_DESIGN = ". That is set in Design.";
const COUNTS = ["6", "12", "24", "48", "96", "200"];

function rulesOf({ identical, pieces }) {
  if (!identical) return "Drag a piece next to its neighbor and they snap together. Joined pieces move as one.";
  return pieces.some((piece, index) => piece.shape !== index)
    ? "Shuffle swaps pieces that truly fit, so only the picture can tell. Drag a piece onto one that lights up to swap them."
    : "No two of so few pieces have the same shape, so none can swap. Choose more pieces.";
}

function optionsFor({ count, identical }) {
  const amount = count === "design" ? ["pieces", "grid", "size"] : [];
  const kept = [...amount, ...(identical ? IDENTICAL_KEEPS : RESIZED_KEEPS)].map((name) => [
    name,
    design.options[name],
  ]);
  return {
    ...Object.fromEntries(kept),
    ...(count !== "design" && { pieces: count }),
    ...(identical && { fits: "identical", style: design.listed("style").slice(0, 1) }),
  };
}

export function create() {
  const player = new Player(showScore);
  const stage = new Stage(player.node);
  const values = new Values({ count: "design", ...recall("localStorage", "play") });
  const form = new Form(values, stage.problem);
  const questions = new Latest();
  const [rules, leftOut, notice] = [h("p.hint"), h("p.hint"), h("p.provenance", { role: "status" })];
  let [question, game] = [null, null]; // `game` is {id, mode, order}

  function showScore(score) {
    const { term, done, total, moves, solved } = score;
    fill(
      stage.facts,
      fact(term, `${number(done)} of ${number(total)}`, null, solved ? "good" : null),
      fact("Moves", number(moves)),
    );
    if (game?.id === player.game.board.id) noteProgress(game, score);
  }

  const mode = () => JSON.stringify([values.options.count, values.options.identical]);
  const isAsDesigned = () => values.options.count === "design" && !values.options.identical;
  const variant = () => ({ picture: design.picture?.key, options: optionsFor(values.options) });

  /** Lay out the game of this order, or else of the design. */
  async function lay(signal, earlierOrder) {
    const [left, playing] = [unfinishedGame(), mode()];
    const isRedrawn = (design.isFromFirstRelease && !design.cut) || design.cut?.isRedrawn;
    const order = earlierOrder ?? (await (isAsDesigned() ? design.keptOrder(signal) : withKeptCut(variant(), signal)));
    const answer = await ask("pieces", order, signal);
    // The same cut with another picture is another game.
    const board = { ...answer, id: answer.id + answer.checksum };
    const isCarriedOver = adoptGame(board, answer.id, isRedrawn);
    game = { id: board.id, mode: playing, order };
    await player.open(board, board.picture, board.identical ? Swapping : undefined);
    return { board, isCarriedOver, isEarlier: Boolean(earlierOrder), left: left?.mode === playing && left };
  }

  function describe({ board, isCarriedOver, isEarlier, left }) {
    rules.textContent = rulesOf(board);
    const kept = isAsDesigned() ? design.options : optionsFor(values.options);
    const lost = Object.keys(SHAPING).filter(
      (name) => ![undefined, "ribbon"].includes(design.options[name]) && !kept[name],
    );
    const names = lost.map((name) => SHAPING[name]);
    if (values.options.identical && design.listed("style").length > 1) names.push("the second style");
    const why = values.options.identical ? "with identical joints" : "unless Pieces is “As designed”";
    leftOut.textContent = names.length ? `Left out ${why}: ${names.join(", ")}.` : "";
    const offer = (text, label, order) => [
      text,
      h(
        "span.advice",
        button(label, () => open(order)),
      ),
    ];
    if (isEarlier) fill(notice, offer("This is your game from before the design changed.", "Play the new design"));
    else if (left && left.id !== board.id) {
      const text = `The design has changed, so this is another game. Yours, at ${left.done} of ${left.total}, is kept.`;
      fill(notice, offer(text, "Back to that game", left.order));
    } else fill(notice, isCarriedOver ? CARRIED_OVER : design.wasRedrawn && provenance());
    form.blame(null);
    stage.mark("ready");
  }

  function open(earlierOrder) {
    stage.mark("working", "Cutting…");
    questions.ask(
      (signal) => lay(signal, earlierOrder),
      describe,
      (error) => {
        question = null;
        form.blame(form.has(error.option) || !error.advice?.length ? error : { message: error.message + IN_DESIGN });
        stage.mark("refused");
      },
    );
  }

  function update() {
    remember("localStorage", "play", values.options);
    player.setBlank(Boolean(values.options.hide));
    const asked = isAsDesigned() ? design.id : JSON.stringify(variant());
    if (question !== asked) open();
    question = asked;
  }

  const counts = [["design", "As designed"], ...COUNTS.map((count) => [count, `About ${count}`])];
  const node = stage.view(
    "Play",
    "Your puzzle on the table. Each cut keeps its own game, so you can come back to it.",
    [
      section(
        null,
        notice,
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
