"""Someone else's file, judged as `jigsaw check` judges it."""

import re
from typing import Any

import numpy as np

import jigsaw
from jigsaw.formats.illustration import INK, label, new_page
from jigsaw.formats.svg_document import as_text
from jigsaw.studio.order import MOST_PIECES
from jigsaw.studio.uploads import Upload
from jigsaw.verify.meshes import Footprint

OPTIONS = ("min_wall", "kerf", "fit_tolerance", "size", "cut_color", "cut_layer")

_MOST_TRIANGLES_DRAWN = 3_000_000
_FAULT = "#d62718"


def verdict(upload: Upload, options: dict[str, Any]) -> dict[str, Any]:
    """The drawing is made from the geometry that was read, so nothing of the file's own markup is in it."""
    for name in ("cut_color", "cut_layer"):
        options[name] = options[name] and re.split(r"\s*,\s*(?![^(]*\))", options[name])
    found = jigsaw.check(upload.path.read_bytes(), name=upload.name, **options)
    report, drawing = found.to_dict(), None
    if found.report.pieces > MOST_PIECES or report.get("triangles", 0) > _MOST_TRIANGLES_DRAWN:
        report["notes"].append("this file is too large for the studio to draw")
    else:
        drawing = _from_above(found._footprints) if found._footprints else found.marked_svg()
    return {"report": report, "drawing": drawing}


def _from_above(footprints: list[Footprint]) -> str:
    """Return an SVG of a mesh's bodies, in which each faulty one is red and bears its name."""
    outlines = [footprint.outline() for footprint in footprints]
    points = np.concatenate(outlines).reshape(-1, 2)
    low, extent = points.min(axis=0), np.ptp(points, axis=0)
    unit = max(float(extent.max()), 0.001) / 100
    drawing = new_page(*(low - 3 * unit), *(extent + 6 * unit))
    for footprint, segments in sorted(
        zip(footprints, outlines, strict=True), key=lambda pair: bool(pair[0].fault_name)
    ):
        d = "".join("M{:.2f} {:.2f}L{:.2f} {:.2f}".format(*ends) for ends in segments.reshape(-1, 4).tolist())
        color, width = (_FAULT, 0.5) if footprint.fault_name else (INK, 0.12)
        drawing.add(drawing.path(d, stroke=color, stroke_width=f"{width * unit:.3g}", fill="none"))
        if footprint.fault_name:
            x, y = segments.mean(axis=(0, 1)).tolist()
            drawing.add(label(drawing, x, y, 2.2 * unit, footprint.fault_name, fill=_FAULT, text_anchor="middle"))
    return as_text(drawing)
