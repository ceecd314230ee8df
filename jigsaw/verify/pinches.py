"""The search for crossings and narrow places in the outlines of pieces.

Two points of a ring face each other across the piece when the ring makes a U-turn between them. A piece can
only fall apart under shaving where such points are close, and a spike is nearly a U-turn. So we look for
close pairs of segments whose headings differ by about a half turn: first among bundles of segments, by
bounding circle and range of headings, then exactly.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from jigsaw.geometry import ragged
from jigsaw.geometry.curves import Polylines
from jigsaw.geometry.outlines import Outlines
from jigsaw.geometry.ragged import Bools, Floats, Ints
from jigsaw.geometry.vectors import squared_gap
from jigsaw.puzzle import Puzzle
from jigsaw.verify.classify import unwrapped

SPIKE_SLACK = float(np.radians(35))
"""Headings this near to opposite may be the sides of a spike."""

_WALL_SLACK = float(np.radians(7))
"""A turn this near to a half circle counts as a whole one, to allow for what flattening hides."""

_SLENDER = 4.0
"""The way round a spike is over this many times the way across it, as on a wedge of under 29 degrees."""

_LOBE = 2.0
"""The way round a lobe is over this many times the way across its neck. A mere step or bump in an outline has less:
even if it is round, it is at most 6% wider than its foot."""

_STUB, _STUB_FLARE = 3.0, float(np.radians(2))
"""A stub with so many times as long a way round as across comes off under shaving if it widens even by this angle."""

_BUNDLE = 3
_ANY_GAP = 1e12
_TURN = np.float32(2 * np.pi)


@dataclass(frozen=True, eq=False)
class Pinches:
    """Places where a piece is narrow, or where its outline meets itself. One place may be listed often."""

    piece: Ints  # position in the puzzle
    edges: Ints  # (n, 2) the cuts on either side
    gap: Floats  # between the flattened cut lines
    width: Floats  # between the true curves, at least
    crossing: Bools
    at: Floats  # (n, 2)


def find_pinches(puzzle: Puzzle, cuts: Polylines, reach: float) -> Pinches:
    """Every crossing, and every wall or long spike under `reach` mm. `cuts` are the puzzle's, flattened."""
    outlines, index = puzzle.walk(cuts)
    # Walked backwards, a segment's error is stored with its far end.
    sizes = np.diff(cuts.offsets)[puzzle.darts >> 1] - 1
    error = cuts.error[index - np.repeat(puzzle.darts & 1, sizes)]
    pairs: list[Ints] = [np.empty((2, 0), dtype=np.int64)]
    widest: list[Floats] = [np.empty(0)]
    for pair, counts_under in (
        *_within_rings(outlines, error, reach),
        *_between_rings(outlines, error, reach),
        *_at_corners(outlines, error, reach),
    ):
        pairs.append(pair)
        widest.append(counts_under)
    first, second = np.concatenate(pairs, axis=1)
    gap, crossing = _segment_gaps(outlines, first, second)
    width = np.where(crossing, 0, np.maximum(gap - error[first] - error[second], 0))
    kept = crossing | ((gap < np.concatenate(widest)) & (width < reach))
    segments = np.stack([first[kept], second[kept]], axis=1)
    return Pinches(
        piece=np.searchsorted(outlines.point_offsets, segments[:, 0], side="right") - 1,
        edges=np.searchsorted(cuts.offsets, index[segments], side="right") - 1,
        gap=np.where(crossing, 0, gap)[kept],
        width=width[kept],
        crossing=crossing[kept],
        at=(outlines.points[segments] + outlines.points[outlines.following[segments]]).sum(axis=1) / 4,
    )


