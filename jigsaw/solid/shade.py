"""Normals and texture coordinates, for meshes that are to be looked at."""

import math
from dataclasses import dataclass

import numpy as np

from jigsaw.geometry import ragged
from jigsaw.geometry.ragged import Floats, Ints
from jigsaw.solid.extrude import Solids, strips, upward
from jigsaw.solid.inset import inward_normals

_CREASE = 0.6
"""Walls are shaded smoothly unless they turn by more than about 53°, whose cosine this is."""


@dataclass(frozen=True, eq=False)
class Surfaces:
    """Vertices split where shading breaks. y is up, z runs down the picture, and the origin is each piece's center."""

    attributes: Floats  # (N, 8) float32: position, unit normal, and uv from the picture's top left
    vertex_offsets: Ints
    front: Ints  # (F, 3) top face and bevel, which show the picture; positions among the piece's own vertices
    front_offsets: Ints
    body: Ints  # walls and back
    body_offsets: Ints


def shade(solids: Solids, board_size: tuple[float, float], scale: float = 1.0) -> Surfaces:
    """Positions are in mm times `scale`. UVs come from the board, so a tab carries its neighbor's picture."""
    outlines = solids.outlines
    before, after = inward_normals(outlines)
    creased = before[0] * after[0] + before[1] * after[1] < _CREASE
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
    planes = np.empty((len(layers), 8, len(point)), dtype=np.float32)
    size = np.array(board_size)[:, None]
    center = np.repeat((solids.centers.T / size).astype(np.float32), np.diff(offsets), axis=1)
    for plane, (ring, tilt) in zip(planes, layers, strict=True):
        xy = solids.rings[ring].take(point, axis=0).T
        np.multiply(xy, np.float32(scale), out=plane[0:3:2])
        np.multiply(outward, np.float32(round(math.cos(tilt * math.pi / 2), 7)), out=plane[3:6:2])
        plane[1] = (solids.heights[ring] - solids.heights[-1] / 2) * scale
        plane[4] = round(math.sin(tilt * math.pi / 2), 7)
        np.multiply(xy, (1 / size).astype(np.float32), out=plane[6:])
        plane[6:] += center
        plane[6:].clip(0, 1, out=plane[6:])

    count, start = len(layers), np.repeat(offsets[:-1], np.diff(outlines.point_offsets))
    arrival = ((reached[:-1] - start) * count).astype(np.int32)
    here, ahead = arrival + creased * np.int32(count), arrival[outlines.following]
    first_point = np.repeat(outlines.point_offsets[:-1], 3 * np.diff(solids.top.offsets)).reshape(-1, 3)
    top, back = (here.take(first_point + cap.corners) for cap in (solids.top, solids.back))
    rim = (strips(here, ahead, range(2, 2 + steps)), 2 * steps * outlines.point_offsets)
    front = ragged.interleave([(upward(top + (count - 1)), solids.top.offsets), rim])
    walls = (strips(here, ahead, range(1, 2)), 2 * outlines.point_offsets)
    body = ragged.interleave([walls, (back, solids.back.offsets)])
    return Surfaces(ragged.transposed(planes.reshape(8 * count, -1)).reshape(-1, 8), count * offsets, *front, *body)
