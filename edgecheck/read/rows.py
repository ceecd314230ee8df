"""Turn a table's rows into a reading, or into the list of everything that is wrong with them."""

import re
from collections.abc import Callable
from typing import TypeVar

from edgecheck.errors import EdgecheckError, Problem
from edgecheck.read.body import body
from edgecheck.read.header import Header
from edgecheck.read.table import MAX_LABEL, Record, Table, numbers_in, require_row_count
from edgecheck.reading import BoxOnly, Pile, Reading
from edgecheck.typed import (
    is_grid,
    is_number,
    parse_count,
    parse_grid,
    parse_side,
    refuse_other_cuts,
    thousands_separator,
)
from edgecheck.words import plural, quoted
from edgecheck.write.spreadsheet import unguard

Value = TypeVar("Value")

_SIDES = Header(("puzzle", "columns", "rows", "counted"), {"label": 0, "columns": 1, "rows": 2, "observed": 3})
_GRID = Header(("puzzle", "grid", "counted"), {"label": 0, "grid": 1, "observed": 2})
_BARE_GRID = Header(("grid", "counted"), {"grid": 0, "observed": 1})
_BLANKS = {"", "?", "??", "-", "\u2013", "\u2014", "n/a", "na", "unknown"}
_TOTAL = re.compile(r"(grand )?(totals?|sum):?", re.I)
_NOTES = re.compile(r"notes?|comments?|remarks?", re.I)
_A_GRID = re.compile(r"rect|square|grid|ribbon|strip|standard|regular|normal|classic|landscape|portrait|panoram", re.I)
_MOST_DOUBTS = 20
_ROW_SHAPE = "a row is puzzle | columns | rows | counted, with the same separator throughout"


def read_table(table: Table, mark: int | None, set_aside: bool) -> Reading:
    problems: list[Problem] = []
    notes = list(table.notes)
    piles: list[Pile] = []
    boxes: list[BoxOnly] = []
    doubts: list[str] = []
    marks = {table.mark}
    counted = 0
    for count, (record, header) in enumerate(body(table, problems, notes), 1):
        require_row_count(count)
        row = _Row(record, header, table.delimiter)
        if table.has_titles and piles and row.is_total_of(counted):
            notes.append(f"Line {record.line} was read as the table's total, not as a puzzle.")
            continue
        puzzle = row.read(set_aside or row.was_set_aside)
        problems += row.problems
        marks.add(row.cell("mark"))
        if isinstance(puzzle, Pile):
            piles.append(puzzle)
            doubts += filter(None, [row.doubt_of_total(puzzle), row.doubt_of_shape(puzzle)])
        elif puzzle:
            boxes.append(puzzle)
        counted += (puzzle and puzzle.observed) or 0
    if mark is None:
        mark = _stated_mark(marks - {""}, problems)
    if boxes and not piles and not problems:
        raise EdgecheckError(f"no row has a grid to check; try `edgecheck box {boxes[0].box_total}`")
    if problems:
        raise EdgecheckError(problems + [Problem(None, None, text) for text in table.cautions])
    notes += [*table.cautions, *doubts[:_MOST_DOUBTS]]
    if len(doubts) > _MOST_DOUBTS:
        notes.append(f"Such notes are left out for {plural(len(doubts) - _MOST_DOUBTS, 'more row')}.")
    return Reading(tuple(piles), mark, tuple(boxes), tuple(dict.fromkeys(notes)))


def _stated_mark(marks: set[str], problems: list[Problem]) -> int:
    try:
        values = {parse_count(mark) for mark in sorted(marks)}
        if len(values) > 1:
            raise EdgecheckError("the rows give different ones; choose one with --mark")
    except EdgecheckError as error:
        problems.append(Problem(None, None, f"the review mark: {error}"))
        return 0
    return max(values, default=0)


