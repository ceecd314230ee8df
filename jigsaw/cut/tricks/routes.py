"""Bend sides onto the boundaries between their junctions.

A side is a height above its chord. Dynamic programming finds the heights that follow the most boundary
within the side's share of its two pieces, and a spline with as few spans as will do smooths them.
"""

from functools import cache

import numpy as np

from jigsaw.cut.tricks.boundaries import NEAR, Boundaries
from jigsaw.errors import require
from jigsaw.geometry import ragged
from jigsaw.geometry.curves import Curves, snap
from jigsaw.geometry.polylines import angle_between
from jigsaw.geometry.ragged import Floats, Ints
from jigsaw.geometry.vectors import cross, dot, length, perpendicular, unit
from jigsaw.puzzle import Puzzle

_STEPS = 24
_T = np.linspace(0, 1, _STEPS + 1)
_LANES = np.arange(-20, 21)
_LANE = 0.5 / _STEPS  # in chord lengths
_SHIFTS = np.array([0, -1, 1, -2, 2, -3, 3, -4, 4])  # lanes crossed in a step
_SPANS = (2, 3, 4, 6, 8)
_BATCH = 256


def route(puzzle: Puzzle, edges: Ints, lines: Boundaries, cell: float, daring: Floats) -> tuple[Curves, Floats]:
    """A curve for each of `edges`, and the weighted length of boundary that it follows.

    `daring`, from 0 to 1 for each, is how much of the room beside it a side may take.
    """
    room = _room(puzzle, lines.latitude.point)
    parts, followed = [], []
    for rows in np.array_split(np.arange(len(edges)), len(edges) // _BATCH + 1):
        start, stop = puzzle.nodes[puzzle.ends[edges[rows]]].transpose(1, 0, 2)
        bounds = room[edges[rows]] * daring[rows, None, None]
        heights = _best_heights(start, stop - start, bounds, lines, cell)
        heights, weights = _on_boundaries(start, stop - start, heights, lines, cell)
        parts.append(_splines(start, stop, heights, weights, cell))
        run = np.hypot(1, np.gradient(heights, _T, axis=1))
        followed.append((weights * run).mean(axis=1) * length(stop - start))
    return Curves.concatenate(parts), np.concatenate(followed)


def _room(puzzle: Puzzle, sharpest: float) -> Floats:
    """(cuts, 2 sides, 3): the steepest slope from each end into the piece there, and the greatest height."""
    tips = puzzle.nodes[puzzle.ends.ravel()]
    way = tips[puzzle.darts ^ 1] - tips[puzzle.darts]
    onward = way[ragged.following(puzzle.ring_offsets)]
    angle = np.pi - angle_between(way, onward)
    at_head = np.tan((0.9 * (angle - sharpest)).clip(0.05, 1.15)).round(3)
    at_tail = at_head[ragged.preceding(puzzle.ring_offsets)]
    backwards = puzzle.darts & 1 == 1
    size = np.repeat(puzzle.areas(), np.diff(puzzle.dart_offsets))
    height = 0.52 * size / np.maximum(dot(way, way), size)
    room = np.zeros((2 * len(puzzle.ends), 3))
    room[puzzle.darts] = np.stack(
        [np.where(backwards, at_head, at_tail), np.where(backwards, at_tail, at_head), height], axis=1
    )
    return room.reshape(-1, 2, 3)


def _best_heights(start: Floats, chord: Floats, bounds: Floats, lines: Boundaries, cell: float) -> Floats:
    """(sides, stations), in chord lengths."""
    start, chord = start.astype(np.float32), chord.astype(np.float32)
    height, slope = (_LANES * _LANE).astype(np.float32), (_SHIFTS * _LANE * _STEPS).astype(np.float32)[:, None, None]
    run = np.sqrt(1 + slope * slope)
    (u, v), pad = unit(chord).T[..., None], _SHIFTS.max()
    width = np.maximum(0.03 * cell, 0.8 * _LANE * length(chord))[:, None]
    source = pad + np.arange(len(_LANES)) - _SHIFTS[:, None]
    score = np.full((len(start), len(_LANES) + 2 * pad), -np.inf, dtype=np.float32)
    score[:, score.shape[1] // 2] = 0
    heading, choices = np.zeros_like(score), []
    for t in _T[1:].tolist():
        x = start[:, :1] + t * chord[:, :1] - height * chord[:, 1:]
        y = start[:, 1:] + t * chord[:, 1:] + height * chord[:, :1]
        dx, dy, point = lines.offsets(x, y)
        close = (1.3 - (dx * dx + dy * dy) / (width * width)).clip(0, 1) * lines.weights.take(point)
        tx, ty = lines.tangents[0].take(point), lines.tangents[1].take(point)
        aligned = np.square((tx * u + ty * v) + slope * (ty * u - tx * v)) / (run * run)
        gain = close * (0.25 + 0.75 * aligned) * run - 0.25 * (run - 1) - 0.25 * np.abs(height)
        # Each lane remembers the slope that it was reached by, which stands in for a second order of states.
        turn = np.abs(heading[:, source].transpose(1, 0, 2) - slope) * (t > _T[1])
        options = score[:, source].transpose(1, 0, 2) + gain - 0.15 * turn * turn
        choice = options.argmax(axis=0)
        limit = np.minimum(np.minimum(bounds[..., 0] * t, bounds[..., 1] * (1 - t)), bounds[..., 2]) + 0.7 * _LANE
        allowed = (height <= limit[:, :1]) & (-height <= limit[:, 1:])
        score[:, pad:-pad] = np.where(allowed, options.max(axis=0), -np.inf)
        heading[:, pad:-pad] = slope.ravel()[choice]
        choices.append(choice)
    lanes = [np.full(len(start), len(_LANES) // 2)]
    for choice in reversed(choices):
        lanes.append(lanes[-1] - _SHIFTS[choice[np.arange(len(start)), lanes[-1]]])
    return np.asarray(_LANES[np.stack(lanes[::-1], axis=1)] * _LANE)


def _on_boundaries(
    start: Floats, chord: Floats, heights: Floats, lines: Boundaries, cell: float
) -> tuple[Floats, Floats]:
    """The heights made exact where they run along a boundary, and that boundary's weight there, else 0."""
    along, across, span = unit(chord)[:, None], perpendicular(unit(chord))[:, None], length(chord)[:, None]
    places = start[:, None] + span[..., None] * (_T[:, None] * along + heights[..., None] * across)
    dx, dy, point = lines.offsets(places[..., 0], places[..., 1])
    way, tangent = np.stack([dx, dy], axis=-1), np.moveaxis(lines.tangents[:, point], 0, -1)
    heading = unit(np.gradient(places, axis=1))
    on = (length(way) < np.maximum(0.035 * cell, _LANE * span)) & (np.abs(dot(heading, tangent)) > 0.85)
    on &= np.abs(dot(tangent, along)) > 0.35
    rise = cross(tangent, way) / np.where(on, dot(tangent, along), 1) / span
    return heights + on * rise * (_T % 1 > 0), on * lines.weights[point]


def _splines(start: Floats, stop: Floats, heights: Floats, weights: Floats, cell: float) -> Curves:
    """Close to the heights that are on a boundary, and as stiff as can be between them."""
    chord = stop - start
    trust = np.where(weights > 0, 1.0, 0.02)
    tolerance = min(0.012 * cell, 0.4 * NEAR) / length(chord)
    pending, parts, order = np.arange(len(start)), [], []
    for spans in _SPANS:
        values, stiffness, controls = _basis(spans)
        weighted = trust[pending, None] * values.T
        solved = np.linalg.solve(weighted @ values + stiffness, weighted @ heights[pending, :, None])[..., 0]
        error = (np.abs(solved @ values.T - heights[pending]) * trust[pending]).max(axis=1, initial=0)
        done = (error <= tolerance[pending]) | (spans == _SPANS[-1])
        rows = pending[done]
        rise = (solved[done] @ controls.T).reshape(-1, spans, 4, 1).round(6)
        rise[np.abs(rise).max(axis=(1, 2, 3), initial=0) < 0.5 * tolerance[rows]] = 0
        t = ((3 * np.arange(spans)[:, None] + np.arange(4)) / (3 * spans))[..., None]
        origin, way = start[rows, None, None], chord[rows, None, None]
        cubics = snap(origin + t * way + rise * perpendicular(way))
        cubics[:, 1:, 0] = cubics[:, :-1, 3]
        cubics[:, 0, 0], cubics[:, -1, 3] = start[rows], stop[rows]
        parts.append(Curves.regular(cubics))
        order.append(rows)
        pending = pending[~done]
    return Curves.concatenate(parts).take(np.argsort(np.concatenate(order)))


@cache
def _basis(spans: int) -> tuple[Floats, Floats, Floats]:
    """Of the splines that are 0 at both ends: values at the stations, bending energy and Bézier control points."""
    knots = np.linspace(0, 1, spans + 1)
    spline = require("scipy.interpolate", "color", "--color-line").BSpline(
        np.pad(knots, 3, mode="edge"), np.eye(spans + 3)[:, 1:-1], 3
    )
    bending, value, handle = spline(_T, 2), spline(knots), spline(knots, 1) / (3 * spans)
    controls = np.stack([value[:-1], value[:-1] + handle[:-1], value[1:] - handle[1:], value[1:]], axis=1)
    return spline(_T), 1.5e-6 * bending.T @ bending, controls.reshape(4 * spans, -1)
