"""What the page asks for, as options for the library. It can name no path."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from edgecheck.words import plural
from jigsaw.cut.joints.styles import STYLES
from jigsaw.cut.tilings import TILINGS
from jigsaw.errors import JigsawError
from jigsaw.figures.load import OUTLINES, WHIMSIES
from jigsaw.formats import FILE_NAMES
from jigsaw.formats.saved.values import WITH_ARTWORK
from jigsaw.inputs.crop import Box
from jigsaw.inputs.files import one_line
from jigsaw.jobs.edit import CHANGES
from jigsaw.options import Output, Recipe, read_options, specs
from jigsaw.options.photo import FACES
from jigsaw.options.shapes import is_lettering
from jigsaw.options.table import Spec, flag, parsed
from jigsaw.options.values import fields_of, fraction, name_or_object, whole
from jigsaw.studio.uploads import Upload, Uploads

MOST_PIECES = 10_000
MOST_REPEATS = 60
MOST_EDITS = 200

MIRROR = "mirror:"
"""Before the name of a whimsy or a void."""

ADJUST = "adjust"
"""The studio's own edit: a move that also sets a whimsy's pieces and mirroring, as in mirror:12@80,60,40,0,3."""

_WRITTEN = {name: spec for name, spec in specs(Output).items() if spec.takes_path}

OFFERED = {name: spec for name, spec in (specs(Recipe) | specs(Output)).items() if name not in {*_WRITTEN, "jobs"}}
"""The options that the page may set. Where a file is written is never up to it."""

TARGETS = {kind: (kind if kind in _WRITTEN else "outputs", name) for kind, name in FILE_NAMES.items()}
"""Each format, as the option that asks for it and the name that it is written under."""

_FIGURES = ("outline", "whimsy", "void")
_PLACEABLE = ("whimsy", "void")
ZONES = ("avoid", "keep")
_BUILT_IN = {
    "style": tuple(STYLES),
    "cut": tuple(TILINGS),
    "outline": (*OUTLINES, *WHIMSIES, "picture"),
    **dict.fromkeys(_PLACEABLE, OUTLINES + WHIMSIES),
    **dict.fromkeys(ZONES, (FACES,)),
}
_DISK = re.compile(r"-?[\d.]+,-?[\d.]+,[\d.]+", re.ASCII)
_IDS_AND_PLACE = re.compile(r"\d+(:\d+|@[-\d.,]+)?", re.ASCII)
_PLACED = re.compile(r"(?P<name>[\w:]+)(?P<place>@[-\d.,%]+)?", re.ASCII)
_ARTWORK = re.compile(r"artwork:(?P<key>\w+):(?P<number>\d{1,4}|all)(?P<place>@[-\d.,]+)?", re.ASCII)
_ADJUSTED = re.compile(rf"({MIRROR})?\d{{1,9}}@[-\d.,]+", re.ASCII)
_EDITS_WITH_WORDS = ("whimsy", "inscribe", "reword")
_UNFIT_IN_A_NAME = r'[/\\<>:"|?*]'
_LONGEST_NAME = 60
LONGEST_VALUE = 200


@dataclass(frozen=True)
class KeptCut:
    """A cut that the browser keeps: a saved puzzle, which leaves out its picture since that is an upload already."""

    saved: Upload
    kept: Box | None  # the part of the order's picture that is on the board; None if it came with a saved puzzle
    picture_bytes: int | None  # of the file that such a picture first came from
    stands: bool  # whether the order's options are known to give another cut, as they do once it is edited


@dataclass(frozen=True)
class Artwork:
    """Stands for a value that cannot be typed, such as a drawn figure. A saved puzzle has it, under the same option."""

    saved: Path
    number: int | None  # among that option's values; None stands for all of them
    place: str  # such as @80,60, or empty
    mirrored: bool


@dataclass(frozen=True)
class Order:
    picture: Upload | None
    options: dict[str, Any]  # for `jigsaw.make`
    cut: KeptCut | None = None  # with none, the options are cut anew
    edits: tuple[tuple[str, str], ...] = ()  # for `jigsaw.edit`, still to be made
    uploads: tuple[Upload, ...] = ()  # those that the options and the edits name
    is_from_first_release: bool = False  # which kept edits, but not the cut that they were made on
    page_name: str = "puzzle"  # of a playable page's file: its title, or else its picture's name

    @property
    def is_edited(self) -> bool:
        return bool((self.cut and self.cut.stands) or self.edits)

    @property
    def cut_options(self) -> dict[str, Any]:
        """Those that have a say in the cut. Of the options for output, only the gap has."""
        return {name: value for name, value in self.options.items() if name == "gap" or name not in specs(Output)}

    @property
    def output_options(self) -> dict[str, Any]:
        return {name: value for name, value in self.options.items() if name in specs(Output)}

    @property
    def output(self) -> Output:
        """With those of the presets."""
        return read_options(self.output_options | {"preset": self.options.get("preset")})[1]


def targets(order: Order, kinds: str) -> list[tuple[str, str]]:
    """For formats that are written in one run so that they match, such as svg+print."""
    page = "outputs", f"{order.page_name}.html"
    return [page if kind == "html" else target(kind) for kind in dict.fromkeys(kinds.split("+"))]


def target(kind: str) -> tuple[str, str]:
    if kind not in TARGETS:
        raise JigsawError(f"there is no format {one_line(kind, 20)!r}: choose from {', '.join(TARGETS)}", "format")
    return TARGETS[kind]


def names_a_file(spec: Spec) -> bool:
    return spec.takes_path or spec.parse is name_or_object


def read_order(body: dict[str, Any], uploads: Uploads) -> Order:
    """From {"picture": key, "options": {name: text, or a list of texts}, "cut": {...}, "edits": [[name, text]]}."""
    given = body.get("options", {})
    if not isinstance(given, dict):
        raise JigsawError("the options must be a JSON object")
    picture = uploads.get(str(body["picture"]), "picture") if body.get("picture") else None
    cut = _cut(body["cut"], uploads) if body.get("cut") else None
    named: list[Upload] = []

    def value_of(name: str, text: str) -> str | Artwork:
        mirror, rest = _parted_from_mirror(name, text)
        if name in WITH_ARTWORK and (found := _ARTWORK.fullmatch(rest)):
            number = None if found["number"] == "all" else int(found["number"])
            return Artwork(uploads.get(found["key"], name).path, number, found["place"] or "", bool(mirror))
        return with_path(name, text) if name in OFFERED and names_a_file(OFFERED[name]) else text

    def with_path(name: str, text: str) -> str:
        if is_offered(name, text):
            return text
        mirror, rest = _parted_from_mirror(name, text)
        upload, place = _upload_in(name, rest, uploads)
        named.append(upload)
        return f"{mirror}{upload.path}{place}"

    options: dict[str, Any] = {}
    for name, value in given.items():
        spec = OFFERED.get(name)
        if spec is None and name != "preset":
            raise JigsawError(f"the studio has no option {one_line(name, 40)!r}")
        repeatable = spec is None or spec.repeatable
        texts = _texts(name, value, MOST_REPEATS if repeatable else 1)
        if values := [value_of(name, text) for text in texts]:
            options[name] = tuple(values) if repeatable else values[0]
    edits = [
        (name, with_path(name, text) if name == "whimsy" else text) for name, text in _edits(body.get("edits", []))
    ]
    recipe = read_options({name: value for name, value in options.items() if not holds_artwork(value)})[0]
    if not (cut and cut.stands):
        _check_recipe(recipe)
    page = _page_name(str(options.get("title") or (picture.path.stem if picture else "")).replace("\\n", " "))
    is_old = bool(body.get("first_release"))
    return Order(picture, options, cut, tuple(edits), tuple(dict.fromkeys(named)), is_old, page)


def _page_name(text: str) -> str:
    """Return the text as a name that a file can have on any system."""
    plain = "".join(character if character.isprintable() else " " for character in re.sub(_UNFIT_IN_A_NAME, " ", text))
    return " ".join(plain.split()).lstrip(".-~ ")[:_LONGEST_NAME].strip() or "puzzle"


def holds_artwork(value: Any) -> bool:
    return any(isinstance(each, Artwork) for each in (value if isinstance(value, tuple) else [value]))


def _cut(given: Any, uploads: Uploads) -> KeptCut:
    if not isinstance(given, dict):
        raise JigsawError("the cut must be a JSON object")
    kept, size = given.get("kept"), given.get("picture_bytes")
    return KeptCut(
        uploads.get(str(given.get("key")), "picture"),
        parsed("crop", lambda box: Box(*map(fraction(-1, 2), fields_of(box))), kept) if kept else None,
        parsed("picture", whole(1, 2**40), size) if size else None,
        bool(given.get("stands")),
    )


def is_offered(name: str, text: str) -> bool:
    """Whether the page may give an option this text, which names no upload."""
    if not names_a_file(OFFERED[name]):
        return True
    text = _parted_from_mirror(name, text)[1]
    if name in _FIGURES and is_lettering(text):
        return True
    if name in ZONES and _DISK.fullmatch(text):
        return True
    found = _PLACED.fullmatch(text)
    return bool(found and found["name"] in _BUILT_IN.get(name, ()) and (name in _PLACEABLE or not found["place"]))


def _parted_from_mirror(name: str, text: str) -> tuple[str, str]:
    """Return the MIRROR that a figure's text starts with, or else nothing, and the rest."""
    mirror = MIRROR if name in _PLACEABLE and text.startswith(MIRROR) else ""
    return mirror, text.removeprefix(mirror)


