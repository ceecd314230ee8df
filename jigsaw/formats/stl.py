"""Binary STL: mm, z up, with a gap between the pieces so that a reader cannot weld them together."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from jigsaw.errors import JigsawError
from jigsaw.formats.job import Job, Writer
from jigsaw.formats.mesh_writer import MeshStream, MeshWriter
from jigsaw.formats.part import Part
from jigsaw.puzzle import Puzzle
from jigsaw.solid.build import SolidSpec
from jigsaw.solid.extrude import on_grid, pitch_for

_TITLE = b"jigsawkit binary STL, millimeters".ljust(80, b"\0")  # readers in C print it up to the first NUL
_FACET = np.dtype([("x", "<f4"), ("y", "<f4"), ("z", "<f4"), ("corners", "V36"), ("spare", "<u2")])
_AT_ONCE = 8192
_NO_AREA = 1e-20  # square mm
_MOST_FACETS = 2**32 - 1
_LEAST_STEPS_A_CELL = 2000  # of the grid of float32 numbers; on a coarser one, a bevel would vanish


def prepare(job: Job, target: Path) -> Writer:
    output = job.output
    # Figures may have inner lines, and only the whole board tells whether to engrave them or to say that it does not.
    may_have_lines = job.engraves or job.design.recipe.whimsy or job.design.recipe.whimsies
    is_plain = not (output.relief or output.numbers or may_have_lines or (output.colors and output.stepped))
    if job.leaves_in_place and is_plain and not (output.sheet or job.design.recipe.model):
        return _streamed(job, target)
    from jigsaw.formats.workshop.plates import PlateFormat  # it needs shapely, which is slow to import

    plates = PlateFormat("an STL file", lambda file, colors: StlWriter(file), pitch_for, _FACET.itemsize, _MOST_FACETS)
    return plates.prepare(job, target)


class StlWriter(MeshWriter[Part]):
    def __init__(self, file: BinaryIO) -> None:
        self._file, self._count = file, 0
        file.write(_TITLE + bytes(4))

    def encoder(self) -> Callable[[Part], NDArray[Any]]:
        return _facets

    def add(self, encoded: NDArray[Any]) -> None:
        self._file.write(encoded.view(np.uint8).data)
        self._count += len(encoded)

    def finish(self) -> None:
        self._file.seek(len(_TITLE))
        self._file.write(self._count.to_bytes(4, "little"))


def _facets(part: Part) -> NDArray[Any]:
    """The 50-byte records of its triangles, but for those that rounding has shrunk to a line."""
    vertices, faces = part.vertices, part.faces
    records = np.empty(len(faces), dtype=_FACET)
    points = np.ascontiguousarray(vertices, dtype=np.float32)
    collapsed: list[int] = []
    for start in range(0, len(faces), _AT_ONCE):
        corners = points.take(faces[start : start + _AT_ONCE], axis=0, mode="clip").reshape(-1, 9)
        ax, ay, az, bx, by, bz = (corners[:, axis] - corners[:, axis % 3] for axis in range(3, 9))
        x, y, z = ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx
        size = np.sqrt(x * x + y * y + z * z) + np.float32(1e-30)
        some = records[start : start + _AT_ONCE]
        some["x"], some["y"], some["z"], some["spare"] = x / size, y / size, z / size, 0
        some["corners"] = corners.view("V36")[:, 0]
        # Readers weld equal points, which closes the mesh over a triangle that has two of them.
        for flat in np.flatnonzero(size < _NO_AREA).tolist():
            if len({corner.tobytes() for corner in corners[flat].reshape(3, 3)}) < 3:
                collapsed.append(start + flat)
    return np.delete(records, collapsed) if collapsed else records


def _streamed(job: Job, target: Path) -> Writer:
    """The board where it lies, a few pieces at a time."""
    design, expected = job.design, job.printed_triangles()
    spec = replace(job.solid_spec(for_printing=True), pitch=pitch_for(max(design.size)))
    if expected > _MOST_FACETS:
        most = job.piece_count * _MOST_FACETS // expected
        raise JigsawError(f"an STL file holds about {most:,} such pieces: use fewer, or write SVG or OBJ")
    if spec.pitch > design.cell / _LEAST_STEPS_A_CELL:
        raise JigsawError("this board is too long for STL's 32-bit coordinates: write GLB or OBJ")
    return MeshStream(StlWriter(job.files.file(target, expected * _FACET.itemsize)), spec, _as_one_part)


def _as_one_part(spec: SolidSpec, pieces: Puzzle) -> Part:
    """STL has no names, so many pieces can be encoded at once."""
    meshes = spec(pieces).meshes().placed(float(on_grid(np.array(pieces.size[1]), spec.pitch)))
    return Part("", meshes.vertices, meshes.triangles.among_all(meshes.vertex_offsets))
