"""Strands joined into cuts, from junction to junction, and the mending of ends that miss their junction."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from jigsaw.geometry import ragged
from jigsaw.geometry.cubics import point_at
from jigsaw.geometry.curves import Curves
from jigsaw.geometry.graphs import components
from jigsaw.geometry.ragged import Bools, Floats, Ints
from jigsaw.inputs.rebuild.strands import Strands, feet, near, noded, welded


@dataclass(frozen=True, eq=False)
class Chains:
    curves: Curves
    ends: Ints  # (E, 2) vertices
    strand: Ints  # that each of the curves' cubics is

    def strands_of(self, chosen: Bools) -> Bools:
        result = np.zeros(len(self.strand), dtype=bool)
        result[self.strand] = np.repeat(chosen, self.curves.counts)
        return result


def chained(strands: Strands, stops: Bools | None = None) -> Chains:
    """Chains run through every vertex that joins two strands, unless it is among the `stops`."""
    tail = strands.graph[1].ravel()
    through = strands.degrees == 2 if stops is None else (strands.degrees == 2) & ~stops
    pairs = np.argsort(tail, kind="stable")
    pairs = pairs[through[tail[pairs]]].reshape(-1, 2)
    onward = np.full(len(tail), -1)
    onward[pairs ^ 1] = pairs[:, ::-1]
    after, seen = onward.tolist(), bytearray(len(strands))
    walked: list[int] = []
    offsets = [0]
    # What is left after the open chains are closed loops.
    for dart in [*np.flatnonzero(~through[tail]).tolist(), *range(0, len(tail), 2)]:
        if not seen[dart >> 1]:
            while dart >= 0 and not seen[dart >> 1]:
                seen[dart >> 1] = True
                walked.append(dart)
                dart = after[dart]
            offsets.append(len(walked))
    darts, bounds = np.array(walked, dtype=np.int64), np.array(offsets)
    curves = Curves(strands.curves.along(darts).cubics, bounds)
    return Chains(curves, np.stack([tail[darts[bounds[:-1]]], tail[darts[bounds[1:] - 1] ^ 1]], axis=1), darts >> 1)


def joined(drawn: Strands, tolerance: float, reach: float) -> tuple[Strands, Strands, int]:
    """A network whose strands meet only at their ends, the repeats taken out of it, and how many ends were mended.

    Lines within `tolerance` are one line. Ends within `reach` of where they should be are put there.
    """
    strands = drawn
    if _tips(drawn):
        # The ends of a short line are left for later: it may be one step of a curve.
        chains, takes_part = chained(drawn), drawn.degrees > 2
        takes_part[chains.ends[chains.curves.lengths() > 3 * reach]] = True
        strands = welded(drawn, reach, only=takes_part & (drawn.degrees != 2))
    gathered, strands = strands, welded(strands, tolerance)
    if not len(strands):
        return strands, strands, 0
    strands = welded(strands, reach, only=strands.degrees != 2)
    tips = drawn.graph[0][drawn.degrees == 1]
    missed = len(tips) - len(ragged.distinct(near(tips, gathered.graph[0], tolerance)[0]))
    if not len(strands):
        return strands, strands, missed
    strands, repeats = noded(strands, tolerance)
    if before := _tips(strands):
        chains = chained(strands)
        stubs = (np.count_nonzero(strands.degrees[chains.ends] == 1, axis=1) == 1) & (chains.curves.lengths() <= reach)
        trimmed = strands = strands.take(~chains.strands_of(stubs))
        if _tips(strands):
            strands = _onto_lines(strands, reach)
        if strands is not trimmed and len(strands):
            strands = noded(strands, tolerance)[0]
        missed += before - _tips(strands)
    return _contracted(strands, drawn, reach) if len(strands) else strands, repeats, missed


def _tips(strands: Strands) -> int:
    return int(np.count_nonzero(strands.degrees == 1))


def _onto_lines(strands: Strands, reach: float) -> Strands:
    vertices = strands.graph[0]
    tips = np.flatnonzero(strands.degrees == 1)
    if not len(tips):
        return strands
    tip, strand, t, gap = feet(strands, vertices[tips], reach, 0)
    # An end is always near the last stretch of its own line.
    chains = chained(strands)
    chain, along, at_tip = (np.empty(size, dtype=np.int64) for size in (len(strands), len(strands), len(vertices)))
    chain[chains.strand], along[chains.strand] = ragged.owners(chains.curves.offsets), np.arange(len(strands))
    at_tip[strands.graph[1]] = np.arange(len(strands))[:, None]
    own, walked = at_tip[tips[tip]], np.append(0, np.cumsum(chains.curves.cubic_lengths()))
    low, high = np.minimum(along[own], along[strand]), np.maximum(along[own], along[strand])
    other = np.flatnonzero((chain[own] != chain[strand]) | (walked[high + 1] - walked[low] > 8 * gap))
    other = other[np.argsort(gap[other], kind="stable")]
    best = other[np.unique(tip[other], return_index=True)[1]]
    if not len(best):
        return strands
    landing = point_at(strands.cubics[strand[best]], t[best])
    split = strands.split(strand[best], t[best], landing)
    places = split.graph[0].copy()
    which, vertex = near(vertices[tips[tip[best]]], places, 0)
    places[vertex] = landing[which]
    return split.moved(places, reach)


def _contracted(strands: Strands, drawn: Strands, reach: float) -> Strands:
    """Ends that miss each other leave a knot of tiny cuts, which becomes one junction."""
    loose = drawn.graph[0][drawn.degrees == 1]
    if not len(loose):
        return strands
    chains, vertices = chained(strands), strands.graph[0]
    tiny = np.flatnonzero((chains.curves.lengths() <= reach) & (strands.degrees[chains.ends] > 2).all(axis=1))
    knotted = np.zeros(len(chains.ends), dtype=bool)
    knotted[tiny[near(vertices[chains.ends[tiny, 0]], loose, 1.5 * reach)[0]]] = True
    if not knotted.any():
        return strands
    rest = strands.take(~chains.strands_of(knotted))
    places = rest.graph[0].copy()
    group = components(len(vertices), chains.ends[knotted])
    changed = np.flatnonzero(group != np.arange(len(vertices)))
    which, vertex = near(vertices[changed], places, 0)
    places[vertex] = vertices[group[changed[which]]]
    return rest.moved(places, 3 * reach)


def pruned(strands: Strands) -> tuple[Strands, Floats]:
    """Without the lines that lead nowhere; and those lines."""
    ends, degrees = strands.graph[1], strands.degrees.copy()
    alive = np.ones(len(strands), dtype=bool)
    # With one strand left at a vertex, the sum of its strands' numbers names it.
    total = np.zeros(len(degrees), dtype=np.int64)
    np.add.at(total, ends, np.arange(len(strands))[:, None])
    tips = np.flatnonzero(degrees == 1).tolist()
    while tips:
        tip = tips.pop()
        if degrees[tip] == 1:
            strand = total[tip]
            alive[strand] = False
            for vertex in ends[strand]:
                degrees[vertex] -= 1
                total[vertex] -= strand
                tips.append(vertex)
    return strands if alive.all() else strands.take(alive), strands.cubics[~alive]
