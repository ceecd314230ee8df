"""Nestle many figures together, so that a crowded board reads as made of them.

A grid of pixels holds the distance to the nearest obstacle. Each figure takes the spot and angle at which its outline
follows the obstacles most closely. The *lanes* between figures are wide enough for pieces that lock. But a figure may
*nestle* closer than that to one other, or to the rim, since pieces can still reach all round the two of them.
"""

import math
from typing import Any, NamedTuple

import numpy as np
import shapely
from shapely import Polygon
from shapely.geometry.base import BaseGeometry

from jigsaw.geometry.chance import Dice
from jigsaw.geometry.ragged import Bools, Floats, Ints

# In cells.
LEAST_LANE, _USUAL_LANE, _NOOK = 0.56, 0.62, 0.27
_PIXEL, _STEP = 1 / 9, 1 / 6  # the second is between the points of an outline that are looked up
_NOOK_WIDTH = 0.8  # to either side of where a figure comes closest
_REACH = 1.6  # of the distances that are kept

_FILL, _NESTLED_FILL = 0.84, 0.88
"""The share of a board that packed figures cover, each with half a lane around its convex hull.

Only figures that would otherwise have to shrink nestle, and they then cover more.
"""

_MOST_PIXELS, _MOST_SPOTS, _MOST_POINTS = 1_000_000, 1500, 160
_RUN = 64  # points of an edge that are measured from at once

_TWIN_COST = 0.5
"""In cells of average distance: what it costs to lie right beside a twin, falling to nothing at half a board away."""

_NARROW_COST = 4
"""A lane that is too narrow by a mm costs as much as so many mm of average distance."""


class Spot(NamedTuple):
    x: float
    y: float
    angle: float  # degrees clockwise


class Packing(NamedTuple):
    scale: float  # of the figures that may shrink; 0 if no scale is small enough
    lane: float  # in mm
    nestles: bool

    def shrunk(self, share: float) -> "Packing":
        """Figures that have had to shrink may nestle too."""
        return Packing(share * self.scale, self.lane, self.nestles or share < 1)


def load_of(hulls: Any, board: BaseGeometry, lane: float, scales: Floats | float = 1.0) -> float:
    """Return the room that figures with these convex hulls take with lanes of `lane` mm, as a share of the board's."""
    corners = math.pi * lane**2 / 4
    taken = scales**2 * shapely.area(hulls) + scales * lane / 2 * shapely.length(hulls) + corners
    room = board.area - lane / 2 * board.length + corners
    return float(taken.sum() / room) if room > 0 else math.inf


def packing_for(hulls: Any, may_shrink: Bools, board: BaseGeometry, cell: float) -> Packing:
    """Return how figures with these convex hulls just fill the board."""
    lanes = (cell * np.arange(_USUAL_LANE, _REACH, 0.03)).tolist()
    if wide := [lane for lane in lanes if load_of(hulls, board, lane) <= _FILL]:
        return Packing(1.0, wide[-1], nestles=False)
    scale = 1.0
    while scale > 0 and load_of(hulls, board, lanes[0], np.where(may_shrink, scale, 1)) > _NESTLED_FILL:
        scale = round(scale - 0.02, 2)
    return Packing(scale, lanes[0], nestles=True)


