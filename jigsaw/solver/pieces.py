"""A puzzle as the solver gets it: shuffled, turned pieces sorted by shape, and the outline that they must fill.

The search sees nothing else, so it cannot tell where a piece came from.
"""

from __future__ import annotations

import cmath
import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import shapely

from jigsaw.geometry import ragged
from jigsaw.geometry.chance import mix
from jigsaw.geometry.curves import Curves, split
from jigsaw.geometry.polylines import points_along, way_along
from jigsaw.geometry.ragged import Bools, Floats, Ints
from jigsaw.geometry.vectors import cross, length, unit
from jigsaw.puzzle import Puzzle
from jigsaw.solver.deadline import NEVER, Deadline
from jigsaw.solver.forms import CONGRUENT, find_forms
from jigsaw.solver.poses import Points, Pose

FLAT = -1
"""The form of a straight side, which slides along any other."""

_SAMPLES, _PROBE_STEP = 49, 8  # which gives five probes
_NEARLY_CLOSED = 0.05  # a cut whose chord is under this share of its length
_MOST_COMPARED = 200  # earlier types with the same forms, so that sorting stays linear
_LOOSEST = 0.1  # in cells: a greater tolerance would confuse one junction with the next


class Side(NamedTuple):
    start: complex
    stop: complex
    form: int  # the same for congruent curves, or FLAT
    probes: tuple[complex, ...]  # a few of its samples, between its ends
    samples: Points  # at even steps along it, from end to end


@dataclass(eq=False)
class PieceType:
    """The shape of some congruent pieces. Its origin is the mean of its junctions."""

    sides: list[Side]
    center: complex  # of a disc inside it
    radius: float
    symmetry: int = 1  # ways to turn it onto itself
    members: list[tuple[int, Pose]] = field(default_factory=list)  # each piece, and where the puzzle had it


@dataclass(frozen=True, eq=False)
class LoosePieces:
    types: list[PieceType]
    mates: list[set[int]]  # for each form, the forms that fit against it
    counterpart: list[int]  # for each form, the one that fits against it exactly
    outline: shapely.Polygon  # with its voids
    start: complex  # where some piece must have a junction: a corner, if the outline has one
    inner_flat: float  # the length of straight side that the outline leaves over, in any assembly
    cell: float
    tolerance: float

    @staticmethod
    def of(puzzle: Puzzle, tolerance: float, seed: int = 0, deadline: Deadline = NEVER) -> LoosePieces:
        """`puzzle` must be whole and in one part. `seed` decides the shuffle. Raises OutOfTimeError."""
        tolerance = max(tolerance, 2 * CONGRUENT)
        curves, ring, rim = _sides(puzzle)
        piece = ragged.owners(puzzle.piece_offsets)[ring]
        flat = _is_flat(curves)
        forms = np.full(len(curves), FLAT)
        curved = find_forms(curves.take(np.flatnonzero(~flat)), tolerance, deadline)
        forms[~flat] = curved.of_side
        samples = _sampled(curves)
        marks = zip(samples[:, ::_PROBE_STEP].tolist(), forms.tolist(), samples, strict=True)
        sides = [Side(points[0], points[-1], form, tuple(points[1:-1]), row) for points, form, row in marks]
        polygons = puzzle.flatten(min(tolerance, 0.3) / 10).to_shapely()
        cell = math.sqrt(shapely.area(polygons).mean())
        deadline.check()
        discs = shapely.get_coordinates(shapely.maximum_inscribed_circle(polygons, cell / 30)).reshape(-1, 2, 2)
        random_keys = mix(np.arange(len(puzzle), dtype=np.uint64) + np.uint64(seed << 32))
        bounds, sorter = ragged.offsets_of(np.bincount(piece)).tolist(), _TypeSorter()
        for number in np.argsort(random_keys).tolist():
            deadline.check()
            span = slice(bounds[number], bounds[number + 1])
            own = _merge_straight_sides(sides[span], rim[span].tolist())
            home = Pose(
                cmath.rect(1, int(random_keys[number]) % 6283 / 1000), sum(side.start for side in own) / len(own)
            )
            turn, shift = home.inverse()
            center, edge = _complex(discs[number]).tolist()
            sides_at_origin = [_moved(side, turn, shift) for side in own]
            sorter.add(PieceType(sides_at_origin, turn * center + shift, abs(edge - center), 1, [(number, home)]))

        outline: Any = shapely.coverage_union_all(polygons)
        inner_flat = float(length(curves.stops - curves.starts)[flat & ~rim].sum())
        start, tolerance = _starting_point(puzzle, outline), min(tolerance, _LOOSEST * cell)
        return LoosePieces(sorter.types, curved.mates, curved.counterpart, outline, start, inner_flat, cell, tolerance)

    def __len__(self) -> int:
        return sum(len(kind.members) for kind in self.types)


def _complex(points: Floats) -> Any:
    return points[..., 0] + 1j * points[..., 1]


def _moved(side: Side, turn: complex, shift: complex) -> Side:
    probes = tuple(turn * probe + shift for probe in side.probes)
    return Side(turn * side.start + shift, turn * side.stop + shift, side.form, probes, turn * side.samples + shift)


