"""A reading as a plain table, with each puzzle's next step under its numbers.

Laid out here a row at a time: a rich table measures every cell first, and cannot span a line across columns.
"""

import textwrap
from collections.abc import Callable, Iterator
from functools import lru_cache

from rich.cells import cell_len
from rich.style import Style

from edgecheck.reading import MODEL_LIMITS, Pile, Reading
from edgecheck.words import printable, signed

_HEADINGS = ("Grid", "Total", "Interior", "Expected", "Counted", "Gap", "Review")
_BOLD, _DIM = Style(bold=True), Style(dim=True)
_STATUS = {"short": Style(color="yellow"), "excess": Style(color="magenta"), "match": Style(color="green")}


def text_parts(reading: Reading, width: int = 80, color: bool = False) -> Iterator[str]:
    paint: Callable[[Style, str], str] = Style.render if color else lambda _, text: text
    widths = list(map(len, _HEADINGS))
    longest = max((cell_len(printable(box.label)) for box in reading.set_aside), default=len("Puzzle"))
    for pile in reading.piles:
        widths = list(map(max, widths, map(len, _cells(reading, pile))))
        longest = max(longest, cell_len(printable(pile.label)))
    numbers_width = sum(widths) + 2 * len(widths)
    label_width = max(len("Puzzle"), min(longest, width - numbers_width))
    rule = paint(_DIM, "-" * (label_width + numbers_width)) + "\n"

    def line(label: str, cells: tuple[str, ...]) -> str:
        spare = label_width - cell_len(label)
        start = label + " " * spare if spare >= 0 else f"{label}\n{' ' * label_width}"
        return "  ".join([start, *map(str.rjust, cells, widths)]).rstrip()

    yield paint(_BOLD, line("Puzzle", _HEADINGS)) + "\n" + rule
    for pile in reading.piles:
        advice = paint(_STATUS[pile.status], _wrap(pile.advice, width, "  "))
        yield f"{line(printable(pile.label), _cells(reading, pile))}\n{advice}\n"
    for box in reading.set_aside:
        counted = "" if box.observed is None else f"{box.observed:,}"
        yield line(printable(box.label), ("?", "?", "?", "?", counted, "?", "")) + "\n"
        yield _wrap(box.advice, width, "  ") + "\n"
    yield rule + paint(_BOLD, _wrap(reading.summary, width)) + "\n\n"
    yield paint(_DIM, _wrap(MODEL_LIMITS, width)) + "\n"


def _cells(reading: Reading, pile: Pile) -> tuple[str, ...]:
    return (
        pile.grid,
        f"{pile.total:,}",
        f"{pile.interior:,}",
        f"{pile.expected:,}",
        f"{pile.observed:,}",
        signed(pile.gap),
        "yes" if reading.needs_review(pile) else "no",
    )


@lru_cache(maxsize=4096)
def _wrap(text: str, width: int, indent: str = "") -> str:
    return textwrap.fill(text, max(width, 30), initial_indent=indent, subsequent_indent=indent)
