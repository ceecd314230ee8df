"""Judge a puzzle that may have come from anywhere, by the definitions in docs/guarantees.md."""

from dataclasses import dataclass

import numpy as np

from jigsaw.geometry.ragged import Floats, Ints
from jigsaw.puzzle import Puzzle
from jigsaw.verify.fits import count_false_fits
from jigsaw.verify.locks import grips, locked_sides
from jigsaw.verify.report import Limits, Report
from jigsaw.verify.survey import Survey, search_reach
from jigsaw.verify.tally import Tally
from jigsaw.verify.walls import find_pinches, vanishing


@dataclass(frozen=True, eq=False)
class Inspection:
    report: Report
    crossings: Floats  # (n, 2) places
    weak_pieces: Ints  # positions in the puzzle
    unheld_pieces: Ints
    loose_joints: Ints  # cuts
    false_fits: Ints  # cuts that are part of one


def inspect(puzzle: Puzzle, limits: Limits) -> Inspection:
    cuts, reach = puzzle.flatten_cuts(0.01), search_reach(puzzle, limits)
    pinches = find_pinches(puzzle, cuts, reach)
    walls = pinches.narrowest(len(puzzle), reach)
    weak = np.union1d(np.flatnonzero(walls < limits.width - 0.04), vanishing(puzzle, cuts, limits.width))
    joints = puzzle.curves.take(puzzle.joints)
    locked = np.zeros(len(puzzle.ends), dtype=bool)
    locked[puzzle.joints] = grips(joints) > limits.kerf
    unheld = np.flatnonzero((locked_sides(puzzle, locked) == 0) & locked.any())
    false_fits, alike = count_false_fits(joints, limits.fit_tolerance)
    crossings, loose = pinches.at[pinches.crossing], puzzle.joints[~locked[puzzle.joints]]
    report = Tally.of(puzzle).report(
        puzzle.size,
        puzzle.grid,
        limits,
        sound=not (len(crossings) or len(weak) or len(unheld)),
        crossings=len(crossings),
        weak_pieces=len(weak),
        loose_joints=len(loose),
        unheld_pieces=len(unheld),
        false_fits=false_fits,
        thinnest_wall_mm=round(max(Survey(puzzle, walls, locked).thinnest() - limits.kerf, 0), 2),
    )
    return Inspection(report, crossings, weak, unheld, loose, puzzle.joints[alike])
