"""Sort the sides of pieces by their shape, and find which shapes fit against each other."""

import numpy as np
import shapely

from jigsaw.errors import JigsawError
from jigsaw.geometry.curves import Curves
from jigsaw.geometry.graphs import components
from jigsaw.geometry.polylines import as_linestrings
from jigsaw.geometry.ragged import Floats, Ints
from jigsaw.verify.fits import Shapes, aligned, matches

MOST_FITS = 500_000
CONGRUENT = 0.01  # mm


def forms_of(curves: Curves, cell: float, tolerance: float) -> tuple[Ints, list[set[int]]]:
    """Each curve's form, and the forms that each one fits against."""
    if not len(curves):
        return np.empty(0, dtype=np.int64), []
    # Form 2n is shape n, and 2n + 1 is the same walked backwards, as the piece across its joint walks it.
    count = len(curves)
    both = aligned(curves.take(np.repeat(np.arange(count), 2), np.tile([False, True], count)))
    rounded = Curves(np.floor(both.cubics / CONGRUENT + 0.37), both.offsets)
    known: dict[bytes, int] = {}
    examples: list[int] = []
    forms = np.empty(count, dtype=np.int64)
    for number in range(count):
        key = rounded[2 * number].tobytes()
        if key not in known:
            known[rounded[2 * number + 1].tobytes()], known[key] = 2 * len(examples) + 1, 2 * len(examples)
            examples.append(number)
        forms[number] = known[key]
    distinct, error = curves.take(np.array(examples)), min(tolerance, 0.3) / 20
    shapes, lopsided = Shapes.of(distinct, cell, error), _lopsidedness(distinct, error, tolerance)

    def alike(within: float) -> Ints:
        symmetric = 2 * np.flatnonzero(lopsided <= within)
        found, total = [], 0
        for i, j, turned in matches(shapes, shapes, within):
            found.append(np.stack([2 * i, 2 * j + turned], axis=1))
            total += len(i)
            if total > MOST_FITS:
                raise JigsawError(
                    f"over {MOST_FITS:,} pairs of sides fit within {tolerance:g} mm, which is too many to search: "
                    "use a smaller --fit-tolerance",
                    "fit_tolerance",
                )
        pairs = np.concatenate([np.stack([symmetric, symmetric + 1], axis=1), *found])
        return np.concatenate([pairs, pairs ^ 1])

    merged = components(2 * len(examples), alike(CONGRUENT))
    mates: list[set[int]] = [set() for _ in merged]
    pairs = np.concatenate([alike(tolerance), np.repeat(np.arange(len(merged))[:, None], 2, axis=1)])
    pairs = merged[pairs ^ [0, 1]]
    for one, other in pairs[np.isin(pairs, merged[forms]).all(axis=1)].tolist():
        mates[one].add(other)
        mates[other].add(one)
    return merged[forms], mates


def _lopsidedness(curves: Curves, error: float, most: float) -> Floats:
    """How far each curve is from itself turned half round; infinite where that is plainly over `most`."""
    flat = aligned(curves).flatten_within(error)
    lines, turned = (as_linestrings(way * flat.points, flat.offsets) for way in (1, -1))
    near = np.abs(shapely.bounds(lines) - shapely.bounds(turned)).max(axis=1) <= most
    result = np.full(len(curves), np.inf)
    result[near] = shapely.hausdorff_distance(lines[near], turned[near])
    return result
