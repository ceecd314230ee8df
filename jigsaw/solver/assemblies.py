"""From arrangements of types to assemblies of pieces: where each piece goes."""

import cmath
import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import permutations, product
from typing import TypeAlias

import numpy as np
import shapely

from jigsaw.solver.pieces import LoosePieces
from jigsaw.solver.poses import Pose, PoseNumbers
from jigsaw.solver.search import Arrangement, home_arrangement

Assembly: TypeAlias = dict[int, Pose]
"""For each piece that is not where the puzzle has it, the motion from there."""

# A drawing is easier to read if few pieces move. These bound the search for the turn that moves the fewest.
_PLACES_TRIED, _HOMES_TRIED = 12, 4


def assemblies(loose: LoosePieces, arrangements: list[Arrangement]) -> Iterator[Assembly]:
    """Yield each different assembly that the arrangements stand for, beginning with the puzzle as it was cut."""
    numbers, seen = PoseNumbers(loose.cell), set()
    homes = {piece: home for kind in loose.types for piece, home in kind.members}
    for arrangement in [home_arrangement(loose), *arrangements]:
        places = defaultdict(list)
        for kind, pose in _turned_home(loose, arrangement):
            places[kind].append(pose)
        for poses in _assignments(loose, places):
            back = poses[0].inverse()
            view = frozenset(numbers.number(piece, back.after(pose)) for piece, pose in poses.items())
            if view not in seen:
                seen.add(view)
                moved = (piece for piece in sorted(poses) if not poses[piece].is_near(homes[piece], loose.cell))
                yield {piece: poses[piece].after(homes[piece].inverse()) for piece in moved}


def _turned_home(loose: LoosePieces, arrangement: Arrangement) -> Arrangement:
    """Turn an arrangement as a whole, within the outline, so that the most pieces are where they were cut."""
    rim = loose.outline.boundary
    points = shapely.get_coordinates(rim) @ np.array([1, 1j])
    points = points[:: len(points) // 100 + 1]
    motions = [Pose(1, 0)] + [
        home.after(pose.inverse())
        for kind, pose in arrangement[:_PLACES_TRIED]
        for _, home in loose.types[kind].members[:_HOMES_TRIED]
    ]

    def at_home(motion: Pose) -> int:
        moved = motion.turn * points + motion.shift
        if not shapely.dwithin(rim, shapely.points(moved.real, moved.imag), 2 * loose.tolerance).all():
            return -1
        placed = ((loose.types[kind], motion.after(pose)) for kind, pose in arrangement)
        return sum(
            any(pose.is_near(home, loose.cell) for _, home in kind.members[: 2 * _HOMES_TRIED]) for kind, pose in placed
        )

    best = max(motions, key=at_home)
    return [(kind, best.after(pose)) for kind, pose in arrangement]


def _assignments(loose: LoosePieces, places: dict[int, list[Pose]]) -> Iterator[dict[int, Pose]]:
    """Yield every way to put each type's pieces in its places. `itertools.product` would list all of them first."""
    numbers = sorted(places, key=lambda number: min(piece for piece, _ in loose.types[number].members))
    counters = [_assignments_of_type(loose, number, places[number]) for number in numbers]
    poses: dict[int, Pose] = {}
    for counter in counters:
        poses |= next(counter)
    while True:
        yield dict(poses)
        for place, number in enumerate(numbers):
            if way := next(counters[place], None):
                poses |= way
                break
            counters[place] = _assignments_of_type(loose, number, places[number])
            poses |= next(counters[place])
        else:
            return


def _assignments_of_type(loose: LoosePieces, number: int, places: list[Pose]) -> Iterator[dict[int, Pose]]:
    """Yield every way to put one type's pieces in its places. The first moves as few of them as it can."""
    kind, free = loose.types[number], list(places)
    staying = {}
    for piece, home in kind.members:
        if pose := next((pose for pose in free if pose.is_near(home, loose.cell, kind.symmetry)), None):
            free.remove(pose)
            staying[piece] = home
    pieces = [*staying, *(piece for piece, _ in kind.members if piece not in staying)]
    turns = [Pose(cmath.rect(1, math.tau * step / kind.symmetry), 0) for step in range(kind.symmetry)]
    for order in permutations([*staying.values(), *free]):
        for spins in product(turns, repeat=len(pieces)):
            yield {piece: pose.after(spin) for piece, pose, spin in zip(pieces, order, spins, strict=True)}
