"""One binary glTF file, filled a batch of pieces at a time."""

from __future__ import annotations

import json
import shutil
import struct
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import Any, NamedTuple

from jigsaw.errors import JigsawError
from jigsaw.formats.job import Job
from jigsaw.formats.texture import BLANK, CARDBOARD
from jigsaw.geometry.ragged import Floats, Ints

LARGEST_FILE = 2**32 - 1
_HEADERS = 28  # the file's, and those of its two chunks
_BLOCK = 1 << 21
_LISTS = ("nodes", "meshes", "accessors", "bufferViews")
_VERTEX = 32  # bytes
_MOST_REMEMBERED = 1 << 24
"""Bytes of indices that later pieces may share. Common patterns all turn up long before it is reached."""


class Indices(NamedTuple):
    data: bytes  # the front, then the body
    width: int
    front: int  # count

    @staticmethod
    def of(front: Ints, body: Ints, vertex_count: int) -> Indices:
        """A closed mesh has an even number of faces, so 16-bit indices end on a 4-byte boundary."""
        width = 2 if vertex_count < 0xFFFF else 4
        return Indices(b"".join(part.astype(f"<u{width}").tobytes() for part in (front, body)), width, front.size)


@dataclass(frozen=True, eq=False)
class Batch:
    vertices: Floats  # (N, 8)
    offsets: list[int]
    indices: list[Indices]
    bounds: list[str]
    nodes: list[str]  # all but the mesh number


