"""Each piece cut out of the picture, as RGBA pixels: what sprites and atlases are made of."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any, BinaryIO, TypeAlias

import numpy as np
import shapely
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFilter

from jigsaw.design.picture import BLANK
from jigsaw.errors import JigsawError
from jigsaw.formats.job import Job
from jigsaw.geometry.coverage import masks, pixel_boxes
from jigsaw.geometry.curves import Curves
from jigsaw.geometry.outlines import Outlines
from jigsaw.geometry.polylines import as_arrays
from jigsaw.geometry.ragged import Floats, Ints
from jigsaw.puzzle import Puzzle
from jigsaw.verify.classify import KINDS, classify

Pixels: TypeAlias = NDArray[np.uint8]

MARGIN = 2
"""Transparent pixels this near a piece keep the picture's color, so that scaling it draws no dark fringe."""

_MOST_PIXELS = 300_000_000
_BLANK_CELL, _BLANK_SIDE = 100, 8192
_LEAST_CELL, _COARSE_CELL = 2, 16
_TOLERANCE = 0.02  # pixels
_OVERSAMPLING, _SCORE_WIDTH, _SCORE_DARKNESS = 3, 0.25, 0.75  # of engraved lines; the width is in mm
_OUTLINE_SLACK = 0.01  # of a piece's width: how far the outline in a manifest may stray from the true one


def canvas_size(job: Job) -> tuple[int, int]:
    """The whole puzzle in pixels. Refuses a size that cannot show its pieces."""
    (width_mm, height_mm), picture, cell = job.design.size, job.design.picture, job.design.cell
    if picture and not job.output.sprite_width:
        width, height = picture.image.size
    else:
        blank = max(min(_BLANK_CELL / cell, _BLANK_SIDE / max(width_mm, height_mm)), _COARSE_CELL / cell)
        width = job.output.sprite_width or max(round(width_mm * blank), 1)
        height = max(round(width * height_mm / width_mm), 1)
    if width * height > _MOST_PIXELS:
        most = int(math.sqrt(_MOST_PIXELS * width_mm / height_mm)) - 1
        raise JigsawError(
            f"{width:,}x{height:,} is over {_MOST_PIXELS // 10**6} megapixels: use --sprite-width {most} or less",
            "sprite_width",
            most,
        )
    across = cell * width / width_mm
    if across < _COARSE_CELL - 0.5:
        wider = math.ceil(_COARSE_CELL * width_mm / cell)
        advice = f"use a larger picture, fewer pieces, or --sprite-width {wider} or more"
        if across < _LEAST_CELL:
            raise JigsawError(f"a sprite would be only {across:.2g} pixels across: {advice}", "sprite_width", wider)
        job.note(f"A sprite is only about {across:.0f} pixels across: {advice}.")
    return width, height


class Cutouts:
    def __init__(self, job: Job, puzzle: Puzzle) -> None:
        self.size = canvas_size(job)
        self._puzzle, self._output, self._picture = puzzle, job.output, job.design.picture
        # Each axis has its own scale, so the board ends exactly on the last row and column.
        scale = self._scale = np.divide(self.size, puzzle.size)
        self._engraving = puzzle.engraving if job.engraves else {}
        flat = puzzle.flatten(_TOLERANCE / scale.max())
        self._exact = replace(flat, points=(flat.points * scale).clip(0, self.size))
        self._shown = _grown(self._exact, job.output.sprite_bleed)
        self.boxes: Ints = pixel_boxes(self._shown).clip(0, self.size * 2)
        """Left, top, right and bottom of each sprite on the canvas."""

    def manifest(self) -> list[dict[str, Any]]:
        """What a game needs to know of each piece."""
        puzzle = self._puzzle
        neighbors, offsets = (array.tolist() for array in puzzle.neighbors())
        columns = (puzzle.piece_id.tolist(), puzzle.names(), self.boxes.tolist(), classify(puzzle).tolist())
        return [
            {"id": number, "file": f"{name}.png", "x": x, "y": y, "kind": KINDS[kind], "neighbors": neighbors[a:b]}
            | shape
            for number, name, (x, y, _, _), kind, shape, a, b in zip(
                *columns, self._simplified(), offsets, offsets[1:], strict=False
            )
        ]

    def _simplified(self) -> Iterator[dict[str, Any]]:
        """Each piece's "outline", and its "holes" if it has any, in pixels from its sprite's top left."""
        polygons = self._exact.to_shapely()
        simple = Outlines.from_shapely(shapely.simplify(polygons, _OUTLINE_SLACK * np.sqrt(shapely.area(polygons))))
        corners = np.repeat(self.boxes[:, :2], np.diff(simple.point_offsets), axis=0)
        rings = np.split((simple.points - corners).round(2), simple.ring_offsets[1:-1])
        for first, last in pairwise(simple.piece_offsets.tolist()):
            outline, *holes = (ring.tolist() for ring in rings[first:last])
            yield {"outline": outline} | ({"holes": holes} if holes else {})

    def render(self, pieces: Ints) -> Iterator[Pixels]:
        """The sprites at these positions, each with MARGIN transparent pixels all round."""
        frames = (self.boxes[pieces] + np.array([-MARGIN, -MARGIN, MARGIN, MARGIN])).tolist()
        bevel = self._output.sprite_bevel
        # A bled piece is still lit by its true edge.
        edges = _framed(self._exact.take(pieces), frames) if bevel and self._output.sprite_bleed else None
        ids = self._puzzle.piece_id[pieces].tolist()
        for piece, frame, alpha in zip(ids, frames, _framed(self._shown.take(pieces), frames), strict=True):
            pixels = self._colors(*frame)
            if piece in self._engraving:
                _score(pixels, self._engraving[piece], self._scale, frame[:2])
            if bevel:
                _emboss(pixels, next(edges) if edges else alpha, bevel)
            pixels[..., 3] = alpha
            # Far from the piece nothing is seen, and zeros make the file small and quick to write.
            pixels.view(np.uint32)[..., 0] *= _near(alpha)
            yield pixels

    @cached_property
    def _image(self) -> Image.Image | None:
        if self._picture is None or self._picture.image.size == self.size:
            return self._picture.image if self._picture else None
        return self._picture.image.resize(self.size, Image.Resampling.LANCZOS)

    def _colors(self, left: int, top: int, right: int, bottom: int) -> Pixels:
        """Past the picture's edge, its last pixels repeat."""
        if self._image is None:
            return np.full((bottom - top, right - left, 4), (*BLANK, 0), dtype=np.uint8)
        x0, y0, x1, y1 = max(left, 0), max(top, 0), min(right, self.size[0]), min(bottom, self.size[1])
        # Unlike crop, this does not apply Pillow's limit on the size of a file that it opens.
        part = self._image.transform((x1 - x0, y1 - y0), Image.Transform.EXTENT, (x0, y0, x1, y1))
        pixels = np.frombuffer(part.tobytes("raw", "RGBX"), dtype=np.uint8).reshape(y1 - y0, x1 - x0, 4)
        if (x0, y0, x1, y1) == (left, top, right, bottom):
            return pixels.copy()
        return np.pad(pixels, ((y0 - top, bottom - y1), (x0 - left, right - x1), (0, 0)), "edge")


