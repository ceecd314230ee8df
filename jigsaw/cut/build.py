"""The stages in a row: tile, carve, bend, connect."""

from __future__ import annotations

from dataclasses import replace

from jigsaw.cut.connect import connect
from jigsaw.cut.lattice import tile_rows
from jigsaw.cut.plan import Plan
from jigsaw.cut.workbench import Workbench
from jigsaw.errors import Unmet
from jigsaw.puzzle import Puzzle
from jigsaw.verify.survey import Survey

_MARGIN = 8


def build(plan: Plan, rows: range, bench: Workbench) -> Survey:
    """These rows of the board, proven. A board that is no lattice only comes whole.

    Automatic fits are unique if they can be, else varied. Raises Unmet.
    """
    if len(rows) < plan.grid[1]:
        return _window(plan, rows)
    try:
        return _whole(plan, bench)
    except Unmet:
        if plan.recipe.fits != "auto" or plan.fits != "unique":
            raise
    bench.notes.clear()
    bench.facts = {"fits": "varied"}
    return _whole(replace(plan, fits="varied"), bench)


def _whole(plan: Plan, bench: Workbench) -> Survey:
    if plan.recipe.cut == "random" or plan.recipe.carves:
        from jigsaw.cut.carve.board import carve

        return carve(plan, bench, _connected)
    return _connected(tile_rows(plan, range(plan.grid[1])), plan, bench)


def _connected(tiling: Puzzle, plan: Plan, bench: Workbench) -> Survey:
    if plan.recipe.plays_tricks:
        from jigsaw.cut.tricks import connect_with_tricks

        return connect_with_tricks(tiling, plan, bench)
    survey = connect(tiling, plan)
    assert survey is not None, "a whole board depends on nothing beyond it"
    return survey


def _window(plan: Plan, rows: range) -> Survey:
    """Built with a margin of rows, which doubles in the rare case that repairs chain right across it."""
    columns, margin = plan.grid[0], _MARGIN
    while True:
        tiling = tile_rows(plan, range(max(rows.start - margin, 0), min(rows.stop + margin, plan.grid[1])))
        core = (tiling.piece_id >= rows.start * columns) & (tiling.piece_id < rows.stop * columns)
        if survey := connect(tiling, plan, core):
            return survey
        margin *= 2
