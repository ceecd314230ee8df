"""One draw of some of a layout's cuts, each by its treatment."""

from dataclasses import replace

import numpy as np

from jigsaw.cut.joints.spec import JointSpec
from jigsaw.cut.joints.tabs import Attempt, draw_tabs
from jigsaw.cut.layout import TAB, Guide, Layout
from jigsaw.cut.moving import laid_between
from jigsaw.geometry import ragged
from jigsaw.geometry.chance import Dice
from jigsaw.geometry.curves import Curves, snap, split
from jigsaw.geometry.ragged import Floats, Ints
from jigsaw.geometry.vectors import perpendicular, unit

_GUIDED_DRAWS = 10
"""Near a line in the picture, a tab is the best of this many, until it has had so many setbacks."""

_GUIDED_OFFSET = 0.17
"""Of a side: how far from its middle a tab may go to get out of a line's way."""

_BOLDNESS = (1.7, 2.0)
"""Unique fits start from more varied tabs, which leaves fewer to tell apart, and offer those `bolder` ones."""

_RIPPLE_POINTS = 3
_RIPPLE = (1.5, 0.3, 3.4)
"""In fit tolerances: the height of the first ripple that is drawn, what each further one adds, and the most."""


def draw_joints(
    layout: Layout, cuts: Ints, spec: JointSpec, number: int, setbacks: Ints, bolder: bool = False, salt: Ints | int = 0
) -> tuple[Curves, Ints]:
    """Attempt `number` at each of these cuts, and its index among the connectors, or -1 if it has only a ripple.

    `setbacks` has an entry for every cut of the layout. Draws of one cut differ if their `salt` does.
    """
    boldness = _BOLDNESS[bolder] if spec.fits == "unique" else 1.0
    originals = layout.copy_of[cuts] >> 1
    keys = layout.key[originals]
    attempt = Attempt(number, keys ^ (salt << 50), setbacks[originals], layout.direction[originals], boldness)
    joints, styles = layout.base.curves.take(originals), np.full(len(cuts), -1)
    tabbed, rippled = np.flatnonzero(layout.treatment[cuts] == TAB), np.flatnonzero(layout.treatment[cuts] != TAB)
    if len(tabbed) == len(cuts) > 0:
        joints, styles = _tabs(joints, spec, attempt, keys, layout.guide)
    elif len(tabbed):
        tabs, styles[tabbed] = _tabs(joints.take(tabbed), spec, attempt.take(tabbed), keys[tabbed], layout.guide)
        joints = joints.replaced(tabbed, tabs)
    if len(rippled):
        # Of several draws of one cut, the first has the least ripple, so the least that will do can be taken.
        height = (
            np.minimum(_RIPPLE[0] + _RIPPLE[1] * np.broadcast_to(salt, cuts.shape)[rippled], _RIPPLE[2])
            * spec.rules.fit_tolerance
        )
        dice = Dice(spec.seed, attempt.keys[rippled], number)
        joints = joints.replaced(rippled, _ripples(joints.take(rippled), height, dice))
    if len(copies := np.flatnonzero(originals != cuts)):
        tips = layout.base.nodes[layout.base.ends[cuts[copies]]]
        joints = joints.replaced(copies, laid_between(joints.take(copies, layout.copy_of[cuts[copies]] & 1 == 1), tips))
    return joints, styles


def _tabs(sides: Curves, spec: JointSpec, attempt: Attempt, keys: Ints, guide: Guide | None) -> tuple[Curves, Ints]:
    joints, styles = draw_tabs(sides, spec, attempt, keys)
    if guide is None or not len(near := np.flatnonzero(guide.is_near(sides) & (attempt.setbacks < _GUIDED_DRAWS))):
        return joints, styles
    rows, draw = np.repeat(near, _GUIDED_DRAWS), np.tile(np.arange(_GUIDED_DRAWS), len(near))
    roaming = replace(spec, tab_offset=_GUIDED_OFFSET if spec.tab_offset is None else spec.tab_offset)
    several = replace(attempt.take(rows), keys=attempt.keys[rows] ^ (draw << 56))
    tabs, _ = draw_tabs(sides.take(rows), roaming, several, keys[rows])
    # After each setback there is one draw fewer to choose from, so that a side can find room at the line's expense.
    scores = np.where(draw < _GUIDED_DRAWS - several.setbacks, guide.followed_by(tabs).round(2), -1)
    best = scores.reshape(-1, _GUIDED_DRAWS).argmax(axis=1) + _GUIDED_DRAWS * np.arange(len(near))
    return joints.replaced(near, tabs.take(best)), styles


def _ripples(curves: Curves, height: Floats, dice: Dice) -> Curves:
    """Each chain in four cubics or more, whose joins move sideways by up to `height` mm and stay smooth."""
    while len(few := np.flatnonzero(curves.counts <= _RIPPLE_POINTS)):
        part = curves.take(few)
        curves = curves.replaced(few, Curves(np.stack(split(part.cubics, 0.5), 1).reshape(-1, 4, 2), 2 * part.offsets))
    draws = np.stack([dice.signed(f"ripple{number}") for number in range(_RIPPLE_POINTS)])
    rises: Floats = np.pad(draws * np.minimum(height, curves.lengths() / 12), ((1, 1), (0, 0)))
    owner = ragged.owners(curves.offsets)
    step, part_way = np.divmod((_RIPPLE_POINTS + 1) * ragged.ranks(curves.offsets) / curves.counts[owner], 1)
    low, high = rises[step.astype(np.int64), owner], rises[step.astype(np.int64) + 1, owner]
    shift = (low + part_way * (high - low))[:, None] * perpendicular(unit(curves.stops - curves.starts))[owner]
    next_shift = shift[ragged.following(curves.offsets)]
    return Curves(snap(curves.cubics + np.stack([shift, shift, next_shift, next_shift], axis=1)), curves.offsets)
