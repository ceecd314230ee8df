"""Ribbon and hex tilings. Any band of rows can be built alone, and equals that part of the whole.

Both are rows of cells between horizontal *lines*. Each line has a fixed number of *slots* for nodes, and each
row stands on *posts*, the upright cuts. A ribbon's posts are aligned; a hexagon's are staggered, like bricks.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from jigsaw.cut.layout import FIXED, TAB, Layout
from jigsaw.cut.tilings.corners import round_corners
from jigsaw.cut.tilings.tiling import TilingParams
from jigsaw.geometry import ragged
from jigsaw.geometry.chance import Dice
from jigsaw.geometry.curves import Curves, lines, snap
from jigsaw.geometry.ragged import Bools, Floats, Ints
from jigsaw.geometry.vectors import length, perpendicular, unit
from jigsaw.puzzle import OPEN, ORDINARY, PLAIN, Puzzle, Topology, find_sides

HEX_ROW = 0.8660254
"""The height of a row of regular hexagons, over their width."""


@dataclass(frozen=True)
class Lattice:
    columns: int
    rows: int
    staggered: bool

    @staticmethod
    def of(grid: tuple[int, int], staggered: bool) -> "Lattice":
        return Lattice(*grid, staggered)

    @property
    def grid(self) -> tuple[int, int] | None:
        """Columns and rows, if the rectangular formula applies."""
        return None if self.staggered else (self.columns, self.rows)

    @property
    def slots(self) -> int:
        return 2 * self.columns if self.staggered else self.columns + 1

    def posts(self, rows: Ints) -> Ints:
        """The slots of each row's posts."""
        post = np.arange(self.columns + 1)
        if not self.staggered:
            return np.broadcast_to(post, (len(rows), len(post)))
        slots = 2 * post - 1 + rows[:, None] % 2
        slots[:, 0], slots[:, -1] = 0, self.slots - 1
        return slots

    def topology(self, rows: range) -> tuple[Topology, Bools]:
        """The band, and which slots of its lines hold a node. Cuts along lines come first, then posts."""
        line = np.arange(rows.start, rows.stop + 1)
        used = np.zeros((len(line), self.slots), dtype=bool)
        for row in (line - 1, line):
            np.put_along_axis(used, self.posts(row.clip(0, self.rows - 1)), True, axis=1)
        node = np.cumsum(used).reshape(used.shape) - 1
        posts = self.posts(line[:-1])
        top, bottom = (
            np.take_along_axis(node[:-1], posts, axis=1),
            np.take_along_axis(node[1:], posts, axis=1),
        )
        left = node[:, :-1][used[:, :-1]]
        ends = np.stack([np.concatenate([left, top.ravel()]), np.concatenate([left + 1, bottom.ravel()])], axis=1)

        # The cut to the right of a node has the node's number, less one for each line above.
        above = np.arange(len(rows))[:, None]
        post = len(left) + np.arange(top.size).reshape(top.shape)
        one = np.ones_like(top[:, 1:])
        first = np.stack([top[:, :-1] - above, post[:, 1:], bottom[:, 1:] - above - 2, post[:, :-1]], axis=-1)
        counts = np.stack([np.diff(top), one, np.diff(bottom), one], axis=-1).ravel()
        backwards = np.tile([False, False, True, True], one.size)
        if self.staggered:
            edges, offsets = ragged.runs(first.ravel(), counts, backwards)
            darts, offsets = 2 * edges + np.repeat(backwards, counts), offsets[::4]
        else:
            darts, offsets = 2 * first.ravel() + backwards, np.arange(one.size + 1) * 4
        ids = np.arange(rows.start * self.columns, rows.stop * self.columns)
        sides = find_sides(len(ends), darts, offsets, ids)
        return Topology(ends, darts, offsets, np.arange(len(ids) + 1), ids, sides), used


def lay_lattice(lattice_of: Callable[[tuple[int, int]], Lattice], params: TilingParams) -> Layout:
    """The whole board. For an exact count within an outline, cells get just the right area, and overhang the board."""
    lattice = lattice_of(params.grid)
    if not (params.exact and params.shape):
        return lay_rows(lattice, params, range(lattice.rows))
    row = math.sqrt(HEX_ROW) if lattice.staggered else 1.0
    pitch = params.cell * np.array([1 / row, row])
    columns, rows = (np.rint(params.size / pitch).astype(np.int64) + 2).tolist()
    width, height = snap(pitch * [columns, rows]).tolist()
    layout = lay_rows(lattice_of((columns, rows)), replace(params, size=(width, height)), range(rows))
    base, shift = layout.base, snap(np.subtract(params.size, (width, height)) / 2)
    curves = Curves(snap(base.curves.cubics + shift), base.curves.offsets)
    return layout.reshaped(replace(base, size=params.size, nodes=snap(base.nodes + shift), curves=curves))


