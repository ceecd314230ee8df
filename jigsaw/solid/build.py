"""The stages in a row: flatten, leave a gap, triangulate, extrude and bevel."""

from __future__ import annotations

from dataclasses import dataclass, replace

from jigsaw.errors import JigsawError
from jigsaw.puzzle import POINTS_A_CUT, Puzzle
from jigsaw.solid.bevel import bevel
from jigsaw.solid.extrude import FINEST_PITCH, Solids, extrude
from jigsaw.solid.inset import shrink
from jigsaw.solid.triangulate import Templates


@dataclass(frozen=True, eq=False)
class Mold:
    """Turns pieces into solids. What a piece becomes does not depend on which others come with it."""

    thickness: float
    bevel: float
    bevel_segments: int = 1
    gap: float = 0.0
    tolerance: float | None = None  # None: `points` on each side instead
    points: int = POINTS_A_CUT
    pitch: float = FINEST_PITCH
    templates: Templates | None = None

    def trained(self, examples: Puzzle) -> Mold:
        return replace(self, templates=Templates.learn(examples.flatten(self.tolerance, self.points)))

    def __call__(self, pieces: Puzzle) -> Solids:
        outlines = shrink(pieces.flatten(self.tolerance, self.points), self.gap / 2)
        try:
            solids = extrude(outlines, self.thickness, self.templates, self.pitch)
        except ValueError:
            if self.tolerance is None or self.tolerance > 0.01:
                return replace(self, tolerance=0.01 if self.tolerance else 0.05)(pieces)
            raise JigsawError("a piece is too thin to make a solid of: use a smaller --gap", "gap") from None
        return bevel(solids, self.bevel, self.bevel_segments)
