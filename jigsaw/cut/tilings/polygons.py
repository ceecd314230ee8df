"""From polygons that share their sides to a layout, for tilings that are easiest to state piece by piece."""

from typing import Any

import numpy as np
import shapely

from jigsaw.cut.layout import Layout
from jigsaw.cut.moving import jiggled
from jigsaw.cut.tilings.tiling import TilingParams
from jigsaw.geometry import ragged
from jigsaw.geometry.curves import Curves, lines, snap
from jigsaw.geometry.polylines import distinct_points
from jigsaw.trace import trace

_JIGGLE = 0.5
"""Of the jiggle that a grid takes: a regular pattern is lost in more."""


def jiggled_tiling(polygons: Any, params: TilingParams) -> Layout:
    """The layout of these polygons, with its junctions jiggled."""
    layout = from_polygons(polygons, params.size)
    return Layout.of(jiggled(layout, _JIGGLE * params.jiggle * params.cell, params.seed).base)


def from_polygons(polygons: Any, size: tuple[float, float]) -> Layout:
    """Each side of each polygon becomes a straight cut. Neighbors must have the same points along their border."""
    points, ring = shapely.get_coordinates(shapely.get_rings(polygons), return_index=True)
    first, node = distinct_points(snap(points))
    pairs = np.sort(np.stack([node[:-1], node[1:]], axis=1)[np.diff(ring) == 0], axis=1)
    ends = np.stack(np.divmod(ragged.distinct(pairs[:, 0] * len(first) + pairs[:, 1]), len(first)), axis=1)
    nodes, ends = snap(points[first]), ends[ends[:, 0] != ends[:, 1]]
    return Layout.of(trace(size, nodes, ends, Curves.regular(snap(lines(*nodes[ends.T]))[:, None])))
