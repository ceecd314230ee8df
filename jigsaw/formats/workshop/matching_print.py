"""The picture laid out as the cut file lays out the pieces, to glue on the material before cutting."""

from functools import partial
from pathlib import Path
from typing import BinaryIO

import numpy as np
import shapely
from reportlab.pdfgen.canvas import Canvas
from shapely.geometry.base import BaseGeometry

from jigsaw.arrange.placing import Moves, Placing
from jigsaw.errors import JigsawError
from jigsaw.formats import pdf
from jigsaw.formats.job import Job, Writer
from jigsaw.formats.workshop.files import pdf_file
from jigsaw.formats.workshop.layouts import check_layout
from jigsaw.formats.workshop.marks import registration_marks
from jigsaw.formats.workshop.pictures import paint, warn_if_coarse
from jigsaw.formats.workshop.sheets import cut_placings, cut_sheets
from jigsaw.formats.workshop.tiles import PageGrid
from jigsaw.geometry.curves import snap
from jigsaw.puzzle import Puzzle

_FLATNESS = 0.03
_HALO = 0.35  # of white around a mark


def prepare(job: Job, target: Path) -> Writer:
    if not job.design.picture:
        raise JigsawError("--print needs a picture: name one, or use --marks for the marks alone", "print")
    check_layout(job)
    warn_if_coarse(job, job.design.picture.image)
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
                PageGrid.of(placing.size, job.output.page).draw(canvas, f"Sheet {number}", content)
            else:
                with pdf.page(canvas, placing.size):
                    content(shapely.box(0, 0, *placing.size))


def _areas(job: Job, puzzle: Puzzle, placing: Placing) -> list[tuple[BaseGeometry, Moves]]:
    """What is printed of the board for each section or loose piece, and the move that puts it on the sheet."""
    output, sections = job.output, list(placing.sections())
    for extra in placing.extras:
        if extra.around_pieces:
            return [(shapely.Polygon(extra.area.exterior).buffer(output.print_bleed), extra.move)]
    if len(sections) == 1 and not placing.apart:
        points = puzzle.select(sections[0][0]).flatten(_FLATNESS).points
        low, high = points.min(axis=0) - output.print_bleed, points.max(axis=0) + output.print_bleed
        return [(shapely.box(*low, *high), sections[0][1])]
    bleed = min(output.print_bleed, output.spacing / 2) + _FLATNESS
    outlines = [puzzle.select(pieces).flatten(_FLATNESS).to_shapely() for pieces, _ in sections]
    areas = [shapely.union_all(shapely.buffer(polygons, bleed, quad_segs=4)) for polygons in outlines]
    return [(area, move) for area, (_, move) in zip(areas, sections, strict=True)]


def _draw(
    canvas: Canvas,
    job: Job,
    puzzle: Puzzle,
    placing: Placing,
    areas: list[tuple[BaseGeometry, Moves]],
    window: shapely.Polygon,
) -> None:
    assert job.design.picture
    marks = registration_marks(placing.size)
    printable = window - shapely.MultiLineString(list(marks.cubics)).buffer(_HALO, quad_segs=2)
    for area, move in areas:
        (cosine, sine), shift = move.headings, snap(move.shifts)
        back = np.array([[cosine, -sine], [sine, cosine]])
        visible = shapely.transform(printable, lambda points: (points - shift) @ back)  # noqa: B023
        canvas.saveState()
        canvas.addLiteral(f"{cosine:.0f} {sine:.0f} {-sine:.0f} {cosine:.0f} {shift[0]:.3f} {shift[1]:.3f} cm")
        paint(canvas, job.design.picture.image, puzzle.size, area & visible)
        canvas.restoreState()
    pdf.draw_marks(canvas, marks)
