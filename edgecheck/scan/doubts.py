"""Decide what cannot be counted, and why. A piece's width is the square root of its area, in pixels."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from edgecheck.scan.background import Contrast, faint_edges
from edgecheck.scan.clump import AREAS
from edgecheck.scan.clutter import has_a_knob, is_another_thing, is_grain, sharpness
from edgecheck.scan.masks import (
    Array,
    Box,
    filled,
    grown,
    opened,
    origin_of,
    outer_outlines,
    regions,
    resized,
    shrunk,
    values_at,
)
from edgecheck.scan.result import Doubt
from edgecheck.scan.sides import Fit

_DUST = 0.04  # of a piece's area: anything smaller than a small tab
_DUST_AT_RIM = 0.013  # only the tip of a tab may show there
_DUST_PIXELS = 70  # blur spreads a speck this far, however small the pieces
_SHADOW_REACH = 0.25  # of a piece's width
_FAINT_WIDTH = 40  # pixels across a piece in the search for faint ones, where averaging lowers the noise
_LEAST_FAINT_CONTRAST = 3  # in 8-bit RGB levels
_MANY_UNREAD = 0.13  # of a picture's shapes
_MOST_MELTED = 0.02
_SOFT = 0.75  # of the sharpness of the counted pieces
_THICK = 0.12  # of a piece's width: the shadow of a faint piece holds no disk of this radius
_DIM = 3  # times the contrast that the background's grain may have


class _Limits(NamedTuple):
    """What an outline may have. Angles are in degrees, and knobs are measured against the picture's usual one."""

    roughness: float
    bend: float
    shallowest_knob: float
    largest_knob: float
    wobble: float  # of a flat side, as a share of its length


# Nearly all clean outlines are within the strict limits.
_STRICT = _Limits(roughness=14.5, bend=92, shallowest_knob=0.65, largest_knob=1.6, wobble=0.012)
_LENIENT = _Limits(roughness=24, bend=130, shallowest_knob=0.5, largest_knob=2.1, wobble=1)
# On backs, no print can bite into an outline.
_FACE_DOWN = _LENIENT._replace(roughness=180, bend=180, shallowest_knob=0.35, largest_knob=3)


def leftover_shapes(
    foreground: Array, contrast: Contrast, rim: Array, pieces: list[Fit], width: float
) -> tuple[list[tuple[Doubt, Array]], list[Array]]:
    """Outline whatever stands out and is not a counted piece, its shadow or dust: the doubts, and then the clutter."""
    piece_area = width**2
    unexplained, gathered, clutter = _unexplained(foreground, contrast, rim, pieces, width)
    shapes: list[tuple[Doubt, Array]] = []
    lookalikes: list[tuple[Doubt, Array]] = []  # plain things that are small enough to be a patch of print
    for box, near in regions(gathered, 0, margin=2):
        mask = near & unexplained[box]
        area, is_at_rim = np.count_nonzero(mask), (grown(mask, 1) & rim[box]).any()
        is_dust = area < max(_DUST_PIXELS, (_DUST_AT_RIM if is_at_rim else _DUST) * piece_area)
        if is_dust or is_grain(mask, contrast.plain[box], width):
            continue
        doubt: Doubt = "cut_off" if is_at_rim else _doubt_about(mask, contrast.within(box), width)
        outline = outer_outlines(near)[0] + origin_of(box)
        if not pieces or doubt == "faint" or (is_at_rim and area < piece_area) or not is_another_thing(mask, width):
            shapes.append((doubt, outline))
        elif area < piece_area:
            lookalikes.append((doubt, outline))
        else:
            clutter.append(outline)
    # Where print melts into the background, a plain patch may be all that shows of a piece.
    if lookalikes and (any(doubt == "faint" for doubt, _ in shapes) or any(_melts(fit, contrast) for fit in pieces)):
        return shapes + lookalikes, clutter
    return shapes, clutter + [outline for _, outline in lookalikes]


