"""The course of growth: a few broad limbs first, on which lobes then bud at a finer scale.

The *reach* is the distance within which cuts repel each other, so it is about the width of a neck.
A *push* is the compression of a cut, in the units of `motion.Conditions`.
"""

import numpy as np

from jigsaw.cut.growth.chains import Chains
from jigsaw.cut.growth.motion import Conditions, Motion
from jigsaw.cut.growth.site import GrowthSite
from jigsaw.geometry.ragged import Floats
from jigsaw.geometry.vectors import length
from jigsaw.verify.locks import holds

_WIDTHS_IN_REACH = 1.25
"""Repulsion yields a little, so the reach is this much more than the narrowest wall allowed."""

# Each pair is the value at growth 0 and at growth 1.
_LOBE_REACH = (0.135, 0.065)  # in cells
_LIMB_REACH = (0.135, 0.175)  # in cells
_BODY_RADIUS = (0.28, 0.12)  # in cells
_FILL = (0.55, 0.9)  # the share of a piece that should lie within half a reach of its outline

_LIMB_ROUNDS, _NARROWING_ROUNDS, _LOBE_ROUNDS = 18, 3, 21
_LIMB_PUSH, _LOBE_PUSH = 0.05, 0.014
_LIMB_CURL = 0.4
"""Limbs curl less than lobes, so that they run on into the neighboring piece."""

_PUSH_FOR_FILL = 0.12
"""The extra push for each share of fill that is lacking. It brings lobes into corners and along the border."""

_FILL_PUSH_LIMITS = (-0.02, 0.025)
_GREATEST_PUSH = 0.075
"""More would press necks thinner than the wall."""

_LOCK_CHECKS = range(12, 40, 4)
"""The rounds in which loose joints are found, and given more push."""

_LOOSE_PUSH = 0.012
_GREATEST_LOOSE_PUSH = 0.04
_EASING = 0.3
"""The share of `_LOOSE_PUSH` that a joint gives back at each check that it passes."""

_GRIP_MARGIN = 0.15
"""In reaches. A joint that barely locks may come loose again as its neighbors grow."""

_SHAKES = 2
_SHAKE = 0.08
"""In reaches: enough to decide the folds, and too little to make cuts cross."""

_EVENING = 0.1
"""The share of its area by which a piece may grow or shrink toward the usual size."""

_FOLDED = 1.3
"""A cut that is this many times as long as its chord has grown before."""

_UNFOLDING_PULL = 0.15
_UNFOLDING_ROUNDS = 30


def develop(site: GrowthSite, *, cell: float, growth: float, width: float, grip: float, seed: int) -> Chains:
    """The site's cuts, fully grown. The arguments are those of `grow`."""
    lobe_reach = max(_WIDTHS_IN_REACH * width, cell * _blend(*_LOBE_REACH, growth))
    limb_reach = max(lobe_reach, cell * _blend(*_LIMB_REACH, growth))
    body, fill = cell * _blend(*_BODY_RADIUS, growth), _blend(*_FILL, growth)
    motion = Motion(site, lobe_reach, np.clip(cell * cell, (1 - _EVENING) * site.areas, (1 + _EVENING) * site.areas))
    _unfold(motion, lobe_reach, body)

    loose_push: Floats = np.zeros(len(site.keys))
    for number in range(_LIMB_ROUNDS + _NARROWING_ROUNDS + _LOBE_ROUNDS):
        narrowed = min(max((number - _LIMB_ROUNDS) / _NARROWING_ROUNDS, 0), 1)
        reach = _blend(limb_reach, lobe_reach, narrowed)
        if number in _LOCK_CHECKS:
            locked = holds(motion.chains.as_polylines(), np.arange(len(site.keys)), grip + _GRIP_MARGIN * reach)
            loose_push = (loose_push + _LOOSE_PUSH * np.where(locked, -_EASING, 1)).clip(0, _GREATEST_LOOSE_PUSH)
        push = _blend(_LIMB_PUSH, _LOBE_PUSH, narrowed) + _fill_push(motion, reach, fill) + loose_push
        # A short cut has no room for a lobe between steered ends, but it can lock as a hook.
        steered = (1 - 2 * loose_push / _GREATEST_LOOSE_PUSH).clip(0, 1)
        curl = _blend(_LIMB_CURL, 1, narrowed)
        motion.advance(Conditions(reach, push.clip(0, _GREATEST_PUSH), body, steered, curl))
        if number < _SHAKES:
            motion.shake(seed, number, _SHAKE * reach)
    return motion.chains


def _unfold(motion: Motion, reach: float, body: float) -> None:
    """Pull cuts that have grown before as taut as their surroundings let them, so that they can grow another way."""
    chords = length(motion.site.curves.stops - motion.site.curves.starts)
    for _ in range(_UNFOLDING_ROUNDS):
        folded = motion.chains.lengths > _FOLDED * chords
        if not folded.any():
            break
        pull = np.where(folded, -_UNFOLDING_PULL, 0)
        motion.advance(Conditions(reach, pull, body, steered=np.ones(len(chords)), curl=0, junctions_move=False))


def _fill_push(motion: Motion, reach: float, wanted: float) -> Floats:
    """For each cut, more push if a piece beside it still has open room, and less if both are crowded."""
    site, lengths = motion.site, motion.chains.lengths
    fill = (site.piece_totals(lengths, lengths) + site.fixed_lengths) * reach / 2 / site.areas
    return np.asarray(_PUSH_FOR_FILL * (wanted - fill[site.sides].min(axis=1))).clip(*_FILL_PUSH_LIMITS)


def _blend(start: float, stop: float, share: float) -> float:
    return start + share * (stop - start)
