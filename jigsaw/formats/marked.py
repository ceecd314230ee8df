"""A puzzle with each of its faults marked, over a legend."""

from dataclasses import dataclass

from edgecheck.words import plural
from jigsaw.formats.illustration import INK, drawn_cell, page, path_data, piece_data, text
from jigsaw.formats.svg import number
from jigsaw.geometry.curves import Curves
from jigsaw.geometry.ragged import Floats, Ints
from jigsaw.puzzle import Puzzle
from jigsaw.verify.inspection import Inspection

_BOARD = "#faf6ee"

# Told apart by form as well as by color.
_RED, _ORANGE, _PURPLE, _BLUE, _GREEN, _GRAY = "#d7191c", "#f59b23", "#a060c8", "#1f78d1", "#1b9e77", "#8a8378"


@dataclass(frozen=True)
class _Mark:
    name: str  # of its group
    label: str
    form: str  # "area", "line" or "ring"
    style: str
    body: str


def marked_svg(puzzle: Puzzle, found: Inspection, extra: tuple[Curves, Curves] | None = None) -> str:
    """`extra` are a cut file's repeated and stray lines."""
    width, height = puzzle.size
    cell = drawn_cell(puzzle)
    em = max(width, height) / 52
    marks = _marks(puzzle, found, extra, cell)
    body = [f'<g id="pieces" fill="{_BOARD}">{_paths(piece_data(puzzle))}</g>']
    groups = {
        form: [f'<g id="{m.name}" {m.style}>{m.body}</g>' for m in marks if m.form == form and m.body]
        for form in ("area", "line", "ring")
    }
    lines = f'<g id="lines" fill="none" stroke="{INK}" stroke-width="{number(cell / 80)}">'
    body += [*groups["area"], *groups["line"][::-1], f"{lines}{_paths(path_data(puzzle.curves))}</g>", *groups["ring"]]

    report, room = found.report, max(width, 46 * em)
    limits = f"wall {report.min_wall_mm:g} mm, kerf {report.kerf_mm:g} mm, fit tolerance {report.fit_tolerance_mm:g} mm"
    verdict = f'font-weight="bold" fill="{_GREEN if report.sound else _RED}"'
    top = height + 2.8 * em
    body += [f'<g id="legend" fill="{INK}">', text(0, top, 1.3 * em, "Sound" if report.sound else "Not sound", verdict)]
    body.append(text(room, top, 0.9 * em, f"{_counted(report.pieces, 'piece')}; {limits}", 'text-anchor="end"'))
    for place, mark in enumerate(marks):
        x, y = place % 3 * room / 3, top + (2 + 1.9 * (place // 3)) * em
        body += [_swatch(mark, x, y - 0.35 * em, em, cell), text(x + 2.2 * em, y, em, mark.label)]
    rows = -(-len(marks) // 3)
    return page(-2 * em, -2 * em, room + 4 * em, top + (3.8 + 1.9 * rows) * em, [*body, "</g>"])


def _marks(puzzle: Puzzle, found: Inspection, extra: tuple[Curves, Curves] | None, cell: float) -> list[_Mark]:
    report, names = found.report, puzzle.names()

    def pieces(name: str, color: str, chosen: Ints) -> _Mark:
        outlines = piece_data(puzzle.select(chosen)) if len(chosen) else []
        titled = zip(outlines, chosen.tolist(), strict=True)
        body = "".join(f'<path d="{data}"><title>{names[piece]}</title></path>' for data, piece in titled)
        return _Mark(f"{name}-pieces", _counted(len(chosen), f"{name} piece"), "area", f'fill="{color}"', body)

    def line(name: str, label: str, color: str, share: float, curves: Curves, opacity: float = 1) -> _Mark:
        style = f'fill="none" stroke="{color}" stroke-width="{number(share * cell)}" opacity="{opacity:g}"'
        return _Mark(name, label, "line", style, _paths(path_data(curves)))

    def rings(name: str, label: str, color: str, radius: float, places: Floats) -> _Mark:
        size = number(radius * cell)
        body = "".join(f'<circle cx="{number(x)}" cy="{number(y)}" r="{size}"/>' for x, y in places.tolist())
        return _Mark(name, label, "ring", f'fill="none" stroke="{color}" stroke-width="{number(cell / 28)}"', body)

    marks = [
        rings("crossings", _counted(report.crossings, "crossing"), _RED, 0.09, found.crossings),
        pieces("weak", _ORANGE, found.weak_pieces),
    ]
    if len(found.weak_spots):
        marks.append(rings("thin-walls", "thinnest place in each", "#000000", 0.17, found.weak_spots))
    if report.loose_joints is not None:
        loose, alike = puzzle.curves.take(found.loose_joints), puzzle.curves.take(found.false_fits)
        marks += [
            pieces("unheld", _PURPLE, found.unheld_pieces),
            line("loose-joints", _counted(report.loose_joints, "loose joint"), _BLUE, 0.08, loose, 0.8),
            line("false-fits", _counted(report.false_fits, "false fit"), _GREEN, 0.11, alike, 0.25),
        ]
    if extra and len(extra[0]):
        marks.append(line("double-cuts", f"{report.double_cut_mm:,.0f} mm cut twice", _RED, 0.04, extra[0], 0.6))
    if extra and len(extra[1]):
        marks.append(line("stray-lines", "lines that part nothing", _GRAY, 0.05, extra[1]))
    return marks


def _swatch(mark: _Mark, x: float, y: float, em: float, cell: float) -> str:
    """Drawn at the size of a piece and scaled, so that it has the mark's own style."""
    half = number(cell / 5)
    shape = {
        "area": f'<path d="M-{half} -{half}H{half}V{half}H-{half}Z"/>',
        "line": f'<path d="M-{half} 0H{half}"/>',
        "ring": f'<circle r="{number(cell / 6)}"/>',
    }[mark.form]
    placed = f"translate({number(x + 0.8 * em)} {number(y)}) scale({3 * em / cell:.4g})"
    return f'<g transform="{placed}" {mark.style}>{shape}</g>'


def _paths(data: list[str]) -> str:
    return "".join(f'<path d="{"".join(data[start : start + 200])}"/>\n' for start in range(0, len(data), 200))


def _counted(count: int | None, noun: str) -> str:
    return f"{noun}s not measured" if count is None else plural(count, noun)
