"""The named meshes in an STL, GLB, OBJ or 3MF file, through trimesh. Nothing that the file links to is opened."""

import io
import json
import logging
import re
import struct
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from edgecheck.text import read_text
from jigsaw.errors import JigsawError, require
from jigsaw.geometry.ragged import Floats, Ints
from jigsaw.inputs.files import one_line

MOST_TRIANGLES = 10_000_000  # copies included
LARGEST_UNPACKED = 1_000_000_000

_MM = {"meters": 1000.0, "meter": 1000.0, "centimeter": 10.0, "inch": 25.4, "foot": 304.8, "micron": 0.001}
_LARGEST_INTEGER = {5120: 127, 5121: 255, 5122: 32767, 5123: 65535}  # by glTF's componentType
_TOO_MANY = f"has more than the limit of {MOST_TRIANGLES:,} triangles"

logging.getLogger("trimesh").addHandler(logging.NullHandler())


@dataclass(frozen=True, eq=False)
class Mesh:
    name: str  # empty if the format has none
    vertices: Floats  # in place, mm
    faces: Ints
    indexed: bool  # whether the format joins triangles by vertex number, rather than by position


def read_meshes(data: bytes, kind: str, name: str) -> list[Mesh]:
    """One mesh for each object or node, however many primitives or materials it has."""
    if kind == "3mf":
        for module in ("lxml", "networkx"):
            require(module, "meshes", "reading 3MF")
    try:
        with np.errstate(all="ignore"):
            meshes = [mesh for mesh in _READERS[kind](data) if len(mesh.faces)]
    except JigsawError as error:
        raise JigsawError(f"{name} {error}") from None
    except MemoryError:
        raise
    except Exception as error:  # trimesh raises many kinds on a damaged file
        raise JigsawError(f"{name} is a damaged {kind.upper()} file, or cut short ({one_line(error)})") from error
    if not meshes:
        raise JigsawError(f"{name} holds no triangles: it is not a whole {kind.upper()} file")
    for mesh in meshes:
        if not np.isfinite(mesh.vertices).all() or mesh.faces.min() < 0 or mesh.faces.max() >= len(mesh.vertices):
            raise JigsawError(f"{name} is damaged: a vertex is missing, or is no number")
    return meshes


def _scene(data: bytes, kind: str) -> Any:
    import trimesh

    # An empty resolver leaves trimesh no folder to look in.
    nothing = trimesh.resolvers.ZipResolver({})
    return trimesh.load_scene(io.BytesIO(data), kind, resolver=nothing, process=False, skip_materials=True)


def _placed(scene: Any, scale: float = 1, indexed: bool = False) -> Iterator[Mesh]:
    import trimesh

    groups: dict[str, list[tuple[Floats, Ints]]] = {}
    total, parents = 0, scene.graph.transforms.parents
    for node in scene.graph.nodes_geometry:
        matrix, geometry = scene.graph[node]
        mesh = scene.geometry[geometry]
        if not isinstance(mesh, trimesh.Trimesh) or not len(mesh.faces):
            continue
        total += len(mesh.faces)
        if total > MOST_TRIANGLES:
            raise JigsawError(_TOO_MANY)
        faces = np.asarray(mesh.faces)[:, :: 1 if np.linalg.det(matrix[:3, :3]) > 0 else -1]
        vertices = scale * (np.asarray(mesh.vertices) @ matrix[:3, :3].T + matrix[:3, 3])
        # trimesh makes each primitive of a glTF mesh a child of its node.
        groups.setdefault(parents[node] if mesh.metadata.get("from_gltf_primitive") else node, []).append(
            (vertices, faces)
        )
    for name, parts in groups.items():
        firsts = np.cumsum([0, *(len(vertices) for vertices, _ in parts)])
        faces = np.concatenate([faces + first for (_, faces), first in zip(parts, firsts, strict=False)])
        yield Mesh(one_line(name), np.concatenate([vertices for vertices, _ in parts]), faces, indexed)


def _stl(data: bytes) -> Iterator[Mesh]:
    promised, (held, spare) = int.from_bytes(data[80:84], "little"), divmod(len(data) - 84, 50)
    if held != promised or spare:
        if b"facet" in data[:2000].replace(b"\0", b"").lower():
            data = read_text(data).content.encode()
        elif held < promised or (spare and not promised):
            raise JigsawError("is not a whole STL file: its length does not match its count of triangles")
        else:
            # Programs that stream their output leave the count at 0, and some pad the file. Slicers read both.
            count = promised if spare or not any(data[84 + 50 * promised :]) else held
            data = data[:80] + count.to_bytes(4, "little") + data[84 : 84 + 50 * count]
    meshes = list(_placed(_scene(data, "stl")))
    for mesh in meshes:
        yield mesh if len(meshes) > 1 else Mesh("", mesh.vertices, mesh.faces, False)


