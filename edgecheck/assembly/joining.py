"""Join pieces into ever larger groups, and only where the evidence leaves no real choice.

A move lays two groups together along one likely joint, or up to four around one corner. It is weighed by all the
joints that it makes. It is taken if chance cannot explain it, and if no other move for any of its sides comes near.
Moves that are only likely are then made on trial. A place that no piece fits so well stays empty.
"""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from edgecheck.assembly.confirming import Link, confirmed_clusters
from edgecheck.assembly.evidence import Evidence, ranked
from edgecheck.assembly.groups import QUARTERS, STEPS, Group, Joint, contacts, joined_bounds, joints_in, side_toward
from edgecheck.scan.masks import Array

_SURE = 5.0  # evidence beyond the cost of choosing
_ON_TRIAL = 1.0  # evidence enough to make a move that later joints must bear out
_LEAD = 3.0  # over the best other move for the same side
_MATES = 5  # tried for each side
_HOPELESS = 9.0  # a mate that trails a side's best by so much is not tried
_WORST_JOINT = -9.0  # a move that makes a joint with less evidence is ruled out


@dataclass(frozen=True)
class _Move:
    evidence: float
    joints: list[Joint]  # all that it makes
    groups: list[int]  # the first stays where it is
    moved: list[Group]
    bounds: list[tuple[int, bool]]


