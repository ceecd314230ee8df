"""From regions and the cuts that divide them to a layout, whose borders are parted into stretches of one tab each."""

import math
from dataclasses import replace
from itertools import pairwise

import numpy as np
import shapely

from jigsaw.cut.layout import Layout
from jigsaw.cut.moving import laid_between
from jigsaw.cut.tilings.tiling import TilingParams
from jigsaw.geometry.curves import RESOLUTION, Curves, snap, split
from jigsaw.geometry.fit import fit_cubics
from jigsaw.geometry.polylines import bends, points_along, way_along
from jigsaw.geometry.ragged import Floats, Ints
from jigsaw.inputs.mend_regions import Geometries, containing
from jigsaw.puzzle import OUTSIDE, Puzzle
from jigsaw.trace import trace_curves, without

# In cells.
_MEETING = 0.2  # a cut that lands this near a junction is moved to it
_STRETCH = 1.3  # of border for each tab
_SHORTEST_LEG = 0.6  # on either side of a corner at which a border is parted
_DETAIL = 1 / 8  # wiggles under this add nothing to the room that a border has for tabs

# In walls.
_SLIDES = np.array([0, 0.4, -0.4, 0.8, -0.8])  # the places along a border where a cut may land instead
_CLEAR_AT = np.array([0.1, 0.3, 0.6, 1.2])  # how far from its end a cut is looked at

_FAIR_ANGLE = math.radians(48)
_CORNER = 0.8  # radians
_TOLERANCE = 1 / 50  # of the wall: how closely curves follow a border
_OFF_BORDER = 0.1  # of the wall: an end of a cut that is further from every border is a junction within its region


def with_borders(regions: Geometries, dividing: list[Curves], params: TilingParams) -> Layout:
    """The borders are pinned, so that later stages change them only by adding tabs."""
    cell, wall = params.joints.cell, max(params.joints.rules.width, params.joints.cell / 30)
    borders = border_lines(regions)
    beside, _ = shapely.STRtree(regions).query(
        shapely.line_interpolate_point(borders, 0.5, normalized=True), "dwithin", 0.002
    )
    is_coast = np.bincount(beside, minlength=len(borders)) < 2
    cuts = Curves.concatenate(dividing) if dividing else Curves.regular(np.empty((0, 1, 4, 2)))
    tips = np.stack([cuts.starts, cuts.stops], axis=1).reshape(-1, 2)
    headings, all_borders = cuts.end_headings().reshape(-1, 2), shapely.MultiLineString(list(borders))
    tip, landed_on = shapely.STRtree(borders).query_nearest(shapely.points(tips), _OFF_BORDER * wall, all_matches=False)

    # The outline's corners are found on the whole of it, since a junction may lie right beside one.
    rings = shapely.get_rings(shapely.get_parts(shapely.coverage_union_all(regions)))
    capes = np.asarray(shapely.points(np.concatenate([_ring_corners(ring, cell) for ring in rings])))

    chains: list[Floats] = []
    for number, border in enumerate(borders):
        points, landing = shapely.get_coordinates(border), tip[landed_on == number]
        way, places = way_along(points), shapely.line_locate_point(border, shapely.points(tips[landing]))
        marks = [0.0, way[-1]]
        for end, place in zip(landing.tolist(), places.tolist(), strict=True):
            near = [mark for mark in marks if abs(mark - place) < _MEETING * cell]
            offered = np.append(near, (place + wall * _SLIDES).clip(0, way[-1]))
            best = _first_clear(points_along(points, way, offered), headings[end], all_borders, wall)
            tips[end] = points_along(points, way, offered)[best]
            marks = sorted({*marks, offered[best]})
        if is_coast[number]:
            corners = shapely.line_locate_point(border, capes[shapely.dwithin(border, capes, 2 * RESOLUTION)])
            marks = _spaced(marks, np.asarray(corners), _OFF_BORDER * wall)
        else:
            marks = stretch_marks(marks, points, cell)
        chains += [_chain(points, way, *span, wall, is_coast[number]) for span in pairwise(marks)]

    curves = Curves.concatenate([Curves.of(chains), laid_between(cuts, snap(tips).reshape(-1, 2, 2))])
    layout = Layout.of(traced(regions, curves, params.size))
    return replace(layout, pinned=(np.arange(len(layout.key)) < len(chains)) & (layout.base.sides.min(axis=1) >= 0))


