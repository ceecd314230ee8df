"""A cutting order for any network of cuts: long strokes, little travel, and the outline last."""

import numpy as np

from jigsaw.geometry import ragged
from jigsaw.geometry.curves import arriving, leaving
from jigsaw.geometry.graphs import components
from jigsaw.geometry.ragged import Floats, Ints
from jigsaw.geometry.vectors import dot
from jigsaw.puzzle import OUTSIDE, VOID, Puzzle


def in_cutting_order(puzzle: Puzzle) -> Puzzle:
    """First all the joints that can be cut without freeing a piece, then the rest; voids; holes; the border."""
    curves = puzzle.curves
    out = np.stack([leaving(curves.cubics[curves.offsets[:-1]]), -arriving(curves.cubics[curves.offsets[1:] - 1])], 1)
    pen = _Pen(puzzle, out.reshape(-1, 2))
    pen.cut(puzzle.joints, spare_pieces=True)
    pen.cut(puzzle.joints)
    pen.cut(np.flatnonzero((puzzle.sides == VOID).any(axis=1)))
    border = _outer_border(puzzle)
    pen.cut(np.flatnonzero(~border))
    pen.cut(np.flatnonzero(border))
    return puzzle.reordered(np.array(pen.darts))


def _outer_border(puzzle: Puzzle) -> ragged.Bools:
    rim = np.flatnonzero((puzzle.sides == OUTSIDE).any(axis=1))
    loop = components(len(puzzle.nodes), puzzle.ends[rim])[puzzle.ends[rim, 0]]
    left = ragged.reduce(np.minimum, puzzle.curves.cubics[:, 0, 0], puzzle.curves.offsets)[rim]
    border = np.zeros(len(puzzle.ends), dtype=bool)
    border[rim[loop == loop[left.argmin()]] if len(rim) else rim] = True
    return border


class _Pen:
    """Follows the straightest way on from each node, and jumps to the nearest uncut place when there is none."""

    def __init__(self, puzzle: Puzzle, headings: Floats) -> None:
        self.darts: list[int] = []
        self._nodes, self._headings = puzzle.nodes, headings
        self._tail: list[int] = puzzle.ends.ravel().tolist()
        self._leaving: list[list[int]] = [[] for _ in puzzle.nodes]
        for dart, node in enumerate(self._tail):
            self._leaving[node].append(dart)
        self._done = np.zeros(len(puzzle.ends), dtype=bool)
        self._joined = list(range(len(puzzle.nodes)))  # union-find over what has been cut
        self._at = np.zeros(2)

    def cut(self, edges: Ints, spare_pieces: bool = False) -> None:
        wanted = set(edges[~self._done[edges]].tolist())

        def ways(node: int) -> list[int]:
            darts = [dart for dart in self._leaving[node] if dart >> 1 in wanted]
            return [d for d in darts if not spare_pieces or self._root(node) != self._root(self._tail[d ^ 1])]

        starts = _Starts(self._nodes, sorted({self._tail[2 * edge + end] for edge in wanted for end in (0, 1)}))
        while (node := starts.nearest(self._at)) is not None:
            if not (options := ways(node)):
                starts.remove(node)
            while options:
                back = self._headings[self.darts[-1] ^ 1] if self.darts else np.array([-1.0, 0.0])
                dart = options[int(dot(self._headings[options], back).argmin())] if len(options) > 1 else options[0]
                self.darts.append(dart)
                wanted.remove(dart >> 1)
                self._joined[self._root(node)] = self._root(self._tail[dart ^ 1])
                node = self._tail[dart ^ 1]
                self._at, options = self._nodes[node], ways(node)
        self._done[np.array(self.darts, dtype=np.int64) >> 1] = True

    def _root(self, node: int) -> int:
        while (above := self._joined[node]) != node:
            self._joined[node] = self._joined[above]
            node = above
        return node


class _Starts:
    """Nodes in the squares of a coarse grid, so that finding a near one does not look at them all."""

    def __init__(self, nodes: Floats, chosen: list[int]) -> None:
        self._points: list[list[float]] = nodes.tolist()
        self._pitch = 3 * float(np.ptp(nodes, axis=0).max() + 1) / len(nodes) ** 0.5
        self._squares: dict[tuple[int, int], list[int]] = {}
        for node in chosen:
            self._squares.setdefault(self._square(*self._points[node]), []).append(node)

    def _square(self, x: float, y: float) -> tuple[int, int]:
        return int(x // self._pitch), int(y // self._pitch)

    def remove(self, node: int) -> None:
        square = self._square(*self._points[node])
        self._squares[square].remove(node)
        if not self._squares[square]:
            del self._squares[square]

    def nearest(self, at: Floats) -> int | None:
        x, y = at.tolist()
        column, row = self._square(x, y)
        around = [(column + i, row + j) for i in (-1, 0, 1) for j in (-1, 0, 1)]
        if self._squares and not any(square in self._squares for square in around):
            around = [min(self._squares, key=lambda square: (square[0] - column) ** 2 + (square[1] - row) ** 2)]
        near = [node for square in around for node in self._squares.get(square, ())]
        return min(near, key=lambda n: (self._points[n][0] - x) ** 2 + (self._points[n][1] - y) ** 2, default=None)
