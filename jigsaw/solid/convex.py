"""A few convex parts for each piece, for physics engines that take nothing else.

The piece is shrunk a little, simplified and triangulated. Then neighboring parts are merged, the longest shared
edge first, as long as their convex hull stays inside the true piece. So no part overlaps a neighboring piece.
"""

from itertools import pairwise
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely import Polygon

from jigsaw.geometry.ragged import Floats

_SLACK = 0.035
"""Of the square root of a piece's area: how far inside its outline the parts may end. Less gives more parts."""

_SMALLEST_PART = 0.01  # of a piece's area; a smaller part would cost an engine time and stop nothing


def convex_parts(piece: Polygon) -> list[Floats]:
    """Each part's corners, wound like the piece's outer ring. The parts may overlap each other."""
    slack = _SLACK * np.sqrt(piece.area)
    while (core := piece.buffer(-slack, quad_segs=2)).area < piece.area / 2:  # a thin piece, such as a letter
        slack /= 2
    shapely.prepare(piece)
    triangles = shapely.get_parts(shapely.constrained_delaunay_triangles(core.simplify(0.9 * slack)))
    hulls, part_of = dict(enumerate(triangles)), np.arange(len(triangles))
    for one, other in _neighbors(triangles):
        kept, merged = int(part_of[one]), int(part_of[other])
        if kept != merged and piece.contains(hull := shapely.multipolygons([hulls[kept], hulls[merged]]).convex_hull):
            part_of[part_of == merged], hulls[kept] = kept, hull
            del hulls[merged]
    least = min(_SMALLEST_PART * piece.area, max(hull.area for hull in hulls.values()) / 10)
    parts = shapely.orient_polygons([hull for hull in hulls.values() if hull.area >= least])
    return [shapely.get_coordinates(part)[:-1] for part in parts]


def _neighbors(triangles: NDArray[Any]) -> list[tuple[int, int]]:
    """The pairs of triangles that share an edge, from the longest edge to the shortest."""
    corners = shapely.get_coordinates(triangles).reshape(-1, 4, 2) @ np.array([1, 1j])
    first_on: dict[frozenset[complex], int] = {}
    pairs = []
    for triangle, ring in enumerate(corners.tolist()):
        for start, stop in pairwise(ring):
            if (other := first_on.setdefault(frozenset((start, stop)), triangle)) != triangle:
                pairs.append((abs(stop - start), other, triangle))
    return [(one, other) for _, one, other in sorted(pairs, reverse=True)]
