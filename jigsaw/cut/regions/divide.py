"""Divide the large regions of a drawing into ordinary pieces."""

import heapq
import math
from dataclasses import dataclass, field, replace

import numpy as np
import shapely

from jigsaw.cut.carve.outline import outline_rims, sturdy_wall
from jigsaw.cut.carve.stages import Carver
from jigsaw.cut.tilings import random
from jigsaw.cut.tilings.tiling import TilingParams
from jigsaw.geometry.curves import Curves
from jigsaw.geometry.ragged import Floats, Ints
from jigsaw.inputs.mend_regions import Geometries

_ATTEMPTS = 4

_MOST_EXTRA = 0.25
"""Of a region's own share: the most pieces that it takes over from narrow regions."""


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


@dataclass(frozen=True, eq=False)
class Divider:
    """Divides regions, and does not work again on one that has not changed."""

    params: TilingParams
    _known: dict[tuple[str, int], Curves | None] = field(default_factory=dict)

    def cuts(self, regions: Geometries, total: int) -> list[Curves]:
        """Return the cuts of each region that is divided, for about `total` pieces in all."""
        counts = piece_counts(shapely.area(regions), total)
        found, left_over = [], 0
        # A region that is too narrow for its share of the pieces leaves the rest to the larger regions.
        for number in np.argsort(shapely.area(regions), kind="stable").tolist():
            region, wanted = regions[number], int(counts[number]) + min(left_over, int(counts[number] * _MOST_EXTRA))
            left_over += int(counts[number]) - 1
            for count in range(wanted, 1, -1):
                key = f"{region.area:.2f} {region.centroid.x:.2f} {region.centroid.y:.2f}", count
                if key not in self._known:
                    self._known[key] = _dividing_cuts(region, count, self.params)
                if curves := self._known[key]:
                    found.append(curves)
                    left_over -= count - 1
                    break
        return found


def _dividing_cuts(region: shapely.Polygon, count: int, params: TilingParams) -> Curves | None:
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
