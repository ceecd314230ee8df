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
from jigsaw.verify.walls import find_pinches, thinnest_walls

_CHUNK = 768
_FEW = 8
_BATCH = 32


@dataclass(frozen=True, eq=False)
class Survey:
    puzzle: Puzzle
    walls: Floats  # for each piece, a width between cut lines that none of its walls is under
    locked: Bools  # cuts already proven to lock; others may lock too
    directions: Ints | None = None  # the cuts' `tab_directions`, if they are known

    def select(self, pieces: Ints) -> Survey:
        part = self.puzzle.select(pieces)
        edges = np.searchsorted(self.puzzle.edge_key, part.edge_key)
        directions = None if self.directions is None else self.directions[edges]
        return Survey(part, self.walls[pieces], self.locked[edges], directions)

    def thinnest(self) -> float:
        """The narrowest wall between cut lines. Bounds are tightened for as long as they leave a narrower one open."""
        walls = self.walls.copy()
        count = min(len(walls) // 60 + _FEW, len(walls))
        likely = np.sort(np.argpartition(walls, count - 1)[:count])
        self._tighten(walls, likely, 1.25 * float(walls[likely].max()))
        few = likely[np.sort(np.argsort(walls[likely], kind="stable")[:_FEW])]
        thinnest = _closely(self.puzzle.select(few))
        walls[few] = thinnest
        if np.count_nonzero(walls < thinnest) > _BATCH:
            self._tighten(walls, np.flatnonzero(walls < thinnest), thinnest)
        # Where very many are about as thin, they are copies or at a floor, and a sample stands for them.
        rest = np.flatnonzero(walls < thinnest)
        rest = rest[np.argsort(walls[rest], kind="stable")[: 200 + len(walls) // 20]]
        while len(rest):
            thinnest = min(thinnest, _closely(self.puzzle.select(np.sort(rest[:_BATCH])), thinnest))
            rest = rest[_BATCH:][walls[rest[_BATCH:]] < thinnest]
        return thinnest

    def _tighten(self, walls: Floats, chosen: Ints, reach: float) -> None:
        for pieces, _, part in chunks(self.puzzle, chosen):
            found = find_pinches(part, part.flatten_cuts(), reach).narrowest(len(part), reach)
            walls[pieces] = np.maximum(walls[pieces], found)


def search_reach(puzzle: Puzzle, limits: Limits) -> float:
    """How far to look for walls: the least allowed, or the thinnest of a few pieces if that is more."""
    few = np.arange(0, len(puzzle), max(len(puzzle) // _FEW, 1))
    return max(limits.width, _closely(puzzle.select(few)))


def _closely(pieces: Puzzle, under: float | None = None) -> float:
    chords = length(pieces.curves.stops - pieces.curves.starts)
    side = float(np.sqrt(np.mean(chords * chords))) or max(pieces.size)
    # Rounded coarsely, so that any sample of a board's pieces is flattened alike.
    tolerance = 10.0 ** round(math.log10(side)) / 1200
    for reach in (under,) if under else (side / 5, side, 1.5 * max(pieces.size)):
        thinnest = float(thinnest_walls(pieces, reach, tolerance).min())
        if thinnest < reach:
            break
    return thinnest


def chunks(puzzle: Puzzle, chosen: Ints | None = None) -> Iterator[tuple[Ints, Ints, Puzzle]]:
    """Runs of the chosen pieces that fit the processor's cache: their positions, their cuts', and themselves."""
    chosen = np.arange(len(puzzle)) if chosen is None else chosen
    for pieces in np.array_split(chosen, -(-len(chosen) // _CHUNK)) if len(chosen) else ():
        part = puzzle.select(pieces)
        yield pieces, np.searchsorted(puzzle.edge_key, part.edge_key), part
