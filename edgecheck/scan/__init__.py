"""Count and class real pieces in photos or scans. OpenCV is imported only when a picture is read."""

import os
from collections.abc import Iterable, Mapping
from typing import cast

from edgecheck.errors import EdgecheckError, Problem
from edgecheck.extras import require
from edgecheck.formula import grid_counts
from edgecheck.scan.result import PictureSource, ScannedPicture, Shape
from edgecheck.scan.verdict import Scan
from edgecheck.words import printable

__all__ = ["Scan", "ScannedPicture", "Shape", "scan_pictures"]

MAX_FILES = 500


class NoPieces(EdgecheckError):
    """No picture could be read and showed pieces."""


def scan_pictures(
    pictures: PictureSource | Iterable[PictureSource] | Mapping[str, PictureSource],
    grid: tuple[int, int] | None = None,
) -> Scan:
    """Count the pieces in pictures of one puzzle, and check them against `grid`, or against every grid.

    A picture is a path, bytes or an open binary file. Give one, several, or a mapping from names to pictures.
    One that is broken, too large or shows no pieces is named in `skipped`. Raises EdgecheckError if all are.
    """
    if grid is not None:
        grid_counts(*grid)
        grid = int(grid[0]), int(grid[1])
    named = named_pictures(pictures)
    if not 1 <= len(named) <= MAX_FILES:
        raise EdgecheckError(f"give from 1 to {MAX_FILES} pictures")
    require("cv2", "scan", "reading pictures")
    from edgecheck.scan.collect import Collection

    found = Collection()
    for name, source in named:
        found.add_file(name, source)
    if not found.pictures:
        raise NoPieces(Problem(None, None, reason) for reason in found.skipped)
    notes = [*found.notes, *(f"A picture was left out: {reason}." for reason in found.skipped)]
    return Scan(tuple(found.pictures), grid, tuple(notes), tuple(found.skipped))


def named_pictures(
    pictures: PictureSource | Iterable[PictureSource] | Mapping[str, PictureSource],
) -> list[tuple[str, PictureSource]]:
    if isinstance(pictures, Mapping):
        return [(printable(name), source) for name, source in pictures.items()]
    is_one = isinstance(pictures, str | os.PathLike | bytes) or hasattr(pictures, "read")
    sources = cast("Iterable[PictureSource]", [pictures] if is_one else pictures)
    return [
        (printable(os.fspath(source)) if isinstance(source, str | os.PathLike) else f"picture {number}", source)
        for number, source in enumerate(sources, 1)
    ]
