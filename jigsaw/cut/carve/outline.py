"""Silhouettes as rims: the board's own, and those of the figures on it."""

from typing import Any

import numpy as np
import shapely

from jigsaw.cut.carve.rims import Rim
from jigsaw.cut.plan import Plan
from jigsaw.geometry.curves import Curves, snap, split
from jigsaw.geometry.fit import bends, fit_cubics
from jigsaw.geometry.ragged import Floats
from jigsaw.puzzle import OUTSIDE

_CORNER = 0.7  # radians


def sturdy_wall(plan: Plan) -> float:
    """What figures are thickened to: the limit, with room for fitting curves and for flattening them again."""
    return max(1.1 * plan.limits.width, plan.tab_unit / 30)


def outline_rims(shape: shapely.Polygon, plan: Plan) -> list[Rim]:
    """The outline, with its corners rounded, and then its holes."""
    shape = shapely.orient_polygons(shape)
    corners = [ring[:-1][bends(ring[:-1]) > _CORNER] for ring in _rings(shape)]
    if plan.corner_radius > 0.01:
        shape = _rounded(shape, np.concatenate(corners), plan.corner_radius)
    every = shapely.points(np.concatenate(corners))
    rings = _rings(shape)
    owner = np.array([shapely.distance(every, shapely.LinearRing(ring)) for ring in rings]).argmin(axis=0)
    points = np.concatenate(corners)
    return [Rim(smoothed(ring, plan), OUTSIDE, points[owner == number]) for number, ring in enumerate(rings)]


def smoothed(ring: Floats, plan: Plan) -> Floats:
    """A closed polyline as few cubics, each gentle enough for the wall check to follow it in three steps."""
    wall = sturdy_wall(plan)
    cubics = fit_cubics(ring, wall / 70)
    while len(rough := np.flatnonzero(Curves.of([cubics]).steps_within(wall / 25) > 3)):
        cubics[rough], rest = split(cubics[rough], 0.5)
        cubics = np.insert(cubics, rough + 1, rest, axis=0)
    return snap(cubics)


def _rings(shape: Any) -> list[Floats]:
    return [shapely.get_coordinates(ring) for ring in shapely.get_rings(shape)]


def _rounded(shape: shapely.Polygon, corners: Floats, radius: float) -> shapely.Polygon:
    """Only tips are taken off: a limb that is thinner than the rounding stays."""
    radius *= 0.9999
    opened = shape.buffer(-radius).buffer(radius, quad_segs=32)
    if isinstance(opened, shapely.Polygon) and shape.area - opened.area < 3 * radius**2 * max(len(corners), 1):
        return shapely.orient_polygons(opened) if not opened.is_empty else shape
    return _rounded(shape, corners, 0.7 * radius) if radius > 0.1 else shape
