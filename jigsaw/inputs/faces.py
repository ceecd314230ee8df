"""Finding people's faces, with the cascades that come with OpenCV."""

import math
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from jigsaw.errors import require

_SEARCH_SIDE = 800  # pixels on the longer side; faces under about 3% of it are not found
_HEAD = 1.45  # the diameter of a circle around the whole head, over the side of the box that a cascade finds
_SCALE_STEP = 1.15


class Face(NamedTuple):
    """A circle around a head, in fractions of the picture from its top left."""

    x: float  # of the width
    y: float  # of the height
    diameter: float  # of the width


class _Detector(NamedTuple):
    """A cascade that proposes faces, and one that looks closely at each, since a first look sees too many."""

    proposer: str
    confirmer: str
    tilts: tuple[int, ...]  # degrees; a cascade tolerates about 12 either way
    least_side: int  # pixels
    least_votes: int  # of the confirmer's overlapping windows
    mirrored: bool = False


_DETECTORS = (
    _Detector("frontalface_alt2", "frontalface_default", (0, -22, 22), 22, 20),
    _Detector("profileface", "profileface", (0,), 50, 20),
    _Detector("profileface", "profileface", (0,), 50, 20, mirrored=True),
)


def find_faces(picture: Image.Image) -> list[Face]:
    """The faces in an upright picture, seen from the front or the side, largest first."""
    cv2 = require("cv2", "scan", "finding faces")
    scale = min(_SEARCH_SIDE / max(picture.size), 2)
    size = max(round(picture.width * scale), 1), max(round(picture.height * scale), 1)
    gray = picture.convert("L").resize(size, Image.Resampling.BICUBIC, reducing_gap=3)
    faces: list[tuple[float, float, float]] = []
    for detector in _DETECTORS:
        for x, y, side in _detect(cv2, gray, detector):
            if all(math.dist((x, y), other[:2]) > 0.6 * max(side, other[2]) for other in faces):
                faces.append((x, y, side))
    faces.sort(key=lambda face: -face[2])
    return [Face(x / gray.width, y / gray.height, _HEAD * side / gray.width) for x, y, side in faces]


def _detect(cv2: Any, gray: Image.Image, detector: _Detector) -> list[tuple[float, float, float]]:
    """The center and side, in pixels, of each confirmed face, surest first. One face may come once for each tilt."""
    proposer, confirmer = (
        cv2.CascadeClassifier(f"{cv2.data.haarcascades}haarcascade_{name}.xml")
        for name in (detector.proposer, detector.confirmer)
    )
    found = []
    for tilt in detector.tilts:
        turned = gray.rotate(tilt, Image.Resampling.BILINEAR, expand=True, fillcolor=128)
        if detector.mirrored:
            turned = turned.transpose(Image.Transpose.FLIP_LEFT_RIGHT)
        least = (detector.least_side, detector.least_side)
        for left, top, side, _ in proposer.detectMultiScale(np.asarray(turned), _SCALE_STEP, 2, minSize=least):
            votes = _votes(confirmer, turned, left, top, side)
            if votes >= detector.least_votes:
                x, y = left + (side - turned.width) / 2, top + (side - turned.height) / 2
                center = complex(-x if detector.mirrored else x, y) * np.exp(1j * math.radians(tilt))
                found.append((votes, center.real + gray.width / 2, center.imag + gray.height / 2, side))
    return [(float(x), float(y), float(side)) for _, x, y, side in sorted(found, reverse=True)]


def _votes(cascade: Any, image: Image.Image, left: int, top: int, side: int) -> int:
    """How many windows of about the proposed size and place the cascade accepts, at one standard scale."""
    margin = side // 3
    patch = image.crop((left - margin, top - margin, left + side + margin, top + side + margin)).resize((100, 100))
    _, votes = cascade.detectMultiScale2(np.asarray(patch), 1.05, 1, minSize=(44, 44))
    return int(max(votes, default=0))
