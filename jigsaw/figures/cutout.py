"""A puzzle in the shape of what its picture shows: the outline and the art, lined up."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import shapely
from PIL import Image, ImageChops
from shapely.geometry.base import BaseGeometry

from edgecheck.pictures import our_limits
from jigsaw.errors import JigsawError
from jigsaw.figures.figure import Figure, as_area, without_holes
from jigsaw.figures.load import is_file_spec, silhouette_names
from jigsaw.figures.raster import draw_area, figure_from_picture, is_cut_out
from jigsaw.inputs.crop import Box, pixel_box
from jigsaw.inputs.files import display_name, read_bytes
from jigsaw.inputs.picture import MAX_BYTES, PictureSource, load_with_alpha
from jigsaw.inputs.sniff import is_drawing

# Edge pixels are mixed with the background that was removed, so this much of the rim is painted over too.
_FRINGE_PIXELS, _FRINGE_SHARE = 2.0, 0.002


@dataclass(frozen=True, eq=False)
class Cutout:
    """An outline, and the art that it was traced on. The figure's frame says where the art's edges lie."""

    figure: Figure
    art: Image.Image  # RGBA: opaque where the picture's own colors are kept

    @property
    def kept(self) -> Box:
        """The part of the art within the outline's bounds. Mending a tip moves those bounds, even past its edge."""
        low, high = np.reshape(self.figure.frame.bounds, (2, 2))
        start, stop = (np.reshape(self.figure.shape.bounds, (2, 2)) - low) / (high - low)
        return Box(*start.tolist(), *(stop - start).tolist())

    def picture(self, kept: Box | None = None) -> Image.Image:
        """The art within `kept` or the outline's bounds, to the nearest pixel, in RGB, and bled to every edge."""
        x, y, width, height = kept or self.kept
        corners = np.array([(x, y), (x + width, y + height)]) * self.art.size
        left, top, right, bottom = np.rint(corners).astype(int).ravel().tolist()
        with our_limits():
            return _bled(self.art.crop((left, top, max(right, left + 1), max(bottom, top + 1))))


def cut_out(
    picture: PictureSource, outline: object, crop: tuple[float, float, float, float] | None = None
) -> Cutout | None:
    """The picture cut out by `outline`: the word "picture", the picture's own file, or a mask of its size in pixels.

    Returns None for any other outline, which has no place of its own in the picture. `crop` trims the outline.
    """
    if isinstance(outline, str) and outline.strip().lower() == "picture":
        mask, name, source = None, "picture", display_name(picture, "the picture")
    elif isinstance(outline, str | Path | bytes) and is_file_spec(outline):
        name, source = silhouette_names(outline)
        data = read_bytes(outline, source, MAX_BYTES)
        if is_drawing(data):
            return None
        mask = load_with_alpha(data, source)
    else:
        return None
    color, alpha = load_with_alpha(picture)
    if mask is not None and mask[0].size != color.size:
        return None
    is_own = mask is None or mask == (color, alpha)
    figure = figure_from_picture(*(mask or (color, alpha)), name, source)
    shape = figure.shape
    if is_own and not is_cut_out(alpha):  # a white eye on a white background is no hole
        shape = as_area(without_holes(shape))
    kept = _inside(shape, color.size)
    if crop:
        left, top, width, height = pixel_box(color, crop)
        shape = as_area(shape & shapely.box(left, top, left + width, top + height))
        if shape.is_empty:
            raise JigsawError(f"--crop holds none of the shape in {source}: move it, or leave it out", "crop")
    if alpha is not None:
        half = max(np.flatnonzero(alpha.histogram())) / 2
        kept = ImageChops.darker(kept, alpha.point(lambda opacity: 255 if opacity > half else 0))
    if not kept.getbbox():
        raise JigsawError(f"the outline in {source} holds none of the picture; use a larger or bolder shape", "outline")
    color.putalpha(kept)
    return Cutout(replace(figure, shape=shape, lines=shapely.MultiLineString()), color)


def _inside(shape: BaseGeometry, size: tuple[int, int]) -> Image.Image:
    """A mask of the pixels that lie well inside the shape."""
    core = shapely.buffer(shape, -max(_FRINGE_PIXELS, _FRINGE_SHARE * max(size))) or shape
    mask = Image.new("L", size)
    draw_area(mask, core, 255)
    return mask


def _bled(art: Image.Image) -> Image.Image:
    """RGB, with each transparent pixel given the colors nearest to it, taken from ever smaller copies."""
    known = art.getchannel("A").point(lambda opacity: 255 if opacity else 0)
    colors = art.convert("RGB")
    if known.getextrema()[0] or max(art.size) == 1:
        return colors
    art = Image.merge("RGBA", (*colors.split(), known))
    # Pillow weights colors by their opacity as it reduces, so transparent pixels add nothing.
    smaller = _bled(art.reduce(2))
    around = smaller.resize(art.size, Image.Resampling.BILINEAR, box=(0, 0, art.width / 2, art.height / 2))
    return Image.composite(colors, around, known)
