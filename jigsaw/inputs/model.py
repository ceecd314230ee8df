"""A user's 3D model, standing on the table, and what it covers from above."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import shapely

from jigsaw.errors import JigsawError
from jigsaw.geometry.ragged import Floats, Ints
from jigsaw.inputs.areas import parts_of
from jigsaw.inputs.files import display_name, read_bytes
from jigsaw.inputs.meshes import Mesh, read_meshes
from jigsaw.inputs.sniff import mesh_kind

if TYPE_CHECKING:
    from manifold3d import Manifold

MOST_TRIANGLES = 2_000_000

_MOST_BYTES = 400_000_000
_AT_ONCE = 100_000  # triangles
_OFF_THE_GRID = np.sqrt([10, 7]) * 1e-6  # mm, so that no sounding runs down an edge between two triangles


@dataclass(frozen=True, eq=False)
class Model:
    """A closed mesh in mm with z up, whose bounds begin at the origin."""

    name: str
    vertices: Floats = field(repr=False)  # each exact as a float32, which is how they are saved
    faces: Ints = field(repr=False)

    @cached_property
    def size(self) -> Floats:
        return np.asarray(self.vertices.max(axis=0))

    @cached_property
    def solid(self) -> Manifold:
        return _solid(self.vertices, self.faces)

    def footprint(self) -> shapely.MultiPolygon:
        """Return what it covers of the table, with y down from its back."""
        rings = [shapely.LinearRing(ring * [1, -1] + [0, self.size[1]]) for ring in self.solid.project().to_polygons()]
        return shapely.MultiPolygon(list(parts_of(shapely.build_area(shapely.node(shapely.MultiLineString(rings))), 2)))

    def thickness_at(self, places: Floats) -> Floats:
        """Return how much material stands over each place, which is given as in `footprint`."""
        places = places * [1, -1] + [0, self.size[1]] + _OFF_THE_GRID
        tree, total = shapely.STRtree(shapely.points(places)), np.zeros(len(places))
        for start in range(0, len(self.faces), _AT_ONCE):
            corners = self.vertices[self.faces[start : start + _AT_ONCE]]
            normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
            corners, normals = corners[normals[:, 2] != 0], normals[normals[:, 2] != 0]
            triangle, place = tree.query(shapely.polygons(corners[:, :, :2]), "contains")
            first, normal = corners[triangle, 0], normals[triangle]
            heights = first[:, 2] - ((places[place] - first[:, :2]) * normal[:, :2]).sum(axis=1) / normal[:, 2]
            # Going up, material begins at each face that looks down, and ends at each that looks up.
            total += np.bincount(place, np.sign(normal[:, 2]) * heights, len(places))
        return total


def read_model(path: str) -> Model:
    """Read STL, 3MF, OBJ or GLB, and join its bodies. Raises JigsawError, with the place, if one is not closed."""
    from manifold3d import Manifold, OpType

    name = display_name(path, "the model")
    data = read_bytes(path, name, _MOST_BYTES)
    if not (kind := mesh_kind(data, path)):
        raise JigsawError(f"{name} is no model: give an STL, 3MF, OBJ or GLB file")
    meshes = read_meshes(data, kind, name)
    if (count := sum(len(mesh.faces) for mesh in meshes)) > MOST_TRIANGLES:
        raise JigsawError(f"{name} has {count:,} triangles, and the limit is {MOST_TRIANGLES:,}: simplify it")
    if kind == "obj":  # its objects and groups may be parts of one surface
        firsts = np.cumsum([0, *(len(mesh.vertices) for mesh in meshes)])
        faces = np.concatenate([mesh.faces + first for mesh, first in zip(meshes, firsts, strict=False)])
        meshes = [Mesh.welded("", np.concatenate([mesh.vertices for mesh in meshes]), faces)]
    whole = Manifold.batch_boolean([body for mesh in meshes for body in _bodies(mesh, name)], OpType.Add)
    if whole.is_empty():
        raise JigsawError(f"{name} encloses nothing")
    joined = whole.to_mesh64()
    vertices = np.array(joined.vert_properties)
    _, depth, height = np.ptp(vertices, axis=0)
    if kind == "glb" or (kind == "obj" and depth < height):  # y is up; an OBJ does not say, so it lies flat
        vertices = vertices[:, [0, 2, 1]] * [1, -1, 1]
    vertices = (vertices - vertices.min(axis=0)).astype(np.float32).astype(float)
    return Model(Path(path).name, vertices, np.array(joined.tri_verts, dtype=np.int64))


def _bodies(mesh: Mesh, name: str) -> list[Manifold]:
    faces = mesh.faces[(mesh.faces != np.roll(mesh.faces, 1, axis=1)).all(axis=1)].astype(np.int64)
    starts, stops = faces.ravel(), np.roll(faces, -1, axis=1).ravel()
    keys = np.minimum(starts, stops) * len(mesh.vertices) + np.maximum(starts, stops)
    _, first, edge, uses = np.unique(keys, return_index=True, return_inverse=True, return_counts=True)
    if len(unpaired := np.flatnonzero(np.bincount(edge, np.sign(stops - starts)))):
        at = first[unpaired[0]]
        x, y, z = (mesh.vertices[starts[at]] + mesh.vertices[stops[at]]) / 2
        fault = "is open" if uses[unpaired[0]] % 2 else "has a triangle that faces inward"
        raise JigsawError(
            f"{name} {fault} at x={x:.4g}, y={y:.4g}, z={z:.4g} mm: repair it in a slicer or a mesh editor"
        )
    solid = _solid(mesh.vertices, faces)
    if solid.volume() < 0:
        solid = _solid(mesh.vertices, faces[:, ::-1])
    shells = solid.decompose()
    has_cavities = any(shell.volume() < 0 for shell in shells)
    return [solid] if has_cavities else list(shells)


def _solid(vertices: Floats, faces: Ints) -> Manifold:
    from manifold3d import Manifold, Mesh64

    return Manifold(
        Mesh64(np.array(vertices, dtype=np.float64, order="C"), np.array(faces, dtype=np.uint64, order="C"))
    )
