"""Part an assembled puzzle along its joints, into sections that fit a sheet.

The board is sliced into strips, and each strip into sections. A strip is as deep as the sheet's long side or its
short one. Several such plans are packed, and the best takes the fewest sheets, then parts the fewest joints.
"""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from jigsaw.arrange.boxes import pack_boxes
from jigsaw.geometry.ragged import Floats, Ints
from jigsaw.puzzle import Puzzle

_FLATNESS = 0.02  # mm by which the curves may pass the bounds of their flattened outlines
_MOST_MIXES = 6
"""The counts of deep strips that are tried on each axis. More gain little on a board of many sheets."""


@dataclass(frozen=True, eq=False)
class Section:
    pieces: Ints  # ascending positions in the puzzle
    bounds: Floats  # its least and greatest (x, y)


def piece_bounds(puzzle: Puzzle) -> tuple[Floats, Floats]:
    """The least and greatest (x, y) that each piece's true curves can reach."""
    low, high = puzzle.flatten(_FLATNESS).bounds()
    return (low - _FLATNESS).clip(min=0), np.minimum(high + _FLATNESS, puzzle.size)


def panels(puzzle: Puzzle, room: Floats, spacing: float) -> list[Section]:
    """Sections that hold every piece once. Each piece must fit the room one way or the other."""
    board = _Board(puzzle, room)

    def cost(plan: list[Section]) -> tuple[int, int]:
        spots = pack_boxes(np.array([np.ptp(section.bounds, axis=0) for section in plan]), room, spacing)
        return max(spot.sheet for spot in spots), board.parted_joints(plan)

    return min(board.plans(), key=cost)


class _Board:
    def __init__(self, puzzle: Puzzle, room: Floats) -> None:
        self._low, self._high = piece_bounds(puzzle)
        self._centers = (self._low + self._high) / 2
        self._short, self._long = sorted(room.tolist())
        sides = puzzle.sides[np.isin(puzzle.sides, puzzle.piece_id).all(axis=1)]
        self._joints = np.searchsorted(puzzle.piece_id, sides)

    def plans(self) -> Iterator[list[Section]]:
        extent = self._high.max(axis=0) - self._low.min(axis=0)
        for axis, straight in itertools.product((0, 1), (True, False)):
            most = math.ceil(extent[axis] / self._long) + 1
            for deep_strips in sorted(set(np.linspace(0, most, _MOST_MIXES).round().tolist())):
                yield list(self._plan(axis, int(deep_strips), straight))

    def parted_joints(self, plan: list[Section]) -> int:
        number = np.empty(len(self._low), dtype=np.int64)
        for place, section in enumerate(plan):
            number[section.pieces] = place
        return int(np.count_nonzero(np.diff(number[self._joints], axis=1)))

    def _plan(self, axis: int, deep_strips: int, straight: bool) -> Iterator[Section]:
        """Strips that follow each other along `axis`. The first `deep_strips` take the sheet's long side."""
        rest: Ints = np.arange(len(self._low))
        for number in itertools.count():
            if not len(rest):
                return
            strip, rest = self._slice(rest, axis, self._long if number < deep_strips else self._short, straight)
            depth = np.ptp(self._bounds(strip)[:, axis])
            while len(strip):
                section, strip = self._slice(
                    strip, 1 - axis, self._long if depth <= self._short else self._short, straight
                )
                yield Section(np.sort(section), self._bounds(section))

    def _slice(self, pieces: Ints, axis: int, depth: float, straight: bool) -> tuple[Ints, Ints]:
        """The first pieces along `axis` that lie within `depth`, and the rest. At least one piece is taken.

        With `straight`, up to a row of pieces is given back so that fewer joints are parted.
        """
        pieces = pieces[np.argsort(self._centers[pieces, axis], kind="stable")]
        low, high = self._low[pieces, axis], self._high[pieces, axis]
        reach = np.maximum.accumulate(high) - np.minimum.accumulate(low)
        count = max(int(np.searchsorted(reach, depth, side="right")), 1)
        if straight and count < len(pieces):
            centers = self._centers[pieces, axis]
            fewest = max(int(np.searchsorted(centers, centers[count - 1] - np.median(high - low) / 2)), 1)
            count -= int(self._parted_after(pieces)[fewest : count + 1][::-1].argmin())
        return pieces[:count], pieces[count:]

    def _parted_after(self, pieces: Ints) -> Ints:
        """For each count, the joints between that many of the first pieces and the others."""
        rank = np.full(len(self._low), -1)
        rank[pieces] = np.arange(len(pieces))
        ranks = np.sort(rank[self._joints], axis=1)
        opened, closed = (np.bincount(end + 1, minlength=len(pieces) + 1) for end in ranks[ranks[:, 0] >= 0].T)
        return np.cumsum(opened - closed)

    def _bounds(self, pieces: Ints) -> Floats:
        return np.array([self._low[pieces].min(axis=0), self._high[pieces].max(axis=0)])
