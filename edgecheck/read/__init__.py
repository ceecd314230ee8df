"""Read piles from any file that a person would keep. Each kind becomes a table, for one reader."""

import os
import re
from dataclasses import replace
from typing import BinaryIO

from edgecheck.errors import EdgecheckError
from edgecheck.read.delimited import delimited_table
from edgecheck.read.json_rows import json_table
from edgecheck.read.rows import read_table
from edgecheck.read.table import MAX_BYTES, SAVE_AS
from edgecheck.read.workbook import workbook_table
from edgecheck.reading import Reading
from edgecheck.text import Text, plain_lines, read_text
from edgecheck.words import printable

_NOT_TEXT = (
    "this is not whole text in UTF-8, UTF-16 or Windows-1252. It may be an old .xls, a password-protected workbook, "
    f"a PDF or a picture; {SAVE_AS}"
)


def parse_piles(
    content: str | bytes, *, mark: int | None = None, sheet: str | None = None, set_aside: bool = False
) -> Reading:
    """Read pasted text, or the bytes of a file. The content alone decides the format.

    `mark` replaces the file's review mark. `sheet` names a sheet of a workbook. With `set_aside`, a row
    that has only a box total is listed as not checked, where it would be an error.
    Raises EdgecheckError, whose `problems` lists every bad row.
    """
    _require_size(len(content))
    if isinstance(content, bytes) and content.startswith(b"PK\x03\x04"):
        table = workbook_table(content, sheet)
    elif sheet is not None:
        raise EdgecheckError("only an .xlsx workbook has sheets; leave out --sheet")
    else:
        text, notes = _text(content)
        table = replace(json_table(text) or delimited_table(text), notes=notes)
    return read_table(table, mark, set_aside)


def read_piles(
    file: str | os.PathLike[str] | BinaryIO,
    *,
    mark: int | None = None,
    sheet: str | None = None,
    set_aside: bool = False,
) -> Reading:
    """`parse_piles` for a path or an open binary file."""
    try:
        if isinstance(file, str | os.PathLike):
            _require_size(os.path.getsize(file))
            with open(file, "rb") as opened:
                content = _read(opened)
        else:
            content = _read(file)
    except OSError as error:
        name = printable(str(error.filename or "the input"))
        raise EdgecheckError(f"cannot read {name}: {error.strerror}") from None
    return parse_piles(content, mark=mark, sheet=sheet, set_aside=set_aside)


def _text(content: str | bytes) -> Text:
    try:
        text, notes = read_text(content, "strict") if isinstance(content, bytes) else (plain_lines(content), ())
    except UnicodeDecodeError:
        raise EdgecheckError(_NOT_TEXT) from None
    if "\0" in text and isinstance(content, bytes):
        raise EdgecheckError(_NOT_TEXT)
    return Text(text if "\n" in text.strip() else re.sub("[\x85\u2028\u2029]", "\n", text), notes)


def _read(stream: BinaryIO) -> bytes:
    content = bytearray()
    while chunk := stream.read(1 << 20):
        content += chunk
        _require_size(len(content))
    return bytes(content)


def _require_size(size: int) -> None:
    if size > MAX_BYTES:
        raise EdgecheckError(f"the input is over the limit of {MAX_BYTES // 10**6} MB; split it")
