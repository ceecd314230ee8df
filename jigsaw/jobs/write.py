"""One run of writing: all of its files, or none."""

from __future__ import annotations

import io
import math
import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from jigsaw.design import Design
from jigsaw.errors import JigsawError, UnsoundError
from jigsaw.formats import needs_of, prepare_all
from jigsaw.formats.job import Job, check_bevel
from jigsaw.formats.staging import Staging
from jigsaw.jobs.board import Board, Built, Planned
from jigsaw.jobs.run import Progress, run
from jigsaw.options import Output
from jigsaw.options.table import flag
from jigsaw.verify.report import Report
from jigsaw.verify.rules import USUAL_GAP, USUAL_KERF
from jigsaw.verify.small_parts import small_parts_warning

if TYPE_CHECKING:
    from concurrent.futures import Executor

PathLike: TypeAlias = str | os.PathLike[str]


@dataclass(frozen=True, eq=False)
class Targets:
    """Where one run writes, and how."""

    paths: list[Path]
    output: Output
    asked: frozenset[str] = frozenset()  # the options that the user gave, rather than a preset or the design
    protected: tuple[Path, ...] = ()  # files that may be neither replaced nor removed
    executor: Executor | None = None
    progress: Progress | None = None

    @property
    def needs(self) -> set[str]:
        return needs_of(self.paths, self.output)


def write(design: Design, board: Board, targets: Targets, is_partial: bool = False) -> tuple[Board, Report]:
    """Return the board, built if it could be held whole, and its report with what was written.

    The writers are made ready first, so that a bad output is refused before a planned board is built. Raises Unmet
    if that board cannot be made sound.
    """
    check_bevel(targets.output, design.cell)
    is_new = isinstance(board, Planned)
    count = board.plan.piece_count if isinstance(board, Planned) else len(board.puzzle)
    with Staging(targets.protected) as files:
        job = Job(design, targets.output, count, files, targets.asked, is_partial)
        _check_material(design, board, targets.needs)
        writers = prepare_all(job, targets.paths)
        board, report = run(board, writers, targets.output.jobs, targets.executor, targets.progress)
        if is_new and report.sound is False:
            raise UnsoundError(report)
    if design.is_for_children and isinstance(board, Built):
        job.note(small_parts_warning(board.puzzle))
    report = replace(report, notes=(*report.notes, *job.notes), files=tuple(map(str, files.written)))
    return board, job.written.added_to(report)


def _check_material(design: Design, board: Board, needs: set[str]) -> None:
    """Refuse to cut or print pieces that were proven only for a screen, unless the user has said with what."""
    rules = design.rules
    if not rules.is_for_screens:
        return
    spare_wall = (board.report.thinnest_wall_mm or 0) - rules.min_wall - 0.01 if isinstance(board, Built) else 0
    for name, stated, usual, most in (
        ("kerf", design.recipe.kerf, USUAL_KERF, max(min(spare_wall, rules.gap), 0)),
        ("gap", design.output.gap, USUAL_GAP, rules.gap),
    ):
        if name in needs and stated is None:
            works = math.floor(100 * most) / 100
            raise JigsawError(
                f"pieces of {design.cell:.2g} mm have no room for the usual {name} of {usual:g} mm: "
                f"use {flag(name)} {works:g}, or make the puzzle larger",
                name,
                works,
            )


def as_paths(given: Any) -> list[Path]:
    """Return one path or several as a list, each once."""
    many = isinstance(given, Iterable) and not isinstance(given, str | bytes | io.IOBase)
    paths: list[Any] = list(given) if many else [given]
    for path in paths:
        if not isinstance(path, str | os.PathLike):
            raise JigsawError(f"an output is a path, such as 'cut.svg', not {type(path).__name__}")
    return list(dict.fromkeys(Path(path).expanduser() for path in paths))
