"""What a carved board promises beyond sound walls, checked on the finished puzzle."""

import numpy as np

from jigsaw.cut.plan import Plan
from jigsaw.puzzle import ORDINARY
from jigsaw.verify.fits import count_false_fits
from jigsaw.verify.locks import holds, locked_groups, locked_sides
from jigsaw.verify.survey import Survey


def shortcoming(survey: Survey, plan: Plan, fits: str) -> str:
    """The guarantee that the puzzle misses, if any."""
    puzzle = survey.puzzle
    ordinary = puzzle.role == ORDINARY
    areas = puzzle.flatten().areas()[ordinary]
    if areas.min() < 0.34 * max(areas.mean(), np.sort(areas)[len(areas) // 2]):
        return "walls"

    unproven = puzzle.joints[~survey.locked[puzzle.joints]]
    plain = puzzle.curves.take(unproven)
    if plan.locks and len(puzzle) > 1:
        locked = survey.locked.copy()
        locked[unproven] = holds(plain.flatten_within(plan.tab_unit / 1000), np.arange(len(unproven)), plan.grip)
        needed = np.where(ordinary, min(2, len(puzzle) - 1), 1)
        if (locked_sides(puzzle, locked) < needed).any() or locked_groups(puzzle, locked).any():
            return "locks"
    # Sides that found no room for a tab were never compared. Tricks make joints alike on purpose.
    if fits == "unique" and not plan.recipe.plays_tricks and count_false_fits(plain, plan.limits.fit_tolerance)[0]:
        return "fits"
    return ""
