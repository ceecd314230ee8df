"""Finding people's faces, with the cascades of OpenCV 4. OpenCV 5 has none, so there scikit-image's stands in."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from jigsaw.errors import JigsawError, require

_SEARCH_SIDE = 800  # pixels on the longer side; faces under about 3% of it are not found
_HEAD = 1.45  # the diameter of a circle around the whole head, over the side of the box that a cascade finds
_TILTS = (0, -22, 22)  # degrees; a cascade tolerates about 12 either way
_SCALE_STEP, _FINE_STEP = 1.15, 1.05
_PATCH, _FACE_IN_PATCH = 100, 44  # pixels: the side of a close look, and the least that a face has in it
_PURPOSE = "finding faces"

_Cascade = Callable[[Image.Image, float, int, int], list[tuple[int, int, int]]]
"""From an image, a scale step, a least side and a least count of overlapping windows, to boxes: left, top, side."""


class Head(NamedTuple):
    """A circle around a head, in fractions of the picture from its top left."""

    x: float  # of the width
    y: float  # of the height
    diameter: float  # of the width


class _Detector(NamedTuple):
    """A cascade that proposes faces, and one that looks closely at each, since a first look sees too many."""

    proposer: _Cascade
    confirmer: _Cascade
    tilts: tuple[int, ...]
    least_side: int  # pixels
    least_votes: int  # of the confirmer's overlapping windows
    mirrored: bool = False


def find_faces(picture: Image.Image) -> list[Head]:
    """The faces in an upright picture, largest first. Only OpenCV 4 finds those that are seen from the side."""
    scale = min(_SEARCH_SIDE / max(picture.size), 2)
    size = max(round(picture.width * scale), 1), max(round(picture.height * scale), 1)
    gray = picture.convert("L").resize(size, Image.Resampling.BICUBIC, reducing_gap=3)
    faces: list[tuple[float, float, float]] = []
    for detector in _detectors():
        for x, y, side in _detect(gray, detector):
            if all(math.dist((x, y), other[:2]) > 0.6 * max(side, other[2]) for other in faces):
                faces.append((x, y, side))
    faces.sort(key=lambda face: -face[2])
    return [Head(x / gray.width, y / gray.height, _HEAD * side / gray.width) for x, y, side in faces]


def _detectors() -> list[_Detector]:
    with suppress(JigsawError):
        cv2 = require("cv2", "scan", _PURPOSE)
        if hasattr(cv2, "CascadeClassifier") and hasattr(cv2, "data"):
            names = "frontalface_alt2", "frontalface_default", "profileface"
            found = [cv2.CascadeClassifier(f"{cv2.data.haarcascades}haarcascade_{name}.xml") for name in names]
            if not any(cascade.empty() for cascade in found):
                rough, close, profile = (partial(_by_opencv, cascade) for cascade in found)
                sideways = _Detector(profile, profile, (0,), 50, 20)
                return [_Detector(rough, close, _TILTS, 22, 20), sideways, sideways._replace(mirrored=True)]
    pattern = require("skimage.data", "color", _PURPOSE).lbp_frontal_face_cascade_filename()
    frontal = partial(_by_scikit_image, require("skimage.feature", "color", _PURPOSE).Cascade(pattern))
    return [_Detector(frontal, frontal, _TILTS, 24, 26)]


def _by_opencv(cascade: Any, image: Image.Image, step: float, least: int, votes: int) -> list[tuple[int, int, int]]:
    boxes = cascade.detectMultiScale(np.asarray(image), step, votes - 1, minSize=(least, least))
    return [(int(left), int(top), int(side)) for left, top, side, _ in boxes]


def _by_scikit_image(
    cascade: Any, image: Image.Image, step: float, least: int, votes: int
) -> list[tuple[int, int, int]]:
    if (most := min(image.size)) <= least:
        return []
    boxes = cascade.detect_multi_scale(np.asarray(image), step, 1, (least, least), (most, most), votes)
    return [(box["c"], box["r"], box["width"]) for box in boxes]


def _detect(gray: Image.Image, detector: _Detector) -> Iterator[tuple[float, float, float]]:
    """Yield the center and side, in pixels, of each confirmed face. One face may come once for each tilt."""
    for tilt in detector.tilts:
        turned = gray.rotate(tilt, Image.Resampling.BILINEAR, expand=True, fillcolor=128)
        if detector.mirrored:
            turned = turned.transpose(Image.Transpose.FLIP_LEFT_RIGHT)
        proposals = detector.proposer(turned, _SCALE_STEP, detector.least_side, 3)
        for left, top, side in sorted(proposals, key=lambda box: (-box[2], box)):
            margin = side // 3
            patch = turned.crop((left - margin, top - margin, left + side + margin, top + side + margin))
            if detector.confirmer(patch.resize((_PATCH, _PATCH)), _FINE_STEP, _FACE_IN_PATCH, detector.least_votes):
                x, y = left + (side - turned.width) / 2, top + (side - turned.height) / 2
                center = complex(-x if detector.mirrored else x, y) * np.exp(1j * math.radians(tilt))
                yield float(center.real + gray.width / 2), float(center.imag + gray.height / 2), float(side)
