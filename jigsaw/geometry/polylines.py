"""Angles and distances along chains of points."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from jigsaw.geometry import ragged
from jigsaw.geometry.curves import Polylines
from jigsaw.geometry.ragged import Floats, Ints
from jigsaw.geometry.vectors import cross, dot, length


def angle_between(a: Floats, b: Floats) -> Floats:
    """The turn from heading `a` to heading `b`, in radians, positive from +x toward +y."""
    return np.asarray(np.arctan2(cross(a, b), dot(a, b)))


def bends(ring: Floats) -> Floats:
    """The signed turn at each point of a ring that does not repeat its first point."""
    after = np.roll(ring, -1, axis=0) - ring
    return angle_between(np.roll(after, 1, axis=0), after)


def way_along(points: Floats) -> Floats:
    """How far each point is from the first, along the chain."""
    return np.cumulative_sum(length(np.diff(points, axis=0)), include_initial=True)


def points_along(points: Floats, way: Floats, stops: Floats) -> Floats:
    """The points at these distances along a chain, whose `way_along` is `way`."""
    return np.stack([np.interp(stops, way, axis) for axis in points.T], axis=1)


def distinct_points(points: Floats) -> tuple[Ints, Ints]:
    """The first of each set of equal points, and each point's place among those. Quicker than `np.unique` on rows."""
    order = np.lexsort(points.T)
    fresh = np.append(True, np.diff(points[order], axis=0).any(axis=1))
    renamed = np.empty(len(points), dtype=np.int64)
    renamed[order] = np.cumsum(fresh) - 1
    return order[fresh], renamed


def as_arrays(lines: Polylines) -> list[Floats]:
    return np.split(lines.points, lines.offsets[1:-1])


def as_linestrings(points: Floats, offsets: Ints) -> NDArray[Any]:
    import shapely

    return np.asarray(shapely.linestrings(points, indices=ragged.owners(offsets)))
