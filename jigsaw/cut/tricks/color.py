"""Color-line cutting: move the junctions, bend the sides, and give back what leaves a piece unsound or ugly."""

from dataclasses import replace

import numpy as np

from jigsaw.cut.joints.spec import JointSpec
from jigsaw.cut.layout import BARE, FIXED, Layout
from jigsaw.cut.moving import laid_between, meeting, moved, nodes_of, settled_cuts, too_close, unbent, usual_area
from jigsaw.cut.tricks.boundaries import Boundaries
from jigsaw.cut.tricks.junctions import place_junctions
from jigsaw.cut.tricks.routes import route
from jigsaw.geometry.chance import Dice
from jigsaw.geometry.ragged import Bools, Floats, Ints
from jigsaw.geometry.vectors import length
from jigsaw.puzzle import Puzzle
from jigsaw.verify.holding import locked_groups, locked_sides
from jigsaw.verify.walls import pointed_cuts

_DARING = np.array([1.0, 0.6, 0.3, 0.0])  # how much of its room a side may take, after each setback
_SHIFT = np.array([1.0, 1.0, 1.0, 1.0, 0.8, 0.5, 0.0])  # how much of its way a junction goes, likewise
_SMALLEST = 0.5  # of the usual area, before tabs

_UNEVEN = (1.5, 1.8)
"""The range of area ratios at which a tab goes to the smaller piece. A larger ratio is by design, as in blocks."""

_POINT_ALLOWANCE = 0.04  # radians by which smoothing may sharpen a point

# In cells.
_WORTH_BENDING = 0.22  # of boundary along a side
_WORTH_A_TAB = 0.4  # a side that follows more boundary than this goes without its tab, if its pieces can spare it


def follow_colors(layout: Layout, lines: Boundaries, joints: JointSpec, strength: float, seed: int) -> Layout:
    """Return the layout with its cuts bent onto the boundaries, and bare where a tab would have to leave one."""
    base = _Bending(layout, lines, joints, strength, seed).sound_puzzle()
    layout = replace(layout.reshaped(base), guide=lines)
    followed = lines.followed_by(base.curves) * ~settled_cuts(layout)
    lot = Dice(seed, layout.key).uniform("stitch")
    spared = (followed > _WORTH_A_TAB * lines.cell) & (lot < 1.25 * strength)
    if joints.locks:
        spared &= ~_needed_tabs(layout, spared, followed, joints)
    return replace(layout, treatment=np.where(spared, BARE, layout.treatment), direction=_evening_directions(layout))


def _evening_directions(layout: Layout) -> Ints:
    """Return the layout's directions, with each free tab between pieces of uneven size given to the smaller."""
    base, direction = layout.base, layout.direction.copy()
    joints = base.joints[(~settled_cuts(layout) & (direction == 0))[base.joints]]
    forward, backward = base.areas()[base.positions(joints)].T
    ratio = np.maximum(forward, backward) / np.minimum(forward, backward)
    direction[joints] = np.where(forward > backward, 1, -1) * ((ratio > _UNEVEN[0]) & (ratio < _UNEVEN[1]))
    return direction


def _needed_tabs(layout: Layout, spared: Bools, followed: Floats, joints: JointSpec) -> Bools:
    """The cheapest of the spared sides whose tabs would hold every piece twice and tie all the parts together."""
    puzzle, needed = layout.base, np.zeros_like(spared)
    locked = (layout.treatment != FIXED) & ~spared & (puzzle.curves.lengths() > joints.shortest_side)
    count, above = locked_sides(puzzle, locked).tolist(), locked_groups(puzzle, locked).tolist()

    def root(piece: int) -> int:
        while above[piece] != piece:
            above[piece] = above[above[piece]]
            piece = above[piece]
        return int(piece)

    candidates = np.flatnonzero(spared)
    candidates = candidates[np.argsort(followed[candidates], kind="stable")]
    for edge, (a, b) in zip(candidates.tolist(), puzzle.positions(candidates).tolist(), strict=True):
        if min(count[a], count[b]) < 2 or root(a) != root(b):
            needed[edge], above[root(a)] = True, root(b)
            count[a], count[b] = count[a] + 1, count[b] + 1
    return needed


