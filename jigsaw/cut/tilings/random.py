"""No pattern at all: the Voronoi cells of evenly scattered points, eased into four- and five-sided pieces."""

from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

from jigsaw.cut.layout import Layout
from jigsaw.cut.tilings.polygons import from_polygons
from jigsaw.cut.tilings.tiling import SideStyle, Tiling, TilingParams
from jigsaw.geometry.chance import Dice
from jigsaw.geometry.ragged import Floats

# Multiples of these two numbers fill a square more evenly than any others do.
_STRIDES = np.array([0.7548776662466927, 0.5698402909980532])
_SPREADING_ROUNDS = 5


def lay_cells(params: TilingParams) -> Layout:
    shape = (params.shape or shapely.box(0, 0, *params.size)).simplify(params.cell / 30)
    shapely.prepare(shape)
    seeds = _scattered(shape, params)
    # Lloyd's method: each seed moves to the middle of its cell.
    for _ in range(_SPREADING_ROUNDS):
        cells = _cells(seeds, params)
        crossing = ~shapely.contains(shape, cells)
        cells[crossing] = [_largest_part(part) for part in shapely.intersection(cells[crossing], shape)]
        filled = shapely.area(cells) > 0
        seeds[filled] = shapely.get_coordinates(shapely.centroid(cells[filled]))
    return from_polygons(_cells(seeds, params), params.size)


def _scattered(shape: shapely.Geometry, params: TilingParams) -> Floats:
    """Even at large scales, so that no part of the board has larger pieces, and disorderly at small ones."""
    size = np.array(params.size)
    start = np.array([Dice(params.seed, 0).uniform(axis)[0] for axis in "xy"])
    # A long board is a square cut into strips, laid end to end.
    strips = max(round((size.max() / size.min()) ** 0.5), 1)
    long, short = np.argsort(size, kind="stable")[::-1]
    tries = int(1.2 * size.prod() / params.cell**2) + 20
    while True:
        dice = Dice(params.seed, np.arange(tries))
        square = (start + np.arange(tries)[:, None] * _STRIDES) % 1
        strip, square[:, short] = np.divmod(square[:, short] * strips, 1)
        square[:, long] = (square[:, long] + strip) / strips
        points = square * size + 0.5 * params.cell * np.stack([dice.signed("u"), dice.signed("v")], axis=1)
        points = size - np.abs(size - np.abs(points))
        points = points[shapely.contains_xy(shape, *points.T)]
        if len(points) >= params.count:
            return np.asarray(points[: params.count])
        tries *= 2


def _cells(seeds: Floats, params: TilingParams) -> NDArray[Any]:
    """Each seed's cell, as a polygon that may reach beyond the board."""
    frame = shapely.box(-params.cell, -params.cell, params.size[0] + params.cell, params.size[1] + params.cell)
    if len(seeds) == 1:
        return np.array([frame])
    return shapely.get_parts(shapely.voronoi_polygons(shapely.multipoints(seeds), extend_to=frame, ordered=True))


def _largest_part(geometry: shapely.Geometry) -> Any:
    return max(shapely.get_parts(geometry), key=lambda part: part.area, default=geometry)


TILING = Tiling(
    lay_cells,
    "no pattern at all",
    SideStyle(length=0.84, stretch=0.4, stub=0.62, swirl=4, loose=True),
    exact=True,
)
