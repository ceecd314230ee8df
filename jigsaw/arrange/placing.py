"""Rigid moves, and what they put on one sheet."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from jigsaw.geometry import ragged
from jigsaw.geometry.ragged import Floats, Ints
from jigsaw.geometry.vectors import turned

if TYPE_CHECKING:
    from shapely import Polygon

Size: TypeAlias = tuple[float, float]

HEADINGS = np.array([(1.0, 0.0), (0.0, 1.0), (-1.0, 0.0), (0.0, -1.0)])
"""Where +x points after no turn, and after each further quarter turn."""


@dataclass(frozen=True, eq=False)
class Moves:
    """Rigid moves: a turn about the board's origin that takes +x to the heading, then a shift."""

    headings: Floats
    shifts: Floats

    @staticmethod
    def by(shifts: Floats) -> Moves:
        """Moves with no turn."""
        return Moves(np.broadcast_to(HEADINGS[0], shifts.shape), shifts)

    def __getitem__(self, which: int | Ints) -> Moves:
        return Moves(self.headings[which], self.shifts[which])

    def __call__(self, points: Floats) -> Floats:
        return turned(points, self.headings) + self.shifts

    def then(self, move: Moves) -> Moves:
        """Each of these moves, followed by that one."""
        return Moves(turned(self.headings, move.headings), move(self.shifts))


@dataclass(frozen=True, eq=False)
class Extra:
    """Something that is made along with the pieces: a tray, its backing board, or a part of either."""

    kind: str  # "tray" or "backing"
    area: Polygon  # where it lies around the assembled puzzle
    move: Moves
    part: int = 0  # counted from 1 if the thing was split
    around_pieces: bool = False  # whether the assembled puzzle lies in its opening

    @property
    def name(self) -> str:
        return f"{self.kind}_{self.part}" if self.part else self.kind


@dataclass(frozen=True, eq=False)
class Placing:
    """What lies on one sheet, or in one block that is yet to be put on a sheet."""

    size: Size
    pieces: Ints  # positions in the puzzle
    moves: Moves  # one for each piece
    section: Ints  # for each piece; pieces with the same number stay assembled
    apart: bool = False  # whether each piece has an outline of its own
    extras: tuple[Extra, ...] = ()

    def sections(self) -> Iterator[tuple[Ints, Moves]]:
        """The ascending positions of each section's pieces, and the move that they share."""
        for number in ragged.distinct(self.section):
            members = np.flatnonzero(self.section == number)
            yield self.pieces[members], self.moves[int(members[0])]

    def moved(self, move: Moves) -> Placing:
        extras = tuple(replace(extra, move=extra.move.then(move)) for extra in self.extras)
        return replace(self, moves=self.moves.then(move), extras=extras)

    @staticmethod
    def together(blocks: Sequence[Placing], size: Size) -> Placing:
        """Blocks that were already moved clear of each other, as one."""
        return Placing(
            size,
            np.concatenate([block.pieces for block in blocks]),
            Moves(
                np.concatenate([block.moves.headings for block in blocks]),
                np.concatenate([block.moves.shifts for block in blocks]),
            ),
            np.concatenate([block.section for block in blocks]),
            any(block.apart for block in blocks),
            tuple(extra for block in blocks for extra in block.extras),
        )


def as_size(extent: Floats) -> Size:
    width, height = extent.round(3).tolist()
    return width, height


def fits(size: Floats | Size, room: Floats | Size) -> bool:
    """Whether a box fits the room, upright or on its side."""
    return bool(min(size) <= min(room) and max(size) <= max(room))
