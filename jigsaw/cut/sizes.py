"""The size of a piece, for a puzzle that comes from a file and so has no plan."""

import math

import numpy as np

from jigsaw.cut.plan import tab_unit_for
from jigsaw.geometry import ragged
from jigsaw.puzzle import Puzzle


def usual_cell(puzzle: Puzzle) -> float:
    """The short side of a grid's cell. With no grid, a little under what `make` would have called a cell."""
    if puzzle.grid:
        return min(side / count for side, count in zip(puzzle.size, puzzle.grid, strict=True))
    sample = puzzle.select(np.arange(0, len(puzzle), len(puzzle) // 2000 + 1))
    areas, offsets = sample.flatten().areas(), sample.dart_offsets
    cell, sides = 0.9 * math.sqrt(abs(areas.mean())), np.diff(offsets)
    usual = (sides > 3) & (areas > areas.mean() / 2)
    if not usual.any():
        return cell
    # Oblong pieces go by their width, between junctions.
    angles = np.linspace(0, np.pi, 36, endpoint=False)
    along = sample.nodes[sample.ends.ravel()[sample.darts]] @ np.stack([np.cos(angles), np.sin(angles)])
    widths = (ragged.reduce(np.maximum, along, offsets) - ragged.reduce(np.minimum, along, offsets)).min(axis=1)
    return min(cell, float(np.median(widths[usual])) * (0.72 if np.median(sides[usual]) > 4 else 0.85))


def tab_unit(puzzle: Puzzle) -> float:
    """Return the length in mm that tabs are sized by. On a grid it is just what `make` would have used."""
    if not puzzle.grid:
        return math.sqrt(abs(puzzle.flatten().areas().mean()))
    (width, height), (columns, rows) = puzzle.size, puzzle.grid
    return tab_unit_for(math.sqrt(width * height / (columns * rows)), min(width / columns, height / rows))
