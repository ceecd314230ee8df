"""Compare the counts of a scan with full grids."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from edgecheck.box import LONGEST_GRID
from edgecheck.formula import grid_counts
from edgecheck.words import listed

_KNOBS = {"corner": 2, "edge": 3, "interior": 4}  # tabs and blanks together, on a piece of each class
_NUMBER_WORDS = {1: "a", 2: "two", 3: "three", 4: "four"}
_SIDE_NOUNS = {"tab": "tab", "blank": "blank", "plain": "wavy side"}


class Counts(NamedTuple):
    corner: int
    edge: int
    interior: int
    tabs: int
    blanks: int


@dataclass(frozen=True, slots=True)
class GridGaps:
    """What a grid should have minus what was counted, for each class: positive where the count is short."""

    grid: tuple[int, int]
    corner: int
    edge: int
    interior: int

    @classmethod
    def of(cls, grid: tuple[int, int], counts: Counts) -> "GridGaps":
        full = grid_counts(*grid)
        return cls(grid, full.corner - counts.corner, full.edge - counts.edge, full.interior - counts.interior)

    @property
    def name(self) -> str:
        return f"{self.grid[0]}x{self.grid[1]}"

    @property
    def by_class(self) -> dict[str, int]:
        return {"corner": self.corner, "edge": self.edge, "interior": self.interior}

    @property
    def size(self) -> int:
        """The sum of the absolute gaps."""
        return sum(map(abs, self.by_class.values()))

    @property
    def is_plausible(self) -> bool:
        """Whether it is worth naming. A very long grid is, only if every count fits it."""
        return self.size == 0 or self.grid[0] <= LONGEST_GRID * self.grid[1]


def nearest_grids(counts: Counts, how_many: int) -> list[GridGaps]:
    """The grids with the smallest gaps, longer side first. A stray piece is less likely than an unseen one."""
    total, border = counts.corner + counts.edge + counts.interior, counts.corner + counts.edge
    grids = set()
    for rows in range(2, max(math.isqrt(total), border // 4) + 3):
        # The gaps are least near the columns that fit the interior, the edges or the total.
        for columns in (counts.interior // max(rows - 2, 1) + 2, counts.edge // 2 + 4 - rows, total // rows):
            grids |= {(near, rows) for near in range(columns - 1, columns + 3) if near >= rows}
    gaps = [GridGaps.of(grid, counts) for grid in grids]
    gaps = [gap for gap in gaps if gap.is_plausible]

    def rank(gap: GridGaps) -> tuple[int, int, int]:
        knobs = sum(abs(count) * _KNOBS[kind] for kind, count in gap.by_class.items())
        strays = sum(max(-count, 0) for count in gap.by_class.values())
        if knobs < abs(counts.tabs - counts.blanks):  # only a piece of another puzzle could explain the difference
            strays += 1
        return gap.size + 2 * strays, *gap.grid

    return sorted(gaps, key=rank)[:how_many]


def grids_within(counts: Counts, fewest: int, most: int) -> list[GridGaps]:
    """The grids that `fewest` to `most` more pieces would complete, longer side first and fewest pieces first."""
    total = counts.corner + counts.edge + counts.interior
    gaps = (
        GridGaps.of((columns, rows), counts)
        for rows in range(2, math.isqrt(total + most) + 1)
        for columns in range(max(rows, math.ceil((total + fewest) / rows)), (total + most) // rows + 1)
    )
    fitting = [gap for gap in gaps if min(gap.by_class.values()) >= 0 and gap.is_plausible]
    return sorted(fitting, key=lambda gap: gap.size)


def is_likely_a_border_pile(counts: Counts) -> bool:
    """Whether there is no interior piece, and too many others for a puzzle of only two rows."""
    return counts.interior == 0 and counts.corner + counts.edge > 2 * 2 * LONGEST_GRID


def describe_one_short(gaps: GridGaps, counts: Counts) -> str | None:
    """What the one piece that is unaccounted for would look like, if one piece explains every count."""
    if gaps.size != 1 or 1 not in gaps.by_class.values():
        return None
    kind = next(kind for kind, count in gaps.by_class.items() if count)
    tabs, remainder = divmod(_KNOBS[kind] + counts.blanks - counts.tabs, 2)
    if remainder or not 0 <= tabs <= _KNOBS[kind]:
        return None
    return describe_piece(kind, ["tab"] * tabs + ["blank"] * (_KNOBS[kind] - tabs))


def describe_piece(kind: str, sides: Sequence[str | None]) -> str:
    """Such as "an edge piece with two tabs and a blank"."""
    counts = {noun: sides.count(side) for side, noun in _SIDE_NOUNS.items()}
    named = [f"{_NUMBER_WORDS[count]} {noun if count == 1 else noun + 's'}" for noun, count in counts.items() if count]
    piece = f"{'a' if kind == 'corner' else 'an'} {kind} piece"
    return f"{piece} with {listed(named)}" if named else piece
