"""The options that carve shapes into a tiling."""

import os
import re
from dataclasses import dataclass, replace
from typing import Any

from jigsaw.errors import JigsawError
from jigsaw.options.lettering import Lettering, LetteringOptions
from jigsaw.options.table import option
from jigsaw.options.values import FARTHEST, choice, length, name_or_object, switch, whole

MOST_FIGURES = 2_000
TEXT, LETTERS = "text:", "letters:"
_MIRROR, _MOST_PARTS = "mirror:", 50
THEME_NAMES = ("animals", "garden", "sea", "sky", "storybook", "woodland")

_PLACED = re.compile(r"(.*)@((?:[-+.,;\s\d\N{MINUS SIGN}\N{DEGREE SIGN}\"]|mm|cm|inch|in|deg)*)", re.DOTALL | re.I)
_HOW = "type it like cat@120,80 or cat@120,80,40,15 (x, y and size in mm, then degrees clockwise)"
_HOW_TO_INSCRIBE = 'type it like "Anna & Tom@120,80,10" (x, y and the height of capitals, in mm)'


@dataclass(frozen=True)
class Placed:
    """A whimsy or void with its place on the board. Whatever is left as None is worked out.

    `figure` is a name, a file, a `Figure` or a shapely polygon. (x, y) is where the middle of its bounds goes and
    `size` its longer side, in mm; `angle` then turns it clockwise, in degrees. A whimsy may be divided into several
    interlocking `pieces`, and `mirrored` swaps its left and right.
    """

    figure: Any
    x: float | None = None
    y: float | None = None
    size: float | None = None
    angle: float | None = None
    pieces: int = 1
    mirrored: bool = False

    def __post_init__(self) -> None:
        _parse_place(self, self.name, least=0)
        object.__setattr__(self, "figure", name_or_object(self.figure))
        if (self.x is None) != (self.y is None):
            raise JigsawError(f"{self.name} needs both x and y: {_HOW}")
        try:
            object.__setattr__(self, "pieces", whole(1, _MOST_PARTS)(1 if self.pieces is None else self.pieces))
        except (ValueError, TypeError) as error:
            raise JigsawError(f"the pieces of {self.name}: {error}") from None
        if is_letters(self.figure) and (self.pieces > 1 or self.mirrored):
            raise JigsawError(f"{self.name} has a piece for each letter, so it cannot be divided or mirrored")

    @property
    def name(self) -> str:
        return self.figure if isinstance(self.figure, str) else str(getattr(self.figure, "name", "shape"))

    @property
    def title(self) -> str:
        """Its name in reports and saved puzzles. The folders above a file are private."""
        name = getattr(self.figure, "file", "") or self.name
        return name if is_lettering(name) else os.path.basename(name)

    def typed(self, name: str) -> str:
        """As it is typed, with `name` for its figure."""
        name = _MIRROR + name if self.mirrored else name
        return _typed(name, self.x, self.y, self.size, self.angle, self.pieces if self.pieces > 1 else None)

    @staticmethod
    def of(value: Any) -> "Placed":
        """From NAME, NAME@X,Y[,SIZE[,ANGLE[,PIECES]]] with any of those left blank, or a Python object.

        The name may follow mirror:.
        """
        if isinstance(value, Placed):
            return value
        if isinstance(value, str) and value.lower().startswith(_MIRROR):
            return replace(Placed.of(value[len(_MIRROR) :].strip()), mirrored=True)
        may_be_placed = isinstance(value, str) and not os.path.isfile(os.path.expanduser(value))
        match = _PLACED.fullmatch(value) if may_be_placed else None
        if not match:
            return Placed(value)
        fields = _fields(match[2])
        if len(fields) == 1 and is_lettering(value):
            return Placed(value)
        if not 2 <= len(fields) <= 5:
            raise JigsawError(f"{value!r} has no place after its @: {_HOW}")
        return Placed(match[1].strip(), *fields)


@dataclass(frozen=True)
class Inscription:
    """Words to engrave. (x, y) is where their middle goes and `size` the height of capitals, in mm.

    Whatever is left as None is worked out.
    """

    text: str
    x: float | None = None
    y: float | None = None
    size: float | None = None
    angle: float = 0.0  # degrees clockwise

    def __post_init__(self) -> None:
        if not isinstance(self.text, str) or not self.text.strip():
            raise JigsawError(f"an inscription needs words: {_HOW_TO_INSCRIBE}")
        _parse_place(self, "an inscription", least=-FARTHEST)
        if (self.x is None) != (self.y is None):
            raise JigsawError(f"an inscription needs both x and y: {_HOW_TO_INSCRIBE}")

    def __str__(self) -> str:
        """As it is typed."""
        return _typed(self.text, self.x, self.y, self.size)

    @staticmethod
    def of(value: Any) -> "Inscription":
        """From TEXT, or TEXT@X,Y[,SIZE] with the place or the size left blank. Any other @ belongs to the text."""
        if isinstance(value, Inscription):
            return value
        match = _PLACED.fullmatch(value) if isinstance(value, str) else None
        fields = _fields(match[2]) if match else []
        if not match or len(fields) == 1:
            return Inscription(value)
        if len(fields) > 3:
            raise JigsawError(f"there are {len(fields)} numbers after the @: {_HOW_TO_INSCRIBE}")
        return Inscription(match[1].strip(), *fields)


