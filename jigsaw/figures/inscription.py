"""Words to engrave on the pieces."""

import math
from pathlib import Path

import shapely
from shapely import affinity
from shapely.geometry.base import BaseGeometry

from jigsaw.errors import JigsawError
from jigsaw.figures.figure import as_lines
from jigsaw.figures.fonts import Font, cleaned_text

MAX_CHARACTERS = 500

_LINE_PITCH = 1.7  # in cap heights: room for descenders and accents


def inscription_lines(text: str, cap_height_mm: float, font: str | Path | None = None) -> shapely.MultiLineString:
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
    face = Font(font)
    cap_height = face.cap_height()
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


def _row_outlines(row: str, face: Font) -> list[BaseGeometry]:
    """In ems, centered on x = 0. Letters that overlap, as in a script font, are merged."""
    letters, cursor = [], 0.0
    for glyph in face.glyphs(row):
        letters.append(affinity.translate(glyph.shape, cursor))
        cursor += glyph.advance
    ink = shapely.union_all(letters)
    ink = affinity.translate(ink, -(ink.bounds[0] + ink.bounds[2]) / 2)
    return list(shapely.get_rings(sorted(shapely.get_parts(ink), key=lambda part: part.bounds[0])))
