"""Needles: convex tips that are too sharp to survive cutting and handling."""

import math
from dataclasses import dataclass

import numpy as np

from jigsaw.geometry import ragged
from jigsaw.geometry.curves import Polylines
from jigsaw.geometry.ragged import Floats, Ints
from jigsaw.puzzle import Puzzle

NEEDLE = math.radians(30)

_SHORTEST_ARM = 0.1
"""In mm, or a thousandth of a small piece's outline. What lies nearer than this to a tip is too small to be cut."""


@dataclass(frozen=True, eq=False)
class Tips:
    piece: Ints  # position in the puzzle
    edges: Ints  # (n, 2) the cuts before and after the tip
    width: Floats  # twice the longest arm at which it is not yet sharp, or 0: the wall that it is good for
    at: Floats  # (n, 2)


def find_tips(puzzle: Puzzle, cuts: Polylines, arm: float, angle: float = NEEDLE, ladder: bool = True) -> Tips:
    """The convex tips under `angle` radians, between the points `arm` mm back along the outline.

    With `ladder`, shorter arms are tried too, so a tip too sharp for a thin wall is too sharp for a thick one.
    """
    outlines, index = puzzle.walk(cuts)
    offsets, points = outlines.ring_offsets, outlines.points[:, 0] + 1j * outlines.points[:, 1]
    onward, preceding = points[outlines.following] - points, ragged.preceding(offsets)
    step, turn = np.abs(onward), np.angle(onward * onward[preceding].conj())
    # To make such a tip, the outline must somewhere turn at least this fast.
    tips = np.flatnonzero(turn > (math.pi - angle) / 3 * np.minimum((step + step[preceding]) / (2 * arm), 1))
    ring = np.searchsorted(offsets, tips, side="right") - 1
    walked = np.cumulative_sum(step, include_initial=True)
    start, perimeter = walked[offsets[ring]], np.diff(walked[offsets])[ring]

    # It must also turn that far in all, between the ends of the longest arms.
    turned = np.cumulative_sum(turn.clip(min=0), include_initial=True)
    laps, ends = np.divmod(walked[tips] - start + max(arm, _SHORTEST_ARM) * np.array([[-1], [1]]), perimeter)
    behind, ahead = turned[np.searchsorted(walked[:-1], start + ends)] + laps * np.diff(turned[offsets])[ring]
    tips, ring, start, perimeter = (
        each[ahead - behind > math.pi - 1.01 * angle] for each in (tips, ring, start, perimeter)
    )

    shortest = np.minimum(perimeter / 1000, _SHORTEST_ARM) if ladder else np.full(len(tips), arm)
    doublings = max(math.ceil(math.log2(arm / shortest.min(initial=arm))), 0)
    arms = np.minimum(shortest * 2.0 ** np.arange(doublings + 1)[:, None], np.maximum(arm, shortest))
    ways = start + (walked[tips] - start + np.stack([-arms, arms])) % perimeter
    segment = (np.searchsorted(walked, ways, side="right") - 1).clip(offsets[ring], offsets[ring + 1] - 1)
    before, after = (
        points[segment] + onward[segment] * (ways - walked[segment]) / (step[segment] + 1e-12) - points[tips]
    )
    opening = np.angle(before * after.conj())
    # The sides of a cusp may overlap by a rounding error, which shows as a small negative angle.
    sharp = np.abs(opening) < angle
    sharp &= (opening >= 0) | (turn[tips] > math.pi - angle)
    found = np.flatnonzero(sharp.any(axis=0))
    first = sharp.argmax(axis=0)[found]
    return Tips(
        piece=np.searchsorted(outlines.point_offsets, tips[found], side="right") - 1,
        edges=np.searchsorted(cuts.offsets, index[segment[:, first, found].T], side="right") - 1,
        width=2 * arms[first - 1, found] * (first > 0),
        at=outlines.points[tips[found]],
    )
