"""Open a saved puzzle of any version."""

import base64
import json
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from jigsaw.design import Design
from jigsaw.design.picture import Picture
from jigsaw.errors import JigsawError
from jigsaw.formats.saved import FORMAT, VERSION
from jigsaw.formats.saved.values import WITH_ARTWORK, Decoder, curves_of, names_a_file
from jigsaw.formats.saved.write import SIDES
from jigsaw.geometry import ragged
from jigsaw.geometry.curves import Curves
from jigsaw.options import PRESETS, Output, Recipe, specs
from jigsaw.options.recipe import LARGEST_MM
from jigsaw.puzzle import ROLES, WHIMSY, FigurePlace, Inscribed, Puzzle
from jigsaw.verify.invariants import validate
from jigsaw.verify.rules import Rules

_PLACE = ("x", "y", "size", "angle")


@dataclass(frozen=True, eq=False)
class Saved:
    puzzle: Puzzle
    design: Design


def read_saved(data: bytes, name: str) -> Saved:
    try:
        document = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise JigsawError(f"{name!r} is not valid JSON: {error}") from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise JigsawError(f"{name!r} is not a saved puzzle: make one with jigsaw make -o puzzle.json")
    version = document.get("version")
    if not isinstance(version, int | float):
        raise JigsawError(f"{name!r} is damaged: its format version is not a number")
    if version not in range(1, VERSION + 1):
        raise JigsawError(
            f"{name!r} has format version {version!r} and this jigsawkit reads up to {VERSION}: upgrade it"
        )
    try:
        puzzle = _puzzle(document)
        validate(puzzle)
        if version == 1:
            from jigsaw.formats.saved.migrate import from_version_1

            document = from_version_1(document, puzzle)
        return _whole(document, puzzle)
    except KeyError as error:
        raise JigsawError(f"{name!r} is damaged: it lacks {error}") from None
    except (ValueError, TypeError, IndexError, AttributeError, OverflowError) as error:
        raise JigsawError(f"{name!r} is damaged: {error}") from None


def _whole(document: dict[str, Any], puzzle: Puzzle) -> Saved:
    """Return the design, and the puzzle with all that lies on it."""
    decoded, more, options = Decoder(document["artwork"]), document["design"], document["options"]
    whimsies = puzzle.piece_id[puzzle.role == WHIMSY].tolist()
    figures, lines = _figures(document["figures"], set(whimsies), decoded)
    puzzle = replace(
        puzzle,
        figures=figures,
        figure_lines=lines,
        inscriptions=tuple(
            Inscribed(str(each["text"]), *_numbers(each), strokes=curves_of(each["strokes"]))
            for each in document["inscriptions"]
            if each["strokes"]
        ),
        regions=decoded(more["regions"]),
        former_grid=Recipe(grid=more["former_grid"]).grid,
    )
    values = {name: decoded(more["options"].get(name)) for name in WITH_ARTWORK}
    for name, value in (*values.items(), *(("whimsy", place.artwork) for place in puzzle.figures)):
        if names_a_file(name, value):
            raise ValueError(f"its {name} names a file")
    recipe = Recipe(**{name: options.get(name) for name in specs(Recipe)} | values)
    output = Output(**{name: options.get(name) for name, spec in specs(Output).items() if not spec.takes_path})
    if not 0 < (cell := float(more["cell_mm"])) <= LARGEST_MM:
        raise ValueError(f"its pieces are {cell:g} mm across")
    design = Design(
        recipe,
        output.remembered(),
        _rules(document["proven"], bool(more["for_screens"])),
        puzzle.size,
        cell,
        _picture(document["picture"], more["picture_file_bytes"]) if document.get("picture") else None,
        tuple(name for name in options["preset"] if name in PRESETS),
        bool(options["force"]),
        tuple(name for name in more["lost"] if name in specs(Recipe)),
    )
    return Saved(puzzle, design)


