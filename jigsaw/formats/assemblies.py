"""A contact sheet of assemblies. A piece's color tells where it was cut, so one that has moved stands out."""

import cmath
import colorsys
import math
from typing import Any

from jigsaw.formats.illustration import INK, drawn_cell, label, new_page, piece_data
from jigsaw.formats.svg import number
from jigsaw.formats.svg_document import as_text
from jigsaw.puzzle import Puzzle
from jigsaw.solver.assemblies import Assembly

_SHEET_PROPORTIONS = 1.3  # width over height
_PALE, _STRONG = (0.9, 0.55), (0.64, 0.8)  # the lightness and saturation of a piece in its place, and of a moved one


def assemblies_svg(puzzle: Puzzle, shown: list[Assembly], title: str) -> str:
    """Return an SVG of the assemblies in rows. Each piece that moves in any of them is labeled with its id."""
    width, height = puzzle.size
    cell = drawn_cell(puzzle)
    columns = min(len(shown), math.ceil(math.sqrt(_SHEET_PROPORTIONS * len(shown) * height / width)))
    rows = math.ceil(len(shown) / columns)
    caption_size = max(width, height) / 18
    across, down = width + 1.2 * caption_size, height + 2.6 * caption_size
    title_size = max(columns * across, rows * down) / 48
    content_width = max(columns * across - 1.2 * caption_size, 0.6 * title_size * len(title))
    page = new_page(-1.5 * title_size, -3.2 * title_size, content_width + 3 * title_size, rows * down + 4 * title_size)
    page.add(label(page, 0, -1.2 * title_size, title_size, title, font_weight="bold"))

    low, high = puzzle.flatten().bounds()
    centers = [complex(x, y) for x, y in ((low + high) / 2).tolist()]
    outlines = piece_data(puzzle)

    def drawn(piece: int, shade: tuple[float, float], **more: str) -> Any:
        # The hue runs mostly across the board, and stops short of the full circle so that its two ends differ.
        hue = 0.61 * centers[piece].real / width + 0.24 * centers[piece].imag / height
        color = bytes(round(255 * part) for part in colorsys.hls_to_rgb(hue, *shade)).hex()
        return page.path(outlines[piece], fill=f"#{color}", **more)

    # Pieces that stay put in every assembly are drawn once, and used again.
    moving = sorted(set().union(*shown))
    still = page.defs.add(page.g(id="still"))
    for piece in sorted(set(range(len(puzzle))).difference(moving)):
        still.add(drawn(piece, _PALE))
    for place, assembly in enumerate(shown):
        row, column = divmod(place, columns)
        offset = f"translate({number(column * across)} {number(row * down)})"
        group = page.add(page.g(id=f"assembly-{place + 1}", transform=offset))
        pieces = group.add(page.g(stroke=INK, stroke_width=number(cell / 50)))
        labels = group.add(page.g(fill=INK, text_anchor="middle"))
        pieces.add(page.use("#still"))
        for piece in moving:
            turn, shift = assembly.get(piece, (1, 0))
            if piece in assembly:
                angle = number(math.degrees(cmath.phase(turn)))
                motion = f"translate({number(shift.real)} {number(shift.imag)}) rotate({angle})"
                pieces.add(drawn(piece, _STRONG, transform=motion))
            else:
                pieces.add(drawn(piece, _PALE))
            at = turn * centers[piece] + shift
            labels.add(label(page, at.real, at.imag + 0.12 * cell, 0.34 * cell, str(puzzle.piece_id[piece])))
        moved = f"{len(assembly):,} moved" if assembly else "as cut"
        labels.add(label(page, width / 2, height + 1.35 * caption_size, caption_size, f"{place + 1}: {moved}"))
    return as_text(page)
