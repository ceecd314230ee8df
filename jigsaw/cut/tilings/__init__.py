"""The table of tilings. A new one is a module here that defines `TILING`, and its name in `TILINGS`."""

import importlib

from jigsaw.cut.tilings.tiling import Tiling

TILINGS = ("ribbon", "hex", "random", "grown", "rings", "triangle", "cairo", "blocks")


def tiling_named(name: str) -> Tiling:
    """Modules are imported on first use, since some need libraries that are slow to load."""
    tiling: Tiling = importlib.import_module(f"{__name__}.{name}").TILING
    return tiling
