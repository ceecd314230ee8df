// Draws the table on one canvas, and the group in hand on another above it. A drag only slides the upper canvas,
// so a frame costs the same with any number of pieces.
import { boxOfGroup, boxOfPiece, clamp, grown, minus, overlap, pathsOf, placed, times, turned } from "./shapes.js";

const COLORS = {
  board: "#00000038",
  blank: "#eee4cd",
  side: "#85694a",
  shadow: "#00000055",
  rim: "#f6efdf99", // around everything that is loose, so that dark pieces show on the table
  held: "#ffffff",
  target: "#ffc65a",
  groove: "#16110c99",
  grooveLight: "#ffffff45",
};
const THICKNESS = [0.012, 0.04]; // of a cell: how far a piece's side shows, across and down
const DIMMED = 0.4; // the opacity of the other pieces, while some light up
const LEAST_EMBOSSED = 28; // pixels across a piece; on a smaller one, a second line would only blur the first
const MOST_REDRAWN = 150; // pieces in view that are drawn anew on each frame of a pan or zoom
const SETTLING = 120; // ms after the last step of a pan or zoom, when more pieces than that are drawn anew
const OVERHANG = 0.4; // of the view: how far past each edge a large held group is drawn
const MOST_DENSITY = 2; // device pixels to a CSS pixel; more cost memory and show nothing

export class Painter {
  table = document.createElement("canvas");
  hand = document.createElement("canvas");
  /** Whether pieces are drawn without their picture. */
  isBlank = false;
  #sizes = []; // the picture, then at half its size, and so on
  #drawn = null; // the scale and origin that the table was drawn with, and how many pieces were in view
  #held = null; // the same for the hand, with its group's pose
  #faces = {};
  #timer = 0;

  /**
   * `scene()` returns {groups, targets, isLoose, faces}: the groups that lie on the table, bottom first, the pieces
   * to light up, whether groups lie apart rather than side by side in a whole board, and the game's `faces`.
   */
  constructor(camera, scene) {
    this.camera = camera;
    this.scene = scene;
    this.hand.hidden = true;
  }

  open(board, picture) {
    this.board = board;
    this.paths = pathsOf(board);
    // Neighbors run along a cut in opposite directions, so all the outlines fill as one shape without seams.
    this.footprint = new Path2D();
    for (const { outline } of this.paths) this.footprint.addPath(outline);
    this.#sizes = picture ? [picture] : [];
    this.#drawn = null;
  }

