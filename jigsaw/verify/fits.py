"""False fits: pairs of joints within a Hausdorff distance of each other once their chords are aligned.

A joint's distance from a fixed probe point changes by no more than the Hausdorff distance when the joint is
swapped for another. So joints that fit are near each other in the space of probe distances, where a tree
finds them without comparing all pairs. Only those are measured exactly.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from jigsaw.geometry import ragged
from jigsaw.geometry.chance import mix
from jigsaw.geometry.curves import Curves
from jigsaw.geometry.nearby import Tree, near_pairs
from jigsaw.geometry.ragged import Floats, Ints
from jigsaw.geometry.vectors import length, squared_gap, turned, unit

# In chord lengths, on the side of the tab. Each has its opposite, so a half turn only swaps the two halves.
_HALF = np.array([[-0.8, 0], [-0.4, 0.5], [0, 0.7], [0.4, 0.5], [-0.3, 0.17], [0.3, 0.17], [0, 0.14], [0.12, 0.3]])
_PROBES = np.concatenate([_HALF, -_HALF])
_MOST_STEPS = 64
_BAND = 2


def aligned(curves: Curves) -> Curves:
    """Each chain with the middle of its chord at the origin and its chord along +x."""
    chord = curves.stops - curves.starts
    heading = np.where((length(chord) > 0)[:, None], unit(chord), [1.0, 0.0]) * [1, -1]
    middle, heading = (np.repeat(a, curves.counts, axis=0)[:, None] for a in (curves.starts + chord / 2, heading))
    return Curves(turned(curves.cubics - middle, heading), curves.offsets)


@dataclass(frozen=True, eq=False)
class Shapes:
    """Joints in their aligned position, flattened."""

    points: Floats  # (2, M)
    offsets: Ints
    probed: Floats  # (n, probes)

    @staticmethod
    def of(curves: Curves, scale: float, error: float) -> Shapes:
        """`scale` is a usual chord length, the same for all shapes that are to be compared."""
        curves = aligned(curves)
        lines = curves.flatten(np.minimum(curves.steps_within(error), _MOST_STEPS), by_curvature=True)
        points = lines.points.T.astype(np.float32, order="C")
        probes = (scale * _PROBES).astype(np.float32)
        probed = np.empty((len(curves), len(probes)), dtype=np.float32)
        for rows, width in ragged.batches(np.diff(lines.offsets), 1 << 12):
            x, y = points.take(ragged.padded(lines.offsets, rows, width), axis=1)
            probed[rows] = np.sqrt(_squared_distances(probes[:, :1], probes[:, 1:], x, y)).T
        return Shapes(points, lines.offsets, probed)

    def __len__(self) -> int:
        return len(self.probed)

    def joined(self, other: Shapes) -> Shapes:
        offsets = np.concatenate([self.offsets, other.offsets[1:] + self.offsets[-1]])
        return Shapes(np.hstack([self.points, other.points]), offsets, np.vstack([self.probed, other.probed]))

    @cached_property
    def tree(self) -> Tree:
        return Tree(self.probed)

    @cached_property
    def both_ways(self) -> Tree:
        return Tree(np.concatenate([self.probed, np.roll(self.probed, len(_HALF), axis=1)]))


def matches(
    a: Shapes, b: Shapes, tolerance: float, wanted: Callable[[Ints, Ints], ragged.Bools] | None = None
) -> Iterator[tuple[Ints, Ints, ragged.Bools]]:
    """Batches of (i, j, turned): a's shape i fits b's shape j, turned half round or not.

    If `a` is `b`, each pair comes one way only, with i < j. A symmetric pair comes both turned and not.
    `wanted` can drop pairs that no longer matter before they are measured.
    """
    if not len(a) or not len(b):
        return
    for way, j in near_pairs(a.both_ways, b.tree, tolerance + 1e-4):
        turn, i = np.divmod(way, len(a))
        kept = ((i < j) | (a is not b)) & (wanted(i, j) if wanted else True)
        i, j, turn = i[kept], j[kept], turn[kept]
        close = _within(a, i, b, j, turn == 1, tolerance)
        yield i[close], j[close], turn[close] == 1


def crowding(shapes: Shapes, tolerance: float) -> float:
    """How many others a shape would have to be measured against, on average over a small sample."""
    sample = shapes.probed[:: max(len(shapes) // 8, 1)]
    probed = np.ascontiguousarray(shapes.probed.T)
    ways = np.concatenate([sample, np.roll(sample, len(_HALF), axis=1)])
    near = sum(np.count_nonzero(np.abs(probed - way[:, None]).max(axis=0) <= tolerance) for way in ways)
    return float(near / len(sample) - 1)


def count_false_fits(joints: Curves, tolerance: float, most: int = 20_000_000) -> tuple[int | None, Ints]:
    """The number of false fits, and the joints that are part of one. None if over `most` need measuring.

    Joints are compared as polygons, so some pairs that are right at the tolerance go uncounted.
    """
    if not len(joints):
        return 0, np.empty(0, dtype=np.int64)
    kind, examples = _kinds(aligned(joints), tolerance / 16)
    copies = np.bincount(kind)
    shapes = Shapes.of(joints.take(examples), float(length(joints.stops - joints.starts).mean()), tolerance / 6)
    if crowding(shapes, tolerance) * len(shapes) / 2 > most:
        return None, np.arange(len(joints))
    found = [np.empty(0, dtype=np.int64)]
    for i, j, _ in matches(shapes, shapes, tolerance):
        found.append(i * len(shapes) + j)
    i, j = np.divmod(ragged.distinct(np.concatenate(found)), len(shapes))
    involved = copies > 1
    involved[i] = involved[j] = True
    return int((copies[i] * copies[j]).sum() + (copies * (copies - 1) // 2).sum()), np.flatnonzero(involved[kind])


def _kinds(curves: Curves, pitch: float) -> tuple[Ints, Ints]:
    """Groups of copies, so that a million identical joints are one shape: each one's group, and examples."""
    cells = np.rint(curves.cubics / pitch).astype(np.int64).reshape(-1, 8)
    place = 8 * ragged.ranks(curves.offsets)[:, None] + np.arange(8)
    hashed = mix((cells + (place << 36)).view(np.uint64)).sum(axis=1, dtype=np.uint64)
    code = ragged.reduce(np.add, hashed, curves.offsets).view(np.int64) >> 1
    codes = ragged.distinct(code)
    kind = np.searchsorted(codes, code)
    examples = np.empty(len(codes), dtype=np.int64)
    examples[kind] = np.arange(len(kind))
    return kind, examples


