"""The built-in whimsies, and the themes that they belong to."""

import zlib
from collections.abc import Collection
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from jigsaw.errors import JigsawError
from jigsaw.figures.figure import Figure
from jigsaw.figures.vector import figure_from_drawing
from jigsaw.geometry.chance import Dice
from jigsaw.inputs.drawing import read_drawing
from jigsaw.inputs.files import one_line

_ART = Path(__file__).with_name("art")

WHIMSIES = tuple(sorted(path.stem for path in _ART.glob("*.svg")))

_MEMBERS = {
    "animals": "bear bird cat deer dog elephant fox frog hedgehog horse owl penguin rabbit squirrel swan turtle",
    "garden": "bird butterfly cat child frog hedgehog leaf rabbit runner snail sun teapot tree tulip umbrella",
    "sea": "anchor crab dolphin fish lighthouse mermaid octopus penguin sailboat seahorse shell ship turtle whale",
    "sky": "airplane balloon bat bird butterfly cloud moon owl rocket star sun umbrella witch",
    "storybook": "balloon castle child crown dancer frog heart horse key mermaid moon mushroom ship star "
    "swan teapot witch wizard",
    "woodland": "acorn bat bear bird deer fox frog hedgehog leaf mushroom owl rabbit snail squirrel tree",
}
THEMES = {theme: tuple(names.split()) for theme, names in _MEMBERS.items()}


def pick_whimsies(count: int, seed: int, theme: str | None = None, used: Collection[str] = ()) -> list[str]:
    """The names of `count` whimsies, from a theme or from all. None comes twice until all have come once.

    A larger count with the same seed keeps the names that a smaller one gave. Those already `used` come last.
    """
    if count < 0:
        raise JigsawError(f"the number of whimsies cannot be negative, as {count} is", "whimsies")
    names = WHIMSIES if theme is None else THEMES.get(theme.strip().lower())
    if names is None:
        raise JigsawError(
            f'there is no theme named "{one_line(theme, 40)}"; use one of {", ".join(THEMES)}', "whimsies"
        )
    # Each name draws for itself, so adding a drawing leaves the others in their order.
    draws = Dice(seed, np.array([zlib.crc32(name.encode()) for name in names])).uniform("whimsy")
    order = np.lexsort((draws, np.array([name in used for name in names]))).tolist()
    return [names[order[number % len(names)]] for number in range(count)]


@cache
def built_in_figure(name: str) -> Figure:
    """The drawing of one of WHIMSIES."""
    return replace(figure_from_drawing(read_drawing(_ART / f"{name}.svg"), name, name), is_built_in=True)
