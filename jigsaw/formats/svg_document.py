"""The document around an SVG's path text. svgwrite is archived, so this is the only module that uses it."""

import importlib
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

_VALIDATORS = "svgwrite.data.svgparser"


def document(width: str, height: str, layers: list[dict[str, str]]) -> list[bytes]:
    """The text before, between and after the contents of one group for each layer's attributes."""
    drawing = _svgwrite().Drawing(size=(f"{width}mm", f"{height}mm"), viewBox=f"0 0 {width} {height}", debug=False)
    for attributes in layers:
        drawing.add(drawing.g(**attributes)).add(drawing.path())
    text = '<?xml version="1.0" encoding="UTF-8"?>\n' + drawing.tostring().replace("<defs />", "") + "\n"
    return [part.encode() for part in text.replace("<path />", "\n\0").split("\0")]


def _svgwrite() -> ModuleType:
    """Imported with its validators put off until someone calls one.

    Compiling their patterns takes longer than cutting a thousand pieces, and `debug=False` never uses them.
    """
    if "svgwrite" in sys.modules:
        return importlib.import_module("svgwrite")
    stand_in = sys.modules[_VALIDATORS] = ModuleType(_VALIDATORS)
    for name in ("is_valid_transferlist", "is_valid_pathdata", "is_valid_animation_timing"):
        setattr(stand_in, name, _on_demand(name))
    try:
        return importlib.import_module("svgwrite")
    finally:
        sys.modules.pop(_VALIDATORS, None)


def _on_demand(name: str) -> Callable[[str], Any]:
    return lambda text: getattr(importlib.import_module(_VALIDATORS), name)(text)
