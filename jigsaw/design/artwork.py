"""Options that name files, turned into what those files hold, so that a design needs none of them again."""

from __future__ import annotations

import os
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from jigsaw.cut.joints.styles import is_built_in_style
from jigsaw.cut.plan import Plan
from jigsaw.options import Recipe
from jigsaw.options.shapes import Inscription, Placed

if TYPE_CHECKING:
    from jigsaw.puzzle import Puzzle


def with_artwork(plan: Plan) -> Recipe:
    """Return the plan's recipe with no path in it. Built-in names stay as they are."""
    recipe, changes = plan.recipe, dict[str, Any]()
    if recipe.style:
        changes["style"] = [each.name if is_built_in_style(each) else each for each in plan.joints.connectors]
    if plan.tiling.board:
        changes["cut"] = plan.tiling.board.regions
    if recipe.carves or recipe.inscribe or recipe.font:
        changes |= _figures(plan)
    return replace(recipe, **changes)


def _figures(plan: Plan) -> dict[str, Any]:
    from jigsaw.cut.carve.figures import figure_of, is_built_in

    recipe = plan.recipe

    def drawn(option: str, value: Any) -> Any:
        placed = Placed.of(value)
        if is_built_in(placed.figure):
            return value
        return replace(placed, figure=figure_of(placed.figure, recipe.font, option))

    changes = {option: [drawn(option, value) for value in getattr(recipe, option)] for option in ("whimsy", "void")}
    outline = recipe.outline
    if outline is not None and not is_built_in(outline):
        outline = plan.outline or figure_of(outline, recipe.font, "outline")
    return changes | {"outline": outline, "font": font_file(recipe.font) if recipe.has_words else None}


def font_file(font: Any) -> Any:
    """Return a `FontFile` for a path or bytes, and anything else as it is."""
    from jigsaw.figures.fonts import FontFile
    from jigsaw.inputs.files import display_name, read_bytes
    from jigsaw.inputs.shapes import MAX_BYTES

    if not isinstance(font, str | bytes | os.PathLike):
        return font
    source = font if isinstance(font, bytes) else os.fspath(font)
    name = "font" if isinstance(source, bytes) else os.path.basename(source)
    return FontFile(name, read_bytes(source, display_name(source, name), MAX_BYTES))


def with_figures_of(recipe: Recipe, puzzle: Puzzle) -> Recipe:
    """Return the recipe with just the whimsies that the puzzle has, each in its place."""
    from jigsaw.cut.carve.stamps import placed_again

    whimsies = [placed_again(puzzle, place) for place in puzzle.figures if place.pieces]
    typed = [each.typed(each.figure) if isinstance(each.figure, str) else each for each in whimsies]
    return replace(recipe, whimsy=tuple(typed), whimsies=0, theme=None)


def with_inscriptions_of(recipe: Recipe, puzzle: Puzzle, before: Puzzle) -> Recipe:
    """Return the recipe with just the inscriptions that the puzzle has, each in its place.

    A map's names are still left to --engrave-names, unless one of those that it had `before` was changed.
    """
    labels = set(before.region_names().values()) if recipe.engrave_names else set()
    names = {each for each in before.inscriptions if each.text.replace("\n", " ") in labels}
    keeps_names = recipe.engrave_names and names.issubset(puzzle.inscriptions)
    own = [each for each in puzzle.inscriptions if not (keeps_names and each in names)]
    words = tuple(Inscription(each.text, each.x, each.y, each.size, each.angle) for each in own)
    return replace(recipe, inscribe=words, engrave_names=keeps_names, face=recipe.lettering.face)
