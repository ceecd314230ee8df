"""The outline of the piece for an empty cell, from the sides that face it."""

from collections import defaultdict

import numpy as np

from edgecheck.assembly.board import Board
from edgecheck.assembly.groups import side_toward
from edgecheck.scan.masks import Array
from edgecheck.scan.sides import resampled_line, without_specks

_CORNERS = (0, 1, 1 + 1j, 1j)  # of a cell, clockwise from the top left, where its sides start
_POINTS = 64
_NEAR = 3  # cells along the border that show where it runs


class Outlines:
    """Outlines on a board, in piece widths. They follow the middle of the cuts."""

    def __init__(self, board: Board) -> None:
        self._board = board
        found = defaultdict(list)
        for cell, top in board.main.tops.items():
            for direction, corner in enumerate(_CORNERS):
                side = side_toward(top, direction)
                found[cell + corner].append((board.laid[side, 0] + board.laid[side_toward(side, -1), -1]) / 2)
        self._names = np.array(list(found))
        self._places = np.array([np.mean(places) for places in found.values()])
        self._known = dict(zip(found, self._places, strict=True))
        self._pitch = np.linalg.lstsq(self._terms(self._names), self._places)[0]

    @staticmethod
    def _terms(names: Array) -> Array:
        return np.column_stack([np.ones(len(names)), names.real, names.imag])

    def of(self, cell: complex) -> Array:
        """The four sides, clockwise from the top. One that no neighbor shows is borrowed from another joint."""
        board, corners = self._board, [self.corner(cell + corner) for corner in _CORNERS]
        sides = []
        for direction, (side, is_border) in enumerate(zip(board.facing(cell), board.borders(cell), strict=True)):
            start, end = corners[direction], corners[(direction + 1) % 4]
            if is_border:
                sides.append(np.linspace(start, end, _POINTS))
            elif side is None:
                sides.append(self._borrowed(cell, direction, start, end))
            else:
                sides.append(without_specks(self._exact(side))[::-1])
        return np.array(sides)

    def frame(self) -> Array:
        """The four corners of a board whose grid is known, clockwise from the top left."""
        columns, rows = self._board.size
        return np.array([self.corner(complex(columns * corner.real, rows * corner.imag)) for corner in _CORNERS])

    def _exact(self, side: int) -> Array:
        """A side with all the points that were seen."""
        board = self._board
        line = board.solution.views.lines(board.pieces.seen[[side]], board.pieces.pictures[[side]], _POINTS)[0]
        return np.asarray(line * board.poses.turns[side // 4] + board.poses.shifts[side // 4])

    def corner(self, name: complex) -> complex:
        """Where the cuts cross at the top left of this cell."""
        if name in self._known:
            return complex(self._known[name])
        weights = 1 / np.abs(self._names - name) ** 4
        drift = self._places - self._terms(self._names) @ self._pitch
        place = complex((self._terms(np.array([name])) @ self._pitch)[0] + np.average(drift, weights=weights))
        columns, rows = self._board.size
        is_on = name.imag == 0, name.real == columns, name.imag == rows, name.real == 0
        borders = [line for direction in range(4) if is_on[direction] and (line := self._border(name, direction))]
        if not borders:
            return place
        # The nearest point on one border, or the crossing of two.
        normals = np.array([(normal.real, normal.imag) for _, normal in borders])
        gaps = [((point - place) * normal.conjugate()).real for point, normal in borders]
        return place + complex(*np.linalg.lstsq(normals, np.array(gaps))[0])

    def _border(self, name: complex, direction: int) -> tuple[complex, complex] | None:
        """A point on the border near a corner, and the border's normal."""
        board = self._board
        sides = [(abs(cell - name), side_toward(top, direction)) for cell, top in board.main.tops.items()]
        flats = [side for _, side in sorted(each for each in sides if board.pieces.is_flat[each[1]])[:_NEAR]]
        if not flats:
            return None
        points = board.laid[flats, 4:-4].ravel()
        return complex(points.mean()), complex(1j * np.exp(0.5j * np.angle(((points - points.mean()) ** 2).sum())))

    def _borrowed(self, cell: complex, direction: int, start: complex, end: complex) -> Array:
        """The same line for both cells of a joint: a usual tab, on alternate sides as on a chessboard."""
        board = self._board
        tabs = board.laid[board.pieces.kinds == "tab"]
        tabs = (tabs - tabs[:, :1]) / (tabs[:, -1:] - tabs[:, :1])
        usual = tabs[np.abs(tabs - tabs.mean(axis=0)).max(axis=1).argmin()]
        usual = resampled_line(usual, _POINTS)
        has_the_tab = (cell.real + cell.imag + direction) % 2 == 0
        return np.asarray(start + usual * (end - start) if has_the_tab else (end + usual * (start - end))[::-1])
