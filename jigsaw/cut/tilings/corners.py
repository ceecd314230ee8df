"""Round the four corners of a rectangular board."""

from dataclasses import replace

import numpy as np

from jigsaw.errors import JigsawError
from jigsaw.geometry.curves import RESOLUTION, Curves, lines, snap
from jigsaw.geometry.ragged import Floats
from jigsaw.geometry.vectors import length, unit
from jigsaw.puzzle import Puzzle

_HALF_ROOT = 0.7071067811865476
_HANDLE = 0.2652164898  # of an eighth of the unit circle


def round_corners(puzzle: Puzzle, radius: float) -> Puzzle:
    """Each corner node moves to the middle of its arc, and the two straight cuts there take half the arc each."""
    if radius < 10 * RESOLUTION:
        return puzzle
    at_corner = ((puzzle.nodes == 0) | (puzzle.nodes == puzzle.size)).all(axis=1)
    edges = np.flatnonzero(at_corner[puzzle.ends].any(axis=1))
    nodes, chains = puzzle.nodes.copy(), []
    for start, stop in puzzle.ends[edges].tolist():
        a, b = puzzle.nodes[start], puzzle.nodes[stop]
        none = np.empty((0, 4, 2))
        first = _half_arc(a, unit(b - a), radius) if at_corner[start] else none
        last = _half_arc(b, unit(a - b), radius)[:, ::-1] if at_corner[stop] else none
        spare = float(length(b - a)) - radius * (len(first) + len(last))
        if spare < -RESOLUTION:
            most = int((radius + spare) * 10) / 10
            raise JigsawError(f"--corner-radius is too large for a corner piece: use {most:g}", "corner_radius")
        a, b = first[0, 3] if len(first) else a, last[0, 0] if len(last) else b
        chain = snap(np.concatenate([first, lines(a, b)[None] if spare > 2 * RESOLUTION else none, last]))
        chain[1:, 0] = chain[:-1, 3]
        nodes[start], nodes[stop] = chain[0, 0], chain[-1, 3]
        chains.append(chain)
    return replace(puzzle, nodes=nodes, curves=puzzle.curves.replaced(edges, Curves.of(chains)))


def _half_arc(corner: Floats, along: Floats, radius: float) -> Floats:
    """From the middle of the corner's arc to where it meets the side that leaves in the direction `along`."""
    inward = np.where(corner == 0, 1.0, -1.0)
    middle = corner + radius * (1 - _HALF_ROOT) * inward
    end = corner + radius * along
    heading = _HALF_ROOT * (2 * along - inward)
    return np.array([[middle, middle + radius * _HANDLE * heading, end - radius * _HANDLE * along, end]])
