"""Files appear whole or not at all: each is written beside its target, and all are renamed at the end."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from pathlib import Path
from types import TracebackType
from typing import BinaryIO

from jigsaw.errors import JigsawError


class Staging:
    """A context: leaving it normally puts everything in place, and an exception leaves nothing changed."""

    def __init__(self, protected: Iterable[Path] = ()) -> None:
        self.written: list[Path] = []
        self._protected = {path.resolve() for path in protected}
        self._moves: dict[Path, Path] = {}  # from target to temporary
        self._scratch: list[Path] = []
        self._stale: list[Path] = []
        self._open = ExitStack()
        self._promised: dict[int, int] = {}

    def file(self, target: Path, expected_bytes: int = 0) -> BinaryIO:
        """An open file that will become `target`. Refuses at once if the disk lacks `expected_bytes`."""
        real = self._claim(target, expected_bytes)
        if real.exists() and not real.is_file():
            raise JigsawError(f"cannot write {str(target)!r}: it is {'a folder' if real.is_dir() else 'not a file'}")
        if real.exists() and not os.access(real, os.W_OK):
            raise JigsawError(f"cannot write {str(target)!r}: it is read-only")
        self._moves[real] = _beside(real)
        return self._create(self._moves[real], target)

    def folder(self, target: Path, expected_bytes: int = 0) -> Path:
        """An empty folder whose files will move into `target`. Other files that are already there stay."""
        real = self._claim(target, expected_bytes)
        if real.exists() and not real.is_dir():
            raise JigsawError(f"cannot write into {str(target)!r}: it is not a folder")
        self._moves[real] = _beside(real / "files" if real.exists() else real)
        try:
            self._moves[real].mkdir()
        except OSError as error:
            raise JigsawError(f"cannot write into {str(target)!r}: {error.strerror}") from None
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
        if real in self._protected:
            raise JigsawError(f"{str(target)!r} is an input: choose another name for the output")
        if real in self._moves:
            raise JigsawError(f"{str(target)!r} would be written twice: give each output its own name")
        if not real.parent.is_dir():
            raise JigsawError(f"cannot write {str(target)!r}: there is no folder {str(target.parent)!r}")
        disk = real.parent.stat().st_dev
        needed = self._promised[disk] = self._promised.get(disk, 0) + expected_bytes
        free = shutil.disk_usage(real.parent).free
        if needed > free:
            raise JigsawError(
                f"too little disk space for {str(target)!r}: about {needed / 1e6:,.1f} MB is needed and "
                f"{free / 1e6:,.1f} MB is free; free some, write elsewhere, or use fewer pieces"
            )
        self.written.append(target)
        return real

    def _create(self, path: Path, target: Path) -> BinaryIO:
        try:
            return self._open.enter_context(path.open("x+b"))
        except OSError as error:
            raise JigsawError(f"cannot write {str(target)!r}: {error.strerror}") from None

    def __enter__(self) -> Staging:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        try:
            if error is None:
                self._open.close()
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
            names = ", ".join(repr(str(path)) for path in self.written[:4])
            raise JigsawError(f"cannot write {names}: {error.strerror or error}") from error

    def _commit(self) -> None:
        moves: dict[Path, Path] = {}
        for target, temporary in self._moves.items():
            merging = temporary.is_dir() and target.is_dir()
            more = {target / item.name: item for item in temporary.iterdir()} if merging else {target: temporary}
            for twice in more.keys() & moves.keys():
                raise JigsawError(f"{str(twice)!r} would be written twice: give each output its own name")
            moves |= more
        for target in moves:
            if target.is_dir() or target in self._protected:
                raise JigsawError(f"cannot replace {str(target)!r}: it is a folder or an input")
        for target, temporary in moves.items():
            if target.is_file():
                shutil.copymode(target, temporary)
            temporary.replace(target)
        for path in set(self._stale) - moves.keys() - self._protected:
            with suppress(OSError):
                path.unlink()


def _beside(target: Path) -> Path:
    return target.with_name(f".{target.name[:40]}.{os.urandom(4).hex()}.part")
