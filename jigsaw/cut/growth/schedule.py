"""The course of growth: a few large folds first, which then branch into lobes as the scale shrinks."""

import numpy as np

from jigsaw.cut.growth.chains import Chains
from jigsaw.cut.growth.motion import Conditions, Motion
from jigsaw.cut.growth.site import Site
from jigsaw.verify.locks import holds

_ROUNDS = 44
_WIDTHS_IN_REACH = 1.25
_REACH = (0.125, 0.06)
_BODY = (0.28, 0.12)
_FILL = (0.55, 0.88)
_COARSE = 0.13
_TIMES = (0.0, 0.35, 0.6, 0.88, 1.0)
_SCALE = (1, 1, 0, 0, 0)
_PUSH = (0.04, 0.04, 0.02, 0.02, 0.015)
_CURL = (1, 1, 1.0, 1.0, 1.0)
_SHAKE = 0.08
_GAIN = 0.12
_BOOST = 0.012


def develop(site: Site, *, cell: float, growth: float, width: float, grip: float, seed: int) -> Chains:
    """The site's cuts, fully grown."""
    final = max(_WIDTHS_IN_REACH * width, cell * _between(_REACH, growth))
    first = max(final, _COARSE * cell)
    motion = Motion(site, final)
    boost = np.zeros(len(site.keys))
    for number in range(_ROUNDS):
        scale, push, curl = (float(np.interp(number / _ROUNDS, _TIMES, row)) for row in (_SCALE, _PUSH, _CURL))
        reach = _between((final, first), scale)
        lengths = motion.chains.lengths
        fill = (site.piece_totals(lengths, lengths) + site.fixed_lengths) * reach / 2 / site.areas
        lack = _between(_FILL, growth) - fill[site.sides].min(axis=1)
        if number >= 12 and number % 4 == 0:
            ok = holds(motion.chains.as_polylines(), np.arange(len(lengths)), grip + 0.15 * reach)
            boost = (boost + np.where(ok, -0.3, 1) * _BOOST).clip(0, 0.04)
        motion.advance(
            Conditions(
                reach,
                (push + (_GAIN * lack).clip(-0.02, 0.025) + boost).clip(0, 0.075),
                cell * _between(_BODY, growth),
                (1 - boost / 0.02).clip(0, 1),
                curl,
            )
        )
        if number < 2:
            motion.shake(seed, number, _SHAKE * reach)
    return motion.chains


def _between(limits: tuple[float, float], share: float) -> float:
    return limits[0] + share * (limits[1] - limits[0])
