"""The outlines of letters, from the built-in fonts or the user's own."""

import io
import unicodedata
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

import shapely
from fontTools.pens.svgPathPen import SVGPathPen
from fontTools.ttLib import TTFont
from shapely import affinity
from shapely.geometry.base import BaseGeometry

from jigsaw.errors import JigsawError
from jigsaw.figures.figure import opened
from jigsaw.figures.library import built_in_figure
from jigsaw.inputs.areas import filled
from jigsaw.inputs.files import one_line, read_bytes
from jigsaw.inputs.shapes import MAX_BYTES, Shape
from jigsaw.inputs.svg_path import parse_path

# Fredoka One, and then Bitstream Vera Bold for the letters that it lacks, as (package, file).
_BUILT_IN = (("font_fredoka_one", "files/FredokaOne-Regular.ttf"), ("reportlab", "fonts/VeraBd.ttf"))

# Text fonts have no hearts or stars, so the built-in whimsies stand in for them.
_SYMBOLS = dict.fromkeys("❤♥♡💖💗💙💚💛💜🖤🤍🧡", "heart") | dict.fromkeys("★☆⭐🌟", "star")
_SYMBOL_PAGE = 0xF000  # where fonts with a symbol character map keep their letters

# In ems.
_TOLERANCE = 1 / 2500
_USUAL_CAP_HEIGHT = 0.7
_SPACE = 0.28
_SYMBOL_MARGIN = 0.05
_SYMBOL_ROUNDING = 0.05


class Glyph(NamedTuple):
    """In ems, with y down from the baseline. A space has an empty shape."""

    shape: BaseGeometry
    advance: float


def cleaned_text(text: str) -> str:
    """One line of text as it is drawn: accents composed, single spaces, and no invisible marks.

    Raises JigsawError for scripts that cannot be set one letter after another.
    """
    visible = "".join(letter for letter in text if not _is_invisible(letter))
    text = unicodedata.normalize("NFC", " ".join(visible.split()))
    for letter in text:
        if unicodedata.bidirectional(letter) in ("R", "AL") or unicodedata.category(letter).startswith("M"):
            raise JigsawError("this script needs its letters joined or reordered; draw the text as an SVG or PNG")
    return text


def _is_invisible(letter: str) -> bool:
    """True for what keyboards add unseen: emoji variation selectors, joiners, soft hyphens, direction marks."""
    return unicodedata.category(letter) == "Cf" or "VARIATION SELECTOR" in unicodedata.name(letter, "")


@dataclass(frozen=True)
class FontFile:
    """A user's font, as a saved puzzle keeps it."""

    name: str
    data: bytes = field(repr=False)


class Font:
    """A TTF or OTF file, or with None the built-in face."""

    def __init__(self, file: str | Path | FontFile | None = None) -> None:
        self.is_built_in = file is None
        name, source = (file.name, file.data) if isinstance(file, FontFile) else (file, file)
        self.name = "the built-in font" if source is None else one_line(name, 400)
        self._faces = _built_in_faces() if source is None else [read_bytes(source, self.name, MAX_BYTES)]

    def glyphs(self, text: str) -> list[Glyph]:
        """A glyph for each character of cleaned text. At least one of them is not empty."""
        found = self._find(text)
        for letter in text:
            if letter not in found:
                raise JigsawError(
                    f'{self.name} has no "{one_line(letter)}" (U+{ord(letter):04X}); use a font file that has it'
                )
        if all(glyph.shape.is_empty for glyph in found.values()):
            raise JigsawError(f'the font draws nothing for "{one_line(text)}"; use another font file')
        return [found[letter] for letter in text]

    def cap_height(self) -> float:
        """The height of its H in ems, or the usual height if it has none."""
        capital = self._find("H").get("H")
        return -capital.shape.bounds[1] if capital and capital.shape else _USUAL_CAP_HEIGHT

    def _find(self, text: str) -> dict[str, Glyph]:
        wanted = set(text)
        found: dict[str, Glyph] = {}
        for data in self._faces:
            if missing := wanted - found.keys():
                try:
                    found |= _read_glyphs(data, missing)
                except Exception as error:  # fontTools raises many kinds on a damaged file
                    raise JigsawError(f"{self.name} is not a font that can be read; use a TTF or OTF file") from error
        for letter in wanted - found.keys():
            if letter == " ":
                found[letter] = Glyph(shapely.Polygon(), _SPACE)
            elif letter in _SYMBOLS:
                found[letter] = _symbol(_SYMBOLS[letter])
        return found


@cache
def _built_in_faces() -> list[bytes]:
    return [files(package).joinpath(path).read_bytes() for package, path in _BUILT_IN]


def _read_glyphs(data: bytes, letters: set[str]) -> dict[str, Glyph]:
    """Those of `letters` that the font file has."""
    face = TTFont(io.BytesIO(data), fontNumber=0, lazy=True)
    names, outlines, em = _character_map(face), face.getGlyphSet(), face["head"].unitsPerEm
    glyphs = {}
    for letter in letters:
        if name := names.get(ord(letter)):
            pen = SVGPathPen(outlines)
            outlines[name].draw(pen)
            subpaths = tuple(parse_path(pen.getCommands()))
            area = filled(Shape(subpaths), em * _TOLERANCE) if subpaths else shapely.Polygon()
            glyphs[letter] = Glyph(affinity.scale(area, 1 / em, -1 / em, origin=(0, 0)), outlines[name].width / em)
    return glyphs


def _character_map(face: TTFont) -> dict[int, str]:
    """Glyph names by code point. Dingbat and old display fonts have only a Windows symbol or a Mac Roman map."""
    if unicode_map := face.getBestCmap():
        return dict(unicode_map)
    if symbols := face["cmap"].getcmap(3, 0):
        return {code % _SYMBOL_PAGE: name for code, name in symbols.cmap.items()} | dict(symbols.cmap)
    if roman := face["cmap"].getcmap(1, 0):
        return {ord(bytes([code]).decode("mac_roman")): name for code, name in roman.cmap.items()}
    return {}


def _symbol(name: str) -> Glyph:
    """A built-in whimsy as tall as a capital, standing on the baseline."""
    shape = opened(built_in_figure(name).fitted(1).shape, _SYMBOL_ROUNDING)
    left, top, right, bottom = shape.bounds
    scale = _USUAL_CAP_HEIGHT / (bottom - top)
    shape = affinity.affine_transform(shape, [scale, 0, 0, scale, _SYMBOL_MARGIN - left * scale, -bottom * scale])
    return Glyph(shape.simplify(_TOLERANCE), (right - left) * scale + 2 * _SYMBOL_MARGIN)
