"""A recipe with everything worked out: grid, size, seed and limits. Making one is quick."""

from __future__ import annotations

import math
import os
from bisect import bisect
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from jigsaw.cut.joints.connector import Connector
from jigsaw.cut.joints.spec import FEW_SLOTS, MANY_SLOTS, JointSpec
from jigsaw.cut.joints.styles import connectors, is_built_in_style
from jigsaw.cut.tilings import TILINGS, tiling_named
from jigsaw.cut.tilings.tiling import Tiling, TilingParams
from jigsaw.errors import JigsawError
from jigsaw.options import Recipe
from jigsaw.options.recipe import LARGEST_MM, LONGEST_SIDE, MOST_PIECES
from jigsaw.options.shapes import LETTERS, MOST_FIGURES, Placed, is_letters
from jigsaw.options.table import flag
from jigsaw.verify.rules import USUAL_GAP, USUAL_KERF, Rules

if TYPE_CHECKING:
    from jigsaw.figures.figure import Figure

MOST_IN_MEMORY = 250_000
"""Pieces in a board that is held whole."""

MOST_AUTO_UNIQUE = 5_000
SMALLEST_CELL = 0.4

_USUAL_ASPECT = 1.4
_CROWDINGS = (0, 5e-6, 3e-5)
"""Pieces times (fit tolerance / cell)⁴, which false fits grow with. Past each, joints start one step bolder."""

_USUAL_JIGGLE = 0.07
_GRIP_PER_CELL = 0.02

_WALL_PER_GAP = 1.5
"""A gap takes its width from every wall, so the default wall is at least this many gaps."""

_SMALL_PIECE, _TINY_PIECE = 12.0, 3.5
"""In mm: pieces that may have no room for the usual kerf and gap, and pieces that never have."""

_POINT_ALLOWANCE = math.radians(5)
"""How much sharper tabs may leave a piece's points than its bare sides may."""

_LETTER_WALL = 3.0
"""In mm: the most that the default wall is with separate letters, whose board may be one large piece."""

_LETTER_BOARD = (50.0, 90.0)
"""In mm: the default width for each letter, and the height, of a name board of one piece."""


@dataclass(frozen=True)
class Plan:
    recipe: Recipe  # with its seed filled in
    size: tuple[float, float]
    grid: tuple[int, int]  # where the tiling has no rows, only a measure of how pieces spread
    piece_count: int  # an estimate where the board is carved, unless it `counts_exactly`
    tiling: Tiling
    joints: JointSpec
    corner_radius: float
    jiggle: float
    cell: float  # the narrow side of a usual piece, in mm
    gap: float | None  # as it was stated
    outline: Figure | None = None

    @property
    def seed(self) -> int:
        return self.joints.seed

    @property
    def rules(self) -> Rules:
        return self.joints.rules

    @property
    def piece_width(self) -> float:
        """The width of a usual piece, in mm."""
        return self.joints.cell / self.tiling.tab_cell

    def attempts(self, needs: Collection[str] = ()) -> list[Plan]:
        """Return the plans to try in turn: this one, and for small pieces one with no kerf or gap but those stated.

        `needs` names those of "kerf" and "gap" that the files being written cannot do without. They have no say in
        the cut, only in whether the second plan is of any use.
        """
        stated = {"kerf": self.recipe.kerf, "gap": self.gap}
        if self.cell >= _SMALL_PIECE or None not in stated.values() or self.piece_count == 1:
            return [self]
        kerf, gap = (value or 0.0 for value in stated.values())
        rules = replace(self.rules, kerf=kerf, gap=max(kerf, gap, _GRIP_PER_CELL * self.cell), is_for_screens=True)
        is_of_use = all(stated[name] is not None for name in needs)
        for_screens = [replace(self, joints=replace(self.joints, rules=rules))] if is_of_use else []
        return for_screens if self.cell < _TINY_PIECE else [self, *for_screens]

    @property
    def figures(self) -> list[tuple[str, Placed]]:
        """The figures that the recipe names and then those that its seed picks, each with the name of its option.

        A picked figure that comes a second time is mirrored.
        """
        recipe = self.recipe
        if not recipe.whimsies:
            return recipe.figures
        from jigsaw.figures.library import pick_whimsies

        named = [placed.name.lower() for _, placed in recipe.figures]
        picked = pick_whimsies(recipe.whimsies, self.seed, recipe.theme, named)
        seen, figures = Counter(named), recipe.figures
        for name in picked:
            figures.append(("whimsy", Placed(name, mirrored=seen[name] % 2 == 1)))
            seen[name] += 1
        return figures

    @property
    def is_lattice(self) -> bool:
        """Whether rows can be built alone."""
        return self.tiling.lattice is not None and not (self.recipe.carves or self.recipe.plays_tricks)

    @property
    def counts_exactly(self) -> bool:
        """Whether the puzzle will have just `piece_count` pieces, whimsies included, whatever is carved from it."""
        is_shaped = self.outline or self.recipe.keep
        return self.tiling.exact or bool(self.recipe.pieces and is_shaped and self.tiling.sides.even)

    @property
    def needs_whole_board(self) -> str | None:
        """The option that rules out building in windows, if any."""
        if self.joints.fits == "unique":
            return "--fits unique"
        if self.recipe.inscribe:
            return "--inscribe"
        return None if self.is_lattice else "this cut"

    @property
    def tiling_params(self) -> TilingParams:
        return TilingParams(
            size=self.size,
            grid=self.grid,
            count=self.piece_count,
            seed=self.seed,
            jiggle=self.jiggle,
            joints=self.joints,
            corner_radius=self.corner_radius,
            exact=self.counts_exactly,
        )


