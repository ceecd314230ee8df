"""What the page asks for, as options for the library and as the command line that means the same."""

import os
import re
import shlex
import subprocess
from dataclasses import dataclass
from typing import Any

from edgecheck.words import plural
from jigsaw.cut.styles import STYLES
from jigsaw.errors import JigsawError
from jigsaw.figures.load import OUTLINES, WHIMSIES
from jigsaw.formats import FORMATS
from jigsaw.inputs.files import one_line
from jigsaw.options import Output, Recipe, read_options, specs
from jigsaw.options.shapes import is_letters, is_text
from jigsaw.options.table import Spec, flag
from jigsaw.options.values import name_or_object
from jigsaw.studio.uploads import Upload, Uploads

MOST_PIECES = 10_000
MOST_REPEATS = 60

_WRITTEN = {name: spec for name, spec in specs(Output).items() if spec.metavar.startswith(("FILE", "DIR"))}

OFFERED = {name: spec for name, spec in (specs(Recipe) | specs(Output)).items() if name not in {*_WRITTEN, "jobs"}}
"""The options that the page may set. Where a file is written is never up to it."""

TARGETS = {suffix[1:]: ("outputs", f"puzzle{suffix}") for suffix in FORMATS}
TARGETS |= {name: (name, name + os.path.splitext(spec.metavar)[1]) for name, spec in _WRITTEN.items()}
"""Each format, as the option that asks for it and the name that it is written under."""

_FIGURES = ("outline", "whimsy", "void")
_BUILT_IN = {"style": tuple(STYLES)} | dict.fromkeys(_FIGURES, OUTLINES + WHIMSIES)
_PLACED = re.compile(r"(?P<name>[\w:]+)(?P<place>@[-\d.,%]+)?", re.ASCII)
_LONGEST_VALUE = 200


@dataclass(frozen=True)
class Order:
    picture: Upload | None
    options: dict[str, Any]  # for `jigsaw.make`
    words: tuple[str, ...]  # the same for `jigsaw make`, in a folder that holds `files`
    files: tuple[str, ...]

    def command(self, kind: str) -> str:
        option, name = target(kind)
        words = ["jigsaw", "make", *self.words, "-o" if option == "outputs" else flag(option), name]
        return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def target(kind: str) -> tuple[str, str]:
    if kind not in TARGETS:
        raise JigsawError(f"there is no format {one_line(kind, 20)!r}: choose from {', '.join(TARGETS)}", "format")
    return TARGETS[kind]


def names_a_file(spec: Spec) -> bool:
    return spec.takes_path or spec.parse is name_or_object


def read_order(body: dict[str, Any], uploads: Uploads) -> Order:
    """From {"picture": key, "options": {name: text, or a list of texts}}."""
    given = body.get("options", {})
    if not isinstance(given, dict):
        raise JigsawError("the options must be a JSON object")
    picture = uploads.get(str(body["picture"]), "picture") if body.get("picture") else None
    files = [picture] if picture else []
    words = [_as_argument(file.name) for file in files]
    options: dict[str, Any] = {}
    for name, value in given.items():
        spec = OFFERED.get(name)
        if spec is None and name != "preset":
            raise JigsawError(f"the studio has no option {one_line(name, 40)!r}")
        repeatable = spec is None or spec.repeatable
        values = []
        for text in _texts(name, value, MOST_REPEATS if repeatable else 1):
            upload, rest = _vetted(name, text, uploads) if spec and names_a_file(spec) else (None, text)
            files += [upload] if upload else []
            values.append(f"{upload.path}{rest}" if upload else text)
            if spec is None or spec.metavar:
                words += [flag(name), _as_argument(upload.name) + rest if upload else text]
            elif text in ("true", "1"):
                words.append(flag(name))
        if values:
            options[name] = tuple(values) if repeatable else values[0]
    _check_recipe(read_options(options)[0])
    return Order(picture, options, tuple(words), tuple(dict.fromkeys(file.name for file in files)))


def _texts(name: str, value: Any, most: int) -> list[str]:
    values = value if isinstance(value, list) else [value]
    if len(values) > most:
        raise JigsawError(f"the studio takes {flag(name)} up to {plural(most, 'time')}", name)
    if not all(isinstance(item, str | int | float) for item in values):
        raise JigsawError(f"{flag(name)}: give text or a number", name)
    texts = [str(item).lower() if isinstance(item, bool) else str(item).strip() for item in values]
    if any(len(text) > _LONGEST_VALUE or not "".join(text.split()).isprintable() for text in texts):
        raise JigsawError(f"{flag(name)}: give up to {_LONGEST_VALUE} printable characters", name)
    return [text for text in texts if text]


def _vetted(name: str, text: str, uploads: Uploads) -> tuple[Upload | None, str]:
    """For an option that the library might open as a path: the upload that it names, and what follows that."""
    if name in _FIGURES and (is_text(text) or is_letters(text)):
        return None, text
    found = _PLACED.fullmatch(text)
    if found and (name in ("whimsy", "void") or not found["place"]):
        if found["name"] in _BUILT_IN.get(name, ()):
            return None, text
        if found["name"].startswith("upload:"):
            return uploads.get(found["name"].removeprefix("upload:"), name), found["place"] or ""
    raise JigsawError(f"{flag(name)}: the studio takes a built-in name or an uploaded file, and never a path", name)


def _as_argument(file_name: str) -> str:
    """So that it is taken for neither a flag, a built-in name nor a home folder."""
    plain = "." in file_name and not file_name.lower().startswith(("-", "~", " ", "text:"))
    return file_name if plain else f"./{file_name}"


def _check_recipe(recipe: Recipe) -> None:
    count, option = (recipe.grid[0] * recipe.grid[1], "grid") if recipe.grid else (recipe.pieces or 0, "pieces")
    if count > MOST_PIECES:
        raise JigsawError(
            f"the studio shows up to {MOST_PIECES:,} pieces: for {count:,}, use the command jigsaw make", option
        )
    if recipe.seed is None:
        raise JigsawError("give a seed, so that the download is the puzzle that is shown", "seed")
