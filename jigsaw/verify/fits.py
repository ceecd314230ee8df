"""False fits: pairs of joints within a Hausdorff distance of each other after the best shift and turn.

Each joint is resampled at even steps and laid in a standard pose. One matrix product then gives the mean squared
distance between corresponding points for all pairs of about the same chord, and only the pairs for which that is
small are measured by `jigsaw.verify.alignment`.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from jigsaw.geometry import ragged
from jigsaw.geometry.chance import mix
from jigsaw.geometry.curves import Curves
from jigsaw.geometry.ragged import Bools, Floats, Ints
from jigsaw.geometry.vectors import length, turned, unit
from jigsaw.verify.alignment import COARSE, SAMPLES, Points, can_be_aligned, may_be_aligned, outline_of

MOST_MEASURED = 4_000_000
"""Past this many near pairs, which take some seconds, false fits are not counted."""

FLATTENING = 1 / 40
"""Of the fit tolerance: how far the polygons that are compared may stray from their curves."""

# The first look at a pair finds a tab nearer than it is, and a gentle line just as near. So these shares of the
# tolerance serve for joints that turn by over and under so many radians.
_WINDING_SHARE, _GENTLE_SHARE, _GENTLE_TURNING = 0.96, 1.03, 6.0

_MOST_STEPS = 64
_BLOCK = 256
_PAIRS_AT_ONCE = 4096

# Points at equal shares of two curves' lengths slip along them, by up to the tolerance for each radian that they turn.
# A pair is measured if its root mean square distance is under this many tolerances, plus so many for each radian.
_NEAR, _NEAR_PER_RADIAN = 1.0, 0.09


def aligned(curves: Curves) -> Curves:
    """Each chain with the middle of its chord at the origin and its chord along +x."""
    chord = curves.stops - curves.starts
    heading = np.where((length(chord) > 0)[:, None], unit(chord), [1.0, 0.0]) * [1, -1]
    middle, heading = (np.repeat(a, curves.counts, axis=0)[:, None] for a in (curves.starts + chord / 2, heading))
    return Curves(turned(curves.cubics - middle, heading), curves.offsets)


@dataclass(frozen=True, eq=False)
class Shapes:
    """Joints as evenly spaced complex points, each centered on the origin and running toward +x."""

    points: Points  # (n, SAMPLES)
    turning: Floats  # the sum of each joint's turns to either side, in radians

    @staticmethod
    def of(curves: Curves, error: float) -> Shapes:
        """The points stray from the curves by about `error` mm."""
        parts = [_sampled(curves.span(at, at + 4096), error) for at in range(0, len(curves), 4096)]
        points = np.concatenate([np.empty((0, SAMPLES), dtype=np.complex64), *parts])
        steps = np.diff(points[:, ::3], axis=1)
        return Shapes(points, np.abs(np.angle(steps[:, 1:] * steps[:, :-1].conj())).sum(axis=1))

    def __len__(self) -> int:
        return len(self.points)

    def take(self, rows: Ints) -> Shapes:
        return Shapes(self.points[rows], self.turning[rows])

    def put(self, rows: Ints, others: Shapes) -> None:
        """Overwrite these shapes with `others`."""
        self.points[rows], self.turning[rows] = others.points, others.turning


def _sampled(curves: Curves, error: float) -> Points:
    lines = curves.flatten(np.minimum(curves.steps_within(error), _MOST_STEPS), by_curvature=True)
    walked = np.cumulative_sum(length(np.diff(lines.points, axis=0)), include_initial=True)
    first, last = walked[lines.offsets[:-1], None], walked[lines.offsets[1:] - 1, None]
    # The jump from one chain to the next may have no length, so the samples keep just inside each chain.
    stops = first + np.linspace(1e-6, 1 - 1e-6, SAMPLES) * (last - first)
    points = np.interp(stops, walked, lines.points[:, 0] + 1j * lines.points[:, 1])
    points = (points - points[:, COARSE].mean(axis=1, keepdims=True)).astype(np.complex64)
    heading = (points[:, COARSE] * np.linspace(-1, 1, SAMPLES, dtype=np.float32)[COARSE]).sum(axis=1, keepdims=True)
    return np.asarray(points * np.exp(-1j * np.angle(heading)), dtype=np.complex64)


def near_pairs(a: Shapes, b: Shapes, tolerance: float) -> Iterator[tuple[Ints, Ints, Bools]]:
    """Batches of (i, j, turned) that include every pair that fits. If `a` is `b`, each comes one way only."""
    chord_a, chord_b = (np.abs(shapes.points[:, -1] - shapes.points[:, 0]) for shapes in (a, b))
    order_a, order_b = np.argsort(chord_a, kind="stable"), np.argsort(chord_b, kind="stable")
    chord_a, chord_b = chord_a[order_a], chord_b[order_b]
    coarse_a, coarse_b = a.points[:, COARSE][order_a], b.points[:, COARSE][order_b]
    limit = coarse_a.shape[1] * np.square(tolerance * (_NEAR + _NEAR_PER_RADIAN * a.turning[order_a]))
    # |p - q|² < limit is the same as 2 p·q + (limit - |p|²) - |q|² > 0, which is one dot product.
    ways = np.ascontiguousarray(np.stack([coarse_a, -coarse_a[:, ::-1]], axis=1)).view(np.float32)
    slack = np.broadcast_to((limit - np.square(ways[:, 0]).sum(axis=1))[:, None, None], (len(a), 2, 1))
    rows = np.concatenate([2 * ways, slack, np.ones_like(slack)], axis=2).astype(np.float32)
    flat_b = np.ascontiguousarray(coarse_b).view(np.float32)
    columns = np.column_stack([flat_b, np.ones(len(b)), -np.square(flat_b).sum(axis=1)]).astype(np.float32)
    for start in range(0, len(a), _BLOCK):
        stop = min(start + _BLOCK, len(a))
        # The ends of two joints that fit are each within the tolerance, so their chords are within twice that.
        low = start if a is b else int(np.searchsorted(chord_b, chord_a[start] - 2 * tolerance))
        high = int(np.searchsorted(chord_b, chord_a[stop - 1] + 2 * tolerance, side="right"))
        near = np.flatnonzero(rows[start:stop].reshape(2 * (stop - start), -1) @ columns[low:high].T > 0)
        way, j = np.divmod(near, max(high - low, 1))
        i, j = start + (way >> 1), low + j
        kept = np.abs(chord_a[i] - chord_b[j]) <= 2 * tolerance
        if a is b:
            kept &= i < j
        yield order_a[i[kept]], order_b[j[kept]], way[kept] & 1 == 1


def suspects(a: Shapes, b: Shapes, tolerance: float) -> Iterator[tuple[Ints, Ints, Bools]]:
    """Batches of the `near_pairs` that a first look cannot tell apart."""
    outlines_b, forward = outline_of(b.points), outline_of(a.points)
    backward = forward[..., ::-1] * np.array([[-1], [1]], dtype=np.float32)
    outlines_a = np.stack([forward, backward], axis=1).reshape(-1, *forward.shape[1:])
    screened = tolerance * np.where(a.turning < _GENTLE_TURNING, _GENTLE_SHARE, _WINDING_SHARE)
    for i, j, half_turn in _in_batches(near_pairs(a, b, tolerance)):
        near = may_be_aligned(outlines_a[2 * i + half_turn], outlines_b[j], screened[i])
        yield i[near], j[near], half_turn[near]


def matches(a: Shapes, b: Shapes, tolerance: float) -> Iterator[tuple[Ints, Ints, Bools]]:
    """Batches of (i, j, turned): a's shape i fits b's shape j, turned half round or not.

    If `a` is `b`, each pair comes one way only, with i < j. A symmetric pair comes both turned and not.
    """
    for i, j, half_turn in suspects(a, b, tolerance):
        laid = a.points[i]
        laid[half_turn] = -laid[half_turn, ::-1]
        close = can_be_aligned(laid, b.points[j], tolerance)
        i, j = (np.minimum(i, j), np.maximum(i, j)) if a is b else (i, j)
        yield i[close], j[close], half_turn[close]


def _in_batches(pairs: Iterator[tuple[Ints, Ints, Bools]]) -> Iterator[tuple[Ints, Ints, Bools]]:
    """The same pairs, in batches large enough to be worth their overhead and small enough for the cache."""
    waiting = np.empty((3, 0), dtype=np.int64)
    for batch in pairs:
        waiting = np.concatenate([waiting, np.stack(batch)], axis=1)
        while waiting.shape[1] >= _PAIRS_AT_ONCE:
            (i, j, half_turn), waiting = waiting[:, :_PAIRS_AT_ONCE], waiting[:, _PAIRS_AT_ONCE:]
            yield i, j, half_turn == 1
    if waiting.size:
        yield waiting[0], waiting[1], waiting[2] == 1


def fitting_pairs(a: Shapes, b: Shapes, tolerance: float) -> Ints:
    """The distinct (i, j) pairs that fit either way round, shaped (n, 2)."""
    codes = [i * len(b) + j for i, j, _ in matches(a, b, tolerance)]
    return np.stack(np.divmod(ragged.distinct(np.concatenate([np.empty(0, dtype=np.int64), *codes])), len(b)), axis=1)


def fitting_pairs_with(shapes: Shapes, rows: Ints, tolerance: float) -> Ints:
    """The `fitting_pairs` among the shapes that include one of these rows."""
    is_chosen = ragged.marked(len(shapes), rows)
    if 2 * len(rows) > len(shapes):
        pairs = fitting_pairs(shapes, shapes, tolerance)
        return pairs[is_chosen[pairs].any(axis=1)]
    one, other = fitting_pairs(shapes.take(rows), shapes, tolerance).T
    return np.asarray(np.stack([rows[one], other], axis=1)[(rows[one] < other) | ~is_chosen[other]])


def pairs_to_measure(shapes: Shapes, tolerance: float) -> float:
    """About how many pairs `matches` would have to measure, judged from a sample of the shapes."""
    sample = shapes.take(np.arange(0, len(shapes), len(shapes) // 64 + 1))
    near = sum(len(i) for i, _, _ in near_pairs(sample, shapes, tolerance))
    return (near / max(len(sample), 1) - 1) * len(shapes) / 2


def count_false_fits(
    joints: Curves, tolerance: float, most: int = MOST_MEASURED, distinct: Bools | None = None
) -> tuple[int | None, Ints]:
    """The number of false fits, and the joints that are part of one. None if over `most` need measuring.

    Joints that are known to be `distinct` are not compared with each other.
    """
    if not len(joints):
        return 0, np.empty(0, dtype=np.int64)
    # A pair at the very limit must come out the same whichever way its cuts are stored.
    chords = joints.stops - joints.starts
    joints = joints.take(np.arange(len(joints)), np.where(chords[:, 0] == 0, chords[:, 1], chords[:, 0]) < 0)
    group, examples = _copies(aligned(joints), tolerance * FLATTENING)
    copies = np.bincount(group)
    shapes = Shapes.of(joints.take(examples), tolerance * FLATTENING)
    if len(shapes) ** 2 > most and pairs_to_measure(shapes, tolerance) > most:
        return None, np.arange(len(joints))
    doubtful = np.arange(len(shapes)) if distinct is None else ragged.distinct(group[~distinct])
    i, j = fitting_pairs_with(shapes, doubtful, tolerance).T
    involved = copies > 1
    involved[i] = involved[j] = True
    return int((copies[i] * copies[j]).sum() + (copies * (copies - 1) // 2).sum()), np.flatnonzero(involved[group])


def _copies(curves: Curves, pitch: float) -> tuple[Ints, Ints]:
    """Each curve's group of copies and one example of each group, so that a million identical joints are one shape."""
    cells = np.rint(curves.cubics / pitch).astype(np.int64).reshape(-1, 8)
    place = 8 * ragged.ranks(curves.offsets)[:, None] + np.arange(8)
    hashed = mix((cells + (place << 36)).view(np.uint64)).sum(axis=1, dtype=np.uint64)
    code = ragged.reduce(np.add, hashed, curves.offsets).view(np.int64) >> 1
    codes = ragged.distinct(code)
    group = np.searchsorted(codes, code)
    examples = np.empty(len(codes), dtype=np.int64)
    examples[group] = np.arange(len(group))
    return group, examples
