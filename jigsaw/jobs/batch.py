"""A puzzle for each of several pictures. One that fails does not stop the rest."""

from __future__ import annotations

import os
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from jigsaw.errors import JigsawError
from jigsaw.jobs.make import make
from jigsaw.jobs.write import PathLike, as_paths
from jigsaw.options import Output, read_options, specs
from jigsaw.verify.report import Report

if TYPE_CHECKING:
    from jigsaw.options.typed import MakeOptions

NAME = "{name}"


@dataclass(frozen=True)
class Outcome:
    """What became of one picture. It has either a `report` or an `error`."""

    picture: str
    name: str  # what stood for {name}
    report: Report | None = None
    error: str | None = None

    def to_dict(self) -> dict[str, Any]:
        result = self.report.to_dict() if self.report else {"error": self.error}
        return {"picture": self.picture, "name": self.name} | result


def make_each(
    pictures: Iterable[PathLike], *, outputs: PathLike | Iterable[PathLike] = (), **options: Unpack[MakeOptions]
) -> list[Outcome]:
    """Make a puzzle of each picture, with the options of `make`.

    In each output, {name} stands for the picture's file name without its suffix; a second picture of one name gets
    "name (2)". Missing folders are made. Raises JigsawError only for options that would fail for every picture.
    """
    return list(outcomes(pictures, outputs, dict(options)))


def outcomes(pictures: Iterable[PathLike], outputs: Any, options: dict[str, Any]) -> Iterator[Outcome]:
    """Yield the outcome of `make_each` for each picture, as soon as it is known."""
    sources = [os.fspath(path) for path in ([pictures] if isinstance(pictures, str | os.PathLike) else pictures)]
    patterns = [os.fspath(path) for path in as_paths(outputs or ())]
    read_options(options)
    written = {name: os.fspath(options[name]) for name in paths_written(options)}
    for pattern in (*patterns, *written.values()):
        if NAME not in pattern and len(sources) > 1:
            example = Path(pattern).with_name(NAME + Path(pattern).suffix)
            raise JigsawError(f'every picture would be written to {pattern!r}: put {NAME} in it, as in "{example}"')
    protected = [Path(source).expanduser() for source in sources]
    for source, name in zip(sources, _distinct_names(sources), strict=True):
        paths = [pattern.replace(NAME, name) for pattern in patterns]
        others = {option: pattern.replace(NAME, name) for option, pattern in written.items()}
        new_folders: list[Path] = []
        try:
            _make_folders([*paths, *others.values()], new_folders)
            report = make(source, outputs=paths, protected=protected, **options | others).report
        except JigsawError as error:
            for folder in reversed(new_folders):
                with suppress(OSError):
                    folder.rmdir()
            yield Outcome(source, name, error=str(error))
        else:
            # The numbered sheets of one picture can bear the name of another.
            protected += map(Path, report.files)
            yield Outcome(source, name, report)


def paths_written(options: dict[str, Any]) -> list[str]:
    """Return the names of the given options that say where to write, as --print does."""
    return [name for name, spec in specs(Output).items() if spec.takes_path and options.get(name)]


def _distinct_names(pictures: list[str]) -> list[str]:
    """Return names that differ even on a disk that ignores case and the way that accents are spelled."""

    def folded(name: str) -> str:
        return unicodedata.normalize("NFC", name).casefold()

    stems = [Path(picture).stem.strip(". ") or "puzzle" for picture in pictures]
    own, taken, names = set(map(folded, stems)), set[str](), []
    for stem in stems:
        name, number = stem, 1
        while folded(name) in taken or (number > 1 and folded(name) in own):
            number += 1
            name = f"{stem} ({number})"
        taken.add(folded(name))
        names.append(name)
    return names


def _make_folders(paths: list[str], made: list[Path]) -> None:
    """Make the missing folders above these paths, outermost first, and add each to `made`."""
    for path in paths:
        for folder in reversed(Path(path).expanduser().parents):
            if not folder.exists():
                try:
                    folder.mkdir()
                except OSError as error:
                    raise JigsawError(f"cannot make the folder {str(folder)!r}: {error.strerror}") from None
                made.append(folder)
