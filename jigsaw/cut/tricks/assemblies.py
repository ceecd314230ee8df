"""What makes a number of assemblies exact, and what to say when it cannot be built."""

from dataclasses import replace

import numpy as np
import shapely

from jigsaw.cut.plan import Plan
from jigsaw.cut.tricks.draft import Draft, deviations, look_alikes
from jigsaw.cut.tricks.twins import Group, ties_the_rest
from jigsaw.errors import JigsawError
from jigsaw.geometry.ragged import Floats
from jigsaw.geometry.vectors import length, turned, unit
from jigsaw.puzzle import ORDINARY, Puzzle


def is_exact(draft: Draft, puzzle: Puzzle, groups: list[Group], plan: Plan) -> bool:
    """Whether trading twins is the only freedom in the finished puzzle.

    A joint that fits no other, and is not so flat that it could lie on the rim, forces its two pieces together.
    If such joints tie all the other pieces into one frame, only its holes are left, and a twin with two such
    joints fits just the holes of its own group, one way round.
    """
    tolerance = plan.limits.fit_tolerance
    forcing = deviations(puzzle.curves) > 2 * tolerance
    forcing[look_alikes(replace(draft, puzzle=puzzle), tolerance).ravel()] = False
    twin = np.zeros(len(puzzle), dtype=bool)
    for group in groups:
        twin[group.pieces] = True
    keyed = all(forcing[group.darts[0, group.rim :] >> 1].sum() >= 2 for group in groups)
    return keyed and ties_the_rest(puzzle, forcing, twin)


def check_whimsies(puzzle: Puzzle, tolerance: float) -> None:
    """A whimsy that fits its place in two ways, or fits another's, would add assemblies of its own."""
    whimsies = np.flatnonzero(puzzle.role != ORDINARY)
    if not len(whimsies):
        return
    polygons = puzzle.select(whimsies).flatten(tolerance / 10).to_shapely()
    names = [puzzle.labels.get(number, "whimsy") for number in puzzle.piece_id[whimsies].tolist()]
    outlines = [shapely.get_coordinates(shape.exterior) - shapely.get_coordinates(shape.centroid) for shape in polygons]
    sizes = shapely.area(polygons)
    for one, other in np.argwhere(np.triu(np.abs(sizes - sizes[:, None]) < 0.02 * sizes)).tolist():
        if _fits_turned(outlines[one], outlines[other], tolerance, one == other):
            fault = "fits its place more than one way round" if one == other else "has a double that fits its place"
            raise JigsawError(
                f"the whimsy {names[one]!r} {fault}, which would spoil the count of --assemblies: choose another",
                "whimsy",
            )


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
