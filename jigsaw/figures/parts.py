"""Figures in separate parts. A few large ones, such as a hull and sails, keep their gaps. A crowd is merged."""

from itertools import combinations

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from jigsaw.figures.figure import MAX_PARTS, closed, grown, opened, too_many_parts, without_holes
from jigsaw.inputs.areas import parts_of

_MOST_PARTS = 4  # more make a stencil, which holds together only if its gaps are closed
_LEAST_GAP, _WIDEST_GAP = 0.03, 0.1  # of the size: a narrower gap is a line, and a wider one no split
_LEAST_LEFT = 0.4  # of a part's area, once the gaps beside it are widened
_STRUT = 0.22  # of the length of its gap

# Bridging parts one by one is slow, and gives lace, when there are this many with this much outline.
_CROWD_PARTS = 12
_CROWD_OUTLINE = 14  # in sizes


def crowd_merged(shape: BaseGeometry, size: float, radius: float, name: str) -> BaseGeometry:
    """A mosaic or a sheet of parts as one mass, with its gaps closed by the least disk that will do.

    Returns `shape` itself if it is no crowd. Raises JigsawError for over MAX_PARTS parts that lie apart.
    """
    parts = parts_of(shape, 2)
    if len(parts) <= MAX_PARTS and (len(parts) < _CROWD_PARTS or shape.length < _CROWD_OUTLINE * size):
        return shape
    rough, reach = shapely.simplify(parts, radius / 10), radius
    while True:
        swollen = without_holes(shapely.union_all(shapely.buffer(rough, reach, quad_segs=6)))
        if len(parts_of(swollen, 2)) > MAX_PARTS:
            raise too_many_parts(name, len(parts))
        merged = grown(swollen, -reach)
        if len(parts_of(merged, 2)) == 1 or reach > _WIDEST_GAP * size:
            return merged
        reach *= 2


def with_open_splits(shape: BaseGeometry, size: float, radius: float) -> BaseGeometry:
    """The parts joined by short struts, and the gaps between them widened until a disk of `radius` passes.

    Returns `shape` itself if it is not such a figure, or is too small to spare the room.
    """
    drawn = list(parts_of(shape, 2))
    if not 1 < len(drawn) <= _MOST_PARTS:
        return shape
    gaps = {(a, b): drawn[a].distance(drawn[b]) for a, b in combinations(range(len(drawn)), 2)}
    if min(gaps.values()) < _LEAST_GAP * size:
        return shape
    shaving = max(1.05 * radius - min(gaps.values()) / 2, 0)
    parts = [grown(part, -shaving) for part in drawn]
    splits = []
    for (a, b), gap in gaps.items():
        if gap > _WIDEST_GAP * size:
            continue
        pair = drawn[a] | drawn[b]
        webs = [
            web for web in parts_of(closed(pair, gap) - grown(pair, gap / 50), 2) if _spans(web, drawn[a], drawn[b])
        ]
        if webs:
            web = max(webs, key=lambda each: each.area)
            splits.append((web.area / gap, web.centroid, a, b))
    cores = [grown(part, -radius) for part in parts]
    if any(opened(part, radius).area < _LEAST_LEFT * whole.area for part, whole in zip(parts, drawn, strict=True)):
        return shape
    # The longest gaps are bridged first. A strut that closed a loop would shut in a hole.
    group, struts = np.arange(len(parts)), []
    for length, middle, a, b in sorted(splits, key=lambda split: -split[0]):
        if group[a] != group[b]:
            group[group == group[b]] = group[a]
            ends = [shapely.shortest_line(middle, cores[end]).coords[1] for end in (a, b)]
            width = max(2.4 * radius, _STRUT * length)
            struts.append(shapely.LineString(ends).buffer(width / 2, cap_style="flat"))
    return shapely.union_all([*parts, *struts]) if struts else shape


def _spans(web: BaseGeometry, a: BaseGeometry, b: BaseGeometry) -> bool:
    """True if a filled patch lies between both parts, and not in a notch of one."""
    return web.distance(a) + web.distance(b) < a.distance(b) / 2
