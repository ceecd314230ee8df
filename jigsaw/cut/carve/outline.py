"""Silhouettes as rims: the board's own, and those of the figures on it."""

import numpy as np
import shapely

from jigsaw.cut.carve.rims import Rim
from jigsaw.cut.joints.spec import JointSpec
from jigsaw.errors import JigsawError
from jigsaw.figures.figure import Figure
from jigsaw.geometry.curves import Curves, snap, split
from jigsaw.geometry.fit import fit_cubics
from jigsaw.geometry.polylines import bends, thinned, tight_turns
from jigsaw.geometry.ragged import Floats
from jigsaw.puzzle import OUTSIDE

_CORNER = 0.7  # radians

FIT_STEPS_A_WALL = 70
"""Curves are fitted to an outline within a wall divided by this."""


def sturdy_wall(joints: JointSpec) -> float:
    """What figures are thickened to: the limit, with room for fitting curves and for flattening them again."""
    return max(1.08 * joints.rules.width, joints.cell / 30)


def sturdy_outline(outline: Figure, size: tuple[float, float], wall: float) -> tuple[Figure, list[str]]:
    """Return the outline as it is cut, centered on the origin, and notes on what was changed."""
    from jigsaw.figures.sturdy import sturdy

    try:
        return sturdy(outline, max(size), 1.05 * wall, keep_holes=True)
    except JigsawError as error:
        raise JigsawError(f"--outline: {error}", "outline") from None


def board_shape(outline: Figure | None, size: tuple[float, float], wall: float, notes: list[str]) -> shapely.Polygon:
    """The outline, sturdy and filling the board's size."""
    if outline is None:
        return shapely.box(0, 0, *size)
    figure, changes = sturdy_outline(outline, size, wall)
    notes += changes
    low, high = np.reshape(figure.shape.bounds, (2, 2))
    shape = shapely.transform(figure.shape, lambda points: (points - low) / (high - low) * size)
    assert isinstance(shape, shapely.Polygon)
    return shape


def outline_rims(shape: shapely.Polygon, corner_radius: float, wall: float) -> list[Rim]:
    """The outline, with its corners rounded, and then its holes."""
    shape, corners = with_round_corners(shape, corner_radius, wall)
    rings = rings_of(shape)
    owner = np.argmin([shapely.distance(shapely.points(corners), shapely.LinearRing(ring)) for ring in rings], axis=0)
    return [Rim(smoothed(ring, wall), OUTSIDE, corners[owner == number]) for number, ring in enumerate(rings)]


def with_round_corners(shape: shapely.Polygon, radius: float, wall: float) -> tuple[shapely.Polygon, Floats]:
    """Return the shape with its corners rounded, and the points where those corners were."""
    corners = np.concatenate([_corners(ring, wall) for ring in rings_of(shape)])
    return _rounded(shape, len(corners), radius) if radius > 0.01 and len(corners) else shape, corners


def smoothed(ring: Floats, wall: float) -> Floats:
    """A closed polyline as few cubics, each gentle enough for the wall check to follow it in three steps."""
    cubics = fit_cubics(ring, wall / FIT_STEPS_A_WALL)
    while len(rough := np.flatnonzero(Curves.of([cubics]).steps_within(wall / 25) > 3)):
        cubics[rough], rest = split(cubics[rough], 0.5)
        cubics = np.insert(cubics, rough + 1, rest, axis=0)
    return snap(cubics)


def _corners(ring: Floats, wall: float) -> Floats:
    """Return the ring's corners, with tips that were blunted and without kinks too small to be drawn."""
    ring = thinned(ring, wall / FIT_STEPS_A_WALL)[:-1]
    return np.concatenate([ring[bends(ring) > _CORNER], ring[tight_turns(ring, wall, _CORNER)]])


def rings_of(shape: shapely.Polygon) -> list[Floats]:
    return [shapely.get_coordinates(ring) for ring in shapely.get_rings(shapely.orient_polygons(shape))]


def _rounded(shape: shapely.Polygon, corners: int, radius: float) -> shapely.Polygon:
    """Return the shape with its tips rounded. The radius shrinks if it would cost a whole limb."""
    opened = shape.buffer(-0.9999 * radius).buffer(0.9999 * radius, quad_segs=32)
    if isinstance(opened, shapely.Polygon) and opened.area and shape.area - opened.area < 1.5 * corners * radius**2:
        return opened
    return _rounded(shape, corners, 0.7 * radius) if radius > 0.1 else shape
