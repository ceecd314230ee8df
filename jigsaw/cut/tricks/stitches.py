"""Tabs beside a boundary: of many draws, the one that keeps the most boundary under the cut."""

from dataclasses import dataclass, replace

import numpy as np

from jigsaw.cut.plan import Plan
from jigsaw.cut.tabs import draw_joints
from jigsaw.cut.tricks.boundaries import NEAR, Boundaries, tree
from jigsaw.geometry import ragged
from jigsaw.geometry.curves import Curves
from jigsaw.geometry.ragged import Bools, Floats, Ints
from jigsaw.puzzle import OPEN, Puzzle

DRAWS = 16
_STRAY = 0.22  # of a side: how far from its middle a tab may go to get out of the way


@dataclass(frozen=True, eq=False)
class Stitches:
    """For each cut."""

    chosen: Bools  # whether a boundary is near enough for its tab to matter
    keys: Ints  # ascending, like the puzzle's own; with `roaming(plan)`, each draws its best tab first
    loss: Floats  # the weighted length of boundary, mm, that this tab gives up; negative if it gains

    @staticmethod
    def none(count: int) -> "Stitches":
        return Stitches(np.zeros(count, dtype=bool), np.arange(count), np.zeros(count))


def roaming(plan: Plan) -> Plan:
    given = plan.recipe.tab_offset
    return replace(plan, recipe=replace(plan.recipe, tab_offset=_STRAY if given is None else given))


def choose_stitches(puzzle: Puzzle, lines: Boundaries, plan: Plan) -> Stitches:
    result = Stitches.none(len(puzzle.ends))
    pitch = max(NEAR / 2, plan.tab_unit / 100)
    points = np.stack([lines.x, lines.y], axis=1)
    samples, owner = _samples(puzzle.curves, pitch)
    distance, nearest = tree(samples).query(points, k=1)
    # A point that one side follows is that side's to lose. Any other may be won by the tab of any side near it.
    followed, free = np.flatnonzero(distance <= NEAR), np.flatnonzero(distance > NEAR)
    middles = (puzzle.curves.starts + puzzle.curves.stops) / 2
    reach, near = tree(middles).query(points[free], k=2)
    within = reach < 0.5 * plan.tab_unit
    point = np.concatenate([followed, np.repeat(free, within.sum(axis=1))])
    side = np.concatenate([owner[nearest[followed]], near[within]])
    worth = (lines.lengths * lines.weights)[point]
    result.chosen[:] = (np.bincount(side, worth, len(middles)) > 0.1 * plan.tab_unit) & (puzzle.edge_style == OPEN)
    edges, kept = np.flatnonzero(result.chosen), result.chosen[side]
    if not len(edges):
        return result
    # A third coordinate keeps each side's points to its own curve.
    row, worth, sides = np.searchsorted(edges, side[kept]), worth[kept], puzzle.curves.take(edges)
    asked = np.column_stack([points[point[kept]], 4 * NEAR * row])

    def covered(curves: Curves) -> Floats:
        samples, owner = _samples(curves, pitch)
        distance = tree(np.column_stack([samples, 4 * NEAR * owner])).query(asked, distance_upper_bound=2 * NEAR)[0]
        return np.bincount(row, worth * (2.75 - 2.5 * distance / NEAR).clip(0, 1), len(edges)).round(3)

    loose = roaming(plan)
    scores = np.stack([covered(draw_joints(sides, edges * DRAWS + draw, loose, 0)[0]) for draw in range(DRAWS)])
    result.keys[:] *= DRAWS
    result.keys[edges] += scores.argmax(axis=0)
    result.loss[edges] = covered(sides) - scores.max(axis=0)
    return result


def _samples(curves: Curves, pitch: float) -> tuple[Floats, Ints]:
    lines = curves.flatten(np.ceil(curves.cubic_lengths() / pitch).astype(np.int64) + 1)
    return lines.points, ragged.owners(lines.offsets)
