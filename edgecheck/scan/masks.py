"""Small operations on pictures, outlines and masks, which are arrays of 0 and 1."""

import math
from collections.abc import Iterator
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Box = tuple[slice, slice]

MOST_PIXELS_A_SIDE = 32_000  # OpenCV interpolates no larger picture


def as_complex(points: Array) -> Array:
    return np.asarray(points[..., 0] + 1j * points[..., 1])


def as_points(places: Array) -> Array:
    return np.stack([places.real, places.imag], axis=-1)


def _disk(radius: float) -> Array:
    width = 2 * round(radius) + 1
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (width, width))


def grown(mask: Array, radius: float) -> Array:
    return cv2.dilate(mask.astype(np.uint8), _disk(radius))


def shrunk(mask: Array, radius: float) -> Array:
    return cv2.erode(mask.astype(np.uint8), _disk(radius))


def opened(mask: Array, radius: float) -> Array:
    """The mask without its parts that are thinner than twice the radius."""
    return grown(shrunk(mask, radius), radius)


def frame_mask(shape: tuple[int, ...]) -> Array:
    """A mask of the outermost pixels."""
    mask = np.ones(shape[:2], np.uint8)
    mask[1:-1, 1:-1] = 0
    return mask


def filled(outlines: list[Array], shape: tuple[int, ...]) -> Array:
    mask = np.zeros(shape[:2], np.uint8)
    for outline in outlines:
        cv2.fillPoly(mask, [outline.round().astype(np.int32)], (1,))
    return mask


def outer_outlines(mask: Array, least_area: float = 0) -> list[Array]:
    """The outlines of the mask's regions as (x, y) points, each running clockwise on the screen."""
    contours, _ = cv2.findContours(mask.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    return [contour[::-1, 0] for contour in contours if cv2.contourArea(contour) >= least_area]


def area_of(outline: Array) -> float:
    return cv2.contourArea(outline.astype(np.float32))


def depth(mask: Array) -> Array:
    """Each pixel's distance to the nearest one outside the mask. Beyond the array is outside."""
    return cv2.distanceTransform(np.pad(mask.astype(np.uint8), 1), cv2.DIST_L2, 3)[1:-1, 1:-1]


def regions(mask: Array, least_area: float, margin: int = 0) -> Iterator[tuple[Box, Array]]:
    """Yield each connected region's box, widened by `margin`, and its mask within that box."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats(mask.astype(np.uint8))
    for label in np.flatnonzero(stats[1:, cv2.CC_STAT_AREA] >= least_area) + 1:
        x, y, width, height = stats[label, :4].tolist()
        box = slice(max(y - margin, 0), y + height + margin), slice(max(x - margin, 0), x + width + margin)
        yield box, (labels[box] == label).astype(np.uint8)


def values_at(values: Array, points: Array) -> Array:
    """The values of the pixels nearest to (x, y) points."""
    x, y = points.round().astype(int).T
    return np.asarray(values[y.clip(0, values.shape[0] - 1), x.clip(0, values.shape[1] - 1)])


def origin_of(box: Box) -> Array:
    """The (x, y) of the box's top left pixel, which added to points in the box gives them in the picture."""
    return np.array([box[1].start, box[0].start])


def reduction(pixels: Array, most: float) -> float:
    """The scale, 1 or less, at which the picture has at most so many pixels and OpenCV can interpolate it."""
    return min(1.0, math.sqrt(most / pixels[..., 0].size), MOST_PIXELS_A_SIDE / max(pixels.shape))


def reduced(pixels: Array, most: float) -> Array:
    return resized(pixels, reduction(pixels, most))


def resized(pixels: Array, scale: float) -> Array:
    size = max(1, round(pixels.shape[1] * scale)), max(1, round(pixels.shape[0] * scale))
    while pixels.shape[1] >= 2 * size[0] and pixels.shape[0] >= 2 * size[1]:  # halving is far quicker than any ratio
        pixels = cv2.resize(pixels, (pixels.shape[1] // 2, pixels.shape[0] // 2), interpolation=cv2.INTER_AREA)
    return cv2.resize(pixels, size, interpolation=cv2.INTER_LINEAR)
