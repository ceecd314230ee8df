// Games kept in the browser: one for each puzzle, with the earlier ones that Undo brings back.

const PREFIX = "jigsaw-play.1.";
/** Games without a move share one place, so that merely looking at many puzzles cannot fill the storage. */
const UNPLAYED = `${PREFIX}unplayed`;
const MOST_EARLIER = 5;

/** Whether a state is a game of this many pieces. What is stored may have been damaged. */
function isGame(state, count) {
  const members = state?.groups?.flatMap?.((group) => group.members).sort((one, other) => one - other);
  if (members?.length !== count || !members.every((member, index) => member === index)) return false;
  const numbers = [state.moves, state.bounds, state.groups.map((group) => [group.turn, group.offset])].flat(3);
  return numbers.length === 5 + 3 * state.groups.length && numbers.every(Number.isFinite);
}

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
      this.earlier = kept.earlier;
      return kept;
    } catch {
      return null;
    }
  }

  /** Returns whether the browser kept it. */
  keep(state, borderOnly) {
    const text = JSON.stringify({ id: this.board.id, state, borderOnly, earlier: this.earlier });
    try {
      const isPlayed = state.moves || this.earlier.length || localStorage.getItem(this.key);
      localStorage.setItem(isPlayed ? this.key : UNPLAYED, text);
      return true;
    } catch {
      return false;
    }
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
