"""Files appear whole or not at all: each is written beside its target, and all are renamed at the end."""

from __future__ import annotations

import io
import os
import shutil
import unicodedata
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from pathlib import Path
from types import TracebackType
from typing import Any, BinaryIO, Self

from edgecheck.errors import EdgecheckError


class _PartFile(io.FileIO):
    """A new file that raises only its first failure to write, and keeps it.

    Later writes are dropped, so that a zip or a buffer that is closed after the failure does not fail again.
    """

    def __init__(self, path: Path, target: Path) -> None:
        super().__init__(path, "x+")
        self.target = target
        self.failure: OSError | None = None

    def write(self, data: Any, /) -> int:
        if self.failure:
            return memoryview(data).nbytes
        try:
            return super().write(data)
        except OSError as error:
            self.failure = error
            raise


class Staging:
    """A context: leaving it normally puts everything in place, and an exception leaves nothing changed.

    No output may replace a `protected` file or another output. Names that differ only by case are one file on
    Windows, macOS and memory cards, so they count as one everywhere.
    """

    error_type: type[ValueError] = EdgecheckError

    def __init__(self, protected: Iterable[str | Path] = ()) -> None:
        self.written: list[Path] = []
        self._protected = {_folded(path): Path(path) for path in protected}
        self._moves: dict[Path, Path] = {}  # from target to temporary
        self._scratch: list[Path] = []
        self._stale: list[Path] = []
        self._open = ExitStack()
        self._parts: list[_PartFile] = []
        self._promised: dict[int, int] = {}  # bytes, by disk
        self._claimed: dict[str, Path] = {}  # targets, by folded name

    def file(self, target: Path, expected_bytes: int = 0) -> BinaryIO:
        """An open file that will become `target`. Refuses at once if the disk lacks `expected_bytes`."""
        real = self._claim(target, expected_bytes)
        if real.exists() and not real.is_file():
            raise self.error_type(
                f"cannot write {str(target)!r}: it is {'a folder' if real.is_dir() else 'not a file'}"
            )
        if real.exists() and not os.access(real, os.W_OK):
            raise self.error_type(f"cannot write {str(target)!r}: it is read-only")
        self._moves[real] = _beside(real)
        return self._create(self._moves[real], target)

    def folder(self, target: Path, expected_bytes: int = 0) -> Path:
        """An empty folder whose files will move into `target`. Other files that are already there stay."""
        real = self._claim(target, expected_bytes)
        if real.exists() and not real.is_dir():
            raise self.error_type(f"cannot write into {str(target)!r}: it is not a folder")
        self._moves[real] = _beside(real / "files" if real.exists() else real)
        try:
            self._moves[real].mkdir()
        except OSError as error:
            raise self.error_type(f"cannot write into {str(target)!r}: {error.strerror}") from None
        return self._moves[real]

    def scratch(self, target: Path) -> BinaryIO:
        """A working file on the same disk as `target`, deleted at the end."""
        self._scratch.append(_beside(target.resolve()))
        return self._create(self._scratch[-1], target)

    def remove(self, path: Path) -> None:
        """Delete a file of an earlier run once all is in place, unless it is an input or is written now."""
        self._stale.append(path.parent.resolve() / path.name)

    def _claim(self, target: Path, expected_bytes: int) -> Path:
        real = Path(os.path.realpath(target))
        if self._is_input(real):
            raise self.error_type(f"{str(target)!r} is an input: choose a name that would not replace the input")
        if other := self._claimed.get(_folded(real)):
            clash = "would be written twice" if other == target else f"and {str(other)!r} may be one file"
            raise self.error_type(f"{str(target)!r} {clash}: give each output its own name")
        if not real.parent.is_dir():
            raise self.error_type(f"cannot write {str(target)!r}: there is no folder {str(target.parent)!r}")
        disk = real.parent.stat().st_dev
        needed = self._promised[disk] = self._promised.get(disk, 0) + expected_bytes
        free = shutil.disk_usage(real.parent).free
        if needed > free:
            raise self.error_type(
                f"too little disk space for {str(target)!r}: about {needed / 1e6:,.1f} MB is needed and "
                f"{free / 1e6:,.1f} MB is free; free some, write elsewhere, or use fewer pieces"
            )
        self.written.append(target)
        self._claimed[_folded(real)] = target
        return real

    def _is_input(self, path: Path) -> bool:
        """Whether `path` is a protected file, by its name or through a link."""
        return _folded(path) in self._protected or (
            path.exists() and any(source.exists() and path.samefile(source) for source in self._protected.values())
        )

    def _create(self, path: Path, target: Path) -> BinaryIO:
        try:
            self._parts.append(_PartFile(path, target))
            return self._open.enter_context(io.BufferedRandom(self._parts[-1]))
        except OSError as error:
            raise self.error_type(f"cannot write {str(target)!r}: {error.strerror}") from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        try:
            if error is None:
                self._open.close()
                for part in self._parts:
                    if part.failure:
                        raise part.failure
                self._commit()
        except OSError as failure:
            error = failure
        finally:
            with suppress(OSError):
                self._open.close()
            for path in (*self._moves.values(), *self._scratch):
                with suppress(OSError):
                    shutil.rmtree(path) if path.is_dir() else path.unlink()
        if isinstance(error, OSError):
            failed = [part.target for part in self._parts if part.failure] or self.written
            names = ", ".join(repr(str(path)) for path in failed[:4])
            raise self.error_type(f"cannot write {names}: {error.strerror or error}") from error

    def _commit(self) -> None:
        moves: dict[Path, Path] = {}
        for target, temporary in self._moves.items():
            merging = temporary.is_dir() and target.is_dir()
            more = {target / item.name: item for item in temporary.iterdir()} if merging else {target: temporary}
            for twice in more.keys() & moves.keys():
                raise self.error_type(f"{str(twice)!r} would be written twice: give each output its own name")
            moves |= more
        for target in moves:
            if target.is_dir() or self._is_input(target):
                raise self.error_type(f"cannot replace {str(target)!r}: it is a folder or an input")
        for temporary in moves.values():
            _sync(temporary)
        _replace_all(moves, self.error_type)
        new = set(map(_folded, moves)) if self._stale else set()
        for path in set(self._stale):
            with suppress(OSError):
                if _folded(path) not in new and not self._is_input(path):
                    path.unlink()


