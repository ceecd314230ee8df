"""3MF: millimeters, z up, in the positive octant, with a named object for each piece.

A piece in color is still one mesh, made of a closed run of triangles for each filament. The triangles carry their
color as the standard has it. PrusaSlicer would take the standard's components for separate objects, so the runs are
also listed in its own settings file, which makes each a part with its extruder. Bambu Studio and OrcaSlicer
read that file too, but only if the name of the application holds "PrusaSlicer".
"""

import zipfile
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import BinaryIO
from xml.sax.saxutils import quoteattr

import numpy as np

from jigsaw.errors import JigsawError
from jigsaw.formats import digits
from jigsaw.formats.mesh_writer import MeshWriter
from jigsaw.formats.part import Part
from jigsaw.formats.workshop.plates import PlateFormat
from jigsaw.geometry import ragged
from jigsaw.geometry.curves import RESOLUTION

_XML = '<?xml version="1.0" encoding="UTF-8"?>\n'
_PACKAGE = "http://schemas.openxmlformats.org/package/2006"
_MODEL = "3D/3dmodel.model"
_SETTINGS = "Metadata/Slic3r_PE_model.config"
_FIXED_FILES = {
    "[Content_Types].xml": f'{_XML}<Types xmlns="{_PACKAGE}/content-types">'
    '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
    '<Default Extension="config" ContentType="application/xml"/>'
    '<Default Extension="model" ContentType="application/vnd.ms-package.3dmanufacturing-3dmodel+xml"/></Types>\n',
    "_rels/.rels": f'{_XML}<Relationships xmlns="{_PACKAGE}/relationships"><Relationship Id="model" Target="/{_MODEL}" '
    'Type="http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel"/></Relationships>\n',
}
_HEAD = (
    f'{_XML}<model unit="millimeter" xml:lang="en-US" '
    'xmlns="http://schemas.microsoft.com/3dmanufacturing/core/2015/02">\n'
    '<metadata name="Application">{}</metadata>\n<resources>\n'
)

# Past 2 GiB, a zip needs extensions that some slicers lack.
_MOST_BYTES = 1_900_000_000
_MOST_TRIANGLES = 25_000_000

_TRIANGLES_AT_ONCE = 30_000
_MATERIALS = 1  # the id of the filament colors, which come before all objects


