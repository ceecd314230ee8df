"""The silhouette in a picture: what is opaque, or else what differs from the color around the rim."""

import contourpy
import numpy as np
import shapely
from PIL import Image, ImageFilter

from jigsaw.errors import JigsawError
from jigsaw.figures.figure import Figure, as_area, as_lines
from jigsaw.geometry.ragged import Floats
from jigsaw.inputs.picture import load_with_alpha

_SIDE = 1000  # pixels at which every picture is traced
_FAINT = 24  # of 255: JPEG noise and paper grain stay below this
_SPECK = 30  # square pixels


def figure_from_picture(data: bytes, name: str, source: str) -> Figure:
    color, alpha = load_with_alpha(data, source)
    opacity = None if alpha is None else _smoothed(alpha)
    if alpha is not None and opacity is not None and (opacity < 128).mean() > 0.02:
        shape = _above(opacity, max(float(opacity.max()) / 2, _FAINT))
        gray = _smoothed(Image.composite(color.convert("L"), Image.new("L", color.size, 128), alpha))
        marks = _above(gray, 176).boundary if shape.area else None
        lines = as_lines(marks & shape.buffer(-_SIDE / 80)) if marks else shapely.MultiLineString()
    else:
        pixels = _smoothed(color)
        rim = np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]])
        corners = pixels[[0, 0, -1, -1], [0, -1, 0, -1]]
        # The corners outvote a figure that was cropped tightly and so takes up much of the rim.
        background = np.median(np.concatenate([rim, np.repeat(corners, len(rim) // 4, axis=0)]), axis=0)
        if (np.abs(rim - background).max(axis=1) < 2 * _FAINT).mean() < 0.4:
            raise JigsawError(f"{source} has no plain background; use a dark shape on white, or transparency")
        contrast = np.abs(pixels - background).max(axis=2)
        inked = contrast[contrast > _FAINT]
        level = max(float(np.percentile(inked, 30)) / 2, _FAINT) if len(inked) else _FAINT
        shape, lines = _above(contrast, level), shapely.MultiLineString()
    if not shape.area:
        raise JigsawError(f"{source} has nothing filled in; use a dark shape on white, or transparency")
    return Figure(name, shape, lines)


def _smoothed(image: Image.Image) -> Floats:
    """At the tracing size, with the stairs of its pixels blurred away."""
    scale = _SIDE / max(image.size)
    size = (max(2, round(image.width * scale)), max(2, round(image.height * scale)))
    blur = ImageFilter.GaussianBlur(max(1.2, 0.6 * scale))
    return np.asarray(image.resize(size, Image.Resampling.BICUBIC).filter(blur), dtype=np.float32)


def _above(values: Floats, level: float) -> shapely.MultiPolygon:
    contours = contourpy.contour_generator(z=np.pad(values, 1), fill_type=contourpy.FillType.OuterOffset)
    polygons = []
    for points, offsets in zip(*contours.filled(level + 0.01, np.inf)[:2], strict=True):
        shell, *holes = (shapely.Polygon(ring) for ring in np.split(np.asarray(points), np.asarray(offsets)[1:-1]))
        if shell.area > _SPECK:
            polygons.append(shapely.Polygon(shell.exterior, [hole.exterior for hole in holes if hole.area > _SPECK]))
    return as_area(shapely.make_valid(shapely.MultiPolygon(polygons).simplify(0.2), method="structure"))