def _glb(data: bytes) -> Iterator[Mesh]:
    (size,) = struct.unpack_from("<I", data, 12)
    header = json.loads(data[20 : 20 + size])
    if any(not buffer.get("uri", "data:").startswith("data:") for buffer in header.get("buffers", ())):
        raise JigsawError("keeps its meshes in another file, which is not opened: export one self-contained GLB")
    if packed := [name for name in header.get("extensionsRequired", ()) if "compression" in name]:
        raise JigsawError(f"is packed with {one_line(packed[0])}: export it without compression")
    if any(accessor["count"] > 3 * MOST_TRIANGLES for accessor in header.get("accessors", ())):
        raise JigsawError(_TOO_MANY)
    if _scale_normalized_positions(header):
        text, rest = json.dumps(header).encode(), data[20 + size :]
        text += b" " * (-len(text) % 4)
        data = data[:8] + struct.pack("<II4s", 20 + len(text) + len(rest), len(text), b"JSON") + text + rest
    return _placed(_scene(data, "glb"), _MM["meters"])


def _scale_normalized_positions(header: dict[str, Any]) -> bool:
    """Put each mesh whose integers stand for fractions in a child node that scales it, since trimesh does not.

    Returns whether the header was changed.
    """
    nodes = header.get("nodes", [])
    count = len(nodes)
    for node in [node for node in nodes if "mesh" in node]:
        primitives = header["meshes"][node["mesh"]]["primitives"]
        positions = [header["accessors"][primitive["attributes"]["POSITION"]] for primitive in primitives]
        divisors = {_LARGEST_INTEGER[item["componentType"]] if item.get("normalized") else 1 for item in positions}
        if len(divisors) > 1:
            raise JigsawError("quantizes the parts of one mesh differently: export it without quantization")
        if (divisor := max(divisors, default=1)) > 1:
            node.setdefault("children", []).append(len(nodes))
            nodes.append({key: node.pop(key) for key in ("mesh", "name") if key in node} | {"scale": [1 / divisor] * 3})
    return len(nodes) > count


def _obj(data: bytes) -> Iterator[Mesh]:
    """trimesh would split the objects by material. So it reads them as one, and is given triangles only."""
    from trimesh.exchange.obj import load_obj

    text = read_text(data).content.replace("\\\n", " ")
    marker = "o" if re.search(r"^\s*o[ \t]", text, re.M) else "g"
    lines: list[str] = []
    triangles: list[str] = []
    starts = [("", 0)]
    for word, rest in re.findall(rf"^[ \t]*([vf{marker}])[ \t]+([^\n#]*)", text, re.M):
        if word == "v":
            lines.append("v " + " ".join(rest.split()[:3]))
        elif word == "f":
            corners = [corner.partition("/")[0] for corner in rest.split()]
            if "-" in rest:
                corners = [str(len(lines) + 1 + int(corner)) if corner[0] == "-" else corner for corner in corners]
            triangles += [f"f {corners[0]} {corners[k - 1]} {corners[k]}" for k in range(2, len(corners))]
        else:
            starts.append((one_line(rest), len(triangles)))
    if len(triangles) > MOST_TRIANGLES:
        raise JigsawError(_TOO_MANY)
    if not triangles:
        return
    loaded = load_obj(io.StringIO("\n".join(lines + triangles)), skip_materials=True, maintain_order=True)
    (whole,) = loaded["geometry"].values()
    for (name, start), (_, stop) in zip(starts, [*starts[1:], ("", len(triangles))], strict=True):
        used, faces = np.unique(whole["faces"][start:stop], return_inverse=True)
        yield Mesh(name, whole["vertices"][used], faces.reshape(-1, 3), False)


def _three_mf(data: bytes) -> Iterator[Mesh]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > LARGEST_UNPACKED:
            raise JigsawError(f"is larger, once unpacked, than the limit of {LARGEST_UNPACKED // 10**6:,} MB")
        for entry in archive.namelist():
            if entry.lower().endswith(".model") and b"<!DOCTYPE" in archive.read(entry).replace(b"\0", b""):
                raise JigsawError("declares XML entities, which 3MF forbids and which are not expanded")
    scene = _scene(data, "3mf")
    return _placed(scene, _MM.get(scene.units, 1.0), indexed=True)


_READERS = {"stl": _stl, "glb": _glb, "obj": _obj, "3mf": _three_mf}
