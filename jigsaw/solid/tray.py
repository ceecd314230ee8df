"""The outlines of a tray that holds the assembled puzzle."""

from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

from jigsaw.geometry.polylines import as_linestrings
from jigsaw.puzzle import Puzzle

_FLATNESS = 0.01


def tray_plan(puzzle: Puzzle, play: float, width: float) -> tuple[NDArray[Any], shapely.Polygon]:
    """The polygons of the pocket, `play` outside the puzzle, and the one of the rim around it. Neither has holes."""
    rim = puzzle.curves.take(puzzle.rim).flatten_within(_FLATNESS)
    loops = shapely.polygonize(as_linestrings(rim.points, rim.offsets))
    board = shapely.union_all(shapely.get_parts(loops))
    pocket = _filled(board.buffer(play, join_style="mitre", mitre_limit=2))
    # Growing farther and shrinking back rounds the notches, which would be weak points.
    edge = board.buffer(play + 2 * width, quad_segs=32).buffer(-width, quad_segs=32)
    return pocket, _filled(edge if isinstance(edge, shapely.Polygon) else edge.convex_hull)[0]


def _filled(area: Any) -> NDArray[Any]:
    solid = shapely.union_all(shapely.polygons(shapely.get_exterior_ring(shapely.get_parts(area))))
    return np.asarray(shapely.get_parts(shapely.simplify(solid, _FLATNESS / 2)))
