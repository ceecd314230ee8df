"""Draw connectors on the sides of a layout. A joint depends only on its side, its key and its `Attempt`."""

from dataclasses import dataclass, replace

import numpy as np

from jigsaw.cut.joints.connector import DIP_REACH, Connector, Proportions
from jigsaw.cut.joints.spec import JointSpec
from jigsaw.errors import JigsawError
from jigsaw.geometry import ragged
from jigsaw.geometry.chance import Dice
from jigsaw.geometry.curves import Curves, arriving, leaving, lines, snap, split
from jigsaw.geometry.ragged import Floats, Ints
from jigsaw.geometry.vectors import cross, length, perpendicular, turned, unit, vector

_AT_ONCE = 4096

_USUAL_ATTEMPTS = 2
"""Redraws at the usual sizes. Later ones range wider, mostly smaller."""

_SETBACKS_TO_SMALLEST = 14
_MOST_SHRINK = 0.3

_MANY_SETBACKS, _LAST_SHRINK = 22, 0.42
"""A tab that its pieces cannot spare, and that is still stuck, may be made smaller yet."""

_BOLDNESS = {
    "size": 0.4,
    "neck": 0.4,
    "head": 0.4,
    "height": 0.5,
    "dip": 0,
    "dip0": 0,
    "dip-1": 0,
    "offset": 0.6,
    "lift": 3.5,
}
"""How much each channel takes of the extra variation that unique fits need; others take all of it.

Uneven sizes look careless and deep dips make pointed lips, but a side that bows looks natural.
"""


@dataclass(frozen=True, eq=False)
class Attempt:
    """One draw for each of some sides."""

    number: int
    keys: Ints
    setbacks: Ints  # how often each side's joint has found no room
    directions: Ints  # as in a `Layout`
    boldness: float = 1.0  # a factor on the variation

    @staticmethod
    def first(keys: Ints) -> "Attempt":
        return Attempt(0, keys, np.zeros_like(keys), np.zeros_like(keys))

    def take(self, rows: Ints) -> "Attempt":
        return replace(self, keys=self.keys[rows], setbacks=self.setbacks[rows], directions=self.directions[rows])


