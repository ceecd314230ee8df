"""Tile, connect and prove a carved board, starting over until it holds together."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from jigsaw.cut.carve.draw import Draft
from jigsaw.cut.carve.outline import board_shape, outline_rims, sturdy_wall
from jigsaw.cut.carve.proof import shortcoming
from jigsaw.cut.carve.rims import Rim, Rims
from jigsaw.cut.carve.tiling import drafts
from jigsaw.cut.connect import Hopeless
from jigsaw.cut.connect import connect as connect_sides
from jigsaw.cut.order import in_cutting_order
from jigsaw.cut.plan import Plan
from jigsaw.cut.styles import style
from jigsaw.cut.workbench import Workbench
from jigsaw.errors import JigsawError, Unmet
from jigsaw.geometry.curves import Curves
from jigsaw.geometry.vectors import length
from jigsaw.puzzle import OPEN, ORDINARY, PLAIN, VOID, Puzzle
from jigsaw.verify.locks import holds
from jigsaw.verify.survey import Survey

if TYPE_CHECKING:
    from jigsaw.cut.carve.place import Inlay

_MOST_CONNECTIONS = 4
"""Tilings that may fail once they have their tabs, before the options are held to be at fault."""


def carve(plan: Plan, bench: Workbench, connect: Callable[[Puzzle, Plan, Workbench], Survey]) -> Survey:
    """Raises Unmet, or JigsawError where the shapes are at fault."""
    candidates, by_ring = laid_out(plan, bench.notes)
    failures: list[str] = []
    for draft in candidates:
        trial, hopeless = Workbench(bench.picture), bool(failures)
        try:
            tiling = in_cutting_order(_furnished(draft, by_ring, plan, trial))
            survey = connect(tiling, plan, trial)
            hopeless = plan.locks and _mostly_bare(survey, tiling)
            if trial.facts.get("fits", plan.fits) == "unique" and not (hopeless or plan.recipe.plays_tricks):
                survey = _rippled(survey, tiling, plan)
            failure = shortcoming(survey, plan, trial.facts.get("fits", plan.fits))
        except Unmet as unmet:
            if unmet.guarantee == "fits" or isinstance(unmet, Hopeless):
                raise
            failure = unmet.guarantee
        if failure == "fits" and plan.recipe.fits == "auto" and (failures or hopeless):
            trial.facts["fits"], failure = "varied", ""
        if not failure:
            bench.notes += trial.notes + _notes(plan, survey.puzzle)
            bench.facts |= trial.facts
            return survey
        failures.append(failure)
        if hopeless or len(failures) == _MOST_CONNECTIONS * (2 if plan.piece_count < 200 else 1):
            break
    if failures:
        raise Unmet(max(failures, key=failures.count))
    raise Unmet("walls") if plan.limits.width > plan.tab_unit / 7 else _too_cramped(plan)


def laid_out(plan: Plan, notes: list[str]) -> tuple[Iterator[Draft], dict[int, Inlay]]:
    """Untabbed tilings to try in turn, and the figures on them by the number of their rim."""
    shape = board_shape(plan, notes)
    rims, inlays = outline_rims(shape, plan), []
    if plan.recipe.whimsy or plan.recipe.void:
        from jigsaw.cut.carve.place import place

        inlays = place(plan, shape, notes)
    by_ring = dict(enumerate(inlays, len(rims)))
    rims += [Rim(inlay.laid(inlay.stamp.cubics), VOID if inlay.option == "void" else None) for inlay in inlays]
    return drafts(plan, Rims(rims, plan.size, _cell(plan, shape.area, inlays), sturdy_wall(plan))), by_ring


def _cell(plan: Plan, area: float, inlays: list[Inlay]) -> float:
    """The side of an ordinary piece."""
    if not plan.counts_exactly:
        return plan.tab_unit
    ordinary = plan.piece_count - len(plan.recipe.whimsy)
    return float(np.sqrt((area - sum(inlay.stamp.rough.area for inlay in inlays)) / ordinary))


def _furnished(draft: Draft, inlays: dict[int, Inlay], plan: Plan, bench: Workbench) -> Puzzle:
    """With the whimsies named and engraved, and a tab for any whose own shape does not hold it."""
    puzzle, labels, engraving = draft.puzzle, {}, {}
    edge_style = puzzle.edge_style.copy()
    for ring, inlay in inlays.items():
        arcs = np.arange(*np.searchsorted(draft.ring, [ring, ring + 1]))
        if inlay.option == "void":
            bench.facts.setdefault("voids", []).append(inlay.fact(None))
            continue
        piece, lines = int(puzzle.sides[arcs[0], 1]), inlay.stamp.lines
        bench.facts.setdefault("whimsies", []).append(inlay.fact(piece))
        labels[piece] = inlay.stamp.figure.name
        if len(lines):
            engraving[piece] = Curves(inlay.laid(lines.cubics), lines.offsets)
        sides = puzzle.curves.take(arcs)
        if plan.locks and not holds(sides.flatten_within(plan.tab_unit / 1000), np.arange(len(arcs)), plan.grip).any():
            span = length(sides.stops - sides.starts) / plan.tab_unit
            edge_style[arcs[(span.clip(max=1.1) - 2 * (sides.lengths() / plan.tab_unit - span)).argmax()]] = OPEN
            bench.notes.append(f"{labels[piece]}: given a tab, since no neighbor can reach around it to hold it")
    return replace(puzzle, edge_style=edge_style, labels=labels, engraving=engraving)


def _mostly_bare(survey: Survey, tiling: Puzzle) -> bool:
    """Whether so many sides found no room for a tab that no other tiling will do better."""
    wanted = np.count_nonzero(tiling.edge_style == OPEN)
    return bool(wanted - np.count_nonzero(survey.locked) > 0.2 * wanted + 6)


def _rippled(survey: Survey, tiling: Puzzle, plan: Plan) -> Survey:
    """Sides that found no room for a tab would all fit each other, so each gets a wave of its own."""
    puzzle = survey.puzzle
    bare = (tiling.edge_style == OPEN) & (puzzle.edge_style == PLAIN) & (tiling.curves.counts == 1)
    if not bare.any():
        return survey
    recipe = replace(plan.recipe, tab_size=None, neck=None, head=None, concavity=None)
    waves = replace(plan, recipe=recipe, connectors=(style("none"),))
    try:
        again = connect_sides(replace(puzzle, edge_style=np.where(bare, OPEN, puzzle.edge_style)), waves)
    except Unmet:
        return survey
    assert again is not None
    return replace(again, locked=survey.locked)


def _notes(plan: Plan, puzzle: Puzzle) -> list[str]:
    recipe, notes = plan.recipe, []
    if recipe.pieces and len(puzzle) != recipe.pieces:
        notes.append(
            f"The grid nearest {recipe.pieces:,} pieces is {plan.grid[0]}x{plan.grid[1]}, "
            f"which has {len(puzzle):,} once carved. --cut random is exact."
        )
    if recipe.size and max(np.subtract(recipe.size, plan.size)) > 0.5:
        notes.append(f"The outline keeps its proportions, so it measures {plan.size[0]:.1f} x {plan.size[1]:.1f} mm.")
    areas = np.sort(puzzle.flatten().areas()[puzzle.role == ORDINARY])
    if (excess := areas[-1] / areas[len(areas) // 2]) > 4:
        notes.append(f"One piece is {excess:.0f} times the usual size, where the shape is too narrow for two abreast.")
    return notes


def _too_cramped(plan: Plan) -> JigsawError:
    recipe = plan.recipe
    cures = ["more pieces", *["fewer or smaller figures"] * bool(recipe.whimsy or recipe.void)]
    held = " that are each held by two tabs" * plan.locks
    return JigsawError(
        f"this shape is too narrow for {plan.piece_count:,} sound pieces{held}: "
        f"use {', or '.join(cures + ['--style none'] * plan.locks)}",
        "pieces" if recipe.pieces else "grid",
    )
