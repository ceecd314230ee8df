"""What can be told of a plan before its whole board is built."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from jigsaw.cut.build import build
from jigsaw.cut.effort import SAMPLE
from jigsaw.cut.joints.spec import JointSpec
from jigsaw.cut.plan import Plan
from jigsaw.cut.tilings import tiling_named
from jigsaw.errors import JigsawError
from jigsaw.options import Recipe
from jigsaw.options.values import SizeInUnits

_TINY_PIECE = 5  # mm
_TIGHT = 0.2  # cells: a wall and two grips that leave little room for tabs

SAMPLE_SIDE = 6
"""In pieces: a board that weeds out settings quickly."""


def check_tabs(recipe: Recipe, joints: JointSpec) -> None:
    """Refuse tab sizes that contradict the guarantees. Default ones give way to them."""
    least = joints.least_neck / joints.cell
    for connector in (connector for connector in joints.connectors if connector.locks):
        height, neck, head, _ = joints.sizes(connector)
        if height < 0.05:
            raise JigsawError("--tab-size is too small to lock: use 0.15 or more, or --style none", "tab_size", 0.15)
        if recipe.neck and neck < least - 0.008:
            raise JigsawError(
                f"--neck {neck:g} is {neck * joints.cell:.2f} mm, under the wall and kerf of "
                f"{joints.rules.width:.2f} mm: use --neck {least + 0.005:.2f} or more, or a smaller --min-wall",
                "neck",
                round(least + 0.005, 2),
            )
        enough = max(recipe.neck or 0, least) + 2 * joints.rules.gap / joints.cell
        if recipe.head and head < enough:
            raise JigsawError(
                f"--head {head:g} is too narrow to lock on its neck: use --head {enough + 0.04:.2f} or more",
                "head",
                round(enough + 0.04, 2),
            )


def unit_hints(plan: Plan) -> list[str]:
    """Return a hint if the size makes tiny pieces, and so was likely meant in cm or inches."""
    if not plan.recipe.size or plan.piece_width >= _TINY_PIECE or max(plan.size) > 150:
        return []
    if isinstance(plan.recipe.size, SizeInUnits):
        return []
    typed = "x".join(f"{side:g}" for side in plan.recipe.size)
    return [f"(Pieces are only {plan.piece_width:.1f} mm across. Did you mean --size {typed}cm or {typed}in?)"]


def check_room(plan: Plan) -> None:
    """Raise Unmet if the limits are tight for a large board, and a small board of the same pieces fails."""
    if _is_large_and_tight(plan):
        build(sample_of(plan, SAMPLE_SIDE), effort=SAMPLE)


def _is_large_and_tight(plan: Plan) -> bool:
    joints = plan.joints
    return plan.piece_count > 8 * SAMPLE_SIDE**2 and joints.rules.width + 2 * joints.rules.gap > _TIGHT * joints.cell


def sample_of(plan: Plan, side: int) -> Plan:
    """Return the plan for a board of about `side` by `side` pieces like the plan's, with no figures or tricks."""
    bare: dict[str, Any] = {
        "outline": None,
        "whimsy": (),
        "void": (),
        "assemblies": None,
        "decoys": 0,
        "color_strength": None,
    }
    bare |= {"whimsies": 0, "keep": (), "avoid": ()}
    recipe = replace(
        plan.recipe, color_line=False, fits=plan.recipe.fits.replace("unique", "varied"), pieces=None, size=None, **bare
    )
    joints = replace(plan.joints, fits=plan.joints.fits.replace("unique", "varied"))
    columns, rows = (min(count, side) for count in plan.grid)
    size = round(plan.size[0] * columns / plan.grid[0], 3), round(plan.size[1] * rows / plan.grid[1], 3)
    sample = replace(plan, recipe=recipe, joints=joints, outline=None, grid=(columns, rows), size=size)
    # A drawing has no smaller version, so pieces of the same size stand in for its own.
    tiling = tiling_named("random") if plan.tiling.board else plan.tiling
    return replace(sample, tiling=tiling, piece_count=columns * rows)
