"""A puzzle's pieces, one object each."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, overload

import numpy as np

from jigsaw.puzzle import ROLES, Puzzle
from jigsaw.verify.classify import KINDS, classify

if TYPE_CHECKING:
    import shapely

_TOLERANCE = 0.01


@dataclass(frozen=True)
class Piece:
    id: int
    name: str
    kind: str  # "corner", "edge" or "interior"
    role: str  # "ordinary" or "whimsy"
    label: str | None  # what it depicts
    neighbors: tuple[int, ...]  # ids
    polygon: shapely.Polygon = field(repr=False)  # in mm with y down, within 0.01 mm of its curves


class Pieces(Sequence[Piece]):
    """In the order of their ids. Each is made when it is asked for."""

    def __init__(self, puzzle: Puzzle) -> None:
        self._puzzle = puzzle

    def __repr__(self) -> str:
        return f"<{len(self):,} pieces>"

    def __len__(self) -> int:
        return len(self._puzzle)

    @overload
    def __getitem__(self, index: int) -> Piece: ...

    @overload
    def __getitem__(self, index: slice) -> list[Piece]: ...

    def __getitem__(self, index: int | slice) -> Piece | list[Piece]:
        if isinstance(index, slice):
            return [self[position] for position in range(len(self))[index]]
        one = self._puzzle.select(np.array([range(len(self))[index]]))
        number = int(one.piece_id[0])
        return Piece(
            id=number,
            name=one.names()[0],
            kind=KINDS[classify(one)[0]],
            role=ROLES[one.role[0]],
            label=one.labels.get(number),
            neighbors=tuple(one.neighbors()[0].tolist()),
            polygon=one.flatten(_TOLERANCE).to_shapely()[0],
        )
