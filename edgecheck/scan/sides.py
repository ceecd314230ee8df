"""Find the four corners of an outline, and class the sides between them.

Lengths along a side are fractions of its chord, the straight line from corner to corner. Angles are in degrees.
"""

import math
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import combinations

import cv2
import numpy as np

from edgecheck.scan.masks import Array, area_of, as_complex, as_points
from edgecheck.scan.result import Side

SIDE_POINTS = 64
_POINTS = 320  # on an outline, so about 50 on a flat side
_ARM = 6  # points on either hand of a corner, over which its turn is measured
_WORN = 3  # points on either hand of a corner that blur has moved
_LEAST_TURN = 32
_ROUND_ARM = 18  # in place of `_ARM` at a rounded corner, which turns slowly
_LEAST_ROUND_TURN = 40
_MOST_CANDIDATES = 13
_QUADS_TRIED = 6
_MOST_OBLONG = 2.6  # the longest side over the shortest
_WORST_ANGLE = 42  # a corner's departure from a right angle
_WORST_RUNNER_UP = 70  # if the best corners give no piece, those that cost this much more are not tried
_BLUNT = 0.45  # of the turn at the piece's sharpest corner
_RIVAL_MARGIN = 25  # another choice of corners whose cost is this near must give the same sides

_SPECK_TURNS = (45, 10)  # the least turn at a speck of dust, and the least turn back on each hand of it

_FLAT_WOBBLE = 0.022  # from the best straight line
_PIXEL_WOBBLE = 0.9  # what the pixel grid alone gives a straight line, in pixels
_WALL = 58  # the sides of a tab or blank are steeper than this, and shoulders are not
_KNOB_DEPTHS = (0.11, 0.62)
_KNOB_WIDTHS = (0.13, 0.66)
_HIGHEST_SHOULDER = 0.24
_WAVE_HEIGHTS = (0.035, 0.36)  # of a plain side. A lower one may be a flat side with a shadow
_STEEPEST_WAVE = 68
_SHARPEST_WAVE = 42  # the most that a plain side turns within four points; a bite out of a flat side turns more


@dataclass(frozen=True)
class Profile:
    """One side's class, and the depth and width of its tab or blank in pixels. A flat side's depth is its wobble."""

    side: Side
    depth: float
    width: float
    locks: bool = False  # whether the head is wider than the neck


@dataclass(frozen=True)
class Fit:
    """An outline read as a piece. Side `i` runs clockwise from `points[corners[i]]` to the next corner."""

    points: Array
    corners: tuple[int, ...]
    sides: tuple[Side, ...]
    profiles: tuple[Profile, ...]
    area: float
    cost: float  # how far the corners are from a rectangle's, in degrees
    others: tuple["Fit", ...] = ()  # outlines of the same piece at other thresholds, which may lie nearer its edge

    def moved(self, offset: Array) -> "Fit":
        return replace(self, points=self.points + offset, others=tuple(fit.moved(offset) for fit in self.others))

    @property
    def knobs(self) -> list[Profile]:
        """The tabs and blanks."""
        return [profile for profile in self.profiles if profile.side in ("tab", "blank")]

    @property
    def corner_points(self) -> Array:
        return self.points[list(self.corners)]

    @property
    def center(self) -> Array:
        return np.asarray(self.corner_points.mean(axis=0))

    @cached_property
    def roughness(self) -> float:
        """The outline's small wiggles, in degrees a point. A die cuts smooth curves, and print or shadow does not."""
        bends = turns(self.points, 2)
        return float(np.abs(bends - (np.roll(bends, 3) + np.roll(bends, -3)) / 2).mean())

    @property
    def sharpest_bend(self) -> float:
        """The sharpest turn away from the corners, either way."""
        bends = np.abs(turns(self.points, 3))
        bends[(np.array(self.corners)[:, None] + np.arange(-_ARM, _ARM + 1)) % _POINTS] = 0
        return float(bends.max())

    def side_points(self, index: int) -> Array:
        return _between(self.points, self.corners[index], self.corners[(index + 1) % 4])

    @cached_property
    def side_lines(self) -> Array:
        """Each side as `SIDE_POINTS` complex points at even steps, between corners as sharp as the die's.

        Blur and wear round a corner, so it is put where the tangents on its two hands meet.
        """
        places = as_complex(self.points)
        near = (np.array(self.corners)[:, None] + np.arange(-_WORN, _WORN + 1)) % _POINTS
        corners = near[np.arange(4), turns(self.points, _WORN)[near].argmax(axis=1)]
        arms = places[(corners[:, None, None] + np.outer([-1, 1], np.arange(_WORN, _WORN + _ARM))) % _POINTS]
        middles, directions = arms.mean(axis=2).T, (arms @ (np.arange(_ARM) - (_ARM - 1) / 2)).T
        crossing = (directions[0].conj() * directions[1]).imag
        along = ((middles[1] - middles[0]).conj() * directions[1]).imag / np.where(crossing, crossing, 1e-9)
        tips = middles[0] + along * directions[0]
        tips = np.where(abs(tips - places[corners]) < abs(arms[:, 0, 0] - arms[:, 1, 0]), tips, places[corners])
        lines = []
        for start, end in (0, 1), (1, 2), (2, 3), (3, 0):
            middle = _between(places, corners[start], corners[end])[_WORN:-_WORN]
            lines.append(resampled_line(np.concatenate([tips[[start]], middle, tips[[end]]]), SIDE_POINTS))
        return np.array(lines)


