"""The repair loop: give every side that wants one a tab that has room and locks.

All tabs are drawn at once and checked. Those at fault are drawn again, round after round and ever smaller, while the
rest stay. A tab that is still stuck at the end of a pass unsettles the tabs in its way for the next pass, and in the
end its side goes bare. Nothing depends on order, so a window of a board comes out as it does in the whole board.
"""

from dataclasses import dataclass, replace

import numpy as np

from jigsaw.cut.joints.draw import draw_joints
from jigsaw.cut.joints.room import check_room
from jigsaw.cut.joints.spec import JointSpec
from jigsaw.cut.layout import BARE, TAB, Layout
from jigsaw.errors import Unmet
from jigsaw.geometry import ragged
from jigsaw.geometry.chance import mix
from jigsaw.geometry.curves import Curves, lines, snap
from jigsaw.geometry.graphs import components
from jigsaw.geometry.ragged import Bools, Ints, marked
from jigsaw.geometry.vectors import length, perpendicular
from jigsaw.puzzle import OUTSIDE, PLAIN, Puzzle, flatten_cuts
from jigsaw.verify.classify import tab_directions
from jigsaw.verify.faults import Proven
from jigsaw.verify.walls import pointed_cuts

_ROUNDS = 11
_HASTY_ROUNDS, _FUSSY_ROUNDS = 5, 9
"""The first so many rounds are checked hastily, and fussily; see `check_room`."""

PASSES = 4
"""Each pass can carry a change one piece further, so a board that is built in windows can have only a few."""

_FIRST_BARE_PASS = 2
"""From this pass a stuck tab is given up if its pieces can spare it, and in the last pass it is given up anyway."""

# The share of the tabs that may be stuck after a pass before the pieces are held to be too small for them.
_MOST_STUCK, _MOST_STUCK_IF_SPARED = 1 / 7, 0.6

_SHORT_SIDE = 0.85
"""Of the length that holds the smallest usual tab: a side under this goes bare."""

_STRAIGHT = 1.001  # a side's length over its chord

_SWINGS = (0.12, -0.12, 0.04, -0.04)
"""Of its chord: how far the handles of a straight bare side are moved aside. The next is tried if a point is sharp."""


@dataclass(frozen=True, eq=False)
class Connected:
    layout: Layout
    proven: Proven
    directions: Ints  # of the tabs, as `tab_directions` gives them
    setbacks: Ints  # how often each cut's tab found no room
    exposed: Bools  # pieces of a window whose joints could depend on what lies beyond it


def connect(layout: Layout, spec: JointSpec, first_attempt: int = 0, passes: int = PASSES) -> Connected:
    """Draw the tabs that `layout` still lacks. Raises Unmet if the pieces are far too small for them."""
    loop = _Loop(layout, spec, first_attempt)
    base, pending = layout.base, (loop.layout.treatment == TAB) & ~layout.drawn
    exposed = base.pieces_at(pending & (base.sides == OUTSIDE).any(axis=1))
    redrawn = loop.run_pass(pending, ~layout.drawn, 0)
    exposed = _spread(base, exposed, redrawn)
    for number in range(1, passes):
        unsettled = loop.layout.with_copies(loop.blamed)
        if exposed.any():
            exposed = _spread(base, base.pieces_at(base.cuts_of(exposed)), unsettled & (loop.layout.treatment == TAB))
        if not (unsettled & (loop.layout.treatment == TAB)).any():
            continue
        if loop.is_hopeless():
            raise Unmet(loop.failing)
        if spec.may_go_bare and number >= _FIRST_BARE_PASS:
            loop.give_up(_sparable(loop.layout, loop.stuck))
        loop.run_pass(unsettled & (loop.layout.treatment == TAB), unsettled, number * _ROUNDS)
    if spec.may_go_bare:
        loop.give_up(loop.stuck)
    return loop.result(exposed)


def with_short_sides_bare(layout: Layout, spec: JointSpec, needed: Bools | bool = False) -> Layout:
    """Return the layout with no tab wanted on the sides that are too short for one, unless they are `needed`."""
    if not (spec.may_go_bare and spec.locks):
        return layout
    is_short = layout.base.curves.lengths() < _SHORT_SIDE * spec.shortest_side
    is_bare = (layout.treatment == TAB) & ~layout.drawn & is_short & np.logical_not(needed)
    return replace(layout, treatment=np.where(layout.with_copies(is_bare), BARE, layout.treatment))


