"""Bytes in the encodings that editors and spreadsheets save, to text with plain line ends."""

import codecs
import re

from edgecheck.errors import EdgecheckError

# UTF-32 comes first because its little-endian mark starts with UTF-16's.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8",
}
_OTHER_FILES = {
    b"\xd0\xcf\x11\xe0": "an old .xls or a password-protected workbook",
    b"%PDF-": "a PDF",
    b"{\\rtf": "rich text (.rtf)",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
    b"\x1f\x8b": "a compressed file",
    b"<!DOCTYPE html": "a web page",
    b"<!doctype html": "a web page",
}
SAVE_AS = "save the table as .xlsx, .csv or plain text"


def decode(content: str | bytes) -> str:
    text = content if isinstance(content, str) else _text(content)
    if "\0" in text:
        raise EdgecheckError(f"this is not a text file; {SAVE_AS}")
    text = text.replace("\ufeff", "").rstrip("\x1a").replace("\r\r\n", "\n").replace("\r\n", "\n")
    text = text.replace("\r", "\n")
    return text if "\n" in text.strip() else re.sub("[\x85\u2028\u2029]", "\n", text)


def _text(content: bytes) -> str:
    for start, kind in _OTHER_FILES.items():
        if content.startswith(start):
            raise EdgecheckError(f"this is {kind}; {SAVE_AS}")
    encoding = next((name for mark, name in _MARKS.items() if content.startswith(mark)), None)
    even, odd = content[:2000:2].count(0), content[1:2000:2].count(0)
    if encoding is None and max(even, odd) > len(content[:2000]) / 8:
        encoding = "utf-16-be" if even > odd else "utf-16-le"
    for attempt in [encoding] if encoding else ["utf-8", "cp1252"]:
        try:
            return content.decode(attempt)
        except UnicodeDecodeError:
            continue
    raise EdgecheckError(f"this is not whole UTF-8, UTF-16 or Windows-1252 text; {SAVE_AS}")
