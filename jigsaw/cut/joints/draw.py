"""Deal joints to the cuts of a layout, each by its treatment."""

from dataclasses import dataclass

import numpy as np

from jigsaw.cut.joints.handsome import SIZES
from jigsaw.cut.joints.spec import JointSpec
from jigsaw.cut.joints.stock import Chords, Stock
from jigsaw.cut.joints.tabs import BOLDEST
from jigsaw.cut.layout import TAB, Layout
from jigsaw.cut.moving import laid_between
from jigsaw.geometry import ragged
from jigsaw.geometry.chance import Dice
from jigsaw.geometry.curves import Curves, lines, snap, split
from jigsaw.geometry.ragged import Bools, Floats, Ints, marked
from jigsaw.geometry.vectors import length, perpendicular, unit
from jigsaw.verify.clearance import UNMEASURED, clear_pieces

LEVELS_A_SIZE = 4
"""A tab is dealt this often at each of the stock's sizes."""

_HANDS = ((1, 0), (3, 0), (3, 0), (3, 1), (3, 1), (3, 2))
"""A side is dealt these hands until the tables find room for a card: so many cards, so many sizes smaller."""

_LATER_HANDS = ((1, 0), (3, 1))
"""After the first round, where few sides are left and the level makes them smaller."""

_SALTS, _OFFERS_A_SIZE = 64, 20
"""One cut's offers have salts under this. After so many, they are a size smaller, for a tab that is hemmed in."""

_GUIDED_DRAWS = 12
"""Near a line in the picture, a tab is the best of this many, less one for each level."""

_SNUG_STRAY = (0.17, 0.3)
"""Of a side that follows a line: how far from its middle a tab may stand, at first and once it has been at fault."""

_LONGEST_STRETCH = 0.9  # of such a side

_SWING, _PASSES_FOR_A_BORDER = 0.08, 0.4
"""A straight bare side of so many cells or more has its handles moved aside, by this share of its length."""

_RIPPLE_POINTS = 3
_RIPPLE = (1.2, 0.3, 3.4)
"""In fit tolerances: the height of the first ripple that is offered, what each further one adds, and the most."""


@dataclass(frozen=True, eq=False)
class Dealt:
    joints: Curves
    cards: Ints  # UNMEASURED for a joint that is more than a card laid on its side
    styles: Ints  # among the connectors, or -1 for no tab

    def take(self, rows: Ints) -> "Dealt":
        return Dealt(self.joints.take(rows), self.cards[rows], self.styles[rows])


