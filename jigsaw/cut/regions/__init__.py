"""The tiling whose pieces are the regions of a drawing, such as the countries of a map."""

from __future__ import annotations

import math
from functools import partial

import numpy as np
import shapely

from edgecheck.words import plural
from jigsaw.cut.layout import Layout
from jigsaw.cut.regions.borders import with_borders
from jigsaw.cut.regions.divide import Divider, piece_counts
from jigsaw.cut.regions.smooth import RADII, border_faults, smoothed_at
from jigsaw.cut.regions.sturdy import sturdy_regions
from jigsaw.cut.tilings.tiling import DrawnBoard, SideStyle, Tiling, TilingParams
from jigsaw.errors import JigsawError
from jigsaw.figures.figure import Figure
from jigsaw.inputs.areas import parts_of
from jigsaw.inputs.mend_regions import Geometries, merge_into_neighbors, merge_slivers, narrower_than
from jigsaw.inputs.regions import Region, read_regions
from jigsaw.options import Recipe
from jigsaw.verify.holding import runt_areas
from jigsaw.verify.rules import USUAL_KERF

_FEWEST_CELLS_ALONG = 8
"""Tabs are sized for pieces of at most this share of the board's longer side, so that they hide little of a border."""

MOST_WALL = 2.0
"""In mm: the most that the default wall is, since whatever is thinner in the drawing is lost."""

NARROWEST = 3.5
"""In walls: a region that is nowhere this wide has no room for a tab."""

_RUNT_MARGIN = 1.15


def drawn_tiling(recipe: Recipe, outline: Figure | None) -> Tiling:
    """Return the tiling of the regions that `recipe.cut` holds, cropped to `outline`. Raises JigsawError."""
    try:
        drawing = read_regions(recipe.cut, recipe.size)
    except JigsawError as error:
        raise JigsawError(f"--cut: {error}", "cut") from None
    regions, notes = np.array(drawing.polygons), list(drawing.notes)
    if outline:
        regions = _within(regions, outline, drawing.size)
    wanted = recipe.pieces or (math.prod(recipe.grid) if recipe.grid else 0)
    areas, counts = shapely.area(regions), piece_counts(shapely.area(regions), wanted)
    usual = math.sqrt(np.median(np.repeat(areas / counts, counts)) + areas.sum() / counts.sum()) / math.sqrt(2)
    cell = min(usual, max(drawing.size) / _FEWEST_CELLS_ALONG)
    wall = min(math.ceil(100 * cell) / 1000, MOST_WALL)
    kerf = USUAL_KERF if recipe.kerf is None else recipe.kerf
    width = max((wall if recipe.min_wall is None else recipe.min_wall) + kerf, cell / 30)

    drawn = len(regions)
    regions = merge_slivers(regions, NARROWEST * width).geometries
    counts = piece_counts(shapely.area(regions), wanted)
    areas = shapely.area(regions) / counts
    is_runt = runt_areas(np.repeat(areas, counts), _RUNT_MARGIN)[np.cumsum(counts) - 1]
    largest_runt = areas[is_runt].max(initial=0)
    regions = merge_into_neighbors(regions, lambda some: shapely.area(some) <= largest_runt).geometries
    # Named regions that get no piece are listed once the puzzle is made.
    if len(regions) < drawn and not drawing.names:
        notes.append(f"merged {plural(drawn - len(regions), 'region')} too small to be a piece into a neighbor")
    if (is_speck := narrower_than(regions, 1.5 * width)).all():
        larger = "x".join(str(math.ceil(side * 10 * width / cell)) for side in drawing.size)
        raise JigsawError(
            f"these regions are too small for walls of {width:.3g} mm: use --size {larger}", "size", larger
        )
    if is_speck.any() and not drawing.names:
        notes.append(f"left out {plural(int(is_speck.sum()), 'island')} under {1.5 * width:.2g} mm wide")
    regions, places = sturdy_regions(regions[~is_speck], width)
    if places:
        notes.append(f"moved the borders in {plural(places, 'place')} where a region was under {width:.2g} mm wide")

    bounds = shapely.total_bounds(regions)
    regions = shapely.transform(regions, lambda points: (points - bounds[:2]).round(3))
    size, counts = (bounds[2:] - bounds[:2]).round(3).tolist(), piece_counts(shapely.area(regions), wanted)
    mainland = max(parts_of(shapely.union_all(regions), 2), key=lambda part: part.area)
    sources = shapely.transform(np.array(drawing.drawn or drawing.polygons), lambda points: points - bounds[:2])
    named = tuple(map(Region, drawing.names, sources))
    sentences = tuple(f"{note[0].upper()}{note[1:]}." for note in notes)
    return Tiling(
        partial(_lay_regions, regions, int(counts.sum()), width),
        "the regions of a drawing",
        SideStyle(even=False),
        covers_outline=lambda _: True,
        board=DrawnBoard(
            (size[0], size[1]), int(counts.sum()), cell, wall, mainland, sentences, named or tuple(sources)
        ),
    )


def _within(regions: Geometries, outline: Figure, size: tuple[float, float]) -> Geometries:
    """The parts of the regions within the outline, which is as large as fits in the middle of the board."""
    low, high = np.reshape(outline.shape.bounds, (2, 2))
    scale = (size / (high - low)).min()
    shape = shapely.transform(outline.shape, lambda points: (points - (low + high) / 2) * scale + np.divide(size, 2))
    parts = parts_of(shapely.GeometryCollection(list(shapely.intersection(regions, shapely.make_valid(shape)))), 2)
    if not len(parts):
        raise JigsawError("no region of --cut lies within --outline: leave out --outline", "outline")
    return parts


def _lay_regions(regions: Geometries, count: int, wall: float, params: TilingParams) -> Layout:
    """Return about `count` pieces. Fitting curves to the borders can bring out nibs, which are then smoothed too."""
    divider = Divider(params)
    # Dividing is slow, so the borders are first made sound without it.
    for pieces in (0, count) if count > len(regions) else (0,):
        for radius in RADII:
            layout = with_borders(regions, divider.cuts(regions, pieces), params)
            base = layout.base
            faults = border_faults(base, layout.pinned | (base.sides.min(axis=1) < 0), wall)
            if not len(faults.places):
                break
            regions = smoothed_at(regions, faults, radius, wall)
    return layout
