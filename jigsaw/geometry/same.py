"""Find the same curves again in another set, whichever way round they run."""

import numpy as np

from jigsaw.geometry import ragged
from jigsaw.geometry.chance import mix
from jigsaw.geometry.curves import Curves
from jigsaw.geometry.ragged import Ints


def same_cuts(old: Curves, new: Curves) -> Ints:
    """For each new curve, the position of the old one that is the same either way round, or -1."""
    return positions_among(fingerprints(old).min(axis=1), fingerprints(new).min(axis=1))


def fingerprints(curves: Curves) -> Ints:
    """Shaped (n, 2): a hash of each chain's control points, forwards and backwards."""
    x, y = np.rint(curves.cubics * 1000).astype(np.int64).reshape(-1, 2).T
    points, offsets = mix(((x << 32) + y).view(np.uint64)), 4 * curves.offsets
    place = ragged.ranks(offsets)
    places = np.stack([place, np.repeat(np.diff(offsets) - 1, np.diff(offsets)) - place], axis=1).astype(np.uint64)
    return np.asarray((ragged.reduce(np.add, mix(points[:, None] + places), offsets) >> np.uint64(1)).view(np.int64))


def positions_among(values: Ints, wanted: Ints) -> Ints:
    """Where each wanted value is among `values`, or -1."""
    order = np.argsort(values, kind="stable")
    found = order[np.searchsorted(values[order], wanted).clip(max=len(values) - 1)]
    return np.where(values[found] == wanted, found, -1)
