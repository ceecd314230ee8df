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
_AT_ONCE = 256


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
        face_offsets = self.top.offsets + self.back.offsets + 2 * (layers - 1) * offsets
        faces = np.empty((face_offsets[-1], 3), dtype=np.int32)
        for pieces, points, some in self.outlines.spans(_AT_ONCE):
            own, caps = some.point_offsets, self.top.offsets[pieces.start : pieces.stop + 1]
            triangles = slice(caps[0], caps[-1])
            for layer, (ring, height) in enumerate(zip(self.rings, self.heights, strict=True)):
                vertices[points, layer, 0], vertices[points, layer, 2] = ring[points, 0], height
                np.subtract(0, ring[points, 1], out=vertices[points, layer, 1])
            here = ragged.ranks(own).astype(np.int32) * layers
            parts = [
                (upward(self.top.corners[triangles] * layers + (layers - 1)), caps - caps[0]),
                (strips(here, here[some.following], range(layers - 1)), 2 * (layers - 1) * own),
                (self.back.corners[triangles] * layers, caps - caps[0]),
            ]
            ragged.interleave(parts, out=faces[face_offsets[pieces.start] : face_offsets[pieces.stop]])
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
    return np.asarray(np.rint(coordinates * (1 / pitch)) * pitch + 0.0)


def extrude(
    outlines: Outlines, thickness: float, templates: Templates | None = None, pitch: float = FINEST_PITCH
) -> Solids:
    """Straight-walled solids. Points go onto a grid before they are triangulated, so no rounding comes after."""
    centers, local = np.empty((len(outlines), 2)), np.empty(outlines.points.shape, dtype=np.float32)
    for pieces, points, some in outlines.spans(_AT_ONCE):
        low, high = some.bounds()
        centers[pieces] = on_grid((low + high) / 2, pitch)
        own_center = np.repeat(centers[pieces], np.diff(some.point_offsets), axis=0)
        local[points] = on_grid((some.points - own_center).astype(np.float32), pitch)
    outlines = _without_repeats(replace(outlines, points=local))
    caps = triangulate(outlines, templates)
    return Solids(outlines, centers, (outlines.points,) * 2, (0.0, thickness), caps, caps, pitch)


def _without_repeats(outlines: Outlines) -> Outlines:
    pairs, offsets = outlines.points.view(np.int64)[:, 0], outlines.ring_offsets
    kept = np.append(pairs[:-1] != pairs[1:], True)
    kept[offsets[1:] - 1] = pairs[offsets[1:] - 1] != pairs[offsets[:-1]]
    if kept.all():
        return outlines
    return Outlines(outlines.points[kept], ragged.offsets_of(kept)[offsets], outlines.piece_offsets)
