"""SVG at true size: each cut once, as true curves, in cutting order."""

import itertools
from collections.abc import Iterable
from typing import BinaryIO

import numpy as np

from jigsaw.formats import digits
from jigsaw.formats.strokes import LineFormat, Size, Stroke
from jigsaw.geometry.curves import Curves
from jigsaw.geometry.ragged import Ints
from jigsaw.options import Output


def number(value: float) -> str:
    return f"{value:.3f}".rstrip("0").rstrip(".")


def spell_curves(cuts: Curves, offsets: Ints) -> tuple[list[bytes], Ints]:
    """Path commands for each run of chains, after its first point."""
    curved = ~cuts.straight
    x1, y1, x2, y2, x, y = cuts.cubics.reshape(-1, 8)[:, 2:].T
    handles = [*digits.decimal(x1, b"C"), *digits.decimal(y1), *digits.decimal(x2), *digits.decimal(y2)]
    end = digits.decimal(x, b"\0")
    end = [end[0] | np.where(curved, *(digits.literal(lead)[0] for lead in (b" ", b"L"))), *end[1:]]
    handles = handles if curved.all() else list(digits.only(handles, curved))
    return digits.render_groups(cuts.offsets[offsets], handles, end, digits.decimal(y)), np.diff(cuts.offsets[offsets])


def document(size: tuple[float, float], layers: list[dict[str, str]]) -> list[bytes]:
    """The text before, between and after the contents of one group for each layer's attributes."""
    import svgwrite

    width, height = map(number, size)
    drawing = svgwrite.Drawing(size=(f"{width}mm", f"{height}mm"), viewBox=f"0 0 {width} {height}", debug=False)
    for attributes in layers:
        drawing.add(drawing.g(**attributes)).add(drawing.path())
    text = '<?xml version="1.0" encoding="UTF-8"?>\n' + drawing.tostring().replace("<defs />", "") + "\n"
    return [part.encode() for part in text.replace("<path />", "\n\0").split("\0")]


def _write(file: BinaryIO, output: Output, size: Size, layers: list[str], strokes: Iterable[Stroke]) -> None:
    width = number(output.stroke_width)
    groups = [{"id": name, "fill": "none", "stroke": output.color_of(name), "stroke_width": width} for name in layers]
    *heads, tail = document(size, groups)
    for head, (_, layer) in zip(heads, itertools.groupby(strokes, lambda stroke: stroke.layer), strict=True):
        file.write(head)
        for stroke in layer:
            file.write(f'<path d="M{number(stroke.start[0])} {number(stroke.start[1])}'.encode())
            file.writelines(stroke.text)
            file.write(b'Z"/>\n' if stroke.closed else b'"/>\n')
    file.write(tail)


LINES = LineFormat(lambda output, size: spell_curves, _write, bytes_a_piece=330)
prepare = LINES.prepare
