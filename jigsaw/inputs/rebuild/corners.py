"""Find the corners of an outline, sharp or rounded, in true curves or in short lines."""

import numpy as np

from jigsaw.geometry import ragged
from jigsaw.geometry.cubics import point_at
from jigsaw.geometry.curves import Curves, arriving, leaving
from jigsaw.geometry.polylines import angle_between, tight_turns
from jigsaw.geometry.ragged import Bools, Floats
from jigsaw.geometry.vectors import length

_SHARP = 0.7  # radians
_IN_LINE = 0.01
_SHORTEST_SIDE, _WIDEST_RADIUS, _TIP_RADIUS = 0.2, 0.8, 0.09  # in cells
_STEPS = 16


def corners_of(ring: Floats, cell: float) -> Floats:
    """Each corner of a closed chain that has the material inside it, as the index of a cubic plus the way along it."""
    curves = Curves.of([ring])
    lengths = curves.cubic_lengths()
    kinks = angle_between(np.roll(arriving(ring), 1, axis=0), leaving(ring))
    sharp = kinks > _SHARP
    rounded: list[float] = []
    sides = np.flatnonzero(_on_long_sides(curves.straight, kinks, lengths, _SHORTEST_SIDE * cell))
    for before, after in zip(sides.tolist(), np.roll(sides, -1).tolist(), strict=True):
        between = (before + 1 + np.arange((after - before - 1) % len(ring))) % len(ring)
        if not len(between) or lengths[between].sum() > np.pi * _WIDEST_RADIUS * cell:
            continue
        t = np.linspace(0, 1, _STEPS + 1)
        steps = np.diff(point_at(np.repeat(ring[between, None], len(t), axis=1), t), axis=1).reshape(-1, 2)
        headings = np.concatenate([arriving(ring[before])[None], steps, leaving(ring[after])[None]])
        turns = angle_between(headings[:-1], headings[1:])
        total, walked = float(turns.sum()), np.append(0, np.cumsum(length(steps)))
        vertices = np.append(between, after)
        convex = total > _SHARP and np.abs(turns).sum() < total + 0.2
        # Two sharp turns that make one right angle are a chamfer.
        if not convex or walked[-1] > total * _WIDEST_RADIUS * cell or (sharp[vertices].any() and total > 1.75):
            continue
        sharp[vertices] = False
        # A half circle is two corners that have grown together.
        shares = np.array([0.25, 0.75] if total > 2.9 else [0.5])
        rounded += list(before + 1 + np.interp(shares * walked[-1], walked, np.arange(len(walked)) / _STEPS))
    found: Floats = np.concatenate([np.flatnonzero(sharp), np.round(rounded, 2) % len(ring)])
    return np.concatenate([found, _blunt_tips(curves, found, cell)])


def _blunt_tips(ring: Curves, found: Floats, cell: float) -> Floats:
    """Corners between curved sides, which only their tightness tells from the rest of the curve."""
    flat = ring.flatten(np.where(ring.straight, 1, _STEPS))
    tips = tight_turns(flat.points[:-1], _TIP_RADIUS * cell, _SHARP)
    known = point_at(ring.cubics[found.astype(np.int64)], found % 1)
    tips = tips[(length(flat.points[tips, None] - known) > _SHORTEST_SIDE * cell).all(axis=1)]
    return np.asarray(ragged.owners(flat.cubic_offsets)[tips] + flat.t[tips])


def _on_long_sides(straight: Bools, kinks: Floats, lengths: Floats, least: float) -> Bools:
    begins = ~(straight & np.roll(straight, 1)) | (np.abs(kinks) > _IN_LINE)
    run = np.cumsum(begins) % max(int(begins.sum()), 1)
    return np.asarray(straight & (np.bincount(run, lengths)[run] >= least))
