"""The outline of a piece that is not there, at true size: from its loose neighbors, or from the hole that it leaves."""

import math
import os
from collections.abc import Iterable, Mapping, Sequence

from edgecheck.assembly import Assembly, assemble
from edgecheck.errors import EdgecheckError
from edgecheck.extras import require
from edgecheck.missing.result import MissingPiece, MissingPieces
from edgecheck.scan import NoPieces, named_pictures, scan_pictures
from edgecheck.scan.result import PictureSource, PieceKind

__all__ = ["MissingPiece", "MissingPieces", "missing_pieces"]

_FEWEST_JOINED = 3
_MOST_HOLES = 12


def missing_pieces(
    pictures: Assembly | PictureSource | Iterable[PictureSource] | Mapping[str, PictureSource],
    *,
    face_down: bool = False,
    dpi: float | None = None,
    size_mm: tuple[float, float] | None = None,
    grid: tuple[int, int] | None = None,
    settled: Mapping[int, Sequence[PieceKind] | None] | None = None,
    holes: Iterable[str] = (),
) -> MissingPieces:
    """Outline the piece for each hole, from pictures of all loose pieces, their `Assembly`, or a picture of a hole.

    The scale is `dpi`, or the finished puzzle's `size_mm`, or else a bank card in a picture, or else a scan's own
    resolution. `grid` and `settled` are for loose pieces, as in `scan_pictures` and `Scan.with_settled`.
    `holes` picks some by their labels. Raises EdgecheckError if there is no hole or no scale.
    """
    if dpi is not None and size_mm is not None:
        raise EdgecheckError("give either --dpi or --size, not both")
    if not all(0 < value < math.inf for value in (dpi, *(size_mm or ())) if value is not None):
        raise EdgecheckError("--dpi and --size must be above 0")
    require("cv2", "scan", "reading pictures")
    from edgecheck.missing.from_holes import from_holes
    from edgecheck.missing.from_neighbors import from_neighbors

    wanted = [label.upper() for label in holes]
    if isinstance(pictures, Assembly):
        return from_neighbors(pictures, wanted, face_down, dpi, size_mm)
    named = [(name, _readable_twice(source)) for name, source in named_pictures(pictures)]
    if assembly := _assembled(named, grid, settled or {}):
        return from_neighbors(assembly, wanted, face_down, dpi, size_mm)
    return from_holes(named, wanted, face_down, dpi, size_mm)


def shows_loose_pieces(assembly: Assembly) -> bool:
    """Whether its pictures show loose pieces, and not holes in a finished puzzle.

    A count takes each hole for a piece. So the shapes are loose pieces only if some go together, or there are many.
    """
    return assembly.placed >= _FEWEST_JOINED or assembly.scan.pieces > _MOST_HOLES


def _readable_twice(source: PictureSource) -> PictureSource:
    return source if isinstance(source, str | os.PathLike | bytes) else source.read()


def _assembled(
    named: list[tuple[str, PictureSource]],
    grid: tuple[int, int] | None,
    settled: Mapping[int, Sequence[PieceKind] | None],
) -> Assembly | None:
    """The assembly, if the pictures show loose pieces."""
    try:
        scan = scan_pictures(dict(named), grid)
    except NoPieces:
        return None
    assembly = assemble(scan.with_settled(settled))
    return assembly if shows_loose_pieces(assembly) else None