def _unexplained(
    foreground: Array, contrast: Contrast, rim: Array, pieces: list[Fit], width: float
) -> tuple[Array, Array, list[Array]]:
    """Return the mask of what no piece, shadow or smear explains, the same with nearby fragments joined, and the
    outlines of the thick smears."""
    distance = cv2.distanceTransform(1 - filled([fit.points for fit in pieces], foreground.shape), cv2.DIST_L2, 3)
    may_be_shadow = (distance < _SHADOW_REACH * width) & (contrast.unshaded <= contrast.floor)
    rest = opened((foreground > 0) & (distance > 0.06 * width) & ~may_be_shadow, max(1, 0.012 * width))
    usual_sharpness = cache(lambda: np.median([_sharpness_of(fit, contrast, width) for fit in pieces[:7]] or [0]))

    def is_a_smear(box: Box, mask: Array) -> bool:
        """Whether it is a soft patch or a dim streak on the background."""
        plain = contrast.plain[box]
        if np.percentile(plain[mask > 0], 90) < _DIM * contrast.floor and is_grain(mask, plain, width):
            return True
        is_soft = sharpness(mask, plain, distance[box] > 0.1 * width, width) < _SOFT * usual_sharpness()
        return bool(is_soft) and not has_a_knob(mask, width)

    unexplained, gathered, smears = np.zeros_like(foreground), np.zeros_like(foreground), []
    for box, mask in regions(rest, _DUST * width**2 / 4, margin=round(0.2 * width)):
        is_sliver_of_rim = (grown(mask, 1) & rim[box]).any() and not shrunk(mask > rim[box], 0.04 * width).any()
        if is_sliver_of_rim:
            continue
        if not is_a_smear(box, mask):
            unexplained[box] |= mask
            # Fragments that lie close together are most likely one piece that melts into the background.
            is_fragment = cv2.countNonZero(mask) < AREAS[0] * width**2
            gathered[box] |= grown(mask, 0.13 * width) if is_fragment else mask
        elif shrunk(mask, _THICK * width).any():
            smears.append(outer_outlines(mask)[0] + origin_of(box))
    return unexplained, gathered, smears


def _doubt_about(mask: Array, contrast: Contrast, width: float) -> Doubt:
    """Why a shape that is clear of the rim could not be read."""
    if np.count_nonzero(mask) > 1.5 * width**2:
        return "touching"
    fragments = outer_outlines(mask)
    inside = shrunk(filled(fragments, mask.shape), 0.05 * width) > 0
    is_faint = len(fragments) > 1 or not inside.any() or np.percentile(contrast.plain[inside], 5) < 2 * contrast.floor
    return "faint" if is_faint else "odd"


def _sharpness_of(fit: Fit, contrast: Contrast, width: float) -> float:
    x, y = np.maximum(fit.points.min(axis=0) - 8, 0).astype(int)
    right, bottom = fit.points.max(axis=0).astype(int) + 8
    plain = contrast.plain[y:bottom, x:right]
    return sharpness(filled([fit.points - (x, y)], plain.shape), plain, np.ones_like(plain), width)


def _melts(fit: Fit, contrast: Contrast) -> bool:
    return bool((_contrasts_inside(fit, contrast) < contrast.floor).mean() > _MOST_MELTED)


def faint_shapes(pixels: Array, known: list[Array], width: float) -> Iterator[tuple[Doubt, Array]]:
    """Outline things of a piece's size that are too faint to stand out, but whose edge shows all around."""
    scale = min(1.0, _FAINT_WIDTH / width)
    pixels, width = cv2.blur(resized(pixels, scale), (2, 2)), width * scale
    edges = faint_edges(pixels)
    is_free = 1 - grown(filled([outline * scale for outline in known], edges.shape), 0.15 * width)
    edges &= is_free
    closed = shrunk(grown(edges, 0.05 * width), 0.05 * width)
    for box, mask in regions(closed, 2 * width, margin=round(0.3 * width)):
        body = opened(filled(outer_outlines(mask), mask.shape), 0.12 * width)
        for outline in outer_outlines(body, AREAS[0] * width**2):
            spans = np.array(cv2.minAreaRect(outline)[1]) / width
            inside = filled([outline], mask.shape)
            around = (grown(inside, 0.25 * width) > grown(inside, 0.1 * width)) & (is_free[box] > 0)
            is_like_a_piece = 0.7 < spans.min() <= spans.max() < 2.2 and spans.max() < 2 * spans.min()
            if is_like_a_piece and _differs(pixels[box][inside > 0], pixels[box][around]):
                yield "faint", (outline + origin_of(box)) / scale


