"""The border check, by edgecheck."""

import re
from contextlib import suppress
from typing import Any

from edgecheck import EdgecheckError, box_scenarios, parse_piles, to_csv
from edgecheck.typed import parse_count
from edgecheck.write.stubs import stubs_html
from jigsaw.errors import JigsawError

MOST_ROWS = 1_000
_MOST_PROBLEMS = 8


def _with_grids(message: str) -> str:
    """The page has no command line, so it says what `edgecheck box` would."""
    if advice := re.search(r"`edgecheck box (\d+)` lists its (likely )?grids", message):
        with suppress(EdgecheckError):
            total = int(advice[1])
            nearest = sorted(box_scenarios(total), key=lambda scenario: abs(scenario.total - total))[:6]
            grids = ", ".join(f"{scenario.columns}x{scenario.rows}" for scenario in nearest)
            return message.replace(advice[0], f"its grid may be {grids} or another") if grids else message
    return message


def reading(rows: str, mark: str) -> dict[str, Any]:
    try:
        limit = parse_count(mark.strip()) if mark.strip() else None
    except EdgecheckError as error:
        raise JigsawError(str(error), "mark") from None
    try:
        read = parse_piles(rows, mark=limit, set_aside=True)
    except EdgecheckError as error:
        lines, more = [_with_grids(str(problem)) for problem in error.problems], len(error.problems) - _MOST_PROBLEMS
        raise JigsawError("\n".join(lines[:_MOST_PROBLEMS] + [f"and {more:,} more"] * (more > 0)), "rows") from None
    if len(read.piles) + len(read.set_aside) > MOST_ROWS:
        raise JigsawError(f"the studio shows up to {MOST_ROWS:,} rows: for more, use edgecheck piles", "rows")
    return read.overall() | {
        "puzzles": len(read.piles),
        "review": read.review_count,
        "summary": read.summary,
        "names": ", ".join(pile.label for pile in read.piles[:3]) + ", …" * (len(read.piles) > 3),
        "notes": read.notes,
        "stubs": stubs_html(read),
        "csv": to_csv(read),
    }
