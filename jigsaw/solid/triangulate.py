"""Fill outlines with triangles.

Pieces with the same pattern of tabs can nearly always share one triangulation, so a template is tried first,
then ear clipping, then constrained Delaunay. Whichever is used, `tiling` proves the result.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from jigsaw.errors import JigsawError
from jigsaw.geometry import ragged
from jigsaw.geometry.chance import mix
from jigsaw.geometry.outlines import Outlines
from jigsaw.geometry.ragged import Bools, Floats, Ints
from jigsaw.solid.shapes import Shapes, as_outlines
from jigsaw.solid.tiling import LEAST_AREA, tiles
from jigsaw.solid.triangles import Triangles

MOST_EXAMPLES = 600
"""Pieces from which templates are learned. The common patterns of tabs all turn up among so many."""

_SAMPLES, _LONGEST_OF_FOUR, _STRIDE = 16, 128, 6
"""A signature looks at the quarters of what may be four equal sides, or else at every sixth point."""
_FEWEST_EXAMPLES = 6
_DEGENERATE: Ints = np.zeros((1, 3), dtype=np.int32)


@dataclass(frozen=True, eq=False)
class Templates:
    """One triangulation for each common pattern. They save time, and cannot make a result wrong."""

    signatures: Ints  # ascending
    stencils: list[Ints]

    @staticmethod
    def learn(examples: Outlines) -> Templates:
        """The Delaunay triangulation of each pattern's average shape suits far more pieces than ears do."""
        signature, averages = _signatures(examples), {}
        for value in ragged.distinct(signature[signature >= 0]).tolist():
            group = np.flatnonzero(signature == value)
            if len(group) < _FEWEST_EXAMPLES:
                continue
            starts, stops = examples.point_offsets[[group, group + 1]]
            points = examples.points.take(starts[:, None] + np.arange(stops[0] - starts[0]), axis=0)
            averages[value] = points.mean(axis=0, dtype=float)
        if not averages:
            return Templates(np.zeros(0, dtype=np.int64), [])
        offsets = ragged.offsets_of([len(average) for average in averages.values()])
        shapes = Outlines(np.concatenate(list(averages.values())), offsets, np.arange(len(offsets)))
        return Templates(np.array(list(averages)), _afresh(shapes, _each_delaunay).stencils)

    def guess(self, outlines: Outlines) -> Triangles:
        """Unverified triangles; where no template is known, a degenerate one."""
        signature = _signatures(outlines)
        slot = np.searchsorted(self.signatures, signature)
        slot[np.append(self.signatures, -2)[slot] != signature] = len(self.signatures)
        return Triangles([*self.stencils, _DEGENERATE], slot)


def triangulate(outlines: Shapes, templates: Templates | None = None) -> Triangles:
    """Triangles of positive area that fill each outline. Raises JigsawError for one that is not a simple polygon.

    Takes a puzzle, its `flatten()`, or shapely polygons. For a polygon, the corners count through the points of its
    exterior and then of each hole, as they stand, without the points that close the rings.
    """
    flat, own_position = as_outlines(outlines)
    triangles = proven(flat, templates)
    return triangles if own_position is None else triangles.renumbered(np.split(own_position, flat.point_offsets[1:-1]))


def proven(outlines: Outlines, guess: Templates | Triangles | None) -> Triangles:
    """The guessed triangles of each piece where they tile it, and fresh ones elsewhere."""
    if guess is None:
        guess = Templates.learn(outlines.take(np.arange(0, len(outlines), 1 + len(outlines) // MOST_EXAMPLES)))
    triangles, failed = mend(outlines, guess.guess(outlines) if isinstance(guess, Templates) else guess)
    if failed.any():
        raise JigsawError(f"outline {np.flatnonzero(failed)[0]} is not a simple polygon")
    return triangles


def mend(outlines: Outlines, triangles: Triangles) -> tuple[Triangles, Bools]:
    """Keep each piece's triangles if they are valid, else triangulate it afresh. Also says where nothing worked."""
    failed = ~tiles(outlines, triangles)
    for method, least in ((_ears, LEAST_AREA), (_each_delaunay, 0)):
        pieces = np.flatnonzero(failed)
        if not len(pieces):
            break
        some = outlines if failed.all() else outlines.take(pieces)
        fresh = _afresh(some, method)
        triangles, failed[pieces] = triangles.replaced(pieces, fresh), ~tiles(some, fresh, least)
    return triangles, failed


def _afresh(outlines: Outlines, method: Callable[[Outlines], list[Ints]]) -> Triangles:
    stencils = [found.astype(np.int32) if len(found) else _DEGENERATE for found in method(outlines)]
    return Triangles(stencils, np.arange(len(outlines)))


def _signatures(outlines: Outlines) -> Ints:
    """A hash of the point count and of which way a few points turn; -1 for a piece with holes."""
    starts, sizes = outlines.point_offsets[:-1], np.diff(outlines.point_offsets)
    counts = np.where((sizes % 4 == 0) & (sizes <= _LONGEST_OF_FOUR), _SAMPLES, -(-sizes // _STRIDE))
    offsets = ragged.offsets_of(counts)
    place = ragged.ranks(offsets)
    coarse = outlines.points.take(starts.repeat(counts) + place * sizes.repeat(counts) // counts.repeat(counts), axis=0)
    ahead = coarse.take(ragged.following(offsets), axis=0) - coarse
    behind = ahead.take(ragged.preceding(offsets), axis=0)
    convex = behind[:, 0] * ahead[:, 1] > behind[:, 1] * ahead[:, 0]
    turns = ragged.reduce(np.add, convex << (place % 48), offsets)
    hashed = (mix(turns.astype(np.uint64)) >> np.uint64(25)).astype(np.int64) + (sizes << 39)
    return np.where(np.diff(outlines.piece_offsets) > 1, -1, hashed)


def _ears(outlines: Outlines) -> list[Ints]:
    import mapbox_earcut

    points: Floats = np.ascontiguousarray(outlines.points, dtype=np.float64)
    starts, rings = outlines.point_offsets.tolist(), outlines.piece_offsets.tolist()
    own_start = np.repeat(outlines.point_offsets[:-1], np.diff(outlines.piece_offsets))
    ends = (outlines.ring_offsets[1:] - own_start).astype(np.uint32)
    return [
        mapbox_earcut.triangulate_float64(points[a:b], ends[c:d]).reshape(-1, 3)  # type: ignore[arg-type]
        for a, b, c, d in zip(starts, starts[1:], rings, rings[1:], strict=False)
    ]


def _each_delaunay(outlines: Outlines) -> list[Ints]:
    """Nothing for a polygon that is invalid."""
    import shapely

    polygons = outlines.to_shapely()
    polygons[~shapely.is_valid(polygons)] = shapely.Polygon()
    result: list[Ints] = []
    for points, mesh in zip(
        np.split(outlines.points, outlines.point_offsets[1:-1]),
        shapely.constrained_delaunay_triangles(polygons),
        strict=True,
    ):
        found = shapely.get_coordinates(mesh).reshape(-1, 4, 2)[:, :3]
        keys, wanted = (np.ascontiguousarray(a, dtype=float).view(complex)[..., 0] for a in (points, found))
        order = np.argsort(keys)
        corners = order[np.searchsorted(keys[order], wanted)]
        (ax, ay), (bx, by) = (found[:, 1] - found[:, 0]).T, (found[:, 2] - found[:, 0]).T
        result.append(np.where((ax * by < ay * bx)[:, None], corners[:, ::-1], corners))
    return result
