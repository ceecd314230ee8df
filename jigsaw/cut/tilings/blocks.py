"""The cells of a grid, merged into shapes of one to five cells."""

import math
from dataclasses import replace

import numpy as np

from jigsaw.cut.layout import Layout
from jigsaw.cut.tilings import ribbon
from jigsaw.cut.tilings.tiling import SideStyle, Tiling, TilingParams
from jigsaw.geometry.chance import Dice
from jigsaw.geometry.ragged import Ints, marked
from jigsaw.trace import fused_at, trace

_CELLS_A_PIECE = 2.4
"""On average. With more, the cells and their tabs would be small for the size of the pieces."""

_OVERHANG_ROOM, _FEWEST_CELLS_A_PIECE = 7.5, 1.5
"""A cell must be this many walls wide for tabs whose heads overhang, so their pieces may have fewer cells."""

_MOST_CELLS = 5


def lay_blocks(params: TilingParams) -> Layout | None:
    width, height = params.size
    count = round(width * height / params.cell**2)
    each, width_of_wall = _CELLS_A_PIECE, params.joints.rules.width
    if width_of_wall and any(connector.finest for connector in params.joints.connectors):
        each = float(np.clip((params.cell / (_OVERHANG_ROOM * width_of_wall)) ** 2, _FEWEST_CELLS_A_PIECE, each))
    rows = int(np.clip(round(height / params.cell * math.sqrt(each)), 1, 2 * count))
    columns = max(round(each * count / rows), 1)
    cells = ribbon.TILING.lay(replace(params, grid=(columns, rows), exact=False))
    assert cells
    grid = cells.base
    order = np.argsort(Dice(params.seed, grid.edge_key[grid.joints]).uniform("merge"))
    group = _merged(len(grid), grid.positions(grid.joints[order]), count)
    inner = grid.joints[np.equal(*group[grid.positions(grid.joints)].T)]
    kept = np.flatnonzero(~marked(len(grid.ends), inner))
    blocks = trace(params.size, grid.nodes, grid.ends[kept], grid.curves.take(kept))
    blocks = blocks.select(np.arange(len(blocks)))

    # Where a removed cut ended on the rim, the rim's two parts become one side.
    on_rim = marked(len(blocks.nodes), blocks.ends[blocks.rim].ravel())
    board_corners = grid.nodes[grid.degrees() == 2]
    return Layout.of(fused_at(blocks, on_rim & ~np.isin(blocks.nodes @ [1, 1j], board_corners @ [1, 1j])))


def _merged(cells: int, pairs: Ints, count: int) -> Ints:
    """The group of each cell, after merging across these pairs of cells in order until `count` groups are left."""
    members, left = [[cell] for cell in range(cells)], cells
    for one, other in pairs.tolist():
        if left > count and members[one] is not members[other]:
            both = members[one] + members[other]
            if len(both) <= _MOST_CELLS:
                left -= 1
                for cell in both:
                    members[cell] = both
    return np.array([group[0] for group in members])


TILING = Tiling(
    lay_blocks,
    "shapes of one to five squares",
    SideStyle(even=False, sharpest=math.radians(68)),
    tab_cell=0.72,
    tab_reach=1.15,
    covers_outline=TilingParams.is_rectangle,
)
