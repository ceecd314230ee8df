"""The tray of a job that is to be printed, and what a child's tray shows on its floor."""

import numpy as np
import shapely

from jigsaw.formats.job import Job
from jigsaw.formats.part import Part
from jigsaw.geometry.curves import Curves
from jigsaw.options.shapes import is_letters
from jigsaw.puzzle import WHIMSY, Puzzle
from jigsaw.solid.booleans import grooves, mesh_of, prism
from jigsaw.solid.finish import Finish
from jigsaw.solid.tray import tray_plan

_PLAY = 0.1  # mm all round
_THINNEST_FLOOR = 1.6  # mm
_FLOOR_SHARE = 0.4  # of a piece's thickness, where that is more
_DEPTH = 0.8  # of a piece's thickness, so that fingers can lift one
_LEDGE = 2.5  # mm of floor that an open frame keeps for the border pieces to rest on
_FLATNESS = 0.01  # mm


class Tray:
    """A plate with a pocket for the puzzle, or on a name board for each letter.

    That of a lithophane is an open frame, so that light comes through.
    """

    def __init__(self, job: Job, puzzle: Puzzle) -> None:
        output, play = job.output, job.solid_spec(for_printing=True).gap / 2 + _PLAY
        pockets, edge = tray_plan(puzzle, play, output.tray_width)
        self._floor = max(_THINNEST_FLOOR, round(_FLOOR_SHARE * output.thickness, 1))
        self._height = self._floor + _DEPTH * output.thickness
        width, depth = Finish(output.thickness, output.nozzle, None, 0).groove
        self.pieces = puzzle
        """Those that are printed to lie in it."""
        if _is_name_board(job, puzzle):
            self.pieces = puzzle.select(np.flatnonzero(puzzle.role == WHIMSY))
            self._pocket = shapely.union_all(shapely.buffer(self.pieces.flatten(_FLATNESS).to_shapely(), play))
            board = int(puzzle.piece_id[puzzle.role != WHIMSY][0])
            lines, level = puzzle.engraving.get(board, Curves.of([])), self._height
        else:
            self._pocket = shapely.MultiPolygon(list(pockets))
            lines, level = floor_lines(job, puzzle), self._floor
        self._grooves = prism(grooves(lines, width), level - depth, 2 * self._height) if len(lines) else None
        is_open = output.relief and output.invert_relief
        windows = list(shapely.get_parts(self._pocket.buffer(-_LEDGE))) if is_open else []
        self.area = shapely.Polygon(edge.exterior, [window.exterior for window in windows if window.area])
        """What it covers of the table."""

    def part(self, name: str, area: shapely.Polygon) -> Part:
        """The solid over `area`, which is the tray's own or a part of it."""
        solid = prism(area, 0, self._height) - prism(self._pocket, self._floor, 2 * self._height)
        return Part(name, *mesh_of(solid if self._grooves is None else solid - self._grooves))


def floor_lines(job: Job, puzzle: Puzzle) -> Curves:
    """Return the cuts within the border, which show a child where each piece goes. Other trays have none."""
    return (
        puzzle.curves.take(np.setdiff1d(np.arange(len(puzzle.curves)), puzzle.rim))
        if job.design.is_for_children
        else Curves.of([])
    )


def _is_name_board(job: Job, puzzle: Puzzle) -> bool:
    """Whether one plain piece holds separate letters. One with a picture or a shape on its top stays a piece."""
    is_plain = not (job.output.colors or job.output.relief or job.design.recipe.model)
    has_letters = any(is_letters(place.name) for place in puzzle.figures)
    return is_plain and has_letters and np.count_nonzero(puzzle.role != WHIMSY) == 1
