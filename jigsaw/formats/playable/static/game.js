// The rules: where the pieces lie, and what happens when one is set down. Nothing here draws or listens.
import { distance, grown, minus, placed, turned, within } from "./shapes.js";

const SEAT_SPACING = 1.04; // of a seat's size, so that shuffled pieces do not touch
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
    const { groups, bounds, moves, helped, turning } = this;
    return structuredClone({ groups, bounds, moves, helped, turning });
  }

  load(state) {
    Object.assign(this, structuredClone(state), { groupOf: [] });
    for (const group of this.groups) for (const member of group.members) this.groupOf[member] = group;
  }

  /** Where a piece's center lies. */
  placeOf(piece) {
    return placed(this.pieces[piece].center, this.groupOf[piece]);
  }

  /** Move a piece's group so that the piece's center is at `place`, or as near as the table reaches. */
  put(piece, place) {
    const group = this.groupOf[piece];
    const onTable = place.map((value, axis) => within(value, this.bounds[axis], this.bounds[axis + 2]));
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
    const { seats, bounds } = this.#seats(aspect);
    this.separate(grown(bounds, this.board.cell / 2));
    shuffled(seats.keys())
      .slice(0, this.pieces.length)
      .forEach((seat, piece) => this.put(piece, seats[seat]));
    this.setTurning(this.turning);
    this.settle();
  }

  /** A new game with every piece on its own, at home. */
  separate(bounds) {
    const groups = shuffled(this.pieces.keys()).map((piece) => ({ members: [piece], turn: 0, offset: [0, 0] }));
    this.load({ groups, bounds, moves: 0, helped: false, turning: this.turning });
  }

  solve() {
    this.helped = true;
    this.#joinAll();
  }

  score() {
    const done = Math.max(...this.groups.map((group) => group.members.length));
    const solved = this.groups.length === 1 && this.isHome(this.groups[0]);
    return { term: "Largest group", done, total: this.pieces.length, solved, moves: this.moves, helped: this.helped };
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
    group.offset = neighborInReach()?.offset ?? group.offset;
    for (let other = neighborInReach(); other; other = neighborInReach()) this.#join(group, other);
    if (this.isHome(group, reach)) group.offset = [0, 0];
    // Parts of a board that touch no other part, such as the letters of a name, are done once all are home.
    const isWhole = this.pieces.length > 1 && this.groups.length === 1;
    if (isWhole || this.groups.every((each) => this.isHome(each))) this.#joinAll();
    this.settle();
    return group.members.length > before ? `Snapped: a group of ${group.members.length}` : "Set down";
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

  /** Places around the board, on a table that grows until there is one for each piece. */
  #seats(aspect) {
    const { size, room } = this.board;
    const pitch = room.map((side) => SEAT_SPACING * (this.turning ? Math.max(...room) : side));
    const isClear = (place) => place.some((away, axis) => Math.abs(away) > (size[axis] + 0.9 * pitch[axis]) / 2);
    for (let height = Math.min(size[1], size[0] / aspect); ; height *= 1.02) {
      const sides = [Math.max(height * aspect, size[0]), Math.max(height, size[1])];
      const [xs, ys] = sides.map((side, axis) => {
        const length = Math.max(Math.floor(side / pitch[axis]), 1);
        const step = length > 1 ? (side - pitch[axis]) / (length - 1) : 0;
        return Array.from({ length }, (_, index) => (index - (length - 1) / 2) * step);
      });
      const seats = xs.flatMap((x) => ys.map((y) => [x, y])).filter(isClear);
      if (seats.length < this.pieces.length) continue;
      const fromMiddle = (place) => place.map((away, axis) => size[axis] / 2 + away);
      const bounds = [-0.5, 0.5].flatMap((share) => fromMiddle(sides.map((side) => share * side)));
      return { seats: seats.map(fromMiddle), bounds };
    }
  }
}
