"""From a saved puzzle of format 1 to one of format 2.

Format 1 kept the curves, and of the request only names and numbers. What it did not keep is taken from the curves
where they show it: the outline, whimsies, inscriptions and the user's own connector. The rest is listed as lost.
"""

import base64
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from jigsaw.cut.joints.connector import Connector
from jigsaw.cut.joints.styles import STYLES
from jigsaw.cut.sizes import tab_unit
from jigsaw.errors import JigsawError
from jigsaw.formats.saved.values import WITH_ARTWORK, Encoder, chains_of, curves_of, names_a_file
from jigsaw.geometry.curves import Curves
from jigsaw.options import PRESETS, Recipe, specs
from jigsaw.options.shapes import Inscription, Placed
from jigsaw.puzzle import OUTSIDE, WHIMSY, FigurePlace, Puzzle

_KIDS = {"style": ["chunky"], "corner_radius": PRESETS["kids"]["corner_radius"]}
"""Format 1 did not name its presets, but only the one for children set both of these."""

_LETTER_WIDTH, _ROW_HEIGHT = 0.8, 1.7  # in heights of a capital, roughly


def from_version_1(document: dict[str, Any], puzzle: Puzzle) -> dict[str, Any]:
    """Return the document as format 2 has it. `puzzle` holds its cuts and pieces."""
    options = {name: value for name, value in document["options"].items() if _is_valid(name, value)}
    options["kerf"] = options.get("kerf") or None  # 0 was the default, and stood for none given
    if options.get("inscribe"):
        options |= {"face": "round", "strokes": "outline"}  # the only lettering that it had
    if isinstance(options.get("colors"), int) and document.get("picture"):
        options["colors"] = _filaments(document["picture"]["base64"], options["colors"])
    strokes = {piece["id"]: piece["engraving"] for piece in document["pieces"] if piece.get("engraving")}
    figures = _figures(document, puzzle)
    inscriptions, lines = _inscriptions(list(map(Inscription.of, options.get("inscribe", ()))), strokes, puzzle)
    shown = replace(puzzle, figures=figures, figure_lines={piece: curves_of(own) for piece, own in lines.items()})
    values, lost = _without_files(options, shown)
    encoded = Encoder()
    return document | {
        "options": options
        | {"preset": ["kids"] if _KIDS.items() <= options.items() else [], "force": bool(options.get("force"))},
        "figures": [
            place.to_dict() | {"artwork": place.artwork, "lines": [lines.get(each, []) for each in place.pieces]}
            for place in figures
        ],
        "inscriptions": inscriptions,
        "design": {
            "options": {name: encoded(value) for name, value in values.items()},
            "cell_mm": tab_unit(puzzle),
            "for_screens": False,
            "former_grid": None,
            "regions": [],
            "picture_file_bytes": None,
            "lost": lost,
        },
        "artwork": encoded.artwork,
    }


def _is_valid(name: str, value: Any) -> bool:
    """Options for the cut were only a record, so one that cannot be read is left out, and refuses nothing."""
    try:
        return name not in specs(Recipe) or bool(Recipe(**{name: value}))
    except JigsawError:
        return False


def _figures(document: dict[str, Any], puzzle: Puzzle) -> tuple[FigurePlace, ...]:
    """As listed. A whimsy that the file does not list is measured, as if it stood upright."""
    figures = []
    for each in document.get("figures", ()):
        name, place = str(each["name"]), (float(each[key]) for key in ("x", "y", "size", "angle"))
        pieces, artwork = (
            () if each["piece"] is None else (each["piece"],),
            None if names_a_file("whimsy", name) else name,
        )
        figures.append(FigurePlace(name, pieces, *place, artwork=artwork))  # type: ignore[misc, arg-type]
    whimsies = puzzle.piece_id[puzzle.role == WHIMSY].tolist()
    figures = [figure for figure in figures if figure.piece is None or figure.piece in whimsies]
    for piece in sorted(set(whimsies) - {figure.piece for figure in figures}):
        (low,), (high,) = puzzle.select(np.flatnonzero(puzzle.piece_id == piece)).flatten().bounds()
        x, y, size = np.round([*(low + high) / 2, (high - low).max()], 1).tolist()
        figures.append(FigurePlace(puzzle.labels.get(piece, "shape"), (piece,), x, y, size, 0.0))
    # Letters that were set in a user's font can only be traced.
    is_own_font = document["options"].get("font")
    return tuple(replace(each, artwork=None) if is_own_font and ":" in each.name else each for each in figures)


