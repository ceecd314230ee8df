// Solid: from outline to beveled mesh, for one piece or all of them.
import { request } from "../parts/api.js";
import { button } from "../parts/buttons.js";
import { fill, h } from "../parts/dom.js";
import { Form, row, section } from "../parts/form.js";
import { Latest } from "../parts/questions.js";
import { Stage, fact } from "../parts/stage.js";
import { design } from "../parts/state.js";
import { capitalized, number, sizeText } from "../parts/text.js";
import { Values } from "../parts/values.js";
import { Viewer } from "./solid-viewer.js";

const STAGES = {
  outline: "The curves are flattened into a polygon.",
  triangles: "Triangles fill the polygon.",
  extruded: "A second face and a wall make it a closed solid.",
  beveled: "The top edge is eased, so that it catches the light.",
};

async function fetchMesh(body, signal) {
  const data = await (await request("solid", body, signal)).arrayBuffer();
  let offset = 4 + new Uint32Array(data, 0, 1)[0];
  const mesh = JSON.parse(new TextDecoder().decode(data.slice(4, offset)));
  for (const [name, length] of Object.entries(mesh.arrays)) {
    mesh.arrays[name] = new (name === "vertices" ? Float32Array : Uint32Array)(data, offset, length);
    offset += 4 * length;
  }
  return mesh;
}

export function create() {
  const viewer = new Viewer();
  const stage = new Stage(viewer.nodes);
  const values = new Values({ stage: "beveled", scope: "one", picture: "true" });
  const sizes = new Form(design, stage.problem);
  const form = new Form(values, (_, problem) => sizes.blame(problem));
  const questions = new Latest();
  const about = h("p.hint");
  let [mesh, question, cut, lookBefore] = [null, null, null, null];

  function show(answer) {
    mesh = answer;
    viewer.show(mesh, mesh.picture);
    form.imply({ piece: mesh.piece });
    sizes.imply({ bevel: number(mesh.bevel, 2) });
    form.blame(null);
    fill(
      stage.facts,
      fact("Showing", mesh.piece === null ? `All ${number(mesh.pieces)}` : `Piece ${mesh.piece}`),
      fact("Outline points", number(mesh.points)),
      fact("Triangles", number(mesh.triangles)),
      fact("Size", sizeText(mesh.extent.filter(Boolean))),
    );
    stage.mark("ready");
  }

  function update() {
    if (node.hidden) return;
    // A piece's number means nothing in another cut.
    const isNewCut = cut !== design.id;
    cut = design.id;
    if (isNewCut && values.options.piece) return values.set({ piece: null });
    const { stage: name, scope, piece, wireframe, picture, spread } = values.options;
    [pieceField.hidden, spreadField.hidden] = [scope === "all", scope !== "all"];
    const isOfModel = design.options.model && ["extruded", "beveled"].includes(name);
    about.textContent = isOfModel ? "The outline is cut straight down through the model." : STAGES[name];
    node.querySelector("[data-field=thickness]").parentNode.hidden = Boolean(design.options.model);
    viewer.look({ wireframe, picture, spread: parseFloat(spread) || 0 });
    const part = { stage: name, piece: scope === "all" ? "all" : piece };
    const asked = JSON.stringify([design.id, design.options, part]);
    if (question === asked) return;
    question = asked;
    stage.mark("working", "Meshing…");
    questions.ask(
      async (signal) => fetchMesh({ ...(await design.keptOrder(signal, true)), ...part }, signal),
      show,
      (error) => {
        question = null;
        form.blame(error);
        stage.mark("refused");
      },
    );
  }

  /** The triangles are the point of their stage, so it sets the switches. Leaving it sets them back. */
  function setStage(name) {
    const { stage: before, wireframe = null, picture = null } = values.options;
    if (name === "triangles") lookBefore = { wireframe, picture };
    const look = name === "triangles" ? { wireframe: "true", picture: null } : before === "triangles" && lookBefore;
    values.set({ stage: name, ...look });
  }

  /** From the piece that was last asked for, which may not be on show yet. */
  const turn = (step) => () => {
    if (!mesh) return;
    const { ids } = mesh;
    const from = Number(values.options.piece ?? mesh.piece);
    const next = step > 0 ? (ids.find((id) => id > from) ?? ids[0]) : (ids.findLast((id) => id < from) ?? ids.at(-1));
    values.set({ piece: String(next) });
  };
  const pieceField = form.text("piece", { beside: [button("Previous", turn(-1)), button("Next", turn(1))] });
  const spreadField = form.slider("spread", { max: 1, step: 0.01, usual: 0 });
  const node = stage.view("Solid", "The meshes that a GLB holds. Drag to orbit; scroll or pinch to zoom.", [
    section(
      null,
      form.choice(
        "stage",
        Object.keys(STAGES).map((name) => [name, capitalized(name)]),
        { write: setStage },
      ),
      about,
    ),
    section(
      null,
      form.choice(
        "scope",
        [
          ["one", "One piece"],
          ["all", "Whole puzzle"],
        ],
        { label: "Show" },
      ),
      pieceField,
      spreadField,
      row(form.toggle("wireframe"), form.toggle("picture")),
    ),
    section(
      null,
      sizes.slider("thickness", { label: "Thickness, mm", min: 1, max: 10, step: 0.1 }),
      sizes.slider("bevel", { label: "Bevel, mm", max: 1.5, step: 0.05 }),
      sizes.slider("bevel_segments", { min: 1, max: 8, step: 1 }),
      sizes.slider("points", { min: 12, max: 96, step: 4 }),
    ),
  ]);
  values.watch(update);
  design.watch(update);
  return { node, enter: update };
}
