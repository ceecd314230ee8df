"""Draw connectors on the sides of a tiling. A joint depends only on its side, its key and the attempt."""

import numpy as np

from jigsaw.cut.connector import DIP_REACH, Connector, Proportions
from jigsaw.cut.plan import Plan
from jigsaw.errors import JigsawError
from jigsaw.geometry import ragged
from jigsaw.geometry.chance import Dice
from jigsaw.geometry.curves import Curves, arriving, leaving, lines, snap, split
from jigsaw.geometry.ragged import Floats, Ints
from jigsaw.geometry.vectors import cross, length, perpendicular, turned, unit, vector

_AT_ONCE = 4096
_PLAIN_ATTEMPTS = 2
"""Redraws at the usual sizes. Later ones range wider, mostly smaller."""


def draw_joints(sides: Curves, keys: Ints, plan: Plan, attempt: int) -> tuple[Curves, Ints]:
    """A joint for each side, and its index among the plan's connectors.

    A side of one cubic is replaced from corner to corner. A longer chain follows something, such as a line
    in the picture, so it is kept and only a short stretch gives way to the tab.
    """
    style = (Dice(plan.seed, keys).uniform("style") * len(plan.connectors)).astype(np.int64)
    group = 2 * style + (sides.counts > 1)
    parts, order = [], []
    for number in np.flatnonzero(np.bincount(group)).tolist():
        members = np.flatnonzero(group == number)
        for rows in np.array_split(members, -(-len(members) // _AT_ONCE)):
            dice = Dice(plan.seed, keys[rows], attempt)
            parts.append(_draw(sides.take(rows), plan.connectors[number // 2], plan, dice, attempt, bool(number % 2)))
        order.append(members)
    joints = Curves.concatenate(parts)
    return (joints if len(order) == 1 else joints.take(np.argsort(np.concatenate(order)))), style


def nominal(connector: Connector, plan: Plan) -> tuple[float, float, float, float]:
    """Height, neck, head and concavity before variation, as fractions of a cell."""
    recipe = plan.recipe
    height = connector.height if recipe.tab_size is None else recipe.tab_size
    scale = height / connector.height if connector.locks else 1.0
    neck = recipe.neck or connector.neck * scale
    head = recipe.head or max(connector.head * scale, neck + (connector.head - connector.neck) * scale / 2)
    if recipe.neck is None:
        neck = min(neck, head * (1 + connector.neck / connector.head) / 2)
    return height, neck, head, connector.concavity * scale if recipe.concavity is None else recipe.concavity


def least_neck(plan: Plan) -> float:
    """In mm, with room for the allowance that the wall check makes for flattening."""
    return plan.limits.width + 0.008 * plan.tab_unit


def _proportions(connector: Connector, plan: Plan, dice: Dice, attempt: int, span: Floats) -> Proportions:
    # Unique fits redraw a good share of all joints, so theirs stray more slowly.
    pace = {"identical": 0.0, "unique": 1 / 6, "varied": 1.0}[plan.fits]
    latitude = min(max(attempt - _PLAIN_ATTEMPTS, 0) * pace, 1)
    variation = plan.variation * (1 + latitude * (1.5 * dice.uniform("boldness") - 0.6))
    shrink = latitude * (0.4 if attempt % 2 else 0.15) - 0.25 * latitude * dice.uniform("shrink")

    def vary(channel: str) -> Floats:
        return np.minimum(variation, 2) * dice.signed(channel)

    height, neck, head, concavity = nominal(connector, plan)
    cell = np.minimum(plan.tab_unit, 1.2 * span)
    size = cell * (1 + 0.09 * vary("size")) * (1 - shrink)
    necks, heads = neck * size * (1 + 0.12 * vary("neck")), head * size * (1 + 0.06 * vary("head"))
    heights = height * size * (1 + 0.1 * vary("height"))
    if connector.locks:
        least = least_neck(plan)
        necks = np.maximum(necks, least)
        wider = np.maximum(necks + 2.5 * plan.grip + 0.02 * cell, heads)
        # A head that must grow to lock grows in height too, or it would turn into a thin bar.
        heads, heights = wider, heights * np.sqrt(wider / heads)
        if connector.finest:
            heads = np.maximum(heads, connector.head * least / connector.finest)
            heights = np.maximum(heights, connector.height * least / connector.finest)
    # A long shoulder must dip more for its lip to stay round, and a short one has no room to.
    stretch = np.minimum(span / cell, 2)
    dips = concavity * size * (1 + 0.4 * vary("dip")) * np.minimum(stretch, stretch * stretch * stretch)
    return Proportions(heights, necks, heads, dips, vary)


def _draw(sides: Curves, connector: Connector, plan: Plan, dice: Dice, attempt: int, keep: bool) -> Curves:
    if plan.recipe.tab_size == 0 and not connector.locks:
        return sides if keep or plan.wave else Curves.regular(snap(lines(sides.starts, sides.stops))[:, None])
    span = sides.lengths() if keep else length(sides.stops - sides.starts)
    cell = np.minimum(plan.tab_unit, span)
    wanted = _proportions(connector, plan, dice, attempt, span)
    # Column-major throughout, so that each operation runs along all the joints and not along one pair of numbers.
    knobs = np.asfortranarray(connector.knob(wanted), dtype=float)
    if knobs.shape[:1] + knobs.shape[2:] != (len(span), 4, 2) or not np.isfinite(knobs).all():
        raise JigsawError(f"connector {connector.name!r} must give finite knobs, shaped (n, cubics, 4, 2)", "style")
    # The other direction is a half turn, not a mirror image, so identical joints stay interchangeable.
    is_regular = plan.fits == "identical" and not attempt
    direction = _regular_directions(sides, plan) if is_regular else dice.sign("direction")
    order = direction * dice.sign("mirror") if plan.variation else direction
    forward = (order > 0)[:, None, None, None].astype(float)
    knobs = (knobs * forward + knobs[:, ::-1, ::-1] * (1 - forward)) * vector(order, direction)[:, None, None]
    feet = np.maximum(-knobs[:, 0, 0, 0], knobs[:, -1, 3, 0])
    squeeze = np.minimum(0.42 * span / np.maximum(feet, 1e-9), 1)
    if squeeze.min() < 1:
        knobs, feet = knobs * squeeze[:, None, None, None], feet * squeeze

    offset = plan.recipe.tab_offset
    stray = 0.09 * wanted.vary("offset") if offset is None else offset * dice.signed("offset")
    if keep and attempt > _PLAIN_ATTEMPTS:
        stray = stray + 0.2 * dice.signed("along")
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

    if connector.finest and attempt and plan.fits != "identical":
        # A head that overhangs needs a wall's width beneath it, which on a short side takes a longer neck.
        shortfall = (1 - span / plan.tab_unit).clip(0, 0.4)
        lift = lift + direction * 2 * shortfall * least_neck(plan) * dice.uniform("stilt")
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


def _regular_directions(sides: Curves, plan: Plan) -> Floats:
    """Tabs and blanks take turns around each piece, so that whole pieces are alike and not only their joints."""
    chord = sides.stops - sides.starts
    if plan.recipe.cut == "hex":
        return np.where((chord[:, 1] > 0) == (np.abs(chord[:, 0]) > np.abs(chord[:, 1]) / 2), 1.0, -1.0)
    cell = np.floor((sides.starts + chord / 2) / plan.size * plan.grid + 0.25).sum(axis=1)
    return np.where((chord.sum(axis=1) > 0) == (cell % 2 == 0), 1.0, -1.0)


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
