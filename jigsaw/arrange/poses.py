"""Where pieces lie in a scene that is not assembled: spread apart, or scattered around the empty board."""

from __future__ import annotations

import itertools
from dataclasses import dataclass

import numpy as np

from jigsaw.geometry import ragged
from jigsaw.geometry.chance import Dice
from jigsaw.geometry.outlines import Outlines
from jigsaw.geometry.ragged import Floats, Ints
from jigsaw.puzzle import Puzzle

_LEAST_SPREAD = 1.2
_MOST_SPREAD = 2.2
"""Factors on each piece's distance from the middle. A piece that needs more than the most is set aside instead."""


@dataclass(frozen=True, eq=False)
class Poses:
    piece_id: Ints
    places: Floats  # (P, 2) of each piece's center, in the board's coordinates
    turns: Floats  # radians, counter-clockwise from above

    def of(self, pieces: Puzzle) -> tuple[Floats, Floats]:
        """The places and turns of these pieces."""
        rows = np.searchsorted(self.piece_id, pieces.piece_id)
        return self.places[rows], self.turns[rows]


def scattered(puzzle: Puzzle, clearance: float, dice: Dice) -> Poses:
    """Shuffled and turned, in rows around the empty board, at least `clearance` mm apart."""
    order = np.argsort(dice.uniform("shuffle"), kind="stable")
    places, widths = np.empty((len(puzzle), 2)), _diameters(puzzle.flatten()) + clearance
    places[order] = _around(np.zeros(2), np.array(puzzle.size), widths[order], dice.uniform("stray")[order])
    return Poses(puzzle.piece_id, places, np.pi * dice.signed("turn"))


def exploded(puzzle: Puzzle, clearance: float, dice: Dice) -> Poses:
    """Spread from the middle until the pieces' boxes are clear. One that wraps around another is set aside."""
    import shapely

    outlines = puzzle.flatten()
    low, high = outlines.bounds()
    centers, halves = (low + high) / 2, (high - low + clearance) / 2
    boxes = np.asarray(shapely.box(*(centers - halves).T, *(centers + halves).T))
    one, other = shapely.STRtree(boxes).query(boxes)
    one, other = one[one != other], other[one != other]
    needed = ((halves[one] + halves[other]) / np.maximum(np.abs(centers[one] - centers[other]), 1e-9)).min(axis=1)
    rank = np.argsort(np.argsort(halves.prod(axis=1), kind="stable"))
    aside = np.zeros(len(puzzle), dtype=bool)
    aside[one[(needed > _MOST_SPREAD) & (rank[one] > rank[other])]] = True
    middle = np.array(puzzle.size) / 2
    places = middle + (centers - middle) * needed[~aside[one] & ~aside[other]].max(initial=_LEAST_SPREAD)
    if aside.any():
        widths = _diameters(outlines)[aside] + clearance
        taken = (places - halves)[~aside].min(axis=0), (places + halves)[~aside].max(axis=0)
        places[aside] = _around(*taken, widths, dice.uniform("stray")[aside])
    return Poses(puzzle.piece_id, places, np.zeros(len(puzzle)))


def _diameters(outlines: Outlines) -> Floats:
    """The diameter of the circle that each piece sweeps when it turns about its center."""
    centers = np.repeat(np.mean(outlines.bounds(), axis=0), np.diff(outlines.point_offsets), axis=0)
    x, y = (outlines.points - centers).T
    return np.asarray(2 * np.sqrt(ragged.reduce(np.maximum, x * x + y * y, outlines.point_offsets)))


def _around(low: Floats, high: Floats, widths: Floats, strays: Floats) -> Floats:
    """Centers for circles, laid in a row along each side of a box in turn. Each row becomes part of the box."""
    box, ends = np.array([low, high], dtype=float), np.cumsum(widths)
    places, first = np.empty((len(widths), 2)), 0
    for side, across in itertools.cycle([(0, 0), (1, 0), (1, 1), (0, 1)]):
        if first == len(widths):
            break
        along, outward, before = 1 - across, 2 * side - 1, ends[first] - widths[first]
        box[1, along] = max(box[1, along], box[0, along] + widths[first])
        length = box[1, along] - box[0, along]
        row = slice(first, max(int(np.searchsorted(ends, before + length, side="right")), first + 1))
        slack = length - (ends[row.stop - 1] - before)
        gaps = slack * (np.arange(row.stop - first) + strays[row][::-1]) / (row.stop - first)
        depth = widths[row].max()
        places[row, along] = box[0, along] + ends[row] - before - widths[row] / 2 + gaps
        places[row, across] = box[side, across] + outward * (widths[row] / 2 + strays[row] * (depth - widths[row]))
        box[side, across] += outward * depth
        first = row.stop
    return places
