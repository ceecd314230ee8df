"""Where pieces begin: one seed each, scattered or on a lattice, and spread evenly around what is carved out."""

from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

from jigsaw.cut.carve.rims import Rims
from jigsaw.cut.carve.weave import cells
from jigsaw.geometry.chance import Dice
from jigsaw.geometry.ragged import Bools, Floats

# Multiples of these two numbers fill a square more evenly than any others do.
_STRIDES = np.array([0.7548776662466927, 0.5698402909980532])
_SPREADING_ROUNDS = 4


def scattered(rims: Rims, count: int, seed: int, attempt: int) -> Floats:
    """Even at large scales, so that no part of the board has larger pieces, and disorderly at small ones."""
    side = max(rims.size)
    start = np.array([Dice(seed, 0, attempt).uniform(axis)[0] for axis in "xy"])
    # A long board is a square cut into strips, laid end to end.
    strips = max(round((side / min(rims.size)) ** 0.5), 1)
    long, short = np.argsort(rims.size, kind="stable")[::-1]
    tries = int(1.2 * count * rims.size[0] * rims.size[1] / rims.areas.sum()) + 20
    while True:
        dice = Dice(seed, np.arange(tries), attempt)
        square = (start + np.arange(tries)[:, None] * _STRIDES) % 1
        strip, square[:, short] = np.divmod(square[:, short] * strips, 1)
        square[:, long] = (square[:, long] + strip) / strips
        points = square * rims.size + 0.5 * rims.cell * np.stack([dice.signed("u"), dice.signed("v")], axis=1)
        points = rims.size - np.abs(rims.size - np.abs(points))
        points = points[shapely.contains_xy(rims.material, *points.T)]
        if len(points) >= count:
            return _spread(points[:count], np.ones(count, dtype=bool), rims)
        tries *= 2


def on_lattice(rims: Rims, count: int, points: Floats, carved: shapely.Geometry) -> Floats:
    """The `count` lattice points with the most material around them. Those near the `carved` lines give way."""
    parts = _Cutter(rims).clipped(cells(points, rims))
    near = np.asarray(shapely.dwithin(carved, shapely.points(points), 0.8 * rims.cell))
    whole = ~near & shapely.contains_xy(rims.material, *points.T)
    area = np.where(whole, np.inf, shapely.area(parts))
    kept = np.sort(np.argsort(-area, kind="stable")[: min(count, np.count_nonzero(area))])
    return _spread(points[kept], near[kept], rims)


def _spread(seeds: Floats, loose: Bools, rims: Rims) -> Floats:
    """Lloyd's method: each loose seed moves to the middle of its cell."""
    seeds, cutter = seeds.copy(), _Cutter(rims)
    for _ in range(_SPREADING_ROUNDS):
        parts = cutter.clipped(cells(seeds, rims)[loose])
        filled = ~shapely.is_empty(parts)
        seeds[np.flatnonzero(loose)[filled]] = shapely.get_coordinates(shapely.centroid(parts[filled]))
    return seeds


class _Cutter:
    def __init__(self, rims: Rims) -> None:
        rough = shapely.make_valid(shapely.simplify(rims.polygons, rims.cell / 30), method="structure")
        self.outline, self.holes = rough[0], shapely.STRtree(rough[1:])
        shapely.prepare(self.outline)

    def clipped(self, polygons: NDArray[Any]) -> NDArray[Any]:
        """The largest part of each polygon that lies in the material."""
        polygons = polygons.copy()
        out = ~shapely.contains(self.outline, polygons)
        polygons[out] = shapely.intersection(polygons[out], self.outline)
        for index, hole in self.holes.query(polygons, "intersects").T.tolist():
            polygons[index] = polygons[index].difference(self.holes.geometries[hole])
        for index in np.flatnonzero(shapely.get_num_geometries(polygons) > 1).tolist():
            polygons[index] = max(polygons[index].geoms, key=lambda part: part.area)
        return polygons
