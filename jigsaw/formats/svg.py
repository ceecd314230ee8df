"""SVG at true size: each cut once, as true curves, in cutting order."""

import itertools
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from jigsaw.formats import digits
from jigsaw.formats.job import Job, Stream
from jigsaw.formats.strokes import Spool, encode_runs
from jigsaw.geometry.curves import Curves
from jigsaw.geometry.ragged import Ints
from jigsaw.puzzle import Puzzle

_BYTES_A_PIECE = 330


def prepare(job: Job, target: Path) -> Stream:
    return _CutLines(job, target)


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


class _CutLines(Stream):
    def __init__(self, job: Job, target: Path) -> None:
        self._job = job
        self._file = job.files.file(target, 2 * _BYTES_A_PIECE * job.subject.piece_count)
        self._spool = Spool(job.files.scratch(target))

    def encoder(self, examples: Callable[[], Puzzle]) -> Callable[[Puzzle], Any]:
        return partial(encode_runs, spell_curves)

    def add(self, encoded: Any) -> None:
        self._spool.add(encoded)

    def finish(self) -> None:
        colors = {"cuts": "#0000ff", "border": "#ff0000"}
        layers = [
            {"id": name, "fill": "none", "stroke": color, "stroke_width": "0.1"} for name, color in colors.items()
        ]
        head, middle, tail = document(self._job.subject.size, layers)
        self._file.write(head)
        for is_border, strokes in itertools.groupby(self._spool.strokes(), lambda stroke: stroke.is_border):
            self._file.write(middle if is_border else b"")
            for stroke in strokes:
                self._file.write(f'<path d="M{number(stroke.start[0])} {number(stroke.start[1])}'.encode())
                self._file.writelines(stroke.text)
                self._file.write(b'Z"/>\n' if stroke.closed else b'"/>\n')
        self._file.write(tail)
