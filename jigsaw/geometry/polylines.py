"""Angles and distances along chains of points."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from jigsaw.geometry import ragged
from jigsaw.geometry.curves import Polylines
from jigsaw.geometry.ragged import Floats, Ints
from jigsaw.geometry.vectors import cross, dot, length

_KNOB = 3.0  # radians: nearly a half circle


def angle_between(a: Floats, b: Floats) -> Floats:
    """The turn from heading `a` to heading `b`, in radians, positive from +x toward +y."""
    return np.asarray(np.arctan2(cross(a, b), dot(a, b)))


def bends(ring: Floats) -> Floats:
    """The signed turn at each point of a ring that does not repeat its first point."""
    after = np.roll(ring, -1, axis=0) - ring
    return angle_between(np.roll(after, 1, axis=0), after)


def tight_turns(ring: Floats, radius: float, least: float) -> Ints:
    """The middle point of each rounded corner: an arc under `radius` that turns by over `least`, but is no knob.

    The ring has positive area. An arc with a sharp corner in it, of over `least` too, is left out.
    """
    bend, step = bends(ring), length(np.roll(ring, -1, axis=0) - ring)
    ahead = np.roll(bend, -1)
    tight = (np.minimum(bend, ahead) > 0) & (step < radius * np.maximum(bend, ahead))
    order = np.roll(np.arange(len(ring)), -1 - int(tight.argmin()))
    starts = np.flatnonzero(~np.roll(tight[order], 1))
    if not len(starts):
        return starts
    turned = np.cumulative_sum(bend[order], include_initial=True)
    total = np.diff(turned[np.append(starts, len(ring))])
    rounded = (least < total) & (total < _KNOB) & (np.maximum.reduceat(bend[order], starts) <= least)
    middles = [
        start + np.argmax(turned[start + 1 :] >= turned[start] + turn / 2)
        for start, turn in zip(starts[rounded], total[rounded], strict=True)
    ]
    return order[np.array(middles, dtype=np.int64)]


def way_along(points: Floats) -> Floats:
    """How far each point is from the first, along the chain."""
    return np.cumulative_sum(length(np.diff(points, axis=0)), include_initial=True)


def points_along(points: Floats, way: Floats, stops: Floats) -> Floats:
    """The points at these distances along a chain, whose `way_along` is `way`."""
    return np.stack([np.interp(stops, way, axis) for axis in points.T], axis=1)


def thinned(points: Floats, spacing: float) -> Floats:
    """Without the specks of segments that overlays leave, whose headings are noise."""
    kept, path = [0], points.tolist()
    for index, (x, y) in enumerate(path):
        if (x - path[kept[-1]][0]) ** 2 + (y - path[kept[-1]][1]) ** 2 > spacing**2:
            kept.append(index)
    chosen: Ints = np.array([*(kept[:-1] or [0]), len(points) - 1])
    return points[chosen]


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
