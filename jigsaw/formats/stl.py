"""Binary STL: mm, z up, with a gap between the pieces so that a reader cannot weld them together."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from jigsaw.errors import JigsawError
from jigsaw.formats.companions import note_other_sheets
from jigsaw.formats.job import Job, Stream, Writer
from jigsaw.geometry.ragged import Floats, Ints
from jigsaw.puzzle import Puzzle
from jigsaw.solid.build import SolidSpec
from jigsaw.solid.extrude import on_grid, pitch_for

if TYPE_CHECKING:
    from jigsaw.formats.workshop.plates import Part

_TITLE = b"jigsawkit binary STL, millimeters".ljust(80, b"\0")  # readers in C print it up to the first NUL
_FACET = np.dtype([("x", "<f4"), ("y", "<f4"), ("z", "<f4"), ("corners", "V36"), ("spare", "<u2")])
_AT_ONCE = 8192
_MOST_FACETS = 2**32 - 1


def prepare(job: Job, target: Path) -> Writer:
    output = job.output
    if output.gap == 0 and output.layout in (None, "assembled") and job.info.piece_count > 1:
        job.note("With no gap, a program that welds the STL's vertices will fuse its pieces.")
    if job.leaves_in_place and not output.relief:
        note_other_sheets(job, target, [target.name])
        return _Plate(job, target)
    from jigsaw.formats.workshop.plates import SolidFormat

    return SolidFormat("an STL file", write_parts, pitch_for, _FACET.itemsize, _MOST_FACETS).prepare(job, target)


def write_parts(file: BinaryIO, parts: Iterable[Part]) -> None:
    file.write(header(0))
    count = 0
    for part in parts:
        file.write(facets(part.vertices, part.faces).view(np.uint8).data)
        count += len(part.faces)
    file.seek(0)
    file.write(header(count))


def header(facet_count: int) -> bytes:
    return _TITLE + facet_count.to_bytes(4, "little")


def facets(vertices: Floats, faces: Ints) -> NDArray[Any]:
    """The 50-byte records of these triangles."""
    records = np.empty(len(faces), dtype=_FACET)
    points = np.ascontiguousarray(vertices, dtype=np.float32)
    for start in range(0, len(faces), _AT_ONCE):
        corners = points.take(faces[start : start + _AT_ONCE], axis=0, mode="clip").reshape(-1, 9)
        ax, ay, az, bx, by, bz = (corners[:, axis] - corners[:, axis % 3] for axis in range(3, 9))
        x, y, z = ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx
        size = np.sqrt(x * x + y * y + z * z) + np.float32(1e-30)
        some = records[start : start + _AT_ONCE]
        some["x"], some["y"], some["z"], some["spare"] = x / size, y / size, z / size, 0
        some["corners"] = corners.view("V36")[:, 0]
    return records


def _encode(spec: SolidSpec, pieces: Puzzle) -> NDArray[Any]:
    meshes = spec(pieces).meshes().placed(float(on_grid(np.array(pieces.size[1]), spec.pitch)))
    return facets(meshes.vertices, meshes.triangles.among_all(meshes.vertex_offsets))


class _Plate(Stream):
    pieces_at_once = 256

    def __init__(self, job: Job, target: Path) -> None:
        info = job.info
        self._mold = replace(job.solid_spec(for_printing=True), pitch=pitch_for(max(info.size)))
        expected = job.printed_triangles()
        if expected > _MOST_FACETS:
            most = info.piece_count * _MOST_FACETS // expected
            raise JigsawError(f"an STL file holds about {most:,} such pieces: use fewer, or write SVG or OBJ")
        if self._mold.pitch > info.cell / 2000:
            raise JigsawError("this board is too long for STL's 32-bit coordinates: write GLB or OBJ")
        self._file = job.files.file(target, expected * _FACET.itemsize)
        self._file.write(header(0))
        self._count = 0

    def encoder(self, examples: Callable[[], Puzzle]) -> Callable[[Puzzle], Any]:
        return partial(_encode, self._mold.trained(examples()))

    def add(self, encoded: NDArray[Any]) -> None:
        self._file.write(encoded.view(np.uint8).data)
        self._count += len(encoded)

    def finish(self) -> None:
        self._file.seek(0)
        self._file.write(header(self._count))
