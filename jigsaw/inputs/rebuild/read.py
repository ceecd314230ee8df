"""From the lines of anyone's cut file to a `Puzzle` that keeps the file's own curves."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from edgecheck.words import plural
from jigsaw.errors import JigsawError
from jigsaw.geometry import ragged
from jigsaw.geometry.curves import RESOLUTION, Curves, lines, snap
from jigsaw.geometry.ragged import Floats
from jigsaw.geometry.vectors import length
from jigsaw.inputs.rebuild.choose import BORDER, UNNAMED, CutFile, choose_cuts, mixture_notes, role_of
from jigsaw.inputs.rebuild.ends import join_ends
from jigsaw.inputs.rebuild.extras import usual_area
from jigsaw.inputs.rebuild.grid import numbered_as_grid
from jigsaw.inputs.rebuild.missing_border import lacks_its_border
from jigsaw.inputs.rebuild.pieces import Enclosed, NoPuzzleError, add_corners, find_pieces
from jigsaw.inputs.rebuild.segments import Segments, pairs_within
from jigsaw.inputs.shapes import Drawing, Shape, Subpath, Units
from jigsaw.inputs.tangles import overlaying
from jigsaw.options.recipe import LARGEST_MM
from jigsaw.puzzle import OPEN, Puzzle

MOST_SEGMENTS = 2_000_000

# Lengths in cells.
_SAME_LINE = 1 / 500  # lines this close are one line
_SAME_OUTLINE = 1 / 80  # the same, for outlines of pieces that were each rounded on their own
_NEAR_MISS = 1 / 40  # an end this close to a line or a junction was meant to be on it
_FLATTENING = 1 / 4000
_USUAL_CORNER = 0.8  # an arc of a larger radius is a corner only if that makes the pieces a grid
_WIDEST_CORNER = 3.4  # a larger one would cut the corner piece away

_LINE_PER_CELL = 3.2  # the length of a piece's own two joints, in cells
_SCRAP = 0.25  # of a typical piece's area
_LEAST_TYPICAL = 0.3  # of the usual area
_LENS = 0.3  # of a typical area: a smaller region of two sides may lie between cuts that cross
_SAME_PROPORTIONS = 0.02  # a size that was measured with a ruler may be off by this share
_SAME_SIZE_MM = 0.01


@dataclass(frozen=True, eq=False)
class Rebuilt:
    """The puzzle, with its top left at the origin, and what only the file can tell."""

    puzzle: Puzzle
    crossings: Floats  # (n, 2) places
    repeats: Curves  # stretches that are cut again
    strays: Curves  # lines that part no two pieces
    cut_length: float
    travel: float
    notes: tuple[str, ...]
    units: Units = Units()
    is_sized_by_user: bool = False


def rebuild(drawing: Drawing, name: str, wanted: CutFile) -> Rebuilt:
    """Raises JigsawError if the drawing holds no puzzle. `name` is what the message calls it."""
    with overlaying(name):
        return _rebuild(drawing, name, wanted)


def _rebuild(drawing: Drawing, name: str, wanted: CutFile) -> Rebuilt:
    try:
        shapes = choose_cuts(drawing.shapes, wanted)
        stroked = [shape for shape in shapes if shape.stroke]
        notes = ["ignored filled shapes that have no stroke"] if len(stroked) < len(shapes) else []
        try:
            cuts, rebuilt = stroked, _at_true_size(stroked, drawing, wanted.size)
        except NoPuzzleError:
            if len(stroked) == len(shapes):
                raise
            cuts, rebuilt = shapes, _at_true_size(shapes, drawing, wanted.size)
            notes = ["read the edges of filled shapes as cuts"]
    except JigsawError as error:
        ignored = "".join(f" ({note})" for note in drawing.notes if note.startswith("ignored"))
        raise JigsawError(f"{name} {error}{'' if error.option else ignored}", error.option) from None
    scale_notes = [f"{rebuilt.units.note}; --size gives the true size"] if rebuilt.units.note else []
    file_notes = [note for note in drawing.notes if note != drawing.units.note]
    return replace(rebuilt, notes=(*scale_notes, *file_notes, *notes, *mixture_notes(cuts, wanted), *rebuilt.notes))


def _at_true_size(shapes: Sequence[Shape], drawing: Drawing, size: tuple[float, float] | None) -> Rebuilt:
    """Rebuild the shapes as drawn, or else scaled evenly so that the puzzle, not its page or frame, has `size`."""
    if not shapes:
        raise NoPuzzleError("holds no puzzle: it has no cut lines")
    if size is None:
        return replace(_rebuild_shapes(shapes, drawing.page_size), units=drawing.units)
    ends = np.concatenate([path.cubics[:, ::3] for shape in shapes for path in shape.subpaths]).reshape(-1, 2)
    factor = max(size) / (np.ptp(ends, axis=0).max() or 1)
    rebuilt = _rebuild_shapes(_scaled(shapes, factor), None)
    correction = max(size) / max(rebuilt.puzzle.size)
    width, height = (side * correction for side in rebuilt.puzzle.size)
    if max(abs(width / size[0] - 1), abs(height / size[1] - 1)) > _SAME_PROPORTIONS:
        raise JigsawError(
            f"has other proportions than --size {size[0]:g}x{size[1]:g}, and is never stretched: "
            f"use --size {width:.4g}x{height:.4g}, or another size of that shape",
            "size",
        )
    if abs(correction - 1) * max(size) > RESOLUTION:
        rebuilt = _rebuild_shapes(_scaled(shapes, factor * correction), None)
    if np.allclose(rebuilt.puzzle.size, size, rtol=0, atol=_SAME_SIZE_MM):
        rebuilt = replace(rebuilt, puzzle=replace(rebuilt.puzzle, size=size))
    return replace(rebuilt, is_sized_by_user=True)


def _scaled(shapes: Sequence[Shape], factor: float) -> list[Shape]:
    return [
        replace(shape, subpaths=tuple(Subpath(cubics * factor, closed) for cubics, closed in shape.subpaths))
        for shape in shapes
    ]


def _rebuild_shapes(shapes: Sequence[Shape], page: tuple[float, float] | None, may_add_border: bool = True) -> Rebuilt:
    file = Curves.of([path.cubics for shape in shapes for path in shape.subpaths])
    has_length = np.ptp(file.cubics, axis=1).max(axis=1) > 0
    if not has_length.any():
        raise NoPuzzleError("holds no puzzle: it has no cut lines")
    roles = np.repeat([role_of(shape) for shape in shapes], [len(shape.subpaths) for shape in shapes])
    lengths = file.lengths()
    cut_length, travel = float(lengths.sum()), float(length(file.starts[1:] - file.stops[:-1]).sum())
    cell = _rough_cell(file, cut_length)
    closed = length(file.stops - file.starts) <= _SAME_LINE * cell
    is_outlines = np.count_nonzero(closed) > 1 and lengths[closed].sum() > 0.9 * lengths.sum()
    same = _SAME_OUTLINE if is_outlines and (roles == UNNAMED).all() else _SAME_LINE
    tolerance, reach = max(cell * same, 2 * RESOLUTION), cell * _NEAR_MISS
    # Adding zero turns -0.0 into 0.0, so that equal points have equal bytes.
    drawn = Segments(file.cubics[has_length] + 0.0, np.repeat(roles, file.counts)[has_length], cell * _FLATTENING)

    network = join_ends(drawn, tolerance, reach)
    sliver = tolerance if is_outlines and len(network.repeats) else 0
    pieces = find_pieces(network.segments, cell, tolerance, sliver, drawn.vertices[drawn.degrees != 2])
    if may_add_border and (bordered := _with_added_border(shapes, file, pieces, cell, page)):
        return replace(bordered, cut_length=cut_length, travel=travel)
    _expect_puzzle(pieces, shapes, has_border_layer=BORDER in roles)
    origin, size = _bounds(pieces.puzzle, drawn.error)
    if page and np.abs([origin, size - page]).max() <= 2 * _SAME_LINE * cell:
        origin, size = np.zeros(2), np.array(page)
    if size.max() > LARGEST_MM:
        raise JigsawError(f"is over {LARGEST_MM / 1e6:g} km across: give its true size with --size")
    puzzle = _with_corners_and_grid(pieces, cell)

    notes = list(pieces.notes)
    if network.mended:
        notes.append(f"mended {plural(network.mended, 'end')} that overshot or fell short by under {reach:.2g} mm")
    if stray := float(Curves.of([pieces.strays]).cubic_lengths().sum()):
        notes.append(f"{stray:,.1f} mm of line parts no two pieces and was left out")
    return Rebuilt(
        replace(
            puzzle,
            size=(round(float(size[0]), 3), round(float(size[1]), 3)),
            nodes=snap(puzzle.nodes - origin),
            curves=Curves(snap(puzzle.curves.cubics - origin), puzzle.curves.offsets),
            styles=(*puzzle.styles, "imported"),
            edge_style=np.where(puzzle.edge_style == OPEN, len(puzzle.styles), puzzle.edge_style),
        ),
        snap(_crossings(puzzle, drawn, tolerance, reach) - origin),
        Curves.regular(network.repeats.cubics[:, None] - origin),
        Curves.regular(pieces.strays[:, None] - origin),
        cut_length,
        travel,
        tuple(notes),
    )


def _bounds(puzzle: Puzzle, error: float) -> tuple[Floats, Floats]:
    """Return the top left of the outline, and its size. Loose pieces are all outline, so they get fewer points."""
    points = puzzle.curves.take(puzzle.rim).flatten_within(error / 20 if len(puzzle.joints) else error).points
    return points.min(axis=0), np.ptp(points, axis=0)


def _with_corners_and_grid(pieces: Enclosed, cell: float) -> Puzzle:
    if len(pieces.puzzle) > 1 and not len(pieces.puzzle.joints):
        return pieces.puzzle
    puzzle = numbered_as_grid(add_corners(pieces, cell, _USUAL_CORNER * cell))
    # A grid's corner piece that has lost its corner is left with three sides.
    if puzzle.grid is None and np.isin(np.diff(puzzle.ring_offsets)[puzzle.piece_offsets[:-1]], (2, 3, 4)).all():
        rounder = numbered_as_grid(add_corners(pieces, cell, _WIDEST_CORNER * cell))
        return rounder if rounder.grid else puzzle
    return puzzle


def _with_added_border(
    shapes: Sequence[Shape], file: Curves, pieces: Enclosed, cell: float, page: tuple[float, float] | None
) -> Rebuilt | None:
    """Rebuild a file for a board that is already cut to size, whose lines end on a rectangle that is not drawn.

    Returns None if it has a border, or unless its stray lines reach all four sides and nine tenths of them end there.
    """
    if not len(strays := pieces.strays):
        return None
    ends = file.cubics[:, ::3].reshape(-1, 2)
    box, stray = np.array([ends.min(axis=0), ends.max(axis=0)]), Curves.of([strays]).cubic_lengths().sum()
    reached = np.abs(strays[:, ::3].reshape(-1, 1, 2) - box) < _NEAR_MISS * cell
    if not (reached.any(axis=0).all() and lacks_its_border(pieces.puzzle, strays, box)):
        return None
    corners = box[[[0, 0], [1, 0], [1, 1], [0, 1]], [0, 1]]
    border = Shape((Subpath(lines(corners, np.roll(corners, -1, axis=0)), closed=True),), stroke="#000000")
    bordered = _rebuild_shapes([*shapes, border], page, may_add_border=False)
    if bordered.strays.cubic_lengths().sum() >= stray / 10:
        return None
    note = "the file has no outer border, so one was drawn through the ends of its lines"
    return replace(bordered, notes=(note, *bordered.notes))


def _rough_cell(file: Curves, total_length: float) -> float:
    """Estimate a piece's size from the length of line in the area where most of it is."""
    cubics = file.cubics
    spans = np.quantile(cubics[:, ::3].reshape(-1, 2), [0.1, 0.9], axis=0, method="nearest")
    whole = np.ptp(cubics.reshape(-1, 2), axis=0)
    width, height = np.clip(1.5 * (spans[1] - spans[0]), whole / 4, whole)
    if min(width, height) < 20 * RESOLUTION:
        if max(whole) > 1:
            raise NoPuzzleError("holds no puzzle: its lines enclose nothing")
        raise NoPuzzleError("is under 1 mm across: give its true size with --size")
    return float(min(_LINE_PER_CELL * width * height / total_length, width, height))


