"""The two ways in which a GLB stores a piece's mesh: in floats with two materials, or compact with one."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from jigsaw.design.picture import BLANK, CARDBOARD, Picture
from jigsaw.geometry.ragged import Ints
from jigsaw.puzzle import POINTS_A_CUT
from jigsaw.solid.build import PointBudget, SolidSpec
from jigsaw.solid.extrude import Solids
from jigsaw.solid.shade import CREASE, Surfaces

METERS = 0.001

_BYTE, _UNSIGNED_BYTE, _SHORT, _UNSIGNED_SHORT, _UNSIGNED_INT, _FLOAT = 5120, 5121, 5122, 5123, 5125, 5126
_INDEX_TYPES = {1: _UNSIGNED_BYTE, 2: _UNSIGNED_SHORT, 4: _UNSIGNED_INT}  # by width in bytes
_PICTURE_ROUGHNESS, _CARDBOARD_ROUGHNESS = 0.55, 0.95


class Indices(NamedTuple):
    data: bytes  # the front, then the body
    width: int  # bytes
    front: int  # count

    total: int  # count, without the padding that ends the data on a 4-byte boundary

    @staticmethod
    def of(front: Ints, body: Ints, vertex_count: int, least_width: int) -> Indices:
        """glTF reserves the largest number of each width."""
        width = next(width for width in _INDEX_TYPES if width >= least_width and vertex_count < 256**width)
        data = b"".join(part.astype(f"<u{width}").tobytes() for part in (front, body))
        return Indices(data + bytes(-len(data) % 4), width, front.size, front.size + body.size)

    def accessor(self, view: int, start: int, stop: int | None = None) -> str:
        """JSON for a range of these indices, which runs to their end if there is no `stop`."""
        count = (self.total if stop is None else stop) - start
        text = f'{{"bufferView":{view},"componentType":{_INDEX_TYPES[self.width]},"type":"SCALAR","count":{count}'
        return text + (f',"byteOffset":{start * self.width}}}' if start else "}")


@dataclass(frozen=True, eq=False)
class Packed:
    """The meshes of some pieces, ready for the file."""

    vertices: NDArray[Any]  # a row for each, interleaved
    offsets: list[int]  # where each piece's rows begin
    indices: list[Indices]
    bounds: list[str]  # the "min" and "max" of each piece's positions, as JSON members
    scales: list[str]  # what each piece's node needs to bring its positions to meters, as JSON members


class VertexFormat(ABC):
    stride: int  # bytes of a vertex
    primitives: int  # of a mesh; each has an accessor of indices
    crease = CREASE
    extensions: tuple[str, ...] = ()

    @abstractmethod
    def pack(self, solids: Solids, surfaces: Surfaces) -> Packed:
        """`surfaces` are in meters."""

    @abstractmethod
    def index_accessors(self, view: int, indices: Indices) -> str: ...

    @abstractmethod
    def vertex_accessors(self, view: int, count: int, bounds: str) -> str:
        """JSON for three: positions, normals and texture coordinates."""

    @abstractmethod
    def primitives_json(self, positions: int, indices: int) -> str:
        """The JSON of a mesh's primitives, from the number of its first accessor of each kind."""

    @abstractmethod
    def materials(self, picture: Picture | None) -> tuple[list[dict[str, Any]], Picture | None]:
        """The materials, and the texture of the first."""


