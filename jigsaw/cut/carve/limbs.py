"""Divide a figure into several pieces where its shape suggests: at necks, and where limbs leave the body.

One straight cut is made at a time, the best in any part. A good one is short for the area that it takes off, and
ends in notches of the outline.
"""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import shapely

from jigsaw.cut.carve.landing import short_of
from jigsaw.geometry.polylines import angle_between, bends, points_along, way_along
from jigsaw.geometry.ragged import Bools, Floats
from jigsaw.geometry.vectors import cross, length, perpendicular, unit

# In cells.
_STEP, _ARM = 0.08, 0.3  # between the points that are tried, and how far along the outline a corner is judged
_LEAST_CUT, _LEAST_AREA = 0.55, 0.55
_TAB_MIDDLE, _TAB_RADIUS = 0.2, 0.15  # of a disc that holds a tab's head

_LEAST_CUT_IN_WALLS = 5
_MOST_POINTS, _MOST_TRIED = 360, 400
_GOOD_CORNER, _LEAST_CORNER, _SHARP = 1.3, 1.0, 0.6  # radians

# A cut costs its length over the width of the smaller part, and these are added or taken off.
_NOTCH_BONUS = 0.22  # for each radian that the outline turns inward at an end
_LARGE_BONUS = 0.5  # for each doubling of the part that is divided
_SMALL_SHARE, _SMALL_COST = 0.5, 6  # for leaving a part under this share of the average


@dataclass(frozen=True, eq=False)
class _Cut:
    cost: float
    ends: Floats  # (2, 2)
    parts: tuple[Floats, Floats]  # closed rings


def dividing_cuts(shape: shapely.Polygon, count: int, cell: float, wall: float) -> tuple[Floats, int]:
    """Return (n, 2, 2) straight cuts that each have room for a tab, and the pieces that they make: up to `count`.

    A cut ends on the outline, or where two others end too.
    """
    outline: Floats = shapely.get_coordinates(shapely.orient_polygons(shape).exterior)
    divider, chords = _Divider(shape, shape.area / count, cell, wall), list[Floats]()
    parts = [(outline, divider.best_cut(outline, np.empty((0, 2))))]
    while len(parts) < count and (cuts := [cut for _, cut in parts if cut]):
        chosen = min(cuts, key=lambda cut: cut.cost)
        chords.append(chosen.ends)
        # The new junctions may be in the way of the cut that was best for a neighboring part.
        stale = [ring for ring, cut in parts if cut and cut is not chosen and divider.is_blocked(cut, chosen.ends)]
        parts = [(ring, cut) for ring, cut in parts if not (cut and divider.is_blocked(cut, chosen.ends))]
        parts += [(ring, divider.best_cut(ring, np.concatenate(chords))) for ring in (*stale, *chosen.parts)]
    return _between_junctions(chords), len(parts)


