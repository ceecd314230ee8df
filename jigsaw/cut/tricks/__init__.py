"""Color lines, decoys and puzzles with several assemblies.

Twins claim their pieces first and decoys their sides, both away from the picture's boundaries. Color lines
bend what is left. A result that breaks a guarantee is dropped for the next draft.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from jigsaw.cut.plan import Plan
from jigsaw.cut.tricks.assemblies import check_whimsies, is_exact
from jigsaw.cut.tricks.boundaries import Boundaries, find_boundaries
from jigsaw.cut.tricks.color import cut_along
from jigsaw.cut.tricks.counts import buildable, by_nearness
from jigsaw.cut.tricks.decoys import fooling, with_decoys
from jigsaw.cut.tricks.draft import Draft, usual_area
from jigsaw.cut.tricks.finish import Finished, finish
from jigsaw.cut.tricks.twins import Group, twinned
from jigsaw.cut.workbench import Workbench
from jigsaw.errors import JigsawError, Unmet
from jigsaw.geometry.ragged import Floats
from jigsaw.options.tricks import USUAL_STRENGTH
from jigsaw.puzzle import Puzzle
from jigsaw.verify.survey import Survey

if TYPE_CHECKING:
    from PIL.Image import Image

MOST_COLOR_LINE_PIECES = 50_000
_DRAFTS = 6
_FLAT_SHARE = 0.8


def connect_with_tricks(tiling: Puzzle, plan: Plan, bench: Workbench) -> Survey:
    """Like `connect` on a whole board, for a recipe that plays tricks. Raises Unmet or JigsawError."""
    recipe = plan.recipe
    _check(tiling, plan)
    # Settings that fail without any trick are turned away before the long work starts.
    base = Draft.of(tiling, plan)
    ordinary = finish(base, None, replace(plan, fits="varied"))
    if ordinary.failing.any():
        raise Unmet("walls")
    cutter = _Cutter.of(base, ordinary.survey.puzzle, plan, bench.picture)
    result = cutter.cut(recipe.assemblies)
    if result is None:
        raise cutter.refusal()
    puzzle, fits = result.finished.survey.puzzle, result.fits

    if recipe.follows_colors and cutter.lines:
        share = bench.facts["color_line_share"] = round(cutter.lines.share(puzzle), 3)
        if recipe.pull and not result.bent:
            bench.notes.append("The walls leave the cuts no room to follow the picture: use a smaller --min-wall.")
        elif cutter.lines.flat and recipe.pull >= USUAL_STRENGTH and share < _FLAT_SHARE:
            bench.notes.append(f"The cuts follow only {share:.0%} of the boundaries: more pieces can follow more.")
    elif recipe.follows_colors:
        bench.notes.append("The picture has no strong boundaries to follow, so this is an ordinary cut.")
    decoys = int(fooling(puzzle).sum())
    if recipe.decoys or (decoys and cutter.lines):
        bench.facts["decoys"] = decoys
    if recipe.assemblies:
        bench.facts["assemblies"] = recipe.assemblies
    if result.groups:
        trades = "; ".join(", ".join(map(str, np.sort(puzzle.piece_id[group.pieces]))) for group in result.groups)
        bench.notes.append(f"These pieces can trade places, so their joints fit each other on purpose: {trades}.")
    if len(result.finished.alike):
        bench.notes.append("Some joints without a tab are alike, so not every fit is unique.")
        fits = "varied"
    bench.facts["fits"] = fits
    return result.finished.survey


def _check(tiling: Puzzle, plan: Plan) -> None:
    recipe = plan.recipe
    if recipe.follows_colors and len(tiling) > MOST_COLOR_LINE_PIECES:
        raise JigsawError(f"--color-line takes up to {MOST_COLOR_LINE_PIECES:,} pieces: use fewer", "color_line")
    if plan.fits == "identical" and recipe.follows_colors:
        raise JigsawError("--color-line makes joints differ: use --fits varied", "fits")
    if plan.fits == "identical" and recipe.assemblies:
        raise JigsawError("identical joints go together in any number of ways: use --fits unique", "fits")
    if recipe.assemblies:
        check_whimsies(tiling, plan.limits.fit_tolerance)


@dataclass(frozen=True, eq=False)
class _Result:
    finished: Finished
    groups: list[Group]
    fits: str
    bent: bool


@dataclass(frozen=True, eq=False)
class _Cutter:
    base: Draft
    ordinary: Puzzle  # cut with no tricks
    plan: Plan
    lines: Boundaries | None
    shunned: Floats  # for each piece, how much a trick there would cost the color lines
    colors: Floats | None  # of each piece

    @staticmethod
    def of(base: Draft, ordinary: Puzzle, plan: Plan, picture: Image | None) -> _Cutter:
        tiling = base.puzzle
        recipe, cell = plan.recipe, usual_area(tiling) ** 0.5
        lines = find_boundaries(picture, tiling, cell) if picture and recipe.follows_colors and cell else None
        shunned = np.zeros(len(tiling))
        if lines and (recipe.decoys or recipe.assemblies):
            shunned = 0.6 * lines.length_on(tiling) / cell
        colors = _colors(picture, tiling, cell) if picture and recipe.assemblies and cell else None
        return _Cutter(base, ordinary, plan, lines, shunned, colors)

    def cut(self, assemblies: int | None) -> _Result | None:
        """None if there is no room for this many assemblies."""
        plan = replace(self.plan, fits="unique") if assemblies else self.plan
        unmet = None
        for draft, groups in self._drafts(assemblies or 1, plan):
            try:
                finished, bent = self._finished(draft, plan)
            except Unmet as error:
                unmet = error
                if error.guarantee == "fits":
                    break
                continue
            if len(finished.alike) and plan.recipe.fits == "unique":
                raise JigsawError(
                    f"this many joints without a tab cannot all differ by {plan.limits.fit_tolerance:g} mm: "
                    "use --fits varied" + (" or fewer --decoys" if plan.recipe.decoys else ""),
                    "fits",
                )
            if not assemblies or is_exact(draft, finished.survey.puzzle, groups, plan):
                return _Result(finished, groups, plan.fits, bent)
        if unmet and unmet.guarantee == "fits" and assemblies:
            raise JigsawError(
                f"--assemblies needs all other joints to differ by {plan.limits.fit_tolerance:g} mm, and these cannot: "
                "use fewer or larger pieces, more --variation or a smaller --fit-tolerance",
                "assemblies",
            )
        if unmet:
            raise unmet
        return None

    def refusal(self) -> JigsawError:
        """Names the nearest number of assemblies that this very board has been built with."""
        wanted, room = self.plan.recipe.assemblies or 1, len(self.base.puzzle) // 2
        if wanted == 1:
            return JigsawError(
                "too many of these joints are flat or alike to prove one assembly: leave out --assemblies", "assemblies"
            )
        if wanted in buildable():
            needed = sum(buildable()[wanted])
            problem = f"needs {needed} pieces that trade places, and this board has no room for them"
            room = min(room, needed - 1)
        else:
            problem = "is no product of factorials, and k pieces of one shape trade places in k! ways"
        for count in by_nearness(wanted):
            needed = sum(buildable()[count])
            if count == 1 or (needed <= room and self.cut(count)):
                break
            room = min(room, needed - 1)
        return JigsawError(
            f"--assemblies {wanted} {problem}: the nearest that works is --assemblies {count}", "assemblies"
        )

    def _drafts(self, assemblies: int, plan: Plan) -> Iterator[tuple[Draft, list[Group]]]:
        wanted, most = plan.recipe.decoys, None
        drafts: Iterator[tuple[Draft, list[Group]]] = iter([(self.base, [])] * (_DRAFTS if wanted else 1))
        if assemblies > 1:
            sizes = buildable().get(assemblies)
            drafts = islice(twinned(self.base, plan, sizes, self.shunned, self.colors) if sizes else (), _DRAFTS)
        for attempt, (draft, groups) in enumerate(drafts):
            draft, count = with_decoys(draft, plan, wanted, self.shunned, attempt) if wanted else (draft, 0)
            most = max(most or 0, count)
            if count == wanted:
                yield draft, groups
        if most is not None and most < wanted:
            cure = f"--decoys {most} or fewer, or more pieces" if most else "more pieces"
            raise JigsawError(f"these pieces have no room for --decoys {wanted}: use {cure}", "decoys")

    def _finished(self, draft: Draft, plan: Plan) -> tuple[Finished, bool]:
        """And whether it follows the color lines."""
        if self.lines and plan.recipe.pull and (bent := cut_along(draft, plan, self.lines, self.ordinary)):
            return bent, True
        finished = finish(draft, None, plan)
        if finished.failing.any():
            raise Unmet("walls")
        return finished, False


def _colors(picture: Image, puzzle: Puzzle, cell: float) -> Floats:
    """About the mean RGB of each piece."""
    shape = np.ceil(np.array(puzzle.size) * 1.5 / cell).astype(np.int64)
    small = np.asarray(picture.convert("RGB").resize(tuple(shape.tolist())), dtype=float)
    column, row = (np.mean(puzzle.flatten(points=8).bounds(), axis=0) / puzzle.size * shape).astype(np.int64).T
    return np.asarray(small[row, column])
