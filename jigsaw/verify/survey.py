"""What is known of a puzzle's walls and locks, piece by piece and cut by cut."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from jigsaw.geometry.ragged import Bools, Floats, Ints
from jigsaw.puzzle import Puzzle
from jigsaw.verify.report import Limits
from jigsaw.verify.walls import thinnest_walls

_CHUNK = 768
_MEASURED_CLOSELY = 96


@dataclass(frozen=True, eq=False)
class Survey:
    puzzle: Puzzle
    walls: Floats  # for each piece, a width between cut lines that none of its walls is under
    locked: Bools  # cuts already proven to lock; others may lock too

    def select(self, pieces: Ints) -> Survey:
        part = self.puzzle.select(pieces)
        return Survey(part, self.walls[pieces], self.locked[np.searchsorted(self.puzzle.edge_key, part.edge_key)])

    def thinnest(self) -> float:
        """The narrowest wall between cut lines. The likeliest pieces are measured closely."""
        order = np.argsort(self.walls, kind="stable")
        likeliest = self.puzzle.select(np.sort(order[:_MEASURED_CLOSELY]))
        closely = _closely(likeliest)
        rest = self.walls[order[_MEASURED_CLOSELY:]]
        # A rough bound is seldom a twentieth low, so the rest only matter if they are further below than that.
        return min(closely, 1.05 * float(rest[0])) if len(rest) and rest[0] < self.walls.max() else closely


def search_reach(puzzle: Puzzle, limits: Limits) -> float:
    """How far to look for walls: the least allowed, or the thinnest of a few pieces if that is more."""
    few = np.arange(0, len(puzzle), max(len(puzzle) // 24, 1))
    return max(limits.width, _closely(puzzle.select(few)))


def _closely(pieces: Puzzle) -> float:
    low, high = pieces.flatten().bounds()
    extent = float(np.sort((high - low).max(axis=1))[len(low) // 2])
    for reach in (extent / 6, extent / 2, 1.5 * float((high - low).max())):
        thinnest = float(thinnest_walls(pieces, reach, extent / 4000).min())
        if thinnest < reach:
            break
    return thinnest


def chunks(puzzle: Puzzle, size: int = _CHUNK) -> Iterator[tuple[Ints, Ints, Puzzle]]:
    """Runs of pieces that fit the processor's cache: their positions, their cuts' positions, and themselves."""
    if len(puzzle) <= 1.5 * size:
        yield np.arange(len(puzzle)), np.arange(len(puzzle.ends)), puzzle
        return
    for pieces in np.array_split(np.arange(len(puzzle)), -(-len(puzzle) // size)):
        part = puzzle.select(pieces)
        yield pieces, np.searchsorted(puzzle.edge_key, part.edge_key), part
