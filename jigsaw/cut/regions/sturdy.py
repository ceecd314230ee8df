"""Move the borders of a drawing's regions where they would leave a piece too thin."""

from typing import Any

import numpy as np
import shapely

from jigsaw.cut.regions.smooth import smoothed_at_faults
from jigsaw.geometry.polylines import bends
from jigsaw.inputs.areas import parts_of
from jigsaw.inputs.mend_regions import Geometries, Mended, close_gaps, containing, dissolved, faces_between

_ROUNDS = 4

# In walls.
_RADIUS = 0.6  # of the disc that must pass everywhere in a region, which leaves room for fitting curves
_LONGEST_TIP = 0.62  # how far a tip may stick out beyond that disc; a corner of 60 degrees reaches 0.6
_SMALLEST_LOBE = 0.6  # the side of a square of the area in which the disc can move, in a lobe that is worth a bridge
_CORNER_REACH = 2.5  # around a corner of the board

_CORNER = 0.8  # radians


def sturdy_regions(regions: Geometries, wall: float) -> Mended:
    """Return the regions with necks widened to `wall` mm, and with thin spits and sharp tips given to neighbors."""
    regions, places = _with_whole_corners(regions, wall), 0
    for number in range(_ROUNDS):
        regions, necks = _with_bridges(regions, wall)
        regions, spits = _without_spits(regions, wall, keeps_coast=number == 0)
        places = places or necks + spits
        if not necks + spits:
            break
    return Mended(smoothed_at_faults(regions, wall), places)


def _cores(region: shapely.Polygon, wall: float) -> list[shapely.Polygon]:
    """The places where the middle of the disc can be, largest first."""
    return sorted(parts_of(region.buffer(-_RADIUS * wall), 2), key=lambda core: -core.area)


def _with_bridges(regions: Geometries, wall: float) -> Mended:
    bridges, owners = [], []
    for number, region in enumerate(regions):
        cores = _cores(region, wall)
        joined, lobes = cores[:1], [core for core in cores[1:] if core.area > (_SMALLEST_LOBE * wall) ** 2]
        while lobes:
            reached = shapely.MultiPolygon(joined)
            joined.append(lobes.pop(int(shapely.distance(reached, lobes).argmin())))
            bridges.append(shapely.shortest_line(reached, joined[-1]).buffer(1.15 * _RADIUS * wall))
            owners.append(number)
    if not bridges:
        return Mended(regions, 0)
    return Mended(_painted(regions, bridges, owners), len(bridges))


def _with_whole_corners(regions: Geometries, wall: float) -> Geometries:
    """A corner of the board that regions share would be two sharp tips, so it goes to the one that has most of it."""
    hull = shapely.get_coordinates(shapely.GeometryCollection(list(regions)).convex_hull)
    patches, owners = [], []
    for corner in hull[:-1][np.abs(bends(hull[:-1])) > _CORNER]:
        parts = shapely.intersection(regions, shapely.Point(corner).buffer(_CORNER_REACH * wall))
        if np.count_nonzero(shapely.area(parts)) > 1:
            patches.append(shapely.union_all(parts))
            owners.append(int(shapely.area(parts).argmax()))
    return _painted(regions, patches, owners) if patches else regions


def _painted(regions: Geometries, patches: list[Any], owners: list[int]) -> Geometries:
    """Return the regions with each patch made part of its owner."""
    painted = np.concatenate([regions, patches])
    faces = faces_between(shapely.boundary(painted))
    return dissolved(faces, np.array([*range(len(regions)), *owners, -1])[containing(painted, faces)])


def _without_spits(regions: Geometries, wall: float, keeps_coast: bool) -> Mended:
    """A spit with only sea beside it is lost. If it `keeps_coast`, any other goes wholly to the land beside it."""
    spits = []
    for region in regions:
        cores = _cores(region, wall)
        body = cores[0].buffer(1.02 * _RADIUS * wall) if cores else shapely.Polygon()
        rest = parts_of(region.difference(body), 2)
        spits += list(rest[~shapely.contains(body.buffer(_LONGEST_TIP * wall), rest)])
    if not spits:
        return Mended(regions, 0)
    frame = shapely.box(*shapely.total_bounds(regions)).buffer(3 * wall, join_style="mitre")
    faces = faces_between(shapely.boundary(np.concatenate([regions, spits, [frame]])))
    is_spit, owner = containing(np.array(spits), faces) >= 0, containing(regions, faces)
    land, sea = dissolved(faces[~is_spit], owner[~is_spit]), faces[~is_spit & (owner < 0)]
    if keeps_coast:
        spit, beside = shapely.STRtree(faces).query(faces[is_spit], "touches")
        has_neighbor = (owner[beside] >= 0) & (owner[beside] != owner[is_spit][spit])
        between = faces[is_spit][np.unique(spit[has_neighbor])]
        return Mended(close_gaps(land, between, wall / 2).geometries if len(between) else land, len(spits))
    # The sea takes its share like any region.
    shared = close_gaps(np.concatenate([land, sea]), faces[is_spit], wall / 2).geometries
    inner = shapely.get_point(shapely.maximum_inscribed_circle(shared, wall / 4), 0)
    is_land = shapely.intersects(shapely.union_all(land), inner)
    return Mended(shared[is_land], len(spits))
