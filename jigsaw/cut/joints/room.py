"""The quick check that new joints must pass. It errs on the safe side; `find_faults` has the verdict."""

from dataclasses import dataclass

import numpy as np

from jigsaw.cut.joints.spec import JointSpec
from jigsaw.geometry.ragged import Bools, Floats, Ints
from jigsaw.puzzle import Puzzle, flatten_cuts
from jigsaw.verify.classify import tab_directions
from jigsaw.verify.locks import holds
from jigsaw.verify.needles import NEEDLE
from jigsaw.verify.screen import screen
from jigsaw.verify.walls import pointed_cuts, suspect_walls

_REACH = 1.15
"""Walls are looked for a little past the limit, since the thinnest of all is seldom much over it."""

_NEEDLE_MARGIN = 1.12
"""Keeps tips clear of the limit for anyone who flattens them otherwise. A plain grid keeps its bytes instead."""

_AT_ONCE = 4096


@dataclass(frozen=True, eq=False)
class Room:
    walls: Floats  # for each piece, a width that none of its walls is under
    conflicts: Ints  # (n, 2) cuts that may be too close to each other
    loose: Bools  # new tabs that may not lock
    directions: Ints  # of the new tabs, as `tab_directions` gives them


def check_room(puzzle: Puzzle, tabs: Bools, spec: JointSpec, *, hasty: bool = False, fussy: bool = False) -> Room:
    """Look at every piece, and at the locks of the new `tabs`.

    A `hasty` check lists a new tab that the screen doubts as a conflict, since a redraw is cheaper than a closer look.
    A `fussy` one lists points that are sound but ugly.
    """
    width = spec.rules.width
    quick = screen(puzzle, width)
    walls, directions = quick.walls, quick.directions
    given_up = np.zeros(len(puzzle), dtype=bool)
    given_up[quick.tight_pieces] = hasty
    given_up[quick.tight_pieces[~tabs[quick.tight_cuts].any(axis=1)]] = False
    needle = NEEDLE if spec.shrinks_early else _NEEDLE_MARGIN * NEEDLE
    doubtful = np.flatnonzero((walls < width) & ~given_up)
    walls[doubtful], conflicts = suspect_walls(puzzle, doubtful, width, _REACH * width, needle)
    if fussy and not spec.shrinks_early:
        conflicts = np.concatenate([conflicts, pointed_cuts(puzzle, np.arange(len(puzzle)), spec.cell, spec.sharpest)])

    loose = np.zeros_like(tabs)
    unproven = np.flatnonzero(tabs & (quick.grips <= spec.rules.gap))
    for start in range(0, len(unproven), _AT_ONCE):
        edges = unproven[start : start + _AT_ONCE]
        cuts = flatten_cuts(puzzle.curves.take(edges))
        directions[edges] = tab_directions(cuts)
        if spec.locks:
            loose[edges] = ~holds(cuts, np.arange(len(edges)), spec.rules.gap)
    return Room(walls, np.concatenate([quick.tight_cuts[given_up[quick.tight_pieces]], conflicts]), loose, directions)
