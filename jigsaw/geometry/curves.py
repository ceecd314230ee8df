"""Chains of cubic Béziers. A line is a cubic too. Curves stay exact until a caller asks for points."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from jigsaw.geometry import ragged
from jigsaw.geometry.ragged import Bools, Floats, Ints
from jigsaw.geometry.vectors import dot, unit

_IN_CACHE = 4096  # cubics

RESOLUTION = 0.001
"""Cuts lie on a grid of this pitch, in mm, so that files hold exactly the curves that were checked."""

_GAUSS_NODES = 0.5 + 0.5 * np.array([-0.9061798459, -0.5384693101, 0.0, 0.5384693101, 0.9061798459])
_GAUSS_WEIGHTS = 0.5 * np.array([0.2369268851, 0.4786286705, 0.5688888888, 0.4786286705, 0.2369268851])


def snap(coordinates: Floats) -> Floats:
    """Rounded to RESOLUTION."""
    snapped = np.rint(coordinates * 1000)
    snapped /= 1000
    snapped += 0.0
    return snapped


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
    tangent = cubics[..., 1, :] - cubics[..., 0, :]
    for control in (2, 3):
        short = dot(tangent, tangent) <= (2 * RESOLUTION) ** 2
        if not short.any():
            break
        tangent = np.where(short[..., None], cubics[..., control, :] - cubics[..., 0, :], tangent)
    return unit(tangent)


def arriving(cubics: Floats) -> Floats:
    """The unit tangent at each cubic's end."""
    return -leaving(cubics[..., ::-1, :])


@dataclass(frozen=True, eq=False)
class Chains:
    """Open chains of points, both ends included."""

    points: Floats  # (M, 2)
    offsets: Ints

    def __len__(self) -> int:
        return len(self.offsets) - 1


