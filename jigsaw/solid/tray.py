"""A tray that holds the assembled puzzle."""

from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

from jigsaw.geometry.outlines import Outlines
from jigsaw.geometry.polylines import as_linestrings
from jigsaw.geometry.ragged import Floats, Ints
from jigsaw.puzzle import Puzzle
from jigsaw.solid.extrude import on_grid
from jigsaw.solid.triangulate import triangulate

_FLATNESS = 0.01


def tray_plan(puzzle: Puzzle, play: float, width: float) -> tuple[NDArray[Any], NDArray[Any]]:
    """The polygons of the pocket, `play` outside the puzzle, and the one of the rim around it. Neither has holes."""
    rim = puzzle.curves.take(puzzle.rim).flatten_within(_FLATNESS)
    loops = shapely.polygonize(as_linestrings(rim.points, rim.offsets))
    board = shapely.union_all(shapely.get_parts(loops))
    pocket = _filled(board.buffer(play, join_style="mitre", mitre_limit=2))
    # Growing farther and shrinking back rounds the notches, which would be weak points.
    edge = board.buffer(play + 2 * width, quad_segs=32).buffer(-width, quad_segs=32)
    return pocket, _filled(edge if isinstance(edge, shapely.Polygon) else edge.convex_hull)


def _filled(area: Any) -> NDArray[Any]:
    solid = shapely.union_all(shapely.polygons(shapely.get_exterior_ring(shapely.get_parts(area))))
    return np.asarray(shapely.get_parts(shapely.simplify(solid, _FLATNESS / 2)))


def recessed(plate: Any, pockets: NDArray[Any], height: float, floor: float, pitch: float) -> tuple[Floats, Ints]:
    """The closed mesh of a plate with pockets sunk into it down to `floor`, with y negated so that it points up."""
    areas = shapely.transform(np.array([plate, *pockets]), lambda xy: np.asarray(on_grid(xy * [1, -1], pitch)))
    outer, inner = Outlines.from_shapely(areas[:1]), Outlines.from_shapely(areas[1:])
    top = Outlines.from_shapely(shapely.get_parts(shapely.build_area(shapely.GeometryCollection(list(areas)))))
    triangles = [_cap(outer, 0.0)[:, ::-1], _cap(top, height), _cap(inner, floor)]
    triangles += [_wall(outer, 0.0, height), _wall(inner, height, floor)]
    vertices, faces = np.unique(np.concatenate(triangles).reshape(-1, 3) + 0.0, axis=0, return_inverse=True)
    return vertices, faces.reshape(-1, 3)


def _at(points: Floats, z: float) -> Floats:
    return np.concatenate([points, np.full((*points.shape[:-1], 1), z)], axis=-1)


def _cap(outlines: Outlines, z: float) -> Floats:
    return _at(outlines.points[triangulate(outlines).among_all(outlines.point_offsets)], z)


def _wall(outlines: Outlines, start: float, stop: float) -> Floats:
    """Facing out of the outlines if it rises, and into them if it falls."""
    here, ahead = outlines.points, outlines.points[outlines.following]
    a, b, c, d = _at(here, start), _at(ahead, start), _at(ahead, stop), _at(here, stop)
    return np.stack([a, b, c, a, c, d], axis=1).reshape(-1, 3, 3)
