"""Remove false fits: one joint of each pair is offered new draws, and takes one that has room and fits fewer others."""

from dataclasses import replace

import numpy as np

from jigsaw.cut.joints.draw import draw_joints
from jigsaw.cut.joints.room import check_room
from jigsaw.cut.joints.spec import JointSpec
from jigsaw.cut.layout import FIXED, TAB, Layout
from jigsaw.geometry import ragged
from jigsaw.geometry.chance import Dice
from jigsaw.geometry.curves import Curves
from jigsaw.geometry.ragged import Bools, Ints, marked
from jigsaw.puzzle import Puzzle
from jigsaw.verify.fits import FLATTENING, Shapes, fitting_pairs, pairs_to_measure

MARGIN = 1.06
"""Joints are kept this many tolerances apart, so that any careful measurement finds them over one."""

_FIRST_ATTEMPT = 1000
_ROUNDS = 60
_MOST_DRAWS = 8

_MOST_PAIRS = 150_000
"""Pairs to measure, plus so many for each joint, past which the board has no room for so many shapes."""
_PAIRS_A_JOINT = 60

_LONG_ROUND = 1_500
"""Draws times false fits. A round of more, plus one for each joint, is only worth it after quick progress."""

# That is when each round so far has left under this share of the false fits, on average. A board that starts with over
# so many for each joint seldom gets to none, so it must halve them, unless the user requires unique fits.
_MOST_LEFT, _MOST_LEFT_IF_CROWDED, _CROWDED = 0.77, 0.5, 4

# The work stops when this many rounds in a row have removed under this share of the false fits.
_PATIENCE, _PROGRESS = 6, 0.25


def distinguish(
    layout: Layout, spec: JointSpec, setbacks: Ints, first_attempt: int = 0, only: Ints | None = None
) -> Layout:
    """With as few false fits as can be found quickly. Fixed cuts stay, and deliberate copies are not compared.

    `only` names cuts that are known to be part of a false fit. Those of other cuts are then not looked for.
    """
    puzzle, tolerance = layout.puzzle, MARGIN * spec.rules.fit_tolerance
    joints = puzzle.joints[~layout.is_copy[puzzle.joints]]
    shapes = Shapes.of(puzzle.curves.take(joints), tolerance * FLATTENING)
    free = layout.treatment[joints] != FIXED
    most = _MOST_PAIRS + _PAIRS_A_JOINT * len(joints)
    if not free.any() or (len(joints) ** 2 > most and pairs_to_measure(shapes, tolerance) > most):
        return layout
    suspects = np.flatnonzero(free if only is None else free & np.isin(joints, only))
    pairs = _pairs_of(suspects, shapes, tolerance)
    if only is not None:
        # The quick search can miss a pair. Its joints are then paired with themselves, so that they are redrawn.
        missed = np.setdiff1d(suspects[~layout.with_copies(layout.is_copy)[joints[suspects]]], pairs)
        pairs = np.concatenate([pairs, np.stack([missed, missed], axis=1)])
    history: list[int] = []
    is_crowded = len(pairs) > _CROWDED * len(joints) and not spec.requires_unique
    most_left = _MOST_LEFT_IF_CROWDED if is_crowded else _MOST_LEFT
    for number in range(_ROUNDS):
        history.append(len(pairs))
        is_stalled = number >= _PATIENCE and len(pairs) > (1 - _PROGRESS) * history[number - _PATIENCE]
        if not len(pairs) or (is_stalled and (len(pairs) > 10 or number > 3 * _PATIENCE)):
            break
        # A cut that carving has made gives way first, so that a figure changes no joint far from it. Otherwise the
        # two joints of a pair take turns by lot, since one may be hemmed in.
        lot = Dice(spec.seed, layout.key[joints], number).uniform("yield")
        priority = np.where(free, lot + (layout.age[joints] == 0) * (number < _PATIENCE), -1)
        rows = ragged.distinct(pairs[np.arange(len(pairs)), priority[pairs].argmax(axis=1)])
        draws = min(1 + number, _MOST_DRAWS)
        if draws * len(pairs) > _LONG_ROUND + len(joints) and len(pairs) > history[0] * most_left**number:
            break
        attempt = first_attempt + _FIRST_ATTEMPT + number
        row, salt = np.repeat(rows, draws), np.tile(np.arange(draws), len(rows))
        curves, _ = draw_joints(layout, joints[row], spec, attempt, setbacks, bolder=True, salt=salt)
        offers = Shapes.of(curves, tolerance * FLATTENING)
        found = fitting_pairs(offers, shapes, tolerance, hasty=True)
        found = found[row[found[:, 0]] != found[:, 1]]
        fits, now = np.bincount(found[:, 0], minlength=len(row)), np.bincount(pairs.ravel(), minlength=len(joints))
        best = fits.reshape(-1, draws).argmin(axis=1) + draws * np.arange(len(rows))
        best = best[fits[best] < now[rows]]

        cuts, chosen = _with_copies(layout, joints[row[best]], curves.take(best), spec, attempt, setbacks, salt[best])
        puzzle, kept = _where_there_is_room(layout, puzzle, cuts, chosen, spec, fussy=number < 2 * _PATIENCE)
        best = best[kept[joints[row[best]]]]
        taken = offers.take(best)
        shapes.put(row[best], taken)
        changed = marked(len(joints), row[best])
        with_old = found[marked(len(row), best)[found[:, 0]] & ~changed[found[:, 1]]]
        with_old[:, 0] = row[with_old[:, 0]]
        pairs = np.concatenate(
            [
                pairs[~changed[pairs].any(axis=1)],
                with_old,
                row[best][fitting_pairs(taken, taken, tolerance, hasty=True)],
            ]
        )
    return replace(layout, puzzle=puzzle)


