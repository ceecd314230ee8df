"""The wall of each piece: the narrowest of its necks, spikes and needles, and of the largest disc that it holds.

That is a measurement, and a piece is weak if it is under the limit. So a lower limit is never less sound.
"""

from __future__ import annotations

import math

import numpy as np

from jigsaw.geometry import ragged
from jigsaw.geometry.curves import Curves, Polylines
from jigsaw.geometry.ragged import Bools, Floats, Ints
from jigsaw.geometry.vectors import length
from jigsaw.puzzle import Puzzle
from jigsaw.verify.needles import find_tips
from jigsaw.verify.pinches import find_pinches

_SAMPLE = 32
"""Pieces that are measured first, to learn how far to search in the others."""

_MOST_ALIKE = 200
"""Where more pieces than this, plus a twentieth of all, may be the thinnest, they are alike: these stand for all."""

_REPORTED_TO = 0.005
"""In mm: a wall that is thinner by less would not change the figure in a report."""

_STEPS_A_SIDE = 12
"""Straight cuts are divided at least so finely, so that the way round a spike can be told from the way across it."""

_COARSEST = 1 / 150
"""In mm: how closely even large pieces are flattened, since a coast's detail is no larger on a large piece."""

_POINT_ARM = 0.07
"""In cells: how far back from a point the eye judges its sharpness."""


