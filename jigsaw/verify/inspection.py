"""Judge a puzzle that may have come from anywhere, by the definitions in docs/guarantees.md."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from jigsaw.geometry import ragged
from jigsaw.geometry.curves import arriving, leaving
from jigsaw.geometry.ragged import Bools, Floats, Ints
from jigsaw.geometry.vectors import dot
from jigsaw.puzzle import WHIMSY, Puzzle
from jigsaw.verify.fits import count_false_fits
from jigsaw.verify.locks import grips, locked_sides
from jigsaw.verify.report import Limits, Report
from jigsaw.verify.survey import Survey, chunks, search_reach
from jigsaw.verify.tally import Tally
from jigsaw.verify.walls import find_pinches, thinnest_walls, vanishing

LONG_SPIKE = 2.2
"""In wall widths from what is left after shaving: the tip of a 26 degree wedge."""

_SPIKE_WIDTH = 0.75
"""Of the wall. A neck that is wider than this has a head that outlasts the shave."""

_LOCKING_SHARE = 0.1
"""A puzzle with fewer of its joints locked than this was not meant to lock."""

_MOST_MEASURED = 2_000_000
_NOWHERE = np.empty((0, 2))


@dataclass(frozen=True, eq=False)
class Inspection:
    report: Report
    crossings: Floats  # (n, 2) places
    weak_pieces: Ints  # positions in the puzzle
    weak_spots: Floats  # (n, 2) the narrowest place of each weak piece that has one
    unheld_pieces: Ints
    loose_joints: Ints  # cuts
    false_fits: Ints  # cuts that are part of one
    grip: float  # the least of any joint that locks; infinite if none does


def inspect(puzzle: Puzzle, limits: Limits, *, fits: bool = True, crossings: Floats = _NOWHERE) -> Inspection:
    """`crossings` are the nodes that stand for crossings, in a rebuilt cut file. `fits` counts false fits."""
    reach = search_reach(puzzle, limits)
    error = max(reach / 400, 0.001)
    # What lies between a crossing and a junction is no joint.
    crossed = np.isin(puzzle.nodes @ [1, 1j], crossings @ [1, 1j])
    broken = crossed[puzzle.ends[:, 0]] | crossed[puzzle.ends[:, 1]]
    edges = puzzle.joints[~broken[puzzle.joints]]
    walls, places, weak, spots = np.empty(len(puzzle)), [], [], []
    for pieces, own, part in chunks(puzzle):
        cuts = part.flatten_cuts(error)
        pinches = find_pinches(part, cuts, reach, limits.width)
        walls[pieces] = pinches.narrowest(len(part), reach)
        places.append(pinches.at[pinches.crossing & ~broken[own[pinches.edges]].any(axis=1)])
        # Only a piece with a pinch can fail the shave, which is slow.
        doubtful = np.union1d(np.flatnonzero(walls[pieces] < limits.width), vanishing(part, cuts, limits.width))
        failed = doubtful[_are_weak(part.select(doubtful), limits.width)] if len(doubtful) else doubtful
        weak.append(pieces[failed])
        narrowest = np.flatnonzero(np.isin(pinches.piece, failed) & (pinches.width < limits.width))
        narrowest = narrowest[np.argsort(pinches.width[narrowest], kind="stable")]
        spots.append(pinches.at[narrowest[np.unique(pinches.piece[narrowest], return_index=True)[1]]])
    crossings = np.concatenate([crossings, np.unique(np.concatenate(places), axis=0)])
    weak_pieces = np.concatenate(weak)

    joints = puzzle.curves.take(edges)
    grip = grips(joints, min(error, 0.01)) if len(joints) else np.empty(0)
    locked = np.zeros(len(puzzle.ends), dtype=bool)
    locked[edges] = grip > limits.kerf
    loose, unheld = edges[~locked[edges]], _unheld(puzzle, locked, broken)
    false_fits, alike = count_false_fits(joints, limits.fit_tolerance, _MOST_MEASURED) if fits else (None, loose[:0])

    thinnest = 0.0 if len(crossings) else Survey(puzzle, walls, locked).thinnest()
    if puzzle.curves.straight.mean() > 0.9:
        # Where curves are drawn as short lines, no two of them need be parallel at the narrowest place.
        facing = thinnest
        for _, _, part in chunks(puzzle, np.flatnonzero(walls < thinnest)):
            pinches = find_pinches(part, part.flatten_cuts(error), thinnest, wall=sum(puzzle.size))
            facing = min(facing, pinches.width.min(initial=facing))
        thinnest = max(facing, 0.7 * thinnest)
    thinnest = max(thinnest - limits.kerf, 0)
    if not len(weak_pieces) and thinnest > limits.min_wall - 4 * error:
        thinnest = max(thinnest, limits.min_wall)  # the measure is a lower bound
    whole = is_whole(puzzle)
    report = Tally.of(puzzle if whole else _owning_all(puzzle)).report(
        puzzle.size,
        puzzle.grid if whole else None,
        limits,
        sound=not (len(crossings) or len(weak_pieces) or len(unheld)),
        crossings=len(crossings),
        weak_pieces=len(weak_pieces),
        loose_joints=len(loose),
        unheld_pieces=len(unheld),
        false_fits=false_fits,
        thinnest_wall_mm=round(thinnest, 2),
    )
    least = float(grip[grip > limits.kerf].min(initial=np.inf))
    alike = edges[alike] if false_fits else loose[:0]
    return Inspection(report, crossings, weak_pieces, np.concatenate(spots), unheld, loose, alike, least)


def is_whole(puzzle: Puzzle) -> bool:
    """False for some pieces that were saved without their neighbors."""
    return bool(np.count_nonzero(puzzle.sides >= 0) == len(puzzle.darts))


def _owning_all(puzzle: Puzzle) -> Puzzle:
    """With absent neighbors renamed, so that every cut is counted as belonging to a piece that is here."""
    present = np.where(np.isin(puzzle.sides, puzzle.piece_id), puzzle.sides, -1).max(axis=1, keepdims=True)
    return replace(puzzle, sides=np.where(puzzle.sides >= 0, np.minimum(puzzle.sides, present), puzzle.sides))


def _are_weak(pieces: Puzzle, width: float) -> Bools:
    """A shave that takes a whole tab, head and all, leaves its piece in one part; but that tab is a thin spike."""
    far_under = _SPIKE_WIDTH * width
    failed = _fail_the_shave(pieces, width)
    return failed if failed.all() else failed | (thinnest_walls(pieces, far_under, width / 400) < far_under)


def _fail_the_shave(pieces: Puzzle, width: float) -> Bools:
    """Whether each falls apart, vanishes or has a long spike when width / 2 is taken off all round."""
    import shapely

    error = width / 1000
    polygons: NDArray[Any] = pieces.flatten(error).to_shapely()
    cores = shapely.buffer(polygons, 2 * error - width / 2, quad_segs=16)
    failed = ~shapely.is_valid(polygons) | shapely.is_empty(cores) | (shapely.get_num_geometries(cores) != 1)
    rim, piece = shapely.get_coordinates(polygons, return_index=True)
    shapely.prepare(cores)
    failed[piece[~shapely.dwithin(cores[piece], shapely.points(rim), LONG_SPIKE * width)]] = True
    return np.asarray(failed)


def _unheld(puzzle: Puzzle, locked: Bools, broken: Bools) -> Ints:
    inlaid = inlaid_pieces(puzzle)
    ordinary = np.zeros(len(puzzle.ends), dtype=bool)
    ordinary[puzzle.joints] = True
    ordinary[puzzle.darts[np.repeat(inlaid, np.diff(puzzle.dart_offsets))] >> 1] = False
    if not (locked & ordinary).any() or locked[ordinary].mean() < _LOCKING_SHARE or not is_whole(puzzle):
        return np.empty(0, dtype=np.int64)
    joined = np.diff(puzzle.neighbors()[1]) > 0
    return np.flatnonzero((locked_sides(puzzle, locked | broken) == 0) & joined & ~inlaid)


def inlaid_pieces(puzzle: Puzzle) -> Bools:
    """Whimsies, which the pieces all around them hold. In a cut file, they show by having no corners at junctions."""
    sides = puzzle.curves.along(puzzle.darts)
    before = arriving(sides.cubics[sides.offsets[1:] - 1])[ragged.preceding(puzzle.ring_offsets)]
    smooth = dot(before, leaving(sides.cubics[sides.offsets[:-1]])) > math.cos(math.radians(25))
    offsets = puzzle.dart_offsets
    mostly = 3 * ragged.reduce(np.add, smooth.astype(np.int64), offsets) >= 2 * np.diff(offsets)
    return np.asarray((puzzle.role == WHIMSY) | (mostly & ragged.reduce(np.logical_and, puzzle.across >= 0, offsets)))
