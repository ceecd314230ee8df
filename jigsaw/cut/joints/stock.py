"""The stock of joints that a board is dealt from. Each shape is drawn and measured once, when it is first dealt.

Sides are sorted into *classes* by their length and by how they leave their corners. A class has numbered *slots*, and
each slot holds the first handsome shape of its own draws, so any part of a board is dealt the same shapes. A dealt
joint is a `clearance` card, laid on its side by one complex multiplication.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from jigsaw.cut.joints.connector import Connector
from jigsaw.cut.joints.handsome import FINENESS, LENGTH_STEP, SIZES, SLANT_STEP, as_chains, handsome_shapes
from jigsaw.cut.joints.spec import MANY_SLOTS, JointSpec
from jigsaw.cut.joints.tabs import Sides
from jigsaw.geometry import ragged
from jigsaw.geometry.curves import Curves, lines, snap
from jigsaw.geometry.ragged import Bools, Floats, Ints
from jigsaw.verify.classify import longest_turns, tab_directions
from jigsaw.verify.clearance import UNMEASURED, Profiles, sampled

STRAIGHT = 0
"""The card of a straight line."""

_SNUG_SLOTS = 4
"""Tabs on sides that follow a line need few shapes, since the lines make their joints differ."""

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
    """Its tables have a row for each card, and spare rows after those."""

    def __init__(self, spec: JointSpec) -> None:
        self._spec = spec
        line = lines(np.zeros((1, 1, 2)), np.array([[[1.0, 0.0]]]))
        self._codes, self._shape_of_code = np.array([np.iinfo(np.int64).max]), np.array([STRAIGHT])  # ascending
        self._points = {-1: _four_ways(line)}  # by style
        self._is_measured = np.ones(4, dtype=bool)
        self.profiles = Profiles.of(line)
        """They hold for the cards that `measure` has been given."""
        self.style = np.full(4, -1)
        """The place of each card's connector among the spec's."""
        self.locks = np.zeros(4, dtype=bool)
        """Whether each card locks at the rules' gap."""

    def classes(self, chords: Chords) -> Ints:
        """Return (3, n): the steps of each side's length, and of its slants toward its forward side."""
        chord = chords.stop - chords.start
        steps = np.log(np.abs(chord).astype(np.float32) / np.float32(self._spec.cell) + np.float32(1e-4))
        start, stop = chords.out * chord.conj(), -chords.back.conj() * chord
        slants = [np.angle(way.astype(np.complex64)) / np.float32(SLANT_STEP) for way in (start, stop)]
        return np.rint([(steps / np.float32(math.log(LENGTH_STEP))).clip(max=200), *slants]).astype(np.int64)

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
            "slot": (lot >> 2) & (np.where(kind["is_snug"], min(_SNUG_SLOTS, spec.slots), spec.slots) - 1),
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
            members, points = np.flatnonzero(style + 1 == number), self._points[number - 1]
            joints = np.empty((len(members), points.shape[1]), dtype=complex)
            for at in range(0, len(members), step := (1 << 15) // points.shape[1]):
                some = members[at : at + step]
                _lay(points, cards[some], chords.take(some), joints[at : at + step])
            parts.append(Curves.regular(joints.view(float).reshape(len(members), -1, 4, 2)))
            order.append(members)
        if len(parts) == 1:
            return parts[0]
        return Curves.concatenate(parts).take(np.argsort(np.concatenate(order))) if parts else Curves.of([])

    def measure(self, cards: Ints) -> None:
        """Fill in the `profiles` of these cards. Most shapes are only offered, and are never measured."""
        fineness = FINENESS if self._spec.slots < MANY_SLOTS else 1
        for _, rows, shapes in self._by_style(cards[~self._is_measured[cards] & (cards != UNMEASURED)]):
            self.profiles.put(rows, Profiles.of(shapes, fineness, SLANT_STEP / 2, self.profiles.own_wall[rows[::4]]))
            self._is_measured[rows] = True

    def directions(self, cards: Ints) -> tuple[Ints, Bools]:
        """Return what `tab_directions` gives for each card, and whether that is sure to hold on any side."""
        direction, is_sure = np.zeros(len(self.style), dtype=np.int64), np.ones(len(self.style), dtype=bool)
        for style, rows, shapes in self._by_style(cards[cards > STRAIGHT]):
            chains = as_chains(*sampled(shapes)[:2])
            toward, away = longest_turns(chains)
            direction[rows] = np.outer(tab_directions(chains), [1, 1, -1, -1]).ravel()
            if self._spec.connectors[style].locks:
                is_sure[rows] = (np.abs(toward - away) >= SLANT_STEP).repeat(4)
        return direction[cards], is_sure[cards] & (cards != UNMEASURED)

    def _by_style(self, cards: Ints) -> Iterator[tuple[int, Ints, Floats]]:
        """Yield each style, the four cards of each of its shapes among these, and those shapes."""
        firsts = 4 * np.flatnonzero(ragged.marked(len(self.style) // 4, cards >> 2))
        for style in ragged.distinct(self.style[firsts]).tolist():
            own = firsts[self.style[firsts] == style]
            shapes = self._points[style][own].view(float).reshape(len(own), -1, 4, 2)
            yield style, (own[:, None] + np.arange(4)).ravel(), shapes

    def _shapes(self, codes: Ints) -> Ints:
        """Return the number of the shape for each code. Those that the stock lacks are drawn now."""
        wanted = ragged.distinct(codes)
        places = np.searchsorted(self._codes, wanted)
        is_new = self._codes[places] != wanted
        if len(new := wanted[is_new]):
            numbers, styles = len(self._codes) + np.arange(len(new)), _fields_of(new)["style"]
            for style in ragged.distinct(styles).tolist():
                self._add(style, new[styles == style], numbers[styles == style])
            self._codes = np.insert(self._codes, places[is_new], new)
            self._shape_of_code = np.insert(self._shape_of_code, places[is_new], numbers)
        return self._shape_of_code[np.searchsorted(self._codes, codes)]

    def _add(self, style: int, codes: Ints, numbers: Ints) -> None:
        spec, connector = self._spec, self._spec.connectors[style]
        shapes, walls, locks = handsome_shapes(connector, spec, _sides_of(connector, spec, codes), codes)
        ways, rows = _four_ways(shapes), slice(4 * numbers[0], 4 * numbers[-1] + 4)
        points = self._points[style] = _with_rows(self._points.get(style, ways[:0]), rows.stop)
        self.profiles = Profiles(*(_with_rows(table, rows.stop) for table in vars(self.profiles).values()))
        self.style, self.locks, self._is_measured = (
            _with_rows(table, rows.stop) for table in (self.style, self.locks, self._is_measured)
        )
        points[rows], self.style[rows], self.locks[rows] = ways, style, locks.repeat(4)
        self.profiles.own_wall[rows] = walls.repeat(4)


def _with_rows(table: Any, count: int) -> Any:
    """Return the table with at least this many rows. It doubles when it must grow, so that adding rows is cheap."""
    if len(table) >= count:
        return table
    grown = np.zeros((2 * count, *table.shape[1:]), dtype=table.dtype)
    grown[: len(table)] = table
    return grown


def _fields_of(codes: Ints) -> dict[str, Ints]:
    shifts = np.cumsum([0, *_FIELDS.values()]).tolist()
    return {
        name: (codes >> shift) & ((1 << bits) - 1) for (name, bits), shift in zip(_FIELDS.items(), shifts, strict=False)
    }


def _sides_of(connector: Connector, spec: JointSpec, codes: Ints) -> Sides:
    fields = _fields_of(codes)
    span, is_snug = spec.cell * LENGTH_STEP ** (fields["length"] - 256.0), fields["is_snug"] == 1
    slants = SLANT_STEP * (np.stack([fields["start"], fields["stop"]], axis=1) - 8)
    cell = np.where(is_snug, span / spec.snug_span(connector), spec.tab_cell(span) * np.array(SIZES)[fields["grade"]])
    return Sides(span, slants, cell, fields["boldness"], is_snug)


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
