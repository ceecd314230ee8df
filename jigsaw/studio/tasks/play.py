"""Pieces to play with: their shapes, their neighbors, and which of them can trade places."""

from dataclasses import replace
from typing import Any

import numpy as np
import shapely

from jigsaw.errors import JigsawError
from jigsaw.formats.illustration import piece_data
from jigsaw.geometry.outlines import Outlines
from jigsaw.geometry.ragged import Floats, Ints
from jigsaw.studio.order import Order
from jigsaw.studio.tasks.design import designed, plan_of
from jigsaw.studio.tasks.drawing import board

MOST_IN_PLAY = 1_100

_SAME = 0.05  # mm


def pieces(order: Order) -> dict[str, Any]:
    if plan_of(order).piece_count > MOST_IN_PLAY:
        raise JigsawError(f"the table holds up to {MOST_IN_PLAY:,} pieces: choose fewer", "count")
    design = designed(order)
    puzzle, identical = design.puzzle, design.report.fits == "identical"
    outlines = puzzle.flatten(_SAME / 4)
    low, high = outlines.bounds()
    centers = (low + high) / 2
    ids, offsets = puzzle.neighbors()
    neighbors = np.split(np.searchsorted(puzzle.piece_id, ids), offsets[1:-1])
    shapes = _shapes(outlines, centers, high - low) if identical else np.arange(len(puzzle))
    listed = [
        {"path": path, "center": center.tolist(), "neighbors": beside.tolist(), "shape": int(shape)}
        for path, center, beside, shape in zip(piece_data(puzzle), centers, neighbors, shapes, strict=True)
    ]
    room = np.quantile(high - low, 0.8, axis=0).tolist()
    return board(puzzle) | {"pieces": listed, "room": room, "identical": identical}


def _shapes(outlines: Outlines, centers: Floats, extents: Floats) -> Ints:
    """For each piece, the first piece that it covers exactly when slid there without turning."""
    centered = outlines.points - np.repeat(centers, np.diff(outlines.point_offsets), axis=0)
    polygons = replace(outlines, points=centered).to_shapely()
    marks = np.hstack([extents, shapely.get_coordinates(shapely.centroid(polygons))])
    shapes = np.full(len(polygons), -1)
    for piece in range(len(polygons)):
        if shapes[piece] < 0:
            alike = np.flatnonzero((shapes < 0) & (np.abs(marks - marks[piece]).max(axis=1) < 2 * _SAME))
            shapes[alike[shapely.hausdorff_distance(polygons[piece], polygons[alike]) < _SAME]] = piece
    return shapes
