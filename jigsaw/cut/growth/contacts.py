"""Which points repel each other, and out to what distance."""

from dataclasses import dataclass

import numpy as np

from jigsaw.cut.growth.chains import Chains
from jigsaw.geometry import ragged
from jigsaw.geometry.nearby import close_pairs
from jigsaw.geometry.ragged import Floats, Ints

_MARGIN = 1.3
"""Pairs are listed out to this many times the reach, because points move before the list is made again."""

_U_TURN = 1.5
"""The way round the tightest turn, in reaches. Points that are nearer along their cut do not repel."""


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
    for first, second in close_pairs(chains.points.T, _MARGIN * reach):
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
