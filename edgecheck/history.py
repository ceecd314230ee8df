"""The last five summaries, kept on this computer.

Each is a file of its own, written once. So runs at the same time need no lock, and damage to one file
cannot reach another.
"""

import json
import os
import re
import secrets
from contextlib import suppress
from dataclasses import asdict, dataclass, fields
from datetime import datetime
from pathlib import Path
from typing import Any

from edgecheck.errors import EdgecheckError
from edgecheck.reading import Reading
from edgecheck.staging import Staging
from edgecheck.words import printable

__all__ = ["History", "Summary", "clear", "default_folder", "load", "save"]

FORMAT = "edgecheck-summary"
VERSION = 1
KEPT = 5
_LABELS = 3
_MAX_BYTES = 100_000
_NAME = re.compile(r"reading-(\d+)-[0-9a-f]+\.json")


@dataclass(frozen=True)
class Summary:
    """`labels` names the first few puzzles, to tell one reading from another."""

    saved_at: str
    labels: list[str]
    puzzles: int
    to_review: int
    mark: int
    total_discrepancy: int


@dataclass(frozen=True)
class History:
    """Summaries, newest first. `unreadable` files are damaged or from a later release, and are left alone."""

    summaries: list[Summary]
    unreadable: list[Path]


def default_folder() -> Path:
    from platformdirs import user_data_path

    return Path(os.environ.get("EDGECHECK_HISTORY") or user_data_path("edgecheck", appauthor=False))


def load(folder: Path | None = None) -> History:
    found = _summaries(folder or default_folder())
    summaries = [summary for summary in found.values() if summary]
    return History(summaries[:KEPT], [path for path, summary in found.items() if not summary])


def save(reading: Reading, folder: Path | None = None) -> Summary:
    """Add a reading's summary, and drop those beyond the newest five."""
    folder = folder or default_folder()
    summary = Summary(
        datetime.now().astimezone().isoformat(timespec="seconds"),
        [pile.label for pile in reading.piles[:_LABELS]],
        len(reading.piles),
        reading.review_count,
        int(reading.mark),
        reading.total_discrepancy,
    )
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise _failure("save", folder, error) from None
    # Numbered rather than dated, so that setting the clock back cannot make the newest look oldest.
    number = max((number for number, _ in _files(folder)), default=0) + 1
    document = {"format": FORMAT, "version": VERSION, **asdict(summary)}
    name = f"reading-{number:06}-{secrets.token_hex(6)}.json"
    with Staging() as files:
        files.file(folder / name).write(json.dumps(document).encode() + b"\n")
    for path in [path for path, kept in _summaries(folder).items() if kept][KEPT:]:
        with suppress(OSError):  # another run may be removing it too
            path.unlink()
    return summary


def clear(folder: Path | None = None) -> int:
    """Delete every saved summary, readable or not, and say how many there were."""
    folder = folder or default_folder()
    files = _files(folder)
    try:
        for _, path in files:
            path.unlink(missing_ok=True)
    except OSError as error:
        raise _failure("clear", folder, error) from None
    return len(files)


def _failure(verb: str, folder: Path, error: OSError) -> EdgecheckError:
    return EdgecheckError(
        f"cannot {verb} the history in {printable(str(folder))}: {error.strerror}; "
        "EDGECHECK_HISTORY can name another folder"
    )


def _files(folder: Path) -> list[tuple[int, Path]]:
    try:
        numbered = [(int(found[1]), path) for path in folder.iterdir() if (found := _NAME.fullmatch(path.name))]
    except FileNotFoundError:
        return []
    except OSError as error:
        raise _failure("read", folder, error) from None
    return sorted(numbered, reverse=True)


def _summaries(folder: Path) -> dict[Path, Summary | None]:
    found: dict[Path, Summary | None] = {}
    for _, path in _files(folder):
        try:
            with path.open("rb") as file:
                found[path] = _summary(json.loads(file.read(_MAX_BYTES)))
        except FileNotFoundError:
            continue
        except (OSError, ValueError, TypeError, KeyError, RecursionError):
            found[path] = None
    return found


def _summary(document: dict[str, Any]) -> Summary | None:
    if (document["format"], document["version"]) != (FORMAT, VERSION):
        return None
    summary = Summary(*(document[field.name] for field in fields(Summary)))
    datetime.fromisoformat(summary.saved_at)
    counts = summary.puzzles, summary.to_review, summary.mark, summary.total_discrepancy
    has_labels = isinstance(summary.labels, list) and all(isinstance(label, str) for label in summary.labels)
    return summary if has_labels and all(type(count) is int for count in counts) else None
