"""A mesh as every reader gives it, and the limits that they share."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from jigsaw.errors import JigsawError
from jigsaw.geometry.polylines import distinct_points
from jigsaw.geometry.ragged import Floats, Ints

# With all copies counted.
MOST_TRIANGLES = 10_000_000
MOST_VERTICES = 3 * MOST_TRIANGLES
MOST_BODIES = 200_000

_FARTHEST_MM = 1e12
_BLOCK = 1 << 22  # characters


@dataclass(frozen=True, eq=False)
class Mesh:
    """Triangles that are joined where they share a vertex. Making one of a damaged file raises JigsawError."""

    name: str  # empty if the format has none
    vertices: Floats  # in place, mm
    faces: Ints
    is_welded: bool = False  # then a triangle may have shrunk to a line, which is no fault

    def __post_init__(self) -> None:
        if len(self.faces):
            _require_whole(self.vertices, self.faces)

    @staticmethod
    def welded(name: str, vertices: Floats, faces: Ints) -> Mesh:
        """With vertices in the same place made one, as a slicer joins those that normals or textures have split."""
        if len(faces):
            _require_whole(vertices, faces)
            first, renamed = distinct_points(vertices)
            vertices, faces = vertices[first], renamed.astype(faces.dtype)[faces]
        return Mesh(name, vertices.astype(float), faces, is_welded=True)


def _require_whole(vertices: Floats, faces: Ints) -> None:
    is_indexed = faces.min() >= 0 and faces.max() < len(vertices)
    if not (is_indexed and vertices.min() > -_FARTHEST_MM and vertices.max() < _FARTHEST_MM):
        raise JigsawError("is damaged: a vertex is missing, or is no number")


def require_within_limits(triangles: int = 0, vertices: int = 0, bodies: int = 0) -> None:
    for count, limit, noun in (
        (triangles, MOST_TRIANGLES, "triangles"),
        (vertices, MOST_VERTICES, "vertices"),
        (bodies, MOST_BODIES, "objects"),
    ):
        if count > limit:
            raise JigsawError(f"has more than the limit of {limit:,} {noun}, counting copies")


def moved(vertices: Floats, faces: Ints, matrix: Floats) -> tuple[Floats, Ints]:
    """Apply a 4x4 matrix on columns. Triangles that it mirrors are turned, so that they still face outward."""
    return vertices @ matrix[:3, :3].T + matrix[:3, 3], faces[:, :: 1 if np.linalg.det(matrix[:3, :3]) > 0 else -1]


def blocks_of_lines(text: str) -> Iterator[str]:
    """Yield the text some megabytes at a time, in whole lines, since its words take twenty times its memory."""
    start = 0
    while start < len(text):
        stop = text.find("\n", start + _BLOCK) + 1 or len(text)
        yield text[start:stop]
        start = stop