class _Row:
    """Reads one record, and notes every bad cell in it rather than stop at the first."""

    def __init__(self, record: Record, header: Header | None, delimiter: str) -> None:
        self.record, self.cells, self.delimiter = record, record.cells, delimiter
        self.has_header = header is not None
        self.header = header or self._assume_header()
        self.problems: list[Problem] = []

    def _assume_header(self) -> Header:
        cells = self.cells
        if not cells or not cells[0]:  # a table need not start in a sheet's first column
            start = next((index for index, cell in enumerate(cells) if cell), 0)
            if numbers_in(cells[start : start + 1]) == 0:
                cells = self.cells = cells[start:]
        if len(cells) > 1 and not cells[1].isdecimal() and is_grid(cells[1]):
            return _GRID
        return _BARE_GRID if len(cells) == 2 and is_grid(cells[0]) else _SIDES

    def cell(self, role: str) -> str:
        index = self.header.places.get(role, len(self.cells))
        return self.cells[index] if index < len(self.cells) else ""

    def is_blank(self, role: str) -> bool:
        return self.cell(role).lower() in _BLANKS

    @property
    def was_set_aside(self) -> bool:
        """Whether edgecheck wrote this row as one that it did not check."""
        names = self.header.names
        return {"box_total", "advice"} <= set(names) and self.is_blank("columns")

    def is_total_of(self, counted: int) -> bool:
        if not _TOTAL.fullmatch(self.cell("label")):
            return False
        text = self.cell("observed")
        try:
            return parse_count(text, "." if text == f"{counted:,}".replace(",", ".") else ",") == counted
        except EdgecheckError:
            return False

    def read(self, set_aside: bool) -> Pile | BoxOnly | None:
        if not self._has_right_shape():
            return None
        if self.cell("cut"):
            self._parse("cut", lambda text, _: refuse_other_cuts(text))
            if self.problems:
                return None
        label = self._label()
        if box_role := self._box_role():
            return self._box_only(label, box_role, set_aside)
        if total := self._likely_box_total():
            self._fail(
                None,
                f"a row needs columns, rows and a count, and one is missing; if {total} is the box total, "
                f"count the pieces along two sides: `edgecheck box {total}` lists its grids",
            )
            return None
        grid = self._grid()
        observed = self._parse("observed", parse_count)
        if grid is None or observed is None:
            return None
        try:
            return Pile(label or f"{grid[0]}x{grid[1]}", *grid, observed)
        except EdgecheckError as error:
            self._fail("observed", str(error))
            return None

    def doubt_of_total(self, pile: Pile) -> str:
        """A note if the grid is far from the row's own box total, as it is when a side was mistyped."""
        text = self.cell("box")
        try:
            total = parse_count(text, "." if "." in text else ",") if text else 0
        except EdgecheckError:
            return ""  # beside a grid, that cell may hold anything
        if not total or abs(pile.total - total) <= max(total // 10, 8):
            return ""
        return (
            f"{quoted(pile.label)} is {pile.grid}, which is {plural(pile.total, 'piece')}, but its column "
            f"{quoted(self.header.name('box'))} says {total:,}: recheck the grid."
        )

    def doubt_of_shape(self, pile: Pile) -> str:
        """A note for a shape that is not known either way. A column named "type" may be about anything."""
        text = self.cell("cut")
        if self.is_blank("cut") or _A_GRID.search(text) or not re.search("cut|shape", self.header.name("cut"), re.I):
            return ""
        return f"{quoted(pile.label)} is marked {quoted(text)}: its gap holds only if it is a full rectangular grid."

    def _fail(self, role: str | None, message: str) -> None:
        column = self.header.name(role) if role else None
        self.problems.append(Problem(self.record.line, column, message, self.record.number))

    def _parse(self, role: str, parse: Callable[[str, str], Value]) -> Value | None:
        text = self.cell(role)
        if not text:
            self._fail(role, "the cell is empty; fill it in")
            return None
        thousands = "." if self.delimiter == ";" else ","
        if not text.isdecimal():
            numbers = [self.cell(other) for other in ("columns", "rows", "grid", "observed")]
            thousands = thousands_separator([number for number in numbers if number], thousands)
        try:
            return parse(text, thousands)
        except EdgecheckError as error:
            self._fail(role, str(error))
            return None

    def _has_right_shape(self) -> bool:
        """Cells beyond the header may be notes, but a number there means that the row has slipped."""
        names, cells = self.header.names, self.cells
        extra = cells[len(names) :]
        if len(cells) <= 1:
            self._fail(None, f"{quoted(''.join(cells))} is only one cell; {_ROW_SHAPE}")
        elif not self.has_header and _has_name_last(cells):
            self._fail(None, "the name seems to come last; add a header, so that the order is certain")
        elif not self.has_header and len(cells) == 3 and all(map(str.isdecimal, cells)):
            self._fail(None, f"there are three numbers and no name; {_ROW_SHAPE}")
        elif self.delimiter == "," and self._has_split_count():
            self._fail("observed", "a comma seems to split this number in two; write it without, or in quotation marks")
        elif extra and numbers_in(extra):
            fix = "name every column in the header" if self.has_header else "add a header that names the columns"
            self._fail(None, f"{len(cells)} cells, not {len(names)}, so it is unclear which is which; {fix}")
        elif self.delimiter == "  " and self.has_header and len(cells) < len(names):
            self._fail(None, "with spaces between columns, it is unclear which cell is empty; use | between cells")
        elif extra and self.delimiter and _holds_another_row(extra):
            self._fail(None, f"there seems to be a second puzzle on this line; {_ROW_SHAPE}")
        return not self.problems

    def _has_split_count(self) -> bool:
        """In `Big,500,500,1,996`, the 996 must not pass as a note."""
        names, after = self.header.names, self.header.places["observed"] + 1
        if after >= min(len(names), len(self.cells)) or not re.fullmatch(r"\d{3}", self.cells[after]):
            return False
        return len(self.cells) > len(names) or bool(_NOTES.fullmatch(names[after]))

    def _label(self) -> str:
        label = self.cell("label").replace("\u00a0", " ")
        # A column with no heading gives names if it has any. It may also be only the empty margin of the table.
        if not label and "label" in self.header.places and self.header.names[self.header.places["label"]]:
            self._fail("label", "the cell is empty; give the puzzle a name")
        elif len(label) > MAX_LABEL:
            self._fail("label", f"a name may have at most {MAX_LABEL:,} characters")
        return unguard(label) if self.header.is_ours and self.record.names is None else label

    def _box_role(self) -> str | None:
        """Where the row has a box total in place of a grid, if it does."""
        if not (self.is_blank("rows") and self.is_blank("columns")):
            return None
        if is_number(self.cell("grid")) and not re.fullmatch(r"\d+ +\d\d?", self.cell("grid")):
            return "grid"
        return "box" if self.is_blank("grid") and is_number(self.cell("box")) else None

    def _likely_box_total(self) -> str:
        """`Harbor | 1000 | 120` may lack a cell, or may give the box total. Only its owner knows."""
        first = self.cell("columns")
        lacks_one = self.is_blank("rows") or self.is_blank("observed")
        return first if lacks_one and first.isdecimal() and 3 <= len(first) <= 5 else ""

    def _box_only(self, label: str, role: str, set_aside: bool) -> BoxOnly | None:
        total = self._parse(role, parse_count)
        observed = None if self.is_blank("observed") else self._parse("observed", parse_count)
        if total is not None and not set_aside:
            self._fail(
                "columns" if "columns" in self.header.places else "grid",
                f"{quoted(label)} has only a box total, which does not tell the grid; "
                f"`edgecheck box {total}` lists its likely grids, and --set-aside checks the other rows",
            )
        return None if total is None else BoxOnly(label, total, observed)

    def _grid(self) -> tuple[int, int] | None:
        places = self.header.places
        if "columns" not in places or ("grid" in places and self.is_blank("columns") and self.is_blank("rows")):
            return self._parse("grid", parse_grid)
        columns, rows = self._parse("columns", parse_side), self._parse("rows", parse_side)
        if columns is None or rows is None:
            return None
        stated = None if self.is_blank("grid") else self._parse("grid", parse_grid)
        if stated and sorted(stated) != sorted((columns, rows)):
            self._fail("grid", f"{quoted(self.cell('grid'))} disagrees with {columns} columns and {rows} rows")
        return columns, rows


def _has_name_last(cells: list[str]) -> bool:
    return len(cells) == 4 and bool(cells[3]) and not is_number(cells[3]) and all(map(is_number, cells[:3]))


def _holds_another_row(cells: list[str]) -> bool:
    return any(re.search(r"\d *[|;,\t] *\d+ *[|;,\t] *\d", cell) for cell in cells)
