"""A contact sheet of assemblies. A piece's color tells where it was cut, so one that has moved stands out."""

import cmath
import colorsys
import math

from jigsaw.formats.illustration import INK, drawn_cell, page, piece_data, text
from jigsaw.formats.svg import number
from jigsaw.puzzle import Puzzle
from jigsaw.solver.assemblies import Assembly


def assemblies_svg(puzzle: Puzzle, shown: list[Assembly], title: str) -> str:
    width, height = puzzle.size
    cell = drawn_cell(puzzle)
    columns = min(len(shown), math.ceil(math.sqrt(1.3 * len(shown) * height / width)))
    rows = -(-len(shown) // columns)
    em = max(width, height) / 18
    across, down = width + 1.2 * em, height + 2.6 * em
    heading = max(columns * across, rows * down) / 48
    low, high = puzzle.flatten().bounds()
    centers = [complex(x, y) for x, y in ((low + high) / 2).tolist()]
    hues = [(0.72 * center.real / width + 0.28 * center.imag / height) * 0.85 for center in centers]
    outlines = piece_data(puzzle)

    def drawn(piece: int, lightness: float, saturation: float, more: str = "") -> str:
        color = "#" + bytes(round(255 * part) for part in colorsys.hls_to_rgb(hues[piece], lightness, saturation)).hex()
        return f'<path d="{outlines[piece]}" fill="{color}"{more}/>'

    line = f'stroke="{INK}" stroke-width="{number(cell / 50)}"'
    # Pieces that stay put in every assembly are drawn once, and used again.
    moving = sorted(set().union(*shown))
    still = "".join(drawn(piece, 0.9, 0.55) for piece in sorted(set(range(len(puzzle))).difference(moving)))
    body = [f'<defs><g id="still">{still}</g></defs>', text(0, -1.2 * heading, heading, title, 'font-weight="bold"')]
    for place, assembly in enumerate(shown):
        row, column = divmod(place, columns)
        body.append(
            f'<g id="assembly-{place + 1}" transform="translate({number(column * across)} {number(row * down)})">'
        )
        body.append(f'<g {line}><use href="#still"/>')
        labels = []
        for piece in moving:
            turn, shift = assembly.get(piece, (1, 0))
            if piece in assembly:
                angle = number(math.degrees(cmath.phase(turn)))
                motion = f' transform="translate({number(shift.real)} {number(shift.imag)}) rotate({angle})"'
                body.append(drawn(piece, 0.64, 0.8, motion))
            else:
                body.append(drawn(piece, 0.9, 0.55))
            at = turn * centers[piece] + shift
            labels.append(text(at.real, at.imag + 0.12 * cell, 0.34 * cell, str(puzzle.piece_id[piece])))
        moved = f"{len(assembly):,} moved" if assembly else "as cut"
        body += ["</g>", f'<g fill="{INK}" text-anchor="middle">', *labels]
        body += [text(width / 2, height + 1.35 * em, em, f"{place + 1}: {moved}"), "</g></g>"]
    wide = max(columns * across - 1.2 * em, 0.6 * heading * len(title))
    return page(-1.5 * heading, -3.2 * heading, wide + 3 * heading, rows * down + 4 * heading, body)
