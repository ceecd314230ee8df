"""Put whimsies and voids on the board: where the user says, or else far from the rim and from each other."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from jigsaw.cut.carve.figures import figure_of, proportions
from jigsaw.cut.carve.outline import smoothed, sturdy_wall
from jigsaw.cut.plan import Plan
from jigsaw.errors import JigsawError
from jigsaw.figures.figure import Figure
from jigsaw.figures.sturdy import sturdy
from jigsaw.geometry.chance import Dice
from jigsaw.geometry.curves import Curves, snap
from jigsaw.geometry.fit import fit_cubics
from jigsaw.geometry.ragged import Floats
from jigsaw.geometry.vectors import length, turned
from jigsaw.inputs.files import one_line
from jigsaw.options.shapes import Placed, is_text

# In cells.
_USUAL_SIZE, _USUAL_AREA, _LETTER_HEIGHT = 2.3, 2.1, 0.85
_GAPS = (0.95, 0.75, 0.58)  # around a figure: enough for a piece, down to enough for a tab

_SHRINKING = (1.0, 0.85, 0.72, 0.6)
_SPOTS, _TRIES = 400, 60
_LESS = "use a smaller --whimsy-size, fewer figures, or more pieces"


@dataclass(frozen=True, eq=False)
class Stamp:
    """A sturdy figure at one size, centered on the origin."""

    figure: Figure
    size: float
    cubics: Floats  # with the figure on their outer side
    lines: Curves
    rough: BaseGeometry
    notes: list[str]


@dataclass(frozen=True, eq=False)
class Inlay:
    """A stamp in its place."""

    option: str  # "whimsy" or "void"
    name: str  # as it was given
    stamp: Stamp
    x: float
    y: float
    angle: float

    def laid(self, points: Floats) -> Floats:
        radians = math.radians(self.angle)
        return snap(turned(points, np.round([math.cos(radians), math.sin(radians)], 12)) + np.array([self.x, self.y]))

    @property
    def shape(self) -> shapely.Polygon:
        return shapely.Polygon(self.laid(shapely.get_coordinates(self.stamp.rough)))

    def fact(self, piece: int | None) -> dict[str, Any]:
        place = {"x": self.x, "y": self.y, "size": self.stamp.size, "angle": self.angle}
        return {"name": self.name, "piece": piece} | place


class Crowded(JigsawError):
    """A figure finds no room."""


def place(plan: Plan, board: shapely.Polygon, notes: list[str]) -> list[Inlay]:
    """The whimsies and then the voids, in the order given. Figures with no size of their own shrink to fit."""
    recipe, press = plan.recipe, _Press(plan)
    wishes = [(option, Placed.of(value)) for option in ("whimsy", "void") for value in getattr(recipe, option)]
    for scale in _SHRINKING:
        for snug in (False, True):
            try:
                inlays = _Table(plan, board, len(wishes), snug).laid(wishes, press, scale)
            except Crowded as error:
                crowded = error
                continue
            notes += dict.fromkeys(note for inlay in inlays for note in inlay.stamp.notes)
            notes += [f"Figures were shrunk to {scale:.0%} of their usual size to fit."] * (scale < 1)
            return inlays
        if recipe.whimsy_size or all(wish.size for _, wish in wishes):
            break
    raise JigsawError(str(crowded), crowded.option)


@dataclass(eq=False)
class _Press:
    """Makes each stamp once."""

    plan: Plan
    figures: dict[Any, Figure] = field(default_factory=dict)
    stamps: dict[tuple[Figure, float], Stamp] = field(default_factory=dict)

    def stamp(self, option: str, wish: Placed, scale: float) -> Stamp:
        key = wish.figure if isinstance(wish.figure, str | bytes) else id(wish.figure)
        if key not in self.figures:
            self.figures[key] = figure_of(wish.figure, self.plan.recipe.font, option)
        figure = self.figures[key]
        size = wish.size or self.plan.recipe.whimsy_size or round(scale * self._usual_size(figure, wish), 1)
        if size > math.hypot(*self.plan.size):
            raise Crowded(f"{_called(option, wish)} is larger than the puzzle at {size:g} mm: {_LESS}", option)
        if (figure, size) not in self.stamps:
            try:
                self.stamps[figure, size] = self._made(figure, size)
            except JigsawError as error:
                raise JigsawError(f"--{option}: {error}", option) from None
        return self.stamps[figure, size]

    def _usual_size(self, figure: Figure, wish: Placed) -> float:
        aspect, fill = proportions(figure)
        if is_text(wish.name) and aspect > 1.5:
            return max(_LETTER_HEIGHT * aspect, _USUAL_SIZE) * self.plan.tab_unit
        slender = max(aspect, 1 / aspect)
        longest = _USUAL_SIZE * min(max(slender / 1.6, 1) ** 0.5, 1.6)
        return min(longest, math.sqrt(_USUAL_AREA * slender / fill)) * self.plan.tab_unit

    def _made(self, figure: Figure, size: float) -> Stamp:
        wall = sturdy_wall(self.plan)
        figure, notes = sturdy(figure, size, wall, keep_holes=False)
        ring = shapely.get_coordinates(figure.shape)[::-1]
        lines = Curves.of([fit_cubics(shapely.get_coordinates(line), wall / 70) for line in figure.lines.geoms])
        return Stamp(figure, size, smoothed(ring, self.plan), lines, shapely.Polygon(ring).simplify(wall / 20), notes)


class _Table:
    """The board with the figures laid so far. A snug one packs them, where spreading them wastes too much room."""

    def __init__(self, plan: Plan, board: shapely.Polygon, count: int, snug: bool) -> None:
        self.plan, self.board, self.snug = plan, board.simplify(plan.tab_unit / 200), snug
        self.rim = self.board.boundary
        shapely.prepare([self.board, self.rim])
        self.inlays: list[Inlay] = []
        self.shapes: list[shapely.Polygon] = []
        self.disks = np.empty((0, 3))  # x, y and radius around each shape
        number = int(min(_SPOTS + 30 * count, 20_000) * board.envelope.area / board.area)
        dice = Dice(plan.seed, np.arange(number))
        spots = np.stack([dice.uniform("spot x"), dice.uniform("spot y")], axis=1) * plan.size
        spots = np.vstack([np.divide(plan.size, 2), spots]).round(1)
        self.spots = spots[shapely.contains_xy(self.board, *spots.T)]
        self.inset = shapely.distance(self.rim, shapely.points(self.spots))
        self.apart = np.full(len(self.spots), np.inf)
        self.share = math.sqrt(board.area / count)  # the pitch of evenly spread figures

    def laid(self, wishes: list[tuple[str, Placed]], press: _Press, scale: float) -> list[Inlay]:
        stamps = [press.stamp(option, wish, scale) for option, wish in wishes]
        # Those with a place of their own go first, and then the largest.
        order = sorted(range(len(wishes)), key=lambda i: 1 / stamps[i].size if wishes[i][1].x is None else 0)
        for number in order:
            option, wish = wishes[number]
            if wish.x is None or wish.y is None:
                inlay = self._found(option, wish, stamps[number], number)
            else:
                inlay = self._checked(Inlay(option, wish.name, stamps[number], wish.x, wish.y, wish.angle or 0.0), wish)
            self.inlays.append(inlay)
            self.shapes.append(inlay.shape)
            self.disks = np.vstack([self.disks, [inlay.x, inlay.y, 0.71 * inlay.stamp.size]])
            self.apart = np.minimum(self.apart, shapely.distance(inlay.shape.convex_hull, shapely.points(self.spots)))
        return [self.inlays[position] for position in np.argsort(order).tolist()]

    def _found(self, option: str, wish: Placed, stamp: Stamp, number: int) -> Inlay:
        cell, dice = self.plan.tab_unit, Dice(self.plan.seed, np.arange(len(self.spots)), number)
        room = np.minimum(self.inset, self.apart)
        if self.snug:
            least = 0.35 * math.sqrt(stamp.rough.area) + _GAPS[-1] * cell
            order = np.flatnonzero(room > least)
            order = order[np.argsort(np.abs(room[order] - 0.45 * stamp.size - _GAPS[-1] * cell), kind="stable")]
        else:
            # Any spot with its fair share of room will do, so that figures are spread but not regimented.
            fair = np.minimum(np.minimum(2 * self.inset, self.apart + stamp.size / 2), 0.85 * self.share)
            score = fair * (1 + 0.05 * dice.uniform("luck"))
            order = np.argsort(-(room if option == "void" and self.share**2 > 0.9 * self.board.area else score))
        sway = 0 if option == "void" else 10 if is_text(wish.name) else 28
        angles = np.rint(dice.signed("angle") * sway) + 0.0
        turns = (0, 35, -35, 90) if self.snug and wish.angle is None else (0,)
        for gap in _GAPS[1:] if self.snug else _GAPS[:2]:
            for turn in turns:
                for spot in order[: _TRIES * (1 + 2 * self.snug)].tolist():
                    angle = float(angles[spot]) + turn if wish.angle is None else wish.angle
                    x, y = self.spots[spot].tolist()
                    inlay = Inlay(option, wish.name, stamp, x, y, angle)
                    if not self._obstacle(inlay, gap * cell):
                        return inlay
        raise Crowded(f"{_called(option, wish)} finds no room at {stamp.size:g} mm: {_LESS}", option)

    def _checked(self, inlay: Inlay, wish: Placed) -> Inlay:
        gap = 1.5 * sturdy_wall(self.plan)
        if not (obstacle := self._obstacle(inlay, gap)):
            return inlay
        roomy = np.flatnonzero(np.minimum(self.inset, self.apart) > 0.3 * inlay.stamp.size)
        nearest = roomy[np.argsort(length(self.spots[roomy] - [inlay.x, inlay.y]), kind="stable")]
        cure = _LESS
        for x, y in self.spots[nearest[:_SPOTS]].round().tolist():
            moved = Inlay(inlay.option, inlay.name, inlay.stamp, x, y, inlay.angle)
            if not self._obstacle(moved, max(gap, _GAPS[-1] * self.plan.tab_unit)):
                cure = f"it fits at {x:g},{y:g}"
                break
        called = f"{_called(inlay.option, wish)} at {inlay.x:g},{inlay.y:g}"
        raise Crowded(f"{called} must stay {gap:.2g} mm clear of {obstacle}: {cure}", inlay.option)

    def _obstacle(self, inlay: Inlay, gap: float) -> str:
        """What the figure comes within `gap` of, if anything."""
        shape = inlay.shape
        if not self.board.contains(shape) or self.rim.dwithin(shape, gap):
            return f"the edge of the puzzle, which is {self.plan.size[0]:g} x {self.plan.size[1]:g} mm"
        near = length(self.disks[:, :2] - [inlay.x, inlay.y]) < self.disks[:, 2] + 0.71 * inlay.stamp.size + gap
        for other in np.flatnonzero(near).tolist():
            if shape.dwithin(self.shapes[other], gap):
                return one_line(self.inlays[other].name, 60)
        return ""


def _called(option: str, wish: Placed) -> str:
    return f"--{option} {one_line(wish.name, 60)}"