class Joining:
    """Groups of pieces, at first of one each."""

    def __init__(self, evidence: Evidence, twins: Array) -> None:
        self._evidence, self._twins = evidence, twins.tolist()
        self._has_twin = (np.bincount(twins)[twins] > 1).tolist()
        self._weights = dict(zip(map(tuple, evidence.pairs.tolist()), evidence.weights.tolist(), strict=True))
        count, is_flat = len(evidence.pieces), evidence.pieces.is_flat.tolist()
        self.groups = {piece: Group.of({0j: 4 * piece}, is_flat) for piece in range(count)}
        self._group_of, self._cell_of, self._top_of = list(range(count)), [0j] * count, list(range(0, 4 * count, 4))
        self._mates = np.full(4 * count, -1)

    def run(self) -> list[Group]:
        """Return the groups, largest first."""
        caution = self._evidence.caution
        while self._round(_SURE + caution):
            pass
        part_of = list(self._group_of)
        while self._round(_ON_TRIAL + caution):
            pass
        links: dict[Link, float] = defaultdict(float)
        for ours, theirs in joints_in(*(group.tops for group in self.groups.values())).tolist():
            low, high = sorted((part_of[ours // 4], part_of[theirs // 4]))
            if low != high:
                links[low, high] += self._weights[ours, theirs] - caution
        clusters = confirmed_clusters(links, _SURE + self._evidence.cost_of_choice)
        kept: dict[int, dict[complex, int]] = defaultdict(dict)
        for part, cell, top in zip(part_of, self._cell_of, self._top_of, strict=True):
            kept[clusters.get(part, part)][cell] = top
        is_flat = self._evidence.pieces.is_flat.tolist()
        return [Group.of(tops, is_flat) for tops in sorted(kept.values(), key=len, reverse=True)]

    def _round(self, enough: float) -> bool:
        """Take the best moves. The weaker ones wait, since those may bring more to weigh them by."""
        proposals, seen = self._proposals(enough), set()
        moves: list[tuple[list[Joint], _Move]] = []
        for joints in proposals:
            if len(joints) == 1 and (min(joints[0]), max(joints[0])) in seen:
                continue
            if move := self._move(joints):
                moves.append((joints, move))
                seen.update(move.joints if len(move.groups) == 2 else [])
        moves.sort(key=lambda each: -each[1].evidence)
        offers: dict[int, list[tuple[float, int]]] = {}
        for _, move in moves:
            for ours, theirs in move.joints:
                offers.setdefault(ours, []).append((move.evidence, theirs))
                offers.setdefault(theirs, []).append((move.evidence, ours))
        least, taken = enough, False
        for joints, planned in moves:
            if planned.evidence < least:
                break
            if self._leads(planned, offers) and (move := self._move(joints)) and move.evidence >= enough:
                least, taken = max(least, min(planned.evidence / 2, 2 * _SURE)), True
                self._take(move)
        return taken

    def _leads(self, move: _Move, offers: dict[int, list[tuple[float, int]]]) -> bool:
        """Whether no other mate comes near for any of its sides. `offers` are each side's mates, best first."""
        for joint in move.joints:
            for ours, theirs in joint, joint[::-1]:
                for evidence, other in offers[ours] if not self._has_twin[ours] else []:  # its twin can go there
                    if evidence <= move.evidence - _LEAD:
                        break
                    if self._twins[other] != self._twins[theirs]:
                        return False
        return True

    def _proposals(self, enough: float) -> list[list[Joint]]:
        """Likely joints between groups, alone and as rings around a corner."""
        evidence, group_of = self._evidence, np.array(self._group_of).repeat(4)
        pairs = evidence.pairs
        is_open = (self._mates[pairs] < 0).all(axis=1) & (group_of[pairs[:, 0]] != group_of[pairs[:, 1]])
        is_open &= evidence.weights > 0
        mates, costs = ranked(pairs[is_open], -evidence.weights[is_open], len(group_of), _MATES)
        mates[costs > costs[:, :1] + _HOPELESS] = -1
        ours, ranks = np.nonzero(mates >= 0)
        singles = np.column_stack([ours, mates[ours, ranks]])
        # Two loose pieces meet along one joint only, so it needs no look unless it could win or be a rival.
        is_loose = np.bincount(group_of)[group_of] == 4
        is_weak = is_loose[singles].all(axis=1) & (-costs[ours, ranks] - evidence.cost_of_choice < enough - _LEAD)

        is_joined = self._mates >= 0
        mates[is_joined, 0], costs[is_joined, 0] = self._mates[is_joined], 0
        rings, weights = ours[:, None], -costs[ours, ranks]
        rings = np.column_stack([rings, singles[:, 1]])
        for _ in range(3):  # each next joint is on the side that ends at the same corner
            sides = side_toward(rings[:, -1], -1)
            rows, ranks = np.nonzero(mates[sides] >= 0)
            rings = np.column_stack([rings[rows], sides[rows], mates[sides[rows], ranks]])
            weights = weights[rows] - costs[sides[rows], ranks]
        is_closed = side_toward(rings[:, -1], -1) == rings[:, 0]
        rings, weights = rings[is_closed], weights[is_closed]
        groups = 1 + np.count_nonzero(np.diff(np.sort(group_of[rings[:, ::2]], axis=1)), axis=1)
        is_first = rings[:, 0] == np.where(is_joined[rings[:, ::2]], len(mates), rings[:, ::2]).min(axis=1)
        rings = rings[is_first & (groups > 2) & (weights - (groups - 1) * evidence.cost_of_choice > -_SURE)]
        return [[(a, b), (c, d), (e, f)] for a, b, c, d, e, f, *_ in rings.tolist()] + [
            [(a, b)] for a, b in singles[~is_weak].tolist()
        ]

    def _move(self, chain: list[Joint]) -> _Move | None:
        """Lay the groups together along joints of which each starts where the last ended, if they can lie so."""
        moves = {self._group_of[chain[0][0] // 4]: (0, 0j)}  # quarter turns, and then a shift
        for ours, theirs in chain:
            quarters, shift = moves[self._group_of[ours // 4]]
            direction = (ours - self._top_of[ours // 4] + quarters) % 4
            cell = self._cell_of[ours // 4] * QUARTERS[quarters] + shift + STEPS[direction]
            quarters = (direction + 2 - theirs + self._top_of[theirs // 4]) % 4
            move = quarters, cell - self._cell_of[theirs // 4] * QUARTERS[quarters]
            if moves.setdefault(self._group_of[theirs // 4], move) != move:
                return None
        if len(moves) == 1:
            return None
        names = sorted(moves, key=lambda name: -len(self.groups[name].tops))
        back, origin = moves[names[0]]
        laid = [self.groups[names[0]]]
        for quarters, shift, group in ((*moves[name], self.groups[name]) for name in names[1:]):
            laid.append(group.moved((quarters - back) % 4, (shift - origin) * QUARTERS[-back]))
        if (bounds := joined_bounds(laid)) is None:
            return None
        joints: list[Joint] = []
        for index, group in enumerate(laid[1:], 1):
            for other in laid[:index]:
                if any(cell in other.tops for cell in group.tops):
                    return None
                joints += [(min(joint), max(joint)) for joint in contacts(group.tops, other.tops)]
        if unknown := [joint for joint in joints if joint not in self._weights]:
            self._weights.update(zip(unknown, self._evidence.weigh(np.array(unknown)).tolist(), strict=True))
        weights = [self._weights[joint] for joint in joints]
        if min(weights) < _WORST_JOINT:
            return None
        return _Move(sum(weights) - (len(laid) - 1) * self._evidence.cost_of_choice, joints, names, laid[1:], bounds)

    def _take(self, move: _Move) -> None:
        kept = self.groups[move.groups[0]]
        kept.bounds = move.bounds
        for name, group in zip(move.groups[1:], move.moved, strict=True):
            del self.groups[name]
            kept.tops |= group.tops
            for cell, top in group.tops.items():
                self._group_of[top // 4], self._cell_of[top // 4], self._top_of[top // 4] = move.groups[0], cell, top
        joints = np.array(move.joints)
        self._mates[joints] = joints[:, ::-1]
