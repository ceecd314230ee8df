"""A quick proof for the common case: a four-sided piece with one plain tab a side.

It never finds a fault. It shows, by separating lines, that there can be none, and whatever it cannot clear goes
to `walls` and `locks`. Each cut is measured once, in the frame of its own chord, for both of its pieces.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from jigsaw.geometry import ragged
from jigsaw.geometry.ragged import Floats, Ints
from jigsaw.puzzle import Puzzle, steps_of_cut
from jigsaw.verify.pinches import SPIKE_SLACK

_FACING = np.float32(np.pi - SPIKE_SLACK)
_TIP = 4
"""Segments at each end of a cut that count as the corner's own."""

_AT_ONCE = 2048
_FAR = np.float32(1e7)


@dataclass(frozen=True, eq=False)
class Screening:
    """Lower bounds, which are 0 where nothing could be shown."""

    walls: Floats  # for each piece: no wall is narrower, nothing crosses, and a disc this wide fits inside
    grips: Floats  # for each cut
    directions: Ints  # for each cut with a grip, as `tab_directions` gives
    tight_pieces: Ints  # where only corners keep a piece under the width: the piece of each such corner
    tight_cuts: Ints  # (n, 2) and its cuts


def screen(puzzle: Puzzle, width: float) -> Screening:
    edge_count, offsets = len(puzzle.ends), puzzle.dart_offsets
    quads = np.flatnonzero((np.diff(offsets) == 4) & (np.diff(puzzle.piece_offsets) == 1))
    darts = puzzle.darts[offsets[quads] + np.arange(4)[:, None]]
    x, y = (axis[puzzle.ends.ravel()[darts]] for axis in puzzle.nodes.T)
    dx, dy = (_ahead(x) - x).astype(np.float32), (_ahead(y) - y).astype(np.float32)
    chord = np.maximum(np.sqrt(dx * dx + dy * dy), 1e-9)
    dx, dy = dx / chord, dy / chord
    # The angle inside the piece where each dart begins.
    cosine, sine = -(dx * _behind(dx) + dy * _behind(dy)), _behind(dx) * dy - _behind(dy) * dx

    # Corners are held by [the dart's side of its cut, the cut's start or end, the cut].
    edges, side = darts >> 1, darts & 1
    begins, ends = 3 * side * edge_count + edges, (1 + side) * edge_count + edges
    corners = np.zeros((2, 4 * edge_count), dtype=np.float32)
    for row, values in zip(corners, (cosine, sine), strict=True):
        row[begins], row[ends] = values, _ahead(values)
    at_corners = np.zeros((4, 2, 2, edge_count), dtype=np.float32)
    of_cuts = np.zeros((6, edge_count), dtype=np.float32)
    counts = puzzle.curves.counts
    for count in np.flatnonzero(np.bincount(counts)[:4]).tolist():
        group = np.flatnonzero(counts == count)
        for some in np.array_split(group, -(-len(group) // _AT_ONCE)):
            cubics = puzzle.curves.cubics.take(puzzle.curves.offsets[some, None] + np.arange(count), axis=0)
            angles = corners.reshape(2, 2, 2, -1).take(some, axis=3)
            at_corners[..., some], of_cuts[:, some] = _measure(cubics, *angles)

    own, grips, directions, stray = of_cuts[:4]
    mine, theirs = at_corners.reshape(4, -1).take(begins, axis=1), at_corners.reshape(4, -1).take(_behind(ends), axis=1)
    (clear, above, tip, bend), (other_clear, other_above, other_tip, other_bend) = mine, theirs
    around_corner = np.minimum(clear + other_clear, np.minimum(above - other_tip, other_above - tip))
    blunt = (sine > 0.5) & (np.arctan2(sine, -cosine) + bend + other_bend < _FACING)
    inward = of_cuts[4:].ravel()[side * edge_count + edges]
    heights = _behind(chord) * sine, _ahead(chord * sine)
    across = np.minimum(*heights) - inward - _ahead(_ahead(stray[edges]))
    disc = (heights[0] + heights[1]) / 2 - 2 * inward
    others = (blunt * np.minimum.reduce([own[edges], across, disc])).min(axis=0)
    walls = np.zeros(len(puzzle))
    walls[quads] = np.minimum(others, around_corner.min(axis=0)).clip(min=0)
    corner, quad = np.nonzero((around_corner < width) & (others >= width))
    tight = np.stack([edges[corner - 1, quad], edges[corner, quad]], axis=1)
    return Screening(walls, grips, directions.astype(np.int64), quads[quad], tight)


def _ahead(ring: NDArray[Any]) -> NDArray[Any]:
    return ring[[1, 2, 3, 0]]


def _behind(ring: NDArray[Any]) -> NDArray[Any]:
    return ring[[3, 0, 1, 2]]


def _measure(cubics: Floats, cosine: Floats, sine: Floats) -> tuple[Floats, Floats]:
    """Figures for each corner of these cuts, and for each cut. The angles are [side, end, cut]."""
    x, y, error = _sampled(cubics)
    dx, dy = x[1:] - x[:-1], y[1:] - y[:-1]
    heading = np.arctan2(dy, dx)
    high, low = y.max(axis=0), y.min(axis=0)
    overhang = np.maximum(-x.min(axis=0), x.max(axis=0) - x[-1])
    # The forward dart's piece lies toward +y, so a tab that points there belongs to the other piece.
    up = np.where(high > -low, np.float32(1), np.float32(-1))
    neck, grip = _tab(x, y * up, dx, dy * up, heading * up)
    of_cuts = [neck - 2 * error, grip, -up, np.maximum(high, -low) + overhang + error, high + error, error - low]

    at_corners = np.empty((4, 2, 2, len(error)), dtype=np.float32)
    half_sine, half_cosine = np.sqrt(np.abs(1 - cosine) / 2), np.sqrt(np.abs(1 + cosine) / 2)
    for end, (along, aside, turns) in enumerate([(x, y, heading), (x[-1] - x[::-1], y[::-1], heading[::-1])]):
        tip, along, aside = aside[: _TIP + 1], along[_TIP:], aside[_TIP:]
        bend = np.abs(turns[:_TIP]).max(axis=0)
        for side, sign in enumerate((1, -1)):
            # Beyond the tip: how far the cut keeps from the corner's bisector, and from the other side's chord.
            for figure, (s, c) in enumerate([(half_sine, half_cosine), (sine, cosine)]):
                distance = along * s[side, end]
                distance -= aside * (sign * c[side, end])
                at_corners[figure, side, end] = distance.min(axis=0) - error
            at_corners[2, side, end] = (-tip.min(axis=0) if side else tip.max(axis=0)) + error
            at_corners[3, side, end] = bend
    return at_corners, np.stack(of_cuts)


def _sampled(cubics: Floats) -> tuple[Floats, Floats, Floats]:
    """(points, cuts) coordinates along and beside each chord, and how far the curve may stray from them."""
    columns = np.ascontiguousarray(cubics.reshape(len(cubics), -1).T).reshape(-1, 2, len(cubics))
    local = (columns - columns[0]).astype(np.float32).reshape(-1, 4, 2, len(cubics))
    px, py = local.transpose(2, 1, 0, 3)
    u, v = px[3, -1], py[3, -1]
    scale = 1 / np.maximum(np.sqrt(u * u + v * v), 1e-9)
    u, v = u * scale, v * scale
    p0, p1, p2, p3 = np.stack([px * u + py * v, py * u - px * v], axis=2)
    first, bend, last_bend = p1 - p0, p2 - 2 * p1 + p0, p3 - 2 * p2 + p1
    count = cubics.shape[1]
    steps = steps_of_cut(np.full(count, count), np.arange(count))
    points = np.empty((2, steps.sum() + 1, len(u)), dtype=np.float32)
    for cubic, (start, stop) in enumerate(zip(np.cumsum(steps) - steps, np.cumsum(steps), strict=True)):
        t = (np.arange(stop - start, dtype=np.float32) / np.float32(stop - start))[:, None]
        part = points[:, start:stop]
        np.multiply(t, (last_bend[cubic] - bend[cubic])[:, None], out=part)
        for coefficient in (bend, first):
            part += 3 * coefficient[cubic][:, None]
            part *= t
        part += p0[cubic][:, None]
    points[:, -1] = p3[-1]
    most = np.maximum(np.square(bend).sum(axis=1), np.square(last_bend).sum(axis=1))
    error = (np.sqrt(most) * (0.75 / steps**2).astype(np.float32)[:, None]).max(axis=0)
    return points[0], points[1], error


def _tab(x: Floats, y: Floats, dx: Floats, dy: Floats, heading: Floats) -> tuple[Floats, Floats]:
    """For cuts whose tab, if any, points to +y: a bound on any wall within the cut, and one on its grip."""
    most, least = heading.max(axis=0), heading.min(axis=0)
    # With no U-turn to the left, as a lip might make, only the tab's two flanks can face each other.
    simple = (heading - ragged.running(np.minimum, heading)).max(axis=0) < _FACING
    simple &= np.abs(heading[1:] - heading[:-1]).max(axis=0) < 2
    lean = (most + least) / 2
    across = x + y * (lean * np.float32(0.9))
    right, left = np.maximum(across[1:], across[:-1]), np.minimum(across[1:], across[:-1])

    def between(left_flank: Floats, right_flank: Floats) -> Floats:
        return np.asarray(
            (left + (heading > right_flank) * _FAR).min(axis=0) - (right - (heading < left_flank) * _FAR).max(axis=0)
        )

    # Of two headings that far apart, one is at least half as far from the tab's axis.
    neck = np.minimum(between(lean + _FACING / 2, most - _FACING), between(least + _FACING, lean - _FACING / 2))
    neck /= np.sqrt(1 + np.square(lean))

    # Each undercut, if it is one unbroken run, is a vector from a later point to an earlier one; see `locks`.
    backward = across[1:] < across[:-1]
    rising = heading > lean
    unbroken = np.add.reduce(backward[1:] != backward[:-1], axis=0, dtype=np.uint8) == 4
    unbroken &= ~backward[0] & ~(backward[1:] & backward[:-1] & (rising[1:] != rising[:-1])).any(axis=0)
    (ax, ay), (bx, by) = (
        (-(dx * run).sum(axis=0), -(dy * run).sum(axis=0))
        for run in ((backward & flank).astype(np.float32) for flank in (rising, ~rising))
    )
    triangle = [(-x[-1], 0 * ax), (ax, ay), (bx, by)]
    grip = np.minimum.reduce(
        [
            (px * qy - py * qx) / np.sqrt(np.square(qx - px) + np.square(qy - py) + np.float32(1e-12))
            for (px, py), (qx, qy) in zip(triangle, triangle[1:] + triangle[:1], strict=True)
        ]
    )
    return simple * neck, (simple & unbroken) * grip
