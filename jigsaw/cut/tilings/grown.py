"""Coral-like pieces with no tabs: Voronoi cells whose sides are grown until they interlock."""

from jigsaw.cut.growth import least_cell
from jigsaw.cut.layout import GROWN
from jigsaw.cut.tilings.random import lay_cells
from jigsaw.cut.tilings.tiling import SideStyle, Tiling

TILING = Tiling(
    lay_cells,
    "branching like coral, with no tabs",
    SideStyle(length=0.7, stub=0.35, swirl=0, smooth=False, loose=True),
    treatment=GROWN,
    exact=True,
    least_cell=least_cell(1.0),
)
