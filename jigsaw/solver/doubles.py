"""Whimsies that fit their own place in two ways, or fit another's, whatever junctions lie along them."""

import numpy as np
import shapely

from jigsaw.geometry.ragged import Floats, Ints
from jigsaw.geometry.vectors import length, turned, unit
from jigsaw.puzzle import Puzzle

_SAME_AREA = 0.02  # outlines whose areas differ by a larger share are not compared
_LEAST_TURN = 0.3  # radians; any outline nearly fits itself after a smaller turn


def find_double(puzzle: Puzzle, pieces: Ints, tolerance: float) -> tuple[int, str] | None:
    """Return the first of `pieces` that is symmetric or has another's outline, and words that say which; or None."""
    if not len(pieces):
        return None
    polygons = puzzle.select(pieces).flatten(tolerance / 10).to_shapely()
    outlines = [shapely.get_coordinates(shape.exterior) - shapely.get_coordinates(shape.centroid) for shape in polygons]
    sizes = shapely.area(polygons)
    for one, size in enumerate(sizes.tolist()):
        for other in (one + np.flatnonzero(np.abs(sizes[one:] - size) < _SAME_AREA * size)).tolist():
            if _fits_turned(outlines[one], outlines[other], tolerance, one == other):
                how = "fits its place more than one way round" if one == other else "has a double that fits its place"
                return int(pieces[one]), how
    return None


def _fits_turned(one: Floats, other: Floats, tolerance: float, same: bool) -> bool:
    """Whether some turn about their centers lays the outlines on each other. It must match their farthest points."""
    far = one[length(one).argmax()]
    matching = other[np.abs(length(other) - length(far)) <= tolerance]
    if same:
        matching = matching[length(matching - far) > _LEAST_TURN * length(far)]
    target = shapely.LineString(other)
    shapely.prepare(target)
    return any(
        shapely.dwithin(target, shapely.points(turned(one, heading)), tolerance).all()
        for heading in turned(unit(matching), unit(far) * [1, -1])
    )
