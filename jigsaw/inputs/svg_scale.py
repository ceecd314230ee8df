"""How large an SVG drawing is: from its own units, or else from the program that wrote it."""

import re
from dataclasses import dataclass
from xml.etree.ElementTree import Element

from jigsaw.geometry.ragged import Floats
from jigsaw.inputs import svg_values as values
from jigsaw.inputs.placing import affine
from jigsaw.inputs.shapes import Units, UnreadableError

_CSS_VIEWPORT = (300.0, 150.0)  # px; what a browser gives a drawing that states no size
_HEAD_CHARACTERS = 4000  # programs name themselves before the root element or in it
_OLD_INKSCAPE = re.compile(r"0\.([1-8]\d|9[01])")  # 0.92 changed from 90 px/in to 96


@dataclass(frozen=True, eq=False)
class Page:
    to_mm: Floats  # the map from the root element's coordinates
    viewport: tuple[float, float]  # in the root element's coordinates
    size: tuple[float, float] | None  # in mm, if the file has a page
    units: Units


def read_page(root: Element, text: str) -> Page:
    """`root` is the tree of the document `text`."""
    stated = [root.get(side, "").strip().lower() for side in ("width", "height")]
    is_physical = any(side.endswith(tuple(values.REAL_UNITS)) for side in stated)
    width, height = (0 if side.endswith(("%", "vw", "vh")) else values.length(side, 0) for side in stated)
    if min(width, height) < 0:
        raise UnreadableError("has a negative width or height")
    if box := values.view_box(root):
        width = width or (height * box[2] / box[3] if height else box[2])
        height = height or width * box[3] / box[2]

    px_per_inch, units = (96, Units()) if is_physical and box else _assumed(root, text, is_physical)
    mm_per_px = 25.4 / px_per_inch
    to_mm = affine(a=mm_per_px, d=mm_per_px)
    if not (width and height):
        return Page(to_mm, _CSS_VIEWPORT, None, units)
    matrix, viewport = values.fitted(root, width, height)
    page_scale = values.MM_PER_PX if is_physical else mm_per_px
    return Page(to_mm @ matrix, viewport, (round(width * page_scale, 9), round(height * page_scale, 9)), units)


def _assumed(root: Element, text: str, is_physical: bool) -> tuple[int, Units]:
    """Return the px to an inch of a drawing whose coordinates have no physical unit, and how sure that is."""
    lack = "no viewBox" if is_physical else "no units"
    # "Export As" leaves no comment, but names the root element after its layer.
    exported = root.get("id", "").startswith("Layer_") and "data-name" in root.attrib
    if exported or re.search(r"Adobe ?Illustrator", text[:_HEAD_CHARACTERS]):
        return 72, Units("assumed", f"{lack}: read as Illustrator writes, at 72 px/in")
    if _OLD_INKSCAPE.match(root.get("inkscape:version", "")):
        return 90, Units("assumed", f"{lack}: read as Inkscape wrote before 0.92, at 90 px/in")
    if "xmlns:serif" in root.attrib:
        return 96, Units("unknown", "its size is unknown, as Affinity does not save its dpi: read at 96 px/in")
    return 96, Units("assumed", f"{lack}: read at 96 px/in")