class FloatVertices(VertexFormat):
    stride, primitives = 32, 2

    def pack(self, solids: Solids, surfaces: Surfaces) -> Packed:
        low, high = (np.float32(METERS) * bound for bound in solids.outlines.bounds())
        half = repr(float(np.float32(solids.thickness / 2 * METERS)))
        bounds = [
            f'"min":[{x0:.9g},-{half},{z0:.9g}],"max":[{x1:.9g},{half},{z1:.9g}]'
            for x0, z0, x1, z1 in np.hstack([low, high]).tolist()
        ]
        vertices, offsets = surfaces.attributes.astype("<f4", copy=False), surfaces.vertex_offsets.tolist()
        return Packed(vertices, offsets, _indices(surfaces, 2), bounds, [""] * len(solids))

    def index_accessors(self, view: int, indices: Indices) -> str:
        return f"{indices.accessor(view, 0, indices.front)},{indices.accessor(view, indices.front)}"

    def vertex_accessors(self, view: int, count: int, bounds: str) -> str:
        floats = f'{{"bufferView":{view},"componentType":{_FLOAT},"count":{count}'
        return (
            f'{floats},"type":"VEC3",{bounds}}},{floats},"byteOffset":12,"type":"VEC3"}},'
            f'{floats},"byteOffset":24,"type":"VEC2"}}'
        )

    def primitives_json(self, positions: int, indices: int) -> str:
        shared = f'"POSITION":{positions},"NORMAL":{positions + 1}'
        return (
            f'[{{"attributes":{{{shared},"TEXCOORD_0":{positions + 2}}},"indices":{indices},'
            f'"material":0}},{{"attributes":{{{shared}}},"indices":{indices + 1},"material":1}}]'
        )

    def materials(self, picture: Picture | None) -> tuple[list[dict[str, Any]], Picture | None]:
        front = _material("picture", None if picture else BLANK, _PICTURE_ROUGHNESS)
        return [front, _material("cardboard", CARDBOARD, _CARDBOARD_ROUGHNESS)], picture


_COMPACT_BYTES = 16
"""Of a vertex: three shorts of position, three bytes of normal and two shorts of uv, each padded to four bytes."""

_STEPS_A_CELL = 2000  # at least; 16 bits then reach eight cells or more from a piece's center
_POINTS_A_PIECE = 56
"""At the usual --points. With its corners, a piece then has under 256 vertices and takes under 6 KB."""

_COARSEST = 0.03  # of a cell: how far an outline may stray from its curves to keep to that
_SWATCH_SHARE = 1 / 64  # of the picture's height, for each of the two bands that are added below it
_LEAST_SWATCH = 16  # pixels: a block of JPEG, so that the picture does not tint the cardboard
_WALL_NORMALS = (-1.0, 0.45)
"""Their upward parts at the foot and at the top. The foot's keeps the back flat, and the top's makes up for that."""


