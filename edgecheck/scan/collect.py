"""Read the pictures one at a time, number their shapes, and leave out what was shown twice."""

import hashlib
import io
from dataclasses import dataclass, field, replace
from statistics import fmean, median

import cv2
import numpy as np
from PIL import Image

from edgecheck.errors import EdgecheckError
from edgecheck.scan.find import DoubtfulShape, FoundShapes, find_pieces
from edgecheck.scan.masks import Array, reduced
from edgecheck.scan.picture import read_pages
from edgecheck.scan.repeats import Arrangement
from edgecheck.scan.resolution import scanned_resolution
from edgecheck.scan.result import PictureSource, Point, ScannedPicture, Shape
from edgecheck.scan.sides import Fit
from edgecheck.words import plural

_PREVIEW_PIXELS = 4_300_000


@dataclass
class Collection:
    """The pictures that count, notes about repeated ones, and why each of the others could not be used."""

    pictures: list[ScannedPicture] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    _names_by_digest: dict[bytes, str] = field(default_factory=dict)
    _arrangements: list[Arrangement] = field(default_factory=list)

    def add_file(self, name: str, source: PictureSource) -> None:
        first = len(self.pictures)
        try:
            for number, pixels in enumerate(read_pages(source, name), 1):
                self._add_page(name if number == 1 else f"{name}, page {number}", pixels)
        except EdgecheckError as error:
            self.skipped.append(str(error))
        if len(self.pictures) > first and (dpi := scanned_resolution(source)):
            self.pictures[first:] = [replace(picture, dpi=dpi) for picture in self.pictures[first:]]

    def _add_page(self, name: str, pixels: Array) -> None:
        digest = hashlib.sha256(pixels.data).digest()
        if digest in self._names_by_digest:
            self.notes.append(f"{name} is the same picture as {self._names_by_digest[digest]}, so it was counted once.")
            return
        self._names_by_digest[digest] = name
        found, size = find_pieces(pixels), (pixels.shape[1], pixels.shape[0])
        if reason := _why_unusable(found, name):
            self.skipped.append(reason)
            return
        arrangement = Arrangement.of(found.pieces, [each.outline for each in found.doubts], size)
        repeated: set[int] = set()
        for earlier, picture in zip(self._arrangements, self.pictures, strict=True):
            shared = arrangement.shared_with(earlier)
            if 1 < len(shared) == len(found.pieces) and len(shared) + len(found.doubts) == len(picture.shapes):
                self.notes.append(f"{name} shows the same pieces as {picture.name}, so they were counted once.")
                return
            if shared:
                self.notes.append(f"{name} repeats {plural(len(shared), 'piece')} of {picture.name}.")
                repeated |= shared
        shapes = _shapes(found, repeated, first_number=1 + sum(len(picture.shapes) for picture in self.pictures))
        self.pictures.append(ScannedPicture(name, size, shapes, _preview(pixels)))
        self._arrangements.append(arrangement)


def _why_unusable(found: FoundShapes, name: str) -> str | None:
    if found.pieces:
        return None
    if found.is_too_small:
        return f"no pieces were found in {name}, or none large enough to read; move closer"
    has_no_background = found.covered > 0.2 and any(each.doubt == "cut_off" for each in found.doubts)
    if not found.doubts or has_no_background:
        return (
            f"no pieces were found in {name}; spread them face down on a plain background that contrasts, "
            "such as a dark cloth"
        )
    return None


def _shapes(found: FoundShapes, repeated: set[int], first_number: int) -> tuple[Shape, ...]:
    """The pieces and the doubtful shapes, numbered in reading order."""
    shapes = [_piece(fit, index in repeated) for index, fit in enumerate(found.pieces)]
    shapes += map(_doubtful, found.doubts)
    row_reach = median(np.ptp(shape.outline, axis=0)[1] for shape in shapes) * 0.6
    rows: list[list[Shape]] = []
    for shape in sorted(shapes, key=lambda shape: shape.center[1]):
        if not rows or shape.center[1] - fmean(other.center[1] for other in rows[-1]) > row_reach:
            rows.append([])
        rows[-1].append(shape)
    ordered = (shape for row in rows for shape in sorted(row, key=lambda shape: shape.center))
    return tuple(replace(shape, number=number) for number, shape in enumerate(ordered, first_number))


def _piece(fit: Fit, is_repeated: bool) -> Shape:
    shape = Shape(0, fit.sides, None, *_rounded(fit.center, fit.points), 1, "flat" in fit.sides, reading=fit)
    return replace(shape, sides=(), doubt="repeated") if is_repeated else shape


def _doubtful(found: DoubtfulShape) -> Shape:
    place = _rounded(found.outline.mean(axis=0), found.outline)
    return Shape(0, (), found.doubt, *place, found.most, found.may_be_border, reading=found.guess)


def _rounded(center: Array, outline: Array) -> tuple[Point, tuple[Point, ...]]:
    simplified = cv2.approxPolyDP(outline.astype(np.float32), 0.5, closed=True)[:, 0]
    middle, *points = [(x, y) for x, y in np.vstack([center, simplified]).round(1).tolist()]
    return middle, tuple(points)


def _preview(pixels: Array) -> bytes:
    Image.fromarray(reduced(pixels, _PREVIEW_PIXELS)).save(jpeg := io.BytesIO(), "JPEG", quality=88)
    return jpeg.getvalue()
