"""Cuts as chains of evenly spaced points, which is the form in which they grow."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from jigsaw.geometry import ragged
from jigsaw.geometry.curves import Curves, Polylines, lines
from jigsaw.geometry.ragged import Floats, Ints

_FEWEST_LINKS = 2
"""With fewer, a chain would have no point at which to bend."""


@dataclass(frozen=True, eq=False)
class Chains:
    """Chain i is points[:, offsets[i]:offsets[i+1]], both ends included. A *link* joins a point to the next."""

    points: Floats  # (2, n): all the x, then all the y
    offsets: Ints

    @staticmethod
    def along(curves: Curves, spacing: float) -> Chains:
        """Points on the curves, about `spacing` mm apart."""
        steps = np.ceil(curves.cubic_lengths() * 4 / spacing).astype(np.int64) + 1
        flat = curves.flatten(steps)
        dense = Chains(flat.points.T.astype(np.float32, order="C"), flat.offsets)
        link, share, offsets = dense.stations(spacing)
        return Chains(interpolate(dense.points, link, share), offsets)

    @cached_property
    def counts(self) -> Ints:
        return np.diff(self.offsets)

    @cached_property
    def tips(self) -> Ints:
        """The first and the last point of each chain, (chains, 2)."""
        return np.stack([self.offsets[:-1], self.offsets[1:] - 1], axis=1)

    @cached_property
    def links(self) -> Floats:
        """The length of the link that leaves each point: 0 at the end of a chain."""
        x, y = np.diff(self.points, append=self.points[:, -1:])
        links = np.sqrt(x * x + y * y)
        links[self.tips[:, 1]] = 0
        return np.asarray(links)

    @cached_property
    def lengths(self) -> Floats:
        return ragged.reduce(np.add, self.links.astype(float), self.offsets)

    def spread(self, values: Floats) -> Floats:
        """One value for each chain, repeated for each of its points."""
        return values.astype(np.float32).repeat(self.counts, axis=-1)

    def as_polylines(self) -> Polylines:
        starts = np.delete(np.arange(self.offsets[-1]), self.tips[:, 1])
        links = Curves(lines(self.points.T[starts], self.points.T[starts + 1]), ragged.offsets_of(self.counts - 1))
        return links.flatten(np.ones_like(starts))

    def swept_areas(self) -> Floats:
        """What each chain adds to the area of the piece that holds its forward dart."""
        x, y = self.points.astype(float)
        strips = (x + np.roll(x, -1)) * (np.roll(y, -1) - y) / 2
        strips[self.tips[:, 1]] = 0
        return ragged.reduce(np.add, strips, self.offsets)

    def stations(self, spacing: float) -> tuple[Ints, Floats, Ints]:
        """Evenly spaced places on each chain: the link of each, how far along that link it is, and offsets."""
        counts = np.maximum(np.rint(self.lengths / spacing).astype(np.int64), _FEWEST_LINKS) + 1
        offsets = ragged.offsets_of(counts)
        way = np.cumulative_sum(self.links[:-1], dtype=float, include_initial=True)
        first, last = self.tips.T
        wanted = way[first].repeat(counts) + ragged.ranks(offsets) * (self.lengths / (counts - 1)).repeat(counts)
        link = (np.searchsorted(way, wanted, side="right") - 1).clip(first.repeat(counts), last.repeat(counts) - 1)
        share = (wanted - way[link]) / np.maximum(self.links[link], 1e-9)
        return link, share.clip(0, 1).astype(np.float32), offsets

    def bends(self) -> Floats:
        """The second difference at each point, (2, n): 0 at the ends of a chain."""
        bends = np.zeros_like(self.points)
        bends[:, 1:-1] = np.diff(self.points, 2)
        bends[:, self.tips] = 0
        return bends

    def at(self, link: Ints, share: Floats) -> Floats:
        """Places on the cubic through the four nearest points. Places on the links would cut every bend short."""
        bulge = share * (1 - share) / 2
        return interpolate(self.points, link, share) - bulge * interpolate(self.bends(), link, (1 + share) / 3)


def interpolate(values: Floats, link: Ints, share: Floats) -> Floats:
    """The (2, n) `values` of the points, taken at a `share` of the way along each `link`."""
    return values.take(link, axis=1) * (1 - share) + values.take(link + 1, axis=1) * share
