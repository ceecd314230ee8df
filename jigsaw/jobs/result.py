"""The object that Python users hold."""

from __future__ import annotations

import io
import math
import os
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from numbers import Integral
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, TypeAlias, Unpack

import numpy as np
from numpy.typing import NDArray

from jigsaw.cut.advice import check_room, refusal
from jigsaw.cut.plan import MOST_IN_MEMORY
from jigsaw.errors import JigsawError, Unmet, UnsoundError, list_faults
from jigsaw.formats import prepare_all
from jigsaw.formats.job import Job, PuzzleInfo, check_bevel
from jigsaw.formats.staging import Staging
from jigsaw.jobs.board import Board, Built, Planned
from jigsaw.jobs.pieces import Pieces
from jigsaw.jobs.run import Progress, run
from jigsaw.options import Output, Recipe, preset_names, preset_options, read_options, specs
from jigsaw.options.table import flag, parsed
from jigsaw.options.values import whole
from jigsaw.puzzle import Puzzle
from jigsaw.verify.faults import find_faults
from jigsaw.verify.locks import grips
from jigsaw.verify.report import Report
from jigsaw.verify.small_parts import small_parts_warning

if TYPE_CHECKING:
    from concurrent.futures import Executor

    import trimesh
    from PIL.Image import Image

    from jigsaw.formats.saved import Saved
    from jigsaw.inputs.crop import Box
    from jigsaw.options.typed import TrimeshOptions, WriteOptions

PathLike: TypeAlias = str | os.PathLike[str]
PieceName: TypeAlias = int | str | tuple[int, int]

_LIMITS = ("kerf", "min_wall")


