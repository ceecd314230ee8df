"""What must hold of every `Puzzle`, checked for those that come from a file or from a caller."""

import numpy as np

from jigsaw.errors import JigsawError
from jigsaw.geometry import ragged
from jigsaw.geometry.graphs import components
from jigsaw.puzzle import Puzzle


def validate(puzzle: Puzzle) -> None:
    """Raise JigsawError unless the model's invariants hold. Whether cuts cross is for `find_faults` to say."""

    def expect(holds: object, fault: str) -> None:
        if not holds:
            raise JigsawError(f"the puzzle is malformed: {fault}")

    edge_count, darts, curves = len(puzzle.ends), puzzle.darts, puzzle.curves
    expect(len(puzzle) > 0, "it has no pieces")
    for offsets in (puzzle.ring_offsets, puzzle.piece_offsets, curves.offsets):
        expect(np.all(np.diff(offsets) > 0), "a piece, ring or cut is empty")
    expect(np.isfinite(curves.cubics).all(), "a coordinate is not a number")
    expect(np.all((darts >= 0) & (darts < 2 * edge_count)), "a ring names a cut that does not exist")
    expect(np.all((puzzle.ends >= 0) & (puzzle.ends < len(puzzle.nodes))), "a cut ends on no node")
    expect(puzzle.piece_id[0] >= 0 and np.all(np.diff(puzzle.piece_id) > 0), "piece ids do not ascend")
    uses = np.bincount(darts, minlength=2 * edge_count)
    expect(uses.max() == 1, "two pieces lie on the same side of a cut")
    expect(uses.reshape(-1, 2).any(axis=1).all(), "a cut bounds no piece")
    holder = np.repeat(puzzle.piece_id, np.diff(puzzle.dart_offsets))
    expect(np.array_equal(puzzle.sides.ravel()[darts], holder), "a cut names the wrong piece as its side")
    tails, heads = puzzle.ends.ravel()[darts], puzzle.ends.ravel()[darts ^ 1]
    expect(np.array_equal(heads, tails[ragged.following(puzzle.ring_offsets)]), "a ring is not closed")
    tips = np.stack([curves.starts, curves.stops], axis=1)
    expect(np.array_equal(tips, puzzle.nodes[puzzle.ends]), "a curve does not end on its node")
    inner = np.flatnonzero(ragged.ranks(curves.offsets) > 0)
    expect(np.array_equal(curves.cubics[inner, 0], curves.cubics[inner - 1, 3]), "a curve has a break")
    outer = ragged.ranks(puzzle.piece_offsets) == 0
    expect(np.array_equal(puzzle.flatten().ring_areas() > 0, outer), "a ring runs the wrong way round")
    expect(_is_planar(puzzle), "Euler's formula fails")


def _is_planar(puzzle: Puzzle) -> bool:
    """V - E + F = 2 for each connected part, F counting the rings and the loops around empty space."""
    tail = puzzle.ends.ravel()
    after = np.full(len(tail), -1)
    after[puzzle.darts] = puzzle.darts[ragged.following(puzzle.ring_offsets)]
    # Around a node, a dart's twin is followed by the next dart: these links join each fan of pieces.
    fans = components(len(tail), np.stack([puzzle.darts ^ 1, after[puzzle.darts]], axis=1))
    free = np.flatnonzero(after < 0)
    leaving_fan = np.empty(len(tail), dtype=np.int64)
    leaving_fan[fans[free]] = np.arange(len(free))
    loops = components(len(free), np.stack([np.arange(len(free)), leaving_fan[fans[free ^ 1]]], axis=1))
    parts = components(len(tail), fans.reshape(-1, 2))[fans]
    faces = len(puzzle.ring_offsets) - 1 + len(ragged.distinct(loops))
    return len(ragged.distinct(fans)) - len(puzzle.ends) + faces == 2 * len(ragged.distinct(parts))
