"""Pieces joined on a grid. A cell is the complex number column + row * 1j, so times 1j is a quarter turn clockwise."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from edgecheck.scan.masks import Array

STEPS = (-1j, 1, 1j, -1)  # to the cell above, at the right, below and at the left
QUARTERS = (1, 1j, -1, -1j)
Joint = tuple[int, int]
Grid = tuple[int, int]
Sides = TypeVar("Sides", int, Array)  # one side or many. Side `4 * piece + index` runs clockwise


def reach(cell: complex, direction: int) -> int:
    """How far the cell lies in a direction."""
    return round((cell * STEPS[direction].conjugate()).real)


def side_toward(top: Sides, direction: int) -> Sides:
    """The side that faces in a direction when side `top` faces up: so many steps clockwise on the same piece."""
    side: Sides = top - top % 4 + (top + direction) % 4
    return side


def cells_of(columns: int, rows: int) -> list[complex]:
    """A grid's cells in reading order."""
    return [complex(column, row) for row in range(rows) for column in range(columns)]


@dataclass
class Group:
    """`tops` maps each cell to the side that faces up there.

    For each direction, `bounds` has the farthest reach of a cell and whether the puzzle's border runs there.
    """

    tops: dict[complex, int]
    bounds: list[tuple[int, bool]]

    @classmethod
    def of(cls, tops: dict[complex, int], is_flat: list[bool]) -> "Group":
        return cls(
            tops, [max((reach(cell, d), is_flat[side_toward(top, d)]) for cell, top in tops.items()) for d in range(4)]
        )

    def moved(self, quarters: int, shift: complex) -> "Group":
        tops = {cell * QUARTERS[quarters] + shift: side_toward(top, -quarters) for cell, top in self.tops.items()}
        turned = (self.bounds[(direction - quarters) % 4] for direction in range(4))
        return Group(tops, [(far + reach(shift, d), is_border) for d, (far, is_border) in enumerate(turned)])

    @property
    def pieces(self) -> list[int]:
        return [top // 4 for top in self.tops.values()]

    @property
    def has_a_corner(self) -> bool:
        """Whether it reaches the border both across and down, which fixes its place on a grid."""
        up, right, down, left = (is_border for _, is_border in self.bounds)
        return (up or down) and (left or right)

    def corner_on(self, columns: int, rows: int) -> complex | None:
        """For a group that has a corner, the cell at the top left of this grid; or None if it cannot lie on it."""
        (up, is_up), (right, is_right), (down, is_down), (left, is_left) = self.bounds
        for spanned, length, ends in zip(
            self.size, (columns, rows), (is_left + is_right, is_up + is_down), strict=True
        ):
            if (spanned != length) if ends == 2 else (spanned >= length):
                return None
        return complex(-left if is_left else right + 1 - columns, -up if is_up else down + 1 - rows)

    @property
    def size(self) -> tuple[int, int]:
        """The columns and rows that it spans."""
        up, right, down, left = (far for far, _ in self.bounds)
        return left + right + 1, up + down + 1


def contacts(ours: dict[complex, int], theirs: dict[complex, int]) -> Iterator[Joint]:
    for cell, top in ours.items():
        for direction, step in enumerate(STEPS):
            if (other := theirs.get(cell + step)) is not None:
                yield side_toward(top, direction), side_toward(other, direction + 2)


def joints_in(*layouts: dict[complex, int]) -> Array:
    """Every joint within each layout once, as a row with the lower side first."""
    joints = [joint for tops in layouts for joint in contacts(tops, tops) if joint[0] < joint[1]]
    return np.array(joints, int).reshape(-1, 2)


def joined_bounds(groups: Iterable[Group]) -> list[tuple[int, bool]] | None:
    """The bounds of groups that lie on one grid, or None if one would cross the border that another has."""
    joined = []
    for bounds in zip(*(group.bounds for group in groups), strict=True):
        farthest = max(bounds)
        if any(bound != farthest and (bound[1] or bound[0] == farthest[0]) for bound in bounds):
            return None
        joined.append(farthest)
    return joined
