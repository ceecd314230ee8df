"""Smooth the borders of regions just where the fault finder objects to a nib, a needle or a narrow place."""

import math

import numpy as np
import shapely

from jigsaw.cut.regions.borders import border_lines, traced
from jigsaw.geometry import ragged
from jigsaw.geometry.curves import Curves, lines, snap
from jigsaw.geometry.polylines import as_linestrings
from jigsaw.geometry.ragged import Bools, Floats
from jigsaw.inputs.mend_regions import Geometries, containing, dissolved, faces_between
from jigsaw.puzzle import Puzzle
from jigsaw.verify.needles import find_tips
from jigsaw.verify.pinches import find_pinches
from jigsaw.verify.walls import measure_walls

# In walls.
RADII = (0.8, 1.2, 1.6, 2.2, 3.0, 4.0)  # of the smoothing around a fault, round after round
_SPACING = 0.25  # of the points that are moved
_ENOUGH = 1.05  # leaves room for fitting curves to the borders

_FLATTENING = 1 / 100  # of a wall
_SHARPEST = math.radians(38)


def smoothed_at_faults(regions: Geometries, wall: float) -> Geometries:
    """Return the regions without the faults that they have as polygons."""
    for radius in RADII:
        borders = shapely.segmentize(border_lines(regions), _SPACING * wall)
        chains = [lines(points[:-1], points[1:]) for points in map(shapely.get_coordinates, borders)]
        width, height = shapely.total_bounds(regions)[2:].tolist()
        puzzle = traced(regions, Curves.of(chains), (width, height))
        if not len(places := border_faults(puzzle, np.ones(len(puzzle.ends), dtype=bool), wall)):
            break
        regions = smoothed_at(regions, places, radius, wall)
    return regions


def border_faults(puzzle: Puzzle, is_border: Bools, wall: float) -> Floats:
    """Return the (n, 2) places where these cuts make a piece too narrow or too sharp. It errs on the safe side."""
    cuts = puzzle.curves.flatten_within(_FLATTENING * wall)
    found = (find_pinches(puzzle, cuts, _ENOUGH * wall), find_tips(puzzle, cuts, wall / 2, _SHARPEST))
    places = np.concatenate([each.at[is_border[each.edges].all(axis=1)] for each in found])
    if len(places):
        return places
    # The fault finder flattens the curves in its own way, which can make a tight bend a corner that faces a wall.
    walls = measure_walls(puzzle, wall, np.zeros(len(puzzle)), np.zeros_like(is_border))
    return walls.spots if (walls.cuts & is_border).any() else places


def smoothed_at(regions: Geometries, places: Floats, radius: float, wall: float) -> Geometries:
    """Return the regions with their borders smoothed within `radius` walls of these places."""
    borders = shapely.segmentize(border_lines(regions), _SPACING * wall)
    faces = faces_between(_smoothed(borders, places, radius * wall, round(2 * (radius / _SPACING) ** 2)))
    middles = shapely.get_point(shapely.maximum_inscribed_circle(faces, wall / 4), 0)
    return dissolved(faces, containing(regions, middles))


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
