"""A printable page with one ticket stub a puzzle. It loads nothing and runs no script."""

import html
import re
from collections.abc import Iterator
from importlib.resources import files

from edgecheck.reading import MODEL_LIMITS, BoxOnly, Pile, Reading
from edgecheck.words import printable, signed

_MOST_CELLS = 64  # along a side of a diagram; more would print as solid gray
_HEAD = """<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Border check</title>
<style>
@page { margin: 14mm; }
body { max-width: 182mm; margin: 8mm auto; padding: 0 4mm; background: #fff; color: #22282e;
  font: 11pt/1.4 system-ui, sans-serif; }
h1 { margin: 0; font: 600 20pt Georgia, serif; }
header p { margin: 1mm 0 0; }
header .limits { margin-bottom: 5mm; color: #5b636b; font-size: 9pt; }
@media print { body { margin: 0 auto; padding: 0 1px; } }
"""
_UNKNOWN_GRID = (
    '<svg viewBox="0 0 100 70" aria-hidden="true"><rect class="ring" x="1" y="1" width="98" height="68" '
    'stroke-dasharray="4 3"/><text x="50" y="48">?</text></svg>'
)


def to_html(reading: Reading) -> str:
    """The whole page."""
    return "".join(html_parts(reading))


def stubs_html(reading: Reading) -> str:
    """The stubs alone, for a page that has `stubs_css()` and shows the summary and limits itself."""
    return "".join(_stubs(reading))


def stubs_css() -> str:
    """Styles that reach only inside `.stubs`. Set `--stub-backdrop` to the color behind them."""
    return files(__package__).joinpath("stubs.css").read_text(encoding="utf-8")


def html_parts(reading: Reading) -> Iterator[str]:
    yield f"{_HEAD}{stubs_css()}</style>\n</head>\n<body>\n<header><h1>Border check</h1>\n"
    yield f'<p>{reading.summary}</p>\n<p class="limits">{MODEL_LIMITS}</p></header>\n'
    yield from _stubs(reading)
    yield "</body>\n</html>\n"


def _stubs(reading: Reading) -> Iterator[str]:
    yield '<section class="stubs">\n'
    for pile in reading.piles:
        yield _pile_stub(pile, reading.needs_review(pile))
    yield from map(_box_stub, reading.set_aside)
    yield "</section>\n"


def _pile_stub(pile: Pile, needs_review: bool) -> str:
    facts = {
        "Total": pile.total,
        "Interior": pile.interior,
        "Expected": pile.expected,
        "Counted": pile.observed,
    }
    gap = signed(pile.gap)
    classes = "gap long" if len(gap) > 4 else "gap"
    tear = f'<span class="{classes}">{gap}</span> <span class="status">{pile.status}</span>'
    if needs_review:
        tear += ' <span class="review">Review</span>'
    return _stub(pile, pile.status, _diagram(pile.columns, pile.rows), facts, tear)


def _box_stub(box: BoxOnly) -> str:
    facts = {"Box says": box.box_total} | ({} if box.observed is None else {"Counted": box.observed})
    figure = f"{_UNKNOWN_GRID}<figcaption>grid unknown</figcaption>"
    return _stub(box, "unchecked", figure, facts, '<span class="status">Not checked</span>')


def _stub(puzzle: Pile | BoxOnly, status: str, figure: str, facts: dict[str, int], tear: str) -> str:
    terms = "".join(f"<div><dt>{name}</dt><dd>{count:,}</dd></div>" for name, count in facts.items())
    advice = re.sub("`(.*?)`", r"<code>\1</code>", puzzle.advice)
    return (
        f'<article class="stub {status}"><figure>{figure}</figure>\n'
        f'<div class="facts"><h2 dir="auto">{html.escape(printable(puzzle.label))}</h2>'
        f'<dl>{terms}</dl><p>{advice}</p></div>\n<div class="tear">{tear}</div></article>\n'
    )


def _diagram(columns: int, rows: int) -> str:
    """The grid with its border tinted and its corners filled. One unit is one piece."""
    shrink = min(1.0, _MOST_CELLS / max(columns, rows))
    across, down = (max(round(side * shrink), min(side, 3)) for side in (columns, rows))
    pen = max(across / 34, down / 24) * 0.12  # the same width on paper for every grid
    inner = f"M1 1H{across - 1}V{down - 1}H1z" if min(across, down) > 2 else ""
    corners = "".join(f"M{x} {y}h1v1h-1z" for x in sorted({0, across - 1}) for y in sorted({0, down - 1}))
    cuts = [f"M{x} 0V{down}" for x in range(1, across)] + [f"M0 {y}H{across}" for y in range(1, down)]
    return (
        f'<svg viewBox="{-pen:.3f} {-pen:.3f} {across + 2 * pen:.3f} {down + 2 * pen:.3f}" role="img" '
        f'aria-label="A grid of {columns} columns and {rows} rows, with its border marked">'
        f'<rect class="ring" width="{across}" height="{down}" stroke-width="{2 * pen:.3f}"/>'
        f'<path class="inner" d="{inner}"/><path class="corners" d="{corners}"/>'
        f'<path class="cuts" d="{"".join(cuts)}" stroke-width="{pen:.3f}"/></svg>'
        f"<figcaption>{columns} &times; {rows}{' (simplified)' if shrink < 1 else ''}</figcaption>"
    )
