// Tab: one joint, large, with its control points, its parts and its grip.
import { ask } from "../parts/api.js";
import { button, toggle } from "../parts/buttons.js";
import { TAB_SLIDERS, styleField, tabSliders } from "../parts/connectors.js";
import { fill, h } from "../parts/dom.js";
import { Form, section } from "../parts/form.js";
import { historyButtons } from "../parts/history.js";
import { provenance } from "../parts/provenance.js";
import { Latest, TYPING_MS, oneAtATime } from "../parts/questions.js";
import { Stage, fact } from "../parts/stage.js";
import { design } from "../parts/state.js";
import { number } from "../parts/text.js";
import { Viewport } from "../parts/viewport.js";
import { jointDrawing } from "./tab-drawing.js";

const HOLDS = {
  firm: ["Locks firmly", "good"],
  light: ["Locks lightly", "warn"],
  loose: ["Slides apart", "bad"],
};
const PARTS = {
  shoulder: "leaves the corner.",
  concavity: "dips below the line between the corners.",
  neck: "is the narrowest place, and a wall that must not snap.",
  head: "is wider than the neck, which is what locks.",
};
const UNSET = Object.fromEntries(Object.keys(TAB_SLIDERS).map((name) => [name, null]));

export function create() {
  const viewport = new Viewport("One joint");
  const stage = new Stage(viewport.nodes, historyButtons());
  const form = new Form(design, stage.problem);
  const proofs = new Latest();
  const remark = h("p.provenance", { role: "status" });
  const points = toggle("Control points", (isOn) => viewport.world.classList.toggle("bare", !isOn), true);
  viewport.world.classList.add("joint");
  let question = null;

  function show(joint) {
    const { cell, sizes, grip } = joint;
    const [verdict, tone] = HOLDS[joint.hold];
    const millimeters = (share) => number(share * cell, 1);
    viewport.frame([-0.04 * cell, -0.5 * cell, 1.08 * cell, 0.82 * cell]);
    fill(viewport.world, jointDrawing(joint));
    fill(
      stage.facts,
      fact("Hold", verdict, grip ? `with a gap under ${number(grip, 2)} mm` : "even with no gap", tone),
      fact("Grip", [`${number(grip, 2)} mm`, h("meter", { max: cell / 8, value: grip, "aria-label": "Grip" })]),
      fact("Piece", `${number(cell, 1)} mm`, "as designed"),
      fact(
        "Sizes",
        `${[sizes.neck, sizes.head, sizes.tab_size].map(millimeters).join(" · ")} mm`,
        "neck · head · height",
      ),
    );
    form.imply(sizes);
    remark.textContent = joint.is_used ? provenance() : "The design's cut is grown, and has no tabs.";
  }

  const draw = oneAtATime(() => ask("joint", design.order()).then(show, refused));

  /** The joint is drawn at once. Whether the puzzle can be made with it is the answer that Design gets. */
  function update() {
    if (node.hidden || question === design.id) return;
    question = design.id;
    draw();
    stage.mark("draft", "Proving…");
    const proven = () => {
      form.blame(null);
      stage.mark("ready", "Proven sound");
    };
    proofs.ask((signal) => design.prove(signal), proven, refused, TYPING_MS);
  }

  function refused(error) {
    question = null;
    form.blame(error);
    stage.mark("refused", "Not possible as set");
  }

  const node = stage.view(
    "Tab",
    "The design's own joint. One cut makes both the tab and its socket. Sizes are fractions of a piece.",
    [
      section(null, remark, tabSliders(form), points),
      section(null, styleField(form)),
      section(null, form.text("kerf")),
      section(
        "The four parts",
        h(
          "ul.parts",
          Object.entries(PARTS).map(([name, text]) => h("li", "The ", h("strong", name), ` ${text}`)),
        ),
      ),
    ],
    h(
      "div.actions",
      button("Reset", () => design.set(UNSET)),
      button("Back to design", () => (location.hash = "design"), "primary"),
    ),
  );
  design.watch(update);
  return { node, enter: update };
}
