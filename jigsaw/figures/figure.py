"""A silhouette and the lines to engrave on it."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from jigsaw.errors import JigsawError
from jigsaw.inputs.areas import parts_of

MAX_PARTS = 100  # that are joined into one figure
ARC_STEPS = 24  # segments in a quarter circle


@dataclass(frozen=True, eq=False)
class Figure:
    """y points down. As loaded, `shape` has any size and may be in parts; `sturdy` makes one piece of it."""

    name: str
    shape: BaseGeometry
    lines: shapely.MultiLineString = field(default_factory=shapely.MultiLineString)
    notes: tuple[str, ...] = ()  # on what was left out of the file; `sturdy` passes them on
    is_text: bool = False  # the holes of letters are empty spaces, so they may be narrower than a wall
    # The edges of the picture that it was traced from, if any. They move and scale with the shape.
    frame: BaseGeometry = field(default_factory=shapely.Polygon)
    file: str = ""  # the name of the file that it came from, without the folders above it
    is_built_in: bool = False

    def fitted(self, size: float) -> Figure:
        """Scaled so that its longer side is `size`, with the middle of its bounds on the origin."""
        shape, lines, frame = fit(size, self.shape, self.lines, self.frame)
        return replace(self, shape=shape, lines=as_lines(lines), frame=frame)


def too_many_parts(name: str, count: int) -> JigsawError:
    return JigsawError(
        f"{name} has {count:,} separate parts, and a figure joins at most {MAX_PARTS}; "
        "save the one shape that you want in a file of its own"
    )


def fit(size: float, leader: BaseGeometry, *followers: BaseGeometry) -> list[BaseGeometry]:
    """Center `leader` and make its longer side `size`, moving the others with it."""
    low, high = np.reshape(leader.bounds, (2, 2))
    middle, scale = (low + high) / 2, size / (high - low).max()
    return [shapely.transform(each, lambda points: (points - middle) * scale) for each in (leader, *followers)]


def as_lines(geometry: BaseGeometry) -> shapely.MultiLineString:
    return shapely.MultiLineString(list(parts_of(geometry, 1)))


def as_area(geometry: BaseGeometry) -> shapely.MultiPolygon:
    return shapely.MultiPolygon(list(parts_of(geometry, 2)))


def without_holes(geometry: BaseGeometry) -> BaseGeometry:
    return shapely.union_all(shapely.polygons(shapely.get_exterior_ring(parts_of(geometry, 2))))


def grown(shape: BaseGeometry, distance: float) -> BaseGeometry:
    """Offset outward, or inward if `distance` is negative, with round corners."""
    return shape.buffer(distance, quad_segs=ARC_STEPS)


def closed(shape: BaseGeometry, radius: float) -> BaseGeometry:
    """Return the shape with everything added that a disk rolling around the outside cannot reach."""
    return grown(grown(shape, radius), -radius)


def opened(shape: BaseGeometry, radius: float) -> BaseGeometry:
    """Return the shape with everything removed that a disk rolling around the inside cannot reach."""
    return grown(grown(shape, -radius), radius)
