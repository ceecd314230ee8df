"""Find every piece in one picture, and every other shape that may be or hide a piece."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import cv2
import numpy as np

from edgecheck.scan.background import Contrast, likely_backgrounds, measure_contrast
from edgecheck.scan.clump import AREAS, Clump, read_alone, read_clump
from edgecheck.scan.clutter import has_a_knob, has_a_straight_side
from edgecheck.scan.doubts import faint_shapes, is_clean, leftover_shapes, trusted, usual_knob
from edgecheck.scan.edges import snapped
from edgecheck.scan.masks import (
    Array,
    Box,
    area_of,
    depth,
    filled,
    frame_mask,
    grown,
    opened,
    origin_of,
    outer_outlines,
    reduction,
    regions,
    resized,
    shrunk,
)
from edgecheck.scan.result import Doubt
from edgecheck.scan.second_look import read_by_edges
from edgecheck.scan.sides import Fit

_SURVEY_PIXELS = 1_000_000  # the first look, which only finds how large the pieces are
_SURVEYED_REGIONS = 16
_MOST_SURVEYED = 200
_MOST_PIXELS = 16_000_000
# A piece's width is the square root of its area, in pixels.
_WORKING_WIDTH = 88  # more shows nothing new and costs time
_LEAST_WIDTH = 26  # below this, blur can close a blank
_LONGEST_RUN = 2.6  # in widths; no straight line this long fits in a piece
_SNAP_REACH = 0.06  # in widths: how far a shadow may have moved an outline from the edge
_UNCLEAR = 0.4  # of the usual clarity along a piece's edge
_MOST_UNCLEAR = 0.02  # of its outline
_SMALLEST_SHARE = 0.6  # of a piece's area: what each piece in a heap adds to it, at least
_MOST_SECOND_LOOKS = 150


@dataclass(frozen=True)
class DoubtfulShape:
    """A doubtful shape. It is at most `most` pieces, and `guess` is the likeliest reading, if there is one."""

    doubt: Doubt
    outline: Array
    most: int
    may_be_border: bool
    guess: Fit | None


@dataclass(frozen=True)
class FoundShapes:
    """Pieces and doubtful outlines, in pixels of the picture as it was given."""

    pieces: list[Fit]
    doubts: list[DoubtfulShape]
    covered: float = 0  # the share of the picture that is not background
    is_too_small: bool = False  # things stand out, but pieces of their size cannot be read


def find_pieces(pixels: Array) -> FoundShapes:
    """Read an RGB picture."""
    survey_scale = reduction(pixels, _SURVEY_PIXELS)
    background, surveyed_width = _survey(resized(pixels, survey_scale))
    if surveyed_width is None:
        return FoundShapes([], [])
    full_width = surveyed_width / survey_scale
    scale = min(_WORKING_WIDTH / full_width, reduction(pixels, _MOST_PIXELS))
    pixels, width = resized(pixels, scale), full_width * scale

    contrast = measure_contrast(pixels, background)
    foreground = opened(contrast.plain > contrast.floor, 1)
    surround = _surround(foreground, contrast, width)
    foreground, rim = foreground & (1 - surround), grown(surround, 1) | frame_mask(surround.shape)
    pieces = []
    if width >= _LEAST_WIDTH:
        for box, clump in _clumps(foreground, contrast, rim, AREAS[0] * width**2):
            pieces += [fit.moved(origin_of(box)) for fit in read_clump(clump, width**2)]
    doubts, clutter = leftover_shapes(foreground, contrast, rim, pieces, width)
    sure = trusted(pieces, contrast, [outline for doubt, outline in doubts if doubt in ("faint", "odd")])
    if len(sure) < len(pieces):
        doubts, clutter = leftover_shapes(foreground, contrast, rim, sure, width)
    doubts += faint_shapes(pixels, [fit.points for fit in sure] + [outline for _, outline in doubts] + clutter, width)
    if width < _LEAST_WIDTH:
        return FoundShapes([], [], is_too_small=bool(doubts))
    found = _after_a_second_look(pixels, contrast, _on_their_edges(pixels, contrast, sure, width), doubts, width)
    return replace(_enlarged(found, 1 / scale), covered=float((foreground | surround).mean()))


def _on_their_edges(pixels: Array, contrast: Contrast, pieces: list[Fit], width: float) -> list[Fit]:
    """Move each piece's outline onto its edge. Where it finds none for a stretch, its other outlines are tried too."""

    def on_edges(fits: list[Fit]) -> list[tuple[Fit, Array]]:
        if not fits:
            return []
        outlines, clarity = snapped(pixels, contrast, np.array([fit.points for fit in fits]), _SNAP_REACH * width)
        return [
            (replace(fit, points=points, others=()), own)
            for fit, points, own in zip(fits, outlines, clarity, strict=True)
        ]

    best = on_edges(pieces)
    others = [
        (index, other)
        for index, (_, clarity) in enumerate(best)
        if np.mean(clarity < _UNCLEAR * np.median(clarity)) > _MOST_UNCLEAR
        for other in pieces[index].others
    ]
    for (index, _), tried in zip(others, on_edges([other for _, other in others]), strict=True):
        best[index] = max(best[index], tried, key=lambda each: np.log1p(each[1]).mean())
    return [fit for fit, _ in best]


