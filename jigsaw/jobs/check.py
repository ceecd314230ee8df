"""The inspector: anyone's cut file, saved puzzle or mesh."""

from __future__ import annotations

import os
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from jigsaw.errors import JigsawError
from jigsaw.formats.staging import Staging
from jigsaw.jobs.result import Jigsaw
from jigsaw.jobs.source import (
    File,
    FileLike,
    Length,
    Names,
    Size,
    Source,
    parsed_cut_file,
    parsed_limits,
    refuse_cut_file_options,
)
from jigsaw.puzzle import Puzzle
from jigsaw.verify.inspection import Inspection
from jigsaw.verify.report import Report

if TYPE_CHECKING:
    from jigsaw.verify.meshes import Footprint, MeshReport

_NOTHING_TO_MARK = "a mesh has no cut lines to mark: leave out -o, or check the SVG, DXF or saved puzzle"


@dataclass(frozen=True, eq=False)
class Verdict:
    """What `check` found."""

    report: Report | MeshReport
    _found: tuple[Source, Inspection] | None = field(default=None, repr=False)
    _footprints: list[Footprint] = field(default_factory=list, repr=False)  # of a mesh's bodies

    @property
    def sound(self) -> bool:
        return bool(self.report.sound)

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return {key: value for key, value in self.report.to_dict().items() if key != "seed"}

    def marked_svg(self) -> str:
        """The puzzle with each fault marked, and a legend."""
        from jigsaw.formats.marked import marked_svg

        if self._found is None:
            raise JigsawError(_NOTHING_TO_MARK)
        source, inspection = self._found
        file = source.rebuilt
        return marked_svg(source.puzzle, inspection, (file.repeats, file.strays) if file else None)


def check(
    source: FileLike | Jigsaw | Puzzle,
    *,
    name: str | None = None,
    min_wall: Length = None,
    kerf: Length = None,
    fit_tolerance: Length = None,
    output: str | os.PathLike[str] | None = None,
    size: Size = None,
    cut_color: Names = None,
    cut_layer: Names = None,
) -> Verdict:
    """Judge an SVG, DXF, saved puzzle, STL, GLB, OBJ or 3MF (a path, or bytes and `name`), a `Jigsaw` or a `Puzzle`.

    A limit that is not given is the saved one, or else the default of `make`. `output` is an SVG file for the
    marked drawing. Faults are in the verdict; JigsawError means that the file could not be judged.
    For a cut file, `size` is the puzzle's true size, and `cut_color` and `cut_layer` say which lines are cuts.
    """
    given, target = parsed_limits(min_wall, kerf, fit_tolerance), drawing_path(output)
    wanted = parsed_cut_file(size, cut_color, cut_layer)
    read = source if isinstance(source, Jigsaw | Puzzle) else File.read(source, name)
    if isinstance(read, File) and (kind := read.mesh_kind):
        from jigsaw.inputs.meshes import read_meshes
        from jigsaw.verify.meshes import inspect_meshes

        if target:
            raise JigsawError(_NOTHING_TO_MARK, "output")
        refuse_cut_file_options(wanted, read.name)
        notes = ["walls, locks and fits are judged on cut lines, not on meshes"] if given else []
        report, footprints = inspect_meshes(read_meshes(read.data, kind, read.name), notes)
        return Verdict(report, None, footprints)
    opened = Source.open(read, name, wanted)
    rules = opened.rules(**given)
    with Staging(opened.paths) as files:
        drawing = files.file(target) if target else None
        found = opened.inspected(rules, fits=True)
        verdict = Verdict(replace(found.report, files=tuple(map(str, files.written))), (opened, found))
        if drawing:
            drawing.write(verdict.marked_svg().encode())
    return verdict


def drawing_path(output: str | os.PathLike[str] | None) -> Path | None:
    if output is None:
        return None
    if Path(output).suffix.lower() != ".svg":
        raise JigsawError(f"cannot write {os.fspath(output)!r}: the drawing is an SVG, so end it in .svg", "output")
    return Path(output).expanduser()
