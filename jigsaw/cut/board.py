"""From a plan to a layout: tile the board, crop it to its outline, and inlay the figures."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np

from jigsaw.cut.effort import SKETCH
from jigsaw.cut.joints.spec import JointSpec
from jigsaw.cut.layout import TAB, Layout
from jigsaw.cut.plan import Plan, nearest_grid
from jigsaw.cut.repair import repair
from jigsaw.cut.tilings.tiling import TilingParams
from jigsaw.errors import Unmet
from jigsaw.puzzle import ORDINARY, Puzzle

if TYPE_CHECKING:
    from shapely import Polygon

    from jigsaw.cut.carve.keep import Kept
    from jigsaw.cut.carve.stages import Carver
    from jigsaw.cut.carve.stamps import Inlay
    from jigsaw.figures.zones import Zone

# Figures are cut into the board as it would be without them, unless they take the place of so many pieces more than
# they add: any one of them, or all together as a share of the board's. Nor may they be that many themselves.
_MOST_DISPLACED, _MOST_DISPLACED_SHARE = 4, 0.08

_MOST_MISCOUNT = 0.04
"""A grid that is within this share of the pieces wanted makes up the difference around its figures."""

_NEAR = 4.0
"""In cells: the pieces that are recut around two figures this close may touch."""

_MOST_TURNS = 4


@dataclass(frozen=True, eq=False)
class Board:
    """What stays the same however often a plan's pieces are laid out."""

    plan: Plan
    params: TilingParams
    joints: JointSpec
    inlays: list[Inlay] = field(default_factory=list)
    count: int | None = None  # of ordinary pieces, if it must be exact
    kept: Kept | None = None
    is_crowded: bool = False  # whether the figures take the place of many pieces

    @staticmethod
    def of(plan: Plan, notes: list[str]) -> Board:
        """Places the figures. Raises Unmet if they find no room."""
        recipe, params, joints = plan.recipe, plan.tiling_params, plan.joints
        drawn = plan.tiling.board
        notes += drawn.notes if drawn else ()
        if not (recipe.carves or recipe.avoid):
            return Board(plan, params, joints, count=plan.piece_count if plan.counts_exactly else None)
        from jigsaw.cut.carve.outline import board_shape, sturdy_wall
        from jigsaw.cut.carve.place import Site, place
        from jigsaw.cut.carve.stamps import Stamper, Wish

        shape = drawn.mainland if drawn else board_shape(plan.outline, plan.size, sturdy_wall(joints), notes)
        zones, kept = _zones(plan, shape)
        if kept:
            # The other pieces are smaller for the room that the kept ones take.
            others, scale = kept.others(params.count, plan.counts_exactly)
            grid = nearest_grid(
                round(params.grid[0] * params.grid[1] / scale**2), plan.size[0] / plan.size[1] * plan.tiling.row_height
            )
            params = replace(params, count=others, grid=grid if plan.counts_exactly else params.grid)
            shape, joints = kept.rest, replace(joints, cell=scale * joints.cell)
        wishes = [Wish(option, placed) for option, placed in plan.figures]
        stamper = Stamper(plan.size, plan.piece_width, sturdy_wall(joints), recipe.lettering)
        inlays = (
            place(wishes, Site(shape, plan.seed, zones=zones), stamper, recipe.whimsy_size, notes) if wishes else []
        )
        params = replace(params, shape=shape if plan.outline or kept else None)
        whimsies = sum(inlay.pieces for inlay in inlays)
        count = max(params.count - whimsies, 1) if plan.counts_exactly else None

        displaced = [inlay.area / params.cell**2 - inlay.pieces for inlay in inlays]
        is_crowded = max(displaced, default=0) > _MOST_DISPLACED
        is_crowded |= max(sum(displaced), whimsies - _MOST_DISPLACED) > _MOST_DISPLACED_SHARE * params.count
        if (is_crowded or whimsies > params.count / 2) and (recipe.pieces or plan.counts_exactly):
            ordinary = max((params.count if plan.counts_exactly else recipe.pieces or 1) - whimsies, 1)
            total = round(ordinary / (1 - sum(inlay.area for inlay in inlays) / shape.area)) if ordinary > 1 else 1
            grid = nearest_grid(total, plan.size[0] / plan.size[1] * plan.tiling.row_height, strictness=5)
            joints = replace(joints, cell=joints.cell * math.sqrt(params.count / total))
            params = replace(params, count=total, grid=grid)
            count = (
                ordinary if plan.counts_exactly or abs(grid[0] * grid[1] - total) <= _MOST_MISCOUNT * total else None
            )
        return Board(plan, params, joints, inlays, count, kept, is_crowded)

    def enters_a_zone(self, puzzle: Puzzle) -> bool:
        """Whether a joint runs into a zone of --keep."""
        if not self.kept:
            return False
        from jigsaw.figures.zones import entered

        return bool(entered(self.kept.zones, puzzle))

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
        needs_cropping = bool(self.kept) or not tiling.covers_outline(params)
        if not (needs_cropping or self.inlays):
            return layout
        import shapely

        from jigsaw.cut.carve.outline import outline_rims, sturdy_wall
        from jigsaw.cut.carve.stages import Carver

        carver = Carver(tiling.sides, self.joints, attempt)
        if needs_cropping:
            shape = params.shape or shapely.box(0, 0, *params.size)
            rims = (
                self.kept.rims() if self.kept else outline_rims(shape, params.corner_radius, sturdy_wall(self.joints))
            )
            layout = carver.crop(layout, rims, params.count if params.exact else None)
        if layout and self.inlays:
            layout = self._inlaid(self._with_joints(layout), carver)
        if layout and self.kept:
            layout = self.kept.put_back(layout)
        return layout

    def _inlaid(self, layout: Layout, carver: Carver) -> Layout | None:
        """A figure is cut in after any earlier one near it, so that adding it leaves that one's surroundings alone.

        They are all cut in at once where that fails, or where the rest of the board changes with them anyway.
        """
        is_local = not (self.is_crowded or carver.attempt or self.plan.recipe.plays_tricks)
        turns = _in_turns(self.inlays, _NEAR * self.joints.cell) if is_local else []
        carved = self._inlaid_in_turns(layout, carver, turns) if len(turns) > 1 else None
        return carved or self._inlaid_in_turns(layout, carver, [self.inlays])

    def _inlaid_in_turns(self, layout: Layout, carver: Carver, turns: list[list[Inlay]]) -> Layout | None:
        for inlays in turns:
            count = self.count
            if count and inlays is not turns[-1]:
                count = int(np.count_nonzero(layout.base.role == ORDINARY)) - sum(inlay.pieces for inlay in inlays)
            carved = carver.inlay(layout, [rim for inlay in inlays for rim in inlay.rims()], count)
            if carved is None:
                return None
            layout = carved
        return layout

    def _with_joints(self, layout: Layout) -> Layout:
        """With unique joints drawn as if there were no figures, so that no figure changes one that is far from it."""
        joints = self.joints
        if joints.fits != "unique" or self.is_crowded or self.plan.recipe.plays_tricks or layout.usual_treatment != TAB:
            return layout
        try:
            return repair(layout, joints, None, SKETCH).layout
        except Unmet:
            return layout


