"""Put into words why a plan cannot be built, and the nearest settings that can."""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING

from jigsaw.cut.advice.checks import unit_hints
from jigsaw.cut.advice.ladders import Change, ladders, lowerable_limits
from jigsaw.cut.advice.trials import Trials
from jigsaw.cut.plan import Plan
from jigsaw.errors import Advice, JigsawError, Unmet
from jigsaw.options.table import flag

if TYPE_CHECKING:
    from PIL.Image import Image

_MILD_STEPS = 10  # of a ladder: a second way out is only worth naming if it is among these
_FEW_PIECES, _FEW_FIGURES = 300, 6  # with no more than these, trials are quick


def refusal(plan: Plan, unmet: Unmet, picture: Image | None, needs: Collection[str] = ()) -> JigsawError:
    """Return the error to show for a plan that could not be built. Every change that it names has been tried.

    `needs` is as for `Plan.attempts`.
    """
    trials = Trials(plan, picture, needs)
    if unmet.guarantee == "assemblies":
        return _assemblies_refusal(trials)
    cures: list[Change] = []
    for ladder in ladders(plan, unmet.guarantee, needs):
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


def _problem(plan: Plan, unmet: Unmet, needs: Collection[str]) -> str:
    rules, grip, gap = plan.rules, plan.rules.gap, lowerable_limits(plan, needs).get("gap")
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


def _assemblies_refusal(trials: Trials) -> JigsawError:
    """Return an error that names the nearest number of assemblies that this very board can be built with."""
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
    problem = "too many of these joints are flat or alike to count assemblies"
    advice = Advice({"assemblies": None}, problem)
    return JigsawError(f"{problem}: leave out --assemblies", "assemblies", advice=[advice])
