"""A named solid, as the formats for printing take it."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np

from jigsaw.arrange.placing import Moves
from jigsaw.geometry import ragged
from jigsaw.geometry.ragged import Floats, Ints
from jigsaw.solid.extrude import on_grid


@dataclass(frozen=True, eq=False)
class Part:
    """A closed mesh with z up. Until it is placed, it lies where it does on the board, with y negated."""

    name: str
    vertices: Floats
    faces: Ints
    colors: tuple[tuple[int, range], ...] = ()  # each filament, and the run of faces that is closed around it

    @staticmethod
    def in_colors(name: str, meshes: dict[int, tuple[Floats, Ints]]) -> Part:
        """From a closed mesh for each filament. They share no vertex, so each stays closed by itself."""
        vertices, faces = zip(*meshes.values(), strict=True)
        first_vertex, first_face = (ragged.offsets_of(list(map(len, arrays))).tolist() for arrays in (vertices, faces))
        renumbered = [own + first for own, first in zip(faces, first_vertex, strict=False)]
        runs = map(range, first_face, first_face[1:])
        return Part(name, np.concatenate(vertices), np.concatenate(renumbered), tuple(zip(meshes, runs, strict=True)))

    def bounds(self) -> Floats:
        """Its least and greatest (x, y), in the board's coordinates."""
        points = self.vertices[:, :2] * [1, -1]
        return np.array([points.min(axis=0), points.max(axis=0)])

    def placed(self, move: Moves, bed_depth: float, pitch: float) -> Part:
        """Moved onto a bed whose origin is its front left corner. Points on the grid of `pitch` stay on it."""
        x, y = Moves(move.headings, on_grid(move.shifts, pitch))(self.vertices[:, :2] * [1, -1]).T
        top = math.ceil(bed_depth / pitch - 1e-6) * pitch
        return replace(self, vertices=np.stack([x, top - y, self.vertices[:, 2]], axis=1))
