"""Words to engrave on the pieces."""

import math

import shapely
from shapely import affinity
from shapely.geometry.base import BaseGeometry

from jigsaw.errors import JigsawError
from jigsaw.figures.centerlines import centerlines, filling
from jigsaw.figures.figure import as_lines
from jigsaw.figures.fonts import Font, FontLike, cleaned_text, lettering_of

MAX_CHARACTERS = 500

_LINE_PITCH = 1.7  # in cap heights: room for descenders and accents
_LEAST_SPACE = 0.28  # ems: the flourishes of a script reach into its own narrow spaces
_FILL_PITCH = 0.1  # mm: half as wide as a beam, so that the lines run together


def inscription_lines(text: str, cap_height_mm: float, font: FontLike = None) -> shapely.MultiLineString:
    r"""The outlines of the letters as closed lines, from left to right, with their bounds centered on the origin.

    Capitals are `cap_height_mm` tall, and y points down. A line break, or the two characters \n as typed in a
    shell, starts a new row. Rows are centered.
    """
    if not (math.isfinite(cap_height_mm) and cap_height_mm > 0):
        raise JigsawError(f"an inscription needs a positive size, not {cap_height_mm:g} mm")
    if len(text) > MAX_CHARACTERS:
        raise JigsawError(f"an inscription holds at most {MAX_CHARACTERS} characters, not {len(text):,}")
    rows = [cleaned_text(row) for row in text.replace("\\n", "\n").splitlines()]
    if not any(rows):
        raise JigsawError('an inscription needs letters, as in "Anna & Tom"')
    lettering = lettering_of(font)
    # A script's capitals are flourishes, which cannot be read side by side.
    face = Font(lettering.font, lettering.face or ("serif" if text.replace("\\n", "").isupper() else "script"))
    cap_height = face.cap_height(" ".join(rows))
    outlines = [
        affinity.translate(ring, 0, number * _LINE_PITCH * cap_height)
        for number, row in enumerate(rows)
        if row
        for ring in _row_outlines(row, face)
    ]
    lines = shapely.MultiLineString([shapely.get_coordinates(ring) for ring in outlines])
    left, top, right, bottom = lines.bounds
    middle, scale = ((left + right) / 2, (top + bottom) / 2), cap_height_mm / cap_height
    return as_lines(shapely.transform(lines, lambda points: (points - middle) * scale))


def inscription_ink(text: str, cap_height_mm: float, font: FontLike = None) -> BaseGeometry:
    """Return what `inscription_lines` encloses."""
    return shapely.build_area(shapely.node(inscription_lines(text, cap_height_mm, font)))


def inked(outlines: BaseGeometry, font: FontLike) -> list[BaseGeometry]:
    """Return the lines to engrave for letters with these outlines, which are at their true size in mm."""
    strokes = lettering_of(font).strokes
    if strokes == "outline":
        return list(shapely.get_parts(outlines))
    ink = shapely.build_area(shapely.node(outlines))
    ink = shapely.MultiPolygon(sorted(shapely.get_parts(ink), key=lambda part: part.bounds[0]))
    return centerlines(ink) if strokes == "single" else filling(ink, _FILL_PITCH)


def _row_outlines(row: str, face: Font) -> list[BaseGeometry]:
    """In ems, centered on x = 0. Letters that overlap, as in a script font, are merged."""
    letters, cursor = [], 0.0
    for glyph in face.glyphs(row):
        letters.append(affinity.translate(glyph.shape, cursor))
        cursor += max(glyph.advance, _LEAST_SPACE) if glyph.text == " " else glyph.advance
    ink = shapely.union_all(letters)
    ink = affinity.translate(ink, -(ink.bounds[0] + ink.bounds[2]) / 2)
    return list(shapely.get_rings(sorted(shapely.get_parts(ink), key=lambda part: part.bounds[0])))
