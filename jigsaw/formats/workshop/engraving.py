"""The lines that are drawn on pieces, which a cut file scores and a print has as grooves."""

from jigsaw.formats.job import Job
from jigsaw.geometry.curves import Curves
from jigsaw.puzzle import Puzzle


def inner_lines(pieces: Puzzle) -> dict[int, Curves]:
    """Return the lines of each piece that has any, by its position."""
    drawn = pieces.engraving
    return {at: drawn[number] for at, number in enumerate(pieces.piece_id.tolist()) if number in drawn}


def note_engraving(job: Job, puzzle: Puzzle) -> None:
    """Say so if there are lines and no --engrave, or the other way round."""
    if inner_lines(puzzle):
        if not job.engraves:
            job.note_lines_left_out()
    elif "engrave" in job.asked and job.output.engrave:
        job.note("--engrave has nothing to score: no whimsy here has inner lines.")
