"""Draw a joint: a connector's knob, and the two shoulders that tie it to the corners.

A joint is drawn from (0, 0) to (span, 0) in mm, with its tab toward +y. It depends only on its `Sides` and its dice.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from jigsaw.cut.joints.connector import DIP_REACH, Connector, Proportions
from jigsaw.cut.joints.spec import JointSpec
from jigsaw.errors import JigsawError
from jigsaw.geometry.chance import Dice
from jigsaw.geometry.curves import leaving
from jigsaw.geometry.ragged import Bools, Floats, Ints
from jigsaw.geometry.vectors import cross, length, perpendicular, turned, unit, vector

BOLDEST = 3
"""Where joints must all differ, they stray further from the usual shape, in so many steps of *boldness*."""

_SPREAD = {
    "size": (0.08, 0.14),  # each as a share of itself
    "neck": (0.07, 0.08),
    "head": (0.05, 0.07),
    "height": (0.08, 0.17),
    "shoulder": (0.3, 0.75),
    "dip": (0.5, 1.8),
    "offset": (0.075, 0.19),  # of the side
    "lift": (0.03, 0.11),  # of a cell
    "lean": (0.1, 0.21),  # a slope
}
"""How far each proportion strays at the default variation: usually, and at the boldest.

Uneven sizes look careless, so bold joints differ mostly in where the tab stands and how its shoulders dip.
"""

_SHALLOWEST_DIP = -0.2
"""Of the usual dip. A shoulder that slopes up more than this takes the neck away, so the range moves deeper instead."""

_SHOULDER_HANDLE = 0.3
"""Of the way from a corner to the knob."""

_WIDEST_FOOT = 0.42
"""Of a side: how far from its middle a knob's foot may reach."""

_GRIPS_IN_A_HEAD = 2.5
"""A head is wider than its neck by at least this many times the gap at which it must lock."""


@dataclass(frozen=True, eq=False)
class Sides:
    """What a joint needs to know of its side, with one value for each joint."""

    span: Floats  # in mm
    slants: Floats  # (n, 2) in radians toward +y, as the side leaves its start and as it leaves its stop
    cell: Floats  # in mm: what the tab is sized by
    boldness: Ints
    is_snug: Bools  # whether the side is only a stretch that the tab is to fill, within a line that is followed

    def take(self, rows: Ints) -> "Sides":
        return Sides(*(column[rows] for column in vars(self).values()))


def draw_tabs(connector: Connector, spec: JointSpec, sides: Sides, dice: Dice) -> Floats:
    """Return an (n, cubics, 4, 2) joint for each side."""
    span, is_free = sides.span, ~sides.is_snug

    def spread(name: str) -> Floats:
        return np.interp(sides.boldness, (0, BOLDEST), _SPREAD[name]) * spec.variation

    def strayed(name: str, channel: str = "") -> Floats:
        return spread(name) * dice.signed(name + channel)

    wanted = _proportions(connector, spec, sides, strayed, dice)
    dips = [wanted.dip * (np.maximum(_SHALLOWEST_DIP + spread("dip"), 1) + strayed("dip", end)) for end in "ab"]
    wanted = replace(wanted, dip=(dips[0] + dips[1]) / 2)
    knobs = np.array(connector.knob(wanted), dtype=float)
    if knobs.shape[:1] + knobs.shape[2:] != (len(span), 4, 2) or not np.isfinite(knobs).all():
        raise JigsawError(f"connector {connector.name!r} must give finite knobs, shaped (n, cubics, 4, 2)", "style")
    feet = np.maximum(-knobs[:, 0, 0, 0], knobs[:, -1, 3, 0])
    squeeze = np.minimum(_WIDEST_FOOT * span / np.maximum(feet, 1e-9), 1)
    knobs *= squeeze[:, None, None, None]

    room = (_WIDEST_FOOT - feet * squeeze / span).clip(min=0)
    stray = strayed("offset") if spec.tab_offset is None else spec.tab_offset * dice.signed("offset")
    t = (0.5 + (stray * is_free).clip(-room, room))[:, None]
    # The knob stands on the side: the cubic that leaves the corners at these slants.
    ways = vector(np.cos(sides.slants) * [1, -1], np.sin(sides.slants)).round(9)
    corners = np.stack([0 * ways[:, 0], vector(span, 0 * span)], axis=1)
    handles = corners + ways * span[:, None, None] / 3
    base = corners[:, 0], handles[:, 0], handles[:, 1], corners[:, 1]
    before, after = ((1 - t) ** 2 * base[i] + 2 * t * (1 - t) * base[i + 1] + t * t * base[i + 2] for i in (0, 1))
    along = unit(after - before)
    lift = sides.cell * strayed("lift") * is_free
    if connector.finest:
        # A head that overhangs needs a wall's width beneath it, which a tab that is made small gets from a longer neck.
        lift = lift + 2 * (1 - sides.cell / spec.cell).clip(0, 0.4) * spec.least_neck * dice.uniform("stilt") * bool(
            spec.variation
        )
    heading = unit(along + strayed("lean")[:, None] * perpendicular(along))
    foot = before + t * (after - before) + lift[:, None] * perpendicular(along)

    joints = np.empty((len(span), knobs.shape[1] + 2, 4, 2))
    joints[:, 1:-1] = turned(knobs, heading[:, None, None]) + foot[:, None, None]
    for end, step in ((0, 1), (-1, -1)):
        corner, way, knob = corners[:, end], ways[:, end], joints[:, end + step, end]
        distance = length(knob - corner)
        handle = turned(_handle(knobs[:, end, ::step], dips[end] * is_free), heading)
        steepness = np.abs(cross(unit(handle), way))
        handle *= np.minimum(distance * (0.25 + 0.75 * steepness) / np.maximum(length(handle), 1e-9), 1)[:, None]
        reach = distance * _SHOULDER_HANDLE * (1 + strayed("shoulder", str(end)).clip(-0.8, 0.8))
        joints[:, end, ::step] = np.stack([corner, corner + reach[:, None] * way, knob + handle, knob], axis=1)
    return joints


def _proportions(
    connector: Connector, spec: JointSpec, sides: Sides, strayed: Callable[[str], Floats], dice: Dice
) -> Proportions:
    height, neck, head, concavity = spec.sizes(connector)
    size = sides.cell * (1 + strayed("size"))
    necks, heads, heights = (
        share * size * (1 + strayed(name)) for name, share in (("neck", neck), ("head", head), ("height", height))
    )
    if connector.locks:
        least = spec.least_neck
        necks = np.maximum(necks, least)
        wider = np.maximum(necks + _GRIPS_IN_A_HEAD * spec.rules.gap + 0.02 * sides.cell, heads)
        # A head that must grow to lock grows in height too, or it would turn into a thin bar.
        heads, heights = wider, heights * np.sqrt(wider / heads)
        if connector.finest:
            heads = np.maximum(heads, connector.head * least / connector.finest)
            heights = np.maximum(heights, connector.height * least / connector.finest)
    variation = np.full(len(size), spec.variation)
    return Proportions(heights, necks, heads, concavity * size, lambda channel: variation * dice.signed(channel))


def _handle(cubic: Floats, dip: Floats) -> Floats:
    """From a knob's end, back along its tangent to below the baseline, which is what makes the concavity."""
    tangent = -leaving(cubic)
    reach = (np.abs(cubic[:, 0, 1]) + DIP_REACH * dip) / np.maximum(np.abs(tangent[:, 1]), 0.01)
    return np.asarray(tangent * np.maximum(reach, 0.3 * length(cubic[:, 3] - cubic[:, 0]))[:, None])
