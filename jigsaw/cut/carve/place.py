"""Put whimsies and voids on the board: where the user says, or else far from the rim and from each other.

A figure's place depends only on the figures before it, so adding one leaves the others where they were. Only
on a crowded board are they all packed together instead.
"""

from __future__ import annotations

import copy
import math
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from jigsaw.cut.carve.pack import LEAST_LANE, Packer, Packing, load_of, packing_for
from jigsaw.cut.carve.stamps import Inlay, Stamp, Stamper, Wish
from jigsaw.errors import JigsawError, Unmet
from jigsaw.figures.sturdy import TooSmallError
from jigsaw.figures.zones import Zone
from jigsaw.geometry.chance import Dice
from jigsaw.geometry.ragged import Floats
from jigsaw.geometry.vectors import length
from jigsaw.inputs.files import one_line
from jigsaw.options.shapes import is_lettering, is_letters

# Gaps around a figure that is spread, in cells: enough for a piece, down to enough for a tab.
_GAPS = (0.95, 0.75)

_MOST_SPREAD = 0.55
"""Figures that take more than this share of the room are packed at once, since spreading them would fail."""

_SHRINKING = (1.0, 0.85, 0.72, 0.6, 0.5)
"""Of a figure's usual size. The last is the least at which it is still worth cutting."""

_SLACKS = (1.0, 0.94, 0.85)  # of the planned scale, at which figures are packed in turn
_REPEAT_WEIGHT = 0.7  # a repeat is packed as late as a figure with this share of its area
_ANGLES = 3  # that are tried for a figure that is packed
_SPOTS, _SPOTS_A_CELL, _MOST_SPOTS = 400, 3, 30_000
_TRIES = 60

_AMPLE = 0.3
"""Of the board's width: more room than this makes a spot no better, so figures are spread but not regimented."""

_SWAY = 28  # degrees either way


@dataclass(frozen=True, eq=False)
class Site:
    """Where figures may go."""

    board: BaseGeometry  # figures that are already cut are holes in it
    seed: int
    shunned: Sequence[BaseGeometry] = ()  # no figure that is placed automatically may touch these
    zones: Mapping[str, Sequence[Zone]] = field(default_factory=dict)  # no figure at all may touch these, by option
    kept: BaseGeometry = field(default_factory=shapely.Polygon)  # pieces on the board that hold a zone of --keep


def place(wishes: list[Wish], site: Site, stamper: Stamper, size: float | None, notes: list[str]) -> list[Inlay]:
    """An inlay for each wish. `size` serves those with none of their own; without it, they shrink until they fit.

    Raises Unmet if one finds no room, and JigsawError if the user put one where it cannot be.
    """
    wanted = {
        number: _Wanted(wish, wish.placed.size or size or stamper.usual_size(wish), not (wish.placed.size or size))
        for number, wish in enumerate(wishes)
    }
    # Words and the figures that have a place come first, and the others find room around them.
    first = {n: each for n, each in wanted.items() if each.wish.placed.x is not None or is_letters(each.wish.figure)}
    rest = {number: each for number, each in wanted.items() if number not in first}
    try:
        placer = _with_first(first, site, stamper)
        inlays = placer.inlays | (placer.spread(rest) or placer.packed(rest))
    except TooSmallError as error:
        # A size that we chose is the board's fault, and advice on the board is found by trying.
        if not all(each.may_shrink for each in wanted.values()):
            raise
        raise Unmet("room", f"the board is too small for its figures ({error})") from None
    notes += dict.fromkeys(note for number in wanted for note in inlays[number].stamp.notes)
    return [inlays[number] for number in wanted]


@dataclass(frozen=True)
class _Wanted:
    wish: Wish
    size: float
    may_shrink: bool

    def size_at(self, scale: float) -> float:
        return round(scale * self.size, 1) if self.may_shrink else self.size


def _with_first(first: dict[int, _Wanted], site: Site, stamper: Stamper) -> _Placer:
    """Return the board with these figures laid, all shrunk as far as any of them needs."""
    for scale in _SHRINKING[:-2] if any(each.may_shrink for each in first.values()) else ():
        with suppress(Unmet, _Misplaced):
            return _Placer(site, stamper, first, scale)
    return _Placer(site, stamper, first, _SHRINKING[-2])


class _Misplaced(JigsawError):
    """A figure is too close to something where the user put it."""


