"""Tell which outlines of a patch of paper are holes in a puzzle: whole ones, and bays in its border."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np

from edgecheck.missing.rectangles import crossing, fitted_line
from edgecheck.scan.masks import Array, area_of, as_complex, as_points
from edgecheck.scan.sides import fit_piece, resampled_line, smoothed

LEAST_WIDTH = 18  # pixels across a hole, in the search
_MOST_BENDS = 120  # of a bay, as a polygon
_MOST_RUNS = 200
_STRAIGHT_ON = np.radians(5)
_AROUND_A_CORNER = np.radians(18)  # off a right angle
_TURNING_BACK = 35  # degrees: an outline that turns back by less is only noisy
_CORNER = 85  # degrees of turn within a sixth of a head; with more, it is the lobe beside a blank
_KNOB_TURNS = (170, 330)


@dataclass(frozen=True)
class Opening:
    """A clockwise line of complex points around a hole.

    At the border it is open, and starts and ends with `lead` and `tail` points of the puzzle's straight edge.
    """

    line: Array
    lead: int = 0
    tail: int = 0
    is_at_a_corner: bool = False

    @property
    def flats(self) -> int:
        """How many of its sides lie on the border."""
        return bool(self.lead) + self.is_at_a_corner

    def piece_width(self, pieces: int) -> float:
        """The width of each, if so many pieces fill it."""
        return math.sqrt(area_of(as_points(self.outline())) / pieces)

    def outline(self) -> Array:
        """The hole alone, closed along the border where it lies there."""
        if not self.lead:
            return self.line
        lead, bay, tail = np.split(self.line, [self.lead, len(self.line) - self.tail])
        lead, tail = lead[len(lead) // 8 : -2], tail[2 : -1 - len(tail) // 8]
        first, last = map(fitted_line, (lead, tail) if self.is_at_a_corner else [np.concatenate([lead, tail])] * 2)
        # The puzzle lies to the left, so the bay does too.
        depths = [-((bay - start) / along).imag for start, along in (first, last)]
        worn = max(1.0, 0.02 * abs(bay[-1] - bay[0]))
        begin, end = int((depths[0] > worn).argmax()), len(bay) - int((depths[1][::-1] > worn).argmax())
        bay = bay[begin:end] if begin < end else bay
        ends = [
            start + along * ((tip - start) / along).real for (start, along), tip in ((last, bay[-1]), (first, bay[0]))
        ]
        closing = [ends[0], *([crossing(*first, *last)] if self.is_at_a_corner else []), ends[1]]
        return np.concatenate(
            [bay, *(np.linspace(a, b, 2 + int(abs(b - a)), endpoint=False) for a, b in pairwise(closing)), ends[1:]]
        )


def openings_in(mask: Array) -> Iterator[Opening]:
    """Yield what may be holes in one patch of paper."""
    contours, nesting = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_NONE)
    for contour, (*_, parent) in zip(contours, nesting[0], strict=True):
        points = contour[::-1, 0]
        if len(points) < 4 * LEAST_WIDTH:
            continue
        is_clear = ((points > 0) & (points < np.array(mask.shape[::-1]) - 1)).all(axis=1)
        if parent < 0 and is_clear.all():
            yield Opening(as_complex(smoothed(points, 1)))
        yield from _bays(points, is_clear)


def _bays(points: Array, is_clear: Array) -> Iterator[Opening]:
    """Stretches between two straight runs that are one line, or the two lines of a corner."""
    polygon = cv2.approxPolyDP(np.ascontiguousarray(points), 2.0, True)[:, 0]
    bends = np.flatnonzero(np.isin(as_complex(points), as_complex(polygon)))
    places, unclear = np.tile(as_complex(smoothed(points, 1)), 3), np.tile(~is_clear, 3).cumsum()
    after = np.append(bends[1:], bends[0] + len(points))
    runs = np.flatnonzero(np.abs(places[after] - places[bends]) >= LEAST_WIDTH)
    runs = runs[np.argsort(bends[runs] - after[runs])[:_MOST_RUNS]]
    starts, ends, lengths = bends[runs], after[runs], after[runs] - bends[runs]
    along = places[ends - lengths // 6] - places[starts + lengths // 6]
    along /= np.maximum(np.abs(along), 1e-9)

    # Rows are the run before the bay, and columns the run after it.
    begin, finish = ends[:, None], starts + len(points) * (runs < runs[:, None])
    span, turn = (places[finish] - places[begin]) * along.conj()[:, None], np.angle(along * along.conj()[:, None])
    is_corner = (np.abs(turn + np.pi / 2) < _AROUND_A_CORNER) & (np.minimum(span.real, -span.imag) > 0.2 * abs(span))
    is_straight = (np.abs(turn) < _STRAIGHT_ON) & (np.abs(span.imag) < 2 + 0.05 * span.real)
    step = np.minimum(0.25 * abs(span), (finish - begin).clip(0) / 12).round().astype(int)
    # A bay turns away from the border at once.
    leaves = ((places[begin + step] - places[begin]) * along.conj()[:, None]).imag < -step / 3
    leaves &= ((places[finish - step] - places[finish]) * along.conj()).imag < -step / 3
    bends_between = (runs - runs[:, None]) % len(bends)
    is_bay = (is_corner | is_straight) & leaves & (bends_between > 4) & (bends_between <= _MOST_BENDS)
    is_bay &= (abs(span) >= LEAST_WIDTH) & (np.minimum(lengths, lengths[:, None]) >= 0.22 * abs(span))
    is_bay &= unclear[finish + 3] == unclear[begin - 3]
    for first, second in np.argwhere(is_bay):
        lead, tail = (min(int(lengths[run]), round(2 * abs(span[first, second]))) for run in (first, second))
        line = places[ends[first] - lead : finish[first, second] + tail]
        yield Opening(line, lead, tail, bool(is_corner[first, second]))


def pieces_in(outline: Array, flats: int) -> int:
    """About how many pieces fill a clockwise outline that has so many sides on the border: 0 if it is not a die's."""
    points = as_points(outline)
    if cv2.contourArea(points.astype(np.float32), oriented=True) < LEAST_WIDTH**2:
        return 0
    fit = fit_piece(points)
    if fit and fit.sides.count("flat") == flats and any(knob.locks for knob in fit.knobs):
        return 1
    heads = _heads(outline)
    if len(heads) < 5 - flats or max(heads) > 2 * min(heads):
        return 0
    count = area_of(points) / (1.8 * float(np.median(heads))) ** 2  # a head's line is some 0.55 of a piece long
    return max(2, round(count)) if 0.8 < count < len(heads) ** 2 / 6 and (len(heads) - 2) / 5 < count else 0


