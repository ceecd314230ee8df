"""The one fault finder. `make`, `edit`, `check` and `export` all judge by it, as docs/guarantees.md defines."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from jigsaw.geometry import ragged
from jigsaw.geometry.ragged import Bools, Floats, Ints
from jigsaw.geometry.same import same_cuts
from jigsaw.puzzle import WHIMSY, Puzzle
from jigsaw.verify import holding
from jigsaw.verify.bends import tight_bends
from jigsaw.verify.clearance import clear_by_own_cuts
from jigsaw.verify.fits import count_false_fits
from jigsaw.verify.locks import holds, may_double_back, plainly_hold
from jigsaw.verify.rules import Rules
from jigsaw.verify.walls import Gauge

NOWHERE = np.empty((0, 2))

_UNSOUND = ("crossings", "needles", "weak_pieces", "tight_bends", "unheld_pieces", "runts")
COUNTED = (*_UNSOUND, "islands", "loose_joints")
"""The kinds of fault that a `Report` counts."""

_LOCK_TOLERANCE = 0.01
"""In mm, on boards that are not tiny: how closely joints are flattened to prove their locks."""


_NOTHING = np.empty(0, dtype=np.int64)

_REACH = 1.2
"""In widths: how far walls are measured near a change, since the thinnest of all is seldom much over the limit."""


@dataclass(frozen=True, eq=False)
class Proven:
    """What is already known of these very curves, so that it need not be measured again."""

    walls: Floats  # for each piece, a width that none of its walls is under, or 0
    locked: Bools  # cuts that lock at the rules' gap; others may lock too
    distinct: Bools  # cuts among which there is no false fit

    @staticmethod
    def nothing(puzzle: Puzzle) -> Proven:
        locked, distinct = np.zeros((2, len(puzzle.ends)), dtype=bool)
        return Proven(np.zeros(len(puzzle)), locked, distinct)

    def of_some(self, pieces: Ints, cuts: Ints) -> Proven:
        return Proven(self.walls[pieces], self.locked[cuts], self.distinct[cuts])

    def carried(self, old: Puzzle, new: Puzzle) -> Proven:
        """Return what still holds of the cuts and pieces of `old` that `new` has too, wherever it stores them."""
        source = same_cuts(old.curves, new.curves)
        former, is_same = new.same_pieces(old, source), source >= 0
        walls = np.where(former >= 0, self.walls[former], 0)
        return Proven(walls, self.locked[source] & is_same, self.distinct[source] & is_same)


@dataclass(frozen=True, eq=False)
class Faults:
    """Pieces and cuts are positions in the puzzle, and places are (n, 2) in mm."""

    proven: Proven
    crossings: Floats
    needles: Floats
    weak_pieces: Ints
    weak_spots: Floats  # the narrowest place of each weak piece that has one
    tight_bends: Floats  # where the cutter cannot reach
    conflicts: Ints  # (n, 2) cuts that cross, or bound a thin wall or a needle; twice, one with a tight bend
    loose_joints: Ints
    thinnest_wall: float  # less the kerf
    unheld_pieces: Ints = field(default_factory=_NOTHING.copy)
    runts: Ints = field(default_factory=_NOTHING.copy)
    islands: Ints = field(default_factory=_NOTHING.copy)
    false_fits: int | None = None  # None if they were not counted
    alike_joints: Ints = field(default_factory=_NOTHING.copy)  # those that are part of a false fit

    @property
    def sound(self) -> bool:
        return not any(len(getattr(self, kind)) for kind in _UNSOUND)

    @property
    def faulty_pieces(self) -> Ints:
        """Those that are weak, unheld or runts. One with several faults is listed several times."""
        return np.concatenate([self.weak_pieces, self.unheld_pieces, self.runts])

    def is_no_worse_than(self, other: Faults) -> bool:
        """Whether there are no more faults of any kind than `other` has."""
        return all(len(getattr(self, kind)) <= len(getattr(other, kind)) for kind in _UNSOUND)

    def metrics(self) -> dict[str, Any]:
        """The fields of a `Report` that the proof fills."""
        # A wall that is only just too thin must not be rounded up to the limit.
        rounded = math.floor if len(self.weak_pieces) else round
        return {name: len(getattr(self, name)) for name in COUNTED} | {
            "sound": self.sound,
            "false_fits": self.false_fits,
            "thinnest_wall_mm": rounded(100 * self.thinnest_wall) / 100,
        }


def is_sound_as_cut_file(puzzle: Puzzle, rules: Rules) -> bool:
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
    must_lock: bool = False,
    near: Bools | None = None,
    proven: Proven | None = None,
    crossings: Floats = NOWHERE,
) -> Faults:
    """Judge the curves of `puzzle` as they are.

    `fits` counts false fits. If it `must_lock`, the puzzle must hold together at the rules' gap; otherwise it must at
    the kerf, if it has locks at all. With some cuts as `near`, only those and their pieces are judged, and only for
    the faults that a piece or a cut has by itself. `crossings` are nodes that stand for the crossings of a cut file.
    """
    proven = proven or Proven.nothing(puzzle)
    # What lies between a crossing and a junction is no joint.
    broken: Bools = np.zeros(len(puzzle.ends), dtype=bool)
    if len(crossings):
        broken = np.asarray(np.isin(puzzle.nodes @ [1, 1j], crossings @ [1, 1j])[puzzle.ends].any(axis=1))
    joints = puzzle.joints[(~broken if near is None else near)[puzzle.joints]]
    pieces = np.arange(len(puzzle)) if near is None else np.flatnonzero(puzzle.pieces_at(near))
    bounds, gauge = proven.walls.copy(), Gauge(puzzle, rules.width, broken)
    doubtful = pieces[bounds[pieces] < rules.width]
    if near is None:
        bounds[doubtful] = clear_by_own_cuts(puzzle, doubtful, rules.width)
        bounds = np.maximum(bounds, gauge.measure_thinnest(bounds).bounds)
    else:
        bounds[doubtful] = gauge.measure(doubtful, _REACH * rules.width).bounds[doubtful]
    bent, bends = tight_bends(puzzle, pieces, rules.kerf)
    firm, locked = _locks(puzzle, joints, proven.locked, max(rules.gap * must_lock, rules.kerf), rules.kerf)
    all_crossings = np.concatenate([crossings, gauge.crossings])
    faults = Faults(
        proven=Proven(bounds, firm, proven.distinct),
        crossings=all_crossings,
        needles=gauge.needles,
        weak_pieces=np.flatnonzero(gauge.weak),
        weak_spots=gauge.spots,
        tight_bends=bends,
        conflicts=np.concatenate([gauge.pairs, np.stack([bent, bent], axis=1)]),
        loose_joints=joints[~locked[joints]],
        thinnest_wall=0.0 if len(all_crossings) else max(gauge.thinnest - rules.kerf, 0.0),
    )
    if near is not None:
        return faults
    whimsies = holding.whimsy_pieces(puzzle, locked)
    must_hold = must_lock or (puzzle.is_whole and holding.is_meant_to_lock(puzzle, locked, whimsies))
    faults = replace(
        faults,
        unheld_pieces=np.flatnonzero(holding.unheld_pieces(puzzle, firm | broken, whimsies)) if must_hold else _NOTHING,
        runts=np.flatnonzero(holding.runts(puzzle, puzzle.areas(), whimsies)),
        islands=np.flatnonzero(holding.islands(puzzle)),
    )
    return with_false_fits(faults, puzzle, rules, joints) if fits else faults


def with_false_fits(faults: Faults, puzzle: Puzzle, rules: Rules, joints: Ints | None = None) -> Faults:
    """Return the faults with the false fits among these joints counted, or among all."""
    joints = puzzle.joints if joints is None else joints
    known = faults.proven.distinct[joints]
    count, alike = count_false_fits(puzzle.curves.take(joints), rules.fit_tolerance, distinct=known)
    proven = replace(faults.proven, distinct=ragged.marked(len(puzzle.ends), np.delete(joints, alike)))
    return replace(faults, proven=proven, false_fits=count, alike_joints=joints[alike] if count else _NOTHING)


def _locks(puzzle: Puzzle, joints: Ints, known: Bools, gap: float, kerf: float) -> tuple[Bools, Bools]:
    """Return the cuts that lock at the gap, and those that do at the kerf. Of these joints, no other does."""
    firm, unproven = known.copy(), joints[~known[joints]]
    unproven = unproven[may_double_back(puzzle.curves.take(unproven))]
    firm[unproven] = plainly_hold(puzzle.curves.take(unproven), gap)
    unproven = unproven[~firm[unproven]]
    if not len(unproven):
        return firm, firm
    flattened = puzzle.curves.take(unproven).flatten_within(min(_LOCK_TOLERANCE, max(puzzle.size) / 5000))
    firm[unproven] = holds(flattened, np.arange(len(unproven)), gap)
    locked, weaker = firm.copy(), np.flatnonzero(~firm[unproven] & (gap > kerf))
    locked[unproven[weaker]] = holds(flattened, weaker, kerf)
    return firm, locked
