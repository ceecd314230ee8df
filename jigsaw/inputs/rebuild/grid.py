"""Recognize rows and columns from the topology alone."""

from dataclasses import replace

import numpy as np

from jigsaw.geometry import ragged
from jigsaw.puzzle import OUTSIDE, Puzzle


def numbered_as_grid(puzzle: Puzzle) -> Puzzle:
    """Return the puzzle with `grid` set and ids that count row by row, or unchanged if it is no full grid.

    Holes inside pieces do not matter.
    """
    outer_rings = puzzle.piece_offsets[:-1]
    if (np.diff(puzzle.ring_offsets)[outer_rings] != 4).any():
        return puzzle
    # Position 4 * piece + k is the piece's k-th side, clockwise.
    index, offsets = ragged.take(puzzle.ring_offsets, outer_rings)
    darts = puzzle.darts[index]
    position = np.full(2 * len(puzzle.ends), -1)
    position[darts] = np.arange(len(darts))
    facing, outer = position[darts ^ 1], puzzle.across[index] == OUTSIDE
    corners = np.flatnonzero(outer & outer[ragged.preceding(offsets)])
    if len(corners) != 4 or ((facing < 0) != outer).any():
        return puzzle

    def turned(sides: ragged.Ints, quarters: int) -> ragged.Ints:
        return sides & ~3 | (sides + quarters) & 3

    # A piece is named by its top side.
    row: list[ragged.Ints] = [corners[[puzzle.nodes[puzzle.ends.ravel()[darts[corners]]].sum(axis=1).argmin()]]]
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
    from_the_top = puzzle.darts.copy()
    from_the_top[index.reshape(-1, 4)[order]] = darts[np.stack([turned(tops.ravel(), k) for k in range(4)], axis=1)]
    rings, piece_offsets = ragged.take(puzzle.piece_offsets, order)
    in_order, ring_offsets = ragged.take(puzzle.ring_offsets, rings)
    return replace(
        puzzle,
        darts=from_the_top[in_order],
        ring_offsets=ring_offsets,
        piece_offsets=piece_offsets,
        sides=np.where(puzzle.sides >= 0, np.argsort(order)[puzzle.sides.clip(min=0)], puzzle.sides),
        role=puzzle.role[order],
        grid=(tops.shape[1], tops.shape[0]),
    )
