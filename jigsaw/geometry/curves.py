"""Chains of cubic Béziers. A line is a cubic too. Curves stay exact until a caller asks for points."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from jigsaw.geometry import ragged
from jigsaw.geometry.ragged import Bools, Floats, Ints
from jigsaw.geometry.vectors import cross, dot, length, unit

RESOLUTION = 0.001
"""Cuts lie on a grid of this pitch, in mm, so that files hold exactly the curves that were checked."""

_GAUSS_NODES = 0.5 + 0.5 * np.array([-0.9061798459, -0.5384693101, 0.0, 0.5384693101, 0.9061798459])
_GAUSS_WEIGHTS = 0.5 * np.array([0.2369268851, 0.4786286705, 0.5688888888, 0.4786286705, 0.2369268851])


def snap(coordinates: Floats) -> Floats:
    """Rounded to RESOLUTION."""
    return np.rint(coordinates * 1000) / 1000 + 0.0


def lines(starts: Floats, stops: Floats) -> Floats:
    """Straight cubics, (..., 4, 2)."""
    third = (stops - starts) / 3
    return np.stack([starts, starts + third, stops - third, stops], axis=-2)


def split(cubics: Floats, t: Floats | float) -> tuple[Floats, Floats]:
    """The parts of each cubic before and after its parameter t."""
    t = np.asarray(t)[..., None, None]
    stages = [cubics]
    for _ in range(3):
        last = stages[-1]
        stages.append(last[..., :-1, :] + t * (last[..., 1:, :] - last[..., :-1, :]))
    before = np.stack([stage[..., 0, :] for stage in stages], axis=-2)
    return before, np.stack([stage[..., -1, :] for stage in stages[::-1]], axis=-2)


def leaving(cubics: Floats) -> Floats:
    """The unit tangent at each cubic's start, also where a handle has no length."""
    tangent = cubics[..., 3, :] - cubics[..., 0, :]
    for control in (2, 1):
        handle = cubics[..., control, :] - cubics[..., 0, :]
        tangent = np.where((length(handle) > 2 * RESOLUTION)[..., None], handle, tangent)
    return unit(tangent)


def arriving(cubics: Floats) -> Floats:
    """The unit tangent at each cubic's end."""
    return -leaving(cubics[..., ::-1, :])


@dataclass(frozen=True, eq=False)
class Polylines:
    """Open chains of points, both ends included."""

    points: Floats  # (M, 2)
    offsets: Ints
    error: Floats  # (M,) how far the true curve may stray from the segment that starts at each point

    def __len__(self) -> int:
        return len(self.offsets) - 1


