"""All that was asked for. Making, editing, exporting and the studio are functions of this one saved value."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from jigsaw.design.picture import Picture
from jigsaw.errors import JigsawError
from jigsaw.options import Output, Recipe, given_options, preset_names, read_options, specs
from jigsaw.options.table import flag
from jigsaw.verify.rules import Rules

_DONE_TO_THE_PICTURE = ("crop", "focus", "turn_to_fit")
"""A design holds its picture as these left it."""

_SIZING = {"size", "cell", "grid", "pieces", "outline"}
_RIVALS = {"pieces": ("grid",), "grid": ("pieces",), "cell": ("size",)}


@dataclass(frozen=True, eq=False)
class Design:
    """It names no file: figures, zones, connectors and fonts are held as their artwork."""

    recipe: Recipe  # what decides the cut, with its seed
    output: Output  # how it is laid out and finished
    rules: Rules  # what the cut is proven for
    size: tuple[float, float]  # in mm
    cell: float  # the size of a usual piece, in mm
    picture: Picture | None = None  # cropped to the board
    presets: tuple[str, ...] = ()
    is_forced: bool = False  # whether it was written although it is not sound
    lost: tuple[str, ...] = ()  # options whose files a saved puzzle of format 1 named, and did not keep

    @property
    def is_for_children(self) -> bool:
        return "kids" in self.presets

    def written_with(self, options: Mapping[str, Any]) -> tuple[Design, Output]:
        """Return the design with these options for output over its own, and all the options of this one run."""
        given = {name: value for name, value in given_options(options).items() if name not in specs(Recipe)}
        output = read_options(given, self.output.changed())[1]
        presets = tuple(dict.fromkeys([*self.presets, *preset_names(given.get("preset", ()))]))
        return replace(self, output=output.remembered(), presets=presets), output

    def held_to(self, **limits: Any) -> Design:
        """Return the design with this `kerf`, `min_wall` or `fit_tolerance` stated. It is then to be proven again."""
        recipe = replace(self.recipe, **limits)
        return replace(
            self, recipe=recipe, rules=replace(self.rules, **{name: getattr(recipe, name) for name in limits})
        )

    def options_for_another_cut(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """Return the options with which `make` cuts this design's picture again, but for those that `given` replaces.

        Raises JigsawError if one of them is lost.
        """
        for name in (name for name in self.lost if name not in given):
            raise JigsawError(f"this puzzle was saved without the file of its {flag(name)}: give that again", name)
        options = self.recipe.changed() | self.output.changed()
        # A blank board of so many pieces works its size out again, which a name board needs for a longer name.
        if not given.keys() & _SIZING and (self.picture or not (self.recipe.grid or self.recipe.pieces)):
            options["size"] = self.size
        overruled = [*_DONE_TO_THE_PICTURE, *(other for name in given for other in _RIVALS.get(name, ()))]
        return {name: value for name, value in options.items() if name not in overruled}