def plan_for(recipe: Recipe, aspect: float | None = None, gap: float | None = None) -> Plan:
    """Return the plan for a picture of this width over height, with joints that lock across a `gap` in mm."""
    if recipe.seed is None:
        recipe = replace(recipe, seed=int.from_bytes(os.urandom(4)) % 1_000_000)
    outline, shape, fill = _outline(recipe)
    tiling = _tiling(recipe, outline)
    has_no_rows = tiling.lattice is None or bool((outline or recipe.keep) and recipe.pieces)
    if drawn := tiling.board:
        outline, size, count, mean = None, drawn.size, drawn.count, drawn.cell
        grid = nearest_grid(count, size[0] / size[1])
    else:
        grid, size = _grid_and_size(recipe, tiling, aspect, shape, fill)
        count = recipe.pieces if has_no_rows and recipe.pieces else max(round(fill * grid[0] * grid[1]), 1)
        mean = math.sqrt(fill * size[0] * size[1] / count)
        if count == 1 and not tiling.lattice:
            tiling = tiling_named("random")  # one piece has no pattern
    _check_figures(recipe, count)
    if count > MOST_PIECES:
        raise JigsawError(f"{count:,} pieces is past the limit of {MOST_PIECES:,}, such as 10000x10000", "grid")
    cell = min(math.sqrt(tiling.row_height) * mean, *size) if has_no_rows else min(size[0] / grid[0], size[1] / grid[1])
    if cell < SMALLEST_CELL:
        least = "x".join(str(math.ceil(side * SMALLEST_CELL / cell)) for side in size)
        raise JigsawError(f"pieces of {cell:.2g} mm are too small to draw: use --size {least} or more", "size", least)

    joints = joint_spec(recipe, tiling, count, tiling.tab_cell * tab_unit_for(mean, cell), tiling.tab_cell * cell, gap)
    if joints.fits == "identical":
        _check_identical(recipe, tiling, joints.connectors)
    jiggle = (0.0 if joints.fits == "identical" else _USUAL_JIGGLE) if recipe.jiggle is None else recipe.jiggle
    radius = _corner_radius(recipe.corner_radius, cell)
    plan = Plan(recipe, size, grid, count, tiling, joints, radius, jiggle, tiling.tab_cell * cell, gap, outline)
    if plan.needs_whole_board and count > MOST_IN_MEMORY:
        raise JigsawError(
            f"{plan.needs_whole_board} needs the whole board in memory, which holds {MOST_IN_MEMORY:,} pieces: "
            f"use fewer, or a plain ribbon or hex cut with --fits varied",
            "pieces" if recipe.pieces else "grid",
        )
    return plan


