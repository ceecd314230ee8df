"""The repair loop: from a layout to a proven puzzle.

Each round draws the joints that are missing, finds the faults near them, and gives each cut at fault the remedy of its
level. Once there are none, the whole board is judged. Nothing depends on order, so some rows of a grid come out as
they do in the whole board.

| fault | remedy |
|---|---|
| a thin wall, a tight bend, a loose tab or a sharp point | another joint, ever smaller; in the end a bare side |
| one that is left, an unheld piece or a runt | `remedies.mended` |
| a false fit | a joint that fits fewer others, which is taken back if it makes a fault |
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import count
from typing import TYPE_CHECKING

import numpy as np

from jigsaw.cut.effort import FULL, Effort
from jigsaw.cut.joints.draw import LEVELS_A_SIZE, Dealer, Dealt, giving_way
from jigsaw.cut.joints.handsome import SIZES
from jigsaw.cut.joints.spec import JointSpec
from jigsaw.cut.joints.stock import STRAIGHT, Stock
from jigsaw.cut.joints.unique import FalseFits
from jigsaw.cut.layout import BARE, FIXED, GROWN, TAB, Layout
from jigsaw.cut.remedies import mended
from jigsaw.errors import Unmet
from jigsaw.geometry import ragged
from jigsaw.geometry.chance import Dice
from jigsaw.geometry.curves import Curves, lines, snap
from jigsaw.geometry.ragged import Bools, Ints, marked
from jigsaw.puzzle import PLAIN, flatten_cuts
from jigsaw.verify.classify import tab_directions
from jigsaw.verify.clearance import UNMEASURED, clear_pieces
from jigsaw.verify.faults import Faults, Proven, find_faults
from jigsaw.verify.walls import pointed_cuts

if TYPE_CHECKING:
    from jigsaw.cut.tilings.tiling import SideStyle

# The levels from which a sharp point is let be, a tab is given up if its pieces can spare it, and is given up anyway.
_POINTS_PASS, _SPARED, _GIVEN_UP = (LEVELS_A_SIZE * sizes for sizes in (2, len(SIZES) - 1, len(SIZES) + 1))

ROUNDS, PATIENCE = 30, 5
"""The rounds of one layout's joints. Only new joints give way, but in every fifth round those in their way do too."""

_MOST_STUCK = {False: 1 / 7, True: 0.6}
"""The share of the tabs that may be at fault even when small, without and with bare sides, before it is hopeless."""

_MOST_BARE = 0.5
"""If more than this share of the sides found no room for a tab, the pieces are too small for them."""

_MOST_FAULTY = 0.3
"""If more than this share of the pieces is at fault, mending them one by one is no use."""

_FAIR_SAMPLE = 30
"""In pieces. If a board of at least this many fails widely, another layout of it would fail too."""

_SHORT_SIDE = 0.85
"""Of the length that holds the smallest usual tab: a side under this goes bare."""

_FEW_TABS = 8
_STREAMS_A_REPAIR, _STREAMS_A_ROUND = 1 << 20, 16
_AT_ONCE = 2048


@dataclass(frozen=True, eq=False)
class Repaired:
    layout: Layout
    faults: Faults  # none that make it unsound; false fits are not counted
    directions: Ints  # of the tabs, as `tab_directions` gives them
    trail: list[Ints | None]  # the cuts that were dealt, step by step; None where any cut might have been


