"""Records from an .xlsx workbook. A line is a row of the sheet."""

import io
import re
import warnings
import zipfile
from typing import Any

from edgecheck.errors import EdgecheckError
from edgecheck.read.decode import SAVE_AS
from edgecheck.read.header import is_header
from edgecheck.read.table import MAX_BYTES, Record, Table, cell_text, numbers_in, require_row_count
from edgecheck.words import quoted

_UNCOMPUTED = re.compile(rb'<c (?![^>]*t="str")[^>]*><f[^>]*>[^<]*</f>(?:<v ?/>|<v></v>)?</c>')
_SAVE_IT = "Some formulas have no saved value and read as empty: open the workbook in a spreadsheet, and save it."


def workbook_table(content: bytes, sheet: str | None) -> Table:
    sheets, cautions = _load(content)
    if sheet is not None:
        chosen = [name for name in sheets if name.casefold() == sheet.casefold()]
        if not chosen:
            raise EdgecheckError(f"there is no sheet {quoted(sheet)}; there is {_listed(list(sheets))}")
        return Table(sheets[chosen[0]], cautions=cautions)
    filled = [name for name, records in sheets.items() if records]
    tables = [name for name in filled if any(map(_is_about_piles, sheets[name]))] or filled[:1]
    if len(tables) > 1:
        raise EdgecheckError(f"the sheets {_listed(tables)} each hold a table; choose one with --sheet")
    others = [name for name in filled if name not in tables]
    notes = (f"Only the sheet {_listed(tables)} was read, not {_listed(others)}.",) if others else ()
    return Table(sheets[tables[0]] if tables else [], notes=notes, cautions=cautions)


def _listed(names: list[str]) -> str:
    return ", ".join(map(quoted, names))


def _is_about_piles(record: Record) -> bool:
    return numbers_in(record.cells) >= 3 or is_header(record.cells)


def _load(content: bytes) -> tuple[dict[str, list[Record]], tuple[str, ...]]:
    from openpyxl import load_workbook

    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                raise EdgecheckError(f"the workbook unpacks to over {MAX_BYTES // 10**6} MB; save it as .csv")
            parts = (archive.read(name) for name in archive.namelist() if name.startswith("xl/worksheets/"))
            cautions = (_SAVE_IT,) * any(b"</f>" in part and _UNCOMPUTED.search(part) for part in parts)
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not read
            book = load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            return {sheet.title: _records(sheet) for sheet in book.worksheets}, cautions
    except EdgecheckError:
        raise
    except Exception:  # openpyxl passes on whatever its zip and XML readers raise
        raise EdgecheckError(f"this is a damaged workbook, or a zip file that is not .xlsx; {SAVE_AS}") from None


def _records(sheet: Any) -> list[Record]:
    sheet.reset_dimensions()  # some programs state a range that leaves rows out
    records: list[Record] = []
    for line, values in enumerate(sheet.iter_rows(values_only=True), 1):
        require_row_count(line)
        cells = list(map(cell_text, values))
        if any(cells):
            while not cells[-1]:
                cells.pop()
            records.append(Record(line, [*cells, ""]))  # like CSV, a lone cell has empty ones beside it
    return records
