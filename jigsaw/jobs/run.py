"""The one pipeline: bands of a board go to every writer. A small puzzle is a board of one band."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, partial
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from jigsaw.cut.advice import check_room
from jigsaw.cut.plan import MOST_IN_MEMORY, Plan
from jigsaw.cut.tilings.lattice import Lattice
from jigsaw.errors import JigsawError
from jigsaw.formats.job import Stream, Writer
from jigsaw.jobs.board import Board, Built, Findings, Planned, first_rows
from jigsaw.jobs.workers import Workers, in_background, workers
from jigsaw.puzzle import Puzzle
from jigsaw.verify.classify import classify
from jigsaw.verify.report import Report
from jigsaw.verify.tally import Tally

if TYPE_CHECKING:
    from concurrent.futures import Executor

Progress: TypeAlias = Callable[[int, int], None]
"""Called with the pieces done and the pieces in all."""

Encoder: TypeAlias = Callable[[Puzzle], Any]

_MOST_BUILT_UNASKED = 100_000


class Stopwatch:
    def __init__(self) -> None:
        self.seconds: Counter[str] = Counter()

    @contextmanager
    def __call__(self, stage: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.seconds.update({stage: time.perf_counter() - start})


def run(
    board: Board, writers: list[Writer], jobs: int, executor: Executor | None, progress: Progress | None
) -> tuple[Board, Report]:
    """Write the board. It comes back built if it was small enough to be held whole."""
    progress, timed = progress or (lambda done, total: None), Stopwatch()
    _keep_freed_memory()
    streams = [writer for writer in writers if isinstance(writer, Stream)]
    whole = [writer for writer in writers if not isinstance(writer, Stream)]
    if isinstance(board, Planned):
        plan = board.plan
        check_room(plan)
        if whole and plan.piece_count > MOST_IN_MEMORY:
            raise JigsawError(
                f"this output needs the whole board in memory, which holds {MOST_IN_MEMORY:,} pieces: use fewer, "
                "or write only assembled SVG, DXF, STL, OBJ or GLB"
            )
        bands = board.bands(whole=bool(whole))
        if len(bands) > 1:
            with workers(executor, jobs) as pool:
                if not writers and plan.piece_count > _MOST_BUILT_UNASKED:
                    report = _only_count(plan, pool, progress, timed)
                else:
                    report = _stream(board, bands, streams, pool, progress, timed)
            return board, _finished(report, streams, timed)
        with timed("cut and check"):
            puzzle, findings = board.build(bands[0])
            board = Built(puzzle, board.report(findings))

    puzzle = board.puzzle
    examples = cache(partial(first_rows, puzzle, puzzle.grid))
    encoders = [stream.encoder(examples) for stream in streams]
    with workers(executor, 1) as pool:
        _feed(puzzle, streams, encoders, pool, timed, lambda done: progress(done, len(puzzle)))
    with timed("encode"):
        for write in whole:
            write(puzzle)
    return board, _finished(board.report, streams, timed)


def _keep_freed_memory() -> None:
    """glibc hands freed arrays back to the system, to be faulted in again, until it has seen a larger one go."""
    np.empty(30 << 20, dtype=np.uint8)


def _finished(report: Report, streams: list[Stream], timed: Stopwatch) -> Report:
    for stream in streams:
        with timed("write"):
            stream.finish()
    return replace(report, timings=dict(timed.seconds))


def _stream(
    board: Planned,
    bands: list[range],
    streams: list[Stream],
    pool: Workers,
    progress: Progress,
    timed: Stopwatch,
) -> Report:
    """Compact formats are encoded with their band. Bulky ones take it afterwards, a few pieces at a time."""
    compact = [stream for stream in streams if stream.pieces_at_once is None]
    bulky = [stream for stream in streams if stream.pieces_at_once is not None]
    work = partial(
        _band,
        Planned(board.plan),
        [stream.encoder(lambda: board.examples) for stream in compact],
        bool(bulky),
    )
    encoders = [stream.encoder(lambda: board.examples) for stream in bulky]
    total, (columns, rows) = Findings(), board.plan.grid
    for band, (puzzle, findings, encoded, seconds) in zip(bands, pool.each(work, bands), strict=True):
        total.add(findings)
        timed.seconds.update(seconds)
        with timed("write"):
            for stream in compact:
                stream.add(encoded.pop(0))
        if puzzle is not None:
            advance = partial(lambda before, done: progress(before + done, columns * rows), band.start * columns)
            _feed(puzzle, bulky, encoders, pool, timed, advance)
        progress(band.stop * columns, columns * rows)
        del puzzle
    return board.report(total)


def _band(
    board: Planned, encoders: list[Encoder], keep: bool, rows: range
) -> tuple[Puzzle | None, Findings, list[Any], Counter[str]]:
    timed = Stopwatch()
    with timed("cut and check"):
        puzzle, findings = board.build(rows)
    with timed("encode"):
        encoded = [encode(puzzle) for encode in encoders]
    return puzzle if keep else None, findings, encoded, timed.seconds


def _feed(
    puzzle: Puzzle,
    streams: list[Stream],
    encoders: list[Encoder],
    pool: Workers,
    timed: Stopwatch,
    advance: Callable[[int], None],
) -> None:
    for number, (stream, encode) in enumerate(zip(streams, encoders, strict=True)):
        step = stream.pieces_at_once or len(puzzle)
        starts = range(0, len(puzzle), step)
        parts = (
            puzzle.select(np.arange(at, min(at + step, len(puzzle)))) if len(starts) > 1 else puzzle for at in starts
        )
        results = pool.each(encode, parts)
        with in_background(stream.add, worthwhile=len(starts) > 8) as add:
            for start in starts:
                with timed("encode"):
                    encoded = next(results)
                with timed("write"):
                    add(encoded)
                advance((number * len(puzzle) + min(start + step, len(puzzle))) // len(streams))


def _only_count(plan: Plan, pool: Workers, progress: Progress, timed: Stopwatch) -> Report:
    assert plan.tiling.lattice, "only a lattice is built in bands"
    lattice, total = plan.tiling.lattice(plan.grid), Tally()
    step = max((1 << 18) // lattice.columns, 8)
    bands = [range(start, min(start + step, lattice.rows)) for start in range(0, lattice.rows, step)]
    with timed("classify"):
        for band, tally in zip(bands, pool.each(partial(_count_band, lattice), bands), strict=True):
            total.add(tally)
            progress(band.stop * lattice.columns, plan.piece_count)
    note = "With nothing to write, only the topology was built. Add -o to build and check the curves."
    return total.report(plan.size, lattice.grid, plan.rules, seed=plan.seed, fits=plan.joints.fits, notes=(note,))


def _count_band(lattice: Lattice, rows: range) -> Tally:
    """Return the classes of these rows' pieces. A row more on either side gives them their neighbors."""
    wider = range(max(rows.start - 1, 0), min(rows.stop + 1, lattice.rows))
    kinds = classify(lattice.topology(wider)[0]).reshape(len(wider), -1)
    return Tally(np.bincount(kinds[rows.start - wider.start :][: len(rows)].ravel(), minlength=3))
