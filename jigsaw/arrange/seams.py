"""Split a tray that is larger than the sheet into parts that are held together by dovetails."""

import itertools
import math

import numpy as np
import shapely
from shapely import LineString, Polygon
from shapely.geometry.base import BaseGeometry

from jigsaw.arrange.placing import HEADINGS, fits
from jigsaw.geometry.ragged import Floats
from jigsaw.geometry.vectors import length, perpendicular, turned, unit

SMALLEST_ROOM = 50.0
"""On a sheet with a side under this many mm, the parts would be little more than their dovetails."""

_DOVETAIL = np.array([(-0.3, 0.0), (-0.5, 0.8), (0.5, 0.8), (0.3, 0.0)])
"""Along a seam and out from it, as shares of the width of its head."""

_WIDEST_HEAD = 12.0  # mm
_HEAD_SHARE = 0.5  # of a seam's length, which leaves a quarter of it on either side
_DOVETAIL_PITCH = 90.0  # mm along a seam for each dovetail
_OVERSHOOT = 0.5  # mm past the material, so that a seam parts it for certain
_LEAST_GAP = 0.002  # mm; two steps of the files' grid
_STATIONS = 400  # places around a frame at which a seam is considered
_SQUARE_SEAM = 1.05  # a seam that is longer than this many times the usual runs aslant, as at a corner
_ARC_DEPTH = 0.3  # of the room's short side; shallow arcs of a frame pack side by side
_WORTH_TURNING = 0.8  # of a part's upright box, which its turned box must be under
_GRID_SHIFTS = (0.0, 0.1, -0.1, 0.2, -0.2)
"""Shares of a tile by which the grid is moved, until it cuts no scrap off a shaped plate."""


def split(area: Polygon, room: Floats, gap: float) -> list[Polygon]:
    """Parts, `gap` apart, that fit the room once `lying_flat`. If there are none, the area comes back whole."""
    if min(room) < SMALLEST_ROOM:
        return [area]
    if area.interiors:
        parts = _parted(area, _seams_across_frame(area, room), gap)
        if _all_fit(parts, room):
            return parts
    return _tiles(area, room, gap)


def lying_flat(part: Polygon) -> Floats:
    """The heading that turns a part so that its box is smallest, or no turn if that gains little."""
    box = shapely.get_coordinates(shapely.oriented_envelope(part))
    sides = np.diff(box[:3], axis=0)
    if length(sides).prod() > _WORTH_TURNING * part.envelope.area:
        return np.asarray(HEADINGS[0])
    return np.asarray(unit(sides[length(sides).argmax()]) * np.array([1, -1]))


def _flat_size(shape: BaseGeometry) -> Floats:
    """The sides of the smallest box around a shape, however that box is turned."""
    corners = shapely.get_coordinates(shapely.oriented_envelope(shape))
    return length(np.diff(corners[:3], axis=0)) if len(corners) > 2 else np.array([shape.length, 0])


