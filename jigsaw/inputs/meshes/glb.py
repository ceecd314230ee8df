"""The nodes of a GLB file, through trimesh."""

import io
import json
import logging
import struct
from collections.abc import Iterator
from typing import Any

import numpy as np

from jigsaw.errors import JigsawError
from jigsaw.geometry.ragged import Floats, Ints
from jigsaw.inputs.files import one_line
from jigsaw.inputs.meshes.mesh import Mesh, moved, require_within_limits

_TO_MM = np.diag([1000.0, 1000.0, 1000.0, 1.0])
_VALUES_A_VERTEX = 4  # accessors: its place, normal, color and place in the texture
_LARGEST_INTEGER = {5120: 127, 5121: 255, 5122: 32767, 5123: 65535}  # by glTF's componentType

logging.getLogger("trimesh").addHandler(logging.NullHandler())


def read_glb(data: bytes) -> Iterator[Mesh]:
    (size,) = struct.unpack_from("<I", data, 12)
    header = json.loads(data[20 : 20 + size])
    if any(not buffer.get("uri", "data:").startswith("data:") for buffer in header.get("buffers", ())):
        raise JigsawError("keeps its meshes in another file, which is not opened: export one self-contained GLB")
    if packed := [name for name in header.get("extensionsRequired", ()) if "compression" in name]:
        raise JigsawError(f"is packed with {one_line(packed[0])}: export it without compression")
    _require_small(header)
    if _scale_normalized_positions(header):
        text, rest = json.dumps(header).encode(), data[20 + size :]
        text += b" " * (-len(text) % 4)
        data = data[:8] + struct.pack("<II4s", 20 + len(text) + len(rest), len(text), b"JSON") + text + rest
    return _placed(data)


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


def _require_small(header: dict[str, Any]) -> None:
    """Count in the header: accessors may overlap or hold only zeros, and any number of nodes may share them."""
    counts = [max(accessor["count"], 0) for accessor in header.get("accessors", ())]
    weights = []
    for mesh in header.get("meshes", ()):
        vertices = [counts[primitive["attributes"]["POSITION"]] for primitive in mesh["primitives"]]
        corners = [counts[each.get("indices", each["attributes"]["POSITION"])] for each in mesh["primitives"]]
        weights.append((sum(corners) // 3, sum(vertices), len(vertices)))
    require_within_limits(*map(sum, zip(*weights, strict=True)))
    placed = [weights[node["mesh"]] for node in header.get("nodes", ()) if "mesh" in node]
    require_within_limits(*map(sum, zip(*placed, strict=True)))
    require_within_limits(vertices=sum(counts) // _VALUES_A_VERTEX)


def _placed(data: bytes) -> Iterator[Mesh]:
    import trimesh

    # An empty resolver leaves trimesh no folder to look in.
    nothing = trimesh.resolvers.ZipResolver({})
    scene: Any = trimesh.load_scene(io.BytesIO(data), "glb", resolver=nothing, process=False, skip_materials=True)
    groups: dict[str, list[tuple[Floats, Ints]]] = {}
    parents = scene.graph.transforms.parents
    for node in scene.graph.nodes_geometry:
        matrix, geometry = scene.graph[node]
        mesh = scene.geometry[geometry]
        if isinstance(mesh, trimesh.Trimesh) and len(mesh.faces):
            # trimesh makes each primitive of a glTF mesh a child of its node.
            parts = groups.setdefault(parents[node] if mesh.metadata.get("from_gltf_primitive") else node, [])
            parts.append(moved(np.asarray(mesh.vertices), np.asarray(mesh.faces), _TO_MM @ matrix))
    for name, parts in groups.items():
        firsts = np.cumsum([0, *(len(vertices) for vertices, _ in parts)])
        faces = np.concatenate([faces + first for (_, faces), first in zip(parts, firsts, strict=False)])
        yield Mesh.welded(one_line(name), np.concatenate([vertices for vertices, _ in parts]), faces)