def save_png(pixels: Pixels, file: BinaryIO | Path) -> None:
    # On a photo, the default level takes over three times as long and saves a tenth.
    Image.fromarray(pixels).save(file, "PNG", compress_level=2)


def _grown(outlines: Outlines, pixels: int) -> Outlines:
    if not pixels:
        return outlines
    return Outlines.from_shapely(shapely.buffer(outlines.to_shapely(), pixels))


def _framed(outlines: Outlines, frames: list[list[int]]) -> Iterator[Pixels]:
    """Each mask, cropped or padded to its frame, whose margin stays empty."""
    for mask, box, frame in zip(masks(outlines), pixel_boxes(outlines).tolist(), frames, strict=True):
        left, top, right, bottom = frame
        x0, y0 = max(box[0], left + MARGIN), max(box[1], top + MARGIN)
        x1, y1 = min(box[2], right - MARGIN), min(box[3], bottom - MARGIN)
        alpha = np.zeros((bottom - top, right - left), dtype=np.uint8)
        alpha[y0 - top : y1 - top, x0 - left : x1 - left] = mask[y0 - box[1] : y1 - box[1], x0 - box[0] : x1 - box[0]]
        yield alpha


def _near(alpha: Pixels) -> NDArray[np.bool_]:
    near = alpha > 0
    for view in (near, near.T) * MARGIN:
        view[1:] |= view[:-1].copy()
        view[:-1] |= view[1:].copy()
    return near


def _score(pixels: Pixels, lines: Curves, scale: Floats, corner: list[int]) -> None:
    """Darken the pixels along these lines, which are in mm. The first pixel lies at `corner` on the canvas."""
    ink = Image.new("L", (_OVERSAMPLING * pixels.shape[1], _OVERSAMPLING * pixels.shape[0]))
    pen, width = ImageDraw.Draw(ink), max(round(_OVERSAMPLING * _SCORE_WIDTH * scale.max()), 2)
    for points in as_arrays(lines.flatten_within(0.2 / scale.max())):
        pen.line(((points * scale - corner) * _OVERSAMPLING - 0.5).ravel().tolist(), 255, width)
    pixels[...] = pixels * (1 - _SCORE_DARKNESS / 255 * np.asarray(ink.reduce(_OVERSAMPLING))[..., None])


def _emboss(pixels: Pixels, alpha: Pixels, width: int) -> None:
    """A blurred mask is the height of a piece with a rounded edge, and its slope says how much light it catches."""
    blurred = Image.fromarray(np.pad(alpha, width)).filter(ImageFilter.GaussianBlur(width / 2))
    height = np.asarray(blurred)[width - 1 : 1 - width or None, width - 1 : 1 - width or None].astype(np.int16)
    rim = np.nonzero((height[1:-1, 1:-1] > 0) & (height[1:-1, 1:-1] < 255))
    slope = 3 * (height[1:-1, 2:] - height[1:-1, :-2]) + 4 * (height[2:, 1:-1] - height[:-2, 1:-1])
    light = (slope[rim] * (max(width, 1.5) / 3400)).clip(-0.6, 0.6)[:, None]
    # Whichever way it faces, the very edge is in the shadow of the groove.
    groove = 1 - 0.4 * np.minimum((255 - height[1:-1, 1:-1][rim]) / 128, 1)[:, None] ** 3
    colors = pixels[rim].astype(np.float32)
    pixels[rim] = np.rint((colors + light * np.where(light > 0, 255 - colors, colors)) * groove)
