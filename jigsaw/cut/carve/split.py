"""Divide a piece of a web by the best straight cut: one that leaves fair shares, square corners and long sides."""

from dataclasses import dataclass, replace

import numpy as np
import shapely

from jigsaw.cut.carve.landing import short_of
from jigsaw.cut.carve.web import Web
from jigsaw.geometry.chance import Dice
from jigsaw.geometry.polylines import angle_between
from jigsaw.geometry.ragged import Floats, Ints
from jigsaw.geometry.vectors import cross, length

_NODE, _ON_CUT, _ON_RIM = range(3)

# Lengths are in cells, and angles in radians.
_SPACING = 0.17  # of the points along the outline that are tried
_GOOD_SIDE = 0.72
_GOOD_CORNER, _LEAST_CORNER = 1.35, 0.65
_CLEARANCE = 0.12  # between the middle of the new cut and the outline

_MOST_POINTS = 300
_MOST_TRIED = 60
_NEW_JUNCTION = 0.6  # the cost of not using one that is there

# A new cut is not made within _SAME_PLACE cells of _MOST_REPEATS earlier ones, since those did not last.
_SAME_PLACE, _MOST_REPEATS = 0.4, 2


@dataclass(frozen=True, eq=False)
class _Outline:
    """Points around a piece, each of which lies at or after the tail of one of the piece's darts."""

    points: Floats
    kind: Ints
    dart: Ints
    place: Floats  # on the rims, or -1
    cost: Floats  # of ending the new cut there


