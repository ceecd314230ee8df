"""From a finished puzzle back to a layout, and from the edited layout to a puzzle with the old ids and order."""

from dataclasses import replace

import numpy as np
import shapely

from jigsaw.cut.joints.spec import JointSpec
from jigsaw.cut.layout import FIXED, Layout
from jigsaw.cut.sides import in_stretches, without_tabs
from jigsaw.geometry import ragged
from jigsaw.geometry.ragged import Ints
from jigsaw.geometry.same import same_cuts
from jigsaw.geometry.vectors import dot
from jigsaw.puzzle import Puzzle


def reopened(puzzle: Puzzle, joints: JointSpec, treatment: int) -> Layout:
    """Return a layout in which every cut is finished and fixed. New cuts will get `treatment`.

    A map's borders are pinned, as they were when it was made.
    """
    if puzzle.regions:
        puzzle, sides, pinned = in_stretches(puzzle, joints)
    else:
        sides, pinned = without_tabs(puzzle, joints)[0], np.zeros(len(puzzle.ends), dtype=bool)
    layout = replace(Layout.of(replace(puzzle, curves=sides), np.full(len(sides), FIXED)), pinned=pinned)
    return replace(layout, puzzle=puzzle, drawn=np.ones_like(layout.drawn), usual_treatment=treatment, is_ordered=True)


def with_former_ids(new: Puzzle, old: Puzzle, retired: Ints) -> Puzzle:
    """Return `new` with each piece given the id, label and lines of the old one of its role that it overlaps most.

    The `retired` ids are not used again, and pieces left over get new ones.
    """
    former = new.same_pieces(old, same_cuts(old.curves, new.curves))
    former[(new.role != old.role[former]) | np.isin(old.piece_id[former], retired)] = -1
    ids = np.where(former >= 0, old.piece_id[former], -1)
    changed = np.flatnonzero(former < 0)
    gone = np.flatnonzero(~np.isin(old.piece_id, np.append(ids, retired)))
    shapes, others = shapely.make_valid(new.polygons(changed)), shapely.make_valid(old.polygons(gone))
    pairs = shapely.STRtree(others).query(shapes, "intersects")
    pairs = pairs[:, new.role[changed[pairs[0]]] == old.role[gone[pairs[1]]]]
    overlap, taken = shapely.area(shapely.intersection(shapes[pairs[0]], others[pairs[1]])), set()
    for one, other in pairs[:, np.argsort(-overlap, kind="stable")[: np.count_nonzero(overlap)]].T.tolist():
        if ids[changed[one]] < 0 and other not in taken:
            ids[changed[one]] = old.piece_id[gone[other]]
            taken.add(other)
    ids[ids < 0] = old.piece_id[-1] + 1 + np.arange(np.count_nonzero(ids < 0))
    kept = set(ids.tolist())
    return replace(
        renumbered(new, ids),
        labels={piece: label for piece, label in old.labels.items() if piece in kept},
        figure_lines={piece: lines for piece, lines in old.figure_lines.items() if piece in kept},
        inscriptions=old.inscriptions,
        regions=old.regions,
        figures=tuple(figure for figure in old.figures if kept.issuperset(figure.pieces)),
    )


def renumbered(puzzle: Puzzle, ids: Ints) -> Puzzle:
    """Return the puzzle with a new id for each piece, and the pieces stored in the order of those."""
    order = np.argsort(ids)
    rings, piece_offsets = ragged.take(puzzle.piece_offsets, order)
    darts, ring_offsets = ragged.take(puzzle.ring_offsets, rings)
    sides = np.where(puzzle.sides >= 0, ids[np.searchsorted(puzzle.piece_id, puzzle.sides)], puzzle.sides)
    renamed = dict(zip(puzzle.piece_id.tolist(), ids.tolist(), strict=True))
    return replace(
        puzzle,
        darts=puzzle.darts[darts],
        ring_offsets=ring_offsets,
        piece_offsets=piece_offsets,
        piece_id=ids[order],
        sides=sides,
        role=puzzle.role[order],
        labels={renamed[piece]: label for piece, label in puzzle.labels.items()},
        figure_lines={renamed[piece]: lines for piece, lines in puzzle.figure_lines.items()},
        figures=tuple(
            replace(figure, pieces=tuple(sorted(renamed[piece] for piece in figure.pieces)))
            for figure in puzzle.figures
        ),
    )


def in_former_order(new: Puzzle, old: Puzzle) -> Puzzle:
    """Return `new` with its cuts in the order and direction of `old`. A new cut goes with the nearest old one."""
    source = same_cuts(old.curves, new.curves)
    middles, former = ((each.curves.starts + each.curves.stops) / 2 for each in (new, old))
    for is_joint in (True, False):
        wanting = np.flatnonzero((source < 0) & ((new.sides.min(axis=1) >= 0) == is_joint))
        candidates = np.flatnonzero((old.sides.min(axis=1) >= 0) == is_joint)
        if len(candidates):
            tree = shapely.STRtree(np.asarray(shapely.points(former[candidates])))
            source[wanting] = candidates[tree.nearest(shapely.points(middles[wanting]))]
    way = (old.curves.stops - old.curves.starts)[source]
    backwards = dot(new.curves.stops - new.curves.starts, way) < 0
    order = np.lexsort((dot(middles, way), source))
    return new.reordered(2 * order + backwards[order])
