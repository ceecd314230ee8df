"""Give every open side a connector, and prove the result.

All joints are drawn at once and checked. Those at fault are drawn again from their next key, round after
round, while the rest stay settled. A joint that is still stuck at the end of a pass unsettles the joints in
its way for the next pass. Nothing depends on order, so a window of a board comes out as in the whole board.
"""

from dataclasses import dataclass, replace

import numpy as np

from jigsaw.cut.plan import Plan
from jigsaw.cut.tabs import draw_joints
from jigsaw.cut.unique import Registry
from jigsaw.errors import Unmet
from jigsaw.geometry.chance import mix
from jigsaw.geometry.graphs import components
from jigsaw.geometry.ragged import Bools, Floats, Ints
from jigsaw.puzzle import OPEN, OUTSIDE, PLAIN, Puzzle, flatten_cuts
from jigsaw.verify.classify import tab_directions
from jigsaw.verify.locks import holds
from jigsaw.verify.screen import screen
from jigsaw.verify.survey import Survey, chunks
from jigsaw.verify.walls import find_pinches, vanishing

_ROUNDS = 11
_HASTY_ROUNDS = 5
"""In these, a joint that the quick proof doubts is redrawn, which is cheaper than a closer look."""

_REACH = 1.15
"""Walls are looked for a little past the limit, since the thinnest of all is seldom much over it."""

_WINDOW_PASSES = 4
"""Each pass can carry a change one piece further, so a board that is built in windows gets only a few."""

_MOST_PASSES = 14


class Hopeless(Unmet):
    """So far from being met that no other seed or board of such pieces would do better."""


@dataclass(eq=False)
class _Progress:
    puzzle: Puzzle
    walls: Floats  # for each piece, a width that none of its walls is under
    directions: Ints  # of the tabs of the joints that were pending
    redrawn: Bools
    stuck: Bools
    blamed: Bools  # stuck, or in the way of a stuck joint
    failing: str = ""