def _in_turns(inlays: list[Inlay], near: float) -> list[list[Inlay]]:
    """Return the inlays in groups. Each is in a later group than the earlier ones that are within `near` mm of it."""
    import shapely

    shapes = np.array([inlay.shape.convex_hull for inlay in inlays])
    later, earlier = shapely.STRtree(shapes).query(shapes, "dwithin", near)
    turns = np.zeros(len(inlays), dtype=np.int64)
    for one, other in zip(later[earlier < later], earlier[earlier < later], strict=True):
        turns[one] = min(max(turns[one], turns[other] + 1), _MOST_TURNS - 1)
    return [[inlays[number] for number in np.flatnonzero(turns == turn)] for turn in range(turns.max() + 1)]


def _zones(plan: Plan, shape: Polygon) -> tuple[dict[str, list[Zone]], Kept | None]:
    """Return the zones that figures are to stay off, by option, and the pieces that hold the zones of --keep."""
    recipe = plan.recipe
    if not (recipe.avoid or recipe.keep):
        return {}, None
    from jigsaw.cut.carve.keep import Kept
    from jigsaw.cut.carve.outline import sturdy_wall
    from jigsaw.figures.zones import zones_of

    zones = zones_of(recipe, shape, plan.size)
    if not zones["keep"] or plan.piece_count == 1:
        return zones, None
    return zones, Kept.of(zones["keep"], shape, plan.corner_radius, plan.joints, sturdy_wall(plan.joints))
