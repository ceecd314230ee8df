"""A recipe with everything worked out: grid, size, seed and limits. Making one is quick."""

from __future__ import annotations

import math
import os
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from jigsaw.cut.connector import Connector
from jigsaw.cut.styles import connectors
from jigsaw.errors import JigsawError
from jigsaw.options import Recipe
from jigsaw.options.recipe import LARGEST_MM, LONGEST_SIDE, MOST_PIECES
from jigsaw.options.shapes import MOST_FIGURES
from jigsaw.verify.report import Limits

if TYPE_CHECKING:
    from jigsaw.figures.figure import Figure

MOST_IN_MEMORY = 250_000
"""Pieces in a board that is held whole."""

MOST_AUTO_UNIQUE = 5_000
SMALLEST_CELL = 0.4

HEX_ROW = 0.8660254
_USUAL_ASPECT = 1.4
_GRIP_PER_CELL = 0.02


@dataclass(frozen=True)
class Plan:
    recipe: Recipe  # with its seed filled in
    seed: int
    size: tuple[float, float]
    grid: tuple[int, int]  # for a random cut, only a measure of how pieces spread
    piece_count: int  # an estimate where a lattice is carved, unless it `counts_exactly`
    tab_unit: float  # the "cell" that tab sizes are fractions of, mm
    corner_radius: float
    jiggle: float
    variation: float  # 1 at the default
    wave: float
    connectors: tuple[Connector, ...]
    limits: Limits
    grip: float  # every locking joint holds with this gap, mm
    fits: str  # never "auto"
    outline: Figure | None = None

    @property
    def locks(self) -> bool:
        """Whether the puzzle is to hold together."""
        return any(connector.locks for connector in self.connectors)

    @property
    def is_lattice(self) -> bool:
        """Whether rows can be built alone. Only on other boards may a side be left without a tab."""
        return not (self.recipe.cut == "random" or self.recipe.carves or self.recipe.plays_tricks)

    @property
    def counts_exactly(self) -> bool:
        """Whether the puzzle will have just `piece_count` pieces, whimsies included, whatever is carved from it."""
        return self.recipe.cut == "random" or bool(self.recipe.pieces and self.recipe.outline is not None)

    @property
    def needs_whole_board(self) -> str | None:
        """The option that rules out building in windows, if any."""
        if self.fits == "unique":
            return "--fits unique"
        return None if self.is_lattice else "this cut"


def plan_for(recipe: Recipe, aspect: float | None = None, gap: float = 0.0) -> Plan:
    """`aspect` is the picture's width over its height; joints will lock with `gap` mm between pieces."""
    if recipe.seed is None:
        recipe = replace(recipe, seed=int.from_bytes(os.urandom(4)) % 1_000_000)
    outline, shape, fill = _outline(recipe)
    grid, size = _grid_and_size(recipe, aspect, shape, fill)
    free = recipe.cut == "random" or bool(outline and recipe.pieces)
    count = recipe.pieces if free and recipe.pieces else max(round(fill * grid[0] * grid[1]), 1)
    _check_figures(recipe, count)
    if count > MOST_PIECES:
        raise JigsawError(f"{count:,} pieces is past the limit of {MOST_PIECES:,}, such as 10000x10000", "grid")
    mean = math.sqrt(fill * size[0] * size[1] / count)
    flatness = math.sqrt(HEX_ROW) if recipe.cut == "hex" else 1.0
    cell = min(flatness * mean, *size) if free else min(size[0] / grid[0], size[1] / grid[1])
    if cell < SMALLEST_CELL:
        least = "x".join(str(math.ceil(side * SMALLEST_CELL / cell)) for side in size)
        raise JigsawError(f"pieces of {cell:.2g} mm are too small to draw: use --size {least} or more", "size")

    identical = recipe.fits == "identical"
    chosen = connectors(recipe.style)
    if identical:
        _check_identical(recipe, chosen, size[0] / grid[0], size[1] / grid[1])
    variation = 0.0 if identical else 2 * recipe.variation
    wall = math.ceil(cell * 100 - 1e-6) / 1000 if recipe.min_wall is None else recipe.min_wall
    automatic = "unique" if count <= MOST_AUTO_UNIQUE else "varied"
    plan = Plan(
        recipe=recipe,
        seed=recipe.seed or 0,
        size=size,
        grid=grid,
        piece_count=count,
        tab_unit=tab_unit_for(mean, cell),
        corner_radius=_corner_radius(recipe.corner_radius, cell),
        jiggle=(0.0 if identical else 0.07) if recipe.jiggle is None else recipe.jiggle,
        variation=variation,
        wave=0.12 * variation if recipe.wave is None else recipe.wave,
        connectors=chosen,
        limits=Limits(wall, recipe.kerf, recipe.fit_tolerance),
        grip=max(recipe.kerf, gap, _GRIP_PER_CELL * cell),
        fits=automatic if recipe.fits == "auto" else recipe.fits,
        outline=outline,
    )
    if plan.needs_whole_board and count > MOST_IN_MEMORY:
        raise JigsawError(
            f"{plan.needs_whole_board} needs the whole board in memory, which holds {MOST_IN_MEMORY:,} pieces: "
            f"use fewer, or a plain ribbon or hex cut with --fits varied",
            "pieces" if recipe.pieces else "grid",
        )
    return plan