class Packer:
    """The room that is left on a board. Lengths are in mm, and points are complex numbers."""

    def __init__(self, board: BaseGeometry, cell: float, wall: float, seed: int) -> None:
        self._cell, self._seed, self._nook = cell, seed, max(_NOOK * cell, 2 * wall)
        self._far = math.sqrt(board.area) / 2
        self._pixel = max(_PIXEL * cell, math.sqrt(board.envelope.area / _MOST_PIXELS))
        self._origin = np.array(board.bounds[:2]) - self._pixel
        sizes = np.ceil((board.bounds[2:] - self._origin) / self._pixel) + 2
        x, y = (low + self._pixel * np.arange(size) for low, size in zip(self._origin, sizes, strict=True))
        self._points = x[:, None] + 1j * y
        self._nearest = np.full(self._points.shape, _REACH * cell, dtype=np.float32)
        self._second = self._nearest.copy()  # the distance to the nearest obstacle but one
        self._owner = np.zeros(self._points.shape, dtype=np.int32)  # the nearest obstacle: the rim, or a figure from 1
        self._has_nooks = [True]  # for each obstacle: whether a figure may nestle against it
        self._measure_from(board.boundary)
        self._nearest[~shapely.contains_xy(board, x[:, None], y)] = -cell

    def add(self, shape: BaseGeometry, has_nooks: bool = False) -> None:
        """Take this room away. If it `has_nooks`, and does not nestle itself, others may nestle against it."""
        window = self._window(shapely.get_coordinates(shape), 0)
        is_inside = shapely.contains_xy(shape, self._points[window].real, self._points[window].imag)
        room = self._nearest[window][is_inside].min(initial=np.inf)
        self._has_nooks.append(has_nooks and room >= LEAST_LANE * self._cell)
        self._measure_from(shape.boundary)
        self._nearest[window][is_inside] = -self._cell

    def best_spot(self, outline: Polygon, angles: Floats, packing: Packing, twins: Floats) -> Spot | None:
        """Return where an outline that is centered on the origin fits best, far from the (n, 2) `twins`.

        Where there is no room for the packing's lane, it keeps the widest one that it can. None if that is too narrow.
        """
        _, lane, nestles = packing
        step = max(_STEP * self._cell, outline.length / _MOST_POINTS)
        ring = shapely.get_coordinates(outline.exterior.simplify(step / 6).segmentize(step)) @ [1, 1j]
        widest = shapely.maximum_inscribed_circle(outline, step / 4)
        heart = shapely.get_coordinates(widest)[0] @ [1, 1j]
        pixels = self._roomy_pixels(widest.length, lane)
        best: tuple[float, Spot | None] = math.inf, None
        for angle in angles.tolist() if len(pixels) else ():
            turn = np.exp(1j * math.radians(angle))
            centers = self._points.take(pixels) - heart * turn
            clearance, looseness = self._fit((ring - heart) * turn, pixels, nestles)
            from_twins = np.abs(centers[:, None] - twins @ [1, 1j]).min(axis=1, initial=self._far) / self._far
            cost = looseness + _NARROW_COST * (lane - clearance).clip(min=0) - _TWIN_COST * self._cell * from_twins
            cost[clearance < LEAST_LANE * self._cell] = math.inf
            if cost.min() < best[0]:
                center = complex(centers[cost.argmin()])
                best = cost.min(), Spot(round(center.real, 1), round(center.imag, 1), angle)
        return best[1]

    def _roomy_pixels(self, depth: float, lane: float) -> Ints:
        """Return some pixels where a point that is `depth` inside a figure might lie: above all, the snuggest."""
        pixels = np.flatnonzero(self._nearest >= min(depth + self._nook, _REACH * self._cell) - self._pixel)
        if len(pixels) <= _MOST_SPOTS:
            return pixels
        spare = (self._nearest.take(pixels) - depth - lane) / self._cell
        lot = Dice(self._seed, pixels, len(self._has_nooks)).uniform("spot")
        return pixels[np.argsort(np.maximum(spare, -3 * spare) + lot, kind="stable")[:_MOST_SPOTS]]

    def _fit(self, ring: Any, pixels: Ints, nestles: bool) -> tuple[Floats, Floats]:
        """Return the narrowest lane and the average distance around a ring of points, when moved to each pixel."""
        width, height = self._nearest.shape
        x, y = (np.rint(axis / self._pixel).astype(np.int64)[:, None] for axis in (ring.real, ring.imag))
        index = (pixels // height + x).clip(0, width - 1) * height + (pixels % height + y).clip(0, height - 1)
        nearest = self._nearest.take(index)
        clearance = nearest.min(axis=0)
        if nestles and len(some := np.flatnonzero(clearance >= self._nook)):
            index, closest = index[:, some], nearest[:, some].argmin(axis=0)
            owner = self._owner.take(index)
            partner = owner[closest, np.arange(len(some))]
            # It nestles in one place only. A second would shut pieces in between the two.
            in_nook = (np.abs(ring[:, None] - ring) < _NOOK_WIDTH * self._cell)[:, closest] & (owner == partner)
            in_nook &= np.array(self._has_nooks)[partner]
            clearance[some] = np.where(in_nook, self._second.take(index), nearest[:, some]).min(axis=0)
        return clearance, nearest.mean(axis=0)

    def _window(self, points: Floats, margin: float) -> tuple[slice, ...]:
        """Return the pixels within `margin` of the bounds of these (n, 2) points."""
        low, high = (np.array([points.min(axis=0) - margin, points.max(axis=0) + margin]) - self._origin) / self._pixel
        return tuple(slice(max(int(a), 0), max(int(b) + 2, 0)) for a, b in zip(low, high, strict=True))

    def _measure_from(self, edge: BaseGeometry) -> None:
        """Bring the distances up to date for the edge of the last obstacle."""
        number = len(self._has_nooks) - 1
        for line in shapely.get_parts(edge.simplify(self._pixel / 8).segmentize(self._pixel)):
            points = shapely.get_coordinates(line)
            for run in np.array_split(points, len(points) // _RUN + 1):
                window = self._window(run, _REACH * self._cell)
                x, y = self._points[window][:, :1].real - run[:, 0], self._points[window][:1].imag.T - run[:, 1]
                distance = np.sqrt(((x * x)[:, None] + y * y).min(axis=2, initial=np.inf))
                nearest, second, owner = self._nearest[window], self._second[window], self._owner[window]
                np.minimum(second, np.maximum(nearest, distance), out=second, where=owner != number)
                owner[distance < nearest] = number
                np.minimum(nearest, distance, out=nearest)
