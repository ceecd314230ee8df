// Tab: one joint, large, with its control points, its parts and its grip.
import { Latest, ask, oneAtATime } from "../parts/api.js";
import { button, capitalized, fact, fill, h, number, s } from "../parts/dom.js";
import { Form, section } from "../parts/form.js";
import { historyButtons } from "../parts/history.js";
import { Stage } from "../parts/stage.js";
import { design } from "../parts/state.js";
import { TAB_SLIDERS, styleTiles } from "../parts/styles.js";
import { Viewport } from "../parts/viewport.js";
import { provenance } from "./design-files.js";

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
const SETTLE_MS = 220;
const UNSET = Object.fromEntries(Object.keys(TAB_SLIDERS).map((name) => [name, null]));

export function create() {
  const viewport = new Viewport("One joint");
  const stage = new Stage(viewport.nodes, historyButtons());
  const form = new Form(design, stage.problem);
  const proofs = new Latest();
  const remark = h("p.provenance", { role: "status" });
  const points = h("input", { type: "checkbox", role: "switch", checked: true });
  points.addEventListener("change", () => viewport.world.classList.toggle("bare", !points.checked));
  viewport.world.classList.add("joint");
  let question = null;

  function show(joint) {
    const { cell, sizes, grip } = joint;
    const [verdict, tone] = HOLDS[joint.hold];
    const millimeters = (share) => number(share * cell, 1);
    viewport.frame([-0.04 * cell, -0.5 * cell, 1.08 * cell, 0.82 * cell]);
    fill(viewport.world, drawing(joint));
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
    proofs.ask((signal) => design.prove(signal), proven, refused, SETTLE_MS);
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
      section(
        null,
        remark,
        Object.entries(TAB_SLIDERS).map(([name, limits]) => form.slider(name, limits)),
        h("label.toggle", points, "Control points"),
      ),
      section(null, form.choice("style", styleTiles(), { kind: "tiles", usual: "classic" })),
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

function drawing({ cell, path, cubics, parts }) {
  const line = (kind, [x1, y1], [x2, y2]) => s(`line.${kind}`, { x1, y1, x2, y2 });
  const dot = (kind, [cx, cy]) => s(`circle.${kind}`, { cx, cy });
  // Where each name stands, as shares of a cell.
  const seats = { shoulder: [0.14, -0.16], concavity: [0.26, 0.22], neck: [0.87, -0.13], head: [0.87, -0.36] };
  const label = ([name, places]) => {
    const [seat, target] = [seats[name].map((share) => share * cell), places.at(-1)];
    const text = s("text", { dy: name === "concavity" ? "1.1em" : "-0.45em" }, capitalized(name));
    return s(
      "g.part",
      places.length > 1 && line("span", ...places),
      line("leader", seat, target),
      places.map((place) => dot("mark", place)),
      s("g", { transform: `translate(${seat})` }, text),
    );
  };
  return [
    s("path.socket", { d: `${path}V${-0.5 * cell}H0Z` }),
    s("path.tab", { d: `${path}V${0.32 * cell}H0Z` }),
    line("baseline", [0, 0], [cell, 0]),
    s("path.cut", { d: path }),
    s(
      "g.points",
      cubics.map(([start, out, back, stop]) => [
        line("arm", start, out),
        line("arm", stop, back),
        dot("control", out),
        dot("control", back),
        dot("anchor", start),
        dot("anchor", stop),
      ]),
    ),
    Object.entries(parts).map(label),
  ];
}
