"""The command line that writes the same files as an order."""

import filecmp
import os
import re
import shlex
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from jigsaw.options.table import flag
from jigsaw.studio.order import MIRROR, OFFERED, Order, targets
from jigsaw.studio.uploads import Upload

_SAVED = "design.json"


@dataclass(frozen=True)
class Command:
    command: str
    files: list[str]  # that its folder must hold
    keys: list[str]  # of the upload that each file is; empty for the saved puzzle, which is a download


def command_for(order: Order, kinds: str, is_typed: bool = True) -> Command:
    """Return a `jigsaw make`. If that would not give the cut, return an export of the design's saved puzzle."""
    outputs = [
        word for name, file in targets(order, kinds) for word in ("-o" if name == "outputs" else flag(name), file)
    ]
    places = _places([*([order.picture] if order.picture else []), *order.uploads])
    if is_typed:
        first = [_as_argument(places[order.picture])] if order.picture else []
        words = ["make", *first, *_words(order.options.items(), places), *outputs]
        keys = {place: upload.key for upload, place in places.items()}
    else:
        words, keys = ["export", _SAVED, *outputs], {_SAVED: ""}
    join = join_for_windows if os.name == "nt" else shlex.join
    return Command(join(["jigsaw", *words]), list(keys), list(keys.values()))


def join_for_windows(words: list[str]) -> str:
    """Return a line that cmd passes on as these words. `subprocess.list2cmdline` leaves & < > ^ and | to the shell."""
    return " ".join(word if re.fullmatch(r"[\w./:+-]+", word) else _quoted_for_windows(word) for word in words)


def _quoted_for_windows(word: str) -> str:
    # Quotes do not stop %NAME% from being expanded, so its signs stand outside them, escaped.
    parts = word.split("%") if word.count("%") > 1 else [word]
    # Backslashes are doubled before a quote. A doubled quote is one quote to the program, and none to cmd.
    return "^%".join('"' + re.sub(r'(\\+)(?="|\Z)', r"\1\1", part).replace('"', '""') + '"' for part in parts)


def _places(uploads: list[Upload]) -> dict[Upload, str]:
    """Return each file's path in the command's folder. A second file of one name goes into a folder `2`, and so on."""
    places, by_name = {}, dict[str, list[Upload]]()
    for upload in uploads:
        namesakes = by_name.setdefault(upload.name.casefold(), [])
        same = next((other for other in namesakes if filecmp.cmp(other.path, upload.path, shallow=False)), None)
        if same is None:
            namesakes.append(upload)
        number = namesakes.index(same or upload) + 1
        places[upload] = upload.name if number == 1 else f"{number}/{upload.name}"
    return places


def _words(options: Iterable[tuple[str, Any]], places: dict[Upload, str]) -> list[str]:
    words = []
    for name, value in options:
        for text in value if isinstance(value, tuple) else [value]:
            if name not in OFFERED or OFFERED[name].metavar:
                words += [flag(name), _in_folder(text, places)]
            elif text in ("true", "1"):
                words.append(flag(name))
    return words


def _in_folder(text: str, places: dict[Upload, str]) -> str:
    """Return an option's value with the path of an upload, if it names one, as the command must name it."""
    for upload, place in places.items():
        before, path, after = text.partition(str(upload.path))
        if path and before in ("", MIRROR):
            return before + _as_argument(place) + after
    return text


def _as_argument(file_name: str) -> str:
    """So that it is taken for neither a flag, a built-in name nor a home folder."""
    plain = "." in file_name and not file_name.lower().startswith(("-", "~", " ", "text:", "letters:", MIRROR))
    return file_name if plain else f"./{file_name}"
