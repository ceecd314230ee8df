"""Whether some shift and turn lays one curve within a tolerance of another, for many pairs at once.

For curves that are nearly in place, the gap at each point changes linearly with a small shift and turn, so the least
possible largest gap is a Chebyshev fit in three unknowns. Lawson's method solves that as a series of weighted least
squares fits. Each gives an upper and a lower bound, and a pair is settled once the tolerance is not between them.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from jigsaw.geometry.ragged import Bools, Floats, Ints

Points: TypeAlias = NDArray[np.complex64]

SAMPLES = 145
"""Evenly spaced points on each curve, ends included."""

COARSE, _FINE = slice(None, None, 9), slice(None, None, 3)
"""The samples at which gaps are measured, first to dismiss most pairs and then to settle the rest."""

_SLIPS, _CLOSE_SLIPS = np.arange(-6, 7, 3), np.arange(-8, 9)  # in samples
_CORNER = 0.5  # the cosine of a turn that counts as a corner
_NEWTON_STEPS = 2
_LONGEST_STEP = 1.5  # in samples
_MOST_FITS = 12


def outline_of(curves: Points) -> Points:
    """For `may_be_aligned`: the coarse samples of each curve and its tangents there, shaped (n, 2, samples)."""
    sample = np.arange(SAMPLES)[COARSE]
    tangents = curves[:, (sample + 1).clip(max=SAMPLES - 1)] - curves[:, (sample - 1).clip(min=0)]
    return np.stack([curves[:, COARSE], tangents / (np.abs(tangents) + np.float32(1e-9))], axis=1)


def may_be_aligned(a: Points, b: Points, tolerance: Floats) -> Bools:
    """False for the pairs of `outline_of` rows that are over their `tolerance` apart at a first look.

    Corresponding samples slip along the curves, so gaps are taken across their mean tangent, which is exact on a
    circle. Where the tangents differ much, the gap is in doubt and counts for less.
    """
    (points, tangents), (others, other_tangents) = (np.ascontiguousarray(rows.transpose(1, 2, 0)) for rows in (a, b))
    normals = (tangents + other_tangents) * np.complex64(0.5j)
    trust = np.square(np.square(np.square(normals.real) + np.square(normals.imag)))
    normals = np.concatenate([normals * trust, normals[[0, -1]] * np.complex64(-1j)])
    points, others = (np.concatenate([rows, rows[[0, -1]]]) for rows in (points, others))
    gaps = ((points - others).conj() * normals).real.copy()
    slopes = np.stack([normals.real, normals.imag, (points.conj() * normals).imag])
    _, sizes, _ = _weighted_fit(gaps, slopes, np.ones_like(gaps))
    return np.asarray(_weighted_fit(gaps, slopes, sizes * sizes)[2] <= tolerance)


def can_be_aligned(a: Points, b: Points, tolerance: float) -> Bools:
    """For each row, whether the curve in `a` can be laid within `tolerance` of the one in `b`, which it is near.

    Each must lie near the other. The longer is tried first, since it is the likelier to stick out.
    """
    # Where every sample already lies near its counterpart, no motion is needed.
    result = np.asarray(np.abs(a[:, _FINE] - b[:, _FINE]).max(axis=1) <= tolerance)
    doubtful = np.flatnonzero(~result)
    a, b = a[doubtful], b[doubtful]
    is_longer = (np.abs(np.diff(a[:, _FINE])).sum(axis=1) > np.abs(np.diff(b[:, _FINE])).sum(axis=1))[:, None]
    longer, shorter = np.where(is_longer, a, b), np.where(is_longer, b, a)
    near = _can_lie_near(longer, shorter, tolerance)
    near[near] = _can_lie_near(shorter[near], longer[near], tolerance)
    result[doubtful] = near
    return result


def _can_lie_near(moved: Points, curves: Points, tolerance: float) -> Bools:
    """For each row, whether some shift and turn brings every point of `moved` within `tolerance` of its curve."""
    moving = moved[:, _FINE].T.copy()
    gaps, slopes, places = _gaps(moving, curves, _nearest_samples(moving, curves, _SLIPS))
    moving = _moved(moving, _weighted_fit(gaps, slopes, np.ones_like(gaps))[0])
    result, motions = _least_gaps(*_gaps(moving, curves, places)[:2], tolerance)

    # A point near a corner may have been held to the wrong side of it, so such pairs get a closer look where they lie.
    again = np.flatnonzero(~result & _has_corner(curves))
    if len(again):
        moving, curves = _moved(moving[:, again], motions[:, again]), curves[again]
        places = _nearest_samples(moving, curves, _CLOSE_SLIPS)
        result[again], _ = _least_gaps(*_gaps(moving, curves, places)[:2], tolerance)
    return result


def _has_corner(curves: Points) -> Bools:
    """Whether each curve turns sharply within three steps, since one step can cut across a corner."""
    steps = np.diff(curves[:, _FINE])
    turns = steps[:, 2:] * steps[:, :-2].conj()
    return np.asarray((turns.real < _CORNER * np.abs(turns)).any(axis=1))


def _moved(points: Points, motions: Floats) -> Points:
    x, y, angle = motions
    return np.asarray(points * np.exp(1j * angle) + (x + 1j * y))


def _least_gaps(gaps: Floats, slopes: Floats, tolerance: float) -> tuple[Bools, Floats]:
    """For each column, whether some motion brings all its gaps within `tolerance`, and the last motion tried."""
    count, weights = gaps.shape[1], np.ones_like(gaps)
    result, pairs, motions = np.zeros(count, dtype=bool), np.arange(count), np.zeros((3, count), dtype=np.float32)
    for number in range(_MOST_FITS):
        if not len(pairs):
            break
        motions[:, pairs], sizes, lower = _weighted_fit(gaps, slopes, weights)
        upper = sizes.max(axis=0)
        # The lower bound converges faster, so it counts for more where the bounds have not met.
        result[pairs] = (upper + 3 * lower) / 4 <= tolerance if number == _MOST_FITS - 1 else upper <= tolerance
        sizes /= upper + 1e-9
        weights *= sizes * sizes if number % 2 else sizes
        weights += 1e-4 * weights.max(axis=0)
        unsettled = np.flatnonzero((lower <= tolerance) & (upper > tolerance))
        pairs = pairs[unsettled]
        gaps, slopes, weights = (array.take(unsettled, axis=-1) for array in (gaps, slopes, weights))
    return result, motions


def _nearest_samples(moving: Points, curves: Points, slips: Ints) -> Floats:
    """For each point, the nearest of a few samples around its own. From further off, Newton's method can miss a lip."""
    offered = (np.arange(SAMPLES)[_FINE] + slips[:, None]).clip(0, SAMPLES - 1)
    misses = curves.T[offered] - moving
    best = (np.square(misses.real) + np.square(misses.imag)).argmin(axis=0)
    return np.take_along_axis(offered.T, best, axis=1).astype(np.float32)


