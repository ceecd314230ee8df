"""Files appear whole or not at all."""

import os
import secrets
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from edgecheck.errors import EdgecheckError
from edgecheck.words import printable


def write_whole(path: Path, parts: Iterable[str]) -> None:
    """Write UTF-8 beside the target, then rename, so a failure leaves any old file as it was."""
    target = Path(os.path.realpath(path))
    draft = target.parent / f".{secrets.token_hex(8)}.part"
    try:
        with draft.open("x", encoding="utf-8", newline="") as file:
            file.writelines(parts)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise EdgecheckError(f"cannot write {printable(str(path))}: {error.strerror}") from None
    finally:
        with suppress(OSError):
            draft.unlink()
