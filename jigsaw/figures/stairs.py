"""Smooth away the stairs that a picture with hard-edged pixels leaves in its traced outline."""

import numpy as np
import shapely

from jigsaw.geometry.polylines import angle_between, points_along, way_along
from jigsaw.geometry.ragged import Floats
from jigsaw.geometry.vectors import length

# In the picture's pixels.
_STEP, _CORNER_REACH, _LEEWAY, _WAVELENGTHS = 0.5, 3.0, 0.6, np.geomspace(150, 30, 24)
_CORNER = 0.85  # radians; one stair turns by less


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
    return _filtered(smooth, frequencies * 6)


def _filtered(loop: Floats, frequencies: Floats) -> Floats:
    return np.fft.irfft(np.fft.rfft(loop, axis=0) / (1 + frequencies**4), len(loop), axis=0)


def _held(points: Floats, anchors: Floats, leeway: float) -> Floats:
    moves = points - anchors
    return np.asarray(anchors + moves * (leeway / np.maximum(length(moves), leeway))[:, None])
