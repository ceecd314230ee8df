"""Where pieces come from: a plan that is built band by band, or a puzzle that is already here."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from jigsaw.cut.build import Cut, build, build_rows
from jigsaw.cut.plan import Plan
from jigsaw.puzzle import Puzzle
from jigsaw.verify.faults import COUNTED
from jigsaw.verify.report import Report
from jigsaw.verify.tally import Tally, figure_lists

if TYPE_CHECKING:
    from PIL.Image import Image

WINDOW = 100_000
"""Pieces in a band. No output depends on it."""

_EXAMPLES = 600


@dataclass(eq=False)
class Findings:
    """What building some of a board showed."""

    tally: Tally = field(default_factory=Tally)
    metrics: dict[str, Any] = field(default_factory=dict)  # by field of a Report

    @staticmethod
    def of(cut: Cut) -> Findings:
        metrics = cut.faults.metrics() | asdict(cut.tricks) | figure_lists(cut.puzzle)
        metrics |= {"fits": cut.fits, "grid": cut.puzzle.grid, "notes": tuple(cut.notes)}
        return Findings(Tally.of(cut.puzzle, cut.directions), metrics)

    def add(self, other: Findings) -> None:
        self.tally.add(other.tally)
        mine, theirs = self.metrics, other.metrics
        self.metrics = dict(theirs)
        if mine:
            self.metrics |= {name: mine[name] + theirs[name] for name in COUNTED}
            self.metrics |= {name: min(mine[name], theirs[name]) for name in ("sound", "thinnest_wall_mm")}


@dataclass(frozen=True, eq=False)
class Planned:
    plan: Plan
    picture: Image | None = None

    def bands(self, whole: bool) -> list[range]:
        columns, rows = self.plan.grid
        count = 1 if whole or self.plan.needs_whole_board else -(-rows // max(WINDOW // columns, 1))
        return [range(rows * band // count, rows * (band + 1) // count) for band in range(count)]

    def build(self, rows: range) -> tuple[Puzzle, Findings]:
        cut = build(self.plan, self.picture) if len(rows) == self.plan.grid[1] else build_rows(self.plan, rows)
        if words := self.plan.recipe.inscribe:
            import shapely

            from jigsaw.cut.inscribe import inscribed
            from jigsaw.figures.zones import zones_of

            recipe, size = self.plan.recipe, self.plan.size
            kept, avoided = zones_of(recipe, shapely.box(0, 0, *size), size).values()
            cut = replace(cut, puzzle=inscribed(cut.puzzle, words, recipe.lettering, cut.notes, kept + avoided))
        if drawn := self.plan.tiling.board:
            from jigsaw.design.regions import as_a_map

            cut = replace(cut, puzzle=as_a_map(cut.puzzle, drawn.regions, self.plan.recipe, cut.notes))
        return cut.puzzle, Findings.of(cut)

    def report(self, findings: Findings) -> Report:
        plan, metrics = self.plan, dict(findings.metrics)
        return findings.tally.report(plan.size, metrics.pop("grid"), plan.rules, seed=plan.seed, **metrics)

    @cached_property
    def examples(self) -> Puzzle:
        """The same pieces as `first_rows` of the whole board, without building it all."""
        columns, rows = self.plan.grid
        needed = min(-(-_example_count(self.plan.grid) // columns), rows)
        return first_rows(build_rows(self.plan, range(needed)).puzzle, self.plan.grid)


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
