"""Make rough polygons share their borders exactly. Lengths are mm, and all results lie on the grid of RESOLUTION."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely.ops import substring

from jigsaw.geometry.curves import RESOLUTION
from jigsaw.geometry.ragged import Bools, Ints
from jigsaw.inputs.areas import parts_of

Geometries: TypeAlias = NDArray[Any]

_TOUCHING = 3 * RESOLUTION
# In widths of the widest gap that is closed.
_SHORTEST_GAP = 3  # a shorter one that is open to the outside is a bay where two regions meet
_WIDEST_JUNCTION = 2  # where gaps meet, the space is wider than any of them
_SAMPLING = 1 / 6  # between the points from which the middle of a gap is found
_SMOOTHING = 1 / 9  # takes out the zigzag that this sampling leaves


class Mended(NamedTuple):
    geometries: Geometries
    flaws: int  # how many were mended


def narrower_than(polygons: Geometries, width: float) -> Bools:
    """Whether no disc of this diameter fits in each polygon."""
    # The widest place is at least as wide as twice the area over the perimeter, which settles most polygons.
    narrow = 2 * shapely.area(polygons) < width * shapely.length(polygons)
    narrow[narrow.copy()] = shapely.is_empty(shapely.buffer(polygons[narrow], -width / 2))
    return np.asarray(narrow)


def faces_between(lines: Geometries) -> Geometries:
    """Return the polygons that the lines enclose, which form a valid coverage."""
    return np.asarray(shapely.get_parts(shapely.polygonize(_noded(lines))))


def containing(areas: Geometries, faces: Geometries) -> Ints:
    """Return, for each face, the last of `areas` that holds it, or -1. No face may cross the edge of an area."""
    area, face = shapely.STRtree(shapely.point_on_surface(faces)).query(areas, predicate="intersects")
    owner = np.full(len(faces), -1)
    np.maximum.at(owner, face, area)
    return owner


def dissolved(faces: Geometries, owner: Ints) -> Geometries:
    """Join the faces of each owner into polygons, in the order of the owners. Faces of owner -1 are dropped."""
    order = np.argsort(owner, kind="stable")[np.count_nonzero(owner < 0) :]
    joined = [shapely.union_all(own) for own in np.split(faces[order], np.flatnonzero(np.diff(owner[order])) + 1)]
    return parts_of(shapely.GeometryCollection(joined), 2)


def extend_loose_ends(lines: Geometries, reach: float) -> Geometries:
    """Return the lines, and a link from each loose end to the nearest line within `reach`."""
    chains = shapely.get_parts(shapely.line_merge(shapely.multilinestrings(_noded(lines))))
    ends = np.stack([shapely.get_point(chains, 0), shapely.get_point(chains, -1)], axis=1)
    _, vertex, degrees = np.unique(shapely.get_coordinates(ends), axis=0, return_inverse=True, return_counts=True)
    is_loose = (degrees[vertex] == 1).reshape(-1, 2)
    tree, links = shapely.STRtree(chains), []
    for number, side in np.argwhere(is_loose).tolist():
        chain, end = chains[number], ends[number, side]
        if chain.length <= reach and not is_loose[number].all():  # it has overshot a junction
            continue
        targets = [chains[other] for other in tree.query(end, "dwithin", reach) if other != number]
        # A line may close on itself, but an end is always near the last stretch of its own line.
        if (rest := chain.length - 3 * reach) > 0:
            targets.append(substring(chain, 0, rest) if side else substring(chain, 3 * reach, chain.length))
        link = shapely.shortest_line(end, shapely.GeometryCollection(targets))
        if link is not None and 0 < link.length <= reach:
            start, stop = shapely.get_coordinates(link)
            # It goes a little past the line, so that rounding cannot leave it short.
            links.append(shapely.LineString([start, stop + (stop - start) * _TOUCHING / link.length]))
    return np.array([*chains, *links], dtype=object)


def close_gaps(regions: Geometries, unclaimed: Geometries, width: float) -> Mended:
    """Share out the gaps under `width` between regions, and the `unclaimed` faces, along their middle lines."""
    gaps = _find_gaps(regions, unclaimed, width)
    if not len(gaps):
        return Mended(regions, 0)
    gap_area = shapely.MultiPolygon(list(gaps))
    surroundings = gap_area.buffer(width * _SAMPLING, quad_segs=2)
    territories, owners = _nearest_region(regions, surroundings, width * _SAMPLING)
    middles = shapely.intersection(shapely.boundary(territories), gap_area.buffer(_TOUCHING, quad_segs=1))
    faces = faces_between(np.concatenate([shapely.boundary(regions), shapely.boundary(gaps), middles]))
    owner = containing(regions, faces)
    in_gap = np.flatnonzero((owner < 0) & (containing(shapely.buffer(gaps, _TOUCHING, quad_segs=1), faces) >= 0))
    owner[in_gap] = np.append(owners, -1)[containing(territories, faces[in_gap])]
    smooth = shapely.coverage_simplify(dissolved(faces, owner), width * _SMOOTHING, simplify_boundary=False)
    return Mended(np.asarray(smooth), len(gaps))


def _find_gaps(regions: Geometries, unclaimed: Geometries, width: float) -> Geometries:
    covered = shapely.union_all(regions)
    # Shrinking by a little more than was grown keeps the rounding of the buffers from lining the coast with gaps.
    closed = shapely.union_all([covered.buffer(width / 2).buffer(-0.52 * width), covered, *unclaimed])
    rings = [ring for part in parts_of(closed, 2) for ring in part.interiors]
    holes = np.array([shapely.Polygon(ring) for ring in rings], dtype=object)
    closed = shapely.union_all([closed, *holes[narrower_than(holes, _WIDEST_JUNCTION * width)]])
    gaps = parts_of(closed.difference(covered), 2)
    gap, _ = shapely.STRtree(regions).query(gaps, "dwithin", _TOUCHING)
    neighbors = np.bincount(gap, minlength=len(gaps))
    is_enclosed = ~shapely.dwithin(closed.boundary, gaps, _TOUCHING)
    is_long = shapely.length(gaps) > 2 * _SHORTEST_GAP * width
    is_drawn = np.zeros(len(gaps), dtype=bool)
    is_drawn[shapely.STRtree(gaps).query(shapely.point_on_surface(unclaimed), "intersects")[1]] = True
    return np.asarray(gaps[((neighbors > 1) & is_long) | ((neighbors > 0) & (is_enclosed | is_drawn))])


def _nearest_region(regions: Geometries, area: shapely.Geometry, spacing: float) -> tuple[Geometries, Ints]:
    """Divide `area` and its surroundings by which region is nearest. Returns the parts, and the region of each."""
    points, region = shapely.get_coordinates(shapely.segmentize(shapely.boundary(regions), spacing), return_index=True)
    shapely.prepare(area)
    inside = shapely.contains_xy(area, *points.T)
    points, first = np.unique(points[inside].round(3), axis=0, return_index=True)
    region = region[inside][first]
    cells = shapely.get_parts(shapely.voronoi_polygons(shapely.multipoints(points), extend_to=area, ordered=True))
    owners = np.unique(region)
    return np.array([_union_of_cells(cells[region == owner]) for owner in owners], dtype=object), owners


def _union_of_cells(cells: Geometries) -> shapely.Geometry:
    # Points on one circle, as along two parallel lines, give cells with edges of almost no length.
    return shapely.union_all(shapely.make_valid(cells, method="structure"), grid_size=RESOLUTION / 100)


def merge_slivers(regions: Geometries, width: float) -> Mended:
    """Join each region that is narrower than `width` to a neighbor."""
    return merge_into_neighbors(regions, lambda some: narrower_than(some, width))


def merge_into_neighbors(regions: Geometries, is_too_small: Callable[[Geometries], Bools]) -> Mended:
    """Join each region that is too small to the neighbor that it shares the longest border with."""
    merged = regions.copy()
    owner, tree = np.arange(len(regions)), shapely.STRtree(regions)
    small = np.flatnonzero(is_too_small(regions))
    for sliver in small[np.argsort(shapely.area(regions[small]), kind="stable")].tolist():
        if not is_too_small(merged[[sliver]])[0]:  # it has grown by taking in smaller ones
            continue
        others = np.setdiff1d(owner[tree.query(merged[sliver])], [sliver])
        shared = shapely.length(shapely.intersection(merged[sliver].boundary, shapely.boundary(merged[others])))
        if shared.max(initial=0) > 0:
            host = others[shared.argmax()]
            merged[host] = merged[host].union(merged[sliver])
            owner[owner == sliver] = host
    kept = owner == np.arange(len(regions))
    return Mended(merged[kept], int(np.count_nonzero(~kept)))


def _noded(lines: Geometries) -> Geometries:
    return parts_of(shapely.union_all(lines, grid_size=RESOLUTION), 1)
