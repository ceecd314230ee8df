"""The forces on growing cuts, and the motion that follows from them.

A cut under compression buckles. A preferred curvature rounds the folds into lobes, and repulsion keeps them apart.
Time counts in steps and every point has unit mass, so a stiffness is the share of an error that one step takes up.
"""

from dataclasses import dataclass

import numpy as np

from jigsaw.cut.growth.chains import Chains, interpolate
from jigsaw.cut.growth.contacts import Contacts, find_contacts
from jigsaw.cut.growth.site import GrowthSite
from jigsaw.geometry import ragged
from jigsaw.geometry.chance import Dice
from jigsaw.geometry.ragged import Floats, Ints

LINKS_IN_REACH = 2.3
"""Enough that no point can slip between two points of another cut."""

# Together these four are about as stiff as steps can follow without ringing.
_STRETCHING = 0.3
_BENDING = 0.12
_REPULSION = 0.12
_BODY_REPULSION = 0.1

_TETHER = 0.01
"""The pull of a junction toward where it began. Without it, junctions ride out on the tips of lobes, as points."""

_STEERING = 0.05
"""The pull of a cut's end links toward its chord. Without it, the cuts of a free junction wind into a spiral."""

_CURL = 0.5
"""Radians a link. A bent cut prefers this curvature, so it forms arcs and round ends rather than parallel strips."""

_SLIGHT_TURN = 0.13
"""Radians a link, under which a cut has not yet settled on a side to curl to."""

_TREND_PASSES = 2
"""How often turns are averaged with their neighbors to find that side. Fewer would let small ripples grow."""

_MOMENTUM = 0.88
"""The share of its speed that a point keeps from step to step."""

_STEPS_A_ROUND = 8
_TOP_SPEED = 0.15
"""In links a step. Faster points could meet others that are not among their contacts."""

_PRESSURE = 0.06
"""The force on a piece's outline, in links, for each share of its area that the piece lacks."""

_GREATEST_LACK = 0.3
"""More pressure than this share gives would flatten the lobes."""


@dataclass(frozen=True)
class Conditions:
    """What drives one round of steps."""

    reach: float  # mm within which cuts repel each other
    push: Floats  # the compression of each cut, as a share of a link; under 0, the cut shortens
    body: float  # the radius in mm that is kept clear in the middle of each piece
    steered: Floats  # how firmly each cut's ends point along its chord, from 0 to 1
    curl: float  # how much of their preferred curvature cuts have, from 0 to 1
    junctions_move: bool = True


