// A table with its buttons. It ties the rules, the drawing, the input and the saved game together.
import { Camera } from "./camera.js";
import { Controls } from "./controls.js";
import { Game } from "./game.js";
import { followKeys, followPointers } from "./hands.js";
import { Painter } from "./painter.js";
import { Progress } from "./progress.js";
import { boxOfGroup, clamp, distance, grown, minus, plus, times, turned } from "./shapes.js";
import { ZOOM_STEP } from "./strides.js";

const SNAP_PIXELS = 16;
const SNAP_CELLS = [0.2, 0.45]; // the least and the most reach; any more, and a piece would snap from the next place
const GLIDE = 450; // ms
const MOST_GLIDING = 300; // pieces

export class Player {
  #controls = new Controls((name) => this.game && this.#actions[name]());
  node = Object.assign(this.#controls.node, { player: this });
  camera = new Camera();
  game = null;
  /** {piece, group, from, isReleased}, while a group is in the hand. `from` is the pose in which it was picked up. */
  held = null;
  #painter = new Painter(this.camera, () => this.#scene());
  #progress = null;
  #borderOnly = false;
  #gliding = null; // the pieces as they lie partway through a shuffle
  #lastPicked = -1; // by keyboard
  #opened = 0; // counts the calls of `open`, so that a slow one cannot replace a later one
  #actions = {
    border: () => this.#change(() => (this.#borderOnly = !this.#borderOnly)),
    turning: () => this.#toggleTurning(),
    shuffle: () => this.#replaceGame(() => this.game.shuffle(this.#aspect)),
    solve: () => this.#replaceGame(() => this.game.solve()),
    undo: () => this.#glide(() => this.game.load(this.#progress.undo(this.game.state()))),
    out: () => this.zoom(1 / ZOOM_STEP),
    in: () => this.zoom(ZOOM_STEP),
    fit: () => this.fit(),
  };

