"""One binary glTF file, filled a batch of pieces at a time."""

import json
import shutil
import struct
from dataclasses import dataclass
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import Any

from jigsaw.errors import JigsawError
from jigsaw.formats.job import Job
from jigsaw.formats.texture import BLANK, CARDBOARD
from jigsaw.geometry.ragged import Ints

LARGEST_FILE = 2**32 - 1
_HEADERS = 28  # the file's, and those of its two chunks
_BLOCK = 1 << 21
_LISTS = ("nodes", "meshes", "accessors", "bufferViews")


@dataclass(frozen=True, eq=False)
class Batch:
    data: Any  # each piece's vertices, then its front and its body as indices
    offsets: Ints  # into data, in bytes
    vertex_counts: Ints
    index_counts: Ints  # (P, 2)
    index_bytes: Ints
    bounds: list[str]
    nodes: list[str]  # all but the mesh number


class GlbFile:
    def __init__(self, job: Job, target: Path, expected_count: int, expected_bytes: int) -> None:
        self._subject = job.subject
        self._file = job.files.file(target, expected_bytes)
        self._room = _room_for(expected_count)
        self._file.seek(_HEADERS + self._room)
        self.count = self._size = 0
        # A full file has some 170 MB of JSON, which waits on the same disk rather than in memory.
        folder = str(Path(self._file.name).parent)
        self._lists = {name: SpooledTemporaryFile(_BLOCK, dir=folder) for name in _LISTS}  # noqa: SIM115

    def add(self, batch: Batch, rows: slice) -> None:
        offsets = batch.offsets[rows.start : rows.stop + 1]
        self._file.write(batch.data[offsets[0] // 4 : offsets[-1] // 4].data)
        numbers = range(self.count, self.count + len(offsets) - 1)
        places = (offsets[:-1] - offsets[0] + self._size).tolist()
        vertices, widths = batch.vertex_counts[rows].tolist(), batch.index_bytes[rows].tolist()
        fronts, bodies = batch.index_counts[rows].T.tolist()
        text = {
            "nodes": [f'{{"mesh":{n},{node}}}' for n, node in zip(numbers, batch.nodes[rows], strict=True)],
            "meshes": [
                f'{{"primitives":[{{"attributes":{{{shared},"TEXCOORD_0":{a + 2}}},"indices":{a + 3},"material":0}},'
                f'{{"attributes":{{{shared}}},"indices":{a + 4},"material":1}}]}}'
                for a in range(5 * numbers.start, 5 * numbers.stop, 5)
                for shared in [f'"POSITION":{a},"NORMAL":{a + 1}']
            ],
            "accessors": [
                f'{floats},"type":"VEC3",{bounds}}},{floats},"byteOffset":12,"type":"VEC3"}},'
                f'{floats},"byteOffset":24,"type":"VEC2"}},'
                f'{indices}{front}}},{indices}{body},"byteOffset":{front * width}}}'
                for n, count, bounds, width, front, body in zip(
                    numbers, vertices, batch.bounds[rows], widths, fronts, bodies, strict=True
                )
                for floats in [f'{{"bufferView":{2 * n},"componentType":5126,"count":{count}']
                for indices in [f'{{"bufferView":{2 * n + 1},"componentType":{5121 + width},"type":"SCALAR","count":']
            ],
            "bufferViews": [
                f'{{"buffer":0,"byteOffset":{at},"byteLength":{32 * count},"byteStride":32,"target":34962}},'
                f'{{"buffer":0,"byteOffset":{at + 32 * count},"byteLength":{(front + body) * width},"target":34963}}'
                for at, count, width, front, body in zip(places, vertices, widths, fronts, bodies, strict=True)
            ],
        }
        for name, items in text.items():
            self._append(name, items)
        self.count, self._size = numbers.stop, self._size + int(offsets[-1] - offsets[0])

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
            "scenes": [{"name": "puzzle", "nodes": list(range(self.count)), "extras": {"size_mm": self._subject.size}}],
            "materials": [front, body],
        }
        if self._subject.picture:
            data, kind = self._subject.picture.texture()
            front["pbrMetallicRoughness"] |= {"baseColorFactor": [1, 1, 1, 1], "baseColorTexture": {"index": 0}}
            head["textures"] = [{"source": 0, "sampler": 0}]
            head["samplers"] = [{"magFilter": 9729, "minFilter": 9987, "wrapS": 33071, "wrapT": 33071}]
            head["images"] = [{"bufferView": 2 * self.count, "mimeType": f"image/{kind}"}]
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
