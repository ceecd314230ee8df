"""The course of growth: a few large folds first, which then branch into lobes as the scale shrinks."""

import numpy as np

from jigsaw.cut.growth.chains import Chains
from jigsaw.cut.growth.motion import Conditions, Motion
from jigsaw.cut.growth.site import Site

_ROUNDS = 36
_WIDTHS_IN_REACH = 1.25
_REACH = (0.14, 0.06)
_BODY = (0.3, 0.12)
_TIMES = (0.0, 0.3, 0.6, 0.85, 1.0)
_SCALE = (1.5, 1.5, 1.0, 1.0, 1.0)
_PUSH = (0.05, 0.05, 0.025, 0.025, 0.02)
_CURL = (0.6, 0.6, 1.0, 1.0, 1.0)
_SHAKE = 0.08


def develop(site: Site, *, cell: float, growth: float, width: float, grip: float, seed: int) -> Chains:
    """The site's cuts, fully grown."""
    reach = max(_WIDTHS_IN_REACH * width, cell * _between(_REACH, growth))
    motion = Motion(site, reach)
    for number in range(_ROUNDS):
        scale, push, curl = (float(np.interp(number / _ROUNDS, _TIMES, row)) for row in (_SCALE, _PUSH, _CURL))
        motion.advance(Conditions(reach * scale, np.full(len(site.keys), push), cell * _between(_BODY, growth), curl))
        if number < 2:
            motion.shake(seed, number, _SHAKE * reach * scale)
    return motion.chains


def _between(limits: tuple[float, float], share: float) -> float:
    return limits[0] + share * (limits[1] - limits[0])