def _inscriptions(
    asked: list[Inscription], strokes: dict[int, Any], puzzle: Puzzle
) -> tuple[list[dict[str, Any]], dict[Any, Any]]:
    """Return the entries of "inscriptions", and the chains of each whimsy that are its own lines.

    Format 1 kept only each piece's strokes, so a stroke goes to the inscription whose words would lie nearest.
    """
    whimsies = set(puzzle.piece_id[puzzle.role == WHIMSY].tolist())
    if not asked:
        return [], {piece: chains for piece, chains in strokes.items() if piece in whimsies}
    import shapely

    from jigsaw.cut.inscribe import usual_place

    pieces = puzzle.flatten().to_shapely()
    boxes = [_rough_box(words, *usual_place(pieces, words)) for words in asked]
    covered = set(puzzle.piece_id[shapely.intersects(shapely.union_all(boxes), pieces)].tolist())
    lines = {piece: chains for piece, chains in strokes.items() if piece in whimsies - covered}
    loose = curves_of([chain for piece, chains in strokes.items() if piece not in lines for chain in chains])
    owner = shapely.distance(np.array(boxes)[:, None], shapely.points(loose.starts)).argmin(axis=0)
    return [
        _measured(words, loose.take(np.flatnonzero(owner == number)))
        for number, words in enumerate(asked)
        if number in owner
    ], lines


def _rough_box(words: Inscription, x: float, y: float, height: float) -> Any:
    import shapely

    rows = words.text.replace("\\n", "\n").splitlines()
    width, depth = _LETTER_WIDTH * height * max(map(len, rows)), height * (1 + _ROW_HEIGHT * (len(rows) - 1))
    return shapely.box(x - width / 2, y - depth / 2, x + width / 2, y + depth / 2)


def _measured(words: Inscription, strokes: Curves) -> dict[str, Any]:
    """Return an entry of "inscriptions". What was not asked for is measured on its strokes."""
    low, high = strokes.cubics[:, ::3].min(axis=(0, 1)), strokes.cubics[:, ::3].max(axis=(0, 1))
    x, y = ((low + high) / 2).round(1).tolist() if words.x is None else (words.x, words.y)
    rows = len(words.text.replace("\\n", "\n").splitlines())
    size = words.size or max(round(float(high[1] - low[1]) / (1 + _ROW_HEIGHT * (rows - 1)), 1), 1.0)
    return {"text": words.text, "x": x, "y": y, "size": size, "angle": 0.0, "strokes": chains_of(strokes)}


def _without_files(options: dict[str, Any], puzzle: Puzzle) -> tuple[dict[str, Any], list[str]]:
    """Return the options that can hold artwork, with none that names a file, and the names of those that are lost."""
    recipe = Recipe(**{name: options[name] for name in WITH_ARTWORK if name in options})
    values = {name: getattr(recipe, name) for name in WITH_ARTWORK}
    lost = []
    for name in WITH_ARTWORK:
        if not names_a_file(name, values[name]):
            continue
        recovered = _RECOVERIES[name](values[name], puzzle) if name in _RECOVERIES else None
        if recovered is None:
            lost.append(name)
            kept = (
                [each for each in values[name] if not names_a_file(name, each)]
                if specs(Recipe)[name].repeatable
                else None
            )
            recovered = getattr(Recipe(**{name: kept}), name)  # type: ignore[arg-type]
        values[name] = recovered
    return values, lost


def _filaments(picture: str, count: int) -> str | int:
    """Return the colors that were chosen when format 1 was written, so that a lost piece matches the others."""
    from jigsaw.inputs.picture import load_picture
    from jigsaw.solid.palette import closest_colors

    colors = closest_colors(load_picture(base64.b64decode(picture, validate=True)), count).astype(np.uint8)
    names = dict.fromkeys(f"#{color.tobytes().hex()}" for color in colors)
    return ",".join(names) if len(names) > 1 else count


def _outline(name: str, puzzle: Puzzle) -> Any:
    import shapely

    from jigsaw.figures.figure import Figure
    from jigsaw.geometry.polylines import as_linestrings

    rim = puzzle.curves.take(np.flatnonzero((puzzle.sides == OUTSIDE).any(axis=1))).flatten_within(0.005)
    shape = shapely.build_area(shapely.MultiLineString(list(as_linestrings(rim.points, rim.offsets))))
    return Figure(name, shape, file=name) if shape.area else None


def _whimsies(named: tuple[Any, ...], puzzle: Puzzle) -> tuple[Any, ...]:
    from jigsaw.design.artwork import with_figures_of

    files = {Placed.of(each).title for each in named if names_a_file("whimsy", each)}
    traced = with_figures_of(Recipe(), replace(puzzle, figures=tuple(f for f in puzzle.figures if f.artwork is None)))
    return (*(each for each in named if Placed.of(each).title not in files), *traced.whimsy)


def _connectors(_: tuple[Any, ...], puzzle: Puzzle) -> tuple[Any, ...] | None:
    """A user's own connector is taken from the first joint that has it."""
    found: list[Any] = []
    for number, name in enumerate(puzzle.styles):
        if name in STYLES:
            found.append(name)
        elif name not in ("plain", "open", "grown"):
            with suppress(JigsawError):
                found.append(Connector.from_path(name, puzzle.curves[int((puzzle.edge_style == number).argmax())]))
    return tuple(found) or None


_RECOVERIES: dict[str, Any] = {"outline": _outline, "whimsy": _whimsies, "style": _connectors}
