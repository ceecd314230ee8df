"""Getting a user's file into memory, or saying why not."""

import os
from pathlib import Path

from jigsaw.errors import JigsawError


def read_bytes(source: str | Path | bytes, name: str, limit: int) -> bytes:
    """The content of `source`, which is neither empty nor longer than `limit` bytes."""
    if isinstance(source, bytes):
        data = source
    else:
        try:
            path = Path(os.path.expanduser(source))
            if path.is_dir():
                raise IsADirectoryError(None, "it is a folder, not a file")
            with path.open("rb") as file:
                too_long = path.stat().st_size > limit
                data = b"" if too_long else file.read(limit + 1)
        except FileNotFoundError:
            raise JigsawError(f"cannot read {name}: there is no such file") from None
        except (OSError, ValueError) as error:
            raise JigsawError(f"cannot read {name}: {getattr(error, 'strerror', None) or error}") from error
        if too_long:
            raise too_large(name, limit)
    if len(data) > limit:
        raise too_large(name, limit)
    if not data:
        raise JigsawError(f"{name} is empty")
    return data


def too_large(name: str, limit: int) -> JigsawError:
    return JigsawError(f"{name} is larger than the limit of {limit // 1_000_000:,} MB")


def one_line(text: object, length: int = 120) -> str:
    """Text from a file or a library, made fit for a one-line message."""
    line = " ".join("".join(c if c.isprintable() else " " for c in str(text)[: 4 * length]).split())
    return line if len(line) <= length else line[: length - 3] + "..."


def display_name(source: object, fallback: str) -> str:
    return one_line(source, 400) if isinstance(source, str | Path) else fallback
