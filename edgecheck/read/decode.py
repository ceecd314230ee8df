"""Bytes in the encodings that editors and spreadsheets save, to text with plain line ends."""

import math
import re

from charset_normalizer import CharsetMatch, from_bytes

from edgecheck.errors import EdgecheckError

_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
_SAMPLE_CHARACTERS = 50_000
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


def decode(content: str | bytes) -> tuple[str, tuple[str, ...]]:
    """Return the text, and a note if a legacy encoding was assumed."""
    notes: tuple[str, ...] = ()
    if isinstance(content, bytes):
        for start, kind in _OTHER_FILES.items():
            if content.startswith(start):
                raise EdgecheckError(f"this is {kind}; {SAVE_AS}")
        matches = from_bytes(content, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
        match = max(matches, key=_likeness_to_a_table, default=None)
        if match is None or "\0" in str(match):
            raise EdgecheckError(f"this is not a whole text file in UTF-8, UTF-16 or Windows-1252; {SAVE_AS}")
        if match.encoding == "cp1252" and not content.isascii():
            notes = (
                "The file is not Unicode, so it was read as Windows-1252. If a name looks wrong, save it as UTF-8.",
            )
        content = str(match)
    text = re.sub("\r\r?\n|\r", "\n", content.replace("\ufeff", "").rstrip("\x1a"))
    return text if "\n" in text.strip() else re.sub("[\x85\u2028\u2029]", "\n", text), notes


def _likeness_to_a_table(match: CharsetMatch) -> tuple[int, int]:
    """Rank a decoding by its separators, and then by its brevity, since misread Unicode is always longer.

    The library's own ranking is made for prose, and misjudges a few rows of numbers.
    """
    text = str(match)
    sample = text[:_SAMPLE_CHARACTERS]
    return sum(map(sample.count, ",;|\t\n ")) - 2 * sample.count("\0"), -len(text)
