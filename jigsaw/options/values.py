"""Values as people type them. Each parser takes text or a Python value, and raises ValueError with the cause."""

import os
import re
from collections.abc import Callable
from typing import Any

from edgecheck.lengths import GROUPED, is_quantity, millimeters, plain, quantity, sides, two_parts

FARTHEST = 1_000_000.0  # mm from the board's top left, of any place that is typed

PAGES = {"a4": (210.0, 297.0), "a3": (297.0, 420.0), "letter": (215.9, 279.4), "legal": (215.9, 355.6), "tabloid": (279.4, 431.8)}  # fmt: skip


def _between(number: float, low: float, high: float, unit: str = "") -> None:
    if not low <= number <= high:
        raise ValueError(f"{number:,.10g}{unit} is out of range: use {low:,.10g} to {high:,.10g}{unit}")


def length(low: float, high: float) -> Callable[[Any], float]:
    """Millimeters, unless it carries mm, cm or in."""

    def parse(value: Any) -> float:
        number = millimeters(value)
        _between(number, low, high, " mm")
        return number

    return parse


def duration(most: float) -> Callable[[Any], float]:
    """Seconds, as 30 or 30s."""

    def parse(value: Any) -> float:
        number, unit = quantity(value)
        if unit not in ("", "s") or not 0 < number <= most:
            raise ValueError(f"{value!r} is not a time: give seconds, above 0 and up to {most:,.0f}")
        return number

    return parse


def fraction(low: float, high: float) -> Callable[[Any], float]:
    """0.1 or 10%."""

    def parse(value: Any) -> float:
        number, unit = quantity(value)
        if unit not in ("", "%"):
            raise ValueError(f"{value!r} is not a fraction: type it like 0.1 or 10%")
        number = round(number / 100, 12) if unit else number
        if not unit and number > max(high, 1) and low <= number / 100 <= high:
            raise ValueError(f"{number:g} is out of range: use {low:g} to {high:g}; did you mean {number:g}%?")
        _between(number, low, high)
        return number + 0.0

    return parse


def length_or_share(high: float) -> Callable[[Any], float | str]:
    """A length, or a percentage of a cell, which stays text until the cell is known."""

    def parse(value: Any) -> float | str:
        share = plain(value).endswith("%")
        return f"{100 * fraction(0, 0.5)(value):g}%" if share else length(0, high)(value)

    return parse


def whole(low: int, high: int) -> Callable[[Any], int]:
    def parse(value: Any) -> int:
        text = plain(value)
        text = re.sub(r"[,_ ']", "", text) if GROUPED.fullmatch(text) else re.sub(r"\.00?$", "", text)
        if not re.fullmatch(r"[-+]?\d{1,30}", text):
            raise ValueError(f"{value!r} is not a whole number")
        if not low <= int(text) <= high:
            raise ValueError(f"{int(text):,} is out of range: use {low:,} to {high:,}")
        return int(text)

    return parse


def fields_of(value: Any) -> list[Any]:
    """The items of a sequence, or of text that commas part. With decimal commas, semicolons part them instead."""
    if isinstance(value, str):
        return [part.strip() for part in value.strip("()[] ").split(";" if ";" in value else ",")]
    return list(value) if hasattr(value, "__iter__") else [value]


def is_numbers(text: str) -> bool:
    """Whether the text is a list of numbers with or without units, and so is no name."""
    return all(is_quantity(str(part)) for part in fields_of(text))


def grid(longest: int) -> Callable[[Any], tuple[int, int]]:
    def parse(value: Any) -> tuple[int, int]:
        columns, rows = map(whole(1, longest), two_parts(value, "38x27, columns first"))
        return columns, rows

    return parse


def _paper(value: str) -> tuple[float, float]:
    name, _, way = plain(value).replace("-", " ").partition(" ")
    if name not in PAGES or way.strip() not in ("", "portrait", "landscape"):
        raise ValueError(f"there is no size {value!r}: type it like 700x500 or 70x50cm, or use {', '.join(PAGES)}")
    short, long = PAGES[name]
    return (long, short) if way.strip() == "landscape" else (short, long)


class SizeInUnits(tuple[float, float]):
    """A width and height in mm that were typed with a unit, so that nobody need ask which unit was meant."""


def size(low: float, high: float) -> Callable[[Any], tuple[float, float]]:
    """700x500, or 70x50cm: a unit after either number serves both. Or a paper: A4, or A4 landscape."""

    def parse(value: Any) -> tuple[float, float]:
        if isinstance(value, str) and value.strip()[:1].isalpha() and "x" not in plain(value):
            return _paper(value)
        width, height, has_unit = sides(value)
        checked = length(low, high)(width), length(low, high)(height)
        return SizeInUnits(checked) if has_unit or isinstance(value, SizeInUnits) else checked

    return parse


def choice(*names: str) -> Callable[[Any], str]:
    def parse(value: Any) -> str:
        if plain(value) not in names:
            raise ValueError(f"there is no {value!r}: choose from {', '.join(names)}")
        return plain(value)

    return parse


def switch(value: Any) -> bool:
    return choice("true", "false", "1", "0")(value) in ("true", "1")


def name_or_object(value: Any) -> Any:
    """A built-in name or a path, as text. Anything else is a Python object for a later stage to judge."""
    value = os.fspath(value) if isinstance(value, os.PathLike) else value
    if isinstance(value, str) and not value.strip():
        raise ValueError("the name is empty")
    return value


def path(value: Any) -> Any:
    if not isinstance(value, str | bytes | os.PathLike):
        raise ValueError(f"{value!r} is not a path")
    return name_or_object(os.fsdecode(value))
