"""Records from JSON: `{"rows": [{"label", "cells"}], "setting"}`, our own output, or a plain list."""

import json
import re
from typing import Any

from edgecheck.errors import EdgecheckError, Problem
from edgecheck.read.table import Record, Table, cell_text, require_row_count
from edgecheck.saved_puzzle import FORMAT
from edgecheck.words import quoted

# Narrow enough that a label such as "[old] Harbor" or "{A}" still starts a text table.
_START = re.compile(r"""(?:\s*+//.*\n)*+\s*+(?:```\w*\s*+)?(?=\{\s*["'}]|\[\s*(?:\{|\[\s*"|\]\s*$))""")


def json_table(text: str) -> Table | None:
    """None when the text is not meant as JSON."""
    start = _START.match(text)
    if not start:
        return None
    document = _parse("\n" * start[0].count("\n") + text[start.end() :].rstrip().removesuffix("```"))
    if isinstance(document, list):
        document = {"rows": document}
    elif document.get("format") == FORMAT:
        raise EdgecheckError("this is a saved puzzle, not a list of piles; check it with `edgecheck layout`")
    elif "columns" in document and not isinstance(document.get("rows"), list):
        document = {"rows": [document], "mark": document.get("mark")}
    rows, set_aside = document.get("rows"), document.get("set_aside", [])
    if not isinstance(rows, list) or not isinstance(set_aside, list):
        raise EdgecheckError(
            'the JSON needs a list of "rows", such as [{"label": "Harbor", "cells": ["30", "20", "92"]}]'
        )
    require_row_count(len(rows) + len(set_aside))
    marks = {cell_text(document.get(key)) for key in ("setting", "mark")} - {""}
    if len(marks) > 1:
        raise EdgecheckError('"setting" and "mark" both give the review mark, and they differ; keep one')
    rows += [{"grid": None, **row} if isinstance(row, dict) else row for row in set_aside]
    records = (_record(number, row) for number, row in enumerate(rows, 1))
    return Table(records, has_titles=False, mark="".join(marks))


def _parse(text: str) -> Any:
    try:
        return json.loads(text, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        message = f"the JSON is broken at character {error.colno}: {error.msg.removesuffix(' at')}"
        raise EdgecheckError([Problem(error.lineno, None, message)]) from None
    except EdgecheckError:
        raise
    except (RecursionError, ValueError):
        raise EdgecheckError("the JSON is nested too deeply, or has a number that is too long") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    entry: dict[str, Any] = {}
    for key, value in pairs:
        if key in entry:
            raise EdgecheckError(f"the JSON gives {quoted(key)} twice in one object; keep one")
        entry[key] = value
    return entry


def _record(number: int, row: Any) -> Record:
    if isinstance(row, dict) and isinstance(row.get("cells"), list):
        row = [row.get("label"), *row["cells"]]
    if isinstance(row, dict):
        return Record(None, list(map(cell_text, row.values())), number, tuple(row))
    return Record(None, list(map(cell_text, row if isinstance(row, list) else [row])), number)
