"""Keeps the settled joints of a board, and turns away any new joint that would fit one of them."""

from functools import partial

import numpy as np

from jigsaw.cut.plan import Plan
from jigsaw.errors import Unmet
from jigsaw.geometry.curves import Curves
from jigsaw.geometry.ragged import Bools, Ints
from jigsaw.puzzle import OPEN, Puzzle
from jigsaw.verify.fits import Shapes, crowding, matches

_FLATTENING = 1 / 25
"""Of the fit tolerance. Both joints of a pair may be off by this much, and so may whoever checks them."""

_SMALL = 1000

_CROWDED = 150
"""Near neighbors of a joint, on average, past which the board has no room for so many shapes."""


def _still_matter(alike: Bools, settled: Bools, new: Ints, old: Ints) -> Bools:
    return ~alike[new] & settled[old]


class Registry:
    def __init__(self, plan: Plan, tiling: Puzzle) -> None:
        self._scale = plan.tab_unit
        self._tolerance = plan.limits.fit_tolerance
        self._batches: list[tuple[Ints, Shapes, Bools]] = []
        fixed = tiling.joints[tiling.edge_style[tiling.joints] != OPEN]
        if len(fixed):
            shapes = self._shapes(tiling.curves.take(fixed))
            self._batches.append((tiling.edge_key[fixed], shapes, np.ones(len(fixed), dtype=bool)))

    def admit(self, keys: Ints, joints: Curves) -> Bools:
        """Settle these joints, except those in the result."""
        alike = np.zeros(len(keys), dtype=bool)
        if not len(keys):
            return alike
        shapes = self._shapes(joints)
        apart = self._tolerance * (1 + 3 * _FLATTENING)
        if crowding(shapes, apart) > _CROWDED:
            raise Unmet("fits")
        for _, others, settled in self._batches:
            for new, _, _ in matches(shapes, others, apart, partial(_still_matter, alike, settled)):
                alike[new] = True
        for _, second, _ in matches(shapes, shapes, apart, lambda i, j: ~(alike[i] | alike[j])):
            alike[second] = True
        batch = keys, shapes, ~alike
        # The first batches are large and keep their trees. The many small ones are searched as one.
        if self._batches and len(self._batches[-1][0]) < _SMALL:
            old_keys, others, settled = self._batches.pop()
            batch = np.append(old_keys, keys), others.joined(shapes), np.append(settled, ~alike)
        self._batches.append(batch)
        return alike

    def forget(self, keys: Ints) -> None:
        for batch_keys, _, settled in self._batches:
            settled[np.isin(batch_keys, keys)] = False

    def _shapes(self, joints: Curves) -> Shapes:
        return Shapes.of(joints, self._scale, self._tolerance * _FLATTENING)
