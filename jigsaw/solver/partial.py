"""A puzzle being put together: the pieces placed so far, and their sides that still have nothing against them.

Every side must end up against another or on the outline. Once all do, the pieces' borders add up to the outline,
so they fill it exactly once. Every other test here only finds a dead end sooner.
"""

from __future__ import annotations

import cmath
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import shapely

from jigsaw.solver.pieces import FLAT, LoosePieces, Side
from jigsaw.solver.poses import PointIndex, PointPair, Pose, best_pose, least_squares_pose

_RIM_ADJUSTMENTS = 3
_LEAST_CORNER = 0.05  # the sine of the least turn between two open sides that stops a piece from sliding


@dataclass(eq=False, slots=True)
class OpenSide:
    """A side that waits for a neighbor, as that neighbor will walk it."""

    start: complex
    stop: complex
    form: int  # of the side that is there
    on_rim: bool  # whether it starts on the outline
    held_by: tuple[Side, Pose] | None = None  # the side that is there, if it is curved, and the pose of its piece
    choices: int = 0  # how many placements it had when last looked at, if it was

    @property
    def junctions(self) -> tuple[complex, ...]:
        """Where its neighbor must have a junction. A straight one may be overhung."""
        return () if self.form == FLAT else (self.start, self.stop)


class Placement(NamedTuple):
    """One piece in one pose, and what adding it changes."""

    kind: int  # into `LoosePieces.types`
    pose: Pose
    closed: list[OpenSide]
    opened: list[OpenSide]
    flat: float  # length of straight side that it puts inside the outline


