"""Named solids on a printer's bed: the one model behind 3MF, and behind any STL that is not simply streamed."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import BinaryIO

import numpy as np

from jigsaw.errors import JigsawError
from jigsaw.formats.job import Job, Writer
from jigsaw.formats.workshop.arrange import Moves, Placing, Room, arrange, check_layout
from jigsaw.formats.workshop.files import numbered_files
from jigsaw.geometry.ragged import Floats, Ints
from jigsaw.puzzle import Puzzle
from jigsaw.solid.build import SolidSpec
from jigsaw.solid.extrude import on_grid
from jigsaw.solid.relief import Relief
from jigsaw.solid.tray import recessed, tray_plan

_ROOM = Room(margin=2.0, rim=0.0)
_AT_ONCE = 256
_TRAY_PLAY = 0.1
_TRAY_FLOOR = 1.6
_TRAY_DEPTH = 0.8  # of a piece's thickness, so that fingers can lift one
_MOST_RELIEF_TRIANGLES = 20_000_000


@dataclass(frozen=True, eq=False)
class Part:
    """A closed mesh with z up. Until it is placed, it lies where it does on the board, with y negated."""

    name: str
    vertices: Floats
    faces: Ints

    def bounds(self) -> Floats:
        """Low and high, in the board's coordinates."""
        points = self.vertices[:, :2] * [1, -1]
        return np.array([points.min(axis=0), points.max(axis=0)])

    def placed(self, move: Moves, bed_depth: float, pitch: float) -> "Part":
        x, y = Moves(move.headings, on_grid(move.shifts, pitch))(self.vertices[:, :2] * [1, -1]).T
        top = math.ceil(bed_depth / pitch - 1e-6) * pitch
        return replace(self, vertices=np.stack([x, top - y, self.vertices[:, 2]], axis=1))


@dataclass(frozen=True)
class SolidFormat:
    name: str
    write: Callable[[BinaryIO, Iterable[Part]], None]
    pitch: Callable[[float], float]  # of the grid that it holds exactly, up to this far from the origin
    bytes_a_triangle: int
    most_triangles: int

    def prepare(self, job: Job, target: Path) -> Writer:
        check_layout(job)
        triangles = count_triangles(job)
        if triangles > self.most_triangles:
            most = job.info.piece_count * self.most_triangles // triangles
            raise JigsawError(f"{self.name} holds about {most:,} such pieces: use fewer, or write SVG or OBJ")
        job.files.scratch(target)  # refuses now if the folder cannot be written
        return partial(self._write_plates, job, target, triangles * self.bytes_a_triangle)

    def _write_plates(self, job: Job, target: Path, expected_bytes: int, puzzle: Puzzle) -> None:
        if "plates" not in job.shared:
            extras = {"tray": tray(job, puzzle, 2.0**-7).bounds() + np.c_[[-0.02, 0.02]]} if job.output.tray else {}
            job.shared["plates"] = arrange(job, puzzle, _ROOM, extras, None)
        plates: list[Placing] = job.shared["plates"]
        if len(plates) > 1 and job.output.tray:
            job.note(f"The tray is on plate {next(n for n, plate in enumerate(plates, 1) if plate.extras)}.")
        pitch = self.pitch(max(max(plate.size) for plate in plates))
        maker = PartMaker(job, puzzle, pitch)
        for file, plate in zip(numbered_files(job, target, len(plates), expected_bytes), plates, strict=True):
            self.write(file, _parts_on(plate, maker, job, puzzle, pitch))


class PartMaker:
    """Makes the pieces' solids a few at a time, so that memory stays small."""

    def __init__(self, job: Job, puzzle: Puzzle, pitch: float, for_printing: bool = True) -> None:
        output, picture = job.output, job.info.picture
        self._puzzle = puzzle
        spec = replace(job.solid_spec(for_printing=for_printing), pitch=pitch)
        self._mold: SolidSpec = spec.trained(puzzle.select(np.arange(min(len(puzzle), 600))))
        self._relief = None
        if output.relief and picture:
            self._relief = Relief.of(
                picture.image, puzzle.size, output.relief, output.relief_step, output.invert_relief
            )

    def __call__(self, positions: Ints) -> Iterator[Part]:
        for start in range(0, len(positions), _AT_ONCE):
            pieces = self._puzzle.select(positions[start : start + _AT_ONCE])
            for name, (vertices, faces) in zip(pieces.names(), self._meshes(pieces), strict=True):
                yield Part(name, vertices, faces)

    def _meshes(self, pieces: Puzzle) -> Iterable[tuple[Floats, Ints]]:
        solids = self._mold(pieces)
        return self._relief.meshes(solids) if self._relief else solids.meshes().placed(0.0)


def tray(job: Job, puzzle: Puzzle, pitch: float) -> Part:
    output = job.output
    pocket, edge = tray_plan(puzzle, job.solid_spec(for_printing=True).gap / 2 + _TRAY_PLAY, output.tray_width)
    floor = max(_TRAY_FLOOR, round(0.4 * output.thickness, 1))
    return Part("tray", *recessed(edge[0], pocket, floor + _TRAY_DEPTH * output.thickness, floor, pitch))


def count_triangles(job: Job) -> int:
    """Roughly. Refuses a relief that cannot be made."""
    info, count = job.info, job.printed_triangles()
    if not job.output.relief:
        return count
    if not info.picture:
        raise JigsawError("--relief needs a picture: name one, or use --relief 0", "relief")
    step = job.output.relief_step
    surface = 2 * info.size[0] * info.size[1] / step**2
    if surface > _MOST_RELIEF_TRIANGLES:
        enough = math.ceil(100 * step * math.sqrt(surface / _MOST_RELIEF_TRIANGLES)) / 100
        raise JigsawError(
            f"this relief has {surface:,.0f} triangles, past the limit of {_MOST_RELIEF_TRIANGLES:,}: "
            f"use --relief-step {enough:g} or more",
            "relief_step",
        )
    return 2 * count + round(2 * info.piece_count * (info.cell / step) ** 2)


def _parts_on(plate: Placing, maker: PartMaker, job: Job, puzzle: Puzzle, pitch: float) -> Iterator[Part]:
    for at, part in enumerate(maker(plate.pieces)):
        yield part.placed(plate.moves[at], plate.size[1], pitch)
    for move in plate.extras.values():
        yield tray(job, puzzle, pitch).placed(move, plate.size[1], pitch)
