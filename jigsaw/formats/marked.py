"""A puzzle with each of its faults marked and its pieces numbered, over a legend."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely

from edgecheck.words import plural
from jigsaw.formats.illustration import INK, drawn_cell, label, new_page, path_data, piece_data
from jigsaw.formats.svg import number
from jigsaw.formats.svg_document import Drawing, as_text
from jigsaw.geometry.curves import Curves
from jigsaw.geometry.ragged import Floats, Ints
from jigsaw.puzzle import Puzzle
from jigsaw.verify.inspection import Inspection

_BOARD = "#faf6ee"

# Marks are told apart by form as well as by color.
_RED, _ORANGE, _PURPLE, _BLUE, _GREEN, _GRAY = "#d7191c", "#f59b23", "#a060c8", "#1f78d1", "#1b9e77", "#8a8378"
_PINK, _YELLOW = "#e0218a", "#e3d34f"

_LEGEND_COLUMNS = 3
_PATHS_AN_ELEMENT = 200

_MOST_NUMBERED = 5000
"""On a larger board the ids would be too small to read."""


@dataclass(frozen=True)
class _Mark:
    name: str  # of its group
    words: str
    form: str  # "area", "line" or "ring"
    style: dict[str, str]
    elements: list[Any]


def marked_svg(puzzle: Puzzle, found: Inspection, extra: tuple[Curves, Curves] | None = None) -> str:
    """`extra` are a cut file's repeated and stray lines."""
    (width, height), cell, report = puzzle.size, drawn_cell(puzzle), found.report
    em = max(width, height) / 52
    room, top = max(width, 46 * em), height + 2.8 * em
    marks = _marks(new_page(0, 0, 1, 1), found, extra, cell)
    page = new_page(-2 * em, -2 * em, room + 4 * em, top + (3.8 + 1.9 * -(-len(marks) // _LEGEND_COLUMNS)) * em)

    def add(name: str, style: dict[str, str], elements: list[Any]) -> None:
        if elements:
            page.add(page.g(id=name, **style)).elements.extend(elements)

    add("pieces", {"fill": _BOARD}, _paths(page, piece_data(puzzle)))
    for mark in [*(m for m in marks if m.form == "area"), *(m for m in reversed(marks) if m.form == "line")]:
        add(mark.name, mark.style, mark.elements)
    add(
        "lines",
        {"fill": "none", "stroke": INK, "stroke_width": number(cell / 80)},
        _paths(page, path_data(puzzle.curves)),
    )
    add("ids", {"fill": _GRAY, "text_anchor": "middle"}, _ids(page, puzzle, cell))
    for mark in (m for m in marks if m.form == "ring"):
        add(mark.name, mark.style, mark.elements)

    limits = f"wall {report.min_wall_mm:g} mm, kerf {report.kerf_mm:g} mm, fit tolerance {report.fit_tolerance_mm:g} mm"
    verdict, color = ("Sound", _GREEN) if report.sound else ("Not sound", _RED)
    legend = [
        label(page, 0, top, 1.3 * em, verdict, font_weight="bold", fill=color),
        label(page, room, top, 0.9 * em, f"{plural(report.pieces, 'piece')}; {limits}", text_anchor="end"),
    ]
    for place, mark in enumerate(marks):
        row, column = divmod(place, _LEGEND_COLUMNS)
        x, y = column * room / _LEGEND_COLUMNS, top + (2 + 1.9 * row) * em
        legend += [_swatch(page, mark, x, y - 0.35 * em, em, cell), label(page, x + 2.2 * em, y, em, mark.words)]
    add("legend", {"fill": INK}, legend)
    return as_text(page)


def _marks(page: Drawing, found: Inspection, extra: tuple[Curves, Curves] | None, cell: float) -> list[_Mark]:
    puzzle, faults, report = found.puzzle, found.faults, found.report
    names = puzzle.names()

    def pieces(name: str, noun: str, color: str, chosen: Ints) -> _Mark:
        paths = [page.path(data) for data in piece_data(puzzle.select(chosen))] if len(chosen) else []
        for path, piece in zip(paths, chosen.tolist(), strict=True):
            path.set_desc(title=names[piece])
        return _Mark(name, plural(len(chosen), noun), "area", {"fill": color}, paths)

    def line(name: str, words: str, color: str, share: float, curves: Curves, opacity: float = 1) -> _Mark:
        style = {"fill": "none", "stroke": color, "stroke_width": number(share * cell), "opacity": f"{opacity:g}"}
        return _Mark(name, words, "line", style, _paths(page, path_data(curves)))

    def rings(name: str, words: str, color: str, radius: float, places: Floats) -> _Mark:
        circles = [page.circle((number(x), number(y)), number(radius * cell)) for x, y in places.tolist()]
        return _Mark(name, words, "ring", {"fill": "none", "stroke": color, "stroke_width": number(cell / 28)}, circles)

    marks = [
        rings("crossings", plural(len(faults.crossings), "crossing"), _RED, 0.09, faults.crossings),
        pieces("weak-pieces", "weak piece", _ORANGE, faults.weak_pieces),
    ]
    if len(faults.weak_spots):
        marks.append(rings("thin-walls", "thinnest place in each", "#000000", 0.17, faults.weak_spots))
    if len(faults.needles):
        marks.append(rings("needles", plural(len(faults.needles), "needle"), _PINK, 0.25, faults.needles))
    if len(faults.tight_bends):
        marks.append(
            rings("tight-bends", plural(len(faults.tight_bends), "tight bend"), _GREEN, 0.12, faults.tight_bends)
        )
    if len(faults.runts):
        marks.append(pieces("runts", "runt", _YELLOW, faults.runts))
    if report.loose_joints is not None:
        alike = "false fits not measured" if faults.false_fits is None else plural(faults.false_fits, "false fit")
        marks += [
            pieces("unheld-pieces", "unheld piece", _PURPLE, faults.unheld_pieces),
            line(
                "loose-joints",
                plural(report.loose_joints, "loose joint"),
                _BLUE,
                0.08,
                puzzle.curves.take(faults.loose_joints),
                0.8,
            ),
            line("false-fits", alike, _GREEN, 0.11, puzzle.curves.take(faults.alike_joints), 0.25),
        ]
    if extra and len(extra[0]):
        marks.append(line("double-cuts", f"{report.double_cut_mm:,.0f} mm cut twice", _RED, 0.04, extra[0], 0.6))
    if extra and len(extra[1]):
        marks.append(line("stray-lines", "lines that part nothing", _GRAY, 0.05, extra[1]))
    return marks


def _ids(page: Drawing, puzzle: Puzzle, cell: float) -> list[Any]:
    """Each piece's id, where the piece is widest."""
    if len(puzzle) > _MOST_NUMBERED:
        return []
    discs = shapely.maximum_inscribed_circle(puzzle.flatten(points=8).to_shapely(), cell / 20)
    middles, size = shapely.get_coordinates(discs)[::2] + np.array([0, 0.08 * cell]), 0.22 * cell
    return [
        label(page, x, y, size, str(piece))
        for (x, y), piece in zip(middles.tolist(), puzzle.piece_id.tolist(), strict=True)
    ]


def _swatch(page: Drawing, mark: _Mark, x: float, y: float, em: float, cell: float) -> Any:
    """Drawn at the size of a piece and scaled, so that it has the mark's own style."""
    half = number(cell / 5)
    outlines = {"area": f"M-{half} -{half}H{half}V{half}H-{half}Z", "line": f"M-{half} 0H{half}"}
    group = page.g(transform=f"translate({number(x + 0.8 * em)} {number(y)}) scale({3 * em / cell:.4g})", **mark.style)
    group.add(page.circle(r=number(cell / 6)) if mark.form == "ring" else page.path(outlines[mark.form]))
    return group


def _paths(page: Drawing, data: list[str]) -> list[Any]:
    return [page.path("".join(data[at : at + _PATHS_AN_ELEMENT])) for at in range(0, len(data), _PATHS_AN_ELEMENT)]
