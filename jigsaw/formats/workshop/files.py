"""One file for each sheet: cut.svg if there is one, else cut-1.svg, cut-2.svg and so on."""

from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from jigsaw.errors import JigsawError
from jigsaw.formats.companions import note_other_sheets
from jigsaw.formats.job import Job
from jigsaw.options.values import PAGES


def numbered_files(job: Job, target: Path, count: int, expected_bytes: int = 0) -> Iterator[BinaryIO]:
    """Each is closed before the next is opened."""
    names = [f"{target.stem}-{number + 1:0{len(str(count))}}{target.suffix}" for number in range(count)]
    names = names if count > 1 else [target.name]
    note_other_sheets(job, target, names)
    for name in names:
        with job.files.file(target.with_name(name), expected_bytes // count) as file:
            yield file


def pdf_file(job: Job, target: Path, option: str) -> BinaryIO:
    """The file that an option such as --paper names."""
    if target.suffix.lower() != ".pdf":
        page = ", and set the page size with --page" * (target.name.lower() in PAGES)
        raise JigsawError(f"--{option} names a PDF to write: use --{option} {option}.pdf{page}", option)
    return job.files.file(target)
