"""Named solids on a printer's bed: the one model behind 3MF, and behind any STL that is not simply streamed."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import BinaryIO

from jigsaw.arrange.layouts import Material
from jigsaw.arrange.placing import Placing
from jigsaw.errors import JigsawError
from jigsaw.formats.job import Job, Writer
from jigsaw.formats.mesh_writer import MeshWriter
from jigsaw.formats.part import Part
from jigsaw.formats.workshop.files import numbered_files
from jigsaw.formats.workshop.layouts import check_layout, lay_out
from jigsaw.formats.workshop.parts import PartMaker, check_colors, count_triangles
from jigsaw.formats.workshop.trays import Tray
from jigsaw.puzzle import Puzzle

_TOWER = 60.0  # mm: the width of PrusaSlicer's own tower, which is seldom as deep
_LEAST_SEAM_GAP = 0.15  # mm between the parts of a tray, so that they go together even if the pieces have no gap


@dataclass(frozen=True)
class PlateFormat:
    name: str
    writer: Callable[[BinaryIO, tuple[str, ...]], MeshWriter[Part]]  # given the filament colors
    pitch: Callable[[float], float]  # of the grid that it holds exactly, up to this far from the origin
    bytes_a_triangle: int
    most_triangles: int
    holds_colors: bool = False

    def prepare(self, job: Job, target: Path) -> Writer:
        check_layout(job)
        if job.output.colors and (self.holds_colors or job.output.stepped):
            check_colors(job)
        triangles = count_triangles(job)
        if triangles > self.most_triangles:
            most = job.piece_count * self.most_triangles // triangles
            raise JigsawError(f"{self.name} holds about {most:,} such pieces: use fewer, or write SVG or OBJ")
        job.files.scratch(target)  # refuses now if the folder cannot be written
        return partial(self._write_plates, job, target, triangles * self.bytes_a_triangle)

    def _write_plates(self, job: Job, target: Path, expected_bytes: int, puzzle: Puzzle) -> None:
        tray = Tray(job, puzzle) if job.output.tray else None
        puzzle = tray.pieces if tray else puzzle
        is_inlaid = self.holds_colors and job.output.colors and not job.output.stepped
        plates = job.once(_plates_with_tower if is_inlaid else _plates, puzzle, tray)
        pitch = self.pitch(max(max(plate.size) for plate in plates))
        maker = PartMaker(job, puzzle, pitch, inlay=self.holds_colors)
        colors = maker.colors.colors if maker.colors and not job.output.stepped else ()
        for file, plate in zip(numbered_files(job, target, len(plates), expected_bytes), plates, strict=True):
            self.writer(file, colors).write(_parts_on(plate, maker, tray, pitch))


def _plates(job: Job, puzzle: Puzzle, tray: Tray | None, tower: float = 0) -> list[Placing]:
    """What lies on each plate: in the middle of the bed, and clear of its edges."""
    output, gap = job.output, job.solid_spec(for_printing=True).gap
    margin = output.bed_margin if output.sheet else 0.0
    purpose = "for the skirt (--bed-margin)"
    seam = max(gap, _LEAST_SEAM_GAP)
    material = Material(output.sheet, output.spacing, margin, margin, purpose, 0, seam, centered=True, tower=tower)
    plates = lay_out(job, puzzle, material, {"tray": tray.area} if tray else {}, framed=False)
    with_tray = [str(number) for number, plate in enumerate(plates, 1) if plate.extras]
    if len(plates) > 1 and with_tray:
        job.note(f"The tray is on {'plates' if len(with_tray) > 1 else 'plate'} {', '.join(with_tray)}.")
    return plates


def _plates_with_tower(job: Job, puzzle: Puzzle, tray: Tray | None) -> list[Placing]:
    """A printer that changes filament wipes its nozzle on a prime tower, which the slicer adds beside the parts."""
    if not job.output.sheet:
        return _plates(job, puzzle, tray)
    job.note(f"The back {_TOWER:g} mm of the bed is left free: put the slicer's prime tower there.")
    return _plates(job, puzzle, tray, _TOWER)


def _parts_on(plate: Placing, maker: PartMaker, tray: Tray | None, pitch: float) -> Iterator[Part]:
    for at, part in enumerate(maker(plate.pieces)):
        yield part.placed(plate.moves[at], plate.size[1], pitch)
    for extra in plate.extras:
        assert tray
        yield tray.part(extra.name, extra.area).placed(extra.move, plate.size[1], pitch)
