"""Cuts chained into long strokes, in cutting order, from windows that each hold only parts of them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import BinaryIO

import numpy as np

from jigsaw.geometry import ragged
from jigsaw.geometry.curves import Curves
from jigsaw.geometry.ragged import Floats, Ints
from jigsaw.puzzle import Puzzle

Spell = Callable[[Curves, Ints], tuple[list[bytes], Ints]]
"""From cuts, and the offsets of runs of them, to each run's text after its first point and its count of points."""


@dataclass(frozen=True, eq=False)
class Runs:
    """Unbroken runs of cuts with consecutive keys, so that nothing from another window belongs inside one."""

    key: Ints
    is_border: ragged.Bools
    start: Floats
    stop: Floats
    points: Ints
    size: Ints  # of its text


@dataclass(frozen=True)
class Stroke:
    is_border: bool
    start: tuple[float, float]
    closed: bool
    points: int  # after the first
    text: Iterator[bytes]


def encode_runs(spell: Spell, puzzle: Puzzle) -> tuple[Runs, bytes]:
    edges = np.flatnonzero(puzzle.owned)
    key, ends = puzzle.edge_key[edges], puzzle.ends[edges]
    is_border = np.minimum(*puzzle.sides[edges].T) < 0
    joined = (np.diff(key) == 1) & (ends[1:, 0] == ends[:-1, 1]) & (is_border[1:] == is_border[:-1])
    offsets = np.flatnonzero(np.concatenate([[True], ~joined, [True]]))
    texts, points = [], []
    # A few thousand cuts at a time keeps the text's working arrays small.
    batches = ragged.distinct(np.append(np.searchsorted(offsets, np.arange(0, len(edges), 2048)), len(offsets) - 1))
    for low, high in pairwise(batches):
        text, count = spell(
            puzzle.curves.take(edges[offsets[low] : offsets[high]]), offsets[low : high + 1] - offsets[low]
        )
        texts += text
        points.append(count)
    first, last = offsets[:-1], offsets[1:] - 1
    start, stop = puzzle.nodes[ends[first, 0]], puzzle.nodes[ends[last, 1]]
    sizes = np.array([len(text) for text in texts])
    return Runs(key[first], is_border[first], start, stop, np.concatenate(points), sizes), b"".join(texts)


class Spool:
    """Keeps the runs' text on disk until all have come, then gives it back stroke by stroke."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._runs: list[Runs] = []

    def add(self, encoded: tuple[Runs, bytes]) -> None:
        self._runs.append(encoded[0])
        self._file.write(encoded[1])

    def strokes(self) -> Iterator[Stroke]:
        runs = Runs(*(np.concatenate(column) for column in zip(*(vars(r).values() for r in self._runs), strict=True)))
        self._runs.clear()
        order = np.argsort(runs.key)
        position, size = ragged.offsets_of(runs.size)[order], runs.size[order]
        start, stop, is_border = runs.start[order], runs.stop[order], runs.is_border[order]
        joined = (start[1:] == stop[:-1]).all(axis=1) & (is_border[1:] == is_border[:-1])
        offsets = np.flatnonzero(np.concatenate([[True], ~joined, [True]]))
        closed = (start[offsets[:-1]] == stop[offsets[1:] - 1]).all(axis=1)
        points = ragged.reduce(np.add, runs.points[order], offsets)
        for number, (first, last) in enumerate(pairwise(offsets)):
            text = map(self._read, position[first:last].tolist(), size[first:last].tolist())
            x, y = start[first].tolist()
            yield Stroke(bool(is_border[first]), (x, y), bool(closed[number]), int(points[number]), text)

    def _read(self, position: int, size: int) -> bytes:
        self._file.seek(position)
        return self._file.read(size)
