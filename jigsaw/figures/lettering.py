"""A letter or a name as one silhouette. Several letters stand on a bar that holds them together."""

import io
import unicodedata
from importlib.resources import files
from pathlib import Path
from typing import Any

import shapely
from fontTools.pens.svgPathPen import SVGPathPen
from fontTools.ttLib import TTFont
from shapely import affinity
from shapely.geometry.base import BaseGeometry

from jigsaw.errors import JigsawError
from jigsaw.figures.figure import Figure, as_area, as_lines
from jigsaw.inputs.areas import filled
from jigsaw.inputs.files import one_line, read_bytes
from jigsaw.inputs.shapes import MAX_BYTES, Shape
from jigsaw.inputs.svg_path import parse_path

MAX_LETTERS = 40

# In ems.
_BAR = 0.2
_FOOTING = 0.025  # how far letters sink into the bar, so that round ones hold too
_LETTER_GAP = 0.035
_WORD_GAP = 0.3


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
    if len(letters) == 1:
        return Figure(text, as_area(word))
    bar = shapely.box(word.bounds[0], -_FOOTING, right, _BAR - _FOOTING)
    return Figure(text, as_area(word | bar), as_lines(word.boundary & bar))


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