class PartialAssembly:
    """Pieces are added and removed like the items of a stack."""

    def __init__(self, loose: LoosePieces) -> None:
        self.loose, tolerance = loose, loose.tolerance
        self.placed: list[Placement] = []
        self.left = [len(kind.members) for kind in loose.types]
        self.curved: dict[OpenSide, None] = {}  # oldest first
        self.flat: dict[OpenSide, None] = {}
        # A piece is first posed by one side alone, so its other sides are looked for this far from where they belong.
        self._slack = min(3 * tolerance, loose.cell / 6)
        self.shortest_side = min(2 * tolerance, loose.cell / 25)  # a shorter one needs nothing against it
        self._middles: PointIndex[OpenSide] = PointIndex(self._slack)
        self._junctions: PointIndex[OpenSide] = PointIndex(self._slack)  # the curved ones, at both of their ends
        self._sharpest_corner = _sharpest_corner(loose, 2 * self._slack)
        self._discs: PointIndex[tuple[complex, float]] = PointIndex(2 * max(kind.radius for kind in loose.types))
        self._spare_flat = loose.inner_flat + loose.cell / 10
        # Only a piece of two sides can lie between two others, or one and the outline, that have the same ends.
        self._has_lenses = any(len(kind.sides) <= 2 for kind in loose.types)
        self._inside, self._within = (loose.outline.buffer(way * tolerance) for way in (-1, 1))
        self._boundary = loose.outline.boundary
        self._rim, self._deep = self._boundary.buffer(tolerance), loose.outline.buffer(-self._slack)
        shapely.prepare([self._boundary, self._deep, self._inside, self._within, self._rim])

    def add(self, placement: Placement) -> None:
        self.placed.append(placement)
        self._change(placement, placement.closed, placement.opened, 1)
        self._discs.add(*self._disc(placement))

    def remove_last(self) -> None:
        placement = self.placed.pop()
        self._change(placement, placement.opened, placement.closed, -1)
        self._discs.remove(*self._disc(placement))

    def _disc(self, placement: Placement) -> tuple[complex, tuple[complex, float]]:
        kind = self.loose.types[placement.kind]
        center = placement.pose.turn * kind.center + placement.pose.shift
        return center, (center, kind.radius)

    def _change(self, placement: Placement, gone: list[OpenSide], new: list[OpenSide], count: int) -> None:
        self.left[placement.kind] -= count
        self._spare_flat -= count * placement.flat
        for open_side in gone:
            del (self.flat if open_side.form == FLAT else self.curved)[open_side]
            self._middles.remove((open_side.start + open_side.stop) / 2, open_side)
            for end in open_side.junctions:
                self._junctions.remove(end, open_side)
        for open_side in new:
            (self.flat if open_side.form == FLAT else self.curved)[open_side] = None
            self._middles.add((open_side.start + open_side.stop) / 2, open_side)
            for end in open_side.junctions:
                self._junctions.add(end, open_side)

    def try_placement(self, number: int, sides: list[Side], turn: complex, shift: complex) -> Placement | None:
        """Return the placement of a piece of type `number` near this pose, or None if it cannot lie here.

        `sides` are the type's, with those that are likeliest to fail first.
        """
        met = self._find_mates(sides, turn, shift)
        if met is None:
            return None
        kind = self.loose.types[number]
        center = turn * kind.center + shift
        for other, radius in self._discs.near(center):
            if abs(center - other) < kind.radius + radius - self._slack:
                return None
        pairs = [
            pair for side, open_side in met for pair in ((side.start, open_side.start), (side.stop, open_side.stop))
        ]
        if met:
            if (fitted := self._fitted(met, pairs)) is None:
                return None
            turn, shift = fitted
        mated = {id(side) for side, _ in met}
        free = [side for side in kind.sides if id(side) not in mated]
        if any(self._leaves_a_wedge(turn * side.start + shift, turn * side.stop + shift) for side in free):
            return None
        deep = _covers(self._deep, [turn * end + shift for side in free for end in side[:2]])
        if pairs and not all(deep):
            along = [side for place, side in enumerate(free) if not any(deep[2 * place : 2 * place + 2])]
            turn, shift = self._against_the_rim(pairs, along, turn, shift)
        if Pose(turn, shift).worst_miss(pairs) > self.loose.tolerance:
            return None
        placement = Placement(number, Pose(turn, shift), [open_side for _, open_side in met], [], 0.0)
        return self._with_free_sides(placement, free, center, deep)

    def _fitted(self, met: list[tuple[Side, OpenSide]], ends: list[PointPair]) -> Pose | None:
        """Return one pose that lays all these sides in their open sides, or None. `ends` pairs their junctions."""
        pose, tolerance = least_squares_pose(ends), self.loose.tolerance
        miss = pose.worst_miss(ends)
        if miss > 2 * tolerance:
            return None
        if miss <= tolerance and all(side.form == self.loose.counterpart[other.form] for side, other in met):
            return pose
        held = [open_side.held_by for _, open_side in met if open_side.held_by]
        if len(met) > 1:
            targets = np.array([turn * side.samples[::-1] + shift for side, (turn, shift) in held])
            return best_pose(np.array([side.samples for side, _ in met]), targets, pose, tolerance)
        # That one side alone fits is known from its form. Its whole length decides how it lies.
        other, (turn, shift) = held[0]
        probes = zip(met[0][0].probes, [turn * probe + shift for probe in reversed(other.probes)], strict=True)
        along = least_squares_pose([*ends, *probes])
        return along if along.worst_miss(ends) <= tolerance else pose

    def _leaves_a_wedge(self, start: complex, stop: complex) -> bool:
        """Whether a new open side meets another at a junction, at an angle that is too sharp for any piece to fill."""
        for end in (start, stop):
            for other in self._junctions.near(end):
                if abs((other.start if end == start else other.stop) - end) < self._slack:
                    chord, other_chord = stop - start, other.stop - other.start
                    doubt = self._slack / min(abs(chord), abs(other_chord))
                    if abs(cmath.phase(chord / other_chord)) < self._sharpest_corner - doubt:
                        return True
        return False

    def _against_the_rim(self, pairs: list[PointPair], sides: list[Side], turn: complex, shift: complex) -> Pose:
        """Adjust a pose so that `sides` lie on the outline, or a slight misfit would skew all later pieces."""
        ends = [
            end
            for side in sides
            if abs(side.stop - side.start) > 3 * self._slack
            and not any(_covers(self._deep, [turn * probe + shift for probe in side.probes]))
            for end in side[:2]
        ]
        for _ in range(_RIM_ADJUSTMENTS if ends else 0):
            places = turn * np.array(ends) + shift
            ways = shapely.shortest_line(shapely.points(places.real, places.imag), self._boundary)
            nearest = shapely.get_coordinates(ways)[1::2] @ np.array([1, 1j])
            if not self.loose.tolerance / 20 < np.abs(nearest - places).max() < self._slack:
                break
            turn, shift = least_squares_pose([*pairs, *zip(ends, nearest.tolist(), strict=True)])
        return Pose(turn, shift)

    def _find_mates(self, sides: list[Side], turn: complex, shift: complex) -> list[tuple[Side, OpenSide]] | None:
        """Pair curved sides with the open sides that they close. Returns None if one meets a misfit."""
        slack, mates = self._slack, self.loose.mates
        met: list[tuple[Side, OpenSide]] = []
        for side in sides:
            start, stop = turn * side.start + shift, turn * side.stop + shift
            best, least, clash = None, slack, False
            for open_side in self._middles.near((start + stop) / 2):
                miss = max(abs(open_side.start - start), abs(open_side.stop - stop))
                if miss < least:
                    if open_side.form != FLAT and side.form in mates[open_side.form]:
                        best, least = open_side, miss
                    elif open_side.form != FLAT or side.form != FLAT:
                        clash = True
            if best and all(best is not taken for _, taken in met):
                met.append((side, best))
            elif clash and not self._has_lenses and abs(stop - start) > 3 * slack:
                return None
        return met

    def _with_free_sides(
        self, placement: Placement, free: list[Side], center: complex, deep: list[bool]
    ) -> Placement | None:
        """Add the open sides that `free` leaves. Returns None if one is outside or can never be closed."""
        turn, shift = placement.pose
        ends = [turn * end + shift for side in free for end in side[:2]]
        inside = deep if all(deep) else _covers(self._inside, ends)
        if not all(inside) and not all(_covers(self._within, [center, *ends])):
            return None
        flat = 0.0
        for place, side in enumerate(free):
            start, stop = ends[2 * place : 2 * place + 2]
            if abs(stop - start) < self.shortest_side:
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
                placement.opened.extend(list(self._cover_straight_sides(start, stop, at_rim, placement)))
            elif self.loose.mates[side.form]:
                placement.opened.append(OpenSide(stop, start, side.form, at_rim, (side, placement.pose)))
            else:
                return None
        return placement._replace(flat=flat)

    def _cover_straight_sides(
        self, start: complex, stop: complex, at_rim: bool, placement: Placement
    ) -> Iterator[OpenSide]:
        """Lay a straight side along the straight open sides, and yield what stays open of both."""
        size, tolerance = abs(stop - start), self.loose.tolerance
        heading, covered = (stop - start) / size, []
        for open_side in [*self.flat, *(open_side for open_side in placement.opened if open_side.form == FLAT)]:
            a, b = (open_side.start - start) / heading, (open_side.stop - start) / heading
            low, high = max(a.real, 0), min(b.real, size)
            if high - low < self.shortest_side / 2 or open_side in placement.closed:
                continue
            slope = (b.imag - a.imag) / (b.real - a.real)
            if max(abs(a.imag + slope * (x - a.real)) for x in (low, high)) > tolerance:
                continue
            covered.append((low, high))
            placement.closed.append(open_side) if open_side in self.flat else placement.opened.remove(open_side)
            if -a.real > self.shortest_side:
                yield OpenSide(open_side.start, start, FLAT, open_side.on_rim)
            if b.real - size > self.shortest_side:
                yield OpenSide(stop, open_side.stop, FLAT, False)
        reached = 0.0
        for low, high in [*sorted(covered), (size, size)]:
            if low - reached > self.shortest_side:
                yield OpenSide(start + low * heading, start + reached * heading, FLAT, at_rim and low == size)
            reached = max(reached, high)

    def lies_on_rim(self, side: Side, turn: complex, shift: complex) -> bool:
        return all(_covers(self._rim, [turn * probe + shift for probe in side.probes]))

    def is_at_rim(self, point: complex) -> bool:
        return not shapely.contains_xy(self._inside, point.real, point.imag)

    def starts_in_a_corner(self, open_side: OpenSide, others: Iterable[OpenSide]) -> bool:
        """Whether the next piece along an open side must begin where it does, having no room to overhang."""
        heading = (open_side.stop - open_side.start) / abs(open_side.stop - open_side.start)
        return open_side.on_rim or any(
            abs(other.stop - open_side.start) < self._slack
            and (heading / (other.stop - other.start)).imag * abs(other.stop - other.start) > _LEAST_CORNER
            for other in others
        )


def _sharpest_corner(loose: LoosePieces, shortest: float) -> float:
    """Return the least angle between the chords of two sides in a row. A short side or a hole makes it 0."""
    angles = []
    for kind in loose.types:
        for before, side in zip(kind.sides[-1:] + kind.sides, kind.sides, strict=False):
            if abs(side.stop - side.start) < shortest or before.stop != side.start:
                return 0
            angles.append(abs(cmath.phase((before.start - before.stop) / (side.stop - side.start))))
    return min(angles)


def _covers(area: Any, points: list[complex]) -> list[bool]:
    array = np.array(points, dtype=complex)
    covered: list[bool] = shapely.contains_xy(area, array.real, array.imag).tolist()
    return covered
