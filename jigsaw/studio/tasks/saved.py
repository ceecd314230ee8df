"""A saved puzzle, as the picture and the options that the page is to show for it."""

import base64
from typing import Any

from jigsaw.design.picture import format_of
from jigsaw.errors import JigsawError
from jigsaw.formats.saved.read import read_saved
from jigsaw.formats.saved.write import recorded_options
from jigsaw.studio.order import MOST_PIECES, OFFERED, is_offered
from jigsaw.studio.uploads import Upload

_DONE_TO_THE_PICTURE = ("crop", "focus", "turn_to_fit")
"""A saved puzzle holds its picture as these left it."""

_TIMES = ("grid", "size")


def contents(upload: Upload) -> dict[str, Any]:
    """Return the `options` as text, the `picture`, and the names of `missing` files that some options gave."""
    saved = read_saved(upload.path.read_bytes(), upload.name)
    if len(saved.puzzle) > MOST_PIECES:
        raise JigsawError(f"the studio shows up to {MOST_PIECES:,} pieces: for this puzzle, use jigsaw edit", "picture")
    options: dict[str, Any] = {"seed": "1"}
    missing = []
    for name, value in recorded_options(saved.design).items():
        spec = OFFERED.get(name)
        if spec is None or name in _DONE_TO_THE_PICTURE or value is None or value == spec.default:
            continue
        texts = [_as_typed(name, each) for each in (value if spec.repeatable and isinstance(value, list) else [value])]
        missing += [text for text in texts if not is_offered(name, text)]
        if offered := [text for text in texts if is_offered(name, text)]:
            options[name] = offered if spec.repeatable else offered[0]
    if not options.keys() & {"pieces", "grid"}:
        options |= {"pieces": str(len(saved.puzzle)), "size": _as_typed("size", list(saved.puzzle.size))}
    picture = None
    if saved.design.picture:
        data = saved.design.picture.stored
        name = f"{upload.path.stem}.{format_of(data).replace('jpeg', 'jpg')}"
        picture = {"name": name, "base64": base64.b64encode(data).decode()}
    return {"options": options, "picture": picture, "missing": missing}


def _as_typed(name: str, value: Any) -> str:
    if isinstance(value, list):
        return ("x" if name in _TIMES else ",").join(_as_typed(name, each) for each in value)
    return str(value).lower() if isinstance(value, bool) else str(value).removesuffix(".0" * isinstance(value, float))
