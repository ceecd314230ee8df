"""The stock of joints that a board is dealt from. Each shape is drawn and measured once, when it is first dealt.

Sides are sorted into *classes* by their length and by how they leave their corners. A class has numbered *slots*, and
each slot holds the first handsome shape of its own draws, so any part of a board is dealt the same shapes. A dealt
joint is a `clearance` card, laid on its side by one complex multiplication.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from jigsaw.cut.joints.connector import Connector
from jigsaw.cut.joints.spec import MANY_SLOTS, JointSpec
from jigsaw.cut.joints.tabs import Sides, draw_tabs
from jigsaw.geometry import ragged
from jigsaw.geometry.chance import Dice
from jigsaw.geometry.curves import Chains, Curves, lines, snap
from jigsaw.geometry.ragged import Bools, Floats, Ints
from jigsaw.verify.bends import MOST_UNCUT
from jigsaw.verify.classify import longest_turns, tab_directions
from jigsaw.verify.clearance import Profiles, own_walls, sampled
from jigsaw.verify.locks import holds

STRAIGHT = 0
"""The card of a straight line."""

SIZES = (1.0, 0.9, 0.8, 0.66)
"""The tabs of each *grade*, as shares of the usual size."""

_LENGTH_STEP = 1.04
"""Between the lengths of two classes. A shape is stretched by up to half of that step to fit its side."""

_SLANT_STEP = 0.5
"""In radians, between the slants of two classes. A shape's end handles are turned by up to half of that."""

_ROUND_LIP = 0.04
"""In cells: a shape is handsome if its shoulders bend no more tightly."""

_TRIES, _DRAWS_A_TRY = 5, 4
"""Each try is the best-looking of a few draws. A slot takes its first try that will do, or else the best."""

_BATCH = 48
"""Tries that take about as long to make as it takes to begin, so no fewer are made at a time."""

_BEND_PER_KERF = 0.6
"""A little over the cutter's radius, since a bend is only sampled."""

_FINENESS = 3

_FIELDS = {"slot": 24, "length": 9, "start": 4, "stop": 4, "grade": 2, "boldness": 2, "is_snug": 1, "style": 8}
"""The bits of a shape's code. Lengths and slants are in steps, counted from the middle of their range."""


@dataclass(frozen=True, eq=False)
class Chords:
    """Sides as complex numbers: where each starts and stops, and the unit vectors that leave those ends along it."""

    start: Any
    stop: Any
    out: Any
    back: Any

    @staticmethod
    def of(sides: Curves) -> "Chords":
        ways = np.ascontiguousarray(sides.end_headings()).view(complex)[..., 0]
        return Chords(sides.starts.view(complex)[:, 0], sides.stops.view(complex)[:, 0], ways[:, 0], ways[:, 1])

    def take(self, rows: Ints | slice) -> "Chords":
        return Chords(self.start[rows], self.stop[rows], self.out[rows], self.back[rows])


