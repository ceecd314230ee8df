"""The pieces to put together, as arrays with a row for each side. Side `4 * piece + index` runs clockwise."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from edgecheck.assembly.fitting import normals_of
from edgecheck.assembly.groups import side_toward
from edgecheck.scan import Scan, ScannedPicture, Shape
from edgecheck.scan.edges import colors_at
from edgecheck.scan.masks import Array

_COLOR_POINTS = slice(3, -1, 3)  # of a side's 64, the same from either end
_COLOR_DEPTHS = np.array([0.04, 0.06, 0.09])  # in piece widths; nearer the edge lie the bevel and the cardboard's wall
_HUE_WEIGHT = 3.0  # gloss and shade change lightness far more than hue
_LIGHT = 0.3  # the share of a difference in lightness, along a whole side, that may be the lighting's
_MOST_RAGGED = 2.5
_LEAST_PRINT = 5.0  # in 8-bit Lab: how much the hue varies among pieces, or the lightness along one, if they have print
_TEXTURE = 0.3  # how much of the change within a piece is expected across a joint too
_SMOOTH = 15.0  # in 8-bit Lab: the difference that noise alone gives


@dataclass(frozen=True)
class Pieces:
    """`seen` holds lines in the pixels of `pictures`. `colors` is Lab just inside each, and `texture` its variation."""

    shapes: tuple[Shape, ...]
    seen: Array
    kinds: Array
    pictures: Array
    colors: Array
    texture: Array

    @classmethod
    def of(cls, scan: Scan) -> "Pieces":
        """The counted pieces, and the doubtful shapes for which there is a guess."""
        shapes, seen, kinds, pictures = [], [], [], []
        samples = [np.empty((0, 20, len(_COLOR_DEPTHS), 3), np.float32)]
        for index, picture in enumerate(scan.pictures):
            own = [(shape, shape.reading) for shape in picture.shapes if shape.reading and (shape.sides or shape.doubt)]
            if own:
                lines = np.concatenate([fit.side_lines for _, fit in own])
                samples.append(_colors_inside(picture, lines, float(np.median([fit.area for _, fit in own])) ** 0.5))
                shapes += [shape for shape, _ in own]
                kinds += [side for _, fit in own for side in fit.sides]
                pictures += [index] * len(lines)
                seen.append(lines)
        colors = np.concatenate(samples)
        texture = np.linalg.norm(colors[:, :, 2] - colors[:, :, 0], axis=2)
        lines = np.concatenate(seen) if seen else np.empty((0, 64), complex)
        return cls(
            tuple(shapes), lines, np.array(kinds), np.array(pictures, int), colors[:, :, :2].mean(axis=2), texture
        )

    def __len__(self) -> int:
        return len(self.shapes)

    @cached_property
    def is_flat(self) -> Array:
        return np.asarray(self.kinds == "flat")

    @cached_property
    def is_repeat(self) -> Array:
        """For each piece, whether an earlier picture seems to show it. Such a one is measured, but not placed."""
        return np.array([shape.doubt == "repeated" for shape in self.shapes])

    @cached_property
    def raggedness(self) -> Array:
        """For each side, from 1 up: how much more its line wiggles than most, as where print or shadow misled it."""
        wiggles = np.abs(np.diff(self.seen[:, ::2], 4)).mean(axis=1) / np.abs(np.diff(self.seen)).sum(axis=1)
        return np.asarray((wiggles / np.percentile(wiggles[~self.is_flat], 70)).clip(1, _MOST_RAGGED))

    @cached_property
    def show_print(self) -> bool:
        """Whether these are picture sides, and not backs or a puzzle of one color."""
        hues = self.colors[..., 1:].reshape(-1, 2)
        hue_spread = np.percentile(np.linalg.norm(hues - np.median(hues, axis=0), axis=1), 75)
        lightness_spread = np.median(self.colors[..., 0].reshape(len(self), -1).std(axis=1))
        return bool(hue_spread > _LEAST_PRINT or lightness_spread > 3 * _LEAST_PRINT)

    @cached_property
    def evenly_lit(self) -> Array:
        colors = self.colors * np.array([1, _HUE_WEIGHT, _HUE_WEIGHT], np.float32)
        colors[..., 0] -= _LIGHT * colors[..., 0].mean(axis=1, keepdims=True)
        return colors

    def color_breaks(self, ours: Array, theirs: Array, step: int = -1) -> Array:
        """How much the print changes across each joint, against how much it changes within the two pieces."""
        change = np.linalg.norm(self.evenly_lit[ours] - self.evenly_lit[theirs, ::step], axis=2)
        usual = _SMOOTH + _TEXTURE * (self.texture[ours] + self.texture[theirs, ::step]) / 2
        return np.asarray(np.log1p(change / usual).mean(axis=1) + 0.01)

    @cached_property
    def mating_groups(self) -> list[tuple[Array, Array]]:
        """Sides that are alike in class and in the flat sides beside them, with all that could be their mates."""
        sides = np.arange(len(self.kinds))
        before, after = self.is_flat[side_toward(sides, -1)], self.is_flat[side_toward(sides, 1)]
        kinds, groups = np.where(self.is_repeat.repeat(4), "flat", self.kinds), []
        # A low tab and its blank may be read one as a wave and the other not.
        for kind, mates in (
            ("tab", ("blank", "plain")),
            ("blank", ("tab", "plain")),
            ("plain", ("tab", "blank", "plain")),
        ):
            for first, last in (False, False), (True, False), (False, True):
                ours = np.flatnonzero((kinds == kind) & (before == first) & (after == last))
                theirs = np.flatnonzero(np.isin(kinds, mates) & (before == last) & (after == first))
                groups += [(ours, theirs)] if ours.size and theirs.size else []
        return groups


def _colors_inside(picture: ScannedPicture, lines: Array, width: float) -> Array:
    pixels = picture.preview_pixels()
    scale = pixels.shape[1] / picture.size[0]
    inward = -normals_of(lines)[:, _COLOR_POINTS, None] * _COLOR_DEPTHS * width
    places = (lines[:, _COLOR_POINTS, None] + inward) * scale - (0.5 + 0.5j)
    blurred = cv2.blur(pixels, (1 + 2 * round(width * scale / 80),) * 2)
    colors = colors_at(blurred, places).astype(np.uint8)
    return cv2.cvtColor(colors.reshape(len(lines), -1, 3), cv2.COLOR_RGB2Lab).reshape(colors.shape).astype(np.float32)
