"""Count the assemblies of loose pieces, by backtracking from the open side that the fewest pieces fit.

The search places types, not pieces. Each arrangement that it finds stands for every way to swap congruent pieces
and turn symmetric ones, so 32 assemblies made by five swaps cost no more than one.
"""

from __future__ import annotations

import cmath
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import islice
from typing import Literal, TypeAlias

import numpy as np
import shapely
from numpy.typing import NDArray

from jigsaw.solver.deadline import Deadline, OutOfTimeError
from jigsaw.solver.partial import OpenSide, PartialAssembly, Placement
from jigsaw.solver.pieces import FLAT, LoosePieces, Side
from jigsaw.solver.poses import Pose, PoseNumbers

Arrangement: TypeAlias = list[tuple[int, Pose]]
"""A type of piece and a pose for each place."""

_Candidate: TypeAlias = tuple[int, Side, list[Side]]
"""A type, the side to place it by, and all its sides, beginning with the two next to that one."""

_MOST_KEPT = 200  # arrangements, for drawing
_MANY = 4  # an open side's placements are counted only this far when choosing among open sides
_LOOKED_AT = 48  # open sides that are searched for one with a single placement
_NEARBY = 1.2  # in cells: a new piece may change the placements of open sides this close


@dataclass(frozen=True)
class Count:
    assemblies: int
    distinct: int  # assemblies, when swapping congruent pieces or turning a symmetric one makes no new one
    stopped_by: Literal["limit", "time", "shape"] | None  # set if there may be more
    arrangements: list[Arrangement]  # the first few


