"""A name as one silhouette that reads from its outline: letters set a little apart, joined by short links.

Lengths are in ems, and y points down from the baseline.
"""

import math
import unicodedata
from dataclasses import replace
from itertools import pairwise

import numpy as np
import shapely
from shapely import affinity
from shapely.geometry.base import BaseGeometry

from jigsaw.errors import JigsawError
from jigsaw.figures.figure import Figure, as_area, as_lines, closed, grown, opened, without_holes
from jigsaw.figures.fonts import Font, FontLike, cleaned_text, lettering_of
from jigsaw.figures.narrows import thin_spines
from jigsaw.figures.sturdy import LETTER_HOLE, MARGIN, rolling_radius
from jigsaw.geometry.ragged import Floats
from jigsaw.inputs.areas import parts_of

MAX_LETTERS = 40

# A name is smallest when its strokes and its slots are equally wide, so the bold built-in face is thinned.
_THINNING = 0.008
_SLOT = 0.084  # the mouths of e, s and g are widened to this
_LINK = 0.088  # thinner than a stroke, so that it is not read as one
_LEAST_STROKE = 0.085  # on average, in the user's font
_LETTER_GAP = 0.105
_WORD_GAP = 0.34
_TUCK = 0.06  # how far a letter may slide under its neighbor, as o does under T
_LINK_HEIGHTS = np.arange(0.075, 0.66, 0.01)  # of its middle, over the baseline
_FOOT = 0.16  # a link at this height leaves the round feet of two stems showing under it
_WAIST = 0.3  # the height of links in Hebrew, where a low one would turn a resh into a bet
_HEIGHT_COST = 0.65  # a link may be this much longer for each unit by which it lies nearer that height
_SHAVINGS = 4  # passes; each one halves what a slot still lacks
_FINE = 0.0005  # outlines are simplified to this

# A patch that `sturdy` adds or removes spoils a letter if its area is over this many rolling radii squared.
# Rounding the notch of a W takes about 2.5, and closing the mouth of an e about 10.
_SPOILING_AREA = 4.0
_SIZE_MARGIN = 1.03  # at the very limit, `sturdy` would still touch up most notches
_LETTER_HEIGHTS = (3.0, 80.0)  # in widths: the range in which the least size is sought


def figure_from_text(text: str, font: FontLike = None) -> Figure:
    """The words as one figure, in a TTF or OTF `font` or the built-in one."""
    text = checked_text(text, "text:Anna")
    lettering = lettering_of(font)
    face = Font(lettering.font)
    letters: list[BaseGeometry] = []
    gap = _LETTER_GAP
    for shape in _unbroken_shapes(text, face):
        if shape.is_empty:
            gap = _WORD_GAP
            continue
        letter = letter_form(shape, face)
        letters.append(_set_after(letters[-2:], letter, gap) if letters else letter)
        gap = _LETTER_GAP
    foot = _WAIST if any(unicodedata.bidirectional(character) == "R" for character in text) else _FOOT
    word = shapely.union_all([*letters, *(_link(left, right, foot) for left, right in pairwise(letters))])
    figure = Figure(text, as_area(notches_rounded(word)), is_text=True)
    return with_holes_scored(figure) if lettering.scores_holes else figure


def with_holes_scored(figure: Figure) -> Figure:
    """Return the figure solid, with the edge of each hole as a line to engrave."""
    holes = [ring.coords for part in parts_of(figure.shape, 2) for ring in part.interiors]
    lines = shapely.MultiLineString([*holes, *figure.lines.geoms])
    return replace(figure, shape=without_holes(figure.shape), lines=as_lines(lines))


def _unbroken_shapes(text: str, face: Font) -> list[BaseGeometry]:
    """Return the shape of each letter or space. Letters that the font joins, as in Arabic or a script, are one."""
    shapes: list[BaseGeometry] = []
    cursor = 0.0
    for glyph in face.glyphs(text, ligatures=not face.is_built_in):
        shape = affinity.translate(glyph.shape, cursor)
        may_join = not face.is_built_in or unicodedata.bidirectional(glyph.text[0]) == "AL"
        if may_join and shapes and shapely.dwithin(shapes[-1], shape, _FINE):
            shapes[-1] = closed(shapes[-1] | shape, _FINE)
        else:
            shapes.append(glyph.shape)
            cursor = 0.0
        cursor += glyph.advance
    return shapes


