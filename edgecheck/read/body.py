"""Tell a table's puzzles from its titles, headers and rules. Whatever may be a puzzle is kept."""

import re
from collections.abc import Generator, Iterator

from edgecheck.errors import Problem
from edgecheck.read.header import Header, is_header, read_header
from edgecheck.read.table import Record, Table, numbers_in
from edgecheck.typed import is_number
from edgecheck.words import quoted

_RULE = re.compile(r"[-=:+| ]{3,}|```\w*")
_WORD_BREAK = re.compile(r"[\s,;|]+")


def body(table: Table, problems: list[Problem], notes: list[str]) -> Iterator[tuple[Record, Header | None]]:
    """Yield each record that must be a puzzle, with the header above it. Adds to `problems` and `notes`."""
    header: Header | None = None
    above: list[Record] = []  # at the top, and either titles or bad rows: what follows them decides
    at_top, is_markdown = table.has_titles, False
    for record in table.records:
        cells = record.cells
        if record.names is not None:
            own = read_header(record.names)
            problems += [Problem(None, None, fault, record.number) for fault in own.faults]
            if not own.faults:
                yield record, own
            continue
        if table.has_titles and not any(map(str.isdecimal, cells[1:])):
            if not any(cells) or _is_comment(cells):
                continue
            if _RULE.fullmatch("".join(cells)):
                is_markdown |= table.delimiter == "|" and len(cells) > 1
                continue
            if is_markdown and len(cells) == 1 and not at_top and not _holds_a_row(cells):
                notes.append(f"Line {record.line} is outside the table and was not read.")
                continue
        if is_header(cells) and numbers_in(cells) == 0:
            if at_top and read_header(tuple(cells)).faults:
                above.append(record)  # a title such as "Puzzles, border count" may precede the real header
            else:
                notes += [_title_note(title) for title in above if numbers_in(title.cells)]
                header, above, at_top = _adopt(record, problems, notes), [], False
            continue
        if at_top:
            if not _holds_a_row(cells):
                above.append(record)
                continue
            at_top = False
            header = yield from _settle(above, record, problems, notes)
        if header is None:
            yield from ((part, None) for part in _side_by_side(record))
        elif not header.faults:
            yield record, header
    if at_top:
        yield from _settle(above, None, problems, notes)


def _adopt(record: Record, problems: list[Problem], notes: list[str]) -> Header:
    header = read_header(tuple(record.cells))
    problems += [Problem(record.line, None, fault, record.number) for fault in header.faults]
    notes += header.notes
    return header


def _settle(
    above: list[Record], first_row: Record | None, problems: list[Problem], notes: list[str]
) -> Generator[tuple[Record, None], None, Header | None]:
    """Judge the lines above the first row, when none of them was a usable header."""
    if headers := [record for record in above if is_header(record.cells) or _heads_box_totals(record.cells)]:
        return _adopt(headers[-1], problems, notes)
    lines = {record.line for record in above} | {first_row and first_row.line}
    for record in above:
        filled = [cell for cell in record.cells if cell]
        is_apart = len(record.cells) == 1 or (record.line or 0) + 1 not in lines
        if len(filled) == 1 and is_apart and first_row:
            notes.append(_title_note(record))
        elif len(filled) >= 3 and numbers_in(filled) == 0:
            message = (
                f"{quoted(', '.join(filled))} has no numbers; if it is a header, name the columns "
                "puzzle, columns, rows and counted, so that their order is certain"
            )
            problems.append(Problem(record.line, None, message, record.number))
        else:
            yield record, None
    return None


def _heads_box_totals(cells: list[str]) -> bool:
    """Whether this heads a list of boxes, such as `Brand,Theme,Pieces`, in which only the total is known to us."""
    return sum(map(bool, cells)) > 1 and numbers_in(cells) == 0 and "box" in read_header(tuple(cells)).places


def _title_note(record: Record) -> str:
    return f"Line {record.line}, {quoted(' '.join(filter(None, record.cells)))}, was read as a title."


def _is_comment(cells: list[str]) -> bool:
    if len(cells) > 1 and any(cells[1:]):
        return False
    return cells[0].lower().startswith("sep=") or (
        len(cells) == 1 and re.match(r"#+(\s|$)", cells[0]) is not None and not _holds_a_row(cells)
    )


def _holds_a_row(cells: list[str]) -> bool:
    """Whether there are too many numbers for a title, even if the separators are the wrong ones."""
    return numbers_in(cells) >= 2 or numbers_in(_WORD_BREAK.split(" ".join(cells))) >= 3


def _side_by_side(record: Record) -> list[Record]:
    """Split `a;30;20;92;b;12;8;36`, where one delimiter parts both cells and records."""
    if len(record.cells) >= 6:
        cells = [cell for cell in record.cells if cell]
        for width in (4, 3):
            parts = [cells[start : start + width] for start in range(0, len(cells), width)]
            if len(parts) > 1 and all(not is_number(part[0]) and numbers_in(part[1:]) == 3 for part in parts):
                return [Record(record.line, part, number) for number, part in enumerate(parts, 1)]
    return [record]
