"""The silhouette in a picture: what is opaque, or else what differs from the color around the rim."""

import contourpy
import numpy as np
import shapely
from PIL import Image, ImageFilter, ImageOps

from jigsaw.errors import JigsawError
from jigsaw.figures.figure import Figure, as_area, as_lines
from jigsaw.figures.stairs import without_stairs
from jigsaw.geometry.ragged import Floats
from jigsaw.inputs.picture import load_with_alpha

_SIDE = 1000  # pixels at which every picture is traced
_FAINT = 24  # of 255: JPEG noise and paper grain stay below this
_SPECK = 30  # square pixels
_FEW_SHADES = 8  # so few that edges cannot have been antialiased


def figure_from_picture(data: bytes, name: str, source: str) -> Figure:
    color, alpha = load_with_alpha(data, source)
    if alpha is not None and sum(alpha.histogram()[:128]) > 0.02 * alpha.width * alpha.height:
        opacity = _smoothed(alpha, 0)
        shape = _above(opacity, max(float(opacity.max()) / 2, _FAINT), _stair(alpha))
        gray = Image.composite(color.convert("L"), Image.new("L", color.size, 128), alpha)
        highlights = _above(_smoothed(gray, 128), 176)
        lines = as_lines(highlights.boundary & shape.buffer(-_SIDE / 80))
    else:
        background = _background(color, source)
        contrast = np.abs(_smoothed(color, background) - background).max(axis=2)
        inked = contrast[contrast > _FAINT]
        level = max(float(np.percentile(inked, 30)) / 2, _FAINT) if len(inked) else _FAINT
        shape, lines = _above(contrast, level, _stair(color)), shapely.MultiLineString()
    if not shape.area:
        raise JigsawError(f"{source} has nothing filled in; use a dark shape on white, or transparency")
    return Figure(name, shape, lines)


def _background(color: Image.Image, source: str) -> tuple[int, ...]:
    pixels = np.asarray(color.resize((200, 200), Image.Resampling.BOX), dtype=np.int64)
    rim = np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]])
    # The corners outvote a figure that was cropped tightly and so takes up much of the rim.
    corners = np.repeat(pixels[[0, 0, -1, -1], [0, -1, 0, -1]], len(rim) // 4, axis=0)
    background = np.median(np.concatenate([rim, corners]), axis=0)
    if (np.abs(rim - background).max(axis=1) < 2 * _FAINT).mean() < 0.4:
        raise JigsawError(f"{source} has no plain background; use a dark shape on white, or transparency")
    return tuple(int(channel) for channel in background)


def _smoothed(image: Image.Image, margin_color: int | tuple[int, ...]) -> Floats:
    """At the tracing size, inside a margin, with the stairs of its pixels blurred away."""
    scale = _SIDE / max(image.size)
    size = (max(2, round(image.width * scale)), max(2, round(image.height * scale)))
    blur = max(1.2, 0.6 * min(scale, _SIDE / 16))
    framed = ImageOps.expand(image.resize(size, Image.Resampling.BICUBIC), round(4 * blur), margin_color)
    return np.asarray(framed.filter(ImageFilter.GaussianBlur(blur)), dtype=np.float32)


def _stair(image: Image.Image) -> float:
    """The size of a pixel as it is traced, if edges are hard; else 0."""
    return max(_SIDE / max(image.size), 1) if image.getcolors(_FEW_SHADES) else 0


def _above(values: Floats, level: float, stair: float = 0) -> shapely.MultiPolygon:
    contours = contourpy.contour_generator(z=np.pad(values, 1), fill_type=contourpy.FillType.OuterOffset)
    polygons = []
    for points, offsets in zip(*contours.filled(level + 0.01, np.inf)[:2], strict=True):
        rings = map(shapely.LinearRing, np.split(np.asarray(points), np.asarray(offsets)[1:-1]))
        kept = [ring for ring in rings if shapely.Polygon(ring).area > _SPECK]
        if kept:
            shell, *holes = (without_stairs(ring, stair) if stair else ring for ring in kept)
            polygons.append(shapely.Polygon(shell, holes))
    return as_area(
        shapely.make_valid(shapely.MultiPolygon(polygons).simplify(0.03 if stair else 0.2), method="structure")
    )
