"""Outputs of several files: what to call the others, and what an earlier run wrote."""

import glob
import json
import re
import zlib
from pathlib import Path
from typing import Any

from jigsaw.formats.job import Job

MARK = b"jigsawkit: one of several files"
"""Stands in each numbered sheet, plate or part and each piece's STL, so that a later run knows them from others."""

_NEAR = 256  # bytes


def plain_stem(target: Path) -> str:
    """A stem for the files that `target` refers to. Readers misread a space, # or % in such a name.

    A name that had to change gets a checksum, so that "a b" and "a_b" do not share their pictures.
    """
    stem = re.sub(r"^[-.]|[^A-Za-z0-9_.-]", "_", target.stem)
    return stem if stem == target.stem else f"{stem[:200]}-{zlib.crc32(ascii(target.stem).encode()) & 0xFFFF:04x}"


def is_marked(path: Path) -> bool:
    """Whether this file was written as one of several that go together. It says so near its start or its end."""
    try:
        with path.open("rb") as file:
            head = file.read(_NEAR)
            file.seek(max(path.stat().st_size - _NEAR, 0))
            return MARK in head + file.read()
    except OSError:
        return False


def remove_leftovers(job: Job, target: Path) -> None:
    """Have the files that earlier runs wrote for `target` deleted, but for those that this run writes again."""
    numbered = re.compile(rf"{re.escape(target.stem)}-\d+{re.escape(target.suffix)}")
    if job.is_partial:
        return  # a lost piece replaces no sheet of the whole puzzle
    for path in target.parent.glob(f"{glob.escape(target.stem)}-*"):
        if numbered.fullmatch(path.name) and is_marked(path):
            job.files.remove(path)
    job.files.remove(target)


def earlier_json(path: Path) -> dict[str, Any]:
    """What an earlier run left at `path`. Anything else counts as nothing."""
    try:
        found = json.loads(path.read_bytes()) if path.is_file() else {}
    except (OSError, ValueError, RecursionError):
        return {}
    return found if isinstance(found, dict) else {}
