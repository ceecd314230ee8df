"""Move outlines inward."""

from dataclasses import replace

import numpy as np

from jigsaw.errors import JigsawError
from jigsaw.geometry import ragged
from jigsaw.geometry.outlines import Outlines
from jigsaw.geometry.ragged import Bools, Floats


def inward_normals(outlines: Outlines) -> tuple[Floats, Floats]:
    """(2, M) unit normals of the segments that arrive at and leave each point."""
    dx, dy = (outlines.points.take(outlines.following, axis=0) - outlines.points).T
    scale = 1 / np.maximum(np.sqrt(dx * dx + dy * dy), 1e-12)
    after = np.stack([-dy * scale, dx * scale])
    return after.take(ragged.preceding(outlines.ring_offsets), axis=1), after


def miters(outlines: Outlines) -> Floats:
    """(M, 2): how each point moves when every segment moves inward by 1."""
    before, after = inward_normals(outlines)
    scale = 1 / np.maximum(1 + before[0] * after[0] + before[1] * after[1], 0.02)
    return np.stack([(before[0] + after[0]) * scale, (before[1] + after[1]) * scale], axis=1)


def folded(outlines: Outlines, moved: Floats) -> Bools:
    """For each segment, whether the strip between it and its moved self is turned over."""
    x, y = (outlines.points.take(outlines.following, axis=0) - outlines.points).T
    u, v = (moved.take(outlines.following, axis=0) - moved).T
    sx, sy = (moved - outlines.points).T
    return np.asarray((x * u + y * v <= 0) | (x * sy <= y * sx) | (u * sy <= v * sx))


def shrink(outlines: Outlines, distance: float) -> Outlines:
    """Every side moved in by `distance`. Miters serve where they stay simple, and a true offset elsewhere."""
    if distance == 0:
        return outlines
    moved = outlines.points + distance * miters(outlines)
    awkward = np.flatnonzero(ragged.reduce(np.logical_or, folded(outlines, moved), outlines.point_offsets))
    result = replace(outlines, points=moved)
    if not len(awkward):
        return result
    import shapely

    offset = shapely.buffer(outlines.take(awkward).to_shapely(), -distance, join_style="mitre")
    if (shapely.get_type_id(offset) != shapely.GeometryType.POLYGON).any() or shapely.is_empty(offset).any():
        raise JigsawError(f"a gap of {2 * distance:g} mm would cut a piece in two: use a smaller --gap", "gap")
    return result.replaced(awkward, Outlines.from_shapely(shapely.simplify(offset, distance / 100)))
