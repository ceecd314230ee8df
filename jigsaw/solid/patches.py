"""Divide one piece into patches of color that a nozzle can print.

The borders between colors are traced from a blurred map, so they are smooth. They divide the top face into cells.
A cell that is too small takes its neighbor's color. Last, each color runs on outward, over the bevel and past the wall.
"""

from typing import Any

import numpy as np
import shapely
from contourpy import FillType, contour_generator
from numpy.typing import NDArray
from PIL import Image, ImageFilter
from shapely import Polygon
from shapely.geometry.base import BaseGeometry

from jigsaw.geometry.curves import RESOLUTION
from jigsaw.geometry.ragged import Bools, Floats, Ints
from jigsaw.geometry.vectors import unit
from jigsaw.solid.filaments import ColorMap

_SMALLEST_ISLAND = 1.5  # nozzles across; a slicer needs more than one width to lay a loop
_BLUR = 1.6  # pixels of the map, which are half a nozzle wide
_SURROUND = 8  # pixels around a piece, so that the blur does not depend on where the window ends
_FLATNESS = 0.1  # pixels
_TIE = 0.25  # of 255: no difference of whole numbers equals it, so no border passes through a pixel's center

# Patches end clear of the solid's own edges, since faces that coincide would leave slivers when it is split.
_INSIDE_TOP, _OUTSIDE_WALL = 0.03, 0.1  # mm


def patches(colors: ColorMap, top: Polygon, outline: Polygon, nozzle: float) -> dict[int, BaseGeometry]:
    """The area of each color that shows on a piece. Together they cover `outline` and a little more, just once."""
    inner, outer = top.buffer(-_INSIDE_TOP, join_style="mitre"), outline.buffer(_OUTSIDE_WALL, quad_segs=2)
    xs, ys, present, strengths = _window(colors, outer)
    borders = _borders(xs, ys, strengths, _FLATNESS * float(colors.pixel_size.min()))
    lines = [borders & inner, inner.boundary, outer.boundary, *_rays(borders & inner.boundary, outer)]
    cells = shapely.get_parts(shapely.polygonize([shapely.union_all(lines, grid_size=RESOLUTION)]))
    spokes = shapely.maximum_inscribed_circle(cells, nozzle / 20)
    centers = shapely.get_coordinates(spokes)[::2]
    kept = shapely.contains_xy(outer, centers)
    cells, centers, widths = cells[kept], centers[kept], 2 * shapely.length(spokes[kept])

    columns, rows = np.rint((centers - [xs[0], ys[0]]) / colors.pixel_size).astype(int).T
    color = present[strengths[:, rows, columns].argmax(axis=0)]
    on_top = shapely.contains_xy(inner, centers)
    settled = on_top & (widths >= max(_SMALLEST_ISLAND * nozzle, 2 * colors.pixel_size.max()))
    settled[np.argmax(widths * on_top)] = True
    contacts = _contacts(cells)
    _spread(color, settled, contacts, on_top)
    _spread(color, settled, contacts, ~on_top)
    return {number: shapely.union_all(cells[color == number]) for number in sorted(set(color.tolist()))}


def _window(colors: ColorMap, area: BaseGeometry) -> tuple[Floats, Floats, Ints, Floats]:
    """The pixel centers around an area, the colors found there, and a blurred mask for each of those."""
    low, high = np.floor(np.reshape(area.bounds, (2, 2)) / colors.pixel_size).astype(int)
    columns, rows = (np.arange(start - _SURROUND, stop + _SURROUND + 1) for start, stop in zip(low, high, strict=True))
    pixels = colors.pixels.take(rows, axis=0, mode="clip").take(columns, axis=1, mode="clip")
    present = np.flatnonzero(np.bincount(pixels.ravel()))
    masks = [
        Image.fromarray(pixels == number).convert("L").filter(ImageFilter.GaussianBlur(_BLUR)) for number in present
    ]
    across, down = colors.pixel_size
    return (columns + 0.5) * across, (rows + 0.5) * down, present, np.array(masks, dtype=float)


def _borders(xs: Floats, ys: Floats, strengths: Floats, flatness: float) -> BaseGeometry:
    """The lines on which the strongest color changes, each once.

    Each color is painted wherever it beats all earlier ones, so the last one painted at a place is the strongest.
    """
    lines, painted_later = [], shapely.union_all([])
    for number in range(len(strengths) - 1, 0, -1):
        lead = strengths[number] - strengths[:number].max(axis=0)
        filled: Any = contour_generator(xs, ys, lead, fill_type=FillType.OuterOffset).filled(_TIE, np.inf)
        rings = [np.split(points, offsets[1:-1]) for points, offsets in zip(*filled, strict=True)]
        area = shapely.MultiPolygon([Polygon(shell, holes) for shell, *holes in rings]).simplify(flatness)
        if not area.is_empty:
            lines.append(area.boundary - painted_later)
            painted_later = painted_later | area
    return shapely.union_all(lines)


def _rays(crossings: BaseGeometry, outer: BaseGeometry) -> NDArray[Any]:
    """From each point by the shortest way to the edge of `outer`, and just over it. Such lines never cross."""
    rays = shapely.shortest_line(shapely.points(shapely.get_coordinates(crossings)), outer.boundary)
    ends = shapely.get_coordinates(rays).reshape(-1, 2, 2)
    ends[:, 1] += 5 * RESOLUTION * unit(ends[:, 1] - ends[:, 0])
    return np.asarray(shapely.linestrings(ends))


def _contacts(cells: NDArray[Any]) -> Ints:
    """(2, n): each two cells that share a border, both ways round, from the longest border to the shortest."""
    pairs, rims = shapely.STRtree(cells).query(cells), shapely.boundary(cells)
    pairs = pairs[:, pairs[0] < pairs[1]]
    lengths = shapely.length(shapely.intersection(rims[pairs[0]], rims[pairs[1]]))
    longest_first = np.argsort(-lengths, kind="stable")[: np.count_nonzero(lengths)]
    return np.stack([pairs[:, longest_first], pairs[::-1, longest_first]], axis=2).reshape(2, -1)


def _spread(color: Ints, settled: Bools, contacts: Ints, allowed: Bools) -> None:
    """Give each allowed cell the color of the settled cell with which it shares most border, and settle it."""
    taker, giver = contacts
    while len(open_contacts := np.flatnonzero(allowed[taker] & ~settled[taker] & settled[giver])):
        cells, longest = np.unique(taker[open_contacts], return_index=True)
        color[cells], settled[cells] = color[giver[open_contacts[longest]]], True
