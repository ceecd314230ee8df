"""The strong boundaries of a picture: Canny's method on color, at the scale of a piece."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray
from PIL import Image

from jigsaw.errors import require
from jigsaw.geometry import ragged
from jigsaw.geometry.curves import Curves
from jigsaw.geometry.polylines import as_linestrings
from jigsaw.geometry.ragged import Bools, Floats, Ints
from jigsaw.puzzle import Puzzle

NEAR = 1.0
"""A boundary within this many mm of a cut is followed."""

_PURPOSE = "--color-line"
_TAB_REACH = 0.42  # cells
_BLUR = 0.045  # cells
_SHORTEST = 0.45  # cells
_FAINTEST = 9.0  # a step in CIELAB, with the color axes scaled as below
_FLAT_CHROMA, _PHOTO_CHROMA = 0.8, 0.35  # in a photo, the eye goes by lightness
_FLAT_LENGTH, _STRONG_LENGTH, _LURE_LENGTH = 1.5, 0.45, 1.4  # cells of boundary for each piece
_STRIP = 64  # rows of pixels that are converted at once
_PIXELS = (1_000_000, 16_000_000)  # the raster may be fine up to the first, and is never over the second


@dataclass(frozen=True)
class Latitude:
    """How far pieces may be put out of shape to follow a boundary. Angles are radians, and areas square cells."""

    corner: float  # the sharpest between the chords of two sides
    point: float  # the sharpest between the sides once they are bent
    smallest: float
    largest: float


# Every boundary of a flat picture is meant, and a missed one shows. In a photo, calm pieces matter more.
_FLAT_LATITUDE, _PHOTO_LATITUDE = Latitude(1.05, 0.85, 0.58, 1.6), Latitude(1.2, 1.06, 0.78, 1.25)


@dataclass(frozen=True, eq=False)
class Boundaries:
    """Points about a pixel apart, and a raster that names the nearest one."""

    x: Floats
    y: Floats
    tangents: Floats  # (2, n) unit vectors
    lengths: Floats  # of boundary that each point stands for, mm
    weights: Floats  # 1 on a strong boundary; less on a weaker one, which is followed if that comes cheap
    nearest_map: Ints
    pixel: tuple[float, float]
    flat: bool  # whether the picture is areas of one color
    cell: float  # the width of a piece, in mm

    @property
    def latitude(self) -> Latitude:
        return _FLAT_LATITUDE if self.flat else _PHOTO_LATITUDE

    def nearest(self, x: Floats, y: Floats) -> Ints:
        rows, columns = self.nearest_map.shape
        row = (y * (1 / self.pixel[1])).astype(np.int32).clip(0, rows - 1)
        column = (x * (1 / self.pixel[0])).astype(np.int32).clip(0, columns - 1)
        return np.asarray(self.nearest_map.ravel().take(row * columns + column))

    def offsets(self, x: Floats, y: Floats) -> tuple[Floats, Floats, Ints]:
        """The way from each place to the nearest boundary, and the point that stands for it there."""
        point = self.nearest(x, y)
        dx, dy = self.x.take(point) - x, self.y.take(point) - y
        u, v = self.tangents[0].take(point), self.tangents[1].take(point)
        along = (dx * u + dy * v).clip(-self.pixel[0], self.pixel[0])
        return dx - along * u, dy - along * v, point

    def share(self, puzzle: Puzzle) -> float:
        """Of the strong boundaries' length, how much lies within NEAR of a cut."""
        strong = self.weights >= 1
        pitch = max(NEAR / 4, self.pixel[0] / 4)
        cuts = puzzle.curves.flatten(np.ceil(puzzle.curves.cubic_lengths() / pitch).astype(np.int64) + 1)
        distance = tree(cuts.points).query(np.stack([self.x, self.y], axis=1)[strong], distance_upper_bound=2 * NEAR)[0]
        return float(np.average(distance <= NEAR, weights=self.lengths[strong]))

    def is_near(self, sides: Curves) -> Bools:
        """Whether a tab on each of these sides could reach a boundary."""
        dx, dy, _ = self.offsets(*((sides.starts + sides.stops) / 2).T)
        return np.asarray(np.hypot(dx, dy) < _TAB_REACH * self.cell)

    def followed_by(self, joints: Curves) -> Floats:
        """The weighted length of boundary that each joint follows, in mm."""
        near = max(NEAR, self.cell / 40)
        lines = joints.flatten(np.ceil(joints.cubic_lengths() / near).astype(np.int64) + 1)
        dx, dy, point = self.offsets(*lines.points.T)
        steps = np.diff(lines.points, axis=0, append=lines.points[-1:])
        steps[lines.offsets[1:] - 1] = 0
        along = np.abs(steps[:, 0] * self.tangents[0, point] + steps[:, 1] * self.tangents[1, point])
        closeness = (2.75 - 2.5 * np.hypot(dx, dy) / near).clip(0, 1)
        return ragged.reduce(np.add, along * closeness * self.weights[point], lines.offsets)

    def length_on(self, puzzle: Puzzle) -> Floats:
        """The weighted length of boundary on each piece, mm."""
        points = shapely.STRtree(np.asarray(shapely.points(self.x, self.y)))
        piece, point = points.query(puzzle.flatten(points=8).to_shapely(), predicate="contains")
        return np.bincount(piece, (self.lengths * self.weights)[point], len(puzzle)).astype(float)


