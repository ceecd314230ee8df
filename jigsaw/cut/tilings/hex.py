"""Six-sided pieces, squared off at the border."""

from functools import partial

from jigsaw.cut.tilings.lattice import HEX_ROW, Lattice, lay_lattice
from jigsaw.cut.tilings.tiling import SideStyle, Tiling, TilingParams

_LATTICE = partial(Lattice.of, staggered=True)

TILING = Tiling(
    partial(lay_lattice, _LATTICE),
    "six sides",
    SideStyle(length=0.64, stub=0.3, swirl=0, smooth=False),
    tab_reach=1.2,
    row_height=HEX_ROW,
    covers_outline=TilingParams.is_rectangle,
    can_be_identical=True,
    lattice=_LATTICE,
)
