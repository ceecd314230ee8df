"""A folder with an RGBA PNG for each piece, and pieces.json, which says where each one goes."""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from jigsaw.formats.companions import earlier_json
from jigsaw.formats.cutouts import MARGIN, Cutouts, canvas_size, save_png
from jigsaw.formats.job import Job, Writer
from jigsaw.geometry.ragged import Ints
from jigsaw.puzzle import Puzzle

MANIFEST = "pieces.json"
_SPRITE_NAME = re.compile(r"piece_\d+(_\d+)?\.png")
_BYTES_A_SPRITE = 4096  # a disk block, at the least
_PIECES_A_TASK = 64


def prepare(job: Job, target: Path) -> Writer:
    canvas_size(job)
    return partial(_write, job, target, job.files.folder(target, _BYTES_A_SPRITE * job.piece_count))


def _write(job: Job, target: Path, folder: Path, puzzle: Puzzle) -> None:
    cutouts = Cutouts(job, puzzle)
    pieces, listed = cutouts.manifest(), _listed(target)
    job.files.check_replaceable(target / MANIFEST, bool(listed))
    for piece in pieces:
        job.files.check_replaceable(target / piece["file"], piece["file"] in listed)

    def save(some: Ints) -> None:
        for place, pixels in zip(some.tolist(), cutouts.render(some), strict=True):
            save_png(pixels[MARGIN:-MARGIN, MARGIN:-MARGIN], folder / pieces[place]["file"])

    tasks = np.split(np.arange(len(puzzle)), range(_PIECES_A_TASK, len(puzzle), _PIECES_A_TASK))
    with ThreadPoolExecutor(job.output.jobs) as pool:
        list(pool.map(save, tasks))

    if np.isin(puzzle.neighbors()[0], puzzle.piece_id).all():
        for name in listed.keys() - {piece["file"] for piece in pieces}:
            job.files.remove(target / name)
    elif all(listed.get(piece["file"]) == piece for piece in pieces):
        return  # lost pieces are back in their own folder, whose manifest lists the rest too
    rows = ",\n".join(map(json.dumps, pieces))
    text = f'{{"width": {cutouts.size[0]}, "height": {cutouts.size[1]}, "pieces": [\n{rows}\n]}}\n'
    (folder / MANIFEST).write_bytes(text.encode())


def _listed(folder: Path) -> dict[str, Any]:
    """The sprites of an earlier run, by file name. No other file is ever replaced or deleted."""
    pieces = earlier_json(folder / MANIFEST).get("pieces")
    entries = [piece for piece in pieces if isinstance(piece, dict)] if isinstance(pieces, list) else []
    return {piece["file"]: piece for piece in entries if _SPRITE_NAME.fullmatch(str(piece.get("file")))}
