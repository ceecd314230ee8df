"""Put whimsies and voids on the board: where the user says, or else far from the rim and from each other.

A figure's place depends only on the figures before it, so adding one leaves the others where they were.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from jigsaw.cut.carve.stamps import Inlay, Stamp, Stamper
from jigsaw.errors import JigsawError, Unmet
from jigsaw.figures.sturdy import TooSmallError
from jigsaw.figures.zones import Zone
from jigsaw.geometry.chance import Dice
from jigsaw.geometry.vectors import length
from jigsaw.inputs.files import one_line
from jigsaw.options.shapes import Placed, is_letters

# Gaps around a figure, in cells: enough for a piece, down to enough for a tab.
_ROOMY_GAPS, _SNUG_GAPS = (0.95, 0.75), (0.75, 0.58)

_SHRINKING = (1.0, 0.85, 0.72, 0.6)
_SPOTS, _SPOTS_A_CELL, _MOST_SPOTS = 400, 3, 30_000
_TRIES = 60

_AMPLE = 0.3
"""Of the board's width: more room than this makes a spot no better, so figures are spread but not regimented."""

_SWAY, _TEXT_SWAY = 28, 8  # degrees either way


@dataclass(frozen=True)
class Wish:
    option: str  # "whimsy" or "void"
    placed: Placed

    def __str__(self) -> str:
        return f"--{self.option} {one_line(self.placed.name, 60)}"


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
    for scale in _SHRINKING:
        sizes = [
            wish.placed.size or size or round(scale * stamper.usual_size(wish.option, wish.placed.figure), 1)
            for wish in wishes
        ]
        is_last = scale == _SHRINKING[-1] or bool(size) or all(wish.placed.size for wish in wishes)
        for snug in (False, True):
            try:
                inlays = _Placer(site, stamper, snug).laid(wishes, sizes)
            except (Unmet, _Misplaced):
                if is_last and snug:
                    raise
                continue
            except TooSmallError as error:
                # A size that we chose is the board's fault, and advice on the board is found by trying.
                if size or any(wish.placed.size for wish in wishes):
                    raise
                raise Unmet("room", f"the board is too small for its figures ({error})") from None
            notes += dict.fromkeys(note for inlay in inlays for note in inlay.stamp.notes)
            if scale < 1:
                notes.append(f"Figures were shrunk to {scale:.0%} of their usual size to fit.")
            return inlays
    raise AssertionError("the last try returns or raises")


class _Misplaced(JigsawError):
    """A figure is too close to something where the user put it."""


