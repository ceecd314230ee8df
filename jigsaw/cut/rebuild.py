"""From the lines of anyone's cut file to a `Puzzle` that keeps the file's own curves."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from jigsaw.cut.rebuild_corners import corners_of
from jigsaw.cut.rebuild_ends import chained, joined, pruned
from jigsaw.cut.rebuild_grid import numbered_as_grid
from jigsaw.cut.rebuild_strands import Strands, near, point_at
from jigsaw.cut.trace import trace, without
from jigsaw.errors import JigsawError
from jigsaw.geometry import ragged
from jigsaw.geometry.curves import RESOLUTION, Curves, snap
from jigsaw.geometry.ragged import Bools, Floats, Ints
from jigsaw.geometry.vectors import length
from jigsaw.inputs.shapes import Drawing, Shape
from jigsaw.options.recipe import LARGEST_MM
from jigsaw.puzzle import OPEN, OUTSIDE, VOID, Puzzle

MOST_SEGMENTS = 2_000_000

_OTHER, _CUTS, _BORDER, _VOIDS = range(4)
_LAYERS = {"cuts": _CUTS, "border": _BORDER, "voids": _VOIDS}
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


class _NoPuzzleError(JigsawError):
    pass


def rebuild(drawing: Drawing, name: str) -> Rebuilt:
    """Raises JigsawError if the drawing holds no puzzle. `name` is what the message calls it."""
    shapes = [shape for shape in drawing.shapes if shape.layer.lower() not in _NOT_CUTS]
    stroked = [shape for shape in shapes if shape.stroke]
    notes = list(drawing.notes)
    try:
        try:
            areas = ["ignored filled shapes that have no stroke"] * (len(stroked) < len(shapes))
            return _rebuilt(stroked, drawing.page_size, notes + areas)
        except _NoPuzzleError:
            if len(stroked) == len(shapes):
                raise
            return _rebuilt(shapes, drawing.page_size, [*notes, "read the edges of filled shapes as cuts"])
    except JigsawError as error:
        ignored = "".join(f" ({note})" for note in drawing.notes if note.startswith("ignored"))
        raise JigsawError(f"{name} {error}{ignored}") from None


def _rebuilt(shapes: Sequence[Shape], page: tuple[float, float] | None, notes: list[str]) -> Rebuilt:
    paths = [(path, _LAYERS.get(shape.layer.lower(), _OTHER)) for shape in shapes for path in shape.subpaths]
    file = Curves.of([path.cubics for path, _ in paths])
    real = np.ptp(file.cubics, axis=1).max(axis=1) > 0
    if not real.any():
        raise _NoPuzzleError("holds no puzzle: it has no cut lines")
    if len(file.cubics) > MOST_SEGMENTS:
        raise JigsawError(f"has {len(file.cubics):,} segments, and the limit is {MOST_SEGMENTS:,}")
    lengths = file.lengths()
    cell = _rough_cell(file, float(lengths.sum()))
    closed = length(file.stops - file.starts) <= _SAME * cell
    outlined = np.count_nonzero(closed) > 1 and lengths[closed].sum() > 0.9 * lengths.sum()
    layers = np.repeat([layer for _, layer in paths], file.counts)
    same = _SAME_OUTLINE if outlined and (layers == _OTHER).all() else _SAME
    tolerance, reach = max(cell * same, 2 * RESOLUTION), cell * _HAIR
    drawn = Strands(file.cubics[real] + 0.0, layers[real], cell / 4000)

    strands, repeats, missed = joined(drawn, tolerance, reach)
    puzzle, strands, strays = _enclosed(strands, tolerance if outlined and len(repeats) else 0, notes)
    rim = puzzle.curves.take(np.flatnonzero((puzzle.sides == OUTSIDE).any(axis=1)))
    points = rim.flatten_within(strands.error / (20 if len(puzzle.joints) else 1)).points
    origin, size = points.min(axis=0), np.ptp(points, axis=0)
    if page and np.abs([origin, size - page]).max() <= 2 * _SAME * cell:
        origin, size = np.zeros(2), np.array(page)
    if len(puzzle.joints) or len(puzzle) == 1:
        puzzle = _with_corners(puzzle, strands, cell)
    if not len(puzzle.joints) and not (layers == _BORDER).any():
        _expect_separate_pieces(puzzle, shapes)
    elif not any(shape.stroke for shape in shapes) and strands.degrees.max() < 3:
        raise _NoPuzzleError("holds no puzzle: it is a picture made of filled shapes")
    if size.max() > LARGEST_MM:
        raise JigsawError(f"is over {LARGEST_MM / 1e6:g} km across: check its units")

    crossings = _crossings(puzzle, drawn, tolerance, reach)
    notes += [f"mended {_counted(missed, 'end')} that overshot or fell short by under {reach:.2g} mm"] * bool(missed)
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
        float(lengths.sum()),
        float(length(file.starts[1:] - file.stops[:-1]).sum()),
        tuple(notes),
    )


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _rough_cell(file: Curves, total: float) -> float:
    """A piece's size, from the length of line in the area where most of it is."""
    cubics = file.cubics
    spans = np.quantile(cubics[:, ::3].reshape(-1, 2), [0.1, 0.9], axis=0, method="nearest")
    whole = np.ptp(cubics.reshape(-1, 2), axis=0)
    width, height = np.clip(1.5 * (spans[1] - spans[0]), whole / 4, whole)
    if min(width, height) < 20 * RESOLUTION:
        raise _NoPuzzleError("holds no puzzle: its lines enclose nothing" if max(whole) > 1 else "is under 1 mm across")
    return float(min(3.2 * width * height / total, width, height))