class Motion:
    """The chosen cuts of a site as they move."""

    def __init__(self, site: GrowthSite, reach: float, areas: Floats) -> None:
        """`reach` is the least that any round will have, and `areas` are those that the pieces should end with."""
        self.site = site
        self.chains = Chains.along(site.curves, reach / LINKS_IN_REACH)
        self._velocity = np.zeros_like(self.chains.points)
        self._obstacles = Chains.along(site.obstacles, reach / LINKS_IN_REACH / 1.5)
        self._anchors = self.chains.points[:, self.chains.tips.ravel()]
        self._wanted_sweep = self._swept() + areas - site.areas

    def shake(self, seed: int, attempt: int, distance: float) -> None:
        """Move each inner point at random by up to `distance` mm each way, which decides where folds will form."""
        chains = self.chains
        dice = Dice(seed, (self.site.keys.repeat(chains.counts) << 16) + ragged.ranks(chains.offsets), attempt)
        shift = distance * np.stack([dice.signed("grow x"), dice.signed("grow y")]).astype(np.float32)
        shift[:, chains.tips] = 0
        self.chains = Chains(chains.points + shift, chains.offsets)

    def advance(self, conditions: Conditions) -> None:
        """One round: space the points evenly again, find their contacts, and take a few steps."""
        spacing = conditions.reach / LINKS_IN_REACH
        self._respace(spacing)
        chains, site, velocity = self.chains, self.site, self._velocity
        count = chains.points.shape[1]
        everything = Chains(
            np.concatenate([chains.points, self._obstacles.points], axis=1),
            np.append(chains.offsets, self._obstacles.offsets[1:] + count),
        )
        contacts = find_contacts(everything, np.concatenate([site.ends, site.obstacle_ends]), count, conditions.reach)
        points = everything.points[:, :count]
        rest = chains.spread(chains.lengths / (chains.counts - 1) + spacing * conditions.push / _STRETCHING)
        lack = ((self._wanted_sweep - self._swept()) / site.areas).clip(-_GREATEST_LACK, _GREATEST_LACK)
        outward = chains.spread(_PRESSURE * (lack[site.sides[:, 0]] - lack[site.sides[:, 1]]))
        bodies = [(chains.spread(site.centers[:, side]), chains.spread(site.has_body[side])) for side in site.sides.T]
        top_speed = _TOP_SPEED * spacing
        for _ in range(_STEPS_A_ROUND):
            force = _chain_forces(points, chains.tips, rest, outward, conditions.curl)
            force += _repulsion(everything.points, contacts)[:, :count]
            for centers, present in bodies:
                away = points - centers
                distance = _size(away)
                force += away * (_BODY_REPULSION * present * (conditions.body - distance).clip(0, spacing) / distance)
            self._hold_ends(force, points, conditions)
            velocity *= _MOMENTUM
            velocity += force
            velocity *= top_speed / np.maximum(_size(velocity), top_speed)
            points += velocity
        self.chains = Chains(points, chains.offsets)

    def _hold_ends(self, force: Floats, points: Floats, conditions: Conditions) -> None:
        """Add to `force` what steers the end links and tethers the junctions."""
        tips, junctions = self.chains.tips, self.site.junctions.ravel()
        ends, beside, far_ends = tips.ravel(), (tips + np.array([1, -1])).ravel(), tips[:, ::-1].ravel()
        at = points.take(ends, axis=1)
        chords, links = points.take(far_ends, axis=1) - at, points.take(beside, axis=1) - at
        firmness = _STEERING * conditions.steered.repeat(2) * self.site.free[junctions]
        steering = firmness * (chords * (_size(links) / _size(chords)) - links)
        on_ends = force.take(ends, axis=1) - steering + _TETHER * (self._anchors - at)
        mobility = (self.site.free & conditions.junctions_move) / np.bincount(junctions)
        for axis, on_end, turning in zip(force, on_ends, steering, strict=True):
            axis[beside] += turning
            # Each cut has its own copy of a junction. All copies get the same force, and so stay together.
            axis[ends] = (np.bincount(junctions, on_end) * mobility)[junctions]

    def _respace(self, spacing: float) -> None:
        old = self.chains
        link, share, offsets = old.stations(spacing)
        self.chains = new = Chains(old.at(link, share), offsets)
        velocity = interpolate(self._velocity, link, share)
        new.points[:, new.tips], velocity[:, new.tips] = old.points[:, old.tips], self._velocity[:, old.tips]
        self._velocity = velocity

    def _swept(self) -> Floats:
        """The area of each piece, but for a constant that its other cuts add."""
        swept = self.chains.swept_areas()
        return self.site.piece_totals(swept, -swept)


def _size(vectors: Floats) -> Floats:
    """The lengths of (2, n) vectors, kept just above 0 so that they can divide."""
    return np.asarray(np.sqrt(vectors[0] * vectors[0] + vectors[1] * vectors[1] + 1e-12))


def _chain_forces(points: Floats, tips: Ints, rest: Floats, outward: Floats, curl: float) -> Floats:
    """Springs of length `rest` along each link, resistance to bending, and the pressure across each link."""
    links, between_chains = np.diff(points), tips[:-1, 1]
    links[:, between_chains] = 0
    sizes = _size(links)
    x, y = links / sizes
    turns = np.zeros_like(rest)
    turns[1:-1] = x[:-1] * y[1:] - y[:-1] * x[1:]
    trend = turns.copy()
    for _ in range(_TREND_PASSES):
        trend[1:-1] = (trend[:-2] + trend[1:-1] + trend[2:]) / 3
        trend[tips] = 0
    excess = turns - curl * _CURL * trend / np.sqrt(trend * trend + _SLIGHT_TURN * _SLIGHT_TURN)
    normals = np.stack([links[1], -links[0]])
    pull = links * (_STRETCHING * (1 - rest[:-1] / sizes)) + normals * (_BENDING * np.diff(excess))
    across = normals * (outward[:-1] / 2)
    force = np.zeros_like(points)
    force[:, :-1] = across + pull
    force[:, 1:] += across - pull
    return force


def _repulsion(points: Floats, contacts: list[Contacts]) -> Floats:
    """The force on each point from those within reach. It rises steeply as they come closer."""
    force = np.zeros_like(points)
    x, y = points
    for batch in contacts:
        dx, dy = x.take(batch.first) - x.take(batch.second), y.take(batch.first) - y.take(batch.second)
        squared = dx * dx + dy * dy + 1e-6
        touching = np.flatnonzero(squared < batch.squared_reach)
        strength = _REPULSION * (batch.squared_reach.take(touching) / squared.take(touching) - 1)
        first, second = batch.first.take(touching), batch.second.take(touching)
        for axis, apart in zip(force, (dx, dy), strict=True):
            part = apart.take(touching) * strength
            np.add.at(axis, first, part)
            np.subtract.at(axis, second, part)
    return force
