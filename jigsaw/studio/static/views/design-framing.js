// The whole picture in a dialog, with the tools that crop it and protect parts of it.
import { ask } from "../parts/api.js";
import { button } from "../parts/buttons.js";
import { fill, h, newId, s, setAttributes } from "../parts/dom.js";
import { Form } from "../parts/form.js";
import { explained, labelOf } from "../parts/messages.js";
import { design } from "../parts/state.js";
import { Values } from "../parts/values.js";
import { Viewport } from "../parts/viewport.js";
import { Crop } from "./design-crop.js";
import { Zones } from "./design-zones.js";

const TOOLS = {
  crop: "Drag the frame, or its corner. Arrow keys move it too.",
  keep: "Paint over what no cut may cross. It will lie within one piece.",
  avoid: "Paint over what whimsies must stay off.",
};
const LONGER_SIDE = 1000; // of the picture in the viewport, and in pixels of a painted zone

export class FramingDialog {
  #viewport = new Viewport("The whole picture");
  #tool = new Values({ tool: "crop" });
  #image = s("image", { preserveAspectRatio: "none" });
  #crop = new Crop(this.#viewport);
  #zones = new Zones(this.#viewport, (error) => this.follow(null, error));
  #problem = h("p.error", { role: "alert" });

  constructor() {
    const [title, hint] = [h("h2", { id: newId() }, "Crop and protect"), h("p.hint")];
    const { world, svg } = this.#viewport;
    const tool = () => this.#tool.options.tool;
    world.classList.add("framing");
    world.append(this.#image, ...this.#zones.nodes, ...this.#crop.nodes);
    this.#image.addEventListener("pointerdown", (press) => tool() !== "crop" && this.#zones.paint(tool(), press));
    const tools = Object.keys(TOOLS).map((name) => [name, labelOf(name)]);
    const showTool = () => (hint.textContent = TOOLS[(svg.dataset.tool = tool())]);
    this.#tool.watch(showTool);
    showTool();
    design.watch(() => this.node.open && !design.awaitingConsent && this.#followDesign());
    const clear = () => (tool() === "crop" ? this.#crop.clear() : this.#zones.clear(tool()));
    const actions = [button("Clear", clear), button("Done", () => this.node.close(), "primary")];
    this.node = h(
      "dialog.picture-dialog",
      { "aria-labelledby": title.id },
      h("header", title, new Form(this.#tool).choice("tool", tools)),
      h("div.stage", this.#viewport.nodes),
      h("footer", hint, this.#problem, h("div.actions", actions)),
    );
  }

  async open() {
    const { size: pixels } = await ask("picture", { picture: design.picture.key });
    const size = pixels.map((side) => Math.max(Math.round((side * LONGER_SIDE) / Math.max(...pixels)), 1));
    setAttributes(this.#image, { width: size[0], height: size[1], href: `/pictures/${design.picture.key}` });
    this.#crop.open(size);
    await this.#zones.open(size);
    this.node.showModal();
    this.#viewport.frame([0, 0, ...size]);
  }

  /** Show the part that a proof kept, or the reason why there was no proof. */
  follow(proof, problem = null) {
    if (proof) this.#crop.show(proof.kept);
    this.#zones.showDisks(proof);
    fill(this.#problem, problem && explained(problem));
  }

  /** A change may have been undone, or not agreed to. */
  #followDesign() {
    if (design.cut) this.#crop.show(design.cut.kept);
    this.#zones.showMasks();
  }
}
