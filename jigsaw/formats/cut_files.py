"""How a format of strokes is written: streamed if the board stays where it lies, and else sheet by sheet."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from jigsaw.formats.companions import remove_leftovers
from jigsaw.formats.job import Job, Stream, Writer
from jigsaw.formats.strokes import Contents, LineFormat, Runs, Spell, Spool, bounds_of, encode_runs
from jigsaw.geometry.ragged import Floats
from jigsaw.puzzle import Puzzle


def prepare_cut_file(kind: LineFormat, job: Job, target: Path) -> Writer:
    output = job.output
    scores = job.engraves or output.numbers or output.marks or output.print
    if job.leaves_in_place and not (scores or output.mirror or output.grow):
        remove_leftovers(job, target)
        return _CutLines(kind, job, target)
    from jigsaw.formats.workshop.sheets import prepare_sheet_files  # it needs shapely, which is slow to import

    return prepare_sheet_files(kind, job, target)


class _Window(NamedTuple):
    runs: tuple[Runs, bytes]
    rim_bounds: Floats
    has_inner_lines: bool


def _encode(spell: Spell, needs_bounds: bool, pieces: Puzzle) -> _Window:
    bounds = bounds_of(pieces.curves.take(pieces.rim)) if needs_bounds else np.array([(0, 0), pieces.size])
    return _Window(encode_runs(spell, pieces), bounds, bool(pieces.engraving))


class _CutLines(Stream):
    def __init__(self, kind: LineFormat, job: Job, target: Path) -> None:
        self._kind, self._job = kind, job
        self._file = job.files.file(target, 2 * kind.bytes_a_piece * job.piece_count)
        self._spool = Spool(job.files.scratch(target))
        self._bounds: list[Floats] = []

    def encoder(self, examples: Callable[[], Puzzle]) -> Callable[[Puzzle], _Window]:
        return partial(_encode, self._kind.speller(self._job.output, self._job.design.size), self._kind.states_bounds)

    def add(self, encoded: _Window) -> None:
        self._spool.add(encoded.runs)
        self._bounds.append(encoded.rim_bounds)
        if encoded.has_inner_lines:
            self._job.note_lines_left_out()

    def finish(self) -> None:
        lows, highs = np.stack(self._bounds, axis=1)
        contents = Contents(
            self._job.design.size, self._spool.layers(), np.array([lows.min(axis=0), highs.max(axis=0)])
        )
        self._kind.write(self._file, self._job.output, contents, self._spool.strokes())
