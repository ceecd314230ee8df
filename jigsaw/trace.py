"""From a network of cuts that meet only at their ends to the pieces between them."""

from dataclasses import replace

import numpy as np
import shapely

from jigsaw.geometry import ragged
from jigsaw.geometry.curves import Curves
from jigsaw.geometry.outlines import Outlines
from jigsaw.geometry.ragged import Bools, Floats, Ints
from jigsaw.geometry.vectors import length
from jigsaw.puzzle import OPEN, ORDINARY, PLAIN, Puzzle, find_sides

_TOLERANCE = 0.01


def trace(size: tuple[float, float], nodes: Floats, ends: Ints, curves: Curves) -> Puzzle:
    """Every enclosed region becomes a piece, numbered in reading order. Cuts keep their order and direction.

    Each cut must have different regions on its two sides. Joints come out OPEN and the outline PLAIN.
    """
    edge_count = len(ends)
    cuts = curves.flatten_within(_TOLERANCE)
    darts, ring_offsets = _cycles(_successors(ends, cuts.points, cuts.offsets))
    ring_count = len(ring_offsets) - 1
    every_ring = Puzzle(
        ends=ends,
        darts=darts,
        ring_offsets=ring_offsets,
        piece_offsets=np.arange(ring_count + 1),
        piece_id=np.arange(ring_count),
        sides=np.zeros_like(ends),
        size=size,
        nodes=nodes,
        curves=curves,
        edge_key=np.arange(edge_count),
        edge_style=np.full(edge_count, PLAIN),
        role=np.full(ring_count, ORDINARY),
    )
    rings, piece_offsets = _group_rings(every_ring.walk(cuts)[0])
    index, ring_offsets = ragged.take(ring_offsets, rings)
    piece_id = np.arange(len(piece_offsets) - 1)
    sides = find_sides(edge_count, darts[index], ring_offsets[piece_offsets], piece_id)
    return replace(
        every_ring,
        darts=darts[index],
        ring_offsets=ring_offsets,
        piece_offsets=piece_offsets,
        piece_id=piece_id,
        sides=sides,
        edge_style=np.where(sides.min(axis=1) >= 0, OPEN, PLAIN),
        role=np.full(len(piece_id), ORDINARY),
    )


def without(puzzle: Puzzle, removed: Bools, becomes: int) -> Puzzle:
    """With these pieces turned into OUTSIDE or VOID, and the rest numbered from 0 again."""
    rest = puzzle.select(np.flatnonzero(~removed))
    renamed = np.full(puzzle.piece_id[-1] + 1, becomes)
    renamed[rest.piece_id] = np.arange(len(rest))
    sides = np.where(rest.sides >= 0, renamed[rest.sides.clip(min=0)], rest.sides)
    return replace(
        rest,
        piece_id=np.arange(len(rest)),
        sides=sides,
        edge_style=np.where(sides.min(axis=1) >= 0, rest.edge_style, PLAIN),
        grid=None if removed.any() else puzzle.grid,
        labels={int(renamed[old]): label for old, label in rest.labels.items() if renamed[old] >= 0},
        engraving={int(renamed[old]): lines for old, lines in rest.engraving.items() if renamed[old] >= 0},
    )


def _successors(ends: Ints, points: Floats, offsets: Ints) -> Ints:
    """The dart after each dart: the sharpest turn toward its piece."""
    tips = np.stack([offsets[:-1], offsets[1:] - 1], axis=1).ravel()
    heading = points[tips + np.tile([1, -1], len(ends))] - points[tips]
    tail = ends.ravel()
    around = np.lexsort((np.arctan2(heading[:, 1], heading[:, 0]), tail))
    degrees = np.bincount(tail)
    successor = np.empty(len(tail), dtype=np.int64)
    successor[around ^ 1] = around[ragged.preceding(ragged.offsets_of(degrees[degrees > 0]))]
    return successor


def _cycles(successor: Ints) -> tuple[Ints, Ints]:
    after, seen = successor.tolist(), bytearray(len(successor))
    darts: list[int] = []
    offsets = [0]
    for dart in range(len(after)):
        if not seen[dart]:
            while not seen[dart]:
                seen[dart] = True
                darts.append(dart)
                dart = after[dart]
            offsets.append(len(darts))
    return np.array(darts, dtype=np.int64), np.array(offsets)


def _group_rings(rings: Outlines) -> tuple[Ints, Ints]:
    """Rings in piece order, each hole after the smallest ring around it, and the offsets of the pieces."""
    areas = rings.ring_areas()
    outer, holes = np.flatnonzero(areas > 0), np.flatnonzero(areas < 0)
    low, high = rings.bounds()
    x, y = ((low + high) / 2)[outer].T
    row_height = np.sqrt(areas[outer].mean()) if len(outer) else 1.0
    outer = outer[np.lexsort((x, y // row_height))]
    parent = np.full(len(areas), -1)
    parent[outer] = np.arange(len(outer))
    if len(holes) > 1:
        corners = shapely.points(rings.points[rings.ring_offsets[holes]])
        hole, around = shapely.STRtree(rings.take(outer).to_shapely()).query(corners, predicate="within")
        larger = length(high - low)[outer[around]] > length(high - low)[holes[hole]]
        hole, around = hole[larger], around[larger]
        smallest_last = np.argsort(-areas[outer[around]], kind="stable")
        parent[holes[hole[smallest_last]]] = around[smallest_last]
    kept = np.flatnonzero(parent >= 0)
    return kept[np.lexsort((areas[kept] < 0, parent[kept]))], ragged.offsets_of(np.bincount(parent[kept]))
