"""A puzzle put together: where each piece goes, which places stay empty, and what that means."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from edgecheck.scan.grids import describe_piece
from edgecheck.scan.result import PieceKind, Side
from edgecheck.scan.verdict import Scan
from edgecheck.words import listed, ordinal, plural

if TYPE_CHECKING:
    from edgecheck.assembly.board import Board

Place = tuple[int, int]
_MOST_NAMED = 80  # holes; the map and the JSON have them all
_SHARPER = "Sharper pictures may help: pieces face down on a dark cloth, from above, or a scan."


@dataclass(frozen=True, slots=True)
class Placement:
    """Where a piece goes. Group 1 is the main one, and only its pieces have a `place`: (column, row) from 0.

    `turn` is in degrees clockwise, from how the piece lies in its picture to how it lies on the map.
    """

    group: int
    place: Place | None
    turn: float


@dataclass(frozen=True, slots=True)
class Hole:
    """An empty place, with the label that it has on the map.

    `sides` are those of the piece for it: top, right, bottom and left, and None where no neighbor shows one.
    `neighbors` are shape numbers in the same order. `candidates` are unplaced shapes that may go here.
    """

    label: str
    place: Place
    kind: PieceKind
    sides: tuple[Side | None, ...]
    neighbors: tuple[int | None, ...]
    candidates: tuple[int, ...]
    where: str

    @property
    def description(self) -> str:
        """Such as "the third piece from the left on the top edge: an edge piece with two tabs and a blank"."""
        piece = describe_piece(self.kind, self.sides)
        unknown = self.sides.count(None)
        return f"{self.where}: {piece}" + (f" ({plural(unknown, 'side')} not known)" if unknown else "")


def hole_label(index: int) -> str:
    """A to Z, then AA and so on, since numbers stand for pieces."""
    return (hole_label(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)


def where_on(grid: tuple[int, int], place: Place) -> str:
    """A place as someone would say it, counted from the nearer edges."""
    (column, row), (columns, rows) = place, grid
    across = (column, "left") if 2 * column < columns else (columns - 1 - column, "right")
    down = (row, "top") if 2 * row < rows else (rows - 1 - row, "bottom")
    if not across[0] and not down[0]:
        return f"the {down[1]} {across[1]} corner"
    if not across[0]:
        return f"the {ordinal(down[0] + 1)} piece from the {down[1]} on the {across[1]} edge"
    line = f"in the {ordinal(down[0] + 1)} row from the {down[1]}" if down[0] else f"on the {down[1]} edge"
    return f"the {ordinal(across[0] + 1)} piece from the {across[1]} {line}"


@dataclass(frozen=True)
class Assembly:
    """`scan` is the count with all that putting the pieces together has settled.

    `grid` has its longer side first, and is None until the border is known on every side. `placements` is by shape
    number. `strays` are the unplaced pieces that fit no empty place, and `trades` sets of pieces that are
    interchangeable as far as the pictures show.
    """

    scan: Scan = field(repr=False)
    grid: tuple[int, int] | None
    placements: Mapping[int, Placement] = field(repr=False)
    holes: tuple[Hole, ...]
    strays: tuple[int, ...]
    trades: tuple[tuple[int, ...], ...]
    board: "Board | None" = field(repr=False, compare=False)

    @property
    def placed(self) -> int:
        return sum(placement.place is not None for placement in self.placements.values())

    @property
    def unplaced(self) -> tuple[int, ...]:
        """The numbers of the counted shapes that have no place."""
        return tuple(shape.number for shape in self.scan.shapes if shape.counted and not self.place_of(shape.number))

    def shape_at(self, place: Place) -> int | None:
        """The number of the piece at a place. `scan.picture_of` and `scan.shape` say where it lies in the photos."""
        return next((number for number, found in self.placements.items() if found.place == place), None)

    def place_of(self, number: int) -> Place | None:
        return self.placements[number].place if number in self.placements else None

    @property
    def is_whole(self) -> bool:
        return self.grid is not None and not self.holes

    @property
    def summary(self) -> str:
        if not self.placed:
            return "No pieces could be joined for sure."
        grid = self.grid and f"{self.grid[0]}x{self.grid[1]}"
        placed = f"{self.placed:,} of {self.scan.pieces:,}" if self.unplaced else f"All {self.placed:,}"
        placed += " pieces go together"
        if self.is_whole:
            return f"{placed} into a whole {grid} puzzle."
        empty = f", and leave {plural(len(self.holes), 'place')} empty" if self.holes else ""
        return f"{placed} on a {grid} grid{empty}." if grid else f"{placed}{empty}. The grid is not known yet."

    @property
    def advice(self) -> tuple[str, ...]:
        """Each hole, each piece that is left over, and where to look."""
        trades = [f"{_pieces(numbers)} can trade places, as far as the pictures show." for numbers in self.trades]
        if not self.placed:
            if 2 * sum(map(len, self.trades)) > self.scan.pieces:
                return (*trades, "With so many alike, only their picture sides can tell them apart.")
            return (*trades, _SHARPER)
        # Of a place with no piece beside it, there is nothing to say.
        lines = [_hole_line(hole) for hole in self.holes if any(hole.neighbors)][:_MOST_NAMED]
        if unnamed := len(self.holes) - len(lines):
            lines.append(f"The map shows {plural(unnamed, 'more empty place')}.")
        if self.strays:
            verb, they = ("fits", "It") if len(self.strays) == 1 else ("fit", "They")
            lines.append(
                f"{_pieces(self.strays)} {verb} no empty place. {they} may belong to another puzzle, or be misread."
            )
        if unsure := [number for number in self.unplaced if number not in self.strays]:
            groups = len({placement.group for placement in self.placements.values()}) - 1
            joined = f" The map shows {plural(groups, 'group')} among them." if groups else ""
            lines.append(f"{_pieces(unsure)} could not be placed for sure.{joined}")
        lines += trades
        if len(unsure) > self.placed:
            lines.append(_SHARPER)
        elif len(self.holes) > len(unsure):
            where = "among the doubtful shapes, " if self.scan.doubtful else ""
            lines.append(f"Look {where}in the box and around the table, and check that every piece is in a picture.")
        if self.holes:
            lines.append(
                "Left and right are as on the map. If the pieces lie face down, the picture side is its mirror image."
            )
        return tuple(lines)

    def map_picture(self, form: Literal["jpeg", "png"] = "jpeg") -> bytes:
        """One picture file of the pieces' own images put together, each with its number, and the holes marked."""
        from edgecheck.assembly.drawing import map_picture

        return map_picture(self, form)

    def to_dict(self) -> dict[str, Any]:
        """What `edgecheck scan --assemble --json` prints."""
        result = self.scan.to_dict()
        for shape in (shape for picture in result["pictures"] for shape in picture["shapes"]):
            found = self.placements.get(shape["number"])
            shape["place"] = list(found.place) if found and found.place else None
            shape["turn"], shape["group"] = (found.turn, found.group) if found else (None, None)
        empty = [
            {"label": hole.label, "place": list(hole.place), "kind": hole.kind, "sides": list(hole.sides)}
            | {"neighbors": list(hole.neighbors), "candidates": list(hole.candidates), "description": hole.description}
            for hole in self.holes
        ]
        result["assembly"] = {
            "grid": self.grid and list(self.grid),
            "placed": self.placed,
            "unplaced": list(self.unplaced),
            "empty": empty,
            "strays": list(self.strays),
            "trades": list(map(list, self.trades)),
            "summary": self.summary,
            "advice": list(self.advice),
        }
        return result


def _hole_line(hole: Hole) -> str:
    line = f"Hole {hole.label} is {hole.description}. It lies next to {listed(filter(None, hole.neighbors))}."
    return f"{line} Try {listed(hole.candidates, 4)} there." if hole.candidates else line


def _pieces(numbers: Sequence[int]) -> str:
    return f"Piece{'' if len(numbers) == 1 else 's'} {listed(numbers, 20)}"
