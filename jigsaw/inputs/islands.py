"""The islands of a map: those that would shrink it, and those too small to be pieces."""

import numpy as np
import shapely
from shapely import affinity

from edgecheck.words import plural
from jigsaw.geometry.ragged import Bools, Floats
from jigsaw.inputs.areas import parts_of
from jigsaw.inputs.geojson import Map
from jigsaw.inputs.mend_regions import Geometries, narrower_than

_REACH = 4.0  # an island may lie this many times its own size beyond the rest
_SEA = 0.02  # of the map's longer side: what is left between an island that was moved and the land
_SPOTS = 40  # across the map, at which such an island is tried
_STRAIT = 3.0  # mm: wider than a usual wall, so that cutting leaves it open
_LONGEST_STRAIT = 0.15  # of the smaller coast: lands that are close for longer share a loosely drawn border
_GRAZE = 0.01  # mm, so that no hairline of the old shore is left
_DETAIL = 1 / 4000  # of the map's longer side: finer turns of a coast are smoothed away


def without_specks(whole: Map, size: tuple[float, float], narrowest: float) -> Map:
    """Return the map in mm, as large as fits `size`. Each region keeps its largest part, if that finds room."""
    parts, owner = shapely.get_parts(whole.areas, return_index=True)
    order = np.argsort(-shapely.area(parts), kind="stable")
    parts, owner = parts[order], owner[order]
    is_main = np.zeros(len(parts), dtype=bool)
    is_main[np.unique(owner, return_index=True)[1]] = True
    one, other = shapely.STRtree(parts).query(parts, "intersects")
    is_island = ~np.isin(np.arange(len(parts)), one[one != other])

    has_borders = is_main & ~is_island
    least = narrowest / _scale(parts[_near_the_rest(parts, has_borders)], size)
    is_speck = is_island & ~is_main & narrower_than(parts, least)
    if is_speck.any():
        whole.notes.append(f"left out {plural(int(is_speck.sum()), 'island')} under {narrowest:g} mm wide")
    parts, owner, is_main, has_borders = parts[~is_speck], owner[~is_speck], is_main[~is_speck], has_borders[~is_speck]

    is_kept, moved = _near_the_rest(parts, has_borders), []
    for part in np.flatnonzero(is_main & ~is_kept).tolist():
        if inset := _moved_in(parts[part], parts[is_kept]):
            parts[part], is_kept[part] = inset, True
            moved.append(whole.names[owner[part]] or "an island")
    if moved:
        whole.notes.append(f"moved {listed(moved)} in, beside the rest")
    if far := np.count_nonzero(~is_kept):
        whole.notes.append(f"left out {plural(int(far), 'far-flung island')}")
    if lost := [whole.names[each] for each in np.setdiff1d(owner, owner[is_kept]) if whole.names[each]]:
        whole.notes[-1] += f", and with them {listed(lost)}"
    parts, owner = parts[is_kept], owner[is_kept]

    origin, scale = shapely.total_bounds(parts)[:2], _scale(parts, size)
    parts = shapely.transform(parts, lambda points: (points - origin) * scale)
    parts = shapely.coverage_simplify(parts, _DETAIL * max(size))
    parts = _with_open_straits(parts)
    present = np.unique(owner).tolist()
    areas = np.array(
        [
            shapely.MultiPolygon(list(parts_of(shapely.GeometryCollection(list(parts[owner == each])), 2)))
            for each in present
        ]
    )
    return Map([whole.names[each] for each in present], areas, whole.notes)


def listed(names: list[str], most: int = 6) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def _with_open_straits(parts: Geometries) -> Geometries:
    """Return the parts with their narrow straits widened. Closed, a strait would be a joint too short to hold."""
    lands = parts_of(shapely.union_all(shapely.make_valid(parts)), 2)
    lands, straits = lands[np.argsort(shapely.area(lands), kind="stable")], []
    smaller, larger = shapely.STRtree(lands).query(lands, "dwithin", _STRAIT)
    for one, other in zip(lands[smaller[smaller < larger]], lands[larger[smaller < larger]], strict=True):
        facing = other & one.buffer(_STRAIT, quad_segs=4)
        if (one.boundary & facing.buffer(_STRAIT, quad_segs=4)).length < _LONGEST_STRAIT * one.length:
            straits.append(facing)
    sea = shapely.union_all(straits)
    is_shore = shapely.intersects(parts, sea)
    # Only the larger land gives way. A part that would go altogether stays.
    trimmed = [shapely.make_valid(part) - sea.buffer(_GRAZE) or part for part in parts[is_shore]]
    parts = parts.copy()
    parts[is_shore] = trimmed
    return parts


def _scale(parts: Geometries, size: tuple[float, float]) -> float:
    return float((size / np.ptp(shapely.total_bounds(parts).reshape(2, 2), axis=0)).min())


def _near_the_rest(parts: Geometries, has_borders: Bools) -> Bools:
    """Return which parts, from the largest down, are worth the room that they add to the map."""
    boxes, sizes = shapely.bounds(parts), np.sqrt(shapely.area(parts))

    def joined(is_kept: Bools, reach: Floats) -> Bools:
        box = shapely.total_bounds(parts[is_kept])
        return np.asarray(is_kept | (np.maximum(box[:2] - boxes[:, 2:], boxes[:, :2] - box[2:]).max(axis=1) <= reach))

    # The land that has borders, and the larger half of all, is the map. An island that joins it may carry others.
    is_kept = has_borders | (np.cumsum(sizes**2) - sizes**2 < np.sum(sizes**2) / 2)
    while (more := joined(is_kept, _REACH * sizes)).sum() > is_kept.sum():
        is_kept = more
    return np.asarray(is_kept)


def _moved_in(island: shapely.Polygon, land: Geometries) -> shapely.Polygon | None:
    """Return the island at the nearest open sea within the bounds of the land, as an atlas insets it."""
    (low, high), own = shapely.total_bounds(land).reshape(2, 2), np.reshape(island.bounds, (2, 2))
    if (own[1] - own[0] > high - low).any():
        return None
    shifts = np.stack(np.meshgrid(*np.linspace(low - own[0], high - own[1], _SPOTS).T), axis=-1).reshape(-1, 2)
    shifts = shifts[np.argsort(np.hypot(*shifts.T), kind="stable")]
    sea = _SEA * (high - low).max()
    rooms = shapely.box(*(own[0] + shifts - sea).T, *(own[1] + shifts + sea).T)
    free = np.setdiff1d(np.arange(len(rooms)), shapely.STRtree(rooms).query(land, "intersects")[1])
    return affinity.translate(island, *shifts[free[0]]) if len(free) else None
