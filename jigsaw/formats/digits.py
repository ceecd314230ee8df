"""Numbers as text, whole arrays at a time.

Text is built in cells of four bytes, looked up in tables and padded with zero bytes that are dropped at the end.
"""

from collections.abc import Sequence
from functools import cache
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from jigsaw.geometry.ragged import Bools, Floats, Ints

Cells: TypeAlias = NDArray[np.uint32]
Column: TypeAlias = Sequence[Cells]
"""One or more cells for each row."""

_BREAK = b"\x01"


def literal(text: bytes, where: Bools | None = None) -> Column:
    """The same text in every row, or only in some."""
    cells = np.frombuffer(text + bytes(-len(text) % 4), dtype=np.uint32)
    return [cell if where is None else cell * where for cell in cells[:, None]]


def only(column: Column, where: Bools) -> Column:
    return [cells * where for cells in column]


def whole(values: Ints, lead: bytes = b" ") -> Column:
    """Integers from 0, each after the one character `lead`."""
    width = len(str(int(values.max(initial=0))))
    table, cells = _groups(), []
    # Leading zeros are shown only after higher digits, and a lone 0 only in the last place.
    unpadded = [table[10_000:], *[table[20_000:]] * (width // 4)]
    for place in range((width - 1) // 4):
        higher = values // 10_000
        rest = values - higher * 10_000
        cells.append(np.where(higher > 0, table.take(rest), unpadded[place].take(rest)))
        values = higher
    top = unpadded[len(cells)].take(values)
    return [*([top | literal(lead)[0]] if width % 4 else [*literal(lead), top]), *cells[::-1]]


def decimal(values: Floats, lead: bytes = b" ", places: int = 3) -> Column:
    """Rounded to 3 or 7 places, with no trailing zeros."""
    scaled = np.rint(values * 10.0**places).astype(np.int64)
    sign: Column = []
    if scaled.min(initial=0) < 0:
        sign, lead, scaled = [*literal(lead), *literal(b"-", scaled < 0)], b"\0", np.abs(scaled)
    units = scaled // 10**places
    head, part = [*sign, *whole(units, lead)], scaled - units * 10**places
    if places == 3:
        return [*head, _fractions().take(part)]
    first, rest = np.divmod(part, 10_000)
    return [*head, _fractions().take(first + 1000 * (rest > 0)), _groups().take(rest + 30_000)]


def render(count: int, *columns: Column) -> bytes:
    """`count` rows, each made of the columns side by side."""
    cells = [cell for column in columns for cell in column]
    table = np.empty((count, len(cells)), dtype=np.uint32)
    for place, cell in enumerate(cells):
        table[:, place] = cell
    return table.tobytes().translate(None, b"\0")


def render_groups(offsets: Ints, *columns: Column) -> list[bytes]:
    """The text of each run of rows. No run may be empty."""
    last = np.zeros(offsets[-1], dtype=bool)
    last[offsets[1:] - 1] = True
    return render(len(last), *columns, literal(_BREAK, last)).split(_BREAK)[:-1]


@cache
def _groups() -> Cells:
    """0 to 9999 four ways: padded, with no leading zeros, likewise but 0 is blank, and with no trailing zeros."""
    number = np.arange(10_000)[:, None]
    powers = np.array([1000, 100, 10, 1])
    digits = (number // powers % 10 + ord("0")).astype(np.uint8)
    shown = [True, (number >= powers) | (powers == 1), number >= powers, number % (10 * powers) > 0]
    return np.concatenate([digits * mask for mask in shown]).view(np.uint32)[:, 0]


@cache
def _fractions() -> Cells:
    """.000 to .999 with no trailing zeros, then again in full."""
    cells = np.concatenate([_groups()[30_000:31_000], _groups()[:1000]]).view(np.uint8).reshape(-1, 4).copy()
    cells[1:, 0] = ord(".")
    return cells.view(np.uint32)[:, 0]
