"""The parts of curves that lie within areas, still as the same curves."""

from itertools import pairwise
from typing import Any

import numpy as np
import shapely

from jigsaw.geometry import ragged
from jigsaw.geometry.cubics import part_between
from jigsaw.geometry.curves import Curves, snap
from jigsaw.geometry.polylines import as_linestrings, way_along
from jigsaw.geometry.ragged import Floats

CLIP_TOLERANCE = 0.01
"""In mm: how far from an area's edge a curve may be divided."""

_CRUMB = 0.1
"""In mm: no curve is divided this near its end, and no shorter part is kept."""


def clipped(curves: Curves, areas: Any) -> list[Curves]:
    """Return, for each shapely polygon, the parts of the chains within it. A chain that lies inside is unchanged."""
    flat = curves.flatten_within(CLIP_TOLERANCE)
    lines = as_linestrings(flat.points, flat.offsets)
    parameters = ragged.owners(flat.cubic_offsets) + flat.t
    found: list[list[Floats]] = [[] for _ in areas]
    pairs = shapely.STRtree(lines).query(np.asarray(areas, dtype=object), "intersects")
    for area, chain in sorted(pairs.T.tolist()):
        line, points = lines[chain], slice(*flat.offsets[chain : chain + 2])
        crossings = shapely.points(shapely.get_coordinates(line & areas[area].boundary))
        ways = np.sort(shapely.line_locate_point(line, crossings))
        stops = [0.0, *ways[(ways > _CRUMB) & (ways < line.length - _CRUMB)], line.length]
        for start, stop in pairwise(stops):
            if (len(stops) == 2 or stop - start > _CRUMB) and areas[area].covers(line.interpolate((start + stop) / 2)):
                ends = np.interp([start, stop], way_along(flat.points[points]), parameters[points]).round(6)
                found[area].append(_between(curves.cubics, *ends))
    return [Curves.of(chains) for chains in found]


def _between(cubics: Floats, start: float, stop: float) -> Floats:
    """The chain between two parameters, each the index of a cubic plus the way along it."""
    index = np.arange(int(start), max(int(np.ceil(stop)), int(start) + 1))
    return snap(part_between(cubics[index], (start - index).clip(0, 1), (stop - index).clip(0, 1)))
