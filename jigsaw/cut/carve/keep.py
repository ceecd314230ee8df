"""Pieces that hold a zone of --keep whole.

Their room is taken out of the board before it is tiled, and they are put back once the other pieces are laid.
An edit that carves takes them out and puts them back in the same way.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import shapely
from shapely import affinity
from shapely.geometry.base import BaseGeometry

from jigsaw.cut.carve.outline import FIT_STEPS_A_WALL, rings_of, smoothed, with_round_corners
from jigsaw.cut.carve.rims import Rim
from jigsaw.cut.joints.spec import JointSpec
from jigsaw.cut.layout import BARE, TAB, Layout, ordinary_joints
from jigsaw.errors import Unmet
from jigsaw.figures.figure import closed, opened
from jigsaw.figures.zones import Zone
from jigsaw.geometry.curves import Curves, snap
from jigsaw.geometry.fit import fit_cubics
from jigsaw.geometry.ragged import Bools, Floats
from jigsaw.geometry.vectors import length, unit
from jigsaw.inputs.areas import parts_of
from jigsaw.puzzle import ORDINARY, OUTSIDE, PLAIN, VOID, WHIMSY, Puzzle
from jigsaw.trace import trace, trace_curves, without

_TABS = 4
"""Of a kept piece. They all point outward, so that the piece can fit its zone closely."""

# In cells.
_MARGIN = 0.1  # around a zone, for the shoulders of a tab and the ripples of a joint that has none
_LEAST_RADIUS = 0.7  # a smaller piece has sides too short for tabs
_NARROWEST_STRIP = 0.7  # a strip between the piece and the edge that is narrower than this joins the piece

_MOST_KEPT = 0.7
"""Of the board's area: with more in the kept pieces, the rest is no puzzle."""

_TOUCH = 1e-4  # mm


@dataclass(frozen=True, eq=False)
class Kept:
    zones: list[Zone]
    pieces: list[shapely.Polygon]  # without tabs; zones that lie close together share one
    rest: shapely.Polygon  # the board without them
    edge: BaseGeometry  # of the whole board
    corners: Floats  # of the whole board
    wall: float

    @staticmethod
    def of(zones: list[Zone], board: shapely.Polygon, corner_radius: float, joints: JointSpec, wall: float) -> "Kept":
        """Raises Unmet if the zones leave no room for other pieces."""
        board, corners = with_round_corners(board, corner_radius, wall)
        rest = _rest_of(board, zones, joints)
        if rest is None:
            largest = max(zones, key=lambda zone: zone.area.area)
            raise Unmet("zones", f"--keep: a piece around {largest.name} leaves no room for the others")
        pieces = [piece for piece in parts_of(opened(board - rest, _TOUCH), 2) if piece.area > wall**2]
        nearest = shapely.get_coordinates(shapely.shortest_line(board.boundary, shapely.points(corners)))[::2]
        return Kept(zones, pieces, rest, board.boundary, nearest, wall)

    def others(self, count: int, is_exact: bool) -> tuple[int, float]:
        """Return how many pieces the rest has, on a board of `count`, and their width over what it would have been.

        If the count `is_exact`, the other pieces shrink to make it up. Otherwise they keep their size.
        """
        share = self.rest.area / (self.rest.area + sum(piece.area for piece in self.pieces))
        if not is_exact:
            return max(round(share * count), 1), 1.0
        others = max(count - len(self.pieces), 1)
        return others, math.sqrt(share * count / others)

    def rims(self) -> list[Rim]:
        """The rims of the rest of the board. They have a corner wherever a kept piece meets the board's edge."""
        ends = [line[end] for line in self._edge_lines() for end in (0, -1)]
        corners = np.asarray(shapely.points(np.vstack([self.corners, *ends])))
        return [
            Rim(
                smoothed(ring, self.wall),
                OUTSIDE,
                shapely.get_coordinates(corners[shapely.dwithin(shapely.LinearRing(ring), corners, self.wall / 10)]),
            )
            for ring in rings_of(self.rest)
        ]

    def put_back(self, layout: Layout) -> Layout:
        """Return the layout of the rest with the kept pieces added. Their joints are pinned, and a few get tabs."""
        base = layout.base
        nodes, ends, chains = base.nodes, [base.ends], []
        for line in self._edge_lines():
            for tip in line[[0, -1]]:
                if length(nodes - tip).min() > self.wall / 2:
                    nodes = np.vstack([nodes, snap(tip)])
            pair = length(nodes - line[[0, -1], None]).argmin(axis=1)
            chain = snap(fit_cubics(line, self.wall / FIT_STEPS_A_WALL))
            chain[0, 0], chain[-1, 3] = nodes[pair]
            ends.append(pair[None])
            chains.append(chain)
        curves = Curves.concatenate([base.curves, Curves.of(chains)]) if chains else base.curves
        traced = trace(base.size, nodes, np.concatenate(ends), curves)
        layout = layout.rebuilt(_with_roles(traced, base, self.pieces, ORDINARY))
        return _with_few_tabs(layout, _lying_on(layout.base, self.pieces))

    def _edge_lines(self) -> list[Floats]:
        """The parts of the board's edge that bound kept pieces, divided at its corners."""
        own = shapely.line_merge(self.edge - self.rest.boundary.buffer(_TOUCH, quad_segs=1))
        divided = own - shapely.MultiPoint(self.corners).buffer(_TOUCH, quad_segs=1)
        return [shapely.get_coordinates(line) for line in parts_of(divided, 1) if line.length > self.wall / 2]