def _sides(puzzle: Puzzle) -> tuple[Curves, Ints, Bools]:
    """Return each side as its piece walks it, its ring, and whether it has no piece against it.

    A cut that nearly closes has no chord to place it by, so it counts as two.
    """
    cuts = puzzle.curves
    closing = length(cuts.stops - cuts.starts) < _NEARLY_CLOSED * cuts.lengths()
    first = np.arange(len(cuts))
    if closing.any():
        halves = [np.stack(split(cuts[int(cut)], 0.5), axis=1).reshape(2, -1, 4, 2) for cut in np.flatnonzero(closing)]
        first[closing] = len(cuts) + 2 * np.arange(len(halves))
        cuts = Curves.concatenate([cuts, Curves.of([half for pair in halves for half in pair])])
    edges, backwards = puzzle.darts >> 1, puzzle.darts & 1 == 1
    index, offsets = ragged.runs(first[edges] + (backwards & closing[edges]), 1 + closing[edges], backwards)
    dart = ragged.owners(offsets)
    return cuts.take(index, backwards[dart]), ragged.owners(puzzle.ring_offsets)[dart], puzzle.across[dart] < 0


def _is_flat(curves: Curves) -> Bools:
    start, heading = (np.repeat(a, curves.counts, axis=0) for a in (curves.starts, unit(curves.stops - curves.starts)))
    aside = np.abs(cross(curves.cubics - start[:, None], heading[:, None])).max(axis=1)
    return np.asarray(ragged.reduce(np.maximum, aside, curves.offsets) <= 2 * CONGRUENT)


def _sampled(curves: Curves) -> Any:
    """Return the start of each chain, points at even steps of its length, and its end."""
    lines = curves.flatten_within(CONGRUENT)
    way = way_along(lines.points)
    first, last = way[lines.offsets[:-1], None], way[lines.offsets[1:] - 1, None]
    stops = first + (last - first) * np.linspace(0, 1, _SAMPLES)[1:-1]
    between = points_along(lines.points, way, stops.ravel()).reshape(len(curves), -1, 2)
    return _complex(np.concatenate([curves.starts[:, None], between, curves.stops[:, None]], axis=1))


def _merge_straight_sides(sides: list[Side], rim: list[bool]) -> list[Side]:
    """Join straight sides that are in line, since the junction between them does not show on the piece."""
    result = list(zip(sides, rim, strict=True))
    for place in range(len(result) - 1, -1, -1):
        (before, outer), (side, also_outer) = result[place - 1], result[place]
        if before.form == side.form == FLAT and before.stop == side.start and outer == also_outer:
            chord = side.stop - before.start
            middle = (side.start - before.start) * chord.conjugate()
            if abs(middle.imag) < CONGRUENT * abs(chord) and 0 < middle.real < abs(chord) ** 2:
                result[place - 1] = side._replace(start=before.start, probes=before.probes + side.probes), outer
                del result[place]
    return [side for side, _ in result]


class _TypeSorter:
    """Puts each piece with those that it is congruent to."""

    def __init__(self) -> None:
        self.types: list[PieceType] = []
        self._alike: dict[tuple[int, ...], list[PieceType]] = defaultdict(list)

    def add(self, piece: PieceType) -> None:
        alike = self._alike[tuple(sorted(side.form for side in piece.sides))]
        for kind in alike[-_MOST_COMPARED:]:
            if onto := next(_congruences(kind.sides, piece.sides), None):
                number, home = piece.members[0]
                kind.members.append((number, home.after(Pose(onto, 0))))
                return
        piece.symmetry = len(list(_congruences(piece.sides, piece.sides)))
        alike.append(piece)
        self.types.append(piece)


def _congruences(sides: list[Side], others: list[Side]) -> Iterator[complex]:
    """Yield the turns that lay one piece on the other, side for side."""
    for first in range(len(others)):
        pairs = list(zip(sides, others[first:] + others[:first], strict=True))
        if all(a.form == b.form for a, b in pairs):
            turn = sum(b.start * a.start.conjugate() for a, b in pairs)
            turn /= abs(turn) or 1
            if all(abs(turn * a.start - b.start) + abs(turn * a.stop - b.stop) < 3 * CONGRUENT for a, b in pairs):
                yield turn


def _starting_point(puzzle: Puzzle, outline: Any) -> complex:
    """Return the junction of the outer outline that is nearest its top left, preferring a corner."""
    rim = ragged.distinct(puzzle.ends[puzzle.sides.min(axis=1) < 0])
    places = puzzle.nodes[rim]
    outer = shapely.get_exterior_ring(shapely.get_geometry(outline, 0))
    is_inner = ~shapely.dwithin(outer, shapely.points(places), 1e-6)
    is_corner = (puzzle.degrees()[rim] == 2) & (puzzle.ends[:, 0] != puzzle.ends[:, 1]).all()
    return complex(*places[np.lexsort((places.sum(axis=1), ~is_corner, is_inner))[0]])
