"""Whether each piece of a mesh file is a proper solid: closed, consistently wound, and not inside out."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import shapely

from jigsaw.errors import JigsawError
from jigsaw.geometry import ragged
from jigsaw.geometry.graphs import components
from jigsaw.geometry.ragged import Bools, Floats, Ints
from jigsaw.geometry.vectors import cross
from jigsaw.inputs.meshes.mesh import MOST_BODIES, Mesh
from jigsaw.verify.report import with_lists

_THICKEST_LAYER = 1.5  # mm. A thicker body is a piece of its own, as in a tray, unless others are twice as thick
_TOUCHING = 0.02  # mm; less than any printed layer
_SAME_POINT = 0.001  # mm
_OFF_CENTER = np.array([0.3719, 0.3373, 0.2908])  # a place in a triangle that no edge of a regular mesh passes
_AT_ONCE = 100_000  # triangles
# The work of probing for layers, in triangles tested. It grows with the square of the bodies that lie in one place.
_COST_OF_A_NEIGHBOR, _PROBES_A_TRIANGLE, _FREE_PROBES = 200, 300, 50_000_000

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


@dataclass(frozen=True, eq=False)
class _Body:
    """A connected surface."""

    mesh: Mesh  # that it is part of
    name: str
    vertices: Floats
    faces: Ints
    fault: str | None  # why it encloses nothing
    volume: float  # negative if its triangles face inward; 0 if it has a fault


@dataclass(frozen=True, eq=False)
class Footprint:
    """Where a body lies."""

    _body: _Body
    _upward: int  # the axis of the thickness
    fault_name: str | None  # its key in `MeshReport.faults`, if it is at fault

    def outline(self) -> Floats:
        """Return the segments, (n, 2, 2) in mm with y down, that bound its upright walls as seen from above."""
        corners = np.delete(self._body.vertices, self._upward, axis=1)[self._body.faces]
        corners = corners * [1, 1 if self._upward == 1 else -1]  # with y up, z already runs down the picture
        is_doubled = (np.abs(corners - np.roll(corners, 1, axis=1)) < _SAME_POINT).all(axis=2)
        walls, corner = np.nonzero(is_doubled)
        if not len(walls):
            return np.asarray(corners[:, :2])
        return np.stack([corners[walls, corner], corners[walls, (corner + 1) % 3]], axis=1)


def inspect_meshes(meshes: list[Mesh], notes: Iterable[str] = ()) -> tuple[MeshReport, list[Footprint]]:
    """Judge each piece: a connected body, with the pockets in it and the thin parts, such as colors, that lie on it."""
    bodies: list[_Body] = []
    for mesh in meshes:
        bodies += _judged_bodies(mesh, MOST_BODIES - len(bodies))
    piece, is_pocket = _group_bodies(bodies)
    faults: dict[str, str] = {}
    faulty: set[int] = set()
    names = {}
    for number, body in enumerate(bodies):
        fault = "inside out" if body.volume < 0 and not is_pocket[number] else body.fault
        if fault and piece[number] not in faulty:
            faulty.add(piece[number])
            names[number] = f"{body.name} ({number})" if body.name in faults else body.name
            faults[names[number]] = fault
    count = len(set(piece))
    volume = sum(body.volume for body, owner in zip(bodies, piece, strict=True) if owner not in faulty)
    bounds = np.array([(mesh.vertices.min(axis=0), mesh.vertices.max(axis=0)) for mesh in meshes])
    sides = [round(side, 3) for side in np.ptp(bounds.reshape(-1, 3), axis=0).tolist()]
    upward = sides.index(min(sides))
    thickness = sides.pop(upward)
    triangles = sum(len(mesh.faces) for mesh in meshes)
    size = sides[0], sides[1]
    report = MeshReport(count, count - len(faults), triangles, size, thickness, round(volume, 2), faults, tuple(notes))
    return report, [Footprint(body, upward, names.get(number)) for number, body in enumerate(bodies)]


def _judged_bodies(mesh: Mesh, most: int) -> Iterator[_Body]:
    """Yield each connected surface. Raises JigsawError if there are over `most`."""
    faces = mesh.faces
    if mesh.is_welded and (has_surface := (faces != np.roll(faces, 1, axis=1)).all(axis=1)).any():
        faces = faces[has_surface]
    body = components(len(mesh.vertices), np.concatenate([faces[:, :2], faces[:, 1:]]))[faces[:, 0]]
    order = np.argsort(body, kind="stable")
    starts = np.flatnonzero(np.diff(body[order])) + 1
    if len(starts) >= most:
        raise JigsawError(f"the mesh has more than the limit of {MOST_BODIES:,} separate bodies")
    for number, chosen in enumerate(np.split(order, starts)):
        used = ragged.distinct(faces[chosen])
        vertices, own = mesh.vertices[used], np.searchsorted(used, faces[chosen]).astype(np.int32)
        name = mesh.name if mesh.name and not len(starts) else f"{mesh.name} body {number}".strip()
        fault = _fault_of_edges(own)
        volume = 0.0 if fault else _volume(vertices, own)
        yield _Body(mesh, name, vertices, own, fault or (None if volume else "flat: it has no volume"), volume)


def _fault_of_edges(faces: Ints) -> str | None:
    """Return why a surface encloses nothing; None if each edge is run along once in each direction."""
    tails, heads = faces.ravel(), faces[:, [1, 2, 0]].ravel()
    # The two ends, and then the direction in the lowest bit.
    edges = np.minimum(tails, heads).astype(np.int64) << 32
    edges |= np.maximum(tails, heads) << 1 | (tails < heads)
    edges.sort()
    if np.array_equal(edges[::2] ^ 1, edges[1::2]):
        return None
    edges >>= 1
    uses = np.diff(np.flatnonzero(np.concatenate([[True], edges[1:] != edges[:-1], [True]])))
    if (uses == 1).any():
        return f"not closed: {np.count_nonzero(uses == 1):,} edges have a triangle on one side only"
    if (uses > 2).any():
        return f"not manifold: {np.count_nonzero(uses > 2):,} edges join over two triangles, as where pieces touch"
    return "some triangles face inward"


def _volume(vertices: Floats, faces: Ints) -> float:
    """Of a closed surface; negative if it faces inward."""
    batches = (vertices[faces[at : at + _AT_ONCE]] - vertices[0] for at in range(0, len(faces), _AT_ONCE))
    return sum(float(np.linalg.det(corners).sum()) for corners in batches) / 6


def _group_bodies(bodies: list[_Body]) -> tuple[list[int], Bools]:
    """Return a number for the piece that each body belongs to, and whether the body is a pocket inside another.

    Pieces that lie side by side never join, since bodies are only probed through the thickness of the whole.
    """
    low = np.array([body.vertices.min(axis=0) for body in bodies])
    high = np.array([body.vertices.max(axis=0) for body in bodies])
    axes = np.argsort(np.median(low - high, axis=0), kind="stable")  # the thickness comes last
    low, high = low[:, axes], high[:, axes]
    thickness = (high - low)[:, 2]
    is_thin = thickness <= max(_THICKEST_LAYER, thickness.max() / 2)
    is_pocket, links = np.zeros(len(bodies), dtype=bool), []
    if np.ptp(low[:, 2]) + np.ptp(high[:, 2]) < _TOUCHING:  # all are in one layer
        return list(range(len(bodies))), is_pocket
    footprints = shapely.STRtree(shapely.box(*low[:, :2].T, *high[:, :2].T))
    work_left = _FREE_PROBES + _PROBES_A_TRIANGLE * sum(len(body.faces) for body in bodies)
    for number, body in enumerate(bodies):
        if body.volume >= 0 and not is_thin[number]:
            continue
        for probe in _points_over_and_under(body.vertices[:, axes][body.faces]):
            for other in footprints.query(shapely.Point(probe[:2])).tolist():
                host, work_left = bodies[other], work_left - _COST_OF_A_NEIGHBOR
                if work_left < 0:
                    raise JigsawError("the mesh holds no puzzle: its bodies lie all over each other")
                if other == number or host.volume <= 0 or not low[other, 2] < probe[2] < high[other, 2]:
                    continue
                work_left -= len(host.faces) + 10 * _COST_OF_A_NEIGHBOR
                if _encloses(host.vertices[:, axes][host.faces], probe):
                    links.append((number, other))
                    is_within = (low[number] > low[other]).all() and (high[number] < high[other]).all()
                    is_pocket[number] |= is_within and body.volume < 0
    # A probe can fall in an engraved line. A thin body within the bounds of a thick one of its mesh is its inlay.
    linked = {number for link in links for number in link}
    for number in set(np.flatnonzero(is_thin).tolist()) - linked:
        near = np.sort(footprints.query(footprints.geometries[number]))
        is_around = (low[near] <= low[number] + _TOUCHING) & (high[near] >= high[number] - _TOUCHING)
        around = near[~is_thin[near] & is_around.all(axis=1)]
        hosts = [other for other in around.tolist() if bodies[other].mesh is bodies[number].mesh]
        links += [(number, host) for host in hosts[:1]]
    return components(len(bodies), np.array(links, dtype=np.int64).reshape(-1, 2)).tolist(), is_pocket


def _points_over_and_under(triangles: Floats) -> list[Floats]:
    """Return a point just beyond the largest triangle of the body's upper half, and one for its lower half."""
    areas = np.abs(cross(triangles[:, 1, :2] - triangles[:, 0, :2], triangles[:, 2, :2] - triangles[:, 0, :2]))
    points = _OFF_CENTER @ triangles
    above_middle = points[:, 2] - (triangles[..., 2].min() + triangles[..., 2].max()) / 2
    return [points[(areas * (way * above_middle >= 0)).argmax()] + (0, 0, way * _TOUCHING) for way in (1, -1)]


def _encloses(triangles: Floats, point: Floats) -> bool:
    """Whether a closed surface has an odd number of triangles straight above the point."""
    corners = triangles - point
    weights = cross(np.roll(corners[..., :2], -1, axis=1), np.roll(corners[..., :2], -2, axis=1))
    in_line = (weights > 0).all(axis=1) | (weights < 0).all(axis=1)
    heights = (np.abs(weights) * corners[..., 2]).sum(axis=1)
    return bool(np.count_nonzero(in_line & (heights > 0)) % 2)
