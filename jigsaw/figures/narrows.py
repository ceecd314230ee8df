"""Where an outline is too narrow, on its inside or on its outside."""

import math
from typing import NamedTuple

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from jigsaw.geometry import ragged
from jigsaw.geometry.nearby import close_pairs
from jigsaw.geometry.outlines import Outlines
from jigsaw.geometry.polylines import angle_between, points_along, way_along
from jigsaw.geometry.ragged import Floats
from jigsaw.geometry.vectors import dot, length, perpendicular, unit
from jigsaw.inputs.areas import parts_of

U_TURN = math.radians(140)
_SAMPLES_PER_WIDTH = 16
_PARALLEL = math.radians(158)  # walls that face each other so squarely belong to a limb, not to a tip
_LONG_WAY = 3.2  # in widths: close points that are further apart along the outline have a neck or a slot between them
_SITES_PER_RADIUS = 6


class Narrows(NamedTuple):
    """Points midway between the two sides of each narrow place."""

    necks: Floats  # of the shape: necks and tips
    slots: Floats  # of what surrounds it: slots and notches


def find_narrows(shape: BaseGeometry, width: float) -> Narrows:
    """Return the places where two points under `width` apart have a U-turn, or a long way round, between them."""
    rings = Outlines.from_shapely(parts_of(shapely.segmentize(shape, width / _SAMPLES_PER_WIDTH), 2))
    points, offsets = rings.points, rings.ring_offsets
    steps = points[rings.following] - points
    before = steps[ragged.preceding(offsets)]
    bend = angle_between(before, steps)
    turned, walked = np.cumsum(bend), np.cumsum(length(before))
    pairs = np.hstack(list(close_pairs(points, width)))
    i, j = pairs.min(axis=0), pairs.max(axis=0)
    ring = ragged.owners(offsets)
    # Most pairs are neighbors along a gentle stretch of one ring, and are dropped before the costlier tests.
    bent = np.cumsum(np.abs(bend))
    gentle = (ring[i] == ring[j]) & (bent[j] - (bent - np.abs(bend))[i] < 0.99 * U_TURN)
    i, j = i[~gentle], j[~gentle]
    whole_turn, whole_way = (ragged.reduce(np.add, each, offsets)[ring[i]] for each in (bend, length(before)))
    # The turn counts the bends at both points, since the outline just beyond them is as close.
    way, turn = walked[j] - walked[i], turned[j] - turned[i] + bend[i]
    turn = np.where(way > whole_way / 2, whole_turn - turn + bend[i] + bend[j], turn)
    apart = (ring[i] != ring[j]) | (np.minimum(way, whole_way - way) > _LONG_WAY * width)
    narrow = apart | (np.abs(turn) >= U_TURN)
    middles = (points[i[narrow]] + points[j[narrow]]) / 2
    inside = np.where(apart[narrow], shapely.contains_xy(shape, *middles.T), turn[narrow] > 0)
    return Narrows(middles[inside], middles[~inside])


def thin_spines(shape: BaseGeometry, radius: float) -> Floats:
    """Return points along the middle of the necks and limbs that a disk of this radius cannot pass."""
    sites, headings = [], []
    for ring in shapely.get_rings(shapely.orient_polygons(parts_of(shape, 2))):
        corners = shapely.get_coordinates(ring)
        walked = way_along(corners)
        stops = np.linspace(0, walked[-1], 3 + int(_SITES_PER_RADIUS * walked[-1] / radius), endpoint=False)
        points = points_along(corners, walked, stops)
        sites.append(points)
        headings.append(unit(np.roll(points, -1, axis=0) - np.roll(points, 1, axis=0)))
    points, heading = np.concatenate(sites), np.concatenate(headings)
    inward = perpendicular(heading)
    # From each point a disk grows inward until it touches another point. Its center is on the spine.
    i, j = np.hstack(list(close_pairs(points, 2 * radius)))
    i, j = np.concatenate([i, j]), np.concatenate([j, i])
    chord = points[j] - points[i]
    depth = dot(chord, inward[i])
    room = np.divide(dot(chord, chord), 2 * depth, out=np.full(len(i), np.inf), where=depth > 1e-9 * radius)
    tight = np.flatnonzero(room < radius)
    order = tight[np.lexsort((j[tight], room[tight], i[tight]))]
    first = order[np.diff(i[order], prepend=-1) > 0]
    i, j, room = i[first], j[first], room[first]
    spread = np.arccos(np.clip(dot(heading[i], heading[j]), -1, 1))
    far_from_a_tip = room > 2 * radius * np.cos(spread / 2)
    return np.compress((spread > _PARALLEL) & far_from_a_tip, points[i] + room[:, None] * inward[i], axis=0)