def tree(points: Floats) -> Any:
    """A k-d tree that is quick to build."""
    return require("scipy.spatial", "color", _PURPOSE).cKDTree(points, balanced_tree=False, compact_nodes=False)


def find_boundaries(picture: Image.Image, board: Puzzle, cell: float) -> Boundaries | None:
    """Return the boundaries on the board's pieces, which are about `cell` mm across. None if there are none."""
    ndimage = require("scipy.ndimage", "color", _PURPOSE)
    width, height = board.size
    fine, coarse = (math.sqrt(width * height / count) for count in _PIXELS)
    pitch = max(min(max(fine, min(cell / 40, NEAR / 2)), cell / 20), coarse)
    shape = max(round(height / pitch), 4), max(round(width / pitch), 4)
    pixel = width / shape[1], height / shape[0]
    blur = max(min(_BLUR * cell, 1.5 * NEAR), 0.9 * width / picture.width, 0.9 * pitch) / pitch
    small = picture.convert("RGB").resize(shape[::-1], Image.Resampling.BILINEAR)
    flat = _is_flat(np.asarray(small))
    field, ridge, normal, shift = _ridges(np.asarray(small), blur, _FLAT_CHROMA if flat else _PHOTO_CHROMA)
    contrast = field[ridge]

    row, column = np.nonzero(ridge)
    x, y = (column + 0.5 + shift[0]) * pixel[0], (row + 0.5 + shift[1]) * pixel[1]
    lengths = pitch / np.abs(normal).max(axis=0, initial=0.1)
    on_board = _on_board(board, x, y)

    def above(level: float, among: Bools = on_board, shortest: float = _SHORTEST) -> Bools:
        """Stretches that stay near `level`, reach it somewhere, and are long enough to cut along."""
        kept = among & (contrast >= 0.7 * level)
        mask = np.zeros(shape, dtype=bool)
        mask[row[kept], column[kept]] = True
        stretch = require("skimage.measure", "color", _PURPOSE).label(mask, connectivity=2)[row, column]
        good = (np.bincount(stretch, lengths) >= shortest * cell) & (np.bincount(stretch, contrast >= level) > 0)
        return np.asarray(kept & good[stretch])

    def too_long(chosen: Bools, cells: float) -> bool:
        return bool(lengths[chosen].sum() > cells * cell * len(board))

    def strongest(cells: float, shortest: float) -> tuple[Bools, float]:
        """No more than a cut could follow: about this many cells of boundary for each piece."""
        low, high = _FAINTEST, float(contrast.max())
        for _ in range(7):
            middle = math.sqrt(low * high)
            low, high = (middle, high) if too_long(above(middle, on_board, shortest), cells) else (low, middle)
        return above(low, on_board, shortest), low

    strong = lures = above(_FAINTEST)
    if not strong.any():
        return None
    weights = np.ones(len(x))
    if not flat or too_long(strong, _FLAT_LENGTH):
        (strong, level), (lures, _) = strongest(_STRONG_LENGTH, _SHORTEST), strongest(_LURE_LENGTH, _SHORTEST / 2.5)
        weights = np.where(strong, 1.0, 0.75 * (contrast / level).clip(max=1) ** 3)
        # A faint line in a calm area, such as the sun's rim, catches the eye more than a strong one in clutter.
        clutter = ndimage.uniform_filter(field, round(cell / pitch))[ridge]
        lonely = above(_FAINTEST, on_board & (contrast > 2.2 * clutter), 2.5 * _SHORTEST)
        lures, weights = lures | strong | lonely, np.maximum(weights, 0.8 * lonely)

    number = np.full(shape, -1, dtype=np.int32)
    number[row[lures], column[lures]] = np.arange(np.count_nonzero(lures))
    closest = ndimage.distance_transform_edt(number < 0, return_distances=False, return_indices=True)
    x, y, u, v, lengths, weights = np.stack([x, y, -normal[1], normal[0], lengths, weights])[:, lures].astype("f", "C")
    return Boundaries(x, y, np.stack([u, v]), lengths, weights, number[tuple(closest)], pixel, flat, cell)


