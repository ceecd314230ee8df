"""Pieces for the holes that pictures of a finished puzzle show."""

from collections.abc import Collection, Iterator, Sequence
from functools import partial

import numpy as np

from edgecheck.assembly.result import hole_label
from edgecheck.assembly.views import mapped
from edgecheck.errors import EdgecheckError
from edgecheck.missing.rectangles import find_puzzle
from edgecheck.missing.result import MissingPiece, MissingPieces, View, chosen_labels
from edgecheck.missing.scale import NO_SCALE, Ruler, require_a_likely_size, ruler_for
from edgecheck.missing.tracing import TracedHole, trace_holes
from edgecheck.scan.grids import describe_piece
from edgecheck.scan.masks import Array, area_of, as_points
from edgecheck.scan.picture import read_pages
from edgecheck.scan.resolution import scanned_resolution
from edgecheck.scan.result import PictureSource, kind_of
from edgecheck.scan.sides import fit_piece

_PIXELS_A_MM = 6  # outlines are read in pixels
_MOST_LOOKALIKES = 2  # shapes on a bare ground. More of them are loose pieces


def from_holes(
    pictures: Sequence[tuple[str, PictureSource]],
    wanted: Collection[str],
    face_down: bool,
    dpi: float | None,
    size_mm: tuple[float, float] | None,
) -> MissingPieces:
    found: dict[str, tuple[MissingPiece, TracedHole]] = {}
    sources = []
    mirror = -1 if face_down else 1
    for name, source in pictures:
        for pixels in read_pages(source, name):
            holes = _holes_in(pixels, name)
            ruler, frame = _measured(pixels, holes, name, dpi, size_mm, scanned_resolution(source))
            to_mm = np.diag([mirror, 1, 1]) @ _upright(ruler.matrix, holes)
            corners = None if frame is None else _clockwise_from_top_left(mapped(to_mm, frame))
            view = View(None if face_down else partial(_as_seen, pixels, to_mm), corners)
            for hole in holes:
                outline = as_points(mapped(to_mm, hole.outline))[::mirror]  # clockwise again
                require_a_likely_size(area_of(outline) / hole.pieces, ruler.source)
                label = hole_label(len(found))
                found[label] = MissingPiece(label, _description(hole, name, pixels.shape), outline, view), hole
            sources.append(ruler.source)
    labels = chosen_labels(list(found), wanted)
    notes = tuple(note for label in labels for note in _notes_on(label, found[label][1]))
    return MissingPieces(tuple(found[label][0] for label in labels), " and ".join(dict.fromkeys(sources)), notes)


def _holes_in(pixels: Array, name: str) -> list[TracedHole]:
    holes = trace_holes(pixels)
    if not holes or (len(holes) > _MOST_LOOKALIKES and not any(hole.is_among_cuts for hole in holes)):
        raise EdgecheckError(
            f"{name} shows neither loose pieces that go together nor a hole in a finished puzzle. Put plain "
            "paper under the hole, in a color that the pieces around it do not have, and take it from above"
        )
    return holes


def _notes_on(label: str, hole: TracedHole) -> Iterator[str]:
    if not hole.is_among_cuts:
        yield f"No seams show around hole {label}. If it is a loose piece, this is a copy of it."
    if hole.pieces > 1:
        yield f"Hole {label} is about {hole.pieces} pieces large, and gets one piece that fills it."


def _upright(to_mm: Array, holes: list[TracedHole]) -> Array:
    """The matrix turned, by up to 45 degrees, so that the holes' sides run across and down."""
    fits = (fit_piece(as_points(mapped(to_mm, hole.outline)) * _PIXELS_A_MM) for hole in holes if hole.pieces == 1)
    chords = np.array([line[-1] - line[0] for fit in fits if fit for line in fit.side_lines])
    turn = np.exp(-0.25j * np.angle((chords**4).sum()))
    return np.asarray(np.array([[turn.real, -turn.imag, 0], [turn.imag, turn.real, 0], [0, 0, 1]]) @ to_mm)


def _as_seen(pixels: Array, to_mm: Array) -> tuple[Array, Array]:
    return pixels, np.linalg.inv(to_mm)


def _clockwise_from_top_left(corners: Array) -> Array:
    return as_points(corners[np.argsort(np.angle(corners - corners.mean()))])


def _measured(
    pixels: Array,
    holes: list[TracedHole],
    name: str,
    dpi: float | None,
    size_mm: tuple[float, float] | None,
    stated: tuple[float, float] | None,
) -> tuple[Ruler, Array | None]:
    """The picture's scale, and the puzzle's corners if its size is what gave that."""
    middles = np.array([hole.outline.mean() for hole in holes])
    if size_mm:
        if not (puzzle := find_puzzle(pixels, middles, holes[0].width, size_mm)):
            raise EdgecheckError(
                f"{name} shows no whole puzzle of the proportions of --size. Show all four of its edges on a plain "
                "ground, or leave out --size and lay a bank card beside the hole"
            )
        return Ruler(puzzle.to_mm(size_mm), "the puzzle's size"), puzzle.corners
    if not (ruler := ruler_for(pixels, middles, holes[0].width, dpi, stated)):
        raise EdgecheckError(NO_SCALE)
    return ruler, None


def _description(hole: TracedHole, name: str, shape: tuple[int, ...]) -> str:
    middle = hole.outline.mean()
    down = ("top", "middle", "bottom")[int(3 * middle.imag / shape[0])]
    across = (" left", "", " right")[int(3 * middle.real / shape[1])]
    piece = "several pieces" if hole.pieces > 1 else "a piece"
    if hole.pieces == 1 and (fit := fit_piece(as_points(hole.outline))):
        piece = describe_piece(kind_of(fit.sides), fit.sides)
    return f"at the {down}{across} of {name}: {piece}"
