"""Estimate the background's color at every place, and measure how far each pixel is from it.

Colors are in OpenCV's 8-bit Lab, in which a difference of about 4 is just visible.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import cv2
import numpy as np

from edgecheck.scan.masks import Array, Box, frame_mask, grown, opened, reduced, regions

_SURVEY_PIXELS = 200_000  # light changes slowly, so a small copy shows the background well enough
_LEAST_CONTRAST = 12.0  # above the ringing that JPEG leaves around edges
_EVEN_LIMITS = (5, 9, 16, 28)  # color change between neighbors, from smooth paper to coarse cloth
_SHADOW_EDGE = 20  # the same at the soft edge of a shadow, which is less than at a piece's
_BAND_ROWS = 16  # a band of floats stays in the processor's cache
_GROWTH_STEPS = 8
_DEEPEST_SHADOW = 0.4  # the share of the background's lightness that a piece's shadow still has
_COLOR_WEIGHT = 1.5  # shadows change lightness far more than hue, so hue is the better evidence
_CENTERING = np.array(
    [[1, 0, 0, 0], [0, _COLOR_WEIGHT, 0, -128 * _COLOR_WEIGHT], [0, 0, _COLOR_WEIGHT, -128 * _COLOR_WEIGHT]], np.float32
)


@dataclass(frozen=True)
class Contrast:
    """Each pixel's difference from the background.

    `unshaded` is the difference that no shadow can explain. Below `floor`, a difference may be the background's grain.
    """

    plain: Array
    unshaded: Array
    floor: float
    ground: Array  # the background's usual color, in RGB

    def within(self, box: Box) -> "Contrast":
        return replace(self, plain=self.plain[box], unshaded=self.unshaded[box])


def likely_backgrounds(pixels: Array) -> Iterator[Array]:
    """Yield one or two small Lab pictures of the background alone, continued beneath the pieces.

    The first is the surface that most things lie on. In a dense heap that may be the pieces themselves, with their
    gaps as the things, so the second is the surface along the frame, if that is another.
    """
    small = reduced(pixels, _SURVEY_PIXELS)
    lab = _centered(cv2.medianBlur(cv2.cvtColor(small, cv2.COLOR_RGB2Lab), 3))
    steepness = _change_among_neighbors(lab)
    limits = np.maximum(_EVEN_LIMITS, np.percentile(steepness, 10))
    choices = [(*_surrounding_region(steepness <= limit), limit) for limit in limits]
    best_score = max(score for score, _, _ in choices)
    _, known, limit = next(choice for choice in choices if choice[0] >= 0.7 * best_score)
    is_even = steepness <= limit
    is_gradual = steepness <= max(limit, _SHADOW_EDGE)
    yield _grown_from(known, lab, is_even, is_gradual)
    frame = frame_mask(known.shape) > 0
    if known[frame].mean() < 0.25:
        distance = color_distance(lab - np.median(lab[frame], axis=0))
        yield _grown_from(frame & (distance <= np.median(distance[frame])), lab, is_even, is_gradual)


def _grown_from(known: Array, lab: Array, is_even: Array, is_gradual: Array) -> Array:
    """Follow the background outward from the known pixels, through slow changes of light."""
    for _ in range(_GROWTH_STEPS):
        background = _continued(lab, known, halvings=3)
        distance = color_distance(lab - background)
        tolerance = max(6.0, 4 * float(np.median(distance[known])))
        agreeing = (distance <= tolerance) & is_even
        if not agreeing.any() or np.count_nonzero(agreeing != known) < known.size / 2000:
            break
        known = agreeing
    shadows = _cast_shadows(known, is_gradual & (unshaded_distance(lab, background) <= 2 * tolerance))
    return _continued(lab, known | shadows, halvings=1) if shadows.any() else background


def _cast_shadows(known: Array, may_be_shadow: Array) -> Array:
    """Mark shadows such as the photographer's: large, reaching in from the frame, and fading into the background."""
    shadows, frame, touching = np.zeros_like(known), frame_mask(known.shape), grown(known, 1)
    for box, mask in regions(opened(may_be_shadow, 1) > known, known.size / 100):
        if (mask & frame[box]).any() and (mask & touching[box]).any():
            shadows[box] |= mask > 0
    return shadows


