"""The document around an SVG's contents. svgwrite is archived, so this is the only module that imports it."""

from typing import Any, TypeAlias

Drawing: TypeAlias = Any
"""An `svgwrite.Drawing`, which has no type annotations."""


def blank_drawing(left: str, top: str, width: str, height: str, **attributes: str) -> Drawing:
    """An empty drawing at true size, whose user unit is the millimeter."""
    import svgwrite  # slow to import, and most formats never need it

    box = f"{left} {top} {width} {height}"
    return svgwrite.Drawing(size=(f"{width}mm", f"{height}mm"), viewBox=box, debug=False, **attributes)


def as_text(drawing: Drawing) -> str:
    """The whole file."""
    markup: str = drawing.tostring()
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + markup.replace("<defs />", "") + "\n"


def document(width: str, height: str, layers: list[dict[str, str]]) -> list[bytes]:
    """The text before, between and after the contents of one group for each layer's attributes."""
    drawing = blank_drawing("0", "0", width, height)
    for attributes in layers:
        drawing.add(drawing.g(**attributes)).add(drawing.path())
    return [part.encode() for part in as_text(drawing).replace("<path />", "\n\0").split("\0")]
