"""A puzzle being put together: the pieces laid so far, and their sides that still have nothing against them.

Every side must end up against another or on the outline. Once all do, the pieces' borders add up to the outline,
so they fill it exactly once. Every other test here only finds a dead end sooner.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeAlias, TypeVar

import numpy as np
import shapely

from jigsaw.solver.pile import FLAT, Pile, Pose, Side

Item = TypeVar("Item")
_Pair: TypeAlias = tuple[complex, complex]


@dataclass(eq=False, slots=True)
class Opening:
    """A side that waits for a neighbor, as that neighbor will walk it."""

    start: complex
    stop: complex
    form: int  # of the side that is there
    on_rim: bool  # whether it starts on the outline
    choices: int = 0  # how many moves it had when last looked at, if it was


class Move(NamedTuple):
    kind: int
    pose: Pose
    closed: list[Opening]
    opened: list[Opening]
    flat: float  # length of straight side that it puts inside the outline


class Places(Generic[Item]):
    """Finds the items within `reach` of a point, and some more, with one look."""

    def __init__(self, reach: float) -> None:
        self._pitch, self._reach = 2.01 * reach, reach
        self._squares: dict[tuple[float, float], list[Item]] = defaultdict(list)

    def near(self, at: complex) -> list[Item] | tuple[()]:
        return self._squares.get((at.real // self._pitch, at.imag // self._pitch), ())

    def add(self, at: complex, item: Item) -> None:
        for square in self._around(at):
            self._squares[square].append(item)

    def remove(self, at: complex, item: Item) -> None:
        for square in self._around(at):
            self._squares[square].remove(item)

    def _around(self, at: complex) -> set[tuple[float, float]]:
        reach, pitch = self._reach, self._pitch
        left, right = (at.real - reach) // pitch, (at.real + reach) // pitch
        top, bottom = (at.imag - reach) // pitch, (at.imag + reach) // pitch
        return {(left, top), (right, top), (left, bottom), (right, bottom)}


class Table:
    def __init__(self, pile: Pile) -> None:
        self.pile, tolerance = pile, pile.tolerance
        self.laid: list[Move] = []
        self.left = [len(kind.members) for kind in pile.kinds]
        self.curved: dict[Opening, None] = {}  # oldest first
        self.flat: dict[Opening, None] = {}
        # A piece is laid by one side and then settled between all of them, so the first look must be generous.
        self._slack, self.speck = min(3 * tolerance, pile.cell / 6), min(2 * tolerance, pile.cell / 25)
        self._middles: Places[Opening] = Places(self._slack)
        self._discs: Places[tuple[complex, float]] = Places(2 * max(kind.radius for kind in pile.kinds))
        self._spare_flat = pile.inner_flat + pile.cell / 10
        # Only a piece of two sides can lie between two others, or one and the outline, that have the same ends.
        self._has_lenses = any(len(kind.sides) <= 2 for kind in pile.kinds)
        self._inside, self._within = (pile.outline.buffer(way * tolerance) for way in (-1, 1))
        self._boundary = pile.outline.boundary
        self._rim, self._deep = self._boundary.buffer(tolerance), pile.outline.buffer(-self._slack)
        shapely.prepare([self._boundary, self._deep, self._inside, self._within, self._rim])

    def lay(self, move: Move) -> None:
        self.laid.append(move)
        self._change(move, move.closed, move.opened, 1)
        self._discs.add(*self._disc(move))

    def lift(self) -> None:
        move = self.laid.pop()
        self._change(move, move.opened, move.closed, -1)
        self._discs.remove(*self._disc(move))

    def _disc(self, move: Move) -> tuple[complex, tuple[complex, float]]:
        kind = self.pile.kinds[move.kind]
        center = move.pose.turn * kind.center + move.pose.shift
        return center, (center, kind.radius)

    def _change(self, move: Move, gone: list[Opening], new: list[Opening], count: int) -> None:
        self.left[move.kind] -= count
        self._spare_flat -= count * move.flat
        for opening in gone:
            del (self.flat if opening.form == FLAT else self.curved)[opening]
            self._middles.remove((opening.start + opening.stop) / 2, opening)
        for opening in new:
            (self.flat if opening.form == FLAT else self.curved)[opening] = None
            self._middles.add((opening.start + opening.stop) / 2, opening)

    def tried(self, number: int, sides: list[Side], turn: complex, shift: complex) -> Move | None:
        """What laying a piece of this kind about here would do, or None if it cannot lie here.

        `sides` are the kind's, with those that are likeliest to fail first.
        """
        met = self._met(sides, turn, shift)
        if met is None:
            return None
        kind = self.pile.kinds[number]
        center = turn * kind.center + shift
        for other, radius in self._discs.near(center):
            if abs(center - other) < kind.radius + radius - self._slack:
                return None
        pairs = [pair for side, opening in met for pair in ((side.start, opening.start), (side.stop, opening.stop))]
        if len(met) > 1:
            turn, shift = _settled(pairs)
        mated = {id(side) for side, _ in met}
        free = [side for side in kind.sides if id(side) not in mated]
        deep = _covers(self._deep, [turn * end + shift for side in free for end in side[:2]])
        if pairs and not all(deep):
            along = [side for place, side in enumerate(free) if not any(deep[2 * place : 2 * place + 2])]
            turn, shift = self._against_the_rim(pairs, along, turn, shift)
        if any(abs(turn * own + shift - wanted) > self.pile.tolerance for own, wanted in pairs):
            return None
        move = Move(number, Pose(turn, shift), [opening for _, opening in met], [], 0.0)
        return self._with_free_sides(move, free, center, deep)

    def _against_the_rim(self, pairs: list[_Pair], sides: list[Side], turn: complex, shift: complex) -> _Pair:
        """Settled against the outline too, or else a slight misfit would skew all that is laid after it."""
        ends = [
            end
            for side in sides
            if abs(side.stop - side.start) > 3 * self._slack
            and not any(_covers(self._deep, [turn * probe + shift for probe in side.probes]))
            for end in side[:2]
        ]
        for _ in range(3 if ends else 0):
            places = turn * np.array(ends) + shift
            ways = shapely.shortest_line(shapely.points(places.real, places.imag), self._boundary)
            nearest = shapely.get_coordinates(ways)[1::2] @ np.array([1, 1j])
            if not self.pile.tolerance / 20 < np.abs(nearest - places).max() < self._slack:
                break
            turn, shift = _settled([*pairs, *zip(ends, nearest.tolist(), strict=True)])
        return turn, shift

    def _met(self, sides: list[Side], turn: complex, shift: complex) -> list[tuple[Side, Opening]] | None:
        """Curved sides with the openings that they close. None if a side meets one that it does not fit."""
        slack, mates = self._slack, self.pile.mates
        met: list[tuple[Side, Opening]] = []
        for side in sides:
            start, stop = turn * side.start + shift, turn * side.stop + shift
            best, least, clash = None, slack, False
            for opening in self._middles.near((start + stop) / 2):
                miss = max(abs(opening.start - start), abs(opening.stop - stop))
                if miss < least:
                    if opening.form != FLAT and side.form in mates[opening.form]:
                        best, least = opening, miss
                    elif opening.form != FLAT or side.form != FLAT:
                        clash = True
            if best and all(best is not taken for _, taken in met):
                met.append((side, best))
            elif clash and not self._has_lenses and abs(stop - start) > 3 * slack:
                return None
        return met

    def _with_free_sides(self, move: Move, free: list[Side], center: complex, deep: list[bool]) -> Move | None:
        turn, shift = move.pose
        ends = [turn * end + shift for side in free for end in side[:2]]
        inside = deep if all(deep) else _covers(self._inside, ends)
        if not all(inside) and not all(_covers(self._within, [center, *ends])):
            return None
        flat = 0.0
        for place, side in enumerate(free):
            start, stop = ends[2 * place : 2 * place + 2]
            if abs(stop - start) < self.speck:
                continue
            at_rim = not inside[2 * place + 1]
            if at_rim and not inside[2 * place]:
                if self.lies_on_rim(side, turn, shift):
                    continue
                chord = [start + (stop - start) * share for share in (0.25, 0.5, 0.75)]
                if not self._has_lenses and abs(stop - start) > 3 * self._slack and all(_covers(self._rim, chord)):
                    return None
            if side.form == FLAT:
                flat += abs(stop - start)
                if flat > self._spare_flat:
                    return None
                move.opened.extend(list(self._slid(start, stop, at_rim, move)))
            elif self.pile.mates[side.form]:
                move.opened.append(Opening(stop, start, side.form, at_rim))
            else:
                return None
        return move._replace(flat=flat)

    def _slid(self, start: complex, stop: complex, at_rim: bool, move: Move) -> Iterator[Opening]:
        """Lay a straight side along the straight openings, and give what is left of both."""
        size, tolerance = abs(stop - start), self.pile.tolerance
        heading, covered = (stop - start) / size, []
        for opening in [*self.flat, *(opening for opening in move.opened if opening.form == FLAT)]:
            a, b = (opening.start - start) / heading, (opening.stop - start) / heading
            low, high = max(a.real, 0), min(b.real, size)
            if high - low < self.speck / 2 or opening in move.closed:
                continue
            slope = (b.imag - a.imag) / (b.real - a.real)
            if max(abs(a.imag + slope * (x - a.real)) for x in (low, high)) > tolerance:
                continue
            covered.append((low, high))
            move.closed.append(opening) if opening in self.flat else move.opened.remove(opening)
            if -a.real > self.speck:
                yield Opening(opening.start, start, FLAT, opening.on_rim)
            if b.real - size > self.speck:
                yield Opening(stop, opening.stop, FLAT, False)
        reached = 0.0
        for low, high in [*sorted(covered), (size, size)]:
            if low - reached > self.speck:
                yield Opening(start + low * heading, start + reached * heading, FLAT, at_rim and low == size)
            reached = max(reached, high)

    def lies_on_rim(self, side: Side, turn: complex, shift: complex) -> bool:
        return all(_covers(self._rim, [turn * probe + shift for probe in side.probes]))

    def is_at_rim(self, point: complex) -> bool:
        return not shapely.contains_xy(self._inside, point.real, point.imag)

    def begins_in_a_nook(self, opening: Opening, others: Iterable[Opening]) -> bool:
        """Whether the next piece along an opening must begin where it does, having no room to overhang."""
        heading = (opening.stop - opening.start) / abs(opening.stop - opening.start)
        return opening.on_rim or any(
            abs(other.stop - opening.start) < self._slack
            and (heading / (other.stop - other.start)).imag * abs(other.stop - other.start) > 0.05
            for other in others
        )


def _covers(area: Any, points: list[complex]) -> list[bool]:
    array = np.array(points, dtype=complex)
    covered: list[bool] = shapely.contains_xy(area, array.real, array.imag).tolist()
    return covered


def _settled(pairs: list[_Pair]) -> _Pair:
    """The pose that brings the first of each pair nearest the second, by least squares."""
    own, wanted = sum(a for a, _ in pairs) / len(pairs), sum(b for _, b in pairs) / len(pairs)
    turn = sum((b - wanted) * (a - own).conjugate() for a, b in pairs)
    turn /= abs(turn)
    return turn, wanted - turn * own
