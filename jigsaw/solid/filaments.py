"""A picture reduced to a few filament colors."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageColor, ImageFilter

from jigsaw.geometry.ragged import Floats
from jigsaw.solid.palette import chosen_colors, perceived

_MOST_PIXELS = 6_000_000  # of the map; a larger board gets pixels coarser than half a nozzle
_SPECK = 5  # pixels across the window in which the commonest color wins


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
        palette = np.array(named or chosen_colors(picture, wanted), dtype=np.uint8)  # type: ignore[arg-type]
        targets = perceived(Image.fromarray(palette[None]))[0]
        order = np.argsort(targets[:, 0], kind="stable")
        nearest = _nearest(perceived(picture.resize((columns, rows), Image.Resampling.BILINEAR)), targets[order])
        counts = np.bincount(nearest.ravel(), minlength=len(palette))
        used = counts > 0
        return ColorMap(
            tuple(f"#{color.tobytes().hex()}" for color in palette[order][used]),
            tuple((counts[used] / nearest.size).tolist()),
            (np.cumsum(used) - 1).astype(np.uint8)[nearest],
            np.divide(size, (columns, rows)),
        )

    def picture(self) -> Image.Image:
        """Return the board as it prints, in RGB. Specks that are finer than a nozzle can lay are left out."""
        indexed = Image.fromarray(self.pixels).filter(ImageFilter.ModeFilter(_SPECK))
        indexed.putpalette([level for color in self.colors for level in ImageColor.getrgb(color)])
        return indexed.convert("RGB")

    @property
    def commonest(self) -> int:
        return int(np.argmax(self.shares))


def _nearest(pixels: NDArray[np.uint8], targets: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """For each pixel, the position of the nearest target."""
    least, nearest = np.full(pixels.shape[:2], np.inf, dtype=np.float32), np.zeros(pixels.shape[:2], dtype=np.uint8)
    for number, target in enumerate(targets.astype(np.float32)):
        distance = np.square(pixels - target).sum(axis=2)
        nearest[distance < least] = number
        np.minimum(least, distance, out=least)
    return nearest
