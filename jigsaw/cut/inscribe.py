"""Lay the words of --inscribe on a finished puzzle, as lines to engrave on each piece that they touch."""

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import shapely
from shapely import affinity
from shapely.geometry.base import BaseGeometry

from jigsaw.errors import JigsawError
from jigsaw.figures.inscription import inscription_lines
from jigsaw.geometry.curves import Curves, snap
from jigsaw.geometry.fit import fit_cubics
from jigsaw.inputs.areas import parts_of
from jigsaw.inputs.files import one_line
from jigsaw.options.shapes import Inscription
from jigsaw.puzzle import Puzzle

_TOLERANCE = 0.01  # mm

_LEAST_HEIGHT = 2.0
"""In mm: a beam or a nozzle fills in capitals that are smaller."""

_USUAL_HEIGHT = 0.4
"""Of a usual piece's width: the capitals of words that run over several pieces."""

_LARGE_PIECE = 2.0
"""In usual areas: words with no size of their own are fitted within a piece this large."""

_FILL = 0.85
"""Of the largest size that fits: words that are fitted leave a margin."""


def inscribed(puzzle: Puzzle, inscriptions: Iterable[Any], font: Any, notes: list[str]) -> Puzzle:
    """Return the puzzle with the words engraved. Raises JigsawError, with a place that works, if they leave it."""
    pieces = puzzle.flatten(_TOLERANCE).to_shapely()
    board = shapely.coverage_union_all(pieces)
    shapely.prepare(board)
    # A whimsy's own inner lines would run through the words, so they give way.
    own_lines, words_on = dict(puzzle.engraving), dict[int, list[Curves]]()
    for inscription in map(Inscription.of, inscriptions):
        try:
            lines = _laid(inscription, inscription_lines(inscription.text, 1.0, font), pieces, board)
        except JigsawError as error:
            raise JigsawError(f"--inscribe: {error}", "inscribe") from None
        touched = np.flatnonzero(shapely.intersects(lines, pieces))
        if len(touched) > 1:
            notes.append(f'The inscription "{one_line(inscription.text, 40)}" runs over {len(touched)} pieces.')
        for number, piece in zip(puzzle.piece_id[touched].tolist(), pieces[touched], strict=True):
            words_on.setdefault(number, []).append(_within(lines, piece))
    return replace(
        puzzle, engraving=own_lines | {number: Curves.concatenate(each) for number, each in words_on.items()}
    )


def _within(lines: BaseGeometry, piece: BaseGeometry) -> Curves:
    parts = parts_of(shapely.line_merge(shapely.MultiLineString(list(parts_of(lines & piece, 1)))), 1)
    return Curves.of(
        [snap(fit_cubics(shapely.get_coordinates(part), _TOLERANCE)) for part in parts if part.length > 10 * _TOLERANCE]
    )


def _laid(inscription: Inscription, letters: BaseGeometry, pieces: Any, board: BaseGeometry) -> BaseGeometry:
    """Return `letters`, whose capitals are 1 mm tall, at their size and in their place."""
    areas = shapely.area(pieces)
    is_large = (areas > _LARGE_PIECE * np.median(areas)) | (len(pieces) == 1)
    hull = letters.convex_hull
    if inscription.x is not None and inscription.y is not None:
        x, y = inscription.x, inscription.y
    else:
        x, y = _middle_of(pieces[areas.argmax()] if is_large.any() else board)
    height = inscription.size
    if height is None:
        hosts = pieces[is_large & shapely.contains_xy(pieces, x, y)]
        height = _FILL * _tallest(hull, x, y, hosts[0]) if len(hosts) else 0.0
        if height < _LEAST_HEIGHT:
            usual = _USUAL_HEIGHT * math.sqrt(np.median(areas))
            height = max(min(usual, _FILL * _tallest(hull, x, y, board)), _LEAST_HEIGHT)
    lines = _placed(letters, x, y, height)
    if board.contains(lines):
        return lines
    words = one_line(inscription.text, 40)
    problem = f'"{words}" at {x:g},{y:g}, with capitals {height:.3g} mm tall, does not lie on the pieces'
    raise JigsawError(f"{problem}: {_advice(hull, x, y, height, board)}")


def _placed(shape: BaseGeometry, x: float, y: float, height: float) -> BaseGeometry:
    return affinity.affine_transform(shape, [height, 0, 0, height, x, y])


def _middle_of(area: Any) -> tuple[float, float]:
    """Return its centroid or, where that is near its edge or beyond it, the point farthest from its edge."""
    spoke = shapely.maximum_inscribed_circle(area)
    is_central = area.contains(area.centroid) and area.boundary.distance(area.centroid) > spoke.length / 2
    x, y = shapely.get_coordinates(area.centroid if is_central else spoke)[0].round().tolist()
    return x, y


def _tallest(hull: BaseGeometry, x: float, y: float, area: BaseGeometry) -> float:
    """Return the greatest height, to 0.1 mm, at which `hull` centered on (x, y) lies within `area`."""
    low, high = 0, math.ceil(10 * area.envelope.length)
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if area.contains(_placed(hull, x, y, middle / 10)) else (low, middle)
    return low / 10


def _advice(hull: BaseGeometry, x: float, y: float, height: float, board: BaseGeometry) -> str:
    """Name the nearest place on the way to the board's middle that takes this height, or else a smaller height."""
    middle = _middle_of(board)
    for way_x, way_y in np.linspace((x, y), middle, 50).round().tolist():
        if board.contains(_placed(hull, way_x, way_y, height)):
            return f"it fits at @{way_x:g},{way_y:g},{math.floor(10 * height) / 10:g}"
    if (tallest := _tallest(hull, *middle, board)) >= _LEAST_HEIGHT:
        return "it fits at @{:g},{:g},{:g}".format(*middle, tallest)
    return "use fewer words, break the line with \\n, or use a larger --size"
