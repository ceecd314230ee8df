"""Loose cubics, and the ways to make them meet only at their ends. Ends that are equal are one vertex."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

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

_SCRIBBLE = "holds no puzzle: its lines lie all over each other"
_MOST_STEPS = 256  # in flattening one cubic
_USUAL_STEPS = 100  # where most cubics need more, each is many pieces long
_MOST_COPIES = 8  # different lines between the same two vertices that are searched for repeats


@dataclass(frozen=True, eq=False)
class Segments:
    cubics: Floats  # (N, 4, 2), in the file's order
    role: Ints  # by its layer: see `choose`
    error: float  # allowed in flattening, in mm

    def __len__(self) -> int:
        return len(self.cubics)

    def take(self, chosen: Ints | Bools) -> Segments:
        return Segments(self.cubics[chosen], self.role[chosen], self.error)

    @cached_property
    def curves(self) -> Curves:
        return Curves(self.cubics, np.arange(len(self) + 1))

    @cached_property
    def _graph(self) -> tuple[Floats, Ints]:
        vertices, ends = np.unique(np.ascontiguousarray(self.cubics[:, ::3]).view(complex), return_inverse=True)
        return vertices.view(float).reshape(-1, 2), ends.reshape(-1, 2)

    @property
    def vertices(self) -> Floats:
        """The distinct ends of the segments."""
        return self._graph[0]

    @property
    def ends(self) -> Ints:
        """(N, 2): the vertices that each segment joins."""
        return self._graph[1]

    @cached_property
    def degrees(self) -> Ints:
        """How many segments end at each vertex."""
        return np.bincount(self.ends.ravel())

    @cached_property
    def lines(self) -> NDArray[Any]:
        """Each segment as a shapely line, a little short at both ends so that neighbors do not touch."""
        steps = np.minimum(self.curves.steps_within(self.error), _MOST_STEPS)
        if steps.sum() > _USUAL_STEPS * len(self) + 1_000_000:
            raise JigsawError(_SCRIBBLE)
        flat = self.curves.flatten(steps)
        points = flat.points.copy()
        for tip, inward in ((flat.offsets[:-1], 1), (flat.offsets[1:] - 1, -1)):
            step = flat.points[tip + inward] - flat.points[tip]
            points[tip] += unit(step) * np.minimum(length(step) / 4, self.error / 4)[:, None]
        return as_linestrings(points, flat.offsets)

    def split(self, which: Ints, t: Floats, at: Floats | None = None) -> Segments:
        """Split the segments `which` at parameters `t`. The new vertices are exactly `at`, or else on the curves."""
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
        return Segments(parts, self.role[owner], self.error)._with_ends(np.stack([first, last], axis=1))

    def moved(self, vertices: Floats, collapse: float) -> Segments:
        """Move the vertices to new places. Segments under `collapse` mm across vanish if their ends then meet."""
        ends = vertices[self.ends]
        small = np.ptp(self.cubics, axis=1).max(axis=1) <= collapse
        return self._with_ends(ends).take(~(small & (ends[:, 0] == ends[:, 1]).all(axis=1)))

    def _with_ends(self, ends: Floats) -> Segments:
        """Move the ends of each segment, and its handles with them. Lines stay straight."""
        shift = ends - self.cubics[:, ::3]
        cubics = self.cubics + np.repeat(shift, 2, axis=1)
        cubics[:, ::3] = ends
        straightened = shift.any(axis=(1, 2)) & self.curves.straight
        cubics[straightened] = lines(ends[straightened, 0], ends[straightened, 1])
        return Segments(cubics, self.role, self.error)


def pairs_within(points: Floats, others: Floats, radius: float) -> tuple[Ints, Ints]:
    """Return the indices into `points` and into `others` of every pair within `radius` mm of each other."""
    i, j = _overlapping_bounds(_squares(points, radius), np.asarray(shapely.points(others)))
    close = length(points[i] - others[j]) <= radius
    return i[close], j[close]


class Passes(NamedTuple):
    """Places where a segment passes near a point."""

    point: Ints
    segment: Ints
    t: Floats  # the segment's parameter where it is nearest
    gap: Floats  # mm


def passes_near(segments: Segments, points: Floats, radius: float, clear: float) -> Passes:
    """Find where segments pass within `radius` mm of points that are over `clear` mm from the segment's own ends."""
    point, segment = _overlapping_bounds(_squares(points, radius + segments.error), segments.lines)
    inner = length(segments.cubics[segment, ::3] - points[point, None]).min(axis=1) > clear
    point, segment = point[inner], segment[inner]
    close = shapely.distance(shapely.points(points[point]), segments.lines[segment]) <= radius + segments.error
    point, segment = point[close], segment[close]
    t = nearest_parameter(segments.cubics[segment], points[point])
    gap = length(point_at(segments.cubics[segment], t) - points[point])
    close = gap <= radius
    return Passes(point[close], segment[close], t[close], gap[close])