def lay_rows(lattice: Lattice, params: TilingParams, rows: range) -> Layout:
    """A band of pieces, in cutting order. Its first and last rows do not know their neighbors beyond the band."""
    topology, used = lattice.topology(rows)
    line, slot = np.nonzero(used)
    line += rows.start
    nodes = _positions(params, lattice, line, slot)
    a, b = topology.ends.T
    upright = line[a] != line[b]
    inner = np.where(upright, (slot[a] > 0) & (slot[a] < lattice.slots - 1), line[a] % lattice.rows > 0)
    start, stop = nodes.take(a, axis=0), nodes.take(b, axis=0)
    keys, backwards = _cutting_order(lattice, line[a], slot[a], upright, inner)
    chord = stop - start
    if lattice.staggered:
        dice, heading = Dice(params.seed, keys), unit(chord)
        out, back = (_swayed(heading, min(2 * params.joints.wave, 0.3) * dice.signed(end)) for end in ("out", "back"))
    else:
        flow = np.concatenate([_flow(params, lattice, line, slot, axis) for axis in (0, 1)])
        out, back = (flow.take(node + len(nodes) * upright, axis=0) for node in (a, b))
    handle = length(chord)[:, None] / 3
    cubics = np.stack([start, start + handle * out, stop - handle * back, stop], axis=1)
    cubics[~inner] = lines(start[~inner], stop[~inner])
    order = np.argsort(keys, kind="stable")
    puzzle = Puzzle(
        **vars(topology),
        size=params.size,
        nodes=nodes,
        curves=Curves.regular(snap(cubics)[:, None]),
        edge_key=keys,
        edge_style=np.where(inner, OPEN, PLAIN),
        role=np.full(len(topology), ORDINARY),
        grid=lattice.grid,
    )
    radius = 0 if params.shape else params.corner_radius
    puzzle = round_corners(puzzle.reordered(2 * order + backwards[order], keys[order]), radius)
    layout = replace(Layout.of(puzzle, np.where(inner[order], TAB, FIXED), puzzle.edge_key), is_ordered=True)
    return replace(layout, direction=_alternating(lattice, puzzle)) if params.joints.fits == "identical" else layout


def _alternating(lattice: Lattice, puzzle: Puzzle) -> Ints:
    """Directions in which tabs and blanks take turns around each piece, so that whole pieces are alike."""
    starts, chord = puzzle.curves.starts, puzzle.curves.stops - puzzle.curves.starts
    if lattice.staggered:
        return np.where((chord[:, 1] > 0) == (np.abs(chord[:, 0]) > np.abs(chord[:, 1]) / 2), 1, -1)
    cell = np.floor((starts + chord / 2) / puzzle.size * (lattice.columns, lattice.rows) + 0.25).sum(axis=1)
    return np.where((chord.sum(axis=1) > 0) == (cell % 2 == 0), 1, -1)


def _positions(params: TilingParams, lattice: Lattice, line: Ints, slot: Ints) -> Floats:
    """Nodes on the border only slide along it."""
    free_x, free_y = (slot > 0) & (slot < lattice.slots - 1), (line > 0) & (line < lattice.rows)
    dice = Dice(params.seed, (line << 32) + slot)
    # A hexagon's sides are only half a cell wide, so its corners have less room.
    jiggle = params.jiggle / (1 + 3 * params.jiggle) if lattice.staggered else params.jiggle
    x, y = slot + 0.0, line + free_y * jiggle * dice.signed("y")
    if lattice.staggered:
        x = np.where(free_x, slot / 2 + 0.25, (slot > 0) * lattice.columns)
        # The end pieces of the rows would be 0.75 and 1.25 cells wide by turns, so their posts move toward each other.
        if lattice.columns > 2:
            from_end = np.minimum(slot, lattice.slots - 1 - slot)
            x += np.where(slot == from_end, 1, -1) * np.select([from_end == 1, from_end == 2], [0.06, -0.04])
        # On tall cells the zigzag is flattened, or its points would be spikes.
        rise = min(1 / 6, params.size[0] / lattice.columns / (params.size[1] / lattice.rows) / 5)
        y += free_x * free_y * np.where((slot + line) % 2 == 1, rise, -rise)
    x += free_x * jiggle * dice.signed("x")
    return snap(np.stack([x * params.size[0] / lattice.columns, y * params.size[1] / lattice.rows], axis=1))


def _flow(params: TilingParams, lattice: Lattice, line: Ints, slot: Ints, axis: int) -> Floats:
    """The direction in which a ribbon runs through each node, so that it has no kink there."""
    before, after = (
        _positions(
            params,
            lattice,
            (line + step * axis).clip(0, lattice.rows),
            (slot + step * (1 - axis)).clip(0, lattice.columns),
        )
        for step in (-1, 1)
    )
    return _swayed(
        unit(after - before), params.joints.wave * Dice(params.seed, (line << 32) + slot).signed(f"wave{axis}")
    )


def _swayed(heading: Floats, slope: Floats) -> Floats:
    return unit(heading + slope[:, None] * perpendicular(heading))


def _cutting_order(lattice: Lattice, line: Ints, slot: Ints, upright: Bools, inner: Bools) -> tuple[Ints, Bools]:
    """Lines back and forth, which frees no piece; then posts likewise; then the border, clockwise."""
    rows, last = lattice.rows, lattice.slots - 1
    post = (slot + 1) // 2 if lattice.staggered else slot
    lane, along = (line, post) if lattice.staggered else (post, line)
    # Each case: where it holds, its stroke, the place in that stroke, and whether it runs backwards.
    cases: list[tuple[Any, ...]] = [
        (inner & ~upright, line, slot, line % 2 == 0),
        (inner & upright, rows + 1 + lane, along, lane % 2 == 0),
        (~upright & (line == 0), 1 << 20, post, False),
        (upright & (slot == last), 2 << 20, line, False),
        (~upright & (line == rows), 3 << 20, post, True),
        (upright & (slot == 0), 4 << 20, line, True),
    ]
    where = [case[0] for case in cases]
    stroke, place, backwards = (np.select(where, [case[column] for case in cases]) for column in (1, 2, 3))
    return (stroke << 21) + np.where(backwards, -place, place), backwards.astype(bool)
