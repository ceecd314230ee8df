"""From chains of points to a few smooth cubics, for all chains at once."""

import numpy as np

from jigsaw.cut.growth.chains import Chains
from jigsaw.geometry import ragged
from jigsaw.geometry.curves import Curves
from jigsaw.geometry.ragged import Floats, Ints
from jigsaw.geometry.vectors import dot, length, unit

_TURN_OF_A_CUBIC = 2.4
"""Radians that a cubic is first asked to follow. Those that then stray are halved."""

_REFINEMENTS = 3
_HANDLES = (0.15, 0.9)
"""The shortest and longest handle, as shares of a cubic's length. Beyond them it may form a cusp or a loop."""


def fit_cubics(chains: Chains, tolerance: float) -> Curves:
    """Cubics that pass within `tolerance` mm of the points, and share their tangent wherever two meet."""
    link, share, offsets = chains.stations(float(chains.lengths.sum() / (chains.counts - 1).sum()) / 2)
    dense = Chains(chains.at(link, share).astype(float), offsets)
    points, (first, last) = dense.points.T, dense.tips.T
    ahead, behind = np.arange(len(points)) + 1, np.arange(len(points)) - 1
    ahead[last], behind[first] = last, first
    tangents = unit(points[ahead] - points[behind])

    starts, stops = _first_spans(dense, length(tangents[ahead] - tangents))
    done_starts, done_cubics = [], []
    while len(starts):
        cubics, error = _fit_spans(points, tangents, starts, stops)
        good = (error <= tolerance) | (stops - starts < 2)
        done_starts.append(starts[good])
        done_cubics.append(cubics[good])
        middles = (starts + stops)[~good] // 2
        starts, stops = np.append(starts[~good], middles), np.append(middles, stops[~good])
    starts = np.concatenate(done_starts)
    order = np.argsort(starts)
    return Curves(np.concatenate(done_cubics)[order], np.searchsorted(starts[order], offsets))


def _first_spans(chains: Chains, turns: Floats) -> tuple[Ints, Ints]:
    """The first and last points of spans that divide each chain's turning evenly."""
    total = ragged.reduce(np.add, turns, chains.offsets) + 1e-9
    turned = np.cumsum(turns) - turns
    turned -= turned[chains.offsets[:-1]].repeat(chains.counts)
    spans = np.ceil(total / _TURN_OF_A_CUBIC)
    span = np.floor(turned * (spans / total).repeat(chains.counts))
    is_knot = np.diff(span, prepend=0) != 0
    is_knot[chains.tips[:, 1] - 1] = False
    is_knot[chains.tips] = True
    knots = np.flatnonzero(is_knot)
    within_chain = chains.links[knots[:-1]] > 0
    return knots[:-1][within_chain], knots[1:][within_chain]


def _fit_spans(points: Floats, tangents: Floats, starts: Ints, stops: Ints) -> tuple[Floats, Floats]:
    """The best cubic with the given end tangents for each span, and how far it strays from the span's points.

    Least squares for the two handle lengths alternates with moving each point's parameter to its nearest place.
    """
    counts = stops - starts + 1
    index, offsets = ragged.runs(starts, counts)

    def total(values: Floats) -> Floats:
        return ragged.reduce(np.add, values, offsets)

    def spread(values: Floats) -> Floats:
        return values.T.repeat(counts, axis=-1).T

    origin, leaving, arriving = points[starts], tangents[starts], tangents[stops]
    target = np.asfortranarray(points[index]) - spread(origin)
    chord, out, back = spread(points[stops] - origin), spread(leaving), spread(-arriving)
    way = length(points[starts + 1] - origin) * (counts - 1)
    t = (ragged.ranks(offsets) / spread(counts - 1.0))[:, None]
    # A slight pull toward handles a third of the way long settles spans with too few points to decide.
    pull = 1e-4
    for _ in range(_REFINEMENTS + 1):
        u = 1 - t
        a, b, rest = 3 * u * u * t * out, 3 * u * t * t * back, target - t * t * (3 - 2 * t) * chord
        aa, ab, bb = total(dot(a, a)) + pull, total(dot(a, b)), total(dot(b, b)) + pull
        ar, br = total(dot(a, rest)) + pull * way / 3, total(dot(b, rest)) + pull * way / 3
        handles = np.stack([ar * bb - br * ab, br * aa - ar * ab]) / (aa * bb - ab * ab)
        near, far = handles.clip(_HANDLES[0] * way, _HANDLES[1] * way)[:, :, None]
        miss = rest - spread(near) * a - spread(far) * b
        speed = 6 * t * u * chord + 3 * u * (1 - 3 * t) * spread(near) * out + 3 * t * (2 - 3 * t) * spread(far) * back
        slide = (dot(miss, speed) / (dot(speed, speed) + 1e-12))[:, None]
        t = (t + slide).clip(0, 1)
    cubics = np.stack([origin, origin + near * leaving, points[stops] - far * arriving, points[stops]], axis=1)
    return cubics, ragged.reduce(np.maximum, length(miss - slide * speed), offsets)
