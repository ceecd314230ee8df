"""The changes of options that might let a plan be built."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import Any, TypeAlias

from jigsaw.cut.advice.checks import unit_hints
from jigsaw.cut.plan import Plan
from jigsaw.options.shapes import Placed
from jigsaw.verify.rules import USUAL_GAP

Change: TypeAlias = dict[str, Any]
"""Options and their new values. A *ladder* is a list of changes, from the mildest up."""

_TAB_OPTIONS = {"tab_size": "height", "neck": "neck", "head": "head", "concavity": "concavity"}
_LOWER = (0.95, 0.9, 0.84, 0.77, 0.7, 0.62, 0.55, 0.47, 0.4, 0.32, 0.25, 0.17, 0.1, 0.03, 0.0)
_LARGER = (1.05, 1.1, 1.17, 1.25, 1.35, 1.5, 1.7, 2, 2.5, 3, 4, 6, 10, 30, 100)
_MOST_WHIMSIES = 0.25  # of the pieces: as many as usually find room


def ladders(plan: Plan, guarantee: str, needs: Collection[str]) -> Iterator[list[Change]]:
    """Yield the ladders that might meet this guarantee, starting with the options most likely at fault."""
    recipe = plan.recipe
    larger: list[Change] = [
        {"size": "x".join(str(math.ceil(side * factor)) for side in plan.size)} for factor in _LARGER
    ]
    if guarantee == "fits":
        if not recipe.assemblies:
            yield [{"fits": "varied"}]
        yield [{"fit_tolerance": _short(recipe.fit_tolerance * share)} for share in _LOWER[2:-2:2]]
        yield larger
        return
    if guarantee == "decoys":
        yield [{"decoys": count} for count in dict.fromkeys(int(recipe.decoys * share) or 1 for share in _LOWER)]
        yield _more_pieces(plan)
        return
    if guarantee == "zones":
        yield _smaller_zones(plan)
        yield _more_pieces(plan)
        return
    if guarantee == "size":
        most = math.floor(plan.piece_count * (plan.joints.cell / (plan.tiling.least_cell * plan.rules.width)) ** 2)
        size = recipe.size or "{:g}x{:g}".format(*plan.size)
        yield [{"pieces": max(round(most * share), 1), "grid": None, "size": size} for share in (1, *_LOWER[:4])]
        return
    if guarantee == "room" or (plan.figures and _is_roomy(plan)):
        yield from _figure_ladders(plan, guarantee)
    if guarantee in ("room", "shape"):
        if guarantee == "shape" and plan.outline:
            yield [
                {"pieces": n, "grid": None}
                for n in dict.fromkeys(round(plan.piece_count * share) or 1 for share in _LOWER[:-3])
            ]
        yield larger if guarantee == "shape" or recipe.whimsy_size or recipe.size else _more_pieces(plan)
    usual = {name: getattr(plan.joints.connectors[0], size) for name, size in _TAB_OPTIONS.items()}
    usual |= {"jiggle": 0.07, "tab_offset": 0.075, "wave": 0.12, "variation": 0.5}
    if unusual := {name: value for name, value in recipe.changed().items() if name in usual}:
        yield [
            {name: _short(value + share * (usual[name] - value)) for name, value in unusual.items()}
            for share in (0.1, 0.2, 0.3, 0.45, 0.6, 0.8, 1)
        ]
    lengths = lowerable_limits(plan, needs)
    if lengths and not unit_hints(plan):
        worst = max(lengths, key=lambda name: lengths[name] * (1 if name == "min_wall" else 4))
        # A wall of a fraction of what was asked for is no help.
        yield [{worst: _short(lengths[worst] * share)} for share in _LOWER if share > 0.3 or worst != "min_wall"]
        if recipe.pieces and recipe.size:
            yield [{"pieces": max(int(_short(recipe.pieces / factor**2)), 1)} for factor in _LARGER[:-3]]
    yield larger
    if lengths:
        yield [{name: _short(value * share) for name, value in lengths.items()} for share in _LOWER]
    yield _more_pieces(plan)


def lowerable_limits(plan: Plan, needs: Collection[str]) -> dict[str, float]:
    """Return the limits in mm that a user could lower: the wall, and a kerf or gap that was stated or is needed."""
    kerf = plan.rules.kerf if "kerf" in needs else plan.recipe.kerf
    gap = USUAL_GAP if plan.gap is None and "gap" in needs else plan.gap
    return {name: mm for name, mm in (("gap", gap), ("kerf", kerf), ("min_wall", plan.rules.min_wall)) if mm}


def _is_roomy(plan: Plan) -> bool:
    """Whether the pieces as such are large enough for their tabs, so that a figure is the likelier cause."""
    return plan.joints.shortest_side < 0.5 * plan.joints.cell


def _more_pieces(plan: Plan) -> list[Change]:
    return [
        {"pieces": math.ceil(plan.piece_count * factor**2), "grid": None, "size": plan.recipe.size}
        for factor in _LARGER[1:-3]
    ]


def _smaller_zones(plan: Plan) -> list[Change]:
    """Return a ladder of ever smaller disks in place of all the zones of --keep."""
    import shapely

    from jigsaw.figures.zones import zones_on_board

    board = shapely.box(0, 0, *plan.size)
    areas = [zone.area & board for zone in zones_on_board(plan.recipe.keep, board, plan.size, "keep")]
    discs = [(f"{area.centroid.x:.0f},{area.centroid.y:.0f}", 2 * math.sqrt(area.area / math.pi)) for area in areas]
    steps = [tuple(f"{middle},{math.ceil(across * share)}" for middle, across in discs) for share in _LOWER[1:-2]]
    return [{"keep": step if len(step) > 1 else step[0]} for step in steps]


def _figure_ladders(plan: Plan, guarantee: str) -> Iterator[list[Change]]:
    """Yield ladders of other sizes for the figures: smaller if they found no room, and otherwise larger too."""
    recipe = plan.recipe
    if recipe.whimsies > 1:
        most = min(recipe.whimsies, _MOST_WHIMSIES * plan.piece_count / _LOWER[1])
        yield [{"whimsies": count} for count in dict.fromkeys(int(most * share) or 1 for share in _LOWER[1:])]
    for factors in [_LOWER[1:-3]] if guarantee == "room" else [_LARGER[1:8], _LOWER[1:8]]:
        if any(not placed.size for _, placed in plan.figures):
            size = min(recipe.whimsy_size or 2.3 * plan.piece_width, 1.2 * max(plan.size))
            yield [{"whimsy_size": round(size * factor)} for factor in factors]
        if any(placed.size for _, placed in recipe.figures) and all(
            isinstance(each, str) for each in (*recipe.whimsy, *recipe.void)
        ):
            options = [name for name in ("whimsy", "void") if getattr(recipe, name)]
            yield [
                {name: tuple(_resized(each, factor) for each in getattr(recipe, name)) for name in options}
                for factor in factors
            ]


def _resized(typed: str, factor: float) -> str:
    placed = Placed.of(typed)
    if not placed.size:
        return typed
    return replace(placed, size=max(round(placed.size * factor), 1)).typed(placed.name)


def _short(value: float) -> float:
    return float(f"{value:.2g}")
