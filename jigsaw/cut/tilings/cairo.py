"""Pentagons in crossed pairs, as on the pavements of Cairo."""

import numpy as np
import shapely

from jigsaw.cut.layout import Layout
from jigsaw.cut.tilings.polygons import jiggled_tiling
from jigsaw.cut.tilings.tiling import SideStyle, Tiling, TilingParams

_BAR = 0.27
"""Of a square: half the length of the side that two pentagons of a pair share. All five sides are then about equal."""

_LYING = np.array([(0, 0), (0.5 - _BAR, 0.5), (0, 1), (-0.5, 0.5 + _BAR), (-0.5, 0.5 - _BAR)])
"""The pentagon that straddles the side of a grid of squares from (0, 0) to (0, 1), with its tip to the right."""


def lay_pentagons(params: TilingParams) -> Layout:
    """One pentagon straddles each side of a grid of squares, so a square has the area of two.

    The board's edges run through the middles of squares, where the pattern mirrors itself.
    """
    size = np.array(params.size)
    rows = max(round(size[1] / (2**0.5 * params.cell)), 1)
    counts = np.array([max(round(size.prod() / params.cell**2 / 2 / rows), 1), rows])
    corners = np.argwhere(np.ones(counts + 4)) - 1
    way = 1 - 2 * (corners.sum(axis=1) % 2)
    lying, standing = (_LYING * np.stack([sign * way, np.ones_like(way)], axis=1)[:, None] for sign in (1, -1))
    pentagons = np.concatenate([corners[:, None] + lying, corners[:, None] + standing[..., ::-1]])
    return jiggled_tiling(shapely.polygons((pentagons - 0.5) * size / counts), params)


TILING = Tiling(
    lay_pentagons,
    "five sides, in crossed pairs",
    SideStyle(length=0.76, stub=0.3, swirl=0, smooth=False),
    tab_reach=1.15,
    exact=True,
)
