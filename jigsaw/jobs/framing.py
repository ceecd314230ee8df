"""Put a picture on a board: plan the puzzle around it, crop it, and find its zones."""

from __future__ import annotations

import math
import os
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from jigsaw.cut.plan import Plan, plan_for
from jigsaw.errors import JigsawError
from jigsaw.options import Recipe
from jigsaw.options.photo import is_faces, is_mask
from jigsaw.options.table import flag

if TYPE_CHECKING:
    from PIL.Image import Image

    from jigsaw.figures.cutout import Cutout
    from jigsaw.inputs.crop import Box

_SAME_PROPORTIONS = 0.01


@dataclass(frozen=True, eq=False)
class Framed:
    plan: Plan
    image: Image | None = None  # covers the board exactly
    notes: list[str] = field(default_factory=list)
    kept: Box | None = None  # the part of the whole picture that `image` is
    is_cut_out: bool = False  # whether the outline was traced on the picture


def frame(picture: Any, recipe: Recipe, gap: float | None = None) -> Framed:
    """Return the plan for `recipe` and the part of `picture`, which may be None, that lies on its board."""
    if recipe.model is not None:
        from jigsaw.design.model import with_model

        recipe = with_model(recipe)
    if picture is None:
        _refuse_options_that_need_a_picture(recipe)
        framed = Framed(plan_for(recipe, None, gap))
    else:
        picture = Path(picture) if isinstance(picture, os.PathLike) else picture
        cutout = None
        if recipe.outline is not None:
            from jigsaw.figures.cutout import cut_out

            cutout = cut_out(picture, recipe.outline, recipe.crop)
        framed = _cut_out(cutout, recipe, gap, []) if cutout else _cropped(picture, recipe, gap)
    return _with_zones(framed) if recipe.avoid or recipe.keep else framed


def _refuse_options_that_need_a_picture(recipe: Recipe) -> None:
    if recipe.follows_colors:
        raise JigsawError("--color-line follows a picture: name one after `make`", "color_line")
    needs = {
        "outline": isinstance(recipe.outline, str) and recipe.outline.strip().lower() == "picture" and " picture",
        "avoid": any(map(is_faces, recipe.avoid)) and " faces",
        "keep": any(map(is_faces, recipe.keep)) and " faces",
    }
    for name, value in needs.items():
        if value:
            raise JigsawError(f"{flag(name)}{value} needs a picture: name one after `make`", name)
    for name in ("crop", "focus"):
        if getattr(recipe, name):
            raise JigsawError(f"{flag(name)} chooses a part of a picture: name one after `make`", name)


def _cropped(picture: Any, recipe: Recipe, gap: float | None) -> Framed:
    from jigsaw.inputs.crop import crop_picture, cropped_aspect
    from jigsaw.inputs.picture import load_picture

    image, notes = load_picture(picture), list[str]()
    aspect = cropped_aspect(image, recipe.crop)
    plan = plan_for(recipe if recipe.outline else _turned(recipe, aspect, notes), aspect, gap)
    focus = _middle_of_faces(image, recipe, notes) if isinstance(recipe.focus, str) else recipe.focus
    advise = plan.outline is None and not recipe.turn_to_fit
    cropped = crop_picture(image, plan.size, focus=focus, crop=recipe.crop, advise=advise)
    return Framed(plan, cropped.image, notes + ([cropped.note] if cropped.note else []), cropped.kept)


