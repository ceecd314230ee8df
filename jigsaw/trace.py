"""From a network of cuts that meet only at their ends to the pieces between them."""

from dataclasses import replace

import numpy as np
import shapely

from jigsaw.geometry import ragged
from jigsaw.geometry.curves import Curves
from jigsaw.geometry.outlines import Outlines
from jigsaw.geometry.ragged import Bools, Floats, Ints, marked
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


def trace_curves(size: tuple[float, float], curves: Curves) -> Puzzle:
    """The pieces that the curves enclose. Curves meet only where their ends are equal."""
    nodes, node = np.unique(np.stack([curves.starts, curves.stops], axis=1).reshape(-1, 2), axis=0, return_inverse=True)
    return trace(size, nodes, node.reshape(-1, 2), curves)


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
        figure_lines={int(renamed[old]): lines for old, lines in rest.figure_lines.items() if renamed[old] >= 0},
    )


def without_cuts(puzzle: Puzzle, cuts: Bools, piece: int) -> Puzzle:
    """Without these cuts. What lay on either side of them, a piece or a hole, becomes part of the one with this id."""
    if not cuts.any():
        return puzzle
    after = np.full(2 * len(cuts), -1)
    after[puzzle.darts] = puzzle.darts[ragged.following(puzzle.ring_offsets)]
    joined = puzzle.pieces_at(cuts)
    darts = puzzle.darts[np.repeat(joined, np.diff(puzzle.dart_offsets)) & ~cuts[puzzle.darts >> 1]]
    successor = after[darts]
    while (gone := cuts[successor >> 1]).any():
        successor[gone] = after[successor[gone] ^ 1]
    order = np.argsort(darts)
    cycles, offsets = _cycles(order[np.searchsorted(darts[order], successor)])
    rings = np.split(darts[cycles], offsets[1:-1])
    rings.sort(key=lambda ring: -puzzle.curves.along(ring).swept_areas().sum())

    kept = ~joined | (puzzle.piece_id == piece)
    all_rings = np.split(puzzle.darts, puzzle.ring_offsets[1:-1])
    pieces = [
        rings if joined[at] else all_rings[slice(*puzzle.piece_offsets[at : at + 2])] for at in np.flatnonzero(kept)
    ]
    result = replace(
        puzzle,
        darts=np.concatenate([ring for own in pieces for ring in own]),
        ring_offsets=ragged.offsets_of([len(ring) for own in pieces for ring in own]),
        piece_offsets=ragged.offsets_of([len(own) for own in pieces]),
        piece_id=puzzle.piece_id[kept],
        sides=np.where(np.isin(puzzle.sides, puzzle.piece_id[joined]), piece, puzzle.sides),
        role=puzzle.role[kept],
        grid=None,
    )
    return result.select(np.arange(len(result)))


def fused(puzzle: Puzzle) -> Puzzle:
    """With each row of cuts that meet no other cut made one, from junction to junction. Corners of a rim stay."""
    return fused_at(puzzle, ~marked(len(puzzle.nodes), puzzle.ends[puzzle.sides.min(axis=1) < 0].ravel()))


def fused_at(puzzle: Puzzle, nodes: Bools) -> Puzzle:
    """With the two cuts that meet alone at each of these nodes made one. `puzzle` itself if there are none."""
    tails = puzzle.ends.ravel()
    passed = nodes & (puzzle.degrees() == 2)
    passed[puzzle.ends[puzzle.ends[:, 0] == puzzle.ends[:, 1], 0]] = False
    if not passed.any():
        return puzzle
    darts = np.flatnonzero(passed[tails])
    one, other = darts[np.argsort(tails[darts], kind="stable")].reshape(-1, 2).T
    onward = dict(zip(np.append(one ^ 1, other ^ 1).tolist(), np.append(other, one).tolist(), strict=True))
    rows: list[list[int]] = []
    done = np.zeros(len(puzzle.ends), dtype=bool)
    # A row starts at a junction. What is left after those is closed loops, which start anywhere.
    for dart in [*np.flatnonzero(~passed[tails]).tolist(), *darts.tolist()]:
        row = []
        while dart >= 0 and not done[dart >> 1]:
            done[dart >> 1] = True
            row.append(dart)
            dart = onward.get(dart, -1)
        rows += [row] if row else []
    first, last = np.array([(row[0], row[-1]) for row in rows]).T
    parts = puzzle.curves.along(np.concatenate(rows))
    renamed = np.full(len(tails), -1)
    renamed[first], renamed[last ^ 1] = 2 * np.arange(len(rows)), 2 * np.arange(len(rows)) + 1
    kept = renamed[puzzle.darts] >= 0
    joined = replace(
        puzzle,
        ends=np.stack([tails[first], tails[last ^ 1]], axis=1),
        darts=renamed[puzzle.darts[kept]],
        ring_offsets=ragged.offsets_of(kept)[puzzle.ring_offsets],
        sides=puzzle.sides.ravel()[np.stack([first, first ^ 1], axis=1)],
        curves=Curves(parts.cubics, parts.offsets[ragged.offsets_of([len(row) for row in rows])]),
        edge_key=np.arange(len(rows)),
        edge_style=np.array([puzzle.edge_style[np.array(row) >> 1].max() for row in rows]),
    )
    return joined.select(np.arange(len(joined)))


def parted(puzzle: Puzzle, first_cubics: Ints) -> Puzzle:
    """With a cut beginning at each of these cubics, which ascend and include the first of every cut."""
    old = puzzle.curves
    curves = Curves(old.cubics, np.append(first_cubics, len(old.cubics)))
    whole, first_parts = ragged.owners(old.offsets)[first_cubics], np.searchsorted(curves.offsets, old.offsets)
    new = np.flatnonzero(whole[1:] == whole[:-1]) + 1
    ends = puzzle.ends[whole]
    ends[new, 0] = ends[new - 1, 1] = len(puzzle.nodes) + np.arange(len(new))
    cuts, backwards = puzzle.darts >> 1, puzzle.darts & 1 == 1
    counts = np.diff(first_parts)[cuts]
    parts, offsets = ragged.runs(first_parts[cuts] + backwards * (counts - 1), counts, backwards)
    return replace(
        puzzle,
        nodes=np.vstack([puzzle.nodes, curves.starts[new]]),
        ends=ends,
        darts=2 * parts + backwards.repeat(counts),
        ring_offsets=offsets[puzzle.ring_offsets],
        sides=puzzle.sides[whole],
        curves=curves,
        edge_key=np.arange(len(whole)),
        edge_style=puzzle.edge_style[whole],
    )


def loops(puzzle: Puzzle, darts: Ints) -> list[Ints]:
    """Return these darts joined end to end into closed loops, each as positions in `darts`.

    As many of them must arrive at each node as leave it, as those along an outline do.
    """
    tails, heads = puzzle.ends.ravel()[np.stack([darts, darts ^ 1])].tolist()
    leaving: dict[int, list[int]] = {}
    for position, node in enumerate(tails):
        leaving.setdefault(node, []).append(position)
    found = []
    for node in leaving:
        loop = []
        while leaving.get(node):
            loop.append(leaving[node].pop())
            node = heads[loop[-1]]
        if loop:
            found.append(np.array(loop))
    return found


def loop_curves(puzzle: Puzzle, darts: Ints) -> Curves:
    """Return a closed chain of cubics for each of the `loops` that these darts form."""
    return Curves.of([puzzle.curves.along(darts[loop]).cubics for loop in loops(puzzle, darts)])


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
