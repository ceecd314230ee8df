"""The time that whimsies take to be made sturdy, against one plain closing of the same shapes."""

import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from jigsaw.figures.figure import Figure, closed
from jigsaw.figures.library import THEMES
from jigsaw.figures.load import load_figure
from jigsaw.figures.sturdy import sturdy

WALL_MM = 2.4


def run(quick: bool, folder: Path) -> list[dict[str, Any]]:
    """A row for each size of ten whimsies. The smaller they are, the more there is to mend."""
    figures = [load_figure(name) for name in THEMES["sea"]]
    return [_row(figures, size, 1 if quick else 5) for size in ((45,) if quick else (45, 32, 24))]


def _row(figures: list[Figure], size: float, repeats: int) -> dict[str, Any]:
    shapes = [figure.fitted(size).shape for figure in figures]
    # A copy of a figure is not among the results that `sturdy` remembers.
    seconds = _best(lambda: [sturdy(replace(each), size, WALL_MM, keep_holes=False) for each in figures], repeats)
    closing = _best(lambda: [closed(shape, WALL_MM / 2) for shape in shapes], repeats)
    return {"case": f"ten whimsies at {size:g} mm", "seconds": seconds, "times one closing": seconds / closing}


def _best(work: Callable[[], object], repeats: int) -> float:
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)
