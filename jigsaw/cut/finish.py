"""From a layout to a proven puzzle: draw its joints, find the faults, and hand each back to be mended."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from jigsaw.cut.effort import FULL, Effort
from jigsaw.cut.joints.connect import PASSES, connect, with_short_sides_bare
from jigsaw.cut.joints.spec import JointSpec
from jigsaw.cut.joints.unique import distinguish
from jigsaw.cut.layout import BARE, FIXED, GROWN, TAB, Layout, cuts_between, ordinary_joints, same_cuts
from jigsaw.cut.moving import settled_cuts
from jigsaw.cut.plan import MOST_AUTO_UNIQUE
from jigsaw.errors import Unmet
from jigsaw.geometry import ragged
from jigsaw.geometry.ragged import Ints, marked
from jigsaw.verify.faults import Faults, find_faults

if TYPE_CHECKING:
    from jigsaw.cut.tilings.tiling import SideStyle

FEW_FITS = 6
"""With no more false fits than this left over, another try may leave none."""

_LAST_MARGINS = (1.0, 1.05, 1.12)  # factors on the fit tolerance, for further tries at the last few false fits
_OTHER_DRAWS = 64  # attempts further on

_FAIR_SAMPLE = 30
"""In pieces. If a board of at least this many fails widely, another layout of it would fail too."""

_FIRST_MERGE = 2  # the repair from which a piece at fault may join a neighbor, where pieces have no one size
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
    layout: Layout,
    joints: JointSpec,
    sides: SideStyle | None,
    effort: Effort = FULL,
    first_attempt: int = 0,
    known: Faults | None = None,
) -> Finished:
    """Draw the joints that `layout` lacks, and mend what `find_faults` objects to. Raises Unmet.

    Without `sides`, no junction moves. Faults that are `known` from before an edit are let be.
    """
    grip = joints.rules.gap if joints.locks else None
    is_large = len(layout.base) > MOST_AUTO_UNIQUE
    is_fair_sample = len(layout.base) >= _FAIR_SAMPLE
    needed = layout.key[:0]  # of sides that must try a tab however short they are, since they cannot be recut
    for repair in range(effort.repairs):
        attempt = first_attempt + repair * _ATTEMPTS_A_REPAIR
        wanted, to_grow = layout.treatment == TAB, (layout.treatment == GROWN) & ~layout.drawn
        layout = with_short_sides_bare(layout, joints, np.isin(layout.key, needed))
        connected = connect(layout, joints, attempt, PASSES if joints.may_go_bare else _MOST_PASSES)
        layout = connected.layout
        if np.count_nonzero(wanted & (layout.treatment == BARE)) > _MOST_BARE * wanted.sum() + 2:
            raise Unmet("walls", is_final=is_fair_sample)
        if to_grow.any():
            from jigsaw.cut.joints.grown import with_growth

            layout = with_growth(layout, to_grow, joints, attempt)
        # The quick checks of a large grid need not be repeated, as long as its curves are still the ones checked.
        is_proven = is_large and layout is connected.layout and not joints.may_go_bare
        counts_fits = effort.minds_fits and (joints.fits == "identical" or (joints.fits == "varied" and not is_large))
        faults = find_faults(
            layout.puzzle, joints.rules, fits=counts_fits, grip=grip, proven=connected.proven if is_proven else None
        )
        if faults.sound or (known and faults.is_no_worse_than(known)):
            if joints.fits == "unique" and effort.minds_fits:
                return _with_fewest_fits(Finished(layout, faults), joints, connected.setbacks, attempt)
            return Finished(layout, faults, connected.directions if is_proven else None)
        if len(faults.weak_pieces) + len(faults.runts) > _MOST_FAULTY * len(layout.base) + 3:
            raise Unmet("walls", is_final=is_fair_sample)
        unheld = layout.base.cuts_of(marked(len(layout.base), faults.unheld_pieces))
        needed = np.append(needed, layout.key[unheld & (layout.pinned | (sides is None))])
        layout = _mended(layout, faults, joints, sides, repair)
    raise Unmet("walls" if len(faults.weak_pieces) or not len(faults.unheld_pieces) else "locks")


def _with_fewest_fits(sound: Finished, joints: JointSpec, setbacks: Ints, attempt: int) -> Finished:
    """Return a sound puzzle with as few false fits as can be found, and with them counted."""

    def judged(layout: Layout) -> Finished:
        """A new joint may pass the quick check and fail the full one. Its pieces then get their old joints back."""
        old, restored = sound.layout.puzzle, np.zeros(len(layout.key), dtype=bool)
        while True:
            faults = find_faults(layout.puzzle, joints.rules, grip=joints.rules.gap if joints.locks else None)
            if faults.is_no_worse_than(sound.faults) or restored.all():
                return Finished(layout, faults)
            at_fault = layout.with_copies(old.cuts_of(marked(len(old), faults.faulty_pieces))) & ~restored
            restored |= at_fault if at_fault.any() else True
            cuts = np.flatnonzero(restored)
            layout = replace(layout, puzzle=layout.puzzle.with_cuts(cuts, old.curves.take(cuts)))

    best = judged(distinguish(sound.layout, joints, setbacks, attempt))
    # The last few often go with other draws, or with a wider margin.
    for number, margin in enumerate(_LAST_MARGINS, 1):
        if not 0 < (left := unwanted_fits(best.layout, best.faults)) <= FEW_FITS:
            break
        wider = replace(joints, rules=replace(joints.rules, fit_tolerance=margin * joints.rules.fit_tolerance))
        draws, alike = attempt + number * _OTHER_DRAWS, best.faults.alike_joints
        again = judged(distinguish(best.layout, wider, setbacks, draws, alike))
        if unwanted_fits(again.layout, again.faults) < left:
            best = again
    return best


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
    faulty = faults.faulty_pieces
    if repair >= _FIRST_MERGE and sides and not sides.even:
        # A piece that has no cut to move is given up first.
        given_up = faulty[(repair > _FIRST_MERGE) | ~base.pieces_at(~settled_cuts(layout))[faulty]]
        if len(given_up):
            return _with_merged(layout, given_up, faults.weak_cuts)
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
        removed[shortest[faulty][shortest[faulty] >= 0]] = True
    return Carver(sides, joints, repair).recut(layout, cuts, removed) or layout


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
