"""Solids that are cut and split, through Manifold.

Meshes here have z up and lie where they do on the board, with y negated so that it points up the picture.
Areas are in the board's own coordinates.
"""

from typing import TypeAlias

import numpy as np
import shapely
from manifold3d import CrossSection, Manifold, Mesh64
from shapely.geometry.base import BaseGeometry

from jigsaw.geometry.curves import RESOLUTION, Curves
from jigsaw.geometry.outlines import Outlines
from jigsaw.geometry.polylines import as_arrays
from jigsaw.geometry.ragged import Floats, Ints

Mesh: TypeAlias = tuple[Floats, Ints]
"""Vertices and faces."""

_FLATNESS = 0.01  # mm, of a groove's walls
_THINNEST_RIDGE = 0.1  # mm between two grooves; thinner ones are cut away, so that no two grooves merely touch


def solid_of(vertices: Floats, faces: Ints) -> Manifold:
    return Manifold(
        Mesh64(np.array(vertices, dtype=np.float64, order="C"), np.array(faces, dtype=np.uint64, order="C"))
    )


def mesh_of(solid: Manifold) -> Mesh:
    mesh = solid.to_mesh64()
    return np.array(mesh.vert_properties), np.array(mesh.tri_verts, dtype=np.int64)


def prism(area: BaseGeometry, bottom: float, top: float) -> Manifold:
    """The area's polygons, filled between two heights. An empty area gives an empty solid.

    Points go onto the files' grid before they are triangulated, so that rounding cannot turn a triangle over.
    """
    polygons = [part for part in shapely.get_parts(shapely.set_precision(area, RESOLUTION)) if part.area > 0]
    if not polygons:
        return Manifold()
    outlines = Outlines.from_shapely(shapely.transform(polygons, lambda points: points * [1, -1]))
    rings = np.split(outlines.points, outlines.ring_offsets[1:-1])
    return Manifold.extrude(CrossSection(rings), top - bottom).translate((0, 0, bottom))


def grooves(lines: Curves, width: float) -> BaseGeometry:
    """The area that a round tool of this width clears along the lines."""
    strokes = shapely.MultiLineString(as_arrays(lines.flatten_within(_FLATNESS)))
    cleared = strokes.buffer((width + _THINNEST_RIDGE) / 2, quad_segs=4).buffer(-_THINNEST_RIDGE / 2, quad_segs=2)
    return cleared.simplify(_FLATNESS)
