"""What makes a number of assemblies exact."""

import numpy as np

from jigsaw.cut.layout import Layout
from jigsaw.cut.tricks.decoys import deviations
from jigsaw.cut.tricks.twins import Group, ties_the_rest
from jigsaw.errors import JigsawError
from jigsaw.puzzle import ORDINARY, Puzzle
from jigsaw.solver.doubles import find_double


def is_exact(layout: Layout, groups: list[Group], tolerance: float) -> bool:
    """Whether trading twins is the only freedom in a finished layout whose other joints are unique.

    A joint that fits no other, and is not so flat that it could lie on the rim, forces its two pieces together.
    If such joints tie all the other pieces into one frame, only its holes are left, and a twin with two such
    joints fits just the holes of its own group, one way round.
    """
    puzzle = layout.puzzle
    forcing = deviations(puzzle.curves) > 2 * tolerance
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
