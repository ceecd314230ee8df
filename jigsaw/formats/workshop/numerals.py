"""Numbers in single strokes, which a laser scores in one pass and which need no font."""

from functools import cache

import numpy as np
import shapely

from jigsaw.geometry.curves import Curves
from jigsaw.geometry.polylines import as_linestrings
from jigsaw.geometry.ragged import Floats
from jigsaw.geometry.vectors import length
from jigsaw.inputs.svg_path import parse_path
from jigsaw.puzzle import Puzzle

# 6 wide and 10 high.
_GLYPHS = {
    "0": "M3 0C1 0 0 2 0 5S1 10 3 10 6 8 6 5 5 0 3 0",
    "1": "M1 2L3.5 0V10",
    "2": "M.3 2.5C.3 1 1.5 0 3 0S5.7 1 5.7 2.7C5.7 5 2 7 0 10H6",
    "3": "M.4 1.5C1 .5 2 0 3 0 6.5 0 6.5 4.7 2.5 4.7 7.2 4.7 7 10 3 10 1.7 10 .6 9.4 0 8.3",
    "4": "M4.5 10V0L0 7H6",
    "5": "M5.5 0H1L.5 4.5C3 3 6 4 6 6.8 6 10.5 1.5 11 0 8.5",
    "6": "M5 .3C2 -.8 0 2 0 6.5 0 9 1.3 10 3 10S6 8.8 6 7 4.8 4 3.1 4 .2 5 0 6.5",
    "7": "M0 0H6L2 10",
    "8": "M3 4.6C-.5 4.6 -.5 0 3 0S6.5 4.6 3 4.6 -1 10 3 10 7 4.6 3 4.6",
    "9": "M1 9.7C4 10.8 6 8 6 3.5 6 1 4.7 0 3 0S0 1.2 0 3 1.2 6 2.9 6 5.8 5 6 3.5",
    ".": "M.3 9.6V10",
}
_WIDTHS = {".": 0.6}
_BETWEEN = 2.2  # from one numeral to the next
_TALLEST_ID = 6.0  # mm
_CLEARANCE = 0.3  # mm between a number and other scored lines


@cache
def _strokes(character: str) -> Floats:
    return parse_path(_GLYPHS[character])[0].cubics


def _lettered(text: str, center: Floats, height: float, mirrored: bool) -> list[Floats]:
    """Chains of cubics. A number that would read as another upside down gets a point after it."""
    turned = text[::-1].translate(str.maketrans("69", "96"))
    if set(text) <= set("0689") and turned != text and turned[0] != "0":
        text += "."
    chains, x = [], 0.0
    for character in text:
        chains.append(_strokes(character) + np.array([x, 0]))
        x += _WIDTHS.get(character, 6) + _BETWEEN
    scale = np.array([-height if mirrored else height, height]) / 10
    return [(chain - [(x - _BETWEEN) / 2, 5]) * scale + center for chain in chains]


def piece_numbers(
    pieces: Puzzle, cell: float, mirrored: bool, share: float = 1 / 6, clear_of: dict[int, Curves] | None = None
) -> list[Curves]:
    """Each piece's id, at most `share` of a cell tall. `clear_of` holds other lines on the same face, by position."""
    return labels(pieces, list(map(str, pieces.piece_id.tolist())), min(share * cell, _TALLEST_ID), mirrored, clear_of)


def labels(
    pieces: Puzzle, texts: list[str], tallest: float, mirrored: bool = False, clear_of: dict[int, Curves] | None = None
) -> list[Curves]:
    """A number on each piece, where it has most room. `mirrored` ones read rightly once the sheet is mirrored."""
    free = pieces.flatten(tallest / 20).to_shapely()
    for at, lines in (clear_of or {}).items():
        flat = lines.flatten_within(tallest / 50)
        # The hull of each stroke keeps a number out of the inside of a letter too.
        taken = shapely.convex_hull(as_linestrings(flat.points, flat.offsets))
        free[at] = (free[at] - shapely.union_all(shapely.buffer(taken, _CLEARANCE, quad_segs=2))) or free[at]
    spokes = shapely.maximum_inscribed_circle(free, tallest / 10)
    numbers = []
    for text, center, radius in zip(texts, shapely.get_coordinates(spokes)[::2], shapely.length(spokes), strict=True):
        chains = np.concatenate(_lettered(text, np.zeros(2), 1.0, mirrored))
        height = min(0.8 * radius / length(chains[:, ::3]).max(), tallest)
        numbers.append(Curves.of(_lettered(text, center, height, mirrored)))
    return numbers
