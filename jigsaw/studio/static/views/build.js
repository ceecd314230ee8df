// Build: the board piece by piece. A piece inherits the cuts that are there, and draws only the rest.
import { ask } from "../parts/api.js";
import { button } from "../parts/buttons.js";
import { fill, h, s } from "../parts/dom.js";
import { fillTrack, row, section } from "../parts/form.js";
import { explained } from "../parts/messages.js";
import { Latest } from "../parts/questions.js";
import { Stage, fact } from "../parts/stage.js";
import { design } from "../parts/state.js";
import { capitalized, number } from "../parts/text.js";
import { Viewport } from "../parts/viewport.js";
import { clamp } from "/play/shapes.js";

const KEYS = {
  new: ["New", "drawn by this piece, for a neighbor that is still to come"],
  inherited: ["Inherited", "drawn by an earlier piece, and only followed here"],
  border: ["Border", "a side with no neighbor"],
};
/** Run takes about this long, in frames that last from one to the other of FRAME_MS. */
const RUN_MS = 16_000;
const FRAME_MS = [40, 500];
const MOST_FRAMES = RUN_MS / FRAME_MS[0];

export function create() {
  const viewport = new Viewport("The board being built");
  const stage = new Stage(viewport.nodes);
  const questions = new Latest();
  const [done, current] = [s("g.done"), s("g.current")];
  let [board, question, timer, at] = [null, null, null, 0];
  viewport.world.classList.add("building");

  function go(step) {
    if (!board) return;
    const { steps, cuts } = board;
    at = clamp(step, 0, steps.length - 1);
    if (at === steps.length - 1) pause();
    while (done.childElementCount > at) done.lastChild.remove();
    for (const { path } of steps.slice(done.childElementCount, at)) done.append(s("path", { d: path }));
    const piece = steps[at];
    const lines = ["border", "inherited", "new"].map((kind) =>
      piece[kind].map((cut) => s(`path.${kind}`, { d: cuts[cut] })),
    );
    fill(current, s("path.piece", { d: piece.path }), lines);
    const { x, y, width, height } = current.getBBox();
    viewport.reveal(x + width / 2, y + height / 2);
    range.value = at + 1;
    fillTrack(range);
    const drawn = steps.slice(0, at + 1).reduce((sum, each) => sum + each.new.length, 0);
    fill(
      stage.facts,
      fact("Piece", `${number(at + 1)} of ${number(steps.length)}`, `${capitalized(piece.kind)}, id ${piece.id}`),
      Object.entries(KEYS).map(([kind, [name]]) =>
        fact(name, number(piece[kind].length), piece[kind].length === 1 ? "edge" : "edges"),
      ),
      fact("Joints", number(drawn), "drawn so far"),
    );
  }

  function pause() {
    clearInterval(timer);
    timer = null;
    run.textContent = "Run";
  }

  const run = button("Run", () => {
    if (timer || !board) return pause();
    const { length } = board.steps;
    if (at === length - 1) go(0);
    timer = setInterval(() => go(at + Math.ceil(length / MOST_FRAMES)), clamp(RUN_MS / length, ...FRAME_MS));
    run.textContent = "Pause";
  });
  const jump = (step) => () => {
    pause();
    go(step());
  };
  const back = button(
    "Back",
    jump(() => at - 1),
  );
  const forward = button(
    "Step",
    jump(() => at + 1),
    "primary",
  );
  const restart = button(
    "Restart",
    jump(() => 0),
  );
  const range = h("input", {
    type: "range",
    id: "build-step",
    min: 1,
    max: 1,
    value: 1,
    oninput: jump(() => range.value - 1),
  });

  function show(answer) {
    board = answer;
    range.max = board.steps.length;
    viewport.frame([0, 0, ...board.size]);
    viewport.world.style.setProperty("--cell", `${board.cell}px`);
    fill(
      viewport.world,
      s("path.ground", { d: board.outline }),
      s("path.chords", { d: board.chords }),
      fill(done),
      current,
    );
    go(0);
    stage.problem(null);
    stage.mark("ready");
  }

  function enter() {
    if (node.hidden || question === design.id) return;
    question = design.id;
    pause();
    stage.mark("working", "Cutting…");
    questions.ask(
      async (signal) => ask("steps", await design.keptOrder(signal), signal),
      show,
      (error) => {
        question = null;
        stage.problem(explained(error));
        stage.mark("refused");
      },
    );
  }

  stage.facts.ariaLive = "polite";
  const node = stage.view("Build", "A puzzle is made of edges. Each is drawn once and shared by two pieces.", [
    section(null, row(back, forward, run, restart), h("div.field", h("label", { for: range.id }, "Piece"), range)),
    section(
      "Edges",
      h(
        "ul.keys",
        Object.entries(KEYS).map(([kind, [name, text]]) =>
          h("li", h(`span.stroke.${kind}`), h("span", h("strong", name), `: ${text}.`)),
        ),
      ),
    ),
    section(
      null,
      h(
        "p.hint",
        "This is the puzzle from ",
        h("a", { href: "#design" }, "Design"),
        ". The faint lines are its tiling before tabs.",
      ),
    ),
  ]);
  design.watch(enter);
  return { node, enter, leave: pause };
}
