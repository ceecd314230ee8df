"""What growing cuts need to know about the pieces and the cuts around them."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import shapely

from jigsaw.geometry import ragged
from jigsaw.geometry.curves import Curves
from jigsaw.geometry.ragged import Bools, Floats, Ints
from jigsaw.puzzle import Puzzle


@dataclass(frozen=True, eq=False)
class GrowthSite:
    """The chosen cuts, and the pieces beside them. Nothing else on the board can touch them."""

    curves: Curves  # of the chosen cuts
    keys: Ints
    ends: Ints  # (cuts, 2) nodes of the puzzle
    junctions: Ints  # the same, numbered from 0
    free: Bools  # for each junction, whether it may move
    sides: Ints  # (cuts, 2) into the arrays of pieces below
    obstacles: Curves  # the other cuts of those pieces
    obstacle_ends: Ints
    areas: Floats  # of each piece
    fixed_lengths: Floats  # how much of each piece's outline is obstacles
    centers: Floats  # (2, pieces)
    has_body: Bools  # whether a piece holds its own center

    @staticmethod
    def around(puzzle: Puzzle, cuts: Bools, tolerance: float) -> GrowthSite:
        """The site of these cuts, which must all lie between two pieces. Pieces are measured within `tolerance` mm."""
        ids = ragged.distinct(puzzle.sides[cuts])
        pieces = np.searchsorted(puzzle.piece_id, ids)
        darts, dart_offsets = ragged.take(puzzle.dart_offsets, pieces)
        outlines = puzzle.darts[darts] >> 1
        bounding = ragged.distinct(outlines)
        obstacles = bounding[~cuts[bounding]]
        nodes = ragged.distinct(puzzle.ends[cuts])
        pinned = np.zeros(len(puzzle.nodes), dtype=bool)
        pinned[puzzle.ends[~cuts]] = True
        polygons = puzzle.select(pieces).flatten(tolerance).to_shapely()
        # Rounding keeps the last bits of shapely's arithmetic, which growth would magnify, out of the result.
        centers = shapely.get_coordinates(shapely.centroid(polygons)).round(2).T
        return GrowthSite(
            curves=puzzle.curves.take(np.flatnonzero(cuts)),
            keys=puzzle.edge_key[cuts],
            ends=puzzle.ends[cuts],
            junctions=np.searchsorted(nodes, puzzle.ends[cuts]),
            free=~pinned[nodes],
            sides=np.searchsorted(ids, puzzle.sides[cuts]),
            obstacles=puzzle.curves.take(obstacles),
            obstacle_ends=puzzle.ends[obstacles],
            areas=shapely.area(polygons).round(1),
            fixed_lengths=ragged.reduce(np.add, puzzle.curves.take(outlines).lengths() * ~cuts[outlines], dart_offsets),
            centers=centers,
            has_body=shapely.contains_xy(polygons, *centers),
        )

    def piece_totals(self, forward: Floats, backward: Floats) -> Floats:
        """For each piece, the sum over its chosen cuts of the value for the side on which it lies."""
        return np.bincount(self.sides.T.ravel(), np.append(forward, backward)).astype(float)
