"""Options that hold places on the board, carried to a board of another size."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np
import shapely

from jigsaw.figures.zones import PictureZone
from jigsaw.inputs.crop import Box
from jigsaw.options import Recipe
from jigsaw.options.shapes import Inscription, Placed

PLACED_OPTIONS = ("whimsy", "void", "inscribe", "keep", "avoid")

_SAME = 1e-3  # of the board: a smaller change is only rounding


def on_new_board(
    recipe: Recipe, names: Collection[str], old: tuple[float, float], new: tuple[float, float], kept: Box
) -> Recipe:
    """Return the recipe with the options in `names` moved and scaled, so that each stays on its part of the picture.

    The board was `old` mm large and is now `new`. It shows the part `kept` of the old one.
    """
    corner, extent = np.reshape(kept, (2, 2))
    stretch = np.divide(new, extent * old)
    if np.allclose(stretch, 1, atol=_SAME) and np.allclose(corner, 0, atol=_SAME):
        return recipe

    def moved(points: Any) -> Any:
        return ((points - corner * old) * stretch).round(3)

    def scaled(size: float | None) -> float | None:
        return size and max(round(size * float(stretch.min()), 3), 1.0)

    def placed(thing: Any) -> Any:
        x, y = (None, None) if thing.x is None else moved(np.array([thing.x, thing.y])).clip(min=0).tolist()
        return replace(thing, x=x, y=y, size=scaled(thing.size))

    def figure(value: Any) -> Any:
        each = placed(Placed.of(value))
        return each.typed(each.figure) if isinstance(value, str) else each

    def zone(value: Any) -> Any:
        if isinstance(value, PictureZone):
            return replace(value, area=shapely.transform(value.area, lambda points: (points - corner) / extent))
        if isinstance(value, tuple):
            return (*moved(np.array(value[:2])).tolist(), scaled(value[2]))
        return shapely.transform(value, moved)

    carry = {"whimsy": figure, "void": figure, "inscribe": lambda value: placed(Inscription.of(value))}
    changes: dict[str, Any] = {name: [*map(carry.get(name, zone), getattr(recipe, name))] for name in PLACED_OPTIONS}
    changes["whimsy_size"] = scaled(recipe.whimsy_size)
    return replace(recipe, **{name: value for name, value in changes.items() if name in names})
