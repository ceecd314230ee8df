"""Where an outline is too narrow, on its inside or on its outside."""

import math
from typing import NamedTuple

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from jigsaw.geometry import ragged
from jigsaw.geometry.outlines import Outlines
from jigsaw.geometry.ragged import Floats
from jigsaw.geometry.vectors import cross, dot, length, unit
from jigsaw.inputs.areas import parts_of

U_TURN = math.radians(140)
_SAMPLES_PER_WIDTH = 16
_PARALLEL = math.radians(155)  # walls that face each other so squarely belong to a limb, not to a tip


class Narrows(NamedTuple):
    """Points midway between the two sides of each narrow place."""

    necks: Floats  # of the shape: necks and tips
    slots: Floats  # of what surrounds it: slots and notches


def find_narrows(shape: BaseGeometry, width: float) -> Narrows:
    """Pairs of points under `width` apart that have a U-turn, or a long way round, between them."""
    rings = Outlines.from_shapely(parts_of(shapely.segmentize(shape, width / _SAMPLES_PER_WIDTH), 2))
    points, offsets = rings.points, rings.ring_offsets
    steps = points[rings.following] - points
    before = steps[ragged.preceding(offsets)]
    bend = np.arctan2(cross(before, steps), dot(before, steps))
    turned, walked = np.cumsum(bend), np.cumsum(length(before))
    sites = shapely.points(points)
    pairs = shapely.STRtree(sites).query(sites, "dwithin", width)
    i, j = pairs[:, pairs[0] < pairs[1]]
    ring = ragged.owners(offsets)
    whole_turn, whole_way = (ragged.reduce(np.add, each, offsets)[ring[i]] for each in (bend, length(before)))
    # The turn counts the bends at both points, since the outline just beyond them is as close.
    way, turn = walked[j] - walked[i], turned[j] - turned[i] + bend[i]
    turn = np.where(way > whole_way / 2, whole_turn - turn + bend[i] + bend[j], turn)
    apart = (ring[i] != ring[j]) | (np.minimum(way, whole_way - way) > 3.2 * width)
    narrow = apart | (np.abs(turn) >= U_TURN)
    middles = (points[i[narrow]] + points[j[narrow]]) / 2
    inside = np.where(apart[narrow], shapely.contains_xy(shape, *middles.T), turn[narrow] > 0)
    return Narrows(middles[inside], middles[~inside])


def thin_spines(shape: BaseGeometry, radius: float) -> BaseGeometry:
    """The middle lines of the necks and limbs that a disk of this radius cannot pass along."""
    rims = shapely.get_rings(parts_of(shape, 2))
    counts = np.ceil(shapely.length(rims) / (radius / 6)).astype(np.int64)
    offsets = ragged.offsets_of(counts)
    owner = ragged.owners(offsets)
    sites = shapely.line_interpolate_point(rims[owner], ragged.ranks(offsets) / counts[owner], normalized=True)
    # The circles through neighboring samples are the widest that fit, and their centers are the spine.
    mesh = shapely.get_parts(shapely.delaunay_triangles(shapely.multipoints(sites)))
    corners = shapely.get_coordinates(mesh).reshape(-1, 4, 2)[:, :3]
    a, b = corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]
    twice_area = np.where(cross(a, b) == 0, 1e-30, cross(a, b))
    reach = (dot(b, b)[:, None] * a - dot(a, a)[:, None] * b)[:, ::-1] * (-1, 1) / (2 * twice_area[:, None])
    centers, room = corners[:, 0] + reach, length(reach)
    spokes = unit(corners - centers[:, None])
    spread = np.arccos(np.clip(dot(spokes, np.roll(spokes, 1, axis=1)).min(axis=1), -1, 1))
    far_from_a_tip = room > 2 * radius * np.cos(spread / 2)
    limb = (room < radius) & (spread > _PARALLEL) & far_from_a_tip
    found = centers[limb]
    return shapely.MultiPoint(found[shapely.contains_xy(shape, *found.T)])
