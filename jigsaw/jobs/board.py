"""Where pieces come from: a plan that is built band by band, or a puzzle that is already here."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from jigsaw.cut.build import build
from jigsaw.cut.plan import MOST_AUTO_UNIQUE, Plan
from jigsaw.cut.workbench import Workbench
from jigsaw.puzzle import Puzzle
from jigsaw.verify.fits import count_false_fits
from jigsaw.verify.locks import holds
from jigsaw.verify.report import Report
from jigsaw.verify.tally import Tally

if TYPE_CHECKING:
    from PIL.Image import Image

WINDOW = 100_000
"""Pieces in a band. No output depends on it."""

_EXAMPLES = 600


@dataclass(eq=False)
class Findings:
    """What building some of a board showed."""

    tally: Tally = field(default_factory=Tally)
    thinnest: float = np.inf
    loose: int = 0
    facts: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def add(self, other: Findings) -> None:
        self.tally.add(other.tally)
        self.thinnest, self.loose = min(self.thinnest, other.thinnest), self.loose + other.loose
        self.facts |= other.facts
        self.notes += other.notes


@dataclass(frozen=True, eq=False)
class Planned:
    plan: Plan
    picture: Image | None = None

    def bands(self, whole: bool) -> list[range]:
        columns, rows = self.plan.grid
        count = 1 if whole or self.plan.needs_whole_board else -(-rows // max(WINDOW // columns, 1))
        return [range(rows * band // count, rows * (band + 1) // count) for band in range(count)]

    def build(self, rows: range) -> tuple[Puzzle, Findings]:
        plan, bench = self.plan, Workbench(self.picture)
        survey = build(plan, rows, bench)
        puzzle = survey.puzzle
        unproven = puzzle.joints[(puzzle.owned & ~survey.locked)[puzzle.joints]]
        cuts = puzzle.curves.take(unproven).flatten_within(plan.tab_unit / 1000)
        loose = np.count_nonzero(~holds(cuts, np.arange(len(unproven)), plan.limits.kerf))
        facts = {"fits": plan.fits, "grid": puzzle.grid} | bench.facts
        if facts["fits"] == "unique" and plan.is_lattice:
            facts["false_fits"] = 0
        elif len(rows) == plan.grid[1] and (plan.piece_count <= MOST_AUTO_UNIQUE or facts["fits"] != "varied"):
            joints = puzzle.curves.take(puzzle.joints)
            facts["false_fits"] = count_false_fits(joints, plan.limits.fit_tolerance, most=500_000)[0]
        return puzzle, Findings(Tally.of(puzzle, survey.directions), survey.thinnest(), int(loose), facts, bench.notes)

    def report(self, findings: Findings) -> Report:
        """Any fault would have stopped the build."""
        plan, facts = self.plan, dict(findings.facts)
        thinnest = max(findings.thinnest - plan.limits.kerf, plan.limits.min_wall)
        measured: dict[str, Any] = {
            "crossings": 0,
            "weak_pieces": 0,
            "loose_joints": findings.loose,
            "unheld_pieces": 0,
        }
        measured |= {
            "thinnest_wall_mm": round(thinnest, 2),
            "seed": plan.seed,
            "notes": tuple(findings.notes),
        }
        return findings.tally.report(plan.size, facts.pop("grid"), plan.limits, **(measured | facts))

    @cached_property
    def examples(self) -> Puzzle:
        """The same pieces as `first_rows` of the whole board, without building it all."""
        columns, rows = self.plan.grid
        needed = min(-(-_example_count(self.plan.grid) // columns), rows)
        return first_rows(build(self.plan, range(needed), Workbench()).puzzle, self.plan.grid)


@dataclass(frozen=True, eq=False)
class Built:
    puzzle: Puzzle
    report: Report


Board: TypeAlias = Planned | Built


def first_rows(puzzle: Puzzle, grid: tuple[int, int] | None) -> Puzzle:
    """The pieces from which mesh writers learn their templates, so that all windows use the same ones."""
    return puzzle.select(np.arange(min(len(puzzle), _example_count(grid))))


def _example_count(grid: tuple[int, int] | None) -> int:
    return _EXAMPLES + (grid[0] if grid else 0)
