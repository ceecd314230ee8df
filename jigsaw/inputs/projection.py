"""Regions in longitude and latitude, laid flat with north up so that their shapes look right."""

from collections.abc import Callable
from typing import Any

import numpy as np
import shapely
from shapely import affinity

from jigsaw.geometry.ragged import Floats
from jigsaw.inputs.areas import parts_of
from jigsaw.inputs.mend_regions import Geometries

_STEP = 0.5  # degrees: a longer edge is divided, so that it bends as its parallel does
_WIDEST_REGIONAL = 60.0  # degrees from the middle; there, the stereographic projection enlarges by a third
_OUTLIERS = 0.02  # of the area, which may lie farther out than that
_WORLD_MIDDLE = 11.0  # degrees east, so that a world map parts in the Bering Strait


def unwrapped(ring: Floats) -> Floats:
    """Return the ring with no jump at the antimeridian, so its longitudes may pass 180. It may enclose a pole."""
    ring = np.column_stack([np.unwrap(ring[:, 0], period=360), ring[:, 1]])
    if abs(ring[-1, 0] - ring[0, 0]) > 180:
        pole = np.copysign(90, ring[:, 1].mean())
        ring = np.vstack([ring, [ring[-1, 0], pole], [ring[0, 0], pole]])
    return ring


def projected(regions: Geometries) -> Geometries:
    """Return the regions with y down, at any scale.

    Up to a continent, the projection is stereographic about their middle, which keeps every shape. More of the world
    is in the Equal Earth projection.
    """
    parts = shapely.get_parts(regions)
    places = np.radians(shapely.get_coordinates(shapely.centroid(parts)))
    weights = shapely.area(parts) * np.cos(places[:, 1])
    middle = weights @ _on_the_globe(places)
    middle /= np.linalg.norm(middle) or 1
    corners, owner = shapely.get_coordinates(parts, return_index=True)
    is_far = _on_the_globe(np.radians(corners)) @ middle < np.cos(np.radians(_WIDEST_REGIONAL))
    is_world = weights[np.unique(owner[is_far])].sum() > _OUTLIERS * weights.sum()
    if is_world:
        regions = np.array([_within_one_turn(region) for region in regions])
    project: Any = _equal_earth if is_world else _stereographic(middle)
    flat = shapely.transform(shapely.segmentize(regions, _STEP), project)
    return np.array([valid_union(shapely.get_parts(region)) for region in flat])


def valid_union(polygons: Geometries) -> shapely.MultiPolygon:
    mended = shapely.make_valid(polygons, method="structure", keep_collapsed=False)
    return shapely.MultiPolygon(list(parts_of(shapely.union_all(mended), 2)))


def _on_the_globe(radians: Floats) -> Floats:
    longitude, latitude = radians.T
    return np.column_stack(
        [np.cos(latitude) * np.cos(longitude), np.cos(latitude) * np.sin(longitude), np.sin(latitude)]
    )


def _stereographic(middle: Floats) -> Callable[[Floats], Floats]:
    longitude = np.arctan2(middle[1], middle[0])
    east = np.array([-np.sin(longitude), np.cos(longitude), 0])
    axes = np.column_stack([east, np.cross(east, middle)])

    def project(degrees: Floats) -> Floats:
        # Rounding makes 180 east and 180 west one line again.
        points = _on_the_globe(np.radians(degrees)).round(12)
        return np.asarray(points @ axes / np.maximum(1 + points @ middle, 1e-6)[:, None])

    return project


def _within_one_turn(region: shapely.MultiPolygon) -> shapely.MultiPolygon:
    """Return the region with longitudes counted from the middle of a world map, and cut at its edges."""
    turns = [affinity.translate(region, turn - _WORLD_MIDDLE) for turn in (-360, 0, 360)]
    return valid_union(shapely.intersection(shapely.make_valid(turns), shapely.box(-180, -90, 180, 90)))


def _equal_earth(degrees: Floats) -> Floats:
    """By Šavrič, Patterson and Jenny, 2018."""
    longitude, latitude = np.radians(degrees).T
    height = np.polynomial.Polynomial([0, 1.340264, 0, -0.081106, 0, 0, 0, 0.000893, 0, 0.003796])
    sine = np.sqrt(3) / 2
    angle = np.arcsin(sine * np.sin(latitude))
    return np.column_stack([longitude * np.cos(angle) / (sine * height.deriv()(angle)), -height(angle)])
