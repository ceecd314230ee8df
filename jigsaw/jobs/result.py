"""The object that Python users hold."""

from __future__ import annotations

import io
import math
import os
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, Unpack

import numpy as np
from numpy.typing import NDArray

from jigsaw.cut.advice import refusal
from jigsaw.cut.plan import MOST_IN_MEMORY
from jigsaw.design import Design
from jigsaw.errors import JigsawError, Unmet, UnsoundError, list_faults
from jigsaw.formats import FILE_NAMES, NAMED_BY_OPTION
from jigsaw.formats.job import Job
from jigsaw.jobs.board import Board, Built, Planned
from jigsaw.jobs.pieces import PieceName, Pieces
from jigsaw.jobs.run import Progress
from jigsaw.jobs.write import PathLike, Targets, as_paths, write
from jigsaw.options import Output, Recipe, given_options, preset_options, specs
from jigsaw.options.table import flag, parsed
from jigsaw.options.values import whole
from jigsaw.puzzle import Puzzle
from jigsaw.verify.faults import find_faults
from jigsaw.verify.locks import grips
from jigsaw.verify.report import Report
from jigsaw.verify.rules import Rules

if TYPE_CHECKING:
    from concurrent.futures import Executor

    import trimesh
    from PIL.Image import Image

    from jigsaw.inputs.crop import Box
    from jigsaw.options.typed import TrimeshOptions, WriteOptions

_LIMITS = ("kerf", "min_wall")


