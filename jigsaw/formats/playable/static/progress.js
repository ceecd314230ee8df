// Games kept in the browser: one for each puzzle, with the earlier ones that Undo brings back.

const PREFIX = "jigsaw-play.1.";
/** Games without a move share one place, so that merely looking at many puzzles cannot fill the storage. */
const UNPLAYED = `${PREFIX}unplayed`;
const MOST_EARLIER = 5;
/** Of the five million or so that a browser allows. The rest is for whatever else it keeps for this address. */
const MOST_CHARACTERS = 3_500_000;

/** Whether a state is a game of this many pieces. What is stored may have been damaged. */
export function isGame(state, count) {
  const members = state?.groups?.flatMap?.((group) => group.members).sort((one, other) => one - other);
  if (members?.length !== count || !members.every((member, index) => member === index)) return false;
  const numbers = [state.moves, state.bounds, state.groups.map((group) => [group.turn, group.offset])].flat(3);
  return numbers.length === 5 + 3 * state.groups.length && numbers.every(Number.isFinite);
}

/** Every kept game, as {key, size, kept}. Release 1.0 kept no `time`. */
export function keptGames() {
  const read = ([key, text]) => {
    try {
      return { key, size: text.length, kept: { ...JSON.parse(text) } };
    } catch {
      return { key, size: text.length, kept: {} };
    }
  };
  try {
    return Object.entries(localStorage).flatMap((entry) => (entry[0].startsWith(PREFIX) ? [read(entry)] : []));
  } catch {
    return [];
  }
}

/** Whether nothing is lost with this game: it was played to the end, or never begun. Undo takes back a Solve. */
function isOver({ state, earlier, isSolved = state?.groups?.length === 1 }) {
  const isUndoable = earlier?.some?.((each) => each?.moves && !each.helped && each.groups?.length > 1);
  return isSolved && !state?.helped ? true : !isUndoable && (isSolved || !state?.moves);
}

const timeOf = ({ time }) => Number(time) || 0;

export class Progress {
  /** States that Shuffle and Solve replaced, the latest last. */
  earlier = [];

  constructor(board) {
    this.board = board;
    this.key = PREFIX + board.id;
  }

  /** The kept {state, borderOnly}, or null. */
  recall() {
    try {
      const kept = JSON.parse(localStorage.getItem(this.key) ?? localStorage.getItem(UNPLAYED));
      const states = [kept.state, ...kept.earlier];
      if (kept.id !== this.board.id || !states.every((state) => isGame(state, this.board.pieces.length))) return null;
      const isTwin = (piece) => this.board.pieces[piece]?.twin;
      if (!states.every(({ faces = {} }) => Object.entries(faces).flat().every(isTwin))) return null;
      this.earlier = kept.earlier;
      return kept;
    } catch {
      return null;
    }
  }

  /** Returns whether the browser kept it. */
  keep(state, borderOnly, isSolved) {
    const { earlier } = this;
    const text = JSON.stringify({ id: this.board.id, state, borderOnly, earlier, isSolved, time: Date.now() });
    const store = () => {
      try {
        const isPlayed = state.moves || earlier.length || localStorage.getItem(this.key);
        localStorage.setItem(isPlayed ? this.key : UNPLAYED, text);
        return true;
      } catch {
        return false;
      }
    };
    if (store()) return true;
    // A game that has no move yet is not worth one that has.
    for (const { key, kept } of this.#others()) {
      if (!state.moves && !isOver(kept)) break;
      localStorage.removeItem(key);
      if (store()) return true;
    }
    return false;
  }

  /** Drop finished games while the games take more than their share of the storage. */
  makeRoom() {
    const others = this.#others();
    let size = others.reduce((sum, game) => sum + game.size, 0);
    for (const game of others) {
      if (size <= MOST_CHARACTERS || !isOver(game.kept)) return;
      localStorage.removeItem(game.key);
      size -= game.size;
    }
  }

  /** The other games in the order in which they go: finished ones first, and the oldest first. */
  #others() {
    const others = keptGames().filter(({ key }) => key !== this.key);
    return others.sort(({ kept: one }, { kept: other }) => isOver(other) - isOver(one) || timeOf(one) - timeOf(other));
  }

  /** Put a game that is about to be replaced where Undo finds it. When there are too many, the least played goes. */
  setAside(state) {
    this.earlier.push(state);
    if (this.earlier.length <= MOST_EARLIER) return;
    const moves = this.earlier.slice(0, -1).map((each) => (each.helped ? 0 : each.moves));
    this.earlier.splice(moves.indexOf(Math.min(...moves)), 1);
  }

  /** The game before this one. If this one was played too, it is kept, and further Undos come round to it. */
  undo(current) {
    const state = this.earlier.pop();
    if (current.moves && !current.helped) this.earlier.unshift(current);
    return state;
  }
}
