"""Count the assemblies of a pile, by backtracking from the opening that the fewest pieces fit.

The search lays kinds, not pieces. Each layout that it finds stands for every way to swap congruent pieces and
turn symmetric ones, so 32 assemblies made by five swaps cost no more than one.
"""

from __future__ import annotations

import cmath
import math
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import islice
from typing import TypeAlias

import numpy as np
import shapely
from numpy.typing import NDArray

from jigsaw.solver.pile import FLAT, Pile, Pose, Side
from jigsaw.solver.table import Move, Opening, Places, Table

Layout: TypeAlias = list[tuple[int, Pose]]
"""A kind and a pose for each place."""

_Candidate: TypeAlias = tuple[int, Side, list[Side]]
"""A kind, the side to lay it by, and all its sides, beginning with the two next to that one."""

_MOST_KEPT = 200
_MANY = 4  # moves
_LOOKED_AT = 48  # openings, for one that is forced


@dataclass(frozen=True)
class Count:
    assemblies: int
    stopped_by: str | None  # "limit" or "time", if there may be more
    layouts: list[Layout]  # the first few


class _OutOfTimeError(Exception):
    pass


def count_assemblies(pile: Pile, limit: int, deadline: float) -> Count:
    """Stops past `limit` assemblies, or when `time.monotonic` passes `deadline`."""
    # Any layout gives at least this many, even if turning the whole puzzle maps it onto itself.
    swaps = math.prod(math.factorial(len(kind.members)) * kind.symmetry ** len(kind.members) for kind in pile.kinds)
    least, home = swaps // min(len(kind.members) * kind.symmetry for kind in pile.kinds), home_layout(pile)
    if least > limit:
        return Count(limit, "limit", [home])
    seen, total = _Seen(pile), 0
    layouts: list[Layout] = []
    try:
        for layout in _Search(pile, deadline).layouts():
            if turns := seen.add(layout):
                total += swaps // turns
                layouts += [layout] * (len(layouts) < _MOST_KEPT)
                if total > limit:
                    return Count(limit, "limit", layouts)
    except _OutOfTimeError:
        # The puzzle as it was cut counts, though the search had not come to it.
        if turns := seen.add(home):
            total, layouts = total + swaps // turns, [home, *layouts]
        return Count(min(total, limit), "time", layouts)
    return Count(total, None, layouts)


def home_layout(pile: Pile) -> Layout:
    return [(number, home) for number, kind in enumerate(pile.kinds) for _, home in kind.members]


class Spots:
    """Numbers for poses, the same for two that are nearly equal."""

    def __init__(self, cell: float) -> None:
        self._reach = cell / 8
        self._known: dict[int, Places[tuple[complex, complex, int]]] = defaultdict(lambda: Places(self._reach))
        self._count = 0

    def number(self, label: int, pose: Pose, symmetry: int = 1) -> int:
        known, heading = self._known[label], pose.turn**symmetry
        for at, other, number in known.near(pose.shift):
            if abs(at - pose.shift) < self._reach and abs(other - heading) < 0.2:
                return number
        self._count += 1
        known.add(pose.shift, (pose.shift, heading, self._count))
        return self._count


class _Seen:
    """Layouts as seen from a piece of the rarest kind, so that turning the whole puzzle does not make a new one."""

    def __init__(self, pile: Pile) -> None:
        self._kinds, self._spots = pile.kinds, Spots(pile.cell)
        self._root = min(range(len(pile.kinds)), key=lambda n: len(pile.kinds[n].members) * pile.kinds[n].symmetry)
        self._views: set[bytes] = set()

    def add(self, layout: Layout) -> int:
        """0 if it was seen before. Else the number of turns that map it onto itself."""
        symmetry, views = self._kinds[self._root].symmetry, []
        for root in (pose for kind, pose in layout if kind == self._root):
            for step in range(symmetry):
                back = root.after(Pose(cmath.rect(1, math.tau * step / symmetry), 0)).undone()
                spots = [self._spots.number(k, back.after(pose), self._kinds[k].symmetry) for k, pose in layout]
                views.append(np.sort(spots).tobytes())
                if views[-1] in self._views:
                    return 0
        self._views.update(views)
        return len(views) // len(set(views))


