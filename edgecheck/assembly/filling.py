"""Fill a grid with the pieces that are left, following many partial layouts at once.

No single joint may be sure in a poor photo, or on a die whose joints are alike. A layout in which nearly every
piece fits on every side can still be, because each piece must go somewhere.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from edgecheck.assembly.evidence import Evidence
from edgecheck.assembly.groups import STEPS, Grid, Group, cells_of, joints_in, side_toward
from edgecheck.formula import grid_counts
from edgecheck.scan.masks import Array

MOST_LOOSE = 320  # pieces; the table of all their pairs grows with the square
_WORK = 30_000_000  # follow as many layouts as keep layouts times cells times sides below this
_LAYOUTS = (40, 600)  # the fewest and the most that are followed at once
_RIGHT_CLASS = math.log(2)  # the evidence in a tab facing a blank, which chance gives half the time
_WEAK = -7.0  # the least that a joint weighs which has not been measured
_MOST_MEASURED = 30_000  # pairs of sides; of more, only the likely ones are measured
_INSISTING = 15.0  # the cost of an empty place that leaves a piece over, if every piece must go somewhere
_TIE = 2.0  # two layouts that differ by less evidence are both likely
_CAUTION = 1.7  # times the cost of choosing among the empty places: what a piece needs to stay


@dataclass(frozen=True)
class Filling:
    """`tops` maps cells to the side that faces up. `evidence` is net of every choice and every empty place."""

    tops: dict[complex, int]
    grid: Grid
    evidence: float


class Filler:
    """Fills grids around the `fixed` group, which has a corner of the border or is empty."""

    def __init__(self, evidence: Evidence, fixed: Group | None) -> None:
        self._evidence, self._fixed = evidence, fixed
        pieces = evidence.pieces
        is_loose = ~pieces.is_repeat
        is_open = ~pieces.is_flat
        if fixed:
            is_loose[fixed.pieces] = False
            is_open[joints_in(fixed.tops).ravel()] = False
        self._loose = np.flatnonzero(is_loose.repeat(4))
        # A row for each open side and a last one for an empty place; a column for each side of a loose piece.
        sides = np.flatnonzero(is_open)
        self._row_of = np.full(len(is_open) + 1, len(sides))
        self._row_of[sides] = np.arange(len(sides))
        table = np.vstack([self._weights(sides) + _RIGHT_CLASS, np.zeros(len(self._loose))]).astype(np.float32)
        facing = [side_toward(np.arange(len(self._loose)), direction) for direction in range(4)]
        self._tables = [table[:, sides] for sides in facing]  # by the direction in which the loose piece is touched
        self._is_flat = pieces.is_flat[self._loose[np.column_stack(facing)]]

    def _weights(self, sides: Array) -> Array:
        evidence, kinds = self._evidence, self._evidence.pieces.kinds
        can_meet = np.zeros((len(sides), len(self._loose)), bool)
        for ours, theirs in evidence.pieces.mating_groups:
            can_meet |= np.outer(np.isin(sides, ours), np.isin(self._loose, theirs))
        # A pair that is not measured fits no better than the worst of the side's likely pairs.
        worst = np.zeros(len(kinds))
        np.minimum.at(worst, evidence.pairs, evidence.weights[:, None].clip(_WEAK))
        table = np.where(can_meet, worst[sides, None], -np.inf)
        rows, columns = np.nonzero(can_meet)
        if len(rows) <= _MOST_MEASURED:
            table[rows, columns] = evidence.weigh(np.column_stack([sides[rows], self._loose[columns]]))
            return table
        column_of = np.full(len(kinds), -1)
        column_of[self._loose] = np.arange(len(self._loose))
        for ours, theirs in evidence.pairs.T, evidence.pairs.T[::-1]:
            is_listed = (self._row_of[ours] < len(sides)) & (column_of[theirs] >= 0)
            table[self._row_of[ours[is_listed]], column_of[theirs[is_listed]]] = evidence.weights[is_listed]
        return table

    def fill(self, columns: int, rows: int, insist: bool = False) -> Filling | None:
        """The likeliest layout on this grid, or None if the fixed group does not lie on it.

        With `insist`, every piece is put somewhere, if its tabs and blanks allow that.
        """
        fixed = self._fixed_on(columns, rows)
        if fixed is None:
            return None
        order = _filling_order(columns, rows, set(fixed))
        step_of, count = {cell: step for step, cell in enumerate(order)}, len(self._loose) // 4
        width = int(np.clip(_WORK / max(len(order) * len(self._loose), 1), *_LAYOUTS))
        tables = self._tables
        cost_of_empty = math.log(columns * rows / (max(len(order) - count, 0) + 0.5))
        layouts, is_used, totals = np.full((1, len(order)), -1), np.zeros((1, count + 1), bool), np.zeros(1, np.float32)
        for step, cell in enumerate(order):
            gains = np.zeros((len(totals), len(self._loose) + 1), np.float32)  # the last is for leaving it empty
            for direction, near in enumerate(cell + move for move in STEPS):
                if near in fixed:
                    gains[:, :-1] += tables[direction][self._row_of[side_toward(fixed[near], direction + 2)]]
                elif step_of.get(near, step) < step:
                    tops = layouts[:, step_of[near]]
                    gains[:, :-1] += tables[direction][
                        self._row_of[np.where(tops < 0, -1, side_toward(tops, direction + 2))]
                    ]
            gains[:, :-1] -= math.log(4 * max(count - step, len(order) - step))
            gains[:, :-1][is_used[:, :-1].repeat(4, axis=1) | ~self._suits_border(cell, columns, rows)] = -np.inf
            is_one_too_many = (layouts[:, :step] < 0).sum(axis=1) >= len(order) - count
            gains[:, -1] = -cost_of_empty - insist * _INSISTING * is_one_too_many
            reached = (gains + totals[:, None]).ravel()
            best = np.argpartition(-reached, min(width, len(reached) - 1))[:width]
            best = best[np.isfinite(reached[best])]
            parents, choices = np.divmod(best, gains.shape[1])
            layouts, is_used, totals = layouts[parents], is_used[parents], reached[best]
            layouts[:, step] = np.append(self._loose, -1)[choices]
            is_used[np.arange(len(best)), choices // 4] = True
        chosen = zip(order, layouts[totals.argmax()].tolist(), strict=True)
        return Filling(fixed | {cell: top for cell, top in chosen if top >= 0}, (columns, rows), float(totals.max()))

    def rivals(self, filling: Filling, tops: dict[complex, int]) -> tuple[list[tuple[int, int]], set[int]]:
        """For loose pieces among `tops`: pairs that could trade places, and those that suit an empty place as well."""
        fixed = self._fixed_on(*filling.grid) or {}
        cells = [cell for cell in cells_of(*filling.grid) if cell not in fixed]
        scores = np.zeros((len(cells), len(self._loose)), np.float32)
        for row, cell in zip(scores, cells, strict=True):
            row[~self._suits_border(cell, *filling.grid)] = -np.inf
            for direction, step in enumerate(STEPS):
                if cell + step in tops:
                    row += self._tables[direction][self._row_of[side_toward(tops[cell + step], direction + 2)]]
        scores, pieces = scores.reshape(len(cells), len(self._loose) // 4, 4).max(axis=2), self._loose[::4] // 4
        is_filled = np.array([cell in tops for cell in cells], bool)
        own = np.searchsorted(pieces, [tops[cell] // 4 for cell in cells if cell in tops])
        losses = scores[is_filled][np.arange(len(own)), own][:, None] - scores[is_filled]
        losses[:, own] += losses[:, own].T.copy()
        trades = [(int(pieces[own[a]]), int(pieces[b])) for a, b in np.argwhere(losses < _TIE) if own[a] != b]
        elsewhere = scores[~is_filled][:, own].max(axis=0, initial=-np.inf)
        return trades, set(pieces[own[scores[is_filled][np.arange(len(own)), own] - elsewhere < _TIE]].tolist())

    def _suits_border(self, cell: complex, columns: int, rows: int) -> Array:
        """For each loose side, whether its piece has just the flat sides that the cell needs, with that side up."""
        is_outside = [
            not (0 <= near.real < columns and 0 <= near.imag < rows) for near in (cell + step for step in STEPS)
        ]
        return np.asarray((self._is_flat == is_outside).all(axis=1))

    def _fixed_on(self, columns: int, rows: int) -> dict[complex, int] | None:
        """The fixed group's cells on this grid, or None if it does not lie on it."""
        if self._fixed is None:
            return {}
        corner = self._fixed.corner_on(columns, rows)
        return None if corner is None else {cell - corner: top for cell, top in self._fixed.tops.items()}


