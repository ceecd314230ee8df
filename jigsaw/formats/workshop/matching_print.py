"""The picture laid out as the cut file lays out the pieces, to glue on the material before cutting."""

from functools import partial
from pathlib import Path
from typing import BinaryIO

import numpy as np
import shapely
from reportlab.pdfgen.canvas import Canvas

from jigsaw.errors import JigsawError
from jigsaw.formats import pdf
from jigsaw.formats.job import Job, Writer
from jigsaw.formats.workshop.arrange import Placing, check_layout
from jigsaw.formats.workshop.files import pdf_file
from jigsaw.formats.workshop.marks import registration_marks
from jigsaw.formats.workshop.pictures import paint, warn_if_coarse
from jigsaw.formats.workshop.sheets import cut_placings, cut_sheets
from jigsaw.formats.workshop.tiles import Tiling
from jigsaw.geometry.curves import snap
from jigsaw.puzzle import Puzzle
from jigsaw.solid.tray import tray_plan

_FLATNESS = 0.03
_HALO = 0.35  # of white around a mark


def prepare(job: Job, target: Path) -> Writer:
    if not job.info.picture:
        raise JigsawError("--print needs a picture: name one, or use --marks for the marks alone", "print")
    check_layout(job)
    warn_if_coarse(job, job.info.picture.image)
    return partial(_write, job, pdf_file(job, target, "print"))


def _write(job: Job, file: BinaryIO, puzzle: Puzzle) -> None:
    cut_sheets(job, puzzle)  # so that the report has the lengths of the cut file that matches
    placings = cut_placings(job, puzzle)
    with pdf.document(file, "Matching print") as canvas:
        for number, placing in enumerate(placings, 1):
            if not len(placing.pieces):
                continue
            content = partial(_draw, canvas, job, puzzle, placing, _areas(job, puzzle, placing))
            if job.output.page:
                Tiling.of(placing.size, job.output.page).draw(canvas, f"Sheet {number}", content)
            else:
                with pdf.page(canvas, placing.size):
                    content(shapely.box(0, 0, *placing.size))


def _areas(job: Job, puzzle: Puzzle, placing: Placing) -> list[shapely.Polygon]:
    """What is printed, on the board: one area for each piece that is apart, or one for them all."""
    output = job.output
    outlines = puzzle.select(placing.pieces).flatten(_FLATNESS)
    if placing.apart:
        bleed = min(output.print_bleed, output.spacing / 2)
        return list(shapely.buffer(outlines.to_shapely(), bleed + _FLATNESS, quad_segs=4))
    if output.tray:
        return list(shapely.buffer(tray_plan(puzzle, 0.0, output.tray_width)[1], output.print_bleed))
    low, high = outlines.points.min(axis=0), outlines.points.max(axis=0)
    return [shapely.box(*(low - output.print_bleed), *(high + output.print_bleed))]


def _draw(
    canvas: Canvas, job: Job, puzzle: Puzzle, placing: Placing, areas: list[shapely.Polygon], window: shapely.Polygon
) -> None:
    assert job.info.picture
    marks = registration_marks(placing.size)
    printable = window - shapely.MultiLineString(list(marks.cubics)).buffer(_HALO, quad_segs=2)
    for area, (cosine, sine), shift in zip(areas, placing.moves.headings, snap(placing.moves.shifts), strict=False):
        back = np.array([[cosine, -sine], [sine, cosine]])
        visible = shapely.transform(printable, lambda points: (points - shift) @ back)  # noqa: B023
        canvas.saveState()
        canvas.addLiteral(f"{cosine:.0f} {sine:.0f} {-sine:.0f} {cosine:.0f} {shift[0]:.3f} {shift[1]:.3f} cm")
        paint(canvas, job.info.picture.image, puzzle.size, area & visible)
        canvas.restoreState()
    pdf.draw_marks(canvas, marks)
