// The rules: where the pieces lie, and what happens when one is set down. Nothing here draws or listens.
import { inLines, seatsAround } from "./seats.js";
import { clamp, distance, minus, placed, turned } from "./shapes.js";

const HOME = { turn: 0, offset: [0, 0] };
const WORTH_RESEATING = 1.25; // times as large as the pieces are now
const SAME_PLACE = 1e-6; // mm

/** In a random order. With `cyclic`, no item stays in its place. */
export function shuffled(items, cyclic = false) {
  const result = [...items];
  for (let last = result.length - 1; last > 0; last--) {
    const other = Math.floor(Math.random() * (cyclic ? last : last + 1));
    [result[last], result[other]] = [result[other], result[last]];
  }
  return result;
}

/**
 * Neighbors snap together, and then move as one group: {members, turn, offset}. A group is turned about the
 * board's origin by `turn` quarter turns and then shifted by `offset`, so it is home when both are zero.
 *
 * Twins are pieces of one shape. When one takes another's place, they trade only their pictures: `faces` says
 * whose picture such a piece shows.
 */
export class Game {
  /** Whether pieces lie loose on a table, so that they can be turned and sorted. */
  isLoose = true;
  /** The pieces to light up while a group is held. */
  targets = new Set();

  constructor(board) {
    this.board = board;
    this.pieces = board.pieces;
    this.load({ groups: [], bounds: [0, 0, ...board.size], moves: 0, helped: false, turning: false });
  }

  /** A copy of everything that `load` needs. `groups` run from the bottom of the pile to its top. */
  state() {
    const { groups, bounds, moves, helped, turning, faces } = this;
    return structuredClone({ groups, bounds, moves, helped, turning, faces });
  }

  load(state) {
    Object.assign(this, { faces: {} }, structuredClone(state), { groupOf: [] });
    for (const group of this.groups) for (const member of group.members) this.groupOf[member] = group;
  }

  /** Where a piece's center lies. */
  placeOf(piece) {
    return placed(this.pieces[piece].center, this.groupOf[piece]);
  }

  /** Move a piece's group so that the piece's center is at `place`, or as near as the table reaches. */
  put(piece, place) {
    const group = this.groupOf[piece];
    const onTable = place.map((value, axis) => clamp(value, this.bounds[axis], this.bounds[axis + 2]));
    group.offset = minus(onTable, turned(this.pieces[piece].center, group.turn));
  }

  /** Turn a piece's group about that piece. */
  turnTo(piece, turn) {
    const place = this.placeOf(piece);
    this.groupOf[piece].turn = turn % 4;
    this.put(piece, place);
  }

  /** Turning on spins the single pieces, and turning off sets everything upright. What is joined stays joined. */
  setTurning(turning) {
    this.turning = turning;
    for (const group of this.groups) {
      if (!turning && group.turn) this.turnTo(group.members[0], 0);
      if (turning && group.members.length === 1 && !this.isHome(group)) {
        this.turnTo(group.members[0], Math.floor(4 * Math.random()));
      }
    }
  }

  isHome(group, reach = SAME_PLACE) {
    return group.turn === 0 && distance(group.offset, [0, 0]) < reach;
  }

  /** Start over on a table whose width is `aspect` times its height. */
  shuffle(aspect) {
    const { seats, bounds } = seatsAround(this.board, this.pieces.length, aspect, this.turning);
    this.separate(bounds);
    shuffled(seats.keys())
      .slice(0, this.pieces.length)
      .forEach((seat, piece) => this.put(piece, seats[seat]));
    this.setTurning(this.turning);
    this.settle();
  }

  /**
   * If a table of this `aspect` would show the pieces much larger, move to it. What lies on the board stays, and
   * what lies around it keeps its order. Returns whether it moved.
   */
  reseat(aspect) {
    const { seats, bounds } = seatsAround(this.board, this.pieces.length, aspect, this.turning);
    const heightToShow = ([left, top, right, bottom]) => Math.max((right - left) / aspect, bottom - top);
    if (!this.isLoose || heightToShow(this.bounds) < WORTH_RESEATING * heightToShow(bounds)) return false;
    const isOnBoard = (piece) => this.placeOf(piece).every((mm, axis) => mm > 0 && mm < this.board.size[axis]);
    const around = this.groups.filter(({ members }) => !members.some(isOnBoard));
    const order = inLines(
      around.map(({ members }) => this.placeOf(members[0])),
      this.bounds,
    );
    const free = inLines(seats, (this.bounds = bounds));
    order.forEach((index, rank) => {
      this.put(around[index].members[0], seats[free[Math.floor((rank * free.length) / order.length)]]);
    });
    for (const group of this.groups) if (!this.isHome(group)) this.#pullOntoTable(group);
    return true;
  }

