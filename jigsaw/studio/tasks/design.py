"""The puzzle that an order means: a quick draft of it, the proven thing, and its files."""

from __future__ import annotations

import zipfile
from collections import OrderedDict
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

import jigsaw
from jigsaw.cut.board import Board
from jigsaw.cut.joints.draw import draw_joints
from jigsaw.cut.layout import TAB
from jigsaw.cut.plan import Plan, plan_for
from jigsaw.errors import JigsawError
from jigsaw.formats.illustration import path_data, piece_data
from jigsaw.inputs.picture import load_picture
from jigsaw.options import read_options
from jigsaw.puzzle import Puzzle
from jigsaw.studio.order import Order, target
from jigsaw.studio.tasks.drawing import board, figures, preview
from jigsaw.studio.uploads import Upload
from jigsaw.verify.classify import KINDS, classify
from jigsaw.verify.report import Report

MOST_PIXELS = 120_000_000

_PREVIEW_SIDE = 2800
_REMEMBERED = 4
_MOST_NOTES = 12


@dataclass(frozen=True)
class Design:
    puzzle: Puzzle
    report: Report


_designs: OrderedDict[object, Design] = OrderedDict()


def take_picture(upload: Upload) -> None:
    """Read an upload as the library will, and leave a preview that notes the true size."""
    pixels = 0
    with suppress(Exception), Image.open(upload.path) as header:  # `load_picture` explains what cannot be read
        pixels = header.width * header.height
    if pixels > MOST_PIXELS:
        raise JigsawError(f"the studio takes up to {MOST_PIXELS // 10**6} megapixels: save a smaller copy")
    image = _picture(upload.path)
    shrink = min(_PREVIEW_SIDE / max(image.size), 1)
    smaller = image.resize((max(round(image.width * shrink), 1), max(round(image.height * shrink), 1)), reducing_gap=2)
    smaller.save(upload.preview, "JPEG", quality=90, comment=f"{image.width} {image.height}")


def plan_of(order: Order) -> Plan:
    recipe, output = read_options(order.options)
    return plan_for(recipe, _aspect(order.picture) if order.picture else None, output.gap or 0.0)


def designed(order: Order) -> Design:
    """What `jigsaw make` makes of the order. The last few are remembered, since several views show the same one."""
    recipe, output = read_options(order.options)
    key = order.picture, recipe, output.gap
    if key not in _designs:
        # Only the gap, of all output options, has a say in the cut.
        options: dict[str, Any] = recipe.changed() | {"gap": output.gap}
        made = jigsaw.make(_picture(order.picture.path) if order.picture else None, **options)
        _designs[key] = Design(made.puzzle, made.report)
        if len(_designs) > _REMEMBERED:
            _designs.popitem(last=False)
    return _designs[key]


def proof(order: Order) -> dict[str, Any]:
    design = designed(order)
    return preview(design.puzzle) | {
        "report": design.report.to_dict(),
        "figures": figures(design.puzzle, design.report),
    }


def draft(order: Order) -> dict[str, Any] | None:
    """The tiling with a first try at each tab: nothing is checked or repaired. None leaves it to the proof."""
    plan = plan_of(order)
    try:
        planned = Board.of(plan, [])
        layout = planned.lay_out(0)
    except JigsawError:
        return None
    if layout is None:
        return None
    sides = np.flatnonzero(layout.treatment == TAB)
    joints, _ = draw_joints(layout, sides, planned.joints, 0, np.zeros_like(layout.key))
    return preview(layout.base.with_cuts(sides, joints))


def download(order: Order, kind: str, folder: Path) -> tuple[Path, dict[str, Any]]:
    """One file in `folder`, which is a zip if the output is several, and what the user should know about it."""
    option, name = target(kind)
    written = folder / "written"
    written.mkdir()
    options: dict[str, Any] = order.options | {option: written / name}
    report = jigsaw.make(order.picture.path if order.picture else None, **options).report
    remarks = {"notes": report.notes[-_MOST_NOTES:], "sheets": report.sheets, "cut_time_s": report.cut_time_s}
    files = sorted(path for path in written.rglob("*") if path.is_file())
    if len(files) == 1:
        return files[0], remarks
    bundle = folder / f"puzzle-{kind}.zip"
    with zipfile.ZipFile(bundle, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for path in files:
            archive.write(path, path.relative_to(written))
    return bundle, remarks


def steps(order: Order) -> dict[str, Any]:
    """For each piece in turn, the cuts that earlier pieces drew, those that it draws, and its part of the border."""
    puzzle = designed(order).puzzle
    listed = []
    for piece, (path, kind) in enumerate(zip(piece_data(puzzle), classify(puzzle).tolist(), strict=True)):
        own = slice(*puzzle.dart_offsets[piece : piece + 2])
        cuts, across, number = puzzle.darts[own] >> 1, puzzle.across[own], puzzle.piece_id[piece]
        groups = {"inherited": (across >= 0) & (across < number), "new": across > number, "border": across < 0}
        listed.append({"path": path, "kind": KINDS[kind]} | {name: cuts[of].tolist() for name, of in groups.items()})
    chords = "".join("M{} {}L{} {}".format(*ends) for ends in puzzle.nodes[puzzle.ends].reshape(-1, 4).tolist())
    return board(puzzle) | {"cuts": path_data(puzzle.curves), "chords": chords, "steps": listed}


@lru_cache(maxsize=1)
def _picture(path: Path) -> Image.Image:
    return load_picture(path)


def _aspect(picture: Upload) -> float:
    if not picture.preview.exists():
        raise JigsawError(f"{picture.name} was not uploaded as a picture", "picture")
    with Image.open(picture.preview) as shown:
        width, height = map(int, shown.info.get("comment", b"").split() or shown.size)
    return width / height
