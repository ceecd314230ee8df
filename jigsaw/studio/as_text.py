"""The library's values as the page holds them: the text that `read_order` takes. It undoes `order.py`."""

import math
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from jigsaw.errors import Advice
from jigsaw.options.shapes import Inscription, Placed
from jigsaw.studio.order import OFFERED, Order


def as_typed(name: str, value: Any) -> str:
    """Return one value of an option, which is text, numbers or a switch."""
    if isinstance(value, tuple | list):
        between = "x" if OFFERED[name].metavar.endswith(("WxH", "CxR")) else ","
        return between.join(as_typed(name, each) for each in value)
    if isinstance(value, bool):
        return str(value).lower()
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def advice_for_the_page(advice: Iterable[Advice], order: Order | None) -> list[dict[str, Any]]:
    """Return the `changes` to the page's options that follow each piece of advice, if any do, and its `reason`."""
    listed = []
    for each in advice:
        options = each.options
        changes = {}
        if all(name in OFFERED and _is_plain(value) for name, value in options.items()):
            with suppress(LookupError):
                changes = {name: _changed(name, value, order) for name, value in options.items()}
        listed.append({"changes": changes, "reason": each.reason})
    return listed


def _is_plain(value: Any) -> bool:
    return all(map(_is_plain, value)) if isinstance(value, tuple) else isinstance(value, str | int | float | None)


def _changed(name: str, value: Any, order: Order | None) -> Any:
    """Return the option's new text or texts, or {"replaces", "with"} for one of its figures or inscriptions."""

    def text(each: Any) -> str:
        typed = as_typed(name, each)
        for upload in order.uploads if order else ():
            typed = typed.replace(str(upload.path), f"upload:{upload.key}")
        return typed

    if value is None or not OFFERED[name].repeatable:
        return None if value is None else text(value)
    if isinstance(value, tuple):
        return list(map(text, value))
    if name not in ("whimsy", "void", "inscribe"):
        return [text(value)]
    given = order.options.get(name, ()) if order else ()
    return {"replaces": _replaced(name, given, value), "with": text(value)}


def _replaced(name: str, given: tuple[Any, ...], advised: Any) -> int:
    """Return the position of the advised figure's or inscription's nearest namesake, or raise LookupError."""
    read: Any = Inscription.of if name == "inscribe" else Placed.of
    new, namesakes = read(advised), list[tuple[float, int]]()
    for position, old in ((position, read(each)) for position, each in enumerate(given) if isinstance(each, str)):
        is_namesake = old.text == new.text if name == "inscribe" else old.name == new.name
        if is_namesake and old.x is not None and new.x is not None:
            namesakes.append((math.hypot(old.x - new.x, old.y - new.y), position))
        elif is_namesake and old.x is None and new.x is None:
            namesakes.append((-old.pieces, position))  # advice that names no place is for too many pieces
    return sorted(namesakes)[0][1]