def without_specks(line: Array) -> Array:
    """A side's line bridged over each speck of dust on it: a sharp turn between two sharp turns the other way."""
    line, around = line.copy(), np.array([-6, -5, -4, 4, 5, 6])
    bends = np.pad(np.angle(np.diff(line)[1:] / np.diff(line)[:-1], deg=True), 1)
    for index in np.flatnonzero(np.abs(bends[6:-6]) > _SPECK_TURNS[0]) + 6:
        flanks = -np.sign(bends[index]) * bends[index + np.array([[-3, -2, -1], [1, 2, 3]])]
        if flanks.max(axis=1).min() > _SPECK_TURNS[1]:
            line[index - 3 : index + 4] = np.polyval(np.polyfit(around, line[index + around], 3), np.arange(-3, 4))
    return line


def resampled_lines(lines: Array, count: int) -> Array:
    """Each line of complex points as `count` points at even steps from its one end to the other."""
    along = np.hstack([np.zeros((len(lines), 1)), np.abs(np.diff(lines)).cumsum(axis=1)])
    starts = 2 * np.arange(len(lines))[:, None]  # so that one interpolation serves all lines
    steps = starts + np.linspace(0, 1, count)
    return np.asarray(np.interp(steps, (starts + along / along[:, -1:]).ravel(), lines.ravel()))


def resampled_line(line: Array, count: int) -> Array:
    return np.asarray(resampled_lines(line[None], count)[0])


def smoothed(outline: Array, sigma: float) -> Array:
    reach = math.ceil(3 * sigma)
    wrapped = outline[np.arange(-reach, len(outline) + reach) % len(outline)].astype(np.float64)
    return np.asarray(cv2.GaussianBlur(wrapped, (1, 2 * reach + 1), 0, sigmaY=sigma)[reach:-reach])


def turns(outline: Array, arm: int) -> Array:
    """The angle by which a clockwise outline turns at each point: positive where it is convex."""
    places = as_complex(outline)
    wrapped = np.concatenate([places[-arm:], places, places[:arm]])
    steps = wrapped[arm:] - wrapped[:-arm]
    return np.asarray(np.angle(steps[arm:] * steps[:-arm].conj(), deg=True))


def peaks(values: Array, reach: int, least: float) -> Array:
    """The indices of the local maxima of a cyclic array, highest first."""
    values = values + 1e-9 * np.arange(len(values))  # so that a plateau has one peak
    wrapped = np.concatenate([values[-reach:], values, values[:reach]])
    highest_near = cv2.dilate(wrapped[None], np.ones((1, 2 * reach + 1), np.uint8))[0, reach:-reach]
    found = np.flatnonzero((values >= highest_near) & (values >= least))
    return found[np.argsort(-values[found])]


def evenly_spaced(outline: Array) -> Array:
    """The closed outline without its pixel steps, as the usual number of points."""
    smooth = smoothed(outline, max(1.0, len(outline) / 450))
    return as_points(resampled_line(as_complex(np.vstack([smooth, smooth[:1]])), _POINTS + 1)[:-1])


