"""CSV that a spreadsheet opens as it was meant, and that edgecheck reads back."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import chain

from edgecheck.reading import Reading
from edgecheck.words import printable

_COLUMNS = [
    "label",
    "columns",
    "rows",
    "total",
    "interior",
    "expected",
    "observed",
    "gap",
    "review",
    "mark",
    "advice",
]
# A label that already starts with apostrophes gets one more, so that taking one off is always right.
_FORMULA = re.compile("'*\\s*[-=+@\uff0d\uff1d\uff0b\uff20]")


def guard(label: str) -> str:
    """Keep a spreadsheet from running the label as a formula."""
    return f"'{label}" if _FORMULA.match(label) else label


def unguard(label: str) -> str:
    return label.removeprefix("'") if _FORMULA.match(label) else label


def to_csv(reading: Reading) -> str:
    """One row a puzzle. Save it as UTF-8, with its line ends unchanged."""
    return "".join(csv_parts(reading))


def csv_parts(reading: Reading) -> Iterator[str]:
    columns = [*_COLUMNS, "box_total"] if reading.set_aside else _COLUMNS
    # Excel needs the byte order mark to see UTF-8. Plain ASCII goes without, which suits scripts.
    labels = [pile.label for pile in reading.piles] + [box.label for box in reading.set_aside]
    is_ascii = all(map(str.isascii, labels))
    yield ("" if is_ascii else "\ufeff") + ",".join(columns) + "\r\n"
    line = io.StringIO()
    # All text is quoted: where semicolons part the cells, a bare `a;=b` would start a formula.
    writer = csv.writer(line, quoting=csv.QUOTE_NONNUMERIC)
    for row in chain(map(reading.row, reading.piles), reading.overall().get("set_aside", ())):
        row["mark"] = reading.mark
        writer.writerow(_cell(row.get(column)) for column in columns)
        yield line.getvalue()
        line.seek(0)
        line.truncate()


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return str(value).upper()
    return guard(printable(value)) if isinstance(value, str) else value
