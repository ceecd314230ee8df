"""Weigh the evidence that two sides were cut apart from each other.

Evidence is the natural logarithm of how much likelier a fit is for a joint than for two sides taken at random.
Both are measured on the pieces at hand. So a close fit counts for little on a die whose joints are all alike, a
loose one is forgiven in a poor photo, and color counts only where it tells sides apart.
"""

from dataclasses import dataclass

import numpy as np

from edgecheck.assembly.fitting import misfits
from edgecheck.assembly.pieces import Pieces
from edgecheck.scan.masks import Array

_SHAPE, _COLOR = 0, 1  # the measures of how far two sides are apart, in the order of `Evidence._distances`
_ROWS_AT_ONCE = 500
_RANDOM_PAIRS = 1500
_RIVAL = 4  # the rank of the candidate that shows how crowded a side's neighborhood is
# Both chances follow a power of the distance between two sides. The powers are measured, and kept within these limits.
_THINNINGS = (4.5, 8.0)  # false fits: the share that come within d grows as d to this power
_STEEPNESSES = (3.0, 12.0)  # true joints: the share that are wider than d falls as d to this power
_MISREAD = 0.004  # the share of true joints that are far wider still, because an outline is wrong
_SHARP = 0.004  # the usual misfit in a good picture, in piece widths
_AMPLE = 1.5  # a usual joint whose evidence exceeds the cost of choosing it by this much calls for no caution
_MOST_CAUTION = 3.0  # the most extra evidence that poor pictures call for
_FEW_PIECES = 100  # with more, caution falls in proportion
_WORST_COLOR = -4.0  # print can change just at a cut, so color never rules a joint out


