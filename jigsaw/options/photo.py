"""The options that choose a part of the picture, and those that protect parts of the board."""

import math
import numbers
import os
from dataclasses import dataclass
from typing import Any

from jigsaw.options.table import Options, option
from jigsaw.options.values import FARTHEST, fields_of, fraction, is_numbers, length, name_or_object, switch

FACES = "faces"


def _fractions(value: Any, count: int, example: str) -> tuple[float, ...]:
    """The range is left to the cropping, which knows the picture and so can name a value that works."""
    parts = fields_of(value)
    if len(parts) != count:
        raise ValueError(f"{value!r} is not {count} numbers: type it like {example}, in fractions of the picture")
    return tuple(map(fraction(-math.inf, math.inf), parts))


def _crop(value: Any) -> tuple[float, ...]:
    return _fractions(value, 4, "0.1,0,0.8,0.6")


def _focus(value: Any) -> tuple[float, ...] | str:
    return FACES if is_faces(value) else _fractions(value, 2, "0.5,0.3")


def is_faces(value: Any) -> bool:
    return isinstance(value, str) and value.strip().lower() == FACES


def is_mask(value: Any) -> bool:
    """Whether this is an array with a value for each pixel. One with three columns of numbers is a list of disks."""
    return getattr(value, "ndim", None) == 2 and (value.shape[1] != 3 or value.dtype == bool)


def _holds_numbers(value: Any) -> bool:
    return isinstance(value, tuple | list | numbers.Real) or getattr(value, "ndim", None) == 1


def _zone(value: Any) -> Any:
    """A disk becomes (x, y, diameter) in mm. A mask picture or a polygon stays as it was given."""
    if is_faces(value):
        return FACES
    is_disk = is_numbers(value) and not os.path.isfile(value) if isinstance(value, str) else _holds_numbers(value)
    if not is_disk:
        return name_or_object(value)
    parts = fields_of(value)
    if len(parts) != 3:
        raise ValueError(
            f"{value!r} is not a zone: give X,Y,DIAMETER in mm, such as 120,80,50, a mask picture or faces"
        )
    x, y = map(length(-FARTHEST, FARTHEST), parts[:2])
    return x, y, length(1, FARTHEST)(parts[2])


@dataclass(frozen=True)
class PhotoOptions(Options):
    # fmt: off
    focus: tuple[float, float] | str | None = option(None, _focus, "X,Y", "picture",
        "The point that cropping keeps nearest the middle, in fractions of the picture from its top left; or faces.")
    crop: tuple[float, float, float, float] | None = option(None, _crop, "X,Y,W,H", "picture",
        "Use only this part of the picture, in fractions of it from its top left.")
    turn_to_fit: bool = option(False, switch, "", "picture",
        "Swap the two numbers of --size and --grid where that keeps more of the picture.")
    avoid: tuple[Any, ...] = option((), _zone, "X,Y,D|faces|FILE", "picture",
        "Keep whimsies and voids off a zone: a disk on the board in mm, every face, or what a mask picture marks. Repeatable.")
    keep: tuple[Any, ...] = option((), _zone, "X,Y,D|faces|FILE", "picture",
        "Keep cuts and figures off a zone, so that it lies within one piece: a disk in mm, every face, or a mask. Repeatable.")
    # fmt: on

    def __post_init__(self) -> None:
        # Three bare numbers are one disk, not three zones, and the rows of an array are one mask.
        for name in ("avoid", "keep"):
            value = getattr(self, name)
            is_disk = _holds_numbers(value) and {isinstance(item, numbers.Real) for item in fields_of(value)} == {True}
            if is_disk or is_mask(value):
                object.__setattr__(self, name, [value])
        super().__post_init__()
