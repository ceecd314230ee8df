"""Ease a web toward pieces of even size, with sides long enough for tabs and room around them."""

from dataclasses import replace

import numpy as np

from jigsaw.cut.carve.landing import landed
from jigsaw.cut.carve.web import Web
from jigsaw.cut.tilings.tiling import SideStyle
from jigsaw.geometry import ragged
from jigsaw.geometry.chance import Dice
from jigsaw.geometry.ragged import Floats, Ints
from jigsaw.geometry.vectors import cross, dot, length, perpendicular, unit

_STEPS_A_ROUND = 5
_PRESSURE = 0.25
_ELBOW_ROOM = 0.5  # between a rim and a cut that passes it, in cells


def relaxed(web: Web, style: SideStyle, penalty: Floats, rounds: int, seed: int) -> Web:
    """Return the web with its mobile nodes moved. `penalty` is the cost of landing on each sample of the rims."""
    # The forces on a node come from its own pieces and from the junctions next to it.
    near = ragged.marked(web.count, web.sides[web.mobile[web.ends].any(axis=1)].ravel()) | (web.patch >= 0)
    nodes = ragged.marked(len(web.nodes), web.ends[near[web.sides].any(axis=1)].ravel())
    part = web.with_cuts(nodes[web.ends[:, 0]] | nodes[web.ends[:, 1]])
    if not len(part.ends):
        return web
    lengths = style.length + style.stretch * Dice(seed, part.key[part.ends].sum(axis=1)).uniform("side") ** 2
    for number in range(rounds):
        priority = Dice(seed, part.key, number).uniform("turn")
        part = landed(landed(part, style, penalty, priority), style, penalty, 1 - priority)
        after = part.fan(part.chords)[0]
        for _ in range(_STEPS_A_ROUND):
            part = _eased(part, np.repeat(lengths, 2), after, style.even)
    return replace(web, nodes=part.nodes, place=part.place)


def _eased(web: Web, side: Floats, after: Ints, even: bool) -> Web:
    """One small step under springs along the cuts, pressure in the pieces, and a push away from the rims."""
    rims, tail, head = web.rims, web.ends.ravel(), web.ends[:, ::-1].ravel()
    heading, size = unit(web.chords), np.repeat(web.lengths, 2)
    normal = perpendicular(heading)
    pull = 0.05 * (size - side).clip(max=1) + 0.4 * np.minimum(size - side, 0)
    excess = web.excess(even)[web.sides]
    pressure = _PRESSURE * (excess - excess[:, ::-1]).ravel() * np.minimum(size, 1.2)
    force = pull[:, None] * heading + pressure[:, None] * normal

    # Each corner opens or closes toward an even share of the turn around its node.
    free = web.place[tail] < 0
    angle = np.arctan2(-cross(heading, heading[after]), -dot(heading, heading[after])) + np.pi
    off = angle - 2 * np.pi / web.degree[tail]
    torque = np.where(free, 0.09 * (off - off.clip(-0.22, 0.4)), 0)
    twist = (torque - np.bincount(after, torque))[:, None] * normal
    force -= twist

    passing = np.flatnonzero(free & web.mobile[tail])
    room, away = rims.room_and_slope(web.nodes[tail[passing]] + 0.4 * web.chords[passing])
    wanted = np.where(web.place[head[passing]] < 0, _ELBOW_ROOM, 0.6 * _ELBOW_ROOM)
    force[passing] += 0.5 * (wanted - room).clip(min=0)[:, None] * away
    count = len(web.nodes)
    step = np.stack([np.bincount(tail, force[:, i], count) + np.bincount(head, twist[:, i], count) for i in (0, 1)], 1)
    moving = np.flatnonzero(web.mobile & (web.place < 0) & (web.degree > 0))
    room, away = rims.room_and_slope(web.nodes[moving])
    step = step[moving] + 0.6 * (0.6 - room).clip(min=0)[:, None] * away
    step *= np.minimum(np.abs(0.7 * room).clip(0.02, 0.08) / np.maximum(length(step), 1e-9), 1)[:, None]
    return web.with_nodes_at(moving, web.nodes[moving] + step * rims.cell)
