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
    """Return the option's new text, or texts. One value for a repeatable option comes as {"replaces", "with"}."""

    def text(each: Any) -> str:
        typed = as_typed(name, each)
        for upload in order.uploads if order else ():
            typed = typed.replace(str(upload.path), f"upload:{upload.key}")
        return typed

    if value is None or not OFFERED[name].repeatable:
        return None if value is None else text(value)
    if isinstance(value, tuple):
        return list(map(text, value))
    given = order.options.get(name, ()) if order else ()
    return {"replaces": _replaced(name, given, value), "with": text(value)}


def _replaced(name: str, given: tuple[Any, ...], advised: Any) -> int:
    """Return the position of the value that an advised one is meant for. Raises LookupError if that is unclear."""
    typed = [(position, each) for position, each in enumerate(given) if isinstance(each, str)]
    if name in ("whimsy", "void", "inscribe"):
        read: Any = Inscription.of if name == "inscribe" else Placed.of
        new, namesakes = read(advised), list[tuple[float, int]]()
        for position, old in ((position, read(each)) for position, each in typed):
            if (old.text == new.text if name == "inscribe" else old.name == new.name) and old.x is not None:
                namesakes.append((math.hypot(old.x - new.x, old.y - new.y), position))
        return sorted(namesakes)[0][1]
    if len(given) > 1:
        raise LookupError(name)
    return 0
