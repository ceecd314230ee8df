"""Smooth away the stairs that a picture with hard-edged pixels leaves in its traced outline."""

import math

import numpy as np
import shapely
from PIL import Image

from jigsaw.geometry.polylines import angle_between, points_along, way_along
from jigsaw.geometry.ragged import Floats
from jigsaw.geometry.vectors import length

# In the picture's pixels.
_STEP, _CORNER_REACH, _LEEWAY, _WAVELENGTHS = 0.5, 3.0, 0.6, np.geomspace(150, 30, 24)
_SLOW_WAVE = 70
_CORNER = 0.85  # radians; one stair turns by less
_FEWEST_STAIRS = 24
_FINE_PICTURE = 2000  # pixels; a larger picture is sampled


def stair_size(image: Image.Image, background: int | tuple[int, ...]) -> float:
    """The size in pixels of the steps in the edge of what differs from the background.

    That is 1, or more for a picture that was enlarged without smoothing.
    """
    stride = math.ceil(max(image.size) / _FINE_PICTURE)
    image = image.resize((max(image.width // stride, 1), max(image.height // stride, 1)), Image.Resampling.NEAREST)
    contrast = np.abs(np.atleast_3d(np.asarray(image, dtype=np.int16)) - np.array(background, np.int16)).max(axis=2)
    inside = contrast > contrast.max() / 2
    steps = []
    for lines in (inside, inside.T):
        changes = np.flatnonzero((lines[1:] != lines[:-1]).any(axis=1))
        # A drawing of a few rectangles changes at long intervals too, but those are meant.
        steps.append(float(np.median(np.diff(changes))) if len(changes) > _FEWEST_STAIRS else 1.0)
    return min(steps) * stride


def without_stairs(ring: shapely.LinearRing, pixel: float) -> Floats:
    """Corners stay where they are, and no point moves by much over half a pixel."""
    count, reach = int(ring.length / (_STEP * pixel)), round(_CORNER_REACH / _STEP)
    if count < 8 * reach:
        return shapely.get_coordinates(ring)
    points = _evenly(shapely.get_coordinates(ring), count)
    turn = angle_between(points - np.roll(points, reach, axis=0), np.roll(points, -reach, axis=0) - points)
    is_corner = np.abs(turn) > _CORNER
    if not is_corner.any():
        return _relaxed(points, pixel)
    order = (np.arange(count + 1) + is_corner.argmax()) % count
    points, corners = points[order], np.flatnonzero(is_corner[order])
    for start, stop in zip(corners[:-1].tolist(), corners[1:].tolist(), strict=True):
        if stop - start > 2:
            # Less its chord and joined to its own half turn, a stretch is a loop, which keeps a line straight.
            chord = np.linspace(points[start], points[stop], stop - start + 1)
            aside = points[start : stop + 1] - chord
            points[start : stop + 1] = chord + _relaxed(np.vstack([aside, -aside[-2:0:-1]]), pixel)[: len(chord)]
    return points[:-1]


def _evenly(closed: Floats, count: int) -> Floats:
    way = way_along(closed)
    return points_along(closed, way, np.linspace(0, way[-1], count, endpoint=False))


def _relaxed(loop: Floats, pixel: float) -> Floats:
    """Short waves are filtered out again and again, each time from as near the last result as the leeway allows."""
    frequencies, smooth = np.fft.rfftfreq(len(loop), _STEP)[:, None], loop
    for wavelength in _WAVELENGTHS:
        smooth = _held(_filtered(smooth, frequencies * wavelength), loop, _LEEWAY * pixel)
    # Filtering pulls every bend inward, so the slow part of what it took away is given back.
    return _filtered(smooth, frequencies * 6) + _filtered(loop - smooth, frequencies * _SLOW_WAVE)


def _filtered(loop: Floats, frequencies: Floats) -> Floats:
    return np.fft.irfft(np.fft.rfft(loop, axis=0) / (1 + frequencies**4), len(loop), axis=0)


def _held(points: Floats, anchors: Floats, leeway: float) -> Floats:
    moves = points - anchors
    return np.asarray(anchors + moves * (leeway / np.maximum(length(moves), leeway))[:, None])
