"""Solids as stacks of rings, and the closed meshes that they make."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from jigsaw.errors import JigsawError
from jigsaw.geometry import ragged
from jigsaw.geometry.outlines import Outlines
from jigsaw.geometry.ragged import Floats, Ints
from jigsaw.solid.shapes import Shapes, as_outlines
from jigsaw.solid.triangles import Triangles, alike
from jigsaw.solid.triangulate import Templates, proven

if TYPE_CHECKING:
    import trimesh

FINEST_PITCH = 2.0**-15
_AT_ONCE = 256
_POINTS_AT_ONCE = 16_384


@dataclass(frozen=True, eq=False)
class Meshes:
    """One closed mesh a piece, in mm: x right, y up the picture, z up from the back, fronts counter-clockwise.

    Vertices are relative to the piece's center, which keeps them exact in float32 on a board of any size.
    """

    vertices: Floats  # (N, 3) float32
    vertex_offsets: Ints
    triangles: Triangles
    centers: Floats  # (P, 2) on the board, y down

    def __repr__(self) -> str:
        return f"<Meshes of {len(self):,} pieces, {len(self.vertices):,} vertices, {self.face_offsets[-1]:,} faces>"

    def __len__(self) -> int:
        return len(self.centers)

    def __iter__(self) -> Iterator[tuple[Floats, Ints]]:
        """Each piece's vertices and faces. Pieces of one pattern share their faces, which are read-only."""
        vertices = (self.vertices[start:stop] for start, stop in pairwise(self.vertex_offsets.tolist()))
        return zip(vertices, self.triangles, strict=True)

    @property
    def faces(self) -> Ints:
        """(F, 3): those of all pieces, as positions among each piece's own vertices."""
        return self.triangles.corners

    @property
    def face_offsets(self) -> Ints:
        return self.triangles.offsets

    def placed(self, board_height: float) -> Meshes:
        """With float64 vertices that all count from one center, the board's bottom left corner."""
        origins = np.zeros((len(self), 3))
        origins[:, 0], origins[:, 1] = self.centers[:, 0], board_height - self.centers[:, 1]
        vertices = np.repeat(origins, np.diff(self.vertex_offsets), axis=0)
        vertices += self.vertices
        return replace(self, vertices=vertices, centers=np.full_like(self.centers, (0, board_height)))

    def to_trimesh(self, board_height: float) -> list[trimesh.Trimesh]:
        import trimesh

        return [trimesh.Trimesh(*piece, process=False) for piece in self.placed(board_height)]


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

    def __repr__(self) -> str:
        edge = f", with a bevel of {self.thickness - self.heights[1]:.3g} mm" if len(self.rings) > 2 else ""
        return f"<Solids of {len(self):,} pieces, {self.thickness:g} mm thick{edge}>"

    def __len__(self) -> int:
        return len(self.centers)

    @property
    def thickness(self) -> float:
        return self.heights[-1]

    def meshes(self) -> Meshes:
        """Point i of ring k is vertex i * rings + k."""
        layers, offsets = len(self.rings), self.outlines.point_offsets
        vertices = np.empty((offsets[-1], layers, 3), dtype=np.float32)
        for start in range(0, offsets[-1], _POINTS_AT_ONCE):
            points = slice(start, start + _POINTS_AT_ONCE)
            for layer, (ring, height) in enumerate(zip(self.rings, self.heights, strict=True)):
                vertices[points, layer, 0], vertices[points, layer, 2] = ring[points, 0], height
                np.subtract(0, ring[points, 1], out=vertices[points, layer, 1])
        examples, kind = alike(self.pairs_of_caps())
        outlines, top, back = self.outlines.take(examples), self.top.take(examples), self.back.take(examples)
        here = ragged.ranks(outlines.point_offsets).astype(np.int32) * layers
        parts = [
            (upward(top.corners * layers + (layers - 1)), top.offsets),
            (strips(here, here[outlines.following], range(layers - 1)), 2 * (layers - 1) * outlines.point_offsets),
            (back.corners * layers, back.offsets),
        ]
        faces = Triangles.split(*ragged.interleave(parts), kind)
        return Meshes(vertices.reshape(-1, 3), layers * offsets, faces, self.centers)

    def ring_on_board(self, ring: int) -> NDArray[Any]:
        """One of `rings` as a shapely polygon for each piece, in the board's coordinates."""
        centers = np.repeat(self.centers, np.diff(self.outlines.point_offsets), axis=0)
        return replace(self.outlines, points=self.rings[ring] + centers).to_shapely()

    def pairs_of_caps(self) -> list[int]:
        """A number for each piece that is the same only where the rings and both caps are joined up alike."""
        return list((self.top.stencil_of * len(self.back.stencils) + self.back.stencil_of).tolist())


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


