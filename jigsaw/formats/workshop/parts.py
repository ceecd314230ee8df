"""The solids of a job that is to be printed: its pieces, finished as the options ask, and its tray."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from jigsaw.errors import JigsawError
from jigsaw.formats.job import Job
from jigsaw.formats.part import Part
from jigsaw.formats.workshop.engraving import inner_lines, note_engraving
from jigsaw.formats.workshop.models import model_of
from jigsaw.formats.workshop.numerals import piece_numbers
from jigsaw.geometry.curves import Curves
from jigsaw.geometry.ragged import Ints
from jigsaw.puzzle import Puzzle
from jigsaw.solid.booleans import grooves, mesh_of, solid_of
from jigsaw.solid.filaments import ColorMap
from jigsaw.solid.finish import Finish
from jigsaw.solid.model import ModelOnBoard
from jigsaw.solid.relief import Relief
from jigsaw.solid.triangulate import MOST_EXAMPLES

MOST_IN_COLOR = 5_000
"""Pieces. Each takes some hundredths of a second, and a color print of more takes weeks."""

_AT_ONCE = 256  # pieces
_FINEST_EDGE = 0.002  # mm: a cut through a model leaves shorter edges, whose ends would meet when they are rounded
_NUMBER_HEIGHT = 1 / 4  # of a cell; taller than a laser's, since a groove is wider than a scored line
_MOST_RELIEF_TRIANGLES = 20_000_000


class PartMaker:
    """Makes the pieces' solids a few at a time, so that memory stays small.

    Colors are inlaid only with `inlay`, since few formats can hold them. Steps of color are plain geometry.
    """

    def __init__(self, job: Job, puzzle: Puzzle, pitch: float, for_printing: bool = True, inlay: bool = False) -> None:
        output, picture = job.output, job.design.picture
        self._job, self._puzzle = job, puzzle
        self.colors = None
        if output.colors and (inlay or output.stepped):
            check_colors(job)
            self.colors = job.once(color_map)
        self._finish = Finish(output.thickness, output.nozzle, self.colors, output.color_depth)
        spec = replace(job.solid_spec(for_printing=for_printing), pitch=pitch)
        if self.colors and output.stepped:
            spec = replace(spec, thickness=spec.thickness + (len(self.colors.colors) - 1) * output.color_depth)
        self._spec = spec.trained(puzzle.select(np.arange(min(len(puzzle), MOST_EXAMPLES))))
        self._model, self._relief = model_of(job), None
        if self._model:
            job.written.thickness_mm = round(self._model.height, 3)
        if output.relief and picture:
            self._relief = Relief.of(
                picture.image, puzzle.size, output.relief, output.relief_step, output.invert_relief
            )
        note_engraving(job, puzzle)

    def __call__(self, positions: Ints) -> Iterator[Part]:
        """The parts of the pieces at these positions, in that order."""
        # A selection must ascend, and the sections on a plate start over.
        breaks = np.flatnonzero(np.diff(positions) < 0) + 1
        for start, stop in pairwise(sorted({*range(0, len(positions), _AT_ONCE), *breaks.tolist(), len(positions)})):
            pieces = self._puzzle.select(positions[start:stop])
            yield from self._parts_of_model(self._model, pieces) if self._model else self._parts(pieces)

    def _lines(self, pieces: Puzzle) -> tuple[dict[int, Curves], dict[int, Curves]]:
        """The lines to cut into the fronts and into the backs, by position."""
        job = self._job
        backs = piece_numbers(pieces, job.design.cell, True, _NUMBER_HEIGHT) if job.output.numbers else []
        return inner_lines(pieces) if job.engraves else {}, dict(enumerate(backs))

    def _parts_of_model(self, model: ModelOnBoard, pieces: Puzzle) -> Iterator[Part]:
        outlines, (fronts, backs) = self._spec.outlines(pieces).to_shapely(), self._lines(pieces)
        width, depth = self._finish.groove
        for at, (name, block) in enumerate(zip(pieces.mesh_names(), model.blocks(outlines), strict=True)):
            solid = self._finish.engraved(model.piece(block, outlines[at]), None, backs.get(at))
            if at in fronts:
                solid -= model.groove(block, grooves(fronts[at], width), depth)
            yield Part(name, *mesh_of(solid.simplify(_FINEST_EDGE)))

    def _parts(self, pieces: Puzzle) -> Iterator[Part]:
        job, solids, (fronts, backs) = self._job, self._spec(pieces), self._lines(pieces)
        meshes = self._relief.meshes(solids) if self._relief else solids.meshes().placed(0.0)
        faces = list(zip(solids.ring_on_board(-1), solids.ring_on_board(0), strict=True)) if self.colors else []
        for at, (name, mesh) in enumerate(zip(pieces.mesh_names(), meshes, strict=True)):
            if not (self.colors or at in fronts or at in backs):
                yield Part(name, *mesh)
                continue
            solid = self._finish.engraved(solid_of(*mesh), fronts.get(at), backs.get(at))
            if not self.colors:
                yield Part(name, *mesh_of(solid))
            elif job.output.stepped:
                yield Part(name, *mesh_of(self._finish.stepped(solid, *faces[at])))
            else:
                by_color = self._finish.inlaid(solid, *faces[at])
                yield Part.in_colors(name, {color: mesh_of(part) for color, part in by_color.items()})


def check_colors(job: Job) -> None:
    """Refuse --colors that cannot be printed."""
    output, design = job.output, job.design
    if not design.picture:
        raise JigsawError("--colors needs a picture to take the colors from: name one", "colors")
    if job.piece_count > MOST_IN_COLOR:
        raise JigsawError(f"at most {MOST_IN_COLOR:,} pieces are printed in color: use fewer", "colors")
    if output.stepped and output.relief:
        raise JigsawError("--stepped and --relief both set the heights of the top face: leave one out", "stepped")
    if not output.stepped and output.color_depth > output.thickness / 2:
        raise JigsawError(
            f"an inlay {output.color_depth:g} mm deep is over half of a piece {output.thickness:g} mm thick: "
            f"use --color-depth {output.thickness / 2:g} or less",
            "color_depth",
            output.thickness / 2,
        )


def color_map(job: Job) -> ColorMap:
    """The job's filaments, which go into the report. They come from the whole picture, so a lost piece matches."""
    output = job.output
    assert job.design.picture and output.colors
    wanted = output.colors if isinstance(output.colors, int) else output.colors.split(",")
    found = ColorMap.of(job.design.picture.image, job.design.size, wanted, output.nozzle)
    listed = job.written.colors = [
        {"filament": number, "color": color, "share": round(share, 3)}
        for number, (color, share) in enumerate(zip(found.colors, found.shares, strict=True), 1)
    ]
    if len(listed) < (wanted if isinstance(wanted, int) else len(wanted)):
        job.note(f"The picture takes only {len(listed)} of the colors: {', '.join(found.colors)}.")
    if output.stepped:
        heights = [0.0, *(round(output.thickness + step * output.color_depth, 3) for step in range(len(listed) - 1))]
        for entry, height in zip(listed, heights, strict=True):
            entry["from_mm"] = height
        changes = [f"to {entry['color']} above {entry['from_mm']:g} mm" for entry in listed[1:]]
        job.note(f"Start with {found.colors[0]}" + (f", and change filament {', '.join(changes)}." if changes else "."))
    return found


def count_triangles(job: Job) -> int:
    """Roughly how many the pieces have. Refuses a relief that cannot be made."""
    design, count = job.design, job.printed_triangles()
    if not job.output.relief:
        return count
    if not design.picture:
        raise JigsawError("--relief needs a picture: name one, or use --relief 0", "relief")
    step = job.output.relief_step
    surface = 2 * design.size[0] * design.size[1] / step**2
    if surface > _MOST_RELIEF_TRIANGLES:
        enough = math.ceil(100 * step * math.sqrt(surface / _MOST_RELIEF_TRIANGLES)) / 100
        raise JigsawError(
            f"this relief has {surface:,.0f} triangles, past the limit of {_MOST_RELIEF_TRIANGLES:,}: "
            f"use --relief-step {enough:g} or more",
            "relief_step",
            enough,
        )
    return 2 * count + round(2 * job.piece_count * (design.cell / step) ** 2)