class _Placer:
    """The board with the figures laid so far."""

    def __init__(self, site: Site, stamper: Stamper, first: dict[int, _Wanted], scale: float) -> None:
        self._site, self._stamper = site, stamper
        self._board = (site.board - site.kept if site.kept else site.board).simplify(stamper.cell / 200)
        self._zones = [(option, zone) for option, zones in site.zones.items() for zone in zones]
        self._rim = self._board.boundary
        self._avoided = shapely.union_all([*site.shunned, *(zone.area for _, zone in self._zones)])
        shapely.prepare([self._board, self._rim, self._avoided])
        self.inlays: dict[int, Inlay] = {}
        number = min(_SPOTS + _SPOTS_A_CELL * site.board.area / stamper.cell**2, _MOST_SPOTS)
        dice = Dice(site.seed, np.arange(int(number * site.board.envelope.area / site.board.area)))
        spots = np.stack([dice.uniform("spot x"), dice.uniform("spot y")], axis=1) * stamper.board
        spots = np.vstack([np.divide(stamper.board, 2), spots]).round(1)
        self._spots = spots[shapely.contains_xy(self._board, *spots.T) & ~shapely.contains_xy(self._avoided, *spots.T)]
        self._points = shapely.points(self._spots)
        self._inset = shapely.distance(self._rim, self._points)
        self._apart = np.nan_to_num(shapely.distance(self._avoided, self._points), nan=np.inf)
        for number, each in sorted(first.items(), key=lambda item: item[1].wish.placed.x is None):
            wish, stamp, placed = each.wish, self._stamp(each, scale), each.wish.placed
            if placed.x is not None and placed.y is not None:
                self._add(number, self._checked(wish, wish.inlay(stamp, placed.x, placed.y, placed.angle or 0.0)))
            else:
                self._add(number, self._found(wish, stamp, number))

    def spread(self, wanted: dict[int, _Wanted]) -> dict[int, Inlay] | None:
        """Return the figures at their full size, far from the rim and from each other, or None if they lack room."""
        if wanted and load_of(self._hulls(wanted), self._free_room(), self._stamper.cell) > _MOST_SPREAD:
            return None
        trial = copy.copy(self)
        try:
            for number, each in wanted.items():
                trial._add(number, trial._found(each.wish, self._stamp(each, 1), number))
        except Unmet:
            return None
        return trial.inlays

    def packed(self, wanted: dict[int, _Wanted]) -> dict[int, Inlay]:
        """Return the figures close together, as large as the board has room for."""
        may_shrink, cell = np.array([each.may_shrink for each in wanted.values()]), self._stamper.cell
        hulls = self._hulls(wanted)
        planned = packing_for(hulls, may_shrink, self._free_room(), cell)
        if planned.scale < _SHRINKING[-1] and len(wanted) > 1:
            raise Unmet("room", f"{len(wanted):,} figures have no room among pieces of {cell:.3g} mm")
        # A repeat waits its turn, so that it does not have to take the place next to its twin.
        names = [each.wish.placed.title for each in wanted.values()]
        repeats = np.array([names[:number].count(name) for number, name in enumerate(names)])
        by_size = np.argsort(-shapely.area(hulls) * _REPEAT_WEIGHT**repeats, kind="stable")
        largest_first = {number: wanted[number] for number in np.take(list(wanted), by_size).tolist()}
        # The room is reckoned from areas, and the last few figures may find it in crumbs.
        for share in _SLACKS[:-1]:
            with suppress(Unmet):
                return self._packed_as(largest_first, planned.shrunk(share))
        return self._packed_as(largest_first, planned.shrunk(_SLACKS[-1]))

    def _packed_as(self, wanted: dict[int, _Wanted], planned: Packing) -> dict[int, Inlay]:
        """Return the figures, packed in this order. One that finds no room shrinks further."""
        stamper, inlays = self._stamper, dict[int, Inlay]()
        scales = sorted({max(planned.scale * step, _SHRINKING[-1]) for step in _SHRINKING}, reverse=True)
        packer = Packer(self._board, stamper.cell, stamper.wall, self._site.seed)
        for obstacle in (*shapely.get_parts(self._avoided), *(inlay.shape for inlay in self.inlays.values())):
            packer.add(obstacle.buffer(stamper.wall / 10))
        for number, each in wanted.items():
            angles = np.unique(_angles(each.wish, Dice(self._site.seed, np.arange(_ANGLES), number)))
            twins = _twins(each.wish, inlays.values())
            for stamp in (self._stamp(each, scale) for scale in (scales if each.may_shrink else [1])):
                if spot := packer.best_spot(stamp.rough, angles, planned, twins):
                    break
            else:
                raise Unmet("room", f"{each.wish} finds no room at {stamp.size:g} mm")
            inlays[number] = each.wish.inlay(stamp, *spot)
            packer.add(inlays[number].shape, has_nooks=True)
        return inlays

    def _stamp(self, wanted: _Wanted, scale: float) -> Stamp:
        if (size := wanted.size_at(scale)) > math.hypot(*self._stamper.board):
            raise Unmet("room", f"{wanted.wish} is larger than the puzzle at {size:g} mm")
        return self._stamper.stamp(wanted.wish, size)

    def _hulls(self, wanted: dict[int, _Wanted]) -> Any:
        return np.array([self._stamper.hull(each.wish, each.size) for each in wanted.values()])

    def _free_room(self) -> BaseGeometry:
        return self._board - shapely.union_all([self._avoided, *(inlay.shape for inlay in self.inlays.values())])

    def _add(self, number: int, inlay: Inlay) -> None:
        self.inlays = self.inlays | {number: inlay}
        self._apart = np.minimum(self._apart, shapely.distance(inlay.shape.convex_hull, self._points))

    def _found(self, wish: Wish, stamp: Stamp, number: int) -> Inlay:
        cell, dice = self._stamper.cell, Dice(self._site.seed, np.arange(len(self._spots)), number)
        room, is_word = np.minimum(self._inset, self._apart), is_letters(wish.figure)
        gaps = [gap * cell for gap in _GAPS]
        if is_word or (wish.option == "void" and not number):
            order = np.lexsort((length(self._spots - np.divide(self._stamper.board, 2)), -room))
            gaps += [LEAST_LANE * cell, 2 * self._stamper.wall] if is_word else []
        else:
            ample = max(_AMPLE * math.sqrt(self._board.area), stamp.size)
            spread = np.minimum(
                np.minimum(self._inset + min(self._inset.max(), 0.4 * ample), self._apart + stamp.size / 2), ample
            )
            twins = _twins(wish, self.inlays.values())
            spread *= length(self._spots[:, None] - twins).min(axis=1, initial=2 * ample)
            score = spread * (1 + 0.15 * dice.uniform("luck")) * (room > 0.3 * min(stamp.size, 3 * cell) + gaps[-1])
            order = np.argsort(-score, kind="stable")
        angles = _angles(wish, dice)
        for gap in gaps:
            for spot in order[: _TRIES * (1 if is_word else 3)].tolist():
                inlay = wish.inlay(stamp, self._spots[spot, 0], self._spots[spot, 1], angles[spot])
                if not (self._obstacle(inlay, gap) or self._avoided.intersects(inlay.shape)):
                    return inlay
        raise Unmet("room", f"{wish} finds no room at {stamp.size:g} mm")

    def _checked(self, wish: Wish, inlay: Inlay) -> Inlay:
        gap = 1.5 * self._stamper.wall
        if not (obstacle := self._obstacle(inlay, gap)):
            return inlay
        problem = f"{wish} at {inlay.x:g},{inlay.y:g} must stay {gap:.2g} mm clear of {obstacle}"
        roomy = np.flatnonzero(self._inset > 0.3 * math.sqrt(inlay.stamp.rough.area))
        nearest = roomy[np.argsort(length(self._spots[roomy] - [inlay.x, inlay.y]), kind="stable")]
        for x, y in self._spots[nearest[:_SPOTS]].round().tolist():
            if not self._obstacle(replace(inlay, x=x, y=y), max(gap, LEAST_LANE * self._stamper.cell)):
                moved = replace(wish.placed, x=x, y=y).typed(wish.placed.name)
                raise _Misplaced(f"{problem}: it fits at {x:g},{y:g}", wish.option, moved)
        raise Unmet("room", problem)

    def _obstacle(self, inlay: Inlay, gap: float) -> str:
        """What the figure comes within `gap` of, if anything."""
        shape = inlay.shape
        for option, zone in self._zones:
            if zone.area.intersects(shape):
                return f"the zone of --{option} ({zone.name})"
        if self._site.kept and self._site.kept.dwithin(shape, gap):
            return "the piece that holds a zone of --keep"
        if not self._board.contains(shape) or self._rim.dwithin(shape, gap):
            if any(
                hole.dwithin(shape, gap) or shapely.Polygon(hole).contains(shape)
                for hole in shapely.get_rings(shapely.get_parts(self._board))[1:]
            ):
                return "a figure or a hole in the puzzle"
            return "the edge of the puzzle, which is {:g} x {:g} mm".format(*self._stamper.board)
        others = list(self.inlays.values())
        near = np.flatnonzero(shapely.dwithin(shape, [other.shape for other in others], gap))
        return one_line(others[near[0]].name, 60) if len(near) else ""


def _angles(wish: Wish, dice: Dice) -> Floats:
    """Return an angle in degrees for each of the dice: the user's own, or else one within the figure's sway."""
    sway = 0 if wish.option == "void" or is_lettering(wish.figure) else _SWAY
    drawn = np.rint(dice.signed("angle") * sway) + 0.0
    return drawn if wish.placed.angle is None else np.full_like(drawn, wish.placed.angle)


def _twins(wish: Wish, inlays: Iterable[Inlay]) -> Floats:
    """Return the (n, 2) places of the inlays that show the same figure."""
    return np.reshape([(inlay.x, inlay.y) for inlay in inlays if inlay.name == wish.placed.title], (-1, 2))
