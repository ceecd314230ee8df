"""Pieces of one shape, which give a puzzle a second assembly."""

from typing import Any

import numpy as np
import shapely

from jigsaw.puzzle import Puzzle

_FINE = 0.0005  # of a cell: how closely curves are followed
_ALIKE = 0.004  # of a cell: how far the outlines of twins may differ
_MOST_SHARE = 0.5
"""Where more of the pieces than this are alike, as with identical joints, only the picture makes it a puzzle."""


def twins(puzzle: Puzzle, cell: float) -> dict[int, dict[str, Any]]:
    """Return, by position, each twin's `family`, its `middle`, and its `angle` from the family's first, in radians."""
    polygons = puzzle.flatten(_FINE * cell).to_shapely()
    marks = np.column_stack([shapely.area(polygons) / cell, shapely.length(polygons)])
    order = np.argsort(marks[:, 0])
    stops = np.searchsorted(marks[order, 0], marks[order, 0] + _ALIKE * cell / 2)
    alike = {}
    for start, (piece, stop) in enumerate(zip(order.tolist(), stops.tolist(), strict=True)):
        later = order[start + 1 : stop]
        if len(later := later[np.abs(marks[later, 1] - marks[piece, 1]) < _ALIKE * cell / 2]):
            alike[piece] = later.tolist()
    middles = shapely.get_coordinates(shapely.centroid(polygons)) @ np.array([1, 1j])
    junctions = puzzle.nodes[puzzle.ends.ravel()[puzzle.darts]] @ np.array([1, 1j])

    def corners(piece: int) -> Any:
        return junctions[puzzle.dart_offsets[piece] : puzzle.dart_offsets[piece + 1]] - middles[piece]

    def turned(piece: int, turn: complex) -> Any:
        points = (shapely.get_coordinates(polygons[piece]) @ np.array([1, 1j]) - middles[piece]) * turn
        return shapely.linestrings(points.real, points.imag)

    def angle_between(first: int, other: int) -> float | None:
        own, theirs = corners(first), corners(other)
        for rolled in (np.roll(theirs, step) for step in range(len(own) * (len(own) == len(theirs)))):
            angle = float(np.angle(np.vdot(own, rolled)))
            turn = complex(np.exp(1j * angle))
            is_near = np.abs(own * turn - rolled).max() < _ALIKE * cell
            if is_near and shapely.hausdorff_distance(turned(first, turn), turned(other, 1)) < _ALIKE * cell:
                return angle
        return None

    found: dict[int, tuple[int, float]] = {}
    for first, others in alike.items():
        for other in () if first in found else others:
            if other not in found and (angle := angle_between(first, other)) is not None:
                found |= {first: (first, 0.0), other: (first, angle)}
        if len(found) > _MOST_SHARE * len(puzzle):
            return {}
    return {
        piece: {"family": family, "angle": round(angle, 5), "middle": np.round(_xy(middles[piece]), 3).tolist()}
        for piece, (family, angle) in found.items()
    }


def _xy(point: complex) -> tuple[float, float]:
    return point.real, point.imag
