"""The carving that edits do. Each function returns a layout with one change, or None if this attempt at it fails."""

from dataclasses import replace

import numpy as np
import shapely

from jigsaw.cut.carve.stages import Carver
from jigsaw.cut.carve.stamps import Inlay
from jigsaw.cut.layout import GROWN, TAB, Layout, joints_within_figures, ordinary_joints
from jigsaw.cut.moving import meeting, too_close, unbent
from jigsaw.geometry.ragged import Bools
from jigsaw.puzzle import ORDINARY, FigurePlace, Puzzle
from jigsaw.trace import without_cuts

_JUNCTION_ATTEMPTS = 2
"""A split first tries to run between junctions that are there, which changes no other cut."""

_CLOSE_ATTEMPTS = 2
"""A whimsy's place is first filled by recutting its neighbors alone, and later theirs too."""

_UNGROWN_REACH = 1.6
"""In cells: grown joints this near a figure are made plain before it is cut in, and are then grown again."""


def divided(layout: Layout, carver: Carver, piece: int) -> Layout | None:
    """Return the layout with the piece of this id in two."""
    is_piece = layout.base.piece_id == piece
    own = layout.base.cuts_of(is_piece)
    layout = _ungrown(layout, carver, own)
    if carver.attempt and layout.usual_treatment == TAB:
        # The piece's own joints may now give way, if they leave the new one no room.
        layout = replace(layout, treatment=np.where(own & ordinary_joints(layout.base), TAB, layout.treatment))
    return carver.divide(layout, int(is_piece.argmax()), at_junctions=carver.attempt < _JUNCTION_ATTEMPTS)


def inlaid(layout: Layout, carver: Carver, inlay: Inlay, count: int | None = None) -> Layout | None:
    """Return the layout with this figure cut into it, and with `count` ordinary pieces if that is given."""
    base = layout.base
    is_near = shapely.dwithin(inlay.shape, shapely.points(base.nodes), _UNGROWN_REACH * carver.joints.cell)
    near = np.asarray(np.take(is_near, base.ends).any(axis=1))
    return carver.inlay(_ungrown(layout, carver, near), inlay.rims(), count)


def emptied(layout: Layout, carver: Carver, whimsy: FigurePlace, piece_width: float) -> Layout | None:
    """Return the layout with the whimsy's place filled by ordinary pieces about `piece_width` mm across."""
    layout = layout.rebuilt(vacated(layout.base, whimsy))
    is_whimsy = layout.base.piece_id == whimsy.piece
    outline = layout.base.cuts_of(is_whimsy)
    spokes, of_neighbors = meeting(layout.base, outline), layout.base.cuts_of(layout.base.pieces_at(outline))
    layout = _ungrown(layout, carver, of_neighbors & ~spokes)
    more = round(float(layout.base.areas()[is_whimsy][0]) / piece_width**2) - 1
    return carver.recut(layout, of_neighbors if carver.attempt >= _CLOSE_ATTEMPTS else outline, spokes, more)


def relocated(layout: Layout, carver: Carver, whimsy: FigurePlace, inlay: Inlay, piece_width: float) -> Layout | None:
    """Return the layout with `inlay` in place of the whimsy. If its pieces are of one size, it keeps their number."""
    count = int(np.count_nonzero(layout.base.role == ORDINARY)) if carver.style.even else None
    without_it = emptied(layout, carver, whimsy, piece_width)
    return without_it and inlaid(without_it, carver, inlay, count)


def vacated(base: Puzzle, whimsy: FigurePlace) -> Puzzle:
    """Return the puzzle with the whimsy as one ordinary piece, without holes."""
    is_own = np.isin(base.piece_id, whimsy.pieces)
    inside = base.cuts_of(is_own) & ((base.sides.min(axis=1) < 0) | joints_within_figures(base))
    return without_cuts(replace(base, role=np.where(is_own, ORDINARY, base.role)), inside, whimsy.pieces[0])


def _ungrown(layout: Layout, carver: Carver, near: Bools) -> Layout:
    """Return the layout with the grown joints among `near` made straight, and any that they would then run into."""
    if layout.usual_treatment != GROWN:
        return layout
    base, is_grown, straight = layout.base, ordinary_joints(layout.base), np.zeros_like(near)
    while (new := near & is_grown & ~straight).any():
        base, straight = unbent(base, np.flatnonzero(new)), straight | new
        near = too_close(base, carver.joints.rules.width, new)
    return replace(layout.reshaped(base), treatment=np.where(straight, GROWN, layout.treatment))
