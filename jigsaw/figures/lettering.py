"""A letter or a name as one silhouette. Links join its letters, as in handwriting, so that its outline reads."""

import io
import unicodedata
from importlib.resources import files
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import shapely
from fontTools.pens.svgPathPen import SVGPathPen
from fontTools.ttLib import TTFont
from shapely import affinity
from shapely.geometry.base import BaseGeometry

from jigsaw.errors import JigsawError
from jigsaw.figures.figure import Figure, as_area, as_lines
from jigsaw.inputs.areas import filled, parts_of
from jigsaw.inputs.files import one_line, read_bytes
from jigsaw.inputs.shapes import MAX_BYTES, Shape
from jigsaw.inputs.svg_path import parse_path

MAX_LETTERS = 40

# In ems.
_LINK = 0.142  # as thick as the built-in font's level strokes
_LETTER_GAP = 0.17  # wide enough for a neighbor to reach in, at the usual size and wall
_WORD_GAP = 0.25
_DETOUR = 0.14  # a link may be this much longer than the shortest, for the sake of lying lower
_DEEPEST = 0.22  # how far it reaches into a round letter
_HEIGHTS = np.arange(0, 0.65, 0.02)


def figure_from_text(text: str, font: str | Path | None = None) -> Figure:
    text = unicodedata.normalize("NFC", " ".join(text.split()))
    if not text:
        raise JigsawError("text: needs letters after it, as in text:Anna")
    if len(text) > MAX_LETTERS:
        raise JigsawError(f"a text figure holds at most {MAX_LETTERS} letters, not {len(text)}")
    if any(
        unicodedata.bidirectional(letter) in ("R", "AL") or unicodedata.category(letter)[0] == "M" for letter in text
    ):
        raise JigsawError("this script needs its letters joined or reordered; draw the text as an SVG or PNG")
    letters, right = [], 0.0
    for glyph in _glyphs(text, font):
        if glyph.is_empty:
            right += _WORD_GAP
            continue
        letters.append(affinity.translate(glyph, right + _LETTER_GAP - glyph.bounds[0]))
        right = letters[-1].bounds[2]
    if not letters:
        raise JigsawError(f'the font draws nothing for "{one_line(text)}"; use another font file')
    word = shapely.union_all(letters)
    links = shapely.union_all([_link(left, right) for left, right in pairwise(letters)])
    return Figure(text, as_area(word | links), as_lines(word.boundary & links))


def _link(left: BaseGeometry, right: BaseGeometry) -> BaseGeometry:
    """Along the baseline if that is short, but higher after such as F, which it would turn into E."""
    middles = np.array([_band(left, right, height + 0.45 * _LINK, 0.1 * _LINK) for height in _HEIGHTS.tolist()])
    starts, stops = shapely.bounds(middles & left)[:, 2], shapely.bounds(middles & right)[:, 0]
    spans = np.nan_to_num(stops - starts, nan=np.inf)
    if np.isinf(spans.min()):
        return shapely.Polygon()  # as between a comma and a quotation mark; `sturdy` bridges these
    level = int(np.argmax(spans <= spans.min() + _DETOUR))
    band = _band(left, right, float(_HEIGHTS[level]), _LINK)
    reach = shapely.box(starts[level] - _DEEPEST, -1, stops[level] + _DEEPEST, 1)
    # What lies between the nearest stroke of either letter, and no counter behind it.
    between = parts_of((band & reach) - left - right, 2)
    middle = shapely.Point((starts[level] + stops[level]) / 2, -_HEIGHTS[level] - _LINK / 2)
    link: BaseGeometry = min(between, key=middle.distance)
    return band & link.buffer(_LINK / 100, join_style="mitre")


def _band(left: BaseGeometry, right: BaseGeometry, height: float, thickness: float) -> BaseGeometry:
    return shapely.box(left.bounds[0], -height - thickness, right.bounds[2], -height)


def _glyphs(text: str, font: str | Path | None) -> list[BaseGeometry]:
    """In ems, y down from the baseline."""
    name = "the built-in font" if font is None else one_line(font, 400)
    if font is None:
        data = files("reportlab").joinpath("fonts", "VeraBd.ttf").read_bytes()
    else:
        data = read_bytes(font, name, MAX_BYTES)
    try:
        face = TTFont(io.BytesIO(data), fontNumber=0, lazy=True)
        names, glyphs, em = face.getBestCmap() or {}, face.getGlyphSet(), face["head"].unitsPerEm
        missing = [letter for letter in text if letter != " " and ord(letter) not in names]
        if not missing:
            return [shapely.Polygon() if c == " " else _outline(glyphs, names[ord(c)], em) for c in text]
    except Exception as error:  # fontTools raises many kinds on a damaged file
        raise JigsawError(f"{name} is not a font that can be read; use a TTF or OTF file") from error
    raise JigsawError(f'{name} has no "{one_line(missing[0])}" (U+{ord(missing[0]):04X}); use a font file that has it')


def _outline(glyphs: Any, name: str, em: int) -> BaseGeometry:
    pen = SVGPathPen(glyphs)
    glyphs[name].draw(pen)
    subpaths = tuple(parse_path(pen.getCommands()))
    area = filled(Shape(subpaths), em / 5000) if subpaths else shapely.Polygon()
    return affinity.affine_transform(area, [1 / em, 0, 0, -1 / em, 0, 0])