def _differs(inside: Array, around: Array) -> bool:
    """Whether a patch has another color than all that is around it, which wood grain and creases do not."""
    differences = (around - np.median(inside, axis=0)).reshape(-1, 3)
    if len(differences) < len(inside) / 4:
        return False
    lower, upper = np.percentile(differences, (15, 85), axis=0)
    return bool(max(lower.max(), -upper.min()) >= _LEAST_FAINT_CONTRAST)


def trusted(pieces: list[Fit], contrast: Contrast, unread: list[Array]) -> list[Fit]:
    """Return the pieces to count, given the outlines of the picture's faint and odd shapes.

    Print of the background's color takes bites out of an outline, and a bite can look like a blank. Where that
    is likely, a piece must be smooth, and have tabs and blanks much like those of the others.
    """
    if not pieces:
        return []
    usual = usual_knob(pieces)
    insides = [_contrasts_inside(fit, contrast) for fit in pieces]
    is_one_color = [inside[len(inside) // 50] > 0.6 * inside[len(inside) // 2] for inside in insides]
    if np.mean(is_one_color) >= 0.9:
        usual_limits = _FACE_DOWN
    else:
        usual_limits = _STRICT if len(unread) > max(1, _MANY_UNREAD * (len(unread) + len(pieces))) else _LENIENT
    # The outline of a fragment is wide, so it overlaps any piece from which a dark line may have parted it.
    near_unread = filled(unread, contrast.plain.shape)

    def is_trusted(fit: Fit, inside: Array) -> bool:
        limits = _STRICT if (inside < contrast.floor).mean() > _MOST_MELTED else usual_limits
        if "plain" in fit.sides and usual_limits is not _FACE_DOWN:  # a bite out of a flat side can look like a wave
            limits = limits._replace(roughness=_STRICT.roughness, bend=_STRICT.bend)
        return values_at(near_unread, fit.points).mean() < 0.04 and _is_within(limits, fit, usual)

    return [fit for fit, inside in zip(pieces, insides, strict=True) if is_trusted(fit, inside)]


def usual_knob(pieces: list[Fit]) -> Array:
    """The median depth and width of the tabs and blanks."""
    return np.asarray(np.median([(knob.depth, knob.width) for fit in pieces for knob in fit.knobs], axis=0))


def is_clean(fit: Fit, usual: Array) -> bool:
    """Whether the outline is as smooth as a die cuts, with tabs and blanks of about the usual size."""
    return _is_within(_STRICT._replace(wobble=1), fit, usual)


def _is_within(limits: _Limits, fit: Fit, usual: Array) -> bool:
    return (
        fit.roughness <= limits.roughness
        and fit.sharpest_bend <= limits.bend
        and all(limits.shallowest_knob <= knob.depth / usual[0] <= limits.largest_knob for knob in fit.knobs)
        and all(knob.width / usual[1] <= limits.largest_knob for knob in fit.knobs)
        and all(flat.depth <= limits.wobble * flat.width for flat in fit.profiles if flat.side == "flat")
    )


def _contrasts_inside(fit: Fit, contrast: Contrast) -> Array:
    """The contrasts of the piece's pixels, lowest first."""
    x, y, width, height = cv2.boundingRect(fit.points.astype(np.float32))
    values = contrast.plain[y : y + height, x : x + width]
    inside = shrunk(filled([fit.points - (x, y)], values.shape), 3) > 0
    return np.sort(values[inside])
