"""The cuts between ordinary pieces while they are still straight, and free to be moved, joined or dropped."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from jigsaw.cut.carve.rims import Rims
from jigsaw.geometry import ragged
from jigsaw.geometry.graphs import components
from jigsaw.geometry.ragged import Bools, Floats, Ints
from jigsaw.geometry.vectors import cross, length

_GEOMETRY = ("nodes", "chords", "lengths", "areas")


@dataclass(frozen=True, eq=False)
class Web:
    """A node on a rim is an *anchor*, and has one cut, its *spoke*. Darts are numbered as in a Puzzle."""

    rims: Rims
    nodes: Floats
    place: Floats  # on the rims, or -1 for a free node
    mobile: Bools  # False where a lattice is to stay as it is
    key: Ints  # of each node, for its dice
    ends: Ints
    sides: Ints  # pieces, numbered from 0

    @cached_property
    def count(self) -> int:
        return int(self.sides.max(initial=0)) + 1

    @cached_property
    def degree(self) -> Ints:
        return np.bincount(self.ends.ravel(), minlength=len(self.nodes))

    @cached_property
    def chords(self) -> Floats:
        """From the tail of each dart to its head."""
        tips = self.nodes.take(self.ends, axis=0)
        return np.asarray((tips[:, ::-1] - tips).reshape(-1, 2))

    @cached_property
    def lengths(self) -> Floats:
        """Of each cut, in cells."""
        return length(self.chords[::2]) / self.rims.cell

    @cached_property
    def spokes(self) -> Ints:
        """The darts that leave the rims, in order along them."""
        place = self.place[self.ends.ravel()]
        darts = np.flatnonzero(place >= 0)
        return darts[np.argsort(place[darts], kind="stable")]

    @cached_property
    def anchors(self) -> Ints:
        """The node that each of `spokes` leaves."""
        return self.ends.ravel()[self.spokes]

    @cached_property
    def landings(self) -> Floats:
        return self.place[self.anchors]

    @cached_property
    def next_spoke(self) -> Ints:
        """For each of `spokes`, the position of the next on its rim."""
        counts = np.bincount(self.rims.ring_of(self.landings))
        return ragged.following(ragged.offsets_of(counts[counts > 0]))

    @cached_property
    def gaps(self) -> Floats:
        """The steps along the rim from each spoke to the next."""
        alone = self.next_spoke == np.arange(len(self.spokes))
        lap = self.rims.counts[self.rims.ring_of(self.landings)]
        return np.where(alone, lap, self.rims.ahead(self.landings, self.landings[self.next_spoke]))

    @cached_property
    def areas(self) -> Floats:
        """In square cells. A rim that no cut reaches is left out."""
        swept = cross(self.nodes.take(self.ends.ravel(), axis=0), self.chords) / 2
        along = self.rims.swept(self.landings, self.gaps)
        pieces = np.concatenate([self.sides.ravel(), self.sides.ravel()[self.spokes ^ 1]])
        return np.bincount(pieces, np.concatenate([swept, along]), self.count) / self.rims.cell**2

    @cached_property
    def side_counts(self) -> Ints:
        """A stretch of rim counts as one side, or as two if it turns a corner."""
        along = self.sides.ravel()[self.spokes ^ 1]
        cornered = along[self.rims.turns_corner(self.landings, self.gaps)]
        return np.bincount(np.concatenate([self.sides.ravel(), along, cornered]), minlength=self.count)

    @property
    def usual_area(self) -> float:
        """Of a piece, in square cells."""
        return float(self.rims.areas.sum() / self.rims.cell**2 / self.count)

    def excess(self) -> Floats:
        """How much too large each piece is. One with more sides may be larger, and a limb of the outline is let be."""
        share = 1 + 0.14 * (self.side_counts - self.side_counts.mean())
        return np.asarray((self.areas / self.usual_area - share).clip(-0.6, 0.5))

    def with_nodes_at(self, free: Ints, points: Floats) -> Web:
        """What is known about the rims and the links still holds, so it is kept."""
        nodes = self.nodes.copy()
        nodes[free] = points
        web = replace(self, nodes=nodes)
        vars(web).update({name: value for name, value in vars(self).items() if name not in _GEOMETRY})
        return web

    def fan(self, headings: Floats) -> tuple[Ints, Floats]:
        """For each dart, the next one around its tail, turning toward the dart's piece, and the angle to it."""
        angle = np.arctan2(headings[:, 1], headings[:, 0])
        around = np.lexsort((angle, self.ends.ravel()))
        after = np.empty_like(around)
        after[around] = around[ragged.following(ragged.offsets_of(self.degree[self.degree > 0]))]
        return after, (angle[after] - angle) % (2 * np.pi)

    def merged(self, cuts: Ints) -> Web:
        """With the pieces on either side of these cuts made one."""
        sides = components(self.count, self.sides[cuts])[self.sides]
        kept = sides[:, 0] != sides[:, 1]
        ends, sides = self.ends[kept].ravel(), sides[kept].ravel()
        gone = np.zeros(len(ends) // 2, dtype=bool)
        # Two cuts that are left to meet alone become one.
        bend = np.bincount(ends, minlength=len(self.nodes)) == 2
        at: dict[int, list[int]] = {}
        for dart in np.flatnonzero(bend[ends]).tolist():
            at.setdefault(int(ends[dart]), []).append(dart)
        for one, other in at.values():
            if one != other ^ 1:
                far = ends[one] = ends[other ^ 1]
                gone[other >> 1] = True
                if far in at:
                    at[far][at[far].index(other ^ 1)] = one
        sides = sides.reshape(-1, 2)[~gone]
        return replace(self, ends=ends.reshape(-1, 2)[~gone], sides=np.searchsorted(ragged.distinct(sides), sides))

    def collapsed(self, under: float) -> Web:
        """With cuts shorter than this shrunk to crossings, as long as each piece keeps four sides."""
        spare, degree = (self.side_counts - 4).tolist(), self.degree.tolist()
        chosen = []
        short = np.flatnonzero((self.lengths < under) & (self.mobile[self.ends].all(axis=1) | (self.lengths < 0.1)))
        short = short[np.argsort(self.lengths[short], kind="stable")]
        rows = zip(short.tolist(), self.ends[short].tolist(), self.sides[short].tolist(), strict=True)
        for cut, (a, b), (left, right) in rows:
            if degree[a] == degree[b] == 3 and a != b and spare[left] > 0 and spare[right] > 0:
                degree[a] = degree[b] = 4
                spare[left] -= 1
                spare[right] -= 1
                chosen.append(cut)
        a, b = self.ends[chosen].T
        nodes, renamed = self.nodes.copy(), np.arange(len(self.nodes))
        nodes[a], renamed[b] = (nodes[a] + nodes[b]) / 2, a
        ends, sides = (np.delete(array, chosen, axis=0) for array in (renamed[self.ends], self.sides))
        return replace(self, nodes=nodes, ends=ends, sides=sides)
