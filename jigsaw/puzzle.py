"""The one model: cuts, each stored once, and pieces as rings of references to them.

Millimeters, origin top left, y down. A *dart* is a cut with a direction, `2 * edge + backwards`, so its twin
is `dart ^ 1`. A piece's first ring has positive area (clockwise on screen); any others are holes.

The outline has a node that joins only two cuts just where it has a corner, in the middle of the arc if the
corner is rounded. That makes "corner piece" a matter of topology.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from jigsaw.errors import JigsawError
from jigsaw.geometry import ragged
from jigsaw.geometry.curves import Curves, Polylines
from jigsaw.geometry.outlines import Outlines
from jigsaw.geometry.ragged import Bools, Floats, Ints, marked
from jigsaw.geometry.vectors import length, unit

OUTSIDE, VOID = -1, -2
"""What lies beside a cut where no piece does."""

ROLES = ("ordinary", "whimsy")
ORDINARY, WHIMSY = range(2)

PLAIN, OPEN = range(2)
"""The styles of an untabbed tiling: a cut that stays as it is, and one that is to get a connector."""

POINTS_A_CUT = 24
_CHUNK = 768
_EXTREMES = (np.minimum, np.maximum)


@dataclass(frozen=True)
class FigurePlace:
    """Where a whimsy or a void lies: the middle and longer side of its bounds in mm, before it turned by `angle`."""

    name: str
    pieces: tuple[int, ...]  # the ids of a whimsy's, ascending; none for a void
    x: float
    y: float
    size: float
    angle: float  # degrees clockwise
    mirrored: bool = False  # left for right, before it turned
    artwork: Any = field(default=None, compare=False, repr=False)  # a built-in name or a `Figure`, where it is known

    @property
    def piece(self) -> int | None:
        """The id by which a whimsy is known; None for a void."""
        return self.pieces[0] if self.pieces else None

    def to_dict(self) -> dict[str, Any]:
        listed = {"name": self.name, "piece": self.piece} | vars(self) | {"pieces": list(self.pieces)}
        return {name: value for name, value in listed.items() if name != "artwork"}


@dataclass(frozen=True, eq=False)
class Inscribed:
    """Words on the board. They belong to no piece, so they stay whole however the pieces under them change."""

    text: str
    x: float  # of their middle, in mm
    y: float
    size: float  # the height of capitals
    angle: float  # degrees clockwise
    strokes: Curves

    def to_dict(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "strokes"}


@dataclass(frozen=True, eq=False)
class Topology:
    """Which cuts bound which pieces, with no geometry."""

    ends: Ints  # (E, 2) nodes
    darts: Ints
    ring_offsets: Ints  # into darts
    piece_offsets: Ints  # into rings
    piece_id: Ints  # ascending; the same in a window as in the whole board
    sides: Ints  # (E, 2) id of the piece that holds each dart, or OUTSIDE or VOID

    def __len__(self) -> int:
        return len(self.piece_id)

    @cached_property
    def dart_offsets(self) -> Ints:
        """Where each piece's darts begin."""
        return self.ring_offsets[self.piece_offsets]

    @cached_property
    def across(self) -> Ints:
        """For each of `darts`, what lies on its other side."""
        return np.asarray(self.sides.ravel()[self.darts ^ 1])

    @cached_property
    def joints(self) -> Ints:
        """The cuts that two pieces share."""
        return np.flatnonzero((self.sides[:, 0] >= 0) & (self.sides[:, 1] >= 0))

    @cached_property
    def rim(self) -> Ints:
        """The cuts that have the outside on one side."""
        return np.flatnonzero((self.sides[:, 0] == OUTSIDE) | (self.sides[:, 1] == OUTSIDE))

    @cached_property
    def owned(self) -> Bools:
        """The cuts whose later piece is here. Over all windows of a board, each cut is owned once."""
        last = np.maximum(self.sides[:, 0], self.sides[:, 1])
        holder = np.repeat(self.piece_id, np.diff(self.dart_offsets))
        owned = np.zeros(len(last), dtype=bool)
        owned[(self.darts >> 1)[holder == last[self.darts >> 1]]] = True
        return owned

    @cached_property
    def is_whole(self) -> bool:
        """False for some pieces without their neighbors."""
        return bool(np.count_nonzero(self.sides >= 0) == len(self.darts))

    def pieces_at(self, cuts: Bools) -> Bools:
        """The pieces that any of these cuts bounds."""
        return ragged.reduce(np.logical_or, cuts[self.darts >> 1], self.dart_offsets)

    def pieces_beside(self, cuts: Ints) -> Ints:
        """The ascending positions of the pieces that these cuts bound. It takes no time for the other cuts."""
        return np.flatnonzero(marked(len(self) + 1, self._holders.take(cuts, axis=0))[:-1])

    @cached_property
    def _holders(self) -> Ints:
        """(E, 2) the position of the piece that holds each dart, or -1."""
        holders = np.full(2 * len(self.ends), -1)
        holders[self.darts] = ragged.owners(self.dart_offsets)
        return holders.reshape(-1, 2)

    def cuts_of(self, pieces: Bools) -> Bools:
        """The cuts that bound any of these pieces."""
        return marked(len(self.ends), self.darts[np.repeat(pieces, np.diff(self.dart_offsets))] >> 1)

    def positions(self, cuts: Ints) -> Ints:
        """For joints whose pieces are both here, the (n, 2) positions of those pieces."""
        return np.searchsorted(self.piece_id, self.sides[cuts])

    def neighbors(self) -> tuple[Ints, Ints]:
        """The ids of each piece's neighbors, ascending: flat, and offsets."""
        shared = self.across >= 0
        pairs = ragged.distinct((ragged.owners(self.dart_offsets)[shared] << 32) | self.across[shared])
        return pairs & 0xFFFFFFFF, ragged.offsets_of(np.bincount(pairs >> 32, minlength=len(self)))