@dataclass(frozen=True, eq=False)
class _Divider:
    shape: shapely.Polygon
    usual_area: float
    cell: float
    wall: float

    @property
    def least(self) -> float:
        """The length in mm of the shortest cut, and the least distance between two junctions."""
        return max(_LEAST_CUT * self.cell, _LEAST_CUT_IN_WALLS * self.wall)

    def is_blocked(self, cut: _Cut, junctions: Floats) -> bool:
        return bool(length(cut.ends[:, None] - junctions).min() < self.least)

    def best_cut(self, ring: Floats, junctions: Floats) -> _Cut | None:
        """Return the best cut across the part within this closed ring, if any has room. It keeps from `junctions`."""
        way, least = way_along(ring), self.least
        stops = self._stops(ring, way)
        points = points_along(ring, way, stops)
        # A corner is judged as the eye sees it, and again from close by.
        arms = np.array([_ARM * self.cell, self.wall / 2])[:, None]
        before, after = (
            points_along(ring, way, (stops + sign * arms).ravel() % way[-1]).reshape(2, -1, 2) - points
            for sign in (-1, 1)
        )
        opening = angle_between(after, before) % (2 * np.pi)
        usable = np.flatnonzero(length(points[:, None] - junctions).min(axis=1, initial=np.inf) >= least)
        i, j = usable[np.array(np.triu_indices(len(usable), 1))]
        swept = np.cumulative_sum(cross(points, np.roll(points, -1, axis=0)) / 2, include_initial=True)
        area = swept[j] - swept[i] + cross(points[j], points[i]) / 2
        smaller, chord = np.minimum(area, swept[-1] - area).clip(min=1e-9), points[j] - points[i]
        possible = (length(chord) >= least) & (smaller >= _LEAST_AREA * self.cell**2)
        cost = length(chord) / np.sqrt(smaller) - _LARGE_BONUS * math.log2(swept[-1] / self.usual_area)
        cost += _SMALL_COST * short_of(smaller / self.usual_area, _SMALL_SHARE)
        for end, heading in ((i, chord), (j, -chord)):
            first = angle_between(after[:, end], heading) % (2 * np.pi)
            corner = np.minimum(first, opening[:, end] - first).min(axis=0)
            cost += 2 * short_of(corner, _GOOD_CORNER) - _NOTCH_BONUS * (opening[0, end] - np.pi).clip(-1, 2)
            possible &= corner > _LEAST_CORNER
        best = np.flatnonzero(possible)[np.argsort(cost[possible], kind="stable")[:_MOST_TRIED]]
        best = best[self._have_room(ring, points[i[best]], chord[best])]
        if not len(best):
            return None
        start, stop, ends = stops[i[best[0]]], stops[j[best[0]]], points[[i[best[0]], j[best[0]]]]
        one = np.vstack([ends[0], ring[(way > start) & (way < stop)], ends[1], ends[0]])
        other = np.vstack([ends[1], ring[way > stop], ring[way < start], ends[0], ends[1]])
        return _Cut(float(cost[best[0]]), ends, (one, other))

    def _stops(self, ring: Floats, way: Floats) -> Floats:
        """Return the distances along the ring at which a cut may end: at sharp corners, or a wall from them."""
        count = min(math.ceil(way[-1] / _STEP / self.cell), _MOST_POINTS)
        even = np.linspace(0, way[-1], count, endpoint=False)
        sharp = way[:-1][np.abs(bends(ring[:-1])) > _SHARP]
        apart = np.abs((even[:, None] - sharp + way[-1] / 2) % way[-1] - way[-1] / 2).min(axis=1, initial=np.inf)
        return np.union1d(even[apart > self.wall], sharp)

    def _have_room(self, ring: Floats, starts: Floats, chords: Floats) -> Bools:
        """Return which chords lie within the ring, with room on one side or the other for a tab and its wall."""
        part = shapely.make_valid(shapely.Polygon(ring)) & self.shape
        edge, lines = part.boundary, starts[:, None] + chords[:, None] * np.array([[0.02], [0.98]])
        shapely.prepare([part, edge])
        aside = _TAB_MIDDLE * self.cell * perpendicular(unit(chords))
        heads = shapely.points(starts + chords / 2 + np.stack([aside, -aside]))
        has_room = shapely.contains(part, heads) & ~shapely.dwithin(edge, heads, _TAB_RADIUS * self.cell + self.wall)
        return np.asarray(has_room.any(axis=0) & shapely.contains(part, shapely.linestrings(lines)))


def _between_junctions(chords: list[Floats]) -> Floats:
    """Return the chords, each divided where later ones end on it."""
    cuts: list[tuple[Floats, Floats]] = []
    for number, (start, stop) in enumerate(chords):
        later = np.reshape(chords[number + 1 :], (-1, 2))
        on_it = later[shapely.dwithin(shapely.LineString([start, stop]), shapely.points(later), 1e-6)]
        cuts += pairwise([start, *on_it[np.argsort(length(on_it - start))], stop])
    return np.reshape(cuts, (-1, 2, 2))
