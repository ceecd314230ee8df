"""Smooth the borders of regions just where the fault finder objects to a nib, a needle or a narrow place."""

import math
from typing import NamedTuple

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from jigsaw.cut.regions.borders import border_lines, traced
from jigsaw.geometry import ragged
from jigsaw.geometry.curves import RESOLUTION, Curves, lines, snap
from jigsaw.geometry.polylines import as_linestrings
from jigsaw.geometry.ragged import Bools, Floats
from jigsaw.inputs.mend_regions import Geometries, containing, dissolved, faces_between
from jigsaw.puzzle import Puzzle
from jigsaw.verify.needles import find_tips
from jigsaw.verify.pinches import find_pinches
from jigsaw.verify.walls import Gauge

# In walls.
RADII = (0.8, 1.2, 1.6, 2.2, 3.0, 4.0)  # of the smoothing around a fault, round after round
_MOST_WITH_COAST_HELD = 1.6  # a fault that outlasts this radius may move the coast
_SPACING = 0.25  # of the points that are moved
_ENOUGH = 1.05  # leaves room for fitting curves to the borders

_SHARPEST = math.radians(38)
_STRAIGHT = 0.1  # of the radius of smoothing: a point of the coast that stands out further is a corner


class BorderFaults(NamedTuple):
    places: Floats  # (n, 2)
    on_coast: Bools  # whether each lies between two parts of the coast, so that only moving that can mend it


def smoothed_at_faults(regions: Geometries, wall: float) -> Geometries:
    """Return the regions without the faults that they have as polygons."""
    for radius in RADII:
        borders = shapely.segmentize(border_lines(regions), _SPACING * wall)
        chains = [lines(points[:-1], points[1:]) for points in map(shapely.get_coordinates, borders)]
        width, height = shapely.total_bounds(regions)[2:].tolist()
        puzzle = traced(regions, Curves.of(chains), (width, height))
        faults = border_faults(puzzle, np.ones(len(puzzle.ends), dtype=bool), wall)
        if not len(faults.places):
            break
        regions = smoothed_at(regions, faults, radius, wall)
    return regions


def border_faults(puzzle: Puzzle, is_border: Bools, wall: float) -> BorderFaults:
    """Return where these cuts make a piece too narrow or too sharp."""
    cuts, is_coast = Gauge(puzzle, wall).flattened(puzzle.curves), puzzle.sides.min(axis=1) < 0
    found = (find_pinches(puzzle, cuts, _ENOUGH * wall), find_tips(puzzle, cuts, wall / 2, _SHARPEST))
    places, edges = np.concatenate([each.at for each in found]), np.concatenate([each.edges for each in found])
    is_own = is_border[edges].all(axis=1)
    return BorderFaults(places[is_own], is_coast[edges[is_own]].all(axis=1))


def smoothed_at(regions: Geometries, faults: BorderFaults, radius: float, wall: float) -> Geometries:
    """Return the regions with their borders smoothed within `radius` walls of these faults."""
    borders = shapely.segmentize(border_lines(regions), _SPACING * wall)
    coast = shapely.coverage_union_all(regions).boundary
    if radius > _MOST_WITH_COAST_HELD:
        faults = faults._replace(on_coast=np.ones_like(faults.on_coast))
    faces = faces_between(_smoothed(borders, coast, faults, radius * wall, round(2 * (radius / _SPACING) ** 2)))
    middles = shapely.get_point(shapely.maximum_inscribed_circle(faces, wall / 4), 0)
    return dissolved(faces, containing(regions, middles))


def _smoothed(borders: Geometries, coast: BaseGeometry, faults: BorderFaults, radius: float, steps: int) -> Geometries:
    """Each point within `radius` of a fault moves to the mean of its neighbors, so junctions open to even angles.

    The coast stays as it was drawn, unless the fault is its own: its points only slide along it, and its corners stay.
    """
    points, border = shapely.get_coordinates(borders, return_index=True)
    nodes, node = np.unique(points, axis=0, return_inverse=True)
    links = np.stack([node[:-1], node[1:]])[:, border[:-1] == border[1:]]
    spots = shapely.points(nodes)
    near, fault = shapely.STRtree(np.asarray(shapely.points(faults.places))).query(spots, "dwithin", radius)
    shore = shapely.STRtree(_segments(coast))
    corners = shapely.STRtree(shapely.get_parts(shapely.extract_unique_points(coast.simplify(_STRAIGHT * radius))))
    on_shore, on_corner = (
        ragged.marked(len(nodes), tree.query(spots, "dwithin", RESOLUTION)[0]) for tree in (shore, corners)
    )
    is_held = on_shore & ~ragged.marked(len(nodes), near[faults.on_coast[fault]])
    is_moving = ragged.marked(len(nodes), near) & ~(is_held & on_corner)
    here, there = np.concatenate([links, links[::-1]], axis=1)
    here, there = here[is_moving[here]], there[is_moving[here]]
    share, sliding = 0.5 / np.bincount(here)[here, None], np.flatnonzero(is_moving & is_held)
    for _ in range(steps):
        np.add.at(nodes, here, share * (nodes[there] - nodes[here]))
        spots = shapely.points(nodes[sliding])
        nearest = shore.geometries[shore.nearest(spots)]
        nodes[sliding] = shapely.get_coordinates(shapely.shortest_line(nearest, spots))[::2]
    return as_linestrings(snap(nodes)[node], ragged.offsets_of(np.bincount(border)))


def _segments(lines: BaseGeometry) -> Geometries:
    """Return each straight stretch as a line of its own, so that a tree can find the nearest."""
    points, line = shapely.get_coordinates(shapely.get_parts(lines), return_index=True)
    return np.asarray(shapely.linestrings(np.stack([points[:-1], points[1:]], axis=1)[line[:-1] == line[1:]]))
