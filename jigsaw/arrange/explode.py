"""Spread pieces apart, each in the direction of its place, no farther than it takes to free them."""

from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

from jigsaw.geometry.ragged import Floats, Ints

_STEPS = 6  # of the bisection for the least spread


def explode(shapes: NDArray[Any]) -> tuple[Floats, Floats]:
    """Each shape's shift, and the extent of them all. One that is wrapped around another is set below the rest."""
    bounds = shapely.bounds(shapes).reshape(-1, 2, 2)
    centers, sizes = bounds.mean(axis=1), bounds[:, 1] - bounds[:, 0]
    # A piece's tabs and spacing make its box about 1.5 times as wide as its share of the board.
    tight, loose = 0.0, 1.3 * float(np.sqrt(sizes.prod(axis=1).sum() / np.ptp(bounds, axis=(0, 1)).prod()))
    pairs = _collisions(shapes, loose * centers)
    aside = np.zeros(len(shapes), dtype=bool)
    crowding = np.bincount(pairs.ravel(), minlength=len(shapes))
    for one, other in pairs.T.tolist():
        if not (aside[one] or aside[other]):
            aside[one if crowding[one] > crowding[other] else other] = True
    kept = ~aside
    for _ in range(_STEPS):
        spread = (tight + loose) / 2
        tight, loose = (spread, loose) if _collisions(shapes[kept], spread * centers[kept]).size else (tight, spread)

    shifts = loose * centers
    shifts -= (bounds[kept, 0] + shifts[kept]).min(axis=0)
    width, y = (bounds[kept, 1] + shifts[kept]).max(axis=0)
    x, below = 0.0, y
    for piece in np.flatnonzero(aside):
        if x + sizes[piece, 0] > width:
            x, y = 0.0, below
        shifts[piece] = (x, y) - bounds[piece, 0]
        x, below = x + sizes[piece, 0], max(below, y + sizes[piece, 1])
    return shifts, (bounds[:, 1] + shifts).max(axis=0)


def _collisions(shapes: NDArray[Any], shifts: Floats) -> Ints:
    """(2, n) pairs that meet once shifted."""
    moved = shapely.transform(shapes, lambda points: points + shifts.repeat(shapely.get_num_coordinates(shapes), 0))
    pairs: Ints = shapely.STRtree(moved).query(moved, predicate="intersects")
    return pairs[:, pairs[0] < pairs[1]]
