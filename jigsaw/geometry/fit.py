"""From a dense polyline to few cubics, smooth except at its corners (after Schneider's least-squares method)."""

import numpy as np

from jigsaw.geometry import ragged
from jigsaw.geometry.curves import lines
from jigsaw.geometry.polylines import angle_between, bends, thinned, way_along
from jigsaw.geometry.ragged import Floats, Ints
from jigsaw.geometry.vectors import dot, length, unit

CORNER = 0.5
"""A polyline that turns more than this at one point, in radians, has a corner there."""

_MOST_SAG = 8 * 3
"""In tolerances: the most that a step's length times its turn may be, for the step to be a chord of a curve.

A curve sags from its chord by an eighth of that product, so this allows three tolerances. More is a polygon's side.
"""

_LONG_STEP = 12
"""A step that is this many times as long as both of its neighbors is a straight side."""

_HANDLES = (0.08, 0.7)
"""The shortest and longest handle, as shares of a span's length. Beyond them a cubic may form a cusp or a loop."""

_REFINEMENTS = 5
_WORTH_REFINING = (0.5, 12)
"""In tolerances. A cubic that strays by less is good enough, and one that strays by more must be divided anyway."""


def fit_cubics(points: Floats, tolerance: float) -> Floats:
    """Return a chain, (n, 4, 2), within about `tolerance` of the polyline. It is closed if the polyline is."""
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
    corner = (turn > CORNER) | (turn * np.minimum(size_before, size_after) > _MOST_SAG * tolerance)
    if not closed:
        corner[[0, -1]] = True
    straight = (size * np.maximum(turn[:-1], turn[1:]) > _MOST_SAG * tolerance) | (corner[:-1] & corner[1:])
    straight |= size > _LONG_STEP * np.maximum(np.roll(size, 1), np.roll(size, -1))
    tangent = unit(before * size_after[:, None] + after * size_before[:, None])
    tangent = np.where(straight[around, None], after, np.where(straight[around - 1, None], before, tangent))
    leaves, arrives = np.where(corner[:, None], after, tangent), np.where(corner[:, None], before, tangent)
    breaks = corner | straight[around] | straight[around - 1]
    breaks[[0, -1]] = True
    knots = np.flatnonzero(breaks)
    starts, stops, is_line = knots[:-1], knots[1:], straight[knots[:-1]]
    curved, firsts = fit_spans(points, leaves, arrives, starts[~is_line], stops[~is_line], tolerance)
    cubics = np.concatenate([curved, lines(points[starts[is_line]], points[stops[is_line]])])
    return cubics[np.argsort(np.append(firsts, starts[is_line]))]


def fit_spans(
    points: Floats, leaves: Floats, arrives: Floats, starts: Ints, stops: Ints, tolerance: float
) -> tuple[Floats, Ints]:
    """Return cubics within about `tolerance` of the points from each start to its stop, and where each begins.

    They come in the order of the points. `leaves` and `arrives` are the unit tangents at each point. A span that one
    cubic cannot follow is divided near its worst point, but within its middle half.
    """
    # The middles of the steps keep a curve from swinging wide between sparse points.
    dense = np.empty((2 * len(points) - 1, 2))
    dense[::2], dense[1::2] = points, (points[1:] + points[:-1]) / 2
    done_cubics, done_starts = [np.empty((0, 4, 2))], [starts[:0]]
    while len(starts):
        steps, out, back = stops - starts, leaves[starts], -arrives[stops]
        index, offsets = ragged.runs(2 * starts, 2 * steps + 1)
        handles, misses = _least_squares(dense[index], offsets, out, back, tolerance)
        first, last = points[starts], points[stops]
        handles = np.where(steps == 1, length(last - first) / 3, handles)[..., None]
        errors = ragged.reduce(np.maximum, misses, offsets)
        good = (errors <= tolerance) | (steps == 1)
        done_cubics.append(np.stack([first, first + handles[0] * out, last + handles[1] * back, last], axis=1)[good])
        done_starts.append(starts[good])
        worst = ragged.reduce(np.maximum, index * (misses == errors.repeat(2 * steps + 1)), offsets) // 2
        margin = np.maximum((steps + 1) // 4, 1)
        middles = worst.clip(starts + margin, stops - margin)[~good]
        starts, stops = np.append(starts[~good], middles), np.append(middles, stops[~good])
    firsts = np.concatenate(done_starts)
    order = np.argsort(firsts)
    return np.concatenate(done_cubics)[order], firsts[order]


def _least_squares(points: Floats, offsets: Ints, out: Floats, back: Floats, tolerance: float) -> tuple[Floats, Floats]:
    """Return the (2, spans) best lengths for handles along `out` and `back`, and each point's distance from its cubic.

    Solving for the lengths alternates with moving each point's parameter to its nearest place on the cubic.
    """
    counts, first, last = np.diff(offsets), offsets[:-1], offsets[1:] - 1

    def total(values: Floats) -> Floats:
        return ragged.reduce(np.add, values, offsets)

    def spread(values: Floats) -> Floats:
        return values.T.repeat(counts, axis=-1).T

    walked = way_along(points)
    way = walked[last] - walked[first]
    t = ((walked - spread(walked[first])) / spread(way))[:, None]
    target = np.asfortranarray(points) - spread(points[first])
    chord, out, back = spread(points[last] - points[first]), spread(out), spread(back)
    for _ in range(_REFINEMENTS):
        s = 1 - t
        u, v, rest = 3 * s * s * t * out, 3 * s * t * t * back, target - t * t * (3 - 2 * t) * chord
        uu, uv, vv, ur, vr = (total(dot(a, b)) for a, b in ((u, u), (u, v), (v, v), (u, rest), (v, rest)))
        handles = np.stack([ur * vv - vr * uv, vr * uu - ur * uv]) / np.maximum(uu * vv - uv * uv, 1e-12)
        handles = handles.clip(_HANDLES[0] * way, _HANDLES[1] * way)
        near, far = spread(handles[0])[:, None], spread(handles[1])[:, None]
        miss = rest - near * u - far * v
        misses = length(miss)
        errors = ragged.reduce(np.maximum, misses, offsets) / tolerance
        is_refined = (errors > _WORTH_REFINING[0]) & (errors < _WORTH_REFINING[1])
        if not is_refined.any():
            break
        speed = 6 * t * s * chord + 3 * s * (1 - 3 * t) * near * out + 3 * t * (2 - 3 * t) * far * back
        slide = spread(is_refined) * dot(miss, speed) / np.maximum(dot(speed, speed), 1e-12)
        t = (t + slide[:, None]).clip(0, 1)
    return handles, misses