def _gaps(moving: Points, curves: Points, places: Floats) -> tuple[Floats, Floats, Floats]:
    """Each point's signed gap from its curve, how that grows with x, y and angle, and the place of its foot.

    Feet are found by Newton's method from `places`. End is compared with end, so two more rows hold how far the ends
    overshoot each other.
    """
    for _ in range(_NEWTON_STEPS):
        segment = places.clip(0, SAMPLES - 2).astype(np.int32)
        segment[0], segment[-1] = 0, SAMPLES - 2
        index = segment + np.arange(0, curves.size, SAMPLES)
        start = curves.take(index)
        along = curves.take(index + 1) - start
        size = np.abs(along) + np.float32(1e-9)
        along *= 1 / size
        local = (moving - start) * along.conj()
        places = (local.real / size).clip(-_LONGEST_STEP, 1 + _LONGEST_STEP) + segment.astype(np.float32)
    gaps = np.concatenate([local.imag, local.real[:1], local.real[-1:] - size[-1:]])
    normals = np.concatenate([1j * along, along[[0, -1]]])
    points = np.concatenate([moving, moving[[0, -1]]])
    return gaps, np.stack([normals.real, normals.imag, (points.conj() * normals).imag]), places


def _weighted_fit(gaps: Floats, slopes: Floats, weights: Floats) -> tuple[Floats, Floats, Floats]:
    """The motion with the least weighted squared gaps, the gaps' sizes after it, and a bound under the largest."""
    weighted = slopes * weights
    (a, b, c), (_, d, e), (_, _, f) = np.einsum("ikn,jkn->ijn", weighted, slopes).astype(float)
    p, q, r = -np.einsum("ikn,kn->in", weighted, gaps).astype(float)
    adjugate = [d * f - e * e, c * e - b * f, b * e - c * d, a * f - c * c, b * c - a * e, a * d - b * b]
    xx, xy, xz, yy, yz, zz = adjugate / (a * adjugate[0] + b * adjugate[1] + c * adjugate[2] + 1e-30)
    motion = np.array([xx * p + xy * q + xz * r, xy * p + yy * q + yz * r, xz * p + yz * q + zz * r], dtype=np.float32)
    squares = np.square(gaps + np.einsum("ikn,in->kn", slopes, motion))
    squares[0] += squares[-2]
    squares[-3] += squares[-1]
    squares[-2], squares[-1] = squares[0], squares[-3]
    lower = np.sqrt(np.einsum("kn,kn->n", weights[:-2], squares[:-2]) / (weights[:-2].sum(axis=0) + 1e-30))
    return motion, np.sqrt(squares), lower