  #pullOntoTable({ members }) {
    for (const member of members) this.put(member, this.placeOf(member));
  }

  /** A new game with every piece on its own, at home. */
  separate(bounds) {
    const groups = shuffled(this.pieces.keys()).map((piece) => ({ members: [piece], turn: 0, offset: [0, 0] }));
    this.load({ groups, bounds, moves: 0, helped: false, turning: this.turning });
  }

  solve() {
    [this.helped, this.faces] = [true, {}];
    this.#joinAll();
  }

  score() {
    const [total, { moves, helped }] = [this.pieces.length, this];
    const solved = this.groups.length === 1 && this.isHome(this.groups[0]);
    const done = solved ? total : total - this.groups.filter(({ members }) => members.length === 1).length;
    return { term: "Joined", done, total, solved, moves, helped, isAsPictured: !Object.keys(this.faces).length };
  }

  /** A twin in another's place leaves its group when it is picked up, so that the picture can be put right. */
  release(piece) {
    const group = this.groupOf[piece];
    if (!(piece in this.faces) || group.members.length === 1) return false;
    group.members.splice(group.members.indexOf(piece), 1);
    this.groups.push((this.groupOf[piece] = { ...group, members: [piece] }));
    return true;
  }

  /** A group is picked up. */
  lift(group) {
    this.groups.push(...this.groups.splice(this.groups.indexOf(group), 1));
  }

  /**
   * A group that was moved is set down. It snaps to the board, and to neighbors that `isShown`, within `reach` mm.
   * Returns what happened, in words.
   */
  drop(group, reach, isShown) {
    const before = group.members.length;
    const neighborInReach = () =>
      group.members
        .flatMap((member) => this.pieces[member].neighbors)
        .map((piece) => this.groupOf[piece])
        .find((other) => {
          const isNear = other.turn === group.turn && distance(other.offset, group.offset) < reach;
          return other !== group && isNear && isShown(other);
        });
    this.moves += 1;
    if (before === 1 && !neighborInReach() && !this.isHome(group, reach)) this.#takeTwinsPlace(group, reach, isShown);
    group.offset = neighborInReach()?.offset ?? group.offset;
    for (let other = neighborInReach(); other; other = neighborInReach()) this.#join(group, other);
    if (this.isHome(group, reach)) group.offset = [0, 0];
    // Parts of a board that touch no other part, such as the letters of a name, are done once all are home.
    const isWhole = this.pieces.length > 1 && this.groups.length === 1;
    if (isWhole || this.groups.every((each) => this.isHome(each))) this.#joinAll();
    this.settle();
    return group.members.length > before ? `Snapped: a group of ${group.members.length}` : "Set down";
  }

  /** If this single piece lies where a loose twin of it would snap, make it that twin. */
  #takeTwinsPlace(group, reach, isShown) {
    const [piece] = group.members;
    const own = this.pieces[piece].twin;
    for (const [place, { twin, neighbors }] of own ? this.pieces.entries() : []) {
      const other = this.groupOf[place];
      if (twin?.family !== own.family || other === group || other.members.length > 1 || this.isHome(other)) continue;
      const fits = (pose) => {
        const twist = twin.angle - own.angle + ((pose.turn - group.turn) * Math.PI) / 2;
        const isTurnedRight = !this.turning || Math.cos(twist) > Math.cos(Math.PI / 4 + 0.01);
        return isTurnedRight && distance(placed(twin.middle, pose), placed(own.middle, group)) < reach;
      };
      const pose = [...neighbors.map((each) => this.groupOf[each]).filter(isShown), HOME].find(fits);
      if (!pose) continue;
      const [lyingAt, faces] = [this.placeOf(place), [piece, place].map((each) => this.faces[each] ?? each)];
      [this.faces[place], this.faces[piece]] = faces;
      for (const each of [piece, place]) if (this.faces[each] === each) delete this.faces[each];
      Object.assign(group, { members: [place], turn: pose.turn, offset: pose.offset });
      other.members = [piece];
      [this.groupOf[place], this.groupOf[piece]] = [group, other];
      return this.put(piece, lyingAt);
    }
  }

  #join(group, other) {
    group.members.push(...other.members);
    for (const member of other.members) this.groupOf[member] = group;
    this.groups.splice(this.groups.indexOf(other), 1);
  }

  #joinAll() {
    this.load({ ...this.state(), groups: [{ members: [...this.pieces.keys()], turn: 0, offset: [0, 0] }] });
  }

  /** A group goes under those of about half its area or less, so that it can never hide one. */
  settle() {
    const area = (group) => group.members.reduce((sum, member) => sum + this.pieces[member].area, 0.01);
    const rank = new Map(this.groups.map((group) => [group, Math.round(Math.log2(area(group)))]));
    this.groups.sort((one, other) => rank.get(other) - rank.get(one));
  }
}
