"""What was seen in the pictures: shapes, their sides, and the reasons for doubt."""

import io
import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, BinaryIO, Literal

if TYPE_CHECKING:
    from edgecheck.scan.masks import Array
    from edgecheck.scan.sides import Fit

PictureSource = str | os.PathLike[str] | bytes | BinaryIO
Side = Literal["flat", "tab", "blank", "plain"]
PieceKind = Literal["corner", "edge", "interior", "piece"]  # the last is a piece whose class is not known
Kind = Literal[PieceKind, "doubtful", "ignored"]
Doubt = Literal["touching", "cut_off", "faint", "odd", "repeated"]
Point = tuple[float, float]

# For each doubt: what was seen, and what to do about it.
DOUBTS: dict[Doubt, tuple[str, str]] = {
    "touching": ("touching or overlapping", "Spread the pieces apart."),
    "cut_off": ("cut by the frame", "Keep every piece inside the picture, with only background along its rim."),
    "faint": (
        "melting into the background",
        "Turn the pieces face down, and use a background that contrasts, such as a dark cloth.",
    ),
    "odd": ("without four clear sides", "Take away what is no piece. Turn the rest face down on a dark cloth."),
    "repeated": ("seen in an earlier picture", "Show each piece in one picture only."),
}


def kind_of(sides: Sequence[Side]) -> PieceKind:
    flats = sides.count("flat")
    return "corner" if flats == 2 else "edge" if flats == 1 else "interior"


@dataclass(frozen=True, slots=True)
class Shape:
    """A piece, or something that could not be counted as one. At most one of `sides` and `doubt` is filled.

    `number` is its label in the marked picture. `outline` is in pixels of the upright picture, with y down.
    A doubtful shape is at most `most` pieces. If the user said what a shape is and its sides are not known, `holds`
    has a class for each piece in it. `reading` is the exact outline, or for a doubtful shape the best guess.
    """

    number: int
    sides: tuple[Side, ...]
    doubt: Doubt | None
    center: Point
    outline: tuple[Point, ...] = field(repr=False)
    most: int = 1
    may_be_border: bool = field(default=True, repr=False)
    holds: tuple[PieceKind, ...] = ()
    reading: "Fit | None" = field(default=None, repr=False, compare=False)

    @property
    def counted(self) -> tuple[PieceKind, ...]:
        """The class of each piece that it adds to the counts."""
        return (kind_of(self.sides),) if self.sides else self.holds

    @property
    def kind(self) -> Kind:
        if self.doubt:
            return "doubtful"
        return "ignored" if not self.counted else self.counted[0] if len(set(self.counted)) == 1 else "piece"

    def settled(self, kinds: Sequence[PieceKind]) -> "Shape":
        """This shape as pieces of these classes. Its sides are those of `reading`, unless that would contradict."""
        if self.reading and tuple(kinds) in (("piece",), (kind_of(self.reading.sides),)):
            return replace(self, sides=self.reading.sides, doubt=None, holds=())
        return replace(self, sides=(), doubt=None, holds=tuple(kinds))


@dataclass(frozen=True, slots=True)
class ScannedPicture:
    """One picture's shapes, in reading order. `preview` is a reduced JPEG of it, on which the marks are drawn.

    `dpi` is the resolution across and down, if it is a scan that states one.
    """

    name: str
    size: tuple[int, int]
    shapes: tuple[Shape, ...]
    preview: bytes = field(repr=False)
    dpi: tuple[float, float] | None = None

    def preview_pixels(self) -> "Array":
        import numpy as np
        from PIL import Image

        return np.asarray(Image.open(io.BytesIO(self.preview)))

    def to_dict(self) -> dict[str, Any]:
        shapes = [
            {"number": s.number, "kind": s.kind, "sides": list(s.sides), "doubt": s.doubt, "center": list(s.center)}
            for s in self.shapes
        ]
        return {"name": self.name, "size": list(self.size), "shapes": shapes}
