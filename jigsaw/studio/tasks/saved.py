"""Saved puzzles: the cut that the browser keeps, and the options and files that the page shows for one."""

import base64
import io
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import shapely
from PIL import Image
from shapely.geometry.base import BaseGeometry

from jigsaw.design import Design
from jigsaw.design.picture import format_of
from jigsaw.errors import JigsawError
from jigsaw.figures.raster import draw_area
from jigsaw.figures.zones import PictureZone
from jigsaw.formats.saved.read import read_saved
from jigsaw.formats.saved.values import recorded
from jigsaw.formats.saved.write import saved_bytes
from jigsaw.options import read_options
from jigsaw.options.photo import FACES
from jigsaw.options.shapes import Inscription, Placed
from jigsaw.puzzle import Puzzle
from jigsaw.studio.as_text import as_typed
from jigsaw.studio.order import (
    LONGEST_VALUE,
    MOST_PIECES,
    MOST_REPEATS,
    OFFERED,
    ZONES,
    Artwork,
    holds_artwork,
    is_offered,
)
from jigsaw.studio.uploads import Upload, key_of

_DONE_TO_THE_PICTURE = ("crop", "focus", "turn_to_fit")
"""A saved puzzle holds its picture as these left it."""

_MASK_SIDE = 2000  # pixels
_PAINTS = {"keep": "#00ff7f", "avoid": "#00d9ff"}  # as the page paints them


def kept_cut(design: Design, puzzle: Puzzle) -> bytes:
    """Return the saved puzzle without its picture. Each step of the history has one, and they share the picture."""
    return saved_bytes(replace(design, picture=None), puzzle)


def contents(upload: Upload) -> dict[str, Any]:
    """Return the `cut` to keep, the `options` as text, and the `files` that hold its picture and its painted zones."""
    saved = read_saved(upload.path.read_bytes(), upload.name)
    if len(saved.puzzle) > MOST_PIECES:
        raise JigsawError(f"the studio shows up to {MOST_PIECES:,} pieces: for this puzzle, use jigsaw edit", "picture")
    design, cut = saved.design, kept_cut(saved.design, saved.puzzle)
    recipe, output = read_options({"preset": design.presets})
    implied = recipe.changed() | output.changed()
    values = {"seed": 1} | design.recipe.changed() | design.output.changed()
    names = [name for name in values if name in OFFERED and name not in _DONE_TO_THE_PICTURE]
    options, titles = options_as_text({name: values[name] for name in names if values[name] != implied.get(name)}, cut)
    if not options.keys() & {"pieces", "grid"} and isinstance(design.recipe.cut, str):
        options |= {"pieces": str(len(saved.puzzle)), "size": as_typed("size", design.size)}
    files = {name: (f"{name}.png", mask) for name in ZONES if (mask := _mask(design, name))}
    if design.picture:
        data = design.picture.stored
        files["picture"] = f"{upload.path.stem}.{format_of(data).replace('jpeg', 'jpg')}", data
    return {
        "cut": {"saved": cut, "picture_bytes": design.picture and design.picture.file_size},
        "options": options | {"preset": design.presets},
        "titles": titles,
        "files": [(use, name, base64.b64encode(data).decode()) for use, (name, data) in files.items()],
        "missing": design.lost,
    }


def options_as_text(values: dict[str, Any], cut: bytes) -> tuple[dict[str, Any], dict[str, str]]:
    """Return options of the saved puzzle `cut` as the page holds them, and a title for each artwork that they name."""
    key, options, titles = key_of(cut), dict[str, Any](), dict[str, str]()

    def text(name: str, number: int, value: Any) -> str:
        placed = Placed.of(value) if name in ("whimsy", "void") else None
        if isinstance(placed.figure if placed else value, str | int | float | Inscription) or _is_numbers(value):
            typed = placed.typed(placed.name) if placed else as_typed(name, value)
            is_turned_text = isinstance(value, Inscription) and value.angle
            if is_offered(name, typed) and len(typed) <= LONGEST_VALUE and not is_turned_text:
                return typed
        reference = f"artwork:{key}:{number}"
        titles[f"{name} {reference}"] = placed.title if placed else "regions" if name == "cut" else str(recorded(value))
        return placed.typed(reference) if placed else reference

    for name, value in values.items():
        if not OFFERED[name].repeatable:
            options[name] = None if value is None else text(name, 0, value)
        elif name in ZONES:
            faces = [FACES] if any(getattr(zone, "origin", zone) == FACES for zone in value) else []
            options[name] = faces + [as_typed(name, zone) for zone in value if _is_numbers(zone)]
        elif len(value) > MOST_REPEATS:
            options[name] = [f"artwork:{key}:all"]
            titles[f"{name} artwork:{key}:all"] = f"{len(value):,} of a saved puzzle"
        else:
            options[name] = [text(name, number, each) for number, each in enumerate(value)]
    return options, titles


def with_artwork(options: dict[str, Any]) -> dict[str, Any]:
    """Return an order's options with each `Artwork` replaced by what it stands for."""
    found = dict(options)
    for name, value in options.items():
        if isinstance(value, Artwork):
            found[name] = getattr(_design_in(value.saved).recipe, name)
        elif holds_artwork(value):
            found[name] = tuple(each for item in value for each in _values_of(name, item))
    return found


def _values_of(name: str, item: str | Artwork) -> tuple[Any, ...]:
    if isinstance(item, str):
        return (item,)
    values: tuple[Any, ...] = getattr(_design_in(item.saved).recipe, name)
    if item.number is None:
        return values
    if item.number >= len(values):
        raise JigsawError("the saved puzzle has no such artwork", name)
    if name not in ("whimsy", "void"):
        return (values[item.number],)
    figure = Placed.of(values[item.number]).figure
    return (replace(Placed.of(f"figure{item.place}"), figure=figure, mirrored=item.mirrored),)


@lru_cache(maxsize=4)
def _design_in(path: Path) -> Design:
    return read_saved(path.read_bytes(), path.name).design


def _is_numbers(value: Any) -> bool:
    return isinstance(value, tuple) and all(isinstance(each, int | float) for each in value)


def _mask(design: Design, name: str) -> bytes | None:
    """Return a PNG of the zones that are neither faces nor disks, so that they can be seen, added to and cleared."""
    zones = getattr(design.recipe, name)
    areas = [zone.area for zone in zones if isinstance(zone, PictureZone) and zone.origin != FACES]
    polygons = [zone for zone in zones if isinstance(zone, BaseGeometry)]
    areas += [shapely.transform(polygon, lambda mm: mm / design.size) for polygon in polygons]
    if not areas:
        return None
    width, height = (max(round(side * _MASK_SIDE / max(design.size)), 1) for side in design.size)
    mask, data = Image.new("RGBA", (width, height)), io.BytesIO()
    area = shapely.union_all(shapely.make_valid(areas))
    draw_area(mask, shapely.transform(area, lambda points: points * (width, height)), _PAINTS[name])
    mask.save(data, "PNG")
    return data.getvalue()
