"""Outputs of several files: what to call the others, and what an earlier run wrote."""

import json
import re
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from jigsaw.formats.job import Job


def plain_stem(target: Path) -> str:
    """A stem for the files that `target` refers to. Readers misread a space, # or % in such a name.

    A name that had to change gets a checksum, so that "a b" and "a_b" do not share their pictures.
    """
    stem = re.sub(r"^[-.]|[^A-Za-z0-9_.-]", "_", target.stem)
    return stem if stem == target.stem else f"{stem[:200]}-{zlib.crc32(ascii(target.stem).encode()) & 0xFFFF:04x}"


def note_leftovers(job: Job, folder: Path, pattern: str, written: Iterable[str]) -> None:
    """Files that look as if they belonged with those written now. Nothing proves them ours, so they stay."""
    similar = {path.name for path in folder.glob("*") if re.fullmatch(pattern, path.name)}
    if stale := sorted(similar - set(written)):
        more = f" and {len(stale) - 3:,} more" * (len(stale) > 3)
        job.note(f"Left from before, and no part of this puzzle: {', '.join(stale[:3])}{more}.")


def note_other_sheets(job: Job, target: Path, written: Iterable[str]) -> None:
    if job.output.sheet:
        note_leftovers(job, target.parent, rf"{re.escape(target.stem)}(-\d+)?{re.escape(target.suffix)}", written)


def earlier_json(path: Path) -> dict[str, Any]:
    """What an earlier run left at `path`. Anything else counts as nothing."""
    try:
        found = json.loads(path.read_bytes()) if path.is_file() else {}
    except (OSError, ValueError, RecursionError):
        return {}
    return found if isinstance(found, dict) else {}
