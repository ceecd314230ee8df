"""Tile, connect and prove a carved board, starting over until it holds together."""

from collections.abc import Callable

import shapely

from jigsaw.cut.carve.outline import outline_rims, sturdy_wall
from jigsaw.cut.carve.rims import Rims
from jigsaw.cut.carve.tiling import drafts
from jigsaw.cut.connect import Unmet
from jigsaw.cut.order import in_cutting_order
from jigsaw.cut.plan import Plan
from jigsaw.cut.workbench import Workbench
from jigsaw.puzzle import Puzzle
from jigsaw.verify.survey import Survey


def carve(plan: Plan, bench: Workbench, connect: Callable[[Puzzle, Plan, Workbench], Survey]) -> Survey:
    rims = Rims(outline_rims(shapely.box(0, 0, *plan.size), plan), plan.size, plan.tab_unit, sturdy_wall(plan))
    for draft in drafts(plan, rims, 8):
        return connect(in_cutting_order(draft.puzzle), plan, bench)
    raise Unmet("walls")
