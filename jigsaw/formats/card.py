"""One page for the box: the title, the picture, the true count and size, and the figures to find."""

import math
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, partial
from importlib.resources import as_file, files
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np
import shapely
from PIL import Image
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas
from shapely import affinity
from shapely.geometry.base import BaseGeometry

from edgecheck.words import plural
from jigsaw.errors import JigsawError
from jigsaw.figures.figure import fit
from jigsaw.figures.inscription import inscription_ink
from jigsaw.formats.job import Job, Writer
from jigsaw.formats.pdf import document, page
from jigsaw.formats.png import preview, shown_picture
from jigsaw.formats.workshop.pictures import paint
from jigsaw.geometry.polylines import as_arrays
from jigsaw.options.lettering import Lettering
from jigsaw.options.shapes import is_letters
from jigsaw.options.values import PAGES
from jigsaw.puzzle import Puzzle

_PAPER, _INK, _GOLD, _WOOD = "#fbf7ee", "#33291f", "#b08d57", "#8a5a36"
_SHARPEST_DPI = 300
_MOST_SHOWN = 60  # different figures

# In mm on a page that is 210 mm on its shorter side. Other pages are scaled to that.
_SHORTER_SIDE = 210.0
_FRAME, _MARGIN, _SPACE = 8.0, 18.0, 8.0
_TITLE, _FACTS, _HEADING, _LABEL = 14.0, 4.2, 2.8, 2.3  # heights of capitals
_LARGEST_CELL = 32.0
_FIGURES_SHARE = 0.26  # of the page's height, at most
_FIGURE_IN_CELL = 0.68


class _Words(NamedTuple):
    text: str
    ink: BaseGeometry  # centered on the origin

    @property
    def height(self) -> float:
        return 2 * self.ink.bounds[3]


class _Sought(NamedTuple):
    """A figure to find, upright and 1 mm on its longer side."""

    label: str
    shape: BaseGeometry
    lines: BaseGeometry


def prepare(job: Job, target: Path) -> Writer:
    size = job.output.page or PAGES["a4"]
    width = size[0] * _SHORTER_SIDE / min(size) - 2 * _MARGIN
    try:
        title = _set(job.output.title, _TITLE, width, None) if job.output.title else None
    except JigsawError as error:
        problem = str(error).partition(";")[0]
        raise JigsawError(f"--title: {problem}, so it cannot go on the card: leave it out", "title") from None
    return partial(_write, job, job.files.file(target, 1 << 20), size, title, shown_picture(job))


def _write(
    job: Job,
    file: BinaryIO,
    size: tuple[float, float],
    title: _Words | None,
    picture: Image.Image | None,
    puzzle: Puzzle,
) -> None:
    scale = min(size) / _SHORTER_SIDE
    width, height = size[0] / scale, size[1] / scale
    room, sought = width - 2 * _MARGIN, _sought(puzzle)
    facts = _set(_facts(puzzle), _FACTS, room)
    columns, cell = _table(len(sought), room, _FIGURES_SHARE * height)
    above = title.height + _SPACE if title else 0.0
    below = _SPACE + facts.height + (2.5 * _SPACE + cell * math.ceil(len(sought) / columns) if sought else 0.0)
    spare = max(height - 2 * _MARGIN - above - below, _SPACE)
    zoom = min(room / puzzle.size[0], spare / puzzle.size[1])
    y = (height - above - zoom * puzzle.size[1] - below) / 2

    with document(file, job.output.title or "Puzzle") as canvas, page(canvas, size):
        canvas.scale(scale, scale)
        _draw_frame(canvas, width, height)
        canvas.translate(width / 2, 0)
        if title:
            _draw_words(canvas, title, 0, y + title.height / 2)
        _draw_board(
            canvas, puzzle, picture, y + above, zoom, round(zoom * scale * max(puzzle.size) / 25.4 * _SHARPEST_DPI)
        )
        y += above + zoom * puzzle.size[1] + _SPACE
        _draw_words(canvas, facts, 0, y + facts.height / 2)
        if sought:
            y += facts.height + 1.4 * _SPACE
            _draw_heading(canvas, _set("CAN YOU FIND", _HEADING, room), y, room)
            _draw_figures(canvas, sought, columns, cell, y + 0.8 * _SPACE)


def _facts(puzzle: Puzzle) -> str:
    times, dot = "\N{MULTIPLICATION SIGN}", " \N{MIDDLE DOT} "
    millimeters = f" {times} ".join(f"{side:.0f}" for side in puzzle.size)
    inches = f" {times} ".join(f"{side / 25.4:.1f}" for side in puzzle.size)
    figures = sum(place.piece is not None for place in puzzle.figures)
    count = plural(len(puzzle), "piece") + (f", with {plural(figures, 'figure')}" if figures else "")
    return f"{count}{dot}{millimeters} mm ({inches} in)"


def _sought(puzzle: Puzzle) -> list[_Sought]:
    """Return each different figure once, as it was cut. Separate letters need no finding."""
    by_name = defaultdict(list)
    for place in puzzle.figures:
        if place.piece is not None and not is_letters(place.name):
            by_name[puzzle.labels.get(place.piece, place.name)].append(place)
    sought = []
    for name, (place, *twins) in sorted(by_name.items())[:_MOST_SHOWN]:
        shape = shapely.union_all(puzzle.polygons(np.flatnonzero(np.isin(puzzle.piece_id, place.pieces)), 0.02))
        drawn = [puzzle.figure_lines[piece] for piece in place.pieces if piece in puzzle.figure_lines]
        lines = shapely.MultiLineString([line for each in drawn for line in as_arrays(each.flatten_within(0.02))])
        upright = (affinity.rotate(each, -place.angle, origin=(0, 0)) for each in (shape, lines))
        label = f"{name} \N{MULTIPLICATION SIGN}{1 + len(twins)}" if twins else name
        sought.append(_Sought(label, *fit(1, *upright)))
    return sought


