"""What a puzzle is made from: its cuts without tabs, and what is to become of each.

Every stage maps one `Layout` to another. A cut that a stage leaves alone keeps its key, and so its joint.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from jigsaw.geometry import ragged
from jigsaw.geometry.curves import Curves
from jigsaw.geometry.ragged import Bools, Floats, Ints
from jigsaw.geometry.same import fingerprints, positions_among
from jigsaw.puzzle import ORDINARY, WHIMSY, Puzzle

FIXED, BARE, TAB, GROWN = range(4)
"""A cut's treatment. A fixed cut never changes. A bare one has no tab, but may get a ripple to make it unique."""


class Guide(Protocol):
    """Lines in the picture that joints should keep to."""

    def is_near(self, sides: Curves) -> Bools:
        """Whether a tab on each of these sides could reach a line."""

    def followed_by(self, joints: Curves) -> Floats:
        """The length of line that each joint follows, in mm."""


@dataclass(frozen=True, eq=False)
class Layout:
    base: Puzzle  # without tabs
    puzzle: Puzzle  # the same cuts, with the joints that have been drawn
    drawn: Bools  # the cuts whose curves in `puzzle` are finished
    key: Ints  # each cut's identity, from which its randomness comes
    treatment: Ints
    direction: Ints  # 1 for a tab that points into the piece on the cut's forward side, -1 for the other way, else 0
    copy_of: Ints  # the dart whose joint each cut repeats; its own forward dart if it is no copy
    pinned: Bools  # cuts whose base no later stage may move
    age: Ints  # how many times the layout has been rebuilt since each cut was made
    level: Ints  # how often each cut's joint has been at fault, which decides its next remedy
    usual_treatment: int = TAB  # of a new cut between ordinary pieces
    guide: Guide | None = None
    is_ordered: bool = False  # whether the cuts are already in a good cutting order

    @staticmethod
    def of(base: Puzzle, treatment: Ints | None = None, key: Ints | None = None) -> Layout:
        """Return a layout with no joint drawn. By default, ordinary joints get tabs and keys come from the curves."""
        count = len(base.ends)
        return Layout(
            base=base,
            puzzle=base,
            drawn=np.zeros(count, dtype=bool),
            key=fingerprints(base.curves).min(axis=1) if key is None else key,
            treatment=np.where(ordinary_joints(base), TAB, FIXED) if treatment is None else treatment,
            direction=np.zeros(count, dtype=np.int64),
            copy_of=2 * np.arange(count),
            pinned=np.zeros(count, dtype=bool),
            age=np.zeros(count, dtype=np.int64),
            level=np.zeros(count, dtype=np.int64),
        )

    @property
    def is_copy(self) -> Bools:
        return np.asarray(self.copy_of != 2 * np.arange(len(self.copy_of)))

    def with_copies(self, cuts: Bools) -> Bools:
        """Return these cuts, and all that share a joint's shape with one of them."""
        return np.asarray(ragged.marked(len(cuts), self.copy_of[cuts] >> 1)[self.copy_of >> 1])

    def reshaped(self, base: Puzzle) -> Layout:
        """Return a layout on `base`, which has the same cuts in new places. Moved cuts lose their joints."""
        unmoved = fingerprints(base.curves)[:, 0] == fingerprints(self.base.curves)[:, 0]
        drawn = self.drawn & ~self.with_copies(~unmoved)
        return replace(
            self, base=base, puzzle=self._with_joints(base, np.where(drawn, np.arange(len(drawn)), -1)), drawn=drawn
        )

    def rebuilt(self, base: Puzzle) -> Layout:
        """Return a layout on `base`, which has other cuts. Those that both have keep their direction, key and joint."""
        old, prints = fingerprints(self.base.curves), fingerprints(base.curves)
        source = positions_among(old.min(axis=1), prints.min(axis=1))
        known = source >= 0
        backwards = np.where(known, prints[:, 0] != old[source, 0], prints[:, 1] < prints[:, 0])
        base = base.reordered(2 * np.arange(len(source)) + backwards)
        known &= ordinary_joints(base) == ordinary_joints(self.base)[source]
        treatment = np.select([ordinary_joints(base), joints_within_figures(base)], [self.usual_treatment, TAB], FIXED)
        fresh = Layout.of(base, treatment)
        original = positions_among(np.where(known, source, -1), self.copy_of[source] >> 1)
        drawn = known & self.drawn[source]
        return replace(
            self,
            base=base,
            puzzle=self._with_joints(base, np.where(drawn, source, -1)),
            drawn=drawn,
            key=np.where(known, self.key[source], fresh.key),
            treatment=np.where(known, self.treatment[source], fresh.treatment),
            direction=known * self.direction[source],
            copy_of=np.where(known & (original >= 0), 2 * original + (self.copy_of[source] & 1), fresh.copy_of),
            pinned=known & self.pinned[source],
            age=known * (self.age[source] + 1),
            level=known * self.level[source],
            is_ordered=False,
        )

    def undrawn(self, cuts: Bools) -> Layout:
        """Return the layout without the joints of these cuts and of their copies, so that they are drawn again."""
        drawn = self.drawn & ~self.with_copies(cuts)
        return replace(
            self, puzzle=self._with_joints(self.base, np.where(drawn, np.arange(len(drawn)), -1)), drawn=drawn
        )

    def _with_joints(self, base: Puzzle, source: Ints) -> Puzzle:
        """Return `base` with joints from this layout. `source` has the cut here for each of its cuts, or -1."""
        cuts = np.flatnonzero(source >= 0)
        style = np.where(source >= 0, self.puzzle.edge_style[source], 0)
        finished = base.with_cuts(cuts, self.puzzle.curves.take(source[cuts]))
        return replace(finished, edge_style=style, styles=self.puzzle.styles)


def ordinary_joints(puzzle: Puzzle) -> Bools:
    """The cuts between two ordinary pieces."""
    return _joints_among(puzzle, puzzle.role == ORDINARY)


def joints_within_figures(puzzle: Puzzle) -> Bools:
    """The cuts between two pieces of one whimsy. Two whimsies never touch."""
    return _joints_among(puzzle, puzzle.role == WHIMSY)


def _joints_among(puzzle: Puzzle, pieces: Bools) -> Bools:
    darts = puzzle.darts[np.repeat(pieces, np.diff(puzzle.dart_offsets))]
    return np.asarray(np.bincount(darts >> 1, minlength=len(puzzle.ends)) == 2)


def cuts_between(puzzle: Puzzle, one: int, other: int) -> Bools:
    """The cuts that the pieces with these two ids share."""
    return np.asarray((np.sort(puzzle.sides, axis=1) == sorted((one, other))).all(axis=1))