class _Loop:
    def __init__(self, layout: Layout, spec: JointSpec, first_attempt: int) -> None:
        self._first_attempt = first_attempt
        names = [connector.name for connector in spec.connectors]
        styles = tuple(dict.fromkeys([*layout.puzzle.styles, *names]))
        self._style_of = np.array([styles.index(name) for name in names])
        edge_style = np.where(layout.drawn, layout.puzzle.edge_style, PLAIN)
        self.layout = replace(layout, puzzle=replace(layout.puzzle, styles=styles, edge_style=edge_style))
        self._spec, count = spec, len(layout.key)
        self._walls, self._directions = np.zeros(len(layout.base)), np.zeros(count, dtype=np.int64)
        self._setbacks, self._checked = np.zeros(count, dtype=np.int64), np.zeros(count, dtype=bool)
        self.stuck, self.blamed = np.zeros((2, count), dtype=bool)  # blamed cuts are stuck, or in a stuck one's way
        self.failing = "walls"

    def run_pass(self, pending: Bools, changed: Bools, first_round: int) -> Bools:
        """Draw the `pending` tabs and check the pieces at the `changed` cuts. Returns the redrawn tabs."""
        spec, whole = self._spec, self.layout.puzzle
        part, cuts, pieces = _narrowed(whole, np.arange(len(pending)), np.arange(len(whole)), changed)
        self.blamed, redrawn = np.zeros((2, len(pending)), dtype=bool)
        draws: list[tuple[Ints, Curves]] = []
        for number in range(first_round, first_round + _ROUNDS):
            new = pending[cuts]
            if new.any():
                joints, style = draw_joints(self.layout, cuts[new], spec, self._first_attempt + number, self._setbacks)
                part = part.with_cuts(np.flatnonzero(new), joints)
                whole.edge_style[cuts[new]] = self._style_of[style]
                draws.append((cuts[new], joints))
            room = check_room(part, new, spec, hasty=number < _HASTY_ROUNDS, fussy=number < _FUSSY_ROUNDS)
            self._walls[pieces], self._directions[cuts[new]] = room.walls, room.directions[new]
            self._checked[cuts[new]] = True
            # Of two new tabs in conflict only one gives way, chosen by lot.
            pairs = cuts[room.conflicts]
            lot = np.where(pending[pairs], mix(self.layout.key[pairs].astype(np.uint64)) | np.uint64(1), 0)
            stuck = marked(len(pending), np.append(cuts[room.loose], pairs[np.arange(len(pairs)), lot.argmax(axis=1)]))
            self.stuck = self.layout.with_copies(stuck & pending)
            self.blamed[cuts] = self.stuck[cuts]
            self.blamed[pairs.ravel()] = True
            self.failing = "locks" if room.loose.any() and not len(pairs) else "walls"
            self._setbacks += self.stuck
            redrawn |= self.stuck
            if not self.stuck.any() or (number > _HASTY_ROUNDS and self._is_stalled(pending)):
                break
            pending = self.stuck
            part, cuts, pieces = _narrowed(part, cuts, pieces, pending[cuts])
        self.layout = replace(self.layout, puzzle=_with_draws(whole, draws))
        return redrawn

    def is_hopeless(self) -> bool:
        """True if so many tabs are stuck that more passes would be wasted."""
        share = _MOST_STUCK_IF_SPARED if self._spec.may_go_bare else _MOST_STUCK
        return int(self.stuck.sum()) > max(share * len(self.layout.base.joints), 8)

    def _is_stalled(self, pending: Bools) -> bool:
        """True if nearly all redrawn tabs failed again.

        It must never stop a pass that could succeed in a window, or output would depend on the window's size.
        """
        return self.is_hopeless() and self.stuck.sum() > 0.93 * pending.sum()

    def give_up(self, tabs: Bools) -> None:
        """Leave the sides of these tabs bare."""
        if tabs.any():
            tabs = self.layout.with_copies(tabs)
            layout, cuts = self.layout, np.flatnonzero(tabs)
            layout.puzzle.edge_style[cuts] = PLAIN
            puzzle = layout.puzzle
            for swing in _SWINGS:
                puzzle = puzzle.with_cuts(cuts, _bent(layout.base.curves.take(cuts), ~layout.pinned[cuts], swing))
                pieces = np.flatnonzero(puzzle.pieces_at(marked(len(tabs), cuts)))
                cuts = cuts[np.isin(cuts, pointed_cuts(puzzle, pieces, self._spec.cell, self._spec.sharpest))]
                if not len(cuts):
                    break
            self.layout = replace(layout, puzzle=puzzle, treatment=np.where(tabs, BARE, layout.treatment))
            self._walls[puzzle.pieces_at(tabs)] = 0
            self._checked &= ~tabs
            self.stuck &= ~tabs

    def result(self, exposed: Bools) -> Connected:
        layout, unknown = self.layout, np.flatnonzero(~self._checked)
        if (layout.puzzle.pieces_at(self.stuck) & ~exposed).any():
            raise Unmet(self.failing)
        self._directions[unknown] = tab_directions(flatten_cuts(layout.puzzle.curves.take(unknown)))
        proven = Proven(self._walls, self._checked & self._spec.locks)
        return Connected(
            replace(layout, drawn=np.ones_like(layout.drawn)), proven, self._directions, self._setbacks, exposed
        )