class _Search:
    def __init__(self, pile: Pile, deadline: float) -> None:
        self._pile, self._table, self._deadline = pile, Table(pile), deadline
        self._with_form: dict[int, list[_Candidate]] = defaultdict(list)
        for number, kind in enumerate(pile.kinds):
            for place, side in enumerate(kind.sides[: len(kind.sides) // kind.symmetry]):
                if abs(side.stop - side.start) >= self._table.speck:
                    others = kind.sides[place + 1 :] + kind.sides[:place]
                    self._with_form[side.form].append((number, side, [*others[-1:], *others[:-1], side]))
        self._fitting = cache(self._sides_that_fit)

    def _sides_that_fit(self, form: int) -> list[_Candidate]:
        forms = [FLAT] if form == FLAT else sorted(self._pile.mates[form])
        return [entry for mate in forms for entry in self._with_form.get(mate, ())]

    def layouts(self) -> Iterator[Layout]:
        table, size = self._table, len(self._pile)
        choices = [self._first_moves()]
        while choices:
            move = next(choices[-1], None)
            if move is None:
                choices.pop()
                if choices:
                    table.lift()
                continue
            table.lay(move)
            is_open = bool(table.curved or table.flat)
            if len(table.laid) == size and not is_open:
                yield [(laid.kind, laid.pose) for laid in table.laid]
            choices.append(iter(self._next_moves() if is_open and len(table.laid) < size else ()))

    def _first_moves(self) -> Iterator[Move]:
        """Each side that can lie along the outline from its starting point."""
        pile = self._pile
        ring = shapely.get_coordinates(shapely.orient_polygons(pile.outline).exterior)[:-1] @ np.array([1, 1j])
        ring = np.roll(ring, -int(np.abs(ring - pile.start).argmin()))
        rim = np.append(ring, ring[0]) - ring[0]
        farthest = float(np.abs(rim).max())
        sides = [entry for form in sorted(self._with_form) for entry in self._with_form[form]]
        if _is_round(pile):
            # Any assembly can be turned to bring here a side that fits no other.
            sides = [entry for entry in sides if entry[1].form != FLAT and not pile.mates[entry[1].form]][:1] or sides
        for number, side, every in sides:
            self._mind_the_time()
            chord = side.stop - side.start
            for stop in _at_distance(rim, abs(chord), farthest, pile.tolerance):
                turn = stop / chord / abs(stop / chord)
                shift = complex(ring[0]) - turn * side.start
                if self._table.lies_on_rim(side, turn, shift) and (
                    move := self._table.tried(number, every, turn, shift)
                ):
                    yield move
                    break

    def _next_moves(self) -> list[Move]:
        """All the moves for one opening. Any opening would do, but one with few keeps the search small."""
        table, start = self._table, self._pile.start
        openings: Iterable[Opening]
        if table.curved:
            # Working outward from the start keeps the front short, so a wrong guess is soon hemmed in.
            nearest = sorted(table.curved, key=lambda opening: abs(opening.start + opening.stop - 2 * start))
            openings = self._promising(nearest[:_LOOKED_AT])
        else:
            nooks = (opening for opening in reversed(table.flat) if table.begins_in_a_nook(opening, table.flat))
            openings = list(islice(nooks, 4)) or [next(iter(table.flat))]
        latest, undecided = table.laid[-1].pose.shift, []
        for opening in openings:
            if not opening.choices or abs((opening.start + opening.stop) / 2 - latest) < 1.2 * self._pile.cell:
                moves = list(islice(self._moves(opening), _MANY))
                if len(moves) < 2:
                    return moves
                opening.choices = len(moves)
            undecided.append(opening)
        return list(self._moves(min(undecided, key=lambda opening: opening.choices)))

    def _promising(self, openings: list[Opening]) -> Iterator[Opening]:
        """Those that few sides fit, or where a piece must fit two things at once; all, if there are none such."""
        table, found = self._table, False
        for opening in openings:
            few = len(self._fitting(opening.form)) <= 2
            if few or table.begins_in_a_nook(opening, openings) or table.is_at_rim(opening.stop):
                found = True
                yield opening
        yield from () if found else openings

    def _moves(self, opening: Opening) -> Iterator[Move]:
        self._mind_the_time()
        table, wanted = self._table, opening.stop - opening.start
        for number, side, every in self._fitting(opening.form):
            if table.left[number]:
                turn = wanted / (side.stop - side.start)
                turn /= abs(turn)
                if opening.form == FLAT:
                    shift = opening.start - turn * side.start
                else:
                    shift = (opening.start + opening.stop - turn * (side.start + side.stop)) / 2
                if (move := table.tried(number, every, turn, shift)) and opening in move.closed:
                    yield move

    def _mind_the_time(self) -> None:
        if time.monotonic() > self._deadline:
            raise _OutOfTimeError


def _is_round(pile: Pile) -> bool:
    rings = shapely.get_rings(pile.outline)
    center = pile.outline.centroid
    return bool(
        (shapely.hausdorff_distance(center, rings) - shapely.distance(center, rings) < pile.tolerance / 4).all()
    )


def _at_distance(rim: NDArray[np.complex128], distance: float, farthest: float, tolerance: float) -> Iterator[complex]:
    """The points of a closed polyline, from the origin on, that are this far from the origin."""
    if distance > farthest + tolerance:
        return
    beyond = np.abs(rim) >= min(distance, farthest)
    for index in np.flatnonzero(beyond[1:] != beyond[:-1]).tolist():
        start, step = complex(rim[index]), complex(rim[index + 1] - rim[index])
        along = -(start / step).real
        half = math.sqrt(max(along**2 + (distance**2 - abs(start) ** 2) / abs(step) ** 2, 0))
        yield start + step * min(max(along + (half if beyond[index + 1] else -half), 0), 1)
