"""From chains of points to a few smooth cubics, for all chains at once."""

import numpy as np

from jigsaw.cut.growth.chains import Chains
from jigsaw.geometry import ragged
from jigsaw.geometry.curves import Curves
from jigsaw.geometry.fit import fit_spans
from jigsaw.geometry.ragged import Floats, Ints
from jigsaw.geometry.vectors import length, unit

_TURN_OF_A_CUBIC = 2.4
"""Radians that a cubic is first asked to follow. Those that then stray are divided."""


def smooth_curves(chains: Chains, tolerance: float) -> Curves:
    """Return cubics that pass within `tolerance` mm of the points, and share their tangent wherever two meet."""
    link, share, offsets = chains.stations(float(chains.lengths.sum() / (chains.counts - 1).sum()) / 2)
    dense = Chains(chains.at(link, share).astype(float), offsets)
    points, (first, last) = dense.points.T, dense.tips.T
    ahead, behind = np.arange(len(points)) + 1, np.arange(len(points)) - 1
    ahead[last], behind[first] = last, first
    tangents = unit(points[ahead] - points[behind])

    starts, stops = _first_spans(dense, length(tangents[ahead] - tangents))
    cubics, firsts = fit_spans(points, tangents, tangents, starts, stops, tolerance)
    return Curves(cubics, np.searchsorted(firsts, offsets))


def _first_spans(chains: Chains, turns: Floats) -> tuple[Ints, Ints]:
    """Return the first and last points of spans that divide each chain's turning evenly."""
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
