"""A quick proof that a piece has no thin wall, from tables of how far each of its cuts keeps from lines.

It only clears: whatever it cannot clear goes to `walls`. A cut is measured once, in the frame of its chord, so all
the joints that are dealt from one shape share one `Profiles` entry.

Each end of a cut has a *tip*, its first gentle stretch. The rest is its *body*. Two cuts that meet at a corner are
apart if the corner's bisector parts their bodies, a line parts each body from the other's tip, and their tips spread
too widely to be a spike.

A *card* is 4 x a shape's number, plus 2 if the shape is flipped across its chord, plus 1 if it is reversed. Tables
have a row for each shape, side and end, in that same order, so `card ^ (2 * side + end)` is a row.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from jigsaw.geometry import ragged
from jigsaw.geometry.curves import Curves
from jigsaw.geometry.ragged import Bools, Floats, Ints
from jigsaw.geometry.vectors import dot, turned
from jigsaw.puzzle import Puzzle
from jigsaw.verify.classify import unwrapped

UNMEASURED = -1
"""The card of a cut that has no profile."""

_TIP_SLANT, _TIP_LENGTH = math.radians(40), 0.4
"""A tip ends where the cut turns this far from its chord, or at this share of the chord."""

# Two tips are no wall and no spike to `pinches` if their corner is this wide, and this much of it stays between them.
_LEAST_CORNER, _LEAST_SPREAD = math.radians(67), math.radians(39)

_U_TURN, _SLENDER = math.radians(168), 3.3
"""Two points of one cut may be a wall if it turns this far between them, or is this many times as long as their gap."""

_LINES = np.arange(-6, 13, dtype=np.float32) / 12
"""Lines through a cut's end, from 45 degrees behind its chord to square with it, each as sine / (|sine| + cosine)."""

_MOST_SIDES, _MOST_CUBICS = 6, 12
_AT_ONCE, _SHAPES_AT_ONCE, _IN_CACHE = 4096, 128, 1 << 13


@dataclass(frozen=True, eq=False)
class Profiles:
    """Bounds on some shapes, in lengths of their chords. Side 0 is toward +y."""

    clear: Floats  # (rows, lines) how far the body keeps from each line that leaves this end toward this side
    tip_height: Floats  # (rows,) toward this side
    tip_angle: Floats  # (rows,) the most by which the tip leaves the chord toward this side, as seen from the end
    depth: Floats  # (rows,) how far the cut reaches toward this side, plus how far past its ends
    own_wall: Floats  # (rows,) no wall between two parts of the cut is thinner
    length: Floats  # (rows,)
    bite: Floats  # (rows,) the most area that the cut takes from a piece on this side

    @staticmethod
    def of(cubics: Floats, fineness: int = 1, play: float = 0.0, own: Floats | None = None) -> Profiles:
        """Measure (shapes, cubics, 4, 2) chains from (0, 0) to (1, 0), whose `own_walls` may be known.

        The bounds still hold if the first and last handles are turned by up to `play` radians.
        """
        x, y, error = sampled(cubics, fineness, play)
        own = own_walls(cubics, play) if own is None else own
        ends = [_measured_end(x, y, error), _measured_end(1 - x[::-1], y[::-1], error[::-1])]
        clear, tip_height, tip_angle = (
            np.stack(pair, axis=2).reshape(4 * len(cubics), -1) for pair in zip(*ends, strict=True)
        )
        overhang = np.maximum(np.maximum(-x, x - 1).max(axis=0), 0)
        depth = np.stack([(sign * y + error).max(axis=0) + overhang for sign in (1, -1)], axis=1)
        length = np.hypot(np.diff(x, axis=0), np.diff(y, axis=0)).sum(axis=0) + 4 * error.max(axis=0)
        area = (np.diff(x, axis=0) * (y[1:] + y[:-1])).sum(axis=0) / 2
        bite = np.stack([area, -area], axis=1) + (length * error.max(axis=0))[:, None]
        tips = tip_height.ravel(), tip_angle.ravel()
        return Profiles(clear, *tips, depth.repeat(2), own.repeat(4), length.repeat(4), bite.repeat(2))

    def put(self, rows: Ints, others: Profiles) -> None:
        """Overwrite these rows with `others`."""
        for name, table in vars(self).items():
            table[rows] = getattr(others, name)

    @staticmethod
    def concatenate(parts: list[Profiles]) -> Profiles:
        return Profiles(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))


