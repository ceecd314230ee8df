"""Split text into records: bars, Markdown, tabs, semicolons, commas or aligned columns."""

import csv
import re
from collections.abc import Iterator
from itertools import chain, islice

from edgecheck.errors import EdgecheckError, Problem
from edgecheck.read.header import is_header
from edgecheck.read.table import MAX_LINE, MAX_ROWS, Record, Table, numbers_in, require_row_count

_ALIGNED = "  "
_DELIMITERS = ("|", "\t", ";", ",", _ALIGNED)
_FRAMED_ROW = re.compile(r"^ *\|.*\| *$", re.M)
_SAMPLE_CHARACTERS, _SAMPLE_RECORDS = 50_000, 60
_LONGEST_QUOTED_CELL = 32_767  # as in Excel


class _Quoted(str):
    """A cell that stood in quotation marks, so a semicolon in it is text."""


def delimited_table(text: str) -> Table:
    sample = text.lstrip()[:_SAMPLE_CHARACTERS]
    delimiter = max(_DELIMITERS, key=lambda candidate: _fit(sample, candidate))
    if text.count("\n") >= MAX_ROWS:
        # Titles, headers and empty lines are not rows. Counting the others is far quicker than reading them.
        rows = re.finditer(rf'{re.escape(delimiter)} *"?\d.*', text)
        require_row_count(sum(1 for _ in islice(rows, MAX_ROWS + 1)))
    return Table(_records(text, delimiter), delimiter)


def _fit(sample: str, delimiter: str) -> tuple[bool, int, int]:
    """How well a delimiter explains the text: a header counts most, then whole rows, then any numbers."""
    records = (record.cells for record in _records(sample, delimiter) if any(record.cells))
    rows = [cells for cells in islice(records, _SAMPLE_RECORDS) if len(cells) > 1]
    numbers = [numbers_in(cells) for cells in rows]
    whole = sum(count >= 3 for count in numbers)
    return any(map(is_header, rows)), whole, sum(numbers) + len(rows)


def _records(text: str, delimiter: str) -> Iterator[Record]:
    is_framed = delimiter == "|" and _is_framed(text[:_SAMPLE_CHARACTERS])
    cell_end = _cell_end(delimiter)
    position, line = 0, 1
    while position < len(text):
        end = text.find("\n", position)
        end = len(text) if end < 0 else end
        if end - position > MAX_LINE:
            raise EdgecheckError([Problem(line, None, f"a line may have at most {MAX_LINE:,} characters")])
        row = text[position:end]
        if '"' in row or "\\|" in row or delimiter == _ALIGNED:
            cells, end = _quoted_record(text, position, delimiter, cell_end)
        else:
            cells = [cell.strip() for cell in row.split(delimiter)]
        if is_framed and row.lstrip().startswith("|"):
            cells = cells[1:] if cells[-1] else cells[1:-1]
        if delimiter != ";" and ";" in row and (parts := _split_records(cells)):
            yield from (Record(line, part, n if len(parts) > 1 else None) for n, part in enumerate(parts, 1))
        else:
            yield Record(line, cells)
        line += text.count("\n", position, end) + 1
        position = end + 1


def _is_framed(sample: str) -> bool:
    """Whether rows have a bar at each end, as in Markdown. If not, a leading bar follows an empty cell."""
    first = next((line for line in sample.split("\n") if line.count("|") > 1), "")
    return bool(_FRAMED_ROW.match(first))


def _cell_end(delimiter: str) -> re.Pattern[str]:
    separator = {_ALIGNED: " {2,}", "|": r"(?<!\\)\|"}.get(delimiter, re.escape(delimiter))
    return re.compile(rf"(?P<separator>{separator})|$", re.M)


def _quoted_record(text: str, position: int, delimiter: str, cell_end: re.Pattern[str]) -> tuple[list[str], int]:
    """Read one record that has quoted or escaped cells. Returns its cells, and the position of its end.

    The csv module gets one cell at a time. Given whole lines, it would let one stray quotation mark in a typed
    file swallow the rows below. A cell that it refuses is kept as it was typed.
    """
    cells: list[str] = []
    while True:
        while text.startswith(" ", position):
            position += 1
        ends = cell_end.finditer(text, position)
        end = next(ends)
        cell = text[position : end.start()].strip()
        if delimiter == "|":
            cell = cell.replace("\\|", "|")
        if cell.startswith('"'):
            closing = end
            for closing in chain([end], ends):
                is_closed = text.count('"', position, closing.start()) % 2 == 0
                if is_closed or closing.start() - position > _LONGEST_QUOTED_CELL:
                    break
            inside = _unquoted(text[position : closing.start()])
            if inside is not None and not _hides_rows(inside, delimiter):
                cell, end = _Quoted(inside.strip()), closing
        cells.append(cell)
        if not end["separator"]:
            return cells, end.start()
        position = end.end()


def _unquoted(cell: str) -> str | None:
    """The text inside a quoted cell, or None if it is not valid CSV. A semicolon may end the record."""
    try:
        [[inside]] = csv.reader([cell.rstrip().removesuffix(";")], strict=True)
    except (csv.Error, ValueError):
        return None
    return inside


def _hides_rows(inside: str, delimiter: str) -> bool:
    """Whether two stray quotation marks on different lines only look like one cell."""
    return "\n" in inside and any(numbers_in(line.split(delimiter)) >= 2 for line in inside.split("\n"))


def _split_records(cells: list[str]) -> list[list[str]] | None:
    """Split `a|30|20|92; b|12|8|36` at its semicolons, unless they are only part of a label or a note."""
    parts: list[list[str]] = [[]]
    for cell in cells:
        first, *others = [cell] if isinstance(cell, _Quoted) else map(str.strip, cell.split(";"))
        parts[-1].append(first)
        parts += [[other] for other in others]
    parts = [part for part in parts if any(part)]
    rows = sum(numbers_in(part) >= 2 or is_header(part) for part in parts)
    return parts if rows >= min(2, len(parts)) else None
