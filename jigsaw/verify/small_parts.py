"""Pieces that a young child could swallow."""

import numpy as np

from edgecheck.words import plural
from jigsaw.geometry.vectors import length
from jigsaw.puzzle import Puzzle

_SWALLOWED_WIDTH = 32.0
"""In mm. Toy rules test small parts in a cylinder 31.7 mm wide."""

_NO_CLAIM = "No toy safety standard has been checked, and a tab can break off: supervise young children."


def small_parts_warning(puzzle: Puzzle) -> str:
    """Return what to tell someone who makes this puzzle for a child."""
    import shapely

    boxes = shapely.get_coordinates(shapely.oriented_envelope(puzzle.flatten().to_shapely())).reshape(-1, 5, 2)
    widths = length(np.diff(boxes, axis=1)).min(axis=1)
    if not (small := int(np.count_nonzero(widths < _SWALLOWED_WIDTH))):
        return f"The narrowest piece is {widths.min():.0f} mm wide. {_NO_CLAIM}"
    return (
        f"Warning: choking hazard. {plural(small, 'piece')} under {_SWALLOWED_WIDTH:g} mm wide, "
        f"down to {widths.min():.0f} mm, may be small enough to swallow. {_NO_CLAIM}"
    )