def split(
    web: Web, piece: int, shares: int, shortest: float, penalty: Floats, earlier: Floats, seed: int
) -> Web | None:
    """Return the web with `piece` in two parts, each worth a whole number of its `shares`. The new cut comes last.

    `earlier` holds the middles of the cuts that were made before. Returns None if no cut of `shortest` cells fits.
    """
    outline = _outline(web, piece, penalty)
    if outline is None:
        return None
    points = (outline.points - outline.points[0]) / web.rims.cell
    usable = np.flatnonzero(np.isfinite(outline.cost))
    usable = usable[:: len(usable) // _MOST_POINTS + 1]
    i, j = usable[np.array(np.triu_indices(len(usable), 1))]
    chord, onward = points[j] - points[i], np.roll(points, -1, axis=0) - points
    swept = np.cumulative_sum(cross(points, onward) / 2, include_initial=True)
    part = shares * (swept[j] - swept[i] + cross(points[j], points[i]) / 2) / swept[-1]
    size = length(chord)
    cost = outline.cost[i] + outline.cost[j] + 0.5 * size + 6 * short_of(size, _GOOD_SIDE)
    cost += 12 * np.square(part - np.rint(part).clip(1, shares - 1))
    cost += 0.3 * Dice(seed, i * len(points) + j).uniform("split")
    possible = size >= shortest
    for end, way in ((i, chord), (j, -chord)):
        opening = angle_between(onward[end], -onward[end - 1]) % (2 * np.pi)
        first = angle_between(onward[end], way) % (2 * np.pi)
        for corner in (first, opening - first):
            cost += 4 * short_of(corner, _GOOD_CORNER)
            possible &= corner > _LEAST_CORNER

    best = np.flatnonzero(possible)
    middles = (outline.points[i[best]] + outline.points[j[best]]) / 2
    best = best[(length(middles[:, None] - earlier) < _SAME_PLACE * web.rims.cell).sum(axis=1) < _MOST_REPEATS]
    best = best[np.argsort(cost[best], kind="stable")[:_MOST_TRIED]]
    along = points[i[best], None] + chord[best, None] * np.array([0.02, 0.3, 0.5, 0.7, 0.98])[:, None]
    polygon = shapely.Polygon(points)
    shapely.prepare(polygon)
    clear = shapely.contains(polygon, shapely.linestrings(along))
    clear &= ~shapely.dwithin(polygon.exterior, shapely.linestrings(along[:, 1:4]), _CLEARANCE)
    clear &= web.rims.room(outline.points[0] + along[:, 1:4] * web.rims.cell).min(axis=1) > _CLEARANCE
    if not clear.any():
        return None
    chosen = best[clear.argmax()]
    return _divided(web, piece, outline, int(i[chosen]), int(j[chosen]))


def _outline(web: Web, piece: int, penalty: Floats) -> _Outline | None:
    """Return the outline of the piece's largest ring. None if it has no cut, or passes a node twice."""
    tails = web.ends.ravel()
    darts = np.flatnonzero(web.sides.ravel() == piece)
    leaving = dict(zip(tails[darts].tolist(), darts.tolist(), strict=True))
    spoke_at = dict(zip(web.anchors.tolist(), range(len(web.anchors)), strict=True))
    if not len(darts) or len(leaving) < len(darts):
        return None
    rings = []
    while leaving:
        rows: list[tuple[float, ...]] = []
        node = next(iter(leaving))
        while node in leaving:
            dart = leaving.pop(node)
            rows += _along_cut(web, dart)
            node = int(tails[dart ^ 1])
            if node in spoke_at:
                spoke = spoke_at[node]
                rows += _along_rim(web, dart, spoke, penalty)
                node = int(web.anchors[web.next_spoke[spoke]])
        rings.append(np.array(rows))
    x, y, kind, dart_of_point, place, cost = max(rings, key=lambda ring: np.ptp(ring[:, :2], axis=0).sum()).T
    return _Outline(np.stack([x, y], axis=1), kind.astype(np.int64), dart_of_point.astype(np.int64), place, cost)


def _along_cut(web: Web, dart: int) -> list[tuple[float, ...]]:
    """Rows of an `_Outline` for the dart's tail and for points along it."""
    tail, size = web.ends.ravel()[dart], float(web.lengths[dart >> 1])
    crowding = np.inf if web.place[tail] >= 0 else max(int(web.degree[tail]) - 3, 0)
    rows = [(*web.nodes[tail], _NODE, dart, -1, crowding)]
    steps = 2 * round(size / _SPACING / 2)
    for share in np.arange(1, steps) / max(steps, 1):
        cost = _NEW_JUNCTION + 8 * short_of(np.array(min(share, 1 - share) * size), _GOOD_SIDE)
        rows.append(
            (
                *(web.nodes[tail] + share * web.chords[dart]),
                _ON_CUT,
                dart,
                -1,
                np.inf if web.pinned[dart >> 1] else cost,
            )
        )
    return rows


def _along_rim(web: Web, dart: int, spoke: int, penalty: Floats) -> list[tuple[float, ...]]:
    """Rows of an `_Outline` for the anchor where the dart arrives, and for the rim from there to the next anchor."""
    rims, start, gap = web.rims, web.landings[spoke : spoke + 1], web.gaps[spoke]
    steps = np.arange(1, gap - 0.5, 2) + np.floor(start) - start + 1
    steps = steps[steps < gap - 0.5]
    samples = np.minimum(np.rint(rims.moved(start, steps)).astype(np.int64), rims.offsets[rims.ring_of(start) + 1] - 1)
    cost = penalty[samples] + 12 * np.square(rims.cramping[samples]) + 16 * short_of(rims.from_corner[samples], 0.6)
    cost += 16 * short_of(np.minimum(steps, gap - steps) * rims.step / rims.cell, _GOOD_SIDE)
    anchor = (*web.nodes[web.anchors[spoke]], _ON_RIM, dart, -1, np.inf)
    return [
        anchor,
        *((*rims.points[sample], _ON_RIM, dart, sample, price) for sample, price in zip(samples, cost, strict=True)),
    ]


def _divided(web: Web, piece: int, outline: _Outline, i: int, j: int) -> Web:
    """Return the web with a cut from the outline's point j to its point i, and the new piece on its forward side."""
    ends, sides = web.ends.flatten(), web.sides.flatten()
    sides[outline.dart[i:j][outline.kind[i:j] == _NODE]] = web.count
    tips, added = [], list[int]()
    for point, piece_after in ((j, piece), (i, web.count)):
        dart = int(outline.dart[point])
        if outline.kind[point] == _NODE:
            tips.append(ends[dart])
            continue
        tips.append(len(web.nodes) + len(added))
        added.append(point)
        if outline.kind[point] == _ON_CUT:
            ends, sides = np.append(ends, [tips[-1], ends[dart ^ 1]]), np.append(sides, [piece_after, sides[dart ^ 1]])
            ends[dart ^ 1] = tips[-1]
    may_move = np.full(len(added), not web.is_rigid)
    return replace(
        web,
        nodes=np.concatenate([web.nodes, outline.points[added]]),
        place=np.append(web.place, outline.place[added]),
        free=np.append(web.free, may_move),
        mobile=np.append(web.mobile, may_move),
        key=np.append(web.key, web.key[web.ends.ravel()[outline.dart[i]]] + 1 + np.arange(len(added))),
        ends=np.append(ends, tips).reshape(-1, 2),
        sides=np.append(sides, [web.count, piece]).reshape(-1, 2),
        source=np.append(web.source, np.full(1 + (len(ends) - web.ends.size) // 2, -1)),
        patch=np.append(web.patch, web.patch[piece]),
    )
