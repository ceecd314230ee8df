"""The outlines of letters, from the built-in fonts or the user's own."""

import unicodedata
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from itertools import accumulate, groupby
from pathlib import Path
from typing import TypeAlias

import shapely
from fontTools.unicodedata import script
from shapely import affinity

from jigsaw.errors import JigsawError
from jigsaw.figures.figure import opened
from jigsaw.figures.library import built_in_figure
from jigsaw.figures.shaping import REGULAR, TOLERANCE, Face, Glyph, directed_runs
from jigsaw.inputs.files import one_line, read_bytes
from jigsaw.inputs.shapes import MAX_BYTES
from jigsaw.options.lettering import Lettering

_FILES = {
    "fredoka": ("font_fredoka_one", "FredokaOne-Regular.ttf"),
    "nunito": ("fontpkg_nunito", "Nunito[wght].ttf"),
    "rubik": ("fontpkg_rubik", "Rubik[wght].ttf"),
    "comfortaa": ("fontpkg_comfortaa", "Comfortaa[wght].ttf"),
    "garamond": ("fontpkg_eb_garamond", "EBGaramond[wght].ttf"),
    "vibes": ("fontpkg_great_vibes", "GreatVibes-Regular.ttf"),
}

# The fonts of each built-in face, with their weights. Later ones serve the alphabets that earlier ones lack:
# Nunito has Vietnamese and Cyrillic, Rubik has Hebrew and Arabic, and Comfortaa and EB Garamond have Greek.
_FACES = {
    "round": (("fredoka", REGULAR), ("nunito", 900), ("rubik", 600), ("comfortaa", 700)),
    "serif": (("garamond", 500), ("rubik", REGULAR)),
    "script": (("vibes", REGULAR), ("garamond", 500), ("rubik", REGULAR)),
}

# Text fonts have no hearts or stars, so the built-in whimsies stand in for them.
_SYMBOLS = dict.fromkeys("❤♥♡💖💗💙💚💛💜🖤🤍🧡", "heart") | dict.fromkeys("★☆⭐🌟", "star")
_JOINERS = "\N{ZERO WIDTH NON-JOINER}\N{ZERO WIDTH JOINER}"  # part of the spelling of Persian and of Indian languages

# In ems.
_USUAL_CAP_HEIGHT = 0.7
_SPACE = 0.28
_SYMBOL_MARGIN = 0.05
_SYMBOL_ROUNDING = 0.05


def cleaned_text(text: str) -> str:
    """One line of text as it is drawn: accents composed, single spaces, and no invisible marks."""
    visible = "".join(letter for place, letter in enumerate(text) if not _is_stray(letter, text[place - 1 : place]))
    return unicodedata.normalize("NFC", " ".join(visible.split()))


def _is_stray(letter: str, before: str) -> bool:
    """True for what keyboards add unseen: emoji variation selectors and joiners, soft hyphens, direction marks."""
    if letter in _JOINERS and before and unicodedata.category(before) in ("Lo", "Mn"):
        return False
    return unicodedata.category(letter) == "Cf" or "VARIATION SELECTOR" in unicodedata.name(letter, "")


@dataclass(frozen=True)
class FontFile:
    """A user's font, as a saved puzzle keeps it."""

    name: str
    data: bytes = field(repr=False)


FontLike: TypeAlias = str | Path | FontFile | Lettering | None
"""A TTF or OTF file, all the options for lettering, or None for the built-in face."""


def lettering_of(font: FontLike) -> Lettering:
    return font if isinstance(font, Lettering) else Lettering(font)


class Font:
    """A TTF or OTF file, or with None the built-in `face`."""

    def __init__(self, file: str | Path | FontFile | None = None, face: str = "round") -> None:
        self.is_built_in = file is None
        name, source = (file.name, file.data) if isinstance(file, FontFile) else (file, file)
        self.name = "the built-in font" if source is None else one_line(name, 400)
        if source is None:
            self._faces = [_built_in(*each) for each in _FACES[face]]
        else:
            self._faces = [Face(read_bytes(source, self.name, MAX_BYTES))]
        if not self._faces[0].is_readable:
            raise JigsawError(f"{self.name} is not a font that can be read; use a TTF or OTF file")

    def glyphs(self, text: str, ligatures: bool = True) -> list[Glyph]:
        """The glyphs of cleaned text, from left to right. At least one of them is not empty."""
        glyphs = [glyph for run in directed_runs(text) for glyph in self._run(*run, ligatures)]
        if all(glyph.shape.is_empty for glyph in glyphs):
            raise JigsawError(f'the font draws nothing for "{one_line(text)}"; use another font file')
        return glyphs

    def cap_height(self, text: str) -> float:
        """The height in ems of the H of the font that sets this text, or the usual height if it has none."""
        face = self._by_preference(text)[0]
        capital = face.glyphs("H", False, False)[0].shape if face.has("H") else None
        return -capital.bounds[1] if capital else _USUAL_CAP_HEIGHT

    def _by_preference(self, text: str) -> list[Face]:
        """The fonts that have all the letters come first, so that a name is not a patchwork."""
        letters = "".join(letter for letter in text if letter.isalnum())
        return sorted(self._faces, key=lambda face: not (letters and face.has(letters)))

    def _run(self, text: str, is_right_to_left: bool, ligatures: bool) -> list[Glyph]:
        faces, step = self._by_preference(text), -1 if is_right_to_left else 1
        owners = [next((face for face in faces if face.has(letter)), None) for letter in text]
        parts = []
        for (face, _), places in groupby(enumerate(_scripts(text)), lambda each: (owners[each[0]], each[1])):
            run = "".join(text[place] for place, _ in places)
            parts.append(face.glyphs(run, is_right_to_left, ligatures) if face else [*map(self._stand_in, run[::step])])
        return [glyph for part in parts[::step] for glyph in part]

    def _stand_in(self, letter: str) -> Glyph:
        if letter == " ":
            return Glyph(letter, shapely.Polygon(), _SPACE)
        if letter in _SYMBOLS:
            return _symbol(letter)
        raise JigsawError(f'{self.name} has no "{one_line(letter)}" (U+{ord(letter):04X}); use a font file that has it')


def _scripts(text: str) -> list[str]:
    """The script of each character. Signs and marks take that of the letter before them, or else of the first."""
    own = ["" if script(letter) in ("Zyyy", "Zinh") else script(letter) for letter in text]
    return list(accumulate(own, lambda last, each: each or last, initial=next(filter(None, own), "")))[1:]


@cache
def _built_in(name: str, weight: int) -> Face:
    package, file = _FILES[name]
    return Face(files(package).joinpath("files", file).read_bytes(), weight)


def _symbol(letter: str) -> Glyph:
    """A built-in whimsy as tall as a capital, standing on the baseline."""
    shape = opened(built_in_figure(_SYMBOLS[letter]).fitted(1).shape, _SYMBOL_ROUNDING)
    left, top, right, bottom = shape.bounds
    scale = _USUAL_CAP_HEIGHT / (bottom - top)
    shape = affinity.affine_transform(shape, [scale, 0, 0, scale, _SYMBOL_MARGIN - left * scale, -bottom * scale])
    return Glyph(letter, shape.simplify(TOLERANCE), (right - left) * scale + 2 * _SYMBOL_MARGIN)
