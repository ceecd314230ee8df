"""Look again at a doubtful shape of about one piece's size, by its edges instead of its colors."""

from dataclasses import replace

import numpy as np

from edgecheck.scan.background import Contrast
from edgecheck.scan.clump import AREAS, has_a_printed_blank, is_one_piece_long
from edgecheck.scan.edges import enclosed_outlines, snapped, steepness_of
from edgecheck.scan.masks import Array, area_of, filled, grown
from edgecheck.scan.sides import Fit, evenly_spaced, fit_piece

_MARGIN = 0.9  # of a piece's width: so much of a piece may lie outside the part that stands out
_REACH = 0.07  # of a piece's width: how far the edge may be from a rough outline
_PART = 0.7  # of the largest reading: a smaller one is a patch of print with a piece's shape
_MOST_UNSEEN = 0.04  # the share of an outline along which no edge shows


def read_by_edges(
    pixels: Array, contrast: Contrast, outline: Array, taken: Array, width: float
) -> tuple[Fit | None, bool]:
    """Return the best reading of the shape, and whether it is sure. The mask `taken` holds the counted pieces.

    It is sure if several thresholds give it, none gives another, and an edge shows all along it. No side is
    read as plain, since a blank that shadow fills has just that shape.
    """
    low = np.maximum(outline.min(axis=0) - _MARGIN * width, 0).astype(int)
    high = (outline.max(axis=0) + _MARGIN * width).astype(int)
    box = slice(low[1], high[1]), slice(low[0], high[0])
    pixels, near = np.ascontiguousarray(pixels[box]), contrast.within(box)
    own = filled([outline - low], near.plain.shape)
    is_free = 1 - grown(taken[box], 0.06 * width)
    rough = [
        evenly_spaced(found)
        for found in enclosed_outlines(pixels, own & (near.unshaded > near.floor), is_free, width)
        if AREAS[0] < area_of(found) / width**2 < AREAS[1] and (filled([found], own.shape) & own).any()
    ]
    if not rough:
        return None, False
    grain = float(np.percentile(steepness_of(pixels), 35))
    readings = [
        (fit, float((clarity < 2 * grain).mean()))
        for points, clarity in zip(*snapped(pixels, near, np.array(rough), _REACH * width), strict=True)
        if (fit := fit_piece(points)) and "plain" not in fit.sides and not has_a_printed_blank(fit, near)
    ]
    if not readings:
        return None, False
    largest = max(fit.area for fit, _ in readings)
    readings = [reading for reading in readings if reading[0].area > _PART * largest]
    best, unseen = min(readings, key=lambda reading: reading[0].roughness)
    inside = filled([best.points], own.shape)
    is_sure = (
        len(readings) > 1
        and is_one_piece_long(best, width)
        and all(sorted(fit.sides) == sorted(best.sides) for fit, _ in readings)
        and unseen <= _MOST_UNSEEN
        and np.count_nonzero(inside & (near.plain > near.floor)) > best.area / 3
        and not (own & (near.unshaded > near.floor) > grown(inside, 0.12 * width)).any()
    )
    return replace(best, points=best.points + low), bool(is_sure)
