"""Trace the holes in a photo or a scan of a finished puzzle that lies on plain paper."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import cv2
import numpy as np

from edgecheck.missing.openings import LEAST_WIDTH, Opening, openings_in, pieces_in
from edgecheck.scan.background import Contrast, centered_lab, color_distance, unshaded_distance
from edgecheck.scan.edges import colors_at, outward, snapped, steepness_of
from edgecheck.scan.masks import (
    Array,
    Box,
    area_of,
    as_complex,
    as_points,
    depth,
    filled,
    grown,
    opened,
    reduced,
    regions,
    resized,
    shrunk,
)
from edgecheck.scan.sides import fit_piece, resampled_line, without_specks

_SEARCH_PIXELS = 2_500_000
_MOST_PATCHES = 400
_TOLERANCES = (9.0, 18.0, 32.0)  # in 8-bit Lab: how far from the paper's color a pixel of it may be
_POINTS_A_WIDTH = 70
_TRACED_WIDTH = 130  # pixels across a piece, as its outline is traced
_REACHES = (0.09, 0.04, 0.04)  # of a piece's width. Shadow may hide an edge, and a narrow nook takes several steps
_MOST_LIKE_PAPER = 0.4  # of what lies around a hole. More, and it is a plain piece among its like
_SAME_PAPER = 14.0


@dataclass(frozen=True)
class TracedHole:
    """`outline` is clockwise complex points in pixels. About so many `pieces` would fill it. `paper` is Lab."""

    outline: Array
    pieces: int
    paper: Array
    clarity: float
    is_among_cuts: bool  # whether any lines show around it, as the seams of a puzzle do

    @property
    def width(self) -> float:
        return math.sqrt(area_of(as_points(self.outline)) / self.pieces)


def trace_holes(pixels: Array) -> list[TracedHole]:
    """The holes in an RGB picture, from top to bottom."""
    small = reduced(pixels, _SEARCH_PIXELS)
    lab, steepness = centered_lab(cv2.GaussianBlur(small, (3, 3), 0)), steepness_of(small)
    found: list[TracedHole] = []
    for opening, paper, pieces in _likely_openings(lab, steepness):
        enlarged = replace(opening, line=(opening.line + 0.5 + 0.5j) * pixels.shape[1] / small.shape[1] - (0.5 + 0.5j))
        found += filter(None, [_traced(pixels, enlarged, paper, pieces)])
    holes: list[TracedHole] = []
    for hole in sorted(found, key=lambda hole: -hole.clarity):
        is_same_paper = not holes or _shade_apart(hole.paper, holes[0].paper) < _SAME_PAPER
        is_same_size = not holes or 0.6 < hole.width / holes[0].width < 1.6
        if is_same_paper and is_same_size and not any(_overlap(hole, other) for other in holes):
            holes.append(hole)
    return sorted(holes, key=lambda hole: (round(hole.outline.mean().imag / holes[0].width), hole.outline.mean().real))


def _shade_apart(first: Array, second: Array) -> float:
    darker, lighter = sorted((first, second), key=lambda color: color[0])
    return float(unshaded_distance(darker[None, None], lighter[None, None])[0, 0])


def _overlap(hole: TracedHole, other: TracedHole) -> bool:
    corner = np.minimum(as_points(hole.outline).min(axis=0), as_points(other.outline).min(axis=0))
    first, second = (
        filled([(as_points(each.outline) - corner) * 20 / hole.width], (200, 200)) for each in (hole, other)
    )
    return bool((first & second).sum() > 100)


def _even_patches(steepness: Array) -> list[tuple[Box, Array]]:
    """The largest patches of one color. Noise is stronger in dark paper, so two limits are tried."""
    limit = max(1.0, 3 * float(np.percentile(steepness[::3, ::3], 10)))
    smooth, grainy = (opened(steepness < factor * limit, 3) for factor in (1, 2.2))
    patches = [
        (box, patch) for box, patch in regions(grainy, LEAST_WIDTH**2 / 3) if smooth[box][patch > 0].mean() < 0.7
    ]
    patches += regions(smooth, LEAST_WIDTH**2 / 3)
    return sorted(patches, key=lambda patch: -cv2.countNonZero(patch[1]))[:_MOST_PATCHES]


def _likely_openings(lab: Array, steepness: Array) -> Iterator[tuple[Opening, Array, int]]:
    """Spread from each even patch over all that has its color, and yield the outlines that a die may have cut."""
    for inner, patch in _even_patches(steepness):
        paper, margin = np.median(lab[inner][patch > 0][::5], axis=0), min(max(patch.shape), 300)
        top, left = max(inner[0].start - margin, 0), max(inner[1].start - margin, 0)
        box = slice(top, inner[0].stop + margin), slice(left, inner[1].stop + margin)
        seed = np.zeros(lab[box].shape[:2], bool)
        seed[inner[0].start - top :, inner[1].start - left :][: patch.shape[0], : patch.shape[1]] = patch > 0
        plain, unshaded = _distances(lab[box], paper)
        masks = [distance < tolerance for tolerance in _TOLERANCES for distance in (plain, unshaded)]
        last = np.zeros_like(seed)
        for mask in [*masks, grown(seed, 2)]:
            _, labels = cv2.connectedComponents(opened(mask | seed, 2), connectivity=4)
            spread = labels == np.bincount(labels[seed]).argmax()
            if not shrunk(spread != last, 1).any():  # so like the last that it can show nothing new
                continue
            last = spread
            for opening in openings_in(spread.astype(np.uint8)):
                outline = opening.outline()
                if (pieces := pieces_in(outline, opening.flats)) and _stands_apart(opening, pieces, plain):
                    # The light may change across a large sheet, so the paper's color is taken in this very hole.
                    color = np.median(lab[box][filled([as_points(outline)], seed.shape) > 0], axis=0)
                    yield replace(opening, line=opening.line + complex(left, top)), color, pieces


def _stands_apart(opening: Opening, pieces: int, distances: Array) -> bool:
    """Whether most of what lies around it differs from the paper, given each pixel's distance from that color."""
    width = opening.piece_width(pieces)
    around = (opening.line + 0.1 * width * outward(opening.line))[None, opening.lead : len(opening.line) - opening.tail]
    return bool((colors_at(distances, around) < _TOLERANCES[1]).mean() <= _MOST_LIKE_PAPER)


