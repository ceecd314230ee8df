"""The form that every kind of file is brought to, and the limits on it."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from edgecheck.errors import EdgecheckError
from edgecheck.typed import is_grid, is_number

SAVE_AS = "save the table as .xlsx, .csv or plain text"
MAX_BYTES = 250_000_000
MAX_ROWS = 2_000_000
MAX_LINE = 1_000_000
MAX_LABEL = 1_000


class Record(NamedTuple):
    """Cells without their outer spaces. `number` tells apart records that no line number can."""

    line: int | None
    cells: list[str]
    number: int | None = None
    names: tuple[str, ...] | None = None  # a JSON object is its own header


@dataclass(frozen=True)
class Table:
    records: Iterable[Record]
    delimiter: str = ""
    has_titles: bool = True  # whether anything but puzzles may stand among the records
    mark: str = ""
    notes: tuple[str, ...] = ()
    cautions: tuple[str, ...] = ()  # notes that may also explain an error


def require_row_count(count: int) -> None:
    if count > MAX_ROWS:
        raise EdgecheckError(f"the input is over the limit of {MAX_ROWS:,} rows; split it")


def cell_text(value: object) -> str:
    """A workbook's or JSON's value as it would be typed."""
    if isinstance(value, float):
        return f"{value:.15g}"  # spreadsheets show 15 digits, which hides the rounding errors of their formulas
    if isinstance(value, datetime):
        return str(value).removesuffix(" 00:00:00")
    return "" if value is None else str(value).strip()


def numbers_in(cells: Iterable[str]) -> int:
    """How many numbers the cells hold. A grid such as 30x20 is two."""
    return sum(1 if is_number(cell) else 2 * is_grid(cell) for cell in cells if cell)
