"""Solids as stacks of rings, and the closed meshes that they make."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from jigsaw.geometry import ragged
from jigsaw.geometry.outlines import Outlines
from jigsaw.geometry.ragged import Floats, Ints
from jigsaw.solid.triangulate import Templates, Triangles, triangulate

if TYPE_CHECKING:
    import trimesh

FINEST_PITCH = 2.0**-15


@dataclass(frozen=True, eq=False)
class Meshes:
    """One closed mesh a piece, in mm: x right, y up the picture, z up from the back, fronts counter-clockwise.

    Vertices are relative to the piece's center, which keeps them exact in float32 on a board of any size.
    """

    vertices: Floats  # (N, 3) float32
    vertex_offsets: Ints
    faces: Ints  # (F, 3) positions among the piece's own vertices
    face_offsets: Ints
    centers: Floats  # (P, 2) on the board, y down

    def __len__(self) -> int:
        return len(self.centers)

    def placed(self, board_height: float) -> Floats:
        """All vertices in their places, with the board's bottom left corner at the origin."""
        origins = np.zeros((len(self), 3))
        origins[:, 0], origins[:, 1] = self.centers[:, 0], board_height - self.centers[:, 1]
        return np.asarray(self.vertices + np.repeat(origins, np.diff(self.vertex_offsets), axis=0))

    def to_trimesh(self, board_height: float) -> list[trimesh.Trimesh]:
        import trimesh

        vertices = np.split(self.placed(board_height), self.vertex_offsets[1:-1])
        faces = np.split(self.faces, self.face_offsets[1:-1])
        return [trimesh.Trimesh(*piece, process=False) for piece in zip(vertices, faces, strict=True)]


@dataclass(frozen=True, eq=False)
class Solids:
    """Each piece's outline repeated at several heights, from the back to the top face."""

    outlines: Outlines  # float32, relative to the centers, y down
    centers: Floats
    rings: tuple[Floats, ...]  # each like outlines.points
    heights: tuple[float, ...]
    back: Triangles
    top: Triangles
    pitch: float  # of the grid that all coordinates lie on

    def meshes(self) -> Meshes:
        """Point i of ring k is vertex i * rings + k."""
        layers, offsets = len(self.rings), self.outlines.point_offsets
        vertices = np.empty((offsets[-1], layers, 3), dtype=np.float32)
        for layer, (ring, height) in enumerate(zip(self.rings, self.heights, strict=True)):
            vertices[:, layer, 0], vertices[:, layer, 2] = ring[:, 0], height
            np.subtract(0, ring[:, 1], out=vertices[:, layer, 1])
        start = np.repeat(offsets[:-1], np.diff(offsets))
        here, ahead = ((i - start).astype(np.int32) * layers for i in (np.arange(len(start)), self.outlines.following))
        faces, face_offsets = ragged.interleave(
            [
                (upward(self.top.corners * layers + (layers - 1)), self.top.offsets),
                (strips(here, ahead, range(layers - 1)), 2 * (layers - 1) * offsets),
                (self.back.corners * layers, self.back.offsets),
            ]
        )
        return Meshes(vertices.reshape(-1, 3), layers * offsets, faces, face_offsets, self.centers)


def upward(corners: Ints) -> Ints:
    """Rewound in place. Flipping y turns rings clockwise, which is right for the back but not for the top."""
    corners[:, 0], corners[:, 2] = corners[:, 2], corners[:, 0].copy()
    return corners


def strips(here: Ints, ahead: Ints, layers: range) -> Ints:
    """Two outward triangles for each segment, between each of these layers and the next."""
    faces = np.empty((len(here), len(layers), 6), dtype=here.dtype)
    for strip, layer in enumerate(layers):
        corners = ((ahead, 0), (here, 0), (here, 1), (ahead, 0), (here, 1), (ahead, 1))
        for slot, (column, up) in enumerate(corners):
            np.add(column, layer + up, out=faces[:, strip, slot])
    return faces.reshape(-1, 3)


def pitch_for(extent: float) -> float:
    """The finest grid whose points are all float32 numbers up to `extent` mm from the origin."""
    return max(FINEST_PITCH, float(np.spacing(np.float32(extent))))


def on_grid(coordinates: Floats, pitch: float) -> Floats:
    return np.rint(coordinates * (1 / pitch)) * pitch


def extrude(
    outlines: Outlines, thickness: float, templates: Templates | None = None, pitch: float = FINEST_PITCH
) -> Solids:
    """Straight-walled solids. Points go onto a grid before they are triangulated, so no rounding comes after."""
    low, high = outlines.bounds()
    centers = on_grid((low + high) / 2, pitch)
    local = (outlines.points - np.repeat(centers, np.diff(outlines.point_offsets), axis=0)).astype(np.float32)
    outlines = _without_repeats(replace(outlines, points=on_grid(local, pitch)))
    caps = triangulate(outlines, templates)
    return Solids(outlines, centers, (outlines.points,) * 2, (0.0, thickness), caps, caps, pitch)


def _without_repeats(outlines: Outlines) -> Outlines:
    as_pairs = (outlines.points + np.float32(0)).view(np.int64)[:, 0]
    kept = as_pairs != as_pairs[outlines.following]
    if kept.all():
        return outlines
    return Outlines(outlines.points[kept], ragged.offsets_of(kept)[outlines.ring_offsets], outlines.piece_offsets)