class GlbFile:
    def __init__(self, job: Job, target: Path, expected_count: int, expected_bytes: int) -> None:
        self._info = job.info
        self._file = job.files.file(target, expected_bytes)
        self._room = _room_for(expected_count)
        self._file.seek(_HEADERS + self._room)
        self.count = self._size = self._index_views = self._remembered = 0
        self._shared: dict[Indices, int] = {}  # the accessor of the front, which the body's follows
        # A full file has some 170 MB of JSON, which waits on the same disk rather than in memory.
        folder = str(Path(self._file.name).parent)
        self._lists = {name: SpooledTemporaryFile(_BLOCK, dir=folder) for name in _LISTS}  # noqa: SIM115

    def add(self, batch: Batch, rows: slice) -> None:
        """Each piece's vertices come after its indices, unless an earlier piece had the same ones."""
        nodes, meshes, accessors, views = text = [list[str]() for _ in _LISTS]
        offsets, unwritten = batch.offsets[rows.start : rows.stop + 1], batch.offsets[rows.start]
        pieces = zip(pairwise(offsets), batch.indices[rows], batch.bounds[rows], batch.nodes[rows], strict=True)
        for number, ((start, stop), indices, bounds, node) in enumerate(pieces, self.count):
            front = self._shared.get(indices)
            if front is None:
                self._file.writelines([batch.vertices[unwritten:start].data, indices.data])
                front, unwritten = self._list_indices(indices, number, accessors, views), start
            view, position = number + self._index_views, 3 * number + 2 * self._index_views
            floats = f'{{"bufferView":{view},"componentType":5126,"count":{stop - start}'
            shared, length = f'"POSITION":{position},"NORMAL":{position + 1}', _VERTEX * (stop - start)
            nodes.append(f'{{"mesh":{number},{node}}}')
            meshes.append(
                f'{{"primitives":[{{"attributes":{{{shared},"TEXCOORD_0":{position + 2}}},"indices":{front},'
                f'"material":0}},{{"attributes":{{{shared}}},"indices":{front + 1},"material":1}}]}}'
            )
            accessors.append(
                f'{floats},"type":"VEC3",{bounds}}},{floats},"byteOffset":12,"type":"VEC3"}},'
                f'{floats},"byteOffset":24,"type":"VEC2"}}'
            )
            views.append(
                f'{{"buffer":0,"byteOffset":{self._size},"byteLength":{length},"byteStride":32,"target":34962}}'
            )
            self._size += length
        self._file.write(batch.vertices[unwritten : offsets[-1]].data)
        for name, items in zip(_LISTS, text, strict=True):
            self._append(name, items)
        self.count += len(nodes)

    def _list_indices(self, indices: Indices, piece: int, accessors: list[str], views: list[str]) -> int:
        data, width, front = indices
        first = 3 * piece + 2 * self._index_views
        head = f'{{"bufferView":{piece + self._index_views},"componentType":{5121 + width},"type":"SCALAR","count":'
        accessors.append(f'{head}{front}}},{head}{len(data) // width - front},"byteOffset":{front * width}}}')
        views.append(f'{{"buffer":0,"byteOffset":{self._size},"byteLength":{len(data)},"target":34963}}')
        self._size, self._index_views = self._size + len(data), self._index_views + 1
        if self._remembered < _MOST_REMEMBERED:
            self._shared[indices], self._remembered = first, self._remembered + len(data)
        return first

    def finish(self) -> None:
        head = json.dumps(self._head(), separators=(",", ":")).encode()[:-1]
        needed = len(head) + sum(len(f',"{name}":[]') + items.tell() for name, items in self._lists.items()) + 1
        room = max(_room_for(self.count), needed + -needed % 4)
        total = _HEADERS + room + self._size
        if total > LARGEST_FILE:
            raise JigsawError(f"the GLB passed 4 GiB: add --part-size {self.count * 2**31 // total}", "part_size")
        self._move_data(room)
        with self._file as file:
            file.seek(0)
            file.write(struct.pack("<4sIII4s", b"glTF", 2, total, room, b"JSON") + head)
            for name, items in self._lists.items():
                with items:
                    items.seek(0)
                    file.write(f',"{name}":['.encode())
                    shutil.copyfileobj(items, file)
                    file.write(b"]")
            file.write(b"}".ljust(1 + room - needed) + struct.pack("<I4s", self._size, b"BIN\0"))

    def _append(self, name: str, items: list[str]) -> None:
        self._lists[name].write(("," * bool(self.count) + ",".join(items)).encode())

    def _head(self) -> dict[str, Any]:
        """Everything but the per-piece lists. Appends the picture to the data."""
        front, body = _material("picture", BLANK, 0.55), _material("cardboard", CARDBOARD, 0.95)
        head: dict[str, Any] = {
            "asset": {"version": "2.0", "generator": "jigsawkit"},
            "scene": 0,
            "scenes": [{"name": "puzzle", "nodes": list(range(self.count)), "extras": {"size_mm": self._info.size}}],
            "materials": [front, body],
        }
        if self._info.picture:
            data, kind = self._info.picture.texture()
            front["pbrMetallicRoughness"] |= {"baseColorFactor": [1, 1, 1, 1], "baseColorTexture": {"index": 0}}
            head["textures"] = [{"source": 0, "sampler": 0}]
            head["samplers"] = [{"magFilter": 9729, "minFilter": 9987, "wrapS": 33071, "wrapT": 33071}]
            head["images"] = [{"bufferView": self.count + self._index_views, "mimeType": f"image/{kind}"}]
            self._append("bufferViews", [f'{{"buffer":0,"byteOffset":{self._size},"byteLength":{len(data)}}}'])
            self._size += self._file.write(data + bytes(-len(data) % 4))
        return head | {"buffers": [{"byteLength": self._size}]}

    def _move_data(self, room: int) -> None:
        """Carving can change the count of pieces after the room was set aside, and labels can outgrow it."""
        if room == self._room:
            return
        for start in sorted(range(0, self._size, _BLOCK), reverse=room > self._room):
            self._file.seek(_HEADERS + self._room + start)
            data = self._file.read(min(_BLOCK, self._size - start))
            self._file.seek(_HEADERS + room + start)
            self._file.write(data)
        self._file.truncate(_HEADERS + room + self._size)


def text_a_piece(count: int) -> int:
    """Bytes of JSON, with some to spare. Its numbers get longer with the count."""
    return 1040 + 28 * len(str(count))


def _room_for(count: int) -> int:
    """The JSON must come first, so room is left for it and filled at the end."""
    return 2000 + count * text_a_piece(count)


def _material(name: str, color: tuple[int, int, int], roughness: float) -> dict[str, Any]:
    linear = [round(((channel / 255 + 0.055) / 1.055) ** 2.4, 4) for channel in color]
    factors = {"baseColorFactor": [*linear, 1], "metallicFactor": 0, "roughnessFactor": roughness}
    return {"name": name, "pbrMetallicRoughness": factors}
