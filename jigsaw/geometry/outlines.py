"""Polygons with holes, many at once."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from jigsaw.geometry import ragged
from jigsaw.geometry.ragged import Floats, Ints
from jigsaw.geometry.vectors import cross


@dataclass(frozen=True, eq=False)
class Outlines:
    """One polygon a piece. Its first ring has positive area and any others, the holes, negative.

    A ring does not repeat its first point.
    """

    points: Floats  # (M, 2)
    ring_offsets: Ints  # into points
    piece_offsets: Ints  # into rings

    def __repr__(self) -> str:
        return f"<Outlines of {len(self):,} pieces, {len(self.points):,} points>"

    def __len__(self) -> int:
        return len(self.piece_offsets) - 1

    @cached_property
    def point_offsets(self) -> Ints:
        """Where each piece's points begin."""
        return self.ring_offsets[self.piece_offsets]

    @cached_property
    def following(self) -> Ints:
        return ragged.following(self.ring_offsets)

    def take(self, pieces: Ints) -> Outlines:
        rings, piece_offsets = ragged.take(self.piece_offsets, pieces)
        index, ring_offsets = ragged.take(self.ring_offsets, rings)
        return Outlines(self.points.take(index, axis=0), ring_offsets, piece_offsets)

    def spans(self, count: int) -> Iterator[tuple[slice, slice, Outlines]]:
        """Runs of pieces that fit the processor's cache: their positions, their points', and themselves."""
        for start in range(0, len(self), count):
            pieces = self.piece_offsets[start : start + count + 1]
            rings = self.ring_offsets[pieces[0] : pieces[-1] + 1]
            points = slice(rings[0], rings[-1])
            some = Outlines(self.points[points], rings - rings[0], pieces - pieces[0])
            yield slice(start, start + len(some)), points, some

    def replaced(self, pieces: Ints, others: Outlines) -> Outlines:
        """With the chosen pieces swapped for `others`."""
        both = Outlines(
            np.concatenate([self.points, others.points]),
            np.concatenate([self.ring_offsets, others.ring_offsets[1:] + len(self.points)]),
            np.concatenate([self.piece_offsets, others.piece_offsets[1:] + self.piece_offsets[-1]]),
        )
        order = np.arange(len(self))
        order[pieces] = len(self) + np.arange(len(others))
        return both.take(order)

    def bounds(self) -> tuple[Floats, Floats]:
        """Each piece's least and greatest (x, y)."""
        x, y = np.ascontiguousarray(self.points.T)
        low, high = (
            np.stack([ragged.reduce(extreme, axis, self.point_offsets) for axis in (x, y)], axis=1)
            for extreme in (np.minimum, np.maximum)
        )
        return low, high

    def ring_areas(self) -> Floats:
        starts = np.repeat(self.points[self.ring_offsets[:-1]], np.diff(self.ring_offsets), axis=0)
        local = self.points - starts
        return np.asarray(
            ragged.reduce(np.add, cross(local, local.take(self.following, axis=0)), self.ring_offsets) / 2
        )

    def areas(self) -> Floats:
        return ragged.reduce(np.add, self.ring_areas(), self.piece_offsets)

    def to_shapely(self) -> NDArray[Any]:
        """An array of shapely polygons."""
        import shapely

        rings = np.asarray(shapely.linearrings(self.points, indices=ragged.owners(self.ring_offsets)))
        return np.asarray(shapely.polygons(rings, indices=ragged.owners(self.piece_offsets)))

    @staticmethod
    def from_shapely(polygons: Any) -> Outlines:
        import shapely

        oriented = shapely.orient_polygons(np.atleast_1d(polygons))
        rings, piece = shapely.get_rings(oriented, return_index=True)
        closed = ragged.offsets_of(shapely.get_num_coordinates(rings))
        points = np.delete(shapely.get_coordinates(rings), closed[1:] - 1, axis=0)
        return Outlines(points, closed - np.arange(len(closed)), ragged.offsets_of(np.bincount(piece)))
