"""What was seen in the pictures: shapes, their sides, and the reasons for doubt."""

import os
from dataclasses import dataclass, field
from typing import Any, BinaryIO, Literal

PictureSource = str | os.PathLike[str] | bytes | BinaryIO
Side = Literal["flat", "tab", "blank"]
Kind = Literal["corner", "edge", "interior", "doubtful"]
Doubt = Literal["touching", "cut_off", "faint", "small", "odd", "repeated"]
Point = tuple[float, float]

# For each doubt: what was seen, and what to do about it.
DOUBTS: dict[Doubt, tuple[str, str]] = {
    "touching": ("touching or overlapping", "Spread the pieces apart."),
    "cut_off": ("cut by the frame", "Keep every piece inside the picture, with only background along its rim."),
    "faint": (
        "melting into the background",
        "Turn the pieces face down, and use a background that contrasts, such as a dark cloth.",
    ),
    "small": ("too small to read", "Move closer, and take more pictures of fewer pieces."),
    "odd": (
        "without four clear sides",
        "Take away what is no piece. Turn the rest face down on a dark cloth.",
    ),
    "repeated": ("seen in an earlier picture", "Show each piece in one picture only."),
}


@dataclass(frozen=True, slots=True)
class Shape:
    """A piece, or something that could not be counted as one. Exactly one of `sides` and `doubt` is filled.

    `number` is its label in the marked picture. `outline` is in pixels of the upright picture, with y down.
    """

    number: int
    sides: tuple[Side, ...]
    doubt: Doubt | None
    center: Point
    outline: tuple[Point, ...] = field(repr=False)

    @property
    def kind(self) -> Kind:
        if self.doubt:
            return "doubtful"
        flats = self.sides.count("flat")
        return "corner" if flats == 2 else "edge" if flats == 1 else "interior"


@dataclass(frozen=True, slots=True)
class ScannedPicture:
    """One picture's shapes, in reading order. `preview` is a reduced JPEG of it, on which the marks are drawn."""

    name: str
    size: tuple[int, int]
    shapes: tuple[Shape, ...]
    preview: bytes = field(repr=False)

    def to_dict(self) -> dict[str, Any]:
        shapes = [
            {"number": s.number, "kind": s.kind, "sides": list(s.sides), "doubt": s.doubt, "center": list(s.center)}
            for s in self.shapes
        ]
        return {"name": self.name, "size": list(self.size), "shapes": shapes}