def _within_rings(outlines: Outlines, error: Floats, reach: float) -> Iterator[tuple[Ints, Floats]]:
    """Pairs of segments that may cross or be a thin wall, and for each the gap under which it is one."""
    offsets = outlines.ring_offsets
    sizes = np.diff(offsets)
    origin = np.repeat(outlines.points[offsets[:-1]], sizes, axis=0)
    x, y = (outlines.points - origin).T.astype(np.float32, order="C")
    dx, dy = x[outlines.following] - x, y[outlines.following] - y
    half = np.sqrt(dx * dx + dy * dy) / 2
    segments = np.stack([x + dx / 2, y + dy / 2, half + error, np.arctan2(dy, dx)])
    # In whole micrometers, so that a ring's sums do not depend on the rings before it.
    steps = (half * np.float32(2000)).astype(np.int64)
    reached = ragged.offsets_of(steps)
    perimeter = np.diff(reached[offsets])
    for rings, bundles in ragged.batches(-(-sizes // _BUNDLE), 1 << 14):
        dense = segments.take(ragged.padded(offsets, rings, bundles * _BUNDLE), axis=1)
        unwrapped(dense[3])
        dense = dense.reshape(4, bundles, _BUNDLE, len(rings))
        real = np.arange(bundles)[:, None] * _BUNDLE < sizes[rings]
        low, high, ring = _near_bundles(dense, real, reach)

        flat = np.ascontiguousarray(dense.transpose(0, 2, 1, 3)).reshape(4, _BUNDLE, -1)
        a = flat.take(low * len(rings) + ring, axis=2)[:, :, None]
        b = flat.take(high * len(rings) + ring, axis=2)[:, None, :]
        apart, radii = np.square(a[0] - b[0]) + np.square(a[1] - b[1]), a[2] + b[2]
        overturn = b[3] - a[3] - _TURN / 2
        faces = np.abs(overturn) <= SPIKE_SLACK
        near = np.flatnonzero(apart <= np.square(radii + faces * np.float32(reach)))
        within, pair = np.divmod(near, len(ring))
        first, second = low[pair] * _BUNDLE + within // _BUNDLE, high[pair] * _BUNDLE + within % _BUNDLE
        chosen = rings[ring[pair]]
        real = (first < second) & (second < sizes[chosen])
        near, chosen = near[real], chosen[real]
        pairs = np.stack([first[real], second[real]]) + offsets[chosen]
        # The shorter way round, with both segments, and how much more than a half circle it turns.
        forward = reached[pairs[1] + 1] - reached[pairs[0]]
        backward = perimeter[chosen] - (reached[pairs[1]] - reached[pairs[0] + 1])
        excess = np.where(forward <= backward, 1, -1) * overturn.ravel()[near]
        around = np.minimum(forward, backward) / 1000
        # A round end that is hardly wider than its neck is no wall.
        across = np.sqrt(apart.ravel()[near]) - radii.ravel()[near]
        counts = (excess >= 2 * _WALL_SLACK) | ((excess >= -_WALL_SLACK) & (around > _SLENDER * across))
        counts |= (excess >= _STUB_FLARE) & (around > _STUB * across)
        between = np.maximum(around - steps[pairs].sum(axis=0) / 1000, 0)
        yield pairs, faces.ravel()[near] * np.where(counts, _ANY_GAP, between / _SLENDER)


def _near_bundles(segments: Floats, real: Bools, reach: float) -> tuple[Ints, Ints, Ints]:
    """Lower bundle, higher bundle and ring of each pair that needs a closer look."""
    x, y, radius, heading = segments
    count = len(x)
    middle_x, middle_y = (x[:, 0] + x[:, -1]) / 2, (y[:, 0] + y[:, -1]) / 2
    spread = np.sqrt(np.square(x - middle_x[:, None]) + np.square(y - middle_y[:, None])) + radius
    least, most = heading.min(axis=1), heading.max(axis=1)
    bundles = np.stack(
        [
            np.where(real, middle_x, np.nan),
            middle_y,
            spread.max(axis=1),
            (least + most) / 2,
            (most - least) / 2,
        ]
    )
    twice = np.concatenate([bundles, bundles], axis=1)
    twice[3, count:] += _TURN
    shifted = sliding_window_view(twice, count, axis=1).transpose(0, 1, 3, 2)
    widened = bundles[4] + np.float32(SPIKE_SLACK)
    found = []
    shifts = count // 2 + 1
    step = max((1 << 16) // real.size, 1)
    for start in range(0, shifts, step):
        other = shifted[:, start : min(start + step, shifts)]
        turn, play = other[3] - bundles[3], other[4] + widened
        near = np.abs(turn - _TURN / 2) <= play
        apart = np.square(other[0] - bundles[0]) + np.square(other[1] - bundles[1])
        near = apart <= np.square(other[2] + bundles[2] + near * np.float32(reach))
        # A bundle always touches itself and the next, but can only cross them by turning a half circle.
        close = max(2 - start, 0)
        near[:close] &= np.abs(turn[:close]) + play[:close] >= _TURN / 2
        found.append(np.flatnonzero(near) + start * real.size)
    shift, rest = np.divmod(np.concatenate(found), real.size)
    first, ring = np.divmod(rest, real.shape[1])
    second = (first + shift) % count
    return np.minimum(first, second), np.maximum(first, second), ring


def _at_corners(outlines: Outlines, error: Floats, reach: float) -> Iterator[tuple[Ints, Floats]]:
    """A corner that juts into a piece faces what lies ahead of its tip, though neither of its segments may.

    That place must be nearer to the tip than the outline beside it, with a lobe between the two.
    """
    offsets, following = outlines.ring_offsets, outlines.following
    x, y = np.ascontiguousarray(outlines.points.T)
    dx, dy = (x[following] - x).astype(np.float32), (y[following] - y).astype(np.float32)
    ux, uy = dx[following], dy[following]
    # These segments end in a turn away from the piece that is sharp enough to jump over the slack.
    sharp = dy * ux - dx * uy > math.tan(SPIKE_SLACK + _WALL_SLACK) * np.maximum(dx * ux + dy * uy, 0)
    corners = np.flatnonzero(sharp)
    rings = np.searchsorted(offsets, corners, side="right") - 1
    extent = np.abs(dx) + np.abs(dy) + error + np.float32(reach)
    sizes, preceding = np.sqrt(dx * dx + dy * dy), ragged.preceding(offsets)
    walked = np.cumulative_sum(sizes, dtype=float, include_initial=True)
    perimeters = np.diff(walked[offsets])[rings]
    for some, _ in ragged.batches(np.diff(offsets)[rings], 1 << 16):
        second, runs = ragged.take(offsets, rings[some])
        tips, counts = following[corners[some]], np.diff(runs)
        px, py = x[second] - x[tips].repeat(counts), y[second] - y[tips].repeat(counts)
        first = corners[some].repeat(counts)
        close = np.flatnonzero(np.maximum(np.abs(px), np.abs(py)) < extent[second] + error[first])
        first, second, px, py = first[close], second[close], px[close], py[close]
        wx, wy = dx[second], dy[second]
        along = (-(px * wx + py * wy) / np.maximum(wx * wx + wy * wy, 1e-20)).clip(0, 1)
        px, py = px + along * wx, py + along * wy
        ahead = (px * dx[first] + py * dy[first] > 1e-5) & (px * ux[first] + py * uy[first] < -1e-5)
        ahead &= wx * py < wy * px
        before, after = preceding[second], following[second]
        ahead &= (along > 0) | (px * dx[before] + py * dy[before] <= 0)
        ahead &= (along < 1) | (px * dx[after] + py * dy[after] >= 0)
        way = np.abs(walked[second] + along * sizes[second] - walked[following[first]])
        ahead &= np.minimum(way, perimeters[some].repeat(counts)[close] - way) >= _LOBE * np.hypot(px, py)
        yield np.stack([first, second])[:, ahead], np.full(np.count_nonzero(ahead), _ANY_GAP)


def _between_rings(outlines: Outlines, error: Floats, reach: float) -> Iterator[tuple[Ints, Floats]]:
    """All that lies between two rings of one piece is wall."""
    for piece in np.flatnonzero(np.diff(outlines.piece_offsets) > 1).tolist():
        import shapely

        index = np.arange(*outlines.point_offsets[piece : piece + 2])
        lines = np.asarray(shapely.linestrings(outlines.points[np.stack([index, outlines.following[index]], axis=1)]))
        within = reach + 2 * float(error[index].max())
        ring = np.searchsorted(outlines.ring_offsets, index, side="right")
        in_hole = np.flatnonzero(ring > ring[0])
        boxes = shapely.box(*(shapely.bounds(lines[in_hole]) + within * np.array([-1, -1, 1, 1])).T)
        later, earlier = shapely.STRtree(lines).query(boxes)
        pairs = np.stack([earlier, in_hole[later]])
        pairs = index[pairs[:, ring[pairs[0]] < ring[pairs[1]]]]
        yield pairs, np.full(pairs.shape[1], _ANY_GAP)


def _segment_gaps(outlines: Outlines, first: Ints, second: Ints) -> tuple[Floats, Bools]:
    """The distance between each pair of segments, and whether they meet other than as neighbors."""
    x, y = outlines.points.T
    first_end, second_end = outlines.following[first], outlines.following[second]
    x0, y0 = x[first], y[first]
    ax, ay = x[first_end] - x0, y[first_end] - y0
    px, py, qx, qy = x[second] - x0, y[second] - y0, x[second_end] - x0, y[second_end] - y0
    bx, by = qx - px, qy - py
    squared = np.minimum(
        np.minimum(squared_gap(px, py, ax, ay), squared_gap(qx, qy, ax, ay)),
        np.minimum(squared_gap(-px, -py, bx, by), squared_gap(ax - px, ay - py, bx, by)),
    )
    straddles = ((ax * py - ay * px) * (ax * qy - ay * qx) < 0) & (
        (by * px - bx * py) * (bx * (ay - py) - by * (ax - px)) < 0
    )
    adjacent = (first_end == second) | (second_end == first)
    return np.sqrt(squared), (straddles | (squared == 0)) & ~adjacent
