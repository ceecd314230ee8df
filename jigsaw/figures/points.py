"""A small fillet on each sharp corner. A figure's tip is its own point, and its notch is a neighbor's."""

import math

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from jigsaw.geometry.polylines import angle_between, points_along, way_along
from jigsaw.geometry.ragged import Floats
from jigsaw.geometry.vectors import unit
from jigsaw.inputs.areas import parts_of

_SHARP = math.radians(61)
_NEEDLE = math.radians(30)  # a sharper corner needs more than a small fillet, and is left to `sturdy`
_ARC_POINTS = 13

# In widths.
_REACH = 0.58  # a corner's angle is measured this far back along both sides: 1.5 mm at the usual wall
_FILLET = 0.2  # the radius that makes a 40 degree corner measure over 60


def points_rounded(shape: BaseGeometry, width: float) -> BaseGeometry:
    """The shape with its tips and notches of under about 60 degrees rounded. All else stays exactly as it is."""
    parts = []
    for part in parts_of(shape, 2):
        shell, *holes = (_ring_rounded(shapely.get_coordinates(ring), width) for ring in shapely.get_rings(part))
        parts.append(shapely.Polygon(shell, holes))
    rounded = parts[0] if len(parts) == 1 else shapely.MultiPolygon(parts)
    return rounded if rounded.is_valid else shape


def _ring_rounded(ring: Floats, width: float) -> Floats:
    """`ring` is closed. The result need not repeat its first point."""
    way = way_along(ring)
    perimeter, reach = float(way[-1]), _REACH * width
    if perimeter < 8 * reach:
        return ring

    def at(stops: Floats) -> Floats:
        return points_along(ring, way, stops % perimeter)

    def apart(stops: Floats, stop: float) -> Floats:
        return np.abs((stops - stop + perimeter / 2) % perimeter - perimeter / 2)

    corners, stops = ring[:-1], way[:-1]
    angles = np.abs(angle_between(at(stops - reach) - corners, at(stops + reach) - corners))
    kept, is_free = np.ones(len(stops), bool), np.ones(len(stops), bool)
    arcs, arc_stops = [], []
    for corner in np.argsort(angles, kind="stable")[: (angles < _SHARP).sum()].tolist():
        if not is_free[corner]:
            continue
        stop, angle = float(stops[corner]), float(angles[corner])
        is_free &= apart(stops, stop) > 3 * reach
        if angle > _NEEDLE:
            setback = _FILLET * width / math.tan(angle / 2)
            kept &= apart(stops, stop) > 1.02 * setback
            arcs.append(_arc(*at(stop + setback * np.array([-1.0, -0.95, 0.95, 1.0]))))
            arc_stops.append((stop + np.linspace(-setback, setback, _ARC_POINTS)) % perimeter)
    if not arcs:
        return ring
    order = np.argsort(np.concatenate([stops[kept], *arc_stops]), kind="stable")
    return np.concatenate([corners[kept], *arcs])[order]


def _arc(start: Floats, after_start: Floats, before_end: Floats, end: Floats) -> Floats:
    """Points on a nearly circular cubic that leaves `start` and arrives at `end` along the outline."""
    leaving, arriving = unit(np.array([after_start - start, end - before_end]))
    turn = math.acos(np.clip(leaving @ arriving, -1, 1))
    handle = math.dist(start, end) / (3 * math.cos(turn / 4) ** 2)
    t = np.linspace(0, 1, _ARC_POINTS)[:, None]
    weights = np.hstack([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3])
    return np.asarray(weights @ np.array([start, start + handle * leaving, end - handle * arriving, end]))
