"""Recognize a header row, and find which column holds what."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from edgecheck.words import printable, quoted


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_FILLER = _words("of the my in number num no nr n pieces piece pcs puzzle jigsaw teile piezas de anzahl")
_BORDER = _words("border borders edge edges frame perimeter rim flat rand randteile bord bords bordure borde")
_COUNTED = _words("counted observed sorted found pile actual have got gezahlt")
_COUNT = _words("count counts tally qty quantity")

# For each role: sets of words, from the surest to the least sure, and words that may stand beside them.
# Every word of a name must be known, so "Expected border", "Date counted" and "Width (cm)" match nothing.
_VOCABULARY = {
    "columns": (
        _words("columns cols across wide spalten colonnes columnas kolommen"),
        _words("column col horizontal horizontally"),
        _words("width w c x breite largeur ancho"),
        _words("grid count"),
    ),
    "rows": (
        _words("rows down high tall zeilen reihen lignes filas rijen"),
        _words("row vertical vertically"),
        _words("height h r y hohe hauteur alto"),
        _words("grid count"),
    ),
    "grid": (
        _words("grid layout cxr raster grille"),
        _words("size dimensions dims wxh"),
        _words("columns cols rows x by c r w h"),
    ),
    "observed": (_BORDER | _COUNTED, _COUNT, _words("size total and with incl including corners so far")),
    "label": (
        _words("label name title nom nombre titel naam"),
        _words("code"),
        _words("id item"),
        _words(""),
    ),
    "box": (_words("box advertised"), _words("total"), _words("count size on says printed")),
    "cut": (_words("cut shape"), _words("type style"), _words("")),
}
_WHOLE_NAMES = {
    "puzzle": ("label", 0),
    "puzzles": ("label", 0),
    "jigsaw": ("label", 0),
    "observed": ("observed", -1),
    "pieces": ("box", 1),
    "pcs": ("box", 1),
    "piece count": ("box", 1),
    "pieces count": ("box", 1),
    "number of pieces": ("box", 1),
    "pieces per row": ("columns", 0),
    "pieces per column": ("rows", 0),
    "pieces in row": ("columns", 0),
    "pieces in column": ("rows", 0),
    "columns x rows": ("grid", 0),
    "cols x rows": ("grid", 0),
}
_NEEDED = {
    "columns": 'the pieces across; name it "columns", or give one "grid" column such as 30x20',
    "rows": 'the pieces down; name it "rows", or give one "grid" column such as 30x20',
    "observed": 'the sorted border count; name it "counted"',
}


@dataclass(frozen=True)
class Header:
    """`places` maps each role that was found to its column's index."""

    names: tuple[str, ...]
    places: dict[str, int]
    faults: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    is_ours: bool = False  # written by edgecheck, so its labels are guarded and it has the mark

    def name(self, role: str) -> str:
        return printable(self.names[self.places[role]][:40]) or role


def _plain_words(name: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])", " ", name[:200]).replace("\u00d7", " x ")
    letters = "".join(c for c in unicodedata.normalize("NFKD", spaced) if not unicodedata.combining(c))
    return re.findall(r"[^\W_]+", letters.casefold())


@lru_cache(maxsize=1024)
def _role(name: str) -> tuple[str, int] | None:
    """A column's role, and a rank that is lowest for the surest names."""
    ordered = _plain_words(name)
    if whole := _WHOLE_NAMES.get(" ".join(ordered)):
        return whole
    if ordered[-1:] == ["in"]:  # inches
        return None
    words = set(ordered) - _FILLER
    for role, (*ranks, beside) in _VOCABULARY.items():
        if words <= beside.union(*ranks):
            for rank, keywords in enumerate(ranks):
                if words & keywords:
                    is_explicit = role == "observed" and words & _BORDER and words & (_COUNTED | _COUNT)
                    return role, -1 if is_explicit else rank
    return None


def is_header(cells: Sequence[str]) -> bool:
    if any(cell.isdecimal() for cell in cells):
        return False
    return len({found[0] for cell in cells if (found := _role(cell))}) >= 2


@lru_cache(maxsize=64)
def read_header(names: tuple[str, ...]) -> Header:
    candidates: dict[str, list[tuple[int, int]]] = {}
    for index, name in enumerate(names):
        if found := _role(name):
            candidates.setdefault(found[0], []).append((found[1], index))
    ranks = {role: min(found)[0] for role, found in candidates.items()}
    # "Size", "Width" and "Height" are the finished picture's wherever a surer column gives the grid.
    if ranks.get("grid") == 1 and {"columns", "rows"} <= ranks.keys():
        del ranks["grid"]
    elif ranks.get("grid") == 0:
        ranks = {role: rank for role, rank in ranks.items() if role not in ("columns", "rows") or rank == 0}
    if "grid" in ranks and not {"columns", "rows"} <= ranks.keys():
        ranks = {role: rank for role, rank in ranks.items() if role not in ("columns", "rows")}

    places = {role: min(candidates[role])[1] for role in ranks}
    faults = [
        f"the header has no column for {need}"
        for role, need in _NEEDED.items()
        if role not in places and (role == "observed" or "grid" not in places)
    ]
    if "box" in places and not {"grid", "columns", "rows"} & places.keys():
        lacks, add = "no grid", '"columns" and "rows"'
        if "observed" not in places:
            lacks, add = "no grid and no border count", '"columns", "rows" and "counted"'
        faults = [
            f"the header has a box total but {lacks}, and a total does not tell the grid; add {add} "
            "(`edgecheck box 1000` lists the grids that a box of 1000 may hold)"
        ]
    for role in ("columns", "rows", "grid", "observed"):
        rivals = [quoted(names[index]) for rank, index in candidates.get(role, []) if rank == ranks.get(role)]
        if len(rivals) > 1:
            faults.append(f"{' and '.join(rivals[:3])} could each be the {role} column; rename all but one")
    unknown = [index for index, name in enumerate(names) if not _role(name)]
    if "label" not in places and unknown:
        places["label"] = next((index for index in unknown if _plain_words(names[index])), unknown[0])
    is_ours = {"expected", "observed", "gap", "review", "mark"} <= set(names)
    if is_ours:
        places["mark"] = names.index("mark")
    return Header(names, places, faults, _notes(names, places), is_ours)


def _notes(names: tuple[str, ...], places: dict[str, int]) -> list[str]:
    notes = [
        f"The column {quoted(names[places[role]])} was read as pieces, not as a length."
        for role in ("columns", "rows", "grid")
        if role in places and _plain_words(names[places[role]]) in (["width"], ["height"], ["size"], ["dimensions"])
    ]
    return notes + [
        f"The column {quoted(name)} was not added: the border count should include the corners."
        for name in names
        if set(_plain_words(name)) - _FILLER - _COUNT - _COUNTED in ({"corner"}, {"corners"})
    ]
