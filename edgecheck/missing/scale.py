"""Find the true size of what a picture shows."""

import math
from dataclasses import dataclass

import numpy as np

from edgecheck.errors import EdgecheckError
from edgecheck.missing.rectangles import CARD_MM, find_card
from edgecheck.scan.masks import Array

_MM_AN_INCH = 25.4
_PIECE_MM = (4.0, 250.0)
OTHER_PROPORTIONS = 1.12  # a box rounds its size and crops its picture, but not by this factor
NO_SCALE = (
    "the true size is not known, and a camera's dpi does not tell it. Lay a bank card beside the pieces or the hole, "
    "or give the scanner's resolution with --dpi, or the finished puzzle's size with --size"
)


@dataclass(frozen=True)
class Ruler:
    """`matrix` maps a picture's pixels to mm. If it comes from a card, it is most exact near `middle`."""

    matrix: Array
    source: str
    middle: complex | None = None


def ruler_for(
    pixels: Array,
    pieces: Array,
    width: float,
    dpi: float | None,
    stated: tuple[float, float] | None,
    reduction: float = 1.0,
) -> Ruler | None:
    """Return the ruler of the `dpi` that was given, or else of a card, or else of the resolution that is `stated`.

    `pieces` are complex places and `width` is theirs, both in the picture. `pixels` is that picture times `reduction`.
    """
    if dpi:
        return Ruler(np.diag([_MM_AN_INCH / dpi, _MM_AN_INCH / dpi, 1]), f"{dpi:g} dpi")
    card = find_card(pixels, pieces * reduction, width * reduction)
    if card and (card.is_rounded or not stated):  # against a scanner's word, it must clearly be a card
        to_mm = card.to_mm(CARD_MM) @ np.diag([reduction, reduction, 1])
        return Ruler(to_mm, "the card in the photo", complex(card.corners.mean()) / reduction)
    if stated:
        across, down = stated
        return Ruler(np.diag([_MM_AN_INCH / across, _MM_AN_INCH / down, 1]), f"the scan's own {across:.0f} dpi")
    return None


def require_a_likely_size(area_mm: float, source: str) -> None:
    if not _PIECE_MM[0] <= (width := math.sqrt(area_mm)) <= _PIECE_MM[1]:
        raise EdgecheckError(f"going by {source}, a piece would be {width:.3g} mm wide; check --dpi or --size")
