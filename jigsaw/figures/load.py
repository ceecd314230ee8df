"""From what the user typed to a figure."""

import difflib
import math
from pathlib import Path

import shapely

from jigsaw.errors import JigsawError
from jigsaw.figures.figure import Figure
from jigsaw.figures.library import WHIMSIES, built_in_figure
from jigsaw.figures.vector import MAX_SEGMENTS, figure_from_drawing
from jigsaw.inputs.drawing import read_drawing
from jigsaw.inputs.files import display_name, one_line, read_bytes
from jigsaw.inputs.shapes import MAX_BYTES
from jigsaw.inputs.sniff import is_drawing
from jigsaw.inputs.tangles import overlaying
from jigsaw.options.shapes import TEXT, is_text

__all__ = ["OUTLINES", "WHIMSIES", "is_file_spec", "load_figure", "silhouette_names"]

OUTLINES = ("circle", "ellipse", "heart", "hexagon")

_MOST_SEGMENTS_READ = 2 * MAX_SEGMENTS  # since some may lie off the page
_LONGEST_NAME = 100  # a longer word is not looked for on disk, where it could be too long for a path

# Sides, and height over width.
_POLYGONS = {"circle": (1440, 1.0), "ellipse": (1440, 0.7), "hexagon": (6, 1.0)}


def load_figure(spec: str | Path | bytes, *, font: str | Path | None = None) -> Figure:
    """A built-in name, `text:Words` set in `font`, or an SVG, PNG or JPEG silhouette as a path or as bytes.

    A built-in name wins over a file of that name; write `./cat` for the file.
    """
    if isinstance(spec, str):
        word = spec.strip().lower()
        if is_text(word):
            from jigsaw.figures.lettering import figure_from_text

            return figure_from_text(spec.strip()[len(TEXT) :], font)
        if word in _POLYGONS:
            sides, height = _POLYGONS[word]
            angles = [math.tau * side / sides for side in range(sides)]
            return Figure(word, shapely.Polygon([(math.cos(a), height * math.sin(a)) for a in angles]))
        if word in WHIMSIES:
            return built_in_figure(word)
        if not is_file_spec(spec):
            raise _unknown(spec.strip())
    name, source = silhouette_names(spec)
    data = read_bytes(spec, source, MAX_BYTES)
    if is_drawing(data):
        with overlaying(source):
            return figure_from_drawing(read_drawing(data, source, _MOST_SEGMENTS_READ), name, source)
    from jigsaw.figures.raster import figure_from_picture
    from jigsaw.inputs.picture import load_with_alpha

    with overlaying(source):
        return figure_from_picture(*load_with_alpha(data, source), name, source)


def silhouette_names(file: str | Path | bytes) -> tuple[str, str]:
    """Return what a file's figure is called, and what messages call the file."""
    return "silhouette" if isinstance(file, bytes) else one_line(Path(file).stem), display_name(file, "the silhouette")


def is_file_spec(spec: str | Path | bytes) -> bool:
    """True if `load_figure` would read a file for this, whether or not the file is there."""
    if not isinstance(spec, str):
        return True
    word = spec.strip().lower()
    if is_text(word) or word in _POLYGONS or word in WHIMSIES:
        return False
    return bool(set(word) & set("./\\")) or (len(word) <= _LONGEST_NAME and Path(spec).is_file())


def _unknown(typed: str) -> JigsawError:
    known = sorted({*WHIMSIES, *OUTLINES})
    shown, word = one_line(typed, 40), typed.lower()
    if any(part.strip() in known for part in word.split(",")):
        advice = "give one name at a time, and repeat --whimsy or --void for more"
    elif near := difflib.get_close_matches(word, known, n=1):
        advice = f"did you mean {near[0]}?"
        if typed.istitle():
            advice += f" For its letters, use text:{shown}"
    else:
        advice = f"use text:{shown} for its letters, a file, or one of {', '.join(known)}"
    return JigsawError(f'there is no figure or file named "{shown}"; {advice}')
