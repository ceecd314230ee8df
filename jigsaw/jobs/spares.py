"""Lay loose outlines out as pieces of a puzzle, so that every writer can take them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image

from jigsaw.geometry.curves import Curves, lines
from jigsaw.geometry.fit import fit_cubics
from jigsaw.geometry.ragged import Floats
from jigsaw.puzzle import Puzzle
from jigsaw.trace import trace_curves

_SPACING = 0.3  # of the largest piece, which leaves room for the bleed of a print
_TOLERANCE = 0.03  # mm
_ART_PIXELS = (300 / 25.4, 6000)  # to a mm, and along the board's longer side at most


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
            cubics = fit_cubics(np.vstack([outline, outline[:1]]) + shift, _TOLERANCE)
            chains.append(cubics)
        puzzle = trace_curves((float(size[0]), float(size[1])), Curves.of(chains))
        holder = puzzle.piece_id[puzzle.piece_at(0.01 * pitch)]
        ids = [number for number in puzzle.piece_id.tolist() if number not in holder]
        return cls(puzzle, ids, shifts, np.stack([cells, cells + 1], axis=1) * pitch)

    def painted(self, picture: Image.Image, places: Sequence[Floats]) -> Image.Image:
        """A picture for the board. `places` are perspective matrices from each outline's mm to `picture`."""
        import cv2

        per_mm = min(_ART_PIXELS[0], _ART_PIXELS[1] / max(self.puzzle.size))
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
