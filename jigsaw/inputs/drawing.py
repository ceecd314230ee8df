"""Any program's SVG or DXF file, as cubics in millimeters."""

import codecs
import gzip
import io
import re
import zlib
from pathlib import Path

import numpy as np

from jigsaw.errors import JigsawError
from jigsaw.inputs.files import display_name, read_bytes, too_large
from jigsaw.inputs.shapes import MAX_BYTES, Drawing, Shape, Subpath, UnreadableError

__all__ = ["Drawing", "Shape", "Subpath", "is_drawing", "read_drawing"]

_BINARY_DXF = b"AutoCAD Binary DXF"
_GZIP = b"\x1f\x8b"
_DXF_START = re.compile(r"\s*(999\s*\n.*\n\s*)*0\s*\nSECTION")


def read_drawing(source: str | Path | bytes, name: str | None = None) -> Drawing:
    """Read SVG, SVGZ or DXF, told apart by content. `name` is what messages call the file.

    XML entities are never expanded, and nothing that the file links to is opened.
    """
    name = name or display_name(source, "the drawing")
    data = read_bytes(source, name, MAX_BYTES)
    try:
        with np.errstate(all="ignore"):  # the readers refuse coordinates that overflowed
            return _read(_unzipped(data, name) if data.startswith(_GZIP) else data)
    except UnreadableError as error:
        raise JigsawError(f"{name} {error}") from None


def is_drawing(data: bytes) -> bool:
    """Whether a file's content is for `read_drawing`, rather than a picture or something else."""
    head = _decoded(data[:10_000])
    return data.startswith((_GZIP, _BINARY_DXF)) or head.lstrip()[:1] == "<" or bool(_DXF_START.match(head))


def _read(data: bytes) -> Drawing:
    text = "" if data.startswith(_BINARY_DXF) else _decoded(data)
    if text.lstrip()[:1] == "<":
        from jigsaw.inputs.svg import read_svg

        return read_svg(text)
    if data.startswith(_BINARY_DXF) or _DXF_START.match(text[:10_000]):
        from jigsaw.inputs.dxf import read_dxf

        return read_dxf(text or data)
    for start, kind in ((b"%PDF", "a PDF"), (b"%!PS", "PostScript"), (b"AC10", "a DWG file")):
        if data.startswith(start):
            raise UnreadableError(f"is {kind}; export it as SVG or DXF")
    raise UnreadableError("is not an SVG or DXF drawing")


def _unzipped(data: bytes, name: str) -> bytes:
    try:
        data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_BYTES + 1)
    except (OSError, EOFError, zlib.error):
        raise UnreadableError("is compressed, and damaged or cut short") from None
    if len(data) > MAX_BYTES:
        raise too_large(f"{name}, once unpacked,", MAX_BYTES)
    return data


def _decoded(data: bytes) -> str:
    """Editors change a file's encoding without changing what it declares, so the bytes come first."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        text = data.decode("utf-16", "replace")
    elif data[:4].count(0) == 2:
        text = data.decode("utf-16-le" if data[0] else "utf-16-be", "replace")
    else:
        try:
            text = data.decode("utf-8")
        except UnicodeDecodeError:
            declared = re.match(rb"""<\?xml[^>]*encoding=["'](?!utf)([\w-]+)""", data[:200], re.I)
            try:
                text = data.decode(declared[1].decode() if declared else "cp1252", "replace")
            except (LookupError, UnicodeError):
                text = data.decode("cp1252", "replace")
            text = text.removeprefix(codecs.BOM_UTF8.decode("cp1252"))
    return text.lstrip("\ufeff").rstrip("\0\x1a").replace("\r\n", "\n").replace("\r", "\n")
