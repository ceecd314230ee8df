"""What a drawing holds, whichever format it came in. Millimeters, y down."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from jigsaw.geometry.ragged import Floats

MAX_BYTES = 200_000_000
MAX_ELEMENTS = 1_000_000  # copies included
MAX_CUBICS = 5_000_000
MAX_CLIPS = 10_000  # uses of a clip path, copies included
MAX_NESTING = 200
MAX_COORDINATE_MM = 1e7


class Subpath(NamedTuple):
    """A chain of cubics, (n, 4, 2) with n > 0. A closed one includes the segment that closes it."""

    cubics: Floats
    closed: bool


@dataclass(frozen=True, eq=False)
class Shape:
    """One painted element. Colors are "#rrggbb", and at least one of the two is set."""

    subpaths: tuple[Subpath, ...]
    fill: str | None = None
    stroke: str | None = None
    stroke_width: float = 0.0
    fill_rule: Literal["nonzero", "evenodd"] = "nonzero"
    layer: str = ""
    names: tuple[str, ...] = ()  # of every layer and group around it, outermost first, and then its own


@dataclass(frozen=True)
class Units:
    """How sure a drawing's scale is. Unless the file states it, `note` says what was assumed."""

    certainty: Literal["stated", "assumed", "unknown"] = "stated"
    note: str | None = None


@dataclass(frozen=True, eq=False)
class Drawing:
    """The visible shapes in paint order, perhaps none, with notes on what was assumed or left out."""

    shapes: tuple[Shape, ...]
    notes: tuple[str, ...] = ()
    page_size: tuple[float, float] | None = None
    units: Units = Units()  # its note is among `notes` too


class UnreadableError(Exception):
    """What is wrong with a drawing, worded to follow its name."""


def too_many_segments(limit: int) -> UnreadableError:
    return UnreadableError(f"has more than the limit of {limit:,} segments")
