"""Pack pieces on sheets by their true outlines, so that tabs reach in beside their neighbors.

Each piece falls toward the top of the sheet until it rests on those before it, pulled a little to the left.
"""

from typing import Any

import numpy as np
import shapely
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from jigsaw.arrange.placing import HEADINGS
from jigsaw.geometry.ragged import Floats, Ints
from jigsaw.geometry.vectors import turned
from jigsaw.puzzle import Puzzle

_COLUMNS_A_CELL = 40  # of the skyline; finer ones pack no tighter
_MOST_COLUMNS = 4000  # bounds the time on a very wide sheet
_PULL_LEFT = 0.4  # mm of depth that a piece gives up to lie 1 mm farther left


def footprints(puzzle: Puzzle, clearance: float, cell: float) -> NDArray[Any]:
    """Polygons that hold each piece and at least `clearance` around it."""
    tolerance = cell / 200
    polygons = puzzle.flatten(tolerance).to_shapely()
    return np.asarray(shapely.buffer(polygons, 1.02 * clearance + 1.5 * tolerance, quad_segs=5))


def least_room(shapes: NDArray[Any], room: Floats, cell: float) -> Floats | None:
    """None if every shape fits the room one way or the other; else a room that would do."""
    sizes = _sizes(shapes) + 2 * _pitch(room, cell)
    needed: Floats = np.sort(sizes, axis=1).max(axis=0)
    return None if (needed <= np.sort(room)).all() else needed


def nest(shapes: NDArray[Any], room: Floats, cell: float) -> tuple[Ints, Floats, Floats]:
    """Each shape's sheet, heading and shift. A half turn keeps the grain, so a quarter turn is the last resort."""
    pitch, sizes = _pitch(room, cell), _sizes(shapes)
    upright = np.all(sizes + 2 * pitch <= room, axis=1)
    sheets, headings, shifts = np.zeros(len(shapes), dtype=np.int64), np.zeros_like(sizes), np.zeros_like(sizes)
    skyline, sheet = np.zeros(int(room[0] / pitch)), 0
    outlines = shapely.segmentize(shapely.get_exterior_ring(shapes), pitch)
    # Large pieces go first. The rest keep their order, so that a sheet holds one part of the picture.
    area = sizes.prod(axis=1)
    for piece in np.argsort(np.where(area > 2 * np.median(area), -area, 0), kind="stable").tolist():
        points = shapely.get_coordinates(outlines[piece])
        ways = [_Profile(points, heading, pitch) for heading in HEADINGS[int(not upright[piece]) :: 2]]
        while True:
            (cost, column, y), way = min(((way.fall(skyline, room[1]), way) for way in ways), key=lambda try_: try_[0])
            if cost < np.inf:
                break
            skyline, sheet = np.zeros_like(skyline), sheet + 1
        skyline[column : column + len(way.bottom)] = y + way.bottom
        sheets[piece], headings[piece], shifts[piece] = sheet, way.heading, (column * pitch, y) - way.corner
    return sheets, headings, shifts


class _Profile:
    """The least and greatest y of a turned shape in each column, from the corner of its bounding box."""

    def __init__(self, ring: Floats, heading: Floats, pitch: float) -> None:
        points = turned(ring, heading)
        self.heading, self.corner, self._pitch = heading, points.min(axis=0), pitch
        x, y = (points - self.corner).T
        column = (x / pitch).astype(np.int64)
        self.top, self.bottom = np.full(column.max() + 1, np.inf), np.zeros(column.max() + 1)
        # No segment is longer than a column is wide, so each lies in the columns of its two ends.
        for end in (column[:-1], column[1:]):
            np.minimum.at(self.top, end, np.minimum(y[:-1], y[1:]))
            np.maximum.at(self.bottom, end, np.maximum(y[:-1], y[1:]))

    def fall(self, skyline: Floats, depth: float) -> tuple[float, int, float]:
        """The cost, column and y of its best resting place. The cost is infinite if there is none."""
        y = (sliding_window_view(skyline, len(self.top)) - self.top).max(axis=1)
        middle = (self.top + self.bottom).mean() / 2
        cost = y + middle + _PULL_LEFT * self._pitch * (np.arange(len(y)) + len(self.top) / 2)
        cost[y + self.bottom.max() > depth] = np.inf
        column = int(cost.argmin())
        return float(cost[column]), column, float(y[column])


def _pitch(room: Floats, cell: float) -> float:
    return max(cell / _COLUMNS_A_CELL, float(room[0]) / _MOST_COLUMNS)


def _sizes(shapes: NDArray[Any]) -> Floats:
    bounds = shapely.bounds(shapes)
    return np.asarray(bounds[:, 2:] - bounds[:, :2])
