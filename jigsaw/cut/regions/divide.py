"""Divide the large regions of a drawing into ordinary pieces."""

import heapq
import math
from dataclasses import replace

import numpy as np
import shapely

from jigsaw.cut.carve.outline import outline_rims, sturdy_wall
from jigsaw.cut.carve.stages import Carver
from jigsaw.cut.tilings import random
from jigsaw.cut.tilings.tiling import TilingParams
from jigsaw.geometry.curves import Curves
from jigsaw.geometry.ragged import Floats, Ints

_ATTEMPTS = 4


def piece_counts(areas: Floats, total: int) -> Ints:
    """How many pieces each region gets: at least one, and `total` in all, of sizes as near each other as can be."""
    counts = np.maximum((areas / areas.sum() * (total - len(areas))).astype(np.int64), 1)

    def claim(region: int) -> tuple[float, int]:
        return -areas[region] / math.sqrt(counts[region] * (counts[region] + 1)), region

    claims = sorted(map(claim, range(len(areas))))
    for _ in range(total - int(counts.sum())):
        region = claims[0][1]
        counts[region] += 1
        heapq.heapreplace(claims, claim(region))
    return np.asarray(counts)


def dividing_cuts(region: shapely.Polygon, count: int, params: TilingParams) -> Curves | None:
    """The cuts that make `count` pieces of the region, laid as on a random board of its shape. None if none fit."""
    low, high = np.reshape(region.bounds, (2, 2))
    shape = shapely.transform(region, lambda points: points - low)
    joints = replace(params.joints, cell=math.sqrt(region.area / count))
    rims = outline_rims(shape, 0, sturdy_wall(params.joints))
    own = replace(params, size=tuple((high - low).tolist()), shape=shape, count=count)
    for attempt in range(_ATTEMPTS):
        seed = params.seed + int(1000 * region.area) + attempt
        cells = random.lay_cells(replace(own, seed=seed))
        if layout := Carver(random.TILING.sides, replace(joints, seed=seed), attempt).crop(cells, rims, count):
            curves = layout.base.curves.take(layout.base.joints)
            return Curves(curves.cubics + low, curves.offsets)
    return None