def _filling_order(columns: int, rows: int, filled: set[complex]) -> list[complex]:
    """The empty cells, each next one having the most neighbors by then, so that a wrong piece soon shows."""
    neighbors = {
        cell: sum(cell + step in filled for step in STEPS) for cell in cells_of(columns, rows) if cell not in filled
    }
    order = []
    while neighbors:
        order.append(cell := max(neighbors, key=lambda cell: (neighbors[cell], -max(cell.real, cell.imag))))
        del neighbors[cell]
        for step in STEPS:
            if cell + step in neighbors:
                neighbors[cell + step] += 1
    return order


def sure_part(
    filling: Filling, evidence: Evidence, fixed: Group | None, unsure: Iterable[int] = ()
) -> dict[complex, int]:
    """Return the largest part of the layout whose joints have evidence enough, without the `unsure` pieces."""
    tops = filling.tops
    joints = joints_in(tops)
    weights = (evidence.weigh(joints) + _RIGHT_CLASS).tolist()
    settled = set(fixed.pieces) if fixed else set()
    pairs, full = (joints // 4).tolist(), grid_counts(*filling.grid)
    flats = evidence.pieces.is_flat.reshape(-1, 4).sum(axis=1)
    # A piece needs the more evidence the more empty places its class has, each in every way up that it can lie.
    laid = np.bincount(flats[np.array(list(tops.values())) // 4], minlength=3)
    empty = np.array([full.interior, full.edge, full.corner]) - laid
    least = (_CAUTION + evidence.caution / 3) * np.log(1 + empty * (4, 1, 1) + empty.sum() / 4)[flats]
    part = {top // 4 for top in tops.values()} - set(unsure)
    while True:
        links = [(pair, weight) for pair, weight in zip(pairs, weights, strict=True) if part.issuperset(pair)]
        part = _largest_cluster(links, settled, least)
        held = dict.fromkeys(part, 0.0)
        for (ours, theirs), weight in links:
            if ours in part and theirs in part:
                held[ours] += weight
                held[theirs] += weight
        weakest = min(part - settled, key=lambda piece: held[piece] - least[piece], default=None)
        if weakest is None or held[weakest] >= least[weakest]:
            return {cell: top for cell, top in tops.items() if top // 4 in part}
        part.remove(weakest)  # what it alone held to the rest goes too, in the next round


def _largest_cluster(joints: list[tuple[list[int], float]], settled: set[int], least: Array) -> set[int]:
    """Merge clusters of pieces, strongest link first, and return the largest. The `settled` pieces start as one.

    A link needs the `least` evidence of every piece in the smaller cluster. Up to four loose pieces merge on any
    evidence, since they must still be joined to the rest.
    """
    members = {-1: set(settled)} | {piece: {piece} for joint, _ in joints for piece in joint if piece not in settled}
    links: dict[tuple[int, int], float] = {}
    for joint, weight in joints:
        low, high = sorted(-1 if piece in settled else piece for piece in joint)
        if low != high:
            links[low, high] = links.get((low, high), 0) + weight

    def is_enough(link: tuple[int, int]) -> bool:
        small, large = sorted((members[name] for name in link), key=len)
        is_starting = link[0] >= 0 and len(small) + len(large) <= 4
        return links[link] >= (0 if is_starting else max(least[piece] for piece in small))

    while pair := max(filter(is_enough, links), key=links.__getitem__, default=None):
        kept, gone = pair
        members[kept] |= members.pop(gone)
        del links[pair]
        for link in [link for link in links if gone in link]:
            low, high = sorted(kept if name == gone else name for name in link)
            links[low, high] = links.get((low, high), 0) + links.pop(link)
    return max(members.values(), key=len)
