"""A sheet of small puzzles with captions."""

from collections.abc import Sequence

import numpy as np

from jigsaw.formats.svg import number
from jigsaw.puzzle import Puzzle

_ACROSS = 3
_MARGIN, _CAPTION = 8, 13
_FILLS = ("#f3e6cd", "#ead7b3")
_FEATURED, _INK = "#d9825b", "#3b2f26"


def specimen_sheet(samples: Sequence[tuple[str, str, Puzzle]]) -> str:
    """From each one's name, description and puzzle, all of one size. The middle piece stands out."""
    width, height = samples[0][2].size
    across, down = width + _MARGIN, height + _CAPTION + _MARGIN
    page = _ACROSS * across + _MARGIN, -(-len(samples) // _ACROSS) * down + _MARGIN
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{page[0]:g}mm" height="{page[1]:g}mm" '
        f'viewBox="0 0 {page[0]:g} {page[1]:g}" font-family="sans-serif" fill="{_INK}">',
        f'<rect width="{page[0]:g}" height="{page[1]:g}" fill="#fff"/>',
    ]
    for place, (name, description, puzzle) in enumerate(samples):
        x, y = _MARGIN + place % _ACROSS * across, _MARGIN + place // _ACROSS * down
        rings = puzzle.ring_curves()
        for piece in range(len(rings)):
            ring = rings[piece] + np.array([x, y])
            first, rest = (" ".join(map(number, points.ravel())) for points in (ring[0, 0], ring[:, 1:]))
            fill = _FEATURED if piece == len(rings) // 2 else _FILLS[piece % 2]
            parts.append(f'<path d="M{first}C{rest}Z" fill="{fill}" stroke="{_INK}" stroke-width="0.25"/>')
        parts.append(f'<text x="{x:g}" y="{y + height + 6:g}" font-size="4.4" font-weight="bold">{name}</text>')
        parts.append(f'<text x="{x:g}" y="{y + height + 10.8:g}" font-size="3.2">{description}</text>')
    return "\n".join([*parts, "</svg>\n"])