def _edits(given: Any) -> list[tuple[str, str]]:
    if not isinstance(given, list) or not all(isinstance(edit, list) and len(edit) == 2 for edit in given):
        raise JigsawError("the edits must be a list of pairs, each a name and a value")
    if len(given) > MOST_EDITS:
        raise JigsawError(f"the studio takes {MOST_EDITS} edits at once", "edits")
    edits = [(str(name), "".join(_texts("edits", text, 1))) for name, text in given]
    for name, text in edits:
        form = _ADJUSTED if name == ADJUST else _IDS_AND_PLACE
        if name not in (*CHANGES, ADJUST) or not (name in _EDITS_WITH_WORDS or form.fullmatch(text)):
            raise JigsawError(f"{one_line(f'{name} {text}', 40)!r} is not an edit", "edits")
    return edits


def _texts(name: str, value: Any, most: int) -> list[str]:
    values = value if isinstance(value, list) else [value]
    if len(values) > most:
        raise JigsawError(f"the studio takes {flag(name)} up to {plural(most, 'time')}", name)
    if not all(isinstance(item, str | int | float) for item in values):
        raise JigsawError(f"{flag(name)}: give text or a number", name)
    texts = [str(item).lower() if isinstance(item, bool) else str(item).strip() for item in values]
    if any(len(text) > LONGEST_VALUE or not "".join(text.split()).isprintable() for text in texts):
        raise JigsawError(f"{flag(name)}: give up to {LONGEST_VALUE} printable characters", name)
    return [text for text in texts if text]


def _upload_in(name: str, text: str, uploads: Uploads) -> tuple[Upload, str]:
    """Return the upload that a value names, and the place after it. Anything else might be a path, and is refused."""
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
