"""Points and parts of single cubics, (..., 4, 2), by their parameter."""

import numpy as np

from jigsaw.geometry.curves import split
from jigsaw.geometry.ragged import Floats
from jigsaw.geometry.vectors import length


def part_between(cubics: Floats, start: Floats, stop: Floats) -> Floats:
    return split(split(cubics, stop)[0], start / np.maximum(stop, 1e-12))[1]


def point_at(cubics: Floats, t: Floats | float) -> Floats:
    return split(cubics, t)[1][..., 0, :]


def nearest_parameter(cubics: Floats, points: Floats) -> Floats:
    """Where each cubic comes nearest its point, by ever finer sampling."""
    best, span = np.full(len(cubics), 0.5), 0.5
    p0, p1, p2, p3 = (cubics - points[:, None]).transpose(1, 0, 2)[:, :, None]
    for samples in (33, *[9] * 8):
        t = np.clip(best[:, None] + span * np.linspace(-1, 1, samples), 0, 1)[..., None]
        u = 1 - t
        nearest = length(u * u * (u * p0 + 3 * t * p1) + t * t * (3 * u * p2 + t * p3)).argmin(axis=1)
        best, span = t[np.arange(len(t)), nearest, 0], 2 * span / (samples - 1)
    return best
