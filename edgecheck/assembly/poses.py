"""Turn and shift the pieces of a group so that all its joints close as well as they can."""

from dataclasses import dataclass

import numpy as np

from edgecheck.assembly.fitting import Contact
from edgecheck.assembly.groups import QUARTERS, Group, joints_in, side_toward
from edgecheck.scan.masks import Array

_UPRIGHT = 1e-3  # the pull of a piece toward the grid's axes, where a joint pulls with 1
_FLAT_UPRIGHT = 1.0  # the same for a piece with a flat side, which runs along one of them


@dataclass(frozen=True)
class Poses:
    """A point `z` of a piece's lines lies at `turns[piece] * z + shifts[piece]` in its group."""

    turns: Array
    shifts: Array

    @classmethod
    def of(cls, groups: list[Group], lines: Array, is_flat: Array) -> "Poses":
        poses = cls(np.ones(len(lines) // 4, complex), np.zeros(len(lines) // 4, complex))
        for group in groups:
            poses.turns[group.pieces], poses.shifts[group.pieces] = _closed(group, lines, is_flat)
        return poses

    def laid(self, lines: Array) -> Array:
        return np.asarray(lines * self.turns.repeat(4)[:, None] + self.shifts.repeat(4)[:, None])


def _closed(group: Group, lines: Array, is_flat: Array) -> tuple[Array, Array]:
    tops = np.array(list(group.tops.values()))
    sides = np.column_stack([side_toward(tops, direction) for direction in range(4)])
    has_flat = is_flat[sides].any(axis=1)
    quarter = lines.shape[1] // 4  # the middle half of a flat side is clear of rounded corners
    chords = np.where(
        is_flat[sides], lines[sides, -quarter] - lines[sides, quarter], lines[sides, -1] - lines[sides, 0]
    )
    across = (chords / QUARTERS * (is_flat[sides] | ~has_flat[:, None])).sum(axis=1)
    turns = across.conj() / np.abs(across)
    joints = joints_in(group.tops)
    index_of = np.zeros(len(lines) // 4, int)
    index_of[tops // 4] = np.arange(len(tops))
    ours, theirs = index_of[joints // 4].T
    turn, shift = Contact(lines[joints[:, 0]], lines[joints[:, 1]]).pose
    pulls = np.where(has_flat, _FLAT_UPRIGHT, _UPRIGHT)
    turns = turns * np.exp(
        1j * _spread(ours, theirs, np.angle(turns[ours] * turn / turns[theirs])[:, None], pulls)[:, 0]
    )
    middles = lines[joints].mean(axis=2)
    steps = turns[ours] * (middles[:, 0] + shift) - turns[theirs] * middles[:, 1]
    shifts = _spread(ours, theirs, np.column_stack([steps.real, steps.imag]), (np.arange(len(tops)) == 0) + 1e-9)
    return turns, shifts[:, 0] + 1j * shifts[:, 1]


def _spread(ours: Array, theirs: Array, steps: Array, pulls: Array) -> Array:
    """The values, each pulled toward 0, whose steps from ours to theirs come nearest to those given."""
    matrix, right = np.diag(pulls), np.zeros((len(pulls), steps.shape[1]))
    for first, second, sign in (ours, theirs, -1), (theirs, ours, 1):
        np.add.at(matrix, (first, first), 1)
        np.add.at(matrix, (first, second), -1)
        np.add.at(right, first, sign * steps)
    return np.linalg.solve(matrix, right)
