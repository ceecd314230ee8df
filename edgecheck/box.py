"""The grids that a box may hold. No pile count comes in, so none can be favored for fitting one."""

import math
from dataclasses import dataclass

from edgecheck.errors import EdgecheckError
from edgecheck.formula import grid_counts, is_integer

MAX_BOX_TOTAL = 100_000
LONGEST_GRID = 3.3  # long side over short side
_PANORAMA = 2.0  # the same, beyond which grids are rare
_MOST_OBLONG_PIECE = 1.2
# Grids that are often met under each label, the most usual first. Other exact totals in a usual shape follow them.
_COMMON_GRIDS = {
    500: [(25, 20), (27, 19)],
    1000: [(38, 27), (40, 25), (36, 28), (37, 27), (39, 26), (34, 31)],
}
_USUAL_SHAPES = (1.2, 1.7)  # long side over short side: from 5:4 pictures to a little over 3:2

BOX_CAUTION = (
    "These are possibilities, and the list may not hold yours. Several grids share a border, so do not "
    "choose one because it fits your pile: count the pieces along two sides, or ask the maker."
)


@dataclass(frozen=True, slots=True)
class Scenario:
    """One grid that a box may hold. `piece_mm` is a piece's width and height, when the size is known.

    `is_common` marks the grids that makers commonly use for the box's total.
    """

    label: str
    columns: int
    rows: int
    total: int
    border: int
    piece_mm: tuple[float, float] | None
    is_common: bool = False

    def gap(self, counted: int) -> int:
        """This grid's border minus a counted pile: positive when the pile is short."""
        return self.border - counted


def box_scenarios(box_total: int, size_mm: tuple[float, float] | None = None) -> list[Scenario]:
    """List the likely grids for a box's printed total: the common ones, then the others from square to long.

    With the finished puzzle's (width, height), keep those whose pieces are near square. The others then come
    with the squarest pieces first.
    """
    if not is_integer(box_total) or not 1 <= box_total <= MAX_BOX_TOTAL:
        raise EdgecheckError(f"a box total must be a whole number from 1 to {MAX_BOX_TOTAL:,}")
    grids = _grids_near(int(box_total))
    if size_mm is None:
        # Long grids are many and rare, so without a size only those with a close total are listed.
        grids = [
            (c, r)
            for c, r in grids
            if c <= r * _PANORAMA or (c <= r * LONGEST_GRID and box_total <= c * r <= box_total * 1.01)
        ]
        grids.sort(key=lambda grid: (grid[0] / grid[1], grid))
    else:
        grids = _fitting(grids, *size_mm)
    common = _common_grids(int(box_total))
    ranks = {turned: rank for rank, grid in enumerate(common) for turned in (grid, grid[::-1])}
    grids.sort(key=lambda grid: ranks.get(grid, len(common)))
    return [
        Scenario(
            f"Scenario {number}",
            c,
            r,
            c * r,
            grid_counts(c, r).border,
            size_mm and (round(size_mm[0] / c, 1), round(size_mm[1] / r, 1)),
            (c, r) in ranks,
        )
        for number, (c, r) in enumerate(grids, 1)
    ]


def _common_grids(box_total: int) -> list[tuple[int, int]]:
    known = _COMMON_GRIDS.get(box_total, [])
    least, most = _USUAL_SHAPES
    exact = [(c, r) for c, r in _grids_near(box_total) if c * r == box_total and least <= c / r <= most]
    return known + [grid for grid in exact if grid not in known]


def _grids_near(box_total: int) -> list[tuple[int, int]]:
    """Landscape grids from 2% under the total to 6% over; a small box may be up to 8 pieces over."""
    fewest = box_total - box_total * 2 // 100
    most = box_total + max(box_total * 6 // 100, min(8, (box_total + 3) // 8))
    return [
        (columns, rows)
        for rows in range(1, math.isqrt(most) + 1)
        for columns in range(max(rows, math.ceil(fewest / rows)), most // rows + 1)
    ]


def _fitting(grids: list[tuple[int, int]], width: float, height: float) -> list[tuple[int, int]]:
    if not (0 < width < 1e9 and 0 < height < 1e9):
        raise EdgecheckError("a size needs a width and a height above 0, such as 70x50cm")

    def oblongness(grid: tuple[int, int]) -> float:
        sides = width * grid[1], height * grid[0]
        return max(sides) / min(sides)

    turned = grids if width >= height else [(rows, columns) for columns, rows in grids]
    return sorted((grid for grid in turned if oblongness(grid) <= _MOST_OBLONG_PIECE), key=oblongness)
