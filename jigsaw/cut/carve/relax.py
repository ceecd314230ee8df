"""Ease a web toward pieces of even size, with sides long enough for tabs and room around them.

Free nodes follow forces. Anchors try every place nearby instead, since a rim can be too intricate to slide along.
"""

from dataclasses import replace

import numpy as np

from jigsaw.cut.carve.web import Web
from jigsaw.geometry.chance import Dice
from jigsaw.geometry.ragged import Bools, Floats, Ints
from jigsaw.geometry.vectors import cross, dot, length, perpendicular, unit

_STEPS_A_ROUND = 5
_ELBOW_ROOM = 0.5  # between a rim and a cut that passes it, in cells
_SPOKE_SHARES = np.array([0.12, 0.25, 0.4, 0.55, 0.7, 0.85])


def relaxed(web: Web, side: float, shunned: Floats, rounds: int, seed: int) -> Web:
    """`side` is a good length for a cut, in cells, and `shunned` the cost of landing on each sample of the rims."""
    if not len(web.ends):
        return web
    for number in range(rounds):
        lot = Dice(seed, web.key, number).uniform("turn")
        for _ in range(2):
            web = _landed(web, side, shunned, lot)
            lot = 1 - lot
        after = web.fan(web.chords)[0]
        for _ in range(_STEPS_A_ROUND):
            web = _eased(web, side, after)
    return web


def _excess(web: Web) -> Floats:
    """How much too large each piece is. One with more sides may be larger, and a limb of the outline is let be."""
    usual = web.rims.areas.sum() / web.rims.cell**2 / web.count
    share = 1 + 0.14 * (web.side_counts - web.side_counts.mean())
    return np.asarray((web.areas / usual - share).clip(-0.6, 0.5))


def _eased(web: Web, side: float, after: Ints) -> Web:
    rims, tail, head = web.rims, web.ends.ravel(), web.ends[:, ::-1].ravel()
    heading, size = unit(web.chords), np.repeat(web.lengths, 2)
    normal = perpendicular(heading)
    pull = 0.05 * (size - side).clip(max=1) + 0.4 * np.minimum(size - side, 0)
    excess = _excess(web)[web.sides]
    pressure = 0.14 * (excess - excess[:, ::-1]).ravel() * np.minimum(size, 1.2)
    force = pull[:, None] * heading + pressure[:, None] * normal

    # Each corner opens or closes toward an even share of the turn around its node.
    free = web.place[tail] < 0
    angle = np.arctan2(-cross(heading, heading[after]), -dot(heading, heading[after])) + np.pi
    off = angle - 2 * np.pi / web.degree[tail]
    torque = np.where(free, 0.09 * (off - off.clip(-0.22, 0.4)), 0)
    twist = (torque - np.bincount(after, torque))[:, None] * normal
    force -= twist

    middle = web.nodes[tail] + web.chords * 0.4
    passing = np.flatnonzero(free & (rims.room(middle) < _ELBOW_ROOM))
    wanted = np.where(web.place[head[passing]] < 0, _ELBOW_ROOM, 0.6 * _ELBOW_ROOM)
    force[passing] += 0.5 * (wanted - rims.room(middle[passing])).clip(min=0)[:, None] * rims.away(middle[passing])
    count = len(web.nodes)
    step = np.stack([np.bincount(tail, force[:, i], count) + np.bincount(head, twist[:, i], count) for i in (0, 1)], 1)
    room = rims.room(web.nodes)
    near = np.flatnonzero((room < 0.6) & (web.place < 0))
    step[near] += 0.6 * (0.6 - room[near, None]) * rims.away(web.nodes[near])
    most = np.minimum(0.08, 0.7 * room) * (web.mobile & (web.place < 0))
    step *= np.minimum(most / np.maximum(length(step), 1e-9), 1)[:, None]
    return replace(web, nodes=web.nodes + step * rims.cell)


def _landed(web: Web, side: float, shunned: Floats, lot: Floats) -> Web:
    """Anchors move to the best place between their neighbors. Of two that bear on each other, one waits."""
    rims, tail, spokes = web.rims, web.ends.ravel(), web.spokes
    if not len(spokes):
        return web
    anchor, far, previous = tail[spokes], tail[spokes ^ 1], np.argsort(web.next_spoke)
    mine = lot[anchor]
    moving: Bools = web.mobile[anchor] & (mine >= mine[previous]) & (mine >= mine[web.next_spoke])
    moving &= (web.place[far] < 0) | (mine > lot[far])
    rows = np.flatnonzero(moving)
    dart, start, target = spokes[rows], web.landings[rows, None], web.nodes[far[rows], None]
    reach = int(1.6 * rims.cell / rims.step)
    steps = np.arange(-reach, reach + 1) + (np.rint(start) - start)
    sample = np.rint(rims.moved(start, steps)).astype(np.int64)
    sample = np.where(sample == rims.offsets[rims.ring_of(start) + 1], rims.offsets[rims.ring_of(start)], sample)
    point = rims.points[sample]
    chord = target - point
    size, heading = length(chord) / rims.cell, unit(chord)

    behind, ahead = web.gaps[previous[rows], None] + steps, web.gaps[rows, None] - steps
    cost = shunned[sample] + np.where(np.minimum(behind, ahead) < 1, 1e6, 0)
    for gap in (behind, ahead):
        cost += 14 * _short_of(gap * rims.step / rims.cell, 0.65)
    cost += 16 * _short_of(rims.from_corner[sample], 0.6)
    cost += 14 * _short_of(size, 0.9 * side) + 0.6 * np.square(size - side)
    squareness = dot(heading, rims.normals[sample])
    cost += 1.5 * (1 - squareness) + 14 * _short_of(squareness, 0.7)
    room = rims.room(point[:, :, None] + chord[:, :, None] * _SPOKE_SHARES[:, None])
    from_end = np.where(web.place[far[rows], None] < 0, _SPOKE_SHARES, np.minimum(_SPOKE_SHARES, 1 - _SPOKE_SHARES))
    wanted = np.clip(0.8 * size[:, :, None] * from_end[:, None], 0.01, 0.36)
    cost += 5 * _short_of(room / wanted, 1).sum(axis=2)

    after, angle = web.fan(web.chords)
    before = np.argsort(after)[dart ^ 1]
    old = unit(web.chords[dart, None])
    swing = np.arctan2(cross(old, heading), dot(old, heading))
    for corner in (angle[before, None] + swing, angle[dart ^ 1, None] - swing):
        cost += (web.place[far[rows], None] < 0) * 4 * (_short_of(corner, 1.3) + _short_of(-corner, -2.8))

    gained = (rims.swept(start, steps) + cross(point - web.nodes[anchor[rows], None], target) / 2) / rims.cell**2
    excess = _excess(web)[web.sides.ravel()]
    cost += 2 * (np.square(excess[dart, None] + gained) + np.square(excess[dart ^ 1, None] - gained))

    best = cost.argmin(axis=1)
    found = cost[np.arange(len(rows)), best] < 1e6
    chosen = sample[np.arange(len(rows)), best][found]
    nodes, place = web.nodes.copy(), web.place.copy()
    nodes[anchor[rows[found]]], place[anchor[rows[found]]] = rims.points[chosen], chosen
    return replace(web, nodes=nodes, place=place)


def _short_of(value: Floats, wanted: float) -> Floats:
    return np.square(np.maximum(wanted - value, 0))
