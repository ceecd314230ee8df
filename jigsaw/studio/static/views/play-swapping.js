// With identical joints, pieces of one shape trade places and the board stays whole.
import { Game, shuffled } from "/play/game.js";
import { distance } from "/play/shapes.js";

export class Swapping extends Game {
  isLoose = false;
  #pickedUpAt = null;

  shuffle() {
    this.separate(this.bounds);
    for (const twins of Map.groupBy(this.pieces.keys(), (piece) => this.pieces[piece].shape).values()) {
      shuffled(twins, true).forEach((place, index) => this.put(twins[index], this.pieces[place].center));
    }
  }

  solve() {
    this.helped = true;
    for (const group of this.groups) group.offset = [0, 0];
  }

  score() {
    const [done, total] = [this.groups.filter((group) => this.isHome(group)).length, this.pieces.length];
    return { ...super.score(), term: "In place", done, solved: done === total };
  }

  lift(group) {
    const [piece] = group.members;
    const isTwin = (other) => other !== piece && this.pieces[other].shape === this.pieces[piece].shape;
    super.lift(group);
    this.#pickedUpAt = this.placeOf(piece);
    this.twins = [...this.pieces.keys()].filter(isTwin);
    this.targets = new Set(this.twins);
    // The pieces that light up are drawn last, so that their neighbors do not cover the light.
    this.groups.sort((one, other) => this.targets.has(one.members[0]) - this.targets.has(other.members[0]));
  }

  drop({ members: [piece] }) {
    const other = this.twins.find((twin) => distance(this.placeOf(twin), this.placeOf(piece)) < this.board.cell / 2);
    this.put(piece, other === undefined ? this.#pickedUpAt : this.placeOf(other));
    if (other === undefined) return "Put back";
    this.put(other, this.#pickedUpAt);
    this.moves += 1;
    return "Swapped";
  }
}
