"""Move outlines inward.

Points and vectors here are (2, M) arrays, all the x and then all the y, which are the quickest to compute with.
"""

from dataclasses import replace

import numpy as np

from jigsaw.errors import JigsawError
from jigsaw.geometry import ragged
from jigsaw.geometry.outlines import Outlines
from jigsaw.geometry.ragged import Bools, Floats, Ints

_LEAST_MITER_DIVISOR = 0.02  # keeps the move of a needle's tip within ten times the distance


def as_rows(points: Floats) -> Floats:
    """(M, 2) points as a (2, M) array."""
    return np.ascontiguousarray(points.T)


def as_points(rows: Floats) -> Floats:
    """A (2, M) array as (M, 2) points."""
    points = np.empty(rows.shape[::-1], dtype=rows.dtype)
    points[:, 0], points[:, 1] = rows
    return points


def steps_along(rings: Floats, offsets: Ints) -> Floats:
    """The step from each point to the next on its ring."""
    steps = ragged.ahead(rings, offsets)
    steps -= rings
    return steps


def inward_normals(steps: Floats, offsets: Ints) -> tuple[Floats, Floats]:
    """Unit normals of the segments that arrive at and leave each point."""
    x, y = steps
    after = steps[::-1] / np.sqrt(x * x + y * y + 1e-24)
    after[0] *= -1
    return ragged.behind(after, offsets), after


def miters(steps: Floats, offsets: Ints, distance: float) -> Floats:
    """How each point moves when every segment moves inward by `distance`."""
    before, after = inward_normals(steps, offsets)
    divisor = (1 + before[0] * after[0] + before[1] * after[1]).clip(_LEAST_MITER_DIVISOR, 2)
    before += after
    before *= distance / divisor
    return before


def folded(steps: Floats, start_moves: Floats, end_moves: Floats, pitch: float = 0.0) -> Bools:
    """For each segment, whether it points backward once its ends have moved, or a triangle between the two is turned.

    The triangles are those of `extrude.strips`: the segment with its moved start, and its end with the moved segment.
    A segment whose ends have met on the grid of `pitch` counts as folded too.
    """
    (x, y), (u, v) = steps, steps + end_moves - start_moves
    is_backward = (x * u + y * v <= 0) | (u * u + v * v < pitch * pitch / 4)
    return np.asarray(is_backward | (x * start_moves[1] <= y * start_moves[0]) | (u * end_moves[1] <= v * end_moves[0]))


def mitered(outlines: Outlines, distance: float) -> tuple[Outlines, Bools]:
    """The outlines with every side moved in by `distance`, and for each piece whether that folds it."""
    rings, offsets = as_rows(outlines.points), outlines.ring_offsets
    steps = steps_along(rings, offsets)
    moves = miters(steps, offsets, distance)
    folds = folded(steps, moves, ragged.ahead(moves, offsets))
    moved = replace(outlines, points=as_points(rings + moves))
    return moved, ragged.reduce(np.logical_or, folds, outlines.point_offsets)


def shrink(outlines: Outlines, distance: float) -> Outlines:
    """Every side moved in by `distance`. Miters serve where they stay simple, and a true offset elsewhere."""
    if distance == 0:
        return outlines
    result, is_folded = mitered(outlines, distance)
    awkward = np.flatnonzero(is_folded)
    if not len(awkward):
        return result
    import shapely

    offset = shapely.buffer(outlines.take(awkward).to_shapely(), -distance, join_style="mitre")
    if (shapely.get_type_id(offset) != shapely.GeometryType.POLYGON).any() or shapely.is_empty(offset).any():
        raise JigsawError(f"a gap of {2 * distance:g} mm would cut a piece in two: use a smaller --gap", "gap")
    return result.replaced(awkward, Outlines.from_shapely(shapely.simplify(offset, distance / 100)))