def _within(a: Shapes, i: Ints, b: Shapes, j: Ints, turn: ragged.Bools, tolerance: float) -> ragged.Bools:
    """Whether each pair's Hausdorff distance, from the points of each to the segments of the other, is small."""
    result = np.zeros(len(i), dtype=bool)
    counts = np.maximum(a.offsets[i + 1] - a.offsets[i], b.offsets[j + 1] - b.offsets[j])
    for rows, width in ragged.batches(-(-counts // 16) * 16, 1 << 14):
        share = np.arange(width)[:, None] / (width - 1)
        p = _spread(a, i[rows], share)
        q = _spread(b, j[rows], np.abs(turn[rows] - share)) * (1 - 2 * turn[rows]).astype(np.float32)
        close = _covered(p, q, tolerance)
        result[rows[close]] = _covered(q[..., close], p[..., close], tolerance)
    return result


def _spread(shapes: Shapes, rows: Ints, share: Floats) -> Floats:
    """(2, width, n): all the points of each shape, with some repeated to fill the width evenly."""
    first, last = shapes.offsets[rows], shapes.offsets[rows + 1] - 1
    return shapes.points.take(first + np.rint(share * (last - first)).astype(np.int64), axis=1)


def _covered(p: Floats, q: Floats, tolerance: float) -> ragged.Bools:
    """Whether all points of each p are near its q. Most are settled by the segments that are level with them."""
    width, count = p.shape[1:]
    window = q[:, np.minimum(np.maximum(np.arange(-_BAND, width + _BAND), 0), width - 1)]
    step = window[:, 1:] - window[:, :-1]
    excess = np.full(p.shape[1:], np.inf, dtype=np.float32)
    for shift in range(2 * _BAND):
        x, y = p - window[:, shift : shift + width]
        np.minimum(excess, squared_gap(x, y, *step[:, shift : shift + width]), out=excess)
    result, pairs = np.zeros(count, dtype=bool), np.arange(count)
    while len(pairs):
        worst = excess[:, pairs].argmax(axis=0)
        settled = excess[worst, pairs] <= tolerance**2
        result[pairs[settled]] = True
        worst, pairs = worst[~settled], pairs[~settled]
        excess[worst, pairs] = _squared_distances(*p[:, worst, pairs][:, None], *q[..., pairs])[0]
        pairs = pairs[excess[worst, pairs] <= tolerance**2]
    return result


def _squared_distances(px: Floats, py: Floats, x: Floats, y: Floats) -> Floats:
    """From (k, n) points to the n polylines of (width, n) coordinates."""
    x0, y0 = x[:-1], y[:-1]
    return np.asarray(squared_gap(px[:, None] - x0, py[:, None] - y0, x[1:] - x0, y[1:] - y0).min(axis=1))