def _parse_place(thing: Placed | Inscription, title: str, least: float) -> None:
    """Turn a new object's x, y, size and angle into numbers. `least` is the lowest x or y."""
    position = length(least, FARTHEST)
    for name, parse in {"x": position, "y": position, "size": length(1, FARTHEST), "angle": _angle}.items():
        try:
            value = getattr(thing, name)
            object.__setattr__(thing, name, None if value is None else parse(value))
        except (ValueError, TypeError) as error:
            raise JigsawError(f"the {name} of {title}: {error}") from None


def _typed(name: str, *numbers: float | None) -> str:
    place = ",".join("" if number is None else f"{number:.10g}" for number in numbers).rstrip(",")
    return f"{name}@{place}" if place else name


def _fields(place: str) -> list[Any]:
    return [part.strip() or None for part in place.split(";" if ";" in place else ",")]


def is_text(figure: Any) -> bool:
    """Whether this names a figure of letters, as text:Anna does."""
    return isinstance(figure, str) and figure.lower().startswith(TEXT)


def is_letters(figure: Any) -> bool:
    """Whether this names a word with a piece for each letter, as letters:EMMA does."""
    return isinstance(figure, str) and figure.lower().startswith(LETTERS)


def is_lettering(figure: Any) -> bool:
    """Whether this names either kind of figure that is set in a font."""
    return is_text(figure) or is_letters(figure)


def _angle(value: Any) -> float:
    text = str(value).lower().replace("\N{MINUS SIGN}", "-").replace(",", ".")
    number = re.fullmatch(r"\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:e-\d+)?)\s*(?:deg|\N{DEGREE SIGN})?\s*", text)
    if not number or abs(float(number[1])) > 720:
        raise ValueError(f"{value!r} is not an angle: use -360 to 360 degrees")
    return float(number[1]) + 0.0


def _figure(value: Any) -> Any:
    """Checked now, but kept as it was given, which is how it is saved."""
    value = name_or_object(value)
    Placed.of(value)
    return value


def _inscription(value: Any) -> Any:
    Inscription.of(value)
    return value


def _whimsy_count(value: Any) -> int:
    if (word := str(value).strip().lower()) in THEME_NAMES:
        raise ValueError(f"give a number, and the theme by itself: --whimsies 8 --theme {word}")
    return whole(0, MOST_FIGURES)(value)


@dataclass(frozen=True)
class ShapeOptions(LetteringOptions):
    # fmt: off
    outline: Any = option(None, name_or_object, "NAME|FILE", "shapes",
        "The puzzle's own shape: circle, ellipse, heart, hexagon, a whimsy's name, text:A, an SVG or PNG silhouette, or picture for the picture's opaque part.")
    model: Any = option(None, name_or_object, "FILE", "shapes",
        "Cut an STL, 3MF, OBJ or GLB model from above, with its footprint as the outline.")
    whimsy: tuple[Any, ...] = option((), _figure, "NAME|FILE", "shapes",
        "A piece in the shape of something: cat, ship, text:Anna, letters:EMMA or a file. Add @X,Y[,SIZE[,ANGLE[,PIECES]]] to place and divide it. Repeatable.")
    whimsies: int = option(0, _whimsy_count, "N", "shapes",
        "This many built-in whimsies, chosen by the seed and spread over the board.")
    theme: str | None = option(None, choice(*THEME_NAMES), "|".join(THEME_NAMES), "shapes",
        "Choose the --whimsies from one theme.")
    void: tuple[Any, ...] = option((), _figure, "NAME|FILE", "shapes",
        "An empty space in the shape of something, named and placed like a whimsy. Repeatable.")
    whimsy_size: float | None = option(None, length(1, 10_000), "MM", "shapes",
        "The longer side of each whimsy and void that has no size of its own (default about two pieces).")
    inscribe: tuple[Any, ...] = option((), _inscription, "TEXT@X,Y[,SIZE]", "shapes",
        "Engrave words, centered on X,Y, with capitals SIZE mm tall; \\n starts a new line. With no place, they go on the largest piece. Repeatable.")
    engrave_names: bool = option(False, switch, "", "shapes",
        "Engrave each region's name on its piece, where --cut is a map.")
    # fmt: on

    @property
    def figures(self) -> list[tuple[str, Placed]]:
        """Each whimsy and then each void that is named, with the name of its option."""
        return [(name, Placed.of(value)) for name in ("whimsy", "void") for value in getattr(self, name)]

    @property
    def lettering(self) -> Lettering:
        """How words are set. A map's names need a plain face, and other words on it match them."""
        face = self.face or ("serif" if self.engrave_names else None)
        return Lettering(self.font, face, self.strokes, self.letter_holes == "scored")

    @property
    def scores_words(self) -> bool:
        """Whether an inscription, or the holes of a name's letters, must be scored."""
        has_names = any(is_lettering(Placed.of(value).figure) for value in self.whimsy)
        return bool(self.inscribe or self.engrave_names) or (self.letter_holes == "scored" and has_names)

    @property
    def has_words(self) -> bool:
        """Whether anything is set in a font."""
        figures = (self.outline, *(placed.figure for _, placed in self.figures))
        return bool(self.inscribe or self.engrave_names) or any(map(is_lettering, figures))
