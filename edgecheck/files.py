"""Files appear whole or not at all."""

import os
import secrets
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from edgecheck.errors import EdgecheckError
from edgecheck.words import printable


def write_whole(files: Mapping[Path, Iterable[str]]) -> None:
    """Write UTF-8 beside each target, then rename them all, so a failure leaves any old files as they were."""
    targets = {path: Path(os.path.realpath(path)) for path in files}
    drafts = {path: target.parent / f".{secrets.token_hex(8)}.part" for path, target in targets.items()}
    try:
        for path, parts in files.items():
            if targets[path].is_dir():
                raise IsADirectoryError(0, "it is a folder")
            with drafts[path].open("x", encoding="utf-8", newline="") as file:
                file.writelines(parts)
                file.flush()
                os.fsync(file.fileno())
        for path, draft in drafts.items():
            draft.replace(targets[path])
    except OSError as error:
        raise EdgecheckError(f"cannot write {printable(str(path))}: {error.strerror}") from None
    finally:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()
