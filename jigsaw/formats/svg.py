"""SVG at true size: each cut once, as true curves, in cutting order."""

import itertools
from collections.abc import Iterable
from functools import partial
from typing import BinaryIO

import numpy as np

from jigsaw.formats import digits
from jigsaw.formats.cut_files import prepare_cut_file
from jigsaw.formats.strokes import Contents, LineFormat, Strokes
from jigsaw.formats.svg_document import document
from jigsaw.geometry.curves import Curves
from jigsaw.geometry.ragged import Ints
from jigsaw.options import Output


def number(value: float) -> str:
    return f"{value:.3f}".rstrip("0").rstrip(".")


def spell_curves(cuts: Curves, offsets: Ints) -> tuple[list[bytes], Ints]:
    """Path commands for each run of chains, after its first point."""
    curved = ~cuts.straight
    x1, y1, x2, y2, x, y = np.ascontiguousarray(cuts.cubics.reshape(-1, 8)[:, 2:].T)
    handles = [*digits.decimal(x1, b"C"), *digits.decimal(y1), *digits.decimal(x2), *digits.decimal(y2)]
    end = digits.decimal(x, b"\0")
    end = [end[0] | np.where(curved, *(digits.literal(lead)[0] for lead in (b" ", b"L"))), *end[1:]]
    handles = handles if curved.all() else list(digits.only(handles, curved))
    return digits.render_groups(cuts.offsets[offsets], handles, end, digits.decimal(y)), np.diff(cuts.offsets[offsets])


def _write(file: BinaryIO, output: Output, contents: Contents, strokes: Iterable[Strokes]) -> None:
    size, layers, width = contents.size, contents.layers, number(output.stroke_width)
    groups = [{"id": name, "fill": "none", "stroke": output.color_of(name), "stroke_width": width} for name in layers]
    *heads, tail = document(number(size[0]), number(size[1]), groups)
    for head, (_, layer) in zip(heads, itertools.groupby(strokes, lambda some: some.layer), strict=True):
        file.write(head)
        for some in layer:
            x, y = some.starts.T
            start = digits.literal(b'<path d="'), digits.decimal(x, b"M"), digits.decimal(y)
            opening = digits.render_groups(np.arange(len(x) + 1), *start)
            closing = [b'Z"/>\n' if is_closed else b'"/>\n' for is_closed in some.closed.tolist()]
            file.write(b"".join(itertools.chain.from_iterable(zip(opening, some.texts, closing, strict=True))))
    file.write(tail)


LINES = LineFormat(lambda output, size: spell_curves, _write, bytes_a_piece=330)
prepare = partial(prepare_cut_file, LINES)
