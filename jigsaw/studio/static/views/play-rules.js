// The two games. Each has shuffle(), solve(), score(), and lift(group) and drop(group), which the table calls.

const apart = ([x1, y1], [x2, y2]) => Math.hypot(x1 - x2, y1 - y2);
const between = (from, to) => [to[0] - from[0], to[1] - from[1]];

/** In a random order. With `cyclic`, no item stays in its place. */
function shuffled(items, cyclic = false) {
  const result = [...items];
  for (let last = result.length - 1; last > 0; last--) {
    const other = Math.floor(Math.random() * (cyclic ? last : last + 1));
    [result[last], result[other]] = [result[other], result[last]];
  }
  return result;
}

class Game {
  moves = 0;
  helped = false;

  constructor(table, changed) {
    Object.assign(this, { table, changed, board: table.board, pieces: table.board.pieces });
  }

  restart() {
    Object.assign(this, { moves: 0, helped: false });
    this.table.separate(true);
  }

  tally(term, done, total) {
    return { term, done, total, solved: done === total, moves: this.moves, helped: this.helped };
  }
}

/** The usual game: neighbors snap together, and then move as one. */
export class Assembling extends Game {
  rules = "Drag a piece next to its neighbor and they snap together. Joined pieces move as one.";

  shuffle() {
    this.restart();
    const seats = shuffled(this.#seats());
    this.table.groupOf.forEach((group, index) => group.moveTo(between(this.pieces[index].center, seats[index]), true));
    this.changed();
  }

  solve() {
    this.helped = true;
    for (const group of this.table.groups) group.moveTo([0, 0], true);
    this.changed();
  }

  score() {
    const { groups } = this.table;
    const together = groups.every((group) => apart(group.offset, groups[0].offset) === 0);
    const largest = Math.max(...groups.map((group) => group.members.length));
    return this.tally("Largest group", together ? this.pieces.length : largest, this.pieces.length);
  }

  lift(group) {
    this.from = group.offset;
  }

  drop(group) {
    const { table } = this;
    if (apart(this.from, group.offset) > 0) this.moves += 1;
    const reach = Math.max(0.2 * this.board.cell, Math.min(16 / table.viewport.scale, 0.45 * this.board.cell));
    const near = () =>
      group.members
        .flatMap((member) => this.pieces[member].neighbors)
        .map((piece) => table.groupOf[piece])
        .find((other) => other !== group && apart(other.offset, group.offset) < reach);
    const before = group.members.length;
    if (near()) group.moveTo(near().offset);
    for (let other = near(); other; other = near()) table.join(group, other);
    if (apart(group.offset, [0, 0]) < reach) group.moveTo([0, 0]);
    table.sink(group);
    if (group.members.length === this.pieces.length) {
      group.node.getBoundingClientRect();
      group.moveTo([0, 0], true);
    }
    table.announce(group.members.length > before ? `Snapped: a group of ${group.members.length}` : "Set down");
    this.changed();
  }

  /** A place for each piece around the board, on a table that grows in the window's shape until there are enough. */
  #seats() {
    const [{ size, room }, { svg }] = [this.board, this.table.viewport];
    const pitch = room.map((side) => side * 1.02);
    const aspect = svg.clientWidth / svg.clientHeight || 1.5;
    for (let height = size[1]; ; height *= 1.02) {
      const sides = [Math.max(height * aspect, size[0]), height];
      const [xs, ys] = sides.map((side, axis) => {
        const length = Math.max(Math.floor(side / pitch[axis]), 1);
        const step = length > 1 ? (side - pitch[axis]) / (length - 1) : 0;
        return Array.from({ length }, (_, index) => (index - (length - 1) / 2) * step);
      });
      const clear = (place) => place.some((away, axis) => Math.abs(away) > (size[axis] + 0.9 * pitch[axis]) / 2);
      const seats = xs.flatMap((x) => ys.map((y) => [x, y])).filter(clear);
      if (seats.length < this.pieces.length) continue;
      this.table.setBounds([(size[0] - sides[0]) / 2, (size[1] - sides[1]) / 2, ...sides]);
      return seats.map((place) => place.map((away, axis) => size[axis] / 2 + away));
    }
  }
}

/** With identical joints, pieces of one shape trade places and the board stays whole. */
export class Swapping extends Game {
  rules = this.pieces.some((piece, index) => piece.shape !== index)
    ? "Shuffle swaps pieces that truly fit, so only the picture can tell. Drag a piece onto one that lights up to swap them."
    : "No two of so few pieces have the same shape, so none can swap. Choose more pieces.";

  shuffle() {
    this.restart();
    this.table.setBounds([0, 0, ...this.board.size]);
    this.places = []; // for each piece, the piece whose home it lies in
    for (const twins of Map.groupBy(this.pieces.keys(), (piece) => this.pieces[piece].shape).values()) {
      shuffled(twins, true).forEach((place, index) => this.#put(twins[index], place));
    }
    this.changed();
  }

  solve() {
    this.helped = true;
    this.pieces.forEach((_, piece) => this.#put(piece, piece));
    this.changed();
  }

  score() {
    return this.tally("In place", this.places.filter((place, piece) => place === piece).length, this.pieces.length);
  }

  lift({ members: [piece] }) {
    for (const twin of this.#twins(piece)) this.table.groupOf[twin].node.classList.add("twin");
  }

  drop(group) {
    const [piece] = group.members;
    const { center } = this.pieces[piece];
    const beneath = (twin) =>
      apart(group.offset, between(center, this.pieces[this.places[twin]].center)) < this.board.cell / 2;
    const other = this.#twins(piece).find(beneath);
    const place = this.places[piece];
    for (const twin of this.#twins(piece)) this.table.groupOf[twin].node.classList.remove("twin");
    this.#put(piece, this.places[other ?? piece]);
    if (other !== undefined) {
      this.moves += 1;
      this.#put(other, place);
    }
    this.table.announce(other === undefined ? "Put back" : `Swapped with piece ${other}`);
    this.changed();
  }

  #twins(piece) {
    return [...this.pieces.keys()].filter(
      (other) => other !== piece && this.pieces[other].shape === this.pieces[piece].shape,
    );
  }

  #put(piece, place) {
    this.places[piece] = place;
    this.table.groupOf[piece].moveTo(between(this.pieces[piece].center, this.pieces[place].center), true);
  }
}
