"""A word as separate letters, one piece each, as on a toddler's name board."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from shapely import affinity
from shapely.geometry.base import BaseGeometry

from jigsaw.errors import JigsawError
from jigsaw.figures.figure import Figure, as_lines
from jigsaw.figures.fonts import Font, FontLike, lettering_of
from jigsaw.figures.lettering import checked_text, letter_form, notches_rounded, with_holes_scored
from jigsaw.figures.sturdy import sturdy

_OVERSHOOT = 0.08  # of the cap height: type designers draw round and pointed capitals up to this much taller
_WORD_SPACE = 0.4  # of the cap height, added to the gap for a space


class Letter(NamedTuple):
    """A sturdy letter, centered on the origin, and where that center lies in the word. Lengths are in mm."""

    figure: Figure
    size: float  # its longer side
    x: float
    y: float
    notes: list[str]


def letter_figures(
    text: str, cap_height_mm: float, gap_mm: float, wall_mm: float, font: FontLike = None
) -> list[Letter]:
    """A piece for each letter, with its holes, on one baseline. The word's bounds are centered on the origin.

    Capitals and digits are `cap_height_mm` tall. The bounds of neighboring letters are `gap_mm` apart.
    """
    if not (math.isfinite(cap_height_mm + gap_mm) and cap_height_mm > 0 and gap_mm >= 0):
        raise JigsawError(f"letters need a positive height and gap, not {cap_height_mm:g} and {gap_mm:g} mm")
    text = checked_text(text, "letters:EMMA")
    lettering = lettering_of(font)
    face = Font(lettering.font)
    cap_height = face.cap_height(text)
    scale = cap_height_mm / cap_height
    letters, cursor = [], 0.0
    for glyph in face.glyphs(text, ligatures=False):
        if glyph.shape.is_empty:
            cursor += _WORD_SPACE * cap_height_mm
            continue
        shape = notches_rounded(letter_form(glyph.shape, face))
        if not glyph.text.islower():
            shape = _leveled(shape, cap_height)
        shape = affinity.scale(shape, scale, scale, origin=(0, 0))
        left, top, right, bottom = shape.bounds
        size = max(right - left, bottom - top)
        drawn = Figure(glyph.text, shape, is_text=True)
        figure, notes = sturdy(
            with_holes_scored(drawn) if lettering.scores_holes else drawn, size, wall_mm, keep_holes=True
        )
        figure = _with_height(figure, bottom - top)
        width = figure.shape.bounds[2] - figure.shape.bounds[0]
        letters.append(Letter(figure, max(width, bottom - top), cursor + width / 2, (top + bottom) / 2, notes))
        cursor += width + gap_mm
    bounds = np.array([np.add(each.figure.shape.bounds, [each.x, each.y] * 2) for each in letters])
    x, y = ((bounds[:, :2].min(axis=0) + bounds[:, 2:].max(axis=0)) / 2).tolist()
    return [each._replace(x=each.x - x, y=each.y - y) for each in letters]


def _leveled(letter: BaseGeometry, cap_height: float) -> BaseGeometry:
    """A capital that nearly spans from the baseline to the cap height is made to span exactly that."""
    _, top, _, bottom = letter.bounds
    if max(abs(top + cap_height), abs(bottom)) > _OVERSHOOT * cap_height:
        return letter
    scale = cap_height / (bottom - top)
    return affinity.affine_transform(letter, [scale, 0, 0, scale, 0, -bottom * scale])


def _with_height(figure: Figure, height: float) -> Figure:
    """Undo the slight loss of height that comes of blunting a wide letter's tips. Stretching thins nothing."""
    stretch = height / (figure.shape.bounds[3] - figure.shape.bounds[1])
    if stretch <= 1:
        return figure
    shape, lines = (affinity.scale(each, 1, stretch, origin=(0, 0)) for each in (figure.shape, figure.lines))
    return replace(figure, shape=shape, lines=as_lines(lines))
