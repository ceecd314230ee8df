"""One binary glTF file, filled a batch of pieces at a time."""

from __future__ import annotations

import json
import shutil
import struct
from itertools import pairwise
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import Any

from jigsaw.errors import JigsawError
from jigsaw.formats.companions import MARK, is_marked
from jigsaw.formats.glb_vertices import Indices, Packed, VertexFormat
from jigsaw.formats.job import Job

LARGEST_FILE = 2**32 - 1
_HEADERS = 28  # the file's, and those of its two chunks
_BLOCK = 1 << 21
_LISTS = ("nodes", "meshes", "accessors", "bufferViews")
_MOST_REMEMBERED = 1 << 24
"""Bytes of indices that later pieces may share. Common patterns all turn up long before it is reached."""


class GlbFile:
    """The JSON must come first in the file, so room is left for it, and it is written last."""

    def __init__(self, job: Job, target: Path, kind: VertexFormat, expected_count: int, expected_bytes: int) -> None:
        self._design, self._kind = job.design, kind
        is_part = bool(job.output.part_size)
        self._generator = MARK.decode() if is_part else "jigsawkit"
        self._file = (
            job.files.companion(target, is_marked(target), expected_bytes)
            if is_part
            else job.files.file(target, expected_bytes)
        )
        self._room = _room_for(expected_count)
        self._pads = not job.output.compact  # room that is left over is kept, which saves moving all the data
        self._file.seek(_HEADERS + self._room)
        self.count = self._size = self._index_views = self._remembered = 0
        self._shared: dict[Indices, int] = {}  # the number of their first accessor
        # A full file has some 170 MB of JSON, which waits on the same disk rather than in memory.
        folder = str(Path(self._file.name).parent)
        self._lists = {name: SpooledTemporaryFile(_BLOCK, dir=folder) for name in _LISTS}  # noqa: SIM115

    def add(self, batch: Packed, node_members: list[tuple[int, str]], rows: slice) -> None:
        """Append these pieces. Each one's vertices come after its indices, unless an earlier piece had the same."""
        nodes, meshes, accessors, views = text = [list[str]() for _ in _LISTS]
        offsets, unwritten, kind = batch.offsets[rows.start : rows.stop + 1], batch.offsets[rows.start], self._kind
        columns = (batch.indices[rows], batch.bounds[rows], batch.scales[rows], node_members[rows])
        pieces = zip(pairwise(offsets), *columns, strict=True)
        for number, ((start, stop), indices, bounds, scale, (piece, members)) in enumerate(pieces, self.count):
            first = self._shared.get(indices)
            if first is None:
                self._file.writelines([batch.vertices[unwritten:start].data, indices.data])
                first, unwritten = self._list_indices(indices, number, accessors, views), start
            length = kind.stride * (stop - start)
            nodes.append(f'{{"mesh":{number},{members}{scale}}}')
            primitives = kind.primitives_json(3 * number + kind.primitives * self._index_views, first)
            # three.js gives each primitive the extras of its mesh, so a raycast's hit names its piece.
            meshes.append(f'{{"primitives":{primitives},"extras":{{"id":{piece}}}}}')
            accessors.append(kind.vertex_accessors(number + self._index_views, stop - start, bounds))
            views.append(
                f'{{"buffer":0,"byteOffset":{self._size},"byteLength":{length},"byteStride":{kind.stride},'
                '"target":34962}'
            )
            self._size += length
        self._file.write(batch.vertices[unwritten : offsets[-1]].data)
        for name, items in zip(_LISTS, text, strict=True):
            self._append(name, items)
        self.count += len(nodes)

    def _list_indices(self, indices: Indices, piece: int, accessors: list[str], views: list[str]) -> int:
        """Add their view and accessors to the lists, and return the number of the first accessor."""
        first, length = 3 * piece + self._kind.primitives * self._index_views, len(indices.data)
        accessors.append(self._kind.index_accessors(piece + self._index_views, indices))
        views.append(f'{{"buffer":0,"byteOffset":{self._size},"byteLength":{length},"target":34963}}')
        self._size, self._index_views = self._size + length, self._index_views + 1
        if self._remembered < _MOST_REMEMBERED:
            self._shared[indices], self._remembered = first, self._remembered + length
        return first

    def finish(self) -> None:
        head = json.dumps(self._head(), separators=(",", ":")).encode()[:-1]
        needed = len(head) + sum(len(f',"{name}":[]') + items.tell() for name, items in self._lists.items()) + 1
        room = max(_room_for(self.count) if self._pads else 0, needed + -needed % 4)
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
        self._lists[name].write((("," if self.count else "") + ",".join(items)).encode())

    def _head(self) -> dict[str, Any]:
        """Everything but the per-piece lists. Appends the picture to the data."""
        materials, texture = self._kind.materials(self._design.picture)
        head: dict[str, Any] = {
            "asset": {"version": "2.0", "generator": self._generator},
            "scene": 0,
            "scenes": [{"name": "puzzle", "nodes": list(range(self.count)), "extras": {"size_mm": self._design.size}}],
            "materials": materials,
        }
        if self._kind.extensions:
            head["extensionsUsed"] = head["extensionsRequired"] = self._kind.extensions
        if texture:
            data, kind = texture.texture()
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
    return 1064 + 28 * len(str(count))


def _room_for(count: int) -> int:
    return 2000 + count * text_a_piece(count)