def sampled(cubics: Floats, fineness: int = 1, play: float = 0.0) -> tuple[Floats, Floats, Floats]:
    """Return x and y, shaped (points, shapes), and how far the curve beside each point may stray from those points."""
    count = cubics.shape[1]
    steps = fineness * (10 if count <= 3 else 6)
    weights = _bernstein(steps)
    controls = np.ascontiguousarray(cubics.transpose(2, 3, 1, 0), dtype=np.float32)  # control, axis, cubic, shape
    points = np.empty((2, count * steps + 1, len(cubics)), dtype=np.float32)
    points[:, :-1] = np.einsum("kacn,ks->acsn", controls, weights).reshape(2, -1, len(cubics))
    points[:, -1] = controls[3, :, -1]
    bends = np.diff(controls, 2, axis=0)
    bend = np.sqrt(np.square(bends).sum(axis=1).max(axis=0))
    error = np.repeat(bend * np.float32(0.75 / steps**2), steps, axis=0)
    error = np.maximum(np.concatenate([error[:1], error]), np.concatenate([error, error[-1:]]))
    if play:
        first, last = (
            np.hypot(*leg) * np.float32(play)
            for leg in (controls[1, :, 0] - controls[0, :, 0], controls[3, :, -1] - controls[2, :, -1])
        )
        error[:steps] += weights[1][:, None] * first
        error[-steps - 1 : -1] += weights[2][:, None] * last
    return points[0], points[1], error


@cache
def _bernstein(steps: int) -> Floats:
    t = np.arange(steps) / steps
    return np.array([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t * t * (1 - t), t**3], dtype=np.float32)


