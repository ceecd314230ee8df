"""The wall of each piece: the narrowest of its necks, spikes and needles, and of the largest disc that it holds.

That is a measurement, and a piece is weak if it is under the limit. So a lower limit is never less sound.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from jigsaw.geometry import ragged
from jigsaw.geometry.curves import Polylines
from jigsaw.geometry.ragged import Bools, Floats, Ints
from jigsaw.geometry.vectors import length
from jigsaw.puzzle import Puzzle
from jigsaw.verify.needles import NEEDLE, find_tips
from jigsaw.verify.pinches import find_pinches

_SAMPLE = 8
"""Pieces that are measured first, to learn how far to search in the others."""

_MOST_ALIKE = 200
"""Where more pieces than this, plus a twentieth of all, may be the thinnest, they are alike: these stand for all."""

_STEPS_A_SIDE = 12
"""Straight cuts are divided at least so finely, so that the way round a spike can be told from the way across it."""

_POINT_ARM = 0.07
"""In cells: how far back from a point the eye judges its sharpness."""

_SAFE_DISC = 1.04


@dataclass(frozen=True, eq=False)
class Walls:
    weak: Bools  # for each piece
    thinnest: float  # between cut lines, of any piece
    crossings: Floats  # (n, 2) places
    needles: Floats  # (n, 2) places
    spots: Floats  # (n, 2) the narrowest place of each weak piece that has one
    cuts: Bools  # those that cross, or bound a wall that is too thin


def measure_walls(puzzle: Puzzle, width: float, bounds: Floats, broken: Bools) -> Walls:
    """Judge every piece against `width` mm between cut lines.

    `bounds` holds a width for each piece that it is already proven to have, or 0. Cuts that are `broken` end at a
    known crossing, which is not listed again.
    """
    gauge = _Gauge(puzzle, width, broken)
    first = np.sort(np.argpartition(bounds, min(_SAMPLE, len(bounds)) - 1)[:_SAMPLE])
    for reach in (gauge.side / 5, gauge.side, 1.5 * max(puzzle.size)):
        gauge.measure(first, max(reach, width))
        if gauge.widths.min() < math.inf:
            break
    rest = ~ragged.marked(len(puzzle), first)
    gauge.measure(np.flatnonzero(rest & (bounds < width)), max(gauge.widths.min(), width))

    # The other pieces are sound. They are looked at only as far as one may be the thinnest.
    thinnest, bounds = float(gauge.widths.min()), bounds.copy()
    for pieces, _, part in puzzle.chunks(np.flatnonzero(rest & (bounds >= width) & (bounds < thinnest))):
        tighter = find_pinches(part, part.flatten_cuts(), thinnest).narrowest(len(part), thinnest)
        bounds[pieces] = np.maximum(bounds[pieces], tighter)
    doubtful = np.flatnonzero(rest & (bounds >= width) & (bounds < thinnest))
    doubtful = doubtful[np.argsort(bounds[doubtful], kind="stable")[: _MOST_ALIKE + len(puzzle) // 20]]
    while len(doubtful):
        gauge.measure(np.sort(doubtful[: 4 * _SAMPLE]), float(gauge.widths.min()))
        doubtful = doubtful[4 * _SAMPLE :][bounds[doubtful[4 * _SAMPLE :]] < gauge.widths.min()]
    return gauge.walls()


class _Gauge:
    """Measures pieces closely, and keeps what it finds."""

    def __init__(self, puzzle: Puzzle, width: float, broken: Bools) -> None:
        self._puzzle, self._width, self._broken = puzzle, width, broken
        chords = length(puzzle.curves.stops - puzzle.curves.starts)
        self.side = float(np.sqrt(np.mean(chords * chords))) or max(puzzle.size)
        # Rounded coarsely, so that any part of a board is flattened alike.
        self._tolerance = 10.0 ** round(math.log10(self.side)) / 1500
        self._least = width - min(self._tolerance, width / 100)
        self.widths = np.full(len(puzzle), np.inf)
        self._spots = np.full((len(puzzle), 2), np.nan)
        self._crossings: list[Floats] = [np.empty((0, 2))]
        self._needles: list[Floats] = [np.empty((0, 2))]
        self._cuts = np.zeros(len(puzzle.ends), dtype=bool)

    def measure(self, chosen: Ints, reach: float) -> None:
        """Record the wall of each chosen piece, if it is under `reach`."""
        for pieces, edges, part in self._puzzle.chunks(chosen):
            fewest = np.ceil(part.curves.cubic_lengths() * _STEPS_A_SIDE / self.side).astype(np.int64).clip(1, 200)
            cuts = part.curves.flatten_within(self._tolerance, fewest)
            pinches, tips = find_pinches(part, cuts, reach, wall=math.inf), find_tips(part, cuts, self._width / 2)
            known = self._broken[edges[pinches.edges]].any(axis=1)
            self._crossings.append(pinches.at[pinches.crossing & ~known])
            self._needles.append(tips.at)

            piece, at = np.append(pinches.piece, tips.piece), np.concatenate([pinches.at, tips.at])
            gap = np.append(pinches.gap, np.minimum(tips.width, 0.98 * self._least))
            widest_first = np.argsort(-gap, kind="stable")
            widest_first = widest_first[gap[widest_first] < reach]
            self.widths[pieces[piece[widest_first]]] = gap[widest_first]
            self._spots[pieces[piece[widest_first]]] = at[widest_first]
            self._cuts[edges[np.concatenate([pinches.edges, tips.edges])[gap < self._least]]] = True
            discs = disc_widths(part, cuts, reach)
            self.widths[pieces] = np.minimum(self.widths[pieces], discs)
            self._cuts[edges[part.cuts_of(discs < self._least)]] = True

    def walls(self) -> Walls:
        weak = self.widths < self._least
        thinnest = float(self.widths.min()) if weak.any() else max(float(self.widths.min()), self._width)
        spots = self._spots[weak & ~np.isnan(self._spots[:, 0])]
        crossings, needles = (
            _one_a_place(np.concatenate(found), self._width) for found in (self._crossings, self._needles)
        )
        return Walls(weak, thinnest, crossings, needles, spots, self._cuts)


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
        widths[doubtful] = (
            2 * shapely.length(shapely.maximum_inscribed_circle(polygons, precision)) * (area[doubtful] > 0)
        )
    return np.where(widths < reach, widths, np.inf)


def suspect_walls(
    puzzle: Puzzle, chosen: Ints, width: float, reach: float, needle: float = NEEDLE
) -> tuple[Floats, Ints]:
    """A quick look at the chosen pieces that errs on the safe side, for those who can draw a cut again.

    Returns a width up to `reach` that each is proven to have, and (n, 2) cuts that may bound a wall under `width`
    or a tip under `needle` radians.
    """
    bounds = np.zeros(len(puzzle))
    pairs: list[Ints] = [np.empty((0, 2), dtype=np.int64)]
    for pieces, edges, part in puzzle.chunks(chosen):
        cuts = part.flatten_cuts()
        pinches, tips = find_pinches(part, cuts, reach, width), find_tips(part, cuts, width / 2, needle)
        small = disc_widths(part, cuts, _SAFE_DISC * width) < math.inf
        bounds[pieces] = pinches.narrowest(len(part), reach) * ~small
        bounds[pieces[tips.piece]] = 0
        around_small = edges[part.cuts_of(small), None].repeat(2, axis=1)
        pairs += [edges[pinches.edges[pinches.width < width]], edges[tips.edges], around_small]
    return bounds[chosen], np.concatenate(pairs)


def pointed_cuts(puzzle: Puzzle, chosen: Ints, cell: float, angle: float) -> Ints:
    """The (n, 2) cuts on either side of each point of the chosen pieces that looks sharper than `angle` radians."""
    found = [
        edges[find_tips(part, part.flatten_cuts(), _POINT_ARM * cell, angle, ladder=False).edges]
        for _, edges, part in puzzle.chunks(chosen)
    ]
    return np.concatenate([np.empty((0, 2), dtype=np.int64), *found])