def tab_unit_for(mean: float, narrow: float) -> float:
    """Tabs follow the side of a square of a piece's area, unless the piece is much narrower than that."""
    return min(mean, 1.12 * narrow)


def nearest_grid(pieces: int, aspect: float) -> tuple[int, int]:
    """The grid of about this many pieces whose cells are nearest square on a board of this width to height."""

    def badness(grid: tuple[int, int]) -> float:
        miscount = abs(math.log(grid[0] * grid[1] / pieces))
        return round(abs(math.log(aspect * grid[1] / grid[0])) + 0.3 * miscount + 6 * miscount**2, 9)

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
    figures = len(recipe.whimsy) + len(recipe.void)
    if figures > MOST_FIGURES:
        raise JigsawError(f"{figures:,} whimsies and voids is past the limit of {MOST_FIGURES:,}", "whimsy")
    if len(recipe.whimsy) >= count:
        raise JigsawError(f"whimsies count as pieces: use --pieces {12 * len(recipe.whimsy)} or more", "pieces")


def _grid_and_size(
    recipe: Recipe, aspect: float | None, shape: float | None, fill: float
) -> tuple[tuple[int, int], tuple[float, float]]:
    row = HEX_ROW if recipe.cut == "hex" else 1.0
    aspect = shape or (recipe.size[0] / recipe.size[1] if recipe.size else aspect)
    if recipe.grid and recipe.pieces:
        raise JigsawError("--grid and --pieces both set the number of pieces: give one", "pieces")
    if recipe.pieces:
        grid = nearest_grid(round(recipe.pieces / fill), (aspect or _USUAL_ASPECT) * row)
    elif recipe.grid:
        grid = recipe.grid
    else:
        raise JigsawError("say how many pieces, such as --pieces 500 or --grid 38x27", "pieces")
    if recipe.cut == "random" and recipe.pieces and min(grid) == 1:
        aspect = aspect or _USUAL_ASPECT
    if recipe.size and shape:
        width, height = min(recipe.size[0], recipe.size[1] * shape), min(recipe.size[1], recipe.size[0] / shape)
    elif recipe.size:
        width, height = recipe.size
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
        raise JigsawError(f"--corner-radius {radius:g} is over half a piece: use {most:g} or less", "corner_radius")
    return radius


def _check_identical(recipe: Recipe, chosen: tuple[Connector, ...], width: float, height: float) -> None:
    for name in ("jiggle", "wave", "tab_offset"):
        if getattr(recipe, name):
            flag = name.replace("_", "-")
            raise JigsawError(f"--{flag} makes joints differ: with --fits identical, use --{flag} 0", name)
    if len(chosen) > 1:
        raise JigsawError("mixed styles make joints differ: with --fits identical, give one --style", "style")
    if recipe.cut == "random":
        raise JigsawError("a random cut has no two joints alike: with --fits identical, use --cut ribbon", "cut")