def find_sides(edge_count: int, darts: Ints, dart_offsets: Ints, piece_id: Ints) -> Ints:
    """The `sides` that the rings imply: OUTSIDE wherever no piece holds a dart."""
    sides = np.full(2 * edge_count, OUTSIDE)
    sides[darts] = np.repeat(piece_id, np.diff(dart_offsets))
    return sides.reshape(-1, 2)


@dataclass(frozen=True, eq=False)
class Puzzle(Topology):
    """A whole board, or some of its pieces. Immutable: each stage maps one `Puzzle` to another."""

    size: tuple[float, float]  # of the whole board, whose top left is the origin
    nodes: Floats  # (V, 2)
    curves: Curves  # one chain a cut, running the way that it is cut
    edge_key: Ints  # ascending: a cut's identity, and its place in the cutting order
    edge_style: Ints  # into styles
    role: Ints  # into ROLES
    styles: tuple[str, ...] = ("plain", "open")
    grid: tuple[int, int] | None = None  # columns and rows, if ids count through a full rectangular grid
    labels: dict[int, str] = field(default_factory=dict)  # what a piece depicts, by id
    figure_lines: dict[int, Curves] = field(default_factory=dict)  # the inner lines of each whimsy, by id
    figures: tuple[FigurePlace, ...] = ()
    inscriptions: tuple[Inscribed, ...] = ()
    regions: tuple[Any, ...] = ()  # the user's polygons on the board, if the pieces were made from some
    former_grid: tuple[int, int] | None = None  # the `grid` that an edit has broken; pieces still have its ids

    def __repr__(self) -> str:
        return f"<Puzzle of {len(self):,} pieces, {self.size[0]:g} x {self.size[1]:g} mm>"

    @cached_property
    def engraving(self) -> dict[int, Curves]:
        """The lines drawn on each piece that has any, by id. A figure's own lines give way to an inscription."""
        here = {number: lines for number, lines in self.figure_lines.items() if len(lines) and number in self.piece_id}
        if not self.inscriptions:
            return here
        from jigsaw.geometry.clip import CLIP_TOLERANCE, clipped

        strokes = Curves.concatenate([words.strokes for words in self.inscriptions])
        near = np.flatnonzero(self.pieces_within(strokes.cubics.min(axis=(0, 1)), strokes.cubics.max(axis=(0, 1))))
        parts = zip(self.piece_id[near].tolist(), clipped(strokes, self.polygons(near, CLIP_TOLERANCE)), strict=True)
        return here | {number: lines for number, lines in parts if len(lines)}

    def degrees(self) -> Ints:
        """How many ends of cuts meet at each node."""
        return np.bincount(self.ends.ravel(), minlength=len(self.nodes))

    def pieces_within(self, low: Floats, high: Floats) -> Bools:
        """The pieces that may reach into the box with these corners. It holds all that do."""
        cubics, cuts = self.curves.cubics, self.darts >> 1
        of_cuts = ((pick, ragged.reduce(pick, pick.reduce(cubics, axis=1), self.curves.offsets)) for pick in _EXTREMES)
        least, most = (ragged.reduce(pick, extremes[cuts], self.dart_offsets) for pick, extremes in of_cuts)
        return np.asarray(((least <= high) & (most >= low)).all(axis=1))

    def polygons(self, pieces: Ints, tolerance: float | None = None) -> Any:
        """An array with a shapely polygon for each of the pieces at these ascending positions, if there are any."""
        return self.select(pieces).flatten(tolerance).to_shapely() if len(pieces) else np.empty(0, dtype=object)

    def piece_at(self, point: Floats) -> Ints:
        """The position of the piece that lies at this point, or none."""
        import shapely

        near = np.flatnonzero(self.pieces_within(point, point))
        return np.asarray(near[shapely.intersects_xy(self.polygons(near), *point)][:1])

    def same_pieces(self, old: Puzzle, source: Ints) -> Ints:
        """The position of the `old` piece with just the cuts of each piece, or -1. `source` is that of each cut."""
        cuts = source[self.darts >> 1]
        is_turned = (old.curves.starts[source] != self.curves.starts).any(axis=1)[self.darts >> 1]
        former = np.where(cuts >= 0, old._holders[cuts, (self.darts & 1) ^ is_turned], -1)
        least, most = (ragged.reduce(pick, former, self.dart_offsets) for pick in _EXTREMES)
        has_all = np.diff(old.dart_offsets)[least] == np.diff(self.dart_offsets)
        return np.where((least == most) & has_all, least, -1)

    def cell_of(self, piece: int) -> tuple[int, int] | None:
        """The column and row of the piece with this id, if it has a place on a grid."""
        columns, rows = self.grid or self.former_grid or (0, 0)
        return (piece % columns, piece // columns) if piece < columns * rows else None

    def names(self) -> list[str]:
        """A name for each piece that is safe in any file: piece_COLUMN_ROW on a grid, else piece_ID."""
        if self.grid is None:
            return [f"piece_{number}" for number in self.piece_id.tolist()]
        return [f"piece_{n % self.grid[0]}_{n // self.grid[0]}" for n in self.piece_id.tolist()]

    def region_names(self) -> dict[int, str]:
        """The name of the region that each piece of a map lies on, by id."""
        ordinary = self.piece_id[self.role == ORDINARY].tolist() if self.labels else []
        return {number: self.labels[number] for number in ordinary if number in self.labels}

    def mesh_names(self) -> list[str]:
        """As `names`, followed by the letters and digits of the piece's region, as in piece_12_New_York."""
        regions = {number: re.findall(r"\w+", name[:40]) for number, name in self.region_names().items()}
        if not regions:
            return self.names()
        return [
            "_".join([name, *regions.get(n, ())]) for name, n in zip(self.names(), self.piece_id.tolist(), strict=True)
        ]

    def select(self, pieces: Ints) -> Puzzle:
        """The pieces at these ascending positions. They keep their ids, neighbors and place on the board."""
        rings, piece_offsets = ragged.take(self.piece_offsets, pieces)
        index, ring_offsets = ragged.take(self.ring_offsets, rings)
        darts = self.darts[index]
        edges, edge_of_dart = _renumber(darts >> 1)
        nodes, ends = _renumber(self.ends.take(edges, axis=0).ravel())
        return replace(
            self,
            ends=ends.reshape(-1, 2),
            darts=2 * edge_of_dart + (darts & 1),
            ring_offsets=ring_offsets,
            piece_offsets=piece_offsets,
            piece_id=self.piece_id[pieces],
            sides=self.sides.take(edges, axis=0),
            nodes=self.nodes.take(nodes, axis=0),
            curves=self.curves.take(edges),
            edge_key=self.edge_key[edges],
            edge_style=self.edge_style[edges],
            role=self.role[pieces],
        )

    def chunks(self, pieces: Ints) -> Iterator[tuple[Ints, Ints, Puzzle]]:
        """Runs of these pieces that fit the processor's cache: their positions, their cuts', and themselves."""
        for some in np.array_split(pieces, -(-len(pieces) // _CHUNK)) if len(pieces) else ():
            part = self.select(some)
            yield some, np.searchsorted(self.edge_key, part.edge_key), part

    def with_cuts(self, cuts: Ints, curves: Curves) -> Puzzle:
        """With these cuts swapped for `curves`, which must have the same ends."""
        return replace(self, curves=self.curves.replaced(cuts, curves)) if len(cuts) else self

    def reordered(self, darts: Ints, keys: Ints | None = None) -> Puzzle:
        """With the cuts stored in the order and direction of `darts`, which names each cut once."""
        edges, both = darts >> 1, np.stack([darts, darts ^ 1], axis=1)
        renamed = np.empty(both.size, dtype=np.int64)
        renamed[both.ravel()] = np.arange(both.size)
        return replace(
            self,
            ends=self.ends.ravel()[both],
            darts=renamed[self.darts],
            sides=self.sides.ravel()[both],
            curves=self.curves.along(darts),
            edge_key=np.arange(len(darts)) if keys is None else keys,
            edge_style=self.edge_style[edges],
        )

    def areas(self) -> Floats:
        """The exact area of each piece."""
        swept = self.curves.swept_areas()[self.darts >> 1] * (1 - 2 * (self.darts & 1))
        return ragged.reduce(np.add, swept, self.dart_offsets)

    def ring_curves(self) -> Curves:
        """The true curves of each ring, as one closed chain."""
        sides = self.curves.along(self.darts)
        return Curves(sides.cubics, sides.offsets[self.ring_offsets])

    def flatten_cuts(self, tolerance: float | None = None, points: int = POINTS_A_CUT) -> Polylines:
        """Each cut within `tolerance` mm or else, for games, in about `points` segments."""
        if not (points >= 3 if tolerance is None else tolerance >= 1e-6):
            raise JigsawError("flattening needs a tolerance of 0.000001 mm or more, or else 3 points or more")
        return flatten_cuts(self.curves, points) if tolerance is None else self.curves.flatten_within(tolerance)

    def walk(self, cuts: Polylines) -> tuple[Outlines, Ints]:
        """Rings made of the flattened cuts, and the index in `cuts` of each of their points.

        Neighbors get the very same points, so no crack can open between them.
        """
        edges, backwards = self.darts >> 1, self.darts & 1 == 1
        first, last = cuts.offsets[edges], cuts.offsets[edges + 1] - 1
        index, offsets = ragged.runs(np.where(backwards, last, first), last - first, backwards)
        return Outlines(cuts.points.take(index, axis=0), offsets[self.ring_offsets], self.piece_offsets), index

    def flatten(self, tolerance: float | None = None, points: int = POINTS_A_CUT) -> Outlines:
        """The pieces as polygons: within `tolerance` mm, or else with about `points` on each side."""
        return self.walk(self.flatten_cuts(tolerance, points))[0]


def flatten_cuts(curves: Curves, points: int = POINTS_A_CUT) -> Polylines:
    """A chain of up to three cubics in `points` segments, or a quarter as many if it is straight.

    Longer chains get as many as they need to be as smooth.
    """
    counts = np.repeat(curves.counts, curves.counts)
    steps = steps_of_cut(counts, ragged.ranks(curves.offsets), points)
    long = np.flatnonzero(counts > 3)
    if len(long):
        legs = unit(np.diff(curves.cubics[long], axis=1))
        steps[long] = np.maximum(np.ceil(length(np.diff(legs, axis=1)).sum(axis=1) * points / 8), 2)
    return curves.flatten(np.where(curves.straight, np.maximum(points // 4 // counts, 1), steps), by_curvature=True)


def steps_of_cut(counts: Ints, place: Ints, points: int = POINTS_A_CUT) -> Ints:
    """`points` shared among the cubics of a short chain. Of three, the middle one is a head and turns most."""
    shoulder = points * 7 // 24
    return np.where(counts == 3, np.where(place == 1, points - 2 * shoulder, shoulder), points // counts)


def _renumber(values: Ints) -> tuple[Ints, Ints]:
    """The distinct values, and the position of each value among them."""
    high = int(values.max(initial=0))
    low = int(values.min(initial=high))
    if high - low > 200 * len(values):
        kept = ragged.distinct(values)
        return kept, np.searchsorted(kept, values)
    values = values - low
    used, position = np.zeros(high - low + 1, dtype=bool), np.empty(high - low + 1, dtype=np.int64)
    used[values] = True
    kept = np.flatnonzero(used)
    position[kept] = np.arange(len(kept))
    return kept + low, position[values]
