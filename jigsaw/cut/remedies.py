"""What is done about a fault that no other joint would mend: the sides give way."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from jigsaw.cut.joints.spec import JointSpec
from jigsaw.cut.layout import BARE, FIXED, GROWN, Layout, cuts_between, ordinary_joints
from jigsaw.cut.moving import settled_cuts
from jigsaw.geometry import ragged
from jigsaw.geometry.ragged import Ints, marked
from jigsaw.geometry.same import same_cuts
from jigsaw.puzzle import WHIMSY, Puzzle
from jigsaw.verify.faults import Faults
from jigsaw.verify.holding import locked_groups, short_of_locks

if TYPE_CHECKING:
    from jigsaw.cut.tilings.tiling import SideStyle

_FIRST_MERGE = 2  # the mending from which a piece at fault may join a neighbor, where pieces have no one size


def mended(layout: Layout, faults: Faults, joints: JointSpec, sides: SideStyle | None, number: int) -> Layout:
    """Return the layout after mending `number`: joints start afresh, then junctions move, then pieces are recut."""
    base = layout.base
    wanting = base.cuts_of(marked(len(base), np.append(faults.unheld_pieces, faults.runts)))
    cuts = wanting | marked(len(base.ends), faults.conflicts.ravel())
    treatment = np.where(wanting & (layout.treatment == BARE), layout.usual_treatment, layout.treatment)
    layout = replace(layout, treatment=treatment, level=layout.level * ~cuts).undrawn(cuts & (treatment != FIXED))
    if layout.usual_treatment == GROWN:
        # A joint among grown neighbors can hardly move, so its pieces grow again whole.
        return layout.undrawn(base.cuts_of(base.pieces_at(cuts)) & (treatment == GROWN))
    faulty = faults.faulty_pieces
    if number >= _FIRST_MERGE and sides and not sides.even:
        loose, parting = _loose_pieces(base, faults)
        given_up = np.concatenate([faults.weak_pieces, faults.runts, loose])
        # A piece that has no cut to move is given up first.
        given_up = given_up[(number > _FIRST_MERGE) | ~base.pieces_at(~settled_cuts(layout))[given_up]]
        if len(given_up):
            return _with_merged(layout, given_up, np.append(faults.conflicts, parting))
    # A grid keeps its rows and columns.
    if not number or base.grid or sides is None:
        return layout
    from jigsaw.cut.carve.stages import Carver

    removed = np.zeros_like(cuts)
    if number > 1:
        candidates = np.flatnonzero(cuts & ordinary_joints(base) & ~layout.pinned)
        candidates = candidates[np.argsort(-base.curves.lengths()[candidates], kind="stable")]
        shortest = np.full(len(base), -1)
        shortest[base.positions(candidates)] = candidates[:, None]
        removed[shortest[faulty][shortest[faulty] >= 0]] = True
    return Carver(sides, joints, number).recut(layout, cuts, removed) or layout


def _loose_pieces(base: Puzzle, faults: Faults) -> tuple[Ints, Ints]:
    """Return the unheld pieces that a merge can help, and the joints that part loose groups from the rest.

    A whole continent is unheld if its isthmus has no room for a tab, but only the piece at the isthmus need go.
    """
    locked, joints = faults.proven.locked, np.flatnonzero(ordinary_joints(base))
    is_unheld, group = marked(len(base), faults.unheld_pieces), locked_groups(base, locked)
    beside = base.positions(joints)
    parting = joints[(group[beside[:, 0]] != group[beside[:, 1]]) & is_unheld[beside].any(axis=1)]
    is_helped = short_of_locks(base, locked, base.role == WHIMSY) | base.pieces_at(marked(len(locked), parting))
    return np.flatnonzero(is_unheld & is_helped), parting


def _with_merged(layout: Layout, pieces: Ints, weak_cuts: Ints) -> Layout:
    """Return the layout with each of these pieces joined to a neighbor: across a weak cut, or else its longest."""
    from jigsaw.cut.reopen import renumbered
    from jigsaw.trace import without_cuts

    base, weak = layout.base, layout.base.curves.take(weak_cuts)
    for piece in base.piece_id[ragged.distinct(pieces)].tolist():
        is_own = ordinary_joints(base) & (base.sides == piece).any(axis=1)
        if len(weak) and (is_weak := is_own & (same_cuts(weak, base.curves) >= 0)).any():
            is_own = is_weak
        if is_own.any():
            one, other = base.sides[(base.curves.lengths() * is_own).argmax()].tolist()
            neighbor = other if one == piece else one
            base = without_cuts(base, cuts_between(base, piece, neighbor), neighbor)
    return layout.rebuilt(renumbered(base, np.arange(len(base))))
