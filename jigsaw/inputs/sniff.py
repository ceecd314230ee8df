"""What a file holds, told by its content. A suffix is trusted only for a mesh whose content does not tell."""

import re

_MESH_KINDS = ("stl", "3mf", "obj", "glb")

GZIP = b"\x1f\x8b"
BINARY_DXF = b"AutoCAD Binary DXF"
STL_HEAD, _STL_TRIANGLE = 84, 50  # bytes in a binary STL, whose head ends with its count of triangles

# Text may follow a byte order mark, and have the NULs of UTF-16 between its letters.
_SVG_START = re.compile(rb"[\xef\xbb\xbf\xfe\xff]*(\0?\s)*+\0?<")
_JSON_START = re.compile(rb"[\xef\xbb\xbf\xfe\xff\0\s]*+\{")
_DXF_START = re.compile(rb"[\xef\xbb\xbf\xfe\xff]*\s*(999 *[\r\n]\n?[^\r\n]*\s+)*0\s+SECTION")
_DXF_COMMENTS = 20_000  # bytes that may come before the first section
_ZIP_DIRECTORY = 65_536  # bytes at the end of a zip, which name its parts


def is_svg(data: bytes) -> bool:
    return bool(_SVG_START.match(data))


def is_drawing(data: bytes) -> bool:
    """Whether this is for `read_drawing`: SVG, SVGZ or DXF."""
    if data.startswith((GZIP, BINARY_DXF)) or is_svg(data):
        return True
    return bool(_DXF_START.match(data[:_DXF_COMMENTS].replace(b"\0", b"")))


def is_unreadable_drawing(data: bytes) -> bool:
    """Whether this is a PDF, PostScript or DWG, which the user must export as SVG."""
    return data.startswith((b"%PDF", b"%!PS", b"AC10"))


def is_json(data: bytes) -> bool:
    """Whether this starts as a JSON object, such as a saved puzzle or a map."""
    return bool(_JSON_START.match(data))


def mesh_kind(data: bytes, name: str) -> str | None:
    """Return "stl", "3mf", "obj" or "glb", or None if the file with this content and name is no mesh."""
    if data.startswith(b"glTF"):
        return "glb"
    triangles = int.from_bytes(data[STL_HEAD - 4 : STL_HEAD], "little")
    if len(data) == STL_HEAD + _STL_TRIANGLE * triangles or data[:5].lower() == b"solid":
        return "stl"
    if data.startswith(b"PK\3\4") and b"3dmodel" in data[-_ZIP_DIRECTORY:].lower():
        return "3mf"
    suffix = name.lower().rpartition(".")[2]
    return suffix if suffix in _MESH_KINDS and not is_drawing(data) else None