def regions_under(puzzle: Puzzle) -> Ints:
    """Return, for each piece of a map, the position of the region that it lies on most, or -1 if it lies on none."""
    pieces = shapely.make_valid(puzzle.polygons(np.arange(len(puzzle))))
    regions = shapely.make_valid(np.array(puzzle.regions, dtype=object))
    piece, region = shapely.STRtree(regions).query(pieces, "intersects")
    largest_last = np.argsort(shapely.area(shapely.intersection(pieces[piece], regions[region])), kind="stable")
    under = np.full(len(puzzle), -1)
    under[piece[largest_last]] = region[largest_last]
    return under


def border_lines(regions: Geometries) -> Geometries:
    """Each border once, from junction to junction."""
    return np.asarray(
        shapely.get_parts(shapely.line_merge(shapely.union_all(shapely.boundary(regions), grid_size=RESOLUTION)))
    )


def traced(regions: Geometries, curves: Curves, size: tuple[float, float]) -> Puzzle:
    """The pieces that the curves enclose, without the lakes that lie in none of the regions."""
    puzzle = trace_curves(size, curves)
    middles = shapely.get_point(shapely.maximum_inscribed_circle(puzzle.flatten().to_shapely(), max(size) / 1000), 0)
    return without(puzzle, containing(regions, middles) < 0, OUTSIDE)


def _first_clear(starts: Floats, heading: Floats, borders: shapely.Geometry, wall: float) -> int:
    """The first start from which a cut with this heading leaves the borders at a fair angle, or else the best."""
    steps = wall * _CLEAR_AT
    gaps = shapely.distance(borders, shapely.points(starts[:, None] + steps[:, None] * heading))
    return int((gaps / steps).min(axis=1).clip(max=math.sin(_FAIR_ANGLE)).argmax())


def _spaced(marks: list[float], offered: Floats, gap: float) -> list[float]:
    """The marks, ascending, with those of the `offered` ones that are at least `gap` from all others."""
    marks = list(marks)
    for place in offered.tolist():
        if min(abs(place - mark) for mark in marks) >= gap:
            marks.append(place)
    return sorted(marks)


def _corners(border: shapely.LineString, cell: float) -> Floats:
    """How far along the border its plain corners are: sharp both close up and with its wiggles left out."""
    points, rough = shapely.get_coordinates(border), shapely.get_coordinates(border.simplify(_DETAIL * cell))
    corners = rough[1:-1][np.abs(bends(rough)[1:-1]) > _CORNER]
    is_corner = (np.abs(bends(points)) > _CORNER) & np.isin(points @ [1, 1j], corners @ [1, 1j])
    return np.asarray(way_along(points)[is_corner])


def _ring_corners(ring: shapely.LinearRing, cell: float) -> Floats:
    """The (n, 2) plain corners of a closed line, at least a leg apart. It is walked twice, so that it has no ends."""
    points = shapely.get_coordinates(ring)
    twice = shapely.LineString(np.concatenate([points, points[1:]]))
    found = _corners(twice, cell)
    places = _spaced([-math.inf], found[found > ring.length / 2], _SHORTEST_LEG * cell)
    return shapely.get_coordinates(shapely.line_interpolate_point(twice, places[1:]))


def stretch_marks(marks: list[float], points: Floats, cell: float) -> list[float]:
    """Return these places along a border, its corners, and more places evenly between any that are far apart.

    A closed border gets at least three stretches.
    """
    way, marks = way_along(points), _spaced(marks, _corners(shapely.LineString(points), cell), _SHORTEST_LEG * cell)
    result, is_ring = marks[:1], len(marks) == 2 and bool((points[0] == points[-1]).all())
    for start, stop in pairwise(marks):
        room = shapely.LineString(_between(points, way, start, stop)).simplify(_DETAIL * cell).length
        result += np.linspace(start, stop, max(round(room / (_STRETCH * cell)), 3 if is_ring else 1) + 1)[1:].tolist()
    return result


def _between(points: Floats, way: Floats, start: float, stop: float, margin: float = 0.0) -> Floats:
    ends = snap(points_along(points, way, np.array([start, stop])))
    return np.concatenate([ends[:1], points[(way > start + margin) & (way < stop - margin)], ends[1:]])


def _chain(points: Floats, way: Floats, start: float, stop: float, wall: float, is_coast: bool) -> Floats:
    """Return the cubics of one stretch."""
    line = _between(points, way, start, stop, margin=4 * wall * _TOLERANCE)
    chain = fit_cubics(line, wall * _TOLERANCE)
    return snap(chain) if is_coast else with_two_cubics(chain)


def with_two_cubics(chain: Floats) -> Floats:
    """Return the chain in at least two cubics, since a side of one would be redrawn whole with its tab."""
    return snap(chain if len(chain) > 1 else np.stack(split(chain[0], 0.5)))
