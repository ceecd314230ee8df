"""The border check, by edgecheck."""

from typing import Any

from edgecheck import EdgecheckError, parse_piles, to_csv
from edgecheck.typed import parse_count
from edgecheck.write.stubs import stubs_html
from jigsaw.errors import JigsawError

MOST_ROWS = 1_000
_MOST_PROBLEMS = 8


def reading(rows: str, mark: str) -> dict[str, Any]:
    try:
        limit = parse_count(mark.strip()) if mark.strip() else None
    except EdgecheckError as error:
        raise JigsawError(str(error), "mark") from None
    try:
        read = parse_piles(rows, mark=limit, set_aside=True)
    except EdgecheckError as error:
        lines, more = [str(problem) for problem in error.problems], len(error.problems) - _MOST_PROBLEMS
        raise JigsawError("\n".join(lines[:_MOST_PROBLEMS] + [f"and {more:,} more"] * (more > 0)), "rows") from None
    if len(read.piles) + len(read.set_aside) > MOST_ROWS:
        raise JigsawError(f"the studio shows up to {MOST_ROWS:,} rows: for more, use edgecheck piles", "rows")
    return read.overall() | {
        "puzzles": len(read.piles),
        "review": read.review_count,
        "summary": read.summary,
        "notes": read.notes,
        "stubs": stubs_html(read),
        "csv": to_csv(read),
    }
