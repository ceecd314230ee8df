"""PDF at true size: a page for each sheet, with each cut once, as true curves, in cutting order."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from reportlab import rl_config
from reportlab.lib.units import mm
from reportlab.pdfgen.canvas import Canvas

from jigsaw.arrange.placing import Size
from jigsaw.errors import JigsawError
from jigsaw.formats import digits
from jigsaw.formats.job import Job, Writer
from jigsaw.formats.workshop.layouts import check_layout
from jigsaw.formats.workshop.sheets import Sheet, cut_sheets
from jigsaw.geometry.curves import Curves
from jigsaw.options import Output

LONGEST_PAGE = 5080.0
"""200 inches, the most that readers take."""

_REPORTLAB_SETTINGS = threading.Lock()


def prepare(job: Job, target: Path) -> Writer:
    check_layout(job)
    if job.leaves_in_place:
        _check_page(job.design.size)
    file = job.files.file(target, 400 * job.piece_count)
    return lambda puzzle: write_sheets(file, job.output, cut_sheets(job, puzzle))


def write_sheets(file: BinaryIO, output: Output, sheets: list[Sheet]) -> None:
    with document(file, "Cut lines") as canvas:
        for sheet in sheets:
            with page(canvas, sheet.size):
                for name, strokes in sheet.layers.items():
                    draw(canvas, strokes, output.color_of(name), output.stroke_width)


@contextmanager
def document(file: BinaryIO, title: str) -> Iterator[Canvas]:
    """A PDF with no date in it, which asks not to be scaled when printed."""
    # Without this global, reportlab spells out every picture as text, in pure Python.
    with _REPORTLAB_SETTINGS:
        before, rl_config.useA85 = rl_config.useA85, 0
        try:
            canvas = Canvas(file, invariant=1, pageCompression=1, pdfVersion=(1, 6))
            canvas.setTitle(title)
            canvas.setCreator("jigsawkit")
            canvas.setViewerPreference("PrintScaling", "None")
            yield canvas
            canvas.save()
        finally:
            rl_config.useA85 = before


@contextmanager
def page(canvas: Canvas, size: Size) -> Iterator[None]:
    """Within it, coordinates are the puzzle's own: millimeters from the top left."""
    _check_page(size)
    canvas.setPageSize((size[0] * mm, size[1] * mm))
    canvas.addLiteral(f"{mm:.8f} 0 0 {-mm:.8f} 0 {size[1] * mm:.5f} cm 1 j")
    yield
    canvas.showPage()


def draw(canvas: Canvas, strokes: Curves, color: str, width: float) -> None:
    canvas.setStrokeColor(color)
    canvas.setLineWidth(width)
    closed = (strokes.starts == strokes.stops).all(axis=1).tolist()
    for (x, y), text, is_closed in zip(strokes.starts.tolist(), _operators(strokes), closed, strict=True):
        canvas.addLiteral(f"{x:.3f} {y:.3f} m{text.decode()} {'s' if is_closed else 'S'}")


def draw_marks(canvas: Canvas, marks: Curves) -> None:
    """Thin and black, to line up or trim by."""
    draw(canvas, marks, "#000000", 0.15)


def _operators(strokes: Curves) -> list[bytes]:
    curved = ~strokes.straight
    *handles, x, y = map(digits.decimal, strokes.cubics.reshape(-1, 8)[:, 2:].T)
    shown = [digits.only(column, curved) for column in handles]
    return digits.render_groups(
        strokes.offsets, *shown, x, y, digits.literal(b" c\n", curved), digits.literal(b" l\n", ~curved)
    )


def _check_page(size: Size) -> None:
    if max(size) > LONGEST_PAGE:
        raise JigsawError(
            f"a PDF page is at most {LONGEST_PAGE:,.0f} mm long, not {max(size):,.0f}: write SVG or DXF, "
            "or use --layout sheets with a smaller --sheet"
        )