def _expect_separate_pieces(puzzle: Puzzle, shapes: Sequence[Shape]) -> None:
    if not any(shape.stroke for shape in shapes):
        raise _NoPuzzleError("holds no puzzle: it is a picture made of filled shapes")
    if len(puzzle) == 1:
        raise _NoPuzzleError("holds no puzzle: it has one outline and no cuts across it")


def _traced(strands: Strands, stops: Bools | None = None) -> tuple[Puzzle, Ints]:
    """Every enclosed region, and the strand that each of its cubics is. A cut's key is its layer."""
    chains = chained(strands, stops)
    used, ends = np.unique(chains.ends, return_inverse=True)
    puzzle = trace((0, 0), strands.graph[0][used], ends.reshape(-1, 2), chains.curves)
    return replace(puzzle, edge_key=strands.layer[chains.strand[chains.curves.offsets[:-1]]]), chains.strand


def _enclosed(strands: Strands, sliver: float, notes: list[str]) -> tuple[Puzzle, Strands, Floats]:
    """The pieces, the strands that bound them, and the stray lines. Regions under `sliver` mm wide are closed up."""
    strays: list[Floats] = [np.empty((0, 4, 2))]
    while True:
        strands, dangling = pruned(strands)
        if not len(strands):
            raise _NoPuzzleError("holds no puzzle: its lines enclose nothing")
        regions, strand = _traced(strands)
        idle = np.repeat(regions.sides[:, 0] == regions.sides[:, 1], regions.curves.counts)
        strays += [dangling, regions.curves.cubics[idle]]
        if sliver and not idle.any():
            idle = np.repeat(_second_copies(regions, sliver), regions.curves.counts)
        if not idle.any() and (frames := _frames(regions)).any():
            notes += [] if notes and "frame" in notes[-1] else ["ignored a frame around the puzzle"]
            around = (regions.sides.min(axis=1) < 0) & frames[regions.sides.max(axis=1)]
            idle = np.repeat(around, regions.curves.counts)
        if not idle.any():
            return _emptied(regions), strands, np.concatenate(strays)
        strands = strands.take(np.sort(strand[~idle]))


def _second_copies(regions: Puzzle, width: float) -> Bools:
    """One side of each sliver that is left where two copies of a line do not quite agree."""
    sides, offsets = regions.curves.lengths()[regions.darts >> 1], regions.dart_offsets
    slivers = 2 * regions.flatten(width / 10).areas() < width * ragged.reduce(np.add, sides, offsets)
    chosen = np.zeros(len(regions.ends), dtype=bool)
    chosen[regions.darts[np.lexsort((sides, ragged.owners(offsets)))[offsets[1:][slivers] - 1]] >> 1] = True
    return chosen


def _frames(regions: Puzzle) -> Bools:
    """A page, sheet or tray: a region that touches no other, and lies all around several."""
    outermost = np.repeat(ragged.ranks(regions.piece_offsets) == 0, np.diff(regions.ring_offsets))
    alone = ragged.reduce(np.logical_and, ~outermost | (regions.across == OUTSIDE), regions.dart_offsets)
    ours = (regions.edge_key == _BORDER).any()
    least = 2 if np.count_nonzero(regions.across == OUTSIDE) == 1 else 3
    return np.asarray(alone & (np.diff(regions.neighbors()[1]) >= least) & ~ours)


def _emptied(regions: Puzzle) -> Puzzle:
    """Without the regions that the layers show to be voids, or holes in the outline."""
    for layer, becomes in ((_VOIDS, VOID), (_BORDER, OUTSIDE)):
        rim = (regions.edge_key[regions.darts >> 1] == layer) & (regions.across >= 0)
        empty = ragged.reduce(np.logical_and, rim, regions.dart_offsets)
        if empty.any() and not empty.all():
            regions = without(regions, empty, becomes)
    return replace(regions, edge_key=np.arange(len(regions.ends)))


def _with_corners(puzzle: Puzzle, strands: Strands, cell: float) -> Puzzle:
    """Traced again, with a node at each corner of the outline."""
    darts = puzzle.darts[puzzle.across == OUTSIDE]
    sides = puzzle.curves.take(darts >> 1, darts & 1 == 1)
    onward: dict[int, list[int]] = {}
    for number, node in enumerate(puzzle.ends.ravel()[darts].tolist()):
        onward.setdefault(node, []).append(number)
    heads = puzzle.ends.ravel()[darts ^ 1].tolist()
    cubics: list[Floats] = [np.empty((0, 4, 2))]
    t: list[Floats] = [np.empty(0)]
    for node in list(onward):
        ring = []
        while onward.get(node):
            ring.append(onward[node].pop())
            node = heads[ring[-1]]
        if ring:
            outline = sides.take(np.array(ring)).cubics
            places = corners_of(outline, cell)
            cubics.append(outline[places.astype(np.int64)])
            t.append(places % 1)
    holders, along = np.concatenate(cubics), np.concatenate(t)
    if not len(holders):
        return puzzle
    corners, inner = np.where(along[:, None] > 0, point_at(holders, along), holders[:, 0]), np.flatnonzero(along > 0)
    middles = point_at(strands.cubics, np.full(len(strands), 0.5))
    found, strand = near(point_at(holders[inner], np.full(len(inner), 0.5)), middles, 1e-7)
    found = inner[found]
    forward = (strands.cubics[strand, 0] == holders[found, 0]).all(axis=1)
    strands = strands.split(strand, np.where(forward, along[found], 1 - along[found]), corners[found])
    stops = np.zeros(len(strands.degrees), dtype=bool)
    stops[near(corners, strands.graph[0], 0)[1]] = True
    return _emptied(_traced(strands, stops)[0])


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
