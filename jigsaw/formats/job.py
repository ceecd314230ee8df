"""What a writer is given besides the pieces, and the two kinds of writer."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar, cast

from jigsaw.design import Design
from jigsaw.errors import JigsawError
from jigsaw.formats.staging import Staging
from jigsaw.options import Output
from jigsaw.puzzle import Puzzle
from jigsaw.verify.report import Report
from jigsaw.verify.rules import USUAL_GAP

if TYPE_CHECKING:
    from jigsaw.solid.build import SolidSpec

_Result = TypeVar("_Result")

CUT, PRINTED = (".svg", ".dxf", ".pdf"), (".stl", ".3mf")

_APART = ("exploded", "sheets")
_USUAL_BEVEL = 0.3  # mm
_CLOSED_BY_SLICERS = 0.1  # mm


@dataclass(eq=False)
class Written:
    """What the writers of one run measured: the fields of a `Report` with these names. None is not measured."""

    cut_length_mm: float | None = None
    double_cut_mm: float | None = None
    score_length_mm: float | None = None
    travel_mm: float | None = None
    cut_time_s: float | None = None
    sheets: int | None = None
    thickness_mm: float | None = None
    gap_mm: float | None = None
    colors: list[dict[str, Any]] | None = None

    def added_to(self, report: Report) -> Report:
        return replace(report, **{name: value for name, value in vars(self).items() if value is not None})


@dataclass(frozen=True, eq=False)
class Job:
    """One run of writing."""

    design: Design
    output: Output  # the design's, with where this run writes and on how many cores
    piece_count: int  # carving may change it a little
    files: Staging = field(default_factory=Staging)
    asked: frozenset[str] = frozenset()  # the options that the user gave, rather than a preset or the design
    is_partial: bool = False  # only some pieces of the board are written, such as a lost one
    notes: list[str] = field(default_factory=list)  # for the user
    written: Written = field(default_factory=Written)
    _done: dict[object, object] = field(default_factory=dict)

    def once(self, work: Callable[..., _Result], *arguments: Any) -> _Result:
        """Return `work(job, *arguments)`. Several writers may need it, and it is done only for the first."""
        if work not in self._done:
            self._done[work] = work(self, *arguments)
        return cast(_Result, self._done[work])

    @property
    def leaves_in_place(self) -> bool:
        """Whether a file is just the whole board where it lies, so that it can be streamed."""
        output = self.output
        fits = not output.sheet or all(side <= room for side, room in zip(self.design.size, output.sheet, strict=True))
        return fits and output.layout in (None, "assembled") and not (output.tray or self.is_partial)

    @property
    def engraves(self) -> bool:
        """Whether the puzzle's inner lines are scored or cut in. Words ask for that by themselves."""
        return bool(self.output.engrave or self.design.recipe.scores_words)

    def note_lines_left_out(self) -> None:
        self.note("The figures have inner lines that this file leaves out: --engrave adds them.")

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def solid_spec(self, *, for_printing: bool) -> SolidSpec:
        """Printed pieces get a gap and a tolerance; pieces for a screen get a fixed number of points."""
        from jigsaw.solid.build import USUAL_TOLERANCE, SolidSpec

        output, design = self.output, self.design
        gap, bevel = output.gap, output.bevel
        if gap is None:
            gap = min(USUAL_GAP, math.floor(design.rules.gap * 1000) / 1000) if for_printing else 0.0
            if for_printing and gap < USUAL_GAP:
                self.note(
                    f"The gap between pieces is only {gap:g} mm, which is what their joints were proven for: "
                    f"make the puzzle with --gap {USUAL_GAP:g} for more."
                )
        if for_printing and gap <= _CLOSED_BY_SLICERS and self.piece_count > 1 and output.layout not in _APART:
            self.note(
                f"Warning: slicers close a gap of {_CLOSED_BY_SLICERS:g} mm or less, so these pieces will fuse if they "
                "are printed side by side: use --gap 0.2 or more, or --layout exploded."
            )
        if bevel is None:
            bevel = min(_USUAL_BEVEL, output.thickness / 5, design.cell / 50)
        tolerance = output.tolerance or (min(USUAL_TOLERANCE, design.cell / 200) if for_printing else None)
        if for_printing or self.written.gap_mm is None:
            self.written.thickness_mm, self.written.gap_mm = output.thickness, gap
        return SolidSpec(output.thickness, bevel, output.bevel_segments, gap, tolerance, output.points)

    def printed_triangles(self) -> int:
        """Roughly, of all the pieces with flat tops."""
        spec = self.solid_spec(for_printing=True)
        return self.piece_count * 130 * (4 + 2 * spec.bevel_segments * (spec.bevel > 0))


class Stream(ABC):
    """Takes a board a few pieces at a time, in order. Its bytes must not depend on where the board is divided."""

    pieces_at_once: int | None = None
    """A limit for formats that are far larger than the curves."""

    @abstractmethod
    def encoder(self, examples: Callable[[], Puzzle]) -> Callable[[Puzzle], Any]:
        """The heavy part, which may run in another process. `examples` gives the board's first rows."""

    @abstractmethod
    def add(self, encoded: Any) -> None: ...

    @abstractmethod
    def finish(self) -> None: ...


Writer: TypeAlias = Stream | Callable[[Puzzle], None]
"""A plain function needs the whole board in memory."""


def check_bevel(output: Output, cell: float) -> None:
    most = min(output.thickness, cell / 4)
    if output.bevel is not None and output.bevel >= most:
        what = f"{output.thickness:g} mm thick" if most == output.thickness else f"{cell:.3g} mm across"
        works = float(f"{0.9 * most:.2g}")
        raise JigsawError(
            f"--bevel {output.bevel:g} is too large for a piece {what}: use {works:g} or less", "bevel", works
        )
