"""A cutting order for any network of cuts: long strokes, little travel, and the outline last."""

import numpy as np

from jigsaw.geometry import ragged
from jigsaw.geometry.curves import arriving, leaving
from jigsaw.geometry.graphs import components
from jigsaw.geometry.ragged import Floats, Ints
from jigsaw.puzzle import VOID, Puzzle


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
    rim = puzzle.rim
    loop = components(len(puzzle.nodes), puzzle.ends[rim])[puzzle.ends[rim, 0]]
    left = ragged.reduce(np.minimum, puzzle.curves.cubics[:, 0, 0], puzzle.curves.offsets)[rim]
    border = np.zeros(len(puzzle.ends), dtype=bool)
    border[rim[loop == loop[left.argmin()]] if len(rim) else rim] = True
    return border


class _Pen:
    """Follows the straightest way on from each node, and jumps to the nearest uncut place when there is none."""

    def __init__(self, puzzle: Puzzle, headings: Floats) -> None:
        self.darts: list[int] = []
        self._points: list[list[float]] = puzzle.nodes.tolist()
        self._headings: list[list[float]] = headings.tolist()
        self._tail: list[int] = puzzle.ends.ravel().tolist()
        self._leaving: list[list[int]] = [[] for _ in puzzle.nodes]
        for dart, node in enumerate(self._tail):
            self._leaving[node].append(dart)
        self._done = np.zeros(len(puzzle.ends), dtype=bool)
        self._joined = list(range(len(puzzle.nodes)))  # union-find over what has been cut
        self._at = [0.0, 0.0]

    def cut(self, cuts: Ints, spare_pieces: bool = False) -> None:
        wanted = set(cuts[~self._done[cuts]].tolist())

        tail, headings, root = self._tail, self._headings, self._root

        def ways(node: int) -> list[int]:
            darts = [dart for dart in self._leaving[node] if dart >> 1 in wanted]
            here = root(node) if spare_pieces and darts else None
            return darts if here is None else [dart for dart in darts if root(tail[dart ^ 1]) != here]

        starts = _Starts(self._points, sorted({tail[2 * cut + end] for cut in wanted for end in (0, 1)}))
        while wanted and (node := starts.nearest(*self._at)) is not None:
            options, walked = ways(node), [node]
            while options:
                x, y = headings[self.darts[-1] ^ 1] if self.darts else (-1.0, 0.0)
                dart = min((headings[way][0] * x + headings[way][1] * y, way) for way in options)[1]
                self.darts.append(dart)
                wanted.remove(dart >> 1)
                self._joined[root(node)] = root(tail[dart ^ 1])
                node = tail[dart ^ 1]
                self._at, options = self._points[node], ways(node)
                walked.append(node)
            for node in walked:
                if not ways(node):
                    starts.discard(node)
        self._done[np.array(self.darts, dtype=np.int64) >> 1] = True

    def _root(self, node: int) -> int:
        while (above := self._joined[node]) != node:
            self._joined[node] = self._joined[above]
            node = above
        return node


class _Starts:
    """Nodes in the squares of a coarse grid, so that finding a near one does not look at them all."""

    def __init__(self, points: list[list[float]], chosen: list[int]) -> None:
        self._points = points
        self._pitch = 1.5 * float(np.ptp(points, axis=0).max() + 1) / len(points) ** 0.5
        self._squares: dict[tuple[int, int], list[int]] = {}
        for node in chosen:
            self._squares.setdefault(self._square(*self._points[node]), []).append(node)

    def _square(self, x: float, y: float) -> tuple[int, int]:
        return int(x // self._pitch), int(y // self._pitch)

    def discard(self, node: int) -> None:
        square = self._square(*self._points[node])
        if node in self._squares.get(square, ()):
            self._squares[square].remove(node)
            if not self._squares[square]:
                del self._squares[square]

    def nearest(self, x: float, y: float) -> int | None:
        column, row = self._square(x, y)
        around = [(column + i, row + j) for i in (-1, 0, 1) for j in (-1, 0, 1)]
        if self._squares and not any(square in self._squares for square in around):
            around = [min(self._squares, key=lambda square: (square[0] - column) ** 2 + (square[1] - row) ** 2)]
        near = [node for square in around for node in self._squares.get(square, ())]
        return min(near, key=lambda n: (self._points[n][0] - x) ** 2 + (self._points[n][1] - y) ** 2, default=None)
