"""Smooth the borders of regions just where the fault finder objects to a nib, a needle or a narrow place."""

import math

import numpy as np
import shapely

from jigsaw.cut.regions.borders import border_lines, traced
from jigsaw.geometry import ragged
from jigsaw.geometry.curves import Curves, lines, snap
from jigsaw.geometry.polylines import as_linestrings
from jigsaw.geometry.ragged import Floats
from jigsaw.inputs.mend_regions import Geometries, containing, dissolved, faces_between
from jigsaw.verify.needles import find_tips
from jigsaw.verify.pinches import find_pinches

# In walls.
_RADII = (0.8, 1.2, 1.6, 2.2, 3.0, 4.0)  # of the smoothing around a fault, round after round
_SPACING = 0.25  # of the points that are moved
_ENOUGH = 1.05  # leaves room for fitting curves to the borders

_SHARPEST = math.radians(38)


def smoothed_at_faults(regions: Geometries, wall: float) -> Geometries:
    for radius in _RADII:
        borders = shapely.segmentize(border_lines(regions), _SPACING * wall)
        faults = _faults(regions, borders, wall)
        if not len(faults):
            break
        faces = faces_between(_smoothed(borders, faults, radius * wall, round(2 * (radius / _SPACING) ** 2)))
        middles = shapely.get_point(shapely.maximum_inscribed_circle(faces, wall / 4), 0)
        regions = dissolved(faces, containing(regions, middles))
    return regions


def _faults(regions: Geometries, borders: Geometries, wall: float) -> Floats:
    """The (n, 2) places where a region is too narrow or too sharp."""
    chains = [lines(points[:-1], points[1:]) for points in map(shapely.get_coordinates, borders)]
    width, height = shapely.total_bounds(regions)[2:].tolist()
    puzzle = traced(regions, Curves.of(chains), (width, height))
    cuts = puzzle.curves.flatten_within(wall / 100)
    pinches = find_pinches(puzzle, cuts, _ENOUGH * wall, wall=math.inf)
    return np.concatenate([pinches.at, find_tips(puzzle, cuts, wall / 2, _SHARPEST).at])


def _smoothed(borders: Geometries, places: Floats, radius: float, steps: int) -> Geometries:
    """Each point within `radius` of a place moves to the mean of its neighbors, so junctions open to even angles."""
    points, border = shapely.get_coordinates(borders, return_index=True)
    nodes, node = np.unique(points, axis=0, return_inverse=True)
    links = np.stack([node[:-1], node[1:]])[:, border[:-1] == border[1:]]
    near, _ = shapely.STRtree(np.asarray(shapely.points(places))).query(shapely.points(nodes), "dwithin", radius)
    here, there = np.concatenate([links, links[::-1]], axis=1)
    moving = ragged.marked(len(nodes), near)[here]
    here, there = here[moving], there[moving]
    share = 0.5 / np.bincount(here)[here, None]
    for _ in range(steps):
        np.add.at(nodes, here, share * (nodes[there] - nodes[here]))
    return as_linestrings(snap(nodes)[node], ragged.offsets_of(np.bincount(border)))
