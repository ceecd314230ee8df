"""A silhouette and the lines to engrave on it."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from jigsaw.inputs.areas import parts_of


@dataclass(frozen=True, eq=False)
class Figure:
    """y points down. As loaded, `shape` has any size and may be in parts; `sturdy` makes one piece of it."""

    name: str
    shape: BaseGeometry
    lines: shapely.MultiLineString = field(default_factory=shapely.MultiLineString)
    notes: tuple[str, ...] = ()  # on what was left out of the file; `sturdy` passes them on

    def fitted(self, size: float) -> Figure:
        """Scaled so that its longer side is `size`, with the middle of its bounds on the origin."""
        shape, lines = fit(size, self.shape, self.lines)
        return Figure(self.name, shape, as_lines(lines), self.notes)


def fit(size: float, leader: BaseGeometry, *followers: BaseGeometry) -> list[BaseGeometry]:
    """Center `leader` and make its longer side `size`, moving the others with it."""
    low, high = np.reshape(leader.bounds, (2, 2))
    middle, scale = (low + high) / 2, size / (high - low).max()
    return [shapely.transform(each, lambda points: (points - middle) * scale) for each in (leader, *followers)]


def as_lines(geometry: BaseGeometry) -> shapely.MultiLineString:
    return shapely.MultiLineString(list(parts_of(geometry, 1)))


def as_area(geometry: BaseGeometry) -> shapely.MultiPolygon:
    return shapely.MultiPolygon(list(parts_of(geometry, 2)))
