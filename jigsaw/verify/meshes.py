"""Whether each piece of a mesh file is a proper solid: closed, consistently wound, and not inside out."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from jigsaw.geometry import ragged
from jigsaw.geometry.graphs import components
from jigsaw.geometry.polylines import distinct_points
from jigsaw.geometry.ragged import Floats, Ints
from jigsaw.verify.report import with_lists

if TYPE_CHECKING:
    from jigsaw.inputs.meshes import Mesh

# Keys that every report has, and that only cut lines can give.
_NOT_MEASURED = (
    *("corner", "edge", "interior", "border", "expected_border", "crossings", "weak_pieces", "loose_joints"),
    *("false_fits", "thinnest_wall_mm", "cut_length_mm", "double_cut_mm", "travel_mm"),
)


@dataclass(frozen=True)
class MeshReport:
    pieces: int
    solids: int  # pieces that are proper solids
    triangles: int
    size_mm: tuple[float, float]  # the two longer sides of its bounds
    thickness_mm: float
    volume_mm3: float  # of the solids
    faults: dict[str, str]  # what is wrong, by the piece's name
    notes: tuple[str, ...] = ()

    @property
    def sound(self) -> bool:
        return not self.faults

    def to_dict(self) -> dict[str, Any]:
        return with_lists(asdict(self)) | {"sound": self.sound} | dict.fromkeys(_NOT_MEASURED)


def inspect_meshes(meshes: list[Mesh], notes: Iterable[str] = ()) -> MeshReport:
    """A piece is a connected body."""
    import trimesh

    count, volume = 0, 0.0
    faults: dict[str, str] = {}
    for mesh in meshes:
        bodies = list(_bodies(mesh))
        for number, (vertices, faces) in enumerate(bodies):
            body = trimesh.Trimesh(vertices - vertices[0], faces, process=False)
            fault, held = _judged(body)
            name = mesh.name if mesh.name and len(bodies) == 1 else f"{mesh.name} body {number}".strip()
            if fault:
                faults[f"{name} ({count})" if name in faults else name] = fault
            count, volume = count + 1, volume + held
    bounds = np.array([(mesh.vertices.min(axis=0), mesh.vertices.max(axis=0)) for mesh in meshes])
    sides = [round(side, 3) for side in np.ptp(bounds.reshape(-1, 3), axis=0).tolist()]
    thickness = sides.pop(sides.index(min(sides)))
    triangles = sum(len(mesh.faces) for mesh in meshes)
    size = sides[0], sides[1]
    return MeshReport(count, count - len(faults), triangles, size, thickness, round(volume, 2), faults, tuple(notes))


def _bodies(mesh: Mesh) -> Iterator[tuple[Floats, Ints]]:
    """Vertices that were split for normals or textures are joined first, as a slicer would."""
    vertices, faces = mesh.vertices, mesh.faces
    if not mesh.indexed:
        first, renamed = distinct_points(vertices)
        vertices, faces = vertices[first], renamed[faces]
        # A triangle that has shrunk to a line has no surface.
        surface = (faces != np.roll(faces, 1, axis=1)).all(axis=1)
        faces = faces[surface] if surface.any() else faces
    body = components(len(vertices), np.concatenate([faces[:, :2], faces[:, 1:]]))[faces[:, 0]]
    order = np.argsort(body, kind="stable")
    for some in np.split(faces[order], np.flatnonzero(np.diff(body[order])) + 1):
        used = ragged.distinct(some)
        yield vertices[used], np.searchsorted(used, some)


def _judged(body: Any) -> tuple[str, float]:
    """What is wrong with a trimesh, if anything, and else its volume."""
    if not body.is_watertight:
        uses = np.bincount(body.edges_unique_inverse)
        if (uses == 1).any():
            return f"not closed: {np.count_nonzero(uses == 1):,} edges have a triangle on one side only", 0
        return f"not manifold: {np.count_nonzero(uses > 2):,} edges join over two triangles, as where pieces touch", 0
    if not body.is_winding_consistent:
        return "some triangles face inward", 0
    with np.errstate(all="ignore"):
        volume = float(body.volume)
    return ("", volume) if volume > 0 else ("inside out" if volume < 0 else "flat: it has no volume", 0)
