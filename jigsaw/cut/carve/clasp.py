"""Hold each whimsy by its own shape: one neighbor must reach far enough around it that the two lock."""

from dataclasses import dataclass

import numpy as np

from jigsaw.cut.carve.landing import options
from jigsaw.cut.carve.rims import Rims
from jigsaw.cut.carve.web import Web
from jigsaw.geometry.ragged import Bools, Floats, Ints
from jigsaw.geometry.vectors import length

# In cells.
_LONGEST = 4.5
_WIDEST = 2.15

_LOST_SPOKE = 12.0  # the cost of one that has nowhere else to land
_ANGLES = np.linspace(0, 2 * np.pi, 72, endpoint=False)
_DIRECTIONS = np.stack([np.cos(_ANGLES), np.sin(_ANGLES)]).round(6)


@dataclass(frozen=True, eq=False)
class Clasps:
    """Stretches of one whimsy's rim that lock if no cut lands on them."""

    ring: int
    starts: Floats
    steps: Ints
    widths: Floats  # in cells

    @staticmethod
    def of(rims: Rims, ring: int, grip: float) -> "Clasps":
        points = rims.points[rims.offsets[ring] : rims.offsets[ring + 1]]
        along = ((points - points[0]) @ _DIRECTIONS).astype(np.float32)
        starts = np.arange(0, len(points), 2)
        steps, widths = np.zeros(len(starts), dtype=np.int64), np.zeros(len(starts))
        farthest, returned = along[starts], np.zeros_like(along[starts])
        # A stretch locks once it has doubled back by the grip in every direction.
        for step in range(1, min(int(_LONGEST * rims.cell / rims.step), len(points) - 4)):
            index = (starts + step) % len(points)
            farthest = np.maximum(farthest, along[index])
            returned = np.maximum(returned, farthest - along[index])
            waiting = steps == 0
            widths[waiting] = np.maximum(widths, length(points[index] - points[starts]) / rims.cell)[waiting]
            steps[waiting & (returned.min(axis=1) > 1.25 * grip + 0.008 * rims.cell)] = step
        found = (steps > 0) & (widths < _WIDEST)
        return Clasps(ring, rims.offsets[ring] + starts[found] + 0.0, steps[found], widths[found])

    def easiest(self, rims: Rims, samples: Ints, costs: Floats) -> Ints:
        """The inside of the stretch that is least trouble to clear, given where each spoke might land instead."""
        into = rims.ahead(self.starts[:, None, None], samples + 0.0)
        inside = (into > 0) & (into < self.steps[:, None, None])
        trouble = (np.where(inside, np.inf, costs).min(axis=2) - costs.min(axis=1)).clip(max=_LOST_SPOKE)
        best = int((trouble.sum(axis=1) + 0.6 * self.widths).argmin())
        return rims.moved(self.starts[best : best + 1], np.arange(1, self.steps[best])).astype(np.int64)


def clasped(web: Web, clasps: list[Clasps], side: float, shunned: Floats) -> Bools:
    """The samples of the rims on which no cut may land."""
    result = np.zeros(len(shunned), dtype=bool)
    rings = web.rims.ring_of(web.landings)
    rows = np.flatnonzero(np.isin(rings, [each.ring for each in clasps]))
    if len(rows):
        samples, costs = options(web, rows, side, shunned)
        for each in clasps:
            mine = slice(*np.searchsorted(rings[rows], [each.ring, each.ring + 1]))
            result[each.easiest(web.rims, samples[mine], costs[mine])] = True
    return result
