"""SVG path data as cubics.

The libraries' parsers skip over text that they do not understand, which would change a cut without a word,
and are several times slower on the megabytes that a large puzzle holds.
"""

import re

import numpy as np

from jigsaw.inputs.files import one_line
from jigsaw.inputs.placing import arc_between
from jigsaw.inputs.shapes import MAX_CUBICS, Subpath, UnreadableError, too_many_segments

NUMBER = r"[-+]?+(?:\d++\.?+\d*+|\.\d++)(?:[eE][-+]?\d++)?+"
_NUMBERS = re.compile(NUMBER)
_COMMAND = re.compile(r"([MmZzLlHhVvCcSsQqTtAa])([^MmZzLlHhVvCcSsQqTtAa]*)")
_GAP = r"[\s,]*+"
_NUMBER_LIST = re.compile(f"(?:{_GAP}{NUMBER})*+{_GAP}")
# An arc's two flags are single digits, and need nothing between them and the next number.
_ARC = re.compile(_GAP + _GAP.join([f"({NUMBER})"] * 3 + ["([01])"] * 2 + [f"({NUMBER})"] * 2) + _GAP)
_ARITY = {"M": 2, "L": 2, "H": 1, "V": 1, "C": 6, "S": 4, "Q": 4, "T": 2, "A": 7}
_PATH_ATTRIBUTE = re.compile(r"""\s(d|points)=["']([^"']*+)""")


def estimate_segments(document: str) -> int:
    """Count the segments in the text of an SVG without parsing it, which would take twenty times as long.

    Numbers that run together, as in 1.5.5, count as one, so the true count may be higher.
    """
    paths = "".join(data if kind == "d" else f"M{data}" for kind, data in _PATH_ATTRIBUTE.findall(document))
    letters = paths.encode().upper().replace(b"E-", b"0").replace(b"E+", b"0")
    digits = np.frombuffer(letters.translate(bytes(chr(code) in "0123456789.E" for code in range(256))), bool)
    arities = np.frombuffer(letters.translate(bytes(_ARITY.get(chr(code), 0) for code in range(256))), np.uint8)
    commands = np.flatnonzero(arities)
    number_starts = np.flatnonzero(digits[1:] & ~digits[:-1])
    counts = np.diff(np.searchsorted(number_starts, commands), append=len(number_starts))
    return int((counts // arities[commands]).sum()) - letters.count(b"M")


def numbers(text: str) -> list[float]:
    if not _NUMBER_LIST.fullmatch(text):
        raise UnreadableError(f'has "{one_line(text, 50)}" where numbers belong')
    return list(map(float, _NUMBERS.findall(text)))


def parse_path(data: str) -> list[Subpath]:
    """In the path's own units."""
    data = data.strip()
    if data in ("", "none"):
        return []
    if data[0] not in "Mm":
        raise UnreadableError(f'has a path that does not start with M: "{one_line(data, 30)}"')
    pen = _Pen()
    for command in _COMMAND.finditer(data):
        letter, text = command.groups()
        kind = letter.upper()
        if kind == "Z" and not text.strip(" \t\n,"):
            pen.close()
            continue
        values, arity = _arc_numbers(text) if kind == "A" else numbers(text), _ARITY.get(kind)
        if not arity or not values or len(values) % arity:
            raise UnreadableError(f'has a path command with wrong numbers: "{one_line(command[0], 50)}"')
        if len(pen.chain) // 8 + len(values) // arity > MAX_CUBICS:
            raise too_many_segments(MAX_CUBICS)
        for first in range(0, len(values), arity):
            pen.draw("L" if first and kind == "M" else kind, letter != kind, values[first : first + arity])
    pen.lift(closed=False)
    return pen.subpaths


def _arc_numbers(text: str) -> list[float]:
    values: list[float] = []
    position = 0
    while position < len(text):
        arc = _ARC.match(text, position)
        if not arc:
            return []
        values += map(float, arc.groups())
        position = arc.end()
    return values


class _Pen:
    def __init__(self) -> None:
        self.subpaths: list[Subpath] = []
        self.chain: list[float] = []
        self.at = self.start = self.handle = (0.0, 0.0)
        self.previous = ""

    def draw(self, kind: str, relative: bool, values: list[float]) -> None:
        x, y = self.at
        if kind == "H":
            values = [values[0], 0 if relative else y]
        elif kind == "V":
            values = [0 if relative else x, values[0]]
        if relative:
            for index in range(5 if kind == "A" else 0, len(values), 2):
                values[index] += x
                values[index + 1] += y
        if kind in "ST":
            smooth = self.previous == ("C" if kind == "S" else "Q")
            values = [2 * x - self.handle[0], 2 * y - self.handle[1], *values] if smooth else [x, y, *values]
            kind = "C" if kind == "S" else "Q"
        stop = u, v = values[-2], values[-1]
        if kind == "M":
            self.lift(closed=False)
            self.start = stop
        elif kind == "C":
            self.handle = values[2], values[3]
            if stop != self.at or values != [x, y] * 3:
                self.chain += (x, y, *values)
        elif kind == "Q":
            self.handle = p, q = values[0], values[1]
            self.chain += (x, y, (x + 2 * p) / 3, (y + 2 * q) / 3, (u + 2 * p) / 3, (v + 2 * q) / 3, u, v)
        elif kind == "A" and values[0] and values[1] and stop != self.at:
            arc = arc_between(self.at, stop, (values[0], values[1]), values[2], values[3] > 0, values[4] > 0)
            self.chain += arc.ravel().tolist()
        elif stop != self.at:
            dx, dy = (u - x) / 3, (v - y) / 3
            self.chain += (x, y, x + dx, y + dy, u - dx, v - dy, u, v)
        self.at, self.previous = stop, kind

    def close(self) -> None:
        if self.chain and abs(self.at[0] - self.start[0]) + abs(self.at[1] - self.start[1]) < 1e-9:
            self.chain[-2:] = self.at = self.start  # relative commands drift
        self.draw("L", False, list(self.start))
        self.lift(closed=True)

    def lift(self, *, closed: bool) -> None:
        if self.chain:
            self.subpaths.append(Subpath(np.array(self.chain).reshape(-1, 4, 2), closed))
            self.chain = []
