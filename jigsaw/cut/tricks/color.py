"""Color-line cutting: move the junctions, bend the sides, and give back what leaves a piece unsound."""

from dataclasses import replace

import numpy as np

from jigsaw.cut.plan import Plan
from jigsaw.cut.tricks.boundaries import Boundaries
from jigsaw.cut.tricks.draft import (
    Draft,
    areas,
    edges_of,
    faults,
    meeting,
    moved,
    nodes_of,
    pieces_at,
    unbent,
    usual_area,
)
from jigsaw.cut.tricks.finish import Finished, finish
from jigsaw.cut.tricks.junctions import place_junctions
from jigsaw.cut.tricks.routes import route
from jigsaw.cut.tricks.stitches import Stitches, draw_stitches
from jigsaw.errors import Unmet
from jigsaw.geometry.ragged import Bools
from jigsaw.geometry.vectors import length
from jigsaw.options.tricks import USUAL_STRENGTH
from jigsaw.puzzle import OPEN, Puzzle

_DARING = np.array([1.0, 0.6, 0.3, 0.0])  # of a side, after each setback
_SHIFT = np.array([1.0, 1.0, 1.0, 1.0, 0.8, 0.5, 0.0])  # of a junction, likewise
_SMALLEST = 0.46  # of the usual area, before tabs
_WORTH_BENDING = 0.22  # cells of boundary
_RETREATS = 3
_FLAT_AIM = 0.87  # the share
_PHOTO_GAIN = 2.4
_PIECES_TO_RETRY = 400


def cut_along(base: Draft, plan: Plan, lines: Boundaries, ordinary: Puzzle) -> Finished | None:
    """None if the pieces have no room to bend. A cut that gains too little on the `ordinary` one is tried again."""
    strength = plan.recipe.pull
    aim = _FLAT_AIM if lines.flat else min(_PHOTO_GAIN * lines.share(ordinary), _FLAT_AIM)
    best = _cut(base, plan, lines, strength, plan.seed)
    if best is None:
        return _cut(base, plan, lines, 0.4 * strength, plan.seed)
    retries = min(max(_PIECES_TO_RETRY // len(base.puzzle), lines.flat), 3) if strength >= USUAL_STRENGTH else 0
    most = lines.share(best.survey.puzzle) if retries else aim
    for retry in range(1, retries + 1):
        if most >= aim or (other := _cut(base, plan, lines, 1.0, plan.seed + retry)) is None:
            break
        if (share := lines.share(other.survey.puzzle)) > most:
            best, most = other, share
    return best


def _cut(base: Draft, plan: Plan, lines: Boundaries, strength: float, seed: int) -> Finished | None:
    plan = replace(plan, recipe=replace(plan.recipe, color_strength=strength))
    bending = _Bending(base, plan, lines, seed)
    for _ in range(_RETREATS):
        try:
            finished = finish(*bending.draft(), plan)
        except Unmet as unmet:
            if unmet.guarantee == "fits":
                raise
            break
        if not finished.failing.any():
            return finished
        if not bending.yield_at(finished.failing, steps=3):
            break
    return None


class _Bending:
    """Each call of `draft` gives a sound tiling; `yield_at` makes the next one tamer in places."""

    def __init__(self, base: Draft, plan: Plan, lines: Boundaries, seed: int) -> None:
        strength = plan.recipe.pull
        self._base, self._plan, self._lines, self._strength = base, plan, lines, strength
        puzzle = base.puzzle
        usual = usual_area(puzzle)
        self._cell = usual**0.5
        self._least = np.minimum(0.98 * areas(puzzle), _SMALLEST * usual)
        self._targets = place_junctions(base, lines, self._cell, strength, seed)
        self._edge_setbacks = np.zeros(len(puzzle.ends), dtype=np.int64)
        self._node_setbacks = np.zeros(len(puzzle.nodes), dtype=np.int64)
        self._routes, self._followed = puzzle.curves, np.zeros(len(puzzle.ends))
        self._stale = ~base.settled

    def yield_at(self, edges: Bools, steps: int = 1) -> bool:
        """Whether there was anything left to give back at these cuts."""
        puzzle = self._base.puzzle
        nodes = nodes_of(puzzle, edges) & (self._targets != puzzle.nodes).any(axis=1)
        nodes &= self._node_setbacks < len(_SHIFT) - 1
        edges = edges & (self._followed > 0)
        before = _SHIFT[self._node_setbacks]
        self._edge_setbacks = (self._edge_setbacks + steps * edges).clip(max=len(_DARING) - 1)
        self._node_setbacks = (self._node_setbacks + steps * nodes).clip(max=len(_SHIFT) - 1)
        shifted = _SHIFT[self._node_setbacks] != before
        self._stale |= (edges | shifted[puzzle.ends].any(axis=1)) & ~self._base.settled
        return bool(nodes.any() or edges.any())

    def draft(self) -> tuple[Draft, Stitches | None]:
        """The bent tiling, and the best tabs for its sides."""
        while True:
            puzzle = self._bent()
            faulty = faults(puzzle, 1.05 * self._plan.limits.width, ~self._base.settled)
            suspect = faulty | edges_of(puzzle, areas(puzzle) < self._least)
            if not (self.yield_at(suspect) or self.yield_at(edges_of(puzzle, pieces_at(puzzle, suspect)))):
                break
        grown = length(puzzle.curves.stops - puzzle.curves.starts) > 0.5 * self._cell
        puzzle = replace(puzzle, edge_style=np.where(grown & ~self._base.settled, OPEN, puzzle.edge_style))
        return replace(self._base, puzzle=puzzle), draw_stitches(puzzle, ~self._base.settled, self._lines, self._plan)

    def _bent(self) -> Puzzle:
        home = self._base.puzzle.nodes
        puzzle = moved(self._base.puzzle, home + _SHIFT[self._node_setbacks, None] * (self._targets - home))
        daring = _DARING[self._edge_setbacks] * min(0.2 + self._strength, 1)
        self._followed[self._stale] = 0
        edges = np.flatnonzero(self._stale & (daring > 0) & self._near_boundary(puzzle))
        if len(edges):
            curves, followed = route(puzzle, edges, self._lines, self._cell, daring[edges])
            self._routes = self._routes.replaced(edges, curves)
            self._followed[edges] = np.where(followed > _WORTH_BENDING * self._cell, followed, 0)
        self._stale = np.zeros_like(self._stale)
        bent = np.flatnonzero(self._followed)
        # A side that swept smoothly into its junction would now meet the boundary there in a sharp wedge.
        puzzle = unbent(puzzle, np.flatnonzero(meeting(puzzle, self._followed > 0) & ~self._base.settled))
        return replace(puzzle, curves=puzzle.curves.replaced(bent, self._routes.take(bent)))

    def _near_boundary(self, puzzle: Puzzle) -> Bools:
        start, stop = puzzle.curves.starts, puzzle.curves.stops
        dx, dy, _ = self._lines.offsets(*((start + stop) / 2).T)
        span = length(stop - start)
        return np.asarray((np.hypot(dx, dy) < 0.5 * span) & (span > _WORTH_BENDING * self._cell))
