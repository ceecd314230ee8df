"""Records from an .xlsx workbook. A line is a row of the sheet."""

import io
import re
import warnings
import zipfile
from typing import Any, NamedTuple

from edgecheck.errors import EdgecheckError
from edgecheck.read.header import is_header
from edgecheck.read.table import MAX_BYTES, SAVE_AS, Record, Table, cell_text, numbers_in, require_row_count
from edgecheck.words import listed, quoted

_STRICT_NAMESPACE = b"purl.oclc.org/ooxml/spreadsheetml"
_FORMULA = re.compile(rb"<(?:\w+:)?f[ >]")
# Programs that cannot compute set this flag, and may store 0 as the value of every formula.
_RECALCULATE = re.compile(rb"""fullCalcOnLoad=["'](?:1|true)""")
_SAVE_IT = "Some formulas have no saved value and read as empty: open the workbook in a spreadsheet, and save it."


class _Sheet(NamedTuple):
    records: list[Record]
    is_visible: bool
    cautions: tuple[str, ...]


def workbook_table(content: bytes, sheet: str | None) -> Table:
    """The table on the sheet of that name, or else on the one visible sheet that holds piles."""
    sheets = _load(content)
    if sheet is not None:
        named = [found for name, found in sheets.items() if name.casefold() == sheet.casefold()]
        if not named:
            raise EdgecheckError(f"there is no sheet {quoted(sheet)}; there is {_listed(list(sheets))}")
        return Table(named[0].records, cautions=named[0].cautions)
    filled = [name for name, found in sheets.items() if found.records or found.cautions]
    if not filled:
        return Table([])
    tables = [name for name in filled if any(map(_is_about_piles, sheets[name].records))] or filled[:1]
    tables = [name for name in tables if sheets[name].is_visible] or tables
    if len(tables) > 1:
        raise EdgecheckError(f"the sheets {_listed(tables)} each hold a table; choose one with --sheet")
    others = [name for name in filled if name not in tables]
    notes = (f"Only the sheet {_listed(tables)} was read, not {_listed(others)}.",) if others else ()
    return Table(sheets[tables[0]].records, notes=notes, cautions=sheets[tables[0]].cautions)


def _listed(names: list[str]) -> str:
    return listed(map(quoted, names), most=len(names))


def _is_about_piles(record: Record) -> bool:
    return numbers_in(record.cells) >= 3 or is_header(record.cells)


def _load(content: bytes) -> dict[str, _Sheet]:
    from openpyxl import load_workbook

    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                raise EdgecheckError(f"the workbook unpacks to over {MAX_BYTES // 10**6} MB; save it as .csv")
            names = archive.namelist()
            settings = b"".join(archive.read(name) for name in names if name.endswith("workbook.xml"))
            has_formulas = any(_FORMULA.search(archive.read(name)) for name in names if "worksheets/" in name)
        if _STRICT_NAMESPACE in settings:
            raise EdgecheckError('this is a Strict Open XML workbook; save it as an ordinary "Excel Workbook" or .csv')
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not read
            values = load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            formulas = load_workbook(io.BytesIO(content), read_only=True) if has_formulas else None
            placeholders = (None, 0) if _RECALCULATE.search(settings) else (None,)
            return {
                sheet.title: _read_sheet(
                    sheet, _formula_cells(formulas[sheet.title]) if formulas else set(), placeholders
                )
                for sheet in values.worksheets
            }
    except EdgecheckError:
        raise
    except Exception:  # openpyxl passes on whatever its zip and XML readers raise
        raise EdgecheckError(f"this is a damaged workbook, or a zip file that is not .xlsx; {SAVE_AS}") from None


def _formula_cells(sheet: Any) -> set[tuple[int, int]]:
    sheet.reset_dimensions()
    return {(cell.row, cell.column) for row in sheet.iter_rows() for cell in row if cell.data_type == "f"}


def _read_sheet(sheet: Any, formulas: set[tuple[int, int]], placeholders: tuple[int | None, ...]) -> _Sheet:
    """Read the saved values. A formula whose value is one of `placeholders` was never computed, and reads as empty."""
    sheet.reset_dimensions()  # some programs state a range that leaves rows out
    records: list[Record] = []
    cautions: tuple[str, ...] = ()
    for line, row in enumerate(sheet.iter_rows(), 1):
        require_row_count(line)
        cells = [cell_text(cell.value) for cell in row]
        for index, cell in enumerate(row):
            is_empty_text = cell.value is None and cell.data_type == "str"  # a formula that did give ""
            if (line, index + 1) in formulas and cell.value in placeholders and not is_empty_text:
                cells[index], cautions = "", (_SAVE_IT,)
        if any(cells):
            while not cells[-1]:
                cells.pop()
            records.append(Record(line, [*cells, ""]))  # like CSV, a lone cell has empty ones beside it
    return _Sheet(records, sheet.sheet_state == "visible", cautions)
