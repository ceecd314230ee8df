"""Which points repel each other, and out to what distance."""

from dataclasses import dataclass

import numpy as np

from jigsaw.cut.growth.chains import Chains
from jigsaw.geometry import ragged
from jigsaw.geometry.ragged import Floats, Ints

_MARGIN = 1.3
"""Pairs are listed out to this many times the reach, because points move before the list is made again."""

_U_TURN = 1.5
"""The way round the tightest turn, in reaches. Points that are nearer along their cut do not repel."""

_POINTS_AT_ONCE = 1 << 12
"""So few that the arrays of their pairs stay in the processor's cache."""


@dataclass(frozen=True, eq=False)
class Contacts:
    """A batch of pairs of points, each of which repel while they are nearer than their reach."""

    first: Ints
    second: Ints
    squared_reach: Floats


def find_contacts(chains: Chains, ends: Ints, moving: int, reach: float) -> list[Contacts]:
    """The pairs that may soon be within `reach`. Only the first `moving` points move; `ends` are the chains' nodes.

    Cuts that meet at a node have to come close there. They repel only as far as opens them to 120 degrees.
    """
    chain = ragged.owners(chains.offsets)
    from_start = ragged.ranks(chains.offsets).astype(np.float32) * chains.spread(chains.lengths / (chains.counts - 1))
    from_stop = chains.spread(chains.lengths) - from_start
    near_node = np.minimum(from_start, from_stop) < reach
    batches = []
    for first, second in _near_pairs(chains.points, _MARGIN * reach):
        apart = (chain[first] != chain[second]) | (np.abs(from_start[first] - from_start[second]) > _U_TURN * reach)
        kept = np.flatnonzero(apart & (np.minimum(first, second) < moving))
        first, second = first[kept], second[kept]
        squared = np.full(len(first), reach * reach, dtype=np.float32)
        some = np.flatnonzero(near_node[first] & near_node[second])
        a, b = first[some], second[some]
        shared = ends.T[:, None, chain[a]] == ends.T[None, :, chain[b]]
        one, other = np.stack([from_start[a], from_stop[a]])[:, None], np.stack([from_start[b], from_stop[b]])
        legs = one * one + other * other + one * other
        squared[some] = np.where(shared, legs, np.inf).min(axis=(0, 1), initial=reach * reach)
        batches.append(Contacts(first, second, squared))
    return batches


def _near_pairs(points: Floats, radius: float) -> list[tuple[Ints, Ints]]:
    """Batches that hold every pair of points within `radius` once.

    Points are sorted into rows `radius` high, and by x within a row. The partners of a point are then two runs:
    those just after it in its own row, and those below it in the next.
    """
    x, y = points - points.min(axis=1, keepdims=True)
    row_length = float(x.max()) + 2 * radius
    place = np.floor(y / radius).astype(float) * row_length + x
    order = np.argsort(place, kind="stable")
    place, x, y = place[order], x[order], y[order]
    starts = np.stack([np.arange(1, len(x) + 1), np.searchsorted(place, place + (row_length - radius))], axis=1)
    stops = np.stack([np.searchsorted(place, place + ahead) for ahead in (radius, row_length + radius)], axis=1)
    counts = stops - starts
    batches: list[tuple[Ints, Ints]] = []
    for start in range(0, len(x), _POINTS_AT_ONCE):
        part = slice(start, start + _POINTS_AT_ONCE)
        second, offsets = ragged.runs(starts[part].ravel(), counts[part].ravel())
        partners = np.diff(offsets[::2])
        dx, dy = x[part].repeat(partners) - x[second], y[part].repeat(partners) - y[second]
        near = np.flatnonzero(dx * dx + dy * dy < radius * radius)
        batches.append((order[part].repeat(partners)[near], order[second[near]]))
    return batches