class Stock:
    def __init__(self, spec: JointSpec) -> None:
        self._spec = spec
        line = lines(np.zeros((1, 1, 2)), np.array([[[1.0, 0.0]]]))
        self._codes, self._shape_of_code = np.array([np.iinfo(np.int64).max]), np.array([STRAIGHT])  # ascending
        self._points = [_four_ways(line)]  # of each connector, plus one before them for the line
        self._row = np.arange(4)  # of each card, in its connector's points
        self.profiles = Profiles.of(line)
        self.style = np.full(4, -1)
        """For each card, its place among the connectors."""
        self.locks = np.zeros(4, dtype=bool)
        """For each card, whether it locks at the rules' gap."""
        self.direction = np.zeros(4, dtype=np.int64)
        """For each card, what `tab_directions` gives."""
        self.is_two_way = np.zeros(4, dtype=bool)
        """For each card, whether it turns about as far both ways, so that its direction depends on its side."""
        self._points += [np.empty((0, 0), dtype=complex) for _ in spec.connectors]

    def classes(self, chords: Chords) -> Ints:
        """Return (3, n): the steps of each side's length, and of its slants toward its forward side."""
        chord = chords.stop - chords.start
        steps = np.log(np.abs(chord).astype(np.float32) / np.float32(self._spec.cell) + np.float32(1e-4))
        start, stop = chords.out * chord.conj(), -chords.back.conj() * chord
        slants = [np.angle(way.astype(np.complex64)) / np.float32(_SLANT_STEP) for way in (start, stop)]
        return np.rint([(steps / np.float32(math.log(_LENGTH_STEP))).clip(max=200), *slants]).astype(np.int64)

    def cards(self, classes: Ints, style: Ints, lot: Ints, direction: Ints, **kind: Any) -> Ints:
        """Return a card for each side, chosen by its random `lot`, with its tab in that `direction` unless that is 0.

        `kind` gives the `grade`, `boldness` and `is_snug` of the sides.
        """
        spec, (length, start, stop) = self._spec, classes
        is_flipped = np.where(direction == 0, lot & 1, direction < 0)
        # The other direction is a half turn, not a mirror image, so identical joints stay interchangeable.
        is_reversed = is_flipped ^ ((lot >> 1) & bool(spec.variation))
        sign, swap = 1 - 2 * is_flipped, (stop - start) * is_reversed
        fields = {
            "slot": (lot >> 2) & (spec.slots - 1),
            "length": length + 256,
            "start": sign * (start + swap) + 8,
            "stop": sign * (stop - swap) + 8,
            "style": style,
        } | kind
        codes, shift = np.zeros(len(lot), dtype=np.int64), 0
        for name, bits in _FIELDS.items():
            codes, shift = codes | (np.asarray(fields[name], dtype=np.int64) << shift), shift + bits
        return np.asarray(4 * self._shapes(codes) + 2 * is_flipped + is_reversed)

    def laid(self, chords: Chords, cards: Ints) -> Curves:
        """Return each card as a joint that leaves its corners just as its side does."""
        style, parts, order = self.style[cards], [], []
        for number in np.flatnonzero(np.bincount(style + 1)).tolist():
            members, points = np.flatnonzero(style + 1 == number), self._points[number]
            joints = np.empty((len(members), points.shape[1]), dtype=complex)
            for at in range(0, len(members), step := (1 << 15) // points.shape[1]):
                some = members[at : at + step]
                _lay(points, self._row[cards[some]], chords.take(some), joints[at : at + step])
            parts.append(Curves.regular(joints.view(float).reshape(len(members), -1, 4, 2)))
            order.append(members)
        if len(parts) == 1:
            return parts[0]
        return Curves.concatenate(parts).take(np.argsort(np.concatenate(order))) if parts else Curves.of([])

    def _shapes(self, codes: Ints) -> Ints:
        """Return the number of the shape for each code. Those that the stock lacks are drawn now."""
        wanted = ragged.distinct(codes)
        new = wanted[self._codes[np.searchsorted(self._codes, wanted)] != wanted]
        if len(new):
            numbers = len(self.style) // 4 + np.arange(len(new))
            style = _fields_of(new)["style"]
            for number in ragged.distinct(style).tolist():
                self._add(number, new[style == number])
            order = np.argsort(np.append(self._codes, new), kind="stable")
            self._codes, self._shape_of_code = (
                np.append(self._codes, new)[order],
                np.append(self._shape_of_code, numbers)[order],
            )
        return self._shape_of_code[np.searchsorted(self._codes, codes)]

    def _add(self, style: int, codes: Ints) -> None:
        spec, connector = self._spec, self._spec.connectors[style]
        shapes, walls, locks = _handsome_shapes(connector, spec, codes)
        ways, before = _four_ways(shapes), self._points[style + 1]
        self._points[style + 1] = np.concatenate([before, ways]) if len(before) else ways
        self._row = np.append(self._row, len(before) + np.arange(len(ways)))
        fineness = _FINENESS if spec.slots < MANY_SLOTS else 1
        self.profiles = Profiles.concatenate([self.profiles, Profiles.of(shapes, fineness, _SLANT_STEP / 2, walls)])
        self.style = np.append(self.style, np.full(len(ways), style))
        self.locks = np.append(self.locks, locks.repeat(4))
        chains = _as_chains(*sampled(shapes)[:2])
        toward, away = longest_turns(chains)
        self.direction = np.append(self.direction, np.outer(tab_directions(chains), [1, 1, -1, -1]))
        is_two_way = (np.abs(toward - away) < _SLANT_STEP) & connector.locks
        self.is_two_way = np.append(self.is_two_way, is_two_way.repeat(4))


def _fields_of(codes: Ints) -> dict[str, Ints]:
    shifts = np.cumsum([0, *_FIELDS.values()]).tolist()
    return {
        name: (codes >> shift) & ((1 << bits) - 1) for (name, bits), shift in zip(_FIELDS.items(), shifts, strict=False)
    }


def _sides_of(connector: Connector, spec: JointSpec, codes: Ints) -> Sides:
    fields = _fields_of(codes)
    span, is_snug = spec.cell * _LENGTH_STEP ** (fields["length"] - 256.0), fields["is_snug"] == 1
    slants = _SLANT_STEP * (np.stack([fields["start"], fields["stop"]], axis=1) - 8)
    cell = np.where(is_snug, span / spec.snug_span(connector), spec.tab_cell(span) * np.array(SIZES)[fields["grade"]])
    return Sides(span, slants, cell, fields["boldness"], is_snug)


def _handsome_shapes(connector: Connector, spec: JointSpec, codes: Ints) -> tuple[Floats, Floats, Bools]:
    """Return the shape for each code, from (0, 0) to (1, 0), its `own_walls`, and whether it is sure to lock."""
    best: Floats
    merit, locks = np.full(len(codes), -np.inf), np.zeros(len(codes), dtype=bool)
    walls = np.zeros(len(codes), dtype=np.float32)
    wanting, tried = np.arange(len(codes)), 0
    # Few shapes have lips that a wide cutter can follow.
    most, draws = (_TRIES, _DRAWS_A_TRY * (6 if spec.rules.kerf > MOST_UNCUT else 1)) if spec.variation else (1, 1)
    while len(wanting) and tried < most:
        count = min(max(_BATCH // len(wanting), tried, 1), most - tried)
        numbers = np.arange(tried * draws, (tried + count) * draws)
        sides = _sides_of(connector, spec, codes[wanting].repeat(len(numbers)))
        shapes = draw_tabs(connector, spec, sides, Dice(spec.seed, (codes[wanting, None] + (numbers << 56)).ravel()))
        shapes /= sides.span[:, None, None, None]
        looks = _looks(shapes, sides, spec)
        tries = _best_of_each(looks, draws)
        soundness, own, holding = _soundness(shapes[tries], sides.span[tries], connector, spec)
        merits = np.where(soundness < 1, soundness - 1, looks[tries])
        chosen = _best_of_each(merits, count)
        is_better = merits[chosen] > merit[wanting]
        if not tried:
            best = shapes[tries[chosen]]
        rows, chosen = wanting[is_better], chosen[is_better]
        best[rows], merit[rows], locks[rows] = shapes[tries[chosen]], merits[chosen], holding[chosen]
        walls[rows] = own[chosen]
        wanting, tried = wanting[merit[wanting] < 1], tried + count
    return best, walls, locks


def _best_of_each(merits: Floats, count: int) -> Ints:
    """Return the place of the first best merit in each run of `count`."""
    return np.asarray(merits.reshape(-1, count).argmax(axis=1) + np.arange(0, len(merits), count))


def _looks(shapes: Floats, sides: Sides, spec: JointSpec) -> Floats:
    """Return 1 for a handsome shape, and less the tighter its lips are, or any bend that the cutter cannot follow."""
    kerf = spec.rules.kerf
    x, y, _ = sampled(shapes, _FINENESS if kerf > MOST_UNCUT else 1)
    steps = np.diff(x + 1j * y, axis=0)
    turns, steps = np.abs(np.angle(steps[1:] * steps[:-1].conj())), np.abs(steps)
    radii = sides.span / math.sqrt(_LENGTH_STEP) * (steps[1:] + steps[:-1]) / 2 / np.maximum(turns, 1e-6)
    shoulder = len(steps) // shapes.shape[1]
    lips = np.minimum(radii[:shoulder].min(axis=0), radii[-shoulder:].min(axis=0))
    looks = np.minimum(lips / (_ROUND_LIP * np.minimum(spec.cell, sides.cell / SIZES[2])), 1)
    return np.asarray(np.minimum(looks, radii.min(axis=0) / (_BEND_PER_KERF * kerf)) if kerf > MOST_UNCUT else looks)


def _soundness(shapes: Floats, spans: Floats, connector: Connector, spec: JointSpec) -> tuple[Floats, Floats, Bools]:
    """Return 1 or more for a shape that has its walls and its lock, its `own_walls`, and whether it locks.

    All hold for the shortest side of its class.
    """
    rules, shortest = spec.rules, (spans / math.sqrt(_LENGTH_STEP)).astype(np.float32)
    x, y, error = sampled(shapes, 1, _SLANT_STEP / 2)
    own = own_walls(x, y, error)
    if len(close := np.flatnonzero(own * shortest < rules.width)):
        own[close] = own_walls(*sampled(shapes[close], 2, _SLANT_STEP / 2))
    wall = own * shortest / rules.width
    if not connector.locks:
        return wall, own, np.zeros(len(shapes), dtype=bool)
    # An undercut runs between two steep places, which the play in the handles moves but little.
    play = np.where(np.diff(x, axis=0) < 0, error[1:], 0).max(axis=0) - error[len(error) // 2]
    scale = shortest / (rules.gap + 2 * shortest * play.clip(min=0))
    locks = holds(_as_chains(x * scale, y * scale), np.arange(len(shapes)), 1.0)
    return np.where(locks, wall, np.minimum(wall, 1) / 2), own, locks


def _as_chains(x: Floats, y: Floats) -> Chains:
    """Return samples that are shaped (points, shapes) as a chain for each shape."""
    return Chains(np.stack([x.T.ravel(), y.T.ravel()], axis=1), np.arange(x.shape[1] + 1) * len(x))


def _four_ways(shapes: Floats) -> Any:
    """Return the complex control points of each shape's four cards."""
    points = np.ascontiguousarray(shapes).view(complex).reshape(len(shapes), -1)
    reverse = 1 - points[:, ::-1].conj()
    return np.stack([points, reverse, points.conj(), reverse.conj()], axis=1).reshape(4 * len(shapes), -1)


def _lay(points: Any, rows: Ints, chords: Chords, joints: Any) -> None:
    """Fill `joints` with these rows of `points`, each on its chord and on the grid of RESOLUTION."""
    chord = chords.stop - chords.start
    points.take(rows, axis=0, out=joints, mode="clip")
    span = np.abs(chord)
    first, last = np.abs(joints[:, 1]) * span * chords.out, np.abs(1 - joints[:, -2]) * span * chords.back
    joints *= chord[:, None]
    joints[:, 1], joints[:, -2] = first, chord + last
    joints += chords.start[:, None]
    joints[:] = snap(joints.view(float)).view(complex)
    joints[:, 0], joints[:, -1] = chords.start, chords.stop
