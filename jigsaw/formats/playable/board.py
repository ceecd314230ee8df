"""A puzzle as the JSON that the player's scripts read."""

import hashlib
import json
import math
from itertools import pairwise
from typing import Any

import numpy as np

from jigsaw.formats.playable.twins import twins
from jigsaw.geometry.curves import Curves
from jigsaw.puzzle import Puzzle
from jigsaw.verify.classify import CORNER, EDGE, classify

_STEPS_A_CELL = 500  # of the grid that curves are rounded to: under a pixel when one piece fills a phone
_SEAT_QUANTILE = 0.8  # of the pieces fit a seat of the shuffled table; larger ones reach into the next


def playable_board(puzzle: Puzzle) -> dict[str, Any]:
    """Lengths are mm, but a chain of curves is whole numbers of `unit`: see `_chains`.

    Each cut is stored once, and a piece's `rings` list darts as `Puzzle` does. `neighbors` are positions in
    `pieces`. `id` differs for any other cut, and names the saved game.
    """
    outlines = puzzle.flatten()
    low, high = outlines.bounds()
    areas = outlines.areas()
    cell = math.sqrt(areas.mean())
    unit = float(f"{cell / _STEPS_A_CELL:.3g}")
    position = {number: place for place, number in enumerate(puzzle.piece_id.tolist())}
    neighbors, offsets = (array.tolist() for array in puzzle.neighbors())
    rings = [darts.tolist() for darts in np.split(puzzle.darts, puzzle.ring_offsets[1:-1])]
    is_border = np.isin(classify(puzzle), (CORNER, EDGE)).tolist()
    centers, extents = ((low + high) / 2).round(3).tolist(), (high - low).round(1).tolist()
    pieces = []
    for place, (number, (first, last)) in enumerate(zip(position, pairwise(puzzle.piece_offsets), strict=True)):
        piece = {
            "rings": rings[first:last],
            "center": centers[place],
            "extent": extents[place],
            "area": round(float(areas[place]) / cell**2, 2),  # in usual pieces
            "neighbors": [position[n] for n in neighbors[offsets[place] : offsets[place + 1]] if n in position],
            "border": is_border[place],
        }
        if number in puzzle.labels:
            piece["label"] = puzzle.labels[number]
        if number in puzzle.engraving:
            piece["lines"] = _chains(puzzle.engraving[number], unit)
        pieces.append(piece)
    for place, twin in twins(puzzle, cell).items():
        pieces[place]["twin"] = twin
    cuts = _chains(puzzle.curves, unit)
    return {
        "id": hashlib.sha256(json.dumps([unit, cuts, rings]).encode()).hexdigest()[:16],
        "size": puzzle.size,
        "cell": cell,
        "room": np.quantile(high - low, _SEAT_QUANTILE, axis=0).tolist(),
        "unit": unit,
        "cuts": cuts,
        "pieces": pieces,
    }


def _chains(curves: Curves, unit: float) -> list[list[int]]:
    """For each chain: x and y of its start, and then the step to each further control point, three a cubic."""
    points = np.rint(curves.cubics / unit).astype(np.int64)
    steps, starts = np.diff(points, axis=1), points[curves.offsets[:-1], 0].tolist()
    spans = pairwise(curves.offsets.tolist())
    return [start + steps[first:last].ravel().tolist() for start, (first, last) in zip(starts, spans, strict=True)]
