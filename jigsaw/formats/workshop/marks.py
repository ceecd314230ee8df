"""Marks that line a print up with its cut."""

import numpy as np

from jigsaw.arrange.placing import Size
from jigsaw.geometry.curves import Curves, lines
from jigsaw.geometry.ragged import Floats

MARGIN = 5.0
"""Kept free of pieces around a sheet. The marks lie within it."""

_ARM = 1.75


def crosses(centers: Floats, arm: float = _ARM) -> Curves:
    arms = np.eye(2) * arm
    return segments(centers[:, None] - arms, centers[:, None] + arms)


def segments(starts: Floats, stops: Floats) -> Curves:
    return Curves.regular(lines(starts, stops).reshape(-1, 1, 4, 2))


def registration_marks(size: Size) -> Curves:
    """A cross in every corner but the bottom right, so that a print fits only one way round."""
    near, (right, bottom) = MARGIN - _ARM, np.subtract(size, MARGIN - _ARM)
    return crosses(np.array([(near, bottom), (near, near), (right, near)]))
