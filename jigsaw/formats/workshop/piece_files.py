"""An STL for each piece, and one for the tray, each at the origin."""

from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np

from jigsaw.arrange.placing import Moves
from jigsaw.errors import JigsawError
from jigsaw.formats.companions import is_marked
from jigsaw.formats.job import Job, Writer
from jigsaw.formats.stl import StlWriter
from jigsaw.formats.workshop.files import marking
from jigsaw.formats.workshop.layouts import MOST_APART, check_layout
from jigsaw.formats.workshop.parts import PartMaker, count_triangles
from jigsaw.formats.workshop.trays import Tray
from jigsaw.puzzle import Puzzle
from jigsaw.solid.extrude import pitch_for


def prepare(job: Job, target: Path) -> Writer:
    check_layout(job)
    if job.piece_count > MOST_APART:
        raise JigsawError(f"--stl-pieces writes at most {MOST_APART:,} files: use fewer pieces, or -o plate.stl")
    return partial(_write, job, target, job.files.folder(target, 50 * count_triangles(job)))


def _write(job: Job, target: Path, folder: Path, puzzle: Puzzle) -> None:
    pitch = pitch_for(max(puzzle.size) + 3 * job.output.tray_width)
    trays = [Tray(job, puzzle)] if job.output.tray else []
    loose = trays[0].pieces if trays else puzzle
    pieces = PartMaker(job, loose, pitch)(np.arange(len(loose)))
    for part in chain(pieces, (tray.part("tray", tray.area) for tray in trays)):
        low, high = part.bounds()
        name = f"{part.name}.stl"
        job.files.check_replaceable(target / name, is_marked(target / name))
        with (folder / name).open("wb") as file, marking(file, ".stl"):
            StlWriter(file).write([part.placed(Moves.by(-low), high[1] - low[1], pitch)])
    if not job.is_partial:
        for path in filter(is_marked, chain(target.glob("piece_*.stl"), target.glob("tray.stl"))):
            job.files.remove(path)
