"""Tell what cannot be a piece, nor a part of one: smears, the grain of a table, and other things lying about.

Each test takes a mask within a box of the picture. A piece's width is the square root of its area, in pixels.
"""

import cv2
import numpy as np

from edgecheck.scan.masks import Array, area_of, depth, filled, grown, opened, outer_outlines, shrunk

_THIN = 0.09  # of a piece's width: half the thickness of a streak, and less than a tab's radius
_PARALLEL = 0.6  # from 0, where edges run every way as a piece's do, to 1
_KNOB_RADII = (0.055, 0.22)  # of a piece's width: a tab or a blank holds the smaller disk, but not the larger
_CONVEX = 0.94  # of its hull's area
_LONGEST_PIECE = 2.4  # in widths


def sharpness(mask: Array, contrast: Array, is_free: Array, width: float) -> float:
    """The share of its contrast that the mask gains in a pixel at its rim. `is_free` leaves out the pieces nearby.

    Cardboard ends at an edge, and a smear fades out.
    """
    smooth = cv2.GaussianBlur(contrast, (0, 0), max(1.0, width / 60))
    rim = (grown(mask, 2) > shrunk(mask, 2)) & (is_free > 0)
    if not rim.any():
        return np.inf
    rise = cv2.magnitude(cv2.Sobel(smooth, -1, 1, 0), cv2.Sobel(smooth, -1, 0, 1)) / 8
    return float(np.percentile(rise[rim], 85) / max(np.percentile(smooth[mask > 0], 90), 1))


def is_grain(mask: Array, contrast: Array, width: float) -> bool:
    """Whether it is only thin streaks that run one way, as in wood, a crease or a scratch."""
    if np.count_nonzero(opened(mask, _THIN * width)) > 0.3 * np.count_nonzero(mask):
        return False
    slopes = (cv2.Sobel(contrast, -1, 1, 0) + 1j * cv2.Sobel(contrast, -1, 0, 1))[grown(mask, 1) > 0]
    return bool(abs((slopes**2).sum()) > _PARALLEL * (np.abs(slopes) ** 2).sum())


def has_a_knob(mask: Array, width: float) -> bool:
    """Whether it has a body with something like a tab or a blank."""
    least, most = (share * width for share in _KNOB_RADII)
    solid = np.pad(filled(outer_outlines(mask), mask.shape), round(most) + 2)
    body, closed = opened(solid, most), shrunk(grown(solid, most), most)
    return bool(body.any() and (shrunk(solid > body, least).any() or shrunk(closed > solid, least).any()))


def is_another_thing(mask: Array, width: float) -> bool:
    """Whether it has the plain outline of a coin, a card or a cup, or is long and thin like a pen."""
    outlines = outer_outlines(mask)
    outline = max(outlines, key=area_of)
    if area_of(outline) < 0.9 * sum(map(area_of, outlines)):
        return False
    is_thick = bool(depth(mask).max() > _KNOB_RADII[1] * width)
    if max(cv2.minAreaRect(outline)[1]) > _LONGEST_PIECE * width and not is_thick:
        return True
    is_convex = area_of(outline) > _CONVEX * area_of(cv2.convexHull(outline))
    return (is_convex and area_of(outline) < 2 * width**2) or (is_thick and not has_a_knob(mask, width))


def has_a_straight_side(outline: Array, width: float) -> bool:
    """Whether some of the outline is as long and straight as a border piece's flat side."""
    polygon = cv2.approxPolyDP(outline.astype(np.float32), max(1.5, 0.025 * width), closed=True)[:, 0]
    return bool(np.hypot(*(polygon - np.roll(polygon, 1, axis=0)).T).max() > 0.65 * width)
