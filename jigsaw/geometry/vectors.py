"""Plane vectors in the last axis. Real arithmetic only, whose bits are the same on every processor."""

import numpy as np

from jigsaw.geometry.ragged import Floats


def vector(x: Floats, y: Floats) -> Floats:
    """All the x lie together in memory, and all the y, which is several times faster to compute with."""
    return np.array([x.T, y.T]).T


def dot(a: Floats, b: Floats) -> Floats:
    return a[..., 0] * b[..., 0] + a[..., 1] * b[..., 1]


def cross(a: Floats, b: Floats) -> Floats:
    return a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]


def length(a: Floats) -> Floats:
    return np.sqrt(dot(a, a))


def unit(a: Floats) -> Floats:
    """Scaled to length 1; a zero vector stays zero."""
    return a / np.maximum(length(a), 1e-30)[..., None]


def perpendicular(a: Floats) -> Floats:
    """Turned a quarter from +x toward +y. Along a piece's ring, that points into the piece."""
    return vector(-a[..., 1], a[..., 0])


def turned(a: Floats, heading: Floats) -> Floats:
    """Turned and scaled as (1, 0) would be to become `heading`."""
    x, y, u, v = a[..., 0], a[..., 1], heading[..., 0], heading[..., 1]
    return vector(x * u - y * v, x * v + y * u)


def squared_gap(x: Floats, y: Floats, dx: Floats, dy: Floats) -> Floats:
    """Squared distance from the point (x, y) to the segment from the origin to (dx, dy)."""
    along = (x * dx + y * dy) / (dx * dx + dy * dy + 1e-20)
    along = np.minimum(np.maximum(along, 0), 1)
    x, y = x - along * dx, y - along * dy
    return x * x + y * y
