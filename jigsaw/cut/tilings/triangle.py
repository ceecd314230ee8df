"""Rows of triangles that point up and down in turn. Each row ends in a piece of four sides, which has no sharp tip."""

import math

import numpy as np
import shapely

from jigsaw.cut.layout import Layout
from jigsaw.cut.tilings.corners import round_corners
from jigsaw.cut.tilings.polygons import jiggled_tiling
from jigsaw.cut.tilings.tiling import SideStyle, Tiling, TilingParams

_HEIGHT = 3**0.25
"""Of an equilateral triangle, in square roots of its area."""

_SHORT_END = 0.36
"""Of a triangle's base: the shorter of the two parallel sides of the piece that ends a row."""


def lay_triangles(params: TilingParams) -> Layout:
    width, height = params.size
    total = width * height / params.cell**2
    rows = int(np.clip(round(height / (_HEIGHT * params.cell)), 1, max(total // 2, 1)))
    columns = max(round(total / rows), 1)
    # The slanting cuts of a row zigzag through these places, each half a base beyond the one before.
    places = (_SHORT_END + np.arange(columns) / 2) * width / (2 * _SHORT_END + (columns - 1) / 2)
    pieces = []
    for row in range(rows):
        levels = height * (row + (row + np.arange(columns)) % 2) / rows
        cuts = [[(places[n], levels[n]), (places[n + 1], levels[n + 1])] for n in range(columns - 1)]
        sides = [[(x, height * row / rows), (x, height * (row + 1) / rows)] for x in (0, width)]
        cuts = [sides[0], *cuts, sides[1]]
        pieces += [shapely.MultiPoint(cuts[n] + cuts[n + 1]).convex_hull for n in range(columns)]
    layout = jiggled_tiling(pieces, params)
    return Layout.of(round_corners(layout.base, 0 if params.shape else params.corner_radius))


TILING = Tiling(
    lay_triangles,
    "three sides",
    SideStyle(length=1.25, stub=0.4, swirl=0, smooth=False, sharpest=math.radians(42)),
    covers_outline=TilingParams.is_rectangle,
)
