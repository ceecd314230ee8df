"""Files appear whole or not at all, and never in place of an input."""

import os
import secrets
import shutil
import unicodedata
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from edgecheck.errors import EdgecheckError
from edgecheck.words import printable


def require_new_names(outputs: Iterable[Path], inputs: Iterable[str | Path]) -> None:
    """Refuse an output that would replace an input or another output.

    Names that differ only by case are one file on Windows, macOS and memory cards, so they are refused everywhere.
    """
    inputs = list(inputs)
    input_names = set(map(_folded_name, inputs))
    output_names: dict[str, Path] = {}
    for output in outputs:
        name = _folded_name(output)
        if name in input_names or any(_is_same_file(output, source) for source in inputs):
            raise EdgecheckError(
                f"the output {printable(str(output))} would replace the input file; give it another name"
            )
        if (other := output_names.setdefault(name, output)) != output:
            raise EdgecheckError(f"{printable(f'{other} and {output}')} may be one file; give them different names")


def _folded_name(path: str | Path) -> str:
    return unicodedata.normalize("NFC", os.path.realpath(path)).casefold()


def _is_same_file(first: str | Path, second: str | Path) -> bool:
    return os.path.exists(first) and os.path.exists(second) and os.path.samefile(first, second)


def write_whole(files: Mapping[Path, Iterable[str | bytes]]) -> None:
    """Write each file's parts, text as UTF-8. After a failure, all the old files are as they were."""
    targets = {path: Path(os.path.realpath(path)) for path in files}
    drafts = {path: target.parent / f".{secrets.token_hex(8)}.part" for path, target in targets.items()}
    backups = {path: draft.with_suffix(".old") for path, draft in drafts.items()}
    replaced: list[Path] = []
    try:
        for path, parts in files.items():
            if targets[path].is_dir():
                raise IsADirectoryError(0, "it is a folder")
            with drafts[path].open("xb") as file:
                file.writelines(part.encode() if isinstance(part, str) else part for part in parts)
                file.flush()
                os.fsync(file.fileno())
        for path in list(files)[:-1]:  # nothing can fail once the last is in place, so it needs no backup
            if targets[path].exists():
                shutil.copy2(targets[path], backups[path])
        for path, draft in drafts.items():
            draft.replace(targets[path])
            replaced.append(path)
    except OSError as error:
        raise EdgecheckError(f"cannot write {printable(str(path))}: {error.strerror}") from None
    finally:
        if len(replaced) < len(files):
            for path in replaced:
                if backups[path].exists():
                    backups[path].replace(targets[path])
                else:
                    targets[path].unlink()
        for leftover in (*drafts.values(), *backups.values()):
            with suppress(OSError):
                leftover.unlink()
