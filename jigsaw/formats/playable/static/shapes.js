// Points, boxes and the pieces' paths. A point is [x, y] and a box is [left, top, right, bottom], in mm with y down.

export const plus = ([x1, y1], [x2, y2]) => [x1 + x2, y1 + y2];
export const minus = ([x1, y1], [x2, y2]) => [x1 - x2, y1 - y2];
export const times = ([x, y], factor) => [x * factor, y * factor];
export const distance = (one, other) => Math.hypot(...minus(one, other));
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
export const grown = ([left, top, right, bottom], by) => [left - by, top - by, right + by, bottom + by];
export const overlap = (one, other) => one[0] < other[2] && other[0] < one[2] && one[1] < other[3] && other[1] < one[3];

/** A point turned clockwise about the origin by a number of quarter turns. */
export function turned([x, y], turn) {
  const [cosine, sine] = [Math.cos((turn * Math.PI) / 2), Math.sin((turn * Math.PI) / 2)];
  return [cosine * x - sine * y, sine * x + cosine * y];
}

/** Where a point of the board lies once it has moved with a group. */
export const placed = (point, { turn, offset }) => plus(turned(point, turn), offset);

/** A box that holds a piece however its group is turned. */
export function boxOfPiece({ center, extent }, group) {
  const [x, y] = placed(center, group);
  return grown([x, y, x, y], Math.hypot(...extent) / 2);
}

export function boxOfGroup(group, pieces) {
  const boxes = group.members.map((member) => boxOfPiece(pieces[member], group));
  return [Math.min, Math.min, Math.max, Math.max].map((extreme, side) => extreme(...boxes.map((box) => box[side])));
}

/** A chain's control points, from its start and its steps in whole units. */
function controlPoints(chain, unit) {
  const points = [];
  for (let [index, x, y] = [0, 0, 0]; index < chain.length; index += 2) {
    points.push([(x += chain[index]) * unit, (y += chain[index + 1]) * unit]);
  }
  return points;
}

function trace(path, points) {
  path.moveTo(...points[0]);
  for (let index = 1; index < points.length; index += 3) path.bezierCurveTo(...points.slice(index, index + 3).flat());
}

/** For each piece, its `outline` and its engraved `lines`, if it has any, as Path2D in its solved place. */
export function pathsOf({ cuts, pieces, unit }) {
  const forward = cuts.map((chain) => controlPoints(chain, unit));
  const along = (dart) => (dart & 1 ? [...forward[dart >> 1]].reverse() : forward[dart >> 1]);
  return pieces.map((piece) => {
    const [outline, lines] = [new Path2D(), piece.lines && new Path2D()];
    for (const ring of piece.rings) {
      trace(
        outline,
        ring.flatMap((dart, index) => along(dart).slice(index ? 1 : 0)),
      );
      outline.closePath();
    }
    for (const chain of piece.lines ?? []) trace(lines, controlPoints(chain, unit));
    return { outline, lines };
  });
}
