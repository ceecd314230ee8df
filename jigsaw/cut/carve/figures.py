"""From what an option holds to a figure."""

import os
from dataclasses import replace
from typing import Any

import shapely
from shapely.geometry.base import BaseGeometry

from jigsaw.errors import JigsawError
from jigsaw.figures.figure import Figure, as_area
from jigsaw.figures.load import OUTLINES, WHIMSIES, load_figure
from jigsaw.options.shapes import is_letters, is_text
from jigsaw.options.table import flag


def figure_of(value: Any, font: Any, option: str) -> Figure:
    """From a name, a file's path or bytes, a Figure, or a shapely polygon with y down."""
    try:
        if isinstance(value, str | bytes):
            file = os.path.basename(value) if isinstance(value, str) and not is_built_in(value) else ""
            value = replace(load_figure(value, font=font), file=file)
        elif isinstance(value, BaseGeometry):
            value = Figure("shape", value)
        elif not isinstance(value, Figure):
            raise JigsawError(f"give a name, a file, a Figure or a shapely polygon, not {type(value).__name__}")
        if not 0 < value.shape.envelope.area < float("inf") or not as_area(shapely.make_valid(value.shape)).area:
            raise JigsawError(f"{value.name} has nothing filled in")
    except JigsawError as error:
        raise JigsawError(f"{flag(option)}: {error}", option) from None
    figure: Figure = value
    return figure


def is_built_in(value: Any) -> bool:
    """Whether this names a figure that needs no file."""
    return (
        is_text(value)
        or is_letters(value)
        or (isinstance(value, str) and value.strip().lower() in (*WHIMSIES, *OUTLINES))
    )


def proportions(figure: Figure) -> tuple[float, float]:
    """Its width over its height, and the share of its bounds that it fills."""
    left, top, right, bottom = figure.shape.bounds
    return (right - left) / (bottom - top), shapely.make_valid(figure.shape).area / figure.shape.envelope.area
