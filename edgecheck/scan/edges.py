"""Follow a piece's edge itself: the line of sharpest change, whatever the colors on its two sides."""

from collections.abc import Iterator

import cv2
import numpy as np

from edgecheck.scan.background import Contrast
from edgecheck.scan.masks import (
    MOST_PIXELS_A_SIDE,
    Array,
    as_complex,
    as_points,
    filled,
    grown,
    opened,
    outer_outlines,
    shrunk,
)

_STEP = 0.5  # pixels between the samples across an edge
_SHADOWS_EDGE = 0.15  # the clarity that an edge keeps if what lies within it may be a shadow
_STANDS_OUT = 1.5  # times the background's grain: such a contrast beyond an edge halves its clarity
_POLISH = 1.5  # pixels that a second pass may move an outline, now that its normals are true
_SHADE = 0.6  # the share of a change that is discounted, if a shadow could make it
_BEYOND = 6  # samples past an edge, where its blur has ended
_SWERVE = 0.12  # what a path pays for moving one sample sideways, where the strongest edge earns 1
_RUN_UP = 24  # points by which a path starts early and ends late, so that its ends meet
_EDGE_LEVELS = (2.0, 3.0, 4.5, 6.5, 9.0, 13.0)  # multiples of the background's own steepness
_LEAST_GRAIN = 0.3  # in levels a pixel, for a picture with no noise at all


def colors_at(pixels: Array, places: Array) -> Array:
    """Interpolate the picture at complex places, in an array of two or more dimensions."""
    x, y = (part.astype(np.float32).reshape(-1, places.shape[-1]) for part in (places.real, places.imag))
    bands = (slice(start, start + MOST_PIXELS_A_SIDE) for start in range(0, len(x), MOST_PIXELS_A_SIDE))
    colors = np.concatenate(
        [cv2.remap(pixels, x[band], y[band], cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE) for band in bands]
    )
    return colors.reshape(*places.shape, *pixels.shape[2:]).astype(np.float32)


def outward(outlines: Array, arm: int = 2) -> Array:
    """Unit normals of closed clockwise outlines of complex points."""
    along = np.roll(outlines, -arm, axis=-1) - np.roll(outlines, arm, axis=-1)
    return np.asarray(-1j * along / np.maximum(np.abs(along), 1e-9))


def snapped(pixels: Array, contrast: Contrast, outlines: Array, reach: float) -> tuple[Array, Array]:
    """Move outlines, indexed by outline, point and axis, onto the clearest edge within `reach` pixels.

    Returns them, and the edge's clarity at each point: its steepness in levels a pixel, or less unless it has a
    piece within and the background beyond. Where a threshold puts an outline depends on the print and the shadow.
    The steepest change does not, and is found to a fraction of a pixel.
    """
    shade = (contrast.ground + 1.0) / np.linalg.norm(contrast.ground + 1.0)
    channels = (np.eye(3) - _SHADE * np.outer(shade, shade)).astype(np.float32)
    places, clarity = _moved_onto_edges(pixels, channels, contrast, as_complex(outlines), reach)
    return as_points(_moved_onto_edges(pixels, channels, None, places, min(reach, _POLISH))[0]), clarity


def _moved_onto_edges(
    pixels: Array, channels: Array, contrast: Contrast | None, places: Array, reach: float
) -> tuple[Array, Array]:
    normals, half = outward(places, 3), round(reach / _STEP)
    origins, steps = places.astype(np.complex64)[..., None], (normals * _STEP).astype(np.complex64)[..., None]
    colors = colors_at(pixels, origins + steps * np.arange(-half - 2, half + 3, dtype=np.float32)) @ channels.T
    change = _smoothed_along(colors[:, :, 3:-1] + colors[:, :, 4:] - colors[:, :, 1:-3] - colors[:, :, :-4])
    clarity = steepness = np.sqrt(np.einsum("...c,...c", change, change)) / (6 * _STEP)
    if contrast:
        wider = np.arange(-half - _BEYOND, half + _BEYOND + 1, dtype=np.float32)
        standing_out = (colors_at(contrast.unshaded, origins + steps * wider) / contrast.floor) ** 2
        within, beyond = standing_out[..., : -2 * _BEYOND], standing_out[..., 2 * _BEYOND :]
        clarity = steepness * (within + _SHADOWS_EDGE) / (within + 1) / (1 + beyond / _STANDS_OUT**2)
    path = _best_paths(clarity / (clarity.max(axis=2, keepdims=True) + 1)).clip(1, 2 * half - 1)[..., None]
    before, at, after = (np.take_along_axis(steepness, path + shift, 2)[..., 0] for shift in (-1, 0, 1))
    fraction = ((after - before) / np.maximum(2 * (2 * at - before - after), 1e-3)).clip(-1, 1)
    moved = places + normals * (path[..., 0] + fraction - half) * _STEP
    smooth = _smoothed_along(moved)  # that shrinks every bend, so the smooth part of what it took is given back
    return smooth + _smoothed_along(moved - smooth), np.take_along_axis(clarity, path, 2)[..., 0]


def _smoothed_along(values: Array) -> Array:
    return np.asarray((np.roll(values, 1, axis=1) + 2 * values + np.roll(values, -1, axis=1)) / 4)


def _best_paths(gains: Array) -> Array:
    """For each outline, the sample to take at each point so that the gains, less the swerving, are greatest."""
    count, length, samples = gains.shape
    order = np.arange(-_RUN_UP, length + _RUN_UP) % length
    totals = np.full((len(order), count, samples + 2), -np.inf, np.float32)
    totals[:, :, 1:-1] = gains[:, order].transpose(1, 0, 2)
    for step in range(1, len(order)):
        last = totals[step - 1]
        totals[step, :, 1:-1] += np.maximum(last[:, 1:-1], np.maximum(last[:, :-2], last[:, 2:]) - _SWERVE)
    moves, rows = np.array([-1, 0, 1]), np.arange(count)[:, None]
    costs = _SWERVE * np.abs(moves)
    path = np.empty((len(order), count), int)
    path[-1] = totals[-1].argmax(axis=1)
    for step in range(len(order) - 2, _RUN_UP - 1, -1):
        path[step] = path[step + 1] - 1 + (totals[step][rows, path[step + 1][:, None] + moves] - costs).argmax(axis=1)
    return path[_RUN_UP:-_RUN_UP].T - 1


def steepness_of(pixels: Array) -> Array:
    """How fast the color changes at each pixel, in levels a pixel."""
    colors = cv2.GaussianBlur(pixels.astype(np.float32), (0, 0), 1.0)
    across, down = cv2.Sobel(colors, -1, 1, 0), cv2.Sobel(colors, -1, 0, 1)
    return np.asarray(np.sqrt((across**2 + down**2).sum(axis=2) / 3) / 8)


def enclosed_outlines(pixels: Array, standing_out: Array, is_free: Array, width: float) -> Iterator[Array]:
    """Yield the largest outline that edges and the mask `standing_out` enclose, at several thresholds.

    That finds a piece whose print has the background's color, as long as its edge shows all around.
    """
    steepness = steepness_of(pixels)
    grain = max(float(np.percentile(steepness, 35)), _LEAST_GRAIN)
    for level in _EDGE_LEVELS:
        edges = ((steepness > level * grain) | grown(standing_out, 1)) & is_free
        gap = max(1, 0.02 * width)
        solid = shrunk(filled(outer_outlines(grown(edges, gap)), edges.shape), gap + 1)
        if outlines := outer_outlines(opened(solid, 0.04 * width)):
            yield max(outlines, key=lambda outline: cv2.contourArea(outline))