class Jigsaw:
    """A puzzle with its picture and its verdict. `make` and `load` return one."""

    def __init__(
        self,
        board: Board,
        info: PuzzleInfo,
        report: Report,
        inputs: Iterable[Path] = (),
        saved: Saved | None = None,
        crop: Box | None = None,
    ) -> None:
        self._saved = saved
        self.crop = crop
        """The part of the picture that `make` kept: x, y, width and height, in fractions of it."""
        self._board, self._info, self._inputs = board, info, tuple(inputs)
        seed = info.options.get("seed")
        self.report = replace(report, seed=seed) if report.seed is None and type(seed) is int else report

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
            with _advising(self._board, self._info):
                puzzle, findings = self._board.build(self._board.bands(whole=True)[0])
            self._board = Built(puzzle, self._board.report(findings))
        return self._board.puzzle

    @property
    def pieces(self) -> Pieces:
        """Each piece's id, class, neighbors and polygon."""
        return Pieces(self.puzzle)

    @property
    def picture(self) -> Image | None:
        """Upright, in sRGB, and cropped to the board."""
        return self._info.picture.image if self._info.picture else None

    def write(
        self,
        *outputs: PathLike | Iterable[PathLike] | IO[Any],
        pieces: Iterable[PieceName] | None = None,
        executor: Executor | None = None,
        progress: Progress | None = None,
        **options: Unpack[WriteOptions],
    ) -> Report:
        """Write all of the files or none. `pieces` lists ids, or (column, row) on a grid; `options` are for output.

        An output may be an open file. Its name's suffix gives its format, unless `format` does.
        """
        format = options.pop("format", None)
        if any(isinstance(output, io.IOBase) for output in outputs):
            return self._write_to_open_files(outputs, format, {"pieces": pieces, **options})
        force = options.pop("force", False)
        presets = preset_options(options.get("preset") or ())
        info, verdict = self._held_to(presets)
        warning = []
        if verdict.sound is False:
            warning = [self._excuse(verdict, info, force)]
            if not self._was_called_sound(verdict, info):
                info = replace(info, options=info.options | {"force": True})
        output = self._output(options)
        board = self._board if verdict is self.report else Built(self.puzzle, verdict)
        if pieces is not None:
            chosen = self.puzzle.select(_positions(self.puzzle, pieces))
            names = ", ".join(chosen.names()[:6]) + " and others" * (len(chosen) > 6)
            note = f"Wrote only {names}. The counts are the whole puzzle's."
            board = Built(chosen, replace(verdict, notes=(*verdict.notes, note)))
            info = replace(info, piece_count=len(board.puzzle), partial=True)
        paths = [path for item in outputs for path in as_paths(item)]
        _, report = write(
            board, info, output, paths, options, protected=self._inputs, executor=executor, progress=progress
        )
        return replace(report, notes=(*report.notes, *warning, *self._unfollowed(presets)))

    def _write_to_open_files(self, outputs: Iterable[Any], format: str | None, options: dict[str, Any]) -> Report:
        """Nothing goes to an open file before all the outputs have been made."""
        files: list[Any] = [output for output in outputs if isinstance(output, io.IOBase)]
        contents = [self.to_bytes(format or _suffix_of(file), **options) for file in files]
        report = self.write(*(output for output in outputs if output not in files), **options)
        for file, data in zip(files, contents, strict=True):
            file.write(data.decode() if isinstance(file, io.TextIOBase) else data)
        return report

    def to_bytes(self, format: str, *, pieces: Iterable[PieceName] | None = None, **options: Any) -> bytes:
        """The contents of the file that `write` gives for this suffix, such as "svg" or "glb".

        Raises JigsawError if that output is several files, as an OBJ with its texture or a cut of many sheets is.
        """
        with tempfile.TemporaryDirectory() as folder:
            files = self.write(Path(folder) / f"puzzle.{str(format).lstrip('.')}", pieces=pieces, **options).files
            if len(files) > 1:
                names = ", ".join(Path(file).name for file in files)
                raise JigsawError(f"this output is {len(files)} files ({names}), so it needs a path to write to")
            return Path(files[0]).read_bytes()

    def to_shapely(self, tolerance: float = 0.01) -> NDArray[Any]:
        """A polygon for each piece, in mm with y down, within `tolerance` of the curves."""
        return self.puzzle.flatten(tolerance).to_shapely()

    def to_trimesh(self, **options: Unpack[TrimeshOptions]) -> list[trimesh.Trimesh]:
        """A watertight mesh for each piece, in its place: mm, z up.

        Takes the options for solids. With `texture=True` the meshes carry the picture, and so have seams.
        """
        from jigsaw.formats.trimeshes import to_trimeshes

        texture = options.pop("texture", False)
        for name in sorted(options.keys() - {"preset", *remembered_options()}):
            raise JigsawError(
                f"to_trimesh takes only {', '.join(remembered_options())}, preset and texture, not {name}", name
            )
        return to_trimeshes(Job(self._info, self._output(options), Staging()), self.puzzle, texture)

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

    def _was_called_sound(self, verdict: Report, info: PuzzleInfo) -> bool:
        """Whether this is a saved puzzle that passed the proof of its day, held to the limits that it had then.

        Cuts that cross other than at the tip of a needle never passed any proof, so such a file has been altered.
        """
        saved = self._saved
        if saved is None or saved.options.get("force") or (verdict.crossings or 0) > (verdict.needles or 0):
            return False
        return info.limits.width <= saved.limits.width and info.limits.kerf <= saved.limits.kerf

    def _excuse(self, verdict: Report, info: PuzzleInfo, force: bool) -> str:
        """The warning with which an unsound puzzle is written. Raises UnsoundError if it may not be."""
        if self._was_called_sound(verdict, info):
            faults = list_faults(verdict)
            return f"Warning: this puzzle passed when it was saved, but today's stricter check finds faults ({faults})."
        if force:
            return f"Warning: written because of --force, but not sound ({list_faults(verdict)})."
        raise UnsoundError(verdict)

    def _held_to(self, presets: Mapping[str, Any]) -> tuple[PuzzleInfo, Report]:
        """A preset's kerf and wall are proven now, unless the puzzle was given its own."""
        info = self._info
        wanted = {name: presets[name] for name in _LIMITS if name in presets and name not in info.stated}
        limits = replace(info.limits, **wanted)
        if limits == info.limits or self.report.crossings:
            return info, self.report
        figures: dict[str, Any] = find_faults(self.puzzle, limits, fits=False).figures() | {
            "false_fits": self.report.false_fits
        }
        verdict = replace(self.report, min_wall_mm=round(limits.min_wall, 3), kerf_mm=limits.kerf, **figures)
        return replace(info, limits=limits, options=info.options | wanted), verdict

    def _unfollowed(self, presets: Mapping[str, Any]) -> list[str]:
        """A note if a preset would shape the cut in a way that this puzzle was not."""
        own, shaping = self._info.options, specs(Recipe).keys() - set(_LIMITS)
        names = [name for name, value in presets.items() if name in shaping and own.get(name) not in (value, [value])]
        return [f"The cut is already made, so it keeps its own {', '.join(map(flag, names))}."] if names else []

    def _output(self, options: Mapping[str, Any]) -> Output:
        """The given options, over the remembered ones. A wider gap than was proven is proven now."""
        if late := sorted(options.keys() & specs(Recipe).keys()):
            raise JigsawError(
                f"{late[0]} decides the cut, so it is an option of make" + " and load" * (late[0] in _LIMITS), late[0]
            )
        given = {name: value for name, value in options.items() if value is not None}
        overruled = preset_options(given.get("preset", ()))
        remembered = {name: self._info.options.get(name) for name in remembered_options() if name not in overruled}
        output = read_options(remembered | given)[1]
        if (output.gap or 0) > self._info.grip:
            joints = grips(self.puzzle.curves.take(self.puzzle.joints))
            weakest = joints[joints > self._info.grip].min(initial=np.inf)
            if (output.gap or 0) >= weakest:
                most = math.floor(weakest * 100 - 0.01) / 100
                raise JigsawError(f"--gap {output.gap:g} would unlock joints: use {most:g} or less", "gap")
        return output