def unshaded_distance(colors: Array, behind: Array) -> Array:
    """The distance from each color to the nearest that a shadow on the background could have."""
    shade = (colors[..., 0] / np.maximum(behind[..., 0], 1)).clip(_DEEPEST_SHADOW, 1)
    weakened = (1 + 2 * shade) / 3  # a shadow weakens the background's hue less than its lightness
    return color_distance(colors - behind * cv2.merge([shade, weakened, weakened]))


def measure_contrast(pixels: Array, background: Array) -> Contrast:
    lab = cv2.GaussianBlur(cv2.cvtColor(pixels, cv2.COLOR_RGB2Lab), (3, 3), 0)
    height, width = lab.shape[:2]
    stretched = cv2.resize(background, (background.shape[1], height))
    plain, unshaded = np.empty((2, height, width), np.float32)
    for top in range(0, height, _BAND_ROWS):
        rows = slice(top, top + _BAND_ROWS)
        colors = _centered(lab[rows])
        behind = cv2.resize(stretched[rows], colors.shape[1::-1])
        plain[rows] = color_distance(colors - behind)
        unshaded[rows] = unshaded_distance(colors, behind)
    grain = float(np.percentile(plain[::4, ::4], 20))  # at least this much of any usable picture is background
    ground = np.median(pixels[::4, ::4][plain[::4, ::4] <= grain], axis=0)
    return Contrast(plain, unshaded, max(_LEAST_CONTRAST, 5 * grain), ground)


def faint_edges(pixels: Array) -> Array:
    """Mark where the color changes more than the background's grain makes it, however little that is."""
    lab = cv2.GaussianBlur(centered_lab(pixels), (0, 0), 1.0)
    steepness = _change_among_neighbors(lab)
    return np.asarray(steepness > max(2.0, 2.5 * float(np.percentile(steepness[::2, ::2], 35))), np.uint8)


def _change_among_neighbors(lab: Array) -> Array:
    return color_distance(cv2.morphologyEx(lab, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)))


def centered_lab(pixels: Array) -> Array:
    return _centered(cv2.cvtColor(pixels, cv2.COLOR_RGB2Lab))


def _centered(lab: Array) -> Array:
    """Lab as floats, with gray at zero hue."""
    return cv2.transform(lab.astype(np.float32), _CENTERING)


def color_distance(colors: Array) -> Array:
    return cv2.sqrt(cv2.transform(colors * colors, np.ones((1, 3), np.float32)))


def _surrounding_region(is_even: Array) -> tuple[float, Array]:
    """Return a score and the mask of the even region that is most like a background.

    That is a large one with many things lying on it. The table around a cloth may be as even, but surrounds only one.
    """
    best = 0.0, is_even
    for box, mask in regions(opened(is_even, 1), is_even.size / 50):
        contours, hierarchy = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
        holes = np.array([cv2.contourArea(contour) for contour in contours])[hierarchy[0, :, 3] >= 0]
        things = holes[(holes > is_even.size / 4000) & (holes < is_even.size / 5)]
        score = np.sqrt(things).sum() + (mask.size * cv2.countNonZero(mask)) ** 0.25 / 2
        if score > best[0]:
            best = score, np.zeros_like(is_even)
            best[1][box] = mask
    return best


def _continued(colors: Array, known: Array, halvings: int) -> Array:
    """Smooth the known colors by halving their picture so many times, and fill each gap from an ever coarser copy."""
    weights = known.astype(np.float32)
    levels = [cv2.merge([*cv2.split(colors * weights[..., None]), weights])]
    while max(levels[-1].shape[:2]) > 2 or len(levels) < 4:
        levels.append(cv2.pyrDown(levels[-1]))
    estimate = np.broadcast_to(colors[known].mean(axis=0), levels[-1][..., :3].shape).astype(np.float32)
    for level in reversed(levels[halvings:]):
        coarse = cv2.resize(estimate, level.shape[1::-1])
        prior = 0.05  # the coarser copy counts as much as this share of known pixels
        estimate = (level[..., :3] + prior * coarse) / (level[..., 3:] + prior)
    return cv2.resize(estimate, colors.shape[1::-1])
