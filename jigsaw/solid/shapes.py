"""What the public stages take as flat shapes: a puzzle, its outlines, or shapely polygons."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from jigsaw.errors import JigsawError
from jigsaw.geometry import ragged
from jigsaw.geometry.outlines import Outlines
from jigsaw.geometry.ragged import Ints
from jigsaw.puzzle import Puzzle

if TYPE_CHECKING:
    from shapely import MultiPolygon, Polygon

Shapes: TypeAlias = "Outlines | Puzzle | Polygon | MultiPolygon | Iterable[Polygon | MultiPolygon]"


def as_outlines(shapes: Shapes) -> tuple[Outlines, Ints | None]:
    """The outlines, and for shapely polygons the position of each outline point among its polygon's own points.

    A polygon's own points are its exterior's and then each hole's, without the points that close the rings. They
    differ from the outline's where a ring had to be reversed, or a repeated point dropped.
    """
    shapes = getattr(shapes, "puzzle", shapes)  # what `make` and `load` return
    if isinstance(shapes, Outlines):
        return shapes, None
    if isinstance(shapes, Puzzle):
        return shapes.flatten(), None
    import shapely

    given = list(shapes) if isinstance(shapes, Iterable) and not isinstance(shapes, str) else [shapes]
    for shape in given:
        if not isinstance(shape, shapely.Polygon | shapely.MultiPolygon):
            raise JigsawError(f"expected a puzzle, its outlines or shapely polygons, not {type(shape).__name__}")
    polygons = shapely.get_parts(given)
    if not len(polygons) or shapely.is_empty(given).any():
        raise JigsawError("there is no polygon, or one is empty")
    for number in np.flatnonzero(~shapely.is_valid(polygons))[:1]:
        raise JigsawError(f"outline {number} is not a simple polygon: {shapely.is_valid_reason(polygons[number])}")

    rings, owner = shapely.get_rings(polygons, return_index=True)
    piece_offsets = ragged.offsets_of(np.bincount(owner))
    closed = ragged.offsets_of(shapely.get_num_coordinates(rings))
    points = np.delete(shapely.get_coordinates(rings), closed[1:] - 1, axis=0)
    own = Outlines(points, closed - np.arange(len(closed)), piece_offsets)
    backwards = shapely.is_ccw(rings) != (ragged.ranks(piece_offsets) == 0)
    starts = np.where(backwards, own.ring_offsets[1:] - 1, own.ring_offsets[:-1])
    order = ragged.runs(starts, np.diff(own.ring_offsets), backwards)[0]
    kept = (points[order] != points[order][own.following]).any(axis=1)
    outlines = Outlines(points[order[kept]], ragged.offsets_of(kept)[own.ring_offsets], piece_offsets)
    return outlines, ragged.ranks(own.point_offsets)[order[kept]]
