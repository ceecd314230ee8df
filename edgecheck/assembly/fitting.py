"""Measure how well two sides fit. A side is a line of complex points, and lengths are in piece widths.

Side `4 * piece + index` runs clockwise around its piece, so its mate runs the other way.
"""

import numpy as np

from edgecheck.scan.masks import Array

_CORNER_WEIGHT = 1.5  # of one point of the line. Corners are worn, but they alone show a side's length
_FINEST = 2e-4  # no picture shows a smaller gap, so two that are smaller are equally good
_PAIRS_AT_ONCE = 2000  # they stay in the processor's cache


def normals_of(lines: Array) -> Array:
    along = np.gradient(lines, axis=-1)
    return np.asarray(-1j * along / np.maximum(np.abs(along), 1e-9))


class Contact:
    """Pairs of sides laid against each other, with the gap between them measured across the line and at its ends.

    Measured so, it does not matter that the points of two sides are not quite opposite each other.
    """

    def __init__(self, ours: Array, theirs: Array, free_scale: bool = False) -> None:
        ours, theirs = (lines - lines.mean(axis=1, keepdims=True) for lines in (ours, theirs[:, ::-1]))
        turn = (ours * theirs.conj()).sum(axis=1, keepdims=True)
        self.turn = turn / np.maximum(np.abs(turn), 1e-9)
        theirs = theirs * self.turn
        self.middle = middle = (ours + theirs) / 2
        normals = normals_of(middle)
        self.directions = np.hstack([normals, 1j * _CORNER_WEIGHT * normals[:, [0, -1]]]).conj()
        motions = [np.ones_like(middle), np.full_like(middle, 1j), 1j * middle, *([middle] if free_scale else [])]
        self._motions = np.stack([self.across(motion) for motion in motions], axis=1)
        self._gaps = self.across(ours - theirs)

    def across(self, moves: Array) -> Array:
        """How much each gap changes when our side's points move so."""
        return np.asarray((np.hstack([moves, moves[:, [0, -1]]]) * self.directions).real)

    def _best_motion(self, gaps: Array) -> Array:
        squares = self._motions @ self._motions.transpose(0, 2, 1)
        return np.linalg.solve(squares + 1e-4 * np.eye(squares.shape[1], dtype=squares.dtype), self._motions @ gaps)

    def left_of(self, gaps: Array) -> Array:
        """What remains of gaps, indexed by pair, point and case, after the best shift and turn of each pair."""
        return np.asarray(gaps - self._motions.transpose(0, 2, 1) @ self._best_motion(gaps))

    @property
    def gaps(self) -> Array:
        return self.left_of(self._gaps[..., None])[..., 0]

    @property
    def pose(self) -> tuple[Array, Array]:
        """The turn and the shift that lay their side on ours, each about its middle."""
        motion = self._best_motion(self._gaps[..., None])[..., 0]
        return self.turn[:, 0] * np.exp(1j * motion[:, 2]), motion[:, 0] + 1j * motion[:, 1]


def misfits(ours: Array, theirs: Array, pairs: Array, free_scale: bool = False) -> Array:
    """The mean gap for each pair of an index into `ours` and one into `theirs`."""
    found = np.empty(len(pairs))
    for start in range(0, len(pairs), _PAIRS_AT_ONCE):
        batch = slice(start, start + _PAIRS_AT_ONCE)
        gaps = Contact(ours[pairs[batch, 0]], theirs[pairs[batch, 1]], free_scale).gaps
        found[batch] = np.abs(gaps).mean(axis=1)
    return np.maximum(found, _FINEST)
