"""The border check, by edgecheck."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from typing import Any, TypeVar

from edgecheck import EdgecheckError, box_scenarios, parse_piles, to_csv
from edgecheck.box import BOX_CAUTION
from edgecheck.typed import parse_count
from edgecheck.write.stubs import stubs_html
from jigsaw.errors import JigsawError
from jigsaw.studio.uploads import Upload

T = TypeVar("T")

MOST_ROWS = 1_000
_MOST_NAMED = 6
_MOST_PROBLEMS = 8


def _for_the_page(message: str) -> str:
    """The page has no command line, so it says what `edgecheck box` would."""

    def listed(advice: re.Match[str]) -> str:
        with suppress(EdgecheckError):
            grids = ", ".join(f"{each.columns}x{each.rows}" for each in box_scenarios(int(advice[1]))[:_MOST_NAMED])
            return f"a box of {advice[1]} may hold {grids} or another grid"
        return "count the pieces along two sides"

    message = re.sub(r"(?:try )?`edgecheck box (\d+)`(?: lists [^,.)<]*)?", listed, message)
    return re.sub(r", and --set-aside checks the other rows", "", message)


def _typed(parse: Callable[[str], T], text: str, field: str) -> T | None:
    try:
        return parse(text.strip()) if text.strip() else None
    except EdgecheckError as error:
        raise JigsawError(_for_the_page(str(error)), field) from None


def grids(box: str, counted: str) -> dict[str, Any]:
    """Return the grids that a box with this total may hold, each with its gap from a counted border pile."""
    pile = _typed(parse_count, counted, "counted")
    scenarios = _typed(lambda text: box_scenarios(parse_count(text)), box, "box") or []
    listed = [asdict(each) | {"gap": None if pile is None else each.gap(pile)} for each in scenarios]
    return {"grids": listed, "caution": BOX_CAUTION}


def reading(rows: str | Upload, mark: str) -> dict[str, Any]:
    """Return the check of typed rows, or of a CSV file or workbook."""
    limit, field = _typed(parse_count, mark, "mark"), "rows" if isinstance(rows, str) else "file"
    try:
        read = parse_piles(rows if isinstance(rows, str) else rows.path.read_bytes(), mark=limit, set_aside=True)
    except EdgecheckError as error:
        lines, more = [_for_the_page(str(problem)) for problem in error.problems], len(error.problems) - _MOST_PROBLEMS
        if more > 0:
            lines[_MOST_PROBLEMS:] = [f"and {more:,} more"]
        raise JigsawError("\n".join(lines), field) from None
    if len(read.piles) + len(read.set_aside) > MOST_ROWS:
        raise JigsawError(f"the studio shows up to {MOST_ROWS:,} rows: for more, use edgecheck piles", field)
    return read.overall() | {
        "puzzles": len(read.piles),
        "review": read.review_count,
        "summary": read.summary,
        "names": ", ".join(pile.label for pile in read.piles[:3]) + (", …" if len(read.piles) > 3 else ""),
        "notes": [_for_the_page(note) for note in read.notes],
        "stubs": _for_the_page(stubs_html(read)),
        "csv": to_csv(read),
    }
