"""Lengths and sizes as people type them, for both commands. Each parser raises ValueError with the cause."""

import math
import numbers
import re
import unicodedata
from typing import Any, NamedTuple

_MM_PER = {"": 1.0, "mm": 1.0, "cm": 10.0, "in": 25.4, "inch": 25.4, "inches": 25.4, '"': 25.4}
_QUANTITY = re.compile(r"([-+]?(?:\d[\d.,]*|[.,]\d+)(?:e[-+]?\d+)?)\s*([a-z\"%]*)")
_RATIO = re.compile(r"(?:(\d{1,6})[ -])?(\d{1,6})/([1-9]\d{0,5})\s*([a-z\"]*)")
GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([,_ ']\d{3})+")


def plain(value: object) -> str:
    return unicodedata.normalize("NFKC", str(value)).replace("\N{MINUS SIGN}", "-").strip().lower()


def quantity(value: object) -> tuple[float, str]:
    """A finite number and the unit after it."""
    if isinstance(value, numbers.Real) and not isinstance(value, bool):
        number, unit = float(value), ""
    elif match := _QUANTITY.fullmatch(plain(value)):
        digits, unit = match.groups()
        if GROUPED.fullmatch(digits):
            raise ValueError(f"{digits} could mean {digits.replace(',', '')} or {digits.replace(',', '.')}: type one")
        digits = digits.replace(",", "" if GROUPED.fullmatch(digits.partition(".")[0]) else ".")
        number = float(digits) if digits.count(".") < 2 else math.nan
    elif match := _RATIO.fullmatch(plain(value)):
        number, unit = int(match[1] or 0) + int(match[2]) / int(match[3]), match[4]
    else:
        number, unit = math.nan, ""
    if not math.isfinite(number):
        raise ValueError(f"{value!r} is not a number")
    return number, unit


def is_quantity(text: str) -> bool:
    return bool(_QUANTITY.fullmatch(plain(text)) or _RATIO.fullmatch(plain(text)))


def millimeters(value: Any) -> float:
    """A length: millimeters, unless it carries mm, cm or in."""
    number, unit = quantity(value)
    if not unit and "/" in str(value):
        raise ValueError(f"{value!r} needs its unit, as in {plain(value)}in")
    if unit not in _MM_PER:
        raise ValueError(f"{unit!r} is not a unit of length: use mm, cm or in")
    return round(number * _MM_PER[unit], 9) + 0.0


def two_parts(value: Any, example: str) -> list[Any]:
    if isinstance(value, str):
        parts = re.split(r"\s*(?:[x*\N{MULTIPLICATION SIGN}]|by)\s*", plain(value))
        if len(parts) == 1:
            parts = re.split(r"\s+(?=[-+.\d])(?!\d+/)", parts[0])
    else:
        parts = list(value) if hasattr(value, "__iter__") else [value]
    if len(parts) != 2 or any(isinstance(part, str) and not part for part in parts):
        raise ValueError(f"{value!r} is not two numbers: type it like {example}")
    return parts


class Sides(NamedTuple):
    width: float  # mm
    height: float
    has_unit: bool


def sides(value: Any) -> Sides:
    """700x500, or 70x50cm: a unit after either number serves both."""
    width, height = two_parts(value, "700x500, 70x50cm or 27x20in")
    (across, first), (down, second) = quantity(width), quantity(height)
    if not (first or second):
        return Sides(millimeters(width), millimeters(height), False)
    return Sides(millimeters(f"{across}{first or second}"), millimeters(f"{down}{second or first}"), True)