class Gauge:
    """Measures the walls of some of a puzzle's pieces against `width` mm between cut lines, and keeps what it finds.

    Cuts that are `broken` end at a known crossing, which is not listed again.
    """

    def __init__(self, puzzle: Puzzle, width: float, broken: Bools | None = None) -> None:
        self._puzzle, self._width = puzzle, width
        self._broken = np.zeros(len(puzzle.ends), dtype=bool) if broken is None else broken
        chords = length(np.subtract(*puzzle.nodes[puzzle.ends[:: len(puzzle.ends) // 1000 + 1].T]))
        side = float(np.sqrt(np.mean(chords * chords))) or max(puzzle.size)
        # Rounded coarsely, so that any part of a board is flattened alike.
        self._side = 2.0 ** round(math.log2(side))
        self._tolerance = min(10.0 ** round(math.log10(side)) / 1500, _COARSEST)
        self._least = width - min(self._tolerance, width / 100)
        self.widths = np.full(len(puzzle), np.inf)
        """Of each piece that was measured and has a wall within the reach."""
        self.bounds = np.zeros(len(puzzle))
        """A width that no wall of each piece is under; 0 if it was not measured."""
        self._spots = np.full((len(puzzle), 2), np.nan)
        self._crossings: list[Floats] = [np.empty((0, 2))]
        self._needles: list[Floats] = [np.empty((0, 2))]
        self._pairs: list[Ints] = [np.empty((0, 2), dtype=np.int64)]

    def flattened(self, curves: Curves) -> Polylines:
        """Return some of the puzzle's cuts as they are measured."""
        fewest = np.ceil(curves.cubic_lengths() * _STEPS_A_SIDE / self._side).astype(np.int64).clip(1, 200)
        return curves.flatten_within(self._tolerance, fewest)

    def measure(self, chosen: Ints, reach: float) -> Gauge:
        """Record the wall of each chosen piece, if it is under `reach`."""
        for pieces, edges, part in self._puzzle.chunks(chosen):
            cuts = self.flattened(part.curves)
            pinches, tips = find_pinches(part, cuts, reach), find_tips(part, cuts, self._width / 2)
            known = self._broken[edges[pinches.edges]].any(axis=1)
            self._crossings.append(pinches.at[pinches.crossing & ~known])
            self._needles.append(tips.at)

            piece, at = np.append(pinches.piece, tips.piece), np.concatenate([pinches.at, tips.at])
            gap = np.append(pinches.gap, np.minimum(tips.width, 0.98 * self._least))
            widest_first = np.argsort(-gap, kind="stable")
            widest_first = widest_first[gap[widest_first] < reach]
            self.widths[pieces[piece[widest_first]]] = gap[widest_first]
            self._spots[pieces[piece[widest_first]]] = at[widest_first]
            discs = disc_widths(part, cuts, reach)
            self.widths[pieces] = np.minimum(self.widths[pieces], discs)
            self.bounds[pieces] = np.minimum(self.widths[pieces], reach)
            around_small = np.flatnonzero(part.cuts_of(discs < self._width))[:, None].repeat(2, axis=1)
            self._pairs += [
                edges[pairs] for pairs in (pinches.edges[pinches.width < self._width], tips.edges, around_small)
            ]
        return self

    def measure_thinnest(self, bounds: Floats) -> Gauge:
        """Measure each piece that may be weak or the thinnest, given a width that each is proven to have, or 0."""
        puzzle, width = self._puzzle, self._width
        first = np.sort(np.argpartition(bounds, min(_SAMPLE, len(bounds)) - 1)[:_SAMPLE])
        for reach in (self._side / 4, self._side, 1.5 * max(puzzle.size)):
            if self.measure(first, max(reach, width)).widths.min() < math.inf:
                break
        rest = ~ragged.marked(len(puzzle), first)
        self.measure(np.flatnonzero(rest & (bounds < width)), max(self.widths.min(), width))
        doubtful = np.flatnonzero(rest & (bounds >= width) & (bounds < self.widths.min()))
        doubtful, step = (
            doubtful[np.argsort(bounds[doubtful], kind="stable")[: _MOST_ALIKE + len(puzzle) // 20]],
            _SAMPLE,
        )
        while len(doubtful):
            step *= 2
            self.measure(np.sort(doubtful[:step]), float(self.widths.min()))
            doubtful = doubtful[step:][bounds[doubtful[step:]] < self.widths.min() - _REPORTED_TO]
        return self

    @property
    def weak(self) -> Bools:
        """The pieces whose wall is too thin by more than flattening could make it seem."""
        return self.widths < self._least

    @property
    def thinnest(self) -> float:
        return float(self.widths.min()) if self.weak.any() else max(float(self.widths.min()), self._width)

    @property
    def spots(self) -> Floats:
        """The (n, 2) narrowest place of each weak piece that has one."""
        return np.asarray(self._spots[self.weak & ~np.isnan(self._spots[:, 0])])

    @property
    def crossings(self) -> Floats:
        return _one_a_place(np.concatenate(self._crossings), self._width)

    @property
    def needles(self) -> Floats:
        return _one_a_place(np.concatenate(self._needles), self._width)

    @property
    def pairs(self) -> Ints:
        """The (n, 2) cuts on either side of each crossing, needle or wall that is not proven wide enough."""
        return np.concatenate(self._pairs)


def thin_pairs(puzzle: Puzzle, chosen: Ints, width: float) -> Ints:
    """Return `Gauge.pairs` for the chosen pieces."""
    return Gauge(puzzle, width).measure(chosen, width).pairs


def _one_a_place(places: Floats, apart: float) -> Floats:
    """Without the places that are within `apart` of the one before, in order of x and then y."""
    places = places[np.lexsort(places.T[::-1])]
    return places[np.append(True, length(np.diff(places, axis=0)) > min(apart, 0.5))] if len(places) else places


def disc_widths(puzzle: Puzzle, cuts: Polylines, reach: float) -> Floats:
    """The diameter of the largest disc in each piece; infinite where that is `reach` or more."""
    x, y = cuts.points.T
    dx, dy = np.diff(x, append=0.0), np.diff(y, append=0.0)
    dx[cuts.offsets[1:] - 1] = dy[cuts.offsets[1:] - 1] = 0
    swept = ragged.reduce(np.add, (x + dx / 2) * dy, cuts.offsets)[puzzle.darts >> 1]
    walked = ragged.reduce(np.add, np.sqrt(dx * dx + dy * dy), cuts.offsets)[puzzle.darts >> 1]
    area = ragged.reduce(np.add, swept * (1 - 2 * (puzzle.darts & 1)), puzzle.dart_offsets)
    perimeter = ragged.reduce(np.add, walked, puzzle.dart_offsets)
    # A piece without holes always holds a disc of radius area / perimeter.
    doubtful = np.flatnonzero((2 * area < reach * perimeter) | (np.diff(puzzle.piece_offsets) > 1))
    widths = np.full(len(puzzle), np.inf)
    if len(doubtful):
        import shapely

        precision = np.sqrt(np.abs(area[doubtful])) / 2000 + 1e-6
        polygons = puzzle.select(doubtful).flatten(float(precision.mean())).to_shapely()
        # The disc about the centroid is nearly as large, and far quicker to find.
        centers = shapely.centroid(polygons)
        radii = shapely.distance(centers, shapely.boundary(polygons)) * shapely.contains(polygons, centers)
        small = (2 * radii < reach) | (area[doubtful] <= 0)
        radii[small] = shapely.length(shapely.maximum_inscribed_circle(polygons[small], precision[small]))
        widths[doubtful] = 2 * radii * (area[doubtful] > 0)
    return np.where(widths < reach, widths, np.inf)


def pointed_cuts(puzzle: Puzzle, chosen: Ints, cell: float, angle: float) -> Ints:
    """The (n, 2) cuts on either side of each point of the chosen pieces that looks sharper than `angle` radians."""
    found = [
        edges[find_tips(part, part.flatten_cuts(), _POINT_ARM * cell, angle, ladder=False).edges]
        for _, edges, part in puzzle.chunks(chosen)
    ]
    return np.concatenate([np.empty((0, 2), dtype=np.int64), *found])
