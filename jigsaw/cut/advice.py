"""When a recipe cannot be met, find the nearest settings that can, by trying them."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from jigsaw.cut.build import build
from jigsaw.cut.connect import Hopeless
from jigsaw.cut.plan import MOST_AUTO_UNIQUE, Plan, plan_for
from jigsaw.cut.tabs import least_neck, nominal
from jigsaw.cut.workbench import Workbench
from jigsaw.errors import JigsawError, Unmet
from jigsaw.options.table import flag

_TAB_OPTIONS = {"tab_size": "height", "neck": "neck", "head": "head", "concavity": "concavity"}
_LOWER = (0.9, 0.8, 0.65, 0.5, 0.35, 0.2, 0.1, 0.03, 0.0)
_LARGER = (1.15, 1.3, 1.6, 2, 3, 5, 10, 30, 100)
_TRIAL_SIDE = 7
_TINY_PIECE = 5


def check_tabs(plan: Plan) -> list[str]:
    """Refuse tab sizes that contradict the guarantees, and note where default ones give way to them."""
    recipe, notes = plan.recipe, []
    least = least_neck(plan) / plan.tab_unit
    for connector in (connector for connector in plan.connectors if connector.locks):
        height, neck, head, _ = nominal(connector, plan)
        if height < 0.05:
            raise JigsawError("--tab-size is too small to lock: use 0.15 or more, or --style none", "tab_size")
        if recipe.neck and neck < least - 0.008:
            raise JigsawError(
                f"--neck {neck:g} is {neck * plan.tab_unit:.2f} mm, under the wall and kerf of "
                f"{plan.limits.width:.2f} mm: use --neck {least + 0.005:.2f} or more, or a smaller --min-wall",
                "neck",
            )
        enough = max(recipe.neck or 0, least) + 2 * plan.grip / plan.tab_unit
        if recipe.head and head < enough:
            raise JigsawError(
                f"--head {head:g} is too narrow to lock on its neck: use --head {enough + 0.04:.2f} or more",
                "head",
            )
        if neck < least and plan.piece_count > 1:
            notes = [f"Necks were widened to {least_neck(plan):.1f} mm to keep the wall."]
    return notes


def unit_hints(plan: Plan) -> list[str]:
    """Boxes give their sizes in cm or inches, and so do people."""
    if not plan.recipe.size or plan.tab_unit >= _TINY_PIECE or max(plan.size) > 150:
        return []
    typed = "x".join(f"{side:g}" for side in plan.recipe.size)
    return [f"(Pieces are only {plan.tab_unit:.1f} mm across. Did you mean --size {typed}cm or {typed}in?)"]


def refusal(plan: Plan, guarantee: str, gap: float, bench: Workbench) -> JigsawError:
    limits = plan.limits
    problem = {
        "walls": f"these pieces have no room for their tabs with walls of {limits.min_wall:.3g} mm"
        + (f" and a kerf of {limits.kerf:g} mm" if limits.kerf else "")
        + (f" and a gap of {gap:g} mm" if gap == plan.grip else ""),
        "locks": "these pieces are too small for tabs that lock"
        + (f" with {plan.grip:g} mm between them" if plan.grip in (gap, limits.kerf) else ""),
        "fits": f"this many joints of this size cannot all differ by {limits.fit_tolerance:g} mm",
    }[guarantee]
    cures: list[dict[str, Any]] = [{"fits": "varied"}] if guarantee == "fits" else []
    for ladder in _ladders(plan, guarantee, gap):
        cure = _mildest(plan, ladder, gap, bench)
        cures += [cure] if cure and cure not in cures else []
        if len(cures) == 2 or (cures and unit_hints(plan)):
            break
    ways = ", or ".join(" ".join(f"{flag(name)} {value}" for name, value in cure.items()) for cure in cures)
    message = f"{problem}: use {ways or 'fewer pieces or a larger --size'}"
    return JigsawError(" ".join([message, *unit_hints(plan)]), next(iter(cures[0])) if cures else None)


def check_room(plan: Plan) -> None:
    """Where the limits are tight for the pieces, see first whether a small board of them is hopeless."""
    if plan.piece_count > 4 * _TRIAL_SIDE**2 and plan.limits.width + 2 * plan.grip > 0.2 * plan.tab_unit:
        try:
            _try(_small(plan), Workbench())
        except Hopeless:
            raise
        except Unmet:
            pass


def _ladders(plan: Plan, guarantee: str, gap: float) -> Iterator[list[dict[str, Any]]]:
    """Lists of changes, each from the mildest up, starting with the options most likely at fault."""
    recipe = plan.recipe
    if guarantee == "fits":
        yield [{"fit_tolerance": _short(recipe.fit_tolerance * share)} for share in (0.7, 0.5, 0.3, 0.1)]
        return
    usual = {name: getattr(plan.connectors[0], size) for name, size in _TAB_OPTIONS.items()}
    usual |= {"jiggle": 0.07, "tab_offset": 0.075, "wave": 0.12, "variation": 0.5}
    if unusual := {name: value for name, value in recipe.changed().items() if name in usual}:
        yield [
            {name: _short(value + share * (usual[name] - value)) for name, value in unusual.items()}
            for share in (0.15, 0.3, 0.5, 0.75, 1)
        ]
    lengths = {"gap": gap, "kerf": recipe.kerf, "min_wall": plan.limits.min_wall}
    lengths = {name: value for name, value in lengths.items() if value}
    if not unit_hints(plan):
        for name in sorted(lengths, key=lambda name: -lengths[name] * (1 if name == "min_wall" else 4))[:1]:
            # A wall of a fraction of what was asked for is no help.
            yield [{name: _short(lengths[name] * share)} for share in _LOWER if share > 0.3 or name != "min_wall"]
        if recipe.pieces and recipe.size:
            yield [{"pieces": max(int(_short(recipe.pieces / factor**2)), 1)} for factor in _LARGER[:6]]
    yield [{"size": "x".join(str(round(side * factor)) for side in plan.size)} for factor in _LARGER]
    yield [{name: _short(value * share) for name, value in lengths.items()} for share in _LOWER]


def _short(value: float) -> float:
    return float(f"{value:.2g}")


def _mildest(plan: Plan, ladder: list[dict[str, Any]], gap: float, bench: Workbench) -> dict[str, Any] | None:
    """A small board of the same pieces weeds out most steps quickly; then the board, or some of it, is tried.

    Large and carved boards seldom manage the first step that a small one does, so they start at the next.
    """
    spare = plan.piece_count > (MOST_AUTO_UNIQUE if plan.is_lattice else 100)
    for change in ladder:
        # Color lines give way wherever the plain cut works, and are slow to try.
        options: dict[str, Any] = {"size": plan.size, "color_line": False, "color_strength": None, "gap": gap, **change}
        wanted_gap = options.pop("gap")
        try:
            full = plan_for(replace(plan.recipe, **options), gap=wanted_gap)
            full = replace(full, fits="varied") if full.recipe.fits == "auto" and not full.recipe.plays_tricks else full
            check_tabs(full)
            _try(_small(full), Workbench())
            if not spare:
                huge = full.is_lattice and full.piece_count > MOST_AUTO_UNIQUE
                _try(_corner_of(full, 24) if huge else full, bench)
        except JigsawError:
            continue
        if not spare:
            return change
        spare = False
    return None


def _try(plan: Plan, bench: Workbench) -> None:
    build(plan, range(plan.grid[1]), Workbench(bench.picture))


def _small(plan: Plan) -> Plan:
    """A few bare pieces of the same size."""
    plan = replace(plan, fits=plan.fits.replace("unique", "varied"))
    if plan.is_lattice:
        return _corner_of(plan, _TRIAL_SIDE)
    bare = {"outline": None, "whimsy": (), "void": (), "assemblies": 1, "decoys": 0, "color_strength": None}
    recipe = replace(plan.recipe, cut="ribbon", color_line=False, **bare)  # type: ignore[arg-type]
    side = round(_TRIAL_SIDE * plan.tab_unit, 3)
    return replace(plan, recipe=recipe, outline=None, grid=(_TRIAL_SIDE,) * 2, size=(side, side), corner_radius=0)


def _corner_of(plan: Plan, side: int) -> Plan:
    columns, rows = (min(count, side) for count in plan.grid)
    size = round(plan.size[0] * columns / plan.grid[0], 3), round(plan.size[1] * rows / plan.grid[1], 3)
    return replace(plan, grid=(columns, rows), size=size, piece_count=columns * rows)
