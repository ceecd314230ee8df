"""Whimsies that fit their own place in two ways, or fit another's, whatever junctions lie along them."""

import numpy as np
import shapely

from jigsaw.geometry.ragged import Floats, Ints
from jigsaw.geometry.vectors import length, turned, unit
from jigsaw.puzzle import Puzzle


def find_double(puzzle: Puzzle, pieces: Ints, tolerance: float) -> tuple[int, str] | None:
    """The first of these positions that is symmetric or has another's outline, and words that say which."""
    if not len(pieces):
        return None
    polygons = puzzle.select(pieces).flatten(tolerance / 10).to_shapely()
    outlines = [shapely.get_coordinates(shape.exterior) - shapely.get_coordinates(shape.centroid) for shape in polygons]
    sizes = shapely.area(polygons)
    for one, size in enumerate(sizes.tolist()):
        for other in (one + np.flatnonzero(np.abs(sizes[one:] - size) < 0.02 * size)).tolist():
            if _fits_turned(outlines[one], outlines[other], tolerance, one == other):
                how = "fits its place more than one way round" if one == other else "has a double that fits its place"
                return int(pieces[one]), how
    return None


def _fits_turned(one: Floats, other: Floats, tolerance: float, same: bool) -> bool:
    """Whether some turn about their centers lays the outlines on each other. It must match their farthest points."""
    far = one[length(one).argmax()]
    matching = other[np.abs(length(other) - length(far)) <= tolerance]
    if same:
        matching = matching[length(matching - far) > 0.3 * length(far)]
    target = shapely.LineString(other)
    shapely.prepare(target)
    return any(
        shapely.dwithin(target, shapely.points(turned(one, heading)), tolerance).all()
        for heading in turned(unit(matching), unit(far) * [1, -1])
    )
