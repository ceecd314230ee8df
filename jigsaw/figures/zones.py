"""Parts of the board that the user marks, with a mask picture or by asking for faces."""

import math
from pathlib import Path

import shapely
from PIL import Image
from shapely import affinity

from jigsaw.errors import JigsawError
from jigsaw.figures.raster import figure_from_picture
from jigsaw.inputs.areas import parts_of
from jigsaw.inputs.crop import WHOLE, Box
from jigsaw.inputs.faces import find_faces
from jigsaw.inputs.files import display_name
from jigsaw.inputs.picture import load_with_alpha

_SAME_PROPORTIONS = 0.02
_SMOOTH = 0.0005  # of the board's longer side: zones are simplified to this


def mask_zones(mask: str | Path | bytes, size_mm: tuple[float, float], kept: Box = WHOLE) -> list[shapely.Polygon]:
    """The marked areas of a mask picture, in mm on the board, largest first.

    Marked is what is opaque, or else what differs from the color around the rim. A mask is painted either over
    the whole picture, of which the part `kept` is on the board, or over the board. Its proportions tell which.
    """
    source = display_name(mask, "the mask")
    color, alpha = load_with_alpha(mask, source)
    width, height = size_mm
    for box in (kept, WHOLE):
        if math.isclose(
            color.width * box.width / (color.height * box.height), width / height, rel_tol=_SAME_PROPORTIONS
        ):
            break
    else:
        suitable = round(color.width * kept.width / kept.height * height / width)
        raise JigsawError(
            f"{source} is {color.width}x{color.height} pixels, which has the proportions of neither the picture nor "
            f"the puzzle; paint it over the picture, or make it {color.width}x{suitable}"
        )
    marked = figure_from_picture(color, alpha, "mask", source).shape
    marked = affinity.translate(marked, -box.x * color.width, -box.y * color.height)
    scale = width / (box.width * color.width), height / (box.height * color.height)
    marked = affinity.scale(marked, *scale, origin=(0, 0)).simplify(_SMOOTH * max(size_mm))
    zones = parts_of(marked & shapely.box(0, 0, width, height), 2)
    if not len(zones):
        raise JigsawError(f"all that {source} marks was cropped off the picture; move the crop with --focus or --crop")
    return sorted(zones, key=lambda zone: -zone.area)


def face_zones(picture: Image.Image, size_mm: tuple[float, float]) -> list[shapely.Polygon]:
    """A disk around each head, in mm on the board, largest first. `picture` is already cropped to the board."""
    width, height = size_mm
    disks = [
        shapely.Point(x * width, y * height).buffer(diameter * width / 2) for x, y, diameter in find_faces(picture)
    ]
    return [zone for disk in disks for zone in parts_of(disk & shapely.box(0, 0, width, height), 2)]