def _heads(outline: Array) -> list[float]:
    """The lengths of the stretches that turn evenly through more than a half circle: heads of tabs and blanks."""
    closed = np.append(outline, outline[0])
    length = float(np.abs(np.diff(closed)).sum())
    count = int(min(900, length))
    line = as_complex(smoothed(as_points(resampled_line(closed, count + 1)[:-1]), 1.5))
    line = np.tile(line, 2)
    angles = np.degrees(np.unwrap(np.angle(np.diff(line)))).tolist()
    turning_points, sign = [0], 1
    for index, angle in enumerate(angles):
        if sign * (angle - angles[turning_points[-1]]) > 0:
            turning_points[-1] = index
        elif sign * (angles[turning_points[-1]] - angle) > _TURNING_BACK:
            turning_points.append(index)
            sign = -sign
    heads = []
    for start, end in pairwise(turning_points):
        if (
            count // 4 <= start < count + count // 4
            and _KNOB_TURNS[0] < abs(angles[end] - angles[start]) < _KNOB_TURNS[1]
        ):
            arc = line[start : end + 1]
            radii = np.abs(arc - arc.mean())
            sixth, own = max((end - start) // 6, 1), np.array(angles[start : end + 1])
            is_round = (
                abs(arc[-1] - arc[0]) < 0.66 * (end - start) * length / count and radii.min() > 0.25 * radii.max()
            )
            if is_round and np.abs(own[sixth:] - own[:-sixth]).max() < _CORNER:
                heads.append((end - start) * length / count)
    return heads
