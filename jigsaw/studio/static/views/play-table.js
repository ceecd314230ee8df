// The table: groups of pieces that can be picked up. What happens when one is set down is up to `game`.
import { clamp, fill, h, newId, s } from "../parts/dom.js";
import { ARROWS, Viewport } from "../parts/viewport.js";

/** Pieces that move as one. `offset` is how far they lie from home, in mm. */
class Group {
  offset = [0, 0];

  constructor(index, { path: d }, picture) {
    const clip = s("clipPath", { id: newId() }, s("path", { d }));
    this.members = [index];
    // Sides lie under all faces, so that joined pieces show no step between them.
    this.sides = s("g.sides", s("path", { d }));
    this.faces = s(
      "g.faces",
      clip,
      picture && s("image", { ...picture, "clip-path": `url(#${clip.id})` }),
      s("path", { d, "data-piece": index }),
    );
    this.node = s("g.group", this.sides, this.faces);
  }

  moveTo(offset, glide = false) {
    this.offset = offset;
    this.node.classList.toggle("gliding", glide);
    this.node.style.transform = `translate(${offset[0]}px, ${offset[1]}px)`;
  }
}

export class Table {
  viewport = new Viewport("The table");
  game = null;
  #announcement = h("p.unseen", { "aria-live": "polite" });
  #layer = s("g.pieces");
  #held = null; // by keyboard
  #cursor = -1;
  #picture = null;

  constructor() {
    const { svg, world } = this.viewport;
    this.nodes = [this.viewport.nodes, this.#announcement];
    world.classList.add("table");
    this.#layer.addEventListener("pointerdown", (press) => this.#press(press));
    svg.addEventListener("keydown", (event) => this.#key(event), { capture: true });
    svg.addEventListener("blur", () => this.#letGo());
  }

  lay(board, picture) {
    const [width, height] = board.size;
    this.board = board;
    this.#picture = picture && { href: picture, width, height, preserveAspectRatio: "xMidYMid slice" };
    this.#layer.classList.toggle("swapping", board.identical);
    this.#layer.classList.toggle("blank", !picture);
    this.viewport.world.style.setProperty("--cell", `${board.cell}px`);
    fill(this.viewport.world, s("path.frame", { d: board.outline }), this.#layer);
    this.separate();
  }

  hidePicture(hidden) {
    this.viewport.world.classList.toggle("blank", hidden);
  }

  /** Every piece on its own again, where it lies. */
  separate(keepPlaces = false) {
    const before = keepPlaces ? this.groupOf : [];
    this.#held = null;
    this.groupOf = this.board.pieces.map((piece, index) => new Group(index, piece, this.#picture));
    this.groupOf.forEach((group, index) => group.moveTo(before[index]?.offset ?? [0, 0]));
    fill(
      this.#layer,
      this.groupOf.map((group) => group.node),
    );
    this.#layer.getBoundingClientRect(); // a glide needs a start that has been laid out
  }

  get groups() {
    return [...new Set(this.groupOf)];
  }

  join(group, other) {
    group.members.push(...other.members);
    group.sides.append(...other.sides.children);
    group.faces.append(...other.faces.children);
    for (const member of other.members) this.groupOf[member] = group;
    other.node.remove();
  }

  /** Large groups go under small ones, so that they never hide a loose piece. */
  sink(group) {
    const smaller = new Set(
      this.groups.filter((each) => each.members.length < group.members.length).map((each) => each.node),
    );
    const first = [...this.#layer.children].find((node) => smaller.has(node));
    if (first) first.before(group.node);
  }

  /** [x, y, width, height] that pieces stay within. */
  setBounds(box) {
    this.bounds = box;
    this.viewport.frame(box);
    this.viewport.reset();
  }

  announce(text) {
    this.#announcement.textContent = text;
  }

  #lift(group) {
    this.#layer.append(group.node);
    group.node.classList.add("held");
    this.game.lift(group);
  }

  #drop(group) {
    group.node.classList.remove("held");
    if (group.node.isConnected) this.game.drop(group);
  }

  /** Move a group, keeping this piece of it near the table. */
  #carry(group, piece, offset) {
    const { center } = this.board.pieces[piece];
    const [bounds, margin] = [this.bounds, this.board.cell];
    const within = (amount, axis) =>
      clamp(center[axis] + amount, bounds[axis] - margin, bounds[axis] + bounds[2 + axis] + margin);
    group.moveTo(offset.map((amount, axis) => within(amount, axis) - center[axis]));
  }

  #press(press) {
    const piece = press.target.dataset.piece;
    if (piece === undefined || press.button) return;
    this.#letGo();
    const group = this.groupOf[piece];
    const [x, y] = group.offset;
    this.viewport.drag(
      press,
      (dx, dy) => this.#carry(group, piece, [x + dx, y + dy]),
      () => this.#drop(group),
    );
    this.#lift(group);
  }

  #letGo() {
    const group = this.#held;
    this.#held = null;
    if (group) this.#drop(group);
  }

  #key(event) {
    const step = { n: 1, p: -1 }[event.key.toLowerCase()];
    if (!this.game || event.ctrlKey || event.metaKey || event.altKey) return;
    if (step) {
      this.#letGo();
      const { groups } = this;
      this.#cursor = (this.#cursor + step + groups.length) % groups.length;
      this.#lift((this.#held = groups[this.#cursor]));
      this.announce(`Holding piece ${this.#held.members[0]}`);
    } else if (this.#held && ARROWS[event.key]) {
      const [group, stride] = [this.#held, this.board.cell * (event.shiftKey ? 1 : 0.2)];
      this.#carry(
        group,
        group.members[0],
        group.offset.map((amount, axis) => amount + stride * ARROWS[event.key][axis]),
      );
    } else if (this.#held && ["Enter", " ", "Escape"].includes(event.key)) {
      this.#letGo();
    } else return;
    event.preventDefault();
    const { members, offset } = this.#held ?? {};
    if (members)
      this.viewport.reveal(...this.board.pieces[members[0]].center.map((place, axis) => place + offset[axis]));
  }
}
