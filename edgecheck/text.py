"""Bytes in the encodings that editors and spreadsheets save, to text with plain line ends."""

import re
from typing import Literal, NamedTuple

_LEGACY = "cp1252"
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", _LEGACY)


class Text(NamedTuple):
    content: str  # with \n for every line end
    notes: tuple[str, ...]  # names a legacy encoding, if one was assumed


def read_text(data: bytes, errors: Literal["strict", "replace"] = "replace") -> Text:
    """Decode a file by its bytes, since editors change a file's encoding without changing what it declares."""
    import chardet

    encoding = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)["encoding"] or _LEGACY
    is_legacy = not (encoding.lower().startswith("utf") or data.isascii())
    note = "The file is not Unicode, so it was read as Windows-1252. If a name looks wrong, save it as UTF-8."
    return Text(plain_lines(data.decode(encoding, errors)), (note,) if is_legacy else ())


def plain_lines(text: str) -> str:
    """The text without byte order marks or the padding of old systems, and with \\n for every line end."""
    return re.sub("\r\r?\n|\r", "\n", text.replace("\ufeff", "").rstrip("\0\x1a"))
