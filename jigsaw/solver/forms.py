"""Sort the sides of pieces by their shape, and find which shapes fit against each other.

A *form* is a number for the shape of a curved side as its piece walks it. Congruent sides have the same form.
"""

from dataclasses import dataclass

import numpy as np

from jigsaw.errors import JigsawError
from jigsaw.geometry.curves import Curves
from jigsaw.geometry.graphs import components
from jigsaw.geometry.ragged import Ints
from jigsaw.solver.deadline import NEVER, Deadline
from jigsaw.verify.fits import Shapes, aligned, matches

MOST_FITS = 500_000
CONGRUENT = 0.01  # mm

_ROUNDING_OFFSET = 0.37  # so that the round numbers of a drawing do not fall on the edges between two steps
_FLATTENING = 1 / 40  # of the tolerance
_SHAPES_AT_ONCE = 32  # each is also compared with the others of its batch, in vain


@dataclass(frozen=True, eq=False)
class Forms:
    of_side: Ints
    mates: list[set[int]]  # for each form, those that fit against it after the best shift and turn
    counterpart: list[int]  # for each form, the one that fits against it exactly


def find_forms(sides: Curves, tolerance: float, deadline: Deadline = NEVER) -> Forms:
    """Raises JigsawError if so many sides fit within `tolerance` mm that a search would not end."""
    if not len(sides):
        return Forms(np.empty(0, dtype=np.int64), [], [])
    forms, examples = _group_copies(sides)
    distinct, error = sides.take(examples), min(tolerance, 0.3) * _FLATTENING
    shapes = Shapes.of(distinct, error)

    def alike(within: float) -> Ints:
        """Return the (n, 2) pairs of forms that are within this distance of each other."""
        own = 2 * _symmetric_shapes(distinct, error, within, deadline)
        found, total = [np.stack([own, own + 1], axis=1)], 0
        for i, j, turned in matches(shapes, shapes, within):
            deadline.check()
            found.append(np.stack([2 * i, 2 * j + turned], axis=1))
            total += len(i)
            if total > MOST_FITS:
                raise JigsawError(
                    f"over {MOST_FITS:,} pairs of sides fit within {tolerance:g} mm, which is too many to search: "
                    "use a smaller --fit-tolerance",
                    "fit_tolerance",
                )
        pairs = np.concatenate(found)
        return np.concatenate([pairs, pairs ^ 1])

    every = np.arange(2 * len(examples))
    merged = components(len(every), alike(CONGRUENT))
    pairs = merged[np.concatenate([alike(tolerance), np.stack([every, every], axis=1)]) ^ [0, 1]]
    mates: list[set[int]] = [set() for _ in every]
    for one, other in pairs[np.isin(pairs, merged[forms]).all(axis=1)].tolist():
        mates[one].add(other)
        mates[other].add(one)
    return Forms(merged[forms], mates, merged[every ^ 1].tolist())


def _group_copies(sides: Curves) -> tuple[Ints, Ints]:
    """Return each side's form, and a side of each shape. Only copies with the same control points are grouped.

    Form 2n is shape n, and 2n + 1 is the same walked backwards, as the piece across its joint walks it.
    """
    count = len(sides)
    both = aligned(sides.take(np.repeat(np.arange(count), 2), np.tile([False, True], count)))
    rounded = Curves(np.floor(both.cubics / CONGRUENT + _ROUNDING_OFFSET), both.offsets)
    known: dict[bytes, int] = {}
    examples: list[int] = []
    forms = np.empty(count, dtype=np.int64)
    for number in range(count):
        key = rounded[2 * number].tobytes()
        if key not in known:
            known[rounded[2 * number + 1].tobytes()], known[key] = 2 * len(examples) + 1, 2 * len(examples)
            examples.append(number)
        forms[number] = known[key]
    return forms, np.array(examples)


def _symmetric_shapes(curves: Curves, error: float, tolerance: float, deadline: Deadline) -> Ints:
    """Return the curves that fit themselves turned half round, after the best shift and turn."""
    found = [np.empty(0, dtype=np.int64)]
    for start in range(0, len(curves), _SHAPES_AT_ONCE):
        deadline.check()
        # `matches` pairs a shape with itself only if it is given two sets.
        some, copies = (Shapes.of(curves.span(start, start + _SHAPES_AT_ONCE), error) for _ in range(2))
        found += [start + i[(i == j) & turned] for i, j, turned in matches(some, copies, tolerance)]
    return np.concatenate(found)
