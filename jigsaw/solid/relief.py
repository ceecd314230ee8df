"""The picture as heights on the top face.

All pieces sample one height field on one grid, so the surface runs on across the cuts. A top face is the squares
of that grid that lie well inside the piece, and a band of Delaunay triangles between them and its outline.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely
from PIL import Image, ImageFilter, ImageOps

from jigsaw.errors import JigsawError
from jigsaw.geometry import ragged
from jigsaw.geometry.outlines import Outlines
from jigsaw.geometry.ragged import Bools, Floats, Ints
from jigsaw.geometry.vectors import cross, length
from jigsaw.solid.extrude import Solids, on_grid, strips

_INSIDE = 0.6
"""Of a step. A square whose corners are all this far inside an outline cannot be crossed by it."""

_LEAST_PITCHES = 8
"""Between two points of a wall. A bevel can shrink a segment so far that points along it would round to one."""


@dataclass(frozen=True, eq=False)
class Relief:
    heights: Floats  # (rows, columns) in mm, at the middles of equal cells that cover the board
    size: tuple[float, float]
    step: float

    @staticmethod
    def of(picture: Image.Image, size: tuple[float, float], depth: float, step: float, invert: bool) -> Relief:
        """The darkest parts stay at the top face, and the lightest rise by `depth`."""
        columns, rows = (max(round(side / step), 2) for side in size)
        gray = picture.convert("L").resize((columns, rows), Image.Resampling.HAMMING)
        levels = np.asarray(ImageOps.autocontrast(gray.filter(ImageFilter.GaussianBlur(0.6)), 0.5), np.float32) / 255
        return Relief(depth * (1 - levels if invert else levels), size, step)

    def at(self, points: Floats) -> Floats:
        counts = np.array(self.heights.shape[::-1])
        place = (points * counts / self.size - 0.5).clip(0, counts - 1)
        corner = np.minimum(place.astype(np.int64), counts - 2)
        (column, row), (u, v), z = corner.T, (place - corner).T, self.heights
        above, below = (z[line, column] * (1 - u) + z[line, column + 1] * u for line in (row, row + 1))
        return np.asarray(above * (1 - v) + below * v)

    def meshes(self, solids: Solids) -> Iterator[tuple[Floats, Ints]]:
        """Each piece's vertices and faces, where it lies on the board, with y negated so that it points up."""
        outlines, pitch = solids.outlines, solids.pitch
        centers = np.repeat(solids.centers, np.diff(outlines.point_offsets), axis=0)
        rings: Floats = np.stack(solids.rings, axis=1) + centers[:, None]
        # Walls get a point at every step, so that their top edge follows the heights too.
        spans = rings[outlines.following] - rings
        sizes = length(spans)
        most = sizes.min(axis=1) // (_LEAST_PITCHES * pitch)
        parts = np.minimum(np.ceil(sizes[:, 0] / self.step), most).astype(np.int64).clip(min=1)
        offsets = ragged.offsets_of(parts)
        along = (ragged.ranks(offsets) / np.repeat(parts, parts))[:, None, None]
        rings = on_grid(np.repeat(rings, parts, axis=0) + along * np.repeat(spans, parts, axis=0), pitch)
        ring_offsets = offsets[outlines.ring_offsets]
        for first, last in zip(outlines.piece_offsets, outlines.piece_offsets[1:], strict=False):
            own = ring_offsets[first : last + 1]
            yield self._mesh(rings[own[0] : own[-1]], own - own[0], solids.heights, pitch)

    def _mesh(self, rings: Floats, offsets: Ints, heights: tuple[float, ...], pitch: float) -> tuple[Floats, Ints]:
        """Point i of layer k is vertex i * layers + k, and the grid's points come after."""
        count, layers, whole = len(rings), len(heights), np.array([0, len(offsets) - 1])
        back, top = (Outlines(rings[:, layer], offsets, whole) for layer in (0, -1))
        inner, cover = _cover(top, self.step, pitch)
        vertex = np.concatenate([np.arange(count) * layers + layers - 1, count * layers + np.arange(len(inner))])
        walls = strips(np.arange(count) * layers, top.following * layers, range(layers - 1))
        faces = np.concatenate([vertex[cover[:, ::-1]], walls, layers * _delaunay(back.to_shapely()[0], back.points)])
        points = np.concatenate([rings.reshape(-1, 2), inner])
        z = np.concatenate([np.tile(heights, count), np.full(len(inner), heights[-1])])
        vertices = np.column_stack([points * [1, -1], np.where(z > 0, z + self.at(points), 0)])
        if not _is_closed(faces):
            raise JigsawError("a piece is too fine for this relief: use a larger --relief-step", "relief_step")
        return vertices, faces