def holders(zones: Sequence[Zone], puzzle: Puzzle) -> Bools:
    """Return which pieces hold a zone. A zone may reach beyond the board, so it is the piece with most of it."""
    holding = np.zeros(len(puzzle), dtype=bool)
    for zone in zones:
        near = np.flatnonzero(puzzle.pieces_within(*np.reshape(zone.area.bounds, (2, 2))))
        overlaps = shapely.area(shapely.intersection(shapely.make_valid(puzzle.polygons(near)), zone.area))
        if overlaps.any():
            holding[near[overlaps.argmax()]] = True
    return holding


def carved_around(layout: Layout, is_kept: Bools, carve: Callable[[Layout], Layout | None]) -> Layout | None:
    """Return what `carve` makes of the layout without these pieces, with them put back. None if it fails."""
    if not is_kept.any():
        return carve(layout)
    # A cut keeps its joint only while it stays a joint of ordinary pieces or stays none, so they pass for whimsies.
    base = replace(layout.base, role=np.where(is_kept, WHIMSY, layout.base.role))
    rest = base.select(np.flatnonzero(~is_kept))
    rest = replace(rest, sides=np.where(np.isin(rest.sides, base.piece_id[is_kept]), OUTSIDE, rest.sides))
    carved = carve(replace(layout, base=base).rebuilt(rest))
    if carved is None:
        return None
    pieces, own_cuts = base.polygons(np.flatnonzero(is_kept)), np.flatnonzero(~base.cuts_of(~is_kept))
    traced = trace_curves(base.size, Curves.concatenate([carved.base.curves, layout.puzzle.curves.take(own_cuts)]))
    carved = carved.rebuilt(_with_roles(traced, carved.base, pieces, WHIMSY))
    is_kept = _lying_on(carved.base, pieces)
    role = np.where(is_kept, ORDINARY, carved.base.role)
    carved = replace(carved, base=replace(carved.base, role=role), puzzle=replace(carved.puzzle, role=role))
    # Where a cut now lands elsewhere on a kept piece, its side is new.
    return _with_few_tabs(carved, is_kept)


def _with_roles(traced: Puzzle, rest: Puzzle, kept: Any, kept_role: int) -> Puzzle:
    """Return `traced` with the roles, holes and voids of `rest`, whose cuts it begins with, and the `kept` polygons."""
    former, sides = np.full(len(traced), OUTSIDE), traced.sides[: len(rest.ends)]
    former[sides[sides >= 0]] = rest.sides[sides >= 0]
    role = np.where(former >= 0, rest.role[np.searchsorted(rest.piece_id, former)], kept_role)
    is_hole = (former == OUTSIDE) & ~_lying_on(traced, kept)
    return without(without(replace(traced, role=role), former == VOID, VOID), is_hole[former != VOID], OUTSIDE)


