"""The saved puzzle: options, curves, pieces and picture, as JSON. docs/saved-puzzle.md defines it."""

import base64
import json
from dataclasses import asdict, dataclass, replace
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from jigsaw.errors import JigsawError
from jigsaw.formats.job import Job, Writer
from jigsaw.formats.texture import Picture, format_of
from jigsaw.geometry import ragged
from jigsaw.geometry.curves import Curves
from jigsaw.options import Recipe
from jigsaw.options.recipe import LARGEST_MM
from jigsaw.puzzle import OUTSIDE, ROLES, VOID, WHIMSY, FigurePlace, Puzzle, validate
from jigsaw.verify.classify import KINDS, classify, patterns
from jigsaw.verify.report import Limits

FORMAT, VERSION = "jigsawkit-puzzle", 1
_BYTES_A_PIECE = 750
_SIDES = {"outside": OUTSIDE, "void": VOID}


@dataclass(frozen=True, eq=False)
class Saved:
    puzzle: Puzzle
    limits: Limits
    grip: float
    options: dict[str, Any]
    picture: Picture | None


def prepare(job: Job, target: Path) -> Writer:
    return partial(_write, job, job.files.file(target, _BYTES_A_PIECE * job.info.piece_count))


def _write(job: Job, file: BinaryIO, puzzle: Puzzle) -> None:
    info, limits = job.info, job.info.limits
    head = {
        "format": FORMAT,
        "version": VERSION,
        "options": info.options,
        "proven": {
            "min_wall_mm": limits.min_wall,
            "kerf_mm": limits.kerf,
            "fit_tolerance_mm": limits.fit_tolerance,
            "locks_at_gap_mm": info.grip,
        },
        "size_mm": puzzle.size,
        "grid": puzzle.grid and dict(zip(("columns", "rows"), puzzle.grid, strict=True)),
        "figures": [asdict(figure) for figure in puzzle.figures],
    }
    picture = None
    if info.picture:
        data = info.picture.encoded()
        picture = {"type": f"image/{format_of(data)}", "base64": base64.b64encode(data).decode()}
    dump = json.JSONEncoder(separators=(",", ":")).encode
    file.write(("{\n" + "".join(f'"{key}":{dump(value)},\n' for key, value in head.items())).encode())
    for key, rows in (("pieces", _pieces(puzzle)), ("nodes", puzzle.nodes.tolist()), ("cuts", _cuts(puzzle))):
        file.write((f'"{key}":[\n' + ",\n".join(map(dump, rows)) + "\n],\n").encode())
    file.write(f'"picture":{dump(picture)}\n}}\n'.encode())


def _rows(flat: Any, offsets: Any) -> list[Any]:
    flat, offsets = flat if isinstance(flat, list) else flat.tolist(), offsets.tolist()
    return [flat[start:stop] for start, stop in pairwise(offsets)]


def _chains(curves: Curves) -> list[list[float]]:
    """Each chain as x, y of its first point, then three more points for each cubic."""
    rest = (curves.cubics[:, 1:].reshape(-1, 2), 3 * curves.offsets)
    points, offsets = ragged.interleave([(curves.starts, np.arange(len(curves) + 1)), rest])
    return _rows(points.ravel(), 2 * offsets)


def _cuts(puzzle: Puzzle) -> Any:
    names = {number: name for name, number in _SIDES.items()}
    columns = puzzle.ends.tolist(), puzzle.sides.tolist(), puzzle.edge_style.tolist(), _chains(puzzle.curves)
    for ends, sides, style, curve in zip(*columns, strict=True):
        sides = [names.get(side, side) for side in sides]
        yield {"ends": ends, "sides": sides, "style": puzzle.styles[style], "curve": curve}


def _pieces(puzzle: Puzzle) -> Any:
    spelled, pattern = patterns(puzzle)
    kinds, neighbors = classify(puzzle), _rows(*puzzle.neighbors())
    rings = _rows(_rows(puzzle.darts, puzzle.ring_offsets), puzzle.piece_offsets)
    for place, (number, name) in enumerate(zip(puzzle.piece_id.tolist(), puzzle.names(), strict=True)):
        piece = {
            "id": number,
            "name": name,
            "cell": puzzle.grid and divmod(number, puzzle.grid[0])[::-1],
            "kind": KINDS[kinds[place]],
            "pattern": spelled[pattern[place]],
            "role": ROLES[puzzle.role[place]],
            "neighbors": neighbors[place],
            "rings": rings[place],
        }
        if number in puzzle.labels:
            piece["label"] = puzzle.labels[number]
        if number in puzzle.engraving:
            piece["engraving"] = _chains(puzzle.engraving[number])
        yield piece


