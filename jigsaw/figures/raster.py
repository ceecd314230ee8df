"""The silhouette in a picture: what is opaque, or else what differs from the color around the rim."""

import math

import contourpy
import numpy as np
import shapely
from PIL import Image, ImageDraw, ImageFilter, ImageOps
from shapely.geometry.base import BaseGeometry

from jigsaw.errors import JigsawError
from jigsaw.figures.figure import Figure, as_area, as_lines
from jigsaw.figures.line_art import filled_if_line_art
from jigsaw.figures.stairs import stair_size, without_stairs
from jigsaw.geometry.ragged import Floats
from jigsaw.inputs.areas import parts_of

_SIDE = 1000  # pixels at which every picture is traced
_FAINT = 24  # of 255: JPEG noise and paper grain stay below this
_HIGHLIGHT = 176  # of 255: on a transparent picture, the edges of patches lighter than this are engraved
_SPECK = 30  # square pixels


def is_cut_out(alpha: Image.Image | None) -> bool:
    """True if enough of a picture is transparent for its opaque part to be meant as a shape."""
    return alpha is not None and sum(alpha.histogram()[:128]) > 0.02 * alpha.width * alpha.height


def figure_from_picture(color: Image.Image, alpha: Image.Image | None, name: str, source: str) -> Figure:
    """The figure is in the picture's pixels, with the picture's edges as its frame."""
    if alpha is not None and is_cut_out(alpha):
        tracer = _Tracer(color.size, stair_size(alpha, 0))
        opacity = tracer.smoothed(alpha, 0)
        level = max(float(opacity.max()) / 2, _FAINT)
        shape = tracer.above(opacity, level)
        gray = Image.composite(color.convert("L"), Image.new("L", color.size, 128), alpha)
        highlights = tracer.above(tracer.smoothed(gray, 128), _HIGHLIGHT)
        lines = as_lines(highlights.boundary & shape.buffer(-max(color.size) / 80))
    else:
        background = _background(color, source)
        tracer = _Tracer(color.size, stair_size(color, background))
        contrast = np.abs(tracer.smoothed(color, background) - background).max(axis=2)
        inked = contrast[contrast > _FAINT]
        level = max(float(np.percentile(inked, 30)) / 2, _FAINT) if len(inked) else _FAINT
        shape, lines = tracer.above(contrast, level), shapely.MultiLineString()
    if not shape.area:
        raise JigsawError(f"{source} has nothing filled in; use a dark shape on white, or transparency")
    return filled_if_line_art(Figure(name, shape, lines, frame=shapely.box(0, 0, *color.size)))


def draw_area(blank: Image.Image, area: BaseGeometry, color: int | str) -> None:
    """Paint an area, given in pixels, on an image that is all zeros."""
    draw = ImageDraw.Draw(blank)
    # Larger parts come first, so that an island in a hole is drawn after the hole.
    for part in sorted(parts_of(area, 2), key=lambda part: -part.envelope.area):
        for is_hole, ring in enumerate(shapely.get_rings(part)):
            draw.polygon(shapely.get_coordinates(ring).ravel().tolist(), fill=0 if is_hole else color)


def _background(color: Image.Image, source: str) -> tuple[int, ...]:
    pixels = np.asarray(color.resize((200, 200), Image.Resampling.BOX), dtype=np.int64)
    rim = np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]])
    # The corners outvote a figure that was cropped tightly and so takes up much of the rim.
    corners = np.repeat(pixels[[0, 0, -1, -1], [0, -1, 0, -1]], len(rim) // 4, axis=0)
    background = np.quantile(np.concatenate([rim, corners]), 0.5, axis=0, method="higher")
    if (np.abs(rim - background).max(axis=1) < 2 * _FAINT).mean() < 0.4:
        raise JigsawError(f"{source} has no plain background; use a dark shape on white, or transparency")
    return tuple(int(channel) for channel in background)


class _Tracer:
    """Traces contours at one working size, whatever the picture's, and returns them in the picture's pixels."""

    def __init__(self, picture_size: tuple[int, int], stair: float) -> None:
        scale = _SIDE / max(picture_size)
        self.size = max(2, round(picture_size[0] * scale)), max(2, round(picture_size[1] * scale))
        self.pixel = np.divide(picture_size, self.size)
        self.step = max(stair * scale, 1)  # of the stairs in an edge, at the working size
        self.blur = max(1.2, 0.6 * min(self.step, _SIDE / 16))
        self.margin = math.ceil(4 * self.blur)

    def smoothed(self, image: Image.Image, margin_color: int | tuple[int, ...]) -> Floats:
        """At the working size, inside a margin, and a little blurred."""
        framed = ImageOps.expand(image.resize(self.size, Image.Resampling.BICUBIC), self.margin, margin_color)
        return np.asarray(framed.filter(ImageFilter.GaussianBlur(self.blur)), dtype=np.float32)

    def above(self, values: Floats, level: float) -> shapely.MultiPolygon:
        """Where smoothed values are over `level`, with no stairs in its edges."""
        contours = contourpy.contour_generator(z=np.pad(values, 1), fill_type=contourpy.FillType.OuterOffset)
        polygons = []
        for points, offsets in zip(*contours.filled(level + 0.01, np.inf)[:2], strict=True):
            rings = map(shapely.LinearRing, np.split(np.asarray(points), np.asarray(offsets)[1:-1]))
            kept = [ring for ring in rings if shapely.Polygon(ring).area > _SPECK]
            if kept:
                shell, *holes = (without_stairs(ring, self.step) for ring in kept)
                polygons.append(shapely.Polygon(shell, holes))
        traced = shapely.MultiPolygon(polygons).simplify(0.03)
        # Contours run through pixel centers, and the values were padded by one more than the margin.
        traced = shapely.transform(traced, lambda points: (points - self.margin - 0.5) * self.pixel)
        return as_area(shapely.make_valid(traced, method="structure"))
