"""The parts of an SVG that is to be looked at, rather than cut."""

import math
from typing import Any

import numpy as np

from jigsaw.formats.svg import number, spell_curves
from jigsaw.formats.svg_document import Drawing, blank_drawing
from jigsaw.geometry.curves import Curves
from jigsaw.puzzle import Puzzle

INK = "#33302b"
_PAPER = "#ffffff"
_FONT = "Helvetica, Arial, sans-serif"


def drawn_cell(puzzle: Puzzle) -> float:
    """The size of a piece, to which lines and labels are scaled."""
    width, height = puzzle.size
    return min(math.sqrt(width * height / len(puzzle)), width, height)


def path_data(curves: Curves) -> list[str]:
    """Each chain as the d of a path."""
    if not len(curves):
        return []
    texts = spell_curves(curves, np.arange(len(curves) + 1))[0]
    starts = curves.starts.tolist()
    return [f"M{number(x)} {number(y)}{text.decode()}" for (x, y), text in zip(starts, texts, strict=True)]


def piece_data(puzzle: Puzzle) -> list[str]:
    """Each piece as the d of a path."""
    rings, offsets = path_data(puzzle.ring_curves()), puzzle.piece_offsets.tolist()
    return ["Z".join(rings[offsets[piece] : offsets[piece + 1]]) + "Z" for piece in range(len(puzzle))]


def new_page(left: float, top: float, width: float, height: float) -> Drawing:
    """A white svgwrite drawing of this part of the plane, in mm. `svg_document.as_text` gives its file."""
    x, y, w, h = map(number, (left, top, width, height))
    drawing = blank_drawing(x, y, w, h, font_family=_FONT, stroke_linejoin="round", stroke_linecap="round")
    drawing.add(drawing.rect((x, y), (w, h), fill=_PAPER))
    return drawing


def label(drawing: Drawing, x: float, y: float, size: float, words: str, **style: str) -> Any:
    """A text element whose baseline starts at (x, y), to be added to the drawing or to one of its groups."""
    return drawing.text(words, (number(x), number(y)), font_size=number(size), **style)
