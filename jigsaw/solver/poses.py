"""Rigid motions of the plane, and the one that best lays some points on others."""

from __future__ import annotations

from collections import defaultdict
from typing import Generic, NamedTuple, TypeAlias, TypeVar

Item = TypeVar("Item")

PointPair: TypeAlias = tuple[complex, complex]
"""A point of a piece, and where it should go."""

_SAME_PLACE = 1 / 8  # in cells
_SAME_TURN = 0.2  # radians
_REWEIGHTINGS = 12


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


def least_squares_pose(pairs: list[PointPair], weights: list[float] | None = None) -> Pose:
    weighted = list(zip(pairs, weights or [1.0] * len(pairs), strict=True))
    total = sum(weight for _, weight in weighted)
    own = sum(a * weight for (a, _), weight in weighted) / total
    wanted = sum(b * weight for (_, b), weight in weighted) / total
    turn = sum((b - wanted) * (a - own).conjugate() * weight for (a, b), weight in weighted) or 1 + 0j
    turn /= abs(turn)
    return Pose(turn, wanted - turn * own)


def minimax_pose(pairs: list[PointPair]) -> Pose:
    """Return about the pose whose worst miss is least, by Lawson's method: weight each pair by how far it misses."""
    weights = [1.0] * len(pairs)
    best = pose = least_squares_pose(pairs)
    least = best.worst_miss(pairs)
    for _ in range(_REWEIGHTINGS):
        misses = [abs(pose.turn * own + pose.shift - wanted) for own, wanted in pairs]
        if max(misses) < least:
            best, least = pose, max(misses)
        weights = [weight * miss + 1e-12 for weight, miss in zip(weights, misses, strict=True)]
        heaviest = max(weights)
        weights = [weight / heaviest for weight in weights]
        pose = least_squares_pose(pairs, weights)
    return best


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
