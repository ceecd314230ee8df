"""The built-in whimsies, and the themes that they belong to."""

from functools import cache
from pathlib import Path

from jigsaw.figures.figure import Figure
from jigsaw.figures.vector import figure_from_drawing
from jigsaw.inputs.drawing import read_drawing

_ART = Path(__file__).with_name("art")

WHIMSIES = tuple(sorted(path.stem for path in _ART.glob("*.svg")))


@cache
def built_in_figure(name: str) -> Figure:
    """The drawing of one of WHIMSIES."""
    return figure_from_drawing(read_drawing(_ART / f"{name}.svg"), name, name)