def own_walls(cubics: Floats, play: float = 0.0, wanted: Floats | float = 0.0) -> Floats:
    """Return, for each of the `Profiles.of` chains, a width that no wall between two of its own parts is under.

    Parts that seem nearer to each other than the `wanted` width are looked at again, more finely.
    """
    steps, wanted = _steps(*sampled(cubics, 1, play)), np.broadcast_to(wanted, len(cubics))
    first, second = _pairs_among(steps.shape[1])
    least, near = np.ones(len(cubics), dtype=np.float32), [np.empty((2, 0), dtype=np.int64)]
    for start in range(0, len(least), _SHAPES_AT_ONCE):
        shapes = slice(start, start + _SHAPES_AT_ONCE)
        some, gaps = np.ascontiguousarray(steps[..., shapes]), np.empty((len(first), len(least[shapes])), np.float32)
        for at in range(0, len(first), count := _IN_CACHE // some.shape[2]):
            pairs = slice(at, at + count)
            gaps[pairs] = _wall_between(some.take(first[pairs], axis=1), some.take(second[pairs], axis=1))
        pair, shape = np.divmod(np.flatnonzero(gaps < wanted[shapes]), gaps.shape[1])
        gaps[pair, shape] = 1
        least[shapes] = gaps.min(axis=0, initial=1)
        near.append(np.stack([pair, start + shape]))
    pair, shape = np.concatenate(near, axis=1)
    if len(shape):
        again = ragged.distinct(shape)
        halves, column = _steps(*sampled(cubics[again], 2, play)).reshape(6, -1), np.searchsorted(again, shape)
        a, b = (halves.take((2 * step[pair] + [[0], [1]]) * len(again) + column, axis=1) for step in (first, second))
        np.minimum.at(least, shape, _wall_between(a[:, :, None], b[:, None]).min(axis=(0, 1)))
    return least


def _steps(x: Floats, y: Floats, error: Floats) -> Floats:
    """Return six rows for the steps between samples: x, y, way along the cut, heading, half length and error."""
    dx, dy = x[1:] - x[:-1], y[1:] - y[:-1]
    half, heading = np.sqrt(dx * dx + dy * dy) / 2, unwrapped(np.arctan2(dy, dx))
    way = 2 * ragged.running(np.add, half) - half
    return np.stack([x[1:] - dx / 2, y[1:] - dy / 2, way, heading, half, np.maximum(error[1:], error[:-1])])


def _wall_between(a: Floats, b: Floats) -> Floats:
    """Return a bound on the gap between each pair of `_steps`. It is over 1 where they are not the sides of a wall."""
    (dx, dy, around, turn), (slip, errors) = b[:4] - a[:4], a[4:] + b[4:]
    squared = dx * dx + dy * dy
    is_no_wall = (np.abs(turn) <= _U_TURN) & (around * around <= _SLENDER**2 * squared)
    # The nearest points may lie half a step along from each middle, which is across the gap between them.
    return np.asarray(np.sqrt(np.maximum(squared - slip * slip, 0)) - errors + 2 * is_no_wall.astype(np.float32))


@cache
def _pairs_among(count: int) -> tuple[Ints, ...]:
    return tuple(np.triu_indices(count, 1))


def _measured_end(x: Floats, y: Floats, error: Floats) -> tuple[Floats, Floats, Floats]:
    """Return `clear`, `tip_height` and `tip_angle` at the start of each shape, each shaped (shapes, sides, ...)."""
    dx, dy = x[1:] - x[:-1], y[1:] - y[:-1]
    is_gentle = (np.abs(dy) + np.abs(error[1:] - error[:-1]) < math.tan(_TIP_SLANT) * dx) & (x[1:] <= _TIP_LENGTH)
    tip_steps = is_gentle.argmin(axis=0)
    place = np.arange(len(x))[:, None]
    in_tip = (place <= tip_steps)[1 : tip_steps.max() + 1]
    near = slice(1, tip_steps.max() + 1)
    beyond_body = np.where(place < tip_steps, np.float32(np.inf), np.float32(0))
    sines, cosines = _LINES[:, None, None], 1 - np.abs(_LINES[:, None, None])
    along = sines * x + (beyond_body - np.hypot(sines, cosines) * error)
    clear, height, angle = [], [], []
    for aside in (y, -y):
        clear.append((along - cosines * aside).min(axis=1).T)
        reach = (aside[near] + error[near]) * in_tip
        height.append(reach.max(axis=0, initial=0))
        angle.append(np.arctan2(reach, np.abs(x[near])).max(axis=0, initial=0))
    return np.stack(clear, axis=1), np.stack(height, axis=1), np.stack(angle, axis=1)


@dataclass(frozen=True, eq=False)
class Cleared:
    walls: Floats  # for each piece asked about: no wall is narrower, nothing crosses, and a disc this wide fits; or 0
    tight: Ints  # (n, 2) cuts whose shapes keep a piece from being cleared, where other shapes might not


def clear_pieces(
    puzzle: Puzzle, pieces: Ints, cards: Ints, profiles: Profiles, width: float, instead: Ints | None = None
) -> Cleared:
    """Look at these pieces, with the card of each cut on its chord. Pairs are `tight` if they are under `width`.

    `instead` is (2, pieces): for each piece, one of its cuts and another card to try there.
    """
    offsets, walls = puzzle.dart_offsets, np.zeros(len(pieces))
    first = offsets[pieces]
    sides = (offsets[pieces + 1] - first) * (puzzle.piece_offsets[pieces + 1] - puzzle.piece_offsets[pieces] == 1)
    tight: list[Ints] = [np.empty((0, 2), dtype=np.int64)]
    for count in range(3, _MOST_SIDES + 1):
        group = np.flatnonzero(sides == count)
        for some in (group[at : at + _AT_ONCE] for at in range(0, len(group), _AT_ONCE)):
            darts = puzzle.darts.take(first[some] + np.arange(count)[:, None])
            own = cards.take(darts >> 1)
            if instead is not None:
                own = np.where(darts >> 1 == instead[0, some], instead[1, some], own)
            is_fair, gaps = _gaps(puzzle, darts, own, profiles)
            is_fair &= own.min(axis=0) != UNMEASURED
            least = np.minimum.reduce([each.min(axis=0) for each in gaps])
            walls[some] = np.where(is_fair, np.maximum(least, 0), 0)
            crowded = np.flatnonzero(is_fair & (least < width))
            for apart, each in enumerate(gaps):
                side, piece = np.nonzero(each[:, crowded] < width)
                tight.append(np.stack([darts[side, crowded[piece]], darts[side - apart, crowded[piece]]], axis=1) >> 1)
    return Cleared(walls, np.concatenate(tight))


def _gaps(puzzle: Puzzle, darts: Ints, cards: Ints, profiles: Profiles) -> tuple[Bools, list[Floats]]:
    """Return whether each piece's corners allow this proof, and bounds on its walls, each shaped like `darts`.

    Entry k of the list is between each side and the one k before it.
    """
    count = len(darts)
    x, y = np.ascontiguousarray(puzzle.nodes.take(puzzle.ends.take(darts), axis=0).transpose(2, 0, 1))
    x, y = (x - x[0]).astype(np.float32), (y - y[0]).astype(np.float32)
    dx, dy = _before(x, -1) - x, _before(y, -1) - y
    chord = np.maximum(np.sqrt(dx * dx + dy * dy), np.float32(1e-9))
    ux, uy, last_chord = dx / chord, dy / chord, _before(chord)
    # The corner where each side begins. A piece lies on side 0 of a forward dart, and on side 1 of a backward one.
    cosine, sine = -(ux * _before(ux) + uy * _before(uy)), _before(ux) * uy - _before(uy) * ux
    corner = np.arctan2(sine, cosine)
    is_fair = (corner.min(axis=0) > _LEAST_CORNER) & (np.abs(corner.sum(axis=0) - (count - 2) * math.pi) < 1)
    rows = cards.clip(min=0) ^ (3 * (darts & 1))
    last_rows = _before(rows ^ 1)

    def clear_of(sine: Floats, cosine: Floats) -> tuple[Floats, Floats]:
        """How far each side's body, and that of the side before, keep from a line at this angle to their chords."""
        norm = np.maximum(np.abs(sine) + cosine, np.float32(1e-6))
        place = ((sine / norm - _LINES[0]) / (_LINES[1] - _LINES[0])).clip(0, np.float32(len(_LINES) - 1.0001))
        line = place.astype(np.int32)
        share = place - line.astype(np.float32)
        found = []
        for own, size in ((rows, chord), (last_rows, last_chord)):
            index = own * len(_LINES) + line
            low = profiles.clear.take(index)
            found.append((low + share * (profiles.clear.take(index + 1) - low)) * (norm * size))
        return found[0], found[1]

    bodies = np.add(*clear_of(np.sqrt(np.abs(1 - cosine) / 2), np.sqrt(np.abs(1 + cosine) / 2)))
    # From an obtuse corner, the line that parts a body from the other's tip is square to the body's chord.
    is_obtuse = cosine < 0
    mine, theirs = clear_of(np.maximum(sine, is_obtuse), np.maximum(cosine, 0))
    slant = np.where(is_obtuse, (sine + cosine / np.float32(math.tan(_TIP_SLANT))).clip(0, 1), np.float32(1))
    tip, last_tip = profiles.tip_height.take(rows) * chord, profiles.tip_height.take(last_rows) * last_chord
    spreads = corner - profiles.tip_angle.take(rows) - profiles.tip_angle.take(last_rows) > _LEAST_SPREAD
    adjacent = np.minimum(bodies, np.minimum(mine - slant * last_tip, theirs - slant * tip)) * spreads
    gaps, depth = [profiles.own_wall.take(rows) * chord, adjacent], profiles.depth.take(rows) * chord
    for apart in range(2, count // 2 + 1):
        if 2 * apart < count:
            # Along the side between them. Their corners are obtuse, or not so sharp that the tables end.
            mine, theirs = clear_of(-cosine, np.maximum(sine, np.float32(1e-6)))
            behind = np.maximum(cosine, 0) * np.float32(_TIP_LENGTH)
            mine, theirs = np.minimum(mine, -tip - behind * chord), np.minimum(theirs, -last_tip - behind * last_chord)
            gaps.append(last_chord + mine + _before(theirs))
        else:
            # Across the piece, square to each side's chord.
            near, far = ((_before(y, step) - y) * ux - (_before(x, step) - x) * uy for step in (apart, apart - 1))
            is_opposite = ux * _before(ux, apart) + uy * _before(uy, apart) < 0
            across = (np.minimum(near, far) - depth - _before(depth, apart)) * is_opposite
            gaps.append(np.maximum(across, _before(across, apart)))
    # A piece holds a disc whose radius is its area over its perimeter.
    area = ((x * dy - y * dx) / 2 - profiles.bite.take(rows) * chord * chord).sum(axis=0)
    gaps[0] = np.minimum(gaps[0], 2 * area / (profiles.length.take(rows) * chord).sum(axis=0))
    return is_fair, gaps


def _before(ring: Any, steps: int = 1) -> Any:
    """For each side of each piece, the value of the side that many before it."""
    return np.concatenate([ring[-steps:], ring[:-steps]])


def clear_by_own_cuts(puzzle: Puzzle, pieces: Ints, width: float) -> Floats:
    """Return `Cleared.walls` for these pieces, with each of their cuts measured now."""
    walls: Floats = np.zeros(len(puzzle))
    for some, _, part in puzzle.chunks(pieces):
        shapes, counts = unit_shapes(part.curves), part.curves.counts
        counts = counts * (part.ends[:, 0] != part.ends[:, 1])
        cards, measured = np.full(len(counts), UNMEASURED), []
        for count in (np.flatnonzero(np.bincount(counts)[1 : _MOST_CUBICS + 1]) + 1).tolist():
            cuts = np.flatnonzero(counts == count)
            cards[cuts] = 4 * (np.count_nonzero(cards != UNMEASURED) + np.arange(len(cuts)))
            measured.append(Profiles.of(shapes.take(cuts).cubics.reshape(-1, count, 4, 2)))
        if measured:
            walls[some] = clear_pieces(part, np.arange(len(part)), cards, Profiles.concatenate(measured), width).walls
    return walls[pieces]


def unit_shapes(curves: Curves) -> Curves:
    """Return each chain turned and scaled to run from (0, 0) to (1, 0)."""
    chord = curves.stops - curves.starts
    heading = chord * [1, -1] / np.maximum(dot(chord, chord), 1e-12)[:, None]
    start, ways = (np.repeat(each, curves.counts, axis=0)[:, None] for each in (curves.starts, heading))
    return Curves(turned(curves.cubics - start, ways), curves.offsets)
