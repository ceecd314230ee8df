"""Wavefront OBJ with its MTL and picture: mm, y up, one named object a piece."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from jigsaw.design.picture import BLANK, CARDBOARD
from jigsaw.formats import digits
from jigsaw.formats.companions import plain_stem
from jigsaw.formats.job import Job, Writer
from jigsaw.formats.mesh_writer import MeshWriter, Posed, prepare_scene
from jigsaw.geometry.ragged import Ints
from jigsaw.solid.shade import shade

_BYTES_A_POINT = 800


@dataclass(frozen=True, eq=False)
class _Batch:
    """Faces are left as numbers, since their text depends on how many vertices came before."""

    objects: list[bytes]
    vertex_count: int
    faces: list[tuple[Ints, Ints]]  # front and body, with their offsets


def prepare(job: Job, target: Path) -> Writer:
    return prepare_scene(job, _ObjWriter(job, target), job.solid_spec(for_printing=False))


def _encode(batch: Posed) -> _Batch:
    pieces, solids, poses = batch.pieces, batch.solids, batch.poses
    surfaces = shade(solids, pieces.size)
    offsets = surfaces.vertex_offsets
    x, y, z, nx, ny, nz, u, v = surfaces.attributes.T.astype(float)
    places = solids.centers
    if poses:
        places, turns = poses.of(pieces)
        sine, cosine = np.repeat([np.sin(turns), np.cos(turns)], np.diff(offsets), axis=1).round(7)
        x, z = cosine * x + sine * z, cosine * z - sine * x
        nx, nz = cosine * nx + sine * nz, cosine * nz - sine * nx
    center_x, center_z = np.repeat((places - np.array(pieces.size) / 2).T, np.diff(offsets), axis=1)
    fine = partial(digits.decimal, places=7)
    lines = {
        b"v": [fine(x + center_x), fine((y + solids.thickness / 2).round(5)), fine(z + center_z)],
        b"vt": [fine(u), fine(1 - v)],
        b"vn": [fine(axis.round(4)) for axis in (nx, ny, nz)],
    }
    blocks = [digits.render_groups(offsets, digits.literal(b"\n" + word), *values) for word, values in lines.items()]
    names = [f"\no {name}".encode() for name in pieces.mesh_names()]
    faces: list[tuple[Ints, Ints]] = [
        (part.among_all(offsets), part.offsets) for part in (surfaces.front, surfaces.body)
    ]
    return _Batch([b"".join(parts) for parts in zip(names, *blocks, strict=True)], int(offsets[-1]), faces)


class _ObjWriter(MeshWriter[Posed]):
    pieces_at_once = 64

    def __init__(self, job: Job, target: Path) -> None:
        self._file = job.files.file(target, job.piece_count * 4 * job.output.points * _BYTES_A_POINT)
        self._vertices = 0
        stem, front = plain_stem(target), (255, 255, 255) if job.design.picture else BLANK
        materials = _material("cardboard", CARDBOARD) + _material("picture", front)
        library = target.with_name(f"{stem}.mtl")
        earlier = library.read_bytes() if library.is_file() else b""
        # An earlier run's materials begin as these do, and name its picture.
        is_ours = earlier.startswith(_material("cardboard", CARDBOARD).encode())
        pictures = [
            name for name in (f"{stem}-picture.jpg", f"{stem}-picture.png") if is_ours and name.encode() in earlier
        ]
        for name in pictures:
            job.files.remove(target.with_name(name))
        if job.design.picture:
            data, kind = job.design.picture.texture()
            picture = f"{stem}-picture.{kind.replace('jpeg', 'jpg')}"
            job.files.companion(target.with_name(picture), picture in pictures).write(data)
            materials += f"map_Kd {picture}\n"
        job.files.companion(library, is_ours).write(materials.encode())
        self._file.write(f"# jigsawkit: millimeters, y up\nmtllib {stem}.mtl".encode())

    def encoder(self) -> Callable[[Posed], _Batch]:
        return _encode

    def add(self, encoded: _Batch) -> None:
        columns: list[Any] = [encoded.objects]
        for material, (corners, offsets) in zip((b"picture", b"cardboard"), encoded.faces, strict=True):
            numbers = [digits.whole(corner + (self._vertices + 1), b"\0") for corner in corners.T]
            leads = [digits.literal(lead)[0] for lead in (b" ", b"/", b"/")]
            cells = [[number[0] | lead, *number[1:]] for number in numbers for lead in leads]
            columns.append(itertools.repeat(b"\nusemtl " + material))
            columns.append(digits.render_groups(offsets, digits.literal(b"\nf"), *cells))
        self._file.writelines(itertools.chain.from_iterable(zip(*columns, strict=False)))
        self._vertices += encoded.vertex_count

    def finish(self) -> None:
        self._file.write(b"\n")


def _material(name: str, color: tuple[int, ...]) -> str:
    return f"newmtl {name}\nKd {' '.join(f'{channel / 255:.3f}' for channel in color)}\nKs 0 0 0\nillum 1\n"
