"""What a writer is given besides the pieces, and the two kinds of writer."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeAlias

from jigsaw.errors import JigsawError
from jigsaw.formats.staging import Staging
from jigsaw.options import Output
from jigsaw.puzzle import Puzzle
from jigsaw.verify.report import Limits

if TYPE_CHECKING:
    from jigsaw.formats.texture import Picture
    from jigsaw.solid.build import SolidSpec

CUT, PRINTED = (".svg", ".dxf", ".pdf"), (".stl", ".3mf")

_APART = ("exploded", "sheets")
_USUAL_GAP = _USUAL_BEVEL = 0.3  # mm
_CLOSED_BY_SLICERS = 0.1  # mm


@dataclass(frozen=True, eq=False)
class PuzzleInfo:
    """What is known of a puzzle before its curves are built."""

    size: tuple[float, float]
    piece_count: int  # carving may change it a little
    cell: float  # size of a usual piece
    limits: Limits
    grip: float  # its locking joints are proven to hold with this gap
    options: dict[str, Any]  # those that made it, as JSON values
    picture: Picture | None
    stated: frozenset[str] = frozenset()  # the limits that the user chose, which no preset replaces
    partial: bool = False  # only some pieces of the board, such as a lost one


@dataclass(frozen=True, eq=False)
class Job:
    info: PuzzleInfo
    output: Output
    files: Staging
    notes: list[str] = field(default_factory=list)  # for the user
    facts: dict[str, Any] = field(default_factory=dict)  # for the Report, by field
    shared: dict[str, Any] = field(default_factory=dict)  # work that several writers need, done once

    @property
    def leaves_in_place(self) -> bool:
        """Whether a file is just the whole board where it lies, so that it can be streamed."""
        output = self.output
        fits = not output.sheet or all(side <= room for side, room in zip(self.info.size, output.sheet, strict=True))
        return fits and output.layout in (None, "assembled") and not (output.tray or self.info.partial)

    @property
    def engraves(self) -> bool:
        """Whether the puzzle's inner lines are scored or cut in. An inscription asks for that by itself."""
        return bool(self.output.engrave or self.info.options.get("inscribe"))

    def note_lines_left_out(self) -> None:
        self.note("The preview shows inner lines of figures that this file leaves out: --engrave adds them.")

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def solid_spec(self, *, for_printing: bool) -> SolidSpec:
        """Printed pieces get a gap and a tolerance; pieces for a screen get a fixed number of points."""
        from jigsaw.solid.build import USUAL_TOLERANCE, SolidSpec

        output, info = self.output, self.info
        gap, bevel = output.gap, output.bevel
        if gap is None:
            gap = min(_USUAL_GAP, math.floor(info.grip * 1000) / 1000) if for_printing else 0.0
            if for_printing and gap < _USUAL_GAP:
                self.note(
                    f"The gap between pieces is only {gap:g} mm, which is what their joints were proven for: "
                    f"make the puzzle with --gap {_USUAL_GAP:g} for more."
                )
        if for_printing and gap <= _CLOSED_BY_SLICERS and info.piece_count > 1 and output.layout not in _APART:
            self.note(
                f"Warning: slicers close a gap of {_CLOSED_BY_SLICERS:g} mm or less, so these pieces will fuse if they "
                "are printed side by side: use --gap 0.2 or more, or --layout exploded."
            )
        if bevel is None:
            bevel = min(_USUAL_BEVEL, output.thickness / 5, info.cell / 50)
        tolerance = output.tolerance or (min(USUAL_TOLERANCE, info.cell / 200) if for_printing else None)
        if for_printing or "gap_mm" not in self.facts:
            self.facts.update(thickness_mm=output.thickness, gap_mm=gap)
        return SolidSpec(output.thickness, bevel, output.bevel_segments, gap, tolerance, output.points)

    def printed_triangles(self) -> int:
        """Roughly, of all the pieces with flat tops."""
        spec = self.solid_spec(for_printing=True)
        return self.info.piece_count * 130 * (4 + 2 * spec.bevel_segments * (spec.bevel > 0))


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
        raise JigsawError(
            f"--bevel {output.bevel:g} is too large for a piece {what}: use {0.9 * most:.2g} or less", "bevel"
        )
