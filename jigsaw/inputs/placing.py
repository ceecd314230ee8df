"""Arcs and affine maps, which both drawing formats need. A map is a 3x3 matrix on columns (x, y, 1)."""

import math
from collections.abc import Iterable

import numpy as np

from jigsaw.geometry.ragged import Floats
from jigsaw.inputs.shapes import MAX_COORDINATE_MM, Subpath, UnreadableError


def affine(a: float = 1, b: float = 0, c: float = 0, d: float = 1, x: float = 0, y: float = 0) -> Floats:
    """The map that SVG writes as matrix(a, b, c, d, x, y)."""
    return np.array([[a, c, x], [b, d, y], [0, 0, 1]], dtype=np.float64)


def mapped(points: Floats, matrix: Floats) -> Floats:
    # Not a matrix product, whose last bit can differ between two copies of one point.
    return points[..., :1] * matrix[:2, 0] + points[..., 1:] * matrix[:2, 1] + matrix[:2, 2]


def placed(subpaths: Iterable[Subpath], matrix: Floats) -> tuple[Subpath, ...]:
    result = tuple(Subpath(mapped(cubics, matrix), closed) for cubics, closed in subpaths)
    if not all(np.abs(cubics).max() < MAX_COORDINATE_MM for cubics, _ in result):
        raise UnreadableError(f"has a point over {MAX_COORDINATE_MM / 1e6:g} km away, or one that is no number")
    return result


def unit_arc(start: float, sweep: float) -> Floats:
    """Part of the unit circle, in radians, as cubics that stay within 5e-6 of it."""
    count = max(1, math.ceil(abs(sweep) / (math.pi / 4) - 1e-9))
    angles = [start + sweep * step / count for step in range(count + 1)]
    points = np.array([(math.cos(angle), math.sin(angle)) for angle in angles])
    if abs(sweep) >= math.tau:
        points[-1] = points[0]
    handles = points[:, ::-1] * (-1, 1) * (4 / 3 * math.tan(sweep / count / 4))
    return np.stack([points[:-1], points[:-1] + handles[:-1], points[1:] - handles[1:], points[1:]], axis=1)


def arc_between(
    start: tuple[float, float],
    stop: tuple[float, float],
    radii: tuple[float, float],
    degrees: float,
    large: bool,
    increasing: bool,
) -> Floats:
    """The elliptical arc of SVG's A command. Radii that are too small grow; the ends are exact."""
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    rx, ry = abs(radii[0]), abs(radii[1])
    dx, dy = (stop[0] - start[0]) / 2, (stop[1] - start[1]) / 2
    u, v = (cos * dx + sin * dy) / rx, (cos * dy - sin * dx) / ry
    half_chord = math.hypot(u, v)
    grow = max(half_chord, 1)
    half_sweep = math.asin(min(half_chord, 1))
    half_sweep = (math.pi - half_sweep if large else half_sweep) * (1 if increasing else -1)
    middle = math.atan2(v, u) - math.copysign(math.pi / 2, half_sweep)
    ellipse = affine(cos * rx * grow, sin * rx * grow, -sin * ry * grow, cos * ry * grow)
    cubics = mapped(unit_arc(middle - half_sweep, 2 * half_sweep), ellipse)
    cubics -= cubics[0, 0].copy()
    cubics += start
    cubics[-1, 3] = stop
    return cubics
