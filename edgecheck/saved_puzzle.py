"""Read the part of a saved puzzle that the check needs: its grid, and each piece's class and neighbors."""

import json
import os
from collections.abc import Mapping
from typing import Any, NamedTuple

from edgecheck.errors import EdgecheckError
from edgecheck.formula import is_integer
from edgecheck.words import printable, quoted

FORMAT = "jigsawkit-puzzle"
VERSION = 2  # the latest that is read
KINDS = ("corner", "edge", "interior")
MAX_BYTES = 1_000_000_000
_USED_KEYS = {"format", "version", "grid", "columns", "rows", "pieces", "id", "name", "kind", "neighbors"}

PuzzleSource = str | os.PathLike[str] | Mapping[str, Any]


class Piece(NamedTuple):
    name: str
    kind: str
    neighbors: list[int]


class SavedPuzzle(NamedTuple):
    grid: tuple[int, int] | None
    pieces: dict[int, Piece]


def load_puzzle(source: PuzzleSource) -> SavedPuzzle:
    document = source if isinstance(source, Mapping) else _load_json(source)
    if not isinstance(document, Mapping) or document.get("format") != FORMAT:
        raise EdgecheckError("this is not a saved puzzle; `jigsaw make -o puzzle.json` writes one")
    version: Any = document.get("version")
    if not is_integer(version) or version < 1:
        raise EdgecheckError('the saved puzzle has no valid "version"')
    if version > VERSION:
        raise EdgecheckError(
            f"the puzzle was saved in format version {version}, and this release reads up to {VERSION}; "
            "upgrade jigsawkit"
        )
    return SavedPuzzle(_grid(document.get("grid")), _pieces(document.get("pieces")))


def _load_json(path: str | os.PathLike[str]) -> object:
    name = printable(os.fspath(path))
    try:
        if os.path.getsize(path) > MAX_BYTES:
            raise EdgecheckError(f"{name} is over the limit of {MAX_BYTES // 10**6:,} MB")
        with open(path, "rb") as file:
            # Curves are most of the file and none of the check: `bool` makes every coordinate one object.
            return json.load(file, parse_float=bool, object_hook=_used_part)
    except OSError as error:
        raise EdgecheckError(f"cannot read {name}: {error.strerror}") from None
    except EdgecheckError:
        raise
    except (ValueError, RecursionError):
        raise EdgecheckError(
            f"{name} is not a whole JSON file; give the puzzle that `jigsaw make -o puzzle.json` saves"
        ) from None


def _used_part(entry: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in entry.items() if key in _USED_KEYS}


def _grid(grid: Any) -> tuple[int, int] | None:
    if grid is None:
        return None
    if not (isinstance(grid, Mapping) and is_integer(grid.get("columns")) and is_integer(grid.get("rows"))):
        raise EdgecheckError('the saved puzzle\'s "grid" must be null, or hold integer "columns" and "rows"')
    return int(grid["columns"]), int(grid["rows"])


def _pieces(entries: Any) -> dict[int, Piece]:
    if not isinstance(entries, list | tuple):
        raise EdgecheckError('the saved puzzle has no list of "pieces"')
    pieces: dict[int, Piece] = {}
    for position, entry in enumerate(entries):
        if not isinstance(entry, Mapping) or not is_integer(entry.get("id")):
            raise EdgecheckError(f'entry {position} of "pieces" has no integer "id"')
        identity, kind, neighbors = int(entry["id"]), entry.get("kind"), entry.get("neighbors")
        if identity in pieces:
            raise EdgecheckError(f"two pieces have the id {identity}")
        if kind not in KINDS:
            raise EdgecheckError(f"piece {identity} has the kind {quoted(kind)}: not corner, edge or interior")
        if not isinstance(neighbors, list | tuple) or not all(map(is_integer, neighbors)):
            raise EdgecheckError(f'piece {identity} needs a list of piece ids as its "neighbors"')
        name = printable(str(entry.get("name") or f"piece {identity}"))
        pieces[identity] = Piece(name, str(kind), list(map(int, neighbors)))
    return pieces
