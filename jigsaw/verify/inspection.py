"""The report on a puzzle that is already here, from its counts and its faults."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from jigsaw.geometry.ragged import Floats
from jigsaw.puzzle import Puzzle
from jigsaw.verify.faults import NOWHERE, Faults, find_faults
from jigsaw.verify.locks import grips
from jigsaw.verify.report import Report
from jigsaw.verify.rules import Rules
from jigsaw.verify.tally import Tally, figure_lists


@dataclass(frozen=True, eq=False)
class Inspection:
    puzzle: Puzzle
    faults: Faults
    report: Report

    @property
    def grip(self) -> float:
        """The least grip of any joint that locks, in mm; infinite if none does."""
        grip = grips(self.puzzle.curves.take(self.puzzle.joints))
        return float(grip[grip > self.report.kerf_mm].min(initial=np.inf))


def inspect(puzzle: Puzzle, rules: Rules, *, fits: bool = True, crossings: Floats = NOWHERE) -> Inspection:
    """`crossings` are the nodes that stand for crossings, in a rebuilt cut file. `fits` counts false fits."""
    faults = find_faults(puzzle, rules, fits=fits, crossings=crossings)
    return Inspection(puzzle, faults, report_on(puzzle, rules, faults))


def report_on(puzzle: Puzzle, rules: Rules, faults: Faults) -> Report:
    tally, grid = (Tally.of(puzzle), puzzle.grid) if puzzle.is_whole else (Tally.of(_owning_all(puzzle)), None)
    return tally.report(puzzle.size, grid, rules, **faults.metrics(), **figure_lists(puzzle))


def _owning_all(puzzle: Puzzle) -> Puzzle:
    """With absent neighbors renamed, so that every cut is counted as belonging to a piece that is here."""
    present = np.where(np.isin(puzzle.sides, puzzle.piece_id), puzzle.sides, -1).max(axis=1, keepdims=True)
    return replace(puzzle, sides=np.where(puzzle.sides >= 0, np.minimum(puzzle.sides, present), puzzle.sides))
