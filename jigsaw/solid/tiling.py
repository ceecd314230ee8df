"""The proof that triangles tile a simple polygon: there are n + 2h - 2 of them, all of positive area."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from jigsaw.geometry import ragged
from jigsaw.geometry.outlines import Outlines
from jigsaw.geometry.ragged import Bools, Floats, Ints
from jigsaw.solid.triangles import Triangles

LEAST_AREA = 6e-8
"""Of a piece's area. A triangle this large keeps its orientation when rounded to float32."""

_AT_ONCE = 256
_MANY = 96
"""With this many pieces to a stencil, it is quicker to take each triangle in all of them at once."""


def tiles(outlines: Outlines, triangles: Triangles, least: float = LEAST_AREA) -> Bools:
    """For each piece, whether it has the right count of triangles, all with over `least` of its area."""
    holes, stencil_of = np.diff(outlines.piece_offsets) - 1, triangles.stencil_of
    counted = np.diff(triangles.offsets) == np.diff(outlines.point_offsets) + 2 * holes - 2
    uses = np.bincount(stencil_of[counted & (holes == 0)], minlength=len(triangles.stencils))
    shared = counted & (holes == 0) & (uses[stencil_of] >= _MANY)
    smallest, total = np.zeros((2, len(outlines)))
    for number in np.flatnonzero(uses >= _MANY).tolist():
        for pieces in _batches(shared & (stencil_of == number)):
            areas = _of_one_stencil(outlines, pieces, triangles.stencils[number])
            smallest[pieces], total[pieces] = areas.min(axis=0), areas.sum(axis=0, dtype=float)
    for pieces in _batches(counted & ~shared):
        own = triangles.take(pieces)
        areas = _areas(outlines.points.take(own.among_all(outlines.point_offsets[np.append(pieces, 0)]).T, axis=0))
        smallest[pieces] = ragged.reduce(np.minimum, areas, own.offsets)
        total[pieces] = ragged.reduce(np.add, areas.astype(float), own.offsets)
    return np.asarray(smallest > least * np.abs(total))


def _batches(chosen: Bools) -> list[Ints]:
    pieces = np.flatnonzero(chosen)
    return [pieces[start : start + _AT_ONCE] for start in range(0, len(pieces), _AT_ONCE)]


def _of_one_stencil(outlines: Outlines, pieces: Ints, stencil: Ints) -> Floats:
    """(triangles, pieces) areas."""
    rings = sliding_window_view(outlines.points.ravel(), 2 * (len(stencil) + 2))[2 * outlines.point_offsets[pieces]]
    columns = np.ascontiguousarray(rings.T).reshape(-1, 2, len(pieces))
    return _areas(columns.take(stencil.T, axis=0))


def _areas(corners: Floats) -> Floats:
    """Doubled, from (3, triangles, 2, ...) corners, which are overwritten."""
    a, b, c = corners
    b -= a
    c -= a
    return np.asarray(b[:, 0] * c[:, 1] - b[:, 1] * c[:, 0])