def _lying_on(puzzle: Puzzle, polygons: Any) -> Bools:
    """Return which pieces hold the middle of one of these polygons."""
    middles = shapely.multipoints(shapely.get_coordinates(shapely.maximum_inscribed_circle(polygons))[::2])
    return np.asarray(shapely.intersects(puzzle.flatten(points=8).to_shapely(), middles))


def _with_few_tabs(layout: Layout, is_kept: Bools) -> Layout:
    """Return the layout with the joints of these pieces pinned. Of those not yet drawn, a few get tabs, far apart."""
    base, treatment, direction = layout.base, layout.treatment.copy(), layout.direction.copy()
    joints, lengths = base.cuts_of(is_kept) & ordinary_joints(base), base.curves.lengths()
    middles, has_tab = (base.curves.starts + base.curves.stops) / 2, layout.drawn & (layout.puzzle.edge_style != PLAIN)
    for piece in base.piece_id[is_kept].tolist():
        own = joints & (base.sides == piece).any(axis=1)
        new, tabs = np.flatnonzero(own & ~layout.drawn), np.flatnonzero(own & has_tab).tolist()
        treatment[new], direction[new] = BARE, np.where(base.sides[new, 0] == piece, -1, 1)
        for _ in range(min(_TABS - len(tabs), len(new))):
            apart = length(middles[new, None] - middles[tabs]).min(axis=1, initial=max(base.size))
            tabs.append(new[(apart * lengths[new]).argmax()])
            treatment[tabs[-1]] = TAB
    return replace(layout, treatment=treatment, direction=direction, pinned=layout.pinned | joints)


def _rest_of(board: shapely.Polygon, zones: list[Zone], joints: JointSpec) -> shapely.Polygon | None:
    """Return what is left of the board around the kept pieces, or None if that is too little or falls apart."""
    cell, strip = joints.cell, _NARROWEST_STRIP * joints.cell
    margin = _MARGIN * cell + joints.rules.kerf
    shapes = []
    for zone in zones:
        hull = (zone.area & board).convex_hull
        lacking = _LEAST_RADIUS * cell - math.sqrt(hull.area / math.pi)
        shapes.append(_run_out_to_edge(hull.buffer(max(margin, lacking), quad_segs=24), board, strip))
    parts = parts_of(board - closed(shapely.union_all(shapes), strip / 2), 2)
    large = [part for part in parts if not part.buffer(-strip / 2).is_empty and part.area > cell**2]
    if len(large) != 1 or large[0].area < (1 - _MOST_KEPT) * board.area:
        return None
    rest: shapely.Polygon = large[0]
    return rest


def _run_out_to_edge(shape: BaseGeometry, board: shapely.Polygon, strip: float) -> BaseGeometry:
    """Return the convex shape, drawn straight out through each stretch of edge that it comes within `strip` of.

    It then meets the edge squarely, which leaves its neighbors no thin strip and no sharp point.
    """
    middle = shape.centroid
    points = shapely.get_coordinates(board.exterior.simplify(strip / 4))
    sides = shapely.linestrings(np.stack([points[:-1], points[1:]], axis=1))
    near = np.flatnonzero(shapely.dwithin(shape, sides, strip))
    ways: list[Floats] = []
    for side in near[np.argsort(shapely.distance(middle, np.asarray(sides)[near]), kind="stable")]:
        x, y = unit(points[side + 1] - points[side]) * (1 if board.exterior.is_ccw else -1)
        outward = np.array([y, -x])
        # One curved edge has many sides, which point much the same way.
        if all(outward @ way < 0.5 for way in ways):
            ways.append(outward)
    reach = shapely.minimum_bounding_radius(shape) + 2 * strip
    for way in ways:
        shape = shapely.union(shape, affinity.translate(shape, *(reach * way))).convex_hull
    return shape