def joint_spec(
    recipe: Recipe, tiling: Tiling, count: int, tab_unit: float, cell: float, gap: float | None
) -> JointSpec:
    """Return how to join `count` pieces whose tabs are sized by `tab_unit` mm and whose narrow side is `cell` mm."""
    fits = ("unique" if count <= MOST_AUTO_UNIQUE else "varied") if recipe.fits == "auto" else recipe.fits
    fits = "unique" if recipe.assemblies and fits == "varied" else fits
    minds_fits = fits == "unique" or (fits == "varied" and count <= MOST_AUTO_UNIQUE)
    variation = 0.0 if fits == "identical" else 2 * recipe.variation
    wall = tiling.board.wall if tiling.board else math.ceil(cell * 100 - 1e-6) / 1000
    if any(is_letters(placed.figure) for _, placed in recipe.figures):
        wall = min(wall, _LETTER_WALL)
    kerf = USUAL_KERF if recipe.kerf is None else recipe.kerf
    grip = max(kerf, USUAL_GAP if gap is None else gap, _GRIP_PER_CELL * cell)
    wall = max(wall, round(_WALL_PER_GAP * (gap or 0) - (recipe.kerf or 0), 3))
    chosen = connectors(recipe.style)
    # A user's own tab may be pointed on purpose.
    is_built_in = all(map(is_built_in_style, chosen))
    return JointSpec(
        connectors=chosen,
        seed=recipe.seed or 0,
        cell=tab_unit,
        rules=Rules(wall if recipe.min_wall is None else recipe.min_wall, kerf, recipe.fit_tolerance, grip),
        fits=fits,
        requires_unique=recipe.fits == "unique" or bool(recipe.assemblies),
        variation=variation,
        wave=0.12 * variation if recipe.wave is None else recipe.wave,
        growth=recipe.growth,
        tab_size=recipe.tab_size,
        neck=recipe.neck,
        head=recipe.head,
        concavity=recipe.concavity,
        tab_offset=recipe.tab_offset,
        tab_reach=tiling.tab_reach,
        sharpest=tiling.sides.sharpest - _POINT_ALLOWANCE if is_built_in else 0.0,
        slots=(MANY_SLOTS if minds_fits else FEW_SLOTS) if variation or recipe.tab_offset else 1,
        boldness=bisect(_CROWDINGS, count * (recipe.fit_tolerance / tab_unit) ** 4) if minds_fits else 0,
        may_go_bare=not tiling.always_tabbed or recipe.carves or recipe.plays_tricks,
    )


def _tiling(recipe: Recipe, outline: Figure | None) -> Tiling:
    """The tiling that `recipe.cut` names, or else the one whose pieces are the regions that it holds."""
    if isinstance(recipe.cut, str) and recipe.cut.isalpha():
        if recipe.cut not in TILINGS:
            choices = f"{', '.join(TILINGS)}, or an SVG or DXF file"
            raise JigsawError(f"--cut: there is no {recipe.cut!r}: choose from {choices}", "cut")
        return tiling_named(recipe.cut)
    from jigsaw.cut.regions import drawn_tiling

    return drawn_tiling(recipe, outline)


def tab_unit_for(mean: float, narrow: float) -> float:
    """Tabs follow the side of a square of a piece's area, unless the piece is much narrower than that."""
    return min(mean, 1.12 * narrow)


def nearest_grid(pieces: int, aspect: float, strictness: float = 0.3) -> tuple[int, int]:
    """The grid of about this many pieces whose cells are nearest square on a board of this width to height.

    With more `strictness`, the count matters more than the shape of the cells.
    """

    def badness(grid: tuple[int, int]) -> float:
        miscount = abs(math.log(grid[0] * grid[1] / pieces))
        return round(abs(math.log(aspect * grid[1] / grid[0])) + strictness * miscount + 6 * miscount**2, 9)

    columns, rows = (
        range(max(int(ideal) - 3, 1), int(ideal) + 5)
        for ideal in (min(math.sqrt(pieces * ratio), pieces, LONGEST_SIDE - 4) for ratio in (aspect, 1 / aspect))
    )
    return min(((c, r) for c in reversed(columns) for r in rows), key=badness)


