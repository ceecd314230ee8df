"""The outline of a piece that is not there, at true size: from its loose neighbors, or from the hole that it leaves."""

import math
import os
from collections.abc import Iterable, Mapping, Sequence

from edgecheck.assembly import Assembly, assemble
from edgecheck.errors import EdgecheckError
from edgecheck.missing.result import MissingPiece, MissingPieces
from edgecheck.scan import NoPieces, named_pictures, scan_pictures
from edgecheck.scan.result import PictureSource, PieceKind

__all__ = ["MissingPiece", "MissingPieces", "missing_pieces"]

_MOST_HOLES = 12  # a count takes each hole for a piece; more shapes than this are loose pieces


def missing_pieces(
    pictures: Assembly | PictureSource | Iterable[PictureSource] | Mapping[str, PictureSource],
    *,
    face_down: bool = False,
    dpi: float | None = None,
    size_mm: tuple[float, float] | None = None,
    grid: tuple[int, int] | None = None,
    settled: Mapping[int, Sequence[PieceKind] | None] | None = None,
) -> MissingPieces:
    """Outline the piece for each hole, from pictures of all loose pieces, their `Assembly`, or a picture of a hole.

    The scale is `dpi`, or the finished puzzle's `size_mm`, or else a bank card in a picture, or else a scan's own
    resolution. `grid` and `settled` are for loose pieces, as in `scan_pictures` and `Scan.with_settled`.
    Raises EdgecheckError if there is no hole or no scale.
    """
    if dpi is not None and size_mm is not None:
        raise EdgecheckError("give either --dpi or --size, not both")
    if not all(0 < value < math.inf for value in (1 if dpi is None else dpi, *(size_mm or ()))):
        raise EdgecheckError("--dpi and --size must be above 0")
    if isinstance(pictures, Assembly):
        assembly: Assembly | None = pictures
    else:
        named = [(name, _readable_twice(source)) for name, source in named_pictures(pictures)]
        assembly = _assembled(named, grid, settled or {})
    if assembly:
        from edgecheck.missing.from_neighbors import from_neighbors

        return from_neighbors(assembly, face_down, dpi, size_mm)
    from edgecheck.missing.from_holes import from_holes

    return from_holes(named, face_down, dpi, size_mm)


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
    return assembly if assembly.placed > 2 or scan.pieces > _MOST_HOLES else None
