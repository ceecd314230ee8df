"""What the page asks for, as options for the library. It can name no path."""

import re
from dataclasses import dataclass
from typing import Any

from edgecheck.words import plural
from jigsaw.cut.joints.styles import STYLES
from jigsaw.cut.tilings import TILINGS
from jigsaw.errors import JigsawError
from jigsaw.figures.load import OUTLINES, WHIMSIES
from jigsaw.formats import FILE_NAMES
from jigsaw.inputs.files import one_line
from jigsaw.jobs.edit import CHANGES
from jigsaw.options import Output, Recipe, read_options, specs
from jigsaw.options.photo import FACES
from jigsaw.options.shapes import is_letters, is_text
from jigsaw.options.table import Spec, flag
from jigsaw.options.values import name_or_object
from jigsaw.studio.uploads import Upload, Uploads

MOST_PIECES = 10_000
MOST_REPEATS = 60
MOST_EDITS = 200

_WRITTEN = {name: spec for name, spec in specs(Output).items() if spec.metavar.startswith(("FILE", "DIR"))}

OFFERED = {name: spec for name, spec in (specs(Recipe) | specs(Output)).items() if name not in {*_WRITTEN, "jobs"}}
"""The options that the page may set. Where a file is written is never up to it."""

TARGETS = {kind: (kind if kind in _WRITTEN else "outputs", name) for kind, name in FILE_NAMES.items()}
"""Each format, as the option that asks for it and the name that it is written under."""

_FIGURES = ("outline", "whimsy", "void")
_PLACEABLE = ("whimsy", "void")
_ZONES = ("avoid", "keep")
_BUILT_IN = {
    "style": tuple(STYLES),
    "cut": tuple(TILINGS),
    "outline": (*OUTLINES, *WHIMSIES, "picture"),
    **dict.fromkeys(_PLACEABLE, OUTLINES + WHIMSIES),
    **dict.fromkeys(_ZONES, (FACES,)),
}
_DISK = re.compile(r"-?[\d.]+,-?[\d.]+,[\d.]+", re.ASCII)
_IDS_AND_PLACE = re.compile(r"\d+(:\d+|@[-\d.,]+)?", re.ASCII)
_PLACED = re.compile(r"(?P<name>[\w:]+)(?P<place>@[-\d.,%]+)?", re.ASCII)
_LONGEST_VALUE = 200


@dataclass(frozen=True)
class Order:
    picture: Upload | None
    options: dict[str, Any]  # for `jigsaw.make`
    saved: Upload | None = None  # a saved puzzle, which stands in for the options of the cut
    edits: tuple[tuple[str, str], ...] = ()  # for `jigsaw.edit`
    uploads: tuple[Upload, ...] = ()  # those that the options and the edits name

    @property
    def is_edited(self) -> bool:
        return bool(self.saved or self.edits)

    @property
    def cut_options(self) -> dict[str, Any]:
        """Those that have a say in the cut. Of the options for output, only the gap has."""
        return {name: value for name, value in self.options.items() if name == "gap" or name not in specs(Output)}

    @property
    def output_options(self) -> dict[str, Any]:
        return {name: value for name, value in self.options.items() if name in specs(Output)}


def targets(kinds: str) -> list[tuple[str, str]]:
    """For formats that are written in one run so that they match, such as svg+print."""
    return [target(kind) for kind in dict.fromkeys(kinds.split("+"))]


def target(kind: str) -> tuple[str, str]:
    if kind not in TARGETS:
        raise JigsawError(f"there is no format {one_line(kind, 20)!r}: choose from {', '.join(TARGETS)}", "format")
    return TARGETS[kind]


def names_a_file(spec: Spec) -> bool:
    return spec.takes_path or spec.parse is name_or_object


def read_order(body: dict[str, Any], uploads: Uploads) -> Order:
    """From {"picture": key, "options": {name: text, or a list of texts}, "saved": key, "edits": [[name, text]]}."""
    given = body.get("options", {})
    if not isinstance(given, dict):
        raise JigsawError("the options must be a JSON object")
    picture, saved = (
        uploads.get(str(body[name]), "picture") if body.get(name) else None for name in ("picture", "saved")
    )
    named: list[Upload] = []

    def with_path(name: str, text: str) -> str:
        upload, rest = _vetted(name, text, uploads)
        named.extend([upload] if upload else [])
        return f"{upload.path}{rest}" if upload else text

    options: dict[str, Any] = {}
    for name, value in given.items():
        spec = OFFERED.get(name)
        if spec is None and name != "preset":
            raise JigsawError(f"the studio has no option {one_line(name, 40)!r}")
        repeatable = spec is None or spec.repeatable
        texts = _texts(name, value, MOST_REPEATS if repeatable else 1)
        if values := [with_path(name, text) if spec and names_a_file(spec) else text for text in texts]:
            options[name] = tuple(values) if repeatable else values[0]
    edits = [
        (name, with_path(name, text) if name == "whimsy" else text) for name, text in _edits(body.get("edits", []))
    ]
    recipe = read_options(options)[0]
    if not saved:
        _check_recipe(recipe)
    return Order(picture, options, saved, tuple(edits), tuple(dict.fromkeys(named)))


def is_offered(name: str, text: str) -> bool:
    """Whether the page may give an option this text, which names no upload."""
    if not names_a_file(OFFERED[name]):
        return True
    if name in _FIGURES and (is_text(text) or is_letters(text)):
        return True
    if name in _ZONES and _DISK.fullmatch(text):
        return True
    found = _PLACED.fullmatch(text)
    return bool(found and found["name"] in _BUILT_IN.get(name, ()) and (name in _PLACEABLE or not found["place"]))


def _edits(given: Any) -> list[tuple[str, str]]:
    if not isinstance(given, list) or not all(isinstance(edit, list) and len(edit) == 2 for edit in given):
        raise JigsawError("the edits must be a list of pairs, each a name and a value")
    if len(given) > MOST_EDITS:
        raise JigsawError(f"the studio takes {MOST_EDITS} edits: download the saved puzzle and open that", "edits")
    edits = [(str(name), "".join(_texts("edits", text, 1))) for name, text in given]
    for name, text in edits:
        if name not in CHANGES or not (name == "whimsy" or _IDS_AND_PLACE.fullmatch(text)):
            raise JigsawError(f"{one_line(f'{name} {text}', 40)!r} is not an edit", "edits")
    return edits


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
    if is_offered(name, text):
        return None, text
    found = _PLACED.fullmatch(text)
    if found and found["name"].startswith("upload:") and (name in _PLACEABLE or not found["place"]):
        return uploads.get(found["name"].removeprefix("upload:"), name), found["place"] or ""
    raise JigsawError(f"{flag(name)}: the studio takes a built-in name or an uploaded file, and never a path", name)


def _check_recipe(recipe: Recipe) -> None:
    count, option = (recipe.grid[0] * recipe.grid[1], "grid") if recipe.grid else (recipe.pieces or 0, "pieces")
    if count > MOST_PIECES:
        raise JigsawError(
            f"the studio shows up to {MOST_PIECES:,} pieces: for {count:,}, use the command jigsaw make", option
        )
    if recipe.seed is None:
        raise JigsawError("give a seed, so that the download is the puzzle that is shown", "seed")
