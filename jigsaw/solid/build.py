"""The stages in a row: flatten, leave a gap, triangulate, extrude and bevel."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np

from jigsaw.errors import JigsawError
from jigsaw.geometry import ragged
from jigsaw.geometry.outlines import Outlines
from jigsaw.geometry.polylines import as_linestrings
from jigsaw.puzzle import POINTS_A_CUT, Puzzle, steps_of_cut
from jigsaw.solid.bevel import bevel
from jigsaw.solid.extrude import FINEST_PITCH, Solids, extrude
from jigsaw.solid.inset import mitered, shrink
from jigsaw.solid.triangulate import Templates

USUAL_TOLERANCE = 0.05
"""Of pieces for printing, in mm."""


_BUDGET_EXAMPLES = 200
_BISECTIONS = 6  # which find a tolerance to within 5%


@dataclass(frozen=True)
class PointBudget:
    points: float  # around a piece, on average
    coarsest: float  # mm; a cut that needs more points to stay within this gets them

    def tolerance(self, examples: Puzzle) -> float:
        """The finest tolerance at which pieces like these keep to the budget."""
        fine, coarse = self.coarsest / 16, self.coarsest
        examples = examples.select(np.arange(len(examples))[:: len(examples) // _BUDGET_EXAMPLES + 1])
        for _ in range(_BISECTIONS):
            middle = math.sqrt(fine * coarse)
            is_over = len(_sparse(examples, middle).points) > self.points * len(examples)
            fine, coarse = (middle, coarse) if is_over else (fine, middle)
        return coarse


def _sparse(pieces: Puzzle, tolerance: float) -> Outlines:
    """Outlines with few points for their tolerance. Each cut is simplified once, so neighbors still agree."""
    import shapely

    cuts = pieces.flatten_cuts(tolerance / 8)
    lines = shapely.simplify(as_linestrings(cuts.points, cuts.offsets), tolerance, preserve_topology=False)
    offsets = ragged.offsets_of(shapely.get_num_coordinates(lines))
    return pieces.walk(replace(cuts, points=shapely.get_coordinates(lines), offsets=offsets))[0]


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
    budget: PointBudget | None = None  # if set, `trained` turns it into a tolerance

    def trained(self, examples: Puzzle) -> SolidSpec:
        """With templates from outlines halfway up the bevel, so that they suit both the back and the top."""
        if self.budget and self.tolerance is None:
            return replace(self, tolerance=self.budget.tolerance(examples)).trained(examples)
        halfway, _ = mitered(self.outlines(examples), self.bevel / 2)
        return replace(self, templates=Templates.learn(halfway))

    def outlines(self, pieces: Puzzle) -> Outlines:
        if self.tolerance is None:
            return shrink(pieces.flatten(points=self.points), self.gap / 2)
        if self.budget:
            return shrink(_sparse(pieces, self.tolerance), self.gap / 2)
        # Classic joints all get the same count of points where that is about right, so that they share templates.
        curves = pieces.curves
        counts = np.repeat(curves.counts, curves.counts)
        usual = np.where((counts == 3) & ~curves.straight, steps_of_cut(counts, ragged.ranks(curves.offsets), 32), 1)
        cuts = curves.flatten_within(self.tolerance, usual if self.tolerance <= USUAL_TOLERANCE else 1)
        return shrink(pieces.walk(cuts)[0], self.gap / 2)

    def __call__(self, pieces: Puzzle) -> Solids:
        outlines = self.outlines(pieces)
        try:
            solids = extrude(outlines, self.thickness, self.templates, self.pitch)
        except ValueError:
            if self.tolerance is None or self.tolerance > 0.01:
                return replace(self, tolerance=0.01 if self.tolerance else 0.05)(pieces)
            raise JigsawError("a piece is too thin to make a solid of: use a smaller --gap", "gap") from None
        return bevel(solids, self.bevel, self.bevel_segments)
