"""Cuts chained into long strokes, in cutting order, from windows that each hold only parts of them."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import BinaryIO, NamedTuple

import numpy as np

from jigsaw.arrange.placing import Size
from jigsaw.geometry import ragged
from jigsaw.geometry.curves import Curves
from jigsaw.geometry.ragged import Bools, Floats, Ints
from jigsaw.options import Output
from jigsaw.puzzle import VOID, Puzzle

Spell = Callable[[Curves, Ints], tuple[list[bytes], Ints]]
"""From cuts, and the offsets of runs of them, to each run's text after its first point and its count of points."""

PUZZLE_LAYERS = ("cuts", "voids", "border")

_BOUNDS_ERROR = 0.005  # mm
_BYTES_AT_ONCE = 1 << 19


@dataclass(frozen=True, eq=False)
class Runs:
    """Unbroken runs of cuts with consecutive keys, so that nothing from another window belongs inside one."""

    key: Ints
    layer: Ints  # into PUZZLE_LAYERS
    start: Floats
    stop: Floats
    points: Ints
    size: Ints  # of its text


class Strokes(NamedTuple):
    """Some strokes of one layer, in cutting order."""

    layer: str
    starts: Floats
    closed: Bools
    points: Ints  # after the first
    texts: list[bytes]  # of those points


@dataclass(frozen=True, eq=False)
class Contents:
    """What a writer must know of a sheet before its first stroke."""

    size: Size
    layers: list[str]  # those in use, in order
    bounds: Floats  # the least and greatest (x, y) of the strokes, for a format that `states_bounds`


@dataclass(frozen=True)
class LineFormat:
    """A format that holds one sheet of strokes in layers."""

    speller: Callable[[Output, Size], Spell]
    write: Callable[[BinaryIO, Output, Contents, Iterable[Strokes]], None]
    bytes_a_piece: int
    states_bounds: bool = False  # if not, a stream spares itself the work of finding them


def bounds_of(curves: Curves) -> Floats:
    """The least and greatest (x, y), which are infinite if there are no curves."""
    points = curves.flatten_within(_BOUNDS_ERROR).points if len(curves) else np.empty((0, 2))
    return np.array([points.min(axis=0, initial=np.inf), points.max(axis=0, initial=-np.inf)])


def layer_of_cuts(sides: Ints) -> Ints:
    """For each cut's pair of sides, its place in PUZZLE_LAYERS."""
    other = np.minimum(*sides.T)
    return np.where(other >= 0, 0, np.where(other == VOID, 1, 2)).astype(np.int8)


def encode_runs(spell: Spell, puzzle: Puzzle) -> tuple[Runs, bytes]:
    edges = np.flatnonzero(puzzle.owned)
    key, ends = puzzle.edge_key[edges], puzzle.ends[edges]
    layer = layer_of_cuts(puzzle.sides[edges])
    joined = (np.diff(key) == 1) & (ends[1:, 0] == ends[:-1, 1]) & (layer[1:] == layer[:-1])
    offsets = np.flatnonzero(np.concatenate([[True], ~joined, [True]]))
    texts, points = [], []
    # A few thousand cubics at a time keeps the text's working arrays in the cache.
    step = max(6000 * len(puzzle.ends) // max(len(puzzle.curves.cubics), 1), 1)
    batches = ragged.distinct(np.append(np.searchsorted(offsets, np.arange(0, len(edges), step)), len(offsets) - 1))
    for low, high in pairwise(batches):
        text, count = spell(
            puzzle.curves.take(edges[offsets[low] : offsets[high]]), offsets[low : high + 1] - offsets[low]
        )
        texts += text
        points.append(count)
    first, last = offsets[:-1], offsets[1:] - 1
    start, stop = puzzle.nodes[ends[first, 0]], puzzle.nodes[ends[last, 1]]
    sizes = np.array([len(text) for text in texts])
    return Runs(key[first], layer[first], start, stop, np.concatenate(points), sizes), b"".join(texts)


class Spool:
    """Keeps the runs' text on disk until all have come, then gives it back as whole strokes."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._runs: list[Runs] = []

    def add(self, encoded: tuple[Runs, bytes]) -> None:
        self._runs.append(encoded[0])
        self._file.write(encoded[1])

    def layers(self) -> list[str]:
        return [name for n, name in enumerate(PUZZLE_LAYERS) if any((runs.layer == n).any() for runs in self._runs)]

    def strokes(self) -> Iterator[Strokes]:
        runs = Runs(*(np.concatenate(column) for column in zip(*(vars(r).values() for r in self._runs), strict=True)))
        self._runs.clear()
        order = np.lexsort((runs.key, runs.layer))
        position, size = ragged.offsets_of(runs.size)[order], runs.size[order]
        start, stop, layer = runs.start[order], runs.stop[order], runs.layer[order]
        joined = (start[1:] == stop[:-1]).all(axis=1) & (layer[1:] == layer[:-1])
        offsets = np.flatnonzero(np.concatenate([[True], ~joined, [True]]))
        closed = (start[offsets[:-1]] == stop[offsets[1:] - 1]).all(axis=1)
        points = ragged.reduce(np.add, runs.points[order], offsets)
        firsts = offsets[:-1]
        batch = ragged.offsets_of(size)[firsts] // _BYTES_AT_ONCE + layer[firsts]
        for low, high in pairwise([0, *np.flatnonzero(np.diff(batch)) + 1, len(batch)]):
            some, own = slice(low, high), slice(offsets[low], offsets[high])
            parts = list(map(self._read, position[own].tolist(), size[own].tolist()))
            texts = [b"".join(parts[a:b]) for a, b in pairwise((offsets[low : high + 1] - offsets[low]).tolist())]
            yield Strokes(PUZZLE_LAYERS[layer[own.start]], start[firsts[some]], closed[some], points[some], texts)

    def _read(self, position: int, size: int) -> bytes:
        self._file.seek(position)
        return self._file.read(size)
