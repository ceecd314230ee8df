"""Any program's SVG or DXF file, as cubics in millimeters."""

import gzip
import io
import zlib
from dataclasses import replace
from pathlib import Path

import numpy as np

from edgecheck.text import read_text
from jigsaw.errors import JigsawError
from jigsaw.inputs.files import display_name, read_bytes, too_large
from jigsaw.inputs.shapes import MAX_BYTES, MAX_CUBICS, Drawing, Shape, Subpath, UnreadableError
from jigsaw.inputs.sniff import BINARY_DXF, GZIP, is_drawing, is_svg

__all__ = ["Drawing", "Shape", "Subpath", "read_drawing"]


def read_drawing(source: str | Path | bytes, name: str | None = None, most_segments: int = MAX_CUBICS) -> Drawing:
    """Read SVG, SVGZ or DXF, told apart by content. `name` is what messages call the file.

    XML entities are never expanded, and nothing that the file links to is opened.
    """
    name = name or display_name(source, "the drawing")
    data = read_bytes(source, name, MAX_BYTES)
    try:
        with np.errstate(all="ignore"):  # the readers refuse coordinates that overflowed
            return _read(_unzipped(data, name) if data.startswith(GZIP) else data, most_segments)
    except UnreadableError as error:
        raise JigsawError(f"{name} {error}") from None


def _read(data: bytes, most_segments: int) -> Drawing:
    if data.startswith(BINARY_DXF):
        from jigsaw.inputs.dxf import read_dxf

        return read_dxf(data, most_segments)
    if is_drawing(data):
        text = read_text(data)
        if is_svg(data):
            from jigsaw.inputs.svg import read_svg

            drawing = read_svg(text.content, most_segments)
        else:
            from jigsaw.inputs.dxf import read_dxf

            drawing = read_dxf(text.content, most_segments)
        return replace(drawing, notes=(*drawing.notes, *text.notes))
    raise UnreadableError("is not an SVG or DXF drawing; if it is a PDF, PostScript or DWG file, export it as SVG")


def _unzipped(data: bytes, name: str) -> bytes:
    try:
        data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_BYTES + 1)
    except (OSError, EOFError, zlib.error):
        raise UnreadableError("is compressed, and damaged or cut short") from None
    if len(data) > MAX_BYTES:
        raise too_large(f"{name}, once unpacked,", MAX_BYTES)
    return data