  /** Draw the table, or only the part of it within `box`. */
  drawTable(box = null) {
    const { camera, table } = this;
    const view = { scale: camera.scale, origin: camera.toScreen([0, 0]), size: camera.size };
    const isCurrent = JSON.stringify(view) === JSON.stringify(this.#drawn?.view);
    const whole = [0, 0, ...camera.size];
    const region = box && isCurrent ? this.#onScreen(box, whole) : whole;
    if (!isCurrent) this.#resize(table, camera.size);
    clearTimeout(this.#timer);
    table.style.transform = "";

    const context = this.#begin(table, [0, 0], region);
    context.fillStyle = COLORS.board;
    context.fill(this.footprint);
    const { groups, targets, isLoose } = this.scene();
    const seen = this.#onTable(region);
    let count = 0;
    for (const group of groups) {
      const isTarget = targets.has(group.members[0]);
      context.globalAlpha = targets.size && !isTarget ? DIMMED : 1;
      count += this.#drawGroup(context, group, seen, isTarget ? COLORS.target : isLoose && COLORS.rim);
    }
    context.restore();
    if (region === whole) this.#drawn = { view, count };
  }

  /** Follow the camera: at once with few pieces in view, and else by stretching the last drawing for a moment. */
  followCamera() {
    if (!this.#drawn || this.#drawn.count <= MOST_REDRAWN) return this.drawTable();
    const factor = this.camera.scale / this.#drawn.view.scale;
    const [x, y] = minus(this.camera.toScreen([0, 0]), times(this.#drawn.view.origin, factor));
    this.table.style.transform = `translate(${x}px, ${y}px) scale(${factor})`;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.drawTable(), SETTLING);
  }

  /** Show this group in the hand, or none. It is drawn anew only if sliding the last drawing would not do. */
  drawHand(group) {
    this.hand.hidden = !group;
    if (!group) return void (this.#held = null);
    const { camera } = this;
    const [origin, last] = [camera.toScreen(group.offset), this.#held];
    const canSlide =
      last?.group === group &&
      last.turn === group.turn &&
      last.scale === camera.scale &&
      minus(origin, last.origin).every((step, axis) => Math.abs(step) < OVERHANG * camera.size[axis]);
    if (!canSlide) {
      const limits = [...times(camera.size, -OVERHANG), ...times(camera.size, 1 + OVERHANG)].map(Math.round);
      const region = this.#onScreen(boxOfGroup(group, this.board.pieces), limits);
      const corner = region.slice(0, 2);
      this.#resize(this.hand, minus(region.slice(2), corner));
      const context = this.#begin(this.hand, corner, region);
      this.#drawGroup(context, group, this.#onTable(region), COLORS.held);
      context.restore();
      this.#held = { group, turn: group.turn, scale: camera.scale, origin, corner };
    }
    const [x, y] = minus(origin, minus(this.#held.origin, this.#held.corner));
    this.hand.style.transform = `translate(${x}px, ${y}px)`;
  }

  /** The top piece at a point of the table, or else one within `slack` mm of it. Undefined if there is none. */
  pieceAt(point, slack) {
    const context = this.table.getContext("2d");
    const near = grown([...point, ...point], slack);
    const candidates = this.scene().groups.flatMap((group) =>
      group.members
        .filter((member) => overlap(boxOfPiece(this.board.pieces[member], group), near))
        .map((member) => [member, this.paths[member].outline, turned(minus(point, group.offset), -group.turn)]),
    );
    context.lineWidth = 2 * slack;
    const hit =
      candidates.findLast(([, outline, at]) => context.isPointInPath(outline, ...at)) ??
      candidates.findLast(([, outline, at]) => context.isPointInStroke(outline, ...at));
    return hit?.[0];
  }

  get #density() {
    return Math.min(devicePixelRatio, MOST_DENSITY);
  }

  #resize(canvas, size) {
    const [width, height] = size.map((side) => Math.max(Math.ceil(side * this.#density), 1));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    Object.assign(canvas.style, { width: `${width / this.#density}px`, height: `${height / this.#density}px` });
  }

  /** The whole pixels that a box of the table touches, with room for shadows and lines, within `limits`. */
  #onScreen(box, limits) {
    const [left, top, right, bottom] = grown(box, this.#overdraw);
    const corners = [...this.camera.toScreen([left, top]), ...this.camera.toScreen([right, bottom])];
    return corners.map((value, side) => clamp(Math.round(value), limits[side % 2], limits[2 + (side % 2)]));
  }

  /** The box of the table whose pieces can mark a region of the screen. */
  #onTable(region) {
    return grown([...this.camera.toTable(region.slice(0, 2)), ...this.camera.toTable(region.slice(2))], this.#overdraw);
  }

  /** How far past its outline a piece's shadow and lines reach, in mm. */
  get #overdraw() {
    return 3 * THICKNESS[1] * this.board.cell + 6 / this.camera.scale;
  }

  /** A context that draws in mm, cleared and clipped to a region of the screen. The caller restores it. */
  #begin(canvas, corner, region) {
    const [context, density, { scale }] = [canvas.getContext("2d"), this.#density, this.camera];
    const [left, top] = minus(region.slice(0, 2), corner).map((value) => Math.floor(value * density));
    const [right, bottom] = minus(region.slice(2), corner).map((value) => Math.ceil(value * density));
    this.#faces = this.scene().faces;
    context.save();
    context.beginPath();
    context.rect(left, top, right - left, bottom - top);
    context.clip();
    context.clearRect(left, top, right - left, bottom - top);
    const origin = times(minus(this.camera.toScreen([0, 0]), corner), density);
    context.setTransform(scale * density, 0, 0, scale * density, ...origin);
    context.lineJoin = context.lineCap = "round";
    this.face = this.isBlank || !this.#sizes.length ? COLORS.blank : this.#pattern(context, scale * density);
    return context;
  }

  /** The picture over the board, cropped about its middle, from the smallest copy that has enough pixels. */
  #pattern(context, pixelsToMm) {
    const [width, height] = this.board.size;
    const pixelSize = (image) => Math.max(width / image.width, height / image.height);
    let level = 0;
    while (pixelSize(this.#sizes[level]) * pixelsToMm < 0.5 && this.#sizes[level].width > 64) {
      this.#sizes[level + 1] ??= halved(this.#sizes[level]);
      level += 1;
    }
    const [image, pattern] = [this.#sizes[level], context.createPattern(this.#sizes[level], "repeat")];
    const size = pixelSize(image);
    const corner = times(minus([width, height], times([image.width, image.height], size)), 0.5);
    pattern.setTransform(new DOMMatrix([size, 0, 0, size, ...corner]));
    return pattern;
  }

  /** Draw a group's pieces within the box `seen`, with a `rim` of this color, if any. Returns their count. */
  #drawGroup(context, group, seen, rim) {
    const { cell, pieces } = this.board;
    const shown = group.members.filter((member) => overlap(boxOfPiece(pieces[member], group), seen));
    if (!shown.length) return 0;
    const [pixel, outlines] = [1 / this.camera.scale, shown.map((member) => this.paths[member].outline)];
    const line = clamp(0.016 * cell, 0.6 * pixel, 2 * pixel);
    const side = times(THICKNESS, cell);
    // Each pass covers all the pieces before the next begins, so that joined pieces show no step between them.
    const pass = (paths, shift, style, width = 0) => {
      context.save();
      context.translate(group.offset[0] + shift[0], group.offset[1] + shift[1]);
      context.rotate((group.turn * Math.PI) / 2);
      context.fillStyle = context.strokeStyle = style;
      context.lineWidth = width || line;
      for (const path of paths) width ? context.stroke(path) : context.fill(path);
      context.restore();
    };
    if (rim === COLORS.held) pass(outlines, times(side, 2.6), COLORS.shadow);
    if (rim) {
      pass(outlines, side, COLORS.side);
      pass(outlines, [0, 0], rim, line + (rim === COLORS.rim ? 1.6 : 4) * pixel);
    }
    pass(outlines, [0, 0], this.face);
    for (const member of shown) if (member in this.#faces) this.#drawTwinsFace(context, group, member);
    const grooves = [...outlines, ...shown.flatMap((member) => this.paths[member].lines ?? [])];
    if (cell > LEAST_EMBOSSED * pixel) pass(grooves, [0.7 * line, 0.7 * line], COLORS.grooveLight, line);
    pass(grooves, [0, 0], COLORS.groove, line);
    return shown.length;
  }

  /** Draw on a piece the picture of the twin that has taken its place. */
  #drawTwinsFace(context, group, member) {
    const face = this.#faces[member];
    const [place, own] = [member, face].map((piece) => this.board.pieces[piece].twin);
    context.save();
    context.translate(...placed(place.middle, group));
    context.rotate((group.turn * Math.PI) / 2 + place.angle - own.angle);
    context.translate(...times(own.middle, -1));
    context.fillStyle = this.face;
    context.fill(this.paths[face].outline);
    context.restore();
  }
}

function halved(image) {
  const canvas = document.createElement("canvas");
  Object.assign(canvas, { width: Math.ceil(image.width / 2), height: Math.ceil(image.height / 2) });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas;
}
