"""Inner pieces that look like border pieces: a straight side, or two that make a false corner."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from jigsaw.cut.joints.spec import JointSpec
from jigsaw.cut.layout import BARE, FIXED, Layout
from jigsaw.cut.moving import (
    distortions,
    fitted,
    meeting,
    moved,
    nodes_of,
    pinned_nodes,
    settled_cuts,
    unbent,
    usual_area,
)
from jigsaw.geometry import ragged
from jigsaw.geometry.chance import Dice
from jigsaw.geometry.curves import Curves
from jigsaw.geometry.ragged import Bools, Floats, Ints
from jigsaw.geometry.vectors import cross, dot, length, unit
from jigsaw.puzzle import ORDINARY, Puzzle
from jigsaw.verify.classify import INTERIOR, classify
from jigsaw.verify.fits import aligned

_CONVINCING = 0.5  # cells: the shortest side that passes for a border
_FLAT = 0.01  # cells from its chord
_FULL = 0.8  # cells: a side as long as a true border's


def decoy_pieces(puzzle: Puzzle) -> Bools:
    """The interior pieces that someone who sorts by flat sides would put with the border."""
    cell, curves = usual_area(puzzle) ** 0.5, puzzle.curves
    flat = (deviations(curves) <= _FLAT * cell) & (length(curves.stops - curves.starts) >= _CONVINCING * cell)
    return puzzle.pieces_at(flat) & _inner(puzzle)


def deviations(curves: Curves) -> Floats:
    """How far each chain strays from its chord, in mm."""
    points = aligned(curves).flatten(np.full(len(curves.cubics), 8))
    return ragged.reduce(np.maximum, np.abs(points.points[:, 1]), points.offsets)


def _inner(puzzle: Puzzle) -> Bools:
    return np.asarray((classify(puzzle) == INTERIOR) & (puzzle.role == ORDINARY))


def with_decoys(layout: Layout, joints: JointSpec, wanted: int, penalty: Floats, attempt: int) -> tuple[Layout, int]:
    """The layout with this many decoys, or with as many as it has room for, and their number.

    Pieces with a high `penalty` are passed over if they can be.
    """
    before, banned = layout.base, np.zeros_like(layout.pinned)
    while True:
        picker = _Picker(layout, joints, banned)
        picker.pick(wanted, penalty, attempt)
        puzzle = unbent(moved(before, picker.nodes), np.flatnonzero(picker.straight))
        touched = meeting(puzzle, picker.straight)
        faulty = distortions(before, puzzle, joints.rules.width, touched) & touched
        blamed = picker.straight & meeting(puzzle, faulty)
        if not blamed.any():
            treatment, pinned = np.where(picker.straight, FIXED, layout.treatment), layout.pinned | picker.straight
            return replace(layout.reshaped(puzzle), treatment=treatment, pinned=pinned), picker.count
        banned |= blamed


class _Picker:
    """Takes sides that touch no other straight side, so that no cut runs on without a tab."""

    def __init__(self, layout: Layout, joints: JointSpec, banned: Bools) -> None:
        puzzle = self._puzzle = layout.base
        self._joints, self._cell = joints, usual_area(puzzle) ** 0.5
        self.nodes, self.straight, self.count = puzzle.nodes.copy(), np.zeros_like(banned), 0
        self._busy = pinned_nodes(layout) | nodes_of(puzzle, settled_cuts(layout))
        self._spans = length(puzzle.curves.stops - puzzle.curves.starts)
        self._usable = ~settled_cuts(layout) & ~banned & (self._spans > 0.9 * _CONVINCING * self._cell)
        self._usable &= ~self._busy[puzzle.ends].any(axis=1)
        self._holder = np.searchsorted(puzzle.piece_id, puzzle.sides.ravel())
        self._unclaimed = _inner(puzzle)
        tabbed = ~np.isin(layout.treatment, (FIXED, BARE))[puzzle.darts >> 1] & (puzzle.across >= 0)
        self._tabs = ragged.reduce(np.add, tabbed.astype(np.int64), puzzle.dart_offsets)
        # Straight joints can only differ in length, and lie middle on middle when they are compared.
        self._lengths = np.arange(1.05 * _CONVINCING * self._cell, 1.4 * self._cell, 2.3 * joints.rules.fit_tolerance)

    def pick(self, wanted: int, penalty: Floats, attempt: int) -> None:
        """Each straight side is shared, so it makes two decoys; one on a border piece makes up an odd number."""
        puzzle = self._puzzle
        cost = 2 * penalty[self._holder[puzzle.darts]] - 0.4 * self._spans[puzzle.darts >> 1] / self._cell
        order = np.argsort(cost + Dice(self._joints.seed, puzzle.darts, attempt).uniform("decoy"), kind="stable")
        order = order[self._usable[puzzle.darts[order] >> 1]]
        singles = puzzle.darts[order, None]
        pairs = np.stack([puzzle.darts[order], puzzle.darts[ragged.following(puzzle.ring_offsets)[order]]], axis=1)
        queues: list[Iterator[Ints]] = [iter(pairs), iter(singles), iter(singles)]
        while queues and self.count < wanted:
            queue = queues.pop(0)
            if any(self._take(darts, len(darts) + 1, wanted) for darts in queue):
                queues.append(queue)
        for darts in singles:
            if self.count < wanted:
                self._take(darts, 1, wanted)

    def _take(self, darts: Ints, least: int, wanted: int) -> bool:
        """Straighten these consecutive sides of a piece, if that makes at least `least` new decoys."""
        tail, edges = self._puzzle.ends.ravel(), darts >> 1
        nodes, pieces = np.append(tail[darts], tail[darts[-1] ^ 1]), self._holder[np.append(darts[0], darts ^ 1)]
        if self._busy[nodes].any() or not self._usable[edges].all() or len(set(pieces.tolist())) < len(pieces):
            return False
        gain, lost = int(self._unclaimed[pieces].sum()), np.append(len(darts), np.ones_like(darts))
        if not least <= gain <= wanted - self.count or (self._tabs[pieces] - lost < 2).any():
            return False
        if (places := self._straightened(self.nodes[nodes])) is None:
            return False
        self.nodes[nodes], self._busy[nodes], self.straight[edges], self._unclaimed[pieces] = places, True, True, False
        self._tabs[pieces] -= lost
        self.count += gain
        return True

    def _straightened(self, corners: Floats) -> Floats | None:
        """Where the ends of one side go, or of two that are to meet square or to run on as one long side."""
        ways = np.diff(corners, axis=0)
        spans, turn = length(ways), unit(ways)
        if self._joints.fits == "identical":
            return corners if len(ways) == 1 or abs(dot(turn[0], turn[1])) < 0.001 else None
        if len(ways) == 1:
            return fitted(np.array([[0, 0], [self._length(max(spans[0], _FULL * self._cell)), 0]]), corners)
        bend = float(dot(turn[0], turn[1]))
        if cross(turn[0], turn[1]) > 0 and abs(bend) < 0.55 and spans.min() > 0.58 * self._cell:
            a, b = (self._length(max(span, 0.9 * _FULL * self._cell)) for span in spans)
            return fitted(np.array([[-a, 0], [0, 0], [0, b]]), corners)
        if bend > 0.4 and spans.sum() < 1.4 * self._cell:
            return fitted(
                np.array([[-self._length(0.9 * spans[0]), 0], [0, 0], [self._length(0.9 * spans[1]), 0]]), corners
            )
        return None

    def _length(self, ideal: float) -> float:
        """One near `ideal` that no other straight side has, while any is left."""
        misses = np.abs(self._lengths - ideal)
        if not len(misses) or misses.min() > 0.36 * self._cell:
            return max(ideal, 1.05 * _CONVINCING * self._cell)
        chosen, self._lengths = self._lengths[misses.argmin()], np.delete(self._lengths, misses.argmin())
        return float(chosen)
