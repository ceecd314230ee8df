"""Figures at the size at which they are cut, and in their places on the board."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import shapely
from shapely import affinity
from shapely.geometry.base import BaseGeometry

from edgecheck.words import plural
from jigsaw.cut.carve.figures import figure_of, is_built_in, proportions
from jigsaw.cut.carve.limbs import dividing_cuts
from jigsaw.cut.carve.outline import FIT_STEPS_A_WALL, rings_of, smoothed
from jigsaw.cut.carve.rims import Rim
from jigsaw.errors import JigsawError
from jigsaw.figures.figure import Figure
from jigsaw.figures.sturdy import TooSmallError, sturdy
from jigsaw.geometry.clip import CLIP_TOLERANCE, clipped
from jigsaw.geometry.curves import Curves, lines, snap
from jigsaw.geometry.fit import fit_cubics
from jigsaw.geometry.polylines import as_arrays
from jigsaw.geometry.ragged import Floats
from jigsaw.geometry.vectors import turned
from jigsaw.inputs.files import one_line
from jigsaw.options.shapes import LETTERS, Placed, is_letters
from jigsaw.puzzle import VOID, FigurePlace, Puzzle

if TYPE_CHECKING:
    from jigsaw.figures.letters import Letter

# In cells.
_USUAL_SIZE, _USUAL_AREA = 2.3, 2.1
_TEXT_HEIGHT, _LETTER_HEIGHT = 0.85, 1.7

_MIRROR = np.array([-1.0, 1.0])
_AREA_A_PIECE = 0.75  # of a divided figure, as a share of a whole one's
_TRACING = 0.002  # mm: how closely a piece is traced to make a figure of it again
_LETTER_GAP = 0.16  # of the letters' height, and at least two walls
_WORD_STEPS, _WORD_TOLERANCE = 3, 0.05  # in finding the height of a word of a given size; the tolerance is in mm
_WORD_SHARE = (0.86, 0.62)  # of the board's width and height: the most that separate letters take unasked


class Indivisible(JigsawError):
    """A figure has no room for the pieces that it is to be divided into."""


@dataclass(frozen=True, eq=False)
class Silhouette:
    """One silhouette of a stamp, where it lies on the stamp."""

    label: str
    shape: shapely.Polygon
    rings: list[Floats]  # cubics with the figure on their outer side; then any holes, with it on their inner side
    lines: Curves  # to engrave
    pieces: int = 1
    inner: Floats = field(default_factory=lambda: np.empty((0, 2, 2)))  # the ends of the cuts between its pieces

    def mirrored(self) -> "Silhouette":
        rings, drawn = [ring[::-1, ::-1] * _MIRROR for ring in self.rings], self.lines
        drawn = Curves(drawn.cubics * _MIRROR, drawn.offsets)
        return replace(self, shape=_mirrored(self.shape), rings=rings, lines=drawn, inner=self.inner * _MIRROR)

    @staticmethod
    def of(label: str, shape: Any, drawn: Any, wall: float) -> "Silhouette":
        outer, *holes = rings_of(shape)
        fitted = [
            fit_cubics(shapely.get_coordinates(line), wall / FIT_STEPS_A_WALL) for line in shapely.get_parts(drawn)
        ]
        return Silhouette(label, shape, [smoothed(ring, wall) for ring in (outer[::-1], *holes)], Curves.of(fitted))


@dataclass(frozen=True, eq=False)
class Stamp:
    """A sturdy figure, or a word of separate letters, centered on the origin."""

    parts: list[Silhouette]
    size: float  # its longer side, in mm
    is_text: bool
    notes: list[str]
    rough: shapely.Polygon  # an outline that is quick to measure against
    artwork: Any = None  # what it was made from, with no path in it
    is_mirrored: bool = False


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

    @cached_property
    def shape(self) -> shapely.Polygon:
        return self.moved(self.stamp.rough)

    def moved(self, shape: shapely.Polygon) -> shapely.Polygon:
        """Return the outline of a shape on the stamp, in its place on the board."""
        return shapely.Polygon(self.laid(shapely.get_coordinates(shape.exterior)))

    @property
    def area(self) -> float:
        return sum(shapely.Polygon(part.shape.exterior).area for part in self.stamp.parts)

    @property
    def pieces(self) -> int:
        return sum(part.pieces for part in self.stamp.parts) if self.option == "whimsy" else 0

    def rims(self) -> list[Rim]:
        if self.option == "void":
            return [Rim(self.laid(part.rings[0]), VOID) for part in self.stamp.parts]
        return [rim for part in self.stamp.parts for rim in self._rims_of(part)]

    def _rims_of(self, part: Silhouette) -> list[Rim]:
        ends = self.laid(part.inner)
        inner = Curves.regular(snap(lines(ends[:, 0], ends[:, 1]))[:, None])
        on_outline = ends[shapely.dwithin(part.shape.exterior, shapely.points(part.inner), _TRACING)]
        outline = Rim(self.laid(part.rings[0]), None, on_outline, inner=inner, pieces=part.pieces)
        return [outline, *(Rim(self.laid(hole), VOID, inside_whimsy=True) for hole in part.rings[1:])]

    def place(self, pieces: Sequence[int] = ()) -> FigurePlace:
        """Return its record, given the ids of its pieces."""
        stamp = self.stamp
        return FigurePlace(
            self.name, tuple(pieces), self.x, self.y, stamp.size, self.angle, stamp.is_mirrored, stamp.artwork
        )


@dataclass(frozen=True)
class Wish:
    """A figure that is asked for."""

    option: str  # "whimsy" or "void"
    placed: Placed

    def __str__(self) -> str:
        return f"--{self.option} {one_line(self.placed.name, 60)}"

    @property
    def figure(self) -> Any:
        return self.placed.figure

    def inlay(self, stamp: Stamp, x: float, y: float, angle: float) -> Inlay:
        return Inlay(self.option, self.placed.title, stamp, float(x), float(y), float(angle))


def with_figures(puzzle: Puzzle, inlays: Sequence[Inlay]) -> Puzzle:
    """Return the puzzle with the pieces of these inlays named and engraved, and the places of all of them listed."""
    labels, drawn, figures = dict(puzzle.labels), dict(puzzle.figure_lines), list(puzzle.figures)
    whimsies = np.flatnonzero(puzzle.role)
    polygons = puzzle.polygons(whimsies, CLIP_TOLERANCE)
    middles = shapely.STRtree(shapely.point_on_surface(polygons))
    for inlay in inlays:
        if inlay.option == "void":
            figures.append(inlay.place())
            continue
        for part in inlay.stamp.parts:
            own = np.sort(middles.query(inlay.moved(part.shape), "contains"))
            pieces = puzzle.piece_id[whimsies[own]].tolist()
            labels |= dict.fromkeys(pieces, part.label)
            if len(part.lines):
                laid = Curves(inlay.laid(part.lines.cubics), part.lines.offsets)
                on_each = zip(pieces, clipped(laid, polygons[own]) if len(own) > 1 else [laid], strict=True)
                drawn |= {piece: curves for piece, curves in on_each if len(curves)}
            figures.append(inlay.place(pieces) if len(inlay.stamp.parts) == 1 else _letter_place(inlay, part, pieces))
    return replace(puzzle, labels=labels, figure_lines=drawn, figures=tuple(figures))


def _letter_place(word: Inlay, letter: Silhouette, pieces: list[int]) -> FigurePlace:
    """Return the record of one letter of a word, which is a figure of its own from then on."""
    low, high = np.reshape(letter.shape.bounds, (2, 2))
    (x, y), name = word.laid((low + high) / 2).tolist(), LETTERS + letter.label
    return FigurePlace(name, tuple(pieces), x, y, round(float((high - low).max()), 3), word.angle, artwork=name)


def placed_again(puzzle: Puzzle, place: FigurePlace) -> Placed:
    """Return what to ask for to get this whimsy again, just as it lies."""
    numbers = place.x, place.y, place.size, place.angle, len(place.pieces)
    return Placed(_artwork_of(puzzle, place), *numbers, mirrored=place.mirrored)


def _artwork_of(puzzle: Puzzle, place: FigurePlace) -> Any:
    """Return what a whimsy was made from. Where that is not known, its piece is traced and set upright."""
    if place.artwork is not None:
        return place.artwork
    piece = puzzle.select(np.flatnonzero(puzzle.piece_id == place.piece))
    engraved = puzzle.figure_lines.get(int(piece.piece_id[0]), Curves.of([]))
    drawn = shapely.MultiLineString(as_arrays(engraved.flatten_within(_TRACING)) if len(engraved) else [])
    shape = piece.flatten(_TRACING).to_shapely()[0]
    upright = [affinity.rotate(each, -place.angle, origin=(place.x, place.y)) for each in (shape, drawn)]
    name = puzzle.labels.get(int(piece.piece_id[0]), place.name)
    return Figure(name, upright[0], upright[1], is_text=bool(shape.interiors), file=place.name)


@dataclass(eq=False)
class Stamper:
    """Makes each stamp once. Lengths are in mm."""

    board: tuple[float, float]
    cell: float
    wall: float  # what figures are thickened to
    font: Any = None
    _figures: dict[Any, Figure] = field(default_factory=dict)
    _stamps: dict[tuple[Any, float], Stamp] = field(default_factory=dict)

    def usual_size(self, wish: Wish) -> float:
        """The longer side that suits the pieces. A name gets at least the size at which it reads."""
        option, value = wish.option, wish.figure
        if is_letters(value):
            trial = max(self.cell, 12 * self.wall)
            width, height = _extents(self._letters(value, trial)) / trial
            tall = min(_LETTER_HEIGHT * self.cell, _WORD_SHARE[1] * self.board[1] / height)
            return float(min(tall * max(width, height), _WORD_SHARE[0] * self.board[0]))
        figure = self._figure(option, value)
        aspect, fill = proportions(figure)
        slender = max(aspect, 1 / aspect)
        longest = _USUAL_SIZE * min(max(slender / 1.6, 1) ** 0.5, 1.6)
        size: float = min(longest, math.sqrt(_USUAL_AREA * slender / fill)) * self.cell
        size *= math.sqrt(max(_AREA_A_PIECE * wish.placed.pieces, 1))
        if figure.is_text:
            from jigsaw.figures.lettering import least_text_size

            return max(size, _TEXT_HEIGHT * aspect * self.cell, least_text_size(figure, self.wall))
        return size

    def hull(self, wish: Wish, size: float) -> BaseGeometry:
        """The convex hull of a figure at this size, which is much quicker to find than its stamp."""
        hull = self._figure(wish.option, wish.figure).shape.convex_hull
        scale = size / np.ptp(np.reshape(hull.bounds, (2, 2)), axis=0).max()
        return affinity.scale(hull, scale, scale)

    def stamp(self, wish: Wish, size: float) -> Stamp:
        option, value = wish.option, wish.figure
        key = value if isinstance(value, str | bytes) else id(value), size
        if key not in self._stamps:
            figure = None if is_letters(value) else self._figure(option, value)
            try:
                stamp = self._single(figure, size) if figure else self._word_of_size(value, size)
            except JigsawError as error:
                kind = TooSmallError if isinstance(error, TooSmallError) else JigsawError
                raise kind(f"--{option}: {error}", option) from None
            self._stamps[key] = replace(stamp, artwork=value if is_built_in(value) else figure)
        stamp = self._divided(wish, self._stamps[key]) if wish.placed.pieces > 1 else self._stamps[key]
        if not wish.placed.mirrored:
            return stamp
        parts = [part.mirrored() for part in stamp.parts]
        return replace(stamp, parts=parts, rough=_mirrored(stamp.rough), is_mirrored=True)

    def _divided(self, wish: Wish, stamp: Stamp) -> Stamp:
        (part,), wanted = stamp.parts, wish.placed.pieces
        inner, count = dividing_cuts(part.shape, wanted, self.cell, self.wall)
        if count < wanted:
            works = replace(wish.placed, size=stamp.size, pieces=count).typed(wish.placed.name)
            problem = f"{wish} has room for {plural(count, 'piece')} at {stamp.size:g} mm, not {wanted}"
            raise Indivisible(f"{problem}: use {works}, or a larger size", wish.option, works)
        return replace(stamp, parts=[replace(part, pieces=count, inner=inner)])

    def _figure(self, option: str, value: Any) -> Figure:
        key = value if isinstance(value, str | bytes) else id(value)
        if key not in self._figures:
            self._figures[key] = figure_of(value, self.font, option)
        return self._figures[key]

    def _single(self, drawn: Figure, size: float) -> Stamp:
        figure, notes = sturdy(drawn, size, self.wall, keep_holes=drawn.is_text)
        if drawn.is_text:
            from jigsaw.figures.lettering import least_text_size

            if size < (least := least_text_size(drawn, self.wall)):
                notes.append(f"{drawn.name} is hard to read at {size:g} mm with these walls: it needs {least:g} mm.")
        part = Silhouette.of(figure.name, figure.shape, figure.lines, self.wall)
        rough = shapely.Polygon(shapely.get_coordinates(part.shape.exterior.simplify(self.wall / 20)))
        return Stamp([part], size, drawn.is_text, notes, rough)

    def _word_of_size(self, value: str, size: float) -> Stamp:
        height = max(self.cell, 12 * self.wall)
        letters = self._letters(value, height)
        # The gaps do not scale with the letters, so the height that gives this size takes a few steps to find.
        for _ in range(_WORD_STEPS):
            if abs((reached := _extents(letters).max()) - size) < _WORD_TOLERANCE:
                break
            height *= size / reached
            letters = self._letters(value, height)
        parts = [
            Silhouette.of(
                figure.name, affinity.translate(figure.shape, x, y), affinity.translate(figure.lines, x, y), self.wall
            )
            for figure, _, x, y, _ in letters
        ]
        rough = shapely.Polygon(
            shapely.get_coordinates(shapely.MultiPolygon([part.shape for part in parts]).convex_hull)
        )
        notes = [note for letter in letters for note in letter.notes]
        return Stamp(parts, round(float(_extents(letters).max()), 1), True, notes, rough)

    def _letters(self, value: str, height: float) -> list["Letter"]:
        from jigsaw.figures.letters import letter_figures

        gap = max(_LETTER_GAP * height, 2 * self.wall)
        return letter_figures(value[len(LETTERS) :], height, gap, self.wall, self.font)


def _mirrored(shape: shapely.Polygon) -> shapely.Polygon:
    return affinity.scale(shape, -1, 1, origin=(0, 0))


def _extents(letters: list["Letter"]) -> Floats:
    """Return the width and height of a word."""
    corners = [np.reshape(letter.figure.shape.bounds, (2, 2)) + np.array([letter.x, letter.y]) for letter in letters]
    return np.asarray(np.ptp(np.concatenate(corners), axis=0))
