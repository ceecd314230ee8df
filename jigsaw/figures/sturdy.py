"""Any silhouette made into one piece that is sound, and that leaves its neighbors sound."""

import math
from dataclasses import replace
from functools import lru_cache

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from edgecheck.words import listed
from jigsaw.errors import JigsawError
from jigsaw.figures.figure import (
    ARC_STEPS,
    Figure,
    as_area,
    as_lines,
    closed,
    fit,
    grown,
    opened,
    without_holes,
)
from jigsaw.figures.narrows import U_TURN, Narrows, find_narrows, thin_spines
from jigsaw.figures.parts import crowd_merged, with_open_splits
from jigsaw.figures.points import points_rounded
from jigsaw.geometry.ragged import Floats
from jigsaw.inputs.areas import parts_of

MARGIN = 1.1
"""No neck, slot, tip or notch is narrower than this many walls."""

LETTER_HOLE = 0.4
"""The hole of a letter stays open if it is this many widths across: about 1 mm at the usual wall."""

_HOLE = 3  # the same for any other figure
_LONG_EDGE = 4  # in widths: a shorter buried edge of a letter would look like a stray tick
_SMALLEST = 3  # a figure's size, in widths
_FINEST = 1 / 1000  # of the size: a thinner wall is treated as this thick, which bounds the work
# The attempts from which ever blunter means are used. Most figures are done after one or two.
_WIDEN_PATCHES, _ROUND_EVERYWHERE, _SWELL, _GIVE_UP = 2, 6, 12, 30
_CLOSED, _THICKENED = "closed narrow gaps", "thickened thin parts"


class TooSmallError(JigsawError):
    """A figure is hardly larger than a wall is thick."""


def sturdy(figure: Figure, size_mm: float, wall_mm: float, *, keep_holes: bool) -> tuple[Figure, list[str]]:
    """One valid polygon, `size_mm` on its longer side and centered on the origin, and notes on what changed.

    Only what is too narrow or too pointed is touched, so other corners stay crisp.
    Splits and holes that are closed become lines to engrave. With `keep_holes`, holes that are wide enough stay
    open. The holes of text are meant to be left empty, so they only have to be wide enough to cut.
    """
    if not (math.isfinite(size_mm + wall_mm) and size_mm > 0 and wall_mm >= 0):
        raise JigsawError(f"a figure needs a positive size and wall, not {size_mm:g} and {wall_mm:g} mm")
    width = max(MARGIN * wall_mm, _FINEST * size_mm)
    if size_mm < _SMALLEST * width:
        raise TooSmallError(
            f"{figure.name} is too small at {size_mm:.3g} mm for walls of {wall_mm:.3g} mm; "
            f"it needs at least {math.ceil(_SMALLEST * width)} mm"
        )
    if not figure.shape.area:
        raise JigsawError(f"{figure.name} has nothing filled in")
    result, notes = _repaired(figure, size_mm, width, keep_holes)
    return result, list(notes)


@lru_cache(maxsize=64)
def _repaired(figure: Figure, size_mm: float, width: float, keep_holes: bool) -> tuple[Figure, list[str]]:
    """Results are kept, since a board asks for the same figure again each time that its layout is retried."""
    repair = _Repair(figure, size_mm, width, keep_holes)
    for attempt in range(_GIVE_UP):
        if repair.improve(attempt):
            shape = shapely.orient_polygons(parts_of(repair.shape, 2)[0])
            return replace(figure, shape=shape, lines=repair.engraving(), notes=(), frame=repair.frame), repair.notes()
    raise JigsawError(f"{figure.name} cannot be made sturdy at {size_mm:.3g} mm; make it larger or simpler")


def rolling_radius(width: float) -> float:
    """The radius of a circle along which a U-turn has its ends a little over `width` apart."""
    return 1.05 * width / (2 * math.sin(U_TURN / 2))


