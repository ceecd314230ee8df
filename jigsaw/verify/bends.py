"""Concave bends that a wide cutter, such as a router bit, cannot follow."""

import numpy as np

from jigsaw.geometry import ragged
from jigsaw.geometry.ragged import Floats, Ints
from jigsaw.puzzle import Puzzle

MOST_UNCUT = 0.3
"""In mm. A cutter that is no wider than this leaves less in any notch that does not make a needle of its neighbor."""

_ARMS = np.array([0.5, 1, 1.5, 2.2, 3.2])[:, None]
"""In radii of the cutter: how far to either side of a point its notch is looked at."""


def tight_bends(puzzle: Puzzle, chosen: Ints, kerf: float) -> tuple[Ints, Floats]:
    """Return the cuts of the chosen pieces in which the cutter leaves over MOST_UNCUT, and the worst place in each."""
    cuts, places = [np.empty(0, dtype=np.int64)], [np.empty((0, 2))]
    for _, edges, part in puzzle.chunks(chosen if kerf > MOST_UNCUT else chosen[:0]):
        lines = part.curves.flatten_within(MOST_UNCUT / 30)
        points, cut = lines.points @ [1, 1j], ragged.owners(lines.offsets)
        way = np.cumulative_sum(np.abs(np.diff(points)), include_initial=True)
        low, high = way[lines.offsets[cut]], way[lines.offsets[cut + 1] - 1]
        arms = np.minimum(_ARMS * kerf / 2, np.minimum(way - low, high - way))
        before, after = (np.interp(way + sign * arms, way, points) for sign in (-1, 1))
        half = np.abs(after - before) / 2
        depth = ((points - before) * (after - before).conj()).imag / np.maximum(2 * half, 1e-9)
        # A notch that points to a cut's forward side is cut into the piece there, if there is one.
        has_piece = part.sides[cut, (depth < 0).astype(np.int64)] >= 0
        reached = kerf / 2 - np.sqrt(np.maximum(kerf * kerf / 4 - half * half, 0))
        uncut = ((np.abs(depth) - reached) * (has_piece & (half < kerf / 2))).max(axis=0)
        worst = np.lexsort((uncut, cut))[lines.offsets[1:] - 1]
        worst = worst[uncut[worst] > MOST_UNCUT]
        cuts.append(edges[cut[worst]])
        places.append(lines.points[worst])
    found, first = np.unique(np.concatenate(cuts), return_index=True) if len(cuts) > 1 else (cuts[0], cuts[0])
    return found, np.concatenate(places)[first]
