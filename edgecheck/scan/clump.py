"""Read the pieces in one region that stands out from the background.

No one threshold suits shadows, dark print and narrow gaps at once. So the region is outlined at several, and a
piece is counted only if nearly all the outlines that look like a piece agree on its sides.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from statistics import mode

import cv2
import numpy as np

from edgecheck.scan.background import Contrast
from edgecheck.scan.edges import colors_at
from edgecheck.scan.masks import Array, area_of, as_complex, filled, grown, opened, outer_outlines, values_at
from edgecheck.scan.parting import contact_lines
from edgecheck.scan.sides import Fit, fit_piece, without_false_waves

# Thresholds, as shares of the way from the background's grain to the region's own contrast.
_PLAIN_LEVELS = (0.0, 0.15, 0.4, 0.7)
_UNSHADED_LEVELS = (0.0, 0.3)
_MAJORITY = 0.75
_WORSE_CORNERS = 60  # a reading that costs this much more than the best has taken a tab's tip for a corner
_LONGEST_SIDE = 1.65  # of the typical piece's width
_SMALL_KNOB = 0.68  # of the piece's deepest tab or blank
_ALONG_A_MOUTH = np.linspace(0, 1, 18)[1:-1, None]
_ACROSS_A_MOUTH = np.linspace(0.07, -0.07, 15)  # of the side, from within the piece outward
_OTHER_AREA = 0.03  # readings whose areas are nearer than this are one outline
AREAS = (0.45, 2.1)  # a piece's area over the typical one, from four blanks far away to four tabs near by


@dataclass(frozen=True)
class Clump:
    """A region's mask, with the picture's contrast in the same box. `rim` marks where the background ends."""

    mask: Array
    contrast: Contrast
    rim: Array

    def is_cut_off(self, fit: Fit) -> bool:
        """Whether the outline meets the rim, or a side runs so close along it that the rim may have made it flat."""
        flats = (index for index, side in enumerate(fit.sides) if side == "flat")
        return bool(values_at(self.rim, fit.points).any()) or any(
            _beside(fit, index, 0.0, 0.03, self.rim).any() for index in flats
        )

    def outline_masks(self) -> Iterator[Array]:
        """Yield the region at each threshold."""
        inside, floor = self.mask > 0, self.contrast.floor
        for values, levels in (self.contrast.plain, _PLAIN_LEVELS), (self.contrast.unshaded, _UNSHADED_LEVELS):
            typical = float(np.median(values[inside][::7]))
            for level in levels if typical > floor else levels[:1]:
                yield opened((values > floor + level * (typical - floor)) & inside, 1)


def _is_alike(mask: Array, other: Array) -> bool:
    return not cv2.erode(cv2.bitwise_xor(mask, other), np.ones((3, 3), np.uint8)).any()


def read_alone(clump: Clump) -> Fit | None:
    """Read the region as a single piece, of any size."""
    for mask in clump.outline_masks():
        for outline in outer_outlines(mask, 0.6 * cv2.countNonZero(clump.mask)):
            if fit := fit_piece(outline):
                return fit
    return None


def read_clump(clump: Clump, piece_area: float) -> list[Fit]:
    """The pieces in the region on which its outlines agree."""
    width = piece_area**0.5
    readings: list[list[Fit]] = []  # for each piece, its fits at the different thresholds
    explained: list[tuple[Array, list[Fit]]] = []  # masks that were all pieces; one like them can show nothing new
    for mask in clump.outline_masks():
        found = next((fits for other, fits in explained if _is_alike(mask, other)), None)
        if found is None:
            found = [fit for fit in _fits(mask, piece_area) if not clump.is_cut_off(fit)]
            if cv2.countNonZero(mask) - sum(fit.area for fit in found) < 0.2 * piece_area:
                explained.append((mask, found))
        for fit in found:
            same = next((fits for fits in readings if np.hypot(*(fits[0].center - fit.center)) < width / 2), None)
            if same is None:
                readings.append([fit])
            else:
                same.append(fit)
    agreed = [fit for fit in map(_agreed_fit, readings) if fit and not has_a_printed_blank(fit, clump.contrast)]
    if all(len(fit.knobs) == 4 for fit in agreed):
        return agreed
    covered = grown(filled([fit.points for fit in agreed], clump.mask.shape), 0.02 * width)
    unexplained = opened(clump.mask > covered, 0.06 * width)  # thicker than a shadow, as a tab is
    return [fit for fit in agreed if not _may_hide_a_knob(fit, unexplained, clump.contrast)]


def _agreed_fit(fits: list[Fit]) -> Fit | None:
    """The smoothest reading of a piece, unless too many others give it different sides."""
    fits = without_false_waves(fits)
    least_cost = min(fit.cost for fit in fits)
    fits = [fit for fit in fits if fit.cost <= least_cost + _WORSE_CORNERS]
    usual = mode(tuple(sorted(fit.sides)) for fit in fits)
    agreeing = [fit for fit in fits if tuple(sorted(fit.sides)) == usual]
    depths = [knob.depth for knob in agreeing[0].knobs]
    is_bridged = any(fit.sides.count("flat") > usual.count("flat") and fit.area >= agreeing[0].area for fit in fits)
    if is_bridged and min(depths) < _SMALL_KNOB * max(depths):
        return None  # a fainter outline runs straight across a small blank, which may then be print
    if len(agreeing) < _MAJORITY * len(fits):
        return None
    kept: list[Fit] = []
    for fit in sorted(agreeing, key=lambda fit: fit.roughness):
        if all(abs(fit.area / other.area - 1) > _OTHER_AREA for other in kept):
            kept.append(fit)
    return replace(kept[0], others=tuple(kept[1:3]))


def is_one_piece_long(fit: Fit, width: float) -> bool:
    """Two joined pieces can pass for one that is skewed, but not in the length of their flat side."""
    corners = as_complex(fit.corner_points)
    return bool(np.abs(corners - np.roll(corners, 1)).max() <= _LONGEST_SIDE * width)


def _fits(mask: Array, piece_area: float) -> Iterator[Fit]:
    least, most = (share * piece_area for share in AREAS)
    for outline in outer_outlines(mask, least):
        area = area_of(outline)
        if area <= most and (fit := fit_piece(outline)) and is_one_piece_long(fit, piece_area**0.5):
            yield fit
        elif area >= 2.5 * least:
            x, y, width, height = cv2.boundingRect(outline)
            box = slice(y, y + height), slice(x, x + width)
            touching = mask[box] & filled([outline - (x, y)], (height, width))
            lines = contact_lines(touching, piece_area**0.5)
            parts = outer_outlines(touching > lines, least)
            for part in parts if len(parts) > 1 else []:  # a lone part is one piece with its tabs cut off
                fit = fit_piece(part + np.array([x, y])) if area_of(part) <= most else None
                if fit and "plain" not in fit.sides:  # that may be the stump of a tab
                    yield fit


def _may_hide_a_knob(fit: Fit, unexplained: Array, contrast: Contrast) -> bool:
    """Whether a flat or plain side may be a tab that is too faint to outline, or a blank that something covers."""
    for index, side in enumerate(fit.sides):
        if side in ("flat", "plain"):
            outside = _beside(fit, index, 0.08, 0.22, unexplained)
            inside = _beside(fit, index, -0.22, -0.04, contrast.plain)
            if outside.mean() > 0.25 or (side == "flat" and (inside < contrast.floor).mean() > 0.25):
                return True
    return False


def has_a_printed_blank(fit: Fit, contrast: Contrast) -> bool:
    """Whether a blank is only print that looks like shadow, as the piece's straight edge runs on across its mouth."""
    for index, side in enumerate(fit.sides):
        if side in ("blank", "plain"):
            places = as_complex(fit.side_points(index))
            chord = places[-1] - places[0]
            line = (places - places[0]) / chord  # the inside has a positive imaginary part
            sunken = line.real[line.imag > 0.06]
            if not sunken.size:
                continue
            along = sunken.min() + np.ptp(sunken) * _ALONG_A_MOUTH
            strip = colors_at(contrast.plain, places[0] + chord * (along + 1j * _ACROSS_A_MOUTH))
            drops = strip[:, :-4] - strip[:, 4:]
            # At one distance from the chord, the contrast ends sharply all along. A shadow is soft, or bends inward.
            is_edge = (drops > 0.6 * strip[:, :-4]) & (drops > contrast.floor / 2)
            if is_edge.all(axis=0).any():
                return True
    return False


def _beside(fit: Fit, index: int, nearest: float, farthest: float, values: Array) -> Array:
    """Sample a strip along the middle of a side. Distances are outward, as fractions of the side."""
    start, end = fit.corner_points[[index, (index + 1) % 4]]
    along = end - start
    outward = np.array([along[1], -along[0]])
    points = (
        start + np.linspace(0.3, 0.7, 12)[:, None, None] * along + np.linspace(nearest, farthest, 6)[:, None] * outward
    )
    return values_at(values, points.reshape(-1, 2))