class _Repair:
    def __init__(self, figure: Figure, size: float, width: float, keep_holes: bool) -> None:
        self.figure, self.size, self.width, self.keep_holes = figure, size, width, keep_holes
        self.radius = rolling_radius(width)
        self.noise = min(self.radius / 300, 0.005)
        whole, self.lines, self.frame = fit(size, as_area(shapely.make_valid(figure.shape)), figure.lines, figure.frame)
        self.drawn = self.shape = whole.simplify(self.noise)
        self.changes: dict[str, None] = {}
        self.stalled = False
        self.searched: tuple[BaseGeometry, Narrows] | None = None
        self.drop_specks()
        if (merged := crowd_merged(self.shape, size, self.radius, figure.name)) is not self.shape:
            self.change(merged, "filled the space between its parts")
        self.shape = with_open_splits(self.shape, size, self.radius)

    def improve(self, attempt: int) -> bool:
        """Mend what is wrong now, and say whether nothing was. Each mend can call for another."""
        self.stalled, everywhere = attempt >= _WIDEN_PATCHES, attempt >= _ROUND_EVERYWHERE
        if attempt >= _SWELL:
            self.shape = grown(self.shape, self.radius / 4)
        self.fill_holes()
        self.shape = points_rounded(self.shape, self.width)
        self.shape, self.drawn, self.lines, self.frame = fit(self.size, self.shape, self.drawn, self.lines, self.frame)
        necks, slots = self.narrows()
        if not len(necks) + len(slots) and len(parts_of(self.shape, 2)) == 1:
            return True
        if len(slots):
            self.adopt(self.closed(), None if everywhere else slots, _CLOSED)
            self.fill_holes()
            self.plug_throats()
        self.bridge()
        if len(necks):
            self.thicken_limbs()
            self.widen_waists()
            necks = self.narrows().necks
        if len(necks):
            blunt = opened(self.shape, self.radius) or grown(self.shape, self.radius)
            self.adopt(blunt, None if everywhere else necks, "blunted sharp tips")
        return False

    def narrows(self) -> Narrows:
        """The narrow places of the shape as it is now. The search is slow, so its last result is kept."""
        if self.searched is None or self.searched[0] is not self.shape:
            necks, slots = find_narrows(self.shape, 1.01 * self.width)
            if holes := self.empty_holes():
                slots = slots[~shapely.dwithin(holes, shapely.points(slots), self.width / 4)]
            self.searched = self.shape, Narrows(necks, slots)
        return self.searched[1]

    def empty_holes(self) -> BaseGeometry:
        """The holes that no piece will fill, which need not be sturdy themselves."""
        return without_holes(self.shape) - self.shape if self.figure.is_text else shapely.Polygon()

    def closed(self) -> BaseGeometry:
        holes = self.empty_holes()
        return closed(self.shape | holes, self.radius) - holes if holes else closed(self.shape, self.radius)

    def change(self, shape: BaseGeometry, note: str | None = None) -> None:
        if note and abs(shape.area - self.shape.area) > 0.15 * self.width**2:
            self.changes[note] = None
        shape = as_area(shapely.make_valid(shape.simplify(self.noise)))
        self.shape = shapely.MultiPolygon([part for part in shape.geoms if part.area > (20 * self.noise) ** 2])

    def adopt(self, rounded: BaseGeometry, faults: Floats | None, note: str) -> None:
        """Follow `rounded` wherever it departs from the shape near a fault; with None, everywhere."""
        if faults is not None:
            hair = self.radius / 60  # offset curves are only this exact
            departures = parts_of((self.shape ^ rounded).buffer(-hair, join_style="mitre"), 2)
            near, reached = shapely.STRtree(np.asarray(shapely.points(faults))).query(
                departures, "dwithin", self.radius / 2
            )
            slight = self.places(np.delete(faults, reached, axis=0)) if self.stalled else []
            patches = [*departures[np.unique(near)], *(grown(place, self.radius) for place in slight)]
            region = shapely.union_all(patches).buffer(0.4 * self.radius)
            # Each side of the patch overlaps the other, lest a crack be left along the seam.
            rounded = as_area(self.shape - region) | as_area(rounded & region.buffer(self.noise / 10))
        self.change(rounded, note)

    def thicken_limbs(self) -> None:
        """A mere stub is left to be blunted, since thickening would make a knob of it."""
        spines = thin_spines(self.shape, 1.02 * self.radius)
        if not len(spines):
            return
        disks = shapely.union_all(shapely.buffer(shapely.points(spines), 1.07 * self.radius, quad_segs=ARC_STEPS))
        body = grown(opened(self.shape, self.radius), 1.8 * self.radius)
        self.add([limb for limb in parts_of(disks, 2) if not body.covers(limb)], _THICKENED)

    def widen_waists(self) -> None:
        """A waist is a neck with room for a disk on both sides of it."""
        if not (places := self.places(self.narrows().necks)):
            return
        room = grown(self.shape, -self.radius)
        spans = [self.span(room, place) for place in places]
        self.add([grown(span, 1.1 * self.radius) for span in spans if span], _THICKENED)

    def plug_throats(self) -> None:
        """A throat is a slot with room for a disk on both sides of it, so closing leaves it open."""
        if not (places := self.places(self.narrows().slots)):
            return
        room = grown(self.shape.envelope, 4 * self.radius) - grown(self.shape, self.radius)
        throats = [place for place in places if self.span(room, place)]
        self.add([grown(place.centroid, 1.1 * self.radius) for place in throats], _CLOSED)

    def places(self, faults: Floats) -> list[BaseGeometry]:
        """Clusters of faults."""
        cells = np.unique(np.rint(faults / (self.radius / 8)), axis=0) * (self.radius / 8)
        return list(parts_of(shapely.union_all(shapely.buffer(shapely.points(cells), self.radius / 4, quad_segs=2)), 2))

    def span(self, room: BaseGeometry, place: BaseGeometry) -> BaseGeometry | None:
        """The line between two separate parts of `room` near this place, if there are two."""
        sides = sorted(parts_of(room & grown(place, 2 * self.radius), 2), key=place.distance)
        return shapely.shortest_line(sides[0], sides[1]) if len(sides) > 1 else None

    def add(self, patches: list[BaseGeometry], note: str) -> None:
        """Join patches to the shape, with fillets where they meet it."""
        if patches:
            added = shapely.union_all(patches)
            self.change(self.shape | added, note)
            seams = shapely.get_coordinates(
                (self.shape.boundary & grown(added, self.radius / 20)).segmentize(self.radius)
            )
            self.adopt(self.closed(), seams, note)
            self.fill_holes()

    def drop_specks(self) -> None:
        """Stray dots, too small and too far off to be worth a bridge."""
        parts = parts_of(self.shape, 2)
        small = shapely.area(parts) < min(self.width**2 / 2, shapely.area(parts).max() / 100)
        stray = small & ~shapely.dwithin(parts, shapely.MultiPolygon(list(parts[~small])), self.width)
        if stray.any():
            self.changes["dropped stray specks"] = None
            kept = shapely.MultiPolygon(list(parts[~stray]))
            self.shape, self.lines, self.frame = fit(self.size, kept, self.lines, self.frame)
            self.drawn = self.shape

    def fill_holes(self) -> None:
        solids, least = [], (LETTER_HOLE if self.figure.is_text else _HOLE) * self.width
        for part in parts_of(self.shape, 2):
            holes = [shapely.Polygon(ring) for ring in part.interiors]
            kept = [hole.exterior for hole in holes if self.keep_holes and hole.buffer(-least / 2).area]
            if any(hole.area > self.width**2 / 50 and hole.exterior not in kept for hole in holes):
                self.changes["filled small holes" if self.keep_holes else "filled holes"] = None
            solids.append(shapely.Polygon(part.exterior, kept))
        self.shape = shapely.union_all(solids)

    def bridge(self) -> None:
        """Join every part to its nearest neighbor, until one is left."""
        while len(parts := parts_of(self.shape, 2)) > 1:
            pairs = shapely.STRtree(parts).query_nearest(parts, exclusive=True, all_matches=False)
            bridges = [self.bridge_between(*parts[pair]) for pair in np.unique(np.sort(pairs.T), axis=0)]
            self.change(shapely.union_all([*parts, *bridges]))

    def bridge_between(self, a: BaseGeometry, b: BaseGeometry) -> BaseGeometry:
        """A strut, and across a narrow split a web along all of it, so that no long slot is left."""
        line = shapely.shortest_line(a, b)
        strut = grown(line, max(1.3 * self.radius, min(self.size / 40, math.sqrt(min(a.area, b.area)) / 4)))
        if line.length > self.size / 10:
            return strut
        reach = max(0.7 * line.length, self.radius)
        webs = parts_of(closed(a | b, reach) - grown(a | b, self.noise), 2)
        webs = webs[shapely.dwithin(webs, line, reach)]
        web = grown(shapely.union_all(webs), 4 * self.noise)
        return web if web.intersects(a) and web.intersects(b) and web.area > strut.area else strut

    def engraving(self) -> shapely.MultiLineString:
        """The figure's own lines, and the edges that now lie deep inside the piece."""
        face = self.shape.buffer(-self.width / 8)
        buried = parts_of(shapely.line_merge(as_lines(self.drawn.boundary & face)), 1)
        buried = buried[shapely.intersects(buried, self.shape.buffer(-1.15 * self.radius))]
        if self.figure.is_text:
            buried = buried[shapely.is_closed(buried) | (shapely.length(buried) > _LONG_EDGE * self.width)]
        marks = shapely.MultiLineString([*buried, *parts_of(self.lines & face, 1)])
        lines = parts_of(shapely.line_merge(marks).simplify(2 * self.noise), 1)
        return shapely.MultiLineString(list(lines[shapely.length(lines) > min(self.width / 3, 1)]))

    def notes(self) -> list[str]:
        """Return what was left out of the user's own artwork, what was joined, and all that was touched up.

        Built-in figures and lettering get none, since the user cannot redraw those.
        """
        if self.figure.is_built_in or self.figure.is_text:
            return []
        parts = len(parts_of(self.drawn, 2))
        joined = f"joined {parts} separate parts" if parts > 1 else ""
        return [f"{self.figure.name}: {note}" for note in (*self.figure.notes, joined, listed(self.changes)) if note]
