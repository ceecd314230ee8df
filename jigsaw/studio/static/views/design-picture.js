// The whole picture in a dialog: drag the part that goes on the puzzle, and paint the zones to protect.
import { ask, upload } from "../parts/api.js";
import { button, clamp, fill, h, newId, s } from "../parts/dom.js";
import { Form } from "../parts/form.js";
import { keptFile } from "../parts/shelf.js";
import { design, valueOf } from "../parts/state.js";
import { Values } from "../parts/values.js";
import { ARROWS, Viewport } from "../parts/viewport.js";
import { explained, labelOf } from "../parts/words.js";

const TOOLS = {
  crop: "Drag the frame, or its corner. Arrow keys move it too.",
  keep: "Paint over what no cut may cross. It will lie within one piece.",
  avoid: "Paint over what whimsies must stay off.",
};
const PAINTS = { keep: "#00ff7f", avoid: "#00d9ff" };
const MASK_SIDE = 1000; // pixels, and the picture's longer side in the viewport
const BRUSH = 70;
const SMALLEST_SHARE = 0.05;
const KEY_SHARE = 0.02;

const isMask = (value) => value.startsWith("upload:");

export class PictureDialog {
  #viewport = new Viewport("The whole picture");
  #tool = new Values({ tool: "crop" });
  #image = s("image", { preserveAspectRatio: "none" });
  #shade = s("path.shade");
  #frame = s("rect.frame", { tabindex: 0, role: "button", "aria-label": "Crop. Arrow keys move it." });
  #corner = s("circle.corner");
  #masks = Object.fromEntries(
    Object.keys(PAINTS).map((name) => [name, { canvas: h("canvas"), node: s("image.mask") }]),
  );
  #disks = s("g");
  #stroke = s("polyline.stroke", { "stroke-width": BRUSH });
  #problem = h("p.error", { role: "alert" });
  #size = [1, 1];
  #box = [0, 0, 1, 1];
  #proof = null;

  constructor() {
    const [title, hint] = [h("h2", { id: newId() }, "Crop and protect"), h("p.hint")];
    const { world, svg } = this.#viewport;
    const masks = Object.values(this.#masks).map(({ node }) => node);
    world.classList.add("framing");
    world.append(this.#image, ...masks, this.#disks, this.#stroke, this.#shade, this.#frame, this.#corner);
    this.#frame.addEventListener("pointerdown", (press) => this.#drag(press, (box, step) => this.#moved(box, step)));
    this.#corner.addEventListener("pointerdown", (press) => this.#drag(press, (box, step) => this.#resized(box, step)));
    this.#frame.addEventListener("keydown", (event) => {
      if (!ARROWS[event.key]) return;
      event.preventDefault();
      this.#draw(
        this.#moved(
          this.#box,
          ARROWS[event.key].map((step) => step * KEY_SHARE),
        ),
      );
      this.#crop();
    });
    this.#image.addEventListener("pointerdown", (press) => this.#tool.options.tool in PAINTS && this.#paint(press));
    const tools = Object.keys(TOOLS).map((name) => [name, labelOf(name)]);
    const showTool = () => (hint.textContent = TOOLS[(svg.dataset.tool = this.#tool.options.tool)]);
    this.#tool.watch(showTool);
    showTool();
    design.watch(() => this.node.open && !design.awaitingConsent && this.#followDesign());
    const actions = [button("Clear", () => this.#clear()), button("Done", () => this.node.close(), "primary")];
    this.node = h(
      "dialog.picture-dialog",
      { "aria-labelledby": title.id },
      h("header", title, new Form(this.#tool, () => {}).choice("tool", tools)),
      h("div.stage", this.#viewport.nodes),
      h("footer", hint, this.#problem, h("div.actions", actions)),
    );
  }

  async open() {
    const { size } = await ask("picture", { picture: design.picture.key });
    this.#size = size.map((side) => Math.max(Math.round((side * MASK_SIDE) / Math.max(...size)), 1));
    const [width, height] = this.#size;
    for (const node of [this.#image, ...Object.values(this.#masks).map((mask) => mask.node)]) {
      for (const [name, value] of Object.entries({ width, height })) node.setAttribute(name, value);
    }
    this.#image.setAttribute("href", `/pictures/${design.picture.key}`);
    await Promise.all(Object.keys(PAINTS).map((name) => this.#loadMask(name)));
    this.node.showModal();
    this.#viewport.frame([0, 0, width, height]);
    this.#draw(this.#box);
    this.#drawDisks();
  }

  /** Show the part that a proof kept, or the reason why there was no proof. */
  follow(proof, problem = null) {
    this.#proof = proof ?? this.#proof;
    if (proof && !this.isDragging) this.#draw(proof.kept);
    this.#drawDisks();
    fill(this.#problem, problem && explained(problem));
  }

  /** Disks are given in mm on the board. */
  #drawDisks() {
    if (!this.#proof) return;
    const { kept, size } = this.#proof;
    const scale = (kept[2] * this.#size[0]) / size[0];
    const disk = (name, [x, y, diameter]) => {
      const [cx, cy] = [x, y].map((mm, axis) => kept[axis] * this.#size[axis] + mm * scale);
      return diameter && s("circle.disk", { cx, cy, r: (diameter * scale) / 2, fill: PAINTS[name] });
    };
    const disksOf = (name) => (design.options[name] ?? []).map((zone) => disk(name, zone.split(",")));
    fill(this.#disks, Object.keys(PAINTS).map(disksOf));
  }

  /** A change may have been undone, or not agreed to. */
  #followDesign() {
    if (design.cut && this.#proof && !this.isDragging) this.#draw(design.cut.kept ?? [0, 0, 1, 1]);
    for (const name of Object.keys(PAINTS)) this.#loadMask(name);
  }

  #draw(box) {
    const [x, y, width, height] = (this.#box = box).map((share, index) => share * this.#size[index % 2]);
    for (const [name, value] of Object.entries({ x, y, width, height })) this.#frame.setAttribute(name, value);
    this.#corner.setAttribute("transform", `translate(${x + width} ${y + height})`);
    this.#shade.setAttribute("d", `M0 0H${this.#size[0]}V${this.#size[1]}H0ZM${x} ${y}h${width}v${height}H${x}Z`);
  }

  #moved([x, y, width, height], [dx, dy]) {
    return [clamp(x + dx, 0, 1 - width), clamp(y + dy, 0, 1 - height), width, height];
  }

  /** Where the board has its own proportions, the frame keeps them. */
  #resized([x, y, width, height], [dx, dy]) {
    const sides = [clamp(width + dx, SMALLEST_SHARE, 1 - x), clamp(height + dy, SMALLEST_SHARE, 1 - y)];
    if (!(design.options.size || design.options.outline)) return [x, y, ...sides];
    const scale = Math.min(sides[0] / width, sides[1] / height);
    return [x, y, width * scale, height * scale];
  }

  #drag(press, changed) {
    const before = this.#box;
    this.isDragging = true;
    const move = (...step) =>
      this.#draw(
        changed(
          before,
          step.map((length, axis) => length / this.#size[axis]),
        ),
      );
    this.#viewport.drag(press, move, () => {
      this.isDragging = false;
      if (this.#box !== before) this.#crop();
    });
  }

  #crop() {
    design.set({ crop: this.#box.map((share) => +share.toFixed(3)).join(), focus: null });
  }

  #paint(press) {
    const [name, start] = [this.#tool.options.tool, this.#viewport.placeOf(press)];
    const points = [start, start];
    const move = (dx, dy) => {
      points.push([start[0] + dx, start[1] + dy]);
      this.#stroke.setAttribute("points", points.join(" "));
    };
    this.#stroke.setAttribute("stroke", PAINTS[name]);
    move(0.01, 0);
    this.#viewport.drag(press, move, async () => {
      const { canvas, node } = this.#masks[name];
      const pen = Object.assign(canvas.getContext("2d"), { lineWidth: BRUSH, lineCap: "round", lineJoin: "round" });
      pen.strokeStyle = PAINTS[name];
      pen.stroke(new Path2D(`M${points.join(" ")}`));
      node.setAttribute("href", canvas.toDataURL());
      this.#stroke.removeAttribute("points");
      const file = new File([await new Promise((resolve) => canvas.toBlob(resolve))], `${name}.png`);
      await upload("file", file, name, true).then(
        (held) => this.#setMask(name, held),
        (error) => this.follow(null, error),
      );
    });
  }

  #setMask(name, held) {
    this.#masks[name].key = held.key;
    design.set({ [name]: [...(design.options[name] ?? []).filter((value) => !isMask(value)), valueOf(held)] });
  }

  async #loadMask(name) {
    const mask = this.#masks[name];
    const key = design.options[name]?.find(isMask)?.split(":")[1] ?? "";
    if (this.node.open && mask.key === key) return;
    mask.key = key;
    const kept = await keptFile(key);
    const painted = kept && (await createImageBitmap(kept.file));
    [mask.canvas.width, mask.canvas.height] = this.#size;
    if (painted) mask.canvas.getContext("2d").drawImage(painted, 0, 0, ...this.#size);
    mask.node.setAttribute("href", mask.canvas.toDataURL());
  }

  #clear() {
    const { tool } = this.#tool.options;
    if (tool === "crop") return design.set({ crop: null, focus: null });
    return design.set({ [tool]: design.options[tool]?.filter((zone) => zone === "faces") });
  }
}
