// What Play keeps beside the games themselves: their cuts, and the way back to a game whose design has changed.
import { ask } from "../parts/api.js";
import { recall, remember } from "../parts/storage.js";
import { keepCut } from "../parts/uploads.js";
import { Progress, isGame, keptGames } from "/play/progress.js";

const MOST_CUTS = 20;
const SAME_MIDDLE = 0.01; // mm

const read = () => ({ cuts: [], unfinished: null, ...recall("localStorage", "play-cuts") });
const write = (fields) => remember("localStorage", "play-cuts", { ...read(), ...fields });

/** Resolves to the order with the cut that it gave the first time, so that no later release displaces its game. */
export async function withKeptCut(order, signal) {
  const asked = JSON.stringify(order);
  let cut = read().cuts.find((each) => each.asked === asked)?.cut;
  if (!cut) {
    const answer = await ask("proof", order, signal);
    await keepCut(answer);
    cut = { key: answer.cut.key, kept: answer.kept };
  }
  write({ cuts: [...read().cuts.filter((each) => each.asked !== asked), { asked, cut }].slice(-MOST_CUTS) });
  return { ...order, cut };
}

/** The game that was last played and is not finished, as {id, mode, order, done, total}, or null. */
export const unfinishedGame = () => read().unfinished;

export function noteProgress(game, { moves, solved, done, total }) {
  if (moves && !solved) write({ unfinished: { ...game, done, total } });
  else if (solved && unfinishedGame()?.id === game.id) write({ unfinished: null });
}

/**
 * Give `board` the game that release 1.0 kept for it, by the id of its cut alone. If that cut `isRedrawn`, the game
 * is known only by its count of pieces and the size of its board. Returns whether it was carried to a new cut.
 */
export function adoptGame(board, cutId, isRedrawn) {
  const [progress, count, games] = [new Progress(board), board.pieces.length, keptGames()];
  const isAlike = ({ kept: { state } }) =>
    board.size.every((side, axis) => Math.abs(state.bounds[axis] + state.bounds[axis + 2] - side) < SAME_MIDDLE) &&
    state.bounds[0] < 0; // loose on a table
  const rank = ({ kept: { state } }) => (state.groups.length > 1 ? state.moves : 0);
  const old = games.filter(({ kept }) => !kept.time && isGame(kept.state, count) && kept.state.moves);
  const same = old.find(({ kept }) => kept.id === cutId);
  const alike = isRedrawn && !board.identical ? old.filter(isAlike) : [];
  const found = same ?? alike.sort((one, other) => rank(other) - rank(one))[0];
  if (!found || games.some(({ key }) => key === progress.key)) return false;
  const { key, kept } = found;
  progress.earlier = kept.earlier.filter((state) => isGame(state, count)).map((state) => regrouped(state, board));
  if (progress.keep(regrouped(kept.state, board), kept.borderOnly)) localStorage.removeItem(key);
  return !same;
}

/** The state with each group parted wherever its pieces are no neighbors on this board. */
function regrouped(state, { pieces }) {
  const parted = ({ members, ...pose }) => {
    const [left, parts] = [new Set(members), []];
    for (const first of members) {
      const part = left.delete(first) ? [first] : [];
      for (const piece of part) part.push(...pieces[piece].neighbors.filter((other) => left.delete(other)));
      if (part.length) parts.push({ ...pose, members: part });
    }
    return parts;
  };
  return state.groups.length === 1 ? state : { ...state, groups: state.groups.flatMap(parted) };
}
