"""Find out which changes of options work, by building boards with them."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from jigsaw.cut.advice.checks import SAMPLE_SIDE, check_room, check_tabs, sample_of
from jigsaw.cut.advice.ladders import Change
from jigsaw.cut.build import build
from jigsaw.cut.effort import ROOMY_SAMPLE, TRIAL
from jigsaw.cut.plan import MOST_AUTO_UNIQUE, Plan, plan_for
from jigsaw.errors import JigsawError

if TYPE_CHECKING:
    from PIL.Image import Image

_HUGE_SAMPLE_SIDE = 40
"""In pieces: a board that stands for a grid too large to try whole."""


@dataclass(frozen=True, eq=False)
class Trials:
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
                side = side or _HUGE_SAMPLE_SIDE
            if side:
                build(sample_of(plan, side), effort=ROOMY_SAMPLE)
            else:
                check_room(plan)
                # Between figures, most tabs take a few rounds to find room however large the pieces are.
                effort = replace(TRIAL, most_crowded=1.0) if plan.figures else TRIAL
                build(plan, self.picture, replace(effort, minds_fits=plan.joints.requires_unique))
        except JigsawError:
            return False
        return True

    def mildest(self, ladder: list[Change], by_sample: bool) -> Change | None:
        """Return the first change that works, if any. With `by_sample`, a small board narrows the search first."""
        side = SAMPLE_SIDE if by_sample and self.plan.piece_count > 2 * SAMPLE_SIDE**2 else None
        if "whimsies" in ladder[0] and self.works(ladder[0]):
            return ladder[0]  # it was reckoned from the room, so a search is seldom needed
        first = bisect_left(ladder, True, key=lambda change: self.works(change, side))
        if side and self.plan.piece_count > MOST_AUTO_UNIQUE:
            first += 1  # among so many more pieces than are tried, a rarer fault may turn up
        found = next((change for change in ladder[first : first + 4] if not side or self.works(change)), None)
        return found and {
            name: value for name, value in found.items() if value != getattr(self.plan.recipe, name, self.plan.gap)
        }
