"""Normals and texture coordinates, for meshes that are to be looked at."""

import math
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from jigsaw.geometry import ragged
from jigsaw.geometry.ragged import Bools, Floats, Ints
from jigsaw.solid.extrude import Solids, strips, upward
from jigsaw.solid.inset import as_rows, inward_normals, steps_along
from jigsaw.solid.triangles import Triangles, alike

_BLOCK = 512
"""Rows multiplied at a time: too few for BLAS to start threads of its own."""

CREASE = 0.6
"""Walls are shaded smoothly unless they turn by more than about 53°, whose cosine this is."""


@dataclass(frozen=True, eq=False)
class Surfaces:
    """Vertices split where shading breaks. y is up, z runs down the picture, and the origin is each piece's center."""

    attributes: Floats  # (N, 8) float32: position, unit normal, and uv from the picture's top left
    vertex_offsets: Ints
    front: Triangles  # the top and its bevel, which show the picture
    body: Triangles  # the walls and the back, shared by the same pieces as the front
    layers: int  # vertices over each point: the back, the wall's foot, its top, and then the rest of the front

    def with_wall_on_back(self) -> "Surfaces":
        """With a body that uses only the first two vertices over each point: the back's, and one for the wall's top."""
        lowered = [stencil - (stencil % self.layers > 0) for stencil in self.body.stencils]
        return replace(self, body=Triangles(lowered, self.body.stencil_of))


def shade(solids: Solids, board_size: tuple[float, float], scale: float = 1.0, crease: float = CREASE) -> Surfaces:
    """Positions are in mm times `scale`. UVs come from the board, so a tab carries its neighbor's picture."""
    outlines = solids.outlines
    before, after = inward_normals(steps_along(as_rows(outlines.points), outlines.ring_offsets), outlines.ring_offsets)
    creased = before[0] * after[0] + before[1] * after[1] < crease
    # Each point has a column of vertices, and a crease has two: one for the wall on either side.
    reached = ragged.offsets_of(1 + creased)
    point = np.repeat(np.arange(len(creased)), 1 + creased)
    offsets = reached[outlines.point_offsets]
    smooth = before + after
    smooth /= np.maximum(np.sqrt(smooth[0] * smooth[0] + smooth[1] * smooth[1]), 1e-12)
    outward = -smooth.take(point, axis=1)
    creases = np.flatnonzero(creased)
    outward[:, reached[creases]], outward[:, reached[creases] + 1] = -before[:, creases], -after[:, creases]

    # Each layer is a ring and the tilt of its normal. The back has its own, as has an unbeveled top.
    steps = len(solids.rings) - 2
    layers = [(0, -1.0), (0, 0.0), (1, 0.0), *((1 + step, step / steps) for step in range(1, steps + 1))]
    layers += [] if steps else [(1, 1.0)]
    count, size = len(layers), np.array(board_size)[:, None]
    # Every attribute is one of a few rows times a constant. A matrix product spreads them exactly, and
    # interleaves them many times faster than a transpose does.
    rows = np.ones((4 * steps + 7, len(point)), dtype=np.float32)
    rows[:2] = outward
    center = np.repeat((solids.centers.T / size).astype(np.float32), np.diff(offsets), axis=1)
    for points, (xy, uv) in zip(solids.rings[1:], rows[2:-1].reshape(-1, 2, 2, len(point)), strict=True):
        xy[:] = points.take(point, axis=0).T
        np.minimum(np.maximum(xy * (1 / size).astype(np.float32) + center, 0), 1, out=uv)
    spread = np.zeros((len(rows), count, 8), dtype=np.float32)
    for layer, (ring, tilt) in enumerate(layers):
        x = 2 + 4 * max(ring - 1, 0)
        flat, up = (round(part(tilt * math.pi / 2), 7) for part in (math.cos, math.sin))
        height = (solids.heights[ring] - solids.heights[-1] / 2) * scale
        spread[[x, -1, x + 1, 0, -1, 1, x + 2, x + 3], layer, range(8)] = scale, height, scale, flat, up, flat, 1, 1
    attributes = np.empty((len(point), 8 * count), dtype=np.float32)
    for first in range(0, len(point), _BLOCK):
        block = slice(first, first + _BLOCK)
        np.matmul(rows[:, block].T, spread.reshape(len(rows), -1), out=attributes[block])

    return Surfaces(attributes.reshape(-1, 8), count * offsets, *_faces(solids, creased, count), count)


def _faces(solids: Solids, creased: Bools, count: int) -> tuple[Triangles, Triangles]:
    """The front and the body, for columns of `count` vertices."""
    flags, offsets = creased.tobytes(), solids.outlines.point_offsets
    creases = [flags[start:stop] for start, stop in pairwise(offsets.tolist())]
    examples, kind = alike(zip(solids.pairs_of_caps(), creases, strict=True))
    outlines, creased = solids.outlines.take(examples), creased[ragged.take(offsets, examples)[0]]
    offsets, reached, steps = outlines.point_offsets, ragged.offsets_of(1 + creased), len(solids.rings) - 2
    arrival = ((reached[:-1] - np.repeat(reached[offsets[:-1]], np.diff(offsets))) * count).astype(np.int32)
    here, ahead = arrival + creased * np.int32(count), arrival[outlines.following]
    top, back = solids.top.take(examples), solids.back.take(examples)
    cap, rim = upward(here.take(top.among_all(offsets)) + (count - 1)), strips(here, ahead, range(2, 2 + steps))
    walls, bottom = strips(here, ahead, range(1, 2)), here.take(back.among_all(offsets))
    front = ragged.interleave([(cap, top.offsets), (rim, 2 * steps * offsets)])
    body = ragged.interleave([(walls, 2 * offsets), (bottom, back.offsets)])
    return Triangles.split(*front, kind), Triangles.split(*body, kind)
