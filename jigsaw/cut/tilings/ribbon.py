"""Rows and columns, whose cuts run on through every junction."""

from functools import partial

from jigsaw.cut.tilings.lattice import Lattice, lay_lattice
from jigsaw.cut.tilings.tiling import Tiling, TilingParams

_LATTICE = partial(Lattice.of, staggered=False)

TILING = Tiling(
    partial(lay_lattice, _LATTICE),
    "rows and columns",
    tab_reach=1.2,
    always_tabbed=True,
    covers_outline=TilingParams.is_rectangle,
    can_be_identical=True,
    lattice=_LATTICE,
)