def _cover(outline: Outlines, step: float, pitch: float) -> tuple[Floats, Ints]:
    """Points of the grid, and triangles on the outline's points followed by those."""
    polygon = outline.to_shapely()[0]
    low, high = np.reshape(polygon.bounds, (2, 2)) / step
    x, y = (on_grid(np.arange(np.floor(a) - 1, np.ceil(b) + 2) * step, pitch) for a, b in zip(low, high, strict=True))
    nodes = np.stack(np.meshgrid(x, y), axis=-1)
    core = shapely.buffer(polygon, -_INSIDE * step, quad_segs=2)
    shapely.prepare(core)
    deep = shapely.contains_xy(core, nodes[..., 0], nodes[..., 1])
    squares = _without_pinches(deep[:-1, :-1] & deep[:-1, 1:] & deep[1:, :-1] & deep[1:, 1:])

    row, column = np.nonzero(squares)
    corners = (row * len(x) + column)[:, None] + [0, 1, len(x) + 1, 0, len(x) + 1, len(x)]
    used = ragged.distinct(corners)
    inner = nodes.reshape(-1, 2)[used]
    grid = len(outline.points) + np.searchsorted(used, corners).reshape(-1, 3)

    row, column = np.nonzero(squares[1:] != squares[:-1])
    level = np.stack([nodes[row + 1, column], nodes[row + 1, column + 1]], axis=1)
    row, column = np.nonzero(squares[:, 1:] != squares[:, :-1])
    upright = np.stack([nodes[row, column + 1], nodes[row + 1, column + 1]], axis=1)
    stairs: Any = shapely.multilinestrings(np.concatenate([level, upright]))
    band = shapely.build_area(shapely.GeometryCollection([polygon, stairs])) if len(level) else polygon
    return inner, np.concatenate([grid, _delaunay(band, np.concatenate([outline.points, inner]))])


def _without_pinches(squares: Bools) -> Bools:
    """No two squares may meet only at a corner."""
    while True:
        a, b, c, d = squares[:-1, :-1], squares[:-1, 1:], squares[1:, :-1], squares[1:, 1:]
        pinched = (a == d) & (b == c) & (a != b)
        if not pinched.any():
            return squares
        a[pinched] = b[pinched] = False


def _delaunay(area: Any, points: Floats) -> Ints:
    """Triangles of positive area, as positions in `points`, which holds all the area's corners."""
    found = shapely.get_coordinates(shapely.constrained_delaunay_triangles(area)).reshape(-1, 4, 2)[:, :3]
    keys, wanted = points[:, 0] + 1j * points[:, 1], found[..., 0] + 1j * found[..., 1]
    order = np.argsort(keys)
    corners = order[np.searchsorted(keys[order], wanted)]
    backwards = cross(found[:, 1] - found[:, 0], found[:, 2] - found[:, 0]) < 0
    return np.where(backwards[:, None], corners[:, ::-1], corners)


def _is_closed(faces: Ints) -> bool:
    """Whether each edge is used once in each direction."""
    tails, heads = faces.ravel(), np.roll(faces, -1, axis=1).ravel()
    forward, backward = np.sort(tails << 32 | heads), np.sort(heads << 32 | tails)
    return bool(np.array_equal(forward, backward) and np.diff(forward).all())
