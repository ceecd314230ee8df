"""Text to the outlines of its letters, through HarfBuzz: kerning, ligatures, marks and both directions of writing."""

import unicodedata
from itertools import groupby
from typing import Any, NamedTuple

import shapely
from fontTools.pens.svgPathPen import SVGPathPen
from shapely import affinity
from shapely.geometry.base import BaseGeometry

from jigsaw.errors import require
from jigsaw.inputs.areas import filled
from jigsaw.inputs.shapes import Shape
from jigsaw.inputs.svg_path import parse_path

REGULAR = 400
TOLERANCE = 1 / 2500  # ems

_NO_LIGATURES = dict.fromkeys(("liga", "clig"), False)
_MISSING = 0  # the glyph that a font gives for a character that it lacks


class Glyph(NamedTuple):
    """A letter with its marks, or a ligature. In ems, with y down from the baseline. A space has an empty shape."""

    text: str
    shape: BaseGeometry
    advance: float


class Face:
    """One font file. A variable font is set to `weight`, or as near to it as it goes."""

    def __init__(self, data: bytes, weight: int = REGULAR) -> None:
        self._hb = hb = require("uharfbuzz", "text", "Lettering")
        face = hb.Face(hb.Blob(data))
        self.is_readable = bool(face.glyph_count)
        self._em, self._font = face.upem, hb.Font(face)
        self._font.set_variations({"wght": weight})
        self._outlines: dict[int, BaseGeometry] = {}

    def has(self, text: str) -> bool:
        return all(info.codepoint != _MISSING for info in self._buffer(text, False, False).glyph_infos)

    def glyphs(self, text: str, is_right_to_left: bool, ligatures: bool) -> list[Glyph]:
        """Return the glyphs of a run in one direction, from left to right."""
        buffer = self._buffer(text, is_right_to_left, ligatures)
        starts = sorted({info.cluster for info in buffer.glyph_infos})
        stops = dict(zip(starts, [*starts[1:], len(text)], strict=True))
        placed, glyphs = zip(buffer.glyph_infos, buffer.glyph_positions, strict=True), []
        for start, cluster in groupby(placed, lambda pair: pair[0].cluster):
            parts, cursor = [], 0
            for info, position in cluster:
                x, y = (cursor + position.x_offset) / self._em, -position.y_offset / self._em
                parts.append(affinity.translate(self._outline(info.codepoint), x, y))
                cursor += position.x_advance
            shape = parts[0] if len(parts) == 1 else shapely.union_all(parts)
            glyphs.append(Glyph(text[start : stops[start]], shape, cursor / self._em))
        return glyphs

    def _buffer(self, text: str, is_right_to_left: bool, ligatures: bool) -> Any:
        buffer = self._hb.Buffer()
        buffer.add_codepoints(list(map(ord, text)))
        buffer.direction = "rtl" if is_right_to_left else "ltr"
        buffer.language = "und"  # or the machine's locale would choose among a font's forms
        buffer.guess_segment_properties()
        self._hb.shape(self._font, buffer, None if ligatures else _NO_LIGATURES)
        return buffer

    def _outline(self, glyph: int) -> BaseGeometry:
        if glyph not in self._outlines:
            self._font.draw_glyph_with_pen(glyph, pen := SVGPathPen(None))
            subpaths = tuple(parse_path(pen.getCommands()))
            area = filled(Shape(subpaths), self._em * TOLERANCE) if subpaths else shapely.Polygon()
            self._outlines[glyph] = affinity.scale(area, 1 / self._em, -1 / self._em, origin=(0, 0))
        return self._outlines[glyph]


def directed_runs(text: str) -> list[tuple[str, bool]]:
    """Return the runs of a line from left to right, each with whether it is written from right to left.

    These are Unicode's rules for text with no explicit embedding: the first letter sets the line's direction, numbers
    run from left to right, and spaces and signs go with the letters on both sides of them, or else with the line.
    """
    kinds = [unicodedata.bidirectional(letter).replace("AL", "R").replace("AN", "EN") for letter in text]
    line = next((kind for kind in kinds if kind in ("L", "R")), "L")
    sides: list[str] = []  # the direction that each character lends to its neighbors; empty for spaces and signs
    last = line
    for place, kind in enumerate(kinds):
        is_inside_number = kind in ("CS", "ES") and kinds[max(place - 1, 0) : place + 2 : 2] == ["EN", "EN"]
        if is_inside_number or (kind == "NSM" and place):
            kind = kinds[place] = kinds[place - 1]
        last = kind if kind in ("L", "R") else last
        sides.append(last if kind in ("L", "R", "EN") else "")
    levels = []
    for place, kind in enumerate(kinds):
        before, after = (next(filter(None, some), line) for some in (sides[place::-1], sides[place:]))
        side = before if before == after else line
        levels.append(1 if side == "R" and kind != "EN" else 2 if "R" in (side, line) else 0)
    by_level = groupby(zip(levels, text, strict=True), lambda pair: pair[0])
    runs = [(level, "".join(letter for _, letter in run)) for level, run in by_level]
    ordered: list[tuple[int, str]] = []
    for is_reversed, some in groupby(runs, lambda run: run[0] > 0):
        ordered += list(some)[:: -1 if is_reversed else 1]
    return [(run, level == 1) for level, run in ordered]
