"""The lines and areas that a shape paints, as shapely geometry."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely.geometry.base import BaseGeometry

from jigsaw.geometry import curves, ragged
from jigsaw.geometry.ragged import Floats
from jigsaw.inputs.shapes import Shape, Subpath

_CLIP_TOLERANCE = 2e-5  # of the clipping region's size


def flattened(subpaths: Iterable[Subpath], tolerance: float) -> list[Floats]:
    """The points of each subpath."""
    chains = curves.Curves.of([cubics for cubics, _ in subpaths])
    if not len(chains):
        return []
    # Curves judges straightness on a fixed grid, too coarse for a tiny icon, so scale to suit it.
    scale = 10 * curves.RESOLUTION / tolerance
    flat = curves.Curves(chains.cubics * scale, chains.offsets).flatten_within(tolerance * scale)
    return np.split(flat.points / scale, flat.offsets[1:-1])


def extent(shapes: Iterable[Shape]) -> float:
    """The longer side of the box around all control points."""
    points = np.concatenate([cubics for shape in shapes for cubics, _ in shape.subpaths]).reshape(-1, 2)
    return max(float(np.ptp(points, axis=0).max()), 1e-9)


def traced(shape: Shape, tolerance: float) -> shapely.MultiLineString:
    return shapely.MultiLineString(flattened(shape.subpaths, tolerance))


def filled(shape: Shape, tolerance: float) -> BaseGeometry:
    """What the fill covers under the shape's fill rule, however its subpaths cross and nest."""
    rings = [np.concatenate([ring, ring[:1]]) for ring in flattened(shape.subpaths, tolerance)]
    noded = shapely.union_all([shapely.LineString(ring) for ring in rings], grid_size=tolerance / 1000)
    faces = shapely.get_parts(shapely.polygonize(shapely.get_parts(noded)))
    if not len(faces):
        return shapely.Polygon()
    winding = _winding(shapely.get_coordinates(shapely.point_on_surface(faces)), rings)
    return shapely.union_all(faces[(winding % 2 if shape.fill_rule == "evenodd" else winding) != 0])


def _winding(points: Floats, rings: list[Floats]) -> ragged.Ints:
    """Signed crossings of a ray from each point. Each segment meets only the points level with it."""
    start, stop = np.concatenate([ring[:-1] for ring in rings]), np.concatenate([ring[1:] for ring in rings])
    order = np.argsort(points[:, 1])
    first, last = np.searchsorted(points[order, 1], np.sort([start[:, 1], stop[:, 1]], axis=0))
    index, offsets = ragged.runs(first, last - first)
    point, segment = order[index], ragged.owners(offsets)
    (x, y), (dx, dy) = (points[point] - start[segment]).T, (stop - start)[segment].T
    crossings = np.sign(dy) * (dx * y / dy > x)
    return np.bincount(point, crossings, len(points)).astype(np.int64)


def parts_of(geometry: BaseGeometry, dimension: int) -> NDArray[Any]:
    """Its polygons (2) or its lines (1), without the scraps of lower dimension that overlays leave."""
    parts = shapely.get_parts(shapely.get_parts(geometry))
    return np.compress((shapely.get_dimensions(parts) == dimension) & ~shapely.is_empty(parts), parts)


def clipped(shapes: list[Shape], clip: list[Shape]) -> list[Shape]:
    """What shows of `shapes` through `clip`. A shape that is wholly inside keeps its curves."""
    if not clip or not shapes:
        return []
    tolerance = _CLIP_TOLERANCE * max(extent(clip), extent(shapes) / 100)
    window = shapely.union_all([filled(shape, tolerance) for shape in clip])
    generous = window.buffer(10 * tolerance)  # a border is often drawn right on the edge of its clip
    shapely.prepare(generous)
    shown = []
    for shape in shapes:
        lines = traced(shape, tolerance)
        if generous.covers(lines):
            shown.append(shape)
            continue
        if shape.fill:
            rings = shapely.get_rings(parts_of(filled(shape, tolerance) & window, 2))
            shown.append(replace(shape, subpaths=_subpaths(rings), stroke=None, fill_rule="evenodd"))
        if shape.stroke:
            inside = [part for line in lines.geoms for part in parts_of(line & generous, 1)]
            shown.append(replace(shape, subpaths=_subpaths(inside), fill=None))
    return [shape for shape in shown if shape.subpaths]


def _subpaths(lines: Iterable[BaseGeometry]) -> tuple[Subpath, ...]:
    chains = [(shapely.get_coordinates(line), line.is_closed) for line in lines]
    return tuple(Subpath(curves.lines(points[:-1], points[1:]), closed) for points, closed in chains)