def _seams_across_frame(frame: Polygon, room: Floats) -> list[LineString]:
    """Walk around the frame, and part it square to its rim wherever the arc behind is as long as fits."""
    stations = shapely.line_interpolate_point(frame.exterior, np.arange(_STATIONS) / _STATIONS, normalized=True)
    spokes = shapely.shortest_line(stations, shapely.MultiLineString(list(frame.interiors)))
    widths, ends = shapely.length(spokes), shapely.get_coordinates(spokes).reshape(-1, 2, 2)
    seams = [_seam(*pair) for pair in ends]
    # A seam's dovetail must lie well inside the frame, which it does not beside a corner of the opening.
    heads = [LineString(seam.coords[1:-1]) for seam in seams]
    usable = (widths <= _SQUARE_SEAM * np.median(widths)) & shapely.contains(frame.buffer(-widths.min() / 6), heads)
    if not usable.any():
        return []
    first = int(usable.argmax())
    order = np.append(np.roll(np.arange(_STATIONS), -first), first)
    limit = np.array([max(room), min(max(_ARC_DEPTH * min(room), 4 * widths.min()), min(room))]) - 2 * _WIDEST_HEAD
    limit = np.maximum(limit, 1.5 * widths.min())
    chosen = [0]
    while chosen[-1] < _STATIONS:
        start = chosen[-1]
        later = [stop for stop in range(start + 1, _STATIONS + 1) if usable[order[stop]]]
        arcs = ((stop, shapely.MultiPoint(ends[order[start : stop + 1]].reshape(-1, 2))) for stop in later)
        within = [stop for stop, _ in itertools.takewhile(lambda arc: fits(_flat_size(arc[1]), limit), arcs)]
        # The last arc is left long enough for a dovetail at each end.
        roomy = [
            stop for stop in within if not 0 < (_STATIONS - stop) * frame.exterior.length / _STATIONS < 3 * widths.min()
        ]
        chosen.append(max(roomy or within or later[:1]))
    return [seams[order[station]] for station in chosen[:-1]]


def _tiles(plate: Polygon, room: Floats, gap: float) -> list[Polygon]:
    """The fewest tiles of a grid that fit the room with their dovetails."""
    low, high = np.reshape(plate.bounds, (2, 2))
    reach = _DOVETAIL[:, 1].max() * _WIDEST_HEAD
    fewest = [np.where(high - low <= way, 1, np.ceil((high - low) / (way - reach))) for way in (room, room[::-1])]
    grids = sorted((counts + more for counts in fewest for more in np.ndindex(2, 2)), key=math.prod)
    fallback = [plate]
    for counts, shift in itertools.product(grids, _GRID_SHIFTS):
        xs, ys = (
            [start - 1, *(start + (stop - start) * (np.arange(1, count) + shift) / count), stop + 1]
            for start, stop, count in zip(low, high, counts, strict=True)
        )
        lines = [[(x, top), (x, bottom)] for x in xs[1:-1] for top, bottom in itertools.pairwise(ys)]
        lines += [[(right, y), (left, y)] for y in ys[1:-1] for left, right in itertools.pairwise(xs)]
        spans = shapely.get_parts(shapely.intersection(shapely.linestrings(lines), plate))
        spans = spans[shapely.length(spans) > 0]
        parts = _parted(
            plate, [_seam(np.array(span.coords[-1]), np.array(span.coords[0]), plate) for span in spans], gap
        )
        if _all_fit(parts, room):
            if min(part.area for part in parts) > (2 * _WIDEST_HEAD) ** 2:
                return parts
            fallback = parts if len(fallback) == 1 else fallback
    return fallback


def _seam(start: Floats, stop: Floats, within: Polygon | None = None) -> LineString:
    """A straight line with dovetails on one side. Those that would come near the edge of `within` are left out."""
    span, along = math.dist(start, stop), unit(stop - start)
    head, count = min(_HEAD_SHARE * span, _WIDEST_HEAD), max(round(span / _DOVETAIL_PITCH), 1)
    shape = head * _DOVETAIL @ np.array([along, perpendicular(along)])
    dovetails = [start + (number + 0.5) / count * (stop - start) + shape for number in range(count)]
    kept = [points for points in dovetails if within is None or within.contains(LineString(points).buffer(head / 6))]
    return LineString(np.vstack([start - _OVERSHOOT * along, *kept, stop + _OVERSHOOT * along]))


def _parted(area: Polygon, seams: list[LineString], gap: float) -> list[Polygon]:
    slots = shapely.buffer(seams, max(gap, _LEAST_GAP) / 2, cap_style="flat", join_style="mitre")
    return list(shapely.get_parts(area.difference(shapely.union_all(slots))))


def _all_fit(parts: list[Polygon], room: Floats) -> bool:
    outlines = (turned(shapely.get_coordinates(part), lying_flat(part)) for part in parts)
    return all(fits(np.ptp(points, axis=0), room) for points in outlines)
