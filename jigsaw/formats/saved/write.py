"""Write a saved puzzle, and keep the one that it replaces."""

import base64
import io
import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

from jigsaw.design import Design
from jigsaw.design.picture import format_of
from jigsaw.formats.companions import earlier_json
from jigsaw.formats.job import Job, Writer
from jigsaw.formats.saved import FORMAT, VERSION
from jigsaw.formats.saved.values import WITH_ARTWORK, Encoder, chains_of, recorded, rows
from jigsaw.options import Output, Recipe, specs
from jigsaw.puzzle import OUTSIDE, ROLES, VOID, Puzzle
from jigsaw.verify.classify import KINDS, classify, patterns

SIDES = {"outside": OUTSIDE, "void": VOID}

_BYTES_A_PIECE = 750


def prepare(job: Job, target: Path) -> Writer:
    return partial(_write, job, target, job.files.file(target, _BYTES_A_PIECE * job.piece_count))


def _write(job: Job, target: Path, file: BinaryIO, puzzle: Puzzle) -> None:
    _keep_previous(job, target, _dump(job.design, puzzle, file))


def saved_bytes(design: Design, puzzle: Puzzle) -> bytes:
    _dump(design, puzzle, file := io.BytesIO())
    return file.getvalue()


def _dump(design: Design, puzzle: Puzzle, file: BinaryIO) -> dict[str, Any]:
    """Write the saved puzzle, and return its cuts and its picture as they were written."""
    picture, cuts = None, _cuts(puzzle)
    if design.picture:
        data = design.picture.stored
        picture = {"type": f"image/{format_of(data)}", "base64": base64.b64encode(data).decode()}
    dump = json.JSONEncoder(separators=(",", ":")).encode
    file.write(("{\n" + "".join(f'"{key}":{dump(value)},\n' for key, value in _head(design, puzzle).items())).encode())
    for key, listed in (("pieces", _pieces(puzzle)), ("nodes", puzzle.nodes.tolist()), ("cuts", cuts)):
        file.write((f'"{key}":[\n' + ",\n".join(map(dump, listed)) + "\n],\n").encode())
    file.write(f'"picture":{dump(picture)}\n}}\n'.encode())
    return {"cuts": cuts, "picture": picture}


def _keep_previous(job: Job, target: Path, new: dict[str, Any]) -> None:
    """Copy the saved puzzle at `target` to a file beside it, if what is `new` differs from it."""
    previous = earlier_json(target)
    if previous.get("format") == FORMAT and any(previous.get(key) != value for key, value in new.items()):
        backup = target.with_name(f"{target.name}.bak")
        job.files.companion(backup, is_ours=earlier_json(backup).get("format") == FORMAT).write(target.read_bytes())
        job.files.written.remove(backup)
        job.note(f"{target.name!r} held another puzzle, which is kept as {backup.name!r}.")


def recorded_options(design: Design) -> dict[str, Any]:
    """Return every option that the design remembers, as plain JSON. Artwork goes by its name."""
    options = {name: recorded(getattr(design.recipe, name)) for name in specs(Recipe)}
    options["cut"] = options["cut"] if isinstance(options["cut"], str) else "regions"
    remembered = [name for name, spec in specs(Output).items() if not (spec.takes_path or name == "jobs")]
    return options | {name: recorded(getattr(design.output, name)) for name in remembered}


def _head(design: Design, puzzle: Puzzle) -> dict[str, Any]:
    """Return the keys that come before the pieces."""
    rules, encoded = design.rules, Encoder()
    lines = {piece: chains_of(curves) for piece, curves in puzzle.figure_lines.items()}
    figures = [
        place.to_dict() | {"artwork": encoded(place.artwork), "lines": [lines.get(each, []) for each in place.pieces]}
        for place in puzzle.figures
    ]
    return {
        "format": FORMAT,
        "version": VERSION,
        "options": recorded_options(design) | {"preset": design.presets, "force": design.is_forced},
        "proven": {
            "min_wall_mm": rules.min_wall,
            "kerf_mm": rules.kerf,
            "fit_tolerance_mm": rules.fit_tolerance,
            "locks_at_gap_mm": rules.gap,
        },
        "size_mm": puzzle.size,
        "grid": puzzle.grid and dict(zip(("columns", "rows"), puzzle.grid, strict=True)),
        "figures": figures,
        "inscriptions": [words.to_dict() | {"strokes": chains_of(words.strokes)} for words in puzzle.inscriptions],
        "design": {
            "options": {name: encoded(getattr(design.recipe, name)) for name in WITH_ARTWORK},
            "cell_mm": design.cell,
            "for_screens": rules.is_for_screens,
            "former_grid": puzzle.former_grid,
            "regions": encoded(puzzle.regions),
            "picture_file_bytes": design.picture and design.picture.file_size,
            "lost": design.lost,
        },
        "artwork": encoded.artwork,
    }


def _cuts(puzzle: Puzzle) -> list[dict[str, Any]]:
    names = {number: name for name, number in SIDES.items()}
    columns = puzzle.ends.tolist(), puzzle.sides.tolist(), puzzle.edge_style.tolist(), chains_of(puzzle.curves)
    return [
        {
            "ends": ends,
            "sides": [names.get(side, side) for side in sides],
            "style": puzzle.styles[style],
            "curve": curve,
        }
        for ends, sides, style, curve in zip(*columns, strict=True)
    ]


def _pieces(puzzle: Puzzle) -> Iterator[dict[str, Any]]:
    spelled, pattern = patterns(puzzle)
    kinds, neighbors = classify(puzzle), rows(*puzzle.neighbors())
    rings = rows(rows(puzzle.darts, puzzle.ring_offsets), puzzle.piece_offsets)
    for place, (number, name) in enumerate(zip(puzzle.piece_id.tolist(), puzzle.names(), strict=True)):
        piece = {
            "id": number,
            "name": name,
            "cell": puzzle.cell_of(number),
            "kind": KINDS[kinds[place]],
            "pattern": spelled[pattern[place]],
            "role": ROLES[puzzle.role[place]],
            "neighbors": neighbors[place],
            "rings": rings[place],
        }
        if number in puzzle.labels:
            piece["label"] = puzzle.labels[number]
        if number in puzzle.engraving:
            piece["engraving"] = chains_of(puzzle.engraving[number])
        yield piece
