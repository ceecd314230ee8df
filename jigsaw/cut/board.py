"""From a plan to a layout: tile the board, crop it to its outline, and inlay the figures."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np

from jigsaw.cut.joints.spec import JointSpec
from jigsaw.cut.layout import TAB, Layout, ordinary_joints
from jigsaw.cut.plan import Plan, nearest_grid
from jigsaw.cut.tilings.tiling import TilingParams
from jigsaw.geometry.vectors import length
from jigsaw.puzzle import WHIMSY

if TYPE_CHECKING:
    from jigsaw.cut.carve.stamps import Inlay

# Figures are cut into the board as it would be without them, unless they take the place of so many pieces more than
# they add: any one of them, or all together as a share of the board's.
_MOST_DISPLACED, _MOST_DISPLACED_SHARE = 4, 0.08

_MOST_MISCOUNT = 0.04
"""A grid that is within this share of the pieces wanted makes up the difference around its figures."""

_LARGE_WHIMSY = 6.0
"""In square cells: a whimsy this large gets tabs."""

_GENTLE_ARC = 1.12
"""An arc of a whimsy can carry a tab if it is under this many times as long as its chord."""


@dataclass(frozen=True, eq=False)
class Board:
    """What stays the same however often a plan's pieces are laid out."""

    plan: Plan
    params: TilingParams
    joints: JointSpec
    inlays: list[Inlay] = field(default_factory=list)
    count: int | None = None  # of ordinary pieces, if it must be exact

    @staticmethod
    def of(plan: Plan, notes: list[str]) -> Board:
        """Places the figures. Raises Unmet if they find no room."""
        recipe, params, joints = plan.recipe, plan.tiling_params, plan.joints
        drawn = plan.tiling.board
        notes += drawn.notes if drawn else ()
        if not recipe.carves:
            return Board(plan, params, joints, count=plan.piece_count if plan.counts_exactly else None)
        from jigsaw.cut.carve.outline import board_shape, sturdy_wall
        from jigsaw.cut.carve.place import Site, Wish, place
        from jigsaw.cut.carve.stamps import Stamper

        shape = drawn.mainland if drawn else board_shape(plan.outline, plan.size, sturdy_wall(joints), notes)
        wishes = [Wish(option, placed) for option, placed in recipe.figures]
        stamper = Stamper(plan.size, plan.piece_width, sturdy_wall(joints), recipe.font)
        inlays = place(wishes, Site(shape, plan.seed), stamper, recipe.whimsy_size, notes) if wishes else []
        params = replace(params, shape=shape if plan.outline else None)
        whimsies = sum(inlay.pieces for inlay in inlays)
        count = max(plan.piece_count - whimsies, 1) if plan.counts_exactly else None

        displaced = [inlay.area / params.cell**2 - inlay.pieces for inlay in inlays]
        is_crowded = (
            max(displaced, default=0) > _MOST_DISPLACED or sum(displaced) > _MOST_DISPLACED_SHARE * params.count
        )
        if (is_crowded or whimsies > params.count / 2) and (recipe.pieces or plan.counts_exactly):
            ordinary = max((recipe.pieces or plan.piece_count) - whimsies, 1)
            total = round(ordinary / (1 - sum(inlay.area for inlay in inlays) / shape.area)) if ordinary > 1 else 1
            grid = nearest_grid(total, plan.size[0] / plan.size[1] * plan.tiling.row_height, strictness=5)
            joints = replace(joints, cell=joints.cell * math.sqrt(params.count / total))
            params = replace(params, count=total, grid=grid)
            count = (
                ordinary if plan.counts_exactly or abs(grid[0] * grid[1] - total) <= _MOST_MISCOUNT * total else None
            )
        return Board(plan, params, joints, inlays, count)

    def lay_out(self, attempt: int) -> Layout | None:
        """None if this attempt could not be mended. A later attempt starts from other pieces."""
        tiling, params = self.plan.tiling, replace(self.params, seed=self.params.seed + (attempt << 40))
        layout = tiling.lay(params)
        if layout is None:
            return None
        layout = replace(
            layout,
            usual_treatment=tiling.treatment,
            treatment=np.where(layout.treatment == TAB, tiling.treatment, layout.treatment),
        )
        needs_cropping = not tiling.fits(params)
        if not (needs_cropping or self.inlays):
            return layout
        import shapely

        from jigsaw.cut.carve.outline import outline_rims, sturdy_wall
        from jigsaw.cut.carve.stages import Carver

        carver = Carver(tiling.sides, self.joints, attempt)
        if needs_cropping:
            shape = params.shape or shapely.box(0, 0, *params.size)
            rims = outline_rims(shape, params.corner_radius, sturdy_wall(self.joints))
            layout = carver.crop(layout, rims, params.count if params.exact else None)
        if layout and self.inlays:
            layout = carver.inlay(layout, [rim for inlay in self.inlays for rim in inlay.rims()], self.count)
        return layout and with_tabbed_whimsies(layout, self.inlays, self.joints)


def with_tabbed_whimsies(layout: Layout, inlays: list[Inlay], joints: JointSpec) -> Layout:
    """With tabs on the long, gentle arcs of those of these whimsies that are large. Letters keep their outline."""
    large = [
        inlay
        for inlay in inlays
        if inlay.pieces and not inlay.stamp.is_text and inlay.area > _LARGE_WHIMSY * joints.cell**2
    ]
    if not (large and joints.locks and layout.usual_treatment == TAB):
        return layout
    import shapely

    base, curves = layout.base, layout.base.curves
    arcs = base.cuts_of(base.role == WHIMSY) & (base.sides.min(axis=1) >= 0) & ~ordinary_joints(base)
    arcs &= shapely.dwithin(
        shapely.MultiPolygon([inlay.shape for inlay in large]), shapely.points(curves.starts), joints.limits.width
    )
    chords = length(curves.stops - curves.starts)
    arcs &= (chords > 1.2 * joints.shortest_side) & (curves.lengths() < _GENTLE_ARC * chords)
    return replace(layout, treatment=np.where(arcs, TAB, layout.treatment))
