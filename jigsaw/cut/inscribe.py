"""Lay words on the board. They are clipped to the pieces only when they are written."""

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import shapely
from shapely import affinity
from shapely.geometry.base import BaseGeometry

from jigsaw.errors import Advice, JigsawError
from jigsaw.figures.inscription import inked, inscription_lines
from jigsaw.figures.zones import Zone
from jigsaw.geometry.curves import Curves, snap
from jigsaw.geometry.fit import fit_cubics
from jigsaw.geometry.polylines import as_linestrings
from jigsaw.geometry.vectors import turned
from jigsaw.inputs.files import one_line
from jigsaw.options.shapes import Inscription
from jigsaw.puzzle import FigurePlace, Inscribed, Puzzle

_TOLERANCE = 0.01  # mm

_LEAST_HEIGHT = 2.0
"""In mm: a beam or a nozzle fills in capitals that are smaller."""

_USUAL_HEIGHT = 0.4
"""Of a usual piece's width: the capitals of words that run over several pieces."""

_LARGE_PIECE = 2.0
"""In usual areas: words with no size of their own are fitted within a piece this large."""

_FILL = 0.85
"""Of the largest size that fits: words that are fitted leave a margin."""


def inscribed(
    puzzle: Puzzle, inscriptions: Iterable[Any], font: Any, notes: list[str], zones: Iterable[Zone] = ()
) -> Puzzle:
    """Return the puzzle with these words added. Those with no place of their own keep off the `zones`.

    Raises JigsawError, with a place that works, if they leave the pieces.
    """
    pieces = puzzle.flatten(_TOLERANCE).to_shapely()
    is_free = ~shapely.intersects(shapely.union_all([zone.area for zone in zones]), pieces)
    free = pieces[is_free | ~is_free.any()]
    rooms = [(some, shapely.coverage_union_all(some)) for some in ([pieces] if is_free.all() else [pieces, free])]
    laid = []
    for inscription in map(Inscription.of, inscriptions):
        room = rooms[-1] if inscription.x is None else rooms[0]
        try:
            laid.append(_laid(inscription, inscription_lines(inscription.text, 1.0, font), font, *room))
        except JigsawError as error:
            raise JigsawError(f"--inscribe: {error}", "inscribe", advice=error.advice) from None
        if (touched := np.count_nonzero(shapely.intersects(lines_of(laid[-1]), pieces))) > 1:
            notes.append(f'The inscription "{one_line(inscription.text, 40)}" runs over {touched} pieces.')
    return replace(puzzle, inscriptions=(*puzzle.inscriptions, *laid))


def in_place_of(old: Inscribed, new: Inscription, puzzle: Puzzle, font: Any) -> Inscription:
    """Return the new words with the place, size and angle of the old ones, unless they have their own.

    If the old ones lay on one piece, longer words shrink to stay on it.
    """
    x, y = (old.x, old.y) if new.x is None or new.y is None else (new.x, new.y)
    height, angle, lines = old.size, new.angle or old.angle, lines_of(old)
    hull = affinity.rotate(inscription_lines(new.text, 1.0, font).convex_hull, angle, origin=(0, 0))
    near = puzzle.polygons(np.flatnonzero(puzzle.pieces_within(*np.reshape(lines.bounds, (2, 2)))), _TOLERANCE)
    for host in near[shapely.contains(near, lines)]:
        if _LEAST_HEIGHT <= (tallest := _tallest(hull, x, y, host)) < height:
            height = round(max(_FILL * tallest, _LEAST_HEIGHT), 3)
    return Inscription(new.text, x, y, new.size or height, angle)


def lines_of(words: Inscribed) -> shapely.MultiLineString:
    flat = words.strokes.flatten_within(_TOLERANCE)
    return shapely.MultiLineString(list(as_linestrings(flat.points, flat.offsets)))


def first_broken(puzzle: Puzzle) -> Inscribed | None:
    """Return an inscription that does not lie wholly on the pieces, if there is one."""
    for words in puzzle.inscriptions:
        lines = lines_of(words)
        under = np.flatnonzero(puzzle.pieces_within(*np.reshape(lines.bounds, (2, 2))))
        if (
            not shapely.union_all(shapely.make_valid(puzzle.polygons(under, _TOLERANCE)))
            .buffer(3 * _TOLERANCE)
            .covers(lines)
        ):
            return words
    return None


