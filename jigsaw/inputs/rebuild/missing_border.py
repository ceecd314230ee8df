"""Tell a file with no outer border from one whose lines run past its border. Both have lines that lead nowhere."""

import math

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from jigsaw.geometry.curves import Curves
from jigsaw.geometry.polylines import angle_between, as_linestrings
from jigsaw.geometry.ragged import Floats
from jigsaw.puzzle import OUTSIDE, Puzzle

_NOISE = 1 / 100  # of a piece's width: smaller wiggles are rounding, and are no turns
_SHAPED = 1.0  # radians for each piece width of line. A tab turns by about eight, and a gentle wave by two
_PLAINER = 1 / 3  # an outline that turns less than this share of what the other lines do is no row of joints
_SHALLOWEST_PIECE = 0.6  # of a piece's width


def lacks_its_border(enclosed: Puzzle, strays: Floats, box: Floats) -> bool:
    """Whether the outline of the `enclosed` regions is made of joints, with a ring of pieces between it and `box`.

    Joints have tabs or waves, and a border has none. Where all lines are straight, only the ring's depth can tell.
    """
    width = math.sqrt(np.median(enclosed.flatten().areas()))
    is_outer = (enclosed.sides == OUTSIDE).any(axis=1)
    outline = _joined(enclosed.curves.take(np.flatnonzero(is_outer)), width)
    loose = _joined(Curves.regular(strays[:, None]), width)
    inner = _joined(enclosed.curves.take(np.flatnonzero(~is_outer)), width) if not is_outer.all() else loose
    others = max(_turning(lines) / lines.length for lines in (inner, loose))
    if others * width > _SHAPED:
        return (_turning(outline) - math.tau) / outline.length > _PLAINER * others
    depths = np.abs(np.reshape(outline.bounds, (2, 2)) - box)
    return bool(depths.min() > _SHALLOWEST_PIECE * width)


def _joined(curves: Curves, width: float) -> BaseGeometry:
    flat = curves.flatten_within(_NOISE * width / 4)
    lines = shapely.MultiLineString(list(as_linestrings(flat.points, flat.offsets)))
    return shapely.line_merge(lines).simplify(_NOISE * width, preserve_topology=False)


def _turning(lines: BaseGeometry) -> float:
    """The sum of all turns along the lines, either way, in radians."""
    points, line = shapely.get_coordinates(shapely.get_parts(lines), return_index=True)
    steps = np.diff(points, axis=0)
    return float(np.abs(angle_between(steps[:-1], steps[1:]))[line[:-2] == line[2:]].sum())