def stated_limits(options: Mapping[str, Any]) -> frozenset[str]:
    """From the options that made a puzzle, in which a kerf of 0 and a wall of None are the defaults."""
    return frozenset(["kerf"] * bool(options.get("kerf")) + ["min_wall"] * (options.get("min_wall") is not None))


def remembered_options() -> list[str]:
    return [name for name, spec in specs(Output).items() if spec.group == "solids"]


def write(
    board: Board,
    info: PuzzleInfo,
    output: Output,
    outputs: Iterable[PathLike],
    given: Mapping[str, Any],
    *,
    protected: Iterable[Path] = (),
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> tuple[Board, Report]:
    check_bevel(output, info.cell)
    asked = {name for name, value in given.items() if value is not None}
    recorded = {name: getattr(output, name) for name in remembered_options()}
    recorded |= {} if output.grow is None else {"grow": output.grow}
    with _advising(board, info), Staging(protected) as files:
        job = Job(replace(info, options=info.options | recorded), output, files)
        writers = prepare_all(job, list(dict.fromkeys(Path(path).expanduser() for path in outputs)), asked)
        is_new = isinstance(board, Planned)
        if isinstance(board, Planned):
            check_room(board.plan)
        board, report = run(board, writers, output.jobs, executor, progress)
        if is_new and report.sound is False:
            raise UnsoundError(report)
    if "kids" in preset_names(given.get("preset") or ()) and isinstance(board, Built):
        job.note(small_parts_warning(board.puzzle))
    return board, replace(report, notes=(*report.notes, *job.notes), files=tuple(map(str, files.written)), **job.facts)


@contextmanager
def _advising(board: Board, info: PuzzleInfo) -> Iterator[None]:
    """Turns a guarantee that a planned board cannot meet into a refusal that names settings that work."""
    try:
        yield
    except Unmet as unmet:
        assert isinstance(board, Planned), "only building raises Unmet"
        raise refusal(board.plan, unmet, info.options.get("gap") or 0.0, board.picture) from None


def _suffix_of(file: object) -> str:
    if not (suffix := os.path.splitext(str(getattr(file, "name", "")))[1]):
        raise JigsawError("this open file has no name to tell its format by: give format='svg' or another", "format")
    return suffix


def as_paths(given: Any) -> list[PathLike]:
    paths: list[Any] = (
        list(given) if isinstance(given, Iterable) and not isinstance(given, str | bytes | io.IOBase) else [given]
    )
    for path in paths:
        if not isinstance(path, str | os.PathLike):
            raise JigsawError(f"an output is a path, such as 'cut.svg', not {type(path).__name__}")
    return paths


def _positions(puzzle: Puzzle, pieces: Iterable[PieceName]) -> NDArray[np.int64]:
    if puzzle.grid and isinstance(pieces, tuple) and len(pieces) == 2 and all(isinstance(n, Integral) for n in pieces):
        both = f"{pieces[0]}, {pieces[1]}"
        raise JigsawError(
            f"pieces=({both}) could mean two things: give [({both})] for a column and row, or [{both}] for two ids",
            "piece",
        )
    names = {name: place for place, name in enumerate(puzzle.names())}
    names |= {f"piece_{number}": place for place, number in enumerate(puzzle.piece_id.tolist())}
    found = set()
    for piece in [pieces] if isinstance(pieces, str | Integral) else pieces:
        text = ",".join(map(str, piece)) if isinstance(piece, tuple | list | np.ndarray) else str(piece)
        words = text.lower().removeprefix("piece_").strip("() ").replace(",", " ").replace("_", " ").split()
        name = "piece_" + "_".join(word.lstrip("0") or "0" for word in words)
        if name not in names:
            cells = f", or column,row from 0,0 to {puzzle.grid[0] - 1},{puzzle.grid[1] - 1}" if puzzle.grid else ""
            span = f"{puzzle.piece_id[0]} to {puzzle.piece_id[-1]}"
            raise JigsawError(f"there is no piece {piece!r}: give an id from {span}{cells}", "piece")
        found.add(names[name])
    if not found:
        raise JigsawError("no piece was named: leave `pieces` out to write them all", "piece")
    return np.array(sorted(found))
