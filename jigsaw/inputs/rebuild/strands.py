"""Loose cubics, and the ways to make them meet only at their ends. Ends that are equal are one vertex."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

from jigsaw.errors import JigsawError
from jigsaw.geometry.cubics import nearest_parameter, part_between, point_at
from jigsaw.geometry.curves import Curves, lines
from jigsaw.geometry.polylines import as_linestrings
from jigsaw.geometry.ragged import Bools, Floats, Ints
from jigsaw.geometry.vectors import length, unit

_MOST_NEIGHBORS = 60
"""Lines near a line, on average. A puzzle has under ten, and a scribble would take quadratic time."""


@dataclass(frozen=True, eq=False)
class Strands:
    cubics: Floats  # (N, 4, 2), in the file's order
    layer: Ints
    error: float  # allowed in flattening

    def __len__(self) -> int:
        return len(self.cubics)

    def take(self, chosen: Ints | Bools) -> Strands:
        return Strands(self.cubics[chosen], self.layer[chosen], self.error)

    @cached_property
    def curves(self) -> Curves:
        return Curves(self.cubics, np.arange(len(self) + 1))

    @cached_property
    def graph(self) -> tuple[Floats, Ints]:
        """The vertices, and the two that each strand joins."""
        vertices, ends = np.unique(np.ascontiguousarray(self.cubics[:, ::3]).view(complex), return_inverse=True)
        return vertices.view(float).reshape(-1, 2), ends.reshape(-1, 2)

    @cached_property
    def degrees(self) -> Ints:
        return np.bincount(self.graph[1].ravel())

    @cached_property
    def lines(self) -> NDArray[Any]:
        """Each strand as a shapely line, a little short at both ends so that neighbors do not touch."""
        flat = self.curves.flatten(np.minimum(self.curves.steps_within(self.error), 256))
        points = flat.points.copy()
        for tip, inward in ((flat.offsets[:-1], 1), (flat.offsets[1:] - 1, -1)):
            step = flat.points[tip + inward] - flat.points[tip]
            points[tip] += unit(step) * np.minimum(length(step) / 4, self.error / 4)[:, None]
        return as_linestrings(points, flat.offsets)

    def split(self, which: Ints, t: Floats, at: Floats | None = None) -> Strands:
        """Cut at parameters `t`. The new vertices are on the curves, or else exactly `at`."""
        if not len(which):
            return self
        at = point_at(self.cubics[which], t) if at is None else at
        owner = np.concatenate([np.arange(len(self)), which])
        start, first = np.concatenate([np.zeros(len(self)), t]), np.concatenate([self.cubics[:, 0], at])
        order = np.lexsort((start, owner))
        owner, start, first = owner[order], start[order], first[order]
        more = np.append(owner[1:] == owner[:-1], False)
        stop, parts = np.where(more, np.roll(start, -1), 1), self.cubics[owner]
        last = np.where(more[:, None], np.roll(first, -1, axis=0), parts[:, 3])
        cut = more | (start > 0)
        parts[cut] = part_between(parts[cut], start[cut], stop[cut])
        return Strands(parts, self.layer[owner], self.error)._ending(np.stack([first, last], axis=1))

    def moved(self, vertices: Floats, collapse: float) -> Strands:
        """With its vertices in new places. Strands under `collapse` mm across vanish if their ends now meet."""
        ends = vertices[self.graph[1]]
        small = np.ptp(self.cubics, axis=1).max(axis=1) <= collapse
        return self._ending(ends).take(~(small & (ends[:, 0] == ends[:, 1]).all(axis=1)))

    def _ending(self, ends: Floats) -> Strands:
        shift = ends - self.cubics[:, ::3]
        cubics = self.cubics + np.repeat(shift, 2, axis=1)
        cubics[:, ::3] = ends
        straightened = shift.any(axis=(1, 2)) & self.curves.straight
        cubics[straightened] = lines(ends[straightened, 0], ends[straightened, 1])
        return Strands(cubics, self.layer, self.error)


def near(points: Floats, others: Floats, radius: float) -> tuple[Ints, Ints]:
    """The pairs (point, other) within `radius` of each other."""
    i, j = _overlapping(_squares(points, radius), np.asarray(shapely.points(others)))
    close = length(points[i] - others[j]) <= radius
    return i[close], j[close]


def feet(strands: Strands, points: Floats, radius: float, clear: float) -> tuple[Ints, Ints, Floats, Floats]:
    """Point, strand, parameter and distance wherever a strand passes near a point, `clear` mm from its own ends."""
    point, strand = _overlapping(_squares(points, radius + strands.error), strands.lines)
    inner = length(strands.cubics[strand, ::3] - points[point, None]).min(axis=1) > clear
    point, strand = point[inner], strand[inner]
    close = shapely.distance(shapely.points(points[point]), strands.lines[strand]) <= radius + strands.error
    point, strand = point[close], strand[close]
    t = nearest_parameter(strands.cubics[strand], points[point])
    gap = length(point_at(strands.cubics[strand], t) - points[point])
    return point[gap <= radius], strand[gap <= radius], t[gap <= radius], gap[gap <= radius]


def welded(strands: Strands, radius: float, only: Bools | None = None) -> Strands:
    """Vertices move onto a busier one nearby. None moves farther than `radius`, however dense they are.

    With `only`, just those vertices take part, and just the loose ends among them move.
    """
    vertices = strands.graph[0]
    chosen = np.arange(len(vertices)) if only is None else np.flatnonzero(only)
    chosen = chosen[np.argsort(-strands.degrees[chosen], kind="stable")]
    i, j = near(vertices[chosen], vertices[chosen], radius)
    leaders: dict[int, int] = {}
    for first, second in sorted(zip(i[i < j].tolist(), j[i < j].tolist(), strict=True)):
        if first not in leaders and (only is None or strands.degrees[chosen[second]] == 1):
            leaders.setdefault(second, first)
    if not leaders:
        return strands
    places = vertices.copy()
    places[chosen[list(leaders)]] = vertices[chosen[list(leaders.values())]]
    return strands.moved(places, 3 * radius)


def noded(strands: Strands, tolerance: float) -> tuple[Strands, Strands]:
    """From welded strands, ones that meet only at their ends, each drawn once; and the repeats that were taken out."""
    strands = _without_loops(strands)
    _, strand, t, _ = feet(strands, strands.graph[0], tolerance, tolerance)
    if len(strand):
        strands = welded(strands.split(strand, t), tolerance)
    repeated = _repeated(strands, 2 * tolerance)
    return _crossed(strands.take(~repeated) if repeated.any() else strands, tolerance), strands.take(repeated)


def _squares(points: Floats, radius: float) -> NDArray[Any]:
    return np.asarray(shapely.box(*(points - radius).T, *(points + radius).T))


def _overlapping(some: NDArray[Any], others: NDArray[Any]) -> tuple[Ints, Ints]:
    """The pairs whose bounds overlap."""
    tree, found = shapely.STRtree(others), [np.empty((2, 0), dtype=np.int64)]
    room, step = _MOST_NEIGHBORS * max(len(some), len(others)) + 500_000, 512
    for start in range(0, len(some), step):
        found.append(tree.query(some[start : start + step]) + np.array([[start], [0]]))
        room -= found[-1].shape[1]
        if room < 0:
            raise JigsawError("holds no puzzle: its lines lie all over each other")
    first, second = np.concatenate(found, axis=1)
    return first, second


def _without_loops(strands: Strands) -> Strands:
    """A cubic that crosses itself becomes parts that cross each other."""
    for _ in range(5):
        looping = np.flatnonzero(~shapely.is_simple(strands.lines))
        if not len(looping):
            break
        strands = strands.split(looping, np.full(len(looping), 0.5))
    return strands


def _repeated(strands: Strands, tolerance: float) -> Bools:
    """Whether an earlier strand joins the same vertices by the same way."""
    ends = np.sort(strands.graph[1], axis=1)
    key, repeated = ends[:, 0] << 32 | ends[:, 1], np.zeros(len(strands), dtype=bool)
    pending = np.argsort(key, kind="stable")
    for _ in range(8):
        leads = np.diff(key[pending], prepend=-1) != 0
        first, pending = pending[leads][np.cumsum(leads) - 1][~leads], pending[~leads]
        same = np.ones(len(pending), dtype=bool)
        for t in (0.25, 0.5, 0.75):
            probes = shapely.points(point_at(strands.cubics[pending], t))
            same &= shapely.distance(probes, strands.lines[first]) <= tolerance
        repeated[pending[same]] = True
        pending = pending[~same]
    return repeated


def _crossed(strands: Strands, tolerance: float) -> Strands:
    flat = strands.lines
    a, b = _overlapping(flat, flat)
    a, b = a[a < b], b[a < b]
    meet = shapely.intersects(flat[a], flat[b])
    if not meet.any():
        return strands
    if np.count_nonzero(meet) > 4 * len(strands) + 100_000:
        raise JigsawError("holds no puzzle: its lines lie all over each other")
    at, pair = shapely.get_coordinates(shapely.intersection(flat[a[meet]], flat[b[meet]]), return_index=True)
    first, second = a[meet][pair], b[meet][pair]
    # On the straight one, if there is one, so that a border stays a line.
    host = strands.cubics[np.where(strands.curves.straight[second], second, first)]
    at = np.tile(point_at(host, nearest_parameter(host, at)), (2, 1))
    which = np.concatenate([first, second])
    strands = strands.split(which, nearest_parameter(strands.cubics[which], at), at)
    return welded(strands.moved(strands.graph[0], tolerance), tolerance)
