"""One joint, many times over, each pair of pieces made for another kerf or gap and labeled with it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from jigsaw.arrange.placing import Moves, Size
from jigsaw.formats.part import Part
from jigsaw.formats.workshop.numerals import labels
from jigsaw.formats.workshop.sheets import Sheet, closed_outlines
from jigsaw.geometry.curves import Curves, snap
from jigsaw.geometry.ragged import Floats
from jigsaw.puzzle import Puzzle
from jigsaw.solid.booleans import grooves, mesh_of, prism
from jigsaw.solid.inset import shrink

_SPACING = 3.0  # mm between pieces
_PAIRS_A_ROW = 2
_FLATNESS = 0.01  # mm
_GROOVE_DEPTH = 0.6  # mm
_GROOVE_WIDTH = 0.15  # of a number's height


@dataclass(frozen=True, eq=False)
class Trials:
    pair: Puzzle  # two pieces, side by side
    widths: tuple[float, ...]  # kerfs or gaps

    def sheet(self) -> Sheet:
        """Each pair is grown by half of its kerf, so the one that fits snugly names the cutter's."""
        size, shifts = self._places()
        parts = []
        for width, pair in zip(self.widths, shifts, strict=True):
            parts += closed_outlines(self.pair, width / 2, Moves.by(pair))
            numbers = zip(self._labels(width), pair, strict=True)
            parts += [("numbers", Curves(number.cubics + shift, number.offsets)) for number, shift in numbers]
        return Sheet.of(size, parts)

    def parts(self, thickness: float, pitch: float) -> Iterator[Part]:
        """Each pair has its gap, and its number sunk into its top."""
        size, shifts = self._places()
        floor = thickness - min(_GROOVE_DEPTH, thickness / 2)
        for width, pair in zip(self.widths, shifts, strict=True):
            plates = shrink(self.pair.flatten(_FLATNESS), width / 2).to_shapely()
            for side, plate, number, shift in zip("ab", plates, self._labels(width), pair, strict=True):
                cleared = grooves(number, _GROOVE_WIDTH * float(np.ptp(number.cubics[:, 0, 1])))
                mesh = mesh_of(prism(plate, 0, thickness) - prism(cleared, floor, 2 * thickness))
                yield Part(f"gap_{width:g}_{side}", *mesh).placed(Moves.by(shift), size[1], pitch)

    def _labels(self, width: float) -> list[Curves]:
        return labels(self.pair, [f"{width:g}"] * 2, self.pair.size[1] / 5)

    def _places(self) -> tuple[Size, Floats]:
        """The size of it all, and the (pairs, 2, 2) shifts of the pieces."""
        low, high = self.pair.flatten(_FLATNESS).bounds()
        clear = _SPACING + max(self.widths)
        apart = high[0, 0] - low[1, 0] + clear
        step = np.add(self.pair.size, (apart + 2 * clear, clear))
        place = np.stack(np.divmod(np.arange(len(self.widths)), _PAIRS_A_ROW)[::-1], axis=1)
        width, height = np.ceil((place.max(axis=0) + 1) * step + (0, clear)).tolist()
        return (width, height), snap(clear + (place * step)[:, None] + [(0, 0), (apart, 0)])
