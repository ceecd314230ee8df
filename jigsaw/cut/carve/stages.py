"""The stages that carve a layout. Each mends only the pieces near what it changes, and gives None if it cannot."""

from dataclasses import dataclass, replace

import numpy as np
import shapely

from jigsaw.cut.carve.mend import Mender
from jigsaw.cut.carve.outline import sturdy_wall
from jigsaw.cut.carve.overlay import overlay, piece_patches
from jigsaw.cut.carve.rims import Rim, Rims, rims_of
from jigsaw.cut.carve.web import Web
from jigsaw.cut.joints.spec import JointSpec
from jigsaw.cut.layout import Layout
from jigsaw.cut.moving import nodes_of
from jigsaw.cut.tilings.tiling import SideStyle
from jigsaw.geometry import ragged
from jigsaw.geometry.graphs import components
from jigsaw.geometry.ragged import Bools, Floats, Ints
from jigsaw.puzzle import ORDINARY

_REACH = 1.25
"""In cells: junctions this near a new rim may move."""


@dataclass(frozen=True)
class Carver:
    style: SideStyle
    joints: JointSpec
    attempt: int = 0  # a later one comes out differently, and reaches further

    def crop(self, layout: Layout, outline: list[Rim], count: int | None) -> Layout | None:
        """Return the layout with `outline` as its rim, and with `count` pieces if that is given."""
        rims = self._rims(layout, outline)
        distance = shapely.distance(rims.material.boundary.simplify(rims.cell / 50), shapely.points(layout.base.nodes))
        near = (distance < self._reach) | ~shapely.contains_xy(rims.material, *layout.base.nodes.T) | self.style.loose
        web = overlay(layout, rims, {}, 0, np.where(near, 0, -1))
        targets = (
            self._by_area(layout, web, 1) if count is None else np.array([count - np.count_nonzero(web.patch < 0)])
        )
        return self._mended(layout, web, targets, count is not None)

    def inlay(self, layout: Layout, figures: list[Rim], count: int | None) -> Layout | None:
        """Return the layout with these whimsies and voids, and with `count` ordinary pieces if that is given."""
        base = layout.base
        old, landings = rims_of(base)
        rims = self._rims(layout, old + figures)
        numbers = [number for number, rim in enumerate(figures, len(old)) if not rim.inside_whimsy]
        shapes = np.array([shapely.Polygon(rims.points[slice(*rims.offsets[n : n + 2])]) for n in numbers])
        shapes = shapely.make_valid(shapely.simplify(shapes, rims.cell / 50))
        figure, node = shapely.STRtree(np.asarray(shapely.points(base.nodes))).query(shapes, "dwithin", self._reach)
        # A large piece may hold a figure far from all its junctions.
        polygons = base.flatten(points=8).to_shapely()
        covering, piece = shapely.STRtree(polygons).query(shapes, "intersects")
        darts, offsets = ragged.take(base.dart_offsets, piece)
        figure = np.append(figure, np.repeat(covering, np.diff(offsets)))
        node = np.append(node, base.ends.ravel()[base.darts[darts]])
        node_patch, figure_patch = _patches(layout, node, figure)
        web = overlay(layout, rims, landings, len(old), node_patch)
        if count is None:
            return self._mended(layout, web, self._by_area(layout, web, figure_patch.max() + 1), exact=False)

        # Each patch keeps its own number of pieces, so that a figure changes nothing in another's patch.
        patches, ordinary = figure_patch.max() + 1, base.role == ORDINARY
        targets = np.bincount(piece_patches(layout, node_patch)[ordinary] + 1, minlength=patches + 1)[1:]
        added = np.array([rims.each[number].pieces * (rims.each[number].beyond is None) for number in numbers])
        targets -= np.bincount(figure_patch.repeat(added), minlength=patches)
        spare = int(ordinary.sum() - added.sum()) - count
        covered = np.bincount(figure_patch, (shapely.area(shapes) / rims.cell**2 - added).clip(min=0.01), patches)
        return self._mended(layout, web, targets - _shared(spare, covered.astype(float)), exact=True)

    def divide(self, layout: Layout, piece: int, at_junctions: bool) -> Layout | None:
        """Return the layout with the piece at this position in two, and no junction moved.

        `at_junctions` keeps the new cut from ending along another, which would then have to be drawn again. Otherwise,
        every second attempt lets its new junctions move.
        """
        old, landings = rims_of(layout.base)
        fixed = replace(layout, pinned=layout.pinned | at_junctions)
        web = overlay(fixed, self._rims(layout, old), landings, len(old), np.full(len(layout.base.nodes), -1))
        patch = np.full(web.count, -1)
        patch[web.sides[layout.base.positions(web.source) == piece]] = 0
        # The old corners cannot change, however sharp they are, and `split` sees to the new ones.
        carver = replace(self, style=replace(self.style, even=self.style.even and not at_junctions, sharpest=0.0))
        return carver._mended(
            layout, replace(web, patch=patch, is_rigid=self.attempt % 2 == 0), np.array([2]), exact=True
        )

    def recut(self, layout: Layout, near: Bools, removed: Bools, more: int = 0) -> Layout | None:
        """Return the layout with the pieces at the cuts `near` mended, the `removed` cuts gone, and `more` pieces."""
        base = layout.base
        old, landings = rims_of(base)
        nodes = np.flatnonzero(nodes_of(base, near))
        node_patch, _ = _patches(layout, nodes, np.arange(len(nodes)) * (not more))
        web = overlay(layout, self._rims(layout, old), landings, len(old), node_patch)
        targets = np.bincount(web.patch + 1, minlength=node_patch.max() + 2)[1:] + more
        return self._mended(layout, web.merged(np.flatnonzero(removed[web.source])), targets, exact=True)

    @property
    def _reach(self) -> float:
        return (_REACH + 0.15 * self.attempt) * self.joints.cell

    def _rims(self, layout: Layout, rims: list[Rim]) -> Rims:
        return Rims(rims, layout.base.size, self.joints.cell, sturdy_wall(self.joints))

    def _by_area(self, layout: Layout, web: Web, patches: int) -> Ints | None:
        """The number of pieces of the layout's usual size that fill each patch; None if pieces have no usual size."""
        if not self.style.even:
            return None
        usual = np.median(layout.base.areas()[layout.base.role == ORDINARY]) / web.rims.cell**2
        return np.asarray(
            np.rint(np.bincount(web.patch + 1, web.areas, patches + 1)[1:] / usual).astype(np.int64).clip(min=1)
        )

    def _mended(self, layout: Layout, web: Web, targets: Ints | None, exact: bool) -> Layout | None:
        # A piece that is alone within its rim has no cut, and so is not in the web.
        exact = exact and bool(len(web.ends))
        puzzle = Mender(self.style, self.joints, self.joints.seed + (self.attempt << 40), targets, exact).finish(web)
        return layout.rebuilt(puzzle) if puzzle else None


def _patches(layout: Layout, nodes: Ints, causes: Ints) -> tuple[Ints, Ints]:
    """The patch of each node, or -1, and of each cause. Nodes are in one patch if they share a cause or a piece."""
    base = layout.base
    tails, count = base.ends.ravel()[base.darts], len(base.nodes)
    corners = np.flatnonzero(ragged.marked(count, nodes)[tails])
    first_cause = count + len(base)
    links = [[tails[corners], count + ragged.owners(base.dart_offsets)[corners]], [nodes, first_cause + causes]]
    label = components(first_cause + int(causes.max()) + 1, np.concatenate([np.stack(pair, axis=1) for pair in links]))
    labels = ragged.distinct(label[nodes])
    node_patch = np.full(count, -1)
    node_patch[nodes] = np.searchsorted(labels, label[nodes])
    return node_patch, np.searchsorted(labels, label[first_cause:])


def _shared(total: int, weights: Floats) -> Ints:
    """Whole numbers that add up to `total`, about in proportion to `weights`."""
    return np.asarray(
        np.diff(np.rint(np.cumulative_sum(weights, include_initial=True) * total / weights.sum())).astype(np.int64)
    )
