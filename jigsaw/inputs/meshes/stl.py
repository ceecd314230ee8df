"""STL, binary or text, which lists the corners of each triangle and joins nothing."""

import re
from collections.abc import Iterable, Iterator

import numpy as np

from edgecheck.text import read_text
from jigsaw.errors import JigsawError
from jigsaw.geometry.polylines import distinct_points
from jigsaw.geometry.ragged import Floats
from jigsaw.inputs.files import one_line
from jigsaw.inputs.meshes.mesh import Mesh, blocks_of_lines, require_within_limits
from jigsaw.inputs.sniff import STL_HEAD

_FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attribute", "<u2")])
_AT_ONCE = 50_000  # triangles
_VERTEX = re.compile(r"\bvertex\s+(\S+\s+\S+\s+\S+)", re.I)
_SOLID = re.compile(r"^[ \t]*solid\b(?:(?![ \t]+facet\b)([^\n]*))?", re.I | re.M)


def read_stl(data: bytes) -> Iterator[Mesh]:
    promised = int.from_bytes(data[STL_HEAD - 4 : STL_HEAD], "little")
    held, spare = divmod(len(data) - STL_HEAD, _FACET.itemsize)
    if (held != promised or spare) and b"facet" in data[:2000].replace(b"\0", b"").lower():
        yield from _solids(read_text(data).content)
        return
    if held < promised or (spare and not promised):
        raise JigsawError("is not a whole STL file: its length does not match its count of triangles")
    # Programs that stream their output leave the count at 0, and some pad the file. Slicers read both.
    is_padded = spare or not np.frombuffer(data, np.uint8)[STL_HEAD + _FACET.itemsize * promised :].any()
    corners = np.frombuffer(data, _FACET, promised if is_padded else held, STL_HEAD)["corners"]
    require_within_limits(len(corners))
    yield _joined("", (corners[at : at + _AT_ONCE].reshape(-1, 3) for at in range(0, len(corners), _AT_ONCE)))


def _solids(text: str) -> Iterator[Mesh]:
    """A text file may hold several, each with a name."""
    if not re.search(r"(endsolid.*|endfacet)\s*$", text[-2000:], re.I):
        raise JigsawError("is not a whole STL file: it stops in the middle of a triangle")
    starts = []
    for found in _SOLID.finditer(text):
        starts.append((found.start(), one_line(found[1] or "")))
        require_within_limits(bodies=len(starts))
    if len(starts) < 2:
        starts = [(0, "")]
    for (start, name), (stop, _) in zip(starts, [*starts[1:], (len(text), "")], strict=True):
        words = (" ".join(_VERTEX.findall(block)).split() for block in blocks_of_lines(text[start:stop]))
        yield _joined(name, (np.array(some, dtype=float).reshape(-1, 3) for some in words))


def _joined(name: str, batches: Iterable[Floats]) -> Mesh:
    """Weld each batch of corners and then the whole, since the corners take six times the memory of the vertices."""
    vertices, corners, count = [np.empty((0, 3), np.float32)], [np.empty(0, np.int32)], 0
    for points in batches:
        if len(points):
            first, renamed = distinct_points(points)
            vertices.append(points[first])
            corners.append((renamed + count).astype(np.int32))
            count += len(first)
    points, faces = np.concatenate(vertices), np.concatenate(corners).reshape(-1, 3)
    del vertices, corners
    return Mesh.welded(name, points, faces)
