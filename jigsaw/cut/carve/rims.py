"""The fixed lines of a board: its outline, and those of its holes, whimsies and voids.

Every rim runs with the material on its inner side. It is sampled at even steps, and a *place* on the rims is a
fractional index into all their samples.
"""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import shapely

from jigsaw.cut.layout import joints_within_figures, ordinary_joints
from jigsaw.geometry import ragged
from jigsaw.geometry.cubics import part_between
from jigsaw.geometry.curves import Curves
from jigsaw.geometry.graphs import components
from jigsaw.geometry.polylines import points_along, way_along
from jigsaw.geometry.ragged import Bools, Floats, Ints
from jigsaw.geometry.vectors import cross, length, perpendicular, unit
from jigsaw.puzzle import ORDINARY, Puzzle
from jigsaw.trace import loops

_PIXELS_A_CELL = 10
_REACH = 7  # pixels


@dataclass(frozen=True, eq=False)
class Rim:
    cubics: Floats
    beyond: int | None  # OUTSIDE or VOID; None for a whimsy
    corners: Floats = field(default_factory=lambda: np.empty((0, 2)))
    inside_whimsy: bool = False  # the hole of a letter, which no cut can reach
    inner: Curves = field(default_factory=lambda: Curves.of([]))  # between a whimsy's pieces; they end at `corners`
    pieces: int = 1  # of a whimsy


def rims_of(puzzle: Puzzle) -> tuple[list[Rim], dict[int, tuple[int, int]]]:
    """The rims of a puzzle, and for each node on them its rim and the number of cubics before it."""
    is_ordinary = np.repeat(puzzle.role == ORDINARY, np.diff(puzzle.dart_offsets))
    on_rim = (is_ordinary & ~ordinary_joints(puzzle)[puzzle.darts >> 1]) | (puzzle.across < 0)
    degree = puzzle.degrees()
    inner = np.flatnonzero(joints_within_figures(puzzle))
    figure = components(len(puzzle), puzzle.positions(inner))
    ends_inner_cut = ragged.marked(len(puzzle.nodes), puzzle.ends[inner])
    rims: list[Rim] = []
    places: dict[int, tuple[int, int]] = {}
    rim_darts, across, is_outer = puzzle.darts[on_rim], puzzle.across[on_rim], is_ordinary[on_rim]
    for loop in loops(puzzle, rim_darts):
        arcs, nodes = puzzle.curves.along(rim_darts[loop]), puzzle.ends.ravel()[rim_darts[loop]]
        places |= {node: (len(rims), at) for node, at in zip(nodes.tolist(), arcs.offsets.tolist(), strict=False)}
        beyond = int(across[loop[0]])
        corners = puzzle.nodes[nodes[((degree[nodes] == 2) & (len(loop) > 1)) | ends_inner_cut[nodes]]]
        rim = Rim(arcs.cubics, beyond if beyond < 0 else None, corners, inside_whimsy=not is_outer[loop[0]])
        if ends_inner_cut[nodes].any():
            own = figure == figure[np.searchsorted(puzzle.piece_id, beyond)]
            cuts = inner[own[puzzle.positions(inner)[:, 0]]]
            rim = replace(rim, inner=puzzle.curves.take(cuts), pieces=int(own.sum()))
        rims.append(rim)
    return rims, places


