"""Recognize rows and columns from the topology alone."""

from dataclasses import replace

import numpy as np

from jigsaw.geometry import ragged
from jigsaw.puzzle import OUTSIDE, Puzzle


def numbered_as_grid(puzzle: Puzzle) -> Puzzle:
    """With ids that count row by row and `grid` set, if its pieces are a full rectangular grid. Else unchanged."""
    if len(puzzle.ring_offsets) != len(puzzle) + 1 or (np.diff(puzzle.ring_offsets) != 4).any():
        return puzzle
    # Position 4 * piece + k is the piece's k-th side, clockwise.
    position = np.full(2 * len(puzzle.ends), -1)
    position[puzzle.darts] = np.arange(len(puzzle.darts))
    facing, outer = position[puzzle.darts ^ 1], puzzle.across == OUTSIDE
    corners = np.flatnonzero(outer & outer[ragged.preceding(puzzle.ring_offsets)])
    if len(corners) != 4 or ((facing < 0) != outer).any():
        return puzzle

    def turned(sides: ragged.Ints, quarters: int) -> ragged.Ints:
        return sides & ~3 | (sides + quarters) & 3

    # A piece is named by its top side.
    row: list[ragged.Ints] = [corners[[puzzle.nodes[puzzle.ends.ravel()[puzzle.darts[corners]]].sum(axis=1).argmin()]]]
    while (left := facing[turned(row[-1], 1)])[0] >= 0 and len(row) <= len(puzzle):
        row.append(turned(left, 1))
    rows = [np.concatenate(row)]
    while (below := facing[turned(rows[-1], 2)]).min() >= 0 and len(rows) * len(row) <= len(puzzle):
        rows.append(below)
    tops = np.array(rows)
    order = tops.ravel() >> 2
    rim = np.concatenate([tops[0], turned(tops[:, -1], 1), turned(tops[-1], 2), turned(tops[:, 0], 3)])
    side_by_side = np.array_equal(facing[turned(tops[:, :-1], 1)], turned(tops[:, 1:], 3))
    if not (side_by_side and outer[rim].all() and np.array_equal(np.sort(order), np.arange(len(puzzle)))):
        return puzzle
    return replace(
        puzzle,
        darts=puzzle.darts[np.stack([turned(tops.ravel(), k) for k in range(4)], axis=1).ravel()],
        sides=np.where(puzzle.sides >= 0, np.argsort(order)[puzzle.sides.clip(min=0)], puzzle.sides),
        role=puzzle.role[order],
        grid=(tops.shape[1], tops.shape[0]),
    )
