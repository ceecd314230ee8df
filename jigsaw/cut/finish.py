"""From a layout to a proven puzzle: draw its joints, find the faults, and hand each back to be mended."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from jigsaw.cut.joints.connect import PASSES, connect, with_short_sides_bare
from jigsaw.cut.joints.spec import JointSpec
from jigsaw.cut.joints.unique import distinguish
from jigsaw.cut.layout import BARE, FIXED, GROWN, TAB, Layout, ordinary_joints
from jigsaw.cut.plan import MOST_AUTO_UNIQUE
from jigsaw.errors import Unmet
from jigsaw.geometry.ragged import Ints, marked
from jigsaw.verify.faults import Faults, find_faults

if TYPE_CHECKING:
    from jigsaw.cut.tilings.tiling import SideStyle

FEW_FITS = 6
"""With no more false fits than this left over, another try may leave none."""

_WIDER = 1.1

_REPAIRS = 6
_REPAIRS_IN_PLACE = 3  # of an edit that may move no junction, which more would seldom save
_ATTEMPTS_A_REPAIR = 200

_MOST_PASSES = 14
"""Of the repair loop, on a whole board that must have every tab."""

_MOST_BARE = 0.5
"""If more than this share of the sides found no room for a tab, the pieces are too small for them."""

_MOST_FAULTY = 0.3
"""If more than this share of the pieces is at fault, mending them one by one is no use."""


@dataclass(frozen=True, eq=False)
class Finished:
    layout: Layout
    faults: Faults  # none that make it unsound
    directions: Ints | None = None  # of the tabs, if they are known


def finish(
    layout: Layout, joints: JointSpec, sides: SideStyle | None, first_attempt: int = 0, known: Faults | None = None
) -> Finished:
    """Draw the joints that `layout` lacks, and mend what `find_faults` objects to. Raises Unmet.

    Without `sides`, no junction moves. Faults that are `known` from before an edit are let be.
    """
    grip = joints.grip if joints.locks else None
    is_large = len(layout.base) > MOST_AUTO_UNIQUE
    needed = layout.key[:0]  # of sides that must try a tab however short they are, since they cannot be recut
    for repair in range(_REPAIRS if sides or known is None else _REPAIRS_IN_PLACE):
        attempt = first_attempt + repair * _ATTEMPTS_A_REPAIR
        wanted, to_grow = layout.treatment == TAB, (layout.treatment == GROWN) & ~layout.drawn
        layout = with_short_sides_bare(layout, joints, np.isin(layout.key, needed))
        connected = connect(layout, joints, attempt, PASSES if joints.may_go_bare else _MOST_PASSES)
        layout = connected.layout
        if np.count_nonzero(wanted & (layout.treatment == BARE)) > _MOST_BARE * wanted.sum() + 2:
            raise Unmet("walls")
        if to_grow.any():
            from jigsaw.cut.joints.grown import with_growth

            layout = with_growth(layout, to_grow, joints, attempt)
        if joints.fits == "unique" and not joints.is_trial:
            layout = distinguish(layout, joints, connected.setbacks, attempt)
        # The quick checks of a large grid need not be repeated, as long as its curves are still the ones checked.
        is_proven = is_large and layout is connected.layout and not joints.may_go_bare
        counts_fits = (joints.fits != "varied" or not is_large) and not joints.is_trial
        faults = find_faults(
            layout.puzzle, joints.limits, fits=counts_fits, grip=grip, proven=connected.proven if is_proven else None
        )
        if joints.fits == "unique" and faults.sound and 0 < unwanted_fits(layout, faults) <= FEW_FITS:
            # The last few often go with other draws, or with a wider margin.
            wider = replace(joints.limits, fit_tolerance=_WIDER * joints.limits.fit_tolerance)
            again = distinguish(
                layout, replace(joints, limits=wider), connected.setbacks, attempt + 100, faults.alike_joints
            )
            fewer = find_faults(again.puzzle, joints.limits, grip=grip)
            if fewer.sound and unwanted_fits(again, fewer) < unwanted_fits(layout, faults):
                layout, faults, is_proven = again, fewer, False
        if faults.sound or (known and faults.is_no_worse_than(known)):
            return Finished(layout, faults, connected.directions if is_proven else None)
        if len(faults.weak_pieces) + len(faults.runts) > _MOST_FAULTY * len(layout.base) + 3:
            break
        unheld = layout.base.cuts_of(marked(len(layout.base), faults.unheld_pieces))
        needed = np.append(needed, layout.key[unheld & (layout.pinned | (sides is None))])
        layout = _mended(layout, faults, joints, sides, repair)
    raise Unmet("walls" if len(faults.weak_pieces) or not len(faults.unheld_pieces) else "locks")


def unwanted_fits(layout: Layout, faults: Faults) -> float:
    """Return the false fits that no trick asked for, or infinity if they were too many to count."""
    # A group of k copies of one joint makes k(k - 1)/2 false fits on purpose.
    copies = np.bincount(layout.copy_of[layout.is_copy] >> 1)
    return np.inf if faults.false_fits is None else faults.false_fits - int((copies * (copies + 1) // 2).sum())


def _mended(layout: Layout, faults: Faults, joints: JointSpec, sides: SideStyle | None, repair: int) -> Layout:
    """At first the joints at fault are drawn again. Later the junctions near them move, and then pieces are recut."""
    base = layout.base
    wanting = base.cuts_of(marked(len(base), np.append(faults.unheld_pieces, faults.runts)))
    cuts = wanting | marked(len(base.ends), faults.weak_cuts)
    treatment = np.where(wanting & (layout.treatment == BARE), layout.usual_treatment, layout.treatment)
    layout = replace(layout, treatment=treatment).undrawn(cuts & (treatment != FIXED))
    if layout.usual_treatment == GROWN:
        # A joint among grown neighbors can hardly move, so its pieces grow again whole.
        return layout.undrawn(base.cuts_of(base.pieces_at(cuts)) & (treatment == GROWN))
    # A grid keeps its rows and columns.
    if not repair or base.grid or sides is None:
        return layout
    from jigsaw.cut.carve.stages import Carver

    removed = np.zeros_like(cuts)
    if repair > 1:
        candidates = np.flatnonzero(cuts & ordinary_joints(base) & ~layout.pinned)
        candidates = candidates[np.argsort(-base.curves.lengths()[candidates], kind="stable")]
        shortest = np.full(len(base), -1)
        shortest[base.positions(candidates)] = candidates[:, None]
        faulty = np.concatenate([faults.weak_pieces, faults.unheld_pieces, faults.runts])
        removed[shortest[faulty][shortest[faulty] >= 0]] = True
    return Carver(sides, joints, repair).recut(layout, cuts, removed) or layout
