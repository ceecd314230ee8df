"""A puzzle as SVG path data, in mm, for the page to show."""

import math
from typing import Any

import numpy as np

from jigsaw.formats.illustration import path_data, piece_data
from jigsaw.geometry import ragged
from jigsaw.geometry.ragged import Ints
from jigsaw.geometry.vectors import length
from jigsaw.puzzle import VOID, Puzzle
from jigsaw.trace import loop_curves
from jigsaw.verify.classify import CORNER, EDGE, classify
from jigsaw.verify.report import Report


def board(puzzle: Puzzle) -> dict[str, Any]:
    """What every view needs: the size, a usual piece's size, and the area that the pieces cover."""
    cell = math.sqrt(puzzle.size[0] * puzzle.size[1] / len(puzzle))
    outline = "Z".join(path_data(loop_curves(puzzle, puzzle.darts[puzzle.across < 0]))) + "Z"
    return {"size": puzzle.size, "cell": cell, "outline": outline}


def preview(puzzle: Puzzle) -> dict[str, Any]:
    kinds = classify(puzzle)
    return board(puzzle) | {
        "joints": path_data(puzzle.curves.take(puzzle.joints)),
        "corner": _pieces(puzzle, np.flatnonzero(kinds == CORNER)),
        "edge": _pieces(puzzle, np.flatnonzero(kinds == EDGE)),
        "engraving": [path for lines in puzzle.engraving.values() for path in path_data(lines)],
    }


def figures(puzzle: Puzzle, report: Report) -> dict[str, list[str]]:
    """The outline of each whimsy and void, in the report's order."""
    each = (np.flatnonzero(np.isin(puzzle.piece_id, whimsy["pieces"])) for whimsy in report.whimsies or [])
    found = {"whimsy": ["".join(_pieces(puzzle, pieces)) for pieces in each], "void": []}
    if report.voids:
        holes = loop_curves(puzzle, puzzle.darts[puzzle.across == VOID])
        low, high = (ragged.reduce(extreme, holes.cubics[:, 0], holes.offsets) for extreme in (np.minimum, np.maximum))
        nearest = [length((low + high) / 2 - [void["x"], void["y"]]).argmin() for void in report.voids]
        found["void"] = path_data(holes.take(np.array(nearest)))
    return found


def _pieces(puzzle: Puzzle, chosen: Ints) -> list[str]:
    return piece_data(puzzle.select(chosen)) if len(chosen) else []