@dataclass(frozen=True, eq=False)
class Polylines(Chains):
    """Chains of points along curves."""

    curves: Curves
    cubic_offsets: Ints  # where the points of each of their cubics begin
    t: Floats  # the parameter of each point on its cubic

    @cached_property
    def error(self) -> Floats:
        """How far the true curve may stray from the segment that starts at each point."""
        t = self.t.astype(np.float32)
        stop = np.append(t[1:], t[:1])
        stop[self.cubic_offsets[1:] - 1] = 1
        b, c, d = np.repeat(self.curves.powers[1:].astype(np.float32), np.diff(self.cubic_offsets), axis=2)
        return _chord_error(b, c, d, t, stop)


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
        return self.cubics.reshape(-1, 2).take(4 * self.offsets[:-1], axis=0)

    @property
    def stops(self) -> Floats:
        return self.cubics.reshape(-1, 2).take(4 * self.offsets[1:] - 1, axis=0)

    def take(self, chains: Ints, backwards: Bools | None = None) -> Curves:
        """The chosen chains, reversed where `backwards`."""
        first, counts = self.offsets[chains], self.offsets[chains + 1] - self.offsets[chains]
        if backwards is None:
            index, offsets = ragged.runs(first, counts)
            return Curves(self.cubics.take(index, axis=0), offsets)
        index, offsets = ragged.runs(4 * first + backwards * (4 * counts - 1), 4 * counts, backwards)
        return Curves(self.cubics.reshape(-1, 2).take(index, axis=0).reshape(-1, 4, 2), offsets // 4)

    def along(self, darts: Ints) -> Curves:
        """The chains that these darts name, each the way that its dart runs."""
        return self.take(darts >> 1, darts & 1 == 1)

    def span(self, start: int, stop: int) -> Curves:
        """A run of chains, sharing their memory."""
        offsets = self.offsets[start : stop + 1]
        return Curves(self.cubics[offsets[0] : offsets[-1]], offsets - offsets[0])

    def replaced(self, chains: Ints, others: Curves) -> Curves:
        """With the chosen chains swapped for `others`."""
        return Curves(*ragged.replaced(self.cubics, self.offsets, chains, others.cubics, others.offsets))

    @cached_property
    def powers(self) -> Floats:
        """(4, 2, S): each cubic as a + b t + c t² + d t³."""
        p0, p1, p2, p3 = np.ascontiguousarray(self.cubics.transpose(1, 2, 0))
        first, second = p1 - p0, p2 - p1
        return np.stack([p0, 3 * first, 3 * (second - first), p3 - p0 - 3 * second])

    @cached_property
    def straight(self) -> Bools:
        """For each cubic, whether it is a line."""
        x0, y0, x1, y1, x2, y2, x3, y3 = self.cubics.reshape(-1, 8).T
        x, y = x3 - x0, y3 - y0
        squared = x * x + y * y
        result = (squared > 0) & (np.square((x1 - x0) * y - (y1 - y0) * x) <= (1.5 * RESOLUTION) ** 2 * squared)
        some = np.flatnonzero(result)
        x, y, squared = x[some], y[some], squared[some]
        for u, v in ((x1[some] - x0[some], y1[some] - y0[some]), (x3[some] - x2[some], y3[some] - y2[some])):
            along = u * x + v * y
            on_chord = np.square(u * y - v * x) <= (1.5 * RESOLUTION) ** 2 * squared
            result[some] &= on_chord & (along >= 0) & (along <= squared)
        return result

    def lengths(self) -> Floats:
        """Of each chain, within about a thousandth."""
        return ragged.reduce(np.add, self.cubic_lengths(), self.offsets)

    def swept_areas(self) -> Floats:
        """The signed area that each chain sweeps as seen from the origin. Around a ring, these add up to its area."""
        areas = np.empty(len(self.cubics))
        for at in range(0, len(areas), _IN_CACHE):
            x0, y0, x1, y1, x2, y2, x3, y3 = self.cubics[at : at + _IN_CACHE].reshape(-1, 8).T
            chord = (x0 * y3 - x3 * y0) / 2
            x1, y1, x2, y2, x3, y3 = x1 - x0, y1 - y0, x2 - x0, y2 - y0, x3 - x0, y3 - y0
            areas[at : at + _IN_CACHE] = chord + 0.15 * (x1 * (y2 + y3) - y1 * (x2 + x3) + 2 * (x2 * y3 - x3 * y2))
        return ragged.reduce(np.add, areas, self.offsets)

    def end_headings(self) -> Floats:
        """Shaped (n, 2, 2): the unit vector into each chain from its start, and from its stop."""
        return np.stack([leaving(self.cubics[self.offsets[:-1]]), -arriving(self.cubics[self.offsets[1:] - 1])], axis=1)

    def cubic_lengths(self) -> Floats:
        flat = self.cubics.reshape(-1, 8).T
        legs = np.subtract(flat[2:], flat[:-2], order="C").astype(np.float32).reshape(3, 2, -1)
        total = np.zeros(len(self.cubics), dtype=np.float32)
        for t, weight in zip(_GAUSS_NODES.tolist(), _GAUSS_WEIGHTS.tolist(), strict=True):
            x, y = (1 - t) ** 2 * legs[0] + 2 * t * (1 - t) * legs[1] + t * t * legs[2]
            total += 3 * weight * np.sqrt(x * x + y * y)
        return total.astype(float)

    @cached_property
    def _bending(self) -> Floats:
        """(9, S): the integral of the root of curvature over length, at eighths of each cubic.

        Steps that each take an equal share of it stray equally far, which needs the fewest.
        """
        b, c, d = self.powers[1:].astype(np.float32)[:, :, None]
        t = (np.arange(8, dtype=np.float32)[:, None] + 0.5) / 8
        (x, y), (u, v) = b + t * (2 * c + 3 * t * d), 2 * c + 6 * t * d
        density = np.sqrt(np.abs(x * v - y * u) / (np.sqrt(x * x + y * y) + 1e-9))
        # Where a cubic changes its turn there is no curvature, yet a long step would stray.
        density = np.maximum(density, 0.3 * density.max(axis=0) + 1e-6) / 8
        density[:, self.straight] = 1e-6
        return ragged.running(np.add, np.concatenate([np.zeros_like(density[:1]), density]))

    def steps_within(self, tolerance: float) -> Ints:
        """For each cubic, about how many well-placed steps keep its chords within `tolerance` mm of it."""
        steps = np.ceil(self._bending[-1] * np.float32(1.1 / (8 * tolerance) ** 0.5)).astype(np.int64)
        return np.where(self.straight, 1, np.maximum(steps, 2))

    def flatten(self, steps: Ints, by_curvature: bool = False) -> Polylines:
        """`steps` segments for each cubic, equal in its parameter or shorter where it bends. Chain ends are exact."""
        counts = steps.copy()
        counts[self.offsets[1:] - 1] += 1
        cubic_offsets = ragged.offsets_of(counts)
        t: Floats = np.repeat(1 / steps, counts) * ragged.ranks(cubic_offsets)
        if by_curvature:
            shares = self._bending / self._bending[-1]
            share = t.astype(np.float32)
            eighth = np.add.reduce(np.repeat(shares[1:-1], counts, axis=1) <= share, axis=0, dtype=np.uint8)
            place = ragged.owners(cubic_offsets) + eighth.astype(np.int64) * len(steps)
            low, high = shares.take(place), shares.take(place + len(steps))
            t = ((eighth + (share - low) / (high - low)) / 8).astype(float)
        points = np.empty((len(t), 2))
        for axis in (0, 1):
            a, b, c, value = np.repeat(self.powers[:, axis], counts, axis=1)
            for coefficient in (c, b, a):
                value *= t
                value += coefficient
            points[:, axis] = value
        offsets = cubic_offsets[self.offsets]
        points[offsets[1:] - 1] = self.stops
        return Polylines(points, offsets, self, cubic_offsets, t)

    def flatten_within(self, tolerance: float, fewest: Ints | int = 1) -> Polylines:
        """Points whose chords are all within `tolerance` mm of the curves."""
        steps = np.maximum(self.steps_within(tolerance), fewest)
        lines = self.flatten(steps, by_curvature=True)
        rough = (ragged.reduce(np.maximum, lines.error, lines.cubic_offsets) > tolerance) & ~self.straight
        if not rough.any():
            return lines
        # The estimate fell short for a few cubics: find their steps alone, then flatten once more.
        cubics = np.flatnonzero(rough)
        while len(cubics):
            steps[cubics] += 1 + steps[cubics] // 8
            trial = Curves.regular(self.cubics[cubics, None]).flatten(steps[cubics], by_curvature=True)
            cubics = cubics[ragged.reduce(np.maximum, trial.error, trial.offsets) > tolerance]
        return self.flatten(steps, by_curvature=True)


def _chord_error(b: Floats, c: Floats, d: Floats, t: Floats, u: Floats) -> Floats:
    """How far a cubic strays from its chord between t and u, at most."""
    start = b + t * (2 * c + 3 * t * d)
    stop = b + u * (2 * c + 3 * u * d)
    x, y = b + (t + u) * c + (t * t + t * u + u * u) * d
    speed = np.sqrt(x * x + y * y) + np.float32(1e-20)
    p, q = start[0] * y - start[1] * x, stop[1] * x - stop[0] * y
    # Its distance from the chord's line is s(1 - s)((1 - s)p + sq), an even and an odd part.
    sideways = np.abs(p + q) / 8 + np.abs(p - q) * np.float32(0.0482)
    # A handle that points backward can carry the curve past the end of its chord.
    backward = -np.minimum(np.minimum(start[0] * x + start[1] * y, stop[0] * x + stop[1] * y), 0)
    return np.asarray((u - t) * (sideways + backward / 4) / speed)
