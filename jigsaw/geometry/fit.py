"""From a dense polyline to few cubics, smooth except at its corners (after Schneider's least-squares method)."""

import itertools

import numpy as np

from jigsaw.geometry.curves import lines
from jigsaw.geometry.polylines import angle_between, bends, thinned, way_along
from jigsaw.geometry.ragged import Floats
from jigsaw.geometry.vectors import dot, length, unit

CORNER = 0.5
"""A polyline that turns more than this at one point, in radians, has a corner there."""

_REFINEMENTS = 5


def fit_cubics(points: Floats, tolerance: float) -> Floats:
    """A chain, (n, 4, 2), within about `tolerance` of the polyline. It is closed if the polyline is."""
    closed = bool((points[0] == points[-1]).all())
    points = thinned(points, tolerance)
    if closed:
        start = int(np.argmax(np.abs(bends(points[:-1])).round(3)))
        points = np.concatenate([points[start:-1], points[: start + 1]])
    steps = np.diff(points, axis=0)
    size, heading = length(steps), unit(steps)
    around = np.arange(len(points)) % len(steps)
    before, after = heading[around - 1], heading[around]
    size_before, size_after = size[around - 1], size[around]
    turn = np.abs(angle_between(before, after))
    # A curve drawn as chords sags from each by an eighth of its length times the turn; a polygon sags more.
    corner = (turn > CORNER) | (turn * np.minimum(size_before, size_after) > 24 * tolerance)
    if not closed:
        corner[[0, -1]] = True
    straight = (size * np.maximum(turn[:-1], turn[1:]) > 24 * tolerance) | (corner[:-1] & corner[1:])
    straight |= size > 12 * np.maximum(np.roll(size, 1), np.roll(size, -1))
    tangent = unit(before * size_after[:, None] + after * size_before[:, None])
    tangent = np.where(straight[around, None], after, np.where(straight[around - 1, None], before, tangent))
    leaves, arrives = np.where(corner[:, None], after, tangent), np.where(corner[:, None], before, tangent)
    breaks = corner | straight[around] | straight[around - 1]
    breaks[[0, -1]] = True
    cubics = []
    for first, last in itertools.pairwise(np.flatnonzero(breaks).tolist()):
        if straight[first]:
            cubics.append(lines(points[first], points[last]))
        else:
            run = slice(first, last + 1)
            cubics += _fit_run(points[run], leaves[run], arrives[run], tolerance)
    return np.array(cubics)


def _fit_run(points: Floats, leaves: Floats, arrives: Floats, tolerance: float) -> list[Floats]:
    if len(points) == 2:
        third = length(points[1] - points[0]) / 3
        return [np.stack([points[0], points[0] + third * leaves[0], points[1] - third * arrives[1], points[1]])]
    # The middles of the segments keep a curve from swinging wide between sparse points.
    dense = np.empty((2 * len(points) - 1, 2))
    dense[::2], dense[1::2] = points, (points[1:] + points[:-1]) / 2
    cubic, error = _least_squares(dense, leaves[0], arrives[-1], tolerance)
    if error.max() <= tolerance:
        return [cubic]
    margin = max(len(points) // 4, 1)
    middle = int(np.clip(error.argmax() // 2, margin, len(points) - 1 - margin))
    halves = (slice(0, middle + 1), slice(middle, None))
    return [cubic for half in halves for cubic in _fit_run(points[half], leaves[half], arrives[half], tolerance)]


def _least_squares(points: Floats, out: Floats, back: Floats, tolerance: float) -> tuple[Floats, Floats]:
    """The best cubic with these end tangents, and each point's distance from it."""
    walked = way_along(points)
    t, start, stop = (walked / walked[-1])[:, None], points[0], points[-1]
    for _ in range(_REFINEMENTS):
        s = 1 - t
        near, far = 3 * s * s * t, 3 * s * t * t
        rest = points - (s**3 + near) * start - (t**3 + far) * stop
        u, v = near * out, -far * back
        uu, uv, vv, ur, vr = (float(np.vdot(a, b)) for a, b in ((u, u), (u, v), (v, v), (u, rest), (v, rest)))
        determinant = uu * vv - uv * uv
        a, b = (
            min(max(handle / max(determinant, 1e-12), 0.08 * walked[-1]), 0.7 * walked[-1])
            for handle in (ur * vv - vr * uv, vr * uu - ur * uv)
        )
        cubic = np.array([start, start + a * out, stop - b * back, stop])
        miss = rest - a * u - b * v
        error = length(miss)
        if not tolerance / 2 < error.max() < 12 * tolerance:
            break
        first, second, third = 3 * (cubic[1:] - cubic[:-1])
        speed = s * s * first + 2 * s * t * second + t * t * third
        t = (t + (dot(miss, speed) / np.maximum(dot(speed, speed), 1e-12))[:, None]).clip(0, 1)
    return cubic, error
