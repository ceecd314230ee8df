"""A puzzle for scissors or a knife: the picture with bleed and crop marks, then a cut template, on home pages."""

from functools import partial
from pathlib import Path
from typing import BinaryIO

import numpy as np
import shapely

from jigsaw.formats import pdf
from jigsaw.formats.job import Job, Writer
from jigsaw.formats.workshop.files import pdf_file
from jigsaw.formats.workshop.marks import segments
from jigsaw.formats.workshop.pictures import paint, warn_if_coarse
from jigsaw.formats.workshop.sheets import Sheet, scored_lines, shared_cuts
from jigsaw.formats.workshop.tiles import PageGrid
from jigsaw.geometry.curves import Curves
from jigsaw.geometry.ragged import Floats
from jigsaw.options.values import PAGES
from jigsaw.options.workshop import SCORED
from jigsaw.puzzle import Puzzle

_CROP_MARK = 4.0  # mm long
_CLEAR_OF_BLEED = 1.0  # mm between the picture and its crop marks
_PENCIL = 0.25  # mm: the width of the template's lines


def prepare(job: Job, target: Path) -> Writer:
    if not job.is_partial:
        _page_grid(job, np.array(job.design.size))  # refuses now if that takes too many pages
    if job.design.picture:
        warn_if_coarse(job, job.design.picture.image)
    else:
        job.note("With no picture, --paper holds only the cut template.")
    return partial(_write, job, pdf_file(job, target, "paper"))


def _surround(job: Job) -> float:
    return job.output.print_bleed + _CLEAR_OF_BLEED + _CROP_MARK


def _page_grid(job: Job, size: Floats) -> PageGrid:
    width, height = size + 2 * _surround(job)
    return PageGrid.of((width, height), job.output.page or PAGES["a4"])


def _write(job: Job, file: BinaryIO, puzzle: Puzzle) -> None:
    output, picture = job.output, job.design.picture
    low, high = np.zeros(2), np.array(puzzle.size)
    if job.is_partial:
        points = puzzle.flatten_cuts(0.005).points
        low, high = points.min(axis=0), points.max(axis=0)
    pages, shift = _page_grid(job, high - low), _surround(job) - low
    marks = _crop_marks(low + shift, high + shift, output.print_bleed + _CLEAR_OF_BLEED)
    parts = shared_cuts(puzzle)
    parts += [(layer, curves) for layer, lines in scored_lines(job, puzzle).items() for curves in lines.values()]
    parts = [(layer, Curves(curves.cubics + shift, curves.offsets)) for layer, curves in parts]
    template = Sheet.of((pages.extent[0], pages.extent[1]), parts, output.mirror)

    with pdf.document(file, "Paper puzzle") as canvas:

        def draw_picture(window: shapely.Polygon) -> None:
            assert picture
            bled = shapely.box(*(low - output.print_bleed), *(high + output.print_bleed))
            pdf.draw_marks(canvas, marks)
            canvas.translate(*shift)
            paint(canvas, picture.image, puzzle.size, bled & shapely.transform(window, lambda points: points - shift))

        # The template is stored once, however many pages show a part of it.
        canvas.beginForm("template", 0, 0, *pages.extent)
        pdf.draw_marks(canvas, marks)
        for layer, strokes in template.layers.items():
            pdf.draw(canvas, strokes, "#707070" if layer in SCORED else "#000000", _PENCIL)
        canvas.endForm()
        if picture:
            pages.draw(canvas, "Picture", draw_picture)
        pages.draw(
            canvas, "Template for the back" if output.mirror else "Template", lambda window: canvas.doForm("template")
        )


def _crop_marks(low: Floats, high: Floats, clear: float) -> Curves:
    """Two at each corner, in line with the sides."""
    outward = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
    corners, ways = np.where(outward > 0, high, low)[:, None], outward[:, None] * np.eye(2)
    return segments(corners + clear * ways, corners + (clear + _CROP_MARK) * ways)