def _folded(path: str | Path) -> str:
    return unicodedata.normalize("NFC", os.path.realpath(path)).casefold()


def _sync(temporary: Path) -> None:
    """Put a file's bytes on the disk, so that a power cut cannot leave an empty file in place of an old one.

    A folder that moves whole replaces nothing, so its thousands of files are not waited for.
    """
    if temporary.is_file():
        with temporary.open("rb+") as file:
            os.fsync(file.fileno())


def _replace_all(moves: dict[Path, Path], error_type: type[ValueError]) -> None:
    """Move each temporary onto its target. If one cannot be replaced, those before it are put back as they were."""
    backups: dict[Path, Path] = {}
    done: list[Path] = []
    try:
        for target, temporary in moves.items():
            if target.is_file():
                shutil.copymode(target, temporary)
                if len(done) < len(moves) - 1:  # nothing can fail after the last
                    backups[target] = _beside(target)
                    _duplicate(target, backups[target])
            temporary.replace(target)
            done.append(target)
    except BaseException as error:
        left = [note for moved in done if (note := _put_back(moved, moves[moved], backups.pop(moved, None)))]
        if not isinstance(error, OSError):
            raise
        outcome = "; ".join(left[:4]) or "no file was changed"
        raise error_type(
            f"cannot replace {str(target)!r}: {error.strerror or error}; close it if it is open elsewhere ({outcome})"
        ) from error
    finally:
        for backup in backups.values():
            with suppress(OSError):
                backup.unlink()


def _duplicate(path: Path, copy: Path) -> None:
    try:
        os.link(path, copy)
    except OSError:  # a memory stick has no links
        shutil.copy2(path, copy)


def _put_back(target: Path, temporary: Path, backup: Path | None) -> str | None:
    """Undo one move. If that fails too, return words that say what was left, and keep the backup."""
    try:
        if backup:
            backup.replace(target)
        elif target.is_dir():
            target.replace(temporary)
        else:
            target.unlink()
    except OSError:
        return f"{str(target)!r} is new" + (f", and its old content is in {str(backup)!r}" if backup else "")
    return None


def _beside(target: Path) -> Path:
    return target.with_name(f".{target.name[:40]}.{os.urandom(4).hex()}.part")