def checked_text(text: str, example: str) -> str:
    """The cleaned text of a figure, which has from 1 to MAX_LETTERS characters."""
    text = cleaned_text(text)
    if not text:
        raise JigsawError(f"{example.partition(':')[0]}: needs letters after it, as in {example}")
    if len(text) > MAX_LETTERS:
        raise JigsawError(f"a text figure holds at most {MAX_LETTERS} letters, not {len(text)}")
    return text


def least_text_size(figure: Figure, wall_mm: float) -> float:
    """The least size for `sturdy`, in whole mm, at which the text keeps its slots, its strokes and its holes.

    A hairline font that never does gets the size at which the text is 80 widths tall.
    """
    shape = figure.fitted(1).shape
    _, top, _, bottom = shape.bounds
    too_small, enough = (height / (bottom - top) for height in _LETTER_HEIGHTS)
    while enough > 1.01 * too_small:
        middle = math.sqrt(too_small * enough)
        if _reads(shape, 1 / middle):
            enough = middle
        else:
            too_small = middle
    return float(max(1, math.ceil(_SIZE_MARGIN * enough * MARGIN * wall_mm)))


def _reads(shape: BaseGeometry, width: float) -> bool:
    """True if making the shape sturdy at this width would change no more than its notches and tips."""
    radius = rolling_radius(width)
    shape = shape.simplify(radius / 50)
    solid = without_holes(shape)
    holes = parts_of(solid - shape, 2)
    if shapely.is_empty(shapely.buffer(holes, -0.55 * LETTER_HOLE * width)).any():
        return False
    if len(parts_of(grown(shape, -radius), 2)) != len(parts_of(shape, 2)):
        return False
    patches = [closed(solid, radius) - grown(solid, radius / 20), shape - grown(opened(shape, radius), radius / 20)]
    return all((shapely.area(parts_of(patch, 2)) < _SPOILING_AREA * radius**2).all() for patch in patches)


def letter_form(glyph: BaseGeometry, face: Font) -> BaseGeometry:
    """A glyph of this font as one polygon, fit to be cut. The user's own font is made bolder if it is light."""
    if face.is_built_in:
        return _joined(_lightened(glyph))
    return _joined(grown(glyph, max(_LEAST_STROKE - _mean_stroke(glyph), 0) / 2))


def _mean_stroke(letter: BaseGeometry) -> float:
    return 2 * letter.area / letter.length


def _lightened(letter: BaseGeometry) -> BaseGeometry:
    """With thinner strokes, and slots that a neighboring piece can reach into."""
    thin_strokes = _disks(thin_spines(letter, _LINK / 2 + _THINNING), _LINK / 2)
    thinner = grown(letter, -_THINNING) | thin_strokes
    return shapely.union_all([_slots_widened(part, thin_strokes) for part in parts_of(thinner, 2)]).simplify(_FINE)


def _slots_widened(letter: BaseGeometry, spared: BaseGeometry) -> BaseGeometry:
    """A disk is run along the middle of each narrow slot. Where one side is `spared`, later passes shave the other."""
    for _ in range(_SHAVINGS):
        around = grown(letter.envelope, 2 * _SLOT) - without_holes(letter)
        middles = thin_spines(around, 0.51 * _SLOT)
        if not len(middles):
            break
        shaved = letter - (_disks(middles, 0.55 * _SLOT) - spared)
        letter = (opened(shaved, _SLOT / 2.2) or letter).simplify(_FINE / 2)
    return letter


def _disks(centers: Floats, radius: float) -> BaseGeometry:
    return shapely.union_all(shapely.buffer(shapely.points(centers), radius))


