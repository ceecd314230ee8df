"""Move junctions onto a picture's boundaries, by annealing.

A side earns the length of boundary that it could follow with a gentle bend. A piece pays for every change of
shape, and dearly for becoming small, thin or pointed. Junctions that share no piece are tried all at once.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from jigsaw.cut.layout import Layout
from jigsaw.cut.moving import nodes_of, pinned_nodes, settled_cuts, sliders
from jigsaw.cut.tricks.boundaries import Boundaries
from jigsaw.geometry import ragged
from jigsaw.geometry.chance import Dice
from jigsaw.geometry.ragged import Bools, Floats, Ints
from jigsaw.geometry.vectors import dot, length, perpendicular, unit

_STATIONS = ((np.arange(8) + 0.5) / 8).astype(np.float32)[:, None, None]
_SLACK = 0.05 + 0.7 * _STATIONS * (1 - _STATIONS)  # how far a side may be bent at each station, in cells
_WIDEST = 3.75  # of corners, in radians
_BARRIER = 25.0
_HOT = 0.16
_BATCH = 700  # junctions whose arrays fit the processor's cache


def place_junctions(layout: Layout, lines: Boundaries, cell: float, strength: float, seed: int) -> Floats:
    """Where each node should go."""
    board = _Board(layout, lines, cell, strength)
    teams = [_Team.of(board, members) for members in _teams(layout, board.reach > 0)]
    movers = np.count_nonzero(board.reach)
    sweeps, tries = (80, 14) if movers < 250 else (60, 9) if movers < 600 else (45, 7)
    at = board.home.copy()
    for sweep in range(sweeps):
        heat = max(1 - sweep / (0.88 * sweeps), 0.0)
        for team in teams:
            dice = Dice(seed, (np.arange(tries)[:, None] << 32) + team.nodes, sweep)
            places = board.proposals(at, team, dice, heat)
            luck = np.log(-np.log(dice.uniform("luck").clip(min=1e-12))).round(3)
            choice = (board.energy(at, team, places) + _HOT * strength * heat * luck).argmin(axis=0)
            at[team.nodes] = places[choice, np.arange(len(choice))]
    stayed = length(at - board.home) < 0.004
    return np.where(stayed[:, None], layout.base.nodes, at.astype(float) * cell)


def _teams(layout: Layout, movers: Bools) -> Iterator[Ints]:
    """Sets of nodes that share no piece."""
    puzzle = layout.base
    pieces: dict[int, list[int]] = {node: [] for node in np.flatnonzero(movers).tolist()}
    tails = puzzle.ends.ravel()[puzzle.darts]
    for node, piece in np.stack([tails, ragged.owners(puzzle.dart_offsets)], axis=1)[movers[tails]].tolist():
        pieces[node].append(piece)
    taken: list[set[int]] = [set() for _ in range(len(puzzle))]
    teams: dict[int, list[int]] = {}
    for node, around in pieces.items():
        used = set().union(*(taken[piece] for piece in around))
        team = next(number for number in range(len(used) + 1) if number not in used)
        teams.setdefault(team, []).append(node)
        for piece in around:
            taken[piece].add(team)
    for members in teams.values():
        yield from np.array_split(np.array(members), -(-len(members) // _BATCH))


@dataclass(frozen=True, eq=False)
class _Team:
    """Nodes that move together, with their sides and the corners of their pieces, each grouped by node."""

    nodes: Ints
    edges: Ints
    far: Ints  # the other end of each of `edges`
    edge_owner: Ints
    edge_starts: Ints
    pieces: Ints
    piece_starts: Ints
    corners: Ints  # positions in the puzzle's darts
    corner_starts: Ints  # of each piece
    corner_owner: Ints
    following: Ints  # among `corners`

    @staticmethod
    def of(board: _Board, nodes: Ints) -> _Team:
        puzzle = board.puzzle
        index, edge_offsets = ragged.take(board.dart_offsets, nodes)
        darts = board.darts_by_node[index]
        index, piece_offsets = ragged.take(board.corner_offsets, nodes)
        pieces = board.piece_of_corner[board.corners_by_node[index]]
        corners, corner_offsets = ragged.take(puzzle.dart_offsets, pieces)
        return _Team(
            nodes=nodes,
            edges=darts >> 1,
            far=puzzle.ends.ravel()[darts ^ 1],
            edge_owner=ragged.owners(edge_offsets),
            edge_starts=edge_offsets[:-1],
            pieces=pieces,
            piece_starts=piece_offsets[:-1],
            corners=corners,
            corner_starts=corner_offsets[:-1],
            corner_owner=np.repeat(ragged.owners(piece_offsets), np.diff(corner_offsets)),
            following=np.arange(len(corners)) + board.following[corners] - corners,
        )


class _Board:
    """The tiling as straight sides, measured in cells."""

    def __init__(self, layout: Layout, lines: Boundaries, cell: float, strength: float) -> None:
        puzzle = self.puzzle = layout.base
        self.lines, self.cell, self.strength, self.free = lines, cell, strength, ~settled_cuts(layout)
        home = self.home = (puzzle.nodes / cell).astype(np.float32)
        tail = puzzle.ends.ravel()
        self.tails = tail[puzzle.darts]
        self.darts_by_node, self.dart_offsets = np.argsort(tail, kind="stable"), ragged.offsets_of(np.bincount(tail))
        self.corners_by_node = np.argsort(self.tails, kind="stable")
        self.corner_offsets = ragged.offsets_of(np.bincount(self.tails))
        self.piece_of_corner, self.following = ragged.owners(puzzle.dart_offsets), ragged.following(puzzle.ring_offsets)

        self.spans = length(home[puzzle.ends[:, 1]] - home[puzzle.ends[:, 0]]).clip(min=1e-3)
        x, y = home[self.tails].T[:, None]
        self.angles, swept, self.squares = (row[0] for row in _shapes(x, y, self.following, puzzle.dart_offsets[:-1]))
        self.areas = (puzzle.areas() / cell**2).astype(np.float32)
        self.bulges = self.areas - swept

        self.reach = np.full(len(home), 0.15 + 0.95 * strength, dtype=np.float32)
        # Straight sides say little about the room beside a whimsy or a ragged rim.
        winding = settled_cuts(layout) & (puzzle.curves.lengths() > 1.15 * cell * self.spans)
        self.reach[nodes_of(puzzle, puzzle.cuts_of(puzzle.pieces_at(winding)))] *= 0.5
        sliding, darts = sliders(puzzle)
        back, on = (home[tail[darts[:, way] ^ 1]] - home[sliding] for way in (0, 1))
        self.track, self.curvature = np.zeros_like(home), np.zeros(len(home), dtype=np.float32)
        self.track[sliding] = unit(unit(on) - unit(back))
        self.curvature[sliding] = dot(on, perpendicular(self.track[sliding])) / dot(on, on)
        self.reach[sliding] = np.minimum(self.reach[sliding], 0.8 * np.minimum(length(back), length(on)))
        self.reach[pinned_nodes(layout) | (length(self._to_boundary(home)) > 2.2)] = 0

    def _to_boundary(self, places: Floats) -> Floats:
        dx, dy, _ = self.lines.offsets(places[..., 0] * self.cell, places[..., 1] * self.cell)
        return np.stack([dx, dy], axis=-1) / self.cell

    def proposals(self, at: Floats, team: _Team, dice: Dice, heat: float) -> Floats:
        """(tries, nodes, 2): where each node is, where its neighbors draw it, and random places, half on boundaries."""
        here, home = at[team.nodes], self.home[team.nodes]
        stride = (0.25 + 0.65 * heat) * dice.uniform("stride")
        places = here + (np.stack([dice.signed("x"), dice.signed("y")], -1) * stride[..., None]).astype(np.float32)
        drift = np.add.reduceat(at[team.far] - self.home[team.far], team.edge_starts)
        places[1] = home + 0.85 * drift / np.bincount(team.edge_owner)[:, None]
        places[2] = here
        places[2::2] += self._to_boundary(places[2::2])
        way, track = places - home, self.track[team.nodes]
        along = dot(way, track)[..., None]
        slid = along * track + self.curvature[team.nodes, None] * along * along * perpendicular(track)
        places = home + np.where(track.any(axis=1, keepdims=True), slid, way)
        places[0] = here
        return np.asarray(places)

    def energy(self, at: Floats, team: _Team, places: Floats) -> Floats:
        """(tries, nodes): what each node's sides and pieces come to with it at each of its places."""
        strayed = length(places - self.home[team.nodes])
        total = 0.08 * strayed * strayed + 1000 * (strayed > self.reach[team.nodes])

        x, y = places[..., 0].take(team.edge_owner, axis=1), places[..., 1].take(team.edge_owner, axis=1)
        dx, dy = at[team.far, 0] - x, at[team.far, 1] - y
        span = np.sqrt(dx * dx + dy * dy) + 1e-6
        rest = self.spans[team.edges]
        cost = 0.16 * np.square(span - rest) / (span * rest.clip(min=0.5)) + _BARRIER * (
            _over(np.minimum(rest, 0.25 + 0.3 * rest), span) + _over(span, rest + 0.8)
        )
        cost -= 1.5 * self.strength * self.free[team.edges] * self._followed(x, y, dx, dy, span)
        total += np.add.reduceat(cost, team.edge_starts, axis=1)

        tails = self.tails[team.corners]
        own = tails == team.nodes[team.corner_owner]
        x, y = (np.where(own, places[..., axis].take(team.corner_owner, axis=1), at[tails, axis]) for axis in (0, 1))
        angle, area, squares = _shapes(x, y, team.following, team.corner_starts)
        rest = self.angles[team.corners]
        cost = 0.012 * np.square(angle - rest) + 0.3 * _BARRIER * (
            _over(np.minimum(rest, self.lines.latitude.corner), angle) + _over(angle, np.maximum(rest, _WIDEST))
        )
        cost = np.add.reduceat(cost, team.corner_starts, axis=1)
        area, rest = area + self.bulges[team.pieces], self.areas[team.pieces]
        plumpness = area * self.squares[team.pieces] / (rest * squares + 1e-9)
        cost += 0.3 * np.square(area - rest) + 0.15 * np.square(_over(1, plumpness))
        cost += _BARRIER * (
            _over(np.minimum(rest, self.lines.latitude.smallest), area)
            + _over(area, np.maximum(rest, self.lines.latitude.largest))
            + _over(0.6, plumpness)
        )
        return np.asarray(total + np.add.reduceat(cost, team.piece_starts, axis=1))

    def _followed(self, x: Floats, y: Floats, dx: Floats, dy: Floats, span: Floats) -> Floats:
        """About how much boundary lies along each straight side, or near enough to bend to."""
        lines, cell = self.lines, self.cell
        x, y = x * cell + _STATIONS * (dx * cell), y * cell + _STATIONS * (dy * cell)
        point = lines.nearest(x, y)
        x, y = lines.x.take(point) - x, lines.y.take(point) - y
        close = (1 - (x * x + y * y) / np.square(_SLACK * cell)).clip(min=0)
        aligned = np.square(lines.tangents[0].take(point) * dx + lines.tangents[1].take(point) * dy)
        return np.asarray((close * aligned * lines.weights.take(point)).mean(axis=0) / span)


def _over(value: Floats | float, limit: Floats | float) -> Floats:
    return np.asarray(np.maximum(value - limit, 0))


def _shapes(x: Floats, y: Floats, following: Ints, starts: Ints) -> tuple[Floats, Floats, Floats]:
    """For rows of polygons: the inner angle at the end of each side, the areas, and the sums of squared sides."""
    dx, dy = x.take(following, axis=1) - x, y.take(following, axis=1) - y
    ex, ey = dx.take(following, axis=1), dy.take(following, axis=1)
    angle = np.pi - np.arctan2(dx * ey - dy * ex, dx * ex + dy * ey)
    area = np.add.reduceat((x + dx / 2) * dy, starts, axis=1)
    return angle, area, np.add.reduceat(dx * dx + dy * dy, starts, axis=1)
