"""The one fault finder. `make`, `edit`, `check` and `export` all judge by it, as docs/guarantees.md defines."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from jigsaw.geometry.ragged import Bools, Floats, Ints
from jigsaw.puzzle import WHIMSY, Puzzle
from jigsaw.verify import holding
from jigsaw.verify.fits import count_false_fits
from jigsaw.verify.locks import holds
from jigsaw.verify.rules import Rules
from jigsaw.verify.screen import screen
from jigsaw.verify.walls import measure_walls

NOWHERE = np.empty((0, 2))

_LOCK_TOLERANCE = 0.01
"""In mm, on boards that are not tiny: how closely joints are flattened to prove their locks."""


@dataclass(frozen=True, eq=False)
class Proven:
    """What quick checks have already shown of these very curves, so that a large grid need not be checked twice."""

    walls: Floats  # for each piece, a width that none of its walls is under, or 0
    locked: Bools  # cuts that lock; others may lock too


@dataclass(frozen=True, eq=False)
class Faults:
    """Pieces and cuts are positions in the puzzle, and places are (n, 2) in mm."""

    crossings: Floats
    needles: Floats
    weak_pieces: Ints
    weak_spots: Floats  # the narrowest place of each weak piece that has one
    weak_cuts: Ints  # those that cross, or bound a thin wall or a needle
    unheld_pieces: Ints
    runts: Ints
    islands: Ints
    loose_joints: Ints
    false_fits: int | None  # None if they were not counted
    alike_joints: Ints  # those that are part of a false fit
    thinnest_wall: float  # less the kerf

    @property
    def sound(self) -> bool:
        return not (len(self.crossings) or len(self.weak_pieces) or len(self.unheld_pieces) or len(self.runts))

    @property
    def faulty_pieces(self) -> Ints:
        """Those that are weak, unheld or runts. One with several faults is listed several times."""
        return np.concatenate([self.weak_pieces, self.unheld_pieces, self.runts])

    def is_no_worse_than(self, other: Faults) -> bool:
        """Whether there are no more faults of any kind than `other` has."""
        kinds = ("crossings", "needles", "weak_pieces", "unheld_pieces", "runts")
        return all(len(getattr(self, kind)) <= len(getattr(other, kind)) for kind in kinds)

    def figures(self) -> dict[str, Any]:
        """The fields of a `Report` that the proof fills."""
        # A wall that is only just too thin must not be rounded up to the limit.
        rounded = math.floor if len(self.weak_pieces) else round
        counted = ("crossings", "needles", "weak_pieces", "unheld_pieces", "runts", "islands", "loose_joints")
        return {name: len(getattr(self, name)) for name in counted} | {
            "sound": self.sound,
            "false_fits": self.false_fits,
            "thinnest_wall_mm": rounded(100 * self.thinnest_wall) / 100,
        }


def whimsies_pass_unnamed(puzzle: Puzzle, rules: Rules) -> bool:
    """Whether a sound puzzle is sound in a cut file too, which does not say which pieces are whimsies."""
    named = puzzle.role == WHIMSY
    if not named.any() or holding.look_like_whimsies(puzzle)[named].all():
        return True
    unnamed = replace(puzzle, role=np.zeros_like(puzzle.role), styles=(*puzzle.styles, "imported"))
    return find_faults(unnamed, rules, fits=False).sound


def find_faults(
    puzzle: Puzzle,
    rules: Rules,
    *,
    fits: bool = True,
    grip: float | None = None,
    crossings: Floats = NOWHERE,
    proven: Proven | None = None,
) -> Faults:
    """Judge the curves of `puzzle` as they are.

    `fits` counts false fits. With a `grip`, the puzzle must hold together with that many mm between its pieces;
    otherwise it must at the kerf, if it has locks at all. `crossings` are nodes that stand for the crossings of a cut
    file.
    """
    gap = max(grip or 0.0, rules.kerf)
    if proven is None:
        quick = screen(puzzle, rules.width)
        proven = Proven(quick.walls, quick.grips > gap)
    # What lies between a crossing and a junction is no joint.
    broken: Bools = np.zeros(len(puzzle.ends), dtype=bool)
    if len(crossings):
        broken = np.asarray(np.isin(puzzle.nodes @ [1, 1j], crossings @ [1, 1j])[puzzle.ends].any(axis=1))
    joints = puzzle.joints[~broken[puzzle.joints]]
    walls = measure_walls(puzzle, rules.width, proven.walls, broken)

    firm, unproven = proven.locked.copy(), joints[~proven.locked[joints]]
    flattened = puzzle.curves.take(unproven).flatten_within(min(_LOCK_TOLERANCE, max(puzzle.size) / 5000))
    firm[unproven] = holds(flattened, np.arange(len(unproven)), gap)
    locked = firm.copy()
    if gap > rules.kerf:
        weaker = np.flatnonzero(~firm[unproven])
        locked[unproven[weaker]] = holds(flattened, weaker, rules.kerf)

    whimsies, none = holding.whimsy_pieces(puzzle), np.zeros(len(puzzle), dtype=bool)
    must_hold = grip is not None or (puzzle.is_whole and holding.is_meant_to_lock(puzzle, locked, whimsies))
    unheld = holding.unheld_pieces(puzzle, firm | broken, whimsies) if must_hold else none
    runts = holding.runts(puzzle, puzzle.areas(), whimsies)
    false_fits, alike = (
        count_false_fits(puzzle.curves.take(joints), rules.fit_tolerance) if fits else (None, joints[:0])
    )
    all_crossings = np.concatenate([crossings, walls.crossings])
    return Faults(
        crossings=all_crossings,
        needles=walls.needles,
        weak_pieces=np.flatnonzero(walls.weak),
        weak_spots=walls.spots,
        weak_cuts=np.flatnonzero(walls.cuts),
        unheld_pieces=np.flatnonzero(unheld),
        runts=np.flatnonzero(runts),
        islands=np.flatnonzero(holding.islands(puzzle)),
        loose_joints=joints[~locked[joints]],
        false_fits=false_fits,
        alike_joints=joints[alike] if false_fits else joints[:0],
        thinnest_wall=0.0 if len(all_crossings) else max(walls.thinnest - rules.kerf, 0.0),
    )
