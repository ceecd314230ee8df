"""The picture on a PDF page, at its own resolution, running on past the board's edges."""

import io
import itertools
import math

import numpy as np
import shapely
from PIL import Image
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas
from shapely.geometry.base import BaseGeometry

from jigsaw.design.picture import Picture
from jigsaw.formats.job import Job
from jigsaw.geometry.ragged import Floats

COARSEST_DPI = 150

_LARGEST_TILE = 8192
"""Pixels a side. reportlab reopens each image with Pillow, which objects to 90 megapixels or more."""

_OVERLAP = 2  # pixels, so that no viewer draws a hairline between tiles


def warn_if_coarse(job: Job, image: Image.Image) -> None:
    width, height = job.design.size
    dpi = image.width / width * 25.4
    if dpi < COARSEST_DPI - 0.5:
        share = dpi / COARSEST_DPI
        job.note(
            f"The picture is too coarse for this size: it prints at {dpi:.0f} dpi. {COARSEST_DPI} dpi takes "
            f"{math.ceil(image.width / share)}x{math.ceil(image.height / share)} pixels, "
            f"or --size {math.floor(width * share)}x{math.floor(height * share)}."
        )


def paint(canvas: Canvas, image: Image.Image, board: tuple[float, float], area: BaseGeometry) -> None:
    """Fill an area, given in the board's coordinates. Only the pixels under it are embedded."""
    if area.is_empty:
        return
    pixel = np.divide(board, image.size)
    bounds = np.reshape(area.bounds, (2, 2)) / pixel
    low, high = np.floor(bounds[0]).astype(int) - 1, np.ceil(bounds[1]).astype(int) + 1
    canvas.saveState()
    path = canvas.beginPath()
    for ring in shapely.get_rings(shapely.get_parts(area)):
        first, *rest = shapely.get_coordinates(ring)[:-1].round(3).tolist()
        path.moveTo(*first)
        for point in rest:
            path.lineTo(*point)
        path.close()
    canvas.clipPath(path, stroke=0)
    for corner in itertools.product(
        *(range(start, stop, _LARGEST_TILE) for start, stop in zip(low, high, strict=True))
    ):
        _draw_tile(canvas, image, pixel, np.array(corner), np.minimum(np.add(corner, _LARGEST_TILE + _OVERLAP), high))
    canvas.restoreState()


def _draw_tile(canvas: Canvas, image: Image.Image, pixel: Floats, low: Floats, high: Floats) -> None:
    """Draw the columns and rows from `low` up to `high`, each pixel `pixel` mm in size."""
    (x, top), (width, height) = low * pixel, (high - low) * pixel
    canvas.saveState()
    canvas.addLiteral(f"{width:.4f} 0 0 {-height:.4f} {x:.4f} {top + height:.4f} cm")
    canvas.drawImage(ImageReader(io.BytesIO(Picture(_reflected(image, low, high)).compressed)), 0, 0, 1, 1)
    canvas.restoreState()


def _reflected(image: Image.Image, low: Floats, high: Floats) -> Image.Image:
    """These columns and rows of the picture, mirrored at its edges."""
    size = np.array(image.size)
    columns, rows = (np.arange(start, stop) % (2 * side) for start, stop, side in zip(low, high, size, strict=True))
    columns, rows = np.minimum(columns, 2 * size[0] - 1 - columns), np.minimum(rows, 2 * size[1] - 1 - rows)
    left, top = int(columns.min()), int(rows.min())
    part = np.asarray(image.crop((left, top, int(columns.max()) + 1, int(rows.max()) + 1)))
    return Image.fromarray(part.take(rows - top, axis=0).take(columns - left, axis=1))