class ThreeMfWriter(MeshWriter[Part]):
    def __init__(self, file: BinaryIO, colors: tuple[str, ...] = ()) -> None:
        self._colors, self._written = colors, 0
        self._items: list[str] = []
        self._settings: list[str] = []
        # Entries that are opened by name are dated 1980, so the bytes are the same each time.
        self._package = zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1)
        for name, content in _FIXED_FILES.items():
            self._add_entry(name, content)
        self._model = self._package.open(_MODEL, "w")
        head = _HEAD.format("jigsawkit, with parts as PrusaSlicer lists them" if colors else "jigsawkit")
        if colors:
            bases = "".join(f'<base name="{color}" displaycolor="{color.upper()}"/>' for color in colors)
            head += f'<basematerials id="{_MATERIALS}">{bases}</basematerials>\n'
        self._waiting: list[Part] = []
        self._deflater = ThreadPoolExecutor(1)
        self._deflating = self._deflater.submit(self._model.write, head.encode())

    def write(self, batches: Iterable[Part]) -> None:
        # A zip that a failure left open would try to finish itself later, in a file that is gone.
        with self._package, self._model, self._deflater:
            super().write(batches)

    def encoder(self) -> Callable[[Part], Part]:
        return lambda part: part

    def add(self, encoded: Part) -> None:
        self._waiting.append(encoded)
        if sum(len(part.faces) for part in self._waiting) > _TRIANGLES_AT_ONCE:
            self._write_waiting()

    def _write_waiting(self) -> None:
        """Turn the waiting parts into text, which is deflated on another thread while the next ones are made."""
        text = []
        for part, mesh in zip(self._waiting, _mesh_texts(self._waiting), strict=True):
            self._written += len(mesh)
            if self._written > _MOST_BYTES:
                raise JigsawError(f"a 3MF file holds about {len(self._items):,} such pieces: use fewer, or write STL")
            number = len(self._items) + 1 + (_MATERIALS if self._colors else 0)
            color = f' pid="{_MATERIALS}" pindex="{part.colors[0][0]}"' if part.colors else ""
            head = f'<object id="{number}" name={quoteattr(part.name)} type="model"{color}>'
            text += [head.encode(), mesh, b"</object>\n"]
            self._items.append(f'<item objectid="{number}"/>\n')
            if part.colors:
                self._settings.append(self._slicer_parts(number, part))
        self._deflating.result()
        self._waiting, self._deflating = [], self._deflater.submit(self._model.write, b"".join(text))

    def finish(self) -> None:
        if self._waiting:
            self._write_waiting()
        self._deflating.result()
        self._model.write(f"</resources>\n<build>\n{''.join(self._items)}</build>\n</model>\n".encode())
        self._model.close()
        if self._settings:
            self._add_entry(_SETTINGS, f"{_XML}<config>\n{''.join(self._settings)}</config>\n")
        self._package.close()

    def _add_entry(self, name: str, content: str) -> None:
        with self._package.open(name, "w") as entry:
            entry.write(content.encode())

    def _slicer_parts(self, number: int, part: Part) -> str:
        volumes = "".join(
            f'<volume firstid="{faces[0]}" lastid="{faces[-1]}">'
            f'<metadata type="volume" key="name" value="{self._colors[color]}"/>'
            f'<metadata type="volume" key="extruder" value="{color + 1}"/></volume>\n'
            for color, faces in part.colors
        )
        name = f'<metadata type="object" key="name" value={quoteattr(part.name)}/>'
        # The slicers show an object of one part with the object's own extruder.
        extruder = f'<metadata type="object" key="extruder" value="{part.colors[0][0] + 1}"/>'
        return f'<object id="{number}" instances_count="1">{name}{extruder}\n{volumes}</object>\n'


def _mesh_texts(parts: list[Part]) -> list[bytes]:
    """Return the <mesh> element of each part."""
    text = digits.literal
    x, y, z = (digits.decimal(axis, b'"') for axis in np.concatenate([part.vertices for part in parts]).T)
    a, b, c = (digits.whole(corner, b'"') for corner in np.concatenate([part.faces for part in parts]).T)
    color: list[digits.Column] = []
    if any(part.colors for part in parts):
        runs = [run for part in parts for run in part.colors or [(-1, range(len(part.faces)))]]
        colors = np.repeat([color for color, _ in runs], [len(faces) for _, faces in runs])
        cells = [*text(f'" pid="{_MATERIALS}" p1='.encode()), *digits.whole(colors.clip(min=0), b'"')]
        color = [digits.only(cells, colors >= 0)]
    vertices = digits.render_groups(
        ragged.offsets_of([len(part.vertices) for part in parts]),
        *(text(b"<vertex x="), x, text(b'" y='), y, text(b'" z='), z, text(b'"/>\n')),
    )
    triangles = digits.render_groups(
        ragged.offsets_of([len(part.faces) for part in parts]),
        *(text(b"<triangle v1="), a, text(b'" v2='), b, text(b'" v3='), c, *color, text(b'"/>\n')),
    )
    return [
        b"<mesh><vertices>\n%b</vertices><triangles>\n%b</triangles></mesh>" % each
        for each in zip(vertices, triangles, strict=True)
    ]


prepare = PlateFormat(
    "a 3MF file",
    ThreeMfWriter,
    lambda extent: RESOLUTION,
    bytes_a_triangle=14,
    most_triangles=_MOST_TRIANGLES,
    holds_colors=True,
).prepare
