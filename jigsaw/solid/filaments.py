"""A picture reduced to a few filament colors."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageColor

from jigsaw.geometry.ragged import Floats

_MOST_PIXELS = 6_000_000  # of the map; a larger board gets pixels coarser than half a nozzle
_SAMPLE_SIDE = 160  # pixels of the thumbnail from which colors are chosen
_LIGHTNESS_WEIGHT = 0.5
"""Scales Pillow's L, which runs to 255. At 100/255 it would weigh as in CIE76; a little more keeps shapes clear."""


@dataclass(frozen=True, eq=False)
class ColorMap:
    """Which filament each place on the board shows."""

    colors: tuple[str, ...]  # as #rrggbb, from dark to light; each shows somewhere
    shares: tuple[float, ...]  # of the picture
    pixels: NDArray[np.uint8]  # (rows, columns) of positions in `colors`
    pixel_size: Floats  # mm across and down

    @staticmethod
    def of(picture: Image.Image, size: tuple[float, float], wanted: int | list[str], nozzle: float) -> ColorMap:
        """`wanted` is the colors, or the most to choose. Each place takes the one that looks nearest."""
        pitch = max(nozzle / 2, math.sqrt(size[0] * size[1] / _MOST_PIXELS))
        columns, rows = (max(round(side / pitch), 2) for side in size)
        named = None if isinstance(wanted, int) else [ImageColor.getrgb(color)[:3] for color in wanted]
        palette = np.array(named or _chosen(picture, wanted), dtype=np.uint8)  # type: ignore[arg-type]
        targets = _perceived(Image.fromarray(palette[None]))[0]
        order = np.argsort(targets[:, 0], kind="stable")
        nearest = _nearest(_perceived(picture.resize((columns, rows), Image.Resampling.BILINEAR)), targets[order])
        counts = np.bincount(nearest.ravel(), minlength=len(palette))
        used = counts > 0
        return ColorMap(
            tuple(f"#{color.tobytes().hex()}" for color in palette[order][used]),
            tuple((counts[used] / nearest.size).tolist()),
            (np.cumsum(used) - 1).astype(np.uint8)[nearest],
            np.divide(size, (columns, rows)),
        )

    @property
    def commonest(self) -> int:
        return int(np.argmax(self.shares))


def _perceived(picture: Image.Image) -> NDArray[np.uint8]:
    """(rows, columns, 3) in CIELAB, where distances are about as the eye judges them."""
    lightness, *tints = picture.convert("LAB").split()
    return np.asarray(Image.merge("RGB", [lightness.point(lambda level: level * _LIGHTNESS_WEIGHT), *tints]))


def _nearest(pixels: NDArray[np.uint8], targets: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """For each pixel, the position of the nearest target."""
    least, nearest = np.full(pixels.shape[:2], np.inf, dtype=np.float32), np.zeros(pixels.shape[:2], dtype=np.uint8)
    for number, target in enumerate(targets.astype(np.float32)):
        distance = np.square(pixels - target).sum(axis=2)
        nearest[distance < least] = number
        np.minimum(least, distance, out=least)
    return nearest


def _chosen(picture: Image.Image, count: int) -> list[Floats]:
    """Up to `count` RGB colors, by k-means from two starts: one suits photos, the other small patches of flat color."""
    sample = picture.resize((_SAMPLE_SIDE, _SAMPLE_SIDE), Image.Resampling.NEAREST)
    perceived = _perceived(sample)
    starts = Image.Quantize.MEDIANCUT, Image.Quantize.MAXCOVERAGE
    tries = [Image.fromarray(perceived).quantize(count, start, kmeans=1) for start in starts]
    best = min(tries, key=lambda reduced: np.square(np.asarray(reduced.convert("RGB"), dtype=float) - perceived).sum())
    cluster = np.asarray(best)
    return [np.median(np.asarray(sample)[cluster == number], axis=0) for number in np.unique(cluster)]