def _bent(sides: Curves, may_bend: Bools, swing: float) -> Curves:
    """Return the sides with each straight one that may bend as a gentle S, so that it does not pass for a border."""
    chords = sides.stops - sides.starts
    is_straight = may_bend & (sides.counts == 1) & (sides.lengths() < _STRAIGHT * length(chords))
    cubics = sides.cubics.copy()
    shifts = swing * perpendicular(chords[is_straight])[:, None] * np.array([0, 1, -1, 0])[:, None]
    cubics[sides.offsets[:-1][is_straight]] = snap(lines(sides.starts, sides.stops)[is_straight] + shifts)
    return Curves(cubics, sides.offsets)


def _narrowed(part: Puzzle, cuts: Ints, pieces: Ints, chosen: Bools) -> tuple[Puzzle, Ints, Ints]:
    """The pieces of `part` at its chosen cuts, and where their cuts and they are in the whole puzzle."""
    if chosen.all() or not chosen.any():
        return part, cuts, pieces
    kept = np.flatnonzero(part.pieces_at(chosen))
    smaller = part.select(kept)
    return smaller, cuts[np.searchsorted(part.edge_key, smaller.edge_key)], pieces[kept]


def _with_draws(puzzle: Puzzle, draws: list[tuple[Ints, Curves]]) -> Puzzle:
    """With the last draw of each cut. Later draws are few, so they are merged before the large array is copied."""
    if not draws:
        return puzzle
    cuts, joints = draws.pop()
    for earlier, others in reversed(draws):
        cuts, joints = earlier, others.replaced(np.searchsorted(earlier, cuts), joints)
    return puzzle.with_cuts(cuts, joints)


def _sparable(layout: Layout, stuck: Bools) -> Bools:
    """As many of the stuck tabs as can go while each of their pieces keeps two."""
    base, spared = layout.base, np.zeros_like(stuck)
    tabs = ragged.reduce(np.add, (layout.treatment == TAB)[base.darts >> 1].astype(np.int64), base.dart_offsets)
    cuts = base.joints[stuck[base.joints]]
    for cut, pieces in zip(cuts.tolist(), base.positions(cuts), strict=True):
        if tabs[pieces].min() > 2:
            tabs[pieces] -= 1
            spared[cut] = True
    return spared


def _spread(puzzle: Puzzle, exposed: Bools, unsettled: Bools) -> Bools:
    """A piece's dependence on what lies beyond the window passes to a neighbor only through a tab that was redrawn."""
    if not exposed.any():
        return exposed
    cluster = components(len(puzzle), puzzle.positions(puzzle.joints[unsettled[puzzle.joints]]))
    return marked(len(puzzle), cluster[exposed])[cluster]
