"""Segments joined into cuts, from junction to junction, and the mending of ends that miss their junction."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from jigsaw.geometry import ragged
from jigsaw.geometry.cubics import point_at
from jigsaw.geometry.curves import Curves
from jigsaw.geometry.graphs import components
from jigsaw.geometry.ragged import Bools, Floats, Ints
from jigsaw.geometry.vectors import length
from jigsaw.inputs.rebuild.segments import Segments, pairs_within, passes_near, split_where_they_meet, weld

HOOK_REACH = 3  # in tolerances: past where a crossing is welded into its junction


@dataclass(frozen=True, eq=False)
class Joined:
    """Segments joined end to end."""

    curves: Curves
    ends: Ints  # (E, 2) vertices
    segment: Ints  # which segment each cubic of `curves` is

    def segments_of(self, chosen: Bools) -> Bools:
        """Whether each segment is in one of the chosen chains."""
        result = np.zeros(len(self.segment), dtype=bool)
        result[self.segment] = np.repeat(chosen, self.curves.counts)
        return result


@dataclass(frozen=True, eq=False)
class Network:
    segments: Segments  # they meet only at their ends
    repeats: Segments  # second copies of a line, which were taken out
    mended: int  # ends that were moved onto their junction


def chain_segments(segments: Segments, stops: Bools | None = None) -> Joined:
    """Join segments through every vertex that has just two, unless it is among the `stops`."""
    tail = segments.ends.ravel()
    through = segments.degrees == 2 if stops is None else (segments.degrees == 2) & ~stops
    pairs = np.argsort(tail, kind="stable")
    pairs = pairs[through[tail[pairs]]].reshape(-1, 2)
    onward = np.full(len(tail), -1)
    onward[pairs ^ 1] = pairs[:, ::-1]
    after, seen = onward.tolist(), bytearray(len(segments))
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
    curves = Curves(segments.curves.along(darts).cubics, bounds)
    return Joined(curves, np.stack([tail[darts[bounds[:-1]]], tail[darts[bounds[1:] - 1] ^ 1]], axis=1), darts >> 1)


def join_ends(drawn: Segments, tolerance: float, reach: float) -> Network:
    """Make a network of the segments as they were drawn.

    Lines within `tolerance` are one line. Ends within `reach` of where they should be are put there.
    """
    segments = drawn
    if _count_loose_ends(drawn):
        # The ends of a short line are left for later: it may be one step of a curve.
        chains, takes_part = chain_segments(drawn), drawn.degrees > 2
        takes_part[chains.ends[chains.curves.lengths() > 3 * reach]] = True
        segments = weld(drawn, reach, only=takes_part & (drawn.degrees != 2))
    gathered, segments = segments, weld(segments, tolerance)
    if not len(segments):
        return Network(segments, segments, 0)
    segments = weld(segments, reach, only=segments.degrees != 2)
    tips = drawn.vertices[drawn.degrees == 1]
    missed = len(tips) - len(ragged.distinct(pairs_within(tips, gathered.vertices, tolerance)[0]))
    if not len(segments):
        return Network(segments, segments, missed)
    segments, repeats = split_where_they_meet(segments, tolerance)
    if before := _count_loose_ends(segments):
        chains = chain_segments(segments)
        stubs = (np.count_nonzero(segments.degrees[chains.ends] == 1, axis=1) == 1) & (chains.curves.lengths() <= reach)
        trimmed = segments = segments.take(~chains.segments_of(stubs))
        if _count_loose_ends(segments):
            segments = _extend_to_lines(segments, reach)
        if segments is not trimmed and len(segments):
            segments = split_where_they_meet(segments, tolerance)[0]
        missed += before - _count_loose_ends(segments)
    if len(segments):
        segments = _merge_near_junctions(segments, drawn, tolerance, reach)
    return Network(segments, repeats, missed)


def _count_loose_ends(segments: Segments) -> int:
    return int(np.count_nonzero(segments.degrees == 1))


def _extend_to_lines(segments: Segments, reach: float) -> Segments:
    """Move each loose end onto the nearest other line within `reach`, and give that line a vertex there."""
    vertices = segments.vertices
    tips = np.flatnonzero(segments.degrees == 1)
    if not len(tips):
        return segments
    tip, segment, t, gap = passes_near(segments, vertices[tips], reach, 0)
    # An end is always near the last stretch of its own line.
    chains = chain_segments(segments)
    chain, along, at_tip = (np.empty(size, dtype=np.int64) for size in (len(segments), len(segments), len(vertices)))
    chain[chains.segment], along[chains.segment] = ragged.owners(chains.curves.offsets), np.arange(len(segments))
    at_tip[segments.ends] = np.arange(len(segments))[:, None]
    own, walked = at_tip[tips[tip]], np.append(0, np.cumsum(chains.curves.cubic_lengths()))
    low, high = np.minimum(along[own], along[segment]), np.maximum(along[own], along[segment])
    other = np.flatnonzero((chain[own] != chain[segment]) | (walked[high + 1] - walked[low] > 8 * gap))
    other = other[np.argsort(gap[other], kind="stable")]
    best = other[np.unique(tip[other], return_index=True)[1]]
    if not len(best):
        return segments
    landing = point_at(segments.cubics[segment[best]], t[best])
    split = segments.split(segment[best], t[best], landing)
    places = split.vertices.copy()
    which, vertex = pairs_within(vertices[tips[tip[best]]], places, 0)
    places[vertex] = landing[which]
    return split.moved(places, reach)


def _merge_near_junctions(segments: Segments, drawn: Segments, tolerance: float, reach: float) -> Segments:
    """Make one junction of each cluster of tiny cuts, as is left where drawn ends miss each other or hook."""
    chains, vertices = chain_segments(segments), segments.vertices
    lengths, between_junctions = chains.curves.lengths(), (segments.degrees[chains.ends] > 2).all(axis=1)
    chords = length(chains.curves.stops - chains.curves.starts)
    knotted = between_junctions & (lengths <= reach) & (chords > 0) & (chords <= HOOK_REACH * tolerance)
    tiny, loose = np.flatnonzero(between_junctions & (lengths <= reach)), drawn.vertices[drawn.degrees == 1]
    knotted[tiny[pairs_within(vertices[chains.ends[tiny, 0]], loose, 1.5 * reach)[0]]] = True
    if not knotted.any():
        return segments
    rest = segments.take(~chains.segments_of(knotted))
    places = rest.vertices.copy()
    group = components(len(vertices), chains.ends[knotted])
    changed = np.flatnonzero(group != np.arange(len(vertices)))
    which, vertex = pairs_within(vertices[changed], places, 0)
    places[vertex] = vertices[group[changed[which]]]
    return rest.moved(places, 3 * reach)


def prune_dead_ends(segments: Segments) -> tuple[Segments, Floats]:
    """Return the segments without the lines that lead nowhere, and the cubics of those lines."""
    ends, degrees = segments.ends, segments.degrees.copy()
    alive = np.ones(len(segments), dtype=bool)
    # With one segment left at a vertex, the sum of its segments' numbers names it.
    total = np.zeros(len(degrees), dtype=np.int64)
    np.add.at(total, ends, np.arange(len(segments))[:, None])
    tips = np.flatnonzero(degrees == 1).tolist()
    while tips:
        tip = tips.pop()
        if degrees[tip] == 1:
            segment = total[tip]
            alive[segment] = False
            for vertex in ends[segment]:
                degrees[vertex] -= 1
                total[vertex] -= segment
                tips.append(vertex)
    return segments if alive.all() else segments.take(alive), segments.cubics[~alive]
