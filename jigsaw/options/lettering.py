"""The options for names and inscriptions."""

from dataclasses import dataclass
from typing import Any

from jigsaw.options.table import Options, option
from jigsaw.options.values import choice, name_or_object


@dataclass(frozen=True)
class Lettering:
    """The options of `LetteringOptions` as one value, for the code that sets text."""

    font: Any = None
    face: str | None = None
    strokes: str = "filled"
    scores_holes: bool = False


@dataclass(frozen=True)
class LetteringOptions(Options):
    # fmt: off
    font: Any = option(None, name_or_object, "FILE", "shapes",
        "A TTF or OTF font for text:, letters: and --inscribe.")
    face: str | None = option(None, choice("script", "serif", "round"), "script|serif|round", "shapes",
        "The built-in face of inscriptions (default script, or serif for capitals and on maps).")
    strokes: str = option("filled", choice("filled", "single", "outline"), "filled|single|outline", "shapes",
        "Engrave the letters of inscriptions solid, as one line along each stroke, or hollow.")
    letter_holes: str | None = option(None, choice("open", "scored"), "open|scored", "shapes",
        "Cut out the holes of a name's letters, or only score them (default scored on a picture, else open).")
    # fmt: on