def _pairs_of(rows: Ints, shapes: Shapes, tolerance: float) -> Ints:
    """The false fits that these of the shapes are part of."""
    if 2 * len(rows) > len(shapes):
        pairs = fitting_pairs(shapes, shapes, tolerance, hasty=True)
        return pairs[marked(len(shapes), rows)[pairs].any(axis=1)]
    one, other = fitting_pairs(shapes.take(rows), shapes, tolerance, hasty=True).T
    return np.asarray(np.stack([rows[one], other], axis=1)[(rows[one] < other) | ~marked(len(shapes), rows)[other]])


def _with_copies(
    layout: Layout, cuts: Ints, curves: Curves, spec: JointSpec, attempt: int, setbacks: Ints, salt: Ints
) -> tuple[Ints, Curves]:
    """These ascending cuts and their new curves, followed by their copies with the same draws."""
    copies = np.flatnonzero(layout.is_copy & marked(len(layout.key), cuts)[layout.copy_of >> 1])
    if not len(copies):
        return cuts, curves
    salt = salt[np.searchsorted(cuts, layout.copy_of[copies] >> 1)]
    drawn, _ = draw_joints(layout, copies, spec, attempt, setbacks, bolder=True, salt=salt)
    return np.append(cuts, copies), Curves.concatenate([curves, drawn])


def _where_there_is_room(
    layout: Layout, puzzle: Puzzle, cuts: Ints, curves: Curves, spec: JointSpec, fussy: bool
) -> tuple[Puzzle, Bools]:
    """`puzzle` with those of the new curves that lock and leave its walls sound, and which cuts those are."""
    kept = unchecked = marked(len(puzzle.ends), cuts)
    while True:
        rows = np.flatnonzero(kept[cuts])
        trial, rejected = puzzle.with_cuts(cuts[rows], curves.take(rows)), np.zeros_like(kept)
        for _, edges, part in trial.chunks(np.flatnonzero(trial.pieces_at(unchecked) & trial.pieces_at(kept))):
            room = check_room(part, (kept & (layout.treatment == TAB))[edges], spec, fussy=fussy)
            rejected[edges[room.loose]] = rejected[edges[room.conflicts.ravel()]] = True
        unchecked = layout.with_copies(rejected & kept)
        if not unchecked.any():
            return trial, kept
        kept = kept & ~unchecked
