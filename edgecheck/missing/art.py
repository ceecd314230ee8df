"""Find where a puzzle lies in the picture on its box."""

import math

import cv2
import numpy as np

from edgecheck.missing.result import View
from edgecheck.missing.scale import OTHER_PROPORTIONS
from edgecheck.scan.masks import Array, reduced

_MATCHED_PIXELS = 2_000_000
_MOST_FEATURES = 6000
_CLEARLY_BEST = 0.78  # of the distance to the next likeliest feature
_FEWEST_MATCHES = 14


def places_in(picture: Array, view: View) -> list[Array]:
    """Matrices from mm to the picture's pixels: by matching the print, or else by laying the picture on the frame."""
    if view.render:
        pixels, from_mm = view.render()
        if (matrix := _matched(pixels, picture)) is not None:
            return [matrix @ from_mm]
    if view.frame is None:
        return []
    sides = np.linalg.norm(np.roll(view.frame, -1, axis=0) - view.frame, axis=1)
    size = np.array(picture.shape[1::-1], float)
    shapes = np.array([sides[first] / sides[(first + 1) % 4] for first in (0, 1, 0, 1)])
    misfits = np.abs(np.log(shapes * size[1] / size[0]))
    matrices = []
    for first in np.flatnonzero(misfits <= misfits.min() + math.log(OTHER_PROPORTIONS)):
        kept = np.minimum(size, size[::-1] * (shapes[first], 1 / shapes[first]))  # the middle, as `make` crops
        corners = (size - kept) / 2 + kept * np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) - 0.5
        frame = np.roll(view.frame, -first, axis=0)
        matrices.append(cv2.getPerspectiveTransform(frame.astype(np.float32), corners.astype(np.float32)))
    return matrices


def _features(pixels: Array) -> tuple[Array, Array | None]:
    small = reduced(pixels, _MATCHED_PIXELS)
    found, described = cv2.SIFT.create(_MOST_FEATURES).detectAndCompute(cv2.cvtColor(small, cv2.COLOR_RGB2GRAY), None)
    return (np.array([point.pt for point in found]) + 0.5) * pixels.shape[1] / small.shape[1] - 0.5, described


def _matched(pixels: Array, picture: Array) -> Array | None:
    (ours, our_looks), (theirs, their_looks) = _features(pixels), _features(picture)
    if our_looks is None or their_looks is None or min(len(ours), len(theirs)) < _FEWEST_MATCHES:
        return None
    nearest = cv2.BFMatcher().knnMatch(our_looks, their_looks, k=2)
    pairs = np.array([(a.queryIdx, a.trainIdx) for a, b in nearest if a.distance < _CLEARLY_BEST * b.distance])
    if len(pairs) < _FEWEST_MATCHES:
        return None
    matrix, agrees = cv2.findHomography(ours[pairs[:, 0]], theirs[pairs[:, 1]], cv2.RANSAC, max(picture.shape) / 400)
    if matrix is None or len(np.unique(theirs[pairs[agrees[:, 0] > 0, 1]].round(), axis=0)) < _FEWEST_MATCHES:
        return None
    return np.asarray(matrix)
