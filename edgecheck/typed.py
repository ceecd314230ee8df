"""Whole numbers, grids and sizes, as people type them."""

import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal

from edgecheck import lengths
from edgecheck.errors import EdgecheckError
from edgecheck.formula import MAX_SIDE
from edgecheck.words import printable, quoted

_LONGEST = 40  # characters in a number
_LOOKALIKES = str.maketrans({"\u2212": "-", "\u2013": "-", "\u2019": "'", "\u00d7": "x"})
_UNIT = r"(?: ?(?:pieces?|pcs?\.?))?"
_NUMBER = re.compile(rf"'?([+-]?(?:\d[\d.,' ]*?|[.,]\d+)(?:e[+-]?\d\d?)?){_UNIT}")
_DECIMAL = re.compile(r"[+-]?\d*[.,]?\d*(?:e[+-]?\d+)?")
_GROUPED = re.compile(r"([+-]?[1-9]\d{0,2}([.,' ])\d{3}(?:\2\d{3})*)(?:(?!\2)[.,](\d*))?")
_ONE_GROUP = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}")
_TIMES = re.compile(r" ?(?:x|\*|by) ?")
_NOT_A_GRID = re.compile(
    r"(round|circle|circular|oval|ellipse|heart|star|triangle|triangular|hex|hexagon|hexagonal|irregular|shaped"
    r"|contour|silhouette|random|freeform|whimsy|whimsies|victorian|3d|sphere|ball|\w+(?=[- ]shaped))"
    r"([- ](cut|shaped?|puzzle))?",
    re.I,
)


def _plain(text: str) -> str:
    # NFKC evens out full-width digits and hard spaces, but would also turn a footnote's ² into a digit.
    if not text.isascii():
        text = "".join(c if unicodedata.category(c) == "No" else unicodedata.normalize("NFKC", c) for c in text)
        text = text.translate(_LOOKALIKES)
    return " ".join(text.lower().split())


def _numeral(text: str) -> str | None:
    found = _NUMBER.fullmatch(_plain(text)) if len(text) <= _LONGEST else None
    return found[1] if found else None


def is_number(text: str) -> bool:
    """Whether this was meant as a number, valid or not."""
    return text.isdecimal() or _numeral(text) is not None


def is_grid(text: str) -> bool:
    sides = _TIMES.split(_plain(text)) if len(text) <= 2 * _LONGEST else []
    return len(sides) == 2 and all(map(is_number, sides))


def thousands_separator(numbers: Sequence[str], usual: str) -> str:
    """Which of "," and "." groups thousands among one row's numbers, or "" if that is in doubt."""
    for decimal, other in (".,", ",."):
        if any(re.search(rf"\d[{decimal}]\d\d?$", number) for number in numbers):
            return other
    # 30,000 | 20,000 | 92,000 is more likely a sheet that shows three decimals.
    return "" if all(number.endswith(f"{usual}000") for number in numbers) else usual


def parse_whole(text: str, thousands: str = ",") -> int:
    """Read 92, 92.0, 92,0, 1 026 or 1'026. In 1,026 and 1.026 only the `thousands` separator is trusted."""
    if text.isdecimal() and len(text) <= _LONGEST:
        return int(text)
    numeral = _numeral(text) or "?"
    if (group := _ONE_GROUP.fullmatch(numeral)) and group[1] != thousands:
        raise EdgecheckError(
            f"{quoted(text)} is ambiguous: it may be {numeral.replace(group[1], '')} or have three "
            "decimals; write a whole number with no separator"
        )
    if grouped := _GROUPED.fullmatch(numeral):
        value = Decimal(f"{grouped[1].replace(grouped[2], '')}.{grouped[3] or 0}")
    elif _DECIMAL.fullmatch(numeral):
        value = Decimal(numeral.replace(",", "."))
    elif text.isdecimal():
        raise EdgecheckError(f"{quoted(text)} is too large")
    else:
        raise EdgecheckError(f"{quoted(text)} is not a number; write a whole number in digits")
    if value != int(value):
        raise EdgecheckError(f"{quoted(text)} is a fraction; pieces are counted in whole numbers")
    return int(value)


def parse_count(text: str, thousands: str = ",") -> int:
    count = parse_whole(text, thousands)
    if count < 0:
        raise EdgecheckError(f"{quoted(text)} is negative; it must be 0 or more")
    return count


def parse_side(text: str, thousands: str = ",") -> int:
    if not text.isdecimal():
        refuse_other_cuts(text)
    side = parse_whole(text, thousands)
    if side < 1:
        raise EdgecheckError(f"{quoted(text)} cannot be a side; a grid has at least 1 piece each way")
    if side > MAX_SIDE:
        raise EdgecheckError(f"{quoted(text)} is over the limit of {MAX_SIDE:,} pieces a side")
    return side


def parse_grid(text: str, thousands: str = ",") -> tuple[int, int]:
    """Read COLUMNSxROWS, written with x, a times sign, *, "by" or a space."""
    refuse_other_cuts(text)
    plain = _plain(text)
    sides = _TIMES.split(plain) if _TIMES.search(plain) else plain.split()
    if len(sides) == 2 and all(map(is_number, sides)):
        return parse_side(sides[0], thousands), parse_side(sides[1], thousands)
    hint = f"; for a box total, try `edgecheck box {plain[:9]}`" if plain.isdecimal() else ""
    raise EdgecheckError(f"{quoted(text)} is not a grid; write columns x rows in pieces, such as 30x20{hint}")


def refuse_other_cuts(text: str) -> None:
    if _NOT_A_GRID.fullmatch(text.strip()):
        raise EdgecheckError(f"{quoted(text)} is no full rectangular grid, so the formula does not apply")


def parse_size(text: str) -> tuple[float, float]:
    """Read WIDTHxHEIGHT as millimeters. One unit serves both lengths."""
    try:
        return lengths.sides(text)[:2]
    except ValueError as error:
        raise EdgecheckError(f"{quoted(text)} is not a size: {printable(str(error)[:200])}") from None
