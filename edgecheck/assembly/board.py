"""The solved pieces laid out as the map shows them: the main group upright, from the cell at the top left."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from edgecheck.assembly.groups import QUARTERS, STEPS, Grid, Group, cells_of, side_toward
from edgecheck.assembly.pieces import Pieces
from edgecheck.assembly.poses import Poses
from edgecheck.assembly.solve import Solution
from edgecheck.scan.masks import Array

# A piece may go in a place if its joints there have this mean evidence, or at least close this well. The second
# serves a die whose joints are alike, on which no joint has much evidence.
_MAY_FIT = -1.0
_MAY_CLOSE = -2.0  # a mean surprise


@dataclass(frozen=True)
class Board:
    """`grid` is None unless the border is known on every side."""

    solution: Solution
    grid: Grid | None

    @classmethod
    def of(cls, solution: Solution, given: Grid | None) -> "Board":
        """Lay the longer side across, and otherwise leave as many pieces as possible the way up that they lie."""
        main, lines = solution.groups[0], solution.evidence.lines
        tops = np.array(list(main.tops.values()))
        across = lines[tops, -1] - lines[tops, 0]
        lying = (across.conj() / np.abs(across)).sum()
        choices = []
        for quarters in range(4):
            turned = main.moved(quarters, 0j)
            grid, corner = _grid_and_corner(turned, given)
            columns, rows = grid or turned.size
            choices.append((columns >= rows, (lying * QUARTERS[quarters]).real, turned.moved(0, -corner), grid))
        *_, main, grid = max(choices, key=lambda choice: choice[:2])
        return cls(replace(solution, groups=[main, *solution.groups[1:]]), grid)

    @property
    def pieces(self) -> Pieces:
        return self.solution.evidence.pieces

    @property
    def main(self) -> Group:
        return self.solution.groups[0]

    @property
    def size(self) -> Grid:
        """The grid, or with none the columns and rows that the main group spans."""
        return self.grid or self.main.size

    @cached_property
    def _lines(self) -> Array:
        return self.solution.views.lines(self.pieces.seen, self.pieces.pictures).astype(complex)

    @cached_property
    def poses(self) -> Poses:
        groups = [group for group in self.solution.groups if len(group.tops) > 1]
        return Poses.of(groups, self._lines, self.pieces.is_flat)

    @cached_property
    def laid(self) -> Array:
        """The middle of the cut along each side, where it lies in its group."""
        return self.poses.laid(self._lines)

    def matrix(self, piece: int) -> Array:
        """The perspective matrix from the pixels of a piece's picture to its group."""
        turn, shift = self.poses.turns[piece], self.poses.shifts[piece]
        pose = np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag], [0, 0, 1]])
        return np.asarray(pose @ self.solution.views.matrices[self.pieces.pictures[4 * piece]])

    def facing(self, cell: complex) -> list[int | None]:
        """The sides of the neighbors that face a cell, from the one above it clockwise."""
        tops = self.main.tops
        return [side_toward(tops[cell + step], d + 2) if cell + step in tops else None for d, step in enumerate(STEPS)]

    def borders(self, cell: complex) -> list[bool]:
        """For each direction, whether the cell is known to lie on the border."""
        columns, rows = self.size
        is_last = [cell.imag == 0, cell.real == columns - 1, cell.imag == rows - 1, cell.real == 0]
        return [
            last and (self.grid is not None or known)
            for last, (_, known) in zip(is_last, self.main.bounds, strict=True)
        ]

    @cached_property
    def empty(self) -> list[complex]:
        """The empty cells in reading order. With no grid, only those that pieces or the border enclose."""
        cells = cells_of(*self.size)
        inside, empty = set(cells), set(cells) - set(self.main.tops)
        leaking = [
            cell
            for cell in empty
            if any(
                cell + step not in inside and not is_border
                for step, is_border in zip(STEPS, self.borders(cell), strict=True)
            )
        ]
        while leaking:
            if (cell := leaking.pop()) in empty:
                empty.remove(cell)
                leaking += [cell + step for step in STEPS]
        return [cell for cell in cells if cell in empty]

    def may_fill(self, cell: complex, pieces: list[int]) -> list[int]:
        """Those of the pieces that nothing rules out for this cell."""
        evidence, tops = self.solution.evidence, (4 * np.array(pieces, int)[:, None] + np.arange(4)).ravel()
        facing = [(direction, side) for direction, side in enumerate(self.facing(cell)) if side is not None]
        for direction, is_border in enumerate(self.borders(cell)):
            tops = tops[self.pieces.is_flat[side_toward(tops, direction)] == is_border]
        for direction, side in facing:
            kinds = self.pieces.kinds[side_toward(tops, direction)]
            tops = tops[(kinds != self.pieces.kinds[side]) | (kinds == "plain")]
        if facing and tops.size:
            pairs = np.array([(side, side_toward(top, toward)) for top in tops.tolist() for toward, side in facing])
            weights, surprises = (
                each(pairs).reshape(len(tops), -1).mean(axis=1) for each in (evidence.weigh, evidence.surprise)
            )
            tops = tops[(weights > _MAY_FIT) & (surprises > 2 * _MAY_CLOSE) | (surprises > _MAY_CLOSE)]
        return sorted(set((tops // 4).tolist()))


def _grid_and_corner(group: Group, given: Grid | None) -> tuple[Grid | None, complex]:
    """The grid on which the group lies, if that is known, and the cell at the top left."""
    (up, _), _, _, (left, _) = group.bounds
    grids = {given, given[::-1]} if given and group.has_a_corner else set()
    if all(is_border for _, is_border in group.bounds):
        grids = {group.size}
    corners = [(grid, corner) for grid in grids if (corner := group.corner_on(*grid)) is not None]
    return corners[0] if len(corners) == 1 else (None, complex(-left, -up))
