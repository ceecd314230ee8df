"""Read the pictures one at a time, number their shapes, and leave out what was shown twice."""

import hashlib
import io
from collections.abc import Iterator
from dataclasses import replace
from statistics import fmean, median

import cv2
import numpy as np
from PIL import Image

from edgecheck.errors import EdgecheckError
from edgecheck.scan.find import Findings, find_pieces
from edgecheck.scan.masks import Array, area_of, resized
from edgecheck.scan.picture import read_pages
from edgecheck.scan.repeats import Arrangement
from edgecheck.scan.result import Doubt, PictureSource, ScannedPicture, Shape, Side
from edgecheck.words import plural

_PREVIEW_SIDE = 2400  # pixels


def collect_pictures(sources: list[tuple[str, PictureSource]]) -> tuple[list[ScannedPicture], list[str]]:
    """Return the pictures that count, and notes about repeated ones."""
    pictures: list[ScannedPicture] = []
    notes: list[str] = []
    names_by_digest: dict[bytes, str] = {}
    arrangements: list[Arrangement] = []
    for name, pixels in _pages(sources):
        digest = hashlib.sha256(pixels.data).digest()
        if digest in names_by_digest:
            notes.append(f"{name} is the same picture as {names_by_digest[digest]}, so it was counted once.")
            continue
        names_by_digest[digest] = name
        found = find_pieces(pixels)
        _require_pieces(found, pixels, name)
        arrangement = Arrangement.of(found.pieces)
        repeated: set[int] = set()
        for earlier, picture in zip(arrangements, pictures, strict=True):
            shared = arrangement.shared_with(earlier)
            if shared and len(shared) == len(found.pieces) and len(shared) + len(found.doubts) == len(picture.shapes):
                notes.append(f"{name} shows the same pieces as {picture.name}, so they were counted once.")
                break
            if shared:
                notes.append(f"{name} repeats {plural(len(shared), 'piece')} of {picture.name}.")
                repeated |= shared
        else:
            shapes = _shapes(found, repeated, first_number=1 + sum(len(picture.shapes) for picture in pictures))
            pictures.append(ScannedPicture(name, (pixels.shape[1], pixels.shape[0]), shapes, _preview(pixels)))
            arrangements.append(arrangement)
    return pictures, notes


def _pages(sources: list[tuple[str, PictureSource]]) -> Iterator[tuple[str, Array]]:
    for name, source in sources:
        for number, pixels in enumerate(read_pages(source, name), 1):
            yield name if number == 1 else f"{name}, page {number}", pixels


def _require_pieces(found: Findings, pixels: Array, name: str) -> None:
    if found.pieces:
        return
    if found.doubts and all(doubt == "small" for doubt, _ in found.doubts):
        raise EdgecheckError(f"no pieces were found in {name}, or none large enough to read; move closer")
    covered = sum(area_of(outline) for _, outline in found.doubts) / pixels[..., 0].size
    has_no_background = covered > 0.2 and any(doubt == "cut_off" for doubt, _ in found.doubts)
    if not found.doubts or has_no_background:
        raise EdgecheckError(
            f"no pieces were found in {name}; spread them face down on a plain background that contrasts, "
            "such as a dark cloth"
        )


def _shapes(found: Findings, repeated: set[int], first_number: int) -> tuple[Shape, ...]:
    """The pieces and the doubtful shapes, numbered in reading order."""
    shapes = [
        _shape((), "repeated", fit.center, fit.points)
        if index in repeated
        else _shape(fit.sides, None, fit.center, fit.points)
        for index, fit in enumerate(found.pieces)
    ]
    shapes += [_shape((), doubt, outline.mean(axis=0), outline) for doubt, outline in found.doubts]
    row_reach = median(np.ptp(shape.outline, axis=0)[1] for shape in shapes) * 0.6
    rows: list[list[Shape]] = []
    for shape in sorted(shapes, key=lambda shape: shape.center[1]):
        if not rows or shape.center[1] - fmean(other.center[1] for other in rows[-1]) > row_reach:
            rows.append([])
        rows[-1].append(shape)
    ordered = (shape for row in rows for shape in sorted(row, key=lambda shape: shape.center))
    return tuple(replace(shape, number=number) for number, shape in enumerate(ordered, first_number))


def _shape(sides: tuple[Side, ...], doubt: Doubt | None, center: Array, outline: Array) -> Shape:
    simplified = cv2.approxPolyDP(outline.astype(np.float32), 0.5, closed=True)[:, 0]
    middle, *points = [(x, y) for x, y in np.vstack([center, simplified]).round(1).tolist()]
    return Shape(0, sides, doubt, middle, tuple(points))


def _preview(pixels: Array) -> bytes:
    reduced = resized(pixels, min(1.0, _PREVIEW_SIDE / max(pixels.shape)))
    Image.fromarray(reduced).save(jpeg := io.BytesIO(), "JPEG", quality=88)
    return jpeg.getvalue()