def _expect_puzzle(pieces: Enclosed, shapes: Sequence[Shape], has_border_layer: bool) -> None:
    """One outline is a puzzle only in our own file of a lost piece, which names its border and its voids."""
    if len(pieces.puzzle) == 1 and pieces.holes and any(shape.stroke for shape in shapes):
        raise NoPuzzleError("holds no puzzle: it has one outline with holes in it, and no cuts across it")
    if has_border_layer and not len(pieces.puzzle.joints):
        return
    if not any(shape.stroke for shape in shapes) and (
        pieces.segments.degrees.max() < 3 or not len(pieces.puzzle.joints)
    ):
        raise NoPuzzleError("holds no puzzle: it is a picture made of filled shapes")
    if len(pieces.puzzle) == 1:
        raise NoPuzzleError("holds no puzzle: it has one outline and no cuts across it")


def _crossings(puzzle: Puzzle, drawn: Segments, tolerance: float, reach: float) -> Floats:
    """Return the nodes where lines cross and cut off a scrap. Long lines may cross at the corners of pieces."""
    areas = puzzle.flatten(drawn.error * 10).areas()
    sides, tails = np.diff(puzzle.dart_offsets), puzzle.ends.ravel()[puzzle.darts]
    # Where pieces are of many sizes, the median is well under the usual area. Where scraps abound, it is a scrap's.
    usual = usual_area(areas)
    typical = np.clip(np.median(areas), _LEAST_TYPICAL * usual, usual)
    is_scrap, is_four_way = areas < _SCRAP * typical, puzzle.degrees() >= 4
    is_lens = (sides <= 2) & (areas < _LENS * typical)
    suspects = ragged.distinct(tails[np.repeat(is_scrap | is_lens, sides) & is_four_way[tails]])
    if not len(suspects):
        return puzzle.nodes[suspects]
    # A junction that was meant has the end of a line near it, or three drawn segments that meet exactly at it.
    places = puzzle.nodes[suspects]
    at, vertex = pairs_within(places, drawn.vertices, reach)
    exact = length(places[at] - drawn.vertices[vertex]) <= tolerance
    evidence = np.where(drawn.degrees[vertex] == 1, 3, exact * drawn.degrees[vertex])
    is_crossing = np.zeros(len(is_four_way), dtype=bool)
    is_crossing[suspects] = np.bincount(at, evidence, minlength=len(places)) < 3
    # Some programs put a vertex wherever lines meet. A small lens between two lines still shows that they cross.
    unexplained = ragged.reduce(np.logical_and, (is_four_way & ~is_crossing)[tails], puzzle.dart_offsets)
    is_crossing[tails[np.repeat(is_scrap & (sides <= 2) & unexplained, sides)]] = True
    return puzzle.nodes[is_crossing]