def repair(
    layout: Layout,
    joints: JointSpec,
    sides: SideStyle | None,
    effort: Effort = FULL,
    stream: int = 0,
    known: Faults | None = None,
    proven: Proven | None = None,
) -> Repaired:
    """Draw the joints that `layout` lacks, and mend what `find_faults` objects to. Raises Unmet.

    Without `sides`, no junction moves. Another `stream` gives other joints. Faults that are `known` from before an
    edit are let be, and what is `proven` of the layout's puzzle is not measured again.
    """
    board, mendings = _Board(layout, joints, proven or Proven.nothing(layout.puzzle)), 0
    fits: FalseFits | None = None  # once the board is sound
    for number in count():
        if not board.layout.drawn.all():
            board.deal_missing(Dealer(board.layout, joints, board.stock, _stream_of(stream, number)))
            if not number and _is_crowded(board.layout, effort.most_crowded):
                raise Unmet("walls", is_final=True)
        elif fits and fits.is_worth_mending:
            dealer = Dealer(board.layout, joints, board.stock, _stream_of(stream + 1, 0) - 1 - fits.rounds)
            fits.settle(board.try_joints(*fits.better_joints(dealer, board.cards)))
        else:
            faults = board.judged() if effort.judges else board.faults_near(np.zeros_like(board.layout.drawn))
            if not (faults.sound or (known and faults.is_no_worse_than(known))):
                if mendings + 1 >= effort.repairs:
                    raise Unmet("walls" if len(faults.conflicts) or not len(faults.unheld_pieces) else "locks")
                board.mend(faults, sides, mendings)
                fits, mendings = None, mendings + 1
                continue
            if not fits and effort.minds_fits and joints.fits == "unique":
                fits = FalseFits(board.layout, joints.rules)
            if not (fits and fits.is_worth_mending):
                break
    return Repaired(board.layout, faults, board.directions(), board.trail)


def _stream_of(repair_stream: int, round_number: int) -> int:
    """Return the first of the random streams that belong to this round of this repair alone."""
    return repair_stream * _STREAMS_A_REPAIR + round_number * _STREAMS_A_ROUND


def _is_crowded(layout: Layout, share: float) -> bool:
    """Return whether over this share of the tabs lack a joint. A few may on any board."""
    tabs = layout.treatment == TAB
    return bool((tabs & ~layout.drawn).sum() > max(share * tabs.sum(), _FEW_TABS))


