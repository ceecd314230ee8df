"""Lay loose outlines out as pieces of a puzzle, so that every writer can take them."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from PIL import Image

from jigsaw.errors import UnsoundError
from jigsaw.geometry.curves import Curves, lines
from jigsaw.geometry.fit import fit_cubics
from jigsaw.geometry.ragged import Floats
from jigsaw.jobs.board import Built
from jigsaw.jobs.load import load
from jigsaw.jobs.result import Jigsaw
from jigsaw.jobs.source import Length
from jigsaw.puzzle import Puzzle
from jigsaw.trace import trace_curves

_SPACING = 0.3  # of the largest piece, which leaves room for the bleed of a print
_TOLERANCE = 0.03  # mm
_ART_PIXELS_A_MM = 300 / 25.4
_MOST_ART_PIXELS = 6000  # along the board's longer side


@dataclass(frozen=True)
class Spares:
    """A board in which the outlines lie side by side, held by one piece that is never written.

    So each has a neighbor all around, as in its own puzzle, and gaps and kerfs apply as they do there.
    """

    puzzle: Puzzle
    ids: list[int]
    shifts: Floats  # from each outline's own mm to the board's
    boxes: Floats  # the top left and bottom right of the room that each has

    @classmethod
    def of(cls, outlines: Sequence[Floats]) -> "Spares":
        spans = np.array([np.ptp(outline, axis=0) for outline in outlines])
        pitch, across = spans.max(axis=0) + _SPACING * spans.max(), math.ceil(math.sqrt(len(outlines)))
        cells = np.column_stack(np.divmod(np.arange(len(outlines)), across)[::-1])
        shifts = (cells + 0.5) * pitch - spans / 2 - [outline.min(axis=0) for outline in outlines]
        size = ((cells.max(axis=0) + 1) * pitch).round(3)
        corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * size
        chains = [side[None] for side in lines(corners, np.roll(corners, -1, axis=0))]
        for outline, shift in zip(outlines, shifts, strict=True):
            chains.append(fit_cubics(np.vstack([outline, outline[:1]]) + shift, _TOLERANCE))
        puzzle = trace_curves((float(size[0]), float(size[1])), Curves.of(chains))
        holder = puzzle.piece_id[puzzle.piece_at(0.01 * pitch)]
        ids = [number for number in puzzle.piece_id.tolist() if number not in holder]
        return cls(puzzle, ids, shifts, np.stack([cells, cells + 1], axis=1) * pitch)

    def as_jigsaw(
        self, art: Image.Image | None, kerf: Length = 0, min_wall: Length = None, inputs: Iterable[Path] = ()
    ) -> Jigsaw:
        """Return the outlines alone, ready to write. No output may replace one of the `inputs`.

        A hole dictates its piece's shape, so that has no verdict unless a `min_wall` is asked for. Then a fault
        raises UnsoundError.
        """
        whole = load(self.puzzle, picture=art, kerf=kerf, min_wall=min_wall or 0)
        if min_wall is not None and not whole.report.sound:
            raise UnsoundError(whole.report)
        report = replace(whole.report, sound=None, notes=())
        outlines = whole.puzzle.select(whole.pieces.positions(self.ids))
        return Jigsaw(whole.design, Built(outlines, report), report, inputs)

    def painted(self, picture: Image.Image, places: Sequence[Floats]) -> Image.Image:
        """A picture for the board. `places` are perspective matrices from each outline's mm to `picture`."""
        import cv2

        per_mm = min(_ART_PIXELS_A_MM, _MOST_ART_PIXELS / max(self.puzzle.size))
        width, height = (round(length * per_mm) for length in self.puzzle.size)
        art, pixels = np.full((height, width, 3), 255, np.uint8), np.asarray(picture)
        for place, shift, box in zip(places, self.shifts, self.boxes, strict=True):
            (left, top), (right, bottom) = (box * per_mm).round().astype(int).tolist()
            patch = art[top:bottom, left:right]
            x, y = (np.array([left, top]) + 0.5) / per_mm - shift
            matrix = place @ [[1 / per_mm, 0, x], [0, 1 / per_mm, y], [0, 0, 1]]
            flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
            patch[:] = cv2.warpPerspective(
                pixels, matrix, patch.shape[1::-1], flags=flags, borderMode=cv2.BORDER_REFLECT
            )
        return Image.fromarray(art)