def _joined(letter: BaseGeometry) -> BaseGeometry:
    """One polygon: each dot or accent is moved a slot's width away from its letter, and set on a short stalk."""
    body, *marks = sorted(parts_of(letter, 2), key=lambda part: -part.area)
    # The nearest first, since an accent may stand on another.
    marks.sort(key=lambda mark: abs(mark.centroid.y - body.centroid.y))
    above = [mark.centroid for mark in marks if mark.centroid.y < body.bounds[1]]
    is_umlaut = len(above) == 2 and abs(above[0].y - above[1].y) < _SLOT / 2
    whole: BaseGeometry = body
    for mark in marks:
        if not mark.buffer(-_LINK):  # it must be plainly wider than its stalk
            mark = grown(mark, _LINK / 5)
        middle, base = mark.centroid, body if is_umlaut else whole
        is_above, is_below = middle.y < body.bounds[1], middle.y > body.bounds[3]
        if is_above or is_below:
            if is_umlaut and is_above:  # its dots move apart
                mark = affinity.translate(mark, math.copysign(_SLOT / 3, middle.x - body.centroid.x))
            while mark.distance(base) < 0.8 * _SLOT:
                mark = affinity.translate(mark, 0, -_SLOT / 10 if is_above else _SLOT / 10)
        core = base.buffer(-0.5 * _LINK) or base
        start = mark.centroid if mark.contains(mark.centroid) else mark.buffer(-0.4 * _LINK) or mark
        whole = shapely.union_all([whole, mark, grown(shapely.shortest_line(start, core), _LINK / 2)])
    return whole


def _set_after(before: list[BaseGeometry], letter: BaseGeometry, gap: float) -> BaseGeometry:
    """The letter, moved along the baseline until it is `gap` from those before it."""
    others = shapely.union_all(before)
    letter = affinity.translate(letter, others.bounds[2] + gap - letter.bounds[0])
    room = gap + _TUCK if gap == _LETTER_GAP else 0.0
    while (step := min(letter.distance(others) - gap, room)) > _FINE:
        letter, room = affinity.translate(letter, -step), room - step
    return letter


def _link(left: BaseGeometry, right: BaseGeometry, foot: float) -> BaseGeometry:
    """A level bar between two letters. It lies near the height `foot`: any lower, it would turn an F into an E."""
    # The bar ends inside each letter, where the stroke is about as thick as the bar, so no corner of it shows.
    cores = [letter.buffer(-min(0.45 * _LINK, 0.4 * _mean_stroke(letter))) or letter for letter in (left, right)]
    levels = shapely.linestrings([[(left.bounds[0], -y), (right.bounds[2], -y)] for y in _LINK_HEIGHTS])
    starts = shapely.bounds(shapely.intersection(levels, cores[0]))[:, 2]
    stops = shapely.bounds(shapely.intersection(levels, cores[1]))[:, 0]
    costs = stops - starts + _HEIGHT_COST * np.abs(_LINK_HEIGHTS - foot)
    if right.bounds[0] - left.bounds[2] > 0.99 * _WORD_GAP:  # any higher, it would read as a hyphen
        costs = np.where(np.isnan(costs), np.nan, _LINK_HEIGHTS)
    if np.isnan(costs).all():  # nothing is level, as between a comma and a quotation mark
        return grown(shapely.shortest_line(*cores), _LINK / 2)
    bars = [
        shapely.LineString([(starts[level], -_LINK_HEIGHTS[level]), (stops[level], -_LINK_HEIGHTS[level])])
        for level in np.argsort(costs)[: np.isfinite(costs).sum()]
    ]
    # The cheapest bar that does not block the way into a letter, as one over the tail of an e would.
    reach = without_holes(left | right).buffer(0.49 * _SLOT)
    pockets = _hole_count(reach)
    clear = (bar for bar in bars if _hole_count(reach | bar.buffer(_LINK / 2 + 0.49 * _SLOT)) <= pockets)
    return grown(next(clear, bars[0]), _LINK / 2)


def _hole_count(shape: BaseGeometry) -> int:
    return int(shapely.get_num_interior_rings(parts_of(shape, 2)).sum())


def notches_rounded(word: BaseGeometry) -> BaseGeometry:
    """Every inner corner of the outline gets the same fillet. Holes keep their shape."""
    solid = without_holes(word)
    return (closed(solid, 0.48 * _SLOT) - (solid - word)).simplify(_FINE / 2)
