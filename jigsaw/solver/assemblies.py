"""From layouts of kinds to assemblies of pieces: where each piece goes."""

import cmath
import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import permutations, product
from typing import TypeAlias

import numpy as np
import shapely

from jigsaw.solver.pile import Pile, Pose
from jigsaw.solver.search import Layout, Spots, home_layout

Assembly: TypeAlias = dict[int, Pose]
"""For each piece that is not where the puzzle has it, the motion from there."""


def assemblies(pile: Pile, layouts: list[Layout]) -> Iterator[Assembly]:
    """Each different assembly that the layouts stand for. The first is the puzzle as it was cut."""
    spots, seen = Spots(pile.cell), set()
    homes = {piece: home for kind in pile.kinds for piece, home in kind.members}
    for layout in [home_layout(pile), *layouts]:
        places = defaultdict(list)
        for kind, pose in _upright(pile, layout):
            places[kind].append(pose)
        for poses in _fillings(pile, places):
            back = poses[0].undone()
            view = frozenset(spots.number(piece, back.after(pose)) for piece, pose in poses.items())
            if view not in seen:
                seen.add(view)
                moved = (piece for piece in sorted(poses) if not _same(pile, poses[piece], homes[piece]))
                yield {piece: poses[piece].after(homes[piece].undone()) for piece in moved}


def _same(pile: Pile, one: Pose, other: Pose, symmetry: int = 1) -> bool:
    return abs(one.shift - other.shift) < pile.cell / 8 and abs((one.turn / other.turn) ** symmetry - 1) < 0.2


def _upright(pile: Pile, layout: Layout) -> Layout:
    """Turned as a whole, within the outline, so that the most pieces are at home."""
    rim = pile.outline.boundary
    points = shapely.get_coordinates(rim) @ np.array([1, 1j])
    points = points[:: len(points) // 100 + 1]
    motions = [Pose(1, 0)] + [
        home.after(pose.undone()) for kind, pose in layout[:12] for _, home in pile.kinds[kind].members[:4]
    ]

    def at_home(motion: Pose) -> int:
        moved = motion.turn * points + motion.shift
        if not shapely.dwithin(rim, shapely.points(moved.real, moved.imag), 2 * pile.tolerance).all():
            return -1
        placed = ((pile.kinds[kind], motion.after(pose)) for kind, pose in layout)
        return sum(any(_same(pile, pose, home) for _, home in kind.members[:8]) for kind, pose in placed)

    best = max(motions, key=at_home)
    return [(kind, best.after(pose)) for kind, pose in layout]


def _fillings(pile: Pile, places: dict[int, list[Pose]]) -> Iterator[dict[int, Pose]]:
    """Every way to put each kind's pieces in its places, counted like an odometer so that none is made in vain."""
    numbers = sorted(places, key=lambda number: min(piece for piece, _ in pile.kinds[number].members))
    wheels = [_ways(pile, number, places[number]) for number in numbers]
    poses: dict[int, Pose] = {}
    for wheel in wheels:
        poses |= next(wheel)
    while True:
        yield dict(poses)
        for place, number in enumerate(numbers):
            if way := next(wheels[place], None):
                poses |= way
                break
            wheels[place] = _ways(pile, number, places[number])
            poses |= next(wheels[place])
        else:
            return


def _ways(pile: Pile, number: int, places: list[Pose]) -> Iterator[dict[int, Pose]]:
    """The first leaves at home every piece that can stay."""
    kind, free = pile.kinds[number], list(places)
    staying = {}
    for piece, home in kind.members:
        if pose := next((pose for pose in free if _same(pile, pose, home, kind.symmetry)), None):
            free.remove(pose)
            staying[piece] = home
    pieces = [*staying, *(piece for piece, _ in kind.members if piece not in staying)]
    turns = [Pose(cmath.rect(1, math.tau * step / kind.symmetry), 0) for step in range(kind.symmetry)]
    for order in permutations([*staying.values(), *free]):
        for spins in product(turns, repeat=len(pieces)):
            yield {piece: pose.after(spin) for piece, pose, spin in zip(pieces, order, spins, strict=True)}
