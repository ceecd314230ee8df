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
from jigsaw.inputs.shapes import Shape, Subpath, UnreadableError
from jigsaw.inputs.tangles import require_untangled, unreadable_if_geos_fails

_CLIP_TOLERANCE = 2e-5  # of the clipping region's size
_MOST_ABREAST = 10_000_000  # pairs of a segment and a subpath that lie level; GEOS takes time for each
_PAIRS_AT_ONCE = 1_000_000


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
    _refuse_stripes(rings)
    noded = shapely.union_all([shapely.LineString(ring) for ring in rings], grid_size=tolerance / 1000)
    faces = shapely.get_parts(shapely.polygonize(shapely.get_parts(noded)))
    if not len(faces):
        return shapely.Polygon()
    winding = _winding(shapely.get_coordinates(shapely.point_on_surface(faces)), rings)
    return shapely.union_all(faces[(winding % 2 if shape.fill_rule == "evenodd" else winding) != 0])


def _segments(rings: list[Floats]) -> tuple[Floats, Floats]:
    return np.concatenate([ring[:-1] for ring in rings]), np.concatenate([ring[1:] for ring in rings])


def _refuse_stripes(rings: list[Floats]) -> None:
    """Raises UnreadableError for thousands of subpaths side by side, or one within the next."""
    if len(rings) * sum(map(len, rings)) > _MOST_ABREAST:
        spans, firsts = np.sort(_segments(rings), axis=0), np.sort([ring[0] for ring in rings], axis=0)
        for (low, high), marks in zip(np.moveaxis(spans, 2, 0), firsts.T, strict=True):
            level = np.searchsorted(marks, high, "right") - np.searchsorted(marks, low)
            if level[low < high].sum() > _MOST_ABREAST:
                raise UnreadableError(f"has a shape of {len(rings):,} stripes or rings, which is too many to fill")


def _winding(points: Floats, rings: list[Floats]) -> ragged.Ints:
    """Signed crossings of a ray from each point. Each segment meets only the points level with it."""
    start, stop = _segments(rings)
    order, winding = np.argsort(points[:, 1]), np.zeros(len(points))
    first, last = np.searchsorted(points[order, 1], np.sort([start[:, 1], stop[:, 1]], axis=0))
    for some in np.array_split(np.arange(len(start)), 1 + int((last - first).sum()) // _PAIRS_AT_ONCE):
        index, offsets = ragged.runs(first[some], (last - first)[some])
        point, segment = order[index], some[ragged.owners(offsets)]
        (x, y), (dx, dy) = (points[point] - start[segment]).T, (stop[segment] - start[segment]).T
        winding += np.bincount(point, np.sign(dy) * (dx * y / dy > x), len(points))
    return winding.astype(np.int64)


def parts_of(geometry: BaseGeometry, dimension: int) -> NDArray[Any]:
    """Its polygons (2) or its lines (1), without the scraps of lower dimension that overlays leave."""
    parts = shapely.get_parts(shapely.get_parts(geometry))
    return np.compress((shapely.get_dimensions(parts) == dimension) & ~shapely.is_empty(parts), parts)


@unreadable_if_geos_fails()
def clipped(shapes: list[Shape], clip: list[Shape]) -> list[Shape]:
    """What shows of `shapes` through `clip`. A shape that is wholly inside keeps its curves."""
    if not clip or not shapes:
        return []
    require_untangled(clip)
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
        require_untangled([shape])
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