@dataclass(frozen=True)
class CompactVertices(VertexFormat):
    """16 bytes a vertex, by KHR_mesh_quantization. Walls and backs show a swatch of cardboard below the picture."""

    pitch: float  # mm; neighbors lie on one grid of it, so no crack opens between them
    picture_rows: int
    swatch_rows: int

    stride, primitives = _COMPACT_BYTES, 1
    crease = 0.2  # the cosine of 78 degrees, since coarse curves turn sharply and should still look round
    extensions = ("KHR_mesh_quantization",)

    @staticmethod
    def of(cell: float, picture: Picture | None) -> CompactVertices:
        rows = picture.fitted(1 + 2 * _SWATCH_SHARE).height if picture else _LEAST_SWATCH
        swatch = max(int(rows * _SWATCH_SHARE), _LEAST_SWATCH)
        return CompactVertices(2.0 ** math.floor(math.log2(cell / _STEPS_A_CELL)), rows, swatch)

    def coarser(self, spec: SolidSpec, cell: float) -> SolidSpec:
        """Fewer points, on this format's grid, and a bevel of one segment, which smooth normals make look round."""
        budget = PointBudget(_POINTS_A_PIECE * spec.points / POINTS_A_CUT, _COARSEST * cell)
        return replace(spec, budget=budget, bevel_segments=1, pitch=self.pitch)

    def pack(self, solids: Solids, surfaces: Surfaces) -> Packed:
        low, high = (np.float32(METERS) * bound for bound in solids.outlines.bounds())
        half = np.full(len(solids), solids.thickness / 2 * METERS, dtype=np.float32)
        corners = np.column_stack([low[:, 0], -half, low[:, 1], high[:, 0], half, high[:, 1]])
        # A piece that is too large for 16 bits gets a grid that is coarser by a power of two.
        reach = np.abs(corners).max(axis=1).astype(float) / (self.pitch * METERS)
        scales = self.pitch * METERS * 2 ** np.ceil(np.log2(reach / 32767)).clip(min=0)
        rows = self.picture_rows + 2 * self.swatch_rows
        factors = np.empty((len(solids), 8), dtype=np.float32)
        factors[:, :3], factors[:, 3:] = 1 / scales[:, None], (127, 127, 127, 65535, 65535 * self.picture_rows / rows)

        offsets = surfaces.vertex_offsets
        scaled = factors.repeat(np.diff(offsets), axis=0)
        scaled *= surfaces.attributes
        # The first two vertices over each point are the body's. Its wall ends on the back's, and gets a top of its own.
        columns = scaled.reshape(-1, surfaces.layers * 8).T
        back, wall_top, edge = columns[:8], columns[8:16], columns[16:24]
        wall_top[1] = edge[1]
        for vertex, upward in zip((back, wall_top), _WALL_NORMALS, strict=True):
            vertex[3], vertex[5] = edge[3:6:2] * math.sqrt(1 - upward**2)
            vertex[4], vertex[6], vertex[7] = 127 * upward, 65535 / 2, 65535 * (1 - self.swatch_rows / 4 / rows)
        shorts = np.rint(scaled, out=scaled).astype(np.int32).astype("<u2")
        vertices = shorts.view(np.uint8)
        # The normal's three shorts become the bytes 8 to 10.
        vertices[:, 9] = vertices[:, 8]
        vertices[:, 8] = vertices[:, 6]
        shorts[:, 3] = vertices[:, 11] = 0

        steps = np.rint(corners * factors[:, :1]).astype(np.int64).tolist()
        bounds = [f'"min":[{x0},{y0},{z0}],"max":[{x1},{y1},{z1}]' for x0, y0, z0, x1, y1, z1 in steps]
        members = {scale: f',"scale":[{scale:.7g},{scale:.7g},{scale:.7g}]' for scale in set(scales.tolist())}
        indices = _indices(surfaces.with_wall_on_back(), 1)
        return Packed(vertices, offsets.tolist(), indices, bounds, [members[scale] for scale in scales.tolist()])

    def index_accessors(self, view: int, indices: Indices) -> str:
        return indices.accessor(view, 0)

    def vertex_accessors(self, view: int, count: int, bounds: str) -> str:
        head = f'{{"bufferView":{view},"count":{count},"componentType":'
        return (
            f'{head}{_SHORT},"type":"VEC3",{bounds}}},{head}{_BYTE},"normalized":true,"byteOffset":8,"type":"VEC3"}},'
            f'{head}{_UNSIGNED_SHORT},"normalized":true,"byteOffset":12,"type":"VEC2"}}'
        )

    def primitives_json(self, positions: int, indices: int) -> str:
        attributes = f'"POSITION":{positions},"NORMAL":{positions + 1},"TEXCOORD_0":{positions + 2}'
        return f'[{{"attributes":{{{attributes}}},"indices":{indices},"material":0}}]'

    def materials(self, picture: Picture | None) -> tuple[list[dict[str, Any]], Picture | None]:
        from PIL import Image

        top = picture.fitted(1 + 2 * _SWATCH_SHARE) if picture else Image.new("RGB", (_LEAST_SWATCH,) * 2, BLANK)
        texture = Image.new("RGB", (top.width, top.height + 2 * self.swatch_rows), CARDBOARD)
        texture.paste(top)
        # The picture's last row runs on for one band, so that smaller mipmaps mix no cardboard into its edge.
        last_row = top.transform((top.width, 1), Image.Transform.EXTENT, (0, top.height - 1, top.width, top.height))
        texture.paste(last_row.resize((top.width, self.swatch_rows)), (0, top.height))
        return [_material("picture", None, _PICTURE_ROUGHNESS)], Picture(texture)


def _indices(surfaces: Surfaces, least_width: int) -> list[Indices]:
    """Each piece's. Those of one pattern are one object."""
    front, body = surfaces.front, surfaces.body
    counts = np.empty(len(front.stencils), dtype=np.int64)
    counts[front.stencil_of] = np.diff(surfaces.vertex_offsets)
    kinds = list(map(Indices.of, front.stencils, body.stencils, counts.tolist(), repeat(least_width)))
    return [kinds[kind] for kind in front.stencil_of.tolist()]


def _material(name: str, color: tuple[int, int, int] | None, roughness: float) -> dict[str, Any]:
    """Of a plain sRGB color, or else of the file's one texture."""
    linear = [round(((channel / 255 + 0.055) / 1.055) ** 2.4, 4) for channel in color] if color else [1, 1, 1]
    factors = {"baseColorFactor": [*linear, 1], "metallicFactor": 0, "roughnessFactor": roughness}
    return {"name": name, "pbrMetallicRoughness": factors | ({} if color else {"baseColorTexture": {"index": 0}})}
