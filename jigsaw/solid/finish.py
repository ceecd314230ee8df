"""What is done to a printed piece once it is a solid: engraved lines, and the picture in filament colors."""

from __future__ import annotations

from dataclasses import dataclass

import shapely
from manifold3d import Manifold
from shapely import Polygon
from shapely.geometry.base import BaseGeometry

from jigsaw.geometry.curves import Curves
from jigsaw.solid.booleans import grooves, prism
from jigsaw.solid.filaments import ColorMap
from jigsaw.solid.patches import patches

_GROOVE_WIDTH = 1.5  # nozzles, so that the lines on either side do not close it
_GROOVE_DEPTH = 0.4  # mm: two usual layers
_DEEPEST_GROOVE = 0.25  # of the thickness, since both faces may have one
_CLEAR = 1.0  # mm past a solid, at which a tool that cuts it begins
_LEDGE = 0.02  # mm between the walls of two steps that would otherwise coincide


@dataclass(frozen=True, eq=False)
class Finish:
    thickness: float  # up to the lowest part of the top face
    nozzle: float
    colors: ColorMap | None
    color_depth: float

    @property
    def groove(self) -> tuple[float, float]:
        """The width and depth of an engraved line."""
        return _GROOVE_WIDTH * self.nozzle, min(_GROOVE_DEPTH, _DEEPEST_GROOVE * self.thickness)

    def engraved(self, solid: Manifold, front: Curves | None, back: Curves | None) -> Manifold:
        """With grooves along these lines. Those on the front have a level floor, also under a relief or steps."""
        width, depth = self.groove
        if front is not None:
            solid -= _from_above(solid, grooves(front, width), self.thickness - depth)
        if back is not None:
            solid -= prism(grooves(back, width), -_CLEAR, depth)
        return solid

    def inlaid(self, solid: Manifold, top: Polygon, outline: Polygon) -> dict[int, Manifold]:
        """Solids that make up the piece, by color. The first is the body, in the picture's commonest color."""
        assert self.colors
        areas, floor = patches(self.colors, top, outline, self.nozzle), self.thickness - self.color_depth
        areas.pop(self.colors.commonest, None)
        body = solid - _from_above(solid, shapely.union_all(list(areas.values())), floor)
        inlays = {color: solid ^ _from_above(solid, area, floor) for color, area in areas.items()}
        return {self.colors.commonest: body} | {color: part for color, part in inlays.items() if not part.is_empty()}

    def stepped(self, solid: Manifold, top: Polygon, outline: Polygon) -> Manifold:
        """A piece as tall as the lightest color, cut down so that each darker color lies one step lower."""
        assert self.colors
        areas, lower = patches(self.colors, top, outline, self.nozzle), shapely.union_all([])
        for step in range(len(self.colors.colors) - 1):
            if step in areas:
                lower = (lower.buffer(_LEDGE, join_style="bevel") | areas[step]).simplify(_LEDGE / 4)
                solid -= _from_above(solid, lower, self.thickness + step * self.color_depth)
        return solid


def _from_above(solid: Manifold, area: BaseGeometry, floor: float) -> Manifold:
    """A prism over the area, from `floor` to above the solid."""
    return prism(area, floor, max(solid.bounding_box()[5], floor) + _CLEAR)