@dataclass(frozen=True, eq=False)
class Dealer:
    """One deal. Its joints depend only on their sides, keys and levels, and on its `stream` of randomness."""

    layout: Layout
    spec: JointSpec
    stock: Stock
    stream: int

    def is_plain(self, cuts: Ints) -> Bools:
        """Return which cuts simply take a card: those with a tab that follow no line and have no copies."""
        layout = self.layout
        plain: Bools = (
            (layout.treatment == TAB) & (layout.base.curves.counts == 1) & ~layout.with_copies(layout.is_copy)
        )
        return plain[cuts] & ~layout.guide.is_near(layout.base.curves.take(cuts)) if layout.guide else plain[cuts]

    def with_room(self, cuts: Ints, cards: Ints, walls: Floats, trail: list[Ints | None], is_first: bool) -> Dealt:
        """Return joints for these plain cuts that the tables find room for, as far as a few tries do.

        `cards` has every cut's, and `walls` every piece's bound; both are brought up to date. The cuts of each try
        are added to `trail`.
        """
        base, key = self.layout.base, self.layout.key
        chords = Chords.of(base.curves.take(cuts))
        classes, tight, may = self.stock.classes(chords), np.stack([cuts, cuts], axis=1), marked(len(key), cuts)
        hands = _HANDS if is_first else _LATER_HANDS
        for hand, (count, smaller) in enumerate(hands if self.spec.slots > 1 else hands[:1]):
            trail.append(cuts)
            dealt = holders = giving_way(tight, may, key, self.stream + hand) if hand else cuts
            if not len(dealt):
                continue
            # Drawing has a fixed cost, so a hand is drawn at once. Its tabs point the other way and back by turns.
            rows, turn = np.searchsorted(cuts, dealt).repeat(count), np.tile(np.arange(count), len(dealt))
            ways = np.where((cards[cuts[rows]] >> 1) + turn & 1, 1, -1) if hand else 0
            held = self._cards(cuts[rows], classes[:, rows], hand * count + turn, ways=ways, smaller=smaller)
            self.stock.measure(held)
            for number in range(count):
                cards[dealt] = held[np.searchsorted(holders, dealt) * count + number] if number else held[::count]
                pieces = base.pieces_beside(dealt)
                cleared = clear_pieces(base, pieces, cards, self.stock.profiles, self.spec.rules.width)
                walls[pieces], tight = cleared.walls, cleared.tight
                trail.append(dealt)
                if number + 1 == count or not len(
                    dealt := giving_way(tight, marked(len(key), dealt), key, self.stream)
                ):
                    break
        return Dealt(self.stock.laid(chords, cards[cuts]), cards[cuts], self.stock.style[cards[cuts]])

    def lacks_room(self, cuts: Ints, offered: Ints, cards: Ints) -> Bools:
        """Return which of the `offered` cards the tables find too tight on their cuts, among the board's `cards`."""
        base, profiles, width = self.layout.base, self.stock.profiles, self.spec.rules.width
        pieces, instead = base.positions(cuts).ravel(), np.stack([cuts, offered]).repeat(2, axis=1)
        now, then = (clear_pieces(base, pieces, cards, profiles, width, trial).walls for trial in (None, instead))
        return np.asarray((then < np.minimum(now, width)).reshape(-1, 2).any(axis=1) & (offered != UNMEASURED))

    def offers(self, cuts: Ints, salts: Ints) -> Dealt:
        """Return a joint for each of these cuts, which may repeat. Those of one cut differ if their salts do.

        A bare cut gets a ripple with any salt but 0.
        """
        layout, originals = self.layout, self.layout.copy_of[cuts] >> 1
        joints = layout.base.curves.take(originals)
        cards, styles = np.full((2, len(cuts)), UNMEASURED)
        is_tabbed = layout.treatment[cuts] == TAB
        if len(rows := np.flatnonzero(is_tabbed)):
            tabs = self._guided(originals[rows], salts[rows])
            joints, cards[rows], styles[rows] = joints.replaced(rows, tabs.joints), tabs.cards, tabs.styles
            self.stock.measure(tabs.cards)
        if len(rows := np.flatnonzero(~is_tabbed)):
            joints = joints.replaced(rows, self._bare(originals[rows], salts[rows]))
        if len(rows := np.flatnonzero(originals != cuts)):
            tips, backwards = layout.base.nodes[layout.base.ends[cuts[rows]]], layout.copy_of[cuts[rows]] & 1 == 1
            joints, cards[rows] = joints.replaced(rows, laid_between(joints.take(rows, backwards), tips)), UNMEASURED
        return Dealt(joints, cards, styles)

    def _dice(self, cuts: Ints, salts: Ints | int) -> Dice:
        return Dice(self.spec.seed, self.layout.key[cuts] ^ (salts << 50), self.stream)

    def _styles(self, cuts: Ints) -> Ints:
        count = len(self.spec.connectors)
        return Dice(self.spec.seed, self.layout.key[cuts]).bits("style") % count if count > 1 else np.zeros_like(cuts)

    def _grades(self, cuts: Ints, smaller: Ints | int = 0) -> Ints:
        grades: Ints = np.minimum(self.layout.level[cuts] // LEVELS_A_SIZE + smaller, len(SIZES) - 1)
        return 0 * grades if self.spec.fits == "identical" else grades

    def _cards(
        self,
        cuts: Ints,
        classes: Ints,
        salts: Ints | int,
        boldness: Ints | int = 0,
        is_snug: Bools | bool = False,
        ways: Ints | int = 0,
        smaller: Ints | int = 0,
    ) -> Ints:
        spec, grades = self.spec, self._grades(cuts, smaller)
        # Identical joints that found no room can only give way by turning round.
        direction = self.layout.direction[cuts] * ((self.layout.level[cuts] == 0) | (spec.fits != "identical"))
        direction = np.where(direction == 0, ways, direction)
        # A tab that has had to shrink has no room to be bold.
        boldness = np.minimum(spec.boldness + boldness, BOLDEST - grades)
        kind = {"grade": grades * np.logical_not(is_snug), "boldness": boldness, "is_snug": is_snug}
        return self.stock.cards(classes, self._styles(cuts), self._dice(cuts, salts).bits("card"), direction, **kind)

    def _guided(self, cuts: Ints, salts: Ints) -> Dealt:
        """Return a tab for each cut. Near a line in the picture, that is the one of several that follows it best."""
        guide, levels = self.layout.guide, self.layout.level[cuts]
        if guide is None:
            return self._tabs(cuts, salts)
        draws = np.where(guide.is_near(self.layout.base.curves.take(cuts)), (_GUIDED_DRAWS - levels).clip(min=1), 1)
        offsets = ragged.offsets_of(draws)
        owner = ragged.owners(offsets)
        tabs = self._tabs(cuts[owner], salts[owner] + ragged.ranks(offsets) * _SALTS)
        return tabs.take(np.lexsort((-guide.followed_by(tabs.joints).round(2), owner))[offsets[:-1]])

    def _tabs(self, cuts: Ints, salts: Ints) -> Dealt:
        """A side of one cubic is replaced from corner to corner. A longer chain follows something, such as a line in
        the picture, so only a short stretch of it gives way to the tab."""
        sides = stretches = self.layout.base.curves.take(cuts)
        is_snug = sides.counts > 1
        if len(snug := np.flatnonzero(is_snug)):
            before, after = self._around_stretch(cuts[snug], sides.take(snug), salts[snug])
            tips, ways = (before.stops, after.starts), (-before.end_headings()[:, 1], -after.end_headings()[:, 0])
            stretches = sides.replaced(
                snug,
                Curves.regular(np.stack([tips[0], tips[0] + ways[0], tips[1] + ways[1], tips[1]], axis=1)[:, None]),
            )
        chords = Chords.of(stretches)
        cards = self._cards(
            cuts, self.stock.classes(chords), salts, salts, is_snug, smaller=salts % _SALTS // _OFFERS_A_SIZE
        )
        joints = self.stock.laid(chords, cards)
        if len(snug):
            parts = [(part.cubics, part.offsets) for part in (before, joints.take(snug), after)]
            joints = joints.replaced(snug, Curves(*ragged.interleave(parts)))
        return Dealt(joints, np.where(is_snug, UNMEASURED, cards), self.stock.style[cards])

    def _around_stretch(self, cuts: Ints, sides: Curves, salts: Ints) -> tuple[Curves, Curves]:
        """Return what stays of each side before its tab, and after it."""
        spec, spans = self.spec, sides.lengths()
        taken = np.array([spec.snug_span(connector) for connector in spec.connectors])[self._styles(cuts)]
        half = (
            np.minimum(taken * spec.tab_cell(spans) * np.array(SIZES)[self._grades(cuts)] / spans, _LONGEST_STRETCH) / 2
        )
        usual = _SNUG_STRAY[0] * min(spec.variation, 1) if spec.tab_offset is None else spec.tab_offset
        stray = np.where(self.layout.level[cuts] > 1, _SNUG_STRAY[1], usual) * self._dice(cuts, salts).signed("along")
        room = _LONGEST_STRETCH / 2 - half
        middle = 0.5 + stray.clip(-room, room)
        return _cut_at(sides, middle - half)[0], _cut_at(sides, middle + half)[1]

    def _bare(self, cuts: Ints, salts: Ints) -> Curves:
        """Return each side as it is, but a straight one as a gentle S, so that it does not pass for a border."""
        sides, dice, spec = self.layout.base.curves.take(cuts), self._dice(cuts, salts), self.spec
        chords, cubics = sides.stops - sides.starts, sides.cubics.copy()
        is_flat = (sides.counts == 1) & (sides.lengths() < 1.001 * length(chords)) & ~self.layout.pinned[cuts]
        is_flat &= length(chords) > _PASSES_FOR_A_BORDER * spec.cell
        shifts = (_SWING * dice.sign("swing")[:, None] * perpendicular(chords))[:, None] * np.array([0, 1, -1, 0])[
            :, None
        ]
        cubics[sides.offsets[:-1][is_flat]] = snap(lines(sides.starts, sides.stops) + shifts)[is_flat]
        sides, rippled = Curves(cubics, sides.offsets), np.flatnonzero(salts)
        if not len(rippled):
            return sides
        height = np.minimum(_RIPPLE[0] + _RIPPLE[1] * salts[rippled], _RIPPLE[2]) * spec.rules.fit_tolerance
        return sides.replaced(rippled, _ripples(sides.take(rippled), height, self._dice(cuts[rippled], salts[rippled])))


def giving_way(pairs: Ints, may: Bools, keys: Ints, stream: int) -> Ints:
    """Return, ascending, a cut of each pair in which one `may` give way. Where both may, it is chosen by lot."""
    pairs = pairs[may[pairs[:, 0]] | may[pairs[:, 1]]]
    lot = np.where(may[pairs], Dice(0, keys[pairs.ravel()], stream).bits("give way").reshape(-1, 2), -1)
    return np.flatnonzero(marked(len(may), np.where(lot[:, 0] > lot[:, 1], pairs[:, 0], pairs[:, 1])))


def _ripples(curves: Curves, height: Floats, dice: Dice) -> Curves:
    """Each chain in four cubics or more, whose joins move sideways by up to `height` mm and stay smooth."""
    while len(few := np.flatnonzero(curves.counts <= _RIPPLE_POINTS)):
        part = curves.take(few)
        curves = curves.replaced(few, Curves(np.stack(split(part.cubics, 0.5), 1).reshape(-1, 4, 2), 2 * part.offsets))
    draws = np.stack([dice.signed(f"ripple{number}") for number in range(_RIPPLE_POINTS)])
    rises: Floats = np.pad(draws * np.minimum(height, curves.lengths() / 12), ((1, 1), (0, 0)))
    owner = ragged.owners(curves.offsets)
    way = np.cumulative_sum(curves.cubic_lengths(), include_initial=True)
    first, whole = way[curves.offsets[:-1]], np.diff(way[curves.offsets])
    shares = ((way[:-1] - first[owner]) / whole[owner]).round(6).clip(max=0.999)
    step, part_way = np.divmod((_RIPPLE_POINTS + 1) * shares, 1)
    low, high = rises[step.astype(np.int64), owner], rises[step.astype(np.int64) + 1, owner]
    shift = (low + part_way * (high - low))[:, None] * perpendicular(unit(curves.stops - curves.starts))[owner]
    next_shift = shift[ragged.following(curves.offsets)]
    return Curves(snap(curves.cubics + np.stack([shift, shift, next_shift, next_shift], axis=1)), curves.offsets)


def _cut_at(chains: Curves, share: Floats) -> tuple[Curves, Curves]:
    """Each chain before and after about this share of its length."""
    lengths = chains.cubic_lengths()
    reached = np.concatenate([[0], np.cumsum(lengths)])
    first, last = chains.offsets[:-1], chains.offsets[1:] - 1
    target = reached[first] + share * (reached[last + 1] - reached[first])
    cubic = (np.searchsorted(reached, target) - 1).clip(first, last)
    t = ((target - reached[cubic]) / np.maximum(lengths[cubic], 1e-9)).clip(0.05, 0.95)
    head, tail = map(snap, split(chains.cubics[cubic], t))
    index, offsets = ragged.runs(first, cubic - first + 1)
    before = Curves(chains.cubics[index], offsets)
    before.cubics[offsets[1:] - 1] = head
    index, offsets = ragged.runs(cubic, last - cubic + 1)
    after = Curves(chains.cubics[index], offsets)
    after.cubics[offsets[:-1]] = tail
    return before, after
