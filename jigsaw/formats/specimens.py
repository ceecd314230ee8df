"""A sheet of small puzzles with captions."""

import math
from collections.abc import Sequence

from jigsaw.formats.illustration import INK, label, new_page, piece_data
from jigsaw.formats.svg_document import as_text
from jigsaw.puzzle import Puzzle

_ACROSS = 3
_MARGIN, _CAPTION = 8, 13  # mm
_FILLS = ("#f3e6cd", "#ead7b3")
_FEATURED = "#d9825b"


def specimen_sheet(samples: Sequence[tuple[str, str, Puzzle]]) -> str:
    """An SVG from each sample's name, description and puzzle, all of one size. The middle piece stands out."""
    width, height = samples[0][2].size
    across, down = width + _MARGIN, height + _CAPTION + _MARGIN
    page = new_page(-_MARGIN, -_MARGIN, _ACROSS * across + _MARGIN, math.ceil(len(samples) / _ACROSS) * down + _MARGIN)
    for place, (name, description, puzzle) in enumerate(samples):
        row, column = divmod(place, _ACROSS)
        sample = page.add(page.g(transform=f"translate({column * across:g} {row * down:g})", fill=INK))
        for piece, outline in enumerate(piece_data(puzzle)):
            fill = _FEATURED if piece == len(puzzle) // 2 else _FILLS[piece % 2]
            sample.add(page.path(outline, fill=fill, stroke=INK, stroke_width=0.25))
        sample.add(label(page, 0, height + 6, 4.4, name, font_weight="bold"))
        sample.add(label(page, 0, height + 10.8, 3.2, description))
    return as_text(page)
