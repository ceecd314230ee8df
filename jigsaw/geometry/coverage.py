"""How much of each pixel a polygon covers, by area rather than by sampling.

Each step of an outline changes the coverage of everything to its right, so a running sum of the changes gives the
mask. The sums are in integers: neighbors that share an outline get shares of a pixel that add up to all of it.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from jigsaw.geometry import ragged
from jigsaw.geometry.outlines import Outlines
from jigsaw.geometry.ragged import Floats, Ints

_BITS = 24
_WHOLE = 1 << _BITS
_PIECES_AT_ONCE = 64


def pixel_boxes(outlines: Outlines) -> Ints:
    """Left, top, right and bottom of the pixels that each polygon reaches. Pixel (0, 0) spans 0 to 1."""
    low, high = (_fixed(bound) for bound in outlines.bounds())
    first = low >> _BITS
    return np.hstack([first, np.maximum(-(-high >> _BITS), first + 1)])


def masks(outlines: Outlines) -> Iterator[NDArray[np.uint8]]:
    """Each polygon's coverage of its pixel box, from 0 to 255."""
    for start in range(0, len(outlines), _PIECES_AT_ONCE):
        some = outlines.take(np.arange(start, min(start + _PIECES_AT_ONCE, len(outlines))))
        left, top, right, bottom = pixel_boxes(some).T
        # The masks lie end to end, row after row. Changes in a row sum to nothing, so one running sum serves all.
        widths = right - left
        offsets = ragged.offsets_of(widths * (bottom - top))
        point, column, row, rise, share = _fragments(some)
        piece = ragged.owners(some.point_offsets)[point]
        cell = offsets[piece] + (row - top[piece]) * widths[piece] + column - left[piece]
        cells, changes = np.concatenate([[0], cell, cell + 1]), np.concatenate([[0], share, rise - share])
        order = np.argsort(cells, kind="stable")
        levels = (np.cumsum(changes[order]) * 255 + _WHOLE // 2) >> _BITS
        lengths = np.diff(cells[order].clip(max=offsets[-1]), append=offsets[-1])
        pixels = np.repeat(levels.clip(0, 255).astype(np.uint8), lengths)
        for mask, width in zip(np.split(pixels, offsets[1:-1]), widths.tolist(), strict=True):
            yield mask.reshape(-1, width)


def _fixed(coordinates: Floats) -> Ints:
    return np.rint(coordinates * _WHOLE).astype(np.int64)


def _fragments(outlines: Outlines) -> tuple[Ints, Ints, Ints, Ints, Ints]:
    """The outlines in parts that each lie in one pixel.

    For each: its segment's first point, its column and row, its rise, and the share of that for its own pixel.
    """
    x, y = _fixed(outlines.points).T
    point, rows, (y0, y1), (x0, x1) = _split(y, y[outlines.following], x, x[outlines.following])
    part, columns, (x0, x1), (y0, y1) = _split(x0, x1, y0, y1)
    rise = y0 - y1
    share = rise * (2 * ((columns + 1) << _BITS) - x0 - x1) >> (_BITS + 1)
    kept = np.flatnonzero(rise)
    return point[part[kept]], columns[kept], rows[part[kept]], rise[kept], share[kept]


def _split(a0: Ints, a1: Ints, b0: Ints, b1: Ints) -> tuple[Ints, Ints, tuple[Ints, Ints], tuple[Ints, Ints]]:
    """Cut segments wherever `a` is a whole pixel: each part's segment, its pixel along `a`, and its ends in both."""
    first = np.minimum(a0, a1) >> _BITS
    counts = np.maximum(-(-np.maximum(a0, a1) >> _BITS) - first, 1)
    pixel, offsets = ragged.runs(first, counts)
    segment = ragged.owners(offsets)
    slope = ((b1 - b0) / np.where(a0 == a1, 1, a1 - a0))[segment]
    a0, a1, b0, b1 = a0[segment], a1[segment], b0[segment], b1[segment]
    start, stop = (end.clip(pixel << _BITS, (pixel + 1) << _BITS) for end in (a0, a1))
    b_start, b_stop = (b0 + np.rint((end - a0) * slope).astype(np.int64) for end in (start, stop))
    return segment, pixel, (start, stop), (b_start, np.where(stop == a1, b1, b_stop))
