"""Fill outlines with triangles.

Pieces with the same pattern of tabs can nearly always share one triangulation, so a template is tried first,
then ear clipping, then constrained Delaunay. Whichever is used, the result is verified: n + 2h - 2 triangles,
all of positive area. For a simple polygon that proves that they tile it.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from jigsaw.geometry import ragged
from jigsaw.geometry.chance import mix
from jigsaw.geometry.outlines import Outlines
from jigsaw.geometry.ragged import Bools, Floats, Ints

_AT_ONCE = 256
_STRIDE = 6
_FEWEST_EXAMPLES = 6
_LEAST_AREA = 6e-8
"""Of a piece's area. A triangle this large keeps its orientation when rounded to float32."""


@dataclass(frozen=True, eq=False)
class Triangles:
    corners: Ints  # (T, 3) positions among the piece's own points, wound like its outer ring
    offsets: Ints


@dataclass(frozen=True, eq=False)
class Templates:
    """One triangulation for each common pattern. They save time, and cannot make a result wrong."""

    signatures: Ints  # ascending
    triangles: Triangles

    @staticmethod
    def learn(examples: Outlines) -> Templates:
        """The Delaunay triangulation of each pattern's average shape suits far more pieces than ears do."""
        signature = _signatures(examples)
        known = ragged.distinct(signature[signature >= 0])
        groups = [np.flatnonzero(signature == value) for value in known]
        learned = {}
        for value, group in zip(known.tolist(), groups, strict=True):
            if len(group) >= _FEWEST_EXAMPLES:
                points = examples.take(group).points.reshape(len(group), -1, 2)
                average = (points - points[:, :1]).mean(axis=0)
                learned[value] = _each_delaunay(Outlines(average, np.array([0, len(average)]), np.arange(2)))[0]
                if len(learned[value]) != len(average) - 2:
                    del learned[value]
        corners = np.concatenate([np.empty((0, 3), dtype=np.int32), *learned.values()])
        offsets = ragged.offsets_of([len(triangles) for triangles in learned.values()])
        return Templates(np.array(list(learned), dtype=np.int64), Triangles(corners, offsets))

    def guess(self, outlines: Outlines) -> Triangles:
        """Unverified triangles; where no template is known, degenerate ones."""
        offsets = _triangle_offsets(outlines)
        table = np.concatenate([self.triangles.corners, np.zeros((np.diff(offsets).max(), 3), dtype=np.int32)])
        signature = _signatures(outlines)
        slot = np.searchsorted(self.signatures, signature)
        slot[np.append(self.signatures, -2)[slot] != signature] = len(self.signatures)
        corners = np.empty((offsets[-1], 3), dtype=np.int32)
        for start in range(0, len(outlines), _AT_ONCE):
            own = offsets[start : start + _AT_ONCE + 1]
            index = ragged.runs(self.triangles.offsets[slot[start : start + _AT_ONCE]], np.diff(own))[0]
            table.take(index, axis=0, out=corners[own[0] : own[-1]], mode="clip")
        return Triangles(corners, offsets)


def triangulate(outlines: Outlines, templates: Templates | None = None) -> Triangles:
    """Raises ValueError for an outline that is not a simple polygon."""
    if templates is None:
        templates = Templates.learn(outlines.take(np.arange(0, len(outlines), 1 + len(outlines) // 600)))
    triangles, failed = mend(outlines, templates.guess(outlines), in_place=True)
    if failed.any():
        raise ValueError(f"outline {np.flatnonzero(failed)[0]} is not a simple polygon")
    return triangles


def mend(outlines: Outlines, guess: Triangles, in_place: bool = False) -> tuple[Triangles, Bools]:
    """Keep each piece's guess if it is valid, else triangulate it afresh. Also says where nothing worked."""
    failed = ~tiles(outlines, guess)
    corners = guess.corners.copy() if failed.any() and not in_place else guess.corners
    for method in (_ears, _each_delaunay):
        pieces = np.flatnonzero(failed)
        if not len(pieces):
            break
        some = outlines if failed.all() else outlines.take(pieces)
        index, offsets = ragged.take(guess.offsets, pieces)
        fresh = np.concatenate(
            [
                found if len(found) == count else np.zeros((count, 3), dtype=found.dtype)
                for found, count in zip(method(some), np.diff(offsets).tolist(), strict=True)
            ],
            dtype=np.int32,
            casting="unsafe",
        )
        corners[index] = fresh
        failed[pieces] = ~tiles(some, Triangles(fresh, offsets), _LEAST_AREA if method is _ears else 0)
    return Triangles(corners, guess.offsets), failed


def tiles(outlines: Outlines, triangles: Triangles, least: float = _LEAST_AREA) -> Bools:
    """For each piece, whether all its triangles have over `least` of its area."""
    result = np.empty(len(outlines), dtype=bool)
    for start in range(0, len(outlines), _AT_ONCE):
        offsets = triangles.offsets[start : start + _AT_ONCE + 1]
        first = outlines.point_offsets[start : start + len(offsets) - 1].repeat(offsets[1:] - offsets[:-1])
        corners = triangles.corners[offsets[0] : offsets[-1]]
        a, b, c = (outlines.points.take(first + corner, axis=0, mode="clip") for corner in corners.T)
        b -= a
        c -= a
        area = b[:, 0] * c[:, 1] - b[:, 1] * c[:, 0]
        smallest, total = (ragged.reduce(operation, area, offsets - offsets[0]) for operation in (np.minimum, np.add))
        result[start : start + _AT_ONCE] = smallest > least * np.abs(total)
    return result


def _triangle_offsets(outlines: Outlines) -> Ints:
    return ragged.offsets_of(np.diff(outlines.point_offsets) + 2 * np.diff(outlines.piece_offsets) - 4)


def _signatures(outlines: Outlines) -> Ints:
    """A hash of the point count and of which way every sixth point turns; -1 for a piece with holes."""
    starts, sizes = outlines.point_offsets[:-1], np.diff(outlines.point_offsets)
    offsets = ragged.offsets_of(-(-sizes // _STRIDE))
    place = ragged.ranks(offsets)
    coarse = outlines.points.take(np.repeat(starts, np.diff(offsets)) + _STRIDE * place, axis=0)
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
        result.append(np.where((ax * by < ay * bx)[:, None], corners[:, ::-1], corners).astype(np.int32))
    return result
