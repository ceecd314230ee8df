"""The first stages of making a puzzle, one at a time. Each takes the `Puzzle` that the one before returns."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from jigsaw.cut.advice import check_tabs
from jigsaw.cut.board import Board
from jigsaw.cut.layout import FIXED, GROWN, TAB, Layout, ordinary_joints
from jigsaw.cut.moving import jiggled
from jigsaw.cut.order import in_cutting_order
from jigsaw.cut.plan import MOST_IN_MEMORY, joint_spec, plan_for
from jigsaw.cut.repair import repair
from jigsaw.cut.sizes import tab_unit, usual_cell
from jigsaw.cut.tilings import tiling_named
from jigsaw.errors import JigsawError, Unmet
from jigsaw.jobs.result import Jigsaw
from jigsaw.options import Recipe, read_options, specs
from jigsaw.options.table import flag
from jigsaw.puzzle import OPEN, PLAIN, Puzzle
from jigsaw.trace import fused
from jigsaw.verify import classify as classes

if TYPE_CHECKING:
    from jigsaw.options.typed_output import Amount, Count, Pair

_ATTEMPTS = 8
_JOINT_GROUPS = ("connectors", "guarantees")


def tile(
    polygons: Any = None,
    *,
    grid: Pair = None,
    pieces: Count = None,
    size: Pair = None,
    cell: Amount = None,
    cut: Any = None,
    outline: Any = None,
    seed: Count = 0,
) -> Puzzle:
    """Cover a board with pieces that have no jiggle and no tabs. The options are those of `make`.

    Shapely `polygons`, with y down, become the pieces themselves.
    """
    given = {"grid": grid, "pieces": pieces, "size": size, "cell": cell, "outline": outline, "seed": seed}
    recipe, _ = read_options(
        given | {"cut": cut if polygons is None else polygons, "jiggle": 0, "wave": 0, "fits": "varied"}
    )
    plan = plan_for(recipe)
    if plan.piece_count > MOST_IN_MEMORY:
        raise JigsawError(
            f"only {MOST_IN_MEMORY:,} pieces are held in memory at once: use make to write more", "pieces"
        )
    board = Board.of(plan, [])
    layout = next(filter(None, map(board.lay_out, range(_ATTEMPTS))), None)
    if layout is None:
        raise JigsawError(f"this shape is too narrow for {plan.piece_count:,} pieces: use fewer", "pieces")
    puzzle = replace(
        layout.base, styles=("plain", "open"), edge_style=np.where(ordinary_joints(layout.base), OPEN, PLAIN)
    )
    if plan.tiling.board:
        from jigsaw.design.regions import as_a_map

        puzzle = as_a_map(puzzle, plan.tiling.board.regions, plan.recipe, [])
    return puzzle if layout.is_ordered else in_cutting_order(puzzle)


def jiggle(puzzle: Puzzle, amount: Amount = 0.07, *, seed: Count = None) -> Puzzle:
    """Return the puzzle with each junction moved by up to `amount` of a cell along x and y, or along the border."""
    puzzle, recipe = _puzzle_of(puzzle), Recipe(jiggle=amount, seed=seed)  # type: ignore[arg-type]
    return jiggled(Layout.of(puzzle), (recipe.jiggle or 0.0) * usual_cell(puzzle), recipe.seed or 0).base


def connect(puzzle: Puzzle, **options: Any) -> Puzzle:
    """Return the puzzle with a joint on each side that has none yet, proven sound. Raises JigsawError if it fails.

    Takes `seed`, `preset`, `gap` and the options of `make` for connectors and guarantees. With `growth`, the joints
    are grown instead.
    """
    puzzle = _puzzle_of(puzzle)
    allowed = {"seed", "preset", "gap", "growth"} | {
        name for name, spec in specs(Recipe).items() if spec.group in _JOINT_GROUPS
    }
    for name in sorted(options.keys() - allowed):
        raise JigsawError(f"connect takes only {', '.join(sorted(allowed))}, not {name}", name)
    recipe, output = read_options(options)
    tiling = tiling_named("ribbon" if puzzle.grid else "random")
    joints = joint_spec(recipe, tiling, len(puzzle), tab_unit(puzzle), usual_cell(puzzle), output.gap)
    check_tabs(recipe, joints)
    treatment = TAB if options.get("growth") is None else GROWN
    is_open = puzzle.edge_style == OPEN
    layout = replace(Layout.of(puzzle, np.where(is_open, treatment, FIXED)), drawn=~is_open, usual_treatment=treatment)
    try:
        finished = repair(layout, joints, None)
    except Unmet:
        raise JigsawError(
            f"these pieces have no room for tabs that lock with walls of {joints.rules.min_wall:.3g} mm: "
            f"use a smaller {flag('min_wall')} or {flag('tab_size')}, or larger pieces",
            "min_wall",
        ) from None
    if recipe.fits == "unique" and finished.faults.false_fits != 0:
        raise JigsawError(
            f"these joints cannot all differ by {recipe.fit_tolerance:g} mm: use --fits varied", "fits", "varied"
        )
    result = finished.layout.puzzle
    return result if (joined := fused(result)) is result else in_cutting_order(joined)


def classify(puzzle: Puzzle | Jigsaw) -> list[str]:
    """The class of each piece: "corner", "edge" or "interior"."""
    return [classes.KINDS[kind] for kind in classes.classify(_puzzle_of(puzzle)).tolist()]


def _puzzle_of(value: object) -> Puzzle:
    if isinstance(value, Jigsaw):
        return value.puzzle
    if not isinstance(value, Puzzle):
        raise JigsawError(f"give a Puzzle, such as jigsaw.tile returns, not {type(value).__name__}")
    return value
