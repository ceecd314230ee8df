"""The objects that a 3MF file builds, parsed as a stream. Its triangles are joined by vertex number alone."""

from __future__ import annotations

import io
import zipfile
from array import array
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple, NoReturn
from urllib.parse import unquote
from xml.parsers import expat

import numpy as np

from jigsaw.errors import JigsawError
from jigsaw.geometry.ragged import Floats
from jigsaw.inputs.files import one_line
from jigsaw.inputs.meshes.mesh import MOST_TRIANGLES, Mesh, moved, require_within_limits
from jigsaw.inputs.shapes import MAX_ELEMENTS, MAX_NESTING

LARGEST_UNPACKED = 1_000_000_000
MOST_TAGS = 2 * MOST_TRIANGLES  # a closed mesh has half as many vertices as triangles

_USUAL_MODEL = "3d/3dmodel.model"
_MM = {"micron": 0.001, "millimeter": 1.0, "centimeter": 10.0, "inch": 25.4, "foot": 304.8, "meter": 1000.0}
_CHUNK = 1 << 20
_LONGEST_TAG = 16 * _CHUNK

_Key = tuple[str, int]  # an object's file, and its id there


class _Use(NamedTuple):
    """A build item or a component."""

    key: _Key
    transform: str


@dataclass(eq=False)
class _Object:
    name: str = ""
    coordinates: array[float] = field(default_factory=lambda: array("d"))
    corners: array[int] = field(default_factory=lambda: array("i"))
    uses: list[_Use] = field(default_factory=list)


def read_threemf(data: bytes) -> Iterator[Mesh]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        package = _Package(archive)
        build, mm = package.read_model(package.root())
        package.weigh(build, ())
    return package.meshes(build, np.diag([mm, mm, mm, 1]), "")


class _Package:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        if sum(entry.file_size for entry in archive.infolist()) > LARGEST_UNPACKED:
            raise JigsawError(f"is larger, once unpacked, than the limit of {LARGEST_UNPACKED // 10**6:,} MB")
        self._archive = archive
        self._entries = {_part_name(entry.filename): entry for entry in archive.infolist()}
        self._objects: dict[_Key, _Object] = {}
        self._weights: dict[_Key, tuple[int, int, int]] = {}
        self._models: set[str] = set()  # that were read
        self._tags = self._other_tags = 0

    def root(self) -> str:
        """The name of the model that the package says to start from."""
        found = []

        def start(tag: str, attributes: dict[str, str]) -> None:
            self._count_other_tag()
            if attributes.get("Type", "").endswith("/3dmodel"):
                found.append(_part_name(attributes["Target"]))

        if "_rels/.rels" in self._entries:
            self._parse("_rels/.rels", start)
        return next((name for name in found if name in self._entries), _USUAL_MODEL)

    def read_model(self, name: str) -> tuple[_Object, float]:
        """Add a model's objects. Return its build, as an object that uses them, and the mm in its unit."""
        self._models.add(name)
        build, mm = _Object(), 1.0
        current = _Object()

        def start(tag: str, attributes: dict[str, str]) -> None:
            nonlocal current, mm
            tag = tag.rpartition(":")[2]
            if tag == "triangle":
                current.corners.extend((int(attributes["v1"]), int(attributes["v2"]), int(attributes["v3"])))
                return
            if tag == "vertex":
                current.coordinates.extend((float(attributes["x"]), float(attributes["y"]), float(attributes["z"])))
                return
            self._count_other_tag()
            if tag == "model":
                mm = _MM[attributes.get("unit", "millimeter")]
            elif tag == "object":
                current = self._objects[name, int(attributes["id"])] = _Object(one_line(attributes.get("name", "")))
            elif tag in ("component", "item"):
                # Slicers keep each object in a file of its own.
                home = next((_part_name(path) for key, path in attributes.items() if key.endswith(":path")), name)
                use = _Use((home, int(attributes["objectid"])), attributes.get("transform", ""))
                (build if tag == "item" else current).uses.append(use)

        self._parse(name, start)
        return build, mm

    def weigh(self, whole: _Object, above: tuple[_Key, ...]) -> tuple[int, int, int]:
        """Read the models that an object needs, and count its triangles, vertices and copies without making them."""
        if len(above) > MAX_NESTING:
            raise JigsawError(f"nests components deeper than the limit of {MAX_NESTING}")
        triangles, vertices, copies = len(whole.corners) // 3, len(whole.coordinates) // 3, 0
        for key, _ in whole.uses:
            if key in above:
                raise JigsawError("has an object that contains itself")
            if key[0] not in self._models:
                self.read_model(key[0])
            if key not in self._objects:
                raise JigsawError(f"is damaged: it uses object {key[1]}, which it does not hold")
            if key not in self._weights:
                self._weights[key] = self.weigh(self._objects[key], (*above, key))
            more = self._weights[key]
            triangles, vertices, copies = triangles + more[0], vertices + more[1], copies + more[2] + 1
        require_within_limits(triangles, vertices, copies)
        return triangles, vertices, copies

    def meshes(self, whole: _Object, matrix: Floats, name: str) -> Iterator[Mesh]:
        if whole.corners:
            own = np.asarray(whole.coordinates).reshape(-1, 3), np.asarray(whole.corners).reshape(-1, 3)
            yield Mesh(name, *moved(*own, matrix))
        for key, transform in whole.uses:
            part, inner = self._objects[key], np.eye(4)
            if transform.strip():
                inner[:3] = np.array(transform.split(), dtype=float).reshape(4, 3).T
            yield from self.meshes(part, matrix @ inner, part.name or name or f"object {key[1]}")

    def _count_other_tag(self) -> None:
        self._other_tags += 1
        if self._other_tags > MAX_ELEMENTS:
            raise JigsawError(f"has more than the limit of {MAX_ELEMENTS:,} XML tags besides its meshes")

    def _chunks(self, name: str) -> Iterator[bytes]:
        if name not in self._entries:
            raise JigsawError(f"is not a whole 3MF file: it lacks {one_line(name)}")
        with self._archive.open(self._entries[name]) as file:
            yield from iter(partial(file.read, _CHUNK), b"")

    def _parse(self, name: str, start: Callable[[str, dict[str, str]], None]) -> None:
        # Counting is a hundred times quicker than parsing, so a file that is too large is refused at once.
        for chunk in self._chunks(name):
            self._tags += chunk.count(b"<") - chunk.count(b"</")
            if self._tags > MOST_TAGS:
                raise JigsawError(f"has more than the limit of {MOST_TAGS:,} XML tags, or {MOST_TRIANGLES:,} triangles")
        parser, fed = expat.ParserCreate(), 0
        parser.StartElementHandler, parser.StartDoctypeDeclHandler = start, _refuse_entities
        for chunk in self._chunks(name):
            parser.Parse(chunk)
            fed += len(chunk)
            if fed - parser.CurrentByteIndex > _LONGEST_TAG:
                raise JigsawError(f"has an XML tag that is longer than the limit of {_LONGEST_TAG >> 20} MB")
        parser.Parse(b"", True)


def _part_name(path: str) -> str:
    return unquote(path).replace("\\", "/").lstrip("/").lower()


def _refuse_entities(*_details: object) -> NoReturn:
    raise JigsawError("declares XML entities, which 3MF forbids and which are not expanded")