def unwanted_fits(layout: Layout, faults: Faults) -> float:
    """Return the false fits that no trick asked for, or infinity if they were too many to count."""
    # A group of k copies of one joint makes k(k - 1)/2 false fits on purpose.
    copies = np.bincount(layout.copy_of[layout.is_copy] >> 1)
    return np.inf if faults.false_fits is None else faults.false_fits - int((copies * (copies + 1) // 2).sum())


class _Board:
    """A layout under repair, with the card of each cut and what is proven so far."""

    def __init__(self, layout: Layout, spec: JointSpec, proven: Proven) -> None:
        self._spec, self.stock = spec, Stock(spec)
        self._needed = layout.key[:0]  # sides that must try a tab however short they are, since they cannot be recut
        self.trail: list[Ints | None] = []
        self._start(layout, proven)

    def _start(self, layout: Layout, proven: Proven) -> None:
        spec, puzzle = self._spec, layout.puzzle
        styles = tuple(dict.fromkeys([*puzzle.styles, *(connector.name for connector in spec.connectors)]))
        self._style_of = np.array([*(styles.index(connector.name) for connector in spec.connectors), PLAIN])
        puzzle = replace(puzzle, styles=styles, edge_style=np.where(layout.drawn, puzzle.edge_style, PLAIN))
        treatment = layout.treatment
        if spec.tab_size == 0 and not spec.locks:
            # A push fit of no size is a tangram's straight side.
            flat = np.flatnonzero((treatment == TAB) & (puzzle.curves.counts == 1))
            puzzle = puzzle.with_cuts(flat, Curves.regular(snap(lines(*puzzle.nodes[puzzle.ends[flat].T]))[:, None]))
            treatment, proven = np.where(treatment == TAB, FIXED, treatment), Proven.nothing(puzzle)
        self._tabs = int(np.count_nonzero(treatment == TAB))
        if spec.may_go_bare and spec.locks:
            is_short = (
                (treatment == TAB) & ~layout.drawn & (layout.base.curves.lengths() < _SHORT_SIDE * spec.shortest_side)
            )
            treatment = np.where(layout.with_copies(is_short & ~np.isin(layout.key, self._needed)), BARE, treatment)
        self._bare_at_first = int(np.count_nonzero(layout.treatment == BARE))
        self.layout = replace(layout, puzzle=puzzle, treatment=treatment, drawn=layout.drawn | (treatment == FIXED))
        self.cards = np.full(len(treatment), UNMEASURED)
        fixed = np.flatnonzero(self.layout.drawn & (puzzle.curves.counts == 1))
        self.cards[fixed[puzzle.curves.take(fixed).straight]] = STRAIGHT
        self._proven, self._round = proven, 0

    def deal_missing(self, dealer: Dealer) -> None:
        """Draw each joint that is missing. Those that are then at fault go up a level, and are missing again."""
        layout, spec, missing = self.layout, self._spec, ~self.layout.drawn
        cuts = np.flatnonzero(missing & (layout.treatment != GROWN))
        is_plain = dealer.is_plain(cuts)
        if len(others := cuts[~is_plain]):
            self._put(others, dealer.offers(others, np.zeros_like(others)))
        if len(plain := cuts[is_plain]):
            self.cards[missing & (layout.treatment == GROWN)] = UNMEASURED
            self._put(
                plain,
                dealer.with_room(plain, self.cards, self._proven.walls, self.trail, not self._round),
                is_cleared=True,
            )
        if (to_grow := missing & (layout.treatment == GROWN)).any():
            from jigsaw.cut.joints.grown import with_growth

            before, self.layout = self.layout.puzzle, with_growth(self.layout, to_grow, spec, dealer.stream)
            self.cards[to_grow], self._proven = UNMEASURED, self._proven.carried(before, self.layout.puzzle)
        self._round += 1
        self.trail.append(cuts if self._round % PATIENCE else None)
        may = np.isin(layout.treatment, (TAB, BARE)) & (
            layout.level < _GIVEN_UP + PATIENCE if spec.may_go_bare else True
        )
        pairs = self._conflicts(missing & ~to_grow)
        at_fault = marked(len(may), giving_way(pairs, may & missing, layout.key, dealer.stream))
        if not self._round % PATIENCE:
            at_fault[pairs[at_fault[pairs].any(axis=1)]] = True
        self._escalate(layout.with_copies(at_fault & may & (self._round < ROUNDS)), dealer.stream)

    def _escalate(self, at_fault: Bools, stream: int) -> None:
        layout, spec = self.layout, self._spec
        level, treatment = layout.level + at_fault, layout.treatment
        stuck = at_fault & (treatment == TAB) & (level >= _SPARED)
        is_final = len(layout.base) >= _FAIR_SAMPLE
        if np.count_nonzero(stuck) > max(_MOST_STUCK[spec.may_go_bare] * len(layout.base.joints), _FEW_TABS):
            raise Unmet("walls" if self._proven.locked[stuck].any() or not spec.locks else "locks", is_final=is_final)
        if spec.may_go_bare and stuck.any():
            treatment = np.where(
                layout.with_copies(_spared(layout, stuck, stream) | (stuck & (level >= _GIVEN_UP))), BARE, treatment
            )
        if np.count_nonzero(treatment == BARE) - self._bare_at_first > _MOST_BARE * self._tabs + 2:
            raise Unmet("walls", is_final=is_final)
        self.layout = replace(layout, level=level, treatment=treatment, drawn=~at_fault)

    def try_joints(self, cuts: Ints, dealt: Dealt) -> Bools:
        """Put these joints on a sound board, and return the cuts that keep theirs because they make no fault."""
        layout, cards = self.layout, self.cards
        kept = changed = marked(len(cards), cuts)
        old = Dealt(layout.puzzle.curves.take(cuts), cards[cuts], np.full(len(cuts), -1))
        styles = layout.puzzle.edge_style
        self._put(cuts, dealt)
        while changed.any():
            pairs = self._conflicts(changed)
            changed = layout.with_copies(marked(len(cards), giving_way(pairs, kept, layout.key, 0)))
            back = np.flatnonzero(changed[cuts])
            self._put(cuts[back], old.take(back))
            kept = kept & ~changed
        self.layout = replace(self.layout, puzzle=replace(self.layout.puzzle, edge_style=styles))
        return kept

    def _put(self, cuts: Ints, dealt: Dealt, is_cleared: bool = False) -> None:
        """Give these cuts their joints. Unless their pieces are `is_cleared` already, look them up in the tables."""
        if not len(cuts):
            return
        puzzle, walls = self.layout.puzzle, self._proven.walls
        styles = puzzle.edge_style.copy()
        styles[cuts], self.cards[cuts] = self._style_of[dealt.styles], dealt.cards
        self.layout = replace(self.layout, puzzle=replace(puzzle.with_cuts(cuts, dealt.joints), edge_style=styles))
        self._proven.locked[cuts] = self.stock.locks[dealt.cards] & (dealt.cards != UNMEASURED)
        self._proven.distinct[cuts] = False
        if not is_cleared:
            base = self.layout.base
            pieces = base.pieces_beside(cuts)
            walls[pieces] = clear_pieces(base, pieces, self.cards, self.stock.profiles, self._spec.rules.width).walls

    def _conflicts(self, near: Bools) -> Ints:
        """Return the (n, 2) cuts near these that are at fault together. One that is at fault alone is given twice."""
        layout, spec = self.layout, self._spec
        doubtful = layout.base.pieces_beside(np.flatnonzero(near & (layout.level < _POINTS_PASS)))
        doubtful = doubtful[self._proven.walls[doubtful] < spec.rules.width]
        points = (
            pointed_cuts(layout.puzzle, doubtful, spec.cell, spec.sharpest)
            if spec.fits != "identical"
            else doubtful[:0, None].repeat(2, 1)
        )
        faults = self.faults_near(near)
        loose = np.flatnonzero(near & (layout.treatment == TAB) & ~faults.proven.locked & spec.locks)
        return np.concatenate(
            [
                faults.conflicts,
                np.stack([loose, loose], axis=1),
                points[(layout.level[points] < _POINTS_PASS).all(axis=1)],
            ]
        )

    def faults_near(self, cuts: Bools) -> Faults:
        spec = self._spec
        faults = find_faults(self.layout.puzzle, spec.rules, must_lock=spec.locks, near=cuts, proven=self._proven)
        self._proven = faults.proven
        return faults

    def judged(self) -> Faults:
        """Return the faults of the whole board, false fits aside. Raises Unmet if a tab that must lock does not."""
        layout, spec = self.layout, self._spec
        faults = find_faults(layout.puzzle, spec.rules, fits=False, must_lock=spec.locks, proven=self._proven)
        self._proven = faults.proven
        if spec.locks and not spec.may_go_bare and not faults.proven.locked[layout.treatment == TAB].all():
            raise Unmet("locks")
        return faults

    def mend(self, faults: Faults, sides: SideStyle | None, number: int) -> None:
        layout, base = self.layout, self.layout.base
        if len(faults.weak_pieces) + len(faults.runts) > _MOST_FAULTY * len(base) + 3:
            raise Unmet("walls", is_final=len(base) >= _FAIR_SAMPLE)
        unheld = base.cuts_of(marked(len(base), faults.unheld_pieces))
        self._needed = np.append(self._needed, layout.key[unheld & (layout.pinned | (sides is None))])
        changed = mended(layout, faults, self._spec, sides, number)
        self._start(changed, self._proven.carried(layout.puzzle, changed.puzzle))

    def directions(self) -> Ints:
        directions, is_sure = self.stock.directions(self.cards)
        unknown = np.flatnonzero(~is_sure)
        for some in (unknown[at : at + _AT_ONCE] for at in range(0, len(unknown), _AT_ONCE)):
            directions[some] = tab_directions(flatten_cuts(self.layout.puzzle.curves.take(some)))
        return np.asarray(directions)


def _spared(layout: Layout, stuck: Bools, stream: int) -> Bools:
    """Return some of the stuck tabs that can go: at most one of each piece, and only where that keeps two."""
    base, cuts = layout.base, layout.base.darts >> 1
    lot = np.where(stuck, Dice(0, layout.key, stream).bits("spare"), -1)
    tabs = ragged.reduce(np.add, (layout.treatment == TAB)[cuts].astype(np.int64), base.dart_offsets)
    first = np.where(tabs > 2, ragged.reduce(np.maximum, lot[cuts], base.dart_offsets), -2)
    return stuck & ~marked(len(stuck), cuts[lot[cuts] != np.repeat(first, np.diff(base.dart_offsets))])
