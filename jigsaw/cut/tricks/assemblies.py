"""What makes a number of assemblies exact, and what to say when it cannot be built."""

from dataclasses import replace

import numpy as np

from jigsaw.cut.plan import Plan
from jigsaw.cut.tricks.draft import Draft, deviations, look_alikes
from jigsaw.cut.tricks.twins import Group, ties_the_rest
from jigsaw.errors import JigsawError
from jigsaw.puzzle import ORDINARY, Puzzle
from jigsaw.solver.doubles import find_double


def is_exact(draft: Draft, puzzle: Puzzle, groups: list[Group], plan: Plan) -> bool:
    """Whether trading twins is the only freedom in the finished puzzle.

    A joint that fits no other, and is not so flat that it could lie on the rim, forces its two pieces together.
    If such joints tie all the other pieces into one frame, only its holes are left, and a twin with two such
    joints fits just the holes of its own group, one way round.
    """
    tolerance = plan.limits.fit_tolerance
    forcing = deviations(puzzle.curves) > 2 * tolerance
    forcing[look_alikes(replace(draft, puzzle=puzzle), tolerance).ravel()] = False
    twin = np.zeros(len(puzzle), dtype=bool)
    for group in groups:
        twin[group.pieces] = True
    keyed = all(forcing[group.darts[0, group.rim :] >> 1].sum() >= 2 for group in groups)
    return keyed and ties_the_rest(puzzle, forcing, twin)


def check_whimsies(puzzle: Puzzle, tolerance: float) -> None:
    """A whimsy that fits its place in two ways, or fits another's, would add assemblies of its own."""
    if double := find_double(puzzle, np.flatnonzero(puzzle.role != ORDINARY), tolerance):
        piece, fault = double
        name = puzzle.labels.get(int(puzzle.piece_id[piece]), "whimsy")
        raise JigsawError(
            f"the whimsy {name!r} {fault}, which would spoil the count of --assemblies: choose another", "whimsy"
        )