def _outline(recipe: Recipe) -> tuple[Figure | None, float | None, float]:
    """The figure, the width over height that it must keep, and the share of the board that it fills."""
    if recipe.outline is None:
        return None, None, 1.0
    from jigsaw.cut.carve.figures import figure_of, proportions

    figure = figure_of(recipe.outline, recipe.font, "outline")
    aspect, fill = proportions(figure)
    stretches = recipe.size and isinstance(recipe.outline, str) and recipe.outline.strip().lower() == "ellipse"
    return figure, None if stretches else aspect, fill


def _check_figures(recipe: Recipe, count: int) -> None:
    figures = len(recipe.whimsy) + recipe.whimsies + len(recipe.void)
    if figures > MOST_FIGURES:
        raise JigsawError(f"{figures:,} whimsies and voids is past the limit of {MOST_FIGURES:,}", "whimsy")
    if any(option == "void" and placed.pieces > 1 for option, placed in recipe.figures):
        raise JigsawError("a void has no pieces: leave out the fifth number after its @", "void")
    named = sum(
        placed.pieces for option, placed in recipe.figures if option == "whimsy" and not is_letters(placed.figure)
    )
    if (whimsies := named + recipe.whimsies) >= count:
        raise JigsawError(f"whimsies count as pieces: use --pieces {12 * whimsies} or more", "pieces", 12 * whimsies)


def _grid_and_size(
    recipe: Recipe, tiling: Tiling, aspect: float | None, shape: float | None, fill: float
) -> tuple[tuple[int, int], tuple[float, float]]:
    row = tiling.row_height
    aspect = shape or (recipe.size[0] / recipe.size[1] if recipe.size else aspect)
    if recipe.grid and recipe.pieces:
        raise JigsawError("--grid and --pieces both set the number of pieces: give one", "pieces")
    if recipe.pieces:
        grid = nearest_grid(round(recipe.pieces / fill), (aspect or _USUAL_ASPECT) * row)
    elif recipe.grid:
        grid = recipe.grid
    else:
        raise JigsawError("say how many pieces, such as --pieces 500 or --grid 38x27", "pieces")
    if tiling.lattice is None and recipe.pieces and min(grid) == 1:
        aspect = aspect or _USUAL_ASPECT
    if recipe.size and shape:
        width, height = min(recipe.size[0], recipe.size[1] * shape), min(recipe.size[1], recipe.size[0] / shape)
    elif recipe.size:
        width, height = recipe.size
    elif grid == (1, 1) and (words := [each.figure for _, each in recipe.figures if is_letters(each.figure)]):
        width = _LETTER_BOARD[0] * (len(words[0]) - len(LETTERS) + 0.5)
        height = width / aspect if shape and aspect else _LETTER_BOARD[1]
    elif aspect:
        cells = recipe.pieces / fill if recipe.pieces and shape else grid[0] * grid[1]
        width = recipe.cell * math.sqrt(cells * aspect)
        height = width / aspect
    else:
        width, height = grid[0] * recipe.cell / math.sqrt(row), grid[1] * recipe.cell * math.sqrt(row)
    if max(width, height) > LARGEST_MM:
        raise JigsawError(f"the puzzle would be over {LARGEST_MM:,.0f} mm long: give a smaller --size", "size")
    return grid, (round(width, 3), round(height, 3))


def _corner_radius(radius: float | str, cell: float) -> float:
    if isinstance(radius, str):
        return float(radius.removesuffix("%")) / 100 * cell
    if radius > cell / 2:
        most = math.floor(cell * 50) / 100
        raise JigsawError(
            f"--corner-radius {radius:g} is over half a piece: use {most:g} or less", "corner_radius", most
        )
    return radius


def _check_identical(recipe: Recipe, tiling: Tiling, chosen: tuple[Connector, ...]) -> None:
    for name in ("jiggle", "wave", "tab_offset"):
        if getattr(recipe, name):
            raise JigsawError(f"{flag(name)} makes joints differ: with --fits identical, use {flag(name)} 0", name, 0)
    if len(chosen) > 1:
        raise JigsawError("mixed styles make joints differ: with --fits identical, give one --style", "style")
    if not tiling.can_be_identical:
        raise JigsawError("this cut has no two joints alike: with --fits identical, use --cut ribbon", "cut", "ribbon")
