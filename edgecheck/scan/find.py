"""Find every piece in one picture, and every other shape that may be or hide a piece."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import cv2
import numpy as np

from edgecheck.scan.background import Contrast, likely_backgrounds, measure_contrast
from edgecheck.scan.clump import AREAS, Clump, read_alone, read_clump
from edgecheck.scan.doubts import faint_shapes, leftover_shapes, trusted
from edgecheck.scan.masks import (
    Array,
    Box,
    depth,
    filled,
    frame_mask,
    grown,
    opened,
    outer_outlines,
    regions,
    resized,
    shrunk,
)
from edgecheck.scan.result import Doubt
from edgecheck.scan.sides import Fit

_SURVEY_PIXELS = 1_000_000  # the first look, which only finds how large the pieces are
_SURVEYED_REGIONS = 16
_MOST_SURVEYED = 200
_MOST_PIXELS = 16_000_000
# A piece's width is the square root of its area, in pixels.
_WORKING_WIDTH = 88  # more shows nothing new and costs time
_LEAST_WIDTH = 26  # below this, blur can close a blank
_LONGEST_RUN = 2.6  # in widths; no straight line this long fits in a piece


@dataclass(frozen=True)
class Findings:
    """Pieces and doubtful outlines, in pixels of the picture as it was given."""

    pieces: list[Fit]
    doubts: list[tuple[Doubt, Array]]


def find_pieces(pixels: Array) -> Findings:
    """Read an RGB picture."""
    size = pixels[..., 0].size
    survey_scale = min(1.0, math.sqrt(_SURVEY_PIXELS / size))
    background, surveyed_width = _survey(resized(pixels, survey_scale))
    if surveyed_width is None:
        return Findings([], [])
    full_width = surveyed_width / survey_scale
    scale = min(1.0, _WORKING_WIDTH / full_width, math.sqrt(_MOST_PIXELS / size))
    pixels, width = resized(pixels, scale), full_width * scale

    contrast = measure_contrast(pixels, background)
    foreground = opened(contrast.plain > contrast.floor, 1)
    surround = _surround(foreground, contrast, width)
    foreground, rim = foreground & (1 - surround), grown(surround, 1) | frame_mask(surround.shape)
    pieces = []
    if width >= _LEAST_WIDTH:
        for box, clump in _clumps(foreground, contrast, rim, AREAS[0] * width**2):
            corner = np.array([box[1].start, box[0].start])
            pieces += [replace(fit, points=fit.points + corner) for fit in read_clump(clump, width**2)]
    doubts = list(leftover_shapes(foreground, contrast, rim, pieces, width))
    sure = trusted(pieces, contrast, [outline for doubt, outline in doubts if doubt in ("faint", "odd")])
    if len(sure) < len(pieces):
        pieces, doubts = sure, list(leftover_shapes(foreground, contrast, rim, sure, width))
    doubts += faint_shapes(pixels, [fit.points for fit in pieces] + [outline for _, outline in doubts], width)
    if width < _LEAST_WIDTH:
        doubts = [("small", outline) for _, outline in doubts]
    return Findings(
        [replace(fit, points=(fit.points + 0.5) / scale) for fit in pieces],
        [(doubt, (outline + 0.5) / scale) for doubt, outline in doubts],
    )


def _clumps(foreground: Array, contrast: Contrast, rim: Array, least_area: float) -> Iterator[tuple[Box, Clump]]:
    for box, mask in regions(foreground, least_area, margin=8):
        yield box, Clump(mask, Contrast(contrast.plain[box], contrast.unshaded[box], contrast.floor), rim[box])


def _survey(pixels: Array) -> tuple[Array, float | None]:
    """Return the background and the width of a piece, which is None if nothing larger than dust stands out."""
    for background in likely_backgrounds(pixels):
        contrast = measure_contrast(pixels, background)
        foreground = opened(contrast.plain > contrast.floor, 1)
        least_area = max(60, foreground.size / 10_000)
        clumps = [clump for _, clump in _clumps(foreground, contrast, frame_mask(foreground.shape), least_area)]
        clumps.sort(key=lambda clump: cv2.countNonZero(clump.mask), reverse=True)
        clumps = [clump for clump in clumps if not (clump.mask & clump.rim).any()] or clumps
        if width := _width_of_single_pieces(clumps[:_MOST_SURVEYED]):
            return background, width
    return background, _width_from_thickness(clumps[:_SURVEYED_REGIONS]) if clumps else None


def _width_of_single_pieces(clumps: list[Clump]) -> float | None:
    areas: list[float] = []
    # Steps through the list take in large regions and small ones, since either may be the single pieces.
    for start in range(step := math.ceil(len(clumps) / _SURVEYED_REGIONS)):
        areas += [fit.area for clump in clumps[start::step] if (fit := read_alone(clump))]
        if len(areas) >= _SURVEYED_REGIONS / 3:
            break
    if areas:
        # Weighting by area keeps a few specks that happen to look like pieces from setting the size.
        return math.sqrt(np.percentile(areas, 40, weights=areas, method="inverted_cdf"))
    return None


def _width_from_thickness(clumps: list[Clump]) -> float:
    """Estimate a piece's width where none can be read alone."""
    # However pieces touch, the widest circle in a clump covers about half of one.
    width = math.sqrt(2 * math.pi) * float(np.median([depth(clump.mask).max() for clump in clumps[:3]]))
    if width < _LEAST_WIDTH:  # all that shows may be thin shadows, each about as long as its piece
        return max(width, float(np.median([max(cv2.boundingRect(clump.mask)[2:]) for clump in clumps])))
    return width


def _surround(foreground: Array, contrast: Contrast, piece_width: float) -> Array:
    """Mark what lies beyond the background at the frame, such as a scanner's rim or the table around a cloth.

    Only its even parts are marked, so that anything lying on it is still doubted.
    """
    run = 2 * round(_LONGEST_RUN * piece_width / 2) + 1
    long_runs = np.zeros_like(foreground)
    for shape in (1, run), (run, 1):
        line = np.ones(shape, np.uint8)
        long_runs |= cv2.dilate(cv2.erode(foreground, line, borderValue=(0,)), line)
    if not long_runs.any():
        return long_runs
    # A cloth that lies askew leaves wedges beside those runs. They are outside the background's convex hull.
    if patches := outer_outlines(1 - foreground, piece_width**2):
        hull = filled([cv2.convexHull(np.concatenate(patches))], foreground.shape)
        long_runs |= grown(long_runs, 0.2 * piece_width) & (foreground > hull)
    surround, frame = np.zeros_like(foreground), frame_mask(foreground.shape)
    for box, mask in regions(long_runs, run):
        if (mask & frame[box]).any():
            steepness = cv2.morphologyEx(contrast.plain[box], cv2.MORPH_GRADIENT, np.ones((5, 5), np.uint8))
            edges = (steepness > 1.5 * contrast.floor) & shrunk(np.pad(mask, 1), 6)[1:-1, 1:-1]
            things = [outline for outline in outer_outlines(edges) if np.ptp(outline, axis=0).max() > piece_width / 3]
            surround[box] |= mask > grown(filled(things, mask.shape), 0.04 * piece_width)
    return surround