def fit_piece(outline: Array) -> Fit | None:
    """Read a clockwise outline as a piece. Returns None unless it clearly is one, in exactly one way."""
    points = evenly_spaced(outline)
    places = as_complex(points)
    read: dict[tuple[int, int], Profile | None] = {}
    fits: list[Fit] = []
    choices = _likely_corners(points, places)
    for cost, corners in choices:
        if any(cost > fit.cost + _RIVAL_MARGIN and "plain" not in fit.sides for fit in fits):
            break
        profiles = []
        for ends in zip(corners, corners[1:] + corners[:1], strict=True):
            if ends not in read:
                read[ends] = _read_side(_between(places, *ends))
            if (profile := read[ends]) is None:
                break
            profiles.append(profile)
        else:
            sides = tuple(profile.side for profile in profiles)
            fit = Fit(points, corners, sides, tuple(profiles), area_of(points), cost)
            if cost <= choices[0][0] + _RIVAL_MARGIN or not _has_a_blunt_corner(fit):
                fits.append(fit)
    fits = without_false_waves(fits)
    best = min(fits, key=lambda fit: fit.cost, default=None)
    if best is None or not _is_possible(best):
        return None
    rivals = (fit for fit in fits if fit.cost <= best.cost + _RIVAL_MARGIN)
    return best if all(sorted(fit.sides) == sorted(best.sides) for fit in rivals) else None


def _has_a_blunt_corner(fit: Fit) -> bool:
    """Whether a tab's tip may have been taken for a corner. Only one between two flat sides may be round."""
    bends = turns(fit.points, _WORN)[list(fit.corners)]
    inner = [bend for index, bend in enumerate(bends) if not fit.sides[index - 1] == fit.sides[index] == "flat"]
    return bool(min(inner, default=0) < _BLUNT * max(inner, default=0))


def without_false_waves(fits: list[Fit]) -> list[Fit]:
    """Drop the readings of one piece that see a wave where another sees a tab or blank. Blur makes waves of those."""
    most = max((len(fit.knobs) for fit in fits), default=0)
    return [fit for fit in fits if "plain" not in fit.sides or len(fit.knobs) == most]


def _is_possible(fit: Fit) -> bool:
    """A piece has a tab or a blank, and in a grid of two or more rows no flat sides opposite each other."""
    waves = fit.sides.count("plain")
    if waves and not (waves <= len(fit.knobs) and any(knob.locks for knob in fit.knobs)):  # a star, or a leaf
        return False
    return bool(fit.knobs) and not any(fit.sides[index] == fit.sides[index + 2] == "flat" for index in (0, 1))


def _between(points: Array, start: int, end: int) -> Array:
    return points[np.arange(start, start + (end - start) % len(points) + 1) % len(points)]


@cache
def _fours(count: int) -> Array:
    """Every rising choice of four indices, as the columns of an array."""
    return np.array(list(combinations(range(count), 4)), int).reshape(-1, 4).T.copy()


