"""From seeds to a web: their Voronoi cells, cut off at the rims."""

from dataclasses import replace
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

from jigsaw.cut.carve.rims import Rims
from jigsaw.cut.carve.web import Web
from jigsaw.geometry import ragged
from jigsaw.geometry.graphs import components
from jigsaw.geometry.polylines import distinct_points
from jigsaw.geometry.ragged import Floats, Ints
from jigsaw.geometry.vectors import cross


def cells(seeds: Floats, rims: Rims) -> NDArray[Any]:
    """Each seed's cell, as a polygon that may reach beyond the board."""
    frame = shapely.box(-rims.cell, -rims.cell, rims.size[0] + rims.cell, rims.size[1] + rims.cell)
    if len(seeds) == 1:
        return np.array([frame])
    return shapely.get_parts(shapely.voronoi_polygons(shapely.multipoints(seeds), extend_to=frame, ordered=True))


def weave(seeds: Floats, rims: Rims) -> Web:
    """Where a rim divides a cell, each part is a piece."""
    nodes, ends = _walls(seeds, rims)
    cut, share, landing = _crossings(nodes[ends], rims)
    stops = np.concatenate([ends[:, 0], len(nodes) + np.arange(len(cut)), ends[:, 1]])
    every = np.arange(len(ends))
    owner = np.concatenate([every, cut, every])
    order = np.lexsort((np.concatenate([0 * every - 1, share, 0 * every + 2]), owner))
    ends = np.stack([stops[order[:-1]], stops[order[1:]]], axis=1)[np.diff(owner[order]) == 0]
    place = np.concatenate([np.full(len(nodes), -1.0), landing])
    nodes = np.concatenate([nodes, rims.at(landing)])
    ends = ends[shapely.contains_xy(rims.material, *nodes[ends].mean(axis=1).T)]
    web = Web(rims, nodes, place, np.ones(len(nodes), dtype=bool), np.arange(len(nodes)), ends, 0 * ends)

    successor = web.fan(web.chords)[0] ^ 1
    successor[web.spokes[web.next_spoke]] = web.spokes ^ 1
    piece = components(ends.size, np.stack([np.arange(ends.size), successor], axis=1))
    sides = np.searchsorted(ragged.distinct(piece), piece).reshape(-1, 2)
    return replace(web, sides=sides).merged(np.empty(0, dtype=np.int64))


def _walls(seeds: Floats, rims: Rims) -> tuple[Floats, Ints]:
    points, cell = shapely.get_coordinates(cells(seeds, rims), return_index=True)
    first, node = distinct_points(np.rint(points * (1e7 / rims.cell)))
    pairs = np.sort(np.stack([node[:-1], node[1:]], axis=1)[np.diff(cell) == 0], axis=1)
    ends = np.stack(np.divmod(ragged.distinct(pairs[:, 0] * len(points) + pairs[:, 1]), len(points)), axis=1)
    return points[first], ends[ends[:, 0] != ends[:, 1]]


def _crossings(segments: Floats, rims: Rims) -> tuple[Ints, Floats, Floats]:
    """For each crossing of a segment and a rim: the segment, the share of the way along it, and the place."""
    steps = np.stack([rims.points, rims.points[rims.following]], axis=1)
    tree = shapely.STRtree(np.asarray(shapely.linestrings(steps)))
    cut, step = tree.query(np.asarray(shapely.linestrings(segments)))
    along, rim = segments[cut, 1] - segments[cut, 0], steps[step, 1] - steps[step, 0]
    offset = steps[step, 0] - segments[cut, 0]
    with np.errstate(divide="ignore", invalid="ignore"):
        share, part = cross(offset, rim) / cross(along, rim), cross(offset, along) / cross(along, rim)
    met = (share >= 0) & (share <= 1) & (part >= 0) & (part < 1)
    return cut[met], share[met], step[met] + np.minimum(part[met], 1 - 1e-6)