def carried(words: Inscribed, old: FigurePlace, new: FigurePlace) -> Inscribed:
    """Return the words moved, turned and scaled as the figure that they lie on was."""
    scale, turn = new.size / old.size, new.angle - old.angle
    heading = scale * _heading(turn)
    middle, cubics = (
        snap(turned(points - np.array([old.x, old.y]), heading) + np.array([new.x, new.y]))
        for points in (np.array([words.x, words.y]), words.strokes.cubics)
    )
    x, y = middle.tolist()
    size = max(round(scale * words.size, 3), 1.0)
    return Inscribed(
        words.text, x, y, size, math.remainder(words.angle + turn, 360), Curves(cubics, words.strokes.offsets)
    )


def for_the_back(puzzle: Puzzle) -> Puzzle:
    """Return the puzzle with each inscription flipped in its place, so that it reads rightly from the back."""
    flipped = []
    for words in puzzle.inscriptions:
        middle, heading = np.array([words.x, words.y]), _heading(words.angle)
        upright = turned(words.strokes.cubics - middle, heading * [1, -1])
        cubics = snap(turned(upright * [-1, 1], heading) + middle)
        flipped.append(replace(words, strokes=Curves(cubics, words.strokes.offsets)))
    result = replace(puzzle, inscriptions=tuple(flipped))
    if puzzle.is_whole and (broken := first_broken(result)):
        problem = f'on the back, "{one_line(broken.text, 40)}" would run off the pieces'
        raise JigsawError(f"{problem}: move it or make it smaller, or leave out --mirror", "mirror", False)
    return result


def usual_place(pieces: Any, inscription: Inscription) -> tuple[float, float, float]:
    """Return the x, y and height of words that are fitted to nothing, as far as they were not given."""
    areas = shapely.area(pieces)
    height = inscription.size or _USUAL_HEIGHT * math.sqrt(np.median(areas))
    if inscription.x is not None and inscription.y is not None:
        return inscription.x, inscription.y, height
    host = pieces[areas.argmax()] if _is_large(areas).any() else shapely.coverage_union_all(pieces)
    return *_middle_of(host), height


def _is_large(areas: Any) -> Any:
    return (areas > _LARGE_PIECE * np.median(areas)) | (len(areas) == 1)


def _heading(degrees: float) -> Any:
    return np.round([math.cos(math.radians(degrees)), math.sin(math.radians(degrees))], 12)


def _laid(inscription: Inscription, letters: BaseGeometry, font: Any, pieces: Any, board: BaseGeometry) -> Inscribed:
    """Return `letters`, whose capitals are 1 mm tall, at their size and in their place."""
    shapely.prepare(board)
    letters = affinity.rotate(letters, inscription.angle, origin=(0, 0))
    hull, (x, y, height) = letters.convex_hull, usual_place(pieces, inscription)
    if inscription.size is None:
        hosts = pieces[_is_large(shapely.area(pieces)) & shapely.contains_xy(pieces, x, y)]
        fitted = _FILL * _tallest(hull, x, y, hosts[0]) if len(hosts) else 0.0
        spread = max(min(height, _FILL * _tallest(hull, x, y, board)), _LEAST_HEIGHT)
        height = round(fitted if fitted >= _LEAST_HEIGHT else spread, 3)
    lines = _placed(letters, x, y, height)
    if board.contains(lines):
        strokes = [snap(fit_cubics(shapely.get_coordinates(line), _TOLERANCE)) for line in inked(lines, font)]
        return Inscribed(inscription.text, x, y, height, inscription.angle, Curves.of(strokes))
    words = one_line(inscription.text, 40)
    problem = f'"{words}" at {x:g},{y:g}, with capitals {height:.3g} mm tall, does not lie on the pieces'
    if place := _place_that_fits(hull, x, y, height, board):
        advice = Advice({"inscribe": f"{inscription.text}@{place}"}, problem)
        raise JigsawError(f"{problem}: it fits at @{place}", advice=[advice])
    raise JigsawError(f"{problem}: use fewer words, break the line with \\n, or use a larger --size")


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


def _place_that_fits(hull: BaseGeometry, x: float, y: float, height: float, board: BaseGeometry) -> str | None:
    """Return X,Y,SIZE: the nearest place toward the board's middle that takes this height, or a smaller height."""
    middle = _middle_of(board)
    for way_x, way_y in np.linspace((x, y), middle, 50).round().tolist():
        if board.contains(_placed(hull, way_x, way_y, height)):
            return f"{way_x:g},{way_y:g},{math.floor(10 * height) / 10:g}"
    if (tallest := _tallest(hull, *middle, board)) >= _LEAST_HEIGHT:
        return "{:g},{:g},{:g}".format(*middle, tallest)
    return None
