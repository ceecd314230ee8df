"""Grown cuts: branching, coral-like joints that hold by their shape."""

from dataclasses import replace

import numpy as np

from jigsaw.cut.growth.schedule import develop
from jigsaw.cut.growth.site import GrowthSite
from jigsaw.cut.growth.smooth import smooth_curves
from jigsaw.geometry.curves import snap
from jigsaw.geometry.ragged import Bools
from jigsaw.puzzle import Puzzle

__all__ = ["grow", "least_cell"]

_WIDTHS_IN_LEAST_CELL = 7.0
"""In smaller pieces, too few joints have room for a lobe with a neck."""

_TOLERANCE = 0.003
"""How far the cubics may stray from the grown points, as a share of a cell."""


def least_cell(width: float) -> float:
    """The side in mm of the smallest square piece that can grow limbs `width` mm wide that hold."""
    return _WIDTHS_IN_LEAST_CELL * width


def grow(
    puzzle: Puzzle, cuts: Bools, *, cell: float, growth: float = 0.5, width: float, grip: float, seed: int
) -> Puzzle:
    """The puzzle with the chosen `cuts` grown, or grown anew. Its topology and all its other cuts stay as they are.

    A junction moves only if all its cuts are chosen. A chosen cut with a piece on one side only is left alone.
    `cell` is the side of a square of a usual piece's area, `width` the least distance between the cut lines of a
    wall, and `grip` the gap at which joints should still lock, all in mm. `growth` runs from 0, for stubby lobes,
    to 1, for a deep maze. Faults are rare but possible: the caller checks, and grows the offenders with another seed.
    """
    cuts = cuts & (puzzle.sides.min(axis=1) >= 0)
    if not cuts.any():
        return puzzle
    site = GrowthSite.around(puzzle, cuts, _TOLERANCE * cell)
    chains = develop(site, cell=cell, growth=growth, width=width, grip=grip, seed=seed)
    curves = smooth_curves(chains, _TOLERANCE * cell)
    curves = replace(curves, cubics=snap(curves.cubics))

    nodes, moved = puzzle.nodes.copy(), site.free[site.junctions]
    nodes[site.ends[moved]] = np.stack([curves.starts, curves.stops], axis=1)[moved]
    curves.cubics[curves.offsets[:-1], 0] = nodes[site.ends[:, 0]]
    curves.cubics[curves.offsets[1:] - 1, 3] = nodes[site.ends[:, 1]]
    return replace(puzzle, nodes=nodes, curves=puzzle.curves.replaced(np.flatnonzero(cuts), curves))
