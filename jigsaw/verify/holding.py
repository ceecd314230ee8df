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

_SMOOTH, _SMOOTH_SHARE = math.cos(math.radians(25)), 0.6 - 1e-9
"""A whimsy's outline turns by less than this, at this share of its junctions or more."""


def whimsy_pieces(puzzle: Puzzle, locked: Bools | None = None) -> Bools:
    """The whimsies. A cut file does not name them, so there they are known by their look.

    Those of several pieces are found only if the `locked` cuts are given.
    """
    named = np.asarray(puzzle.role == WHIMSY)
    if "imported" not in puzzle.styles:
        return named
    found = named | look_like_whimsies(puzzle)
    return np.asarray(found if locked is None else found | _look_like_parts(puzzle, locked))


def look_like_whimsies(puzzle: Puzzle) -> Bools:
    """The inner pieces with few corners at junctions."""
    outer_ring = _on_outer_ring(puzzle)
    smooth, junctions, bare = (
        _count_in_pieces(puzzle, outer_ring & darts) for darts in (_start_smoothly(puzzle), True, puzzle.across < 0)
    )
    return np.asarray(((smooth >= _SMOOTH_SHARE * junctions) | (junctions == 1)) & (bare == 0))


def _look_like_parts(puzzle: Puzzle, locked: Bools) -> Bools:
    """The pieces that make up a whimsy together.

    Ordinary pieces are tied to the rim by joints that lock and have corners at both ends. The others form groups, and
    a group is a whimsy if its outline has few corners at junctions, and mostly does not lock.
    """
    smooth, cuts, outer_ring = _start_smoothly(puzzle), puzzle.darts >> 1, _on_outer_ring(puzzle)
    is_cornered = ~smooth & ~smooth[ragged.following(puzzle.ring_offsets)]
    tied = locked_groups(puzzle, locked & (np.bincount(cuts[is_cornered], minlength=len(locked)) == 2))
    is_free = np.bincount(tied, _count_in_pieces(puzzle, outer_ring & (puzzle.across < 0)))[tied] == 0
    is_inner = np.bincount(cuts[is_free.repeat(np.diff(puzzle.dart_offsets))], minlength=len(locked)) == 2
    group = locked_groups(puzzle, is_inner)
    outline = outer_ring & ~is_inner[cuts]
    junctions = outline & outline[ragged.preceding(puzzle.ring_offsets)]

    def count(darts: Bools) -> Ints:
        return np.bincount(group, _count_in_pieces(puzzle, darts))[group]

    is_smooth = count(junctions & smooth) >= np.maximum(_SMOOTH_SHARE * count(junctions), 1)
    is_loose = 2 * count(outline & locked[cuts]) < count(outline)
    return np.asarray(is_free & is_smooth & is_loose)


def _start_smoothly(puzzle: Puzzle) -> Bools:
    """For each of the puzzle's darts, whether its piece has no corner where it begins."""
    sides = puzzle.curves.along(puzzle.darts)
    before = arriving(sides.cubics[sides.offsets[1:] - 1])[ragged.preceding(puzzle.ring_offsets)]
    return np.asarray(dot(before, leaving(sides.cubics[sides.offsets[:-1]])) > _SMOOTH)


def _on_outer_ring(puzzle: Puzzle) -> Bools:
    return np.repeat(ragged.ranks(puzzle.piece_offsets) == 0, np.diff(puzzle.ring_offsets))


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


def short_of_locks(puzzle: Puzzle, locked: Bools, whimsies: Bools) -> Bools:
    """The ordinary pieces with under two `locked` joints.

    One is enough where only one joint with an ordinary piece is long enough for a tab, as at the end of a limb.
    """
    locks = locked_sides(puzzle, locked)
    short = ~whimsies & (locks < 2)
    if short.any():
        widths = np.sqrt(np.abs(puzzle.areas()))
        widths = np.repeat(np.maximum(widths, np.median(widths)), np.diff(puzzle.dart_offsets))
        cuts = puzzle.darts >> 1
        has_room = locked[cuts] | (length(puzzle.curves.stops - puzzle.curves.starts)[cuts] > _SHORT_JOINT * widths)
        short &= locks < _count_joints(puzzle, has_room & ~puzzle.cuts_of(whimsies)[cuts])
    return np.asarray(short)


def unheld_pieces(puzzle: Puzzle, locked: Bools, whimsies: Bools) -> Bools:
    """The pieces that are `short_of_locks`, or are not tied to the largest locked group of those that they touch.

    A whimsy needs no lock if that group encloses it, but its own pieces must then be locked to each other.
    """
    unheld = short_of_locks(puzzle, locked, whimsies)
    if locked[puzzle.joints].all() or not puzzle.is_whole:
        return unheld
    group, part = locked_groups(puzzle, locked), locked_groups(puzzle, np.ones_like(locked))
    smallest_first = np.argsort(np.bincount(group, ~whimsies)[group], kind="stable")
    largest = np.empty(len(puzzle), dtype=np.int64)
    largest[part[smallest_first]] = group[smallest_first]
    tied = group == largest[part]
    neighbor = np.searchsorted(puzzle.piece_id, puzzle.across)
    is_apart = ~tied[neighbor] & (group[neighbor] != group[ragged.owners(puzzle.dart_offsets)])
    opening = ((puzzle.across == OUTSIDE) | ((puzzle.across >= 0) & is_apart)) & _on_outer_ring(puzzle)
    enclosed = np.bincount(group, ~whimsies | (_count_in_pieces(puzzle, opening) > 0))[group] == 0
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
