"""Put a puzzle together from the shapes of its pieces alone, and count the ways."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import numpy as np

from jigsaw.errors import JigsawError
from jigsaw.formats.staging import Staging
from jigsaw.geometry.graphs import components
from jigsaw.jobs.check import drawing_path
from jigsaw.jobs.result import Jigsaw
from jigsaw.jobs.source import FileLike, Length, Names, Size, Source, parsed_cut_file, parsed_limits
from jigsaw.options.table import parsed
from jigsaw.options.values import duration, whole
from jigsaw.puzzle import Puzzle
from jigsaw.solver.deadline import Deadline, OutOfTimeError
from jigsaw.solver.doubles import find_double
from jigsaw.solver.pieces import LoosePieces
from jigsaw.solver.search import Arrangement, Count, count_assemblies
from jigsaw.verify.holding import whimsy_pieces
from jigsaw.verify.pinches import find_pinches
from jigsaw.verify.report import with_lists

MOST_PIECES = 20_000
LIMIT, SECONDS, DRAWN = 1_000_000, 30.0, 36


@dataclass(frozen=True, eq=False)
class Solution:
    """What `solve` found. If it is not `complete`, there are at least this many assemblies."""

    assemblies: int
    complete: bool
    stopped_by: str | None  # "limit", "time", or "shape" if the search cannot follow these pieces
    pieces: int
    fit_tolerance_mm: float
    limit: int
    seconds: float  # allowed
    notes: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    distinct_assemblies: int = 1  # when swapping congruent pieces or turning a symmetric one makes no new one
    _found: tuple[Puzzle, LoosePieces | None, list[Arrangement]] = field(kw_only=True, repr=False)

    @property
    def summary(self) -> str:
        count = f"{self.assemblies:,} assembl{'y' if self.assemblies == 1 else 'ies'}"
        return {None: "", "limit": "more than ", "time": "at least ", "shape": "at least "}[self.stopped_by] + count

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        values = {name: value for name, value in vars(self).items() if not name.startswith("_")}
        return with_lists(values)

    def svg(self, most: int = DRAWN) -> str:
        """The first assemblies side by side, with the pieces that have moved picked out."""
        from jigsaw.formats.assemblies import assemblies_svg
        from jigsaw.solver.assemblies import assemblies

        puzzle, loose, arrangements = self._found
        shown = list(islice(assemblies(loose, arrangements), max(min(most, self.assemblies), 1))) if loose else [{}]
        part = f"; the first {len(shown):,}" if len(shown) < self.assemblies else ""
        return assemblies_svg(puzzle, shown, f"{self.summary.capitalize()} of {self.pieces:,} pieces{part}")


def solve(
    source: FileLike | Jigsaw | Puzzle,
    *,
    name: str | None = None,
    fit_tolerance: Length = None,
    limit: int | str = LIMIT,
    seconds: float | str = SECONDS,
    output: str | os.PathLike[str] | None = None,
    draw: int | str = DRAWN,
    size: Size = None,
    cut_color: Names = None,
    cut_layer: Names = None,
) -> Solution:
    """Count the assemblies of a cut file, a saved puzzle, a `Jigsaw` or a `Puzzle`. Bytes come with their `name`.

    The count stops past `limit`, or after `seconds`. `output` is an SVG file for the first `draw` assemblies.
    For a cut file, `size` is the puzzle's true size, and `cut_color` and `cut_layer` say which lines are cuts.
    """
    given, target = parsed_limits(None, None, fit_tolerance), drawing_path(output)
    most, drawn = parsed("limit", whole(1, 10**18), limit), parsed("draw", whole(1, 200), draw)
    allowed = parsed("seconds", duration(10**6), seconds)
    opened = Source.open(source, name, parsed_cut_file(size, cut_color, cut_layer))
    tolerance = opened.rules(**given).fit_tolerance
    with Staging(opened.paths) as files:
        drawing = files.file(target) if target else None
        _expect_solvable(opened)
        deadline = Deadline.after(allowed)
        try:
            loose = LoosePieces.of(opened.puzzle, tolerance, deadline=deadline)
            count = count_assemblies(loose, most, deadline)
        except OutOfTimeError:
            loose, count = None, Count(1, 1, "time", [])
        solution = Solution(
            count.assemblies,
            count.stopped_by is None,
            count.stopped_by,
            len(opened.puzzle),
            tolerance,
            most,
            allowed,
            (*opened.notes, *_uncounted(opened.puzzle, tolerance)),
            tuple(map(str, files.written)),
            count.distinct,
            _found=(opened.puzzle, loose, count.arrangements),
        )
        if drawing:
            drawing.write(solution.svg(drawn).encode())
    return solution


def _uncounted(puzzle: Puzzle, tolerance: float) -> list[str]:
    double = find_double(puzzle, np.flatnonzero(whimsy_pieces(puzzle)), tolerance)
    if double is None:
        return []
    _, freedom = double
    return [f"A whimsy {freedom}. Such ways are counted only where its junctions match too, so there may be more."]


def _expect_solvable(source: Source) -> None:
    puzzle, name = source.puzzle, source.name
    if len(puzzle) > MOST_PIECES:
        raise JigsawError(f"{name} has {len(puzzle):,} pieces, and the solver's limit is {MOST_PIECES:,}")
    if not puzzle.is_whole:
        raise JigsawError(f"{name} holds only some pieces of a puzzle: give the whole one")
    if components(len(puzzle), np.searchsorted(puzzle.piece_id, puzzle.sides[puzzle.joints])).any():
        raise JigsawError(f"{name} holds parts that lie apart, with no one outline to fill: give one assembled puzzle")
    crossings = source.rebuilt.crossings if source.rebuilt else ()
    if len(crossings) or find_pinches(puzzle, puzzle.flatten_cuts(0.01), 0).crossing.any():
        raise JigsawError(f"{name} has cuts that cross, so its pieces are in doubt: see them with jigsaw check -o")