def _after_a_second_look(
    pixels: Array, contrast: Contrast, pieces: list[Fit], doubts: list[tuple[Doubt, Array]], width: float
) -> FoundShapes:
    """Count the doubtful shapes whose edges leave no doubt, and keep a guess for the others."""
    found = FoundShapes(list(pieces), [])
    taken = filled([fit.points for fit in pieces], pixels.shape)
    for number, (doubt, outline) in enumerate(sorted(doubts, key=lambda shape: -area_of(shape[1]))):
        guess, is_sure = None, False
        if doubt != "cut_off" and area_of(outline) < 2 * AREAS[1] * width**2 and number < _MOST_SECOND_LOOKS:
            guess, is_sure = read_by_edges(pixels, contrast, outline, taken, width)
        if guess and is_sure and is_clean(guess, usual_knob(pieces or [guess])):
            found.pieces.append(guess)
            taken |= filled([guess.points], pixels.shape)
        elif not any(_covers(fit, outline) for fit in found.pieces[len(pieces) :]):
            found.doubts.append(_doubtful(doubt, outline, guess, width))
    return found


def _covers(fit: Fit, outline: Array) -> bool:
    """Whether the outline is only another fragment of this piece."""
    middle = outline.mean(axis=0).tolist()
    return area_of(outline) < fit.area and cv2.pointPolygonTest(fit.points.astype(np.float32), middle, False) > 0


def _doubtful(doubt: Doubt, outline: Array, guess: Fit | None, width: float) -> DoubtfulShape:
    shares = area_of(outline) / width**2
    is_one = guess is not None and area_of(outline) < 1.7 * guess.area
    most = 1 if is_one else max(1, math.ceil(shares / _SMALLEST_SHARE - 1), math.ceil(shares - 0.2))
    may_be_border = doubt not in ("odd", "touching") or has_a_straight_side(outline, width)
    return DoubtfulShape(doubt, outline, most, may_be_border, guess if is_one else None)


def _enlarged(found: FoundShapes, factor: float) -> FoundShapes:
    def enlarged(fit: Fit) -> Fit:
        return replace(fit, points=(fit.points + 0.5) * factor, area=fit.area * factor**2)

    doubts = [
        replace(each, outline=(each.outline + 0.5) * factor, guess=each.guess and enlarged(each.guess))
        for each in found.doubts
    ]
    return FoundShapes(list(map(enlarged, found.pieces)), doubts)


def _clumps(foreground: Array, contrast: Contrast, rim: Array, least_area: float) -> Iterator[tuple[Box, Clump]]:
    for box, mask in regions(foreground, least_area, margin=8):
        yield box, Clump(mask, contrast.within(box), rim[box])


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
    if not clumps:
        return background, None
    largest = cv2.countNonZero(clumps[0].mask)
    width = _width_from_thickness([clump for clump in clumps[:3] if cv2.countNonZero(clump.mask) > largest / 10])
    # In a close-up, the only piece may stand out in part. Its edges then show its size.
    outline = max(outer_outlines(foreground), key=area_of)
    for tried in 2 * width, width:
        if guess := read_by_edges(pixels, contrast, outline, np.zeros_like(foreground), tried)[0]:
            return background, math.sqrt(guess.area)
    return background, width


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
    width = math.sqrt(2 * math.pi) * float(np.median([depth(clump.mask).max() for clump in clumps]))
    if width < _LEAST_WIDTH:  # all that shows may be thin shadows, each about as long as its piece
        return max(width, float(np.median([max(cv2.boundingRect(clump.mask)[2:]) for clump in clumps])))
    return width


def _surround(foreground: Array, contrast: Contrast, piece_width: float) -> Array:
    """Mark what lies beyond the background at the frame, such as a scanner's rim or the table around a cloth.

    Whatever lies on it and may be a piece is left unmarked, so that it is still doubted.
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
    near_frame = cv2.dilate(frame, np.ones((17, 17), np.uint8))
    for box, mask in regions(long_runs, run):
        if (mask & frame[box]).any():
            steepness = cv2.morphologyEx(contrast.plain[box], cv2.MORPH_GRADIENT, np.ones((5, 5), np.uint8))
            edges = (steepness > 1.5 * contrast.floor) & shrunk(np.pad(mask, 1), 6)[1:-1, 1:-1]
            bodies = opened(filled(outer_outlines(grown(edges, 1)), mask.shape), 0.05 * piece_width)
            things = [
                outline + origin_of(part)
                for part, body in regions(bodies, AREAS[0] * piece_width**2 / 2)
                if not (body & near_frame[box][part]).any() and has_a_knob(body, piece_width)
                for outline in outer_outlines(body)
            ]
            surround[box] |= mask > grown(filled(things, mask.shape), 0.04 * piece_width)
    return surround
