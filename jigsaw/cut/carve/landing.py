"""Where spokes meet the rims. Anchors try every place nearby, since a rim can be too intricate to slide along."""

from dataclasses import replace

import numpy as np

from jigsaw.cut.carve.web import Web
from jigsaw.cut.tilings.tiling import SideStyle
from jigsaw.geometry.polylines import angle_between
from jigsaw.geometry.ragged import Bools, Floats, Ints
from jigsaw.geometry.vectors import cross, dot, length, unit

_SPOKE_SHARES = np.array([0.12, 0.22, 0.33, 0.45, 0.57, 0.7, 0.85])
_BARRED = 1e6


def landed(web: Web, style: SideStyle, penalty: Floats, priority: Floats) -> Web:
    """Return the web with anchors at their best places, given a `penalty` for each sample of the rims.

    Adjacent anchors never move in the same step; the one with the higher `priority` moves.
    """
    anchor, far = web.anchors, web.ends.ravel()[web.spokes ^ 1]
    mine = priority[anchor]
    moving: Bools = web.mobile[anchor] & (mine >= mine[np.argsort(web.next_spoke)]) & (mine >= mine[web.next_spoke])
    rows = np.flatnonzero(moving & ((web.place[far] < 0) | (mine > priority[far])))
    if not len(rows):
        return web
    samples, cost = _landing_costs(web, rows, style, penalty)
    found = cost.min(axis=1) < _BARRED
    return slid(web, anchor[rows[found]], samples[np.arange(len(rows)), cost.argmin(axis=1)][found] + 0.0)


def slid(web: Web, anchors: Ints, places: Floats) -> Web:
    """Return the web with these anchors at new places on their rims."""
    nodes, place = web.nodes.copy(), web.place.copy()
    nodes[anchors], place[anchors] = web.rims.at(places), places
    return replace(web, nodes=nodes, place=place)


def _landing_costs(web: Web, rows: Ints, style: SideStyle, penalty: Floats) -> tuple[Ints, Floats]:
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
    cost = penalty[sample] + np.where(np.minimum(behind, ahead) < 1, _BARRED, 0)
    for gap in (behind, ahead):
        cost += 20 * short_of(gap * rims.step / rims.cell, 0.7)
    cost += 16 * short_of(rims.from_corner[sample], 0.6)
    cost += 14 * short_of(size, 0.9 * style.length) + 0.6 * np.square(size - style.length)
    squareness = dot(heading, rims.normals[sample])
    cost += 1.5 * (1 - squareness) + 14 * short_of(squareness, 0.7) + 30 * (squareness < 0.2)
    room = rims.room(point[:, :, None] + chord[:, :, None] * _SPOKE_SHARES[:, None])
    from_end = np.where(web.place[far, None] < 0, _SPOKE_SHARES, np.minimum(_SPOKE_SHARES, 1 - _SPOKE_SHARES))
    wanted = np.clip(0.8 * size[:, :, None] * from_end[:, None], 0.01, 0.36)
    cost += 5 * short_of(room / wanted, 1).sum(axis=2) + 60 * (room.min(axis=2) < 0.03 * size)
    cost += 12 * np.square(rims.cramping[sample])

    after, angle = web.fan(web.chords)
    before = np.argsort(after)[dart ^ 1]
    old = unit(web.chords[dart, None])
    swing = angle_between(old, heading)
    for corner in (angle[before, None] + swing, angle[dart ^ 1, None] - swing):
        cost += (web.place[far, None] < 0) * 4 * (short_of(corner, 1.3) + short_of(-corner, -2.8))

    gained = (rims.swept(start, steps) + cross(point - web.nodes[anchor, None], target) / 2) / rims.cell**2
    excess = web.excess(style.even)[web.sides.ravel()]
    cost += 4 * (np.square(excess[dart, None] + gained) + np.square(excess[dart ^ 1, None] - gained))
    return sample, cost


def short_of(value: Floats, wanted: float) -> Floats:
    """The square of how far each value is under `wanted`."""
    return np.asarray(np.square((wanted - value).clip(min=0)))
