"""DXF R2000 in millimeters, y up: one LWPOLYLINE for each stroke, since some CAM programs ignore splines."""

import io
import threading
from collections.abc import Iterable
from functools import partial
from typing import BinaryIO

import ezdxf
import numpy as np
from ezdxf import colors, filemanagement, units
from ezdxf.lldxf.const import VALID_DXF_LINEWEIGHTS

from jigsaw.arrange.placing import Size
from jigsaw.formats import digits
from jigsaw.formats.cut_files import prepare_cut_file
from jigsaw.formats.strokes import Contents, LineFormat, Spell, Strokes
from jigsaw.geometry.curves import Curves
from jigsaw.geometry.ragged import Ints
from jigsaw.options import Output

_USUAL_TOLERANCE = 0.02
_X, _Y = b"\n 10", b"\n 20"
_STROKE_HANDLES = range(0x1000, 0x1000_0000)
_BLACK = 7  # or white, on a dark screen
_EZDXF_SETTINGS = threading.Lock()


def _speller(output: Output, size: Size) -> Spell:
    return partial(_spell, output.tolerance or _USUAL_TOLERANCE, size[1])


def _spell(tolerance: float, height: float, cuts: Curves, offsets: Ints) -> tuple[list[bytes], Ints]:
    lines = cuts.flatten_within(tolerance)
    x, y = np.delete(lines.points, lines.offsets[:-1], axis=0).T
    rows = lines.offsets[offsets] - offsets
    columns = digits.literal(_X), digits.decimal(x, b"\n"), digits.literal(_Y), digits.decimal(height - y, b"\n")
    return digits.render_groups(rows, *columns), np.diff(rows)


def _write(file: BinaryIO, output: Output, contents: Contents, strokes: Iterable[Strokes]) -> None:
    head, owner, tail = _document(output, contents)
    file.write(head)
    handles = iter(_STROKE_HANDLES)
    for layer, *columns, texts in strokes:
        for (x, y), is_closed, count, text in zip(*(each.tolist() for each in columns), texts, strict=True):
            file.write(
                f"\n  0\nLWPOLYLINE\n  5\n{next(handles):X}\n330\n{owner}\n100\nAcDbEntity\n  8\n{layer.upper()}"
                f"\n100\nAcDbPolyline\n 90\n{count + (not is_closed)}\n 70\n{int(is_closed)}"
                f"\n 10\n{x:.3f}\n 20\n{contents.size[1] - y:.3f}".encode()
            )
            # A closed polyline does not repeat its first point.
            file.write(text[: text.rindex(_X)] if is_closed else text)
    file.write(tail)


def _document(output: Output, contents: Contents) -> tuple[bytes, str, bytes]:
    """The text before the entities, the handle of their owner, and the text after them."""
    size, ((left, top), (right, bottom)) = contents.size, contents.bounds.tolist()
    low, high = np.round([(left, size[1] - bottom, 0), (right, size[1] - top, 0)], 3).tolist()
    weight = min(VALID_DXF_LINEWEIGHTS, key=lambda hundredths: abs(hundredths - 100 * output.stroke_width))
    text = io.StringIO()
    # ezdxf's only switch for leaving out dates and random ids is a global.
    with _EZDXF_SETTINGS:
        settings = ezdxf.options  # type: ignore[attr-defined]
        before, settings.write_fixed_meta_data_for_testing = settings.write_fixed_meta_data_for_testing, True
        try:
            drawing = filemanagement.new("R2000", units=units.MM)
            for name in contents.layers:
                drawing.layers.add(name.upper(), color=_color_index(output.color_of(name)), lineweight=weight)
            space = drawing.modelspace()
            # ezdxf copies the extents into the header only if neither is the origin.
            space.dxf.extmin, space.dxf.extmax = drawing.header["$EXTMIN"], drawing.header["$EXTMAX"] = low, high
            space.dxf.limmin, space.dxf.limmax = (0, 0), size
            drawing.set_modelspace_vport(1.1 * max(size[1], size[0] / 1.4), (size[0] / 2, size[1] / 2))
            drawing.entitydb.handles.reset(f"{_STROKE_HANDLES.stop:X}")
            # Left to itself, ezdxf adds these in the order of a set, which differs from run to run.
            for kind in sorted(drawing.entitydb.dxf_types_in_use()):
                drawing.classes.add_class(kind)
            drawing.write(text)
        finally:
            settings.write_fixed_meta_data_for_testing = before
    head, title, tail = text.getvalue().partition("\n  2\nENTITIES")
    return (head + title).encode(), space.block_record_handle, tail.encode()


def _color_index(color: str) -> int:
    """The nearest of the 255 colors that R2000 has."""
    wanted = np.frombuffer(bytes.fromhex(color[1:]), dtype=np.uint8)
    palette = np.array([(0, 0, 0) if index == _BLACK else colors.aci2rgb(index) for index in range(1, 256)])
    return 1 + int(np.square(palette - wanted).sum(axis=1).argmin())


LINES = LineFormat(_speller, _write, bytes_a_piece=1500, states_bounds=True)
prepare = partial(prepare_cut_file, LINES)
