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
from jigsaw.inputs.rebuild.ends import joined
from jigsaw.inputs.rebuild.grid import numbered_as_grid
from jigsaw.inputs.rebuild.regions import BORDER, CUTS, OTHER, VOIDS, NoPuzzleError, enclosed, with_corners
from jigsaw.inputs.rebuild.strands import Strands, near
from jigsaw.inputs.shapes import Drawing, Shape, Subpath
from jigsaw.options.recipe import LARGEST_MM
from jigsaw.puzzle import OPEN, Puzzle

MOST_SEGMENTS = 2_000_000

_LAYERS = {"cuts": CUTS, "border": BORDER, "voids": VOIDS}
_NOT_CUTS = {"engraving", "numbers", "marks", "tray", "backing"}

# In cells. Lines this close are one line; outlines that were each rounded on their own are allowed more.
_SAME, _SAME_OUTLINE = 1 / 500, 1 / 80
_HAIR = 1 / 40
_SCRAP = 0.25  # of a usual piece's area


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


def rebuild(drawing: Drawing, name: str) -> Rebuilt:
    """Raises JigsawError if the drawing holds no puzzle. `name` is what the message calls it."""
    shapes = [shape for shape in drawing.shapes if shape.layer.lower() not in _NOT_CUTS]
    stroked = [shape for shape in shapes if shape.stroke]
    notes = list(drawing.notes)
    try:
        try:
            areas = ["ignored filled shapes that have no stroke"] * (len(stroked) < len(shapes))
            return _rebuilt(stroked, drawing.page_size, notes + areas)
        except NoPuzzleError:
            if len(stroked) == len(shapes):
                raise
            return _rebuilt(shapes, drawing.page_size, [*notes, "read the edges of filled shapes as cuts"])
    except JigsawError as error:
        ignored = "".join(f" ({note})" for note in drawing.notes if note.startswith("ignored"))
        raise JigsawError(f"{name} {error}{ignored}") from None


def _rebuilt(
    shapes: Sequence[Shape], page: tuple[float, float] | None, notes: list[str], is_framed: bool = False
) -> Rebuilt:
    paths = [(path, _LAYERS.get(shape.layer.lower(), OTHER)) for shape in shapes for path in shape.subpaths]
    file = Curves.of([path.cubics for path, _ in paths])
    real = np.ptp(file.cubics, axis=1).max(axis=1) > 0
    if not real.any():
        raise NoPuzzleError("holds no puzzle: it has no cut lines")
    if len(file.cubics) > MOST_SEGMENTS:
        raise JigsawError(f"has {len(file.cubics):,} segments, and the limit is {MOST_SEGMENTS:,}")
    lengths = file.lengths()
    cut_length, travel = float(lengths.sum()), float(length(file.starts[1:] - file.stops[:-1]).sum())
    cell = _rough_cell(file, cut_length)
    closed = length(file.stops - file.starts) <= _SAME * cell
    outlined = np.count_nonzero(closed) > 1 and lengths[closed].sum() > 0.9 * lengths.sum()
    layers = np.repeat([layer for _, layer in paths], file.counts)
    same = _SAME_OUTLINE if outlined and (layers == OTHER).all() else _SAME
    tolerance, reach = max(cell * same, 2 * RESOLUTION), cell * _HAIR
    drawn = Strands(file.cubics[real] + 0.0, layers[real], cell / 4000)

    strands, repeats, missed = joined(drawn, tolerance, reach)
    puzzle, strands, strays = enclosed(strands, tolerance if outlined and len(repeats) else 0, notes)
    if len(strays) and not is_framed and (framed := _framed(shapes, file, strays, cell, page, notes)):
        return replace(framed, cut_length=cut_length, travel=travel)
    rim = puzzle.curves.take(puzzle.rim)
    points = rim.flatten_within(strands.error / (20 if len(puzzle.joints) else 1)).points
    origin, size = points.min(axis=0), np.ptp(points, axis=0)
    if page and np.abs([origin, size - page]).max() <= 2 * _SAME * cell:
        origin, size = np.zeros(2), np.array(page)
    if len(puzzle.joints) or len(puzzle) == 1:
        puzzle = with_corners(puzzle, strands, cell)
    if not len(puzzle.joints) and not (layers == BORDER).any():
        _expect_separate_pieces(puzzle, shapes)
    elif not any(shape.stroke for shape in shapes) and strands.degrees.max() < 3:
        raise NoPuzzleError("holds no puzzle: it is a picture made of filled shapes")
    if size.max() > LARGEST_MM:
        raise JigsawError(f"is over {LARGEST_MM / 1e6:g} km across: check its units")

    crossings = _crossings(puzzle, drawn, tolerance, reach)
    notes += [f"mended {plural(missed, 'end')} that overshot or fell short by under {reach:.2g} mm"] * bool(missed)
    if stray := float(Curves.of([strays]).cubic_lengths().sum()):
        notes.append(f"{stray:,.1f} mm of line parts no two pieces and was left out")
    puzzle = replace(
        puzzle,
        size=(round(float(size[0]), 3), round(float(size[1]), 3)),
        nodes=snap(puzzle.nodes - origin),
        curves=Curves(snap(puzzle.curves.cubics - origin), puzzle.curves.offsets),
        styles=(*puzzle.styles, "imported"),
        edge_style=np.where(puzzle.edge_style == OPEN, len(puzzle.styles), puzzle.edge_style),
    )
    return Rebuilt(
        numbered_as_grid(puzzle),
        snap(crossings - origin),
        Curves.regular(repeats.cubics[:, None] - origin),
        Curves.regular(strays[:, None] - origin),
        cut_length,
        travel,
        tuple(notes),
    )


