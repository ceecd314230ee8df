"""When a recipe cannot be met, find the nearest settings that can, by trying them."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, TypeAlias

from jigsaw.cut.build import build
from jigsaw.cut.effort import ROOMY_SAMPLE, SAMPLE, TRIAL
from jigsaw.cut.joints.spec import JointSpec
from jigsaw.cut.plan import MOST_AUTO_UNIQUE, Plan, plan_for
from jigsaw.cut.tilings import tiling_named
from jigsaw.errors import Advice, JigsawError, Unmet
from jigsaw.options import Recipe
from jigsaw.options.shapes import Placed
from jigsaw.options.table import flag
from jigsaw.options.values import SizeInUnits
from jigsaw.verify.rules import USUAL_GAP

if TYPE_CHECKING:
    from PIL.Image import Image

Change: TypeAlias = dict[str, Any]
"""Options and their new values. A *ladder* is a list of changes, from the mildest up."""

_TAB_OPTIONS = {"tab_size": "height", "neck": "neck", "head": "head", "concavity": "concavity"}
_LOWER = (0.95, 0.9, 0.84, 0.77, 0.7, 0.62, 0.55, 0.47, 0.4, 0.32, 0.25, 0.17, 0.1, 0.03, 0.0)
_LARGER = (1.05, 1.1, 1.17, 1.25, 1.35, 1.5, 1.7, 2, 2.5, 3, 4, 6, 10, 30, 100)
_MILD_STEPS = 10  # of a ladder: a second way out is only worth naming if it is among these
_MOST_WHIMSIES = 0.25  # of the pieces: as many as usually find room
_TINY_PIECE = 5  # mm
_TIGHT = 0.2  # cells: a wall and two grips that leave little room for tabs

_TRIAL_SIDE, _HUGE_TRIAL_SIDE = 6, 40
"""In pieces: a board that weeds out changes quickly, and one that stands for a grid too large to try whole."""

_FEW_PIECES, _FEW_FIGURES = 300, 6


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
    """Boxes give their sizes in cm or inches, and so do people."""
    if not plan.recipe.size or plan.piece_width >= _TINY_PIECE or max(plan.size) > 150:
        return []
    if isinstance(plan.recipe.size, SizeInUnits):
        return []
    typed = "x".join(f"{side:g}" for side in plan.recipe.size)
    return [f"(Pieces are only {plan.piece_width:.1f} mm across. Did you mean --size {typed}cm or {typed}in?)"]


def check_room(plan: Plan) -> None:
    """Where the limits are tight for the pieces, see first whether a small board of them fails. Raises Unmet."""
    if _is_large_and_tight(plan):
        build(_sample_of(plan, _TRIAL_SIDE), effort=SAMPLE)


def _is_large_and_tight(plan: Plan) -> bool:
    joints = plan.joints
    return plan.piece_count > 8 * _TRIAL_SIDE**2 and joints.rules.width + 2 * joints.rules.gap > _TIGHT * joints.cell


def refusal(plan: Plan, unmet: Unmet, picture: Image | None, needs: Collection[str] = ()) -> JigsawError:
    """The error to show for a plan that could not be built. Every change that it names has been tried.

    `needs` is as for `Plan.attempts`.
    """
    trials = _Trials(plan, picture, needs)
    if unmet.guarantee == "assemblies":
        return _assemblies_refusal(trials)
    cures: list[Change] = []
    for ladder in _ladders(plan, unmet.guarantee, needs):
        if cures and cures[0].keys() <= ladder[0].keys():
            continue
        cure = trials.mildest(
            ladder[:_MILD_STEPS] if cures else ladder,
            by_sample=unmet.guarantee in ("walls", "locks")
            and not {"whimsy", "whimsies", "whimsy_size"} & ladder[0].keys(),
        )
        cures += [cure] if cure else []
        if len(cures) == 2 or (cures and (unit_hints(plan) or not _is_quick_to_try(plan, unmet))):
            break
    problem = _problem(plan, unmet, needs)
    advice = [Advice(cure, problem) for cure in cures]
    ways = ", or ".join(map(_as_typed, cures)) or "fewer pieces or a larger --size"
    message = " ".join([f"{problem}: use {ways}", *unit_hints(plan)])
    return JigsawError(message, advice[0].option if advice else None, advice=advice)


def _is_quick_to_try(plan: Plan, unmet: Unmet) -> bool:
    """Whether a second way out is worth the wait. A large grid is quick too, unless its joints must all differ."""
    if len(plan.figures) > _FEW_FIGURES:
        return False
    return plan.piece_count <= _FEW_PIECES or (plan.is_lattice and unmet.guarantee != "fits")


def _as_typed(change: Change) -> str:
    listed = {name: value if isinstance(value, tuple) else [value] for name, value in change.items()}
    return " ".join(f"{flag(name)} {each}" for name, values in listed.items() for each in values if each is not None)


def _lengths(plan: Plan, needs: Collection[str]) -> dict[str, float]:
    """Return the limits in mm that a user could lower: the wall, and a kerf or gap that was stated or is needed."""
    kerf = plan.rules.kerf if "kerf" in needs else plan.recipe.kerf
    gap = USUAL_GAP if plan.gap is None and "gap" in needs else plan.gap
    return {name: mm for name, mm in (("gap", gap), ("kerf", kerf), ("min_wall", plan.rules.min_wall)) if mm}


def _problem(plan: Plan, unmet: Unmet, needs: Collection[str]) -> str:
    rules, grip, gap = plan.rules, plan.rules.gap, _lengths(plan, needs).get("gap")
    if unmet.detail:
        return unmet.detail
    if unmet.guarantee == "fits":
        reason = "--assemblies needs all other joints to differ, but " if plan.recipe.assemblies else ""
        return f"{reason}this many joints of this size cannot all differ by {rules.fit_tolerance:g} mm"
    if unmet.guarantee == "shape":
        return f"this shape is too narrow for {plan.piece_count:,} sound pieces"
    if unmet.guarantee == "locks":
        between = f" with {grip:g} mm between them" if grip in (gap, rules.kerf) else ""
        return f"these pieces are too small for tabs that lock{between}"
    kerf = f" and a kerf of {rules.kerf:g} mm" if rules.kerf else ""
    apart = f" and a gap of {gap:g} mm" if gap == grip else ""
    return f"these pieces have no room for their tabs with walls of {rules.min_wall:.3g} mm{kerf}{apart}"


def _ladders(plan: Plan, guarantee: str, needs: Collection[str]) -> Iterator[list[Change]]:
    """Starting with the options most likely at fault."""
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
    lengths = _lengths(plan, needs)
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


def _is_roomy(plan: Plan) -> bool:
    """Whether the pieces as such are large enough for their tabs, so that a figure is the likelier cause."""
    return plan.joints.shortest_side < 0.5 * plan.joints.cell


def _more_pieces(plan: Plan) -> list[Change]:
    return [
        {"pieces": math.ceil(plan.piece_count * factor**2), "grid": None, "size": plan.recipe.size}
        for factor in _LARGER[1:-3]
    ]


def _smaller_zones(plan: Plan) -> list[Change]:
    """Ever smaller discs in place of all the zones of --keep."""
    import shapely

    from jigsaw.figures.zones import zones_on_board

    board = shapely.box(0, 0, *plan.size)
    areas = [zone.area & board for zone in zones_on_board(plan.recipe.keep, board, plan.size, "keep")]
    discs = [(f"{area.centroid.x:.0f},{area.centroid.y:.0f}", 2 * math.sqrt(area.area / math.pi)) for area in areas]
    steps = [tuple(f"{middle},{math.ceil(across * share)}" for middle, across in discs) for share in _LOWER[1:-2]]
    return [{"keep": step if len(step) > 1 else step[0]} for step in steps]


def _figure_ladders(plan: Plan, guarantee: str) -> Iterator[list[Change]]:
    """Other sizes for the figures: smaller if they found no room, and otherwise larger too."""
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


@dataclass(frozen=True, eq=False)
class _Trials:
    plan: Plan
    picture: Image | None
    needs: Collection[str]
    _results: dict[tuple[str, int | None], bool] = field(default_factory=dict)

    def works(self, change: Change, side: int | None = None) -> bool:
        """Whether the changed recipe can be built, or else a bare board of `side` by `side` of its pieces."""
        key = repr(change), side
        if key not in self._results:
            self._results[key] = self._is_built(change, side)
        return self._results[key]

    def _is_built(self, change: Change, side: int | None) -> bool:
        options: Change = {"size": self.plan.recipe.size, "gap": self.plan.gap, **change}
        gap = options.pop("gap")
        aspect = self.picture.width / self.picture.height if self.picture else None
        try:
            plans = plan_for(replace(self.plan.recipe, **options), aspect, gap).attempts(self.needs)
        except JigsawError:
            return False
        # The last attempt is the most lenient, so `make` succeeds if that one does.
        return bool(plans) and self._builds(plans[-1], side)

    def _builds(self, plan: Plan, side: int | None) -> bool:
        try:
            check_tabs(plan.recipe, plan.joints)
            if plan.is_lattice and plan.piece_count > MOST_AUTO_UNIQUE and plan.joints.fits != "unique":
                side = side or _HUGE_TRIAL_SIDE
            if side:
                build(_sample_of(plan, side), effort=ROOMY_SAMPLE)
            else:
                check_room(plan)
                # Between figures, most tabs take a few rounds to find room however large the pieces are.
                effort = replace(TRIAL, most_crowded=1.0) if plan.figures else TRIAL
                build(plan, self.picture, replace(effort, minds_fits=plan.joints.requires_unique))
        except JigsawError:
            return False
        return True

    def mildest(self, ladder: list[Change], by_sample: bool) -> Change | None:
        """The first change that works. The search starts `by_sample` on a small board, which is quicker."""
        side = _TRIAL_SIDE if by_sample and self.plan.piece_count > 2 * _TRIAL_SIDE**2 else None
        if "whimsies" in ladder[0] and self.works(ladder[0]):
            return ladder[0]  # which is reckoned to work
        first = bisect_left(ladder, True, key=lambda change: self.works(change, side))
        if side and self.plan.piece_count > MOST_AUTO_UNIQUE:
            first += 1  # among so many more pieces than are tried, a rarer fault may turn up
        found = next((change for change in ladder[first : first + 4] if not side or self.works(change)), None)
        return found and {
            name: value for name, value in found.items() if value != getattr(self.plan.recipe, name, self.plan.gap)
        }


def _assemblies_refusal(trials: _Trials) -> JigsawError:
    """Names the nearest number of assemblies that this very board can be built with."""
    from jigsaw.cut.tricks.counts import buildable, by_nearness

    wanted, room = trials.plan.recipe.assemblies or 1, trials.plan.piece_count // 2
    if wanted in buildable():
        needed = sum(buildable()[wanted])
        problem = f"needs {needed} pieces that trade places, and this board has no room for them"
        room = min(room, needed - 1)
    else:
        problem = "is no product of factorials, and k pieces of one shape trade places in k! ways"
    for count in by_nearness(wanted):
        needed = sum(buildable()[count])
        if needed <= room and trials.works({"assemblies": count}):
            message = f"--assemblies {wanted} {problem}: the nearest that works is --assemblies {count}"
            return JigsawError(message, "assemblies", count)
        room = min(room, needed - 1)
    return JigsawError(
        "too many of these joints are flat or alike to count assemblies: leave out --assemblies", "assemblies"
    )


def _sample_of(plan: Plan, side: int) -> Plan:
    """A board of about `side` by `side` pieces like the plan's, with no figures or tricks."""
    bare: Change = {"outline": None, "whimsy": (), "void": (), "assemblies": None, "decoys": 0, "color_strength": None}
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
