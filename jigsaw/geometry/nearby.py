"""Find the pairs of points that lie close together, without comparing them all."""

from collections.abc import Iterator

import numpy as np

from jigsaw.geometry import ragged
from jigsaw.geometry.ragged import Floats, Ints

_POINTS_AT_ONCE = 1 << 12
"""So few that the arrays of their pairs stay in the processor's cache."""


def close_pairs(points: Floats, radius: float) -> Iterator[tuple[Ints, Ints]]:
    """Yield batches of indices into the (n, 2) points. Each pair under `radius` apart comes once, either way round.

    Points are sorted into rows `radius` high, and by x within a row. The partners of a point are then two runs:
    those just after it in its own row, and those below it in the next.
    """
    x, y = (axis - axis.min() for axis in points.T)
    row_length = float(x.max()) + 2 * radius
    place = np.floor(y / radius).astype(float) * row_length + x
    order = np.argsort(place, kind="stable")
    place, x, y = place[order], x[order], y[order]
    starts = np.stack([np.arange(1, len(x) + 1), np.searchsorted(place, place + (row_length - radius))], axis=1)
    stops = np.stack([np.searchsorted(place, place + ahead) for ahead in (radius, row_length + radius)], axis=1)
    counts = stops - starts
    for start in range(0, len(x), _POINTS_AT_ONCE):
        part = slice(start, start + _POINTS_AT_ONCE)
        second, offsets = ragged.runs(starts[part].ravel(), counts[part].ravel())
        partners = np.diff(offsets[::2])
        dx, dy = x[part].repeat(partners) - x[second], y[part].repeat(partners) - y[second]
        near = np.flatnonzero(dx * dx + dy * dy < radius * radius)
        yield order[part].repeat(partners)[near], order[second[near]]