def count_assemblies(loose: LoosePieces, limit: int, deadline: Deadline) -> Count:
    """Count until there are over `limit` assemblies, or the `deadline` passes.

    The puzzle as it was cut always counts. If the search ends without finding it, the count is "stopped by shape".
    """
    swaps = math.prod(math.factorial(len(kind.members)) * kind.symmetry ** len(kind.members) for kind in loose.types)
    home = home_arrangement(loose)
    # Any arrangement gives at least this many, even if turning the whole puzzle maps it onto itself.
    if swaps // min(len(kind.members) * kind.symmetry for kind in loose.types) > limit:
        return Count(limit, 1, "limit", [home])
    seen, total, distinct = _SeenArrangements(loose), 0, 0
    kept: list[Arrangement] = []
    stopped_by: Literal["time", "shape"] | None = None
    try:
        for arrangement in _Search(loose, deadline).arrangements():
            if turns := seen.add(arrangement):
                total, distinct = total + swaps // turns, distinct + 1
                if len(kept) < _MOST_KEPT:
                    kept.append(arrangement)
                if total > limit:
                    return Count(limit, min(distinct, limit), "limit", kept)
    except OutOfTimeError:
        stopped_by = "time"
    if turns := seen.add(home):
        return Count(min(total + swaps // turns, limit), distinct + 1, stopped_by or "shape", [home, *kept])
    return Count(total, distinct, stopped_by, kept)


def home_arrangement(loose: LoosePieces) -> Arrangement:
    """Return the puzzle as it was cut."""
    return [(number, home) for number, kind in enumerate(loose.types) for _, home in kind.members]


class _SeenArrangements:
    """Remembers arrangements relative to a piece of the rarest type, so that turning the whole makes no new one."""

    def __init__(self, loose: LoosePieces) -> None:
        self._types, self._numbers = loose.types, PoseNumbers(loose.cell)
        self._root = min(range(len(loose.types)), key=lambda n: len(loose.types[n].members) * loose.types[n].symmetry)
        self._views: set[bytes] = set()

    def add(self, arrangement: Arrangement) -> int:
        """Return 0 if it was seen before, and else the number of turns that map it onto itself."""
        symmetry, views = self._types[self._root].symmetry, []
        for root in (pose for kind, pose in arrangement if kind == self._root):
            for step in range(symmetry):
                back = root.after(Pose(cmath.rect(1, math.tau * step / symmetry), 0)).inverse()
                numbers = [
                    self._numbers.number(k, back.after(pose), self._types[k].symmetry) for k, pose in arrangement
                ]
                views.append(np.sort(numbers).tobytes())
                if views[-1] in self._views:
                    return 0
        self._views.update(views)
        return len(views) // len(set(views))


class _Search:
    def __init__(self, loose: LoosePieces, deadline: Deadline) -> None:
        self._loose, self._partial, self._deadline = loose, PartialAssembly(loose), deadline
        self._with_form: dict[int, list[_Candidate]] = defaultdict(list)
        for number, kind in enumerate(loose.types):
            for place, side in enumerate(kind.sides[: len(kind.sides) // kind.symmetry]):
                if abs(side.stop - side.start) >= self._partial.shortest_side:
                    others = kind.sides[place + 1 :] + kind.sides[:place]
                    self._with_form[side.form].append((number, side, [*others[-1:], *others[:-1], side]))
        self._fitting = cache(self._sides_that_fit)

    def _sides_that_fit(self, form: int) -> list[_Candidate]:
        forms = [FLAT] if form == FLAT else sorted(self._loose.mates[form])
        return [entry for mate in forms for entry in self._with_form.get(mate, ())]

    def arrangements(self) -> Iterator[Arrangement]:
        partial, size = self._partial, len(self._loose)
        choices = [self._first_placements()]
        while choices:
            placement = next(choices[-1], None)
            if placement is None:
                choices.pop()
                if choices:
                    partial.remove_last()
                continue
            partial.add(placement)
            is_open = bool(partial.curved or partial.flat)
            if len(partial.placed) == size and not is_open:
                yield [(placed.kind, placed.pose) for placed in partial.placed]
            choices.append(iter(self._next_placements() if is_open and len(partial.placed) < size else ()))

    def _first_placements(self) -> Iterator[Placement]:
        """Yield a placement for each side that can lie along the outline from its starting point."""
        loose = self._loose
        ring = shapely.get_coordinates(shapely.orient_polygons(loose.outline).exterior)[:-1] @ np.array([1, 1j])
        ring = np.roll(ring, -int(np.abs(ring - loose.start).argmin()))
        rim = np.append(ring, ring[0]) - ring[0]
        farthest = float(np.abs(rim).max())
        sides = [entry for form in sorted(self._with_form) for entry in self._with_form[form]]
        if _is_round(loose):
            # Any assembly can be turned to bring here a side that fits no other.
            sides = [entry for entry in sides if entry[1].form != FLAT and not loose.mates[entry[1].form]][:1] or sides
        for number, side, every in sides:
            self._deadline.check()
            chord = side.stop - side.start
            for stop in _at_distance(rim, abs(chord), farthest, loose.tolerance):
                turn = stop / chord / abs(stop / chord)
                shift = complex(ring[0]) - turn * side.start
                if self._partial.lies_on_rim(side, turn, shift) and (
                    placement := self._partial.try_placement(number, every, turn, shift)
                ):
                    yield placement
                    break

    def _next_placements(self) -> list[Placement]:
        """Return all placements for one open side. Any would do, but one with few keeps the search small."""
        partial, start = self._partial, self._loose.start
        open_sides: Iterable[OpenSide]
        if partial.curved:
            # Working outward from the start keeps the front short, so a wrong guess soon fails.
            nearest = sorted(partial.curved, key=lambda open_side: abs(open_side.start + open_side.stop - 2 * start))
            open_sides = self._promising(nearest[:_LOOKED_AT])
        else:
            cornered = (
                open_side for open_side in reversed(partial.flat) if partial.starts_in_a_corner(open_side, partial.flat)
            )
            open_sides = list(islice(cornered, 4)) or [next(iter(partial.flat))]
        latest, undecided = partial.placed[-1].pose.shift, []
        for open_side in open_sides:
            if (
                not open_side.choices
                or abs((open_side.start + open_side.stop) / 2 - latest) < _NEARBY * self._loose.cell
            ):
                placements = list(islice(self._placements(open_side), _MANY))
                if len(placements) < 2:
                    return placements
                open_side.choices = len(placements)
            undecided.append(open_side)
        return list(self._placements(min(undecided, key=lambda open_side: open_side.choices)))

    def _promising(self, open_sides: list[OpenSide]) -> Iterator[OpenSide]:
        """Yield those that few sides fit, or where a piece must fit two things at once; or else all of them."""
        partial, found = self._partial, False
        for open_side in open_sides:
            few = len(self._fitting(open_side.form)) <= 2
            if few or partial.starts_in_a_corner(open_side, open_sides) or partial.is_at_rim(open_side.stop):
                found = True
                yield open_side
        yield from () if found else open_sides

    def _placements(self, open_side: OpenSide) -> Iterator[Placement]:
        self._deadline.check()
        partial, wanted = self._partial, open_side.stop - open_side.start
        for number, side, every in self._fitting(open_side.form):
            if partial.left[number]:
                turn = wanted / (side.stop - side.start)
                turn /= abs(turn)
                if open_side.form == FLAT:
                    shift = open_side.start - turn * side.start
                else:
                    shift = (open_side.start + open_side.stop - turn * (side.start + side.stop)) / 2
                if (placement := partial.try_placement(number, every, turn, shift)) and open_side in placement.closed:
                    yield placement


def _is_round(loose: LoosePieces) -> bool:
    """Whether the outline and its voids are circles about one center."""
    rings = shapely.get_rings(loose.outline)
    center = loose.outline.centroid
    return bool(
        (shapely.hausdorff_distance(center, rings) - shapely.distance(center, rings) < loose.tolerance / 4).all()
    )


def _at_distance(rim: NDArray[np.complex128], distance: float, farthest: float, tolerance: float) -> Iterator[complex]:
    """Yield the points of a closed polyline, which starts at the origin, that are this far from the origin."""
    if distance > farthest + tolerance:
        return
    beyond = np.abs(rim) >= min(distance, farthest)
    for index in np.flatnonzero(beyond[1:] != beyond[:-1]).tolist():
        start, step = complex(rim[index]), complex(rim[index + 1] - rim[index])
        along = -(start / step).real
        half = math.sqrt(max(along**2 + (distance**2 - abs(start) ** 2) / abs(step) ** 2, 0))
        yield start + step * min(max(along + (half if beyond[index + 1] else -half), 0), 1)
    # At a notch or a cusp, the outline touches that distance and turns back without crossing it.
    radii = np.abs(rim)
    turns_back = np.diff(radii[:-1]) * np.diff(radii[1:]) <= 0
    yield from rim[1:-1][turns_back & (np.abs(radii[1:-1] - distance) <= tolerance) & (radii[1:-1] > 0)].tolist()