def _is_flat(rgb: NDArray[Any]) -> bool:
    """Whether most of the picture is areas of one color, where every boundary is meant."""
    sample = rgb[::3, ::3].astype(np.int16)
    change = np.maximum(np.abs(np.diff(sample, axis=0))[:, 1:], np.abs(np.diff(sample, axis=1))[1:])
    return bool((change.max(axis=2) <= 2).mean() > 0.7)


def _ridges(rgb: NDArray[Any], blur: float, chroma: float) -> tuple[Floats, Bools, Floats, Floats]:
    """Each pixel's contrast; and of those where it peaks, the mask, the normals and the shifts to the true peak."""
    # In single precision the colors would differ from one processor to another, and with them a seed's cut.
    rgb2lab = require("skimage.color", "color", _PURPOSE).rgb2lab
    lab = np.concatenate([rgb2lab(rows).astype(np.float32) for rows in np.array_split(rgb, len(rgb) // _STRIP + 1)])
    gaussian = require("skimage.filters", "color", _PURPOSE).gaussian
    xx, xy, yy = np.zeros((3, *rgb.shape[:2]), dtype=np.float32)
    for channel, scale in enumerate((1.0, chroma, chroma)):
        dy, dx = np.gradient(gaussian(scale * lab[..., channel], blur, preserve_range=True))
        xx, xy, yy = xx + dx * dx, xy + dx * dy, yy + dy * dy
    # The structure tensor's larger eigenvalue, scaled so that a sharp step gives its own height.
    largest = (xx + yy + np.sqrt(np.square(xx - yy) + 4 * xy * xy)) / 2
    contrast = np.sqrt(largest * (2 * math.pi * (blur * blur + 0.5)))
    upright = xx >= yy
    around = np.pad(contrast, 1, constant_values=np.inf)
    before = np.where(upright, around[1:-1, :-2], around[:-2, 1:-1])
    after = np.where(upright, around[1:-1, 2:], around[2:, 1:-1])
    ridge = (contrast > before) & (contrast >= after) & (contrast >= 0.7 * _FAINTEST)

    # On a steady gradient, rounding makes ridges too, but they do not stand out from their flanks.
    row, column = np.nonzero(ridge)
    step = math.ceil(3 * blur) * np.array([~upright[ridge], upright[ridge]])
    flanks = [np.ravel_multi_index((row, column) + way * step, ridge.shape, mode="clip") for way in (-1, 1)]
    ridge[row, column] = contrast.ravel()[flanks].min(axis=0) < 0.75 * contrast[ridge]

    peak, before, after, upright = contrast[ridge], before[ridge], after[ridge], upright[ridge]
    shift = (after - before) / (2 * (2 * peak - before - after))
    xx, xy, yy, largest = xx[ridge], xy[ridge], yy[ridge], largest[ridge]
    normal = np.where(upright, [largest - yy, xy], [xy, largest - xx])
    return contrast, ridge, normal / np.hypot(*normal).clip(min=1e-12), shift * np.array([upright, ~upright])


def _on_board(board: Puzzle, x: Floats, y: Floats) -> Bools:
    rim = board.curves.take(np.flatnonzero(board.sides.min(axis=1) < 0)).flatten_within(NEAR / 10)
    strands = as_linestrings(rim.points, rim.offsets)
    area = shapely.build_area(shapely.multilinestrings(strands))
    shapely.prepare(area)
    return np.asarray(shapely.contains_xy(area, x, y))