def draw_tabs(sides: Curves, spec: JointSpec, attempt: Attempt, style_keys: Ints | None = None) -> tuple[Curves, Ints]:
    """A joint for each side, and its index among the connectors, which `style_keys` decide if they are given.

    A side of one cubic is replaced from corner to corner. A longer chain follows something, such as a line
    in the picture, so it is kept and only a short stretch gives way to the tab.
    """
    lot = Dice(spec.seed, attempt.keys if style_keys is None else style_keys).uniform("style")
    style = (lot * len(spec.connectors)).astype(np.int64)
    group = 2 * style + (sides.counts > 1)
    parts, order = [], []
    for number in np.flatnonzero(np.bincount(group)).tolist():
        members = np.flatnonzero(group == number)
        for rows in np.array_split(members, -(-len(members) // _AT_ONCE)):
            parts.append(
                _draw(sides.take(rows), spec.connectors[number // 2], spec, attempt.take(rows), bool(number % 2))
            )
        order.append(members)
    joints = Curves.concatenate(parts)
    return (joints if len(order) == 1 else joints.take(np.argsort(np.concatenate(order)))), style


def _giving_way(spec: JointSpec, attempt: Attempt, dice: Dice) -> tuple[Floats, Floats]:
    """A factor on the variation of each joint, and the share by which it shrinks, after its setbacks."""
    if spec.shrinks_early:
        latitude = float(attempt.number > _USUAL_ATTEMPTS and spec.fits != "identical")
        shrink = latitude * (0.4 if attempt.number % 2 else 0.15) - 0.25 * latitude * dice.uniform("shrink")
        return 1 + latitude * (1.5 * dice.uniform("boldness") - 0.6), shrink
    crowding = _crowding(attempt)
    most = np.where(attempt.setbacks > _MANY_SETBACKS, _LAST_SHRINK, _MOST_SHRINK * crowding)
    return 1 + crowding * (1.2 * dice.uniform("boldness") - 0.6), most * np.sqrt(dice.uniform("shrink"))


def _crowding(attempt: Attempt) -> Floats:
    """For each side, from 0 while its joint has had few setbacks to 1."""
    return ((attempt.setbacks - _USUAL_ATTEMPTS) / _SETBACKS_TO_SMALLEST).clip(0, 1)


def _proportions(connector: Connector, spec: JointSpec, attempt: Attempt, dice: Dice, span: Floats) -> Proportions:
    factor, shrink = _giving_way(spec, attempt, dice)
    # A head that overhangs cannot shrink under the wall, and a smaller neck only brings it down on its shoulders.
    shrink = shrink * (spec.shrinks_early or not connector.finest)
    variation, extra = spec.variation * factor, (attempt.boldness - 1) * (1 - 0.7 * _crowding(attempt))

    def vary(channel: str) -> Floats:
        if attempt.boldness == 1:
            return np.asarray(np.minimum(variation, 2) * dice.signed(channel))
        bolder = 1 + extra * (_BOLDNESS.get(channel, 1) if connector.locks else 0.5)
        return np.minimum(variation * bolder, np.maximum(bolder, 2)) * dice.signed(channel)

    height, neck, head, concavity = spec.sizes(connector)
    cell = np.minimum(spec.cell, spec.tab_reach * span)
    size = cell * (1 + 0.09 * vary("size")) * (1 - shrink)
    necks, heads = neck * size * (1 + 0.12 * vary("neck")), head * size * (1 + 0.06 * vary("head"))
    heights = height * size * (1 + 0.1 * vary("height"))
    if connector.locks:
        least = spec.least_neck
        necks = np.maximum(necks, least)
        wider = np.maximum(necks + 2.5 * spec.rules.gap + 0.02 * cell, heads)
        # A head that must grow to lock grows in height too, or it would turn into a thin bar.
        heads, heights = wider, heights * np.sqrt(wider / heads)
        if connector.finest:
            heads = np.maximum(heads, connector.head * least / connector.finest)
            heights = np.maximum(heights, connector.height * least / connector.finest)
    # A long shoulder must dip more for its lip to stay round, and a short one has no room to.
    stretch = np.minimum(span / cell, 2)
    dips = concavity * size * (1 + 0.4 * vary("dip")) * np.minimum(stretch, stretch * stretch * stretch)
    return Proportions(heights, necks, heads, dips, vary)


def _draw(sides: Curves, connector: Connector, spec: JointSpec, attempt: Attempt, keep: bool) -> Curves:
    dice = Dice(spec.seed, attempt.keys, attempt.number)
    if spec.tab_size == 0 and not connector.locks:
        return sides if keep or spec.wave else Curves.regular(snap(lines(sides.starts, sides.stops))[:, None])
    span = sides.lengths() if keep else length(sides.stops - sides.starts)
    cell = np.minimum(spec.cell, span)
    wanted = _proportions(connector, spec, attempt, dice, span)
    # Column-major throughout, so that each operation runs along all the joints and not along one pair of numbers.
    knobs = np.asfortranarray(connector.knob(wanted), dtype=float)
    if knobs.shape[:1] + knobs.shape[2:] != (len(span), 4, 2) or not np.isfinite(knobs).all():
        raise JigsawError(f"connector {connector.name!r} must give finite knobs, shaped (n, cubics, 4, 2)", "style")
    # The other direction is a half turn, not a mirror image, so identical joints stay interchangeable.
    # Identical joints that found no room can only give way by turning round.
    is_set = (attempt.directions != 0) & (spec.fits != "identical" or not attempt.number)
    direction = np.where(is_set, attempt.directions, dice.sign("direction"))
    order = direction * dice.sign("mirror") if spec.variation else direction
    forward = (order > 0)[:, None, None, None].astype(float)
    knobs = (knobs * forward + knobs[:, ::-1, ::-1] * (1 - forward)) * vector(order, direction)[:, None, None]
    feet = np.maximum(-knobs[:, 0, 0, 0], knobs[:, -1, 3, 0])
    squeeze = np.minimum(0.42 * span / np.maximum(feet, 1e-9), 1)
    if squeeze.min() < 1:
        knobs, feet = knobs * squeeze[:, None, None, None], feet * squeeze

    offset = spec.tab_offset
    stray = 0.09 * wanted.vary("offset") if offset is None else offset * dice.signed("offset")
    if keep:
        stray = stray + 0.2 * dice.signed("along") * (attempt.setbacks > _USUAL_ATTEMPTS)
    room = (0.42 - feet / span).clip(min=0)
    middle = 0.5 + stray.clip(-room, room)
    if keep:
        half = np.minimum((feet + 0.13 * cell) / span, np.minimum(middle, 1 - middle) - 0.02)
        before, after = _cut_at(sides, middle - half)[0], _cut_at(sides, middle + half)[1]
        foot = _cut_at(sides, middle)[0].stops
        start, out = before.stops, arriving(before.cubics[before.offsets[1:] - 1])
        stop, back = after.starts, leaving(after.cubics[after.offsets[:-1]])
        along, dip, lift = unit(stop - start), 0 * wanted.dip, 0 * wanted.dip
    else:
        base = np.asfortranarray(sides.cubics)
        t = middle[:, None]
        start, stop, out, back = base[:, 0], base[:, 3], leaving(base), arriving(base)
        # The points before and after the middle, in the last step of de Casteljau's construction.
        a, b = ((1 - t) ** 2 * base[:, i] + 2 * t * (1 - t) * base[:, i + 1] + t * t * base[:, i + 2] for i in (0, 1))
        foot, along = a + t * (b - a), unit(b - a)
        dip, lift = wanted.dip, 0.025 * cell * wanted.vary("lift")
        if not spec.shrinks_early:
            # A side that bows away from its tab dips already, and more would make its lips pointed.
            dip = np.maximum(dip + 0.6 * np.minimum(direction * lift, 0), 0.2 * dip)

    if connector.finest and attempt.number and spec.fits != "identical":
        # A head that overhangs needs a wall's width beneath it, which on a short side takes a longer neck.
        shortfall = (1 - span / spec.cell).clip(0, 0.4)
        if not spec.shrinks_early:
            lift, shortfall = direction * np.abs(lift), np.maximum(shortfall, 0.1 * attempt.setbacks.clip(max=3))
        lift = lift + direction * 2 * shortfall * spec.least_neck * dice.uniform("stilt")
    across = perpendicular(along)
    heading = unit(along + 0.14 * wanted.vary("lean")[:, None] * across)
    joints = np.empty((len(span), knobs.shape[1] + 2, 4, 2), order="F")
    joints[:, 1:-1] = turned(knobs, heading[:, None, None]) + (foot + lift[:, None] * across)[:, None, None]
    for end, step, corner, leaves in ((0, 1, start, out), (-1, -1, stop, -back)):
        knob = joints[:, end + step, end]
        distance = length(knob - corner)
        dips = dip * (1 + 0.5 * wanted.vary(f"dip{end}"))
        handle = turned(_handle(knobs[:, end, ::step], dips), heading)
        steepness = np.abs(cross(unit(handle), leaves))
        handle *= np.minimum(distance * (0.35 + 0.7 * steepness) / np.maximum(length(handle), 1e-9), 1)[:, None]
        shoulder = joints[:, end, ::step]
        shoulder[:, 0], shoulder[:, 1] = corner, corner + 0.2 * distance[:, None] * leaves
        shoulder[:, 2], shoulder[:, 3] = knob + handle, knob
    drawn = Curves.regular(np.ascontiguousarray(snap(joints)))
    if keep:
        drawn = Curves(*ragged.interleave([(snap(part.cubics), part.offsets) for part in (before, drawn, after)]))
    return drawn


def _handle(cubic: Floats, dip: Floats) -> Floats:
    """From a knob's end, back along its tangent to below the baseline, which is what makes the concavity."""
    tangent = -leaving(cubic)
    reach = (np.abs(cubic[:, 0, 1]) + DIP_REACH * dip) / np.maximum(np.abs(tangent[:, 1]), 0.01)
    return np.asarray(tangent * np.maximum(reach, 0.3 * length(cubic[:, 3] - cubic[:, 0]))[:, None])


def _cut_at(chains: Curves, share: Floats) -> tuple[Curves, Curves]:
    """Each chain before and after about this share of its length."""
    lengths = chains.cubic_lengths()
    reached = np.concatenate([[0], np.cumsum(lengths)])
    first, last = chains.offsets[:-1], chains.offsets[1:] - 1
    target = reached[first] + share * (reached[last + 1] - reached[first])
    cubic = (np.searchsorted(reached, target) - 1).clip(first, last)
    t = ((target - reached[cubic]) / np.maximum(lengths[cubic], 1e-9)).clip(0.05, 0.95)
    head, tail = split(chains.cubics[cubic], t)
    index, offsets = ragged.runs(first, cubic - first + 1)
    before = Curves(chains.cubics[index], offsets)
    before.cubics[offsets[1:] - 1] = head
    index, offsets = ragged.runs(cubic, last - cubic + 1)
    after = Curves(chains.cubics[index], offsets)
    after.cubics[offsets[:-1]] = tail
    return before, after
