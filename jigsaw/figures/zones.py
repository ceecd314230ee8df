"""Parts of the board that the user marks, as disks, with a mask picture or by asking for faces."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely
from PIL import Image
from shapely import affinity
from shapely.geometry.base import BaseGeometry

from jigsaw.errors import JigsawError
from jigsaw.figures.raster import figure_from_picture
from jigsaw.geometry.polylines import as_linestrings
from jigsaw.inputs.areas import parts_of
from jigsaw.inputs.crop import WHOLE, Box
from jigsaw.inputs.faces import find_faces
from jigsaw.inputs.files import display_name
from jigsaw.inputs.picture import load_with_alpha
from jigsaw.options.photo import FACES, PhotoOptions, is_mask
from jigsaw.options.table import flag
from jigsaw.puzzle import Puzzle

_SAME_PROPORTIONS = 0.02
_CLOSELY = 0.02  # mm: how closely cuts are followed
_SMOOTH = 0.0005  # of the board's longer side: zones are simplified to this


@dataclass(frozen=True, eq=False)
class Zone:
    """An area of the board, in mm."""

    name: str  # for messages
    area: BaseGeometry

    @staticmethod
    def disk(x: float, y: float, diameter: float) -> "Zone":
        return Zone(f"{x:g},{y:g},{diameter:g}", shapely.Point(x, y).buffer(diameter / 2, quad_segs=32))


@dataclass(frozen=True, eq=False)
class PictureZone:
    """An area of the picture, in fractions of the board, so that it stays on the picture at any size."""

    name: str
    area: BaseGeometry
    origin: str  # what the user gave: the word faces, or a mask's file name

    @staticmethod
    def of(origin: str, area_mm: BaseGeometry, size_mm: tuple[float, float]) -> "PictureZone":
        name = "a face" if origin == FACES else "the mask"
        return PictureZone(name, shapely.transform(area_mm, lambda points: points / size_mm), origin)


def zones_on_board(
    values: Iterable[Any], board: shapely.Polygon, size_mm: tuple[float, float], option: str
) -> list[Zone]:
    """Return the zones that an option's disks, polygons and picture zones stand for.

    Raises JigsawError, with a value that works, for a disk whose middle is off the board or a polygon that misses it.
    """
    zones = []
    for value in values:
        if isinstance(value, PictureZone):
            area = shapely.transform(value.area, lambda points: points * size_mm)
            zones += [Zone(value.name, area)] if (area & board).area else []
        elif isinstance(value, tuple):
            _check_disk(value, board, size_mm, option)
            zones.append(Zone.disk(*value))
        elif isinstance(value, BaseGeometry):
            parts = parts_of(shapely.make_valid(value) & board, 2)
            if not shapely.area(parts).any():
                size = "{:g} x {:g}".format(*size_mm)
                raise JigsawError(f"{flag(option)}: the polygon covers none of the puzzle, which is {size} mm", option)
            zones += [Zone("the polygon", part) for part in parts]
        else:
            kinds = "(x, y, diameter), a mask as a path, bytes or an array, a shapely polygon or 'faces'"
            raise JigsawError(f"{flag(option)}: give {kinds}, not {type(value).__name__}", option)
    return zones


def zones_of(options: PhotoOptions, board: shapely.Polygon, size_mm: tuple[float, float]) -> dict[str, list[Zone]]:
    """Return the zones of "keep" and of "avoid"."""
    return {name: zones_on_board(getattr(options, name), board, size_mm, name) for name in ("keep", "avoid")}


def _check_disk(disk: tuple[float, ...], board: shapely.Polygon, size_mm: tuple[float, float], option: str) -> None:
    x, y, diameter = disk
    if shapely.Polygon(board.exterior).intersects(shapely.Point(x, y)):
        return
    widest = shapely.maximum_inscribed_circle(board).length
    diameter = min(diameter, max(math.floor(widest), 1))
    inner = board.buffer(-min(diameter, widest) / 2)
    x, y = shapely.get_coordinates(shapely.shortest_line(inner, shapely.Point(x, y)))[0].round().tolist()
    raise JigsawError(
        f"{flag(option)} {Zone.disk(*disk).name} is outside the puzzle, which is {size_mm[0]:g} x {size_mm[1]:g} mm: "
        f"X,Y,DIAMETER are mm from its top left, so try {flag(option)} {x:g},{y:g},{diameter:g}",
        option,
        f"{x:g},{y:g},{diameter:g}",
    )


def mask_zones(mask: Any, size_mm: tuple[float, float], kept: Box = WHOLE) -> list[shapely.Polygon]:
    """The marked areas of a mask picture, in mm on the board, largest first.

    Marked is what is true in an array, what is opaque, or else what differs from the color around the rim. A mask
    lies over the whole picture, of which the part `kept` is on the board, or over the board. Its proportions tell.
    """
    source = display_name(mask, "the mask")
    if is_mask(mask):
        if not mask.any():
            raise JigsawError("the mask marks nothing: set it to True where the zone is")
        marked_pixels = Image.fromarray(np.asarray(mask > mask.max() / 2))
        mask = Image.merge("LA", [marked_pixels.convert("L")] * 2)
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


def entered(zones: Iterable[Zone], puzzle: Puzzle) -> list[Zone]:
    """Return the zones that a joint of the puzzle runs into."""
    found = []
    for zone in zones:
        near = puzzle.cuts_of(puzzle.pieces_within(*np.reshape(zone.area.bounds, (2, 2))))
        if len(joints := puzzle.joints[near[puzzle.joints]]):
            cuts = puzzle.curves.take(joints).flatten_within(_CLOSELY)
            found += [zone] if shapely.intersects(zone.area, as_linestrings(cuts.points, cuts.offsets)).any() else []
    return found
