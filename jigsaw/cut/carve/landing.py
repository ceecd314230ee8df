"""Where spokes meet the rims. Anchors try every place nearby, since a rim can be too intricate to slide along."""

from dataclasses import replace

import numpy as np

from jigsaw.cut.carve.rims import Rims
from jigsaw.cut.carve.web import Web
from jigsaw.geometry.polylines import angle_between
from jigsaw.geometry.ragged import Bools, Floats, Ints
from jigsaw.geometry.vectors import cross, dot, length, unit

_SPOKE_SHARES = np.array([0.12, 0.22, 0.33, 0.45, 0.57, 0.7, 0.85])
_BARRED = 1e6
_CLASH = 3.0  # the cost of a false fit


def landed(web: Web, side: float, shunned: Floats, lot: Floats) -> Web:
    """Anchors move to the best place between their neighbors. Of two that bear on each other, `lot` lets one."""
    anchor, far = web.anchors, web.ends.ravel()[web.spokes ^ 1]
    mine = lot[anchor]
    moving: Bools = web.mobile[anchor] & (mine >= mine[np.argsort(web.next_spoke)]) & (mine >= mine[web.next_spoke])
    rows = np.flatnonzero(moving & ((web.place[far] < 0) | (mine > lot[far])))
    if not len(rows):
        return web
    samples, cost = options(web, rows, side, shunned)
    found = cost.min(axis=1) < _BARRED
    return _moved(web, rows[found], samples[np.arange(len(rows)), cost.argmin(axis=1)][found] + 0.0)


def told_apart(web: Web, side: float, shunned: Floats, tolerance: float) -> Web:
    """With anchors nudged until no two of the whimsies' joints are alike, since no tab will make them differ."""
    rims, places, after = web.rims, web.landings.copy(), web.next_spoke
    before = np.argsort(after)
    on_whimsy = np.array([rim.beyond is None for rim in rims.each])[rims.ring_of(places)]
    rows = np.flatnonzero(on_whimsy & (after != before))
    if not len(rows):
        return web
    profiles = np.full((len(places), 4), np.inf)
    profiles[rows] = _profiles(rims, places[rows], places[after[rows]])

    def clashes(shapes: Floats, own: list[int]) -> Bools:
        near = np.abs(profiles[:, 0] - shapes[:, :1]) < tolerance
        near[:, own] = False
        shape, other = np.nonzero(near)
        alike = np.abs(shapes[shape] - profiles[other]).max(axis=1) < tolerance
        return np.bincount(shape[alike], minlength=len(shapes)) > 0

    samples, costs = options(web, rows, side, shunned)
    for row, sample, cost in zip(rows.tolist(), samples + 0.0, costs, strict=True):
        own = [int(before[row]), row]
        if not clashes(profiles[own], own).any():
            continue
        start, stop = np.full(len(sample), places[before[row]]), np.full(len(sample), places[after[row]])
        gap = np.minimum(rims.ahead(start, sample), rims.ahead(start, stop) - rims.ahead(start, sample))
        behind, ahead = _profiles(rims, start, sample), _profiles(rims, sample, stop)
        clashing = 1.0 * clashes(behind, own) + clashes(ahead, own) + (np.abs(behind - ahead).max(axis=1) < tolerance)
        total = cost + _CLASH * clashing + _BARRED * (gap * rims.step < 0.42 * rims.cell)
        if total.min() < _BARRED:
            best = total.argmin()
            places[row], profiles[own] = sample[best], [behind[best], ahead[best]]
    return _moved(web, rows, places[rows])


def _profiles(rims: Rims, starts: Floats, stops: Floats) -> Floats:
    """Four measures of each arc, in mm, that differ little between arcs that fit each other either way round."""
    points = rims.at(rims.moved(starts[:, None], rims.ahead(starts, stops)[:, None] * np.linspace(0, 1, 5)))
    chord = points[:, -1] - points[:, 0]
    first, middle, last = cross(unit(chord)[:, None], points[:, 1:-1] - points[:, :1]).T
    return np.abs(np.stack([length(chord) / 2, middle, (first + last) / 2, (first - last) / 2], axis=1))


def _moved(web: Web, rows: Ints, places: Floats) -> Web:
    anchors = web.anchors[rows]
    nodes, place = web.nodes.copy(), web.place.copy()
    nodes[anchors], place[anchors] = web.rims.at(places), places
    return replace(web, nodes=nodes, place=place)


def options(web: Web, rows: Ints, side: float, shunned: Floats) -> tuple[Ints, Floats]:
    """For these of the web's spokes, the samples where each might land, and what each would cost."""
    rims, dart, previous = web.rims, web.spokes[rows], np.argsort(web.next_spoke)
    anchor, far = web.ends.ravel()[dart], web.ends.ravel()[dart ^ 1]
    start, target = web.landings[rows, None], web.nodes[far, None]
    reach = int(1.8 * rims.cell / rims.step)
    steps = np.arange(-reach, reach + 1) + (np.rint(start) - start)
    sample = np.rint(rims.moved(start, steps)).astype(np.int64)
    sample = np.where(sample == rims.offsets[rims.ring_of(start) + 1], rims.offsets[rims.ring_of(start)], sample)
    point = rims.points[sample]
    chord = target - point
    size, heading = length(chord) / rims.cell, unit(chord)

    behind, ahead = web.gaps[previous[rows], None] + steps, web.gaps[rows, None] - steps
    cost = shunned[sample] + np.where(np.minimum(behind, ahead) < 1, _BARRED, 0)
    for gap in (behind, ahead):
        cost += 20 * _short_of(gap * rims.step / rims.cell, 0.7)
    cost += 16 * _short_of(rims.from_corner[sample], 0.6)
    cost += 14 * _short_of(size, 0.9 * side) + 0.6 * np.square(size - side)
    squareness = dot(heading, rims.normals[sample])
    cost += 1.5 * (1 - squareness) + 14 * _short_of(squareness, 0.7) + 30 * (squareness < 0.2)
    room = rims.room(point[:, :, None] + chord[:, :, None] * _SPOKE_SHARES[:, None])
    from_end = np.where(web.place[far, None] < 0, _SPOKE_SHARES, np.minimum(_SPOKE_SHARES, 1 - _SPOKE_SHARES))
    wanted = np.clip(0.8 * size[:, :, None] * from_end[:, None], 0.01, 0.36)
    cost += 5 * _short_of(room / wanted, 1).sum(axis=2) + 60 * (room.min(axis=2) < 0.03 * size)
    cost += 12 * np.square(rims.cramping[sample])

    after, angle = web.fan(web.chords)
    before = np.argsort(after)[dart ^ 1]
    old = unit(web.chords[dart, None])
    swing = angle_between(old, heading)
    for corner in (angle[before, None] + swing, angle[dart ^ 1, None] - swing):
        cost += (web.place[far, None] < 0) * 4 * (_short_of(corner, 1.3) + _short_of(-corner, -2.8))

    gained = (rims.swept(start, steps) + cross(point - web.nodes[anchor, None], target) / 2) / rims.cell**2
    excess = web.excess()[web.sides.ravel()]
    cost += 2 * (np.square(excess[dart, None] + gained) + np.square(excess[dart ^ 1, None] - gained))
    return sample, cost


def _short_of(value: Floats, wanted: float) -> Floats:
    return np.asarray(np.square((wanted - value).clip(min=0)))
