"""The options that decide the cut."""

from dataclasses import dataclass, replace
from typing import Any

from jigsaw.options.photo import PhotoOptions
from jigsaw.options.shapes import ShapeOptions
from jigsaw.options.table import option
from jigsaw.options.tricks import TrickOptions
from jigsaw.options.values import (
    choice,
    fraction,
    grid,
    length,
    length_or_share,
    name_or_object,
    size,
    whole,
)

MOST_PIECES = 100_000_000
LONGEST_SIDE = 20_000  # pieces
LARGEST_MM = 1_000_000.0


def _cut(value: Any) -> Any:
    """A tiling's name in lower case. A file or polygons stay as they were given."""
    value = name_or_object(value)
    return value.strip().lower() if isinstance(value, str) and value.strip().isalpha() else value


@dataclass(frozen=True)
class Recipe(TrickOptions, ShapeOptions, PhotoOptions):
    # fmt: off
    grid: tuple[int, int] | None = option(None, grid(LONGEST_SIDE), "CxR", "layout",
        "Columns and rows of pieces.")
    pieces: int | None = option(None, whole(1, MOST_PIECES), "N", "layout",
        "About this many pieces, with cells as near square as can be.")
    size: tuple[float, float] | None = option(None, size(1, LARGEST_MM), "WxH", "layout",
        "Width and height of the whole puzzle. By default it follows from --cell and the picture.")
    cell: float = option(20.0, length(1, 10_000), "MM", "layout",
        "Size of a piece when there is no --size.")
    seed: int | None = option(None, whole(0, 2**63 - 1), "N", "layout",
        "The same options and seed give the same bytes. By default one is drawn and printed.")
    cut: Any = option("ribbon", _cut, "NAME|FILE", "layout",
        "The pattern of the pieces: ribbon, hex, random, grown, rings, triangle, cairo, blocks, or the regions of an SVG, DXF, GeoJSON or TopoJSON.")
    growth: float = option(0.5, fraction(0, 1), "F", "layout",
        "For --cut grown: 0 is stubby coral, 1 a deep maze.")
    jiggle: float | None = option(None, fraction(0, 0.3), "F", "layout",
        "How far corners stray from the grid, as a fraction of a cell (default 0.07).")
    corner_radius: float | str = option(0.0, length_or_share(LARGEST_MM), "MM", "layout",
        "Round the puzzle's corners, by up to half a cell. 20% is a fifth of a cell.")

    style: tuple[Any, ...] = option((), name_or_object, "NAME|FILE", "connectors",
        "Connector style (see `jigsaw styles`), or an SVG file or path data with one open path. Repeat it to mix styles.")
    tab_size: float | None = option(None, fraction(0, 0.5), "F", "connectors",
        "Height of a tab, as a fraction of a cell. Neck and head follow it unless they are set.")
    neck: float | None = option(None, fraction(0.02, 0.5), "F", "connectors",
        "Width of a tab's neck, as a fraction of a cell.")
    head: float | None = option(None, fraction(0.04, 0.7), "F", "connectors",
        "Width of a tab's head, as a fraction of a cell.")
    concavity: float | None = option(None, fraction(0, 0.2), "F", "connectors",
        "How far the shoulders dip before the neck, as a fraction of a cell.")
    tab_offset: float | None = option(None, fraction(0, 0.25), "F", "connectors",
        "How far a tab strays from the middle of its side, as a fraction of it. By default it follows --variation.")
    wave: float | None = option(None, fraction(0, 0.5), "F", "connectors",
        "How much the shoulders wave, as a slope at the corners. By default it follows --variation.")
    variation: float = option(0.5, fraction(0, 1), "F", "connectors",
        "How much tabs differ from each other.")

    min_wall: float | None = option(None, length(0, 10_000), "MM", "guarantees",
        "No piece is thinner than this anywhere (default a tenth of a cell).")
    kerf: float | None = option(None, length(0, 100), "MM", "guarantees",
        "Width that the cutter removes. Walls and locks are proven with it gone (default 0.2).")
    fits: str = option("auto", choice("auto", "unique", "varied", "identical"), "auto|unique|varied|identical", "guarantees",
        "No false fits, plain randomness, or every joint the same. auto is unique up to 5,000 pieces if it can be.")
    fit_tolerance: float = option(0.3, length(0.01, 100), "MM", "guarantees",
        "Joints that differ by no more than this are a false fit.")
    # fmt: on

    def on_a_picture(self) -> "Recipe":
        """Return the recipe with the defaults of a board that has a picture, through which no letter is punched."""
        return replace(self, letter_holes=self.letter_holes or "scored")

    @property
    def carves(self) -> bool:
        """Whether anything is cut out of the tiling, or laid into it."""
        return self.outline is not None or bool(self.whimsy or self.whimsies or self.void or self.keep)
