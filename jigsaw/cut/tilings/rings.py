"""Concentric rings around a core. They fit a round or oval board, and are cropped to any other."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import shapely

from jigsaw.cut.carve.draw import arcs_between
from jigsaw.cut.layout import Layout
from jigsaw.cut.tilings.tiling import SideStyle, Tiling, TilingParams
from jigsaw.geometry.chance import Dice
from jigsaw.geometry.curves import Curves, snap
from jigsaw.geometry.fit import fit_cubics
from jigsaw.geometry.polylines import points_along, way_along
from jigsaw.geometry.ragged import Floats
from jigsaw.geometry.vectors import cross, length, perpendicular, unit
from jigsaw.trace import trace_curves

_NORMALS = (np.arange(721) + 0.5) * 2 * math.pi / 720
"""The directions in which the loops between rings are sampled. The last repeats the first."""

_CORE = 0.6
"""The half width of the core, in depths of a ring. A round core is then as large as one piece."""

_FEWEST = 6
"""Fewer pieces make no ring around a core."""

# In widths of a piece: cuts that reach a loop from its two sides this near each other meet in one junction, and all
# others are spread at least this far apart, which is room for a tab.
_MEETING, _APART = 0.43, 0.48

_TURNS = 6
"""A ring is turned in this many ways, and takes the one in which most cuts run on from the ring within."""

_RIM_TOLERANCE = 0.004  # mm


@dataclass(frozen=True, eq=False)
class _Loop:
    """A closed line between two rings. A place on it is a share of the way round."""

    points: Floats

    @property
    def area(self) -> float:
        return float(cross(self.points[:-1], self.points[1:]).sum() / 2)

    def at(self, places: Floats) -> Floats:
        way = way_along(self.points)
        return points_along(self.points, way, places % 1 * way[-1])

    def heading(self, places: Floats) -> Floats:
        step = 1 / len(self.points)
        return unit(self.at(places + step) - self.at(places - step))

    def places(self, samples: Floats) -> Floats:
        """The places at these fractional indices into the points."""
        way = way_along(self.points)
        return np.asarray(np.interp(samples, np.arange(len(way)), way / way[-1]))


def lay_rings(params: TilingParams) -> Layout:
    loops = _loops(params)
    total = params.count if _is_oval(params) else loops[-1].area / params.cell**2
    within = np.rint([total * loop.area / loops[-1].area for loop in loops]).astype(np.int64).clip(min=1)
    # For each loop, where the cuts from within it end, and where those of the ring around it start.
    arriving, leaving = [_core_places(loops[0], int(within[0]))], []
    for ring, (inner, outer) in enumerate(pairwise(loops)):
        starts = Dice(params.seed, np.arange(_TURNS), ring).uniform("ring")
        turns = [_even_samples(inner, outer, int(within[ring + 1] - within[ring]), start) for start in starts]
        samples = min(turns, key=lambda turn: np.abs(_gaps(arriving[-1], inner.places(turn))).min(axis=1).sum())
        leaving.append(inner.places(samples))
        arriving.append(outer.places(samples))
    leaving.append(np.empty(0))

    chains: list[Curves] = []
    for number, loop in enumerate(loops):
        arriving[number], leaving[number] = _spaced(arriving[number], leaving[number])
        chains.append(_arcs(loop, np.union1d(arriving[number], leaving[number]), is_rim=loop is loops[-1]))
    ends = [(loops[0], places) for places in arriving[0].reshape(2, -1)]
    chains.append(_across(*ends[0], *ends[1]))
    chains += [_across(loops[n], leaving[n], loops[n + 1], arriving[n + 1]) for n in range(len(loops) - 1)]
    curves = Curves.concatenate(chains)
    cubics = curves.cubics[..., :: 1 if params.size[0] >= params.size[1] else -1]
    return Layout.of(trace_curves(params.size, Curves(snap(cubics + snap(np.array(params.size) / 2)), curves.offsets)))


def _is_oval(params: TilingParams) -> bool:
    """Whether the outline is the ellipse that fills the board, with room for a ring."""
    if params.shape is None or params.count < _FEWEST or min(params.size) < 2.4 * params.cell:
        return False
    radii = np.linalg.norm(2 * shapely.get_coordinates(params.shape) / params.size - 1, axis=1)
    return bool(np.abs(radii - 1).max() < 0.01 and params.shape.area > 0.78 * params.shape.envelope.area)


def _loops(params: TilingParams) -> list[_Loop]:
    """From the core outward, evenly spaced all round, about the origin and with the longer axis along x."""
    long, short = max(params.size) / 2, min(params.size) / 2
    normal = np.stack([np.cos(_NORMALS), np.sin(_NORMALS)], axis=1).round(9)  # the same on any processor
    normal[-1] = normal[0]
    side = np.sign(normal) * [1, 0]
    if _is_oval(params):
        rings, stretch = max(round(short / params.cell - _CORE), 1), long - short
        rim, depth = unit(normal * [long, short]) * [long, short], short / (rings + _CORE)
    else:
        # Circles suit most boards. On a long one, most of a circle would be cropped away.
        depth, stretch = params.cell, max(long - 2 * short, 0)
        rings = math.ceil(math.hypot(long - stretch, short) / depth + 0.5 - _CORE)
        rim = stretch * side + (rings + _CORE) * depth * normal
    core = stretch * side + _CORE * depth * normal
    return [_Loop(core + share * (rim - core)) for share in np.linspace(0, 1, rings + 1)]


def _core_places(core: _Loop, count: int) -> Floats:
    """The ends of the cuts that divide the core into a row of `count` pieces: all the upper ends, then the lower."""
    half = core.points[: len(core.points) // 2]
    swept = np.cumulative_sum(-np.diff(half[:, 0]) * (half[1:, 1] + half[:-1, 1]), include_initial=True)
    samples = np.interp(np.arange(1, count) / count * swept[-1], swept, np.arange(len(half)))
    return core.places(np.append(samples, len(core.points) - 2 - samples))


def _even_samples(inner: _Loop, outer: _Loop, count: int, start: float) -> Floats:
    """Fractional indices into the points of two loops, which divide the ring between them into equal areas."""
    areas = cross(outer.points[1:] - inner.points[:-1], inner.points[1:] - outer.points[:-1])
    swept = np.cumulative_sum(np.abs(areas), include_initial=True)
    return np.asarray(np.interp((np.arange(count) + start) / count * swept[-1], swept, np.arange(len(swept))))


def _gaps(arriving: Floats, leaving: Floats) -> Floats:
    """The shorter way round from each arriving place, in rows, to each leaving one."""
    return np.asarray((leaving - arriving[:, None] + 0.5) % 1 - 0.5)


def _spaced(arriving: Floats, leaving: Floats) -> tuple[Floats, Floats]:
    """The places where cuts reach a loop from its two sides, moved so that they meet or leave room for a tab."""
    if not (len(arriving) and len(leaving)):
        return arriving, leaving
    width = 1 / len(leaving)
    gaps = _gaps(arriving, leaving)
    nearest = np.abs(gaps).argmin(axis=1)
    gap = gaps[np.arange(len(arriving)), nearest]
    is_mutual = np.abs(gaps).argmin(axis=0)[nearest] == np.arange(len(arriving))
    meets = is_mutual & (np.abs(gap) < _MEETING * width)
    wanted = np.where(meets, 0, np.sign(gap) * np.maximum(np.abs(gap), is_mutual * _APART * width))
    arriving, leaving = (arriving + (gap - wanted) / 2) % 1, leaving.copy()
    leaving[nearest[is_mutual]] = (arriving + wanted)[is_mutual] % 1
    return arriving, leaving


def _arcs(loop: _Loop, places: Floats, is_rim: bool) -> Curves:
    """The loop from each of these ascending places to the next. A side that will get a tab is one cubic."""
    spans = np.stack([places, np.append(places[1:], places[0] + 1)], axis=1)
    tips = snap(loop.at(places))
    tips = np.stack([tips, np.roll(tips, -1, axis=0)], axis=1)
    if not is_rim:
        return arcs_between(tips, np.stack([loop.heading(spans[:, 0]), -loop.heading(spans[:, 1])], axis=1))
    way = loop.places(np.arange(len(loop.points) - 1.0))
    way, points = np.append(way, way + 1), np.tile(loop.points[:-1], (2, 1))
    chains = []
    for (start, stop), ends in zip(spans, tips, strict=True):
        between = points[(way > start) & (way < stop)]
        between = between[length(between[:, None] - ends).min(axis=1) > 50 * _RIM_TOLERANCE]
        chains.append(snap(fit_cubics(np.concatenate([ends[:1], between, ends[1:]]), _RIM_TOLERANCE)))
    return Curves.of(chains)


def _across(first: _Loop, starts: Floats, last: _Loop, stops: Floats) -> Curves:
    """Cuts from places on one loop to places on another, which meet both loops about squarely."""
    tips = snap(np.stack([first.at(starts), last.at(stops)], axis=1))
    chords = unit(tips[:, ::-1] - tips)
    normals = perpendicular(np.stack([first.heading(starts), last.heading(stops)], axis=1))
    normals *= np.sign((normals * chords).sum(axis=2, keepdims=True))
    return arcs_between(tips, unit(chords + normals))


TILING = Tiling(
    lay_rings,
    "concentric rings",
    SideStyle(length=0.75, stub=0.3, swirl=0),
    tab_reach=1.6,
    exact=True,
    covers_outline=_is_oval,
)
