"""Pairs of nearby points in many dimensions, by descending two k-d trees together.

scipy has such a tree, but importing it takes longer than making a whole puzzle.
"""

import functools
from collections.abc import Iterator

import numpy as np

from jigsaw.geometry.ragged import Bools, Floats, Ints

_PAIRS_AT_ONCE = 1 << 13
_FIRST_LEVEL = 4


class Tree:
    """A perfectly balanced tree: node i of a level has the children 2i and 2i + 1, and a leaf is a point."""

    def __init__(self, points: Floats) -> None:
        self.depth = max(len(points) - 1, 0).bit_length()
        values = np.full((points.shape[1], 1 << self.depth), np.nan, dtype=np.float32)
        values[:, : len(points)] = points.T
        self.order = np.arange(1 << self.depth)
        for level in range(self.depth):
            nodes = values.reshape(len(values), 1 << level, -1)
            sample = nodes[:, :, :: max(nodes.shape[2] // 16, 1)].transpose(2, 0, 1).copy()
            widest = np.nan_to_num(np.fmax.reduce(sample) - np.fmin.reduce(sample)).argmax(axis=0)
            halves = np.argsort(nodes[widest, np.arange(1 << level)], axis=1)
            index = (halves + np.arange(1 << level)[:, None] * nodes.shape[2]).ravel()
            values, self.order = values.take(index, axis=1), self.order[index]
        # A box is its lows and its negated highs, so that one comparison tests all its faces.
        self.boxes = [np.concatenate([values, -values]).T.copy()]
        for _ in range(self.depth):
            self.boxes.insert(0, np.fmin(self.boxes[0][0::2], self.boxes[0][1::2]))


def near_pairs(a: Tree, b: Tree, radius: float) -> Iterator[tuple[Ints, Ints]]:
    """Batches of (i, j) such that no coordinate of a's point i is over `radius` from b's point j."""
    limits = [np.float32(radius) - np.roll(box, box.shape[1] // 2, axis=1) for box in b.boxes]
    level_a, level_b = min(a.depth, _FIRST_LEVEL), min(b.depth, _FIRST_LEVEL)
    pending = [(level_a, level_b, *np.divmod(np.arange(1 << (level_a + level_b)), 1 << level_b))]
    while pending:
        level_a, level_b, i, j = pending.pop()
        meet = np.flatnonzero(_all(a.boxes[level_a].take(i, axis=0) <= limits[level_b].take(j, axis=0)))
        i, j = i[meet], j[meet]
        down_a, down_b = level_a < a.depth, level_b < b.depth
        if not (down_a or down_b):
            yield a.order[i], b.order[j]
            continue
        if down_a:
            i, j = np.concatenate([2 * i, 2 * i + 1]), np.concatenate([j, j])
        if down_b:
            i, j = np.concatenate([i, i]), np.concatenate([2 * j, 2 * j + 1])
        for start in range(0, len(i), _PAIRS_AT_ONCE):
            part = slice(start, start + _PAIRS_AT_ONCE)
            pending.append((level_a + down_a, level_b + down_b, i[part], j[part]))


def _all(rows: Bools) -> Bools:
    """`rows.all(axis=1)`, eight columns at a time where they divide so."""
    if rows.shape[1] % 8:
        return np.asarray(rows.all(axis=1))
    return np.asarray(functools.reduce(np.bitwise_and, rows.view(np.uint64).T) == 0x0101010101010101)
