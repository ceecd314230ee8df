"""The strokes of a pen that would draw a shape."""

from collections import Counter

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from jigsaw.inputs.areas import parts_of

_STEPS_A_STROKE = 7  # points along an outline for each mean width of a stroke
_SPUR = 1.7  # a branch that is shorter than this many half widths of the stroke only leads into a corner
_DOT = 0.45  # a dot is drawn as a ring of this share of its radius
_BLOB = 2.5  # a shape whose middle line is shorter than this many half widths is no stroke
_ROUND = 8.5  # half widths: such a shape with a shorter outline is a dot, and else a sign such as a heart
_SMOOTHINGS = 6
_MOST_RINGS = 40  # in one stroke; wider strokes get their rings farther apart


def centerlines(ink: BaseGeometry) -> list[BaseGeometry]:
    """Return a line along the middle of each stroke, a small ring for each dot, and the outline of a solid sign."""
    return [line for part in parts_of(ink, 2) for line in _centerlines_of(part)]


def filling(ink: BaseGeometry, pitch: float) -> list[BaseGeometry]:
    """Return the outline of each part, followed by rings `pitch` apart that fill it."""
    rings: list[BaseGeometry] = []
    for part in parts_of(ink, 2):
        deepest = shapely.maximum_inscribed_circle(part).length
        for depth in np.arange(0, deepest, max(pitch, deepest / _MOST_RINGS)):
            inset = parts_of(part.buffer(-depth, quad_segs=4), 2)
            rings += list(shapely.get_rings(inset[(shapely.length(inset) > 4 * pitch) | (depth == 0)]))
    return rings


def _centerlines_of(part: shapely.Polygon) -> list[BaseGeometry]:
    edge, step = part.boundary, 2 * part.area / part.length / _STEPS_A_STROKE
    sites = [
        shapely.line_interpolate_point(ring, np.linspace(0, ring.length, 8 + int(ring.length / step), endpoint=False))
        for ring in shapely.get_rings(part)
    ]
    ridges = shapely.get_parts(shapely.voronoi_polygons(shapely.multipoints(np.concatenate(sites)), only_edges=True))
    shapely.prepare(part)
    lines = _without_spurs(ridges[shapely.contains(part, ridges)], edge)
    spoke = shapely.maximum_inscribed_circle(part)
    if shapely.length(lines).sum() < _BLOB * spoke.length:
        if part.length > _ROUND * spoke.length:
            return [part.exterior]
        return [shapely.Point(spoke.coords[0]).buffer(_DOT * spoke.length, quad_segs=4).boundary]
    return [_smoothed(line, step) for line in lines]


def _without_spurs(ridges: np.ndarray, edge: BaseGeometry) -> np.ndarray:
    while True:
        lines = parts_of(shapely.line_merge(shapely.MultiLineString(list(ridges))), 1)
        ends = np.array([shapely.get_coordinates(shapely.get_point(lines, end)) for end in (0, -1)])
        meeting = Counter(map(tuple, ends.reshape(-1, 2).tolist()))
        is_free = np.array([[meeting[x, y] == 1 for x, y in some] for some in ends.tolist()], dtype=bool)
        room = shapely.distance(edge, shapely.points(ends)).max(axis=0)
        is_spur = (is_free[0] != is_free[1]) & (shapely.length(lines) < _SPUR * room)
        if not is_spur.any():
            return lines
        ridges = lines[~is_spur]


def _smoothed(line: shapely.LineString, step: float) -> BaseGeometry:
    """Return the line without the wobble of the points that it was found from. Its ends stay."""
    stops = np.linspace(0, line.length, 2 + int(line.length / step))
    points = shapely.get_coordinates(shapely.line_interpolate_point(line, stops))
    for _ in range(_SMOOTHINGS):
        points[1:-1] = (points[:-2] + 2 * points[1:-1] + points[2:]) / 4
    return shapely.LineString(points)
