"""The remedy for false fits: one joint of each pair is offered new ones, and takes one that fits fewer others."""

import numpy as np

from jigsaw.cut.joints.draw import Dealer, Dealt
from jigsaw.cut.layout import FIXED, Layout
from jigsaw.geometry import ragged
from jigsaw.geometry.chance import Dice
from jigsaw.geometry.ragged import Bools, Ints, marked
from jigsaw.verify.fits import FLATTENING, Shapes, fitting_pairs, fitting_pairs_with, pairs_to_measure, suspects
from jigsaw.verify.rules import Rules

_OFFERS_A_ROUND, _OFFERS_A_JOINT = 400, (4, 32)
"""A round has a fixed cost, so the fewer joints are left, the more offers each gets, within these bounds."""

_MOST_PAIRS, _PAIRS_A_JOINT = 150_000, 60
"""Pairs to measure, plus so many for each joint, past which the board has no room for so many shapes."""

_PATIENCE, _PROGRESS = 6, 0.25
"""The work stops when this many rounds in a row have removed under this share of the false fits.

One such round is enough where there are more false fits than joints, since that board will never be free of them.
"""

_FEW_FITS = 10
"""So few are cheap to keep trying at, for three times as long."""


class FalseFits:
    """The pairs of a board's joints that are not distinct, kept up to date as joints change.

    Fixed cuts stay, and deliberate copies are not compared.
    """

    def __init__(self, layout: Layout, rules: Rules) -> None:
        puzzle, self._tolerance = layout.puzzle, rules.distinct
        self._joints = joints = puzzle.joints[~layout.is_copy[puzzle.joints]]
        self._free = layout.treatment[joints] != FIXED
        self._pairs: Ints = np.empty((0, 2), dtype=np.int64)
        self._history: list[int] = []
        if self._free.any():
            self._shapes = Shapes.of(puzzle.curves.take(joints), self._tolerance * FLATTENING)
            most = _MOST_PAIRS + _PAIRS_A_JOINT * len(joints)
            if len(joints) ** 2 <= most or pairs_to_measure(self._shapes, self._tolerance) <= most:
                self._pairs = fitting_pairs_with(self._shapes, np.flatnonzero(self._free), self._tolerance)

    @property
    def rounds(self) -> int:
        return len(self._history)

    @property
    def is_worth_mending(self) -> bool:
        history, left = self._history, len(self._pairs)
        patience = 3 * _PATIENCE if left <= _FEW_FITS else _PATIENCE if left < len(self._joints) else 1
        return left > 0 and (len(history) < patience or left <= (1 - _PROGRESS) * history[-patience])

    def better_joints(self, dealer: Dealer, cards: Ints) -> tuple[Ints, Dealt]:
        """Return some cuts, with their copies, and new joints for them that fit fewer others. `settle` must follow."""
        layout, joints, pairs, number = dealer.layout, self._joints, self._pairs, self.rounds
        is_stuck = self._history[-2:] == [len(pairs)] * 2
        self._history.append(len(pairs))
        # A cut that carving has made gives way first, so that a figure changes no joint far from it. Otherwise the
        # two joints of a pair take turns by lot, since one may be hemmed in.
        lot = Dice(dealer.spec.seed, layout.key[joints], number).uniform("yield")
        priority = np.where(self._free, lot + (layout.age[joints] == 0) * (not is_stuck), -1)
        rows = ragged.distinct(pairs[np.arange(len(pairs)), priority[pairs].argmax(axis=1)])
        count = int(np.clip(_OFFERS_A_ROUND // len(rows), *_OFFERS_A_JOINT))
        salts = np.tile(1 + np.arange(count), len(rows))
        offers = dealer.offers(joints[rows.repeat(count)], salts)
        roomy = np.flatnonzero(~dealer.lacks_room(joints[rows.repeat(count)], offers.cards, cards))
        offers, salts, row = offers.take(roomy), salts[roomy], rows[roomy // count]
        shapes, doubts = Shapes.of(offers.joints, self._tolerance * FLATTENING), np.zeros_like(row)
        for offer, _, _ in suspects(shapes, self._shapes, self._tolerance):
            np.add.at(doubts, offer, 1)
        rows = ragged.distinct(row)
        best = np.lexsort((doubts, row))[np.searchsorted(row, rows)]
        offer, other = fitting_pairs(shapes.take(best), self._shapes, self._tolerance).T
        found = np.stack([rows[offer], other], axis=1)[rows[offer] != other]
        fits, now = (np.bincount(each, minlength=len(joints))[rows] for each in (found[:, 0], pairs.ravel()))
        # Where both joints of a pair are hemmed in, one passes the false fit on to a joint that may not be.
        is_better = fits < now + is_stuck
        rows, best = rows[is_better], best[is_better]
        self._offered = rows, shapes.take(best), found
        cuts = joints[rows]
        if not layout.is_copy.any():
            return cuts, offers.take(best)
        together = np.flatnonzero(layout.with_copies(marked(len(layout.key), cuts)))
        return together, dealer.offers(together, salts[best][np.searchsorted(cuts, layout.copy_of[together] >> 1)])

    def settle(self, kept: Bools) -> None:
        """Take note of which cuts have kept their better joints."""
        rows, shapes, with_old = self._offered
        taken = np.flatnonzero(kept[self._joints[rows]])
        rows, shapes = rows[taken], shapes.take(taken)
        self._shapes.put(rows, shapes)
        changed, pairs = marked(len(self._joints), rows), self._pairs
        with_old = with_old[changed[with_old[:, 0]] & ~changed[with_old[:, 1]]]
        among_new = rows[fitting_pairs(shapes, shapes, self._tolerance)]
        self._pairs = np.concatenate([pairs[~changed[pairs].any(axis=1)], with_old, among_new])