def _likely_corners(points: Array, places: Array) -> list[tuple[float, tuple[int, ...]]]:
    """Choices of four convex points with their costs, best first.

    Good corners make a near rectangle, and the outline leaves each of them along that rectangle's sides.
    """
    sharp = peaks(turns(points, _ARM), _ARM, _LEAST_TURN)[:_MOST_CANDIDATES]
    rounded = peaks(turns(points, _ROUND_ARM), _ROUND_ARM, _LEAST_ROUND_TURN)
    steps_apart = np.abs((rounded[:, None] - sharp + _POINTS // 2) % _POINTS - _POINTS // 2)
    candidates = np.sort(np.concatenate([sharp, rounded[(steps_apart > _ARM / 2).all(axis=1)]]))
    # Tables for the side from each candidate to each other one.
    chords = places[candidates] - places[candidates, None]
    leaving = places[(candidates + _ARM + 2) % _POINTS] - places[(candidates + 2) % _POINTS]
    arriving = places[candidates - 2] - places[candidates - _ARM - 2]
    strays = sum(np.abs(np.angle(arm * chords.conj(), deg=True)) for arm in (leaving[:, None], arriving))
    directions, lengths = np.angle(chords, deg=True), np.abs(chords)

    starts = _fours(len(candidates))
    ends = starts[[1, 2, 3, 0]]
    sides = starts * len(candidates) + ends
    skews = np.abs((np.take(directions, sides[[1, 2, 3, 0]]) - np.take(directions, sides) + 90) % 360 - 180)
    lengths = np.take(lengths, sides)
    is_body = (skews.max(axis=0) <= _WORST_ANGLE) & (lengths.max(axis=0) <= _MOST_OBLONG * lengths.min(axis=0))
    quads = candidates[starts[:, is_body].T]
    costs = (skews[:, is_body] + np.take(strays, sides[:, is_body])).sum(axis=0)
    order = np.argsort(costs)[:_QUADS_TRIED]
    return [
        (float(costs[index]), tuple(quads[index].tolist()))
        for index in order
        if costs[index] <= costs[order[0]] + _WORST_RUNNER_UP
    ]


def _read_side(places: Array) -> Profile | None:
    """Class one side, given as complex points from corner to corner. Returns None if it is none of the four."""
    chord = abs(places[-1] - places[0])
    line = ((places - places[0]) / (places[-1] - places[0])).conj()  # from 0 to 1, with the outside upward
    if len(line) < 4 * _ARM:
        return None
    if (wobble := _wobble(line)) * chord <= max(_FLAT_WOBBLE * chord, _PIXEL_WOBBLE):
        return Profile("flat", wobble * chord, chord)
    line = line[2:-2]
    slopes = np.degrees(np.unwrap(np.angle(line[2:] - line[:-2])))
    return _read_knob(line[1:-1], slopes, chord) or _read_wave(line[1:-1], slopes, chord)


def _read_wave(line: Array, slopes: Array, chord: float) -> Profile | None:
    height, slopes = float(np.abs(line.imag).max()), slopes[2:-2]
    is_wave = (
        _WAVE_HEIGHTS[0] <= height <= _WAVE_HEIGHTS[1]
        and np.abs(slopes).max() <= _STEEPEST_WAVE
        and np.abs(slopes[4:] - slopes[:-4]).max() <= _SHARPEST_WAVE
    )
    return Profile("plain", height * chord, chord) if is_wave else None


def _read_knob(line: Array, slopes: Array, chord: float) -> Profile | None:
    steep = np.flatnonzero(np.abs(slopes) > _WALL)
    if not steep.size:
        return None
    # A tab has a rising wall and then a falling one. A blank is a tab upside down.
    sign = np.sign(slopes[steep[0]])
    rising, falling = steep[slopes[steep] * sign > 0], steep[slopes[steep] * sign < 0]
    if not falling.size or rising[-1] > falling[0] or abs(slopes[-1]) > _WALL:
        return None
    start, end = rising[0], falling[-1]
    knob = line[start : end + 1]
    heights = knob.imag * sign
    depth, width = heights.max() - (heights[0] + heights[-1]) / 2, np.ptp(knob.real)
    shoulders = np.concatenate([line[: start + 1], line[end:]])
    is_knob = (
        _KNOB_DEPTHS[0] <= depth <= _KNOB_DEPTHS[1]
        and _KNOB_WIDTHS[0] <= width <= _KNOB_WIDTHS[1]
        and 0.08 < knob[0].real < knob[-1].real < 0.92
        and abs(knob.real.mean() - 0.5) < 0.26
        and abs(heights[0] - heights[-1]) < 0.6 * depth
        and np.abs(shoulders.imag).max() < _HIGHEST_SHOULDER
    )
    locks = bool(np.abs(slopes).max() > 90)
    return Profile("tab" if sign > 0 else "blank", depth * chord, width * chord, locks) if is_knob else None


def _wobble(line: Array) -> float:
    """How far the side strays from straight between its corners, which may be rounded."""
    middle = line[(line.real > 0.18) & (line.real < 0.82)]
    if len(middle) < _ARM or line.imag.max() > 0.15 or line.imag.min() < -0.04:
        return math.inf
    centered = middle - middle.mean()
    slope = (centered.real @ centered.imag) / (centered.real @ centered.real)
    return float(np.abs(centered.imag - slope * centered.real).max())