def _framed(
    shapes: Sequence[Shape],
    file: Curves,
    strays: Floats,
    cell: float,
    page: tuple[float, float] | None,
    notes: list[str],
) -> Rebuilt | None:
    """For a board that is already cut to size: the puzzle with a border, if that gives its loose lines an end."""
    ends = file.cubics[:, ::3].reshape(-1, 2)
    box, stray = np.array([ends.min(axis=0), ends.max(axis=0)]), Curves.of([strays]).cubic_lengths().sum()
    reached = np.abs(strays[:, ::3].reshape(-1, 1, 2) - box) < _HAIR * cell
    if stray < 2 * cell or not reached.any(axis=0).all():
        return None
    corners = box[[[0, 0], [1, 0], [1, 1], [0, 1]], [0, 1]]
    border = Shape((Subpath(lines(corners, np.roll(corners, -1, axis=0)), closed=True),), stroke="#000000")
    note = "the file has no outer border, so one was drawn through the ends of its lines"
    framed = _rebuilt([*shapes, border], page, [*notes, note], is_framed=True)
    return framed if framed.strays.cubic_lengths().sum() < stray / 10 else None


def _rough_cell(file: Curves, total: float) -> float:
    """A piece's size, from the length of line in the area where most of it is."""
    cubics = file.cubics
    spans = np.quantile(cubics[:, ::3].reshape(-1, 2), [0.1, 0.9], axis=0, method="nearest")
    whole = np.ptp(cubics.reshape(-1, 2), axis=0)
    width, height = np.clip(1.5 * (spans[1] - spans[0]), whole / 4, whole)
    if min(width, height) < 20 * RESOLUTION:
        raise NoPuzzleError("holds no puzzle: its lines enclose nothing" if max(whole) > 1 else "is under 1 mm across")
    return float(min(3.2 * width * height / total, width, height))


def _expect_separate_pieces(puzzle: Puzzle, shapes: Sequence[Shape]) -> None:
    if not any(shape.stroke for shape in shapes):
        raise NoPuzzleError("holds no puzzle: it is a picture made of filled shapes")
    if len(puzzle) == 1:
        raise NoPuzzleError("holds no puzzle: it has one outline and no cuts across it")


def _crossings(puzzle: Puzzle, drawn: Strands, tolerance: float, reach: float) -> Floats:
    """Long lines may cross at the corners of pieces. A crossing is a fault where it cuts off a scrap."""
    areas = puzzle.flatten(drawn.error * 10).areas()
    ordered = np.sort(areas)
    usual = ordered[np.searchsorted(np.cumsum(ordered), ordered.sum() / 2)]
    sides, tails = np.diff(puzzle.dart_offsets), puzzle.ends.ravel()[puzzle.darts]
    small, busy = areas < _SCRAP * usual, np.bincount(puzzle.ends.ravel()) >= 4
    suspects = ragged.distinct(tails[np.repeat(small | (sides <= 2), sides) & busy[tails]])
    if not len(suspects):
        return puzzle.nodes[suspects]
    # A junction that was meant has the end of a line at it, or a vertex of each line.
    places = puzzle.nodes[suspects]
    at, vertex = near(places, drawn.graph[0], reach)
    exact = length(places[at] - drawn.graph[0][vertex]) <= tolerance
    weight = np.where(drawn.degrees[vertex] == 1, 3, exact * drawn.degrees[vertex])
    crossing = np.zeros(len(busy), dtype=bool)
    crossing[suspects] = np.bincount(at, weight, minlength=len(places)) < 3
    # Some programs put a vertex wherever lines meet. A small lens between two lines still shows that they cross.
    unexplained = ragged.reduce(np.logical_and, (busy & ~crossing)[tails], puzzle.dart_offsets)
    crossing[tails[np.repeat(small & (sides <= 2) & unexplained, sides)]] = True
    return puzzle.nodes[crossing]
