"""A scan's counts, its three checks, and what to do next."""

from collections import Counter
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any, Literal

from edgecheck.formula import grid_counts
from edgecheck.scan.grids import Counts, GridGaps, describe_one_short, is_likely_a_border_pile, nearest_grids
from edgecheck.scan.result import DOUBTS, Doubt, ScannedPicture, Shape
from edgecheck.words import plural, signed

Status = Literal["agrees", "differs", "not checked"]

_SCENARIOS = 3
_NUMBERS_LISTED = 12


@dataclass(frozen=True, slots=True)
class Check:
    """One of the three checks: `border`, `total` or `tabs`."""

    name: str
    status: Status
    message: str


@dataclass(frozen=True)
class Scan:
    """The pieces in some pictures of one puzzle. Doubtful shapes are in none of the counts but `doubtful`.

    `notes` points out pictures that repeat others.
    """

    pictures: tuple[ScannedPicture, ...] = field(repr=False)
    given_grid: tuple[int, int] | None = None
    notes: tuple[str, ...] = ()

    @cached_property
    def shapes(self) -> tuple[Shape, ...]:
        return tuple(shape for picture in self.pictures for shape in picture.shapes)

    @cached_property
    def counts(self) -> Counts:
        """The numbers of `corner`, `edge` and `interior` pieces, and of their `tabs` and `blanks`."""
        kinds = Counter(shape.kind for shape in self.shapes)
        sides = Counter(side for shape in self.shapes for side in shape.sides)
        return Counts(kinds["corner"], kinds["edge"], kinds["interior"], sides["tab"], sides["blank"])

    @property
    def border(self) -> int:
        return self.counts.corner + self.counts.edge

    @property
    def pieces(self) -> int:
        return self.border + self.counts.interior

    @property
    def doubtful(self) -> int:
        return len(self.shapes) - self.pieces

    @property
    def is_border_only(self) -> bool:
        """Whether the pictures seem to show the border pile alone."""
        if self.given_grid is None:
            return is_likely_a_border_pile(self.counts)
        return self.counts.interior == 0 and self.border > 0 and grid_counts(*self.given_grid).interior > 0

    @cached_property
    def _nearest(self) -> list[GridGaps]:
        is_open = self.given_grid is None and not self.doubtful and not self.is_border_only
        return nearest_grids(self.counts, _SCENARIOS) if is_open else []

    @property
    def grid(self) -> tuple[int, int] | None:
        """The grid that was given, or else the one that every count agrees with."""
        if self._nearest and self._nearest[0].size == 0 and self.counts.tabs == self.counts.blanks:
            return self._nearest[0].grid
        return self.given_grid

    @property
    def gaps(self) -> GridGaps | None:
        return GridGaps.of(self.grid, self.counts) if self.grid else None

    @property
    def scenarios(self) -> tuple[GridGaps, ...]:
        """The nearest grids, when none was given and none agrees."""
        return () if self.grid else tuple(self._nearest)

    @property
    def unaccounted(self) -> str | None:
        """What the piece would look like, when exactly one is unaccounted for in the given grid."""
        if not self.gaps or self.doubtful:
            return None
        if self.is_border_only:  # its tabs and blanks also face the interior, so only the class is known
            return {(1, 0): "a corner piece", (0, 1): "an edge piece"}.get((self.gaps.corner, self.gaps.edge))
        return describe_one_short(self.gaps, self.counts)

    @property
    def agrees(self) -> bool:
        """Whether nothing is in doubt, and every check that applies agrees with `grid`."""
        return self.checks[0].status == "agrees" and all(check.status != "differs" for check in self.checks)

    @property
    def checks(self) -> tuple[Check, ...]:
        """The border against the formula, the total, and tabs against blanks."""
        counts, gaps = self.counts, self.gaps
        border = self._check("border", f"{self.border:,} counted", None, "no grid is known")
        total = self._check("total", f"{self.pieces:,} counted", None, "no grid is known")
        balance = f"{plural(counts.tabs, 'tab')} and {plural(counts.blanks, 'blank')}"
        tabs = self._check("tabs", balance, counts.tabs == counts.blanks)
        if gaps:
            full = grid_counts(*gaps.grid)
            found = f"{self.border:,} of {full.border:,}; gaps: corner {signed(gaps.corner)}, edge {signed(gaps.edge)}"
            border = self._check("border", found, gaps.corner == gaps.edge == 0)
            found = f"{self.pieces:,} of {full.total:,}; gaps: interior {signed(gaps.interior)}, "
            total = self._check("total", found + f"all {signed(full.total - self.pieces)}", self.pieces == full.total)
        if self.is_border_only:
            total = self._check("total", f"{self.pieces:,} counted", None, "these are only border pieces")
            tabs = self._check("tabs", balance, None, "these are only border pieces")
        return border, total, tabs

    def _check(self, name: str, found: str, agrees: bool | None, why_not: str = "") -> Check:
        if agrees is None or self.doubtful:
            return Check(name, "not checked", f"{found} ({'some shapes are doubtful' if self.doubtful else why_not})")
        return Check(name, "agrees" if agrees else "differs", found)

    @property
    def summary(self) -> str:
        """The counts and the verdict in one line."""
        counts = self.counts
        found = (
            f"{plural(self.pieces, 'piece')}: {counts.corner:,} corner, {counts.edge:,} edge, "
            f"{counts.interior:,} interior; {plural(counts.tabs, 'tab')} and {plural(counts.blanks, 'blank')}."
        )
        if self.doubtful:
            return f"{found} Not counted: {plural(self.doubtful, 'doubtful shape')}, so there is no verdict."
        if not self.gaps:
            return f"{found} {'That looks like a border pile' if self.is_border_only else 'No full grid fits that'}."
        grid = f"{'the border of ' if self.is_border_only else ''}a full {self.gaps.name} grid"
        return f"{found} That {'agrees with' if self.agrees else 'differs from'} {grid}."

    @property
    def advice(self) -> tuple[str, ...]:
        """What to do next, a sentence or two at a time."""
        if self.doubtful:
            return tuple(filter(None, map(self._advice_on, DOUBTS)))
        if self.gaps is None and self.is_border_only:
            return ("Count the pieces along two sides, and give that grid to check the border.",)
        if self.gaps is None:
            lines = [self._scenario_line(number, gaps) for number, gaps in enumerate(self.scenarios, 1)]
            if self.counts.corner > 4:
                lines.append("There are more than four corners: pieces were shown twice, or two puzzles are mixed.")
            return (*lines, "These are possibilities. Check that every piece is in a picture, and give the grid.")
        if self.agrees:
            # A 7x7 that lacks one interior piece has all the counts of a full 8x6.
            others = [(gaps, describe_one_short(gaps, self.counts)) for gaps in self._nearest[1:]]
            return tuple(
                f"The same counts fit {gaps.name} without {piece}. Give the grid to be sure."
                for gaps, piece in others
                if piece
            )
        return self._advice_on_gaps(self.gaps)

    def _advice_on(self, doubt: Doubt) -> str | None:
        numbers = [str(shape.number) for shape in self.shapes if shape.doubt == doubt]
        listed = ", ".join(numbers if len(numbers) <= _NUMBERS_LISTED else [*numbers[:_NUMBERS_LISTED], "..."])
        seen, remedy = DOUBTS[doubt]
        return f"{plural(len(numbers), 'shape')} {seen} (marked {listed}). {remedy}" if numbers else None

    def _scenario_line(self, number: int, gaps: GridGaps) -> str:
        listed = ", ".join(f"{kind} {signed(gap)}" for kind, gap in gaps.by_class.items())
        line = f"Scenario {number}: {gaps.name}, with gaps: {listed}."
        piece = describe_one_short(gaps, self.counts)
        return f"{line} The one piece unaccounted for would be {piece}." if piece else line

    def _advice_on_gaps(self, gaps: GridGaps) -> tuple[str, ...]:
        where = "Look in the other piles first" if self.is_border_only else "Look in the box and around the table first"
        if self.unaccounted:
            return (f"One piece is unaccounted for: {self.unaccounted}. {where}.",)
        sizes = (gaps.corner, gaps.edge) if self.is_border_only else gaps.by_class.values()
        lines = []
        if max(sizes) > 0:
            lines.append(f"A positive gap means that fewer were seen than the grid has. {where}.")
        if min(sizes) < 0:
            lines.append("A negative gap is an excess. Recheck the grid, and look for pieces that were shown twice.")
        return tuple(lines) or ("The classes add up, but tabs and blanks do not. Look for a piece of another puzzle.",)

    def marked_picture(self, form: Literal["jpeg", "png"] = "jpeg") -> bytes:
        """One picture file that shows every picture, with each shape outlined, numbered and colored by class."""
        from edgecheck.scan.marking import marked_picture

        return marked_picture(self.pictures, form)

    def to_dict(self) -> dict[str, Any]:
        """What `edgecheck scan --json` prints."""
        expected = grid_counts(*self.grid).border if self.grid else None
        return {
            "pieces": self.pieces,
            **self.counts._asdict(),
            "border": self.border,
            "doubtful": self.doubtful,
            "grid": self.grid and list(self.grid),
            "expected_border": expected,
            "gap": None if expected is None else expected - self.border,
            "gaps": self.gaps and self.gaps.by_class,
            "agrees": self.agrees,
            "border_only": self.is_border_only,
            "checks": [asdict(check) for check in self.checks],
            "unaccounted": self.unaccounted,
            "scenarios": [
                {
                    "label": f"Scenario {number}",
                    "grid": list(gaps.grid),
                    "gaps": gaps.by_class,
                    "unaccounted": describe_one_short(gaps, self.counts),
                }
                for number, gaps in enumerate(self.scenarios, 1)
            ],
            "summary": self.summary,
            "advice": list(self.advice),
            "notes": list(self.notes),
            "pictures": [picture.to_dict() for picture in self.pictures],
        }
