"""From a job's options to where things lie on its sheets or plates."""

import numpy as np
from shapely import Polygon

from jigsaw.arrange.layouts import Arranger, Material
from jigsaw.arrange.placing import Placing, fits
from jigsaw.errors import JigsawError
from jigsaw.formats.job import Job
from jigsaw.puzzle import Puzzle

MOST_APART = 50_000
"""Pieces that are exploded, in panels or on sheets."""


def check_layout(job: Job) -> None:
    """Refuse what can be refused before the pieces exist."""
    output, size = job.output, job.design.size
    if output.layout in ("sheets", "panels") and not output.sheet:
        raise JigsawError(
            f"--layout {output.layout} needs the size of the material or bed, such as --sheet 300x200", "sheet"
        )
    if output.tray and job.is_partial:
        raise JigsawError("a tray is made for the whole puzzle: leave out --piece or --tray", "tray")
    is_too_large = output.sheet and not job.is_partial and not fits(size, output.sheet)
    is_parted = output.layout in ("exploded", "sheets") or (is_too_large and output.layout != "assembled")
    if is_parted and job.piece_count > MOST_APART:
        raise JigsawError(f"at most {MOST_APART:,} pieces are laid out apart: use fewer, or --layout assembled")
    if job.design.recipe.style == ("none",) and not (output.tray or job.is_partial):
        job.note("These pieces do not lock together: --tray adds a tray to hold them.")


def lay_out(job: Job, puzzle: Puzzle, material: Material, extras: dict[str, Polygon], *, framed: bool) -> list[Placing]:
    """A placing for each sheet. Their count and the arranger's notes go into the report."""
    arranger = Arranger(puzzle, job.design.cell, job.is_partial, material, extras, framed)
    layout = job.output.layout
    if layout is None and job.is_partial and material.sheet and "sheet" not in job.asked:
        # A lost piece is cut as the others were: apart, if the whole board did not fit the sheet.
        layout = None if fits(job.design.size, np.subtract(material.sheet, 2 * material.rim)) else "sheets"
    placings = arranger.arrange(layout)
    for note in arranger.notes:
        job.note(note)
    if material.sheet:
        job.written.sheets = max(len(placings), job.written.sheets or 0)
    return placings
