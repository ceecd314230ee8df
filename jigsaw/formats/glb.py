"""Binary glTF: meters, y up, one named node a piece with its pivot at its center, and the picture embedded once."""

import json
import struct
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from jigsaw.errors import JigsawError
from jigsaw.formats.job import Job, Stream
from jigsaw.formats.texture import BLANK, CARDBOARD
from jigsaw.geometry import ragged
from jigsaw.geometry.ragged import Floats, Ints
from jigsaw.puzzle import Puzzle
from jigsaw.solid.build import Mold
from jigsaw.solid.shade import shade
from jigsaw.verify.classify import KINDS, classify

LARGEST_FILE = 2**32 - 1
_METERS = 0.001
_TEXT_A_PIECE = 1060
"""Room for each piece's JSON. The JSON must come first, so room is left for it and filled at the end."""


@dataclass(frozen=True, eq=False)
class _Batch:
    data: Any  # each piece's vertices, then its front and its body as indices
    vertex_counts: Ints
    index_counts: Ints  # (P, 2)
    index_bytes: Ints
    bounds: list[str]
    nodes: list[str]  # all but the mesh number
    offsets: Ints  # into data


def prepare(job: Job, target: Path) -> Stream:
    return _Parts(job, target)


def _encode(mold: Mold, pieces: Puzzle) -> _Batch:
    solids = mold(pieces)
    surfaces = shade(solids, pieces.size, _METERS)
    vertex_counts = np.diff(surfaces.vertex_offsets)
    indices, offsets = ragged.interleave(
        [(surfaces.front, surfaces.front_offsets), (surfaces.body, surfaces.body_offsets)]
    )
    # A closed mesh has an even number of faces, so 16-bit indices end on a 4-byte boundary.
    index_bytes = np.where(vertex_counts < 0xFFFF, 2, 4)
    halves = indices.astype("<u2").ravel()
    if index_bytes.max() == 4:
        wide = np.repeat(index_bytes == 4, 3 * np.diff(offsets))
        halves = indices.astype("<u4").view("<u2").reshape(-1, 2)[np.stack([np.ones_like(wide), wide], axis=1)]
    words = ragged.offsets_of(3 * np.diff(offsets) * index_bytes // 4)
    data = ragged.interleave(
        [(surfaces.attributes.view("<u4").ravel(), 8 * surfaces.vertex_offsets), (halves.view("<u4"), words)]
    )
    low, high = (np.float32(_METERS) * bound for bound in solids.outlines.bounds())
    half = repr(float(np.float32(mold.thickness / 2 * _METERS)))
    bounds = [
        f'"min":[{x0!r},-{half},{z0!r}],"max":[{x1!r},{half},{z1!r}]'
        for x0, z0, x1, z1 in np.hstack([low, high]).tolist()
    ]
    counts = 3 * np.stack([np.diff(surfaces.front_offsets), np.diff(surfaces.body_offsets)], axis=1)
    nodes = _nodes(pieces, solids.centers, mold.thickness)
    return _Batch(data[0], vertex_counts, counts, index_bytes, bounds, nodes, 4 * data[1])


def _nodes(pieces: Puzzle, centers: Floats, thickness: float) -> list[str]:
    flat, offsets = (array.tolist() for array in pieces.neighbors())
    neighbors = list(map(str, flat))
    y = f"{thickness / 2 * _METERS:.7g}"
    places = [f"[{x:.8f},{y},{z:.8f}]" for x, z in ((centers - np.array(pieces.size) / 2) * _METERS).tolist()]
    columns = (
        pieces.names(),
        places,
        pieces.piece_id.tolist(),
        classify(pieces).tolist(),
        offsets,
        offsets[1:],
    )
    return [
        f'"name":"{name}","translation":{place},"extras":{{"id":{number},"kind":"{KINDS[kind]}",'
        f'"neighbors":[{",".join(neighbors[start:stop])}],"solved":{place}}}'
        for name, place, number, kind, start, stop in zip(*columns, strict=False)
    ]


class _Parts(Stream):
    """One file, or numbered files of `part_size` pieces."""

    pieces_at_once = 256

    def __init__(self, job: Job, target: Path) -> None:
        self._job, self._target, self._mold = job, target, job.mold(for_printing=False)
        count = job.subject.piece_count
        self._part_size = job.output.part_size or LARGEST_FILE
        each = _TEXT_A_PIECE + (4 * self._mold.points + 4) * (120 + 44 * self._mold.bevel_segments)
        each = each * 3 // 2 if job.subject.options.get("cut", "ribbon") != "ribbon" else each
        if min(count, self._part_size) * each > LARGEST_FILE:
            most = int(float(f"{0.7 * LARGEST_FILE / each:.0e}"))
            raise JigsawError(
                f"a GLB file holds 4 GiB, and this would be about {count * each / 2**30:.1f}: "
                f"add --part-size {most} to write numbered parts",
                "part_size",
            )
        self._started = 0
        self._part = self._open(count * each)

    def _open(self, expected_bytes: int = 0) -> "_File":
        self._started += 1
        target = self._target
        if self._job.output.part_size:
            target = target.with_stem(f"{target.stem}-{self._started:03}")
        return _File(self._job, target, min(self._job.subject.piece_count, self._part_size), expected_bytes)

    def encoder(self, examples: Callable[[], Puzzle]) -> Callable[[Puzzle], Any]:
        return partial(_encode, self._mold.trained(examples()))

    def add(self, encoded: _Batch) -> None:
        start = 0
        while start < len(encoded.nodes):
            if self._part.count == self._part_size:
                self._part.finish()
                self._part = self._open()
            stop = min(len(encoded.nodes), start + self._part_size - self._part.count)
            self._part.add(encoded, slice(start, stop))
            start = stop

    def finish(self) -> None:
        self._part.finish()


class _File:
    def __init__(self, job: Job, target: Path, expected_count: int, expected_bytes: int) -> None:
        self._subject = job.subject
        self._file = job.files.file(target, expected_bytes)
        self._room = 2000 + _TEXT_A_PIECE * expected_count
        self._file.seek(28 + self._room)
        self.count = self._size = 0
        self._lists: dict[str, list[str]] = {name: [] for name in ("nodes", "meshes", "accessors", "bufferViews")}

    def add(self, batch: _Batch, rows: slice) -> None:
        offsets = batch.offsets[rows.start : rows.stop + 1]
        self._file.write(batch.data[offsets[0] // 4 : offsets[-1] // 4].data)
        numbers = range(self.count, self.count + len(offsets) - 1)
        places = (offsets[:-1] - offsets[0] + self._size).tolist()
        vertices, widths = batch.vertex_counts[rows].tolist(), batch.index_bytes[rows].tolist()
        fronts, bodies = batch.index_counts[rows].T.tolist()
        text = {
            "nodes": [f'{{"mesh":{n},{node}}}' for n, node in zip(numbers, batch.nodes[rows], strict=True)],
            "meshes": [
                f'{{"primitives":[{{"attributes":{{"POSITION":{a},"NORMAL":{a + 1}{uv}}},"indices":{a + 3},'
                f'"material":0}},{{"attributes":{{"POSITION":{a},"NORMAL":{a + 1}}},"indices":{a + 4},"material":1}}]}}'
                for a in range(5 * numbers.start, 5 * numbers.stop, 5)
                for uv in [f',"TEXCOORD_0":{a + 2}']
            ],
            "accessors": [
                f'{{"bufferView":{2 * n},"componentType":5126,"count":{count},"type":"VEC3",{bounds}}},'
                f'{{"bufferView":{2 * n},"byteOffset":12,"componentType":5126,"count":{count},"type":"VEC3"}},'
                f'{{"bufferView":{2 * n},"byteOffset":24,"componentType":5126,"count":{count},"type":"VEC2"}},'
                f'{{"bufferView":{2 * n + 1},"componentType":{5121 + width},"count":{front},"type":"SCALAR"}},'
                f'{{"bufferView":{2 * n + 1},"byteOffset":{front * width},"componentType":{5121 + width},'
                f'"count":{body},"type":"SCALAR"}}'
                for n, count, bounds, width, front, body in zip(
                    numbers, vertices, batch.bounds[rows], widths, fronts, bodies, strict=True
                )
            ],
            "bufferViews": [
                f'{{"buffer":0,"byteOffset":{at},"byteLength":{32 * count},"byteStride":32,"target":34962}},'
                f'{{"buffer":0,"byteOffset":{at + 32 * count},"byteLength":{(front + body) * width},"target":34963}}'
                for at, count, width, front, body in zip(places, vertices, widths, fronts, bodies, strict=True)
            ],
        }
        for name, items in text.items():
            self._lists[name].append(",".join(items))
        self.count, self._size = numbers.stop, self._size + int(offsets[-1] - offsets[0])

    def finish(self) -> None:
        head = self._head()
        parts = [json.dumps(head, separators=(",", ":"))[:-1]]
        for name, items in self._lists.items():
            parts += [f',"{name}":[', *(piece for item in items for piece in (item, ","))]
            parts[-1] = "]"
        parts.append("}")
        needed = sum(map(len, parts))
        if needed > self._room:
            self._make_room(needed + -needed % 4)
        total = 28 + self._room + self._size
        if total > LARGEST_FILE:
            raise JigsawError(f"the GLB passed 4 GiB: add --part-size {self.count // 3}", "part_size")
        self._file.seek(0)
        self._file.write(struct.pack("<4sIII4s", b"glTF", 2, total, self._room, b"JSON"))
        self._file.writelines(part.encode() for part in parts)
        self._file.write(b" " * (self._room - needed) + struct.pack("<I4s", self._size, b"BIN\0"))
        self._file.close()
        self._lists.clear()

    def _head(self) -> dict[str, Any]:
        """Everything but the per-piece lists. Appends the picture to the data."""
        front, body = _material("picture", BLANK, 0.55), _material("cardboard", CARDBOARD, 0.95)
        head: dict[str, Any] = {
            "asset": {"version": "2.0", "generator": "jigsawkit"},
            "scene": 0,
            "scenes": [
                {
                    "name": "puzzle",
                    "nodes": list(range(self.count)),
                    "extras": {"size_mm": self._subject.size},
                }
            ],
            "materials": [front, body],
        }
        if self._subject.picture:
            data, kind = self._subject.picture.texture()
            front["pbrMetallicRoughness"] |= {
                "baseColorFactor": [1, 1, 1, 1],
                "baseColorTexture": {"index": 0},
            }
            head["textures"] = [{"source": 0, "sampler": 0}]
            head["samplers"] = [{"magFilter": 9729, "minFilter": 9987, "wrapS": 33071, "wrapT": 33071}]
            head["images"] = [{"bufferView": 2 * self.count, "mimeType": f"image/{kind}"}]
            self._lists["bufferViews"].append(f'{{"buffer":0,"byteOffset":{self._size},"byteLength":{len(data)}}}')
            self._size += self._file.write(data + bytes(-len(data) % 4))
        return head | {"buffers": [{"byteLength": self._size}]}

    def _make_room(self, room: int) -> None:
        """Carving can add pieces after the room was set aside, and then the data has to move up."""
        block = 1 << 24
        for start in reversed(range(0, self._size, block)):
            self._file.seek(28 + self._room + start)
            data = self._file.read(min(block, self._size - start))
            self._file.seek(28 + room + start)
            self._file.write(data)
        self._room = room


def _material(name: str, color: tuple[int, int, int], roughness: float) -> dict[str, Any]:
    linear = [round(((channel / 255 + 0.055) / 1.055) ** 2.4, 4) for channel in color]
    factors = {"baseColorFactor": [*linear, 1], "metallicFactor": 0, "roughnessFactor": roughness}
    return {"name": name, "pbrMetallicRoughness": factors}
