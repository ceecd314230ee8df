"""Open a puzzle that is in a file, and judge it afresh."""

from __future__ import annotations

import math
from dataclasses import replace
from pathlib import Path

from jigsaw.errors import JigsawError
from jigsaw.formats.job import Subject
from jigsaw.formats.saved import read_saved
from jigsaw.formats.texture import Picture
from jigsaw.jobs.board import Built
from jigsaw.jobs.make import PictureLike
from jigsaw.jobs.result import Jigsaw, PathLike
from jigsaw.verify.inspection import inspect

LARGEST_FILE = 500_000_000


def load(path: PathLike, *, picture: PictureLike | None = None) -> Jigsaw:
    """A saved puzzle. `picture` replaces the one saved with it."""
    path = Path(path)
    try:
        if path.stat().st_size > LARGEST_FILE or not path.is_file():
            raise JigsawError(f"{str(path)!r} is not a file of up to {LARGEST_FILE // 10**6} MB")
        saved = read_saved(path.read_bytes(), path.name)
    except OSError as error:
        raise JigsawError(f"cannot read {str(path)!r}: {error.strerror}") from None
    puzzle, shown, report = saved.puzzle, saved.picture, inspect(saved.puzzle, saved.limits).report
    if picture is not None:
        from jigsaw.inputs.picture import crop_to_fit, load_picture

        image, cropped = crop_to_fit(load_picture(picture), *puzzle.size)
        shown, report = Picture(image), replace(report, notes=(*report.notes, *filter(None, [cropped])))
    cell = math.sqrt(puzzle.flatten().areas().mean())
    subject = Subject(puzzle.size, len(puzzle), cell, saved.limits, saved.grip, saved.options, shown)
    return Jigsaw(Built(puzzle, report), subject, report)