def _figures(
    entries: list[dict[str, Any]], whimsies: set[int], decoded: Decoder
) -> tuple[tuple[FigurePlace, ...], dict[int, Curves]]:
    """Return the voids and the figures that have any of these pieces, and the lines on each piece."""
    figures, lines = [], dict[int, Curves]()
    for each in entries:
        on_pieces = dict(zip(each["pieces"], each["lines"], strict=True))
        if (here := tuple(sorted(whimsies & on_pieces.keys()))) or not on_pieces:
            place = *_numbers(each), bool(each["mirrored"])
            figures.append(FigurePlace(str(each["name"]), here, *place, decoded(each["artwork"])))
            lines |= {piece: curves_of(on_pieces[piece]) for piece in here if on_pieces[piece]}
    if sorted(piece for figure in figures for piece in figure.pieces) != sorted(whimsies):
        raise ValueError("a whimsy is not among its figures, or is among several")
    return tuple(figures), lines


def _numbers(entry: dict[str, Any]) -> tuple[float, float, float, float]:
    x, y, size, angle = (float(entry[key]) for key in _PLACE)
    if not np.isfinite([x, y, size, angle]).all():
        raise ValueError("a figure or an inscription has no place")
    return x, y, size, angle


def _rules(proven: dict[str, Any], is_for_screens: bool) -> Rules:
    checked = Recipe(min_wall=proven["min_wall_mm"], kerf=proven["kerf_mm"], fit_tolerance=proven["fit_tolerance_mm"])
    if not 0 <= (gap := float(proven["locks_at_gap_mm"])) <= LARGEST_MM:
        raise ValueError(f"the gap at which it locks is {gap:g} mm")
    return Rules(checked.min_wall or 0.0, checked.kerf or 0.0, checked.fit_tolerance, gap, is_for_screens)


def _picture(entry: dict[str, Any], file_size: int | None) -> Picture:
    from jigsaw.inputs.picture import load_picture

    data = base64.b64decode(entry["base64"], validate=True)
    is_usual = data.startswith((b"\x89PNG", b"\xff\xd8"))
    return Picture(load_picture(data), data if is_usual else None, file_size and int(file_size))


def _integers(values: list[Any]) -> ragged.Ints:
    array = np.array(values)
    if array.dtype.kind != "i" or np.abs(array).max() >= 2**31:
        raise ValueError("an index is not a whole number in range")
    return array


def _puzzle(document: dict[str, Any]) -> Puzzle:
    pieces, cuts, grid = document["pieces"], document["cuts"], document["grid"]
    if not pieces or not cuts:
        raise ValueError("it has no pieces")
    rings = [ring for piece in pieces for ring in piece["rings"]]
    styles = {name: n for n, name in enumerate(dict.fromkeys(["plain", "open", *(str(c["style"]) for c in cuts)]))}
    frame = Recipe(size=document["size_mm"], grid=grid and (grid["columns"], grid["rows"]))
    if frame.size is None:
        raise KeyError("size_mm")
    return Puzzle(
        ends=_integers([cut["ends"] for cut in cuts]).reshape(len(cuts), 2),
        darts=_integers([dart for ring in rings for dart in ring]),
        ring_offsets=ragged.offsets_of([len(ring) for ring in rings]),
        piece_offsets=ragged.offsets_of([len(piece["rings"]) for piece in pieces]),
        piece_id=_integers([piece["id"] for piece in pieces]),
        sides=_integers([[SIDES.get(side, side) for side in cut["sides"]] for cut in cuts]).reshape(len(cuts), 2),
        size=frame.size,
        nodes=np.array(document["nodes"], dtype=float).reshape(len(document["nodes"]), 2),
        curves=curves_of([cut["curve"] for cut in cuts]),
        edge_key=np.arange(len(cuts)),
        edge_style=np.array([styles[str(cut["style"])] for cut in cuts]),
        role=np.array([ROLES.index(piece["role"]) for piece in pieces]),
        styles=tuple(styles),
        grid=frame.grid,
        labels={piece["id"]: str(piece["label"]) for piece in pieces if "label" in piece},
    )