def likely_pairs(pieces: Pieces, lines: Array, each: int, free_scale: bool = False) -> Array:
    """Pair every side with the few that come nearest to it point by point. Each pair stands once, lower side first."""
    shapes = lines[:, ::2] - lines[:, ::2].mean(axis=1, keepdims=True)
    sizes = np.linalg.norm(shapes, axis=1)
    if free_scale:  # a difference in size then counts for a quarter
        shapes, sizes = shapes / sizes[:, None] ** 0.75, sizes**0.25
    colors, mirrored = (values.reshape(len(lines), -1) for values in (pieces.evenly_lit, pieces.evenly_lit[:, ::-1]))
    strengths = (colors**2).sum(axis=1)
    pairs = [np.empty((0, 2), int)]
    for sides, others in pieces.mating_groups:
        count = min(each, len(others))
        for rows in np.split(sides, range(_ROWS_AT_ONCE, len(sides), _ROWS_AT_ONCE)):
            gaps = (
                sizes[rows, None] ** 2 + sizes[others] ** 2 - 2 * np.abs(shapes[rows] @ shapes[others, ::-1].conj().T)
            )
            tables = [gaps]
            if pieces.show_print:
                breaks = strengths[rows, None] + strengths[others] - 2 * colors[rows] @ mirrored[others].T
                tables.append((gaps + np.median(gaps.min(axis=1)) + 1e-4) * (breaks + np.median(breaks.min(axis=1))))
            for table in tables:
                nearest = others[np.argpartition(table, count - 1, axis=1)[:, :count]]
                pairs.append(np.column_stack([rows.repeat(count), nearest.ravel()]))
    low, high = np.sort(np.concatenate(pairs), axis=1).T
    codes = np.unique((low * len(lines) + high)[low // 4 != high // 4])
    return np.column_stack(np.divmod(codes, len(lines)))


def ranked(pairs: Array, costs: Array, sides: int, count: int) -> tuple[Array, Array]:
    """Each side's `count` cheapest mates and their costs, cheapest first. Where it has fewer, -1 and infinity."""
    owners, mates, values = pairs.T.ravel(), pairs[:, ::-1].T.ravel(), np.tile(costs, 2)
    order = np.lexsort((values, owners))
    ranks = np.arange(len(order)) - np.searchsorted(owners[order], owners[order])
    kept, places = order[ranks < count], (owners[order][ranks < count], ranks[ranks < count])
    table, cheapest = np.full((sides, count), -1), np.full((sides, count), np.inf)
    table[places], cheapest[places] = mates[kept], values[kept]
    return table, cheapest


class _Chance:
    """How often two sides that are no joint come as near as a distance, in shape or in color."""

    def __init__(self, pairs: Array, distances: Array, others: Array, at_random: Array, choices: Array) -> None:
        """`pairs` are the likely ones and `others` random ones, with their distances. A side has so many `choices`."""
        nearest = ranked(pairs, distances, len(choices), _RIVAL)[1]
        self._choices, self._rivals = choices, nearest[:, -1]
        at_random = at_random[at_random > nearest[others, 0].max(axis=1)]  # in a small puzzle, many are joints
        near, common = np.percentile(at_random, (1, 10)) if at_random.size else (1, 2)
        self._thinning = np.clip(np.log(10) / np.log(max(common / near, 1.01)), *_THINNINGS)
        also_rans = np.sort(distances[distances > nearest[pairs, 0].max(axis=1)])
        # The random pairs show the bulk, and the candidates that are no side's best show the near end.
        self._samples = [(np.sort(at_random), len(at_random), len(at_random) // 20), (also_rans, choices.sum() / 2, 2)]

    def __call__(self, pairs: Array, distances: Array) -> Array:
        nearby = (
            (_RIVAL - 1) * (distances[:, None] / self._rivals[pairs]) ** self._thinning / self._choices[pairs].clip(1)
        )
        chance = np.sqrt(nearby.prod(axis=1))
        for index, (sample, among, first) in enumerate(self._samples):
            if len(sample) > first:
                counted = np.searchsorted(sample, distances, "right") / among
                beyond = (first + 1) / among * (distances / sample[first]) ** (self._thinning * (2 - index))
                chance = np.maximum(chance, np.where(distances < sample[first], beyond, counted))
        return np.asarray(chance.clip(1e-9, 0.5))


@dataclass(frozen=True)
class _Joints:
    """How the distances of true joints spread: their median, and how fast wider ones become rare."""

    usual: float
    steepness: float

    @classmethod
    def of(cls, distances: Array) -> "_Joints":
        usual, wide = np.percentile(distances, (50, 90))
        steepness = np.clip(np.log(9) / np.log(max(wide / usual, 1.01)), *_STEEPNESSES)
        return cls(float(usual), float(min(steepness, _STEEPNESSES[0] + len(distances) / 6)))  # a few show no tail

    @property
    def close(self) -> float:
        """The distance that a quarter of the joints are within. A smaller one is luck, and counts for no more."""
        return float(self.usual * 3 ** (-1 / self.steepness))

    def surprise(self, distances: Array) -> Array:
        """About 0 up to the usual distance, and ever more negative beyond it."""
        ratios = np.maximum(distances, self.close) / self.usual
        wider = 1 / (1 + ratios**self.steepness)
        return np.asarray(np.log(4 * wider * (1 - wider) + _MISREAD / ratios**2))


class Evidence:
    """The likely `pairs` of sides with their `weights`, and the means to weigh any other pair."""

    def __init__(self, pieces: Pieces, lines: Array, each: int, joints: Array | None, free_scale: bool = False) -> None:
        """`joints` are known to be true. Without them, the `clearest` pairs stand in."""
        self.pieces, self.lines, self._free_scale = pieces, lines, free_scale
        self.pairs = likely_pairs(pieces, lines, each, free_scale)
        choices, random = np.zeros(len(lines)), np.random.default_rng(0)
        at_random = [np.empty((0, 2), int)]
        for sides, others in pieces.mating_groups:
            choices[sides] = len(others)
            count = 1 + _RANDOM_PAIRS * len(sides) // len(lines)
            at_random.append(np.column_stack([random.choice(sides, count), random.choice(others, count)]))
        # What it costs to pick one side out of all. A side next to a flat one has fewer to pick from.
        self.cost_of_choice = float(np.log(max(np.count_nonzero(~pieces.is_flat) / 2, 2)))
        self._narrowing = self.cost_of_choice - np.log(choices.clip(1))
        distances, others = self._distances(self.pairs), np.sort(np.concatenate(at_random), axis=1)
        others = others[others[:, 0] // 4 != others[:, 1] // 4]
        self._chances = [
            _Chance(self.pairs, own, others, usual, choices)
            for own, usual in zip(distances, self._distances(others), strict=True)
        ]
        rarity = sum(
            np.log(chance(self.pairs, own)) + np.log(own) for chance, own in zip(self._chances, distances, strict=True)
        )
        self.clearest = _clearest(self.pairs, np.asarray(rarity), len(lines))
        known = self.clearest if joints is None or len(joints) < len(self.clearest) / 4 else joints
        self._joints = [_Joints.of(own if own.size else np.ones(1)) for own in self._distances(known)]
        self.weights = self._weights(self.pairs, distances)
        # In poor pictures, or where a usual joint cannot pay for its own choice, the errors of a piece's sides
        # go together. So more evidence is asked for, unless there are pieces enough to measure chance well.
        surplus = np.median(self.weigh(known)) - self.cost_of_choice if len(known) else 0
        poorness = max(_AMPLE - surplus, 2 * (self.usual_misfit / _SHARP - 1))
        self.caution = float(np.clip(poorness, 0, _MOST_CAUTION)) * min(1, _FEW_PIECES / len(pieces))

    @property
    def usual_misfit(self) -> float:
        return self._joints[_SHAPE].usual

    def _distances(self, pairs: Array) -> list[Array]:
        found = [misfits(self.lines, self.lines, pairs, self._free_scale)]
        return [*found, self.pieces.color_breaks(*pairs.T)] if self.pieces.show_print else found

    def _weights(self, pairs: Array, distances: list[Array]) -> Array:
        weights = self._narrowing[pairs].min(axis=1).clip(0)
        for index, (own, chance, joints) in enumerate(zip(distances, self._chances, self._joints, strict=True)):
            by_chance = chance(pairs, np.maximum(own, joints.close))
            weights = weights + (self._surprise(index, pairs, own) - np.log(4 * by_chance * (1 - by_chance)))
        kinds = self.pieces.kinds[pairs]
        cannot_meet = self.pieces.is_flat[pairs].any(axis=1) | ((kinds[:, 0] == kinds[:, 1]) & (kinds[:, 0] != "plain"))
        return np.where(cannot_meet, -np.inf, weights)

    def weigh(self, pairs: Array) -> Array:
        return self._weights(pairs, self._distances(pairs))

    def surprise(self, pairs: Array) -> Array:
        """How like a joint each pair is, however alike other sides are: about 0 for a usual joint, and else less."""
        return np.asarray(sum(self._surprise(index, pairs, own) for index, own in enumerate(self._distances(pairs))))

    def _surprise(self, measure: int, pairs: Array, distances: Array) -> Array:
        if measure == _COLOR:
            return np.asarray(np.maximum(self._joints[measure].surprise(distances), _WORST_COLOR))
        return self._joints[measure].surprise(distances / self.pieces.raggedness[pairs].max(axis=1))


def _clearest(pairs: Array, costs: Array, sides: int) -> Array:
    """The pairs whose sides are each other's best, by the wider margins. Nearly all of them are joints."""
    best, second = ranked(pairs, costs, sides, 2)[1].T
    mutual = np.flatnonzero(costs <= best[pairs].min(axis=1))
    margins = np.minimum(second[pairs[mutual]].min(axis=1) - costs[mutual], 2)
    return np.asarray(pairs[mutual[margins >= np.median(margins)] if mutual.size else mutual])