class Rims:
    """Rims with their samples, and how near any point is to one. Lengths in cells are so many times `cell` mm."""

    def __init__(self, rims: list[Rim], size: tuple[float, float], cell: float, wall: float) -> None:
        self.each, self.size, self.cell = rims, size, cell
        self.step = min(cell / 16, max(0.6 * wall, cell / 40))
        points, parameters, self.corners = zip(*(_sampled(rim, self.step) for rim in rims), strict=True)
        self.offsets = ragged.offsets_of([len(ring) for ring in points])
        self.counts = np.diff(self.offsets)
        self.points, self._parameters = np.concatenate(points), parameters
        self.ring = ragged.owners(self.offsets)
        self.following = ragged.following(self.offsets)
        self.normals = perpendicular(unit(self.points[self.following] - self.points[ragged.preceding(self.offsets)]))
        self._swept = np.cumulative_sum(cross(self.points, self.points[self.following]) / 2, include_initial=True)
        self.areas = np.diff(self._swept[self.offsets])
        rings = [shapely.LinearRing(ring) for ring, rim in zip(points, rims, strict=True) if not rim.inside_whimsy]
        self.material = shapely.build_area(shapely.GeometryCollection(rings))
        shapely.prepare(self.material)

    def ring_of(self, places: Floats) -> Ints:
        return self.ring[places.astype(np.int64)]

    def moved(self, places: Floats, steps: Floats | Ints) -> Floats:
        ring = self.ring_of(places)
        return np.asarray(self.offsets[ring] + (places - self.offsets[ring] + steps) % self.counts[ring])

    def ahead(self, starts: Floats, stops: Floats) -> Floats:
        """The steps from each start forward to its stop."""
        return np.asarray((stops - starts) % self.counts[self.ring_of(starts)])

    def at(self, places: Floats) -> Floats:
        whole = places.astype(np.int64)
        first = self.points[whole]
        return np.asarray(first + (places - whole)[..., None] * (self.points[self.following[whole]] - first))

    def swept(self, starts: Floats, steps: Floats) -> Floats:
        """What each stretch of rim adds to the area of the piece that it bounds. Steps may be negative."""
        ring, stops = self.ring_of(starts), self.moved(starts, steps)
        laps = np.rint((starts + steps - stops) / self.counts[ring])
        return np.asarray(self._swept_to(stops) - self._swept_to(starts) + laps * self.areas[ring])

    def _swept_to(self, places: Floats) -> Floats:
        whole = places.astype(np.int64)
        return np.asarray(self._swept[whole] + (places - whole) * (self._swept[whole + 1] - self._swept[whole]))

    def parameters(self, ring: int, places: Floats) -> Floats:
        """Places on one rim, as the index of a cubic plus the way along it."""
        known = self._parameters[ring]
        return np.asarray(np.interp(places - self.offsets[ring], np.arange(len(known)), known))

    def place_of(self, ring: int, parameter: float) -> float:
        """The place on one rim that is this many cubics along it."""
        known = self._parameters[ring]
        return float(self.offsets[ring] + np.interp(parameter, known, np.arange(len(known))))

    def room(self, points: Floats) -> Floats:
        """The distance to the nearest rim, in cells, up to about 0.7. Just beyond a rim it is negative."""
        return self.room_and_slope(points)[0]

    def room_and_slope(self, points: Floats) -> tuple[Floats, Floats]:
        """Return the `room` at each point, and how fast it grows along x and y."""
        grid = self._distances
        x, y = (
            (points[..., axis] * (_PIXELS_A_CELL / self.cell) + (_REACH + 1)).clip(0, grid.shape[axis] - 1.001)
            for axis in (0, 1)
        )
        column, row, height = x.astype(np.int64), y.astype(np.int64), grid.shape[1]
        index, u, v = column * height + row, x - column, y - row
        a, b, c, d = (grid.take(index + step) for step in (0, 1, height, height + 1))
        near, far = a + v * (b - a), c + v * (d - c)
        slope = np.stack([far - near, b - a + u * (d - c - b + a)], axis=-1) * _PIXELS_A_CELL
        return near + u * (far - near), slope

    @cached_property
    def _distances(self) -> Floats:
        scale = _PIXELS_A_CELL / self.cell
        grid = np.full([int(side * scale) + 2 * _REACH + 5 for side in self.size], _REACH, dtype=np.float32)
        pixel = self.points * scale + _REACH + 1
        x, y = np.rint(pixel).astype(np.int64).T
        rows = y[:, None] + np.arange(-_REACH, _REACH + 1)
        for shift in range(-_REACH, _REACH + 1):
            distance = np.sqrt(np.square(x + shift - pixel[:, 0])[:, None] + np.square(rows - pixel[:, 1:]))
            index = (x[:, None] + shift) * grid.shape[1] + rows
            np.minimum.at(grid.reshape(-1), index.ravel(), distance.astype(np.float32).ravel())
        near = np.argwhere(grid < _REACH)
        grid[tuple(near[~shapely.contains_xy(self.material, *((near - _REACH - 1) / scale).T)].T)] *= -1
        return grid / np.float32(_PIXELS_A_CELL)

    @cached_property
    def cramping(self) -> Floats:
        """For each sample, from 0 in the open to 1 in a notch, how hemmed in a cut that lands there is."""
        heights = np.array([0.15, 0.3, 0.45])
        room = self.room(self.points[:, None] + self.normals[:, None] * (self.cell * heights[:, None]))
        return np.asarray((1 - room / (0.85 * heights)).clip(0, 1).max(axis=1))

    def turns_corner(self, starts: Floats, steps: Floats) -> Bools:
        """Whether there is a corner within each stretch."""
        ring, stops = self.ring_of(starts), self.moved(starts, steps)
        first, last, low, high = (
            np.searchsorted(self._corner_places, places)
            for places in (starts, stops, self.offsets[ring], self.offsets[ring + 1])
        )
        return np.asarray(last - first + (high - low) * (stops <= starts) > 0)

    @cached_property
    def _corner_places(self) -> Floats:
        rings = zip(self.offsets, self.counts, self._parameters, self.corners, strict=False)
        places = [first + np.searchsorted(known, corners) % count for first, count, known, corners in rings]
        return np.sort(np.concatenate(places)).astype(np.float64)

    @cached_property
    def from_corner(self) -> Floats:
        """For each sample, the way along its rim to the nearest corner, in cells, up to 1."""
        result = np.ones(len(self.points))
        steps = np.arange(-int(self.cell / self.step), int(self.cell / self.step) + 1)
        near = self.moved(self._corner_places[:, None], steps).astype(np.int64)
        np.minimum.at(result, near, np.broadcast_to(np.abs(steps) * self.step / self.cell, near.shape))
        return result


def _sampled(rim: Rim, step: float) -> tuple[Floats, Floats, Floats]:
    """Evenly spaced points, their parameters with that of the ring's end, and the parameters of the corners."""
    curves = Curves.of([rim.cubics])
    steps = 2 * np.ceil(curves.cubic_lengths() / step + 1).astype(np.int64)
    dense = curves.flatten(steps).points
    parameters = np.interp(np.arange(len(dense)), ragged.offsets_of(steps), np.arange(len(steps) + 1))
    walked = way_along(dense)
    stops = np.linspace(0, walked[-1], max(round(walked[-1] / step), 8) + 1)
    points = points_along(dense, walked, stops[:-1])
    corners = np.array([parameters[length(dense[:-1] - corner).argmin()] for corner in rim.corners])
    return points, np.interp(stops, walked, parameters), corners


def divided(cubics: Floats, parameters: Floats) -> Curves:
    """A closed chain as the arcs from each of these ascending parameters to the next."""
    marks: Floats = np.union1d(parameters, np.arange(len(cubics)))
    whole = marks.astype(np.int64)
    start, stop = marks - whole, np.append(marks[1:], len(cubics)) - whole
    parts = part_between(cubics[whole], start, stop)
    parts[:, 3] = np.roll(parts[:, 0], -1, axis=0)
    first = np.searchsorted(marks, parameters)
    return Curves(np.roll(parts, -first[0], axis=0), np.append(first - first[0], len(parts)))
