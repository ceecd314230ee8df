"""Open whatever holds a puzzle: a saved one or a cut file, by path or as bytes, or an object in memory."""

from __future__ import annotations

import math
import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from jigsaw.cut.sizes import usual_cell
from jigsaw.errors import JigsawError
from jigsaw.formats.saved import LARGEST_FILE
from jigsaw.inputs import sniff
from jigsaw.inputs.colors import parse_color
from jigsaw.inputs.drawing import read_drawing
from jigsaw.inputs.files import one_line, read_bytes
from jigsaw.inputs.rebuild.choose import CutFile
from jigsaw.jobs.result import Jigsaw
from jigsaw.options import Recipe
from jigsaw.options.table import flag, parsed
from jigsaw.puzzle import Puzzle
from jigsaw.verify.inspection import Inspection, inspect
from jigsaw.verify.invariants import validate
from jigsaw.verify.rules import Rules

if TYPE_CHECKING:
    from jigsaw.formats.saved.read import Saved
    from jigsaw.inputs.rebuild.read import Rebuilt

FileLike: TypeAlias = str | os.PathLike[str] | bytes
Length: TypeAlias = float | str | None
Size: TypeAlias = tuple[float, float] | str | None
Names: TypeAlias = str | Iterable[str] | None

# The sizes of a piece, in mm, past which a file's scale must be wrong. A file that states its units gets more trust.
_PLAUSIBLE_CELL = {"stated": (1, 400), "assumed": (3, 250), "unknown": (3, 250)}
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
        return sniff.mesh_kind(self.data, self.name)


@dataclass(frozen=True, eq=False)
class Source:
    """A puzzle and where it came from. One of `saved` and `rebuilt` is set, if that was a file."""

    puzzle: Puzzle
    name: str = "the puzzle"  # for messages
    paths: tuple[Path, ...] = ()  # which no output may replace
    own_rules: Rules | None = None  # those that it was made with
    saved: Saved | None = None
    rebuilt: Rebuilt | None = None

    @staticmethod
    def open(source: FileLike | File | Jigsaw | Puzzle, name: str | None, wanted: CutFile) -> Source:
        """Raises JigsawError if `source` holds no puzzle, or if it is no cut file and `wanted` describes one."""
        if isinstance(source, Jigsaw | Puzzle):
            refuse_cut_file_options(wanted, "the puzzle")
            if isinstance(source, Puzzle):
                validate(source)
                return Source(source)
            return Source(source.puzzle, paths=source._inputs, own_rules=source.design.rules)
        file = source if isinstance(source, File) else File.read(source, name)
        if sniff.is_drawing(file.data) or sniff.is_unreadable_drawing(file.data):  # the reader explains the latter
            from jigsaw.inputs.rebuild.read import MOST_SEGMENTS, rebuild

            rebuilt = rebuild(read_drawing(file.data, file.name, MOST_SEGMENTS), file.name, wanted)
            return Source(rebuilt.puzzle, file.name, file.paths, rebuilt=rebuilt)
        if file.mesh_kind:
            raise JigsawError(f"{file.name} is a mesh, which has no cut lines: give the SVG, DXF or saved puzzle")
        if file.name.lower().endswith(".json") or sniff.is_json(file.data):
            from jigsaw.formats.saved.read import read_saved

            refuse_cut_file_options(wanted, file.name)
            saved = read_saved(file.data, file.name)
            return Source(saved.puzzle, file.name, file.paths, saved.design.rules, saved=saved)
        raise JigsawError(f"{file.name} holds no puzzle: give a cut file (SVG or DXF) or a saved puzzle (JSON)")

    @property
    def is_apart(self) -> bool:
        """Whether this is a file of separate outlines, which does not show how they go together."""
        return self.rebuilt is not None and len(self.puzzle) > 1 and not len(self.puzzle.joints)

    @property
    def size_doubt(self) -> str | None:
        """Why a cut file's size cannot be right, worded to follow its name; None if it may be."""
        if self.rebuilt is None or self.rebuilt.is_sized_by_user:
            return None
        (width, height), cell = self.puzzle.size, usual_cell(self.puzzle)
        least, most = _PLAUSIBLE_CELL[self.rebuilt.units.certainty]
        if least <= cell <= most:
            return None
        return (
            f"reads as {width:,.4g} x {height:,.4g} mm, with pieces of {cell:,.3g} mm: give its true size with --size"
        )

    def rules(self, min_wall: Length = None, kerf: Length = None, fit_tolerance: Length = None) -> Rules:
        """Return the given limits; else those that it was made with; else the defaults of `make`."""
        given = parsed_limits(min_wall, kerf, fit_tolerance)
        if self.rebuilt and self.rebuilt.units.certainty == "unknown" and (given.get("min_wall") or given.get("kerf")):
            raise JigsawError(f"{self.name} has an unknown size, so walls in mm cannot be judged: give --size", "size")
        usual = self.own_rules or Rules(math.floor(usual_cell(self.puzzle) * 100 + 1e-6) / 1000)
        return replace(usual, **given)

    @property
    def notes(self) -> tuple[str, ...]:
        """What was assumed or left out in reading a cut file."""
        doubt = self.size_doubt
        return (*(self.rebuilt.notes if self.rebuilt else ()), *([f"it {doubt}"] if doubt else []))

    def inspected(self, rules: Rules, *, fits: bool) -> Inspection:
        """Judge the puzzle. For a cut file, the lengths and the travel are those of the file as it stands."""
        file = self.rebuilt
        if file is None:
            return inspect(self.puzzle, rules, fits=fits)
        found = inspect(self.puzzle, rules, fits=fits, crossings=file.crossings)
        report = replace(
            found.report,
            cut_length_mm=round(file.cut_length, 2),
            double_cut_mm=round(float(file.repeats.lengths().sum()), 2),
            travel_mm=round(file.travel, 2),
            notes=(*self.notes, *found.report.notes),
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


def parsed_limits(min_wall: Length, kerf: Length, fit_tolerance: Length) -> dict[str, Any]:
    """Return the limits that were given, in mm."""
    typed = {"min_wall": min_wall, "kerf": kerf, "fit_tolerance": fit_tolerance}
    recipe = Recipe(**typed)  # type: ignore[arg-type]
    return {name: getattr(recipe, name) for name, value in typed.items() if value is not None}


def parsed_cut_file(size: Size, cut_color: Names, cut_layer: Names) -> CutFile:
    colors = tuple(parsed("cut_color", parse_color, color) or "none" for color in _as_names(cut_color))
    return CutFile(Recipe(size=size).size, colors, _as_names(cut_layer))  # type: ignore[arg-type]


def _as_names(given: Names) -> tuple[str, ...]:
    if given is None:
        return ()
    names = [given] if isinstance(given, str) or not isinstance(given, Iterable) else given
    return tuple(str(name).strip() for name in names)


def refuse_cut_file_options(wanted: CutFile, name: str) -> None:
    for option, value in (("size", wanted.size), ("cut_color", wanted.colors), ("cut_layer", wanted.layers)):
        if value:
            raise JigsawError(f"{flag(option)} describes an SVG or DXF cut file, and {name} is none", option)
