"""The options that carve shapes into a tiling."""

from dataclasses import dataclass
from typing import Any

from jigsaw.options.table import Options, option
from jigsaw.options.values import name_or_object


# fmt: off
@dataclass(frozen=True)
class ShapeOptions(Options):
    outline: Any = option(None, name_or_object, "NAME|FILE", "craft",
        "The puzzle's own shape: circle, ellipse, heart, hexagon, or an SVG or PNG silhouette.")
    whimsy: tuple[Any, ...] = option((), name_or_object, "NAME|FILE", "craft",
        "A piece in the shape of something. Repeatable.")
    void: tuple[Any, ...] = option((), name_or_object, "NAME|FILE", "craft",
        "An empty space in the shape of something. Repeatable.")

    @property
    def carves(self) -> bool:
        return bool(self.outline or self.whimsy or self.void)
# fmt: on
