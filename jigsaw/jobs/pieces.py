"""A puzzle's pieces, one object each."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Integral
from typing import TYPE_CHECKING, Any, TypeAlias, overload

import numpy as np

from jigsaw.design import Design
from jigsaw.errors import JigsawError, NoSuchPiece
from jigsaw.geometry.ragged import Ints
from jigsaw.puzzle import ROLES, Puzzle
from jigsaw.verify.classify import KINDS, classify

if TYPE_CHECKING:
    import shapely
    from PIL.Image import Image

PieceName: TypeAlias = int | str | tuple[int, int]
"""An id, a column and row, or either as text: "12", "3,5" or "piece_3_5"."""

_TOLERANCE = 0.01


@dataclass(frozen=True)
class Piece:
    """Lengths are mm from the board's top left, with y down."""

    id: int
    name: str
    kind: str  # "corner", "edge" or "interior"
    role: str  # "ordinary" or "whimsy"
    label: str | None  # what it depicts
    neighbors: tuple[int, ...]  # ids
    cell: tuple[int, int] | None  # its column and row, if it has a place on a grid
    polygon: shapely.Polygon = field(repr=False)  # within 0.01 mm of its curves
    _alone: Puzzle = field(repr=False, compare=False)
    _design: Design = field(repr=False, compare=False)

    @property
    def center(self) -> tuple[float, float]:
        """Its center of area."""
        return self.polygon.centroid.x, self.polygon.centroid.y

    @cached_property
    def source(self) -> int | None:
        """Where the cut was made from the user's polygons, the position among them of the one that it lies on most."""
        import shapely

        regions = np.array(self._alone.regions, dtype=object)
        near = np.flatnonzero(shapely.intersects(self.polygon, regions))
        overlaps = shapely.area(shapely.intersection(shapely.make_valid(regions[near]), self.polygon))
        return int(near[overlaps.argmax()]) if len(near) else None

    @cached_property
    def image(self) -> Image:
        """Its sprite, in RGBA: the picture within its bounds, and transparent around it."""
        from PIL import Image

        from jigsaw.formats.cutouts import MARGIN, Cutouts
        from jigsaw.formats.job import Job

        cutouts = Cutouts(Job(self._design, self._design.output, 1), self._alone)
        return Image.fromarray(next(cutouts.render(np.arange(1)))[MARGIN:-MARGIN, MARGIN:-MARGIN])


class Pieces:
    """`pieces[id]`, `pieces[column, row]`, or all in the order of their ids. Each is made when it is asked for.

    After an edit, ids may have gaps. A slice, or a number under 0, counts through the pieces that there are.
    """

    def __init__(self, puzzle: Puzzle, design: Design) -> None:
        self._puzzle, self._design = puzzle, design

    def __repr__(self) -> str:
        return f"<{len(self):,} pieces>"

    def __len__(self) -> int:
        return len(self._puzzle)

    def __iter__(self) -> Iterator[Piece]:
        return map(self._at, range(len(self)))

    def __reversed__(self) -> Iterator[Piece]:
        return map(self._at, reversed(range(len(self))))

    def __contains__(self, piece: Any) -> bool:
        try:
            return self[piece.id] == piece if isinstance(piece, Piece) else self._position(piece) >= 0
        except NoSuchPiece:
            return False

    @overload
    def __getitem__(self, piece: PieceName) -> Piece: ...

    @overload
    def __getitem__(self, piece: slice) -> list[Piece]: ...

    def __getitem__(self, piece: PieceName | slice) -> Piece | list[Piece]:
        if isinstance(piece, slice):
            return list(map(self._at, range(len(self))[piece]))
        is_from_end = isinstance(piece, int) and -len(self) <= piece < 0
        return self._at(len(self) + piece if is_from_end else self._position(piece))  # type: ignore[operator]

    def positions(self, pieces: Iterable[PieceName]) -> Ints:
        """Return where the named pieces are in the puzzle's arrays, ascending."""
        is_pair = isinstance(pieces, tuple) and len(pieces) == 2 and all(isinstance(n, Integral) for n in pieces)
        if is_pair and self._grid:
            both = "{}, {}".format(*pieces)
            raise JigsawError(
                f"pieces=({both}) could mean two things: give [({both})] for a column and row, or [{both}] for two ids",
                "piece",
            )
        found = set(map(self._position, [pieces] if isinstance(pieces, str | Integral) else pieces))
        if not found:
            raise JigsawError("no piece was named: leave `pieces` out to write them all", "piece")
        return np.array(sorted(found))

    @property
    def _grid(self) -> tuple[int, int] | None:
        return self._puzzle.grid or self._puzzle.former_grid

    def _position(self, piece: Any) -> int:
        text = ",".join(map(str, piece)) if isinstance(piece, tuple | list | np.ndarray) else str(piece)
        words = text.lower().removeprefix("piece_").strip("() ").replace(",", " ").replace("_", " ").split()
        numbers = list(map(int, words)) if all(word.isdecimal() and len(word) < 15 for word in words) else []
        ids, (columns, rows) = self._puzzle.piece_id, self._grid or (0, 0)
        is_cell = len(numbers) == 2 and numbers[0] < columns and numbers[1] < rows
        if is_cell or len(numbers) == 1:
            number = numbers[0] + columns * numbers[1] if is_cell else numbers[0]
            position = int(np.searchsorted(ids, number))
            if position < len(ids) and ids[position] == number:
                return position
        # After an edit, another piece may have taken over a cell's place.
        if is_cell and len(
            covering := self._puzzle.piece_at((np.array(numbers) + 0.5) / (columns, rows) * self._puzzle.size)
        ):
            return int(covering[0])
        cells = f", or column,row from 0,0 to {columns - 1},{rows - 1}" if columns else ""
        choices = f"give an id from {ids[0]} to {ids[-1]}{cells}; --ids shows them on a preview"
        raise NoSuchPiece(f"there is no piece {piece!r}: {choices}", "piece")

    def _at(self, position: int) -> Piece:
        one = self._puzzle.select(np.array([position]))
        number = int(one.piece_id[0])
        return Piece(
            id=number,
            name=one.names()[0],
            kind=KINDS[classify(one)[0]],
            role=ROLES[one.role[0]],
            label=one.labels.get(number),
            neighbors=tuple(one.neighbors()[0].tolist()),
            cell=one.cell_of(number),
            polygon=one.flatten(_TOLERANCE).to_shapely()[0],
            _alone=one,
            _design=self._design,
        )