def weld(segments: Segments, radius: float, only: Bools | None = None) -> Segments:
    """Move each vertex onto a nearby one that has more segments. None moves farther than `radius`.

    With `only`, just those vertices take part, and just the loose ends among them move.
    """
    vertices = segments.vertices
    chosen = np.arange(len(vertices)) if only is None else np.flatnonzero(only)
    chosen = chosen[np.argsort(-segments.degrees[chosen], kind="stable")]
    i, j = pairs_within(vertices[chosen], vertices[chosen], radius)
    leaders: dict[int, int] = {}
    for first, second in sorted(zip(i[i < j].tolist(), j[i < j].tolist(), strict=True)):
        if first not in leaders and (only is None or segments.degrees[chosen[second]] == 1):
            leaders.setdefault(second, first)
    if not leaders:
        return segments
    places = vertices.copy()
    places[chosen[list(leaders)]] = vertices[chosen[list(leaders.values())]]
    return segments.moved(places, 3 * radius)


def split_where_they_meet(segments: Segments, tolerance: float) -> tuple[Segments, Segments]:
    """Return segments that meet only at their ends, each drawn once, and the repeats. `segments` must be welded."""
    segments = _split_loops(segments)
    _, segment, t, _ = passes_near(segments, segments.vertices, tolerance, tolerance)
    if len(segment):
        segments = weld(segments.split(segment, t), tolerance)
    repeated = _find_repeats(segments, 2 * tolerance)
    once = segments.take(~repeated) if repeated.any() else segments
    return _split_at_crossings(once, tolerance), segments.take(repeated)


def _squares(points: Floats, radius: float) -> NDArray[Any]:
    return np.asarray(shapely.box(*(points - radius).T, *(points + radius).T))


def _overlapping_bounds(some: NDArray[Any], others: NDArray[Any]) -> tuple[Ints, Ints]:
    """Return the pairs of geometries whose bounds overlap. Raises JigsawError if there are too many for a puzzle."""
    tree, found = shapely.STRtree(others), [np.empty((2, 0), dtype=np.int64)]
    room, step = _MOST_NEIGHBORS * max(len(some), len(others)) + 500_000, max(2_000_000 // max(len(others), 1), 32)
    for start in range(0, len(some), step):
        found.append(tree.query(some[start : start + step]) + np.array([[start], [0]]))
        room -= found[-1].shape[1]
        if room < 0:
            raise JigsawError(_SCRIBBLE)
    first, second = np.concatenate(found, axis=1)
    return first, second


def _split_loops(segments: Segments) -> Segments:
    """Halve each cubic that crosses itself, until its parts only cross each other."""
    for _ in range(5):
        looping = np.flatnonzero(~shapely.is_simple(segments.lines))
        if not len(looping):
            break
        segments = segments.split(looping, np.full(len(looping), 0.5))
    return segments


def _find_repeats(segments: Segments, tolerance: float) -> Bools:
    """Whether an earlier segment joins the same vertices by the same way."""
    ends = np.sort(segments.ends, axis=1)
    key, repeated = ends[:, 0] << 32 | ends[:, 1], np.zeros(len(segments), dtype=bool)
    pending = np.argsort(key, kind="stable")
    for _ in range(_MOST_COPIES):
        leads = np.diff(key[pending], prepend=-1) != 0
        first, pending = pending[leads][np.cumsum(leads) - 1][~leads], pending[~leads]
        same = np.ones(len(pending), dtype=bool)
        for t in (0.25, 0.5, 0.75):
            probes = shapely.points(point_at(segments.cubics[pending], t))
            same &= shapely.distance(probes, segments.lines[first]) <= tolerance
        repeated[pending[same]] = True
        pending = pending[~same]
    return repeated


def _split_at_crossings(segments: Segments, tolerance: float) -> Segments:
    """Put a shared vertex wherever two segments cross."""
    flat = segments.lines
    a, b = _overlapping_bounds(flat, flat)
    a, b = a[a < b], b[a < b]
    meet = shapely.intersects(flat[a], flat[b])
    if not meet.any():
        return segments
    if np.count_nonzero(meet) > 4 * len(segments) + 100_000:
        raise JigsawError(_SCRIBBLE)
    at, pair = shapely.get_coordinates(shapely.intersection(flat[a[meet]], flat[b[meet]]), return_index=True)
    first, second = a[meet][pair], b[meet][pair]
    # The vertex goes on the straight segment, if there is one, so that a border stays a line.
    host = segments.cubics[np.where(segments.curves.straight[second], second, first)]
    at = np.tile(point_at(host, nearest_parameter(host, at)), (2, 1))
    which = np.concatenate([first, second])
    segments = segments.split(which, nearest_parameter(segments.cubics[which], at), at)
    return weld(segments.moved(segments.vertices, tolerance), tolerance)