class _Bending:
    """Junctions and sides start as near the boundaries as they can get, and give way step by step where they must."""

    def __init__(self, layout: Layout, lines: Boundaries, joints: JointSpec, strength: float, seed: int) -> None:
        puzzle = self._home = layout.base
        self._lines, self._strength, self._width = lines, strength, 1.05 * joints.rules.width
        self._sharpest = min(joints.sharpest, lines.latitude.point - _POINT_ALLOWANCE)
        self._free = self._stale = ~settled_cuts(layout)
        self._least = np.minimum(0.98 * puzzle.areas(), _SMALLEST * usual_area(puzzle))
        self._targets = place_junctions(layout, lines, lines.cell, strength, seed)
        self._edge_setbacks = np.zeros(len(puzzle.ends), dtype=np.int64)
        self._node_setbacks = np.zeros(len(puzzle.nodes), dtype=np.int64)
        self._routes, self._is_bent = puzzle.curves, np.zeros_like(self._free)

    def sound_puzzle(self) -> Puzzle:
        while True:
            changed = meeting(self._home, self._stale)
            puzzle = self._bent()
            suspect = too_close(puzzle, self._width, changed) | puzzle.cuts_of(puzzle.areas() < self._least)
            suspect[
                pointed_cuts(puzzle, np.flatnonzero(puzzle.pieces_at(changed)), self._lines.cell, self._sharpest)
            ] = True
            if not (self._gives_way(suspect) or self._gives_way(puzzle.cuts_of(puzzle.pieces_at(suspect)))):
                return puzzle

    def _gives_way(self, edges: Bools) -> bool:
        """Make these cuts and their junctions a step tamer. Returns whether there was anything left to give."""
        puzzle = self._home
        nodes = nodes_of(puzzle, edges) & (self._targets != puzzle.nodes).any(axis=1)
        nodes &= self._node_setbacks < len(_SHIFT) - 1
        edges = edges & self._is_bent
        self._edge_setbacks = (self._edge_setbacks + edges).clip(max=len(_DARING) - 1)
        self._node_setbacks = self._node_setbacks + nodes
        self._stale = (edges | nodes[puzzle.ends].any(axis=1)) & self._free
        return bool(nodes.any() or edges.any())

    def _bent(self) -> Puzzle:
        home, lines = self._home.nodes, self._lines
        puzzle = moved(self._home, home + _SHIFT[self._node_setbacks, None] * (self._targets - home))
        daring = _DARING[self._edge_setbacks] * min(0.2 + self._strength, 1)
        dx, dy, _ = lines.offsets(*((puzzle.curves.starts + puzzle.curves.stops) / 2).T)
        span = length(puzzle.curves.stops - puzzle.curves.starts)
        self._is_bent &= ~self._stale
        edges = np.flatnonzero(
            self._stale & (daring > 0) & (np.hypot(dx, dy) < span / 2) & (span > _WORTH_BENDING * lines.cell)
        )
        if len(edges):
            curves, followed = route(puzzle, edges, lines, lines.cell, daring[edges])
            self._routes = self._routes.replaced(edges, curves)
            self._is_bent[edges] = followed > _WORTH_BENDING * lines.cell
        bent = np.flatnonzero(self._is_bent)
        # A side that swept smoothly into its junction would now meet the boundary there in a sharp wedge.
        puzzle = unbent(puzzle, np.flatnonzero(meeting(puzzle, self._is_bent) & self._free))
        # A junction on the rim can shift a little when its neighbor gives way.
        return puzzle.with_cuts(bent, laid_between(self._routes.take(bent), puzzle.nodes[puzzle.ends[bent]]))
