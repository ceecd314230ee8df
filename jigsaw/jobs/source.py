"""Open whatever holds a puzzle: a saved one or a cut file, by path or as bytes."""

from __future__ import annotations

import math
import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from jigsaw.errors import JigsawError
from jigsaw.inputs.drawing import is_drawing, read_drawing
from jigsaw.inputs.files import one_line, read_bytes
from jigsaw.jobs.cell import usual_cell
from jigsaw.options import Recipe
from jigsaw.puzzle import Puzzle, validate
from jigsaw.verify.inspection import Inspection, inspect
from jigsaw.verify.report import Limits

if TYPE_CHECKING:
    from jigsaw.formats.saved import Saved
    from jigsaw.inputs.rebuild.read import Rebuilt

FileLike: TypeAlias = str | os.PathLike[str] | bytes
Length: TypeAlias = float | str | None

LARGEST_FILE = 500_000_000

_NEED_JOINTS = "corner", "edge", "interior", "border", "loose_joints", "unheld_pieces", "false_fits", "silhouettes"


@dataclass(frozen=True, eq=False)
class File:
    data: bytes
    name: str  # for messages
    paths: tuple[Path, ...]  # its own, which no output may replace

    @staticmethod
    def read(source: FileLike, name: str | None) -> File:
        if isinstance(source, bytes | bytearray | memoryview):
            name = one_line(name or "the file")
            return File(read_bytes(bytes(source), name, LARGEST_FILE), name, ())
        if not isinstance(source, str | os.PathLike):
            raise JigsawError(f"give a path, bytes or a puzzle, not {type(source).__name__}")
        path = Path(source).expanduser()
        name = one_line(name or path, 400)
        return File(read_bytes(path, name, LARGEST_FILE), name, (path,))

    @property
    def mesh_kind(self) -> str | None:
        """The format of a mesh: by content where that tells, else by name."""
        data, suffix = self.data, self.name.lower().rpartition(".")[2]
        if data.startswith(b"glTF"):
            return "glb"
        if len(data) == 84 + 50 * int.from_bytes(data[80:84], "little") or data[:5].lower() == b"solid":
            return "stl"
        if data.startswith(b"PK\3\4") and b"3dmodel" in data[-65536:].lower():
            return "3mf"
        return suffix if suffix in ("stl", "glb", "obj", "3mf") and not is_drawing(data) else None


@dataclass(frozen=True, eq=False)
class Source:
    """One of `saved` and `rebuilt` is set, if the puzzle came from a file."""

    puzzle: Puzzle
    saved: Saved | None = None
    rebuilt: Rebuilt | None = None

    @staticmethod
    def of_puzzle(puzzle: Puzzle) -> Source:
        """Raises JigsawError if the caller's arrays break the model's invariants."""
        validate(puzzle)
        return Source(puzzle)

    @staticmethod
    def of(file: File) -> Source:
        if is_drawing(file.data):
            from jigsaw.inputs.rebuild.read import rebuild

            rebuilt = rebuild(read_drawing(file.data, file.name), file.name)
            return Source(rebuilt.puzzle, rebuilt=rebuilt)
        if file.mesh_kind:
            raise JigsawError(f"{file.name} is a mesh, which has no cut lines: give the SVG, DXF or saved puzzle")
        if file.name.lower().endswith(".json") or file.data[:200].lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n")[:1] == b"{":
            from jigsaw.formats.saved import read_saved

            saved = read_saved(file.data, file.name)
            return Source(saved.puzzle, saved=saved)
        if file.data.startswith((b"%PDF", b"%!PS", b"AC10")):
            read_drawing(file.data, file.name)  # which says what to do with these
        raise JigsawError(f"{file.name} holds no puzzle: give a cut file (SVG or DXF) or a saved puzzle (JSON)")

    @property
    def is_apart(self) -> bool:
        """Whether this is a file of separate outlines, which does not show how they go together."""
        return self.rebuilt is not None and len(self.puzzle) > 1 and not len(self.puzzle.joints)

    def limits(self, min_wall: Length = None, kerf: Length = None, fit_tolerance: Length = None) -> Limits:
        """The given ones; else those that it was saved with; else the defaults of `make`."""
        given = parsed_limits(min_wall, kerf, fit_tolerance)
        usual = self.saved.limits if self.saved else Limits(math.floor(usual_cell(self.puzzle) * 100 + 1e-6) / 1000)
        return replace(usual, **given)

    def inspected(self, limits: Limits, *, fits: bool) -> Inspection:
        """Lengths and travel are those of the file as it stands."""
        file = self.rebuilt
        if file is None:
            return inspect(self.puzzle, limits, fits=fits)
        found = inspect(self.puzzle, limits, fits=fits, crossings=file.crossings)
        report = replace(
            found.report,
            cut_length_mm=round(file.cut_length, 2),
            double_cut_mm=round(float(file.repeats.lengths().sum()), 2),
            travel_mm=round(file.travel, 2),
            notes=file.notes,
        )
        if self.is_apart:
            unknown: dict[str, Any] = dict.fromkeys(_NEED_JOINTS)
            note = "the outlines lie apart, so joints and the border cannot be judged: check the assembled cut too"
            report = replace(
                report,
                border_check=f"{len(self.puzzle):,} separate outlines",
                notes=(*report.notes, note),
                **unknown,
            )
        return replace(found, report=report)


def parsed_limits(min_wall: Length, kerf: Length, fit_tolerance: Length) -> dict[str, float]:
    """Those that were given, in mm."""
    typed = {"min_wall": min_wall, "kerf": kerf, "fit_tolerance": fit_tolerance}
    recipe = Recipe(**typed)  # type: ignore[arg-type]
    return {name: getattr(recipe, name) for name, value in typed.items() if value is not None}