class Jigsaw:
    """A puzzle with its design and its verdict. `make`, `load` and `edit` return one."""

    def __init__(
        self,
        design: Design,
        board: Board,
        report: Report,
        inputs: Iterable[Path] = (),
        passed: Rules | None = None,
        crop: Box | None = None,
    ) -> None:
        """`inputs` are files that no output may replace. A saved puzzle has the rules that it `passed` then."""
        self.design = design
        """All that was asked for. Every output follows it, unless an option says otherwise."""
        self.crop = crop
        """The part of the picture that `make` kept: x, y, width and height, in fractions of it."""
        self.report = replace(report, seed=design.recipe.seed)
        self._board, self._inputs, self._passed = board, tuple(inputs), passed

    def __repr__(self) -> str:
        return f"<Jigsaw: {self.report.border_check}>"

    def __len__(self) -> int:
        return self.report.pieces

    @property
    def puzzle(self) -> Puzzle:
        """The arrays of cuts and pieces. A large grid that was only streamed is built now."""
        if isinstance(self._board, Planned):
            if len(self) > MOST_IN_MEMORY:
                raise JigsawError(f"only {MOST_IN_MEMORY:,} pieces are held in memory at once: write them to a file")
            with self._advising():
                puzzle, findings = self._board.build(self._board.bands(whole=True)[0])
            self._board = Built(puzzle, self._board.report(findings))
        return self._board.puzzle

    @cached_property
    def pieces(self) -> Pieces:
        """Each piece, by its id or by (column, row)."""
        return Pieces(self.puzzle, self.design)

    @property
    def picture(self) -> Image | None:
        """Upright, in sRGB, and cropped to the board."""
        return self.design.picture.image if self.design.picture else None

    def write(
        self,
        *outputs: PathLike | Iterable[PathLike] | IO[Any],
        pieces: Iterable[PieceName] | None = None,
        executor: Executor | None = None,
        progress: Progress | None = None,
        **options: Unpack[WriteOptions],
    ) -> Report:
        """Write all of the files or none. `pieces` lists ids, or (column, row) on a grid.

        `options` overrule those for output that the puzzle was made with, and a `kerf` or `min_wall` is proven now.
        An output may be an open file. Its name's suffix gives its format, unless `format` does.
        """
        format = options.pop("format", None)
        if any(isinstance(output, io.IOBase) for output in outputs):
            return self._write_to_open_files(outputs, format, {"pieces": pieces, **options})
        force, given = options.pop("force", False), given_options(options)
        design, output = self._written_with(given)
        design, verdict = self._held_to(design, given)
        notes = self._unfollowed(given)
        if verdict.sound is False:
            is_excused = self._was_called_sound(verdict, design.rules)
            notes.insert(0, _unsound_warning(verdict, is_excused, force))
            design = replace(design, is_forced=not is_excused)
        board = self._board if verdict is self.report else Built(self.puzzle, verdict)
        if pieces is not None:
            chosen = self.puzzle.select(self.pieces.positions(pieces))
            names = ", ".join(chosen.names()[:6]) + " and others" * (len(chosen) > 6)
            note = f"Wrote only {names}."
            board = Built(chosen, replace(verdict, notes=(*verdict.notes, note)))
        is_partial = isinstance(board, Built) and (pieces is not None or not board.puzzle.is_whole)
        if is_partial and "tray" not in given:
            output = replace(output, tray=False)
        paths = as_paths(path for item in outputs for path in as_paths(item))
        with self._advising():
            targets = Targets(paths, output, frozenset(given), self._inputs, executor, progress)
            _, report = write(design, board, targets, is_partial)
        return replace(report, notes=(*report.notes, *notes))

    def _write_to_open_files(self, outputs: Iterable[Any], format: str | None, options: dict[str, Any]) -> Report:
        """Nothing goes to an open file before all the outputs have been made."""
        files: list[Any] = [output for output in outputs if isinstance(output, io.IOBase)]
        contents = [self.to_bytes(format or _suffix_of(file), **options) for file in files]
        report = self.write(*(output for output in outputs if output not in files), **options)
        for file, data in zip(files, contents, strict=True):
            file.write(data.decode() if isinstance(file, io.TextIOBase) else data)
        return report

    def to_files(self, *formats: str, **options: Any) -> dict[str, bytes]:
        """The files that `write` gives for these formats, by name, such as "puzzle.obj" and "puzzle.mtl".

        A format is a suffix, or one of sprites, atlas, paper, print and stl_pieces. `options` are those of `write`.
        """
        with tempfile.TemporaryDirectory() as folder:
            names = [str(format).lstrip(".").lower().replace("-", "_") for format in formats]
            paths = {name: Path(folder, FILE_NAMES.get(name, f"puzzle.{name}")) for name in names}
            by_option: dict[str, Any] = {name: paths.pop(name) for name in NAMED_BY_OPTION if name in paths}
            self.write(*paths.values(), **by_option, **options)
            written = sorted(path for path in Path(folder).rglob("*") if path.is_file())
            return {path.relative_to(folder).as_posix(): path.read_bytes() for path in written}

    def to_bytes(self, format: str, *, pieces: Iterable[PieceName] | None = None, **options: Any) -> bytes:
        """The contents of the one file that `to_files` gives for this format, such as "svg" or "glb".

        Raises JigsawError if that output is several files, as an OBJ with its texture or a cut of many sheets is.
        """
        files = self.to_files(format, pieces=pieces, **options)
        if len(files) > 1:
            names = ", ".join(list(files)[:4])
            raise JigsawError(f"this output is {len(files)} files ({names}): get them from to_files, or give a path")
        return next(iter(files.values()))

    def to_shapely(self, tolerance: float = 0.01) -> NDArray[Any]:
        """A polygon for each piece, in mm with y down, within `tolerance` of the curves."""
        return self.puzzle.flatten(tolerance).to_shapely()

    def to_trimesh(self, **options: Unpack[TrimeshOptions]) -> list[trimesh.Trimesh]:
        """A watertight mesh for each piece, in its place: mm, z up.

        Takes the options for solids. With `texture=True` the meshes carry the picture, and so have seams.
        """
        from jigsaw.formats.trimeshes import to_trimeshes

        texture = options.pop("texture", False)
        known = [name for name, spec in specs(Output).items() if spec.group == "solids"]
        for name in sorted(options.keys() - {"preset", *known}):
            raise JigsawError(f"to_trimesh takes only {', '.join(known)}, preset and texture, not {name}", name)
        return to_trimeshes(Job(*self._written_with(options), len(self)), self.puzzle, texture)

    def to_image(self, longer_side: int | None = None) -> Image:
        """The preview that a .png output gets."""
        from jigsaw.formats.png import preview

        side = None if longer_side is None else parsed("longer_side", whole(1, 8000), longer_side)
        return preview(self.puzzle, self.picture, side)

    def _repr_png_(self) -> bytes | None:
        if isinstance(self._board, Planned):
            return None
        data = io.BytesIO()
        self.to_image(900).save(data, "PNG")
        return data.getvalue()

    @contextmanager
    def _advising(self) -> Iterator[None]:
        """Turn a guarantee that a planned board cannot meet into a refusal that names settings that work."""
        try:
            yield
        except Unmet as unmet:
            assert isinstance(self._board, Planned), "only building raises Unmet"
            raise refusal(self._board.plan, unmet, self._board.picture) from None

    def _was_called_sound(self, verdict: Report, rules: Rules) -> bool:
        """Whether this is a saved puzzle that passed the proof of its day, held to the rules that it had then.

        Cuts that cross other than at the tip of a needle never passed any proof, so such a file has been altered.
        """
        passed = self._passed
        if passed is None or (verdict.crossings or 0) > (verdict.needles or 0):
            return False
        return rules.width <= passed.width and rules.kerf <= passed.kerf

    def _held_to(self, design: Design, given: Mapping[str, Any]) -> tuple[Design, Report]:
        """Prove a kerf and wall that are given now, or those of a preset, unless the puzzle was given its own."""
        presets = preset_options(given.get("preset", ()))
        wanted = {name: presets[name] for name in _LIMITS if name in presets and getattr(design.recipe, name) is None}
        design = design.held_to(**wanted | {name: given[name] for name in _LIMITS if name in given})
        rules = design.rules
        if rules == self.design.rules or self.report.crossings:
            return design, self.report
        figures: dict[str, Any] = find_faults(self.puzzle, rules, fits=False).metrics() | {
            "false_fits": self.report.false_fits
        }
        return design, replace(self.report, min_wall_mm=round(rules.min_wall, 3), kerf_mm=rules.kerf, **figures)

    def _unfollowed(self, given: Mapping[str, Any]) -> list[str]:
        """Return a note if a preset would shape the cut in a way that this puzzle was not."""
        presets, own = preset_options(given.get("preset", ())), self.design.recipe
        shaping = [name for name in presets if name in specs(Recipe) and name not in _LIMITS]
        names = [name for name in shaping if getattr(own, name) not in (presets[name], (presets[name],))]
        return [f"The cut is already made, so it keeps its own {', '.join(map(flag, names))}."] if names else []

    def _written_with(self, options: Mapping[str, Any]) -> tuple[Design, Output]:
        """As `Design.written_with`. A wider gap than was proven is proven now."""
        for name in sorted(options.keys() & specs(Recipe).keys() - set(_LIMITS)):
            raise JigsawError(f"{name} decides the cut, so it is an option of make", name)
        design, output = self.design.written_with(options)
        if (gap := output.gap or 0) > design.rules.gap:
            joints = grips(self.puzzle.curves.take(self.puzzle.joints))
            if gap >= (weakest := joints[joints > design.rules.gap].min(initial=np.inf)):
                most = math.floor(weakest * 100 - 0.01) / 100
                raise JigsawError(f"--gap {gap:g} would unlock joints: use {most:g} or less", "gap", most)
        return design, output


def _unsound_warning(verdict: Report, was_called_sound: bool, force: bool) -> str:
    """Return the warning with which an unsound puzzle is written. Raises UnsoundError if it may not be."""
    faults = list_faults(verdict)
    if was_called_sound:
        return f"Warning: this puzzle passed when it was saved, but today's stricter check finds faults ({faults})."
    if force:
        return f"Warning: written because of --force, but not sound ({faults})."
    raise UnsoundError(verdict)


def _suffix_of(file: object) -> str:
    if not (suffix := os.path.splitext(str(getattr(file, "name", "")))[1]):
        raise JigsawError("this open file has no name to tell its format by: give format='svg' or another", "format")
    return suffix
