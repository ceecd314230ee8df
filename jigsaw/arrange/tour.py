"""An order and a direction for strokes that keeps a cutter's travel between them short."""

import numpy as np

from jigsaw.geometry import ragged
from jigsaw.geometry.curves import Curves
from jigsaw.geometry.ragged import Bools, Floats, Ints
from jigsaw.geometry.vectors import length

_AT_ONCE = 1500
"""Strokes that are ordered together. The search takes time with the square of this."""

_MOST_SEARCHED = 30_000
"""Past this many strokes, lanes alone decide the order."""

_ROUNDS = 4  # of reversals; later ones gain under a hundredth
_LEAST_GAIN = 1e-6  # mm


def back_and_forth(points: Floats, points_a_stop: float = 1) -> Ints:
    """An order along lanes that are a little wider than the stops are apart."""
    lane = np.sqrt(2 * points_a_stop * (np.ptp(points, axis=0) + 1).prod() / len(points))
    row = (points[:, 1] - points[:, 1].min()) // lane
    return np.lexsort((np.where(row % 2, -points[:, 0], points[:, 0]), row))


def rings_in_lanes(rings: Curves) -> Curves:
    """Closed strokes in lanes, back and forth. Each keeps its direction."""
    low, high = (ragged.reduce(extreme, rings.cubics[:, 0], rings.offsets) for extreme in (np.minimum, np.maximum))
    return _started_nearby(rings.take(back_and_forth((low + high) / 2)), np.zeros(2))


def short_tour(strokes: Curves, finish: Floats) -> Curves:
    """The same lines, reordered and some of them reversed, to end near the point `finish`."""
    if len(strokes) > _MOST_SEARCHED:
        return strokes.take(back_and_forth(strokes.starts, points_a_stop=4))
    # The tour is planned from its fixed end, and turned round at last.
    lanes = back_and_forth(strokes.starts, points_a_stop=_AT_ONCE / 2)
    parts, at = [], finish
    for first in range(0, len(lanes), _AT_ONCE):
        some = strokes.take(lanes[first : first + _AT_ONCE])
        some = _started_nearby(some.take(*_nearest_first(some, at)), at)
        parts.append(_started_nearby(some.take(*_uncrossed(some, at)), at))
        at = parts[-1].stops[-1]
    return Curves.concatenate(parts).take(np.arange(len(strokes))[::-1], np.ones(len(strokes), dtype=bool))


def _nearest_first(strokes: Curves, at: Floats) -> tuple[Ints, Bools]:
    """Always on to the nearest end of a stroke that is left. Returns the order, and which strokes run backwards."""
    ends = np.stack([strokes.starts, strokes.stops], axis=1) @ np.array([1, 1j])
    here, chosen = complex(*at), []
    for _ in range(len(strokes)):
        stroke, end = divmod(int(np.abs(ends - here).argmin()), 2)
        chosen.append((stroke, end))
        here, ends[stroke] = ends[stroke, 1 - end], np.inf
    order, backwards = np.array(chosen).T
    return order, backwards == 1


def _uncrossed(strokes: Curves, at: Floats) -> tuple[Ints, Bools]:
    """Reverse any run of strokes whose reversal shortens the travel (2-opt). Returns as `_nearest_first` does."""
    ends = np.stack([strokes.starts, strokes.stops], axis=1).reshape(-1, 2) @ np.array([1, 1j])
    path = np.arange(len(ends))  # the ends in the order in which they are reached
    for _ in range(_ROUNDS):
        improved = False
        for first in range(0, len(path), 2):
            points = ends[path[first:]]
            before, stops, onward = ends[path[first - 1]] if first else complex(*at), points[1::2], points[2::2]
            gain = abs(points[0] - before) - np.abs(stops - before)
            gain[:-1] += np.abs(onward - stops[:-1]) - np.abs(onward - points[0])
            if gain.max() > _LEAST_GAIN:
                run = slice(first, first + 2 * int(gain.argmax()) + 2)
                path[run], improved = path[run][::-1].copy(), True
        if not improved:
            break
    return path[::2] // 2, path[::2] % 2 == 1


def _started_nearby(strokes: Curves, at: Floats) -> Curves:
    """With each closed stroke starting at its point nearest to where the stroke before it ended."""
    chains = []
    for stroke, is_closed in enumerate((strokes.starts == strokes.stops).all(axis=1).tolist()):
        chain = strokes[stroke]
        chains.append(np.roll(chain, -int(length(chain[:, 0] - at).argmin()), axis=0) if is_closed else chain)
        at = chains[-1][-1, 3]
    return Curves.of(chains)
