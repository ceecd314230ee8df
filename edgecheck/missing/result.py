"""The pieces that a puzzle's holes need."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from edgecheck.errors import EdgecheckError
from edgecheck.words import listed, quoted

if TYPE_CHECKING:
    from edgecheck.assembly import Assembly
    from edgecheck.scan.masks import Array


class NoSuchHole(EdgecheckError):
    """A hole was asked for that no piece can be made for."""


def chosen_labels(labels: Sequence[str], wanted: Collection[str]) -> list[str]:
    """Return the labels that are wanted, or all if none is named. Raises NoSuchHole if one is not among them."""
    if unknown := [label for label in wanted if label not in labels]:
        raise NoSuchHole(f"no piece can be made for hole {quoted(unknown[0])}: choose from {listed(labels)}")
    return [label for label in labels if label in wanted or not wanted]


@dataclass(frozen=True, eq=False)
class View:
    """What is known of a piece's surroundings, by which its place in the box's picture can be found.

    `render` gives the puzzle's picture side as RGB pixels, with the matrix from mm to them. `frame` is the
    puzzle's four corners in mm, clockwise from the top left. Either may be unknown.
    """

    render: "Callable[[], tuple[Array, Array]] | None"
    frame: "Array | None"


@dataclass(frozen=True)
class MissingPiece:
    """`outline` is (x, y) points in mm with y down: clockwise, and picture side up."""

    label: str
    description: str
    outline: "Array" = field(repr=False, compare=False)
    view: View = field(repr=False, compare=False)

    @property
    def size_mm(self) -> tuple[float, float]:
        width, height = (self.outline.max(axis=0) - self.outline.min(axis=0)).tolist()
        return width, height

    def places_in(self, picture: "Array") -> "list[Array]":
        """Matrices from mm to the pixels of the box's picture: one, several if the way up is unknown, or none."""
        from edgecheck.missing.art import places_in

        return places_in(picture, self.view)

    def to_dict(self) -> dict[str, Any]:
        size = [round(length, 2) for length in self.size_mm]
        return {"label": self.label, "description": self.description, "size_mm": size}


@dataclass(frozen=True)
class MissingPieces:
    """`scale` says where the true size came from. `assembly` is there if the pictures showed loose pieces."""

    pieces: tuple[MissingPiece, ...]
    scale: str
    notes: tuple[str, ...]
    assembly: "Assembly | None" = field(default=None, repr=False)
