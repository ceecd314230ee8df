"""What a tiling is: a function that covers the board with pieces, and what other stages need to know of them."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from jigsaw.cut.layout import TAB, Layout

if TYPE_CHECKING:
    import shapely

    from jigsaw.cut.tilings.lattice import Lattice


@dataclass(frozen=True)
class TilingParams:
    size: tuple[float, float]
    grid: tuple[int, int]  # the columns and rows that were asked for, or that come nearest to `count`
    count: int  # the pieces wanted within `shape`
    seed: int
    jiggle: float  # of a cell
    wave: float
    shape: shapely.Polygon | None = None  # the outline, if it is not the whole rectangle
    corner_radius: float = 0.0
    exact: bool = False  # whether `count` matters more than `grid`
    regular: bool = False  # whether tabs and blanks are to take turns
    source: Any = None  # what the user gave in place of a tiling's name

    @property
    def cell(self) -> float:
        """The side of a square of a usual piece's area, in mm."""
        return math.sqrt((self.shape.area if self.shape else self.size[0] * self.size[1]) / self.count)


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
    lay: Callable[[TilingParams], Layout]  # its pieces cover the outline, and may reach beyond it
    about: str
    sides: SideStyle = SideStyle()
    treatment: int = TAB
    row_height: float = 1.0  # of a cell, over its width
    tab_cell: float = 1.0  # what tabs are sized by, as a share of a usual piece's width
    tab_reach: float = 1.45  # see `JointSpec`
    shrinks_early: bool = False  # see `JointSpec`
    always_tabbed: bool = False  # whether, uncarved, every side must have a tab
    exact: bool = False  # whether it gives just the number of pieces asked for
    fits_rectangle: bool = False  # whether, with no outline, it needs no cropping
    fits_outline: bool = False  # whether it needs none with an outline either
    can_be_identical: bool = False
    least_cell: float = 0.0  # the width of the smallest piece that it can make, in walls
    lattice: Callable[[tuple[int, int]], Lattice] | None = None  # for a grid that can be built a few rows at a time