  /** `onScore` is given the game's score after each change. */
  constructor(onScore) {
    this.onScore = onScore;
    const { surface } = this.#controls;
    surface.append(this.#painter.table, this.#painter.hand);
    followPointers(surface, this);
    followKeys(surface, this);
    new ResizeObserver(() => this.#measure() && this.game && this.#followSize()).observe(surface);
    // The same puzzle may be open in another tab, whose moves this one would otherwise overwrite.
    addEventListener("storage", ({ key }) => key === this.#progress?.key && this.#recall() && this.#refit());
  }

  /** Lay a puzzle out as it was left, or shuffled. `address` is its picture's, if it has one. */
  async open(board, address, Rules = Game) {
    const [call, picture] = [++this.#opened, address ? Object.assign(new Image(), { src: address }) : null];
    await picture?.decode();
    if (call !== this.#opened) return;
    this.setDown();
    [this.game, this.#progress, this.#borderOnly, this.#gliding] = [new Rules(board), new Progress(board), false, null];
    this.#painter.open(board, picture);
    this.#controls.open(this.game, address);
    this.#measure();
    this.#progress.makeRoom();
    if (!this.#recall()) this.game.shuffle(this.#aspect);
    else if (this.#measure()) this.game.reseat(this.#aspect);
    this.#frame();
    this.#change(() => {});
  }

  /** Draw the pieces without their picture, or with it again. */
  setBlank(isBlank) {
    this.#painter.isBlank = isBlank;
    if (this.game) this.#redraw();
  }

  pan(step) {
    this.camera.pan(step);
    this.#followCamera();
  }

  zoom(factor, point) {
    this.camera.zoomAt(factor, point);
    this.#followCamera();
  }

  fit() {
    this.#frame();
    this.#redraw();
  }

  /** A finished puzzle stays as it is, until it is shuffled. */
  get isSolved() {
    return this.#controls.isSolved;
  }

  /** The piece at a screen point, or within `slack` pixels of it. */
  pieceAt(point, slack) {
    if (this.#gliding) this.#show();
    return this.#painter.pieceAt(this.camera.toTable(point), slack / this.camera.scale);
  }

  pickUp(piece) {
    const isReleased = this.game.release(piece);
    const group = this.game.groupOf[piece];
    this.held = { piece, group, isReleased, from: { turn: group.turn, offset: group.offset } };
    this.game.lift(group);
    this.#painter.drawTable(this.game.targets.size ? null : boxOfGroup(group, this.game.pieces));
    this.#painter.drawHand(group);
  }

  /** Pick up the next or the previous group, by where they lie, row by row. */
  pickNext(step) {
    this.setDown();
    if (this.isSolved) return;
    const { game } = this;
    const places = new Map(game.groups.map((group) => [group, game.placeOf(group.members[0])]));
    const row = (group) => Math.round(places.get(group)[1] / game.board.cell);
    const groups = game.groups.filter((group) => this.#isShown(group));
    groups.sort((one, other) => row(one) - row(other) || places.get(one)[0] - places.get(other)[0]);
    const at = groups.indexOf(game.groupOf[this.#lastPicked]);
    const { members } = groups.at((at < 0 ? Math.min(step, 0) : at + step) % groups.length);
    const { label, border } = game.pieces[(this.#lastPicked = members[0])];
    this.pickUp(members[0]);
    this.revealHeld();
    const what =
      members.length > 1 ? `a group of ${members.length}` : (label ?? (border ? "a border piece" : "a piece"));
    this.#controls.announce(`Holding ${what}`);
  }

  revealHeld() {
    if (this.camera.reveal(this.game.placeOf(this.held.piece))) this.#followCamera();
  }

  /** Move the held group so that the piece by which it is held is centered on this point of the table. */
  carry(place) {
    if (!this.held) return;
    this.game.put(this.held.piece, place);
    this.#painter.drawHand(this.held.group);
  }

  turn() {
    if (!this.held || !this.game.turning) return;
    this.game.turnTo(this.held.piece, this.held.group.turn + 1);
    this.#painter.drawHand(this.held.group);
  }

  /** A press that went nowhere turns the held group, unless that lies in its place on the board. */
  tap() {
    if (this.held && !this.game.isHome(this.held.from)) this.turn();
  }

  putBack() {
    if (this.held) Object.assign(this.held.group, this.held.from);
    this.setDown();
  }

  setDown() {
    if (!this.held) return;
    const [{ piece, group, from, isReleased }, { game }] = [this.held, this];
    const [wasSolved, hadTargets, { cell }] = [this.#controls.isSolved, game.targets.size > 0, game.board];
    this.held = null;
    game.targets.clear();
    const isMoved = group.turn !== from.turn || distance(group.offset, from.offset) > 0;
    if (isMoved || isReleased) {
      const reach = clamp(SNAP_PIXELS / this.camera.scale, ...times(SNAP_CELLS, cell));
      this.#controls.announce(game.drop(group, reach, (other) => this.#isShown(other)));
      if (!isMoved) game.moves -= 1; // it only went back into its group
    } else game.settle();
    this.#painter.drawHand(null);
    this.#report();
    const { isSolved } = this.#controls;
    if (isSolved !== wasSolved && game.isLoose) this.#frame();
    // What snapped to the group came from within a cell of where it now lies.
    const mayBeAnywhere = hadTargets || isSolved || game.pieces[piece].twin;
    this.#painter.drawTable(mayBeAnywhere ? null : grown(boxOfGroup(group, game.pieces), cell));
    this.#keep();
  }

  get #aspect() {
    return clamp(this.camera.size[0] / this.camera.size[1], 0.4, 2.5);
  }

  /** Returns whether the table is on show, and so has a size. */
  #measure() {
    const { clientWidth: width, clientHeight: height } = this.#controls.surface;
    if (width && height) this.camera.size = [width, height];
    return width > 0 && height > 0;
  }

  /** When a phone is turned, the pieces move to where there is room now. */
  #followSize() {
    if (this.held || !this.game.reseat(this.#aspect)) return this.#redraw();
    this.#refit();
    return this.#keep();
  }

  #frame() {
    const { board, bounds } = this.game;
    this.camera.fit(this.game.score().solved ? grown([0, 0, ...board.size], board.cell / 4) : bounds, board.cell);
  }

  #isShown(group) {
    return !this.#borderOnly || group.members.some((member) => this.game.pieces[member].border);
  }

  #scene() {
    const lying = (group) => group !== this.held?.group && this.#isShown(group);
    const { groups, targets, isLoose, faces } = this.game;
    return { groups: (this.#gliding ?? groups).filter(lying), targets, isLoose, faces };
  }

  #redraw() {
    this.#painter.drawTable();
    this.#painter.drawHand(this.held?.group);
  }

  #followCamera() {
    if (!this.game) return;
    this.#painter.followCamera();
    this.#painter.drawHand(this.held?.group);
  }

  #toggleTurning() {
    this.#change(() => this.game.setTurning(!this.game.turning));
    if (this.game.turning) this.#controls.say("Tap or click a piece to turn it.");
  }

  #recall() {
    const kept = this.#progress.recall();
    if (!kept) return false;
    [this.held, this.#borderOnly] = [null, Boolean(kept.borderOnly)];
    this.game.load(kept.state);
    return true;
  }

  #keep() {
    const isKept = this.#progress.keep(this.game.state(), this.#borderOnly, this.isSolved);
    if (isKept || this.#controls.isSolved) return;
    this.#controls.say("This browser keeps nothing, so a reload would lose the game.");
  }

  #change(act) {
    this.setDown();
    act();
    this.#show();
    this.#keep();
  }

  #refit() {
    this.#frame();
    this.#show();
  }

  #show() {
    this.#gliding = null;
    this.#report();
    this.#redraw();
  }

  /** Bring the buttons, the message and the owner's score up to date. */
  #report() {
    const score = this.game.score();
    const canUndo = this.#progress.earlier.length > 0;
    this.#controls.update(score, { borderOnly: this.#borderOnly, turning: this.game.turning, canUndo });
    this.onScore(score);
  }

  #replaceGame(replace) {
    this.setDown();
    const before = this.game.state();
    this.#progress.setAside(before);
    this.#glide(replace);
    if (before.moves && !before.helped) this.#controls.say("Undo brings your game back.");
  }

  /** Make a change that moves every piece, and show the pieces on their way. */
  #glide(act) {
    const { game } = this;
    const poses = () => game.pieces.map((_, piece) => ({ place: game.placeOf(piece), turn: game.groupOf[piece].turn }));
    const [before, started] = [poses(), performance.now()];
    this.#change(() => (act(), this.#frame()));
    if (game.pieces.length > MOST_GLIDING || matchMedia("(prefers-reduced-motion: reduce)").matches) return;
    const [after, gliding] = [poses(), (this.#gliding = [])];
    const step = () => {
      const share = 1 - (1 - Math.min((performance.now() - started) / GLIDE, 1)) ** 3;
      if (this.#gliding !== gliding) return;
      if (share === 1 || this.held) this.#gliding = null;
      else requestAnimationFrame(step);
      before.forEach((from, piece) => {
        const turn = from.turn + share * (after[piece].turn - from.turn);
        const place = plus(from.place, times(minus(after[piece].place, from.place), share));
        gliding[piece] = { members: [piece], turn, offset: minus(place, turned(game.pieces[piece].center, turn)) };
      });
      this.#painter.drawTable();
    };
    step();
  }
}
