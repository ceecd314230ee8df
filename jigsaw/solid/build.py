"""The stages in a row: flatten, leave a gap, triangulate, extrude and bevel."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np

from jigsaw.errors import JigsawError
from jigsaw.geometry import ragged
from jigsaw.geometry.curves import Curves, Polylines
from jigsaw.geometry.outlines import Outlines
from jigsaw.geometry.polylines import as_linestrings
from jigsaw.puzzle import POINTS_A_CUT, Puzzle, steps_of_cut
from jigsaw.solid.bevel import bevel
from jigsaw.solid.extrude import FINEST_PITCH, Solids, extrude
from jigsaw.solid.inset import mitered, shrink
from jigsaw.solid.triangulate import Templates

USUAL_TOLERANCE = 0.05
"""Of pieces for printing, in mm."""

_TAB_CUBICS, _POINTS_A_PRINTED_TAB = 3, 32
_LEAST_POINTS_A_TAB = 12  # fewer must be placed one by one, or the tab looks angular
_BUDGET_EXAMPLES = 200
_BISECTIONS = 6  # which find a tolerance to within 5%


@dataclass(frozen=True)
class PointBudget:
    """Outlines with few points. Each cut is flattened once, so neighbors still agree."""

    points: float  # around a piece, on average
    coarsest: float  # mm; a cut that needs more points to stay within this gets them
    points_a_tab: int = 0  # for classic tabs, so that pieces share templates; 0 if that would take too many
    tolerance: float = 0.0  # in mm, to which all other cuts are simplified

    def fitted(self, examples: Puzzle) -> PointBudget:
        """Return the budget with the finest outlines at which pieces like these keep to it."""
        examples = examples.select(np.arange(len(examples))[:: len(examples) // _BUDGET_EXAMPLES + 1])
        most = int(self.points / np.diff(examples.dart_offsets).mean())
        budget, fine = replace(self, points_a_tab=most, tolerance=self.coarsest), self.coarsest / 16
        if most < _LEAST_POINTS_A_TAB or not budget._holds_for(examples):
            budget = replace(budget, points_a_tab=0)
        for _ in range(_BISECTIONS):
            trial = replace(budget, tolerance=math.sqrt(fine * budget.tolerance))
            budget, fine = (trial, fine) if trial._holds_for(examples) else (budget, trial.tolerance)
        return budget

    def _holds_for(self, pieces: Puzzle) -> bool:
        return len(self.outlines(pieces).points) <= self.points * len(pieces)

    def outlines(self, pieces: Puzzle) -> Outlines:
        cuts = _flattened_alike(pieces.curves, self.coarsest, self.points_a_tab)
        others = np.flatnonzero((pieces.curves.counts != _TAB_CUBICS) | (self.points_a_tab == 0))
        if not len(others):
            return pieces.walk(cuts)[0]
        import shapely

        fine = pieces.curves.take(others).flatten_within(self.tolerance / 8)
        lines = shapely.simplify(as_linestrings(fine.points, fine.offsets), self.tolerance, preserve_topology=False)
        offsets = ragged.offsets_of(shapely.get_num_coordinates(lines))
        points, offsets = ragged.replaced(cuts.points, cuts.offsets, others, shapely.get_coordinates(lines), offsets)
        return pieces.walk(replace(cuts, points=points, offsets=offsets))[0]


def _flattened_alike(curves: Curves, tolerance: float, points: int) -> Polylines:
    """Classic tabs all get this many segments, unless they need more, so that their pieces share templates."""
    counts = np.repeat(curves.counts, curves.counts)
    usual = steps_of_cut(counts, ragged.ranks(curves.offsets), points)
    return curves.flatten_within(tolerance, np.where((counts == _TAB_CUBICS) & ~curves.straight, usual, 1))


@dataclass(frozen=True, eq=False)
class SolidSpec:
    """Turns pieces into solids. What a piece becomes does not depend on which others come with it."""

    thickness: float
    bevel: float
    bevel_segments: int = 1
    gap: float = 0.0
    tolerance: float | None = None  # None: `points` on each side instead
    points: int = POINTS_A_CUT
    pitch: float = FINEST_PITCH
    templates: Templates | None = None
    budget: PointBudget | None = None  # in place of `points`; it serves once the spec is `trained`

    def trained(self, examples: Puzzle) -> SolidSpec:
        """With templates from outlines halfway up the bevel, so that they suit both the back and the top."""
        spec = replace(self, budget=self.budget.fitted(examples)) if self.budget else self
        halfway, _ = mitered(spec.outlines(examples), self.bevel / 2)
        return replace(spec, templates=Templates.learn(halfway))

    def outlines(self, pieces: Puzzle) -> Outlines:
        if self.tolerance is not None:
            points = _POINTS_A_PRINTED_TAB if self.tolerance <= USUAL_TOLERANCE else 0
            outlines = pieces.walk(_flattened_alike(pieces.curves, self.tolerance, points))[0]
        else:
            outlines = self.budget.outlines(pieces) if self.budget else pieces.flatten(points=self.points)
        return shrink(outlines, self.gap / 2)

    def __call__(self, pieces: Puzzle) -> Solids:
        outlines = self.outlines(pieces)
        try:
            solids = extrude(outlines, self.thickness, self.templates, self.pitch)
        except ValueError:
            if self.tolerance is None or self.tolerance > 0.01:
                return replace(self, tolerance=0.01 if self.tolerance else 0.05)(pieces)
            raise JigsawError("a piece is too thin to make a solid of: use a smaller --gap", "gap") from None
        return bevel(solids, self.bevel, self.bevel_segments)
