"""A reading: sorted border piles beside what their grids should hold, and what to do about each gap."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from edgecheck.errors import EdgecheckError
from edgecheck.formula import grid_counts, is_integer
from edgecheck.words import plural

MODEL_LIMITS = (
    "This is arithmetic for a full rectangular grid with one piece in each position. For a round, shaped "
    "or irregular cut, the formula does not apply. A gap shows where to look, and a match does not show "
    "that a puzzle is complete."
)


@dataclass(frozen=True, slots=True)
class Pile:
    """One puzzle's grid, and how many pieces were counted in its border pile, corners included."""

    label: str
    columns: int
    rows: int
    observed: int
    total: int = field(init=False)
    expected: int = field(init=False)

    def __post_init__(self) -> None:
        for name in ("columns", "rows", "observed"):
            if type(value := getattr(self, name)) is not int:
                if not is_integer(value):
                    raise EdgecheckError(f"{name} must be an integer")
                object.__setattr__(self, name, int(value))
        counts = grid_counts(self.columns, self.rows)
        if self.observed < 0:
            raise EdgecheckError("a count cannot be negative")
        if self.observed > counts.total:
            raise EdgecheckError(
                f"the count {self.observed:,} is above the {plural(counts.total, 'piece')} in all of a "
                f"{self.grid} grid; recheck the count or the grid"
            )
        object.__setattr__(self, "total", counts.total)
        object.__setattr__(self, "expected", counts.border)

    @property
    def grid(self) -> str:
        return f"{self.columns}x{self.rows}"

    @property
    def interior(self) -> int:
        return self.total - self.expected

    @property
    def gap(self) -> int:
        """Expected minus counted: positive when the pile is short, negative when it has an excess."""
        return self.expected - self.observed

    @property
    def status(self) -> str:
        return "short" if self.gap > 0 else "excess" if self.gap < 0 else "match"

    @property
    def advice(self) -> str:
        """What to do next, in plain words."""
        if self.gap == 0:
            return "The count matches. Nothing to recheck."
        is_corners = abs(self.gap) == grid_counts(self.columns, self.rows).corner
        if self.gap > 0:
            hint = " Corners kept apart from the pile would explain this gap." if is_corners else ""
            return f"Short by {self.gap:,}. Look in the other piles first.{hint}"
        hint = " Counting the corners twice would explain this gap." if is_corners else ""
        return f"Excess of {-self.gap:,}. Recheck the sorting or the grid.{hint}"


@dataclass(frozen=True, slots=True)
class BoxOnly:
    """A puzzle known only by the total on its box. That names no grid, so it has no gap."""

    label: str
    box_total: int
    observed: int | None

    @property
    def advice(self) -> str:
        return (
            "Not checked: a box total does not tell the grid. Count the pieces along two sides; "
            f"`edgecheck box {self.box_total}` lists the grids that it may be."
        )


@dataclass(frozen=True)
class Reading:
    """Piles and the review mark. `notes` says how a file was read, wherever that took a judgment."""

    piles: tuple[Pile, ...]
    mark: int = 0
    set_aside: tuple[BoxOnly, ...] = ()
    notes: tuple[str, ...] = field(default=(), compare=False)

    def __post_init__(self) -> None:
        if not self.piles:
            raise EdgecheckError("there are no puzzles to check; a row looks like this: Harbor puzzle | 30 | 20 | 92")
        if not is_integer(self.mark) or self.mark < 0:
            raise EdgecheckError("the review mark must be a whole number of pieces, 0 or more")

    def needs_review(self, pile: Pile) -> bool:
        return abs(pile.gap) > self.mark

    @cached_property
    def total_discrepancy(self) -> int:
        """The sum of absolute gaps, so that one puzzle's excess never hides another's shortage."""
        return sum(abs(pile.gap) for pile in self.piles)

    @cached_property
    def review_count(self) -> int:
        return sum(map(self.needs_review, self.piles))

    @property
    def summary(self) -> str:
        unchecked = f" {len(self.set_aside):,} more not checked." if self.set_aside else ""
        return (
            f"Sum of absolute gaps: {plural(self.total_discrepancy, 'piece')}. {self.review_count:,} of "
            f"{plural(len(self.piles), 'puzzle')} to review (gap above {self.mark:,}).{unchecked}"
        )

    def row(self, pile: Pile) -> dict[str, Any]:
        """One pile as it stands in JSON and CSV."""
        return {
            "label": pile.label,
            "columns": pile.columns,
            "rows": pile.rows,
            "total": pile.total,
            "interior": pile.interior,
            "expected": pile.expected,
            "observed": pile.observed,
            "gap": pile.gap,
            "review": self.needs_review(pile),
            "advice": pile.advice,
        }

    def overall(self) -> dict[str, Any]:
        """Everything in `to_dict` but the rows."""
        overall = {
            "mark": int(self.mark),
            "total_discrepancy": self.total_discrepancy,
            "limits": MODEL_LIMITS,
        }
        if self.set_aside:
            overall["set_aside"] = [
                {
                    "label": box.label,
                    "box_total": box.box_total,
                    "observed": box.observed,
                    "advice": box.advice,
                }
                for box in self.set_aside
            ]
        return overall

    def to_dict(self) -> dict[str, Any]:
        return {"rows": [self.row(pile) for pile in self.piles], **self.overall()}