class _Placer:
    """The board with the figures laid so far. A snug one packs them, where spreading them wastes too much room."""

    def __init__(self, site: Site, stamper: Stamper, snug: bool) -> None:
        self._site, self._stamper, self._snug = site, stamper, snug
        self._board = (site.board - site.kept if site.kept else site.board).simplify(stamper.cell / 200)
        self._zones = [(option, zone) for option, zones in site.zones.items() for zone in zones]
        self._rim = self._board.boundary
        self._avoided = shapely.union_all([*site.shunned, *(zone.area for _, zone in self._zones)])
        shapely.prepare([self._board, self._rim, self._avoided])
        self._laid: list[tuple[Inlay, shapely.Polygon]] = []
        self._disks = np.empty((0, 3))  # x, y and radius around each shape
        number = min(_SPOTS + _SPOTS_A_CELL * site.board.area / stamper.cell**2, _MOST_SPOTS)
        dice = Dice(site.seed, np.arange(int(number * site.board.envelope.area / site.board.area)))
        spots = np.stack([dice.uniform("spot x"), dice.uniform("spot y")], axis=1) * stamper.board
        spots = np.vstack([np.divide(stamper.board, 2), spots]).round(1)
        self._spots = spots[shapely.contains_xy(self._board, *spots.T) & ~shapely.contains_xy(self._avoided, *spots.T)]
        self._points = shapely.points(self._spots)
        self._inset = shapely.distance(self._rim, self._points)
        self._apart = np.nan_to_num(shapely.distance(self._avoided, self._points), nan=np.inf)

    def laid(self, wishes: list[Wish], sizes: list[float]) -> list[Inlay]:
        for wish, size in zip(wishes, sizes, strict=True):
            if size > math.hypot(*self._stamper.board):
                raise Unmet("room", f"{wish} is larger than the puzzle at {size:g} mm")
        stamps = [
            self._stamper.stamp(wish.option, wish.placed.figure, size) for wish, size in zip(wishes, sizes, strict=True)
        ]
        inlays = {
            number: self._added(
                self._checked(
                    wish, Inlay(wish.option, wish.placed.title, stamps[number], x, y, wish.placed.angle or 0.0)
                )
            )
            for number, wish in enumerate(wishes)
            if (x := wish.placed.x) is not None and (y := wish.placed.y) is not None
        }
        order = (
            sorted(range(len(wishes)), key=lambda n: (n not in inlays, -sizes[n])) if self._snug else range(len(wishes))
        )
        for number in order:
            if number not in inlays:
                inlays[number] = self._added(self._found(wishes[number], stamps[number], number))
            self._apart = np.minimum(self._apart, shapely.distance(inlays[number].shape.convex_hull, self._points))
        return [inlays[number] for number in range(len(wishes))]

    def _added(self, inlay: Inlay) -> Inlay:
        self._laid.append((inlay, inlay.shape))
        self._disks = np.vstack([self._disks, [inlay.x, inlay.y, 0.71 * inlay.stamp.size]])
        return inlay

    def _found(self, wish: Wish, stamp: Stamp, number: int) -> Inlay:
        cell, dice = self._stamper.cell, Dice(self._site.seed, np.arange(len(self._spots)), number)
        room, is_word = np.minimum(self._inset, self._apart), is_letters(wish.placed.figure)
        gaps = [gap * cell for gap in (_SNUG_GAPS if self._snug else _ROOMY_GAPS)]
        if is_word or (wish.option == "void" and not number):
            order = np.lexsort((length(self._spots - np.divide(self._stamper.board, 2)), -room))
            gaps += [2 * self._stamper.wall] if is_word else []
        elif self._snug:
            order = np.flatnonzero(room > 0.35 * math.sqrt(stamp.rough.area) + gaps[-1])
            order = order[np.argsort(np.abs(room[order] - 0.45 * stamp.size - gaps[-1]), kind="stable")]
        else:
            ample = max(_AMPLE * math.sqrt(self._board.area), stamp.size)
            spread = np.minimum(
                np.minimum(self._inset + min(self._inset.max(), 0.4 * ample), self._apart + stamp.size / 2), ample
            )
            score = spread * (1 + 0.15 * dice.uniform("luck")) * (room > 0.3 * min(stamp.size, 3 * cell) + gaps[-1])
            order = np.argsort(-score, kind="stable")
        sway = 0 if wish.option == "void" or is_word else _TEXT_SWAY if stamp.is_text else _SWAY
        angles = np.rint(dice.signed("angle") * sway) + 0.0
        turns = (0, 2 * sway, -2 * sway) if self._snug and wish.placed.angle is None and sway else (0,)
        for gap in gaps:
            for turn in turns:
                for spot in order[: _TRIES * (1 if is_word else 3)].tolist():
                    angle = (
                        float(np.clip(angles[spot] + turn, -sway, sway))
                        if wish.placed.angle is None
                        else wish.placed.angle
                    )
                    x, y = self._spots[spot].tolist()
                    inlay = Inlay(wish.option, wish.placed.title, stamp, x, y, angle)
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
            if not self._obstacle(replace(inlay, x=x, y=y), max(gap, _SNUG_GAPS[-1] * self._stamper.cell)):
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
        near = length(self._disks[:, :2] - [inlay.x, inlay.y]) < self._disks[:, 2] + 0.71 * inlay.stamp.size + gap
        for other, other_shape in (self._laid[number] for number in np.flatnonzero(near).tolist()):
            if shape.dwithin(other_shape, gap):
                return one_line(other.name, 60)
        return ""
