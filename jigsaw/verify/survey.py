"""What is known of a puzzle's walls and locks, piece by piece and cut by cut."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from jigsaw.geometry.ragged import Bools, Floats, Ints
from jigsaw.geometry.vectors import length
from jigsaw.puzzle import Puzzle
from jigsaw.verify.report import Limits
from jigsaw.verify.walls import thinnest_walls

_CHUNK = 768
_FEW = 12


@dataclass(frozen=True, eq=False)
class Survey:
    puzzle: Puzzle
    walls: Floats  # for each piece, a width between cut lines that none of its walls is under
    locked: Bools  # cuts already proven to lock; others may lock too

    def select(self, pieces: Ints) -> Survey:
        part = self.puzzle.select(pieces)
        return Survey(part, self.walls[pieces], self.locked[np.searchsorted(self.puzzle.edge_key, part.edge_key)])

    def thinnest(self) -> float:
        """The narrowest wall between cut lines. Pieces whose rough bound leaves it possible are measured closely."""
        order = np.argsort(self.walls, kind="stable")
        thinnest = _closely(self.puzzle.select(np.sort(order[:_FEW])))
        # Where very many are about as thin, they are copies or at a floor, and a sample stands for them.
        rest = order[_FEW : _FEW + 200 + len(order) // 20]
        rest = np.sort(rest[self.walls[rest] < min(thinnest, self.walls.max())])
        for start in range(0, len(rest), 128):
            thinnest = min(thinnest, _closely(self.puzzle.select(rest[start : start + 128]), thinnest))
        return thinnest


def search_reach(puzzle: Puzzle, limits: Limits) -> float:
    """How far to look for walls: the least allowed, or the thinnest of a few pieces if that is more."""
    few = np.arange(0, len(puzzle), max(len(puzzle) // _FEW, 1))
    return max(limits.width, _closely(puzzle.select(few)))


def _closely(pieces: Puzzle, under: float | None = None) -> float:
    chords = length(pieces.curves.stops - pieces.curves.starts)
    side = float(np.sqrt(np.mean(chords * chords))) or max(pieces.size)
    # Rounded coarsely, so that any sample of a board's pieces is flattened alike.
    tolerance = 10.0 ** round(math.log10(side)) / 2000
    for reach in (under,) if under else (side / 5, side, 1.5 * max(pieces.size)):
        thinnest = float(thinnest_walls(pieces, reach, tolerance).min())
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
