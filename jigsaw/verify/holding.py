"""Whether a puzzle holds together, and whether its pieces are of a fair size."""

import math

import numpy as np

from jigsaw.geometry import ragged
from jigsaw.geometry.curves import arriving, leaving
from jigsaw.geometry.graphs import components
from jigsaw.geometry.ragged import Bools, Floats, Ints
from jigsaw.geometry.vectors import dot, length
from jigsaw.puzzle import OUTSIDE, WHIMSY, Puzzle

RUNT = 1 / 3
"""Of the usual area."""

_LOCKING_SHARE = 0.1
"""A puzzle with fewer of its joints locked than this was not meant to lock."""

# A puzzle has a usual size if this share of its pieces, runts aside, is within this factor of their median area.
_EVEN_SHARE, _EVEN_FACTOR = 0.85, 1.5

_SHORT_JOINT = 0.4
"""Of a piece's width, or the usual width if that is more: a joint shorter than this has no room for a tab."""

_SMOOTH = math.cos(math.radians(25))


def whimsy_pieces(puzzle: Puzzle) -> Bools:
    """The whimsies. A cut file does not name them, so there they are known by their look."""
    named = puzzle.role == WHIMSY
    return np.asarray(named | look_like_whimsies(puzzle) if "imported" in puzzle.styles else named)


def look_like_whimsies(puzzle: Puzzle) -> Bools:
    """The inner pieces with few corners at junctions."""
    sides = puzzle.curves.along(puzzle.darts)
    before = arriving(sides.cubics[sides.offsets[1:] - 1])[ragged.preceding(puzzle.ring_offsets)]
    smooth = dot(before, leaving(sides.cubics[sides.offsets[:-1]])) > _SMOOTH
    outer_ring = np.repeat(ragged.ranks(puzzle.piece_offsets) == 0, np.diff(puzzle.ring_offsets))
    smooth_count, junctions, bare = (
        _count_in_pieces(puzzle, outer_ring & darts) for darts in (smooth, outer_ring, puzzle.across < 0)
    )
    return np.asarray(((5 * smooth_count >= 3 * junctions) | (junctions == 1)) & (bare == 0))


def is_meant_to_lock(puzzle: Puzzle, locked: Bools, whimsies: Bools) -> bool:
    ordinary = puzzle.joints[~puzzle.cuts_of(whimsies)[puzzle.joints]]
    return bool(len(ordinary) and locked[ordinary].mean() >= _LOCKING_SHARE)


def locked_sides(puzzle: Puzzle, locked: Bools) -> Ints:
    """How many of each piece's joints are among the `locked` cuts."""
    return _count_joints(puzzle, locked[puzzle.darts >> 1])


def locked_groups(puzzle: Puzzle, locked: Bools) -> Ints:
    """For each piece, the first piece that the `locked` cuts tie it to."""
    both_here = np.bincount(puzzle.darts >> 1, minlength=len(locked)) == 2
    return components(len(puzzle), puzzle.positions(np.flatnonzero(locked & both_here)))


def unheld_pieces(puzzle: Puzzle, locked: Bools, whimsies: Bools) -> Bools:
    """The pieces that the `locked` cuts do not hold.

    An ordinary piece needs two locked joints, unless only one of its joints with ordinary pieces is long enough for
    a tab, as at the end of a limb. It must also be tied to the largest locked group of the pieces that it touches.
    A whimsy needs no lock if that group encloses it.
    """
    locks = locked_sides(puzzle, locked)
    unheld = ~whimsies & (locks < 2)
    if unheld.any():
        widths = np.sqrt(np.abs(puzzle.areas()))
        widths = np.repeat(np.maximum(widths, np.median(widths)), np.diff(puzzle.dart_offsets))
        cuts = puzzle.darts >> 1
        has_room = locked[cuts] | (length(puzzle.curves.stops - puzzle.curves.starts)[cuts] > _SHORT_JOINT * widths)
        unheld &= locks < _count_joints(puzzle, has_room & ~puzzle.cuts_of(whimsies)[cuts])
    if locked[puzzle.joints].all() or not puzzle.is_whole:
        return np.asarray(unheld)
    group, part = locked_groups(puzzle, locked), locked_groups(puzzle, np.ones_like(locked))
    smallest_first = np.argsort(np.bincount(group, ~whimsies)[group], kind="stable")
    largest = np.empty(len(puzzle), dtype=np.int64)
    largest[part[smallest_first]] = group[smallest_first]
    tied = group == largest[part]
    neighbor_is_tied = tied[np.searchsorted(puzzle.piece_id, puzzle.across)]
    opening = (puzzle.across == OUTSIDE) | ((puzzle.across >= 0) & ~neighbor_is_tied)
    outer_ring = np.repeat(ragged.ranks(puzzle.piece_offsets) == 0, np.diff(puzzle.ring_offsets))
    enclosed = whimsies & (_count_in_pieces(puzzle, opening & outer_ring) == 0)
    return np.asarray(unheld | ~(tied | enclosed))


def islands(puzzle: Puzzle) -> Bools:
    """The pieces that touch no other, in a puzzle where some do."""
    alone = _count_in_pieces(puzzle, puzzle.across >= 0) == 0
    return np.asarray(alone & ~alone.all())


def runts(puzzle: Puzzle, areas: Floats, whimsies: Bools) -> Bools:
    """The ordinary pieces under a third of the usual area. A map, whose pieces have no usual area, has none."""
    ordinary = ~whimsies & (_count_in_pieces(puzzle, puzzle.across >= 0) > 0)
    if ordinary.any():
        ordinary[ordinary.copy()] = runt_areas(areas[ordinary])
    return ordinary


def runt_areas(areas: Floats, margin: float = 1.0) -> Bools:
    """Which of these areas are those of runts. With a `margin` over 1, those that nearly are count too."""
    usual = np.sort(areas)[len(areas) // 2]
    small = areas < margin * RUNT * usual
    ratios = areas[~small] / usual
    is_even = ((ratios > 1 / _EVEN_FACTOR) & (ratios < _EVEN_FACTOR)).mean() >= _EVEN_SHARE / margin
    return np.asarray(small & is_even & (len(ratios) >= 2 * np.count_nonzero(small)))


def _count_joints(puzzle: Puzzle, darts: Bools) -> Ints:
    """How many joints of each piece have one of these darts. Darts in a row with one neighbor are one joint."""
    darts = darts & (puzzle.across >= 0)
    begins = puzzle.across != puzzle.across[ragged.preceding(puzzle.ring_offsets)]
    if (begins | (puzzle.across < 0)).all():
        return _count_in_pieces(puzzle, darts)
    ring, joint = ragged.owners(puzzle.ring_offsets), np.cumsum(begins)
    first, last = puzzle.ring_offsets[ring], puzzle.ring_offsets[ring + 1] - 1
    # The darts before a ring's first joint begins are the end of its last.
    joint = np.where(joint == (joint - begins)[first], joint[last], joint) + ring * (len(darts) + 1)
    _, one_each = np.unique(joint[darts], return_index=True)
    return _count_in_pieces(puzzle, ragged.marked(len(darts), np.flatnonzero(darts)[one_each]))


def _count_in_pieces(puzzle: Puzzle, darts: Bools) -> Ints:
    return ragged.reduce(np.add, darts.astype(np.int64), puzzle.dart_offsets)