def _cut_out(cutout: Cutout, recipe: Recipe, gap: float | None, notes: list[str]) -> Framed:
    """The board fills the bounds of the sturdy outline, so the art is cropped to those same bounds."""
    from jigsaw.cut.carve.figures import proportions
    from jigsaw.cut.carve.outline import sturdy_outline, sturdy_wall

    recipe = _turned(recipe, proportions(cutout.figure)[0], notes)
    plan = plan_for(replace(recipe, outline=cutout.figure), None, gap)
    figure, changes = sturdy_outline(cutout.figure, plan.size, sturdy_wall(plan.joints))
    mended = replace(cutout, figure=replace(figure, notes=()))
    if not math.isclose(proportions(mended.figure)[0], plan.size[0] / plan.size[1], rel_tol=_SAME_PROPORTIONS):
        # Mending dropped a speck or a long tip, so the board takes the proportions of what is left.
        return _cut_out(mended, recipe, gap, notes + changes)
    return Framed(plan, mended.picture(), notes, mended.kept, is_cut_out=True)


def _turned(recipe: Recipe, aspect: float, notes: list[str]) -> Recipe:
    """Return the recipe with its size and grid turned, if it allows that and the picture lies the other way."""
    from jigsaw.inputs.crop import turned_to_suit

    sides = recipe.size or recipe.grid
    if not (recipe.turn_to_fit and sides) or turned_to_suit(sides, aspect) == sides:
        return recipe
    notes.append(
        f"The {'size' if recipe.size else 'grid'} was turned to {sides[1]:g}x{sides[0]:g} to suit the picture."
    )
    return replace(recipe, size=recipe.size and recipe.size[::-1], grid=recipe.grid and recipe.grid[::-1])


def _middle_of_faces(image: Image, recipe: Recipe, notes: list[str]) -> tuple[float, float] | None:
    """Return the middle of the box around all the heads within the crop, or None if there are none."""
    import shapely

    from jigsaw.figures.zones import face_zones

    x, y, width, height = recipe.crop or (0, 0, 1, 1)
    crop = shapely.box(x * image.width, y * image.height, (x + width) * image.width, (y + height) * image.height)
    heads = [head & crop for head in face_zones(image, image.size) if crop.contains(head.centroid)]
    if not heads:
        notes.append("--focus faces found no face, so the middle of the picture is kept: give --focus X,Y.")
        return None
    left, top, right, bottom = shapely.total_bounds(heads).tolist()
    return (left + right) / 2 / image.width, (top + bottom) / 2 / image.height


def _with_zones(framed: Framed) -> Framed:
    notes = list(framed.notes)
    recipe = zones_found(framed.plan.recipe, framed.image, framed.plan.size, framed.kept, notes)
    return replace(framed, plan=replace(framed.plan, recipe=recipe), notes=notes)


def zones_found(
    recipe: Recipe, image: Image | None, size: tuple[float, float], kept: Box | None, notes: list[str]
) -> Recipe:
    """Return the recipe with each mask, and the word faces, replaced by the areas that it stands for."""
    from jigsaw.figures.zones import PictureZone, face_zones, mask_zones
    from jigsaw.inputs.crop import WHOLE

    faces = face_zones(image, size) if image and any(map(is_faces, (*recipe.avoid, *recipe.keep))) else None
    if faces:
        places = "; ".join(f"{face.centroid.x:.0f},{face.centroid.y:.0f}" for face in faces)
        notes.append(f"Found {len(faces)} face{'s' if len(faces) > 1 else ''}, at {places} mm.")
    elif faces is not None:
        notes.append("Found no faces, so none is protected: give each as X,Y,DIAMETER in mm, or paint a mask.")
    found: dict[str, list[Any]] = {"avoid": [], "keep": []}
    for name, zones in found.items():
        for value in getattr(recipe, name):
            if not (isinstance(value, str | bytes) or is_mask(value)):
                zones.append(value)
                continue
            try:
                areas = (faces or []) if is_faces(value) else mask_zones(value, size, kept or WHOLE)
            except JigsawError as error:
                raise JigsawError(f"{flag(name)}: {error}", name) from None
            origin = os.path.basename(value) if isinstance(value, str) else "mask"
            zones += [PictureZone.of(origin, area, size) for area in areas]
    return replace(recipe, avoid=tuple(found["avoid"]), keep=tuple(found["keep"]))
