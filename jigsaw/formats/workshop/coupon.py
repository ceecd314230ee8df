"""One joint, many times over, each pair of pieces made for another kerf or gap and labeled with it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import shapely

from jigsaw.formats.strokes import Size
from jigsaw.formats.workshop.arrange import Moves
from jigsaw.formats.workshop.numerals import labels
from jigsaw.formats.workshop.plates import Part
from jigsaw.formats.workshop.sheets import Sheet, closed_outlines
from jigsaw.geometry.curves import Curves, snap
from jigsaw.geometry.polylines import as_arrays
from jigsaw.geometry.ragged import Floats
from jigsaw.puzzle import Puzzle
from jigsaw.solid.inset import shrink
from jigsaw.solid.tray import recessed

_SPACING = 3.0
_PAIRS_A_ROW = 2
_FLATNESS = 0.01
_GROOVE_DEPTH = 0.6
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
                mesh = recessed(plate, _grooves(number), thickness, floor, pitch)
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


def _grooves(number: Curves) -> Floats:
    flat = number.flatten_within(_FLATNESS)
    strokes = shapely.MultiLineString(as_arrays(flat))
    area = shapely.buffer(strokes, _GROOVE_WIDTH * np.ptp(flat.points[:, 1]) / 2, quad_segs=4)
    return np.asarray(shapely.get_parts(shapely.simplify(area, _FLATNESS)))