@dataclass(eq=False)
class _Repair:
    tiling: Puzzle
    plan: Plan
    registry: Registry | None

    def settle(self, puzzle: Puzzle, pending: Bools, attempts: range) -> _Progress:
        """Draw the pending joints and check the pieces; then recur on just the pieces with a rejected joint."""
        puzzle = self._drawn(puzzle, np.flatnonzero(pending), attempts[0])
        progress = self._checked(puzzle, pending, hasty=attempts[0] < _HASTY_ROUNDS)
        if not progress.stuck.any() or len(attempts) == 1 or self._stalled(pending, progress, attempts[0]):
            return progress
        pieces = _pieces_at(puzzle, progress.stuck)
        part = puzzle.select(np.flatnonzero(pieces))
        edges = np.searchsorted(puzzle.edge_key, part.edge_key)
        inner = self.settle(part, progress.stuck[edges], attempts[1:])

        changed = progress.stuck[edges]
        curves = puzzle.curves.replaced(edges[changed], inner.puzzle.curves.take(np.flatnonzero(changed)))
        progress.walls[pieces] = inner.walls
        progress.directions[edges[changed]] = inner.directions[changed]
        # A fault between joints that were not redrawn is still there.
        blamed = progress.blamed & ~_edges_of(puzzle, pieces)
        stuck = np.zeros_like(blamed)
        stuck[edges], blamed[edges] = inner.stuck, inner.blamed
        failing = inner.failing or ("walls" if (progress.walls < self.width).any() else "")
        puzzle = replace(puzzle, curves=curves)
        return _Progress(puzzle, progress.walls, progress.directions, progress.stuck, stuck, blamed, failing)

    @property
    def width(self) -> float:
        return self.plan.limits.width

    def is_hopeless(self, stuck: Bools) -> bool:
        """Whether so many joints are stuck that more passes would be wasted. Carved boards can spare some tabs."""
        share = 7 if self.plan.is_lattice else 3
        return int(stuck.sum()) > max(len(self.tiling.joints) // share, 8)

    def _stalled(self, pending: Bools, progress: _Progress, attempt: int) -> bool:
        """It ends only passes that would fail anyway, or those for unique fits, so windows still agree."""
        stuck, tried = int(progress.stuck.sum()), int(pending.sum())
        many = self.is_hopeless(progress.stuck) or (progress.failing == "fits" and stuck > 200)
        return attempt > _HASTY_ROUNDS and many and stuck > 0.93 * tried

    def _drawn(self, puzzle: Puzzle, edges: Ints, attempt: int) -> Puzzle:
        if not len(edges):
            return puzzle
        keys = puzzle.edge_key[edges]
        first = puzzle.edge_key is self.tiling.edge_key
        sides = self.tiling.curves.take(edges if first else np.searchsorted(self.tiling.edge_key, keys))
        joints, style = draw_joints(sides, keys, self.plan, attempt)
        edge_style = puzzle.edge_style.copy()
        edge_style[edges] = len(self.tiling.styles) + style
        return replace(puzzle, curves=puzzle.curves.replaced(edges, joints), edge_style=edge_style)

    def _checked(self, puzzle: Puzzle, pending: Bools, hasty: bool) -> _Progress:
        width, quick = self.width, screen(puzzle, self.width)
        walls, directions = quick.walls, quick.directions
        given_up = np.zeros(len(puzzle), dtype=bool)
        given_up[quick.tight_pieces] = hasty
        given_up[quick.tight_pieces[~pending[quick.tight_cuts].any(axis=1)]] = False
        conflicts: list[Ints] = [quick.tight_cuts[given_up[quick.tight_pieces]]]
        for pieces, edges, part in chunks(puzzle, np.flatnonzero((walls < width) & ~given_up)):
            cuts = part.flatten_cuts()
            pinches = find_pinches(part, cuts, _REACH * width, width)
            walls[pieces] = pinches.narrowest(len(part), _REACH * width)
            conflicts.append(edges[pinches.edges[pinches.width < width]])
            for piece in vanishing(part, cuts, width).tolist():
                walls[pieces[piece]] = 0
                sides = edges[part.darts[part.dart_offsets[piece] : part.dart_offsets[piece + 1]] >> 1]
                conflicts.append(np.stack([sides, sides], axis=1))
        loose = np.zeros_like(pending)
        unproven = np.flatnonzero(pending & (quick.grips <= self.plan.grip))
        for start in range(0, len(unproven), 4096):
            edges = unproven[start : start + 4096]
            cuts = flatten_cuts(puzzle.curves.take(edges))
            directions[edges] = tab_directions(cuts)
            if self.plan.connectors[0].locks:
                loose[edges] = ~holds(cuts, np.arange(len(edges)), self.plan.grip)
        pairs = np.concatenate(conflicts)
        # Of two pending joints only one gives way, chosen by lot.
        rank = np.where(pending[pairs], mix(puzzle.edge_key[pairs].astype(np.uint64)) | np.uint64(1), 0)
        stuck = loose.copy()
        stuck[pairs[np.arange(len(pairs)), rank.argmax(axis=1)]] = True
        stuck &= pending
        failing = "walls" if len(pairs) else "locks" if loose.any() else ""
        if self.registry:
            edges = np.flatnonzero(pending & ~stuck)
            alike = self.registry.admit(puzzle.edge_key[edges], puzzle.curves.take(edges))
            failing = "fits" if np.count_nonzero(alike) > np.count_nonzero(stuck) else failing
            stuck[edges[alike]] = True
        blamed = stuck.copy()
        blamed[pairs.ravel()] = True
        return _Progress(puzzle, walls, directions, np.zeros_like(stuck), stuck, blamed, failing)


def connect(tiling: Puzzle, plan: Plan, core: Bools | None = None) -> Survey | None:
    """The proven puzzle, or just its `core` pieces; None if those depend on pieces beyond this window.

    Cuts that are not OPEN stay as they are. Raises Unmet.
    """
    is_open = tiling.edge_style == OPEN
    registry = Registry(plan, tiling) if plan.fits == "unique" else None
    repair = _Repair(tiling, plan, registry)
    puzzle = replace(tiling, styles=(*tiling.styles, *(connector.name for connector in plan.connectors)))
    progress = repair.settle(puzzle, is_open, range(_ROUNDS))
    puzzle, walls, directions = progress.puzzle, progress.walls, progress.directions
    doubt = _pieces_at(tiling, is_open & (np.minimum(*tiling.sides.T) == OUTSIDE))
    doubt = _spread(tiling, doubt, progress.redrawn)

    stuck, blamed, failing = progress.stuck, progress.blamed, progress.failing
    for number in range(1, _MOST_PASSES if plan.needs_whole_board else _WINDOW_PASSES):
        pending = blamed & is_open
        if number >= _WINDOW_PASSES and failing != "fits" and not plan.is_lattice:
            # Where no tab has room, the side goes without.
            plain = np.flatnonzero(stuck)
            is_open, pending = is_open & ~stuck, pending & ~stuck
            curves = puzzle.curves.replaced(plain, tiling.curves.take(plain))
            puzzle = replace(puzzle, curves=curves, edge_style=np.where(stuck, PLAIN, puzzle.edge_style))
        if doubt.any():
            doubt = _spread(tiling, _pieces_at(tiling, _edges_of(tiling, doubt)), pending)
        if not blamed.any():
            continue
        if repair.is_hopeless(stuck):
            raise Hopeless(failing or "walls")
        if registry:
            registry.forget(puzzle.edge_key[pending])
        pieces = _pieces_at(puzzle, blamed)
        part = puzzle.select(np.flatnonzero(pieces))
        edges = np.searchsorted(puzzle.edge_key, part.edge_key)
        progress = repair.settle(part, pending[edges], range(number * _ROUNDS, (number + 1) * _ROUNDS))
        puzzle = replace(puzzle, curves=puzzle.curves.replaced(edges, progress.puzzle.curves))
        walls[pieces], failing = progress.walls, progress.failing
        directions[pending] = progress.directions[pending[edges]]
        stuck, blamed = np.zeros_like(stuck), np.zeros_like(stuck)
        stuck[edges], blamed[edges] = progress.stuck, progress.blamed

    core = np.ones(len(puzzle), dtype=bool) if core is None else core
    if (doubt & core).any():
        return None
    if (_pieces_at(puzzle, stuck) | (walls < repair.width))[core].any():
        raise Unmet(failing or "walls")
    kept = np.flatnonzero(~is_open)
    directions[kept] = tab_directions(flatten_cuts(puzzle.curves.take(kept)))
    survey = Survey(puzzle, walls, is_open & plan.connectors[0].locks, directions)
    return survey if core.all() else survey.select(np.flatnonzero(core))


def _pieces_at(puzzle: Puzzle, edges: Bools) -> Bools:
    pieces = np.zeros(len(puzzle), dtype=bool)
    pieces[np.searchsorted(puzzle.dart_offsets, np.flatnonzero(edges[puzzle.darts >> 1]), side="right") - 1] = True
    return pieces


def _edges_of(puzzle: Puzzle, pieces: Bools) -> Bools:
    edges = np.zeros(len(puzzle.ends), dtype=bool)
    edges[puzzle.darts[np.repeat(pieces, np.diff(puzzle.dart_offsets))] >> 1] = True
    return edges


def _spread(puzzle: Puzzle, doubt: Bools, unsettled: Bools) -> Bools:
    """Doubt about a piece passes to its neighbor only through a joint that was redrawn."""
    if not doubt.any():
        return doubt
    links = np.searchsorted(puzzle.piece_id, puzzle.sides[puzzle.joints[unsettled[puzzle.joints]]])
    cluster = components(len(puzzle), links)
    doubtful = np.zeros(len(puzzle), dtype=bool)
    doubtful[cluster[doubt]] = True
    return doubtful[cluster]
