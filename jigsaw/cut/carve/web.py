"""The cuts between ordinary pieces while they are still straight, and free to be moved, joined or dropped."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from jigsaw.cut.carve.rims import Rims
from jigsaw.geometry import ragged
from jigsaw.geometry.curves import Curves
from jigsaw.geometry.graphs import components
from jigsaw.geometry.ragged import Bools, Floats, Ints
from jigsaw.geometry.vectors import cross, length
from jigsaw.puzzle import Puzzle

_GEOMETRY = ("nodes", "chords", "lengths", "areas", "unmoved", "unchanged")

_SHARE_A_SIDE = 0.05
"""Of the usual area: how much larger a piece may be for each side that it has over the average."""

_SMALLEST_UNEVEN = 0.8
"""In square cells: where pieces differ in size by design, only those under this are pressed to grow."""


@dataclass(frozen=True, eq=False)
class Origin:
    """The cuts that a web was made from. The last row of each array stands for a cut that is new."""

    curves: Curves
    tips: Floats  # (n + 1, 2, 2)
    headings: Floats  # (n + 1, 2, 2) from each tip
    bulges: Floats  # the area between each cut and its chord
    pinned: Bools

    @staticmethod
    def of(puzzle: Puzzle, pinned: Bools) -> Origin:
        curves, new = puzzle.curves, np.full((1, 2, 2), np.nan)
        tips, headings = (np.concatenate([rows, new]) for rows in (puzzle.nodes[puzzle.ends], curves.end_headings()))
        bulges = curves.swept_areas() - cross(curves.starts, curves.stops) / 2
        return Origin(curves, tips, headings, np.append(bulges, 0), np.append(pinned, False))


@dataclass(frozen=True, eq=False)
class Web:
    """A node on a rim is an *anchor*, and has one cut, its *spoke*. Darts are numbered as in a Puzzle.

    A *patch* is a group of pieces that is mended on its own. A cut whose ends stay where they were keeps its curve.
    """

    rims: Rims
    nodes: Floats
    place: Floats  # on the rims, or -1 for a free node
    free: Bools  # the nodes that may ever move
    mobile: Bools  # those of them that may move now
    key: Ints  # of each node, for its dice
    ends: Ints
    sides: Ints  # pieces, numbered from 0
    source: Ints  # of each cut in `origin`, or -1
    origin: Origin
    patch: Ints  # of each piece, or -1 if it is in none
    is_rigid: bool = False  # whether even a new node must stay where it is made

    @property
    def count(self) -> int:
        return len(self.patch)

    @cached_property
    def unmoved(self) -> Bools:
        """Whether each of the (cuts, 2) ends is still where it was."""
        return np.asarray((self.nodes[self.ends] == self.origin.tips[self.source]).all(axis=2))

    @cached_property
    def unchanged(self) -> Bools:
        return np.asarray(self.unmoved.all(axis=1))

    @property
    def pinned(self) -> Bools:
        return self.origin.pinned[self.source] & self.unchanged

    @property
    def removable(self) -> Bools:
        """The cuts within a patch."""
        patches = self.patch[self.sides]
        return np.asarray((patches[:, 0] >= 0) & (patches[:, 0] == patches[:, 1]))

    @cached_property
    def degree(self) -> Ints:
        return np.bincount(self.ends.ravel(), minlength=len(self.nodes))

    @cached_property
    def chords(self) -> Floats:
        """The vector from the tail of each dart to its head."""
        tips = self.nodes.take(self.ends, axis=0)
        return np.asarray((tips[:, ::-1] - tips).reshape(-1, 2))

    @cached_property
    def lengths(self) -> Floats:
        """The length of each cut, in cells."""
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
        """The area of each piece, in square cells. A rim that no cut reaches is left out."""
        swept = cross(self.nodes.take(self.ends.ravel(), axis=0), self.chords) / 2
        swept += ((self.origin.bulges[self.source] * self.unchanged)[:, None] * [1, -1]).ravel()
        along = self.rims.swept(self.landings, self.gaps)
        pieces = np.concatenate([self.sides.ravel(), self.sides.ravel()[self.spokes ^ 1]])
        return np.bincount(pieces, np.concatenate([swept, along]), self.count) / self.rims.cell**2

    @cached_property
    def side_counts(self) -> Ints:
        """The number of sides of each piece. A stretch of rim counts as one side, or as two if it turns a corner."""
        along = self.sides.ravel()[self.spokes ^ 1]
        cornered = along[self.rims.turns_corner(self.landings, self.gaps)]
        return np.bincount(np.concatenate([self.sides.ravel(), along, cornered]), minlength=self.count)

    def patch_means(self, values: Floats | Ints) -> Floats:
        """For each piece, the mean of these values over its patch."""
        patch = self.patch + 1
        return np.asarray((np.bincount(patch, values) / np.maximum(np.bincount(patch), 1))[patch])

    def excess(self, even: bool) -> Floats:
        """How much too large each piece is, as a share of the usual area of its patch. Negative if it is too small."""
        if not even:
            return np.asarray((self.areas - _SMALLEST_UNEVEN).clip(-0.6, 0) * (self.patch >= 0))
        share = 1 + _SHARE_A_SIDE * (self.side_counts - self.patch_means(self.side_counts))
        usual = np.where(self.patch >= 0, self.patch_means(self.areas), 1)
        return np.asarray((self.areas / usual - share).clip(-0.6, 0.5) * (self.patch >= 0))

    def with_cuts(self, kept: Bools) -> Web:
        return replace(self, ends=self.ends[kept], sides=self.sides[kept], source=self.source[kept])

    def with_nodes_at(self, free: Ints, points: Floats) -> Web:
        """Return the web with these free nodes moved. It keeps each cached property that does not depend on them."""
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
        """Return the web with the pieces on either side of these cuts made one."""
        group = components(self.count, self.sides[cuts])
        sides = group[self.sides]
        kept = sides[:, 0] != sides[:, 1]
        pieces = ragged.distinct(sides[kept])
        patch = np.full(self.count, -1)
        np.maximum.at(patch, group, self.patch)
        web = replace(self, sides=np.searchsorted(pieces, sides), patch=patch[pieces]).with_cuts(kept)
        # Two cuts that are left to meet alone become one.
        bends = (web.degree == 2) & (self.degree > 2) & self.free
        ends, gone = web.ends.flatten(), np.zeros(len(web.ends), dtype=bool)
        at: dict[int, list[int]] = {}
        for dart in np.flatnonzero(bends[ends]).tolist():
            at.setdefault(int(ends[dart]), []).append(dart)
        for one, other in at.values():
            if one != other ^ 1:
                far = ends[one] = ends[other ^ 1]
                gone[other >> 1] = True
                if far in at:
                    at[far][at[far].index(other ^ 1)] = one
        return replace(web, ends=ends.reshape(-1, 2)).with_cuts(~gone)

    def collapsed(self, under: float) -> Web:
        """Return the web with cuts `under` so many cells shrunk to crossings, where each piece keeps four sides."""
        spare, degree = (self.side_counts - 4).tolist(), self.degree.tolist()
        chosen = []
        short = np.flatnonzero((self.lengths < under) & self.mobile[self.ends].all(axis=1))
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
        kept = ~ragged.marked(len(self.ends), np.array(chosen, dtype=np.int64))
        return replace(self, nodes=nodes, ends=renamed[self.ends]).with_cuts(kept)
