"""Where an outline is too narrow, on its inside or on its outside."""

import math
from typing import NamedTuple

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from jigsaw.geometry import ragged
from jigsaw.geometry.outlines import Outlines
from jigsaw.geometry.ragged import Floats
from jigsaw.geometry.vectors import cross, dot, length, perpendicular, unit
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


def thin_spines(shape: BaseGeometry, radius: float) -> Floats:
    """Points along the middle of the necks and limbs that a disk of this radius cannot pass."""
    sites, headings = [], []
    for ring in shapely.get_rings(shapely.orient_polygons(parts_of(shape, 2))):
        corners = shapely.get_coordinates(ring)
        walked = np.cumulative_sum(length(np.diff(corners, axis=0)), include_initial=True)
        stops = np.linspace(0, walked[-1], 3 + int(6 * walked[-1] / radius), endpoint=False)
        points = np.stack([np.interp(stops, walked, axis) for axis in corners.T], axis=1)
        sites.append(points)
        headings.append(unit(np.roll(points, -1, axis=0) - np.roll(points, 1, axis=0)))
    cloud = shapely.points(np.concatenate(sites))
    # The circles through neighboring samples are the widest that fit, and their centers are the spine.
    mesh = shapely.get_coordinates(shapely.delaunay_triangles(shapely.multipoints(cloud))).reshape(-1, 4, 2)
    mesh = mesh[np.abs(cross(mesh[:, 1] - mesh[:, 0], mesh[:, 2] - mesh[:, 0])) > 1e-9 * radius**2, :3]
    a, b = mesh[:, 1] - mesh[:, 0], mesh[:, 2] - mesh[:, 0]
    reach = perpendicular(dot(a, a)[:, None] * b - dot(b, b)[:, None] * a) / (-2 * cross(a, b)[:, None])
    small = length(reach) < radius
    mesh, centers, room = mesh[small], (mesh[:, 0] + reach)[small], length(reach)[small]
    walls = np.concatenate(headings)[shapely.STRtree(cloud).nearest(shapely.points(mesh.reshape(-1, 2)))].reshape(-1, 3, 2)
    spread = np.arccos(np.clip(dot(walls, np.roll(walls, 1, axis=1)).min(axis=1), -1, 1))
    far_from_a_tip = room > 2 * radius * np.cos(spread / 2)
    limb = (spread > _PARALLEL) & far_from_a_tip & shapely.contains_xy(shape, *centers.T)
    return np.compress(limb, centers, axis=0)