def _distances(lab: Array, paper: Array) -> tuple[Array, Array]:
    behind = np.broadcast_to(paper, lab.shape)
    return color_distance(lab - behind), unshaded_distance(lab, behind)


def _traced(pixels: Array, opening: Opening, paper: Array, pieces: int) -> TracedHole | None:
    """Move the opening's line onto the edge of the pieces around it. Returns None if it then is no hole."""
    width = opening.piece_width(pieces)
    low = np.maximum(as_points(opening.line).min(axis=0) - width / 2, 0).astype(int)
    high = (as_points(opening.line).max(axis=0) + width / 2).astype(int)
    whole = pixels[low[1] : high[1], low[0] : high[0]]
    near = resized(whole, min(1.0, _TRACED_WIDTH / width))
    factor, origin = np.array(whole.shape[1::-1]) / near.shape[1::-1], low - 0.5
    width /= factor[0]

    rough = as_complex((as_points(opening.line) - origin) / factor - 0.5)
    along = np.append(0, np.abs(np.diff(rough)).cumsum())
    count = int(along[-1] / max(1, width / _POINTS_A_WIDTH))
    lead = round(count * along[opening.lead] / along[-1])
    tail = round(count * (1 - along[-1 - opening.tail] / along[-1]))
    plain, unshaded = _distances(centered_lab(cv2.GaussianBlur(near, (3, 3), 0)), paper)
    # Here the paper takes the part of a piece, and the puzzle that of the background.
    papery = (3 / (1 + (unshaded / _TOLERANCES[0]) ** 2)).astype(np.float32)
    ground, line = np.median(near[plain < np.percentile(plain, 10) + 1], axis=0), resampled_line(rough, count)
    edge = slice(lead, count - tail)
    for reach in _REACHES:
        line[edge] = resampled_line(line[edge], count - lead - tail)
        moved, clarity = snapped(near, Contrast(papery, papery, 1, ground), as_points(line)[None], reach * width)
        line = as_complex(moved[0])
    opening = replace(opening, line=line, lead=lead, tail=tail)
    outline = opening.outline()

    inside = filled([as_points(outline)], near.shape)
    beyond = cv2.distanceTransform(1 - inside, cv2.DIST_L2, 3) / width
    core, ring = depth(inside) > 0.13 * width, (beyond > 0.1) & (beyond < 0.45)
    if not core.any() or (unshaded[core] > _TOLERANCES[1]).mean() > 0.03 or not _stands_apart(opening, pieces, plain):
        return None
    if not (pieces := pieces_in(outline, opening.flats)):
        return None
    if pieces == 1 and (fit := fit_piece(as_points(outline))):
        outline = np.concatenate([without_specks(line)[:-1] for line in fit.side_lines])
    steepness = steepness_of(near)
    ring &= depth(unshaded > _TOLERANCES[1]) > 0.06 * width  # not the rims of other things in the paper's color
    has_lines = np.count_nonzero(steepness[ring] > 1.5 + 4 * np.median(steepness[core])) > 0.01 * np.count_nonzero(ring)
    in_pixels = as_complex((as_points(outline) + 0.5) * factor + origin)
    return TracedHole(in_pixels, pieces, paper, float(np.log1p(clarity[0, edge]).mean()), bool(has_lines))
