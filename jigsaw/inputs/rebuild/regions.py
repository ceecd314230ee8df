"""Which of the regions that a network of strands encloses are pieces."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from jigsaw.errors import JigsawError
from jigsaw.geometry import ragged
from jigsaw.geometry.cubics import point_at
from jigsaw.geometry.ragged import Bools, Floats, Ints
from jigsaw.inputs.rebuild.corners import corners_of
from jigsaw.inputs.rebuild.ends import chained, pruned
from jigsaw.inputs.rebuild.strands import Strands, near
from jigsaw.puzzle import OUTSIDE, VOID, Puzzle
from jigsaw.trace import trace, without

OTHER, CUTS, BORDER, VOIDS = range(4)
"""The layers that a strand can be on."""


class NoPuzzleError(JigsawError):
    """These lines hold no puzzle, though others of the same drawing may."""


def enclosed(strands: Strands, sliver: float, notes: list[str]) -> tuple[Puzzle, Strands, Floats]:
    """The pieces, the strands that bound them, and the stray lines. Regions under `sliver` mm wide are closed up."""
    strays: list[Floats] = [np.empty((0, 4, 2))]
    while True:
        strands, dangling = pruned(strands)
        if not len(strands):
            raise NoPuzzleError("holds no puzzle: its lines enclose nothing")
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


def with_corners(puzzle: Puzzle, strands: Strands, cell: float) -> Puzzle:
    """Traced again, with a node at each corner of the outline."""
    darts = puzzle.darts[puzzle.across == OUTSIDE]
    sides = puzzle.curves.along(darts)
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
    middles = point_at(strands.cubics, 0.5)
    found, strand = near(point_at(holders[inner], 0.5), middles, 1e-7)
    found = inner[found]
    forward = (strands.cubics[strand, 0] == holders[found, 0]).all(axis=1)
    strands = strands.split(strand, np.where(forward, along[found], 1 - along[found]), corners[found])
    stops = np.zeros(len(strands.degrees), dtype=bool)
    stops[near(corners, strands.graph[0], 0)[1]] = True
    return _emptied(_traced(strands, stops)[0])


def _traced(strands: Strands, stops: Bools | None = None) -> tuple[Puzzle, Ints]:
    """Every enclosed region, and the strand that each of its cubics is. A cut's key is its layer."""
    chains = chained(strands, stops)
    used, ends = np.unique(chains.ends, return_inverse=True)
    puzzle = trace((0, 0), strands.graph[0][used], ends.reshape(-1, 2), chains.curves)
    return replace(puzzle, edge_key=strands.layer[chains.strand[chains.curves.offsets[:-1]]]), chains.strand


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
    ours = (regions.edge_key == BORDER).any()
    least = 2 if np.count_nonzero(regions.across == OUTSIDE) == 1 else 3
    return np.asarray(alone & (np.diff(regions.neighbors()[1]) >= least) & ~ours)


def _emptied(regions: Puzzle) -> Puzzle:
    """Without the regions that the layers show to be voids, or holes in the outline."""
    for layer, becomes in ((VOIDS, VOID), (BORDER, OUTSIDE)):
        rim = (regions.edge_key[regions.darts >> 1] == layer) & (regions.across >= 0)
        empty = ragged.reduce(np.logical_and, rim, regions.dart_offsets)
        if empty.any() and not empty.all():
            regions = without(regions, empty, becomes)
    return replace(regions, edge_key=np.arange(len(regions.ends)))
