"""One file for each sheet: cut.svg if there is one, else cut-1.svg, cut-2.svg and so on."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from jigsaw.errors import JigsawError
from jigsaw.formats.companions import MARK, is_marked, remove_leftovers
from jigsaw.formats.job import Job
from jigsaw.options.values import PAGES

_AFTER_STL_TITLE = 40  # of the header's 80 bytes


def numbered_files(job: Job, target: Path, count: int, expected_bytes: int = 0) -> Iterator[BinaryIO]:
    """Each is marked and closed when the next is asked for, so take them until there are no more."""
    remove_leftovers(job, target)
    if count == 1:
        yield job.files.file(target, expected_bytes)
        return
    for number in range(1, count + 1):
        path = target.with_name(f"{target.stem}-{number:0{len(str(count))}}{target.suffix}")
        with job.files.companion(path, is_marked(path), expected_bytes // count) as file, marking(file, path.suffix):
            yield file


@contextmanager
def marking(file: BinaryIO, suffix: str) -> Iterator[None]:
    """Put MARK in the file that is written within this, in the place that its format has for a comment."""
    suffix = suffix.lower()
    if suffix == ".dxf":
        file.write(b"999\n" + MARK + b"\n")
    yield
    if suffix == ".svg":
        file.write(b"<!-- " + MARK + b" -->\n")
    elif suffix == ".stl":
        file.seek(_AFTER_STL_TITLE)
        file.write(MARK)
    elif suffix == ".3mf":
        with zipfile.ZipFile(file, "a") as package:
            package.comment = MARK


def pdf_file(job: Job, target: Path, option: str) -> BinaryIO:
    """The file that an option such as --paper names."""
    if target.suffix.lower() != ".pdf":
        page = ", and set the page size with --page" if target.name.lower() in PAGES else ""
        raise JigsawError(f"--{option} names a PDF to write: use --{option} {option}.pdf{page}", option)
    return job.files.file(target)
