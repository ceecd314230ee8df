"""What a tiling is: a function that covers the board with pieces, and what other stages need to know of them."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from jigsaw.cut.layout import TAB, Layout

if TYPE_CHECKING:
    import shapely

    from jigsaw.cut.joints.spec import JointSpec
    from jigsaw.cut.tilings.lattice import Lattice


@dataclass(frozen=True)
class TilingParams:
    size: tuple[float, float]
    grid: tuple[int, int]  # the columns and rows that were asked for, or that come nearest to `count`
    count: int  # the pieces wanted within `shape`
    seed: int
    jiggle: float  # of a cell
    joints: JointSpec
    shape: shapely.Polygon | None = None  # the outline, if it is not the whole rectangle
    corner_radius: float = 0.0
    exact: bool = False  # whether `count` matters more than `grid`

    @property
    def cell(self) -> float:
        """The side of a square of a usual piece's area, in mm."""
        return math.sqrt((self.shape.area if self.shape else self.size[0] * self.size[1]) / self.count)

    def is_rectangle(self) -> bool:
        return self.shape is None


@dataclass(frozen=True)
class DrawnBoard:
    """What a drawing decides, where its regions are the pieces."""

    size: tuple[float, float]
    count: int
    cell: float  # the width of a usual piece, in mm
    wall: float  # the default for the thinnest wall, in mm
    mainland: shapely.Polygon  # where figures may lie
    notes: tuple[str, ...]
    regions: tuple[Any, ...]  # as they were drawn, on the board: polygons, or a `Region` for each if they have names


@dataclass(frozen=True)
class SideStyle:
    """How the sides of a tiling are to look where carving makes new ones. Lengths are in cells."""

    length: float = 0.9  # a good length for a side
    stretch: float = 0.0  # how much longer some sides like to be, which varies the shapes
    stub: float = 0.5  # shorter sides shrink to crossings
    swirl: float = 0.7  # how far junctions turn, in radians for each unit of wave
    smooth: bool = True  # whether cuts run on through junctions, rather than meet in a Y
    sharpest: float = math.radians(62)  # the sharpest corner that still looks right
    even: bool = True  # whether pieces are of one size
    loose: bool = False  # whether all the sides are only a first sketch, to be eased into shape


@dataclass(frozen=True)
class Tiling:
    lay: Callable[[TilingParams], Layout | None]  # its pieces cover the outline; None asks for another seed
    about: str
    sides: SideStyle = SideStyle()
    treatment: int = TAB
    row_height: float = 1.0  # of a cell, over its width
    tab_cell: float = 1.0  # what tabs are sized by, as a share of a usual piece's width
    tab_reach: float = 1.45  # see `JointSpec`
    always_tabbed: bool = False  # whether, uncarved, every side must have a tab
    exact: bool = False  # whether it gives just the number of pieces asked for
    covers_outline: Callable[[TilingParams], bool] = lambda _: False  # whether its pieces need no cropping to it
    can_be_identical: bool = False
    least_cell: float = 0.0  # the width of the smallest piece that it can make, in walls
    lattice: Callable[[tuple[int, int]], Lattice] | None = None  # for a grid that can be built a few rows at a time
    board: DrawnBoard | None = None
