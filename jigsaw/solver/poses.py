"""Rigid motions of the plane, and the one that best lays some points on others."""

from __future__ import annotations

import cmath
from collections import defaultdict
from typing import Generic, NamedTuple, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

Item = TypeVar("Item")

Points: TypeAlias = NDArray[np.complex128]
PointPair: TypeAlias = tuple[complex, complex]
"""A point of a piece, and where it should go."""

_SAME_PLACE = 1 / 8  # in cells
_SAME_TURN = 0.2  # radians
_REWEIGHTINGS = 20


class Pose(NamedTuple):
    """Takes z to turn * z + shift, where turn has length 1."""

    turn: complex
    shift: complex

    def after(self, first: Pose) -> Pose:
        return Pose(self.turn * first.turn, self.turn * first.shift + self.shift)

    def inverse(self) -> Pose:
        return Pose(1 / self.turn, -self.shift / self.turn)

    def is_near(self, other: Pose, cell: float, symmetry: int = 1) -> bool:
        """Whether both put a piece in the same place, if `symmetry` turns map that piece onto itself."""
        return (
            abs(self.shift - other.shift) < _SAME_PLACE * cell
            and abs((self.turn / other.turn) ** symmetry - 1) < _SAME_TURN
        )

    def worst_miss(self, pairs: list[PointPair]) -> float:
        turn, shift = self
        return max((abs(turn * own + shift - wanted) for own, wanted in pairs), default=0.0)


def least_squares_pose(pairs: list[PointPair]) -> Pose:
    own, wanted = sum(a for a, _ in pairs) / len(pairs), sum(b for _, b in pairs) / len(pairs)
    turn = sum((b - wanted) * (a - own).conjugate() for a, b in pairs) or 1 + 0j
    turn /= abs(turn)
    return Pose(turn, wanted - turn * own)


def best_pose(sides: Points, targets: Points, start: Pose, tolerance: float) -> Pose | None:
    """Return a pose near `start` that lays all sides within `tolerance` of their targets, or None if there is none.

    Both are (sides, samples), evenly spaced. A side may slide along its target, but its ends are measured from the
    target's ends. Lawson's method finds the pose: it repeats least squares, weighting each point by how far it
    missed. If that leaves the matter open, the last pose is returned.
    """
    points = start.turn * sides + start.shift
    nearest = np.abs(points[:, :, None] - targets[:, None]).argmin(axis=2)
    nearest[:, 0], nearest[:, -1] = 0, -1
    row, center = np.arange(len(sides))[:, None], points.mean()
    # Each point's miss, and how a small shift in x, a shift in y and a turn about the center would change it.
    terms = np.stack(np.broadcast_arrays(points - targets[row, nearest], 1, 1j, 1j * (points - center)))
    along = np.gradient(targets, axis=1)[row, nearest[:, 1:-1]]
    terms[..., 1:-1] = (terms[..., 1:-1] * (along.conj() / np.maximum(np.abs(along), 1e-12))).imag
    terms = terms.reshape(4, -1)
    weights = np.ones(terms.shape[1])
    for _ in range(_REWEIGHTINGS):
        weights /= weights.sum()
        products = ((terms.conj() * weights) @ terms.T).real
        step = np.linalg.solve(products[1:, 1:] + 1e-12 * np.eye(3), -products[1:, 0])
        misses = np.abs(terms[0] + step @ terms[1:])
        if misses.max() <= tolerance:
            break
        if weights @ np.square(misses) > tolerance**2:  # no pose has a worst miss under this weighted mean
            return None
        weights *= misses + 1e-12
    turn = cmath.rect(1, step[2])
    return Pose(turn, complex(center * (1 - turn)) + complex(step[0], step[1])).after(start)


class PointIndex(Generic[Item]):
    """Finds the items within `reach` of a point, and some more, with one lookup."""

    def __init__(self, reach: float) -> None:
        self._pitch, self._reach = 2.01 * reach, reach
        self._squares: dict[tuple[float, float], list[Item]] = defaultdict(list)

    def near(self, at: complex) -> list[Item] | tuple[()]:
        return self._squares.get((at.real // self._pitch, at.imag // self._pitch), ())

    def add(self, at: complex, item: Item) -> None:
        for square in self._around(at):
            self._squares[square].append(item)

    def remove(self, at: complex, item: Item) -> None:
        for square in self._around(at):
            self._squares[square].remove(item)

    def _around(self, at: complex) -> set[tuple[float, float]]:
        reach, pitch = self._reach, self._pitch
        left, right = (at.real - reach) // pitch, (at.real + reach) // pitch
        top, bottom = (at.imag - reach) // pitch, (at.imag + reach) // pitch
        return {(left, top), (right, top), (left, bottom), (right, bottom)}


class PoseNumbers:
    """Numbers the poses of labeled things, giving the same number to two that are nearly equal."""

    def __init__(self, cell: float) -> None:
        self._cell, self._count = cell, 0
        self._known: dict[int, PointIndex[tuple[Pose, int]]] = defaultdict(lambda: PointIndex(_SAME_PLACE * cell))

    def number(self, label: int, pose: Pose, symmetry: int = 1) -> int:
        for other, number in self._known[label].near(pose.shift):
            if pose.is_near(other, self._cell, symmetry):
                return number
        self._count += 1
        self._known[label].add(pose.shift, (pose, self._count))
        return self._count
