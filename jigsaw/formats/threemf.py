"""3MF: millimeters, z up, in the positive octant, with a named object for each piece."""

import zipfile
from collections.abc import Iterable
from typing import BinaryIO
from xml.sax.saxutils import quoteattr

from jigsaw.errors import JigsawError
from jigsaw.formats import digits
from jigsaw.formats.workshop.plates import Part, SolidFormat
from jigsaw.geometry.curves import RESOLUTION

_XML = '<?xml version="1.0" encoding="UTF-8"?>\n'
_PACKAGE = "http://schemas.openxmlformats.org/package/2006"
_MODEL = "3D/3dmodel.model"
_FIXED_FILES = {
    "[Content_Types].xml": f'{_XML}<Types xmlns="{_PACKAGE}/content-types">'
    '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
    '<Default Extension="model" ContentType="application/vnd.ms-package.3dmanufacturing-3dmodel+xml"/></Types>\n',
    "_rels/.rels": f'{_XML}<Relationships xmlns="{_PACKAGE}/relationships"><Relationship Id="model" Target="/{_MODEL}" '
    'Type="http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel"/></Relationships>\n',
}
_HEAD = (
    f'{_XML}<model unit="millimeter" xml:lang="en-US" '
    'xmlns="http://schemas.microsoft.com/3dmanufacturing/core/2015/02">\n'
    '<metadata name="Application">jigsawkit</metadata>\n<resources>\n'
)

# Past 2 GiB, a zip needs extensions that some slicers lack.
_MOST_BYTES = 1_900_000_000
_MOST_TRIANGLES = 25_000_000


def _write(file: BinaryIO, parts: Iterable[Part]) -> None:
    # Entries that are opened by name are dated 1980, so the bytes are the same each time.
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=2) as package:
        for name, content in _FIXED_FILES.items():
            with package.open(name, "w") as entry:
                entry.write(content.encode())
        with package.open(_MODEL, "w") as model:
            model.write(_HEAD.encode())
            items, written = [], 0
            for number, part in enumerate(parts, 1):
                text = _object(number, part)
                if (written := written + len(text)) > _MOST_BYTES:
                    raise JigsawError(f"a 3MF file holds about {number - 1:,} such pieces: use fewer, or write STL")
                model.write(text)
                items.append(f'<item objectid="{number}"/>\n')
            model.write(f"</resources>\n<build>\n{''.join(items)}</build>\n</model>\n".encode())


def _object(number: int, part: Part) -> bytes:
    x, y, z = (digits.decimal(axis, b'"') for axis in part.vertices.T)
    a, b, c = (digits.whole(corner, b'"') for corner in part.faces.T)
    text, end = digits.literal, digits.literal(b'"/>\n')
    return b"".join(
        [
            f'<object id="{number}" name={quoteattr(part.name)} type="model"><mesh><vertices>\n'.encode(),
            digits.render(len(part.vertices), text(b"<vertex x="), x, text(b'" y='), y, text(b'" z='), z, end),
            b"</vertices><triangles>\n",
            digits.render(len(part.faces), text(b"<triangle v1="), a, text(b'" v2='), b, text(b'" v3='), c, end),
            b"</triangles></mesh></object>\n",
        ]
    )


SOLIDS = SolidFormat(
    "a 3MF file", _write, lambda extent: RESOLUTION, bytes_a_triangle=14, most_triangles=_MOST_TRIANGLES
)
prepare = SOLIDS.prepare
