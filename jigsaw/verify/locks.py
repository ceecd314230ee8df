"""How firmly joints hold.

Two pieces slide apart in a direction unless their cut, seen along that direction, doubles back. A joint's
*grip* is how far it doubles back in the worst direction: it locks while the gap between the pieces is less.
That is the distance from the origin to the hull of all vectors from a later point of the cut to an earlier
one. Any polygon of such vectors lies inside that hull, so every figure here is a true lower bound.
"""

import numpy as np

from jigsaw.geometry import ragged
from jigsaw.geometry.curves import Chains, Curves
from jigsaw.geometry.ragged import Bools, Floats, Ints
from jigsaw.geometry.vectors import unit

# Directions as slopes from the chord. Two, tilted to either flank, find the undercuts of an ordinary tab.
_QUICK = np.array([-0.25, 0.25])
_THOROUGH = np.tan(np.linspace(-1.55, 1.55, 41)).round(3)

_FEW_STEPS = 6  # a cubic


def grips(curves: Curves, tolerance: float = 0.01) -> Floats:
    """Each cut's grip in mm: 0 if it does not lock even with no gap."""
    return _inner_bound(curves.flatten_within(tolerance), np.arange(len(curves)), _THOROUGH)


def may_double_back(curves: Curves) -> Bools:
    """False for the cuts whose control points all advance along their chord, which cannot lock."""
    chords = np.repeat(curves.stops - curves.starts, curves.counts, axis=0)
    advances = np.einsum("nka,na->kn", np.diff(curves.cubics, axis=1), chords).min(axis=0)
    return np.asarray(ragged.reduce(np.minimum, advances, curves.offsets) <= 0)


def plainly_hold(curves: Curves, gap: float) -> Bools:
    """Whether a few points of each cut prove that it locks with `gap` mm between its pieces. Others may lock too."""
    if not len(curves):
        return np.zeros(0, dtype=bool)
    points = curves.flatten(np.full(len(curves.cubics), _FEW_STEPS))
    return _inner_bound(points, np.arange(len(curves)), _QUICK) > gap


def holds(cuts: Chains, edges: Ints, gap: float) -> Bools:
    """Whether each of these cuts is proven to lock with `gap` mm between its pieces."""
    result = _inner_bound(cuts, edges, _QUICK) > gap
    doubtful = np.flatnonzero(~result)
    result[doubtful] = _inner_bound(cuts, edges[doubtful], _THOROUGH) > gap
    return result


def _inner_bound(cuts: Chains, edges: Ints, slopes: Floats) -> Floats:
    result = np.zeros(len(edges))
    if not len(edges):
        return result
    counts = cuts.offsets[edges + 1] - cuts.offsets[edges]
    cosine = (1 / np.sqrt(1 + slopes * slopes)).astype(np.float32)[:, None]
    sine = (slopes[:, None] * cosine).astype(np.float32)
    for rows, width in ragged.batches(counts, (1 << 17) // len(slopes)):
        index = ragged.padded(cuts.offsets, edges[rows], width)
        x, y = (axis[index] for axis in cuts.points.T)
        x, y = (x - x[0]).astype(np.float32), (y - y[0]).astype(np.float32)
        u, v = unit(np.stack([x[-1], y[-1]], axis=1)).T
        x, y = x * u + y * v, y * u - x * v
        wx, wy = _deepest_returns(x, y, cosine, sine)
        # The whole cut, backwards, closes the polygon.
        wx, wy = np.vstack([-x[-1], wx, -x[-1]]), np.vstack([-y[-1], wy, -y[-1]])
        side = np.sqrt(np.square(np.diff(wx, axis=0)) + np.square(np.diff(wy, axis=0)))
        distance = (wx[:-1] * wy[1:] - wy[:-1] * wx[1:]) / np.maximum(side, 1e-9)
        bound = np.where(side > 1e-4, distance, np.inf).min(axis=0)
        result[rows] = np.where(np.isfinite(bound), bound.clip(min=0), 0)
        # A closed cut has one piece wholly inside the other.
        result[rows[(x[-1] == 0) & (y[-1] == 0)]] = np.inf
    return result


def _deepest_returns(x: Floats, y: Floats, cosine: Floats, sine: Floats) -> tuple[Floats, Floats]:
    """For each direction and cut, the vector from a later point to an earlier one that goes farthest."""
    # Whole numbers with each point's place in their low bits: a maximum then says where it is, and beats `argmax`.
    bits, place = len(x).bit_length(), np.arange(len(x), dtype=np.int32)[:, None, None]
    scale = np.float32(1 << 29 - bits) / (np.abs(x) + np.abs(y)).max(axis=0).clip(min=1e-9)
    along = ((x * scale)[:, None] * cosine + (y * scale)[:, None] * sine).astype(np.int32) << bits
    farthest, low = ragged.running(np.maximum, along | place), (1 << bits) - 1
    later = (((farthest & ~low) - along) | place).max(axis=0) & low
    earlier = np.take_along_axis(farthest, later[None], axis=0)[0] & low
    cut = np.arange(x.shape[1])
    return x[earlier, cut] - x[later, cut], y[earlier, cut] - y[later, cut]