@dataclass(frozen=True, eq=False)
class Curves:
    """Chain i is cubics[offsets[i]:offsets[i+1]]; each cubic starts where the one before it ends."""

    cubics: Floats  # (S, 4, 2)
    offsets: Ints

    @staticmethod
    def of(chains: Sequence[Floats]) -> Curves:
        """From one (n, 4, 2) array a chain."""
        cubics = np.concatenate([np.empty((0, 4, 2)), *chains])
        return Curves(cubics, ragged.offsets_of([len(chain) for chain in chains]))

    @staticmethod
    def regular(chains: Floats) -> Curves:
        """From an (E, n, 4, 2) array of chains of equal length."""
        return Curves(chains.reshape(-1, 4, 2), np.arange(len(chains) + 1) * chains.shape[1])

    @staticmethod
    def concatenate(parts: Sequence[Curves]) -> Curves:
        counts = np.concatenate([part.counts for part in parts])
        return Curves(np.concatenate([part.cubics for part in parts]), ragged.offsets_of(counts))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, chain: int) -> Floats:
        return self.cubics[self.offsets[chain] : self.offsets[chain + 1]]

    @property
    def counts(self) -> Ints:
        return np.diff(self.offsets)

    @property
    def starts(self) -> Floats:
        return self.cubics[self.offsets[:-1], 0]

    @property
    def stops(self) -> Floats:
        return self.cubics[self.offsets[1:] - 1, 3]

    def take(self, chains: Ints, backwards: Bools | None = None) -> Curves:
        """The chosen chains, reversed where `backwards`."""
        first, counts = self.offsets[chains], self.offsets[chains + 1] - self.offsets[chains]
        if backwards is None:
            index, offsets = ragged.runs(first, counts)
            return Curves(self.cubics.take(index, axis=0), offsets)
        index, offsets = ragged.runs(4 * first + backwards * (4 * counts - 1), 4 * counts, backwards)
        return Curves(self.cubics.reshape(-1, 2).take(index, axis=0).reshape(-1, 4, 2), offsets // 4)

    def replaced(self, chains: Ints, others: Curves) -> Curves:
        """With the chosen chains swapped for `others`."""
        order = np.arange(len(self))
        order[chains] = len(self) + np.arange(len(others))
        return Curves.concatenate([self, others]).take(order)

    @cached_property
    def _powers(self) -> Floats:
        """(4, 2, S): each cubic as a + b t + c t² + d t³."""
        p0, p1, p2, p3 = np.ascontiguousarray(self.cubics.transpose(1, 2, 0))
        first, second = p1 - p0, p2 - p1
        return np.stack([p0, 3 * first, 3 * (second - first), p3 - p0 - 3 * second])

    @cached_property
    def straight(self) -> Bools:
        """For each cubic, whether it is a line."""
        _, b, c, d = self._powers
        chord = (b + c + d).T
        squared = dot(chord, chord)
        allowed = 4.5 * RESOLUTION * np.sqrt(squared)
        result = squared > 0
        for handle in (b.T, (b + 2 * c + 3 * d).T):
            along = dot(handle, chord)
            result &= (np.abs(cross(handle, chord)) <= allowed) & (along >= 0) & (along <= 3 * squared)
        return result

    def lengths(self) -> Floats:
        """Of each chain, within about a thousandth."""
        return ragged.reduce(np.add, self.cubic_lengths(), self.offsets)

    def cubic_lengths(self) -> Floats:
        _, b, c, d = self._powers
        total = np.zeros(len(self.cubics))
        for t, weight in zip(_GAUSS_NODES, _GAUSS_WEIGHTS, strict=True):
            x, y = b + t * (2 * c + 3 * t * d)
            total += weight * np.sqrt(x * x + y * y)
        return total

    def steps_within(self, tolerance: float) -> Ints:
        """For each cubic, about how many equal steps keep its chords within `tolerance` mm of it."""
        _, b, c, d = self._powers.astype(np.float32)[:, :, None]
        step = np.float32(1 / 8)
        error = _chord_error(b, c, d, np.arange(8, dtype=np.float32)[:, None] * step, step).max(axis=0)
        steps = np.ceil(8.3 * np.sqrt(error / np.float32(tolerance))).astype(np.int64)
        return np.where(self.straight, 1, np.maximum(steps, 2))

    def flatten(self, steps: Ints) -> Polylines:
        """Points at `steps` equal parameter steps along each cubic. Chain ends are exact."""
        closing = self.offsets[1:] - 1
        counts = steps.copy()
        counts[closing] += 1
        cubic_offsets = ragged.offsets_of(counts)
        step = np.repeat(1 / steps, counts)
        t = ragged.ranks(cubic_offsets) * step
        a, b, c, d = np.repeat(self._powers, counts, axis=2)
        points = np.empty((len(t), 2))
        for axis in (0, 1):
            points[:, axis] = a[axis] + t * (b[axis] + t * (c[axis] + t * d[axis]))
        offsets = cubic_offsets[self.offsets]
        points[offsets[1:] - 1] = self.stops
        error = _chord_error(*(array.astype(np.float32) for array in (b, c, d, t, step)))
        return Polylines(points, offsets, error)

    def flatten_within(self, tolerance: float) -> Polylines:
        """Points whose chords are all within `tolerance` mm of the curves."""
        steps = self.steps_within(tolerance)
        while True:
            lines = self.flatten(steps)
            rough = lines.error > tolerance
            rough[lines.offsets[1:] - 1] = False
            point = np.flatnonzero(rough)
            # Each chain has one point more than it has steps.
            step = point - (np.searchsorted(lines.offsets, point, side="right") - 1)
            cubics = np.searchsorted(np.cumsum(steps), step, side="right")
            cubics = cubics[~self.straight[cubics]]
            if not len(cubics):
                return lines
            steps[cubics] += 1 + steps[cubics] // 8


def _chord_error(b: Floats, c: Floats, d: Floats, t: Floats, step: Floats | np.float32) -> Floats:
    """A cubic stays within 3/4 of its handles' distance from its chord."""
    u = t + step
    start = b + t * (2 * c + 3 * t * d)
    stop = b + u * (2 * c + 3 * u * d)
    x, y = b + (t + u) * c + (t * t + t * u + u * u) * d
    sideways = np.maximum(np.abs(start[0] * y - start[1] * x), np.abs(stop[0] * y - stop[1] * x))
    return step * sideways / (4 * np.sqrt(x * x + y * y) + np.float32(1e-20))