def in_pitches(outlines: Outlines, pitch: float) -> Outlines:
    """Return outlines on a grid as whole numbers, so that three points in a line make a triangle of no area at all."""
    return replace(outlines, points=np.rint(outlines.points * np.float32(1 / pitch)))


def extrude(
    outlines: Shapes, thickness: float, templates: Triangles | Templates | None = None, pitch: float = FINEST_PITCH
) -> Solids:
    """Straight-walled solids, from a puzzle, its `flatten()`, or shapely polygons.

    The third argument may be what `triangulate` returned for the same shapes. Points go onto a grid of `pitch` mm
    first, so that no rounding comes after; a piece whose triangles no longer tile it then gets new ones.
    """
    if not 0 < thickness < np.inf:
        raise JigsawError(f"a thickness must be above 0, not {thickness}", "thickness")
    outlines, own_position = as_outlines(outlines)
    if isinstance(templates, Triangles):
        templates = _among_outline_points(templates, outlines, own_position)
    elif not isinstance(templates, Templates | None):
        raise JigsawError(f"extrude takes what triangulate returned, not {type(templates).__name__}")
    centers, local = np.empty((len(outlines), 2)), np.empty(outlines.points.shape, dtype=np.float32)
    for pieces, points, some in outlines.spans(_AT_ONCE):
        low, high = some.bounds()
        centers[pieces] = on_grid((low + high) / 2, pitch)
        own_center = np.repeat(centers[pieces], np.diff(some.point_offsets), axis=0)
        local[points] = on_grid((some.points - own_center).astype(np.float32), pitch)
    outlines = _without_repeats(replace(outlines, points=local))
    caps = proven(in_pitches(outlines, pitch), templates)
    return Solids(outlines, centers, (outlines.points,) * 2, (0.0, thickness), caps, caps, pitch)


def _among_outline_points(triangles: Triangles, outlines: Outlines, own_position: Ints | None) -> Triangles:
    """Refuses triangles of other shapes, and undoes the renumbering that `triangulate` does for shapely polygons."""
    expected = np.diff(outlines.point_offsets) + 2 * np.diff(outlines.piece_offsets) - 4
    if not np.array_equal(np.diff(triangles.offsets), expected):
        raise JigsawError("these triangles are of other outlines: give triangulate and extrude the same ones")
    if own_position is None:
        return triangles
    inverses = []
    for positions in np.split(own_position, outlines.point_offsets[1:-1]):
        inverses.append(np.zeros(positions.max() + 1, dtype=np.int32))
        inverses[-1][positions] = np.arange(len(positions))
    return triangles.renumbered(inverses)


def _without_repeats(outlines: Outlines) -> Outlines:
    pairs, offsets = outlines.points.view(np.int64)[:, 0], outlines.ring_offsets
    kept = np.append(pairs[:-1] != pairs[1:], True)
    kept[offsets[1:] - 1] = pairs[offsets[1:] - 1] != pairs[offsets[:-1]]
    if kept.all():
        return outlines
    return Outlines(outlines.points[kept], ragged.offsets_of(kept)[offsets], outlines.piece_offsets)
