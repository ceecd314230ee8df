"""Pieces to play with: their shapes, their neighbors, and which of them can trade places."""

from dataclasses import replace
from typing import Any

import numpy as np
import shapely

from jigsaw.errors import JigsawError
from jigsaw.formats.illustration import piece_data
from jigsaw.formats.playable import MOST_PIECES
from jigsaw.formats.playable.board import playable_board
from jigsaw.geometry.outlines import Outlines
from jigsaw.geometry.ragged import Ints
from jigsaw.studio.order import Order
from jigsaw.studio.tasks import pictures
from jigsaw.studio.tasks.drawing import board
from jigsaw.studio.tasks.shown import shown

_SAME = 0.05  # mm


def pieces(order: Order) -> dict[str, Any]:
    """The board as a playable page holds it, with each piece's `shape` and its `path` as SVG data."""
    design = shown(order)
    if len(design.puzzle) > MOST_PIECES:
        raise JigsawError(f"the table holds up to {MOST_PIECES:,} pieces: choose fewer", "count")
    puzzle, identical = design.puzzle, design.report.fits == "identical"
    playable = playable_board(puzzle)
    shapes = _shapes(puzzle.flatten(_SAME / 4)) if identical else np.arange(len(puzzle))
    for piece, path, shape in zip(playable["pieces"], piece_data(puzzle), shapes.tolist(), strict=True):
        piece.update(path=path, shape=shape)
    picture = {"picture": design.picture_address(order), "checksum": pictures.checksum(order)}
    return board(puzzle) | playable | picture | {"identical": identical}


def _shapes(outlines: Outlines) -> Ints:
    """For each piece, the first piece that it covers exactly when slid there without turning."""
    low, high = outlines.bounds()
    centers, extents = (low + high) / 2, high - low
    centered = outlines.points - np.repeat(centers, np.diff(outlines.point_offsets), axis=0)
    polygons = replace(outlines, points=centered).to_shapely()
    marks = np.hstack([extents, shapely.get_coordinates(shapely.centroid(polygons))])
    shapes = np.full(len(polygons), -1)
    for piece in range(len(polygons)):
        if shapes[piece] < 0:
            alike = np.flatnonzero((shapes < 0) & (np.abs(marks - marks[piece]).max(axis=1) < 2 * _SAME))
            shapes[alike[shapely.hausdorff_distance(polygons[piece], polygons[alike]) < _SAME]] = piece
    return shapes
