"""Pack rectangles on as few sheets as a first fit finds, largest first (the maximal-rectangles method)."""

from typing import NamedTuple, TypeAlias

import numpy as np

from jigsaw.geometry.ragged import Floats

_Rectangle: TypeAlias = tuple[float, float, float, float]  # left, top, right, bottom
_ROUNDING = 1e-9  # mm by which a sum of sides may pass the room that it exactly fills


class Spot(NamedTuple):
    sheet: int
    turned: bool  # onto its side
    top: float
    left: float


def pack_boxes(sizes: Floats, room: Floats, spacing: float) -> list[Spot]:
    """A spot for each box, `spacing` clear of the others. Each box must fit the room one way or the other.

    A box stays upright unless it fits an earlier sheet on its side.
    """
    # Growing both the boxes and the room leaves the spacing between boxes, but none along the room's edges.
    width, height = (room + spacing).tolist()
    sheets: list[list[_Rectangle]] = []
    spots = {}
    for box in np.argsort(-sizes.prod(axis=1), kind="stable").tolist():
        sides = (sizes[box] + spacing).tolist()
        spot = _first_fit(sheets, sides, start=0)
        if spot is None:
            sheets.append([(0.0, 0.0, width, height)])
            spot = _first_fit(sheets, sides, start=len(sheets) - 1)
        assert spot is not None
        across, down = sides[::-1] if spot.turned else sides
        sheets[spot.sheet] = _without(sheets[spot.sheet], (spot.left, spot.top, spot.left + across, spot.top + down))
        spots[box] = spot
    return [spots[box] for box in range(len(sizes))]


def _first_fit(sheets: list[list[_Rectangle]], sides: list[float], start: int) -> Spot | None:
    for sheet in range(start, len(sheets)):
        spots = [
            Spot(sheet, turned, top, left)
            for turned, (across, down) in ((False, sides), (True, sides[::-1]))
            for left, top, right, bottom in sheets[sheet]
            if across <= right - left + _ROUNDING and down <= bottom - top + _ROUNDING
        ]
        if spots:
            return min(spots)
    return None


def _without(free: list[_Rectangle], taken: _Rectangle) -> list[_Rectangle]:
    """The largest free rectangles that are left, which may overlap each other."""
    x0, y0, x1, y1 = taken
    rest = set()
    for left, top, right, bottom in free:
        if x0 >= right or x1 <= left or y0 >= bottom or y1 <= top:
            rest.add((left, top, right, bottom))
        else:
            around = (
                (left, top, x0, bottom),
                (x1, top, right, bottom),
                (left, top, right, y0),
                (left, y1, right, bottom),
            )
            rest.update(part for part in around if part[0] < part[2] and part[1] < part[3])
    return sorted(part for part in rest if not any(other != part and _holds(other, part) for other in rest))


def _holds(outer: _Rectangle, inner: _Rectangle) -> bool:
    return outer[0] <= inner[0] and outer[1] <= inner[1] and outer[2] >= inner[2] and outer[3] >= inner[3]