def _table(count: int, width: float, height: float) -> tuple[int, float]:
    """Return the columns that give `count` square cells most room, with rows as even as can be, and a cell's side."""
    sides = {
        rows: min(width / math.ceil(count / rows), height / rows, _LARGEST_CELL) for rows in range(1, count + 1)
    } or {1: 0.0}
    rows = max(sides, key=sides.__getitem__)
    return max(math.ceil(count / rows), 1), sides[rows]


def _set(text: str, cap_height: float, room: float, face: str | None = "serif") -> _Words:
    """Return the words at this height, or smaller if they would be wider than `room`."""
    ink = inscription_ink(text, cap_height, Lettering(face=face))
    scale = min(room / (2 * ink.bounds[2]), 1)
    return _Words(text, affinity.scale(ink, scale, scale, origin=(0, 0)))


def _draw_frame(canvas: Canvas, width: float, height: float) -> None:
    canvas.setFillColor(_PAPER)
    canvas.setStrokeColor(_GOLD)
    for inset, line in ((_FRAME, 0.6), (_FRAME + 1.6, 0.2)):
        canvas.setLineWidth(line)
        canvas.rect(inset, inset, width - 2 * inset, height - 2 * inset, fill=1)


def _draw_board(
    canvas: Canvas, puzzle: Puzzle, picture: Image.Image | None, top: float, zoom: float, pixels: int
) -> None:
    """Draw the picture within the puzzle's outline, at most `pixels` long. A plain board shows its cuts instead."""
    rim = puzzle.curves.take(np.flatnonzero(puzzle.sides.min(axis=1) < 0)).flatten_within(0.02)
    board = shapely.build_area(shapely.MultiLineString(as_arrays(rim)))
    image = picture.copy() if picture else preview(puzzle, None, pixels // 2).convert("RGB")
    image.thumbnail((pixels, pixels))
    canvas.saveState()
    canvas.translate(-zoom * puzzle.size[0] / 2, top)
    canvas.scale(zoom, zoom)
    paint(canvas, image, puzzle.size, board)
    _stroke(canvas, shapely.get_rings(shapely.get_parts(board)), _INK, 0.25 / zoom)
    canvas.restoreState()


def _draw_heading(canvas: Canvas, words: _Words, y: float, room: float) -> None:
    _draw_words(canvas, words, 0, y, _WOOD)
    reach = words.ink.bounds[2] + _SPACE / 2
    _stroke(canvas, [shapely.LineString([(way * reach, y), (way * room / 2, y)]) for way in (-1, 1)], _GOLD, 0.2)


def _draw_figures(canvas: Canvas, sought: list[_Sought], columns: int, cell: float, top: float) -> None:
    for number, (label, *drawing) in enumerate(sought):
        row, column = divmod(number, columns)
        in_row, size = min(columns, len(sought) - row * columns), _FIGURE_IN_CELL * cell
        x, y = (column - (in_row - 1) / 2) * cell, top + row * cell + size / 2
        shape, lines = (affinity.affine_transform(each, [size, 0, 0, size, x, y]) for each in drawing)
        _fill(canvas, shape, _WOOD)
        _stroke(canvas, shapely.get_parts(lines), _PAPER, size / 110)
        try:
            words = _set(label, min(_LABEL, cell / 10), 0.95 * cell)
        except JigsawError:  # the name of a file, in an alphabet that no font here has
            continue
        _draw_words(canvas, words, x, y + size / 2 + cell / 9)


def _draw_words(canvas: Canvas, words: _Words, x: float, y: float, color: str = _INK) -> None:
    """Draw the shaped letters, and over them unseen text that a reader can search and copy."""
    _fill(canvas, affinity.translate(words.ink, x, y), color)
    canvas.saveState()
    canvas.transform(1, 0, 0, -1, x, y + words.height / 4)
    canvas.setFont(_searchable_font(), 0.6 * words.height)
    canvas.drawCentredString(0, 0, " ".join(words.text.replace("\\n", " ").split()), mode=3)
    canvas.restoreState()


@cache
def _searchable_font() -> str:
    with as_file(files("fontpkg_eb_garamond") / "files" / "EBGaramond[wght].ttf") as path:
        pdfmetrics.registerFont(TTFont("jigsawkit-serif", str(path)))
    return "jigsawkit-serif"


def _fill(canvas: Canvas, area: BaseGeometry, color: str) -> None:
    canvas.setFillColor(color)
    canvas.addLiteral(f"{_path(shapely.get_rings(shapely.get_parts(area)))} f*")


def _stroke(canvas: Canvas, lines: Iterable[BaseGeometry], color: str, width: float) -> None:
    canvas.setStrokeColor(color)
    canvas.setLineWidth(width)
    if path := _path(lines):
        canvas.addLiteral(f"{path} S")


def _path(lines: Iterable[BaseGeometry]) -> str:
    return " ".join(
        f"{x:.3f} {y:.3f} {'l' if number else 'm'}"
        for line in lines
        for number, (x, y) in enumerate(shapely.get_coordinates(line).tolist())
    )