def read_saved(data: bytes, name: str) -> Saved:
    try:
        document = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise JigsawError(f"{name!r} is not valid JSON: {error}") from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise JigsawError(f"{name!r} is not a saved puzzle: make one with jigsaw make -o puzzle.json")
    if not isinstance(document.get("version"), int | float):
        raise JigsawError(f"{name!r} is damaged: its format version is not a number")
    if document["version"] != VERSION:
        raise JigsawError(
            f"{name!r} has format version {document.get('version')!r} and this jigsawkit reads {VERSION}: upgrade it"
        )
    try:
        puzzle = _puzzle(document)
        validate(puzzle)
        proven, picture = document["proven"], document.get("picture")
        checked = Recipe(
            min_wall=proven["min_wall_mm"], kerf=proven["kerf_mm"], fit_tolerance=proven["fit_tolerance_mm"]
        )
        limits = Limits(checked.min_wall or 0.0, checked.kerf, checked.fit_tolerance)
        options, grip = dict(document["options"]), float(proven["locks_at_gap_mm"])
        if not 0 <= grip <= LARGEST_MM:
            raise ValueError(f"the gap at which it locks is {grip:g} mm")
        puzzle = replace(puzzle, figures=_figures(document, puzzle))
        return Saved(puzzle, limits, grip, options, picture and _picture(picture))
    except KeyError as error:
        raise JigsawError(f"{name!r} is damaged: it lacks {error}") from None
    except (ValueError, TypeError, IndexError, AttributeError, OverflowError) as error:
        raise JigsawError(f"{name!r} is damaged: {error}") from None


def _figures(document: dict[str, Any], puzzle: Puzzle) -> tuple[FigurePlace, ...]:
    """As listed. A whimsy that the file does not list is measured, as if it stood upright."""
    figures = [
        FigurePlace(str(each["name"]), each["piece"], *(float(each[key]) for key in ("x", "y", "size", "angle")))
        for each in document.get("figures", ())
    ]
    whimsies = puzzle.piece_id[puzzle.role == WHIMSY].tolist()
    figures = [figure for figure in figures if figure.piece is None or figure.piece in whimsies]
    for piece in sorted(set(whimsies) - {figure.piece for figure in figures}):
        (low,), (high,) = puzzle.select(np.flatnonzero(puzzle.piece_id == piece)).flatten().bounds()
        x, y, size = np.round([*(low + high) / 2, (high - low).max()], 1).tolist()
        figures.append(FigurePlace(puzzle.labels.get(piece, "shape"), piece, x, y, size, 0.0))
    return tuple(figures)


def _picture(entry: dict[str, Any]) -> Picture:
    from jigsaw.inputs.picture import load_picture

    data = base64.b64decode(entry["base64"], validate=True)
    return Picture(load_picture(data), data if data.startswith((b"\x89PNG", b"\xff\xd8")) else None)


def _integers(values: list[Any]) -> ragged.Ints:
    array = np.array(values)
    if array.dtype.kind != "i" or np.abs(array).max() >= 2**31:
        raise ValueError("an index is not a whole number in range")
    return array


def _curves(chains: list[list[float]]) -> Curves:
    sizes = np.array([len(chain) for chain in chains], dtype=np.int64)
    if np.any((sizes < 8) | (sizes % 6 != 2)):
        raise ValueError("a curve is not a first point and three more for each cubic")
    points = np.array([value for chain in chains for value in chain], dtype=float).reshape(-1, 2)
    if not np.all(np.abs(points) <= 2 * LARGEST_MM):
        raise ValueError("a coordinate is out of range")
    offsets = ragged.offsets_of(sizes // 6)
    first = 3 * np.arange(offsets[-1]) + ragged.owners(offsets)
    return Curves(points[first[:, None] + np.arange(4)], offsets)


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
        sides=_integers([[_SIDES.get(side, side) for side in cut["sides"]] for cut in cuts]).reshape(len(cuts), 2),
        size=frame.size,
        nodes=np.array(document["nodes"], dtype=float).reshape(len(document["nodes"]), 2),
        curves=_curves([cut["curve"] for cut in cuts]),
        edge_key=np.arange(len(cuts)),
        edge_style=np.array([styles[str(cut["style"])] for cut in cuts]),
        role=np.array([ROLES.index(piece["role"]) for piece in pieces]),
        styles=tuple(styles),
        grid=frame.grid,
        labels={piece["id"]: str(piece["label"]) for piece in pieces if "label" in piece},
        engraving={piece["id"]: _curves(piece["engraving"]) for piece in pieces if piece.get("engraving")},
    )
