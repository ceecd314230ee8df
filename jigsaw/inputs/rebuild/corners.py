"""Find the corners of an outline, sharp or rounded, in true curves or in short lines."""

import numpy as np

from jigsaw.geometry import ragged
from jigsaw.geometry.cubics import point_at
from jigsaw.geometry.curves import Curves, arriving, leaving
from jigsaw.geometry.polylines import angle_between, points_along, tight_turns, way_along
from jigsaw.geometry.ragged import Bools, Floats
from jigsaw.geometry.vectors import length

# Turns, in radians.
_SHARP = 0.7  # the least turn of a corner
_IN_LINE = 0.01  # two lines with a smaller turn between them are one side
_WOBBLE = 0.2  # a rounded corner may turn back by this much in all
_CHAMFER = 1.75  # two sharp turns that add up to less are one corner
_HALF_CIRCLE = 2.9  # an arc that turns further is two corners that have grown together

# Lengths, in cells.
_SHORTEST_SIDE = 0.2
_TIP_RADIUS = 0.09  # between curved sides, a tighter arc is a corner

_STEPS = 16  # in flattening a cubic


def find_corners(ring: Floats, cell: float, widest_radius: float) -> Floats:
    """Return each convex corner of a closed chain of positive area, as the index of a cubic plus its parameter.

    An arc between two straight sides is a corner if its radius is under `widest_radius` mm.
    """
    curves = Curves.of([ring])
    lengths = curves.cubic_lengths()
    kinks = angle_between(np.roll(arriving(ring), 1, axis=0), leaving(ring))
    sharp = kinks > _SHARP
    rounded: list[float] = []
    sides = np.flatnonzero(_on_long_sides(curves.straight, kinks, lengths, _SHORTEST_SIDE * cell))
    for before, after in zip(sides.tolist(), np.roll(sides, -1).tolist(), strict=True):
        between = (before + 1 + np.arange((after - before - 1) % len(ring))) % len(ring)
        if not len(between) or lengths[between].sum() > np.pi * widest_radius:
            continue
        t = np.linspace(0, 1, _STEPS + 1)
        steps = np.diff(point_at(np.repeat(ring[between, None], len(t), axis=1), t), axis=1).reshape(-1, 2)
        headings = np.concatenate([arriving(ring[before])[None], steps, leaving(ring[after])[None]])
        turns = angle_between(headings[:-1], headings[1:])
        total, walked = float(turns.sum()), np.append(0, np.cumsum(length(steps)))
        vertices = np.append(between, after)
        convex = total > _SHARP and np.abs(turns).sum() < total + _WOBBLE
        if not convex or walked[-1] > total * widest_radius or (sharp[vertices].any() and total > _CHAMFER):
            continue
        sharp[vertices] = False
        shares = np.array([0.25, 0.75] if total > _HALF_CIRCLE else [0.5])
        rounded += list(before + 1 + np.interp(shares * walked[-1], walked, np.arange(len(walked)) / _STEPS))
    arcs, vertices_that_turn = np.round(rounded, 2) % len(ring), np.flatnonzero(sharp).astype(float)
    blunt = _blunt_tips(curves, np.concatenate([vertices_that_turn, arcs]), cell)
    tips: Floats = np.concatenate([vertices_that_turn, blunt])
    return np.concatenate([arcs, tips[_turns_across(curves, tips, _SHORTEST_SIDE * cell / 2) > _SHARP / 2]])


def _turns_across(ring: Curves, places: Floats, reach: float) -> Floats:
    """Return the turn between the chords that reach this far to either side of each place. A nick has next to none."""
    flat = ring.flatten(np.where(ring.straight, 1, _STEPS))
    way = way_along(flat.points)
    at = np.interp(places, ragged.owners(flat.cubic_offsets) + flat.t, way)
    before, here, after = (points_along(flat.points, way, (at + step) % way[-1]) for step in (-reach, 0, reach))
    return angle_between(here - before, after - here)


def _blunt_tips(ring: Curves, found: Floats, cell: float) -> Floats:
    """Return the corners between curved sides, which differ from the rest of the curve only by being tight."""
    flat = ring.flatten(np.where(ring.straight, 1, _STEPS))
    tips = tight_turns(flat.points[:-1], _TIP_RADIUS * cell, _SHARP)
    known = point_at(ring.cubics[found.astype(np.int64)], found % 1)
    tips = tips[(length(flat.points[tips, None] - known) > _SHORTEST_SIDE * cell).all(axis=1)]
    return np.asarray(ragged.owners(flat.cubic_offsets)[tips] + flat.t[tips])


def _on_long_sides(straight: Bools, kinks: Floats, lengths: Floats, least: float) -> Bools:
    """Whether each cubic is part of a straight side that is at least `least` mm long."""
    begins = ~(straight & np.roll(straight, 1)) | (np.abs(kinks) > _IN_LINE)
    run = np.cumsum(begins) % max(int(begins.sum()), 1)
    return np.asarray(straight & (np.bincount(run, lengths)[run] >= least))
