// Where loose pieces lie around the board.
import { grown } from "./shapes.js";

const SEAT_SPACING = 1.04; // of a seat's size, so that shuffled pieces do not touch

/**
 * Returns {seats, bounds}: at least `count` places around the board, on a table whose width is `aspect` times its
 * height. With `turning`, a seat holds a piece whichever way it lies.
 */
export function seatsAround({ size, room, cell }, count, aspect, turning) {
  const pitch = room.map((side) => SEAT_SPACING * (turning ? Math.max(...room) : side));
  const isClear = (place) => place.some((away, axis) => Math.abs(away) > (size[axis] + 0.9 * pitch[axis]) / 2);
  for (let height = Math.min(size[1], size[0] / aspect); ; height *= 1.02) {
    const sides = [Math.max(height * aspect, size[0]), Math.max(height, size[1])];
    const [xs, ys] = sides.map((side, axis) => {
      const length = Math.max(Math.floor(side / pitch[axis]), 1);
      const step = length > 1 ? (side - pitch[axis]) / (length - 1) : 0;
      return Array.from({ length }, (_, index) => (index - (length - 1) / 2) * step);
    });
    const seats = xs.flatMap((x) => ys.map((y) => [x, y])).filter(isClear);
    if (seats.length < count) continue;
    const fromMiddle = (place) => place.map((away, axis) => size[axis] / 2 + away);
    const bounds = [-0.5, 0.5].flatMap((share) => fromMiddle(sides.map((side) => share * side)));
    return { seats: seats.map(fromMiddle), bounds: grown(bounds, cell / 2) };
  }
}

/** The positions of these places in lines across the longer side of `bounds`, so that near places stay near in it. */
export function inLines(places, bounds) {
  const along = bounds[2] - bounds[0] >= bounds[3] - bounds[1] ? 0 : 1;
  const order = [...places.keys()].sort((one, other) => places[one][along] - places[other][along]);
  const length = Math.ceil(Math.sqrt(places.length / 2));
  const across = (one, other) => places[one][1 - along] - places[other][1 - along];
  return order.flatMap((_, at) => (at % length ? [] : order.slice(at, at + length).sort(across)));
}
