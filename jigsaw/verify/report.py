"""The verdict on a puzzle, as `make` and `check` both give it."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field
from typing import Any


@dataclass(frozen=True)
class TrickFigures:
    """The fields of a `Report` that tricks fill."""

    color_line_share: float | None = None
    decoys: int | None = None
    assemblies: int | None = None


@dataclass(frozen=True)
class Report:
    """Counts and measures; None for what was not measured or does not apply. Lengths are mm."""

    pieces: int
    corner: int | None  # the classes are unknown only in a file of separate outlines
    edge: int | None
    interior: int | None
    border: int | None
    size_mm: tuple[float, float]
    grid: tuple[int, int] | None
    expected_border: int | None
    border_check: str  # edgecheck's verdict, in a line
    sound: bool | None  # None if the curves were not built
    min_wall_mm: float
    kerf_mm: float
    fit_tolerance_mm: float
    seed: int | None = None
    fits: str | None = None
    crossings: int | None = None
    weak_pieces: int | None = None
    loose_joints: int | None = None
    unheld_pieces: int | None = None  # not held firmly to the rest, where other joints lock
    false_fits: int | None = None
    thinnest_wall_mm: float | None = None
    cut_length_mm: float | None = None
    double_cut_mm: float | None = None
    travel_mm: float | None = None
    silhouettes: dict[str, int] | None = None  # pieces of each pattern of tabs and blanks
    score_length_mm: float | None = None  # of lines that are not cut through; travel includes the way to them
    cut_time_s: float | None = None  # at the given feed rate, travel included
    sheets: int | None = None  # sheets or plates that the pieces were packed on
    thickness_mm: float | None = None  # of the solids that were written
    gap_mm: float | None = None  # between them; of those for printing, if both kinds were written
    whimsies: list[dict[str, Any]] | None = None  # name, piece, x, y, size and angle of each
    voids: list[dict[str, Any]] | None = None
    color_line_share: float | None = None  # of the picture's boundaries, within 1 mm of a cut
    decoys: int | None = None  # interior pieces that would fool someone who sorts by flat sides
    assemblies: int | None = None
    notes: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    timings: dict[str, float] = field(default_factory=dict, compare=False)  # seconds
    needles: int | None = None  # tips under 30 degrees; their pieces are among the weak ones
    runts: int | None = None  # pieces under a third of the usual area
    tight_bends: int | None = None  # cuts with a concave bend that the cutter cannot follow
    islands: int | None = None  # pieces that touch no other, so that nothing can hold them
    colors: list[dict[str, Any]] | None = None  # the filament colors of the solids that were written
    inscriptions: list[dict[str, Any]] | None = None  # text, x, y, size and angle of each
    regions: list[dict[str, Any]] | None = None  # name and piece, for each piece of a map with names

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints. Timings are left out, so that equal puzzles give equal reports."""
        values = asdict(self)
        del values["timings"]
        return with_lists(values)


def with_lists(values: dict[str, Any]) -> dict[str, Any]:
    """With its tuples as lists, so that it equals what its JSON is read back as."""
    return {name: list(value) if isinstance(value, tuple) else value for name, value in values.items()}
